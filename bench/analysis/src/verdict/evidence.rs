//! The questions behind one verdict, by kind, and the test of a claim about them.

use gvg_session::Kind;
use gvg_stats::{Strata, Stratum, smallest_within};
use gvg_study::Mix;

use super::{BillUnit, Observation, Observations, Outcome, RepoAgreement, Rule};
use crate::AccuracyEstimate;
use crate::comparison::rounded;

/// Costs have no ceiling that a test could use. So each bound allows for questions as bad as the worst that was seen,
/// and at least for those on which an arm overspends by this many of the baseline's mean bills for the kind.
const ARM_OVERSPENDS: f64 = 2.0;
/// Less than the arm's, so that a dear arm is found out sooner.
const BASELINE_OVERSPENDS: f64 = 1.4;
/// An interval's bounds are found this closely.
const TOLERANCE: f64 = 1e-6;
/// A ratio of bills beyond this is no bound worth stating.
const LARGEST_RATIO: f64 = 1e6;

#[derive(Debug, Clone)]
pub struct Evidence {
    pub(crate) rule: Rule,
    pub(crate) kinds: Vec<KindEvidence>,
    pub(crate) unit: BillUnit,
    /// Present if there are several repositories.
    pub(crate) repositories: Option<RepoAgreement>,
}

#[derive(Debug, Clone)]
pub(crate) struct KindEvidence {
    pub kind: Kind,
    pub share: f64,
    /// There is at least one.
    pub questions: Vec<Observation>,
    pub arm: Outcome,
    pub baseline: Outcome,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    /// All kinds, each by its share.
    Mix,
    Only(Kind),
}

/// Something that may be true of the arm against the baseline.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Claim {
    /// The ratio of the bills at the mix.
    BillBelow(f64),
    BillAbove(f64),
    /// The difference in the share of right answers.
    AccuracyAbove(Scope, f64),
    AccuracyBelow(Scope, f64),
}

impl Claim {
    /// How far these outcomes speak for the claim. It is true if the mean of this is above 0.
    fn lead(self, arm: &Outcome, baseline: &Outcome) -> f64 {
        match self {
            Self::BillBelow(ratio) => ratio * baseline.bill - arm.bill,
            Self::BillAbove(ratio) => arm.bill - ratio * baseline.bill,
            Self::AccuracyAbove(_, bound) => arm.accuracy - baseline.accuracy - bound,
            Self::AccuracyBelow(_, bound) => bound - (arm.accuracy - baseline.accuracy),
        }
    }

    fn worst_lead(self, kind: &KindEvidence) -> f64 {
        match self {
            Self::BillBelow(_) => -ARM_OVERSPENDS * kind.baseline.bill,
            Self::BillAbove(ratio) => -BASELINE_OVERSPENDS * ratio * kind.baseline.bill,
            Self::AccuracyAbove(_, bound) => -1.0 - bound,
            Self::AccuracyBelow(_, bound) => bound - 1.0,
        }
    }

    pub fn scope(self) -> Scope {
        match self {
            Self::BillBelow(_) | Self::BillAbove(_) => Scope::Mix,
            Self::AccuracyAbove(scope, _) | Self::AccuracyBelow(scope, _) => scope,
        }
    }

    pub fn is_about_the_bill(self) -> bool {
        matches!(self, Self::BillBelow(_) | Self::BillAbove(_))
    }
}

impl KindEvidence {
    pub(super) fn of(kind: Kind, share: f64, questions: Vec<Observation>) -> Self {
        let arm = Outcome::mean(questions.iter().map(|it| it.arm));
        let baseline = Outcome::mean(questions.iter().map(|it| it.baseline));
        Self { kind, share, questions, arm, baseline }
    }
}

impl Evidence {
    /// There is none until each kind of the mix has a question.
    pub fn of(observations: &Observations, mix: &Mix, rule: Rule) -> Option<Self> {
        let of_kind = |(kind, share)| {
            let questions = Vec::from_iter(observations.questions.iter().filter(|it| it.kind == kind).cloned());
            (!questions.is_empty()).then(|| KindEvidence::of(kind, share, questions))
        };
        Some(Self::of_kinds(mix.shares().map(of_kind).collect::<Option<_>>()?, rule, observations.unit))
    }

