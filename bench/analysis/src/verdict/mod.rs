//! Whether to mount an arm, for one model and one size of repository.
//!
//! Each question gives an `observation`. At a mix of kinds these are `evidence`, which `guards` may reject and which the
//! `rule` judges. The other modules add the figures that stand beside a verdict.

mod bill;
mod break_even;
mod evidence;
mod guards;
mod monthly;
mod new_study;
mod observation;
mod repositories;
mod rivals;
mod rule;

use std::collections::BTreeMap;

use gvg_sandbox::Size;
use gvg_study::{ArmOnRepo, Mix, ServerFault};
use rayon::prelude::*;
use serde::Serialize;

use crate::sequence::{Stopping, Track};
use crate::{
    AccuracyEstimate, Actor, CellResult, Contender, Experiment, LeftOutReason, Pair, Ranking, RunResult, group_by,
};

pub use self::bill::{Bill, KindResult, Runaway};
pub use self::break_even::{BreakEven, Pays};
pub use self::evidence::Evidence;
pub(crate) use self::evidence::{KindEvidence, Scope};
pub use self::guards::HARDLY_EVER_RIGHT;
pub use self::monthly::{MonthlySaving, MonthlyWork, MonthlyWorth};
pub use self::new_study::{MOST_QUESTIONS, NewStudy};
pub(crate) use self::observation::CountedRun;
pub use self::observation::{BillUnit, Observation, Observations, Outcome};
pub use self::repositories::RepoAgreement;
pub use self::rule::{Recommendation, Rule, Ruling, Support};

#[derive(Debug, Serialize)]
pub struct Verdict {
    #[serde(flatten)]
    pub actor: Actor,
    pub arm: String,
    pub size: Size,
    /// There is none if it is `withheld`.
    #[serde(rename = "verdict")]
    pub recommendation: Option<Recommendation>,
    pub withheld: Option<WithheldReason>,
    /// Present if it is withheld because a server is not working.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server_fault: Option<ServerFault>,
    pub exploratory: bool,
    pub p_holm: Option<f64>,
    pub bill: Option<Bill>,
    /// At the mix.
    pub accuracy: AccuracyEstimate,
    /// The kinds of the mix.
    pub kinds: Vec<KindResult>,
    /// For an arm that is more accurate and dearer, in the bill's unit.
    pub price_of_right_answer: Option<f64>,
    pub break_even: Option<BreakEven>,
    pub runaway: Option<Runaway>,
    pub repositories: Option<RepoAgreement>,
    pub new_study: Option<NewStudy>,
    /// Present in a sequential design.
    pub stopping: Option<Stopping>,
    /// What alone keeps it inconclusive, if that is not its own intervals.
    #[serde(skip)]
    pub obstacle: Option<Obstacle>,
    /// Where its cells are among the analysis's, one for each kind of question.
    #[serde(skip)]
    pub cells: Vec<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WithheldReason {
    Scripted,
    ClosedBook,
    Descriptive,
    OutsideMix,
    NotWorking,
    Incomplete,
    /// A file of runs names them, but not what they cost and answered.
    ExcludedRuns,
    MostRunsHitLimit,
    BaselineHardlyRight,
    ServerUnused,
    NoCost,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    Repositories,
    /// The correction for the family's other verdicts.
    Family,
}

/// What one verdict rests on.
pub(crate) struct Grounds<'a> {
    cells: Vec<usize>,
    mix: Option<Mix>,
    track: Option<&'a Track>,
    evidence: Option<Evidence>,
    withheld: Option<WithheldReason>,
    server_fault: Option<&'a ServerFault>,
    support: Support,
}

pub(crate) fn grounds<'a>(cells: &[CellResult], pairs: &[Vec<Pair>], experiment: &'a Experiment) -> Vec<Grounds<'a>> {
    let judged = (0..cells.len()).filter(|&at| cells[at].kind.is_judged());
    let groups = group_by(judged, |&at| (&cells[at].comparison.actor, &cells[at].comparison.arm, cells[at].size));
    Vec::from_iter(groups.into_values()).into_par_iter().map(|own| Grounds::of(own, cells, pairs, experiment)).collect()
}

pub(crate) fn verdicts(grounds: &[Grounds], cells: &[CellResult], experiment: &Experiment) -> Vec<Verdict> {
    let rulings = rulings(grounds, grounds.iter().map(|it| it.support), experiment.method.rule());
    grounds.par_iter().zip(rulings).map(|(grounds, ruling)| Verdict::of(grounds, ruling, cells, experiment)).collect()
}

