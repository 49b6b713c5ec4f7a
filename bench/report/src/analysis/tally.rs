//! What became of every run.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Experiment;
use super::pairs::Fate;
use crate::run::{Actor, Answer, Reason};

/// One actor's runs in one arm. Each is either used or left out.
#[derive(Debug, Serialize)]
pub(crate) struct Tally {
    #[serde(flatten)]
    pub actor: Actor,
    pub arm: String,
    pub used: usize,
    pub left_out: BTreeMap<Reason, usize>,
    pub failed_attempts: usize,
    /// Used runs that a limit stopped.
    pub censored: usize,
    /// Used runs of which it is known whether they called the graph.
    pub graph_use_known: usize,
    pub never_called_graph: usize,
}

pub(super) fn tallies(experiment: &Experiment, fates: &[Fate]) -> Vec<Tally> {
    let runs = fates.iter().map(|&(run, fate)| (&run.actor, &run.arm, run.failed_attempts, fate));
    let strays = experiment.strays.iter().map(|(actor, arm)| (actor, arm, 0, Err(Reason::NotInPlan)));
    let mut tallies = BTreeMap::new();
    for (actor, arm, failed_attempts, fate) in runs.chain(strays) {
        let tally = tallies.entry((actor, arm)).or_insert_with(|| Tally::new(actor, arm));
        tally.failed_attempts += failed_attempts;
        match fate {
            Ok(run) => {
                tally.used += 1;
                tally.censored += usize::from(run.answer == Answer::Censored);
                tally.graph_use_known += usize::from(run.called_graph().is_some());
                tally.never_called_graph += usize::from(run.called_graph() == Some(false));
            }
            Err(reason) => *tally.left_out.entry(reason).or_default() += 1,
        }
    }
    tallies.into_values().collect()
}

impl Tally {
    fn new(actor: &Actor, arm: &str) -> Self {
        Self {
            actor: actor.clone(),
            arm: arm.to_owned(),
            used: 0,
            left_out: BTreeMap::new(),
            failed_attempts: 0,
            censored: 0,
            graph_use_known: 0,
            never_called_graph: 0,
        }
    }
}
