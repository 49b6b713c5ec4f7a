//! Works through a batch, several sessions at a time, until it is done or must halt.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::future::OptionFuture;
use gvg_base::Problem;
use gvg_session::{Failure, FailureKind};
use gvg_study::{Budget, Measure, Record, Recorder, Run, SealRef, Status, StoppedArms};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, sleep_until};

use crate::attempt::Attempt;
use crate::budget::{Admission, AttemptPayer, SharedLedger, Spend};
use crate::cache_check::CacheCheck;
use crate::first_round::{Clearance, FirstRounds};
use crate::server_check::ServerCheck;
use crate::{Agents, ArmFailure, Batch, PreparedArms};

/// This many failures in a row mean that something is down, and the rest would fail too.
const FAILURES_IN_A_ROW: u32 = 8;
/// Doubles with each further attempt at a run.
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const BACKUP_CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// What the sessions of a batch need.
pub struct BatchRunner<'a> {
    pub agents: &'a Agents,
    pub arms: &'a PreparedArms,
    pub recorder: Arc<Recorder>,
    /// Absent if the runs are exploratory.
    pub seal: Option<SealRef>,
    pub jobs: usize,
}

#[derive(Debug, Default)]
pub struct Summary {
    /// Runs that ended with an answer or at a limit.
    pub finished: u64,
    /// Runs whose last attempt failed.
    pub failed: u64,
    /// Runs whose session the budget, Ctrl-C or a cleared cache stopped.
    pub stopped: u64,
    /// The arms whose server is not working, including those that an earlier batch stopped.
    pub stopped_arms: StoppedArms,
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
    FirstRound(Vec<ArmFailure>),
    /// So many `calls` of the model could have read from its provider's cache, and none did.
    NoCaching {
        model: String,
        calls: usize,
    },
    /// A checkout in the cache is no longer whole.
    FilesChanged,
    /// Results cannot be written, or a repository cannot be embedded.
    Problem(Problem),
}

/// Receives a batch's progress.
pub trait Observer: Sync {
    /// Called once the record `last` is on disk.
    fn recorded(&self, last: &Record, summary: &Summary);

    /// Called when the record `last` has shown that a server is not working.
    fn stopped_arm(&self, last: &Record);

    /// Called while the repository of `run` is embedded, with `done` of `all` fragments finished.
    fn embedding(&self, run: &Run, done: usize, all: usize);
}

/// One batch under way. Its sessions are driven by one task, which holds `state` across no `await`.
struct RunningBatch<'a> {
    runner: &'a BatchRunner<'a>,
    state: RefCell<State>,
    /// `changed` also signals the end of an attempt, and a halt.
    ledger: Arc<SharedLedger>,
    /// The pairs of tree and arm that have been embedded.
    embedded: Mutex<HashSet<crate::arms::Key>>,
    observer: &'a dyn Observer,
}

struct State {
    summary: Summary,
    first_rounds: FirstRounds,
    cache_check: CacheCheck,
    server_check: ServerCheck,
    failures_in_a_row: u32,
    /// After a provider has failed a whole attempt, no session starts until then.
    paused_until: Instant,
}

impl BatchRunner<'_> {
    /// Makes the batch's runs. Once `interrupt` completes, no further session starts.
    pub async fn run(&self, batch: Batch<'_>, interrupt: impl Future<Output = ()>, observer: &dyn Observer) -> Summary {
        let state = State {
            summary: Summary::default(),
            first_rounds: batch.first_rounds,
            cache_check: CacheCheck::default(),
            server_check: batch.server_check,
            failures_in_a_row: 0,
            paused_until: Instant::now(),
        };
        let ledger = Arc::new(SharedLedger::new(batch.ledger));
        let running =
            RunningBatch { runner: self, state: RefCell::new(state), ledger, embedded: Mutex::default(), observer };
        let rounds = batch.rounds.into_iter().map(|round| running.without_stopped_arms(round));
        let admitted = futures::stream::iter(rounds.filter(|round| !round.is_empty()))
            .take_while(|round| running.admit(round.iter().map(|it| it.slot.run).collect()));
        let listen = async {
            interrupt.await;
            running.halt(Halt::Interrupted);
            std::future::pending().await
        };
        tokio::select! {
            biased;
            () = listen => {}
            () = self.keep_backups() => {}
            () = admitted.for_each_concurrent(self.jobs, |round| running.round(round)) => {}
        }
        let ledger = running.ledger.lock();
        let State { summary, server_check, .. } = running.state.into_inner();
        Summary { excess: ledger.excess(), spent: ledger.spent, stopped_arms: server_check.stopped, ..summary }
    }

    /// Rewrites the backups if they are removed. The sessions may all be waiting, and so writing nothing.
    async fn keep_backups(&self) {
        loop {
            let were_gone = !self.recorder.has_backups();
            // Give whatever removes them time to finish.
            sleep(BACKUP_CHECK_INTERVAL).await;
            if were_gone {
                self.recorder.renew_backups();
            }
        }
    }
}

