//! What each arm pays for a question at the mix, and what that figure may have missed.

use gvg_session::Kind;
use serde::Serialize;

use super::evidence::{KindEvidence, Scope};
use super::{BillUnit, Evidence};
use crate::AccuracyEstimate;
use crate::comparison::rounded;

#[derive(Debug, Clone, Serialize)]
pub struct Bill {
    pub unit: BillUnit,
    /// The mean for one question. Times the questions of a month, it is that month's bill.
    pub arm: f64,
    pub baseline: f64,
    /// Arm ÷ baseline.
    pub ratio: f64,
    pub low: f64,
    /// There is none if the questions are too few to bound it.
    pub high: Option<f64>,
}

/// One kind's part in a verdict.
#[derive(Debug, Serialize)]
pub struct KindResult {
    pub kind: Kind,
    pub share: f64,
    /// The mean bill for one question.
    pub arm: f64,
    pub baseline: f64,
    /// By itself it is estimated to save what the plan asks for, so its own accuracy must be shown.
    pub saves: bool,
    /// The share of right answers.
    pub arm_accuracy: f64,
    pub baseline_accuracy: f64,
    pub accuracy: AccuracyEstimate,
    /// Its own accuracy stands in the way of "mount".
    #[serde(skip)]
    pub may_lose: bool,
}

/// A rare, dear run that the study may not have met, on the kind where that would matter most.
#[derive(Debug, Serialize)]
pub struct Runaway {
    pub kind: Kind,
    /// One that strikes a larger share of the questions is missed with a chance of less than alpha.
    pub share: f64,
    /// At that share it takes the saving back, if it adds this many of the baseline's mean bills for the kind.
    pub erases_saving_at: Option<f64>,
    /// For an arm that saves too little: a runaway of the baseline's makes the saving enough, if it adds this many.
    pub makes_saving_at: Option<f64>,
}

impl Evidence {
    /// There is none if the baseline cost nothing.
    pub fn bill(&self) -> Option<Bill> {
        let ratio = Some(self.ratio()).filter(|ratio| ratio.is_finite())?;
        let (low, high) = self.ratio_bounds();
        let (arm, baseline) = (self.mean(Scope::Mix, |it| it.arm.bill), self.mean(Scope::Mix, |it| it.baseline.bill));
        Some(Bill { unit: self.unit, arm, baseline, ratio, low, high })
    }

    /// The difference in accuracy at the mix.
    pub fn overall_accuracy(&self) -> AccuracyEstimate {
        self.accuracy(Scope::Mix)
    }

    pub(super) fn kind_results(&self) -> Vec<KindResult> {
        let result = |kind: &KindEvidence| KindResult {
            kind: kind.kind,
            share: kind.share,
            arm: kind.arm.bill,
            baseline: kind.baseline.bill,
            saves: self.saves_on(kind),
            arm_accuracy: kind.arm.accuracy,
            baseline_accuracy: kind.baseline.accuracy,
            accuracy: self.accuracy(Scope::Only(kind.kind)),
            may_lose: self.may_lose_on(kind),
        };
        self.kinds.iter().map(result).collect()
    }

    pub(super) fn runaway(&self) -> Option<Runaway> {
        let unseen = |kind: &KindEvidence| 1.0 - self.rule.alpha.powf(1.0 / kind.questions.len() as f64);
        let exposure = |kind: &KindEvidence| kind.share * unseen(kind) * kind.baseline.bill;
        let kind = self.kinds.iter().rev().max_by(|a, b| exposure(a).total_cmp(&exposure(b)))?;
        let saving = self.mean(Scope::Mix, |kind| kind.baseline.bill - kind.arm.bill);
        let erases_saving_at = (saving > 0.0).then(|| rounded(saving / exposure(kind)));
        let worthwhile = self.rule.decision.worthwhile_ratio();
        let lack = self.mean(Scope::Mix, |kind| kind.arm.bill / worthwhile - kind.baseline.bill);
        let makes_saving_at = Some(rounded(lack / exposure(kind))).filter(|bills| *bills > 0.0 && bills.is_finite());
        Some(Runaway { kind: kind.kind, share: rounded(unseen(kind)), erases_saving_at, makes_saving_at })
    }

    /// What the arm pays for each right answer that it adds, if it adds some and costs more.
    pub(super) fn price_of_right_answer(&self) -> Option<f64> {
        let extra = self.mean(Scope::Mix, |kind| kind.arm.bill - kind.baseline.bill);
        let gain = self.mean(Scope::Mix, |kind| kind.arm.accuracy - kind.baseline.accuracy);
        (extra > 0.0 && gain > 0.0).then(|| extra / gain)
    }
}
