//! One invocation's share of a plan: the runs that have no usable record yet.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use futures::StreamExt;
use gvg_session::{Failure, FailureKind};
use gvg_study::{Model, Plan, Problem, Record, Recorder, Result, Results, Run, RunId};

use crate::attempt::{Attempt, Briefing};
use crate::budget::Ledger;
use crate::{Agents, Workshop, schedule};

/// This many failures in a row mean that something is down, and the rest would fail too.
const FAILURES_IN_A_ROW: u32 = 8;

pub struct Batch<'a> {
    workshop: &'a Workshop,
    /// What is left of each round.
    rounds: Vec<Vec<Attempt<'a>>>,
    ledger: Ledger,
    /// Runs that already have a usable record.
    pub done: u64,
    /// Runs that are made again because what they saw has changed.
    pub outdated: u64,
}

#[derive(Debug, Default)]
pub struct Summary {
    /// Runs that ended with an answer or at a limit.
    pub finished: u64,
    /// Runs whose last attempt failed.
    pub failed: u64,
    pub last_failure: Option<Failure>,
    /// What this batch spent.
    pub token_equiv: u64,
    pub halt: Option<Halt>,
}

/// Why a batch ended before its last run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Halt {
    Budget,
    Interrupted,
    Credentials,
    Failures,
    Storage(Problem),
}

/// What the sessions of a batch share. They run on one task and hold it across no `await`.
struct Shared {
    ledger: Ledger,
    summary: Summary,
    failures_in_a_row: u32,
}

struct Crew<'a, F> {
    workshop: &'a Workshop,
    agents: &'a Agents,
    recorder: Arc<Recorder>,
    shared: RefCell<Shared>,
    observe: F,
}

impl<'a> Batch<'a> {
    /// Starts each arm's tools once, to prove that they work and to learn what a session sees.
    pub async fn prepare(
        plan: &'a Plan,
        models: &'a [Model],
        workshop: &'a Workshop,
        earlier: &Results,
    ) -> Result<Self> {
        let records = || earlier.records.iter().map(|stored| &stored.record);
        let mut latest: HashMap<&RunId, &Record> = HashMap::new();
        for record in records() {
            let known = latest.entry(&record.run).or_insert(record);
            if record.attempt > known.attempt {
                *known = record;
            }
        }

        let ledger = Ledger::new(plan.budget.clone(), records());
        let mut batch = Self { workshop, rounds: Vec::new(), ledger, done: 0, outdated: 0 };
        let mut briefings = HashMap::new();
        for round in models.iter().flat_map(|model| schedule::rounds(plan, model)) {
            let mut attempts = Vec::new();
            for slot in round {
                let run = &slot.run;
                let briefing = match briefings.entry((&run.question.repo.name, &run.arm.name)) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(Arc::new(Briefing::rehearse(workshop, run).await?)),
                };
                let last = latest.get(&run.id());
                match last.filter(|record| record.failure().is_none()) {
                    Some(record) if record.seen == briefing.seen(run) => {
                        batch.done += 1;
                        continue;
                    }
                    Some(_) => batch.outdated += 1,
                    None => {}
                }
                let number = last.map_or(1, |record| record.attempt.saturating_add(1));
                attempts.push(Attempt { slot, number, briefing: Arc::clone(briefing) });
            }
            if !attempts.is_empty() {
                batch.rounds.push(attempts);
            }
        }
        Ok(batch)
    }

    /// The runs still to make, in the order in which they start.
    pub fn pending(&self) -> impl Iterator<Item = Run<'a>> {
        self.rounds.iter().flatten().map(|attempt| attempt.slot.run)
    }

    /// Makes the runs, `jobs` at a time. Once `interrupt` completes, no further session starts.
    /// `observe` is told the totals whenever a record is on disk.
    pub async fn run(
        self,
        agents: &Agents,
        recorder: Recorder,
        jobs: usize,
        interrupt: impl Future<Output = ()>,
        observe: impl Fn(&Record, &Summary),
    ) -> Summary {
        let shared = RefCell::new(Shared { ledger: self.ledger, summary: Summary::default(), failures_in_a_row: 0 });
        let crew = Crew { workshop: self.workshop, agents, recorder: Arc::new(recorder), shared, observe };
        let work = futures::stream::iter(self.rounds).for_each_concurrent(jobs, |round| crew.round(round));
        let listen = async {
            interrupt.await;
            crew.halt(Halt::Interrupted);
            std::future::pending().await
        };
        tokio::select! {
            () = work => {}
            () = listen => {}
        }
        crew.shared.into_inner().summary
    }
}

impl<F: Fn(&Record, &Summary)> Crew<'_, F> {
    async fn round(&self, attempts: Vec<Attempt<'_>>) {
        if !self.admit(attempts.len() as u64) {
            return;
        }
        for attempt in attempts {
            // A round that the budget admitted is paid for, and half of one is of no use.
            if self.shared.borrow().summary.halt.as_ref().is_some_and(|halt| *halt != Halt::Budget) {
                return;
            }
            self.pursue(attempt).await;
        }
    }

    /// Attempts one run until it ends well, or trying again is pointless.
    async fn pursue(&self, mut attempt: Attempt<'_>) {
        let run = attempt.slot.run;
        for tries in 1.. {
            let (record, transcript) = attempt.make(self.agents.of(run.model), self.workshop).await;
            let recorder = Arc::clone(&self.recorder);
            let store = move || recorder.append(&record, &transcript).map(|()| record);
            let record = match tokio::task::spawn_blocking(store).await.expect("storing does not panic") {
                Ok(record) => record,
                Err(problem) => return self.halt(Halt::Storage(problem)),
            };
            self.settle(&record);
            let may_pass = record.failure().is_some_and(|failure| {
                matches!(failure.kind, FailureKind::Unavailable | FailureKind::Protocol | FailureKind::Tool)
            });
            let again = may_pass && tries < run.plan.attempts && self.admit(1);
            let summary = &mut self.shared.borrow_mut().summary;
            summary.finished += u64::from(record.failure().is_none());
            summary.failed += u64::from(record.failure().is_some() && !again);
            (self.observe)(&record, summary);
            if !again {
                return;
            }
            attempt.number += 1;
        }
    }

    fn admit(&self, attempts: u64) -> bool {
        let Shared { ledger, summary, .. } = &mut *self.shared.borrow_mut();
        if summary.halt.is_none() && !ledger.admit(attempts) {
            summary.halt = Some(Halt::Budget);
        }
        summary.halt.is_none()
    }

    fn settle(&self, record: &Record) {
        let halt = {
            let Shared { ledger, summary, failures_in_a_row } = &mut *self.shared.borrow_mut();
            ledger.settle(record);
            summary.token_equiv = summary.token_equiv.saturating_add(record.token_equiv);
            let Some(failure) = record.failure() else {
                *failures_in_a_row = 0;
                return;
            };
            *failures_in_a_row += 1;
            summary.last_failure = Some(failure.clone());
            match failure.kind {
                FailureKind::Credentials => Halt::Credentials,
                _ if *failures_in_a_row >= FAILURES_IN_A_ROW => Halt::Failures,
                _ => return,
            }
        };
        self.halt(halt);
    }

    /// The first reason stands, unless it is the budget, which lets admitted rounds go on.
    fn halt(&self, reason: Halt) {
        let halt = &mut self.shared.borrow_mut().summary.halt;
        if matches!(halt, None | Some(Halt::Budget)) || matches!(reason, Halt::Storage(_)) {
            *halt = Some(reason);
        }
    }
}
