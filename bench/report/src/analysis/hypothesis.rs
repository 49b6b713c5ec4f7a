//! A plan's hypotheses, each beside the estimates that bear on it.

use gvg_session::Kind;
use gvg_study::{Direction, Hypothesis, Metric, Size};
use serde::Serialize;

use super::Cell;
use crate::run::Actor;

#[derive(Debug, Serialize)]
pub(crate) struct Claim {
    pub id: String,
    pub claim: String,
    pub metric: Metric,
    pub direction: Direction,
    pub threshold: f64,
    pub cells: Vec<Estimate>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Estimate {
    #[serde(flatten)]
    pub actor: Actor,
    pub size: Size,
    pub kind: Kind,
    pub arm: String,
    pub complete: bool,
    pub estimate: Option<f64>,
    /// For cost only.
    pub ci_low: Option<f64>,
    pub ci_high: Option<f64>,
}

impl Claim {
    pub(super) fn of(hypothesis: &Hypothesis, cells: &[Cell]) -> Self {
        let measured = |wanted| cells.iter().find(|cell| cell.is(wanted));
        Self {
            id: hypothesis.id.clone(),
            claim: hypothesis.claim.clone(),
            metric: hypothesis.metric,
            direction: hypothesis.direction,
            threshold: hypothesis.threshold,
            cells: hypothesis
                .cells
                .iter()
                .filter_map(measured)
                .map(|cell| Estimate::of(hypothesis.metric, cell))
                .collect(),
        }
    }
}

impl Estimate {
    fn of(metric: Metric, cell: &Cell) -> Self {
        let [arm, baseline] = &cell.comparison.arms;
        let (estimate, ci_low, ci_high) = match metric {
            Metric::Cost => (cell.comparison.ratio, cell.ci_low, cell.ci_high),
            Metric::Accuracy => (arm.accuracy().zip(baseline.accuracy()).map(|(a, b)| a - b), None, None),
            Metric::Overhead => (cell.overhead, None, None),
        };
        let Cell { size, kind, complete, .. } = *cell;
        Self {
            actor: cell.comparison.actor.clone(),
            size,
            kind,
            arm: arm.name.clone(),
            complete,
            estimate,
            ci_low,
            ci_high,
        }
    }
}
