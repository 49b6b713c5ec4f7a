//! What some questions show about cost and about accuracy, held against the plan's decision rule.

use std::cmp::Ordering;

use gvg_stats::{Scale, best_median_coverage, mean, mean_bounds, median, median_interval, signed_rank};
use gvg_study::Test;
use serde::Serialize;

use super::Method;
use super::comparison::portable;

/// One figure for each question: the arm's, then the baseline's.
pub(crate) type Paired = Vec<(f64, f64)>;

/// A cell's questions, reduced to what is judged.
#[derive(Default)]
pub(super) struct Sample {
    /// Median costs, where both are above 0.
    pub costs: Paired,
    /// Which of the cell's pairs those are.
    pub costed: Vec<usize>,
    pub mean_costs: Paired,
    /// The share of right answers, arm minus baseline.
    pub differences: Vec<f64>,
}

#[derive(Debug, Clone)]
pub(crate) struct Cost {
    pub costs: Paired,
    pub mean_costs: Paired,
    pub ratio: Option<f64>,
    pub ci_low: Option<f64>,
    pub ci_high: Option<f64>,
    pub ratio_of_totals: Option<f64>,
    pub test: gvg_stats::SignedRank,
    pub p_holm: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CostFinding {
    /// Significant, as large as the plan asks, and the total falls too.
    #[strum(to_string = "saves")]
    Saves,
    /// The same, but the total does not fall.
    #[strum(to_string = "saves, but not in total")]
    SavesUnevenly,
    /// A typical question does not save what the plan asks for, but the total does.
    #[strum(to_string = "saves in total only")]
    SavesInTotal,
    #[strum(to_string = "saves less than asked")]
    SavesLess,
    /// The interval rules out the saving that the plan asks for.
    #[strum(to_string = "saving ruled out")]
    NoSaving,
    #[strum(to_string = "costs more")]
    CostsMore,
    #[strum(to_string = "open")]
    Open,
}

/// The paired difference in the share of right answers. A question counts once, however often it was repeated.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Accuracy {
    #[serde(skip)]
    pub differences: Vec<f64>,
    pub questions: usize,
    pub difference: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub finding: AccuracyFinding,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub(crate) enum AccuracyFinding {
    #[strum(to_string = "better")]
    Better,
    /// A loss beyond the plan's margin is ruled out.
    #[strum(to_string = "no worse")]
    NoWorse,
    /// A loss beyond the plan's margin is shown.
    #[strum(to_string = "worse")]
    Worse,
    #[strum(to_string = "open")]
    Open,
}

impl Method {
    pub(super) fn scale(&self) -> Scale {
        match self.test {
            Test::LogRatio => Scale::LogRatio,
            Test::Difference => Scale::Difference,
        }
    }

    /// The largest ratio that is worth having. One that is just at it passes, however it was rounded.
    pub fn worthwhile_ratio(&self) -> f64 {
        1.0 - self.decision.min_saving + 1e-12
    }
}

impl Sample {
    /// Arm ÷ baseline, for each question.
    pub fn ratios(&self) -> Vec<f64> {
        self.costs.iter().map(|(arm, baseline)| arm / baseline).collect()
    }

    /// The estimate.
    pub fn ratio(&self) -> Option<f64> {
        median(self.ratios())
    }

    pub fn ratio_of_totals(&self) -> Option<f64> {
        let (arm, baseline): (Vec<f64>, Vec<f64>) = self.mean_costs.iter().copied().unzip();
        Some(mean(arm)? / mean(baseline)?).filter(|_| !self.costs.is_empty())
    }
}

impl Cost {
    /// Without `p_holm`, which takes the whole family. What is `known` of the same costs is not computed again.
    pub(super) fn of(sample: &Sample, method: &Method, known: Option<&Self>) -> Self {
        let ratio_of_totals = sample.ratio_of_totals();
        if let Some(known) = known.filter(|known| known.costs == sample.costs) {
            return Self { mean_costs: sample.mean_costs.clone(), ratio_of_totals, p_holm: None, ..known.clone() };
        }
        let interval = median_interval(&sample.ratios(), method.confidence);
        Self {
            costs: sample.costs.clone(),
            mean_costs: sample.mean_costs.clone(),
            ratio: sample.ratio(),
            ci_low: interval.map(|interval| interval.low),
            ci_high: interval.map(|interval| interval.high),
            ratio_of_totals,
            test: signed_rank(&sample.costs, method.scale()),
            p_holm: None,
        }
    }

