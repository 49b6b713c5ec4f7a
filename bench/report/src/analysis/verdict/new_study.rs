//! The size of a new study that would settle an inconclusive verdict, if the truth is what this one saw.

use gvg_stats::{deviation, needed_for_mean, needed_for_median, needed_for_rank_test};
use serde::Serialize;

use super::Ruling;
use crate::analysis::evidence::Accuracy;
use crate::analysis::{Cell, Method};

/// It tests this model and size alone, on the same kinds of question and with the same repetitions.
#[derive(Debug, Serialize)]
pub(crate) struct NewStudy {
    /// The verdict that the estimates point to.
    pub towards: Ruling,
    /// In equal numbers of each kind. There is none if no feasible study would do.
    pub questions: Option<usize>,
    pub limited_by: Measure,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Measure {
    Cost,
    Accuracy,
}

/// A number of questions of each kind.
type Need = usize;
const INFEASIBLE: Need = usize::MAX;

impl NewStudy {
    pub(super) fn of(cells: &[&Cell], accuracy: &Accuracy, method: &Method) -> Self {
        let (kinds, margin) = (cells.len(), method.decision.max_accuracy_loss);
        let study = |towards, (need, limited_by): (Need, Measure)| Self {
            towards,
            questions: (need != INFEASIBLE).then(|| rounded_up(need * kinds)),
            limited_by,
        };
        let show_loss = cells.iter().filter(|cell| cell.accuracy.looks_worse(method)).map(|cell| {
            let losses = Vec::from_iter(cell.accuracy.differences.iter().map(|gain| -gain));
            needed_for_mean(&losses, margin, method.alpha).unwrap_or(INFEASIBLE)
        });
        let show_loss = show_loss.min().map(|need| (need, Measure::Accuracy));
        let looks_cheap = |cell: &&&Cell| cell.cost.ratio.is_some_and(|ratio| ratio <= method.worthwhile_ratio());
        let show_saving = cells.iter().filter(looks_cheap).map(|cell| to_show_saving(cell, kinds, method)).min();

        match (show_saving, show_loss) {
            (Some(_), Some(loss)) => study(Ruling::DoNotMount, loss),
            (Some(saving), None) => {
                let keep = needed_for_mean(&accuracy.differences, -margin, method.alpha);
                let keep = keep.map_or(INFEASIBLE, |all| all.div_ceil(kinds));
                study(Ruling::Mount, if keep > saving { (keep, Measure::Accuracy) } else { (saving, Measure::Cost) })
            }
            (None, loss) => {
                let rule_out = cells.iter().map(|cell| to_rule_out_saving(cell, method)).fold(0, Need::max);
                study(Ruling::DoNotMount, loss.filter(|loss| loss.0 < rule_out).unwrap_or((rule_out, Measure::Cost)))
            }
        }
    }
}

/// To two digits, which is more than is known.
fn rounded_up(questions: usize) -> usize {
    questions.next_multiple_of(10_usize.pow(questions.max(10).ilog10() - 1))
}

/// How far the cell's ratio lies from `ratio`, in standard deviations of its questions' log ratios.
fn distance(cell: &Cell, ratio: f64) -> Option<f64> {
    let logs = Vec::from_iter(cell.cost.costs.iter().map(|(arm, baseline)| (arm / baseline).ln()));
    Some((cell.cost.ratio? / ratio).ln().abs() / deviation(&logs)?)
}

fn to_show_saving(cell: &Cell, family: usize, method: &Method) -> Need {
    let need = || {
        cell.cost.ratio_of_totals.filter(|totals| *totals < 1.0)?;
        let significant = needed_for_rank_test(distance(cell, 1.0)?, method.alpha / family as f64)?;
        Some(significant.max(needed_for_median(distance(cell, method.worthwhile_ratio())?, 0.5)?))
    };
    need().unwrap_or(INFEASIBLE)
}

fn to_rule_out_saving(cell: &Cell, method: &Method) -> Need {
    let tail = (1.0 - method.confidence) / 2.0;
    distance(cell, method.worthwhile_ratio()).and_then(|gap| needed_for_median(gap, tail)).unwrap_or(INFEASIBLE)
}
