//! The tested comparisons, and the descriptive ones beside them.

use gvg_session::Kind;
use gvg_stats::{Scale, holm, median, median_interval, signed_rank};
use gvg_study::{Doubt, Size, Test};
use serde::Serialize;

use super::comparison::Comparison;
use super::pairs::Pair;
use super::{Experiment, Method};
use crate::group::group;
use crate::run::{Actor, Reason};

/// One actor, size and kind: an arm against the baseline.
#[derive(Debug, Serialize)]
pub(crate) struct Cell {
    #[serde(flatten)]
    pub comparison: Comparison,
    pub size: Size,
    pub kind: Kind,
    pub ci_low: Option<f64>,
    pub ci_high: Option<f64>,
    pub p: Option<f64>,
    pub p_holm: Option<f64>,
    /// False where the cell is so large that `p` is the normal approximation.
    pub p_exact: bool,
    /// As in [`Overhead`], over this cell's questions.
    pub overhead: Option<f64>,
    /// Every question has a ratio and, under a plan, every scheduled run has finished.
    pub complete: bool,
    /// The plan leaves it out of the family, so it has no p.
    pub descriptive: bool,
    /// Why it is not confirmatory, if it is not.
    pub exploratory: Option<Doubt>,
}

/// All cells, ordered by their names. All but descriptive ones are one family, where one not yet run counts as p = 1.
pub(super) fn cells(pairs: &[Pair], experiment: &Experiment) -> Vec<Cell> {
    let groups = group(pairs, |pair| {
        (&pair.about.actor, pair.about.size.to_string(), pair.about.kind.to_string(), pair.arm_name)
    });
    let mut cells: Vec<Cell> = groups.values().map(|pairs| Cell::of(pairs, experiment)).collect();
    let family = Vec::from_iter(cells.iter_mut().filter(|cell| !cell.descriptive));
    let adjusted = holm(&Vec::from_iter(family.iter().map(|cell| cell.p.unwrap_or(1.0))));
    for (cell, p_holm) in family.into_iter().zip(adjusted) {
        cell.p_holm = cell.p.and(Some(p_holm));
    }
    cells
}

impl Cell {
    pub(super) fn is(&self, planned: &gvg_study::Cell) -> bool {
        (&self.comparison.actor, self.size, self.kind, &self.comparison.arm)
            == (&Actor::of(planned.agent, &planned.model), planned.size, planned.kind, &planned.arm)
    }

    fn of(pairs: &[&Pair], Experiment { plan, method, doubts, .. }: &Experiment) -> Self {
        let costs: Vec<_> = pairs.iter().filter_map(|pair| pair.costs()).collect();
        let ratios: Vec<f64> = costs.iter().map(|(arm, baseline)| arm / baseline).collect();
        let interval = median_interval(&ratios, method.confidence);
        let scale = match method.test {
            Test::LogRatio => Scale::LogRatio,
            Test::Difference => Scale::Difference,
        };
        let test = signed_rank(&costs, scale);
        let is_complete = |pair: &&Pair| {
            let mut gaps = pair.arm.0.iter().chain(&pair.baseline.0).filter_map(|run| run.result.as_ref().err());
            match plan {
                None => pair.costs().is_some(),
                Some(_) => gaps.all(|why| *why == Reason::Excluded) && (pair.costs().is_some() || !pair.is_whole()),
            }
        };
        let mut cell = Self {
            comparison: Comparison::of(pairs, method),
            size: pairs[0].about.size,
            kind: pairs[0].about.kind,
            ci_low: interval.map(|interval| interval.low),
            ci_high: interval.map(|interval| interval.high),
            p: (!costs.is_empty()).then_some(test.p),
            p_holm: None,
            p_exact: test.exact,
            overhead: median(pairs.iter().filter_map(|pair| pair.overhead())),
            complete: pairs.iter().all(is_complete),
            descriptive: false,
            exploratory: Some(Doubt::NoPlan),
        };
        if let Some(plan) = plan {
            cell.descriptive = plan.analysis.descriptive.iter().any(|planned| cell.is(planned));
            cell.p = cell.p.filter(|_| !cell.descriptive);
            cell.exploratory = doubts.iter().find(|(planned, _)| cell.is(planned)).map(|(_, doubt)| *doubt);
        }
        cell
    }
}

/// One actor, repository and kind. It describes, and is not tested.
#[derive(Debug, Serialize)]
pub(crate) struct RepoRow {
    #[serde(flatten)]
    pub comparison: Comparison,
    pub repo: String,
    pub size: Size,
    pub kind: Kind,
}

pub(super) fn repositories(pairs: &[Pair], method: &Method) -> Vec<RepoRow> {
    let whole = pairs.iter().filter(|pair| pair.is_whole());
    group(whole, |pair| (&pair.about.actor, pair.arm_name, pair.about.size, &pair.about.repo, pair.about.kind))
        .into_iter()
        .map(|((_, _, size, repo, kind), pairs)| RepoRow {
            comparison: Comparison::of(&pairs, method),
            repo: repo.clone(),
            size,
            kind,
        })
        .collect()
}

/// What an arm's tools and rule add to the prompt before any of them is used.
#[derive(Debug, Serialize)]
pub(crate) struct Overhead {
    #[serde(flatten)]
    pub actor: Actor,
    pub arm: String,
    pub size: Size,
    pub questions: usize,
    /// The median over questions of the first call's prompt tokens, arm minus baseline.
    pub tokens: f64,
}

pub(super) fn overhead(pairs: &[Pair]) -> Vec<Overhead> {
    group(pairs, |pair| (&pair.about.actor, pair.arm_name, pair.about.size))
        .into_iter()
        .filter_map(|((actor, arm, size), pairs)| {
            let added: Vec<f64> = pairs.iter().filter_map(|pair| pair.overhead()).collect();
            Some(Overhead {
                actor: actor.clone(),
                arm: arm.to_owned(),
                size,
                questions: added.len(),
                tokens: median(added)?,
            })
        })
        .collect()
}
