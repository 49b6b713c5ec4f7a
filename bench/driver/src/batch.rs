//! The runs that one invocation has to make: those without a usable record.

use std::collections::HashMap;

use gvg_analysis::Sequence;
use gvg_study::{ArmOnRepo, AttemptState, Attempts, Model, Plan, Recorded, Run, Shard, StoppedArms};
use jiff::Timestamp;

use crate::attempt::Attempt;
use crate::budget::{self, CostHistory, Ledger, Spend};
use crate::first_round::FirstRounds;
use crate::repeats::{FinishedWork, Repeats};
use crate::server_check::ServerCheck;
use crate::{Preflight, schedule};

pub struct Batch<'a> {
    /// The attempts still to make, by round.
    pub(crate) rounds: Vec<Vec<Attempt<'a>>>,
    pub(crate) ledger: Ledger,
    pub(crate) first_rounds: FirstRounds,
    pub(crate) server_check: ServerCheck,
    /// Runs that already have a usable record.
    pub done: u64,
    /// Those, in any shard, that began without a committed seal.
    pub done_unsealed: u64,
    /// The runs of this batch that were finished once before.
    pub repeats: Repeats,
    /// Present in a sequential design, where a batch has only the runs that the steps so far call for.
    pub sequence: Option<Sequence>,
}

impl<'a> Batch<'a> {
    /// Selects the runs of `models` in `shard` that have no usable record in `recorded`. An arm that was stopped for its
    /// server has none, unless that was before the time when the user asked to `redo` it.
    pub fn select(
        plan: &'a Plan,
        models: &[Model],
        shard: Shard,
        preflight: &Preflight,
        recorded: Recorded,
        redo: Option<Timestamp>,
    ) -> Self {
        let attempts = Attempts::of(plan, recorded.records);
        let payments = attempts.payments(recorded.journal);
        let finished_work = FinishedWork::of(plan, &attempts, &payments);
        let mut stopped = attempts.stopped_arms();
        stopped.retain(|arm, fault| {
            redo.is_none_or(|asked| fault.until > asked) && models.iter().any(|it| it.name == arm.model)
        });
        let sequence = Sequence::of_records(plan, &attempts, &payments, &stopped);
        let mut earlier = Vec::new();
        let due = sequence.as_ref().map(|sequence| sequence.due_runs(plan));
        let indexes: HashMap<_, _> = attempts.planned.iter().zip(0..).map(|(run, index)| (&run.id, index)).collect();

        let (mut spent_on, mut spent_on_removed) = (vec![Spend::default(); indexes.len()], Spend::default());
        let (mut last_numbers, mut history) = (HashMap::new(), CostHistory::default());
        for payment in &payments {
            let spend = budget::charge(plan, &attempts, payment);
            let sum = payment.owner.map_or(&mut spent_on_removed, |index| &mut spent_on[index]);
            *sum = sum.plus(spend);
            let last = last_numbers.entry(&payment.run).or_insert(0);
            *last = payment.attempt.max(*last);
            if matches!(payment.state, AttemptState::Counted | AttemptState::Replaced) {
                history.add(&payment.model, spend);
            }
        }

        // Runs that the plan no longer has were paid for too.
        let mut spent = vec![spent_on_removed.times(1.0 / shard.count as f64); shard.count];
        let (mut runs, mut rounds, mut failed_before) = (vec![0; shard.count], Vec::new(), Vec::new());
        let (mut done, mut repeats) = (0, Repeats::default());
        let mut first_rounds = FirstRounds::default();
        // Rounds are dealt out from the whole schedule, so a run's shard never depends on what is done.
        let schedule = plan.models.iter().flat_map(|model| schedule::rounds(plan, model));
        for (round, owner) in schedule.zip((0..shard.count).cycle()) {
            let (mut pending, mut has_failed) = (Vec::new(), false);
            for slot in round {
                let index: usize = indexes[&slot.run.id()];
                let planned = &attempts.planned[index];
                runs[owner] += u64::from(slot.run.is_budgeted());
                spent[owner] = spent[owner].plus(spent_on[index]);
                if models.iter().all(|model| model.name != slot.run.model.name) {
                    continue;
                }
                let preview = preflight.preview(&slot.run);
                let is_known = !preflight.lacks_cli(slot.run.model);
                let usable =
                    planned.finished().filter(|it| !is_known || preview.seen(&it.setup, planned.run.task) == it.seen);
                if let Some(record) = usable {
                    first_rounds.note_earlier(&slot.run, record);
                    earlier.push(record);
                    done += u64::from(owner == shard.index);
                }
                let is_due = due.as_ref().is_none_or(|due| due.has(&slot.run));
                if usable.is_some()
                    || owner != shard.index
                    || !is_due
                    || stopped.contains_key(&ArmOnRepo::of_run(&slot.run))
                {
                    continue;
                }
                repeats.extend(finished_work.repeated_by(planned, index, &preview.versions));
                has_failed |=
                    planned.attempts.last().is_some_and(|it| !it.record.is_finished() && !it.record.was_stopped());
                let number = last_numbers.get(&planned.id).map_or(1, |last: &u32| last.saturating_add(1));
                pending.push(Attempt { slot, number, preview });
            }
            if has_failed { &mut failed_before } else { &mut rounds }.extend((!pending.is_empty()).then_some(pending));
        }
        first_rounds.move_to_front(&mut rounds);
        // Rounds with failures go last, the least tried first. Otherwise runs that always fail would halt every resume
        // before the others.
        failed_before.sort_by_key(|round: &Vec<Attempt>| round.iter().map(|attempt| attempt.number).max());
        rounds.append(&mut failed_before);
        let ledger = Ledger::new(budget::room(&plan.ceiling(), &runs, &spent, shard.index), history);
        let done_unsealed = earlier.iter().filter(|record| record.seal.is_none()).count() as u64;
        Self {
            done_unsealed,
            rounds,
            ledger,
            first_rounds,
            server_check: ServerCheck::new(earlier, stopped),
            done,
            repeats,
            sequence,
        }
    }

    pub fn stopped_arms(&self) -> &StoppedArms {
        &self.server_check.stopped
    }

    /// The runs still to make, in the order in which they start.
    pub fn pending(&self) -> impl Iterator<Item = Run<'a>> {
        self.rounds.iter().flatten().map(|attempt| attempt.slot.run)
    }
}
