//! The statistics of a study: from its runs to cells, verdicts, an audit and forecasts. It reads no file and makes no
//! sentence; `gvg-report` does both.
//!
//! [`Experiment::of_plan`] turns a plan's records into runs, and [`PairedAnalysis::of`] turns those into cells and
//! verdicts. A [`Sequence`] says where a sequential plan stops. The analysis's methods compute all further figures on
//! demand. Fields that are serialised are keys of `report.json`.

mod audit;
mod cell;
mod comparison;
mod descriptive;
mod diff;
mod editing;
mod estimate;
mod experiment;
pub mod forecast;
mod group;
mod hypothesis;
mod keys;
mod pairs;
mod ranking;
mod run;
mod run_counts;
mod sample;
mod sealed_keys;
mod sensitivity;
mod sequence;
mod spending;
mod token_use;
mod verdict;
mod wrong_answers;

use std::collections::HashSet;

pub use audit::{AuditFinding, Component, RunShare, Symptom, Threat};
pub use cell::{CellName, CellResult};
pub use comparison::{ArmFigures, Comparison};
pub use descriptive::{Overhead, RepoComparison};
pub use diff::{ArmDiff, Counterparts, DiffFinding, Difference, ModelArm, QuestionDiff, SetAside, SetAsideReason};
pub use diff::{SetupChange, StudyDiff, Tolerance, VerdictDiff};
pub use editing::{Distance, Editing, FunctionCosts, FunctionProgress, Milestone};
pub use estimate::{AccuracyEstimate, AccuracyFinding, CostEstimate, CostFinding};
pub use experiment::{Experiment, Method};
pub use group::group_by;
pub use hypothesis::{HypothesisResult, HypothesisStatus};
pub use keys::RepoKeys;
pub use pairs::{ArmRuns, Pair, pairs};
pub use ranking::{Contender, RankedArm, Ranking, RivalComparison, Rivalry, Standing};
pub use run::graph_calls::tried_a_server;
pub use run::{Actor, Answer, CachingByModel, Cause, GradedAnswer, LeftOutReason, Measures, RunResult};
pub use run_counts::RunCounts;
pub use sample::{OUTPUT_WEIGHT, Scenario};
pub use sealed_keys::SealedVerdict;
pub use sensitivity::{Robustness, SensitivityCell, SensitivityResult};
pub use sequence::{DueRuns, End, Sequence, Stopping, Track};
pub use spending::{Spending, Waste};
pub use token_use::{TokenUse, Tokens};
pub use verdict::{
    Bill, BillUnit, BreakEven, Evidence, HARDLY_EVER_RIGHT, KindResult, MOST_QUESTIONS, NewStudy, Observation,
    Observations, Obstacle, Outcome, Pays, Recommendation, RepoAgreement, Rule, Ruling, Runaway, Support, Verdict,
    WithheldReason,
};
pub use verdict::{MonthlySaving, MonthlyWork, MonthlyWorth};
pub use wrong_answers::WrongAnswers;

/// Each arm against the baseline, question by question.
pub struct PairedAnalysis<'a> {
    pub experiment: &'a Experiment<'a>,
    pub cells: Vec<CellResult>,
    pub verdicts: Vec<Verdict>,
    /// Of each of `verdicts`.
    grounds: Vec<verdict::Grounds<'a>>,
    /// The pairs of each of `cells`.
    pairs: Vec<Vec<Pair<'a>>>,
    /// Both sides of each pair that finished in both arms.
    compared: HashSet<pairs::QuestionInArm<'a>>,
}

impl<'a> PairedAnalysis<'a> {
    pub fn of(experiment: &'a Experiment) -> Self {
        let pairs = cell::by_cell(pairs(&experiment.runs, &experiment.method.baseline));
        let cells = cell::cells(&pairs, experiment);
        let finished = pairs.iter().flatten().filter(|pair| pair.both_finished());
        let compared = finished.flat_map(Pair::runs).map(pairs::question_in_arm).collect();
        let grounds = verdict::grounds(&cells, &pairs, experiment);
        Self { experiment, verdicts: verdict::verdicts(&grounds, &cells, experiment), grounds, cells, pairs, compared }
    }

    pub fn rankings(&self) -> Vec<Ranking> {
        verdict::rankings(&self.grounds, &self.verdicts, self.experiment)
    }

    pub fn pairs(&self) -> impl Iterator<Item = &Pair<'a>> {
        self.pairs.iter().flatten()
    }

    /// A run's measures if it is in the figures, or else why it is left out.
    pub fn used(&self, run: &'a RunResult) -> Result<&'a Measures, LeftOutReason> {
        let measures = run.result.as_ref().map_err(|reason| *reason)?;
        self.compared.contains(&pairs::question_in_arm(run)).then_some(measures).ok_or(LeftOutReason::Unpaired)
    }
}
