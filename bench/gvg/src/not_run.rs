//! The mark on a study that `gvg try` wrote and did not run. A later `try` may replace such a study, unless it was
//! edited or is about another repository.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use gvg_base::{Digest, OrProblem, Result, write_atomic};

const MARK: &str = ".not-run";

pub fn mark(study: &Path, repository: &Path) -> Result<()> {
    write_atomic(&study.join(MARK), digest(study, repository).or_problem("read", study)?.as_str())
}

/// Whether `study` may be replaced. Only one process gets a yes, since only one can remove the mark.
pub fn claim(study: &Path, repository: &Path) -> bool {
    let is_unchanged = |then: String| digest(study, repository).is_ok_and(|now| now.as_str() == then);
    fs::read_to_string(study.join(MARK)).is_ok_and(is_unchanged) && remove_mark(study)
}

/// Returns whether there was one.
pub fn remove_mark(study: &Path) -> bool {
    fs::remove_file(study.join(MARK)).is_ok()
}

/// It covers the study's names and files, without the mark.
fn digest(study: &Path, repository: &Path) -> std::io::Result<Digest> {
    let mut files = BTreeMap::new();
    for part in ["", "questions", "plans"] {
        for entry in fs::read_dir(study.join(part))? {
            let entry = entry?;
            let bytes = if entry.file_type()?.is_file() { fs::read(entry.path())? } else { Vec::new() };
            files.insert(format!("{part}/{}", entry.file_name().display()), bytes);
        }
    }
    files.remove(&format!("/{MARK}"));
    Ok(Digest::of(&(repository, files)))
}
