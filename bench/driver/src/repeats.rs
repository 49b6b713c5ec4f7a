//! Finds finished runs that a batch would make again, which needs the user's consent.

use std::collections::{BTreeSet, HashMap, HashSet};

use gvg_base::Digest;
use gvg_session::{AgentKind, Usage};
use gvg_study::{
    AttemptState, Attempts, Journal, Payment, Plan, PlannedRun, Rates, Record, Results, Run, RunId, Status, Study,
    Versions,
};

use crate::Spend;

#[derive(Default)]
pub struct Repeats {
    pub runs: u64,
    /// What they cost the last time, at today's prices.
    pub cost: Spend,
    pub causes: BTreeSet<RepeatCause>,
    /// False if only free, scripted runs are repeated after a change to the plan.
    pub need_consent: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum RepeatCause {
    /// The question, the repository, the arm, the model's settings or the cache mode.
    PlanChanged,
    /// A limit has changed that stopped the runs, or would have stopped them.
    LimitChanged,
    /// The plan is unchanged, but the runs were made with this other version or set of files.
    MadeWith(String),
    RecordMissing,
    /// The model of this name answered the same questions. Without an `id`, a new name is another model.
    ModelGone(String),
    /// The runs are in the results of the plan of this name, whose file is gone.
    PlanGone(String),
}

pub(crate) struct Repeat {
    cause: RepeatCause,
    cost: Spend,
    is_paid: bool,
}

/// Finished attempts that count for no run of the plan.
pub(crate) struct FinishedWork<'a> {
    by_id: HashMap<&'a RunId, &'a Record>,
    /// By the index of their run in the plan.
    without_record: HashMap<usize, &'a Payment>,
    /// Attempts whose run is gone from the plan, by what was asked and by arm.
    without_run: HashMap<(Digest, &'a str), Vec<&'a Payment>>,
    models_begun: HashSet<&'a str>,
}

impl<'a> FinishedWork<'a> {
    pub fn of(plan: &Plan, attempts: &'a Attempts, payments: &'a [Payment]) -> Self {
        let records = || attempts.unplanned.iter().map(|stored| &stored.record).filter(|record| record.is_finished());
        // An old journal does not say what was asked, so fall back on the task's id.
        let by_name: HashMap<_, _> = plan.runs().map(|run| ((run.task.id(), run.repetition), run)).collect();
        let named = records().filter_map(|it| Some((&it.run, by_name.get(&(&*it.question, it.repetition))?)));
        let named: HashMap<_, _> = named.collect();
        let mut without_run = HashMap::<_, Vec<_>>::new();
        for payment in payments.iter().filter(|it| it.owner.is_none() && it.agent != Some(AgentKind::Scripted)) {
            let asked = payment.asked.clone().or_else(|| Some(named.get(&payment.run)?.asked()));
            if let (AttemptState::Replaced | AttemptState::RecordMissing, Some(key)) =
                (payment.state, asked.zip(payment.arm.as_deref()))
            {
                without_run.entry(key).or_default().push(payment);
            }
        }
        let missing = payments.iter().filter(|payment| payment.state == AttemptState::RecordMissing);
        Self {
            by_id: records().map(|record| (&record.run, record)).collect(),
            without_record: missing.filter_map(|payment| Some((payment.owner?, payment))).collect(),
            without_run,
            models_begun: payments.iter().map(|payment| &*payment.model).collect(),
        }
    }

    /// What making `planned` now would repeat, if anything.
    pub fn repeated_by(&self, planned: &PlannedRun, index: usize, versions: &Versions) -> Option<Repeat> {
        let run = &planned.run;
        if let Some(record) = planned.finished() {
            return Some(Repeat::of(run, record, RepeatCause::MadeWith(what_differs(&record.versions, versions))));
        }
        if let Some(record) = [&planned.id].into_iter().chain(&planned.former_id).find_map(|id| self.by_id.get(id)) {
            let has_other_limits =
                record.limits.map_or(matches!(record.status, Status::Limit { .. }), |it| it != run.limits());
            let cause = if has_other_limits { RepeatCause::LimitChanged } else { RepeatCause::PlanChanged };
            return Some(Repeat::of(run, record, cause));
        }
        let earlier = self.without_record.get(&index).copied().or_else(|| self.under_other_names(run))?;
        let cause = match earlier.state {
            AttemptState::RecordMissing => RepeatCause::RecordMissing,
            _ if earlier.model != run.model.name && run.model.id() == Some(&run.model.name) => {
                RepeatCause::ModelGone(earlier.model.clone())
            }
            _ => RepeatCause::PlanChanged,
        };
        Some(Repeat::costing(run, earlier.paid.answered.clone(), earlier.premium_requests, cause))
    }

