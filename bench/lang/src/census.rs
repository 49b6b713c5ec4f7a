//! Which languages a repository is mainly written in, whether or not gvg has a profile of them.

use std::cmp::Reverse;

use gvg_base::re;

use crate::Language;

/// A language is a main one if so many of every hundred source files are in it.
const LEAST_PERCENT: usize = 10;

/// Each language with its extensions.
const LANGUAGES: &[(&str, &str)] = &[
    ("C", "c"),
    ("C#", "cs"),
    ("C++", "cc cpp cxx hpp"),
    ("Clojure", "clj cljs"),
    ("Dart", "dart"),
    ("Elixir", "ex exs"),
    ("Erlang", "erl"),
    ("F#", "fs"),
    ("Go", "go"),
    ("Groovy", "groovy"),
    ("Haskell", "hs"),
    ("Java", "java"),
    ("JavaScript", "js jsx mjs cjs"),
    ("Julia", "jl"),
    ("Kotlin", "kt"),
    ("Lua", "lua"),
    ("OCaml", "ml"),
    ("Perl", "pl pm"),
    ("PHP", "php"),
    ("Python", "py"),
    ("R", "R"),
    ("Ruby", "rb"),
    ("Rust", "rs"),
    ("Scala", "scala"),
    ("shell", "sh bash"),
    ("Svelte", "svelte"),
    ("Swift", "swift"),
    ("TypeScript", "ts tsx mts cts"),
    ("Vue", "vue"),
    ("Zig", "zig"),
];

/// More source. These are never named as a main language: prompts name those, so stored runs would no longer count.
const FURTHER: &[(&str, &str)] = &[
    ("Ada", "adb ads"),
    ("Apex", "cls"),
    ("Astro", "astro"),
    ("C/C++", "h hh hxx c++ cu cuh inl ipp tcc"),
    ("Clojure", "cljc"),
    ("COBOL", "cbl cob"),
    ("Crystal", "cr"),
    ("Cython", "pyx"),
    ("Elm", "elm"),
    ("Fortran", "f f90 F90 f95"),
    ("GDScript", "gd"),
    ("Lisp", "lisp el scm rkt"),
    ("Nim", "nim"),
    ("Objective-C", "m mm"),
    ("Pascal", "pas"),
    ("PowerShell", "ps1 psm1"),
    ("R", "r"),
    ("Solidity", "sol"),
    ("Tcl", "tcl"),
    ("Verilog", "sv"),
    ("VHDL", "vhd vhdl"),
    ("Visual Basic", "vb"),
];

/// The language of the file at `path`, if it is source. Languages that call each other freely count as one.
pub fn source_language(path: &str) -> Option<&'static str> {
    if let Some(language) = Language::of(path) {
        return Some(language.titles[0]);
    }
    let (_, extension) = path.rsplit_once('.')?;
    let (name, _) = LANGUAGES.iter().chain(FURTHER).find(|(_, all)| all.split(' ').any(|own| own == extension))?;
    Some(if matches!(*name, "C" | "C++") { "C/C++" } else { name })
}

/// Whether `path` lies in a folder whose name says that it holds other people's code.
pub fn is_third_party(path: &str) -> bool {
    re!(r"(^|/)(vendor|node_modules|third_party)/").is_match(path)
}

/// The names of the main languages of the files at `paths`, the commonest first. Other people's code does not count.
pub fn main_languages<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<&'static str> {
    let mut counts = Vec::from_iter(LANGUAGES.iter().map(|(name, _)| (*name, 0)));
    let own = paths.filter(|path| !is_third_party(path));
    for (_, extension) in own.filter_map(|path| path.rsplit_once('.')) {
        let language = LANGUAGES.iter().position(|(_, all)| all.split(' ').any(|own| own == extension));
        language.into_iter().for_each(|language| counts[language].1 += 1);
    }
    let total: usize = counts.iter().map(|(_, count)| count).sum();
    counts.retain(|(_, count)| *count > 0 && 100 * count >= LEAST_PERCENT * total);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts.into_iter().map(|(name, _)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn main_languages_leave_out_rare_ones_and_other_peoples_code() {
        let files = [("a.java", 6), ("web/b.tsx", 13), ("run.py", 1), ("vendor/c.go", 50), ("notes.md", 50)];
        let paths = files.into_iter().flat_map(|(path, count)| std::iter::repeat_n(path, count));
        assert_eq!(main_languages(paths), ["TypeScript", "Java"]);
        assert!(main_languages(["README.md"].into_iter()).is_empty());
    }
}
