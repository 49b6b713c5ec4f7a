//! The journal: each attempt as it begins, spends and ends.
//!
//! An attempt that is killed leaves no record, but its journal lines still charge it to the budget.
//! The end line holds the record's digest, by which an edited or deleted record shows.

use std::collections::BTreeMap;
use std::path::Path;

use gvg_session::Usage;
use serde::{Deserialize, Serialize};

use super::lines;
use crate::{Digest, Result, RunId};

pub(super) const EXTENSION: &str = "journal";

#[derive(Serialize, Deserialize)]
pub(super) struct Line {
    pub format: u32,
    pub run: RunId,
    pub attempt: u32,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum Event {
    Begin { model: String },
    Call(Usage),
    End { record: Digest },
}

/// Every attempt that was begun, by its run and number.
#[derive(Debug, Default)]
pub struct Journal(pub BTreeMap<(RunId, u32), Trace>);

#[derive(Debug, Default)]
pub struct Trace {
    pub model: String,
    /// Over the model calls that were answered.
    pub usage: Usage,
    /// The digest of its record's line, if it got that far.
    pub record: Option<Digest>,
}

impl Journal {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut journal = Self::default();
        for file in lines::files(folder, EXTENSION)? {
            lines::read(&file, "a line of the journal", |Line { run, attempt, event, .. }, _, _| {
                let trace = journal.0.entry((run, attempt)).or_default();
                match event {
                    Event::Begin { model } => trace.model = model,
                    Event::Call(usage) => trace.usage = trace.usage + usage,
                    Event::End { record } => trace.record = Some(record),
                }
            })?;
        }
        Ok(journal)
    }
}
