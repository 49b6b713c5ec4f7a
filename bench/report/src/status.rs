//! `gvg status`: where each plan of a study stands, and what to run next. It writes nothing.

use std::path::Path;

use gvg_analysis::{
    Actor, BillUnit, Experiment, LeftOutReason, PairedAnalysis, Ranking, Recommendation, RunResult, WithheldReason,
};
use gvg_base::{FORMAT, Result};
use gvg_sandbox::Size;
use gvg_study::{ExploratoryReason, Plan, Seal, ServerFault, Study};
use rayon::prelude::*;
use serde::Serialize;

use crate::wording::money::Unit;
use crate::{Report, read, render};

/// Its fields are the keys of the JSON.
#[derive(Debug, Serialize)]
pub struct StudyStatus {
    format: u32,
    pub(crate) plans: Vec<PlanStatus>,
    /// The folders in `results/` that belong to no plan.
    pub(crate) results_without_plan: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct PlanStatus {
    pub plan: String,
    #[serde(flatten)]
    pub progress: Option<Progress>,
    /// Why it cannot be read.
    pub problem: Option<String>,
    pub next: Option<NextStep>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Progress {
    pub seal: SealState,
    pub sequential: bool,
    /// In a sequential design, those of the steps so far.
    pub runs: usize,
    pub finished: usize,
    pub failed: usize,
    /// Finished runs that began without a committed seal.
    pub unsealed: usize,
    /// Records that no longer fit the plan.
    pub outdated: usize,
    /// It calls for no more runs.
    pub has_ended: bool,
    /// All attempts, in tokenEquiv.
    pub spent: u64,
    /// There is none if a model that was paid for has no prices.
    pub money: Option<f64>,
    /// Calls whose cost is not known, and so not in `spent` or `money`.
    pub uncounted_calls: u64,
    #[serde(skip)]
    pub unit: Unit,
    pub scripted: bool,
    pub verdicts: Vec<VerdictStatus>,
    pub rankings: Vec<Ranking>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SealState {
    NotFrozen,
    NotCommitted,
    Changed,
    Frozen,
}

#[derive(Debug, Serialize)]
pub(crate) struct VerdictStatus {
    #[serde(flatten)]
    pub actor: Actor,
    pub arm: String,
    pub size: Size,
    pub verdict: Option<Recommendation>,
    pub withheld: Option<WithheldReason>,
    pub exploratory: bool,
    /// Present if its arm was stopped.
    pub server_fault: Option<ServerFault>,
}

#[derive(Debug, Serialize)]
pub(crate) struct NextStep {
    pub command: String,
    pub reason: &'static str,
}

impl StudyStatus {
    /// With `by_path`, commands name a plan's file, so that they work outside the study.
    pub fn of(study: &Study, by_path: bool) -> Result<Self> {
        let files = study.plan_files()?;
        let mut results = study.results_folders()?;
        results.retain(|folder| files.iter().all(|file| file.file_stem() != folder.file_name()));
        Ok(Self {
            format: FORMAT,
            plans: files.par_iter().map(|file| PlanStatus::of(study, file, by_path)).collect(),
            results_without_plan: results.iter().map(|folder| folder.display().to_string()).collect(),
        })
    }

    pub fn terminal(&self) -> String {
        render::status(self)
    }
}

impl PlanStatus {
    fn of(study: &Study, file: &Path, by_path: bool) -> Self {
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let argument = shell_word(&if by_path { file.display().to_string() } else { name.clone() });
        let status = || -> Result<_> {
            let (_, plan) = Study::open_plan(file)?;
            let progress = Progress::of(&plan, &read::plan(study, &plan)?.0)?;
            let next = NextStep::of(study, &plan, &progress, &argument)?;
            Ok((progress, next))
        };
        match status() {
            Ok((progress, next)) => Self { plan: name, progress: Some(progress), problem: None, next },
            Err(problem) => {
                let next = NextStep { command: format!("gvg plan check {argument}"), reason: "once that is fixed" };
                Self { plan: name, progress: None, problem: Some(problem.to_string()), next: Some(next) }
            }
        }
    }
}

impl Progress {
    fn of(plan: &Plan, experiment: &Experiment) -> Result<Self> {
        let analysis = PairedAnalysis::of(experiment);
        let seal = match Seal::current_ref(plan, &[])? {
            Ok(_) => SealState::Frozen,
            Err(ExploratoryReason::NotFrozen) => SealState::NotFrozen,
            Err(ExploratoryReason::Changed) => SealState::Changed,
            Err(_) => SealState::NotCommitted,
        };
        let count = |is_such: fn(&RunResult) -> bool| experiment.runs.iter().filter(|run| is_such(run)).count();
        let paid = Vec::from_iter(experiment.spending.iter().filter(|it| !it.actor.scripted));
        let is_in_dollars =
            paid.iter().all(|it| Unit::of(BillUnit::Money, Some(plan), &it.actor.model) == Unit::Dollars);
        let verdicts = analysis.verdicts.iter().map(|it| VerdictStatus {
            actor: it.actor.clone(),
            arm: it.arm.clone(),
            size: it.size,
            verdict: it.recommendation,
            withheld: it.withheld,
            exploratory: it.exploratory,
            server_fault: it.server_fault.clone(),
        });
        let finished = count(|run| run.reason().is_none_or(|reason| reason == LeftOutReason::Excluded));
        Ok(Self {
            seal,
            sequential: plan.is_sequential(),
            runs: experiment.runs.len(),
            finished,
            failed: count(|run| run.reason().is_some_and(|it| !it.is_pending() && it != LeftOutReason::Excluded)),
            unsealed: count(|run| run.record().is_some_and(|record| record.is_finished() && record.seal.is_none())),
            outdated: analysis.run_counts().iter().filter_map(|it| it.left_out.get(&LeftOutReason::NotInPlan)).sum(),
            has_ended: experiment.sequence.as_ref().map_or(finished == experiment.runs.len(), |it| it.has_ended()),
            spent: experiment.spending.iter().fold(0, |sum, it| sum.saturating_add(it.token_equiv)),
            money: paid.iter().map(|it| it.money).sum::<Option<f64>>().filter(|_| !paid.is_empty()),
            uncounted_calls: paid.iter().map(|it| it.calls_in_flight + it.uncounted_calls).sum(),
            unit: if is_in_dollars { Unit::Dollars } else { Unit::Money },
            scripted: plan.runs().all(|run| !run.is_paid()),
            verdicts: verdicts.collect(),
            rankings: analysis.rankings(),
        })
    }
}

impl NextStep {
    fn of(study: &Study, plan: &Plan, progress: &Progress, name: &str) -> Result<Option<Self>> {
        let has_stopped_arms = progress.verdicts.iter().any(|it| it.server_fault.is_some());
        let has_runs_left = !progress.has_ended || has_stopped_arms;
        let (command, reason) = match progress.seal {
            SealState::Changed => (format!("gvg plan amend {name} --reason '...'"), "to record what has changed"),
            SealState::NotFrozen if progress.finished == 0 && !progress.scripted => {
                (format!("gvg plan freeze {name}"), "so that its verdict is preregistered")
            }
            SealState::NotCommitted => {
                let paths =
                    ["repos.lock", "questions", "plans"].map(|it| shell_word(&study.join(it).to_string_lossy()));
                (format!("git add {} && git commit", paths.join(" ")), "since a seal counts only once it is committed")
            }
            _ if has_stopped_arms => (format!("gvg run {name} --redo"), "once the server is fixed"),
            _ if has_runs_left && progress.outdated > 0 => {
                (format!("gvg run {name} --dry-run"), "to see what must be paid for again, since the plan was edited")
            }
            _ if has_runs_left && progress.failed > 0 => (format!("gvg run {name}"), "to try the failed runs again"),
            _ if has_runs_left => (format!("gvg run {name}"), "to make the runs that are missing"),
            _ if !Report::of_plan(study, plan)?.stale_files(&study.analysis_folder(plan))?.is_empty() => {
                (format!("gvg report {name}"), "to bring its stored report up to date")
            }
            _ => return Ok(None),
        };
        Ok(Some(Self { command, reason }))
    }
}

fn shell_word(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
