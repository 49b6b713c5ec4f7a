//! A plan's hypotheses, each judged by a test against its threshold.

use gvg_stats::{Scale, mean_at_most, signed_rank};
use gvg_study::{Direction, Hypothesis, Metric};
use serde::Serialize;

use super::cell::{CellName, adjust};
use super::comparison::portable;
use super::pairs::Pair;
use super::{Cell, Method};

#[derive(Debug, Serialize)]
pub(crate) struct Claim {
    pub id: String,
    pub claim: String,
    pub metric: Metric,
    pub direction: Direction,
    pub threshold: f64,
    pub status: Status,
    pub cells: Vec<Estimate>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Status {
    Supported,
    Refuted,
    Open,
}

#[derive(Debug, Serialize)]
pub(crate) struct Estimate {
    #[serde(flatten)]
    pub cell: CellName,
    pub complete: bool,
    pub estimate: Option<f64>,
    /// There are none for overhead.
    pub ci_low: Option<f64>,
    pub ci_high: Option<f64>,
    /// Against the threshold. There is none for a scripted, incomplete or descriptive cell.
    pub p_holm: Option<f64>,
    pub status: Status,
}

/// A two-sided test against the threshold.
#[derive(Clone, Copy)]
struct Trial {
    p: f64,
    side: Direction,
}

impl Claim {
    /// `groups` holds the pairs of each of `cells`.
    pub(super) fn of(hypothesis: &Hypothesis, cells: &[Cell], groups: &[Vec<&Pair>], method: &Method) -> Self {
        let named = hypothesis.cells.iter().filter_map(|wanted| cells.iter().position(|cell| cell.is(wanted)));
        let named = Vec::from_iter(named);
        let mut trials = vec![None; cells.len()];
        for &at in &named {
            trials[at] = Some(Trial::of(hypothesis, &cells[at], &groups[at], method));
        }
        // Each trial takes its cell's place in the family, so a claim about a ratio of 1 agrees with the cost table.
        let adjusted = adjust(cells, |at| trials[at].map(|trial| trial.p).or(cells[at].p));
        let estimate = |&at: &usize| Estimate::of(hypothesis, &cells[at], trials[at].zip(adjusted[at]), method);
        let estimates: Vec<Estimate> = named.iter().map(estimate).collect();

        let judged = Vec::from_iter(estimates.iter().filter(|it| !it.cell.actor.scripted).map(|it| it.status));
        let status = if judged.contains(&Status::Refuted) {
            Status::Refuted
        } else if judged.is_empty() || judged.contains(&Status::Open) {
            Status::Open
        } else {
            Status::Supported
        };
        let Hypothesis { id, claim, metric, direction, threshold, .. } = hypothesis.clone();
        Self { id, claim, metric, direction, threshold, status, cells: estimates }
    }
}

impl Trial {
    fn of(hypothesis: &Hypothesis, cell: &Cell, pairs: &[&Pair], method: &Method) -> Self {
        let threshold = hypothesis.threshold;
        let ranked = |pairs: Vec<(f64, f64)>, scale| {
            let test = signed_rank(&pairs, scale);
            (test.p, test.first_is_smaller)
        };
        let (p, is_below) = match hypothesis.metric {
            Metric::Cost => {
                let costs = cell.cost.costs.iter().map(|&(arm, baseline)| (arm, threshold * baseline));
                ranked(costs.collect(), method.scale())
            }
            Metric::Overhead => {
                ranked(pairs.iter().filter_map(|pair| Some((pair.overhead()?, threshold))).collect(), Scale::Difference)
            }
            Metric::Accuracy => {
                let gains = &cell.accuracy.differences;
                let losses = Vec::from_iter(gains.iter().map(|gain| -gain));
                let (above, below) = (mean_at_most(gains, -1.0, threshold), mean_at_most(&losses, -1.0, -threshold));
                (portable((2.0 * above.min(below)).min(1.0)), below < above)
            }
        };
        Self { p, side: if is_below { Direction::Below } else { Direction::Above } }
    }
}

impl Estimate {
    fn of(hypothesis: &Hypothesis, cell: &Cell, adjusted: Option<(Trial, f64)>, method: &Method) -> Self {
        let (estimate, ci_low, ci_high) = match hypothesis.metric {
            Metric::Cost => (cell.comparison.ratio, cell.ci_low, cell.ci_high),
            Metric::Accuracy => (cell.accuracy.difference, cell.accuracy.low, cell.accuracy.high),
            Metric::Overhead => (cell.overhead, None, None),
        };
        let adjusted = adjusted.filter(|_| cell.complete && !cell.comparison.actor.scripted && estimate.is_some());
        let agrees = |side| match side {
            Direction::Below => estimate < Some(hypothesis.threshold),
            Direction::Above => estimate > Some(hypothesis.threshold),
        };
        let status = match adjusted.filter(|&(trial, p_holm)| p_holm <= method.alpha && agrees(trial.side)) {
            Some((trial, _)) if trial.side == hypothesis.direction => Status::Supported,
            Some(_) => Status::Refuted,
            None => Status::Open,
        };
        let p_holm = adjusted.map(|(_, p_holm)| p_holm);
        Self { cell: cell.name(), complete: cell.complete, estimate, ci_low, ci_high, p_holm, status }
    }
}
