//! Notes on how the records were made. None holds a path, so that a study can be moved.

use std::collections::BTreeSet;
use std::path::PathBuf;

use gvg_analysis::{RunResult, group_by};
use gvg_sandbox::Origin;
use gvg_session::Kind;
use gvg_study::Record;

use crate::wording::numbers::{counted, listed};

pub(crate) fn notes<'a>(torn: &[PathBuf], runs: impl Iterator<Item = &'a RunResult> + Clone) -> Vec<String> {
    let mut notes = Vec::new();
    let finished = runs.clone().filter_map(RunResult::record).filter(|record| record.failure().is_none());
    let from = |origin| {
        let records = finished.clone().filter(|record| record.repo.origin == origin);
        Some(listed(BTreeSet::from_iter(records.map(|record| &record.repo.name)))).filter(|names| !names.is_empty())
    };
    notes.extend(
        from(Origin::Mirror).map(|names| format!("The code of {names} came from a local mirror, not from its source.")),
    );
    notes.extend(from(Origin::Folder).map(|names| {
        format!("The code of {names} came from a local folder, so nothing shows that it is the pinned commit.")
    }));
    for (name, records) in group_by(finished.clone(), |record| &record.repo.name) {
        if let Some(missing @ 1..) = records.iter().map(|record| record.repo.missing_files).max() {
            notes.push(format!("The repository {name} lacked {} of its commit.", counted(missing as usize, "file")));
        }
        // Each editing task has a base commit of its own.
        let by_base = group_by(&records, |record| (record.kind == Kind::Edit).then_some(&record.question));
        let trees =
            by_base.values().map(|records| BTreeSet::from_iter(records.iter().map(|it| it.repo.tree.as_str())).len());
        if let Some(trees @ 2..) = trees.max() {
            notes.push(format!(
                "The runs on {name} saw {trees} different trees of files, so they may not be comparable."
            ));
        }
        for (arm, records) in group_by(records.iter().copied(), |record| &record.arm) {
            if let Some(ms) = records.iter().filter_map(|record| record.index_ms).max() {
                let seconds = ms as f64 / 1000.0;
                notes.push(format!("The arm {arm} took up to {seconds:.1} s to index {name}. No cost includes that."));
            }
            notes.extend(changed_files_note(arm, name, &records));
        }
    }
    notes.extend(super::clis::notes(finished));
    notes.extend(super::models::recounted_calls(runs.clone()));
    let earlier = runs.flat_map(|run| run.attempts.iter().rev().skip(1));
    if let replaced @ 1.. = earlier.filter(|record| record.failure().is_none()).count() {
        notes.push(format!("A later attempt replaced {}.", counted(replaced, "finished attempt")));
    }
    let torn = torn.iter().filter_map(|file| file.file_name());
    notes.extend(torn.map(|file| format!("The last line of {} was cut off, and was not read.", file.display())));
    notes
}

/// An arm's sessions share their servers' files, so a server that keeps notes can tell one what another found.
fn changed_files_note(arm: &str, repo: &str, records: &[&Record]) -> Option<String> {
    let files = records.iter().map(|record| &record.changed_files).max_by_key(|files| files.len())?;
    (!files.is_empty()).then(|| {
        format!(
            "The runs of the arm {arm} on {repo} may not be independent: its servers changed files that later sessions \
             shared, such as {}. A log or an index does no harm, but notes can give an answer away. If these are \
             notes, leave the tool that writes them out of the server's `tools`.",
            files.join(", ")
        )
    })
}
