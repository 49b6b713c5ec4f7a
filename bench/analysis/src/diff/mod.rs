//! Two studies of the same questions, side by side.
//!
//! `matching` finds the models, arms and questions that both have. For each arm, `setup` lists the settings that have
//! changed, and `difference` tests whether its bill or its accuracy got worse.

mod difference;
mod matching;
mod setup;

use std::collections::{BTreeMap, BTreeSet};

use gvg_base::{Problem, Result};
use gvg_sandbox::Size;
use serde::Serialize;

pub use self::difference::{Difference, Tolerance};
use self::matching::QuestionId;
pub use self::matching::{Counterparts, SetAside, SetAsideReason};
pub use self::setup::SetupChange;
use crate::{
    Actor, ArmRuns, Experiment, Observations, Pair, PairedAnalysis, Recommendation, RunResult, Verdict, group_by,
};

#[derive(Debug, Serialize)]
pub struct StudyDiff {
    pub tolerance: Tolerance,
    pub arms: Vec<ArmDiff>,
    pub set_aside: Vec<SetAside>,
    /// The arms that only one study has.
    pub only_before: Vec<ModelArm>,
    pub only_after: Vec<ModelArm>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ModelArm {
    #[serde(flatten)]
    pub actor: Actor,
    pub arm: String,
}

#[derive(Debug, Serialize)]
pub struct ArmDiff {
    pub before: ModelArm,
    pub after: ModelArm,
    pub finding: DiffFinding,
    pub setup: Vec<SetupChange>,
    /// There is none if no question has finished in both.
    pub difference: Option<Difference>,
    /// The questions that have no finished run in the first study, and those that have none in the second.
    pub unfinished_before: usize,
    pub unfinished_after: usize,
    /// The repetitions that one study has beyond the other's. They are left out.
    pub spare_runs: usize,
    /// Its server had working calls, and now has none or was found not to work.
    pub lost_its_server: bool,
    /// Nothing was run again, as when a job compares a study with a copy of itself.
    pub is_same_runs: bool,
    /// Against each study's own baseline, on all of that study's questions.
    pub verdicts: Vec<VerdictDiff>,
    pub questions: Vec<QuestionDiff>,
}

/// From the worst to the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DiffFinding {
    Regression,
    /// Runs or arms of the second study are missing, or most questions were set aside.
    Incomplete,
    /// No result on so few questions could have shown a regression.
    TooFew,
    /// A regression is neither shown nor ruled out.
    NotShown,
    RuledOut,
}

#[derive(Debug, Serialize)]
pub struct VerdictDiff {
    pub size: Size,
    pub before: Option<Recommendation>,
    pub after: Option<Recommendation>,
    /// The arm's bill ÷ the baseline's.
    pub ratio_before: Option<f64>,
    pub ratio_after: Option<f64>,
}

/// Each pair of figures is before, then after.
#[derive(Debug, Serialize)]
pub struct QuestionDiff {
    pub question: String,
    pub bill: [f64; 2],
    pub accuracy: [f64; 2],
}

/// One arm's runs in one study.
type RunsByQuestion<'a> = BTreeMap<QuestionId<'a>, Vec<&'a RunResult>>;

impl StudyDiff {
    /// `studies` are the earlier and the later one.
    pub fn of(studies: [&Experiment; 2], counterparts: &Counterparts, tolerance: Tolerance) -> Result<Self> {
        let (same, set_aside) = matching::questions(studies)?;
        let by_arm = studies.map(|study| {
            let judged = study.runs.iter().filter(|run| run.kind.is_judged());
            group_by(judged, |run| ModelArm { actor: run.actor.clone(), arm: run.arm.clone() })
        });
        let names = by_arm.each_ref().map(|arms| Vec::from_iter(arms.keys()));
        let matched = counterparts.arms_of(&names)?;
        if matched.iter().any(|[before, after]| before.actor.scripted != after.actor.scripted) {
            return Err(Problem::new(
                "scripted runs cannot be compared with a model's",
                "compare two studies of a model",
            ));
        }
        let verdicts = studies.map(|study| PairedAnalysis::of(study).verdicts);
        let arm = |names: &[&ModelArm; 2]| {
            let runs = [0, 1].map(|at| group_by(by_arm[at][names[at]].iter().copied(), |run| matching::id_of(run)));
            ArmDiff { verdicts: VerdictDiff::all(&verdicts, *names), ..ArmDiff::of(studies, *names, &runs, &same) }
        };
        let mut arms = Vec::from_iter(matched.iter().map(arm));
        let differences = Vec::from_iter(arms.iter_mut().filter_map(|arm| arm.difference.as_mut()));
        Difference::judge(differences, tolerance);
        // Without its plan, a study that broke off only looks smaller.
        let counts = |it: &&SetAside| {
            it.reason.differs() || (it.reason == SetAsideReason::OnlyBefore && studies[1].plan.is_none())
        };
        let is_mostly_set_aside = set_aside.iter().filter(counts).count() > same.len();
        arms.iter_mut().for_each(|arm| arm.finding = arm.finding(is_mostly_set_aside));
        let [only_before, only_after] = [0, 1].map(|at| {
            let is_chosen = |name: &ModelArm| {
                let has_its_model = matched.iter().any(|pair| pair[at].actor == name.actor);
                counterparts.arms.is_empty() && (counterparts.models.is_empty() || has_its_model)
            };
            let is_alone = |name: &&ModelArm| is_chosen(name) && matched.iter().all(|pair| pair[at] != *name);
            names[at].iter().copied().filter(is_alone).cloned().collect()
        });
        Ok(Self { tolerance, arms, set_aside, only_before, only_after })
    }

