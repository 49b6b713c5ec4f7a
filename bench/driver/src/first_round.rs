//! Holds a paid batch back until each of its models has worked in each arm.
//!
//! A round is a *first round* if it has a model and arm that have yet to finish a run. Other rounds wait for it.

use std::collections::HashSet;

use gvg_session::AgentKind;
use gvg_study::{Record, Run, Status};

use crate::attempt::Attempt;

/// The names of a model and an arm.
type Pair = [String; 2];

#[derive(Default)]
pub struct FirstRounds {
    working: HashSet<Pair>,
    /// The pairs whose first round has begun, and whose run in it has not ended.
    under_way: HashSet<Pair>,
    failures: Vec<ArmFailure>,
}

/// A model that did not work in an arm.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ArmFailure {
    pub model: String,
    pub arm: String,
    /// In the words of the provider, the agent or the server.
    pub message: String,
}

pub enum Clearance {
    Go,
    Wait,
    Stop(Vec<ArmFailure>),
}

impl FirstRounds {
    /// Notes a run that an earlier batch finished.
    pub fn note_earlier(&mut self, run: &Run, record: &Record) {
        self.working.extend(fault(record).is_none().then(|| pair(run)));
    }

    /// Moves each model's first round ahead of all other paid rounds, which keep their order.
    pub fn move_to_front(&self, rounds: &mut [Vec<Attempt>]) {
        let mut covered = HashSet::new();
        let free = rounds.iter().take_while(|round| round.iter().all(|it| !it.slot.run.is_paid())).count();
        let mut front = free;
        for index in free..rounds.len() {
            let before = covered.len();
            covered.extend(self.untried(rounds[index].iter().map(|attempt| &attempt.slot.run)));
            if covered.len() > before {
                rounds[front..=index].rotate_right(1);
                front += 1;
            }
        }
    }

    /// Whether a round of these `runs` may start. The first rounds of different models run side by side.
    pub fn clearance(&self, runs: &[Run]) -> Clearance {
        let untried = self.untried(runs.iter());
        let is_first = !untried.is_empty() && untried.is_disjoint(&self.under_way);
        match (self.under_way.is_empty(), self.failures.is_empty()) {
            (true, true) => Clearance::Go,
            (true, false) => Clearance::Stop(self.failures.clone()),
            (false, true) if is_first => Clearance::Go,
            (false, _) => Clearance::Wait,
        }
    }

    pub fn begin(&mut self, runs: &[Run]) {
        let untried = self.untried(runs.iter());
        self.under_way.extend(untried);
    }

    /// `record` is the last attempt at `run` in this batch.
    pub fn end(&mut self, run: &Run, record: &Record) {
        let Some(pair) = self.under_way.take(&pair(run)) else { return };
        match fault(record) {
            None => drop(self.working.insert(pair)),
            Some(message) => {
                let [model, arm] = pair;
                self.failures.push(ArmFailure { model, arm, message });
            }
        }
    }

    fn untried<'a, 'p: 'a>(&self, runs: impl Iterator<Item = &'a Run<'p>>) -> HashSet<Pair> {
        runs.filter(|run| run.is_paid()).map(pair).filter(|pair| !self.working.contains(pair)).collect()
    }
}

fn pair(run: &Run) -> Pair {
    [run.model.name.clone(), run.arm.name.clone()]
}

/// Why `record` does not show that its model works in its arm.
fn fault(record: &Record) -> Option<String> {
    match record.status {
        // Its arm is stopped, and the others go on.
        _ if record.server_fault.is_some() => None,
        Status::Limit { limit } if record.model_calls.is_empty() && record.agent != AgentKind::Scripted => {
            Some(format!("the session reached the limit `{limit}` before the model's first reply"))
        }
        _ => record.failure().map(|failure| failure.message),
    }
}
