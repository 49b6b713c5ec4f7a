//! Reads SCIP indexes of languages that have no grammar here, and lays their occurrences over the text.

use std::collections::HashMap;
use std::path::Path;

use gvg_base::{OrProblem, Problem, Result};
use gvg_graph::score::ScipFile;
use gvg_lang::{Language, is_word, paths};
use protobuf::Message;
use scip::types::occurrence::{Typed_enclosing_range, Typed_range};
use scip::types::{Document, Index, Occurrence, SymbolRole};

use crate::question::foreign::{ForeignFile, foreign_language};

/// The documents of all indexes that describe such a language, by their paths in the repository.
#[derive(Default)]
pub struct Documents {
    pub by_path: HashMap<String, Document>,
    /// The indexes that describe a language which has a grammar, or nothing that is here.
    pub others: Vec<ScipFile>,
}

impl Documents {
    pub fn read(root: &Path, indexes: &[ScipFile]) -> Result<Self> {
        let mut documents = Self::default();
        for index in indexes {
            let bytes = std::fs::read(&index.path).or_problem("read", &index.path)?;
            let parsed = Index::parse_from_bytes(&bytes).map_err(|_| {
                Problem::new("this is not a SCIP index, or is cut short", "run the indexer again").in_file(&index.path)
            })?;
            let prefix = index.prefix.strip_prefix(root).unwrap_or(&index.prefix).to_string_lossy();
            let placed =
                |document: Document| (paths::join("", &format!("{prefix}/{}", document.relative_path)), document);
            let mut own = Vec::from_iter(parsed.documents.into_iter().map(placed));
            let is_foreign = |(path, _): &(String, _)| foreign_language(path).is_some();
            let is_all_foreign = own.iter().all(is_foreign);
            let example = own.first().map(|(path, _)| path.clone());
            own.retain(|(path, _)| root.join(path).is_file());
            if let Some(example) = example.filter(|_| own.is_empty() && is_all_foreign) {
                let cause = format!("the repository has none of the files of this index, such as {example}");
                let remedy = "index the pinned commit, or give --prefix if the index was made in a sub-folder";
                return Err(Problem::new(cause, remedy).in_file(&index.path));
            }
            let has_foreign = own.iter().any(is_foreign);
            if !has_foreign || own.iter().any(|(path, _)| Language::of(path).is_some()) {
                documents.others.push(index.clone());
            }
            for (path, document) in own.into_iter().filter(|_| has_foreign) {
                // A header may be described once for each way in which it is compiled.
                let known = documents.by_path.entry(path).or_default();
                known.occurrences.extend(document.occurrences);
                known.symbols.extend(document.symbols);
            }
        }
        Ok(documents)
    }
}

pub fn has_role(occurrence: &Occurrence, role: SymbolRole) -> bool {
    occurrence.symbol_roles & role as i32 != 0
}

/// Where it starts in `file`. Indexers count bytes, UTF-16 or characters, and few say which.
pub fn offset(occurrence: &Occurrence, file: &ForeignFile) -> Option<usize> {
    let (line, column) = match (&occurrence.typed_range, &occurrence.range[..]) {
        (Some(Typed_range::SingleLineRange(range)), _) => (range.line, range.start_character),
        (Some(Typed_range::MultiLineRange(range)), _) => (range.start_line, range.start_character),
        (_, &[line, column, ..]) => (line, column),
        _ => return None,
    };
    let (line, column) = (u32::try_from(line).ok()? + 1, usize::try_from(column).ok()?);
    let span = file.span(line, line);
    let text = &file.text[span.clone()];
    if text.is_ascii() {
        return (column < text.len()).then_some(span.start + column);
    }
    let counted = |width: fn(char) -> usize| {
        let mut units = 0;
        let found = text.char_indices().find(|&(_, c)| {
            units += width(c);
            units > column
        });
        found.map(|(at, _)| at)
    };
    let starts = Vec::from_iter([char::len_utf8, char::len_utf16, |_| 1].into_iter().filter_map(counted));
    let starts_word = |at: &&usize| text[**at..].starts_with(is_word) && !text[..**at].ends_with(is_word);
    starts.iter().find(starts_word).or(starts.first()).map(|at| span.start + at)
}

/// The last line, from 1, of the definition that it names. Many indexers do not say, scip-clang among them.
pub fn last_line(occurrence: &Occurrence) -> Option<u32> {
    let line = match (&occurrence.typed_enclosing_range, &occurrence.enclosing_range[..]) {
        (Some(Typed_enclosing_range::MultiLineEnclosingRange(range)), _) => range.end_line,
        (_, &[_, _, line, _]) => line,
        _ => return None,
    };
    u32::try_from(line).ok().map(|line| line + 1)
}
