//! The patches of a plan's editing runs, as SWE-bench's harness reads them.

use std::collections::BTreeSet;

use gvg_base::{Problem, Result, count};
use gvg_study::{Attempts, Plan, Results, Run, Study, Transcript};
use serde_json::json;

pub struct Predictions {
    /// One JSON object a line.
    pub lines: String,
    /// What to know before they are evaluated.
    pub notes: Vec<String>,
}

impl Predictions {
    /// One for each finished run of an editing task.
    pub fn of(study: &Study, plan: &Plan) -> Result<Self> {
        if plan.edit_limits.is_none() {
            let remedy = "predictions are patches; `gvg tasks import` and `gvg tasks mine` make such tasks";
            return Err(Problem::new("the plan has no editing task", remedy).in_file(&plan.path));
        }
        let folder = study.results_folder(plan);
        let attempts = Attempts::of(plan, Results::read(&folder)?.records);
        let (mut lines, mut names, mut notes) = (String::new(), BTreeSet::new(), BTreeSet::new());
        let mut unfinished = 0;
        for planned in attempts.planned.iter().filter(|planned| planned.run.task.as_edit().is_some()) {
            let Some(record) = planned.finished() else {
                unfinished += 1;
                continue;
            };
            let transcript = Transcript::read(&folder, record)?.ok_or_else(|| {
                let remedy =
                    "patches are stored with the transcripts, which git ignores; copy them from where the runs were \
                     made";
                Problem::new(format!("the transcript of run {} is not on this machine", record.run), remedy).in_file(&folder)
            })?;
            let (run, patch) = (&planned.run, transcript.patch.as_deref());
            let remarks = [
                (patch.is_none(), "was too large to keep, and is empty here"),
                (patch.is_some_and(|patch| str::from_utf8(patch).is_err()), "is not UTF-8, and may not apply"),
                (
                    patch.is_some_and(|patch| String::from_utf8_lossy(patch).contains("[secret]")),
                    "has `[secret]` in the place of a key or a variable's value",
                ),
                (record.view.is_some(), "is against its arm's view, and may not apply to the base commit"),
                (record.patch_at_limit.is_some(), "is from a session that reached a limit, which gvg counts as wrong"),
            ];
            let remarks = remarks.into_iter().filter(|(applies, _)| *applies);
            notes.extend(remarks.map(|(_, remark)| format!("the patch of run {} {remark}", record.run)));
            let patch = String::from_utf8_lossy(patch.unwrap_or_default());
            let line = json!({"instance_id": run.task.id(), "model_name_or_path": name(run), "model_patch": patch});
            lines += &format!("{line}\n");
            names.insert(name(run));
        }
        let mut notes = Vec::from_iter(notes);
        notes.extend(
            (unfinished > 0).then(|| format!("left out, since they have not finished: {}", count(unfinished, "run"))),
        );
        notes.extend((names.len() > 1).then(|| {
            let names = Vec::from_iter(names).join(", ");
            format!(
                "SWE-bench takes one prediction for each instance, so give it the lines of one name at a time: {names}"
            )
        }));
        Ok(Self { lines, notes })
    }
}

fn name(run: &Run) -> String {
    let repetition = (run.model.repetitions > 1).then(|| format!(".{}", run.repetition));
    format!("{}.{}{}", run.model.name, run.arm.name, repetition.unwrap_or_default())
}
