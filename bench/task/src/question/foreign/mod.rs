//! Source in a language of which gvg has no grammar, read as far as the habits of most languages allow.
//!
//! This file finds words outside comments and strings. `outline` finds where functions start and end.

mod outline;

use std::ops::Range;
use std::path::Path;

use gvg_base::re;
use gvg_lang::{Container, is_word, source_language};
use rayon::prelude::*;

pub use self::outline::Extent;
use super::generate::FileRole;
use super::unparsed::FileKind;
use crate::census::source_paths;
use crate::edit::is_test;

pub struct ForeignFile {
    pub path: String,
    pub language: &'static str,
    pub role: FileRole,
    pub text: String,
    /// The text with comments and strings blanked. A string with code in it stays.
    pub code: String,
    comments: Vec<Range<usize>>,
    line_starts: Vec<usize>,
}

/// The language of the file at `path`, if it is code that no parser of ours reads.
pub fn foreign_language(path: &str) -> Option<&'static str> {
    source_language(path).filter(|_| Container::of(path).is_none() && FileKind::of(path) == FileKind::Code)
}

impl ForeignFile {
    /// The source files below `root` that are `wanted`, by path.
    pub fn all(root: &Path, wanted: impl Fn(&str) -> bool + Sync) -> Vec<Self> {
        let read = |(path, language): (String, _)| {
            let text = gvg_base::text::read(&root.join(&path)).ok()?;
            Some(Self::new(path, language, text))
        };
        source_paths(root).into_par_iter().filter(|(path, _)| wanted(path)).filter_map(read).collect()
    }

    pub fn new(path: String, language: &'static str, text: String) -> Self {
        macro_rules! with_strings {
            ($comment:literal) => {
                re!(concat!("(?s)(", $comment, r#")|""".*?"""|"(?:[^"\\\n]|\\.)*"|\B'(?:[^'\\\n]|\\.)*'"#))
            };
        }
        let skipped = match language {
            "Crystal" | "Cython" | "Elixir" | "GDScript" | "Julia" | "Nim" | "Perl" | "PowerShell" | "R" | "Ruby"
            | "Tcl" | "shell" => with_strings!(r"#[^\n]*"),
            "Ada" | "Elm" | "Haskell" | "Lua" => with_strings!(r"--[^\n]*"),
            "Erlang" => with_strings!(r"%[^\n]*"),
            "PHP" => with_strings!(r"(?://|# )[^\n]*|/\*.*?\*/"),
            _ => with_strings!(r"//[^\n]*|/\*.*?\*/"),
        };
        let (mut code, mut comments) = (text.clone().into_bytes(), Vec::new());
        for found in skipped.captures_iter(&text) {
            let (whole, comment) = (found.get_match(), found.get(1));
            comments.extend(comment.map(|comment| comment.range()));
            if comment.is_some() || !re!(r"[$#]\{|\\\(").is_match(whole.as_str()) {
                code[whole.range()].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            }
        }
        let code = String::from_utf8(code).expect("whole characters were blanked");
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { role: role_of(&path), path, language, text, code, comments, line_starts }
    }

    /// From 1.
    pub fn line_of(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// The bytes of the lines from `first` to `last`. Past the file's end there are none.
    pub fn span(&self, first: u32, last: u32) -> Range<usize> {
        let start = |line: usize| self.line_starts.get(line).copied().unwrap_or(self.text.len());
        start(first.saturating_sub(1) as usize)..start(last.max(first) as usize)
    }

    /// Each word of the code in `span`, with its offset.
    pub fn words(&self, span: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
        re!(r"[\w$]+").find_iter(&self.code[span.clone()]).map(move |word| (span.start + word.start(), word.as_str()))
    }

    /// The offsets at which `name` stands in the code.
    pub fn places<'a>(&'a self, name: &'a str) -> impl Iterator<Item = usize> {
        self.code.match_indices(name).map(|(at, _)| at).filter(|&at| self.is_at(name, at))
    }

    pub fn is_at(&self, name: &str, offset: usize) -> bool {
        let after = self.code.get(offset..).and_then(|rest| rest.strip_prefix(name));
        after.is_some_and(|after| !after.starts_with(is_word)) && !self.code[..offset].ends_with(is_word)
    }

    pub fn is_comment(&self, offset: usize) -> bool {
        let next = self.comments.partition_point(|comment| comment.end <= offset);
        self.comments.get(next).is_some_and(|comment| comment.start <= offset)
    }

    /// Whether the `name` at `offset` is written as a call is. So is a function's header.
    pub fn looks_called(&self, name: &str, offset: usize) -> bool {
        let (before, after) = (&self.code[..offset], &self.code[offset + name.len()..]);
        match self.language {
            // A call needs no parentheses, and `:name` only names a method.
            "Ruby" | "Crystal" => (!before.ends_with(':') || before.ends_with("::")) && !re!(r"^:[^:]").is_match(after),
            "Kotlin" | "Scala" | "Swift" | "Groovy" => re!(r"^(?:<[^()\n]*>|\[[^()\n]*\])? *[({]").is_match(after),
            _ => re!(r"^(?:<[^()\n;]*>)?\s*\(").is_match(after),
        }
    }

    /// The code between the start of its line and `offset`.
    pub fn before(&self, offset: usize) -> &str {
        &self.code[self.line_starts[self.line_of(offset) as usize - 1]..offset]
    }
}

fn role_of(path: &str) -> FileRole {
    let helps_tests = re!(r"(?:^|[/_.-])(?i:test|mock|fake|fixture|fuzz|bench)|[a-z](?:Test|Mock|Fake|Bench)");
    match is_test(path) {
        true if re!(r"(?:^|[/_.-])(?:[Tt]ests?|unittest|spec)[/.]|[a-z](?:Tests?|Spec)[/.]").is_match(path) => {
            FileRole::Test
        }
        true => FileRole::Doubtful,
        false if helps_tests.is_match(path) => FileRole::Doubtful,
        false if re!(r"(?:^|/)(?:examples?|samples?|docs?)/|\.pb\.|[._]generated\.").is_match(path) => {
            FileRole::Incidental
        }
        false => FileRole::Product,
    }
}
