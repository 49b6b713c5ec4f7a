//! The tests of each arm against each of its rivals: the other arms of its model and size, apart from the baseline.

use std::collections::BTreeMap;

use gvg_sandbox::Size;
use gvg_stats::holm;

use crate::{Evidence, Recommendation};

/// An arm that the plan has a verdict for.
#[derive(Clone, Copy)]
pub struct Contender<'a> {
    /// Who answered, and on which size of repository.
    pub group: (&'a str, Size),
    pub arm: &'a str,
    /// Against the baseline. There is none if the verdict is withheld.
    pub evidence: Option<&'a Evidence>,
    pub recommendation: Recommendation,
}

/// One family of tests: each ordered pair of rivals, in all groups. A withheld arm keeps its places in it.
#[derive(Debug, Clone, Default)]
pub struct Rivalry(BTreeMap<OrderedPair, PairTest>);

/// A group, an arm, and the arm that it may be better than.
type OrderedPair = (String, Size, String, String);

#[derive(Debug, Clone, Copy)]
struct PairTest {
    p: f64,
    p_holm: f64,
}

impl Contender<'_> {
    pub(crate) fn is_rival_of(&self, other: &Self) -> bool {
        self.group == other.group && self.arm != other.arm
    }

    /// Whether its verdict puts it ahead of the baseline.
    pub(crate) fn is_favoured(&self) -> bool {
        matches!(self.recommendation, Recommendation::Mount | Recommendation::MoreAccurate)
    }

    fn paired_with(&self, other: &Self) -> OrderedPair {
        (self.group.0.to_owned(), self.group.1, self.arm.to_owned(), other.arm.to_owned())
    }
}

impl Rivalry {
    /// Takes a look at the evidence. A sequential design takes many, and its tests allow it to keep each least p.
    pub fn look(&mut self, family: &[Contender]) {
        for arm in family {
            for other in family.iter().filter(|other| arm.is_rival_of(other)) {
                let test = self.0.entry(arm.paired_with(other)).or_insert(PairTest { p: 1.0, p_holm: 1.0 });
                let evidence = arm.evidence.zip(other.evidence);
                test.p = evidence.map_or(1.0, |(own, other)| own.against(other).p_of_being_better(1.0).min(test.p));
            }
        }
        let adjusted = holm(&Vec::from_iter(self.0.values().map(|test| test.p)));
        self.0.values_mut().zip(adjusted).for_each(|(test, p_holm)| test.p_holm = p_holm);
    }

    /// Against "`arm` is not better than `other`".
    pub(crate) fn p_holm(&self, arm: &Contender, other: &Contender) -> f64 {
        self.0.get(&arm.paired_with(other)).filter(|_| arm.is_rival_of(other)).map_or(1.0, |test| test.p_holm)
    }

    /// The rivals that are shown to be better than `arm`.
    pub(crate) fn betters<'a, 'c>(
        &self,
        arm: &Contender,
        family: &'a [Contender<'c>],
        alpha: f64,
    ) -> Vec<&'a Contender<'c>> {
        family.iter().filter(|rival| self.p_holm(rival, arm) <= alpha).collect()
    }

    /// Whether two rivals would be told apart by `questions` in all, if the study went on as it began.
    pub(crate) fn may_separate(&self, [first, second]: [&Evidence; 2], questions: usize) -> bool {
        [first.against(second), second.against(first)].iter().any(|pair| {
            pair.p_of_being_better(questions as f64 / pair.questions() as f64) <= pair.rule.among(self.0.len()).alpha
        })
    }
}
