//! What `gvg plan check` says that a plan will cost and can show.

use std::path::PathBuf;

use gvg_analysis::forecast::{self, CellForecast, CostForecast, Design, Pilot, PilotLacks, Power, VerdictForecast};
use gvg_base::{FORMAT, Problem, Result};
use gvg_session::AgentKind;
use gvg_study::{Budget, Model, Plan};
use serde::Serialize;

use crate::model_notes;
use crate::read::{self, FileOptions};
use crate::wording::money::Unit;
use crate::wording::names::{self, Work};

/// Its fields are the keys of the JSON.
#[derive(Debug, Serialize)]
pub struct Forecast {
    format: u32,
    pub(crate) plan: String,
    pub(crate) alpha: f64,
    pub(crate) design: gvg_study::Design,
    pub(crate) budget: Budget,
    pub(crate) models: Vec<CostForecast>,
    /// Where the models' prices come from, and what is not known of them.
    pub(crate) notes: Vec<String>,
    pub(crate) verdicts: Vec<VerdictForecast>,
    /// There are none in a sequential design, which tests no cell.
    pub(crate) cells: Vec<CellForecast>,
    /// Other ways to spend the budget, the best first.
    pub(crate) designs: Vec<Design>,
    #[serde(skip)]
    pub(crate) work: Work,
    #[serde(skip)]
    pub(crate) money: Unit,
}

impl Forecast {
    /// `pilot` is any files of runs that `gvg report` reads, or none.
    pub fn of(plan: &Plan, pilot: &[PathBuf], sizes: FileOptions, with_usual_tools: &[&Model]) -> Result<Self> {
        let options = FileOptions { baseline: Some(plan.baseline.clone()), ..sizes };
        let input = (!pilot.is_empty()).then(|| read::files(pilot, &options)).transpose()?;
        let pilot = input.as_ref().map(|(experiment, _)| Pilot::new(&experiment.runs, plan));
        let (mut cells, mut designs) = (forecast::cells(plan), Vec::new());
        if let Some(pilot) = pilot.as_ref().filter(|_| !plan.is_sequential()) {
            for tested in cells.iter_mut().filter(|cell| cell.smallest_p_holm.is_some()) {
                tested.power = Some(Power::of(plan, &tested.cell, pilot).map_err(unfit_pilot)?);
            }
            designs = forecast::designs(plan, pilot, with_usual_tools).map_err(unfit_pilot)?;
        }
        let models =
            plan.models.iter().map(|model| CostForecast::of(plan, model, pilot.as_ref(), with_usual_tools)).collect();
        let notes = model_notes(&plan.models);
        let (alpha, budget) = (plan.analysis.alpha, plan.ceiling());
        let (design, verdicts) = (plan.design, forecast::verdicts(plan, pilot.as_ref()));
        Ok(Self {
            format: FORMAT,
            plan: plan.name.clone(),
            alpha,
            design,
            budget,
            models,
            notes,
            verdicts,
            cells,
            designs,
            work: work_of(plan),
            money: Unit::of_money(plan),
        })
    }

    pub fn terminal(&self) -> String {
        crate::render::forecast(self)
    }
}

fn work_of(plan: &Plan) -> Work {
    Work::of(plan.tasks.iter().map(|task| task.kind()))
}

fn unfit_pilot(PilotLacks(cell): PilotLacks) -> Problem {
    let is_scripted = cell.agent == AgentKind::Scripted;
    let who = if is_scripted { "the scripted agent" } else { "a model (scripted runs say nothing of one)" };
    let (fewest, kind, arm) = (forecast::FEWEST_PILOT_QUESTIONS, names::kind(cell.kind), &cell.arm);
    let remedy = format!("it needs {fewest} {kind}, done by {who} in `{arm}` and the baseline");
    Problem::new(format!("the pilot has nothing like the cell {cell}"), remedy)
}

/// The error names the plan's tests that cannot pass, whatever the data.
pub fn check_tests_can_pass(plan: &Plan) -> Result<()> {
    let (alpha, tests) = (plan.analysis.alpha, plan.family().len());
    let hopeless = |CellForecast { cell, questions, smallest_p_holm, .. }| {
        let p_holm = smallest_p_holm.filter(|p_holm| *p_holm > alpha)?;
        Some(format!("\n  {cell}: {}, Holm p at best {p_holm:.4}", Work::of([cell.kind]).counted(questions)))
    };
    let lines = Vec::from_iter(forecast::cells(plan).into_iter().filter_map(hopeless));
    let enough = work_of(plan).counted(gvg_stats::fewest_pairs(tests, alpha));
    let cause = format!("{} of {tests} tests cannot pass at {alpha}, whatever the data:", lines.len());
    let remedy = format!(
        "with {enough} a cell can pass by itself; or leave it untested, \
         as in `descriptive = [{{ sizes = [\"small\"] }}]` under [analysis]"
    );
    if lines.is_empty() { Ok(()) } else { Err(Problem::new(cause + &lines.concat(), remedy).in_file(&plan.path)) }
}
