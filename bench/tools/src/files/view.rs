//! Shows a file's lines, or a folder's entries.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use grep_regex::RegexMatcher;
use gvg_session::ToolSpec;
use serde::Deserialize;
use serde_json::json;

use super::Answer;
use super::page::{MAX_BYTES, fitting};
use super::text::{self, Found, Unread};
use super::tree::Tree;
use crate::arguments;

const LINE_BYTES: usize = 2000;

#[derive(Deserialize)]
pub struct Request {
    path: String,
    start_line: Option<u64>,
    end_line: Option<u64>,
}

pub fn spec() -> ToolSpec {
    let properties = json!({
        "path": {"type": "string", "description": "Relative to the repository root"},
        "start_line": {"type": "integer", "minimum": 1},
        "end_line": {"type": "integer", "minimum": 1},
    });
    arguments::spec("view", "Read a known file as line:text, or list a folder.", properties, &["path"])
}

pub fn run(tree: &Tree, request: Request) -> Answer {
    let path = tree.resolve(&request.path)?;
    let (start, end) = (request.start_line.unwrap_or(1), request.end_line.unwrap_or(u64::MAX));
    if end < start {
        return Err(format!("`end_line` ({end}) is before `start_line` ({start}). It is a line number, not a count."));
    }
    if path.is_dir() { folder(tree, &path, start, end) } else { file(&tree.name(&path), &path, start, end) }
}

fn file(name: &str, path: &Path, start: u64, end: u64) -> Answer {
    let every_line = RegexMatcher::new_line_matcher("").expect("the empty pattern is valid");
    let (mut shown, mut last_shown, mut last) = (String::new(), 0, 0);
    let read = text::search(&mut text::searcher().build(), &every_line, path, |number, found| {
        let (Found::Match(line) | Found::Context(line)) = found;
        if number >= start && shown.len() < MAX_BYTES {
            let _ = writeln!(shown, "{number}:{}", text::excerpt(line, LINE_BYTES, || 0));
            last_shown = number;
        }
        last = number;
        number < end
    });
    read.map_err(|unread| unread.describe(name))?;
    match last_shown {
        0 if last == 0 => Ok("[The file is empty.]".into()),
        0 => Err(format!("`start_line` is {start}, but `{name}` ends at line {last}.")),
        _ if last_shown < last => {
            Ok(format!("{shown}[Cut at line {last_shown} of {last}. Continue with start_line={}.]", last_shown + 1))
        }
        _ => Ok(shown[..shown.len() - 1].into()),
    }
}

fn folder(tree: &Tree, path: &Path, start: u64, end: u64) -> Answer {
    let entries = fs::read_dir(path).map_err(|error| Unread::Failed(error).describe(&tree.name(path)))?;
    let mut names: Vec<_> = entries
        .flatten()
        .filter_map(|entry| {
            let slash = if tree.follow(&entry.path())?.is_dir() { "/" } else { "" };
            Some(format!("{}{slash}", entry.file_name().display()))
        })
        .collect();
    names.sort();
    let total = names.len() as u64;
    let mut lines = fitting((1..=end).zip(names).filter(|(number, _)| *number >= start).map(|(_, name)| name));
    let next = start + lines.len() as u64;
    if lines.is_empty() {
        lines.push(format!("[The folder has {total} entries.]"));
    } else if next <= total {
        lines.push(format!("[Entries {start}-{} of {total}. Continue with start_line={next}.]", next - 1));
    }
    Ok(lines.join("\n"))
}
