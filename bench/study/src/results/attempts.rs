//! Which of a run's attempts counts: the last that was made as the plan asks for it today.

use std::collections::BTreeMap;

use crate::{Digest, Record, RunId};

/// Each run's attempts, oldest first.
pub struct Attempts<R>(pub BTreeMap<RunId, Vec<R>>);

impl<R: AsRef<Record>> Attempts<R> {
    pub fn of(records: impl IntoIterator<Item = R>) -> Self {
        let mut runs = BTreeMap::<_, Vec<R>>::new();
        records.into_iter().for_each(|record| runs.entry(record.as_ref().run.clone()).or_default().push(record));
        runs.values_mut().for_each(|attempts| attempts.sort_by_key(|record| record.as_ref().attempt));
        Self(runs)
    }

    /// Takes out the attempts at `run` that had this `setup`. The last of them counts, also if it failed.
    /// The others answered another question, and stay.
    pub fn claim(&mut self, run: &RunId, setup: &Digest) -> Vec<R> {
        let Some(all) = self.0.get_mut(run) else { return Vec::new() };
        all.extract_if(.., |record| record.as_ref().setup == *setup).collect()
    }
}
