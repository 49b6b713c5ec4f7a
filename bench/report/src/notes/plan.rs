//! Notes on a plan's runs.

use gvg_analysis::{Experiment, RunResult, Spending, group_by};
use gvg_study::{Plan, Status};

use super::{in_arms, listing, models, portability, spending};

pub(crate) fn notes(plan: &Plan, Experiment { runs, spending, .. }: &Experiment) -> Vec<String> {
    let mut notes = spending::notes(spending);
    notes.extend(uncounted_embeddings(plan, spending).into_iter().chain(regraded(runs)).chain(repeated_tasks(plan)));
    notes.extend(models::uncached_runs(plan, runs).into_iter().chain(models::cut_thoughts(plan, runs)));
    notes.extend(models::price_sources(&plan.models));
    notes.extend(portability::notes(plan, runs.iter().filter_map(RunResult::record)));
    notes
}

/// The journal has no count if it is gone, or older than the counting.
fn uncounted_embeddings(plan: &Plan, spending: &[Spending]) -> Vec<String> {
    let uncounted = spending.iter().filter(|it| it.token_equiv > 0 && it.embedding_tokens == 0);
    let arms = group_by(uncounted, |it| &it.arm).into_keys();
    let models = arms.filter_map(|arm| Some((arm, &plan.arm(arm)?.embeddings()?.id)));
    models.map(|(arm, model)| format!("The arm {arm} embeds with {model}, whose tokens were not counted.")).collect()
}

/// `gvg run` refuses such a plan, but it may have results already.
fn repeated_tasks(plan: &Plan) -> Option<String> {
    let pairs = plan.repeated_tasks().into_iter().map(|[first, again]| format!("{} and {}", first.id(), again.id()));
    let note = listing(
        "These pairs ask the same and count twice, so the result looks more certain than it is",
        pairs.collect(),
    )?;
    Some(note + " Remove one of each.")
}

/// A corrected key, or a later gvg's grader, must not move the figures unnoticed.
fn regraded(runs: &[RunResult]) -> Option<String> {
    let differs = |run: &&RunResult| match (run.record().map(|record| &record.status), &run.graded) {
        (Some(Status::Ok { grade, .. }), Some(now)) => grade.correct != now.grade.correct,
        _ => false,
    };
    let runs = in_arms("run", runs.iter().filter(differs).map(|run| (&run.arm, 1)))?;
    Some(format!("The key or the grader has changed, and with it the grade of {runs}."))
}
