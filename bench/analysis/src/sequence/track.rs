//! One verdict's way through its questions: how many of each kind it has asked, and which come next.

use std::collections::BTreeMap;

use gvg_sandbox::Size;
use gvg_session::Kind;
use gvg_study::Mix;
use serde::Serialize;

use crate::verdict::{KindEvidence, Scope};
use crate::{Contender, Evidence, Observations, Recommendation, Rule, RunResult, Support};

/// A step asks this many questions, or this part of those asked before if that is more.
const SMALLEST_STEP: usize = 8;
const STEP_PART: usize = 8;
/// The first step has at least so many of each kind.
const FEWEST_OF_A_KIND: usize = 2;
/// A flaw in fewer questions may be chance, so it withholds the verdict but does not end the study.
const QUESTIONS_FOR_A_FLAW: usize = 24;

#[derive(Debug, Clone)]
pub struct Track {
    pub model: String,
    pub arm: String,
    pub size: Size,
    /// The ids of each kind's questions, in the order in which they are drawn.
    queues: BTreeMap<Kind, Vec<String>>,
    pub(crate) mix: Mix,
    /// How many of each queue the complete steps hold.
    judged: BTreeMap<Kind, usize>,
    /// The same with the step under way.
    due: BTreeMap<Kind, usize>,
    /// Of the complete steps.
    pub(crate) observations: Observations,
    pub evidence: Option<Evidence>,
    pub(super) support: Support,
    pub end: Option<End>,
    /// It has its verdict, and goes on only to be told from a rival.
    pub is_contested: bool,
}

/// What the ranking still needs of an arm.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Nothing,
    /// Not even its verdict.
    Beaten,
    MoreQuestions,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    Verdict,
    /// It has no verdict of its own, but an arm that is worth mounting is shown to be better.
    Beaten,
    /// More questions would not mend it.
    Withheld,
    RepositoriesDisagree,
    OutOfQuestions,
}

impl Track {
    /// Each kind of `mix` has a queue that is not empty.
    pub fn new((model, arm, size): (&str, &str, Size), queues: BTreeMap<Kind, Vec<String>>, mix: Mix) -> Self {
        let none = BTreeMap::from_iter(mix.shares().map(|(kind, _)| (kind, 0)));
        Self {
            model: model.to_owned(),
            arm: arm.to_owned(),
            size,
            queues,
            mix,
            judged: none.clone(),
            due: none,
            observations: Observations::default(),
            evidence: None,
            support: Support::NONE,
            end: None,
            is_contested: false,
        }
    }

    /// The questions of the complete steps and of the one under way, by kind.
    pub fn due(&self) -> impl Iterator<Item = (Kind, &[String])> {
        self.due.iter().map(|(kind, count)| (*kind, &self.queues[kind][..*count]))
    }

    /// The number of questions in the complete steps.
    pub fn judged(&self) -> usize {
        self.judged.values().sum()
    }

    pub(crate) fn has_judged(&self, run: &RunResult) -> bool {
        self.judged.get(&run.kind).is_some_and(|count| self.queues[&run.kind][..*count].contains(&run.question))
    }

    /// How many questions of each kind the plan has.
    pub(crate) fn available(&self) -> BTreeMap<Kind, usize> {
        self.queues.iter().map(|(kind, queue)| (*kind, queue.len())).collect()
    }

    pub(super) fn unasked(&self) -> usize {
        self.judged.iter().map(|(kind, count)| self.queues[kind].len() - count).sum()
    }

    /// Deals out the next step. Each question goes to the kind that is furthest behind its part.
    pub(super) fn begin_step(&mut self) {
        let parts = self.parts();
        for _ in 0..SMALLEST_STEP.max(self.judged() / STEP_PART) {
            let open = self.due.iter_mut().filter(|(kind, count)| **count < self.queues[kind].len());
            let progress = |kind: &Kind, count: usize| {
                if count < FEWEST_OF_A_KIND {
                    count as f64 - FEWEST_OF_A_KIND as f64
                } else {
                    (count as f64 + 0.5) / parts[kind]
                }
            };
            let behind = open.min_by(|a, b| progress(a.0, *a.1).total_cmp(&progress(b.0, *b.1)));
            behind.into_iter().for_each(|(_, count)| *count += 1);
        }
    }

    /// Each kind's part of the questions, as the weakest claim needs them. Only complete steps bear on it.
    fn parts(&self) -> BTreeMap<Kind, f64> {
        let Some((evidence, claim)) = self.evidence.as_ref().zip(self.support.weakest).filter(|_| !self.is_contested)
        else {
            return self.mix.shares().collect();
        };
        let part = |kind: &KindEvidence| match claim.scope() {
            // A kind's spread grows with its bill, and so does its price. This narrows the interval most for the money.
            _ if claim.is_about_the_bill() => kind.share * kind.baseline.bill.sqrt(),
            Scope::Only(only) if only != kind.kind => 0.0,
            Scope::Only(_) | Scope::Mix => kind.share,
        };
        evidence.kinds.iter().map(|kind| (kind.kind, part(kind))).collect()
    }

    pub(super) fn end_step(&mut self, observations: Observations, rule: Rule) {
        self.judged = self.due.clone();
        self.evidence = Evidence::of(&observations, &self.mix, rule);
        self.observations = observations;
        self.support = self.sound_evidence().map_or(Support::NONE, Evidence::support);
    }

    fn sound_evidence(&self) -> Option<&Evidence> {
        self.evidence.as_ref().filter(|evidence| evidence.flaw(0).is_none())
    }

    pub fn as_contender(&self, recommendation: Recommendation) -> Contender<'_> {
        Contender { group: (&self.model, self.size), arm: &self.arm, evidence: self.sound_evidence(), recommendation }
    }

    pub(super) fn conclude(&mut self, recommendation: Recommendation, need: Need) {
        self.is_contested = need == Need::MoreQuestions && self.unasked() > 0;
        let evidence = self.evidence.as_ref();
        let surely_differ = evidence.and_then(|it| it.repositories.as_ref()).is_some_and(|it| it.surely_differ());
        let ends = [
            (recommendation != Recommendation::Inconclusive && !self.is_contested, End::Verdict),
            (need == Need::Beaten, End::Beaten),
            (evidence.is_some_and(|it| it.flaw(QUESTIONS_FOR_A_FLAW).is_some()), End::Withheld),
            (self.support.is_disputed && surely_differ, End::RepositoriesDisagree),
            (self.unasked() == 0, End::OutOfQuestions),
        ];
        self.end = ends.into_iter().find_map(|(applies, end)| applies.then_some(end));
    }
}