    /// The worst of any arm. One that is gone may be a server that no longer starts.
    pub fn finding(&self) -> DiffFinding {
        let gone = self.only_before.iter().map(|_| DiffFinding::Incomplete);
        self.arms.iter().map(|arm| arm.finding).chain(gone).min().unwrap_or(DiffFinding::TooFew)
    }
}

impl ArmDiff {
    fn of(
        studies: [&Experiment; 2],
        names: [&ModelArm; 2],
        runs: &[RunsByQuestion; 2],
        same: &BTreeSet<QuestionId>,
    ) -> Self {
        let shared = Vec::from_iter(same.iter().filter_map(|id| Some([runs[0].get(id)?, runs[1].get(id)?])));
        let finished = |runs: &[&RunResult]| runs.iter().filter(|run| run.billed().is_some()).count();
        let counts = Vec::from_iter(shared.iter().map(|both| both.map(|runs| finished(runs))));
        let unfinished = [0, 1].map(|at| counts.iter().filter(|counts| counts[at] == 0).count());
        // The mean of more runs is typically the higher one, since costs are skewed. That would pass for a rise.
        let cut =
            shared.iter().zip(&counts).map(|(both, [before, after])| both.map(|runs| first(runs, *before.min(after))));
        let paired = Vec::from_iter(cut.filter(|[before, _]| !before.is_empty()));
        let sides = [0, 1].map(|at| Vec::from_iter(paired.iter().flat_map(|both| &both[at]).copied()));
        let called = sides.each_ref().map(|runs| runs.iter().filter_map(|run| run.billed()?.called_graph()).max());
        let started =
            sides.each_ref().map(|runs| Vec::from_iter(runs.iter().filter_map(|run| Some(run.record()?.started))));
        let is_stopped = [0, 1].map(|at| {
            studies[at].stopped_arms.keys().any(|it| it.model == names[at].actor.model && it.arm == names[at].arm)
        });
        // The earlier study takes the baseline's place.
        let pairs = Vec::from_iter(paired.iter().map(|[before, after]| Pair {
            any_run: after[0],
            arm_name: &names[1].arm,
            arm: ArmRuns(after.to_vec()),
            baseline: ArmRuns(before.to_vec()),
        }));
        let observations = Observations::of(&pairs);
        let questions = pairs.iter().zip(&observations.questions).map(|(pair, it)| QuestionDiff {
            question: pair.any_run.question.clone(),
            bill: [it.baseline.bill, it.arm.bill],
            accuracy: [it.baseline.accuracy, it.arm.accuracy],
        });
        Self {
            before: names[0].clone(),
            after: names[1].clone(),
            finding: DiffFinding::TooFew,
            setup: setup::changes(studies, names, &sides),
            difference: Difference::of(&observations),
            unfinished_before: unfinished[0],
            unfinished_after: unfinished[1],
            spare_runs: counts.iter().filter(|it| !it.contains(&0)).map(|it| it[0].abs_diff(it[1])).sum(),
            lost_its_server: called == [Some(true), Some(false)] || is_stopped == [false, true],
            is_same_runs: !started[0].is_empty() && started[0] == started[1],
            verdicts: Vec::new(),
            questions: questions.collect(),
        }
    }

    fn finding(&self, is_mostly_set_aside: bool) -> DiffFinding {
        // Runs may fail for the very reason that the check is there to find.
        let is_incomplete = is_mostly_set_aside || self.unfinished_after > 0;
        let findings = [
            self.lost_its_server.then_some(DiffFinding::Regression),
            is_incomplete.then_some(DiffFinding::Incomplete),
            self.difference.as_ref().map(|difference| difference.finding),
        ];
        findings.into_iter().flatten().min().unwrap_or(DiffFinding::TooFew)
    }
}

/// The first so many of the `runs` that have finished.
fn first<'a>(runs: &[&'a RunResult], count: usize) -> Vec<&'a RunResult> {
    runs.iter().copied().filter(|run| run.billed().is_some()).take(count).collect()
}

impl VerdictDiff {
    fn all(verdicts: &[Vec<Verdict>; 2], names: [&ModelArm; 2]) -> Vec<Self> {
        let of =
            |at: usize| verdicts[at].iter().filter(move |it| it.actor == names[at].actor && it.arm == names[at].arm);
        let both = |before: &Verdict| {
            let after = of(1).find(|after| after.size == before.size)?;
            let [ratio_before, ratio_after] = [before, after].map(|it| it.bill.as_ref().map(|bill| bill.ratio));
            Some(Self {
                size: before.size,
                before: before.recommendation,
                after: after.recommendation,
                ratio_before,
                ratio_after,
            })
        };
        of(0).filter_map(both).collect()
    }
}
