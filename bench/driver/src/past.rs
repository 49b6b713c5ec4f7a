//! What earlier batches have left: which runs are made, and what they cost.

use std::collections::HashMap;
use std::path::Path;

use gvg_study::{Digest, Journal, Plan, Result, Results, RunId};

use crate::budget::{Experience, Spend};

#[derive(Default)]
pub struct Past {
    pub runs: HashMap<RunId, RunHistory>,
    pub experience: Experience,
}

#[derive(Default)]
pub struct RunHistory {
    /// The highest number that an attempt was given.
    pub attempts: u32,
    /// The last recorded attempt's number and, if it finished, what it saw.
    last: (u32, Option<Digest>),
    pub spent: Spend,
}

impl Past {
    pub fn read(plan: &Plan, folder: &Path) -> Result<Self> {
        let mut past = Self::default();
        let Journal(mut unrecorded) = Journal::read(folder)?;
        Results::scan(folder, |record| {
            unrecorded.remove(&(record.run.clone(), record.attempt));
            let spend = Spend::of(plan.model(&record.model), record.usage(), record.premium_requests);
            let seen = record.failure().is_none().then_some(record.seen);
            if seen.is_some() {
                past.experience.learn(&record.model, spend);
            }
            let history = past.charge(record.run, record.attempt, spend);
            if record.attempt >= history.last.0 {
                history.last = (record.attempt, seen);
            }
        })?;
        for ((run, attempt), trace) in unrecorded {
            // The call that was cut off is in no journal, so such an attempt costs at least the mean.
            let known = Spend::of(plan.model(&trace.model), trace.usage, None);
            past.charge(run, attempt, past.experience.mean(&trace.model).map_or(known, |mean| known.max(mean)));
        }
        Ok(past)
    }

    fn charge(&mut self, run: RunId, attempt: u32, spend: Spend) -> &mut RunHistory {
        let history = self.runs.entry(run).or_default();
        history.attempts = history.attempts.max(attempt);
        history.spent = history.spent.plus(spend);
        history
    }
}

impl RunHistory {
    /// What the run saw, if it is finished.
    pub fn seen(&self) -> Option<&Digest> {
        self.last.1.as_ref()
    }
}