impl RunningBatch<'_> {
    fn without_stopped_arms<'r>(&self, mut round: Vec<Attempt<'r>>) -> Vec<Attempt<'r>> {
        round.retain(|attempt| !self.state.borrow().server_check.has_stopped(&attempt.slot.run));
        round
    }

    /// Waits until the first rounds are over and the budget has room for a whole round. Returns false if the batch is
    /// over instead.
    async fn admit(&self, runs: Vec<Run<'_>>) -> bool {
        loop {
            let changed = self.ledger.changed.notified();
            if self.is_halted() {
                return false;
            }
            match self.try_to_admit(&runs) {
                Ok(true) => return true,
                Ok(false) => changed.await,
                Err(reason) => self.halt(reason),
            }
        }
    }

    /// Returns false if the round must wait.
    fn try_to_admit(&self, runs: &[Run]) -> Result<bool, Halt> {
        let mut state = self.state.borrow_mut();
        match state.first_rounds.clearance(runs) {
            Clearance::Go => {}
            Clearance::Wait => return Ok(false),
            Clearance::Stop(failures) => return Err(Halt::FirstRound(failures)),
        }
        let model = runs[0].model;
        if let Some(calls) = state.cache_check.misses(model) {
            return Err(Halt::NoCaching { model: model.name.clone(), calls });
        }
        let admission = self.ledger.lock().admit(runs);
        match admission {
            Admission::Granted => {
                state.first_rounds.begin(runs);
                Ok(true)
            }
            Admission::Wait => Ok(false),
            Admission::Refused(measure) => Err(Halt::Budget(measure)),
        }
    }

    async fn round(&self, attempts: Vec<Attempt<'_>>) {
        // Embedding a repository may take long, and a round's runs must follow each other closely.
        for run in attempts.iter().map(|attempt| &attempt.slot.run).filter(|run| run.arm.embeddings().is_some()) {
            tokio::select! {
                biased;
                () = self.halted() => {}
                () = self.embed(run) => {}
            }
        }
        for attempt in attempts {
            self.run_with_retries(attempt).await;
        }
    }

    /// Embedding sends source code out and costs money, so it waits until the budget admits a run that needs it.
    async fn embed(&self, run: &Run<'_>) {
        let mut embedded = self.embedded.lock().await;
        if self.is_halted() || !embedded.insert(crate::arms::key(run.task, run.arm)) {
            return;
        }
        let payer = AttemptPayer::begin(&self.ledger, &self.runner.recorder, run, 0);
        let (context, observer) = (&self.runner.arms.of(run).context, self.observer);
        if let Err(problem) = context.embed(run.arm, &payer, &|done, all| observer.embedding(run, done, all)).await {
            self.halt(payer.refusal().map_or(Halt::Problem(problem), Halt::Budget));
        }
    }

    /// Attempts one run until it ends well, or trying again is pointless.
    async fn run_with_retries(&self, mut attempt: Attempt<'_>) {
        let run = attempt.slot.run;
        for tries in 1.. {
            let Some(record) = self.attempt(&attempt).await else { return };
            self.note_failure(&record, tries);
            let is_retryable = record.failure().is_some_and(|failure| {
                matches!(
                    failure.kind,
                    FailureKind::Unavailable | FailureKind::Protocol | FailureKind::Tool | FailureKind::Environment
                )
            });
            let again = is_retryable
                && record.server_fault.is_none()
                && tries < run.plan.attempts
                && !self.is_halted()
                && self.ledger.lock().readmit(&run);
            let State { summary, first_rounds, cache_check, .. } = &mut *self.state.borrow_mut();
            cache_check.add(run.model, &record);
            summary.finished += u64::from(record.is_finished());
            summary.stopped += u64::from(record.was_stopped());
            summary.failed += u64::from(!record.is_finished() && !record.was_stopped() && !again);
            summary.spent = self.ledger.lock().spent;
            self.observer.recorded(&record, summary);
            if !again {
                first_rounds.end(&run, &record);
                self.ledger.changed.notify_waiters();
                return;
            }
            attempt.number += 1;
        }
    }

    /// Makes the attempt and stores its record. Returns `None` if the batch has halted, or the arm was stopped.
    async fn attempt(&self, attempt: &Attempt<'_>) -> Option<Record> {
        let paused_until = self.state.borrow().paused_until;
        sleep_until(paused_until).await;
        let run = &attempt.slot.run;
        let _turn = OptionFuture::from(self.runner.arms.of(run).servers.turn.as_ref().map(Mutex::lock)).await;
        if self.state.borrow().server_check.has_stopped(run) {
            self.ledger.lock().settle(run, None);
            self.ledger.changed.notify_waiters();
            return None;
        }
        if !self.is_halted() && !self.runner.arms.of(run).files_are_intact().await {
            self.halt(Halt::FilesChanged);
        }
        let exhausted = self.ledger.lock().exhausted().filter(|_| run.is_budgeted());
        exhausted.inspect(|&measure| self.halt(Halt::Budget(measure)));
        if self.is_halted() {
            return None;
        }
        let recorder = Arc::clone(&self.runner.recorder);
        let payer = AttemptPayer::begin(&self.ledger, &recorder, run, attempt.number);
        if self.is_halted() {
            return None;
        }
        let (mut record, transcript) = attempt.make(self.runner, &payer).await;
        if self.state.borrow_mut().server_check.examine(&mut record, &transcript, &attempt.preview.servers) {
            self.observer.stopped_arm(&record);
        }
        payer.refusal().inspect(|&measure| self.halt(Halt::Budget(measure)));
        let store = move || recorder.end(&record, &transcript).map(|()| record);
        let stored = tokio::task::spawn_blocking(store).await.expect("storing does not panic");
        let record = stored.map_err(|problem| self.halt(Halt::Problem(problem))).ok()?;
        let cost = payer.end(&record);
        self.ledger.lock().settle(run, record.is_finished().then_some(cost));
        self.ledger.changed.notify_waiters();
        Some(record)
    }

    /// Halts the batch, or slows it down, if `record` shows a reason to.
    fn note_failure(&self, record: &Record, tries: u32) {
        if record.was_stopped() {
            let has_lost_files = matches!(record.status, Status::Invalid { .. });
            return if has_lost_files {
                self.halt(Halt::FilesChanged)
            };
        }
        let mut state = self.state.borrow_mut();
        let Some(failure) = record.failure() else {
            state.failures_in_a_row = 0;
            return;
        };
        state.failures_in_a_row += 1;
        state.summary.last_failure = Some(failure.clone());
        if failure.kind == FailureKind::Unavailable {
            state.paused_until = state.paused_until.max(Instant::now() + FIRST_BACKOFF * 2_u32.pow(tries - 1));
        }
        let reason = match failure.kind {
            FailureKind::Credentials => Halt::Credentials,
            _ if state.failures_in_a_row >= FAILURES_IN_A_ROW => Halt::Failures,
            _ => return,
        };
        drop(state);
        self.halt(reason);
    }

    async fn halted(&self) {
        loop {
            let changed = self.ledger.changed.notified();
            if self.state.borrow().summary.halt.is_some() {
                return;
            }
            changed.await;
        }
    }

    fn is_halted(&self) -> bool {
        if let Some(problem) = self.runner.recorder.fault() {
            self.halt(Halt::Problem(problem.clone()));
        }
        self.state.borrow().summary.halt.is_some()
    }

    /// Keeps the first reason, except that a `Problem` replaces any, and any replaces the recoverable `FilesChanged`.
    fn halt(&self, reason: Halt) {
        let halt = &mut self.state.borrow_mut().summary.halt;
        if halt.as_ref().is_none_or(|first| *first == Halt::FilesChanged) || matches!(reason, Halt::Problem(_)) {
            *halt = Some(reason);
        }
        self.ledger.changed.notify_waiters();
    }
}
