//! Matches records to a plan's runs. Batches, reports, seals and `gvg verify` all use this.
//!
//! A record counts for a run if the run would have gone the same way. So the names of the model, the task and the arm
//! may have changed, and so may a limit that the session did not reach.

use std::collections::{BTreeMap, HashMap};

use gvg_base::Digest;
use gvg_session::Limits;
use rayon::prelude::*;

use super::{Journal, Payment, StoredRecord};
use crate::format::LimitRecovery;
use crate::{Plan, Record, Run, RunId, ServerFault, StoppedArms};

pub struct Attempts<'a> {
    /// In the order of [`Plan::runs`].
    pub planned: Vec<PlannedRun<'a>>,
    /// Records that answer what the plan no longer asks.
    pub unplanned: Vec<StoredRecord>,
}

pub struct PlannedRun<'a> {
    pub run: Run<'a>,
    pub id: RunId,
    /// The run's id before a rename, if it finished under that id at a limit that has changed since.
    pub former_id: Option<RunId>,
    setup: Digest,
    /// The attempt that counts comes last: the newest finished one, or else the newest. Records carry today's names.
    pub attempts: Vec<StoredRecord>,
}

type RecordsById = BTreeMap<RunId, Vec<StoredRecord>>;

impl<'a> Attempts<'a> {
    pub fn of(plan: &'a Plan, records: Vec<StoredRecord>) -> Self {
        let planned =
            |run: Run<'a>| PlannedRun { run, id: run.id(), former_id: None, setup: run.setup(), attempts: Vec::new() };
        let mut planned: Vec<_> = Vec::from_iter(plan.runs()).into_par_iter().map(planned).collect();
        let mut left = RecordsById::new();
        records.into_iter().for_each(|stored| left.entry(stored.record.run.clone()).or_default().push(stored));
        let mut recovery = LimitRecovery::default();
        for run in &mut planned {
            let Some(own) = left.get_mut(&run.id) else { continue };
            let changed = own.iter_mut().filter(|stored| stored.record.setup != run.setup);
            changed.for_each(|stored| recovery.fill_in(&mut stored.record, &run.run));
            run.adopt(own);
        }
        adopt_renamed(plan, &mut planned, &mut left);
        ServerFault::set_aside(planned.iter_mut().flat_map(|run| &mut run.attempts).map(|stored| &mut stored.record));
        planned.iter_mut().for_each(PlannedRun::put_in_order);
        Self { planned, unplanned: left.into_values().flatten().collect() }
    }

    /// All records, planned or not.
    pub fn records(&self) -> impl Iterator<Item = &StoredRecord> {
        self.planned.iter().flat_map(|run| &run.attempts).chain(&self.unplanned)
    }

    pub fn stopped_arms(&self) -> StoppedArms {
        ServerFault::stopped_arms(self.planned.iter().flat_map(|run| &run.attempts).map(|stored| &stored.record))
    }

    /// Each payment's owner is its place in [`Self::planned`].
    pub fn payments(&self, journal: Journal) -> Vec<Payment> {
        Payment::all(self.planned.iter().map(|run| (&run.id, &run.attempts[..])), &self.unplanned, journal)
    }
}

/// Gives each run without a finished attempt the records of one other id, if they match it after a rename.
fn adopt_renamed(plan: &Plan, planned: &mut [PlannedRun], left: &mut RecordsById) {
    let (mut ids_by_setup, mut old_settings) = (HashMap::<_, Vec<RunId>>::new(), Vec::new());
    for record in left.values().flatten().map(|stored| &stored.record).filter(|record| record.is_finished()) {
        ids_by_setup.entry((record.setup.clone(), record.repetition)).or_default().push(record.run.clone());
        let settings = (record.arm.clone(), record.limits.unwrap_or(plan.limits));
        if !old_settings.contains(&settings) {
            old_settings.push(settings);
        }
    }
    for run in planned.iter_mut().filter(|run| run.finished().is_none()) {
        let setups = old_settings.iter().map(|(arm, limits)| (run.run.setup_with(arm, *limits), run.run.repetition));
        let ids = Vec::from_iter(setups.filter_map(|setup| ids_by_setup.get(&setup)).flatten());
        let finished = |id: &RunId| left[id].iter().map(|stored| &stored.record).filter(|record| record.is_finished());
        run.former_id = ids.iter().find(|id| finished(id).next().is_some()).map(|&id| id.clone());
        let fitting = ids.iter().find(|id| finished(id).any(|record| run.accepts(record)));
        if let Some(records) = fitting.and_then(|id| left.get_mut(id)) {
            run.former_id = None;
            run.adopt(records);
        }
    }
}

impl PlannedRun<'_> {
    /// The attempt that counts, if it finished.
    pub fn finished(&self) -> Option<&Record> {
        self.attempts.iter().map(|stored| &stored.record).rfind(|record| record.is_finished())
    }

    fn accepts(&self, record: &Record) -> bool {
        // A model may get a new address or a new name. With both it is another model: local servers accept any `id`.
        let model = self.run.model;
        if record.model != model.name && record.endpoint.is_some() && record.endpoint != model.endpoint() {
            return false;
        }
        if model.own_max_output_tokens.zip(record.max_output_tokens).is_some_and(|(now, then)| now != then) {
            return false;
        }
        let now = self.run.limits();
        let then: Limits = record.limits.unwrap_or(now);
        let is_alike = || self.run.setup_with(&record.arm, then) == record.setup;
        record.setup == self.setup || (is_alike() && (!record.is_finished() || record.is_unaffected(then, now)))
    }

    fn adopt(&mut self, records: &mut Vec<StoredRecord>) {
        let Run { model, task, arm, .. } = self.run;
        for mut stored in Vec::from_iter(records.extract_if(.., |stored| self.accepts(&stored.record))) {
            let record = &mut stored.record;
            record.model.clone_from(&model.name);
            task.id().clone_into(&mut record.question);
            record.arm.clone_from(&arm.name);
            record.repo.name.clone_from(&task.repo().name);
            (record.repo.size, record.kind) = (task.repo().size, task.kind());
            self.attempts.push(stored);
        }
    }

    /// An attempt with exactly today's setup beats a newer one, so that undoing an edit brings its runs back.
    fn put_in_order(&mut self) {
        let rank = |record: &Record| (record.is_finished(), record.setup == self.setup, record.attempt);
        self.attempts.sort_by_key(|stored| rank(&stored.record));
    }
}
