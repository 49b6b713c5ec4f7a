//! One arm against another that is not the baseline, on the questions that both were asked.

use super::evidence::Claim::{self, AccuracyAbove, BillBelow};
use super::evidence::{KindEvidence, Scope};
use super::{Evidence, Observation};

/// There are two ways to be better, which share alpha. This is the part of being cheaper.
const PART_FOR_COST: f64 = 0.8;

impl Evidence {
    /// This arm with that of `other` in the baseline's place. Both have their questions in the same order.
    pub fn against(&self, other: &Self) -> Self {
        let kind = |(own, other): (&KindEvidence, &KindEvidence)| {
            let pairs = own.questions.iter().zip(&other.questions);
            let questions = pairs.map(|(own, other)| Observation { baseline: other.arm, ..own.clone() });
            KindEvidence::of(own.kind, own.share, questions.collect())
        };
        Self::of_kinds(self.kinds.iter().zip(&other.kinds).map(kind).collect(), self.rule, self.unit)
    }

    /// Against "the arm is not the better one", had each question been seen `growth` times. It is better if it is
    /// cheaper and loses less than the margin, or if the other loses more than the margin.
    pub(crate) fn p_of_being_better(&self, growth: f64) -> f64 {
        let margin = self.rule.decision.max_accuracy_loss;
        let p = |claim: Claim| self.strata(claim).grown_mean_at_most(growth, 0.0, self.rule.looks());
        if self.loses_on_a_kind() {
            return 1.0;
        }
        let is_disputed = self.repositories.as_ref().is_some_and(|repositories| repositories.bars_mounting);
        let cheaper = if is_disputed { 1.0 } else { p(BillBelow(1.0)).max(p(AccuracyAbove(Scope::Mix, -margin))) };
        (cheaper / PART_FOR_COST).min(p(AccuracyAbove(Scope::Mix, margin)) / (1.0 - PART_FOR_COST)).min(1.0)
    }

    /// By the estimates. A gain on one kind must not hide a loss on another.
    pub(crate) fn loses_on_a_kind(&self) -> bool {
        let keeps = |kind: &KindEvidence| AccuracyAbove(Scope::Only(kind.kind), -self.rule.decision.max_accuracy_loss);
        self.kinds.iter().any(|kind| self.lead(keeps(kind)) < 0.0)
    }
}
