//! A checkout's text, and a search of it that owes nothing to the graph's resolution.

use std::io;
use std::path::Path;
use std::sync::OnceLock;

use gvg_base::re;
use gvg_graph::{File, Graph, Symbol};
use gvg_lang::Language;
use rayon::prelude::*;
use regex::Match;

use crate::question::Question;
use crate::question::foreign::{ForeignFile, foreign_language};

pub(super) struct Sources<'g> {
    pub graph: &'g Graph,
    /// Read at the first search.
    texts: OnceLock<Vec<(File<'g>, String)>>,
    foreign: OnceLock<Vec<ForeignFile>>,
}

/// A place outside comments and docstrings at which some text stands.
pub(super) struct Hit<'a> {
    pub file: File<'a>,
    pub line: u32,
    /// The rest of the line, on either side.
    pub before: &'a str,
    pub after: &'a str,
    pub in_string: bool,
}

impl<'g> Sources<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        Self { graph, texts: OnceLock::new(), foreign: OnceLock::new() }
    }

    /// The source in languages without a grammar.
    pub fn foreign(&self) -> &[ForeignFile] {
        self.foreign.get_or_init(|| ForeignFile::all(self.graph.root(), |path| foreign_language(path).is_some()))
    }

    /// One such file, without reading the others.
    pub fn foreign_file(&self, path: &str) -> Option<ForeignFile> {
        Some(ForeignFile::new(path.to_owned(), foreign_language(path)?, self.text(path).ok()?))
    }

    pub fn text(&self, path: &str) -> io::Result<String> {
        text_in(self.graph.root(), path)
    }

    pub fn line(&self, path: &str, line: u32) -> Option<String> {
        self.text(path).ok()?.lines().nth(line as usize - 1).map(str::to_owned)
    }

    /// Where `needle` stands in the code that `question` is about.
    pub fn search<'a>(&'a self, needle: &str, question: &Question) -> Vec<Hit<'a>> {
        let read = |file: File<'g>| Some((file, file.text()?));
        let texts =
            self.texts.get_or_init(|| Vec::from_iter(self.graph.files()).into_par_iter().filter_map(read).collect());
        let own = Vec::from_iter(question.key.facts().iter().filter_map(|fact| self.graph.file(&fact.evidence.path)));
        let skips_tests = leaves_out_tests(question);
        let files = texts.par_iter().filter(|(file, _)| own.iter().any(|own| own.shares_language(*file)));
        let mut hits: Vec<_> = files.flat_map_iter(|(file, text)| hits(*file, text, needle)).collect();
        hits.retain(|hit| !(skips_tests && is_in_test(hit.file, hit.line)));
        hits
    }
}

/// Any file of the checkout, source or not. A link that leaves the checkout is no file of it.
pub(super) fn text_in(checkout: &Path, path: &str) -> io::Result<String> {
    let root = checkout.canonicalize()?;
    let file = root.join(path).canonicalize().ok().filter(|file| file.starts_with(&root) && file.is_file());
    gvg_base::text::read(&file.ok_or(io::ErrorKind::NotFound)?)
}

/// A prompt speaks of tests to leave them out, unless it includes them.
pub(super) fn leaves_out_tests(question: &Question) -> bool {
    re!(r"(?i)\btests?\b").is_match(&question.prompt)
        && !re!(r"(?i)\b(?:includ\w+|count) (?:the )?tests?\b|\btests? (?:included|too|count)")
            .is_match(&question.prompt)
}

pub(super) fn is_in_test(file: File, line: u32) -> bool {
    file.is_test() || around(file, line).any(Symbol::is_test)
}

/// The symbols whose definitions hold `line`.
pub(super) fn around(file: File<'_>, line: u32) -> impl Iterator<Item = Symbol<'_>> {
    file.symbols().filter(move |symbol| symbol.lines().contains(&line))
}

fn hits<'a>(file: File<'a>, text: &'a str, needle: &str) -> Vec<Hit<'a>> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let Some(language) = Language::of(file.path()).filter(|_| text.contains(needle)) else { return Vec::new() };
    let code = language.lines.mask(text);
    let is_comment = |it: &Match| {
        [language.line_comment, "/*", r#"""""#]
            .iter()
            .any(|start| it.as_str().trim_start_matches('r').starts_with(start))
    };
    let comments = Vec::from_iter((language.lines.comments_and_strings)().find_iter(text).filter(is_comment));
    let hit = |(at, _): (usize, &str)| {
        let (head, tail) = (&text[..at], &text[at + needle.len()..]);
        if head.ends_with(is_word) && needle.starts_with(is_word)
            || tail.starts_with(is_word) && needle.ends_with(is_word)
        {
            return None;
        }
        let (before, after) = (head.rsplit('\n').next()?, tail.split('\n').next()?);
        let in_string = !code[at..].starts_with(needle);
        let in_comment = comments.iter().any(|comment| comment.range().contains(&at));
        let line = 1 + head.bytes().filter(|&byte| byte == b'\n').count() as u32;
        (!in_comment).then_some(Hit { file, line, before, after, in_string })
    };
    text.match_indices(needle).filter_map(hit).collect()
}
