//! Which of several arms is best, for one model and one size of repository.
//!
//! An arm stands against the baseline as its verdict says, and against the other arms as their `rivalry` shows. Of the
//! arms that are behind none, the estimates name the best, and the others cannot be told from it.

mod rivalry;

use gvg_sandbox::Size;
use serde::Serialize;

pub use self::rivalry::{Contender, Rivalry};
use crate::comparison::rounded;
use crate::verdict::Scope;
use crate::{AccuracyEstimate, Actor, Bill, Evidence, Recommendation, Rule};

#[derive(Debug, Serialize)]
pub struct Ranking {
    #[serde(flatten)]
    pub actor: Actor,
    pub size: Size,
    pub exploratory: bool,
    #[serde(skip)]
    pub baseline: String,
    /// The best comes first. The baseline is among them.
    pub arms: Vec<RankedArm>,
    /// The arms whose verdict is withheld.
    pub unranked: Vec<String>,
    /// One for each two arms other than the baseline.
    pub comparisons: Vec<RivalComparison>,
}

#[derive(Debug, Serialize)]
pub struct RankedArm {
    pub arm: String,
    pub standing: Standing,
    /// The arms that are shown to be better.
    pub behind: Vec<String>,
    /// Its bill ÷ the baseline's.
    pub ratio: f64,
    /// Its share of right answers, less the baseline's.
    pub accuracy: f64,
    /// By the estimates, it is less accurate than another arm by more than the margin.
    pub loses_accuracy: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Best,
    /// It cannot be told from the best.
    Tied,
    Behind,
}

#[derive(Debug, Serialize)]
pub struct RivalComparison {
    /// The one that is shown to be better, or else the one that ranks higher.
    pub arm: String,
    pub other: String,
    /// With `other` in the baseline's place. Like a verdict's, the intervals are not corrected.
    pub bill: Option<Bill>,
    pub accuracy: AccuracyEstimate,
    /// Against "`arm` is not the better one".
    pub p_holm: f64,
    pub is_better: bool,
}

impl Ranking {
    /// `group` has the contenders of one actor and size. It takes two, of which one has a verdict.
    pub(crate) fn of(
        actor: &Actor,
        exploratory: bool,
        group: &[Contender],
        rivalry: &Rivalry,
        baseline: &str,
    ) -> Option<Self> {
        let rule = group.iter().find_map(|it| it.evidence).filter(|_| group.len() > 1)?.rule;
        let arms = RankedArm::all(group, rivalry, baseline, rule);
        let ranked = Vec::from_iter(arms.iter().filter_map(|arm| group.iter().find(|it| it.arm == arm.arm)));
        let pairs = (0..ranked.len()).flat_map(|first| (first + 1..ranked.len()).map(move |second| [first, second]));
        let comparisons = pairs.filter_map(|pair| RivalComparison::of(pair.map(|at| ranked[at]), rivalry, rule.alpha));
        Some(Self {
            actor: actor.clone(),
            size: group[0].group.1,
            exploratory,
            baseline: baseline.to_owned(),
            comparisons: comparisons.collect(),
            unranked: group.iter().filter(|it| it.evidence.is_none()).map(|it| it.arm.to_owned()).collect(),
            arms,
        })
    }

    pub fn with_standing(&self, standing: Standing) -> impl Iterator<Item = &RankedArm> {
        self.arms.iter().filter(move |arm| arm.standing == standing)
    }
}

impl RankedArm {
    /// The baseline and those of `group` that have a verdict, from the best on.
    pub fn all(group: &[Contender], rivalry: &Rivalry, baseline: &str, rule: Rule) -> Vec<Self> {
        let judged = || group.iter().filter_map(|contender| Some((contender, contender.evidence?)));
        let gain = |evidence: &Evidence| evidence.mean(Scope::Mix, |kind| kind.arm.accuracy - kind.baseline.accuracy);
        let least_accuracy =
            judged().map(|(_, evidence)| gain(evidence)).fold(0.0, f64::max) - rule.decision.max_accuracy_loss - 1e-12;
        let arm = |name: &str, behind: Vec<&str>, ratio: f64, accuracy: f64, loses_on_a_kind: bool| Self {
            arm: name.to_owned(),
            standing: if behind.is_empty() { Standing::Tied } else { Standing::Behind },
            behind: behind.into_iter().map(String::from).collect(),
            ratio: rounded(ratio),
            accuracy: rounded(accuracy),
            loses_accuracy: loses_on_a_kind || accuracy < least_accuracy,
        };
        let mut arms =
            vec![arm(baseline, judged().filter(|it| it.0.is_favoured()).map(|it| it.0.arm).collect(), 1.0, 0.0, false)];
        for (contender, evidence) in judged() {
            let rivals = rivalry.betters(contender, group, rule.alpha).into_iter().map(|rival| rival.arm);
            let behind = rivals.chain((contender.recommendation == Recommendation::DoNotMount).then_some(baseline));
            arms.push(arm(
                contender.arm,
                behind.collect(),
                evidence.ratio(),
                gain(evidence),
                evidence.loses_on_a_kind(),
            ));
        }
        // An arm must save what the plan asks for to come before the baseline. One that loses accuracy comes after all
        // that do not, whatever it saves.
        let key = |arm: &Self| match arm.loses_accuracy {
            true => -arm.accuracy,
            false if arm.arm == baseline => rule.decision.worthwhile_ratio(),
            false => arm.ratio,
        };
        arms.sort_by(|a, b| {
            (a.standing, a.loses_accuracy).cmp(&(b.standing, b.loses_accuracy)).then(key(a).total_cmp(&key(b)))
        });
        arms[0].standing = Standing::Best;
        arms
    }
}

impl RivalComparison {
    fn of<'a>([mut arm, mut other]: [&Contender<'a>; 2], rivalry: &Rivalry, alpha: f64) -> Option<Self> {
        if rivalry.p_holm(other, arm) <= alpha {
            (arm, other) = (other, arm);
        }
        let (evidence, p_holm) = (arm.evidence?.against(other.evidence?), rivalry.p_holm(arm, other));
        Some(Self {
            arm: arm.arm.to_owned(),
            other: other.arm.to_owned(),
            bill: evidence.bill(),
            accuracy: evidence.overall_accuracy(),
            p_holm: rounded(p_holm),
            is_better: p_holm <= alpha,
        })
    }
}
