//! Of the files that the index lacks, those that matter to one answer. They are searched when it is given.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use gvg_lang::is_word;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::discovery::Stamp;
use crate::source::words::may_name_symbols;
use crate::source::{Language, Name, NameSet};
use crate::{Graph, Reason, Symbol};

/// What is not searched within so many bytes is taken to matter.
const MAX_SEARCHED_BYTES: u64 = 32 << 20;
/// What it costs to look at a file at all.
const BYTES_PER_FILE: u64 = 16 << 10;

#[derive(Clone, PartialEq, Serialize)]
pub struct Unread<'g> {
    pub path: &'g str,
    pub reason: Reason,
}

impl Graph {
    /// The files and folders that were not read whole, and that hold one of `names` or cannot be searched.
    /// Data and minified code seldom use anything, and are searched only for a symbol of the language `unused`.
    pub(super) fn unread_with(&self, names: &[&str], unused: Option<Language>) -> Vec<Unread<'_>> {
        let gaps = self.gaps().iter().filter(|gap| match gap.reason {
            Reason::Minified => unused == Language::of(&gap.path),
            Reason::Unreadable | Reason::UnusualName | Reason::Oversized | Reason::Binary => true,
            Reason::ExtractionFailed | Reason::LimitReached | Reason::NestedRepository => true,
            // The names in all others are in the index, or they are not the project's.
            _ => false,
        });
        let data =
            self.unread_texts().filter(|_| unused.is_some()).map(|path| Unread { path, reason: Reason::Oversized });
        let all = gaps.map(|gap| Unread { path: &gap.path, reason: gap.reason }).chain(data);
        let mut left = MAX_SEARCHED_BYTES;
        let mut matters =
            |unread: &Unread| self.searched.holds(&self.root().join(unread.path), names, &mut left).unwrap_or(true);
        all.filter(|unread| !names.is_empty() && matters(unread)).collect()
    }

    /// The files of `symbols` that were read only in part.
    pub(super) fn partly_read(&self, symbols: &[Symbol]) -> Vec<Unread<'_>> {
        let gaps = self.gaps().iter().filter(|gap| gap.reason.may_hide_calls());
        let own = gaps.filter(|gap| symbols.iter().any(|symbol| symbol.file().path() == gap.path));
        own.map(|gap| Unread { path: &gap.path, reason: gap.reason }).collect()
    }
}

/// The words of the files that were searched, so that a large one is read once and not for every answer.
#[derive(Default)]
pub(crate) struct Searched(Mutex<FxHashMap<PathBuf, (Stamp, NameSet)>>);

impl Searched {
    /// `None` if the file or folder at `path` cannot be searched within the bytes that are `left`. No link is followed.
    fn holds(&self, path: &Path, names: &[&str], left: &mut u64) -> Option<bool> {
        let metadata = path.symlink_metadata().ok()?;
        *left = left.checked_sub(metadata.len().max(BYTES_PER_FILE))?;
        if metadata.is_file() {
            return self.file_holds(path, Stamp::of(&metadata), names);
        }
        if !metadata.is_dir() {
            return Some(false);
        }
        for entry in fs::read_dir(path).ok()? {
            let name = entry.ok()?.file_name();
            let may_matter = name != ".git" && may_name_symbols(&name.to_string_lossy());
            if may_matter && self.holds(&path.join(name), names, left)? {
                return Some(true);
            }
        }
        Some(false)
    }

    fn file_holds(&self, path: &Path, stamp: Stamp, names: &[&str]) -> Option<bool> {
        let mut files = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_settled = stamp.is_settled(SystemTime::now());
        let found = match files.remove(path) {
            Some((known, found)) if known == stamp => found,
            _ => words(&gvg_base::text::decode(&fs::read(path).ok()?).replace('\0', "")).collect(),
        };
        let holds = names.iter().any(|name| words(name).all(|word| found.contains(&word)));
        if is_settled {
            files.insert(path.into(), (stamp, found));
        }
        Some(holds)
    }
}

/// A `$` parts words, since templates put it before a name.
fn words(text: &str) -> impl Iterator<Item = Name> {
    text.split(|c| !is_word(c) || c == '$').filter(|word| !word.is_empty()).map(Name::new)
}
