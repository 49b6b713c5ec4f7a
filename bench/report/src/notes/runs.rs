//! Notes on the runs and questions that are missing from the figures, or weaken them.

use std::collections::BTreeSet;

use gvg_analysis::{LeftOutReason, Pair, PairedAnalysis, RunCounts, RunResult};
use gvg_session::Kind;
use gvg_stats::{EXACT_PAIRS, best_median_coverage};

use super::{in_arms, listing};
use crate::wording::Label;
use crate::wording::names::Work;
use crate::wording::numbers::{counted, percent, shortened};

pub(crate) fn notes(analysis: &PairedAnalysis, counts: &[RunCounts], work: Work) -> Vec<String> {
    let sum =
        |noun: &str, count: &dyn Fn(&RunCounts) -> usize| in_arms(noun, counts.iter().map(|it| (&it.arm, count(it))));
    let questions = |predicate: &str, wanted: fn(&&Pair) -> bool| {
        let names = BTreeSet::from_iter(analysis.pairs().filter(wanted).map(|pair| &pair.any_run.question));
        listing(&format!("These {} {predicate}", work.many()), shortened(names, 5))
    };
    let left_out = |it: &RunCounts, reason| it.left_out.get(&reason).copied().unwrap_or(0);
    let reasons = BTreeSet::from_iter(counts.iter().flat_map(|it| it.left_out.keys().copied()));
    let reasons = reasons.into_iter().map(|why| {
        let each = if counts.iter().map(|it| left_out(it, why)).sum::<usize>() == 1 { "It" } else { "Each" };
        sum("run", &|it| left_out(it, why)).map(|runs| format!("The figures leave out {runs}. {each} {}.", why.label()))
    });
    let retried =
        |it: &RunCounts| it.failed_attempts - left_out(it, LeftOutReason::Error) - left_out(it, LeftOutReason::Invalid);
    let others = [
        sum("attempt", &retried).map(|attempts| format!("{attempts} failed, and gvg tried again.")),
        sum("run", &|it| it.censored)
            .map(|runs| format!("{runs} hit a limit. Each counts as wrong, at its cost so far.")),
        sum("run", &|it| it.never_called_graph).map(|runs| unused_server(analysis, &runs)),
        questions("finished in only one of two compared arms", |it| it.arm.cost().xor(it.baseline.cost()).is_some())
            // There an arm stops before the baseline does, if another goes on.
            .filter(|_| !analysis.experiment.method.is_sequential()),
        runs_past_the_last_step(analysis),
        questions("have a median cost of 0, so no median ratio or test includes them", |pair| {
            pair.both_finished() && pair.costs().is_none()
        }),
        small_cells(analysis, work),
        (analysis.cells.iter().any(|cell| cell.cost.p.is_some() && !cell.cost.p_exact)).then(|| {
            format!("Where a row has more than {}, its p is a normal approximation.", work.counted(EXACT_PAIRS))
        }),
    ];
    reasons.chain(others).flatten().collect()
}

/// An arm's rule sends exact questions to grep.
fn unused_server(analysis: &PairedAnalysis, runs: &str) -> String {
    let never_called = analysis
        .experiment
        .runs
        .iter()
        .filter(|run| analysis.used(run).is_ok_and(|it| it.called_graph() == Some(false)));
    let has_tried = |run: &RunResult| run.record().is_some_and(gvg_analysis::tried_a_server);
    let needless = Vec::from_iter(never_called.map(|run| run.kind == Kind::Exact && !has_tried(run)));
    match needless.iter().filter(|is_so| **is_so).count() {
        0 => format!("{runs} made no working call to the server. Such runs are included."),
        all if all == needless.len() => format!("{runs} did not use the server, which exact questions do not need."),
        some => format!(
            "{runs} made no working call to the server; {some} did not try, on exact questions. All are included."
        ),
    }
}

fn runs_past_the_last_step(analysis: &PairedAnalysis) -> Option<String> {
    let sequence = analysis.experiment.sequence.as_ref()?;
    let runs = analysis.experiment.runs.iter().filter(|run| run.result.is_ok() && sequence.has_left_aside(run));
    let runs = in_arms("run", runs.map(|run| (&run.arm, 1)))?;
    Some(format!("{runs} came after the last complete step. Such runs are in the tables, but in no verdict."))
}

fn small_cells(analysis: &PairedAnalysis, work: Work) -> Option<String> {
    let confidence = analysis.experiment.method.confidence;
    let enough = (1..).find(|&questions| best_median_coverage(questions) >= confidence)?;
    let small = analysis.cells.iter().filter(|cell| (1..enough).contains(&cell.comparison.questions)).count();
    let (rows, level, enough) = (counted(small, "row"), percent(confidence), work.counted(enough));
    (small > 0).then(|| {
        format!("The table has fewer than {enough} in {rows}, so the interval there is less sure than {level}.")
    })
}
