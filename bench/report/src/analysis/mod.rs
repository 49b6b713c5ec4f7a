//! From runs to figures. Nothing here reads a file or knows where a run came from.

mod cell;
mod comparison;
mod hypothesis;
mod notes;
pub(crate) mod pairs;
mod tally;

use std::collections::BTreeMap;

use gvg_study::{Doubt, Entry, FORMAT, Plan, Test};
use serde::Serialize;

pub(crate) use self::cell::Cell;
pub(crate) use self::comparison::{ArmFigures, Comparison};
pub(crate) use self::tally::Tally;

use self::cell::{Overhead, RepoRow};
use self::hypothesis::Claim;
use crate::run::{Actor, Reason, Run};

pub(crate) struct Experiment<'a> {
    pub plan: Option<&'a Plan>,
    pub files: Vec<String>,
    pub method: Method,
    /// Under a plan, every scheduled run, made or not. So its cells are the plan's own.
    pub runs: Vec<Run>,
    /// The actor and arm of each record that the plan no longer asks for.
    pub strays: Vec<(Actor, String)>,
    pub notes: Vec<String>,
    /// Why each of the plan's exploratory cells is so.
    pub doubts: BTreeMap<gvg_study::Cell, Doubt>,
    pub amendments: Vec<Entry>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Method {
    pub test: Test,
    pub confidence: f64,
    pub baseline: String,
}

/// Every figure of a report. Its fields are the keys of the JSON.
#[derive(Debug, Serialize)]
pub struct Report {
    format: u32,
    pub(crate) plan: Option<String>,
    pub(crate) title: Option<String>,
    pub(crate) files: Vec<String>,
    #[serde(flatten)]
    pub(crate) method: Method,
    pub(crate) runs_used: usize,
    pub(crate) left_out: BTreeMap<Reason, usize>,
    pub(crate) notes: Vec<String>,
    pub(crate) cells: Vec<Cell>,
    pub(crate) hypotheses: Vec<Claim>,
    pub(crate) overhead: Vec<Overhead>,
    pub(crate) repositories: Vec<RepoRow>,
    pub(crate) runs: Vec<Tally>,
    pub(crate) amendments: Vec<Entry>,
}

pub(crate) fn analyse(experiment: Experiment) -> Report {
    let pairs = pairs::pairs(&experiment.runs, &experiment.method.baseline);
    let runs = tally::tallies(&experiment, &pairs);
    let cells = cell::cells(&pairs, &experiment);
    let Experiment { plan, files, method, notes, amendments, .. } = experiment;
    let mut left_out = BTreeMap::new();
    for (reason, count) in runs.iter().flat_map(|tally| &tally.left_out) {
        *left_out.entry(*reason).or_default() += count;
    }
    let mut report = Report {
        format: FORMAT,
        plan: plan.map(|plan| plan.name.clone()),
        title: plan.and_then(|plan| plan.title.clone()),
        files,
        runs_used: runs.iter().map(|tally| tally.used).sum(),
        left_out,
        notes: Vec::new(),
        hypotheses: plan.iter().flat_map(|plan| &plan.hypotheses).map(|claim| Claim::of(claim, &cells)).collect(),
        overhead: cell::overhead(&pairs),
        repositories: cell::repositories(&pairs, &method),
        method,
        cells,
        runs,
        amendments,
    };
    report.notes = [notes::notes(&report, &pairs), notes].concat();
    report
}
