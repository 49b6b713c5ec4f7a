//! A report: the figures of an analysis, and the sentences about them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gvg_analysis::{
    CellResult, DueRuns, Editing, Experiment, HypothesisResult, LeftOutReason, Method, Overhead, PairedAnalysis,
    Ranking, RepoComparison, RunCounts, RunResult, SensitivityResult, Spending, TokenUse, Verdict, WrongAnswers,
};
use gvg_base::{FORMAT, Result};
use gvg_session::Workload;
use gvg_study::{ExploratoryReason, Mix, Plan, Run, SealEntry, Study};
use gvg_task::Task;
use serde::Serialize;

use crate::measured::Measured;
use crate::read::{self, FileOptions};
use crate::run_table::RunTable;
use crate::wording::audit::{self, ThreatReport};
use crate::wording::keys::KeysReport;
use crate::wording::monthly::{self, MonthlyReport, MonthlyVerdict};
use crate::wording::names::Names;
use crate::wording::verdict::VerdictReport;
use crate::{notes, render};

/// Its fields are the keys of the JSON.
#[derive(Debug, Serialize)]
pub struct Report {
    format: u32,
    pub(crate) plan: Option<String>,
    pub(crate) title: Option<String>,
    pub(crate) files: Vec<String>,
    #[serde(flatten)]
    pub(crate) method: Method,
    pub(crate) measured: Measured,
    pub(crate) runs_used: usize,
    pub(crate) left_out: BTreeMap<LeftOutReason, usize>,
    pub(crate) notes: Vec<String>,
    pub(crate) verdicts: Vec<VerdictReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) rankings: Vec<Ranking>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) usage: Option<MonthlyReport>,
    pub(crate) cells: Vec<CellResult>,
    pub(crate) hypotheses: Vec<HypothesisResult>,
    pub(crate) sensitivity: Vec<SensitivityResult>,
    pub(crate) audit: Vec<ThreatReport>,
    pub(crate) keys: KeysReport,
    pub(crate) wrong_answers: Vec<WrongAnswers>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) editing: Vec<Editing>,
    pub(crate) token_use: Vec<TokenUse>,
    pub(crate) overhead: Vec<Overhead>,
    pub(crate) repositories: Vec<RepoComparison>,
    pub(crate) runs: Vec<RunCounts>,
    pub(crate) spending: Vec<Spending>,
    pub(crate) amendments: Vec<SealEntry>,
    #[serde(skip)]
    pub(crate) names: Names,
    #[serde(skip)]
    pub(crate) all_runs: Vec<RunResult>,
    /// Whether each of `all_runs` is in the figures.
    #[serde(skip)]
    pub(crate) is_used: Vec<bool>,
    /// Present in a sequential design.
    #[serde(skip)]
    due: Option<DueRuns>,
    #[serde(skip)]
    pub(crate) tasks: Vec<Arc<dyn Task>>,
}

impl Report {
    /// From a plan's raw records, graded by today's keys.
    pub fn of_plan(study: &Study, plan: &Plan) -> Result<Self> {
        read::plan(study, plan).map(|(experiment, notes)| Self::of(experiment, notes, &[], None))
    }

    /// The same at another `mix` than the plan's, which makes its verdicts exploratory.
    pub fn of_plan_at(study: &Study, plan: &Plan, mix: Mix) -> Result<Self> {
        let (mut experiment, notes) = read::plan(study, plan)?;
        experiment.explore_mix(mix)?;
        Ok(Self::of(experiment, notes, &[], None))
    }

    /// The plan's report, with what each verdict is worth a month by the counts in a file of `gvg usage`.
    pub fn of_plan_with_usage(study: &Study, plan: &Plan, usage: &Path) -> Result<Self> {
        let workload = read::workload(usage)?;
        read::plan(study, plan).map(|(experiment, notes)| Self::of(experiment, notes, &[], Some(workload)))
    }

    /// From any mix of CSV files, the published study's JSON files, and files or folders of records.
    pub fn of_files(paths: &[PathBuf], options: &FileOptions) -> Result<Self> {
        let workload = options.usage.as_deref().map(read::workload).transpose()?;
        read::files(paths, options).map(|(experiment, notes)| Self::of(experiment, notes, paths, workload))
    }

