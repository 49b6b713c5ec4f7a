//! Runs from gvg's own records, of which each is one attempt.

use std::collections::HashMap;

use gvg_analysis::{Actor, CachingByModel, RunResult, Spending, group_by};
use gvg_base::{Place, Problem};
use gvg_study::{Journal, Payment, Record, Results, ServerFault, StoredRecord};

use super::ParsedRuns;
use super::sizes::Sizes;
use crate::notes;
use crate::wording::numbers::counted;

/// Two different records of one attempt are an error.
pub(super) fn check_distinct(records: &[StoredRecord]) -> Result<(), Problem> {
    let mut known = HashMap::new();
    for again in records {
        let Record { run, attempt, .. } = &again.record;
        if let Some(first) = known.insert((run, attempt), again) {
            return Err(place(again).problem(
                format!("attempt {attempt} of run {run} is also at {}", place(first)),
                "keep one of the two; two copies of the study have made the same run",
            ));
        }
    }
    Ok(())
}

fn place(stored: &StoredRecord) -> Place {
    Place { file: stored.file.as_path().into(), line: stored.line }
}

/// Records without their plan, taken at their word.
pub(super) fn read(mut results: Results, journal: Journal, sizes: &Sizes) -> Result<ParsedRuns, Problem> {
    check_distinct(&results.records)?;
    ServerFault::set_aside(results.records.iter_mut().map(|stored| &mut stored.record));
    let caching = CachingByModel::of(results.records.iter().map(|stored| &stored.record));
    let mut by_run = group_by(results.records, |stored| stored.record.run.clone());
    by_run.values_mut().for_each(|all| all.sort_by_key(|stored| (stored.record.is_finished(), stored.record.attempt)));
    let payments = Payment::all(by_run.iter().map(|(id, attempts)| (id, &attempts[..])), &[], journal);
    let mut parsed = ParsedRuns::default();
    for attempts in by_run.into_values() {
        let Some(last) = attempts.last() else { continue };
        let (record, place) = (&last.record, place(last));
        let size = sizes.of(&record.repo.name, Some(record.repo.size), &place)?;
        let (actor, repetition) = (Actor::of(record.agent, &record.model), record.repetition.into());
        let run =
            RunResult::new(actor, (&record.repo.name, size), (&record.question, record.kind), &record.arm, repetition);
        parsed.runs.push((place, run.with_attempts(attempts, None, &caching)));
    }
    parsed.spending = Spending::of(&payments, &mut Vec::from_iter(parsed.runs.iter_mut().map(|it| &mut it.1)), None);
    parsed.notes = notes::records::notes(&results.torn, parsed.runs.iter().map(|(_, run)| run));
    parsed.notes.extend(notes::spending::notes(&parsed.spending));
    let has_several_setups = |run: &&RunResult| {
        run.attempts.iter().any(|it| it.is_finished() && run.record().is_some_and(|last| last.setup != it.setup))
    };
    if let edited @ 1.. = parsed.runs.iter().map(|(_, run)| run).filter(has_several_setups).count() {
        parsed.notes.push(format!(
            "The plan was edited, and only the plan can tell which runs still fit: {} count with their newest setup, \
             and the others with whichever they had. Report the plan instead.",
            counted(edited, "run")
        ));
    }
    if !parsed.runs.is_empty() {
        let caveat = "Records were read without their plan: their stored grades are used, and no run is checked \
            against the plan.";
        parsed.notes.push(caveat.to_owned());
    }
    Ok(parsed)
}
