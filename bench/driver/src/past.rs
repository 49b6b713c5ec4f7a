//! What earlier batches have left: which runs are made, and what they cost.

use std::collections::HashMap;
use std::path::Path;

use gvg_session::Usage;
use gvg_study::{Digest, Journal, Plan, Result, Results, RunId, Versions};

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
    /// The last recorded attempt under each setup, so that undoing an edit brings its runs back.
    last: Vec<Last>,
    pub spent: Spend,
}

struct Last {
    setup: Digest,
    attempt: u32,
    /// Absent if it failed.
    seen: Option<Digest>,
    versions: Versions,
}

impl Past {
    pub fn read(plan: &Plan, folder: &Path) -> Result<Self> {
        let mut past = Self::default();
        let Journal(mut unrecorded) = Journal::read(folder)?;
        Results::scan(folder, |record| {
            let trace = unrecorded.remove(&(record.run.clone(), record.attempt));
            let spend = price(plan, &record.model, record.usage(), record.premium_requests);
            // The journal may know of calls that a broken session did not bring into its record.
            let journalled = trace
                .filter(|_| record.failure().is_some())
                .map(|it| price(plan, &it.model, it.usage, record.premium_requests));
            let spend = journalled.map_or(spend, |known| spend.max(known));
            let seen = record.failure().is_none().then_some(record.seen);
            if seen.is_some() {
                past.experience.learn(&record.model, spend);
            }
            let last = Last { setup: record.setup, attempt: record.attempt, seen, versions: record.versions };
            past.charge(record.run, record.attempt, spend).note(last);
        })?;
        for ((run, attempt), trace) in unrecorded {
            // The call that was cut off is in no journal, so such an attempt costs at least the mean.
            let known = price(plan, &trace.model, trace.usage, None);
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

/// A model that the plan no longer names, as after a renaming, is charged like its dearest.
fn price(plan: &Plan, model: &str, usage: Usage, premium_requests: Option<f64>) -> Spend {
    let models = plan.model(model).map_or(&plan.models[..], std::slice::from_ref);
    models.iter().map(|model| Spend::of(model, usage, premium_requests)).fold(Spend::default(), Spend::max)
}

impl RunHistory {
    fn note(&mut self, new: Last) {
        match self.last.iter_mut().find(|known| known.setup == new.setup) {
            Some(known) if known.attempt > new.attempt => {}
            Some(known) => *known = new,
            None => self.last.push(new),
        }
    }

    pub fn has_finished_with(&self, seen: &Digest) -> bool {
        self.last.iter().any(|last| last.seen.as_ref() == Some(seen))
    }

    /// The versions that finished this very `setup`, if any did.
    pub fn finished_as(&self, setup: &Digest) -> Option<&Versions> {
        self.last.iter().find(|last| last.setup == *setup && last.seen.is_some()).map(|last| &last.versions)
    }

    pub fn has_finished(&self) -> bool {
        self.last.iter().any(|last| last.seen.is_some())
    }

    pub fn has_failed(&self) -> bool {
        self.last.iter().any(|last| last.seen.is_none())
    }
}
