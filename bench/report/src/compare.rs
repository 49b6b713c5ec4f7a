//! `gvg compare`: two studies of the same questions, side by side.

use std::path::{Path, PathBuf};

use gvg_analysis::{BillUnit, Counterparts, DiffFinding, Experiment, ModelArm, StudyDiff, Tolerance};
use gvg_base::{FORMAT, Result};
use gvg_sandbox::Size;
use gvg_study::{Plan, Study};
use serde::Serialize;

use crate::wording::money::Unit;
use crate::{read, render, wording};

pub enum Compared {
    Plan(Study, Box<Plan>),
    /// A folder or a file of records, or a table of runs.
    Runs(PathBuf),
}

/// Its fields are the keys of the JSON.
#[derive(Debug, Serialize)]
pub struct StudyComparison {
    format: u32,
    pub(crate) before: String,
    pub(crate) after: String,
    pub finding: DiffFinding,
    /// The finding, in a sentence or two.
    pub conclusion: String,
    #[serde(flatten)]
    pub(crate) diff: StudyDiff,
    pub(crate) notes: Vec<String>,
    /// Whether all money is at the prices in gvg's table.
    #[serde(skip)]
    pub(crate) is_in_dollars: bool,
}

impl Compared {
    fn path(&self) -> &Path {
        match self {
            Self::Plan(_, plan) => &plan.path,
            Self::Runs(path) => path,
        }
    }

    fn read(&self, sizes: &[(String, Size)]) -> Result<Experiment<'_>> {
        match self {
            Self::Plan(study, plan) => read::plan(study, plan).map(|(experiment, _)| experiment),
            Self::Runs(path) => read::any_arms(path, sizes),
        }
    }
}

impl StudyComparison {
    /// `sizes` are for files that record none.
    pub fn of(
        [before, after]: &[Compared; 2],
        sizes: &[(String, Size)],
        counterparts: &Counterparts,
        tolerance: Tolerance,
    ) -> Result<Self> {
        let studies = [&before.read(sizes)?, &after.read(sizes)?];
        let diff = StudyDiff::of(studies, counterparts, tolerance)?;
        let has_dollars =
            |at: usize, it: &ModelArm| Unit::of(BillUnit::Money, studies[at].plan, &it.actor.model) == Unit::Dollars;
        Ok(Self {
            is_in_dollars: diff.arms.iter().all(|arm| has_dollars(0, &arm.before) && has_dollars(1, &arm.after)),
            format: FORMAT,
            before: before.path().display().to_string(),
            after: after.path().display().to_string(),
            finding: diff.finding(),
            conclusion: wording::compare::conclusion(&diff),
            notes: wording::compare::notes(&diff, studies.iter().all(|study| study.plan.is_some())),
            diff,
        })
    }

    pub fn terminal(&self) -> String {
        render::comparison(self)
    }
}
