//! Runs from gvg's own records, of which each is one attempt.

use std::collections::{BTreeMap, BTreeSet};

use gvg_study::{Origin, Place, Problem, Record, Results, RunId, Status, StoredRecord, ToolName};

use super::Reading;
use super::sizes::Sizes;
use crate::figures::counted;
use crate::group::group;
use crate::run::{Actor, Answer, Measures, Reason, Run};

/// One run's attempts, oldest first.
#[derive(Default)]
pub(super) struct Attempts<'a>(pub Vec<&'a StoredRecord>);

impl<'a> Attempts<'a> {
    pub fn by_run(results: &'a Results) -> Result<BTreeMap<&'a RunId, Self>, Problem> {
        let mut runs = BTreeMap::new();
        for (run, mut attempts) in group(&results.records, |stored| &stored.record.run) {
            attempts.sort_by_key(|stored| stored.record.attempt);
            if let Some([first, again]) = attempts.array_windows().find(|[a, b]| a.record.attempt == b.record.attempt) {
                return Err(place(again).problem(
                    format!("attempt {} of run {run} is also at {}", again.record.attempt, place(first)),
                    "keep one of the two; if a results file was copied, remove the copy",
                ));
            }
            runs.insert(run, Self(attempts));
        }
        Ok(runs)
    }

    /// The attempt that counts.
    pub fn last(&self) -> Option<&'a Record> {
        self.0.last().map(|stored| &stored.record)
    }

    pub fn failed(&self) -> usize {
        self.0.iter().filter(|stored| stored.record.failure().is_some()).count()
    }

    /// Graded as its plan `scheduled` it, or without one as it was on the day.
    pub fn result(&self, scheduled: Option<&gvg_study::Run>) -> Result<Measures, Reason> {
        let record = self.last().ok_or(Reason::NotRun)?;
        let answer = match &record.status {
            Status::Ok { answer, grade } => Answer::graded(scheduled.map_or(grade.correct, |run| {
                run.question.as_seen_by(record).grade(answer, run.plan.analysis.grader).correct
            })),
            Status::Limit { .. } => Answer::Censored,
            Status::Error { .. } => return Err(Reason::Error),
            Status::Invalid { .. } => return Err(Reason::Invalid),
        };
        Ok(Measures {
            cost: record.usage().token_equiv(),
            answer,
            model_calls: Some(record.model_calls.len() as u64),
            first_call_prompt: record.model_calls.first().map(|call| call.usage.prompt()),
            called_graph: (!record.versions.servers.is_empty()).then(|| called_graph(record)),
        })
    }
}

/// Only a call that worked counts, since one that failed may have named a tool that does not exist.
fn called_graph(record: &Record) -> bool {
    let file_tools = [ToolName::View, ToolName::Grep, ToolName::Glob].map(|tool| tool.to_string());
    let is_the_clis = |tool| record.cli.as_ref().is_some_and(|cli| cli.own_tools.contains(tool));
    record.tool_calls.iter().any(|call| {
        !call.is_error
            && !file_tools.contains(&call.tool)
            && !record.context_tools.contains(&call.tool)
            && !is_the_clis(&call.tool)
    })
}

fn place(stored: &StoredRecord) -> Place {
    Place { file: stored.file.as_path().into(), line: stored.line }
}

/// Records without their plan, taken at their word.
pub(super) fn read(results: &Results, sizes: &Sizes) -> Result<Reading, Problem> {
    let all = Vec::from_iter(Attempts::by_run(results)?.into_values());
    let mut reading = Reading { runs: Vec::new(), notes: notes(results, &all) };
    for (attempts, last) in all.iter().filter_map(|attempts| Some((attempts, attempts.0.last()?))) {
        let (record, place) = (&last.record, place(last));
        let run = Run {
            actor: Actor::of(record.agent, &record.model),
            repo: record.repo.name.clone(),
            size: sizes.of(&record.repo.name, Some(record.repo.size), &place)?,
            question: record.question.clone(),
            kind: record.kind,
            arm: record.arm.clone(),
            rep: record.repetition.into(),
            failed_attempts: attempts.failed(),
            result: attempts.result(None),
        };
        reading.runs.push((place, run));
    }
    if !all.is_empty() {
        let caveat =
            "Records were read without their plan: their stored grades stand, and no run is held against the plan.";
        reading.notes.push(caveat.to_owned());
    }
    Ok(reading)
}

/// What the records say about how they were made. No note holds a path, so that a study can be moved.
pub(super) fn notes(results: &Results, runs: &[Attempts]) -> Vec<String> {
    let mut notes = Vec::new();
    let finished = runs.iter().filter_map(Attempts::last).filter(|record| record.failure().is_none());
    for (name, records) in group(finished.clone(), |record| &record.repo.name) {
        let any_from = |origin| records.iter().any(|record| record.repo.origin == origin);
        if any_from(Origin::Mirror) {
            notes.push(format!("The repository {name} came from a local mirror, not from its source."));
        }
        if any_from(Origin::Folder) {
            notes.push(format!(
                "The repository {name} came from a local folder: nothing shows that it is the pinned commit."
            ));
        }
        if let Some(missing @ 1..) = records.iter().map(|record| record.repo.missing_files).max() {
            notes.push(format!("The repository {name} lacked {} of its commit.", counted(missing as usize, "file")));
        }
        if let trees @ 2.. = BTreeSet::from_iter(records.iter().map(|record| record.repo.tree.as_str())).len() {
            notes.push(format!(
                "The runs on {name} saw {trees} different trees of files, so they may not be comparable."
            ));
        }
        for (arm, records) in group(records.iter().copied(), |record| &record.arm) {
            if let Some(ms) = records.iter().filter_map(|record| record.index_ms).max() {
                let seconds = ms as f64 / 1000.0;
                notes.push(format!("The arm {arm} took up to {seconds:.1} s to index {name}, which is in no cost."));
            }
        }
    }
    notes.extend(super::clis::notes(finished));
    let earlier = runs.iter().flat_map(|attempts| attempts.0.iter().rev().skip(1));
    if let replaced @ 1.. = earlier.filter(|stored| stored.record.failure().is_none()).count() {
        notes.push(format!("Finished, but replaced by a later attempt: {}.", counted(replaced, "record")));
    }
    let torn = results.torn.iter().filter_map(|file| file.file_name());
    notes.extend(torn.map(|file| format!("The last line of {} was cut off, and was not read.", file.display())));
    notes
}
