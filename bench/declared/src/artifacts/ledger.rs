//! `DRIFT.md`: drift that a person has put on record. An open entry blocks its module.

use std::sync::LazyLock;

use regex::{Captures, Regex};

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
    static FIELD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^[\s*|_-]*(module|file|path|status|resolved|closed)s?[\s*_]*[:|](?:\*\*)?(.*)").unwrap()
    });
    static WITHDRAWN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s:<!--.*?(?:-->|$))|~~.*?~~").unwrap());
    let text = WITHDRAWN.replace_all(text, |found: &Captures| "\n".repeat(found[0].matches('\n').count()));
    let modules = |text| Vec::from_iter(words::ids(text).filter(|id| id.starts_with(MODULE)).map(String::from));
    let (mut open, mut current, mut is_fenced) = (Vec::new(), None::<(usize, Entry)>, false);
    // The level of a heading such as "Resolved", under which nothing is open.
    let mut closed_from = None;
    for (line, text) in (1..).zip(text.lines()) {
        is_fenced ^= text.trim_start().starts_with("```");
        let heading = text.trim_start_matches('#');
        let (level, heading) = (text.len() - heading.len(), heading.trim());
        if level > 0 && !is_fenced {
            let id = words::ids(heading).next().filter(|id| id.starts_with("D-"));
            open.extend(current.take_if(|(own, _)| level <= *own || id.is_some()).map(|(_, entry)| entry));
            closed_from = closed_from.filter(|outer| *outer < level);
            match id {
                Some(id) if closed_from.is_none() && !says_closed(heading) => {
                    let place = Place::new(path, line);
                    current =
                        Some((level, Entry { id: id.into(), place, modules: modules(heading), files: Vec::new() }));
                }
                None if current.is_none() && says_closed(heading) => closed_from = closed_from.or(Some(level)),
                _ => {}
            }
        } else if let (Some((_, entry)), Some(field)) = (&mut current, FIELD.captures(text)) {
            let (_, [name, value]) = field.extract();
            let is_blank = !value.contains(char::is_alphanumeric);
            match name.to_lowercase().as_str() {
                "module" => entry.modules.extend(modules(value)),
                "status" if is_blank || says_closed(value) => current = None,
                "resolved" | "closed" if !is_blank && !says_not_yet(value) => current = None,
                "file" | "path" if !is_blank => {
                    entry.files.extend(words::items(value.trim_end_matches('|')).iter().map(|item| Pattern::new(item)))
                }
                _ => {}
            }
        }
    }
    open.extend(current.map(|(_, entry)| entry));
    open
}

/// The word must lead, or stand apart as a label: "M-FARE has a fixed rate" closes nothing.
fn says_closed(text: &str) -> bool {
    static CLOSED: LazyLock<Regex> = LazyLock::new(|| {
        let word = "(resolved|closed|fixed|done|reverted|archived?|obsolete|withdrawn)";
        Regex::new(&format!(r"(?i)(^\W*|[(\[→>]\s*){word}\b|[^\w\s]\s*{word}\W*$|(?-i:\b(RESOLVED|CLOSED)\b)")).unwrap()
    });
    CLOSED.is_match(text) && !says_not_yet(text)
}

fn says_not_yet(text: &str) -> bool {
    static NOT_YET: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)^\W*(no|not|false|pending|tbd|n/a)\b").unwrap());
    NOT_YET.is_match(text)
}