    pub fn p(&self) -> Option<f64> {
        (!self.costs.is_empty()).then_some(self.test.p)
    }

    /// `Less` for a significant saving and `Greater` for such a loss. The test and the ratio must agree on which.
    pub fn significant_change(&self, method: &Method) -> Option<Ordering> {
        let tested = if self.test.first_is_smaller { Ordering::Less } else { Ordering::Greater };
        self.ratio?.partial_cmp(&1.0).filter(|seen| *seen == tested && self.p_holm.is_some_and(|p| p <= method.alpha))
    }

    pub fn finding(&self, method: &Method) -> CostFinding {
        let (Some(ratio), Some(totals)) = (self.ratio, self.ratio_of_totals) else { return CostFinding::Open };
        let (change, worthwhile) = (self.significant_change(method), method.worthwhile_ratio());
        let (saves, costs_more) = (change == Some(Ordering::Less), change == Some(Ordering::Greater));
        let interval_holds = best_median_coverage(self.costs.len()) >= method.confidence;
        let is_ruled_out = interval_holds && self.ci_low.is_some_and(|low| low > worthwhile);
        if saves && ratio <= worthwhile {
            if totals < 1.0 { CostFinding::Saves } else { CostFinding::SavesUnevenly }
        } else if (costs_more || is_ruled_out) && totals <= worthwhile {
            CostFinding::SavesInTotal
        } else if costs_more {
            CostFinding::CostsMore
        } else if is_ruled_out {
            CostFinding::NoSaving
        } else if saves {
            CostFinding::SavesLess
        } else {
            CostFinding::Open
        }
    }
}

impl CostFinding {
    /// Whether the arm saves what the plan asks for, if that is settled.
    pub fn pays(self) -> Option<bool> {
        match self {
            Self::Saves => Some(true),
            Self::NoSaving | Self::CostsMore => Some(false),
            Self::SavesUnevenly | Self::SavesInTotal | Self::SavesLess | Self::Open => None,
        }
    }
}

impl Accuracy {
    /// What is `known` of the same differences is not computed again.
    pub(super) fn of(differences: Vec<f64>, method: &Method, known: Option<&Self>) -> Self {
        if let Some(known) = known.filter(|known| known.differences == differences) {
            return known.clone();
        }
        let bounds = mean_bounds(&differences, method.alpha);
        let loss = -method.decision.max_accuracy_loss;
        Self {
            questions: differences.len(),
            difference: mean(differences.iter().copied()).map(portable),
            low: bounds.map(|bounds| portable(bounds.low)),
            high: bounds.map(|bounds| portable(bounds.high)),
            finding: match bounds {
                Some(bounds) if bounds.low > 0.0 => AccuracyFinding::Better,
                Some(bounds) if bounds.low >= loss => AccuracyFinding::NoWorse,
                Some(bounds) if bounds.high < loss => AccuracyFinding::Worse,
                _ => AccuracyFinding::Open,
            },
            differences,
        }
    }

    /// Whether the estimate, sure or not, is a loss beyond the margin.
    pub fn looks_worse(&self, method: &Method) -> bool {
        self.difference.is_some_and(|difference| difference < -method.decision.max_accuracy_loss)
    }
}

impl AccuracyFinding {
    /// Whether the arm keeps within the plan's margin, if that is settled.
    pub fn suffices(self) -> Option<bool> {
        match self {
            Self::Better | Self::NoWorse => Some(true),
            Self::Worse => Some(false),
            Self::Open => None,
        }
    }
}
