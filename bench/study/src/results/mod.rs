//! `results/<plan>/`: run records, the journal of attempts, and transcripts.
//!
//! Each batch appends to files of its own. So a line torn by a crash is always the last of its
//! file, and no stored byte ever has to be changed.

mod attempts;
mod claim;
mod journal;
mod lines;
mod recorder;
mod transcript;

use std::path::{Path, PathBuf};

pub use attempts::Attempts;
pub use journal::{Journal, Trace};
pub(crate) use lines::Versioned;
pub use recorder::Recorder;

use crate::{Digest, Record, Result};

const RECORDS: &str = "jsonl";

#[derive(Debug, Default)]
pub struct Results {
    /// Every attempt, in the order of files and lines.
    pub records: Vec<StoredRecord>,
    /// Files whose last line was cut off while it was written. Its run counts as not run.
    pub torn: Vec<PathBuf>,
}

#[derive(Debug)]
pub struct StoredRecord {
    pub record: Record,
    pub file: PathBuf,
    pub line: usize,
    /// Of the line as it stands.
    pub digest: Digest,
}

impl Results {
    /// Reads a plan's results folder. One that does not exist yet holds no records.
    pub fn read(folder: &Path) -> Result<Self> {
        let mut results = Self::default();
        lines::files(folder, RECORDS)?.iter().try_for_each(|file| results.read_file(file))?;
        Ok(results)
    }

    /// Hands each record of a folder to `visit`, holding only a few at a time.
    pub fn scan(folder: &Path, mut visit: impl FnMut(Record)) -> Result<()> {
        for file in lines::files(folder, RECORDS)? {
            lines::read(&file, "a run record", |record, _, _| visit(record))?;
        }
        Ok(())
    }

    /// Adds the records of one file.
    pub fn read_file(&mut self, file: &Path) -> Result<()> {
        let ending = lines::read(file, "a run record", |record, line, text| {
            self.records.push(StoredRecord { record, file: file.to_owned(), line, digest: Digest::of_bytes(text) });
        })?;
        self.torn.extend((ending == lines::Ending::Torn).then(|| file.to_owned()));
        Ok(())
    }

    /// The attempts that ended with an answer or at a limit.
    pub(crate) fn finished(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().map(|stored| &stored.record).filter(|record| record.failure().is_none())
    }
}

impl AsRef<Record> for StoredRecord {
    fn as_ref(&self) -> &Record {
        &self.record
    }
}
