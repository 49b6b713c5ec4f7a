//! `DRIFT.md`: drift that a person has put on record. An open entry blocks its module.

use std::sync::LazyLock;

use regex::Regex;

use crate::Place;
use crate::tree::{Pattern, Tree};
use crate::words::{self, MODULE};

pub const PATHS: [&str; 2] = ["docs/DRIFT.md", "DRIFT.md"];

#[derive(Debug)]
pub struct Entry {
    pub id: String,
    pub place: Place,
    pub modules: Vec<String>,
    pub files: Vec<Pattern>,
}

/// The entries that are not resolved.
pub fn open_entries(tree: &Tree) -> Vec<Entry> {
    PATHS.iter().filter_map(|path| Some(read(path, &tree.read(path).ok()?))).flatten().collect()
}

fn read(path: &str, text: &str) -> Vec<Entry> {
    static FIELD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)^[\s*|_-]*(module|file|path|status)s?[\s*_]*[:|](?:\*\*)?(.*)").unwrap());
    static CLOSED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)^\W*(resolved|closed)\b|[(\[—:-]\s*(resolved|closed)\W*$").unwrap());
    let modules = |text| Vec::from_iter(words::ids(text).filter(|id| id.starts_with(MODULE)).map(String::from));
    let (mut open, mut current, mut is_fenced) = (Vec::new(), None::<Entry>, false);
    for (line, text) in (1..).zip(text.lines()) {
        is_fenced ^= text.trim_start().starts_with("```");
        let heading = text.strip_prefix("##").filter(|_| !is_fenced).map(|rest| rest.trim_start_matches(['#', ' ']));
        if let Some(heading) = heading.filter(|heading| heading.starts_with("D-") || text.starts_with("## ")) {
            open.extend(current.take());
            let id = words::ids(heading).next().filter(|_| heading.starts_with("D-") && !CLOSED.is_match(heading));
            let place = Place::new(path, line);
            current = id.map(|id| Entry { id: id.into(), place, modules: modules(heading), files: Vec::new() });
        } else if let (Some(entry), Some(field)) = (&mut current, FIELD.captures(text)) {
            let (_, [name, value]) = field.extract();
            match name.to_lowercase().as_str() {
                "module" => entry.modules.extend(modules(value)),
                "status" if CLOSED.is_match(value) => current = None,
                "status" => {}
                _ => {
                    entry.files.extend(words::items(value.trim_end_matches('|')).iter().map(|item| Pattern::new(item)))
                }
            }
        }
    }
    open.extend(current);
    open
}