/// One for each actor and size that has several of the `verdicts`, which are those of the `grounds`.
pub(crate) fn rankings(grounds: &[Grounds], verdicts: &[Verdict], experiment: &Experiment) -> Vec<Ranking> {
    let family = Vec::from_iter(grounds.iter().zip(verdicts).filter(|(grounds, _)| grounds.is_in_family()));
    let actors = Vec::from_iter(family.iter().map(|(_, verdict)| verdict.actor.to_string()));
    let contenders = Vec::from_iter(family.iter().zip(&actors).map(|((grounds, verdict), actor)| Contender {
        group: (grounds.track.map_or(actor, |track| &track.model), verdict.size),
        arm: &verdict.arm,
        evidence: grounds.evidence.as_ref().filter(|_| verdict.recommendation.is_some()),
        recommendation: verdict.recommendation.unwrap_or(Recommendation::Inconclusive),
    }));
    let earlier_looks = experiment.sequence.as_ref().filter(|_| !experiment.explores_mix);
    let mut rivalry = earlier_looks.map(|sequence| sequence.rivalry.clone()).unwrap_or_default();
    rivalry.look(&contenders);
    let groups = group_by(0..family.len(), |&at| (&family[at].1.actor, family[at].1.size)).into_iter();
    let ranking = |((actor, _), own): ((&Actor, Size), Vec<usize>)| {
        let exploratory = own.iter().any(|&at| family[at].1.exploratory);
        let group = Vec::from_iter(own.into_iter().map(|at| contenders[at]));
        Ranking::of(actor, exploratory, &group, &rivalry, &experiment.method.baseline)
    };
    groups.filter_map(ranking).collect()
}

/// The verdicts again, from what `observe` makes of the pairs of each. There is none where it makes nothing.
pub(crate) fn recommend_again<'a>(
    grounds: &[Grounds],
    pairs: &'a [Vec<Pair<'a>>],
    rule: Rule,
    observe: impl Fn(Vec<&'a Pair<'a>>) -> Option<Observations> + Sync,
) -> Vec<Option<Recommendation>> {
    let again = |grounds: &Grounds| {
        let mix = grounds.mix.as_ref().filter(|_| grounds.withheld.is_none())?;
        let own = grounds.cells.iter().flat_map(|&at| &pairs[at]);
        let judged = own.filter(|pair| grounds.track.is_none_or(|track| track.has_judged(pair.any_run)));
        let evidence = Evidence::of(&observe(judged.collect())?, mix, rule)?;
        evidence.flaw(0).is_none().then(|| evidence.support())
    };
    let again: Vec<Option<Support>> = grounds.par_iter().map(again).collect();
    // A verdict that cannot be counted again keeps its p, so that its gap changes nothing in the others.
    let supports = again.iter().zip(grounds).map(|(again, grounds)| again.unwrap_or(grounds.support));
    let rulings = rulings(grounds, supports, rule).into_iter().zip(&again);
    rulings.map(|(ruling, again)| again.and(ruling).map(|ruling| ruling.recommendation)).collect()
}

/// There is none for a verdict that is withheld.
fn rulings(grounds: &[Grounds], supports: impl Iterator<Item = Support>, rule: Rule) -> Vec<Option<Ruling>> {
    let family = Vec::from_iter(supports.enumerate().filter(|(at, _)| grounds[*at].is_in_family()));
    let decided = rule.decide(&Vec::from_iter(family.iter().map(|(_, support)| *support)));
    let mut rulings = vec![None; grounds.len()];
    for ((at, _), ruling) in family.into_iter().zip(decided) {
        rulings[at] = grounds[at].withheld.is_none().then_some(ruling);
    }
    rulings
}