    /// An attempt with the same prompt and arm, by the run's model or by a model that it has replaced in the plan.
    fn under_other_names(&self, run: &Run) -> Option<&'a Payment> {
        let is_new_model = !self.models_begun.contains(&*run.model.name);
        let is_its_model = |name: &str| name == run.model.name || (is_new_model && run.plan.model(name).is_none());
        let alike = self.without_run.get(&(run.asked(), &run.arm.name))?;
        alike.iter().copied().find(|payment| run.model.agent() != AgentKind::Scripted && is_its_model(&payment.model))
    }
}

impl Repeat {
    fn of(run: &Run, record: &Record, cause: RepeatCause) -> Self {
        Self::costing(run, record.calls().collect(), record.premium_requests, cause)
    }

    fn costing(run: &Run, calls: Vec<Usage>, premium_requests: Option<f64>, cause: RepeatCause) -> Self {
        Self {
            cause,
            cost: Spend::of_calls(Rates::of(run.model, None), calls, premium_requests),
            is_paid: run.is_paid(),
        }
    }
}

impl Repeats {
    /// Adds the paid runs that `plan` finished under an earlier name. A copy of a plan is a fresh start, so only the
    /// results of plans that are gone are looked at.
    pub fn add_those_of_a_renamed_plan(&mut self, study: &Study, plan: &Plan) {
        for folder in study.results_folders().unwrap_or_default() {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            let file = format!("{name}.toml");
            if plan.path.with_file_name(&file).exists() || study.join("plans").join(&file).exists() {
                continue;
            }
            // Results that cannot be read are no reason to refuse another plan.
            let attempts = Attempts::of(plan, Results::read(&folder).unwrap_or_default().records);
            let payments = attempts.payments(Journal::read(&folder).unwrap_or_default());
            let work = FinishedWork::of(plan, &attempts, &payments);
            let repeat = |PlannedRun { run, .. }: &PlannedRun, finished: Option<&Record>| {
                let journalled = || Some(work.under_other_names(run)?.paid.answered.clone());
                let calls = finished.map(|record| record.calls().collect()).or_else(journalled)?;
                Some(Repeat::costing(run, calls, None, RepeatCause::PlanGone(name.to_string())))
            };
            let paid = attempts.planned.iter().filter(|planned| planned.run.is_paid());
            self.extend(paid.filter_map(|planned| repeat(planned, planned.finished())));
        }
    }

    pub(crate) fn extend(&mut self, repeats: impl IntoIterator<Item = Repeat>) {
        for Repeat { cause, cost, is_paid } in repeats {
            self.runs += 1;
            self.cost = self.cost.plus(cost);
            // Other versions would make a frozen plan exploratory, even a scripted one.
            self.need_consent |= is_paid || matches!(cause, RepeatCause::MadeWith(_));
            self.causes.insert(cause);
        }
    }
}

fn what_differs(then: &Versions, now: &Versions) -> String {
    let server = then.servers.iter().find(|(name, version)| now.servers.get(*name) != Some(version));
    match (&then.cli, server) {
        _ if then.gvg != now.gvg => format!("gvg {}", then.gvg),
        (Some(cli), _) if then.cli != now.cli => format!("version {cli} of the agent CLI"),
        (_, Some((name, version))) => format!("version {version} of the server `{name}`"),
        (Some(_), None) => "other files, instructions or tools of the agent CLI (see `cli.other_tools`)".to_owned(),
        _ => "other files, tool descriptions or instructions".to_owned(),
    }
}
