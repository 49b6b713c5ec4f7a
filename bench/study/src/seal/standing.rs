//! Whether results are confirmatory or exploratory. It asks no git, so a report is the same
//! wherever it is made; `gvg verify` holds the records' stamps against the history.

use serde::Serialize;

use super::{Seal, Version};
use crate::{Cell, Plan, Record, Result};

pub struct Standing {
    seal: Option<Seal>,
    has_departed: bool,
}

/// Why something is exploratory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    #[strum(to_string = "the runs were read without a sealed plan")]
    NoPlan,
    #[strum(to_string = "the plan is not frozen")]
    NotFrozen,
    #[strum(to_string = "the plan differs from its seal, and no amendment says so")]
    Changed,
    #[strum(to_string = "the seal is not committed to git")]
    NotCommitted,
    #[strum(to_string = "runs started without a committed seal")]
    Unstamped,
    #[strum(to_string = "questions or repetitions changed after there were results")]
    Reshaped,
}

impl Standing {
    pub fn of(plan: &Plan) -> Result<Self> {
        let seal = Seal::read(plan)?;
        Ok(Self { has_departed: seal.as_ref().is_some_and(|seal| !seal.departures(plan, &[]).is_empty()), seal })
    }

    /// The freeze, then each amendment.
    pub fn versions(&self) -> &[Version] {
        self.seal.as_ref().map_or(&[], Seal::versions)
    }

    /// Why a run is exploratory, or `None` if it is confirmatory.
    pub fn of_run(&self, record: &Record) -> Option<Doubt> {
        let is_stamped = record.seal.as_ref().zip(self.seal.as_ref()).and_then(|(stamp, seal)| seal.version(stamp));
        self.of_plan().or(is_stamped.is_none().then_some(Doubt::Unstamped))
    }

    /// Why a cell is exploratory whatever its runs. One exploratory run makes it so too.
    pub fn of_cell(&self, cell: &Cell) -> Option<Doubt> {
        let is_reshaped = self.versions().iter().any(|version| version.entry.reshaped.contains(cell));
        self.of_plan().or(is_reshaped.then_some(Doubt::Reshaped))
    }

    fn of_plan(&self) -> Option<Doubt> {
        if self.seal.is_none() { Some(Doubt::NotFrozen) } else { self.has_departed.then_some(Doubt::Changed) }
    }
}