impl<'a> Grounds<'a> {
    fn of(mut own: Vec<usize>, cells: &[CellResult], pairs: &[Vec<Pair>], experiment: &'a Experiment) -> Self {
        own.sort_by_key(|&at| cells[at].kind);
        let (name, method) = (cells[own[0]].name(), &experiment.method);
        let track = experiment.sequence.as_ref().and_then(|it| it.track(&name.actor.model, &name.arm, name.size));
        let own_pairs = || own.iter().flat_map(|&at| &pairs[at]);
        let (questions, observations) = match track {
            Some(track) => (track.available(), track.observations.clone()),
            None => {
                let questions = BTreeMap::from_iter(own.iter().map(|&at| (cells[at].kind, pairs[at].len())));
                (questions, Observations::of(own_pairs()))
            }
        };
        let mix = Mix::in_force(method.mix.as_ref(), &questions);
        let evidence = mix.as_ref().and_then(|mix| Evidence::of(&observations, mix, method.rule()));
        let is_complete = match (track, experiment.plan) {
            // A track holds only steps that are complete.
            (Some(_), _) => true,
            (None, Some(_)) => own_pairs().flat_map(Pair::runs).all(|run| run.billed().is_some()),
            (None, None) => own.iter().all(|&at| cells[at].complete),
        };
        let is_hidden = |run: &RunResult| run.reason() == Some(LeftOutReason::Excluded) && run.billed().is_none();
        let is_stopped = |arm: &ArmOnRepo, run: &RunResult| {
            (&arm.model, &arm.arm, &arm.repo) == (&run.actor.model, &run.arm, &run.repo)
        };
        let mut stopped = experiment
            .stopped_arms
            .iter()
            .filter(|(arm, _)| own_pairs().flat_map(Pair::runs).any(|run| is_stopped(arm, run)));
        let server_fault = stopped.next().map(|(_, fault)| fault);
        let reasons = [
            (name.actor.scripted, WithheldReason::Scripted),
            (experiment.is_closed_book(&name.arm), WithheldReason::ClosedBook),
            (track.is_none() && own.iter().all(|&at| cells[at].descriptive), WithheldReason::Descriptive),
            (mix.is_none(), WithheldReason::OutsideMix),
            (server_fault.is_some(), WithheldReason::NotWorking),
            (own_pairs().flat_map(Pair::runs).any(is_hidden), WithheldReason::ExcludedRuns),
            (!is_complete || evidence.is_none(), WithheldReason::Incomplete),
        ];
        let withheld = reasons.into_iter().find_map(|(applies, why)| applies.then_some(why));
        let withheld = withheld.or_else(|| evidence.as_ref()?.flaw(0));
        let support = evidence.as_ref().filter(|_| withheld.is_none()).map_or(Support::NONE, Evidence::support);
        Self { cells: own, mix, track, evidence, withheld, server_fault, support }
    }

    /// The plan decides this, and no result does.
    fn is_in_family(&self) -> bool {
        use WithheldReason::{ClosedBook, Descriptive, OutsideMix, Scripted};
        !matches!(self.withheld, Some(Scripted | ClosedBook | Descriptive | OutsideMix))
    }
}

impl Verdict {
    fn of(grounds: &Grounds, ruling: Option<Ruling>, cells: &[CellResult], experiment: &Experiment) -> Self {
        let (name, evidence) = (cells[grounds.cells[0]].name(), grounds.evidence.as_ref());
        let recommendation = ruling.map(|ruling| ruling.recommendation);
        let judged = evidence.filter(|_| ruling.is_some());
        let open = judged.filter(|_| recommendation == Some(Recommendation::Inconclusive));
        let obstacle = match open.and(ruling) {
            Some(ruling) if ruling.passes_alone => Some(Obstacle::Family),
            Some(_) if grounds.support.is_disputed => Some(Obstacle::Repositories),
            _ => None,
        };
        let is_more_accurate = recommendation == Some(Recommendation::MoreAccurate);
        let unknown = || AccuracyEstimate::between(0, None, None, experiment.method.decision);
        Self {
            actor: name.actor,
            arm: name.arm,
            size: name.size,
            recommendation,
            withheld: grounds.withheld,
            server_fault: grounds.server_fault.cloned(),
            exploratory: experiment.explores_mix || grounds.cells.iter().any(|&at| cells[at].exploratory.is_some()),
            p_holm: ruling.map(|ruling| crate::comparison::rounded(ruling.p_holm)),
            bill: evidence.and_then(Evidence::bill),
            accuracy: evidence.map_or_else(unknown, Evidence::overall_accuracy),
            kinds: evidence.map(Evidence::kind_results).unwrap_or_default(),
            price_of_right_answer: judged.filter(|_| is_more_accurate).and_then(Evidence::price_of_right_answer),
            break_even: judged.and_then(BreakEven::of),
            runaway: judged.and_then(Evidence::runaway),
            repositories: judged.and_then(|evidence| evidence.repositories.clone()),
            new_study: open.filter(|_| obstacle != Some(Obstacle::Repositories)).and_then(Evidence::new_study),
            stopping: experiment.sequence.as_ref().zip(grounds.track).map(|(all, track)| all.stopping(track)),
            obstacle,
            cells: grounds.cells.clone(),
        }
    }
}
