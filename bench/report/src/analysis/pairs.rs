//! Runs sorted into pairs: one question's runs in an arm, beside its runs in the baseline.

use std::collections::{BTreeSet, HashSet};

use gvg_stats::median;

use crate::group::group;
use crate::run::{Measures, Reason, Run};

/// One question's runs in one arm.
#[derive(Default)]
pub(crate) struct Side<'a>(pub Vec<&'a Run>);

impl<'a> Side<'a> {
    pub fn finished(&self) -> impl Iterator<Item = &'a Measures> {
        self.0.iter().filter_map(|run| run.result.as_ref().ok())
    }

    /// The median over the repetitions that have this figure.
    pub fn median(&self, figure: impl Fn(&Measures) -> Option<u64>) -> Option<f64> {
        median(self.finished().filter_map(figure).map(|value| value as f64))
    }

    pub fn cost(&self) -> Option<f64> {
        self.median(|run| Some(run.cost))
    }
}

pub(crate) struct Pair<'a> {
    /// Any run of the question, for what they all share: actor, repository, size and kind.
    pub about: &'a Run,
    pub arm_name: &'a str,
    pub arm: Side<'a>,
    pub baseline: Side<'a>,
}

impl<'a> Pair<'a> {
    pub fn runs(&self) -> impl Iterator<Item = &'a Run> {
        self.arm.0.iter().chain(&self.baseline.0).copied()
    }

    /// Whether both sides have a finished run. Only whole pairs are compared, so both arms face the same questions.
    pub fn is_whole(&self) -> bool {
        self.arm.finished().next().is_some() && self.baseline.finished().next().is_some()
    }

    /// The median cost in the arm and in the baseline.
    pub fn costs(&self) -> Option<(f64, f64)> {
        comparable(self.arm.cost(), self.baseline.cost())
    }

    /// The first call's prompt tokens, arm minus baseline.
    pub fn overhead(&self) -> Option<f64> {
        Some(self.arm.median(|run| run.first_call_prompt)? - self.baseline.median(|run| run.first_call_prompt)?)
    }
}

/// A cost of 0 measures nothing, and gives no ratio.
pub(super) fn comparable(arm: Option<f64>, baseline: Option<f64>) -> Option<(f64, f64)> {
    arm.zip(baseline).filter(|&(arm, baseline)| arm > 0.0 && baseline > 0.0)
}

/// Pairs each question with every arm that appears for its actor and size, even if one side is empty.
pub(crate) fn pairs<'a>(runs: &'a [Run], baseline: &str) -> Vec<Pair<'a>> {
    let mut pairs = Vec::new();
    for runs in group(runs, |run| (&run.actor, run.size)).into_values() {
        let arms: BTreeSet<&str> = runs.iter().map(|run| run.arm.as_str()).filter(|arm| *arm != baseline).collect();
        for runs in group(runs, |run| (run.kind, &run.repo, &run.question)).into_values() {
            let side = |arm: &str| Side(runs.iter().copied().filter(|run| run.arm == arm).collect());
            let pair = |&arm_name| Pair { about: runs[0], arm_name, arm: side(arm_name), baseline: side(baseline) };
            pairs.extend(arms.iter().map(pair));
        }
    }
    pairs
}

/// A run, with its measures if it is in a whole pair, or else the reason why it is not.
pub(super) type Fate<'a> = (&'a Run, Result<&'a Measures, Reason>);

pub(super) fn fates<'a>(runs: &'a [Run], pairs: &[Pair<'a>]) -> Vec<Fate<'a>> {
    let key = |run: &'a Run| (&run.actor, &run.repo, &run.question, &run.arm);
    let whole = pairs.iter().filter(|pair| pair.is_whole());
    let paired: HashSet<_> = whole.flat_map(|pair| [pair.arm.0[0], pair.baseline.0[0]]).map(key).collect();
    let fate = |run: &'a Run| match &run.result {
        Ok(measures) if paired.contains(&key(run)) => Ok(measures),
        Ok(_) => Err(Reason::Unpaired),
        Err(reason) => Err(*reason),
    };
    runs.iter().map(|run| (run, fate(run))).collect()
}
