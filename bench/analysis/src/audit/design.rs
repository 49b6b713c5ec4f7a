//! Could the study, as it was designed, show what it looks for?

use gvg_stats::{fewest_pairs, median};
use gvg_study::ExploratoryReason::{Changed, NotFrozen};
use gvg_study::Record;

use super::{Check, check};
use crate::{
    ArmRuns, AuditFinding, CellResult, LeftOutReason, Pair, PairedAnalysis, Recommendation, RunResult, group_by,
};

impl<'a> PairedAnalysis<'a> {
    /// Found where two runs of one question typically differ by more than the arms do, and than the plan cares about.
    pub(super) fn noise(&self) -> Check<'a> {
        let mut is_repeated = false;
        let of_cell = |(cell, pairs): (&CellResult, &Vec<Pair>)| {
            let between_runs = median(pairs.iter().flat_map(|pair| [&pair.arm, &pair.baseline]).flat_map(cost_steps))?;
            is_repeated = true;
            let between_arms = cell.cost.ratio.map(|ratio| ratio.max(1.0 / ratio))?;
            let is_inconsistent = |side: &ArmRuns| side.accuracy().is_some_and(|share| 0.0 < share && share < 1.0);
            let inconsistent = pairs.iter().filter(|it| is_inconsistent(&it.arm) || is_inconsistent(&it.baseline));
            let (cell, inconsistent, questions) = (cell.name(), inconsistent.count(), pairs.len());
            let is_noisy = between_runs > between_arms.max(1.0 + self.experiment.method.decision.min_saving);
            is_noisy.then_some(AuditFinding::Noise { cell, between_runs, between_arms, inconsistent, questions })
        };
        let found = Vec::from_iter(self.cells.iter().zip(&self.pairs).filter_map(of_cell));
        check(found, is_repeated)
    }

    pub(super) fn closed_book_successes(&self) -> Check<'a> {
        let is_closed_book = |run: &RunResult| self.experiment.is_closed_book(&run.arm);
        let unaided = self.finished_runs().filter(|run| is_closed_book(run) || run.record().is_some_and(saw_no_code));
        let found =
            group_by(unaided.filter(|run| run.is_correct()), |run| &run.actor).into_iter().map(|(actor, runs)| {
                AuditFinding::AnsweredWithoutTools { actor, questions: runs.iter().map(|run| &run.question).collect() }
            });
        check(found, self.finished_runs().any(is_closed_book))
    }

    pub(super) fn underpowered(&self) -> Vec<AuditFinding<'a>> {
        use LeftOutReason::{Error, Invalid, NotRun, Unfinished};
        let method = &self.experiment.method;
        if method.is_sequential() {
            // It tests no cell.
            let open =
                self.verdicts.iter().filter(|it| it.recommendation == Some(Recommendation::Inconclusive)).count();
            return Vec::from_iter((open > 0).then_some(AuditFinding::Undecided { open, all: self.verdicts.len() }));
        }
        let is_to_come = |run: &RunResult| matches!(run.reason(), Some(NotRun | Unfinished | Error | Invalid));
        let may_count = |pair: &&Pair| pair.both_finished() || pair.runs().any(is_to_come);
        let questions = |at: &usize| self.pairs[*at].iter().filter(may_count).count();
        let is_tested = |at: &usize| !self.cells[*at].descriptive;

        let family = Vec::from_iter((0..self.cells.len()).filter(is_tested));
        let enough = fewest_pairs(family.len(), method.alpha);
        let small = family.iter().filter(|at| questions(at) < enough).count();
        let cost = (small > 0).then_some(AuditFinding::TooFewForCost { enough, small, all: family.len() });

        let verdicts = Vec::from_iter(self.verdicts.iter().filter(|verdict| verdict.cells.iter().any(is_tested)));
        let accuracy = method.rule().fewest_questions().and_then(|enough| {
            let small = verdicts.iter().filter(|it| it.cells.iter().all(|cell| questions(cell) < enough)).count();
            (small > 0).then_some(AuditFinding::TooFewForAccuracy { enough, small, all: verdicts.len() })
        });
        cost.into_iter().chain(accuracy).collect()
    }

    pub(super) fn amendments(&self) -> Check<'a> {
        let is_sealed = self.experiment.plan.is_some()
            && self.cells.iter().all(|cell| !matches!(cell.exploratory, Some(NotFrozen | Changed)));
        check(self.experiment.amendments.iter().map(AuditFinding::Amended), is_sealed)
    }
}

/// An arm may put a map or retrieved code into its requests, unasked.
fn saw_no_code(record: &Record) -> bool {
    record.tool_calls.is_empty() && record.requests.iter().all(|it| it.tokens.retrieved + it.tokens.map == 0)
}

/// The dearer run ÷ the cheaper, for each two repetitions in a row.
fn cost_steps(side: &ArmRuns) -> Vec<f64> {
    let mut runs = side.0.clone();
    runs.sort_by_key(|run| run.rep);
    let costs = runs.iter().filter_map(|run| Some(run.measures()?.cost as f64)).filter(|cost| *cost > 0.0);
    Vec::from_iter(costs).array_windows().map(|[a, b]| a.max(*b) / a.min(*b)).collect()
}
