//! Whether one arm's bill or accuracy got worse from one study to the next.

use gvg_stats::{Scale, holm, mean, signed_rank, smallest_p};
use gvg_study::{Decision, Design, Mix};
use serde::Serialize;

use super::DiffFinding;
use crate::{Bill, Evidence, Observation, Observations, Rule, group_by};

/// The level of all tests together, and of each bound.
const ALPHA: f64 = 0.05;

/// Changes up to these are no regression.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Tolerance {
    /// A share of the earlier bill.
    pub bill_rise: f64,
    /// A share of all answers.
    pub accuracy_loss: f64,
}

#[derive(Debug, Serialize)]
pub struct Difference {
    pub questions: usize,
    /// The later study is its arm, and the earlier one its baseline. There is none if that cost nothing.
    pub bill: Option<Bill>,
    pub dearer_on: usize,
    /// The share of right answers before, and after.
    pub accuracy: [f64; 2],
    /// Bounds on the change in that share.
    pub accuracy_low: f64,
    pub accuracy_high: f64,
    /// One-sided, against its being no dearer and no less accurate. Holm's correction runs over all arms.
    pub p_bill: f64,
    pub p_accuracy: f64,
    /// It is shown to be worse, and estimated to be so by more than the tolerance.
    pub is_dearer: bool,
    pub is_less_accurate: bool,
    #[serde(skip)]
    pub finding: DiffFinding,
}

impl Difference {
    /// The `arm` of each observation is the later study. There is none without a question.
    pub fn of(observations: &Observations) -> Option<Self> {
        let questions = &observations.questions;
        let mix = Mix::of(group_by(questions, |it| it.kind).into_iter().map(|(kind, all)| (kind, all.len() as f64)))?;
        let rule = Rule { alpha: ALPHA, decision: Decision::default(), design: Design::Fixed };
        let evidence = Evidence::of(observations, &mix, rule)?;
        let change = evidence.overall_accuracy();
        let pairs = |figure: fn(&Observation) -> (f64, f64)| Vec::from_iter(questions.iter().map(figure));
        let mut bills = pairs(|it| (it.baseline.bill, it.arm.bill));
        bills.retain(|&(before, after)| before > 0.0 && after > 0.0);
        let right = pairs(|it| (it.arm.accuracy, it.baseline.accuracy));
        Some(Self {
            questions: questions.len(),
            bill: evidence.bill(),
            dearer_on: bills.iter().filter(|(before, after)| before < after).count(),
            accuracy: [mean(right.iter().map(|it| it.1))?, mean(right.iter().map(|it| it.0))?],
            accuracy_low: change.low?,
            accuracy_high: change.high?,
            p_bill: is_dearer(&bills),
            p_accuracy: first_is_smaller(&right, Scale::Difference),
            is_dearer: false,
            is_less_accurate: false,
            finding: DiffFinding::TooFew,
        })
    }

    /// A study that reports no tokens would look cheap.
    pub fn has_costs(&self) -> bool {
        self.bill.as_ref().is_some_and(|bill| bill.arm > 0.0)
    }

    /// Corrects the tests of `all` arms together, and gives each its finding.
    pub fn judge(all: Vec<&mut Self>, tolerance: Tolerance) {
        let adjusted = holm(&Vec::from_iter(all.iter().flat_map(|it| [it.p_bill, it.p_accuracy])));
        let most = 1.0 + tolerance.bill_rise;
        for (it, p) in all.into_iter().zip(adjusted.chunks(2)) {
            (it.p_bill, it.p_accuracy) = (p[0], p[1]);
            it.is_dearer = it.p_bill <= ALPHA && it.bill.as_ref().is_some_and(|bill| bill.ratio > most);
            it.is_less_accurate = it.p_accuracy <= ALPHA && it.accuracy[0] - it.accuracy[1] > tolerance.accuracy_loss;
            let could_show = smallest_p(it.questions) / 2.0 * adjusted.len() as f64 <= ALPHA;
            let keeps_the_bill = it.bill.as_ref().and_then(|bill| bill.high).is_some_and(|high| high <= most);
            let findings = [
                (it.is_dearer || it.is_less_accurate, DiffFinding::Regression),
                (!it.has_costs(), DiffFinding::Incomplete),
                (!could_show, DiffFinding::TooFew),
                (!keeps_the_bill || it.accuracy_low < -tolerance.accuracy_loss, DiffFinding::NotShown),
            ];
            it.finding =
                findings.into_iter().find(|(fits, _)| *fits).map_or(DiffFinding::RuledOut, |(_, finding)| finding);
        }
    }
}

/// If nothing has changed, a question's two results could as well have come the other way round. So this test keeps
/// its level however heavy the tail of the costs is.
fn first_is_smaller(pairs: &[(f64, f64)], scale: Scale) -> f64 {
    let test = signed_rank(pairs, scale);
    if test.first_is_smaller { test.p / 2.0 } else { 1.0 }
}

/// The ranks speak for a typical question, and get four fifths of the level. The rest goes to the sum, which catches a
/// rise that strikes a few questions very hard. Hoeffding's bound gives its p, over all ways to swap the pairs.
fn is_dearer(bills: &[(f64, f64)]) -> f64 {
    let rises = || bills.iter().map(|(before, after)| after - before);
    let (sum, squares) = (rises().sum::<f64>(), rises().map(|rise| rise * rise).sum::<f64>());
    let in_total = if sum > 0.0 { (-sum * sum / (2.0 * squares)).exp() } else { 1.0 };
    (first_is_smaller(bills, Scale::LogRatio) / 0.8).min(in_total / 0.2).min(1.0)
}
