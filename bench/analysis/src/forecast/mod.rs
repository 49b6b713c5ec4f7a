//! What a plan will cost and what it can show, before anything is spent.
//!
//! The smallest possible p needs only the plan. `cost` is better with a `pilot` of earlier runs, and `power` needs one.
//! Those two are about the table's cells, and `verdict` is about the decision.

mod cost;
mod pilot;
mod power;
mod verdict;

use gvg_stats::{holm, smallest_p};
use gvg_study::{Cell, Plan};
use serde::Serialize;

pub use self::cost::{CostBasis, CostForecast};
pub use self::pilot::{FEWEST_PILOT_QUESTIONS, Pilot, PilotLacks, PilotSource};
pub use self::power::{Design, Power, designs};
pub use self::verdict::{SimulatedVerdicts, VerdictForecast, simulate_study, verdicts};

#[derive(Debug, Serialize)]
pub struct CellForecast {
    #[serde(flatten)]
    pub cell: Cell,
    pub questions: usize,
    /// If every question of every cell favours the same arm. Absent for a descriptive cell.
    pub smallest_p_holm: Option<f64>,
    /// Absent for a descriptive cell, and without a pilot.
    pub power: Option<Power>,
}

/// Each of the plan's cells, without its power. A sequential design tests none.
pub fn cells(plan: &Plan) -> Vec<CellForecast> {
    if plan.is_sequential() {
        return Vec::new();
    }
    let family = plan.family();
    let adjusted = holm(&Vec::from_iter(family.iter().map(|cell| smallest_p(plan.tasks_in(cell).count()))));
    let forecast = |cell: Cell| {
        let smallest_p_holm = family.iter().position(|tested| *tested == cell).map(|at| adjusted[at]);
        CellForecast { questions: plan.tasks_in(&cell).count(), cell, smallest_p_holm, power: None }
    };
    plan.cells().into_iter().map(forecast).collect()
}
