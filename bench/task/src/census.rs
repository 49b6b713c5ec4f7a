//! How much of a repository's source is in each language, and so how much of it the graph and the questions cover.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use gvg_lang::{Container, Language, is_third_party, source_language};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::Provenance;
use crate::edit::is_test;

/// Lines of source by language, without tests and other people's code.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Census {
    /// In the languages that the graph reads.
    pub read: BTreeMap<String, u64>,
    pub unread: BTreeMap<String, u64>,
}

/// A file that counts.
pub struct SourceFile {
    pub path: String,
    pub language: &'static str,
    pub lines: u64,
}

impl SourceFile {
    pub fn all(root: &Path) -> Vec<Self> {
        let read = |(path, language): (String, _)| {
            let lines = gvg_base::text::read(&root.join(&path)).ok()?.lines().count() as u64;
            Some(Self { path, language, lines })
        };
        source_paths(root).into_par_iter().filter(|(path, _)| !is_test(path)).filter_map(read).collect()
    }

    /// Questions can be drawn from it without an index.
    pub fn has_grammar(&self) -> bool {
        Language::of(&self.path).is_some()
    }

    fn is_read_by_graph(&self) -> bool {
        Container::of(&self.path).is_some()
    }
}

/// The project's own source files with their languages, tests too, by path.
pub(crate) fn source_paths(root: &Path) -> Vec<(String, &'static str)> {
    let entries = WalkDir::new(root.join("")).into_iter().filter_entry(|entry| entry.file_name() != ".git").flatten();
    let source = |entry: walkdir::DirEntry| {
        let path = entry.path().strip_prefix(root).ok()?.to_str().filter(|path| !is_third_party(path))?;
        Some((path.to_owned(), source_language(path)?))
    };
    let mut paths = Vec::from_iter(entries.filter(|entry| entry.file_type().is_file()).filter_map(source));
    paths.sort_unstable();
    paths
}

impl Census {
    pub fn of<'a>(files: impl IntoIterator<Item = &'a SourceFile>) -> Self {
        let mut census = Self::default();
        for file in files.into_iter().filter(|file| file.lines > 0) {
            let part = if file.is_read_by_graph() { &mut census.read } else { &mut census.unread };
            *part.entry(file.language.to_owned()).or_default() += file.lines;
        }
        census
    }

    pub fn lines(&self) -> u64 {
        self.read.values().chain(self.unread.values()).sum()
    }

    /// `None` if there is no source at all.
    pub fn share(&self, lines: u64) -> Option<f64> {
        Some(self.lines()).filter(|all| *all > 0).map(|all| lines.min(all) as f64 / all as f64)
    }

    pub fn graph_share(&self) -> Option<f64> {
        self.share(self.read.values().sum())
    }

    /// The share that is in the languages of `keys`, and from which they could be drawn. `None` if no key has a language.
    pub fn question_share<'a>(&self, keys: impl Iterator<Item = &'a Provenance> + Clone) -> Option<f64> {
        let keys = keys.filter(|key| !key.languages.is_empty());
        let languages = BTreeSet::from_iter(keys.clone().flat_map(|key| &key.languages));
        let all = self.read.iter().chain(&self.unread);
        let in_languages: u64 = all.filter(|(language, _)| languages.contains(language)).map(|(_, lines)| lines).sum();
        let drawn_from = keys.map(|key| key.drawn.as_ref().and_then(|drawn| drawn.lines).unwrap_or(u64::MAX)).max()?;
        self.share(in_languages.min(drawn_from))
    }

    /// The languages that the graph does not read, the largest first.
    pub fn unread_languages(&self) -> Vec<&str> {
        let mut languages = Vec::from_iter(self.unread.keys().map(String::as_str));
        languages.sort_by_key(|language| std::cmp::Reverse(self.unread[*language]));
        languages
    }
}

/// Whether a result on this share of the source cannot stand for the repository.
pub fn is_smaller_part(share: Option<f64>) -> bool {
    share.is_some_and(|share| share < 0.5)
}