    fn of(experiment: Experiment, notes_on_input: Vec<String>, files: &[PathBuf], workload: Option<Workload>) -> Self {
        let (analysis, plan) = (PairedAnalysis::of(&experiment), experiment.plan);
        let runs = analysis.run_counts();
        let usage = workload.map(|workload| MonthlyReport::of(&analysis, &workload));
        let names = Names::of(&experiment.runs);
        let mut left_out = BTreeMap::new();
        for (reason, count) in runs.iter().flat_map(|counts| &counts.left_out) {
            *left_out.entry(*reason).or_default() += count;
        }
        Self {
            format: FORMAT,
            plan: plan.map(|plan| plan.name.clone()),
            title: plan.and_then(|plan| plan.title.clone()),
            files: files.iter().map(|path| path.display().to_string()).collect(),
            tasks: plan.map(|plan| plan.tasks.clone()).unwrap_or_default(),
            due: experiment.sequence.as_ref().zip(plan).map(|(sequence, plan)| sequence.due_runs(plan)),
            runs_used: runs.iter().map(|counts| counts.used).sum(),
            is_used: experiment.runs.iter().map(|run| analysis.used(run).is_ok()).collect(),
            left_out,
            notes: [notes::runs::notes(&analysis, &runs, names.work), notes_on_input].concat(),
            runs,
            usage,
            hypotheses: plan.iter().flat_map(|plan| &plan.hypotheses).map(|it| analysis.test_hypothesis(it)).collect(),
            rankings: analysis.rankings(),
            sensitivity: analysis.sensitivity(),
            audit: audit::reports(&analysis, &names),
            names,
            measured: Measured::of(&experiment.runs),
            token_use: analysis.token_use(),
            keys: KeysReport::of(experiment.keys()),
            wrong_answers: analysis.wrong_answers(),
            editing: analysis.editing(),
            overhead: analysis.overhead(),
            repositories: analysis.repositories(),
            verdicts: VerdictReport::all(analysis.verdicts, &experiment),
            cells: analysis.cells,
            method: experiment.method,
            spending: experiment.spending,
            amendments: experiment.amendments,
            all_runs: experiment.runs,
        }
    }

    /// Whether the plan calls for `run`. A sequential one calls only for those of its steps so far.
    pub fn is_due(&self, run: &Run) -> bool {
        self.due.as_ref().is_none_or(|due| due.has(run))
    }

    /// The cells in which an amendment to the keys changed a verdict or the fate of a hypothesis.
    pub fn rekeyed_cells(&self) -> usize {
        self.cells.iter().filter(|cell| cell.exploratory == Some(ExploratoryReason::Rekeyed)).count()
    }

    /// What the verdict number `at` is worth a month, if a file of `gvg usage` was given.
    pub(crate) fn monthly(&self, at: usize) -> Option<&MonthlyVerdict> {
        self.usage.as_ref()?.verdicts[at].as_ref()
    }

    /// The same for all verdicts in words, to go with a format that holds only the runs.
    pub fn usage_summary(&self) -> Vec<String> {
        let all = || 0..self.verdicts.len();
        [monthly::headlines(self, all()), monthly::conditions(self, all())].concat()
    }

    /// Of the arms among which `verdict` is one.
    pub(crate) fn ranking_of(&self, verdict: &Verdict) -> Option<&Ranking> {
        self.rankings.iter().find(|it| (&it.actor, it.size) == (&verdict.actor, verdict.size))
    }

    pub(crate) fn token_use_of(&self, verdict: &Verdict) -> Option<&TokenUse> {
        self.token_use.iter().find(|it| (&it.actor, &it.arm, it.size) == (&verdict.actor, &verdict.arm, verdict.size))
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has string keys") + "\n"
    }

    /// A plan's page links to its stored figures.
    pub fn markdown(&self) -> String {
        render::markdown(&render::document(self, None), self.plan.is_some())
    }

    pub fn html(&self) -> String {
        render::html(&render::document(self, None))
    }

    /// The page with the transcripts that a plan's `results` folder has, and so with source code.
    pub fn html_with_transcripts(&self, results: &Path) -> Result<String> {
        Ok(render::html(&render::document(self, Some(&render::read_transcripts(self, results)?))))
    }

    pub fn csv(&self) -> String {
        RunTable::of(self).csv()
    }

    pub fn parquet(&self) -> Vec<u8> {
        RunTable::of(self).parquet()
    }

    /// The verdicts and the table of costs, to `\input` in a paper.
    pub fn latex(&self) -> String {
        render::latex(self)
    }

    /// The decision, its grounds and the main table, within 100 columns.
    pub fn terminal(&self) -> String {
        render::terminal(self, false)
    }

    pub fn terminal_in_colour(&self) -> String {
        render::terminal(self, true)
    }
}
