//! A sequential plan's steps, taken again from its records.

use std::collections::{BTreeMap, HashMap, HashSet};

use gvg_session::{AgentKind, Usage};
use gvg_study::{Attempts, Mix, Model, Payment, Plan, Run, StoppedArms};

use super::{End, Sequence, Track};
use crate::verdict::CountedRun;
use crate::{CachingByModel, Experiment, Measures, Method, Observations, Pair, RunResult, group_by, pairs};

/// Tells which of a sequential plan's runs its steps have called for so far.
#[derive(Debug)]
pub struct DueRuns {
    /// By model, question and arm.
    spared: HashSet<[String; 3]>,
}

impl Track {
    /// One for each verdict of the plan's family, with nothing asked yet.
    pub(crate) fn all_of(plan: &Plan) -> Vec<Self> {
        let family = plan.family();
        let judged = family.iter().filter(|cell| {
            cell.agent != AgentKind::Scripted && plan.arm(&cell.arm).is_some_and(|arm| !arm.is_closed_book())
        });
        let track = |name @ (model, _, size)| {
            let tasks = plan.in_drawn_order(plan.model(model)?).into_iter();
            let tasks = tasks.filter(|task| task.repo().size == size && task.kind().is_judged());
            let queues = group_by(tasks, |task| task.kind()).into_iter();
            let queues = BTreeMap::from_iter(
                queues.map(|(kind, tasks)| (kind, Vec::from_iter(tasks.iter().map(|task| task.id().to_owned())))),
            );
            let questions = queues.iter().map(|(kind, queue)| (*kind, queue.len())).collect();
            Some(Self::new(name, queues, Mix::in_force(plan.mix.as_ref(), &questions)?))
        };
        group_by(judged, |cell| (&*cell.model, &*cell.arm, cell.size)).into_keys().filter_map(track).collect()
    }
}

impl Sequence {
    /// `None` for a fixed design.
    pub fn of_records(plan: &Plan, attempts: &Attempts, payments: &[Payment], stopped: &StoppedArms) -> Option<Self> {
        plan.is_sequential().then(|| {
            let planned = attempts.planned.iter().map(|planned| (planned.run, planned.attempts.clone()));
            Self::of_runs(plan, &Experiment::planned_runs(plan, planned.collect(), payments).0, stopped)
        })
    }

    /// `runs` are all that the plan has, made or not.
    pub(crate) fn of_runs(plan: &Plan, runs: &[RunResult], stopped: &StoppedArms) -> Self {
        let pairs = pairs(runs, &plan.baseline);
        let by_name =
            pairs.iter().map(|pair| ([&pair.any_run.actor.model, &pair.any_run.question, pair.arm_name], pair));
        let by_name = HashMap::<[&str; 3], &Pair>::from_iter(by_name);
        let observe = |track: &&mut Track| {
            let questions = track.due().flat_map(|(_, questions)| questions);
            let due = Vec::from_iter(questions.map(|question| by_name[&[&*track.model, question, &track.arm]]));
            observations(&due, plan.model(&track.model)?)
        };
        let mut tracks = Track::all_of(plan);
        for arm in stopped.keys() {
            let size = plan.repos(&plan.models).into_iter().find(|repo| repo.name == arm.repo).map(|repo| repo.size);
            let own =
                tracks.iter_mut().filter(|it| (&it.model, &it.arm, Some(it.size)) == (&arm.model, &arm.arm, size));
            own.for_each(|track| track.end = Some(End::Withheld));
        }
        Self::follow(tracks, Method::of(plan).rule(), |open| open.iter().map(observe).collect())
    }

    /// An arm with a verdict of its own asks its track's questions. The baseline and a closed-book arm ask those of
    /// all tracks. What bears on no verdict, such as a scripted model's runs, is asked whole.
    pub fn due_runs(&self, plan: &Plan) -> DueRuns {
        let mut due = HashSet::new();
        for track in &self.tracks {
            for question in track.due().flat_map(|(_, questions)| questions) {
                due.extend([Some(&*track.arm), None].map(|arm| (&*track.model, &**question, arm)));
            }
        }
        let is_spared = |Run { model, task, arm, .. }: &Run| {
            let size = task.repo().size;
            let is_tracked = self.tracks.iter().any(|track| track.model == model.name && track.size == size);
            let own = self.track(&model.name, &arm.name, size).map(|track| &*track.arm);
            is_tracked && task.kind().is_judged() && !due.contains(&(&*model.name, task.id(), own))
        };
        let name = |run: Run| [&run.model.name, run.task.id(), &run.arm.name].map(str::to_owned);
        DueRuns { spared: plan.runs().filter(is_spared).map(name).collect() }
    }
}

/// There are none until every run of the `due` pairs has finished, so that slow or failing runs are never left out.
fn observations(due: &[&Pair], model: &Model) -> Option<Observations> {
    let runs = || due.iter().flat_map(|pair| pair.runs());
    runs().all(|run| run.billed().is_some()).then_some(())?;
    // How the model caches is read from these runs alone, or later ones could change a step that has been judged.
    let caching = CachingByModel::of(runs().filter_map(RunResult::record));
    let count = |run: &RunResult, measures: &Measures, _| {
        let calls = caching.counted_calls(run.record()?);
        let money = model.prices.map(|prices| prices.of(calls.iter().copied()));
        Some(CountedRun {
            tokens: calls.into_iter().sum::<Usage>().token_equiv() as f64,
            money,
            ..CountedRun::of(measures)
        })
    };
    Observations::counted(due.iter().copied(), count, false)
}

impl DueRuns {
    pub fn has(&self, run: &Run) -> bool {
        self.has_named(&run.model.name, run.task.id(), &run.arm.name)
    }

    pub(crate) fn has_named(&self, model: &str, question: &str, arm: &str) -> bool {
        !self.spared.contains(&[model, question, arm].map(str::to_owned))
    }
}
