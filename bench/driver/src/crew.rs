//! Works through a batch, several sessions at a time, until it is done or must halt.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use gvg_session::{Failure, FailureKind};
use gvg_study::{Budget, Measure, Problem, Record, Recorder, Run, Stamp};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

use crate::attempt::Attempt;
use crate::budget::{Admission, Ledger, Spend};
use crate::{Agents, Batch, Workshop};

/// This many failures in a row mean that something is down, and the rest would fail too.
const FAILURES_IN_A_ROW: u32 = 8;
/// Doubles with each further attempt at a run.
const FIRST_BACKOFF: Duration = Duration::from_millis(500);

/// What the sessions of a batch need.
pub struct Crew<'a> {
    pub agents: &'a Agents,
    pub workshop: &'a Workshop,
    pub recorder: Arc<Recorder>,
    /// Absent if the runs are exploratory.
    pub stamp: Option<Stamp>,
    pub jobs: usize,
}

#[derive(Debug, Default)]
pub struct Summary {
    /// Runs that ended with an answer or at a limit.
    pub finished: u64,
    /// Runs whose last attempt failed.
    pub failed: u64,
    pub last_failure: Option<Failure>,
    /// What this batch spent.
    pub spent: Spend,
    /// What it spent beyond the budget.
    pub excess: Budget,
    pub halt: Option<Halt>,
}

/// Why a batch ended before its last run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Halt {
    Budget(Measure),
    Interrupted,
    Credentials,
    Failures,
    Storage(Problem),
}

/// One batch under way. Its sessions are driven by one task, which holds `state` across no `await`.
struct Shift<'a, F> {
    crew: &'a Crew<'a>,
    state: RefCell<State>,
    /// Rings when an attempt ends or the batch halts.
    bell: Notify,
    observe: F,
}

struct State {
    ledger: Ledger,
    summary: Summary,
    failures_in_a_row: u32,
    /// After a provider has failed a whole attempt, no session starts until then.
    rest_until: Instant,
}

impl Crew<'_> {
    /// Makes the batch's runs. Once `interrupt` completes, no further session starts. `observe` is
    /// told the totals whenever a record is on disk.
    pub async fn run(
        &self,
        batch: Batch<'_>,
        interrupt: impl Future<Output = ()>,
        observe: impl Fn(&Record, &Summary),
    ) -> Summary {
        let state = State {
            ledger: batch.ledger,
            summary: Summary::default(),
            failures_in_a_row: 0,
            rest_until: Instant::now(),
        };
        let shift = Shift { crew: self, state: RefCell::new(state), bell: Notify::new(), observe };
        let admitted = futures::stream::iter(batch.rounds)
            .take_while(|round| shift.admit(round.iter().map(|it| it.slot.run).collect()));
        let listen = async {
            interrupt.await;
            shift.halt(Halt::Interrupted);
            std::future::pending().await
        };
        tokio::select! {
            () = admitted.for_each_concurrent(self.jobs, |round| shift.round(round)) => {}
            () = listen => {}
        }
        let State { ledger, summary, .. } = shift.state.into_inner();
        Summary { excess: ledger.excess(), ..summary }
    }
}

impl<F: Fn(&Record, &Summary)> Shift<'_, F> {
    /// Waits until the budget has room for a whole round. If it never will, the batch is over.
    async fn admit(&self, runs: Vec<Run<'_>>) -> bool {
        loop {
            let bell = self.bell.notified();
            if self.is_halted() {
                return false;
            }
            let admission = self.state.borrow_mut().ledger.admit(&runs);
            match admission {
                Admission::Granted => return true,
                Admission::Wait => bell.await,
                Admission::Refused(measure) => self.halt(Halt::Budget(measure)),
            }
        }
    }

    async fn round(&self, attempts: Vec<Attempt<'_>>) {
        for attempt in attempts {
            self.pursue(attempt).await;
        }
    }

    /// Attempts one run until it ends well, or trying again is pointless.
    async fn pursue(&self, mut attempt: Attempt<'_>) {
        let run = attempt.slot.run;
        for tries in 1.. {
            let Some(record) = self.attempt(&attempt).await else { return };
            self.settle(&run, &record, tries);
            let may_pass = record.failure().is_some_and(|failure| {
                matches!(failure.kind, FailureKind::Unavailable | FailureKind::Protocol | FailureKind::Tool)
            });
            let is_wanted = may_pass && tries < run.plan.attempts && !self.is_halted();
            let State { ledger, summary, .. } = &mut *self.state.borrow_mut();
            let again = is_wanted && ledger.readmit(&run);
            summary.finished += u64::from(record.failure().is_none());
            summary.failed += u64::from(record.failure().is_some() && !again);
            (self.observe)(&record, summary);
            if !again {
                return;
            }
            attempt.number += 1;
        }
    }

    /// The attempt's record, once it is on disk. There is none if the batch has halted.
    async fn attempt(&self, attempt: &Attempt<'_>) -> Option<Record> {
        let rest_until = self.state.borrow().rest_until;
        sleep_until(rest_until).await;
        if self.is_halted() {
            return None;
        }
        let run = &attempt.slot.run;
        let recorder = Arc::clone(&self.crew.recorder);
        recorder.begin(&run.id(), attempt.number, &run.model.name);
        if self.is_halted() {
            return None;
        }
        let (record, transcript) = attempt.make(self.crew).await;
        let store = move || recorder.end(&record, &transcript).map(|()| record);
        let stored = tokio::task::spawn_blocking(store).await.expect("storing does not panic");
        stored.map_err(|problem| self.halt(Halt::Storage(problem))).ok()
    }

    fn settle(&self, run: &Run, record: &Record, tries: u32) {
        self.bell.notify_waiters();
        let spend = Spend::of(run.model, record.usage(), record.premium_requests);
        let mut state = self.state.borrow_mut();
        state.ledger.settle(run, spend, record.failure().is_none());
        state.summary.spent = state.summary.spent.plus(spend);
        let Some(failure) = record.failure() else {
            state.failures_in_a_row = 0;
            return;
        };
        state.failures_in_a_row += 1;
        state.summary.last_failure = Some(failure.clone());
        if failure.kind == FailureKind::Unavailable {
            state.rest_until = state.rest_until.max(Instant::now() + FIRST_BACKOFF * 2_u32.pow(tries - 1));
        }
        let reason = match failure.kind {
            FailureKind::Credentials => Halt::Credentials,
            _ if state.failures_in_a_row >= FAILURES_IN_A_ROW => Halt::Failures,
            _ => return,
        };
        drop(state);
        self.halt(reason);
    }

    fn is_halted(&self) -> bool {
        if let Some(problem) = self.crew.recorder.fault() {
            self.halt(Halt::Storage(problem.clone()));
        }
        self.state.borrow().summary.halt.is_some()
    }

    /// The first reason stands, but trouble with the disk must be heard.
    fn halt(&self, reason: Halt) {
        let halt = &mut self.state.borrow_mut().summary.halt;
        if halt.is_none() || matches!(reason, Halt::Storage(_)) {
            *halt = Some(reason);
        }
        self.bell.notify_waiters();
    }
}
