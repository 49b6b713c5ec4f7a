//! What is analysed: runs, and the method by which to judge them.

use std::collections::BTreeMap;

use gvg_base::Result;
use gvg_study::{
    Analysis, Attempts, Cell, Decision, Design, Exclusion, ExploratoryReason, Journal, Mix, Payment, Plan, Run,
    SealEntry, SealStatus, ServerFault, StoppedArms, StoredRecord, Test,
};
use rayon::prelude::*;
use serde::Serialize;

use crate::{Actor, Answer, CachingByModel, LeftOutReason, Rule, RunResult, SealedVerdict, Sequence, Spending};

pub struct Experiment<'a> {
    pub plan: Option<&'a Plan>,
    pub method: Method,
    /// Under a plan, every scheduled run, made or not, but those that a sequential design has not called for.
    pub runs: Vec<RunResult>,
    /// Only gvg's own records tell this.
    pub spending: Vec<Spending>,
    pub amendments: Vec<SealEntry>,
    /// One for each verdict, if keys were amended after the runs began.
    pub sealed_verdicts: Vec<SealedVerdict>,
    /// Present in a sequential design.
    pub sequence: Option<Sequence>,
    pub(crate) stopped_arms: StoppedArms,
    /// The method's mix was chosen after the runs.
    pub explores_mix: bool,
    /// The actor and arm of each record that the plan no longer asks for.
    pub(crate) unplanned: Vec<(Actor, String)>,
    /// Why each of the plan's exploratory cells is so.
    pub(crate) exploratory: BTreeMap<Cell, ExploratoryReason>,
}

#[derive(Debug, Serialize)]
pub struct Method {
    pub test: Test,
    pub confidence: f64,
    pub baseline: String,
    pub alpha: f64,
    pub decision: Decision,
    pub design: Design,
    /// Without one, each verdict is at the mix of its own questions.
    pub mix: Option<Mix>,
}

impl Method {
    pub(crate) fn of(plan: &Plan) -> Self {
        let Analysis { test, confidence, alpha, .. } = plan.analysis;
        let (baseline, mix) = (plan.baseline.clone(), plan.mix.clone());
        Self { test, confidence, baseline, alpha, decision: plan.decision, design: plan.design, mix }
    }

    pub fn rule(&self) -> Rule {
        Rule { alpha: self.alpha, decision: self.decision, design: self.design }
    }

    pub fn is_sequential(&self) -> bool {
        self.design == Design::Sequential
    }
}

impl<'a> Experiment<'a> {
    /// Every run that `plan` schedules, graded by today's keys.
    pub fn of_plan(plan: &'a Plan, attempts: Attempts, journal: Journal, seal: &SealStatus) -> Self {
        let (payments, stopped_arms) = (attempts.payments(journal), attempts.stopped_arms());
        let planned = attempts.planned.into_iter().map(|planned| (planned.run, planned.attempts));
        let (mut runs, spending) = Self::planned_runs(plan, planned.collect(), &payments);
        let sequence = plan.is_sequential().then(|| Sequence::of_runs(plan, &runs, &stopped_arms));
        if let Some(due) = sequence.as_ref().map(|sequence| sequence.due_runs(plan)) {
            runs.retain(|run| run.record().is_some() || due.has_named(&run.actor.model, &run.question, &run.arm));
        }
        let unplanned = attempts.unplanned.into_iter().map(|stored| stored.record);
        Self {
            plan: Some(plan),
            method: Method::of(plan),
            spending,
            sequence,
            stopped_arms,
            explores_mix: false,
            sealed_verdicts: Vec::new(),
            amendments: seal.versions().iter().skip(1).map(|version| version.entry.clone()).collect(),
            unplanned: unplanned.map(|record| (Actor::of(record.agent, &record.model), record.arm)).collect(),
            exploratory: exploratory_cells(plan, seal, &runs),
            runs,
        }
    }

