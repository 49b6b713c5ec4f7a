//! The sequential design: questions are asked in steps, and each verdict stops at the first step that settles it.
//! With several arms, one that is worth mounting goes on while that may tell it from a rival, and a beaten one stops.
//!
//! A step is judged only when all of its runs have finished, and the next one depends on nothing else. So the stopping
//! point is a function of the plan's order and the records, whatever the jobs, kills and budgets. `track` is one
//! verdict's state, and `replay` feeds the steps from a plan's records.

mod replay;
mod track;

use gvg_sandbox::Size;
use serde::Serialize;

use crate::{Contender, Observations, Recommendation, Rivalry, Rule, Ruling, RunResult};

pub use self::replay::DueRuns;
use self::track::Need;
pub use self::track::{End, Track};

#[derive(Debug)]
pub struct Sequence {
    /// One for each verdict of the family. They take their steps side by side.
    pub tracks: Vec<Track>,
    /// In the order of `tracks`.
    pub rulings: Vec<Ruling>,
    pub rivalry: Rivalry,
}

/// Where one verdict of a sequential design stands.
#[derive(Debug, Serialize)]
pub struct Stopping {
    /// In complete steps, on which the verdict rests.
    pub questions: usize,
    /// Further ones that the plan has.
    pub unasked: usize,
    /// There is none while the study can go on.
    pub end: Option<End>,
    /// It has its verdict, and goes on only for the ranking.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_contested: bool,
    /// How many more would settle it, if it went on as it began.
    pub further_questions: Option<usize>,
    /// What one question has cost in both arms, times those. It is in the bill's unit.
    pub further_cost: Option<f64>,
}

impl Sequence {
    /// Takes steps for as long as `observe` can complete them. It gets the tracks that are open, and gives for each the
    /// observations of all its due questions.
    pub fn follow(
        mut tracks: Vec<Track>,
        rule: Rule,
        mut observe: impl FnMut(&[&mut Track]) -> Option<Vec<Observations>>,
    ) -> Self {
        let decide = |tracks: &[Track]| rule.decide(&Vec::from_iter(tracks.iter().map(|track| track.support)));
        let mut rivalry = Rivalry::default();
        loop {
            let mut open = Vec::from_iter(tracks.iter_mut().filter(|track| track.end.is_none()));
            open.iter_mut().for_each(|track| track.begin_step());
            let observed = if open.is_empty() { None } else { observe(&open) };
            let Some(observed) = observed else { return Self { rulings: decide(&tracks), tracks, rivalry } };
            open.into_iter().zip(observed).for_each(|(track, observations)| track.end_step(observations, rule));
            let rulings = decide(&tracks);
            let family =
                Vec::from_iter(tracks.iter().zip(&rulings).map(|(it, ruling)| it.as_contender(ruling.recommendation)));
            rivalry.look(&family);
            let needs = Vec::from_iter((0..tracks.len()).map(|at| need(at, &tracks, &family, &rivalry, rule)));
            for ((track, ruling), need) in tracks.iter_mut().zip(rulings).zip(needs) {
                if track.end.is_none() {
                    track.conclude(ruling.recommendation, need);
                }
            }
        }
    }

    pub fn has_ended(&self) -> bool {
        self.tracks.iter().all(|track| track.end.is_some())
    }

    /// Whether `run` could bear on a verdict, but lies in no complete step.
    pub fn has_left_aside(&self, run: &RunResult) -> bool {
        let own = self.track(&run.actor.model, &run.arm, run.size);
        let alike = self.tracks.iter().filter(|track| track.model == run.actor.model && track.size == run.size);
        let tracks = own.map_or_else(|| Vec::from_iter(alike), |own| vec![own]);
        run.kind.is_judged() && !tracks.is_empty() && !tracks.iter().any(|track| track.has_judged(run))
    }

    pub(crate) fn track(&self, model: &str, arm: &str, size: Size) -> Option<&Track> {
        self.tracks.iter().find(|track| (&*track.model, &*track.arm, track.size) == (model, arm, size))
    }

    pub fn stopping(&self, track: &Track) -> Stopping {
        let questions = track.judged();
        let open = track
            .evidence
            .as_ref()
            .filter(|evidence| track.end.is_none() && !track.is_contested && evidence.flaw(0).is_none());
        let size = open.and_then(|evidence| evidence.likely_size(self.tracks.len()));
        let further_questions = size.map(|size| size.saturating_sub(questions).max(1));
        let spent: f64 = track.observations.questions.iter().map(|it| it.arm.bill + it.baseline.bill).sum();
        let further_cost = further_questions.map(|further| spent * further as f64 / questions as f64);
        Stopping {
            questions,
            unasked: track.unasked(),
            end: track.end,
            is_contested: track.is_contested,
            further_questions,
            further_cost,
        }
    }
}

/// What the ranking needs of the track `at`. Each of `tracks` is in the `family`, at its own place.
fn need(at: usize, tracks: &[Track], family: &[Contender], rivalry: &Rivalry, rule: Rule) -> Need {
    let (own, arm) = (&tracks[at], &family[at]);
    let betters = |arm| rivalry.betters(arm, family, rule.alpha);
    let may_be_best = |arm| betters(arm).is_empty() && arm.recommendation != Recommendation::DoNotMount;
    let is_undecided = |(track, rival): (&Track, _)| {
        let has_more = track.end.is_none() || track.judged() > own.judged();
        let may_separate = |(a, b)| rivalry.may_separate([a, b], own.judged() + own.unasked());
        arm.is_rival_of(rival)
            && has_more
            && may_be_best(rival)
            && arm.evidence.zip(rival.evidence).is_some_and(may_separate)
    };
    if betters(arm).into_iter().any(Contender::is_favoured) {
        Need::Beaten
    } else if own.end.is_none() && arm.is_favoured() && may_be_best(arm) && tracks.iter().zip(family).any(is_undecided)
    {
        Need::MoreQuestions
    } else {
        Need::Nothing
    }
}
