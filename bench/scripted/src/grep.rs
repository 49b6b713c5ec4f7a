//! One search, as the script would write it for the grep tool.

use std::collections::BTreeSet;

use gvg_lang::any_language;
use serde_json::{Value, json};

use super::source::{Language, folder_of, re};

/// More would make a pattern that nobody writes.
const MOST_FILES: usize = 12;

/// The rest of a function after a match on its first line, and one line more.
const REST_OF_FUNCTION: &str = r".*\n(([\t )}].*|.?)\n)*.*";
pub(super) const REST_OF_METHOD: &str = r".*\n((    [ )].*|.?)\n)*.*";
/// Up to what starts the next member: `public`, `private` or `protected`, an annotation, or a block of comment.
const REST_OF_MEMBER: &str = r".*\n(\s*([^p/@\s]|p[^ur]|// ).*\n)*.*";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Grep {
    /// `NAME` in it stands for any of `names`.
    pub pattern: &'static str,
    /// Regular expressions.
    pub names: BTreeSet<String>,
    pub within: Within,
    pub output: Output,
    pub limit: Option<u32>,
    pub offset: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Output {
    Lines,
    /// Matches may span lines.
    Passages,
    /// As with `before`, but from the first line of the function around a match, if that is at most so far up.
    FromHeader(u32, Option<Language>),
    /// As with `after`, but to the end of the function that starts on the line.
    Function,
    Method,
    /// The same for a method at any indentation.
    Member,
    Files,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Within {
    Everything,
    Source,
    Language(Language),
    /// The files whose paths end like this glob, before their extension.
    Module(String, Language),
    /// The files whose paths end so.
    Ending(String),
    Files(BTreeSet<String>),
}

impl Within {
    pub fn file(path: &str) -> Self {
        Self::Files([path.into()].into())
    }

    pub fn folder(folder: &str, language: Language) -> Self {
        Self::Module(format!("{}/*", literal(folder)).trim_start_matches('/').into(), language)
    }

    /// Where the things that a file defines can be used without an import: in it, or in its package.
    pub fn home(path: &str, language: Language) -> Self {
        if language.has.folder_packages { Self::folder(folder_of(path), language) } else { Self::file(path) }
    }

    pub fn language(&self) -> Option<Language> {
        match self {
            Self::Language(language) | Self::Module(_, language) => Some(*language),
            Self::Ending(path) => Language::of(path),
            Self::Files(paths) => Language::of(paths.first()?),
            Self::Everything | Self::Source => None,
        }
    }

    /// Only the files that are named are searched whether or not they look like tests.
    fn globs(&self) -> Vec<String> {
        let (stem, language, skipped) = match self {
            Self::Everything => return Vec::new(),
            Self::Files(paths) => return paths.iter().map(|path| literal(path)).collect(),
            Self::Ending(path) => return vec![format!("**/{}", literal(path))],
            Self::Source => ("*", None, any_language::TEST_GLOBS),
            Self::Language(language) => ("*", Some(*language), language.lines.test_globs.0),
            Self::Module(stem, language) => (stem.as_str(), Some(*language), language.lines.test_globs.1),
        };
        let languages = Language::all().filter(|other| language.is_none_or(|language| language == *other));
        let wanted = languages.map(|language| format!("{stem}.{}", language.lines.extension_glob));
        wanted.chain([skipped.into()]).collect()
    }
}

/// A glob that matches just `path`. The tool already takes square brackets literally too.
pub(super) fn literal(path: &str) -> String {
    re!(r"[*?{},!\\]").replace_all(path, r"\$0").into_owned()
}

impl Grep {
    pub fn new(pattern: &'static str, name: &str, within: Within) -> Self {
        Self::of_regex(pattern, regex::escape(name), within)
    }

    pub fn of_regex(pattern: &'static str, name: String, within: Within) -> Self {
        let names = [name].into();
        Self { pattern, names, within, output: Output::Lines, limit: None, offset: 0 }
    }

    pub fn output(self, output: Output) -> Self {
        Self { output, ..self }
    }

    pub fn limit(self, limit: u32) -> Self {
        Self { limit: Some(limit), ..self }
    }

    /// Widens this search to serve `other` too, if they differ only in names and files.
    /// A search with a limit of its own stays alone, because its being cut short says something.
    pub fn absorb(&mut self, other: &Self) -> bool {
        let is_plain = |grep: &Self| grep.limit.is_none() && grep.offset == 0 && grep.output != Output::Files;
        if (self.pattern, self.output) != (other.pattern, other.output) || !is_plain(self) || !is_plain(other) {
            return false;
        }
        match (&mut self.within, &other.within) {
            (own, others) if own == others => {}
            (Within::Files(own), Within::Files(others)) if own.union(others).count() <= MOST_FILES => {
                own.extend(others.iter().cloned());
            }
            _ => return false,
        }
        self.names.extend(other.names.iter().cloned());
        true
    }

    /// The file, if there is just one to search.
    fn only_file(&self) -> Option<&str> {
        match &self.within {
            Within::Files(paths) if paths.len() == 1 => paths.first().map(String::as_str),
            _ => None,
        }
    }

    /// Makes `pattern` match the lines around its own too, as far as the output asks for them.
    fn widened(&self, pattern: String) -> String {
        // `.` takes a CR and no LF. Without Unicode, `\b` is quick in any file.
        let flags = if pattern.is_ascii() { "(?-suR)" } else { "(?-sR)" };
        let own = if pattern.contains('|') { format!("({pattern})") } else { pattern.clone() };
        match self.output {
            Output::Lines | Output::Passages | Output::Files => pattern,
            Output::Function => format!("{flags}{own}{REST_OF_FUNCTION}"),
            Output::Method => format!("{flags}{own}{REST_OF_METHOD}"),
            Output::Member => format!("{flags}{own}{REST_OF_MEMBER}"),
            Output::FromHeader(reach, language) => {
                let so_far = language.map_or(any_language::LEAD_IN, |language| language.lines.lead_in_pattern);
                format!("{flags}({})?.*{own}", so_far.replace("REACH", &reach.to_string()))
            }
        }
    }

    pub fn arguments(&self) -> Value {
        let names = self.names.iter().map(String::as_str).collect::<Vec<_>>().join("|");
        let names = if self.names.len() > 1 { format!("({names})") } else { names };
        // No word begins before a `$` or a `-`.
        let has_edge = self.names.iter().all(|name| !name.starts_with(r"\$") && !name.starts_with(r"\-"));
        let pattern = if has_edge { self.pattern.into() } else { self.pattern.replace(r"\bNAME", "NAME") };
        json!({
            "pattern": self.widened(pattern.replace("NAME", &names)),
            "path": self.only_file(),
            "glob": Some(self.within.globs().join(",")).filter(|globs| !globs.is_empty() && self.only_file().is_none()),
            "output": (self.output == Output::Files).then_some("files"),
            "multiline": (!matches!(self.output, Output::Lines | Output::Files)).then_some(true),
            "limit": self.limit,
            "offset": Some(self.offset).filter(|offset| *offset > 0),
        })
    }
}