    /// The result of each of a plan's runs, from its attempts, and what was paid in all.
    pub(crate) fn planned_runs(
        plan: &Plan,
        planned: Vec<(Run, Vec<StoredRecord>)>,
        payments: &[Payment],
    ) -> (Vec<RunResult>, Vec<Spending>) {
        let caching =
            CachingByModel::of(planned.iter().flat_map(|(_, attempts)| attempts).map(|stored| &stored.record));
        let run = |(scheduled, attempts): (Run, _)| {
            let Run { model, task, arm, repetition, .. } = scheduled;
            let (actor, repo) = (Actor::of(model.agent(), &model.name), (&*task.repo().name, task.repo().size));
            let run = RunResult::new(actor, repo, (task.id(), task.kind()), &arm.name, repetition.into());
            apply_exclusions(plan, run.with_attempts(attempts, Some(&scheduled), &caching))
        };
        let mut runs: Vec<RunResult> = planned.into_par_iter().map(run).collect();
        let spending = Spending::of(payments, &mut Vec::from_iter(&mut runs), Some(plan));
        (runs, spending)
    }

    /// Runs that come without a plan, judged by a plan's defaults.
    pub fn of_runs(runs: Vec<RunResult>, spending: Vec<Spending>, baseline: String, test: Test) -> Self {
        let Analysis { confidence, alpha, .. } = Analysis::default();
        let (decision, design) = (Decision::default(), Design::Fixed);
        Self {
            plan: None,
            stopped_arms: ServerFault::stopped_arms(runs.iter().flat_map(|run| &run.attempts)),
            method: Method { test, confidence, baseline, alpha, decision, design, mix: None },
            runs,
            spending,
            amendments: Vec::new(),
            sequence: None,
            explores_mix: false,
            sealed_verdicts: Vec::new(),
            unplanned: Vec::new(),
            exploratory: BTreeMap::new(),
        }
    }

    /// Judges the same runs at another mix. A sequential design keeps the questions at which it stopped.
    pub fn explore_mix(&mut self, mix: Mix) -> Result<()> {
        let planned = self.plan.iter().flat_map(|plan| plan.cells()).map(|cell| cell.kind);
        mix.check(planned.chain(self.runs.iter().map(|run| run.kind)))?;
        (self.method.mix, self.explores_mix) = (Some(mix), true);
        self.sealed_verdicts.clear();
        Ok(())
    }

    pub(crate) fn is_closed_book(&self, arm: &str) -> bool {
        match self.plan {
            Some(plan) => plan.arm(arm).is_some_and(|arm| arm.is_closed_book()),
            None => arm.eq_ignore_ascii_case("closed-book"),
        }
    }
}

fn apply_exclusions(plan: &Plan, run: RunResult) -> RunResult {
    let Ok(measures) = &run.result else { return run };
    let is_censored = measures.answer == Answer::Censored;
    let applies = |rule: &Exclusion| match rule {
        Exclusion::Limit => is_censored,
        Exclusion::ServerUnused => measures.called_graph() == Some(false),
    };
    if !plan.analysis.exclude.iter().any(applies) {
        return run;
    }
    let cost = if is_censored { measures.cost } else { 0 };
    let excluded = Some(measures.clone());
    RunResult { result: Err(LeftOutReason::Excluded), excluded, wasted: cost, failed_cost: cost, ..run }
}

/// One exploratory run, in the arm or in the baseline, makes its cell exploratory.
fn exploratory_cells(plan: &Plan, seal: &SealStatus, runs: &[RunResult]) -> BTreeMap<Cell, ExploratoryReason> {
    let finished = runs.iter().filter_map(RunResult::record).filter(|record| record.failure().is_none());
    let exploratory = finished.filter_map(|it| Some(((&it.model, it.repo.size, it.kind, &it.arm), seal.of_run(it)?)));
    let exploratory = BTreeMap::from_iter(exploratory);
    let reason = |cell: &Cell| {
        let of_arm = |arm| exploratory.get(&(&cell.model, cell.size, cell.kind, arm)).copied();
        seal.of_cell(cell).or(of_arm(&cell.arm)).or(of_arm(&plan.baseline))
    };
    plan.cells().into_iter().filter_map(|cell| reason(&cell).map(|reason| (cell, reason))).collect()
}