    pub(super) fn of_kinds(kinds: Vec<KindEvidence>, rule: Rule, unit: BillUnit) -> Self {
        Self { rule, repositories: RepoAgreement::of(&kinds, rule), kinds, unit }
    }

    pub fn questions(&self) -> usize {
        self.kinds.iter().map(|kind| kind.questions.len()).sum()
    }

    /// The kinds of `scope`, each with its weight there.
    pub(crate) fn within(&self, scope: Scope) -> impl Iterator<Item = (&KindEvidence, f64)> {
        self.kinds.iter().filter_map(move |kind| match scope {
            Scope::Mix => (kind.share > 0.0).then_some((kind, kind.share)),
            Scope::Only(only) => (kind.kind == only).then_some((kind, 1.0)),
        })
    }

    pub(crate) fn mean(&self, scope: Scope, figure: impl Fn(&KindEvidence) -> f64) -> f64 {
        self.within(scope).map(|(kind, weight)| weight * figure(kind)).sum()
    }

    /// The arm's bill ÷ the baseline's, at the mix.
    pub(crate) fn ratio(&self) -> f64 {
        self.mean(Scope::Mix, |kind| kind.arm.bill) / self.mean(Scope::Mix, |kind| kind.baseline.bill)
    }

    /// The estimate of the claim's lead. An estimate that is just at a threshold meets it, however it was rounded.
    pub(crate) fn lead(&self, claim: Claim) -> f64 {
        self.mean(claim.scope(), |kind| claim.lead(&kind.arm, &kind.baseline)) + 1e-12
    }

    pub(crate) fn strata(&self, claim: Claim) -> Strata {
        let stratum = |(kind, weight): (&KindEvidence, f64)| {
            let values = Vec::from_iter(kind.questions.iter().map(|it| claim.lead(&it.arm, &it.baseline)));
            Stratum { weight, floor: values.iter().copied().fold(claim.worst_lead(kind), f64::min), values }
        };
        Strata(self.within(claim.scope()).map(stratum).collect())
    }

    /// Against the claim's being false.
    pub(crate) fn p(&self, claim: Claim) -> f64 {
        self.strata(claim).mean_at_most(0.0, self.rule.looks())
    }

    pub(crate) fn shows(&self, claim: Claim) -> bool {
        self.p(claim) <= self.rule.alpha
    }

    /// The bound nearest to `estimate`, on the way to `end`, of which the claim is shown. Failing that, `end`.
    fn bound(&self, estimate: f64, end: f64, claim: impl Fn(f64) -> Claim) -> f64 {
        let at = |distance: f64| estimate + distance.copysign(end - estimate);
        let is_shown = |distance| self.shows(claim(at(distance)));
        rounded(at(smallest_within(TOLERANCE, 0.0, (end - estimate).abs(), is_shown)))
    }

    /// The lower bound on the ratio of the bills, and the upper one if there is any.
    pub(crate) fn ratio_bounds(&self) -> (f64, Option<f64>) {
        let ratio = self.ratio();
        let ends = std::iter::successors(Some(ratio + 1.0), |end| Some(4.0 * end));
        let end = ends.take_while(|end| *end < LARGEST_RATIO).find(|end| self.shows(Claim::BillBelow(*end)));
        (self.bound(ratio, 0.0, Claim::BillAbove), end.map(|end| self.bound(ratio, end, Claim::BillBelow)))
    }

    pub(crate) fn accuracy(&self, scope: Scope) -> AccuracyEstimate {
        let difference = self.mean(scope, |kind| kind.arm.accuracy - kind.baseline.accuracy);
        let low = self.bound(difference, -1.0, |bound| Claim::AccuracyAbove(scope, bound));
        let high = self.bound(difference, 1.0, |bound| Claim::AccuracyBelow(scope, bound));
        let questions = self.within(scope).map(|(kind, _)| kind.questions.len()).sum();
        AccuracyEstimate::between(
            questions,
            Some(difference),
            Some(gvg_stats::Interval { low, high }),
            self.rule.decision,
        )
    }
}
