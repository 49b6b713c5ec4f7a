//! `results/<plan>/`: run records, the `journal` of attempts with its `chain`, and each `transcript`.
//!
//! The `recorder` holds a `shard_lock` and writes each `log` through an `appender` and a `backup`. Each batch appends
//! to its own files, so a line torn by a crash is always a file's last, and no stored byte ever changes. `lines` reads
//! them, `attempts` matches records to runs, and `charges` and `payments` add up the cost. A repeated line counts once.

mod appender;
mod attempts;
mod backup;
mod chain;
mod charges;
mod journal;
mod lines;
mod log;
mod payments;
mod recorder;
mod server_fault;
mod shard_lock;
mod transcript;
mod unscored;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::study::files_in;

pub use attempts::{Attempts, PlannedRun};
pub use charges::{Charges, Paid};
pub(crate) use journal::JournalLine;
pub use journal::{Event, Journal};
pub(crate) use lines::Versioned;
pub use payments::{AttemptState, Payment};
pub use recorder::{Recorded, Recorder};
pub use server_fault::{ArmOnRepo, ServerFault, ServerReplies, ServerSymptom, StoppedArms};
pub use unscored::UnscoredSession;

use gvg_base::{Digest, Result};

use self::lines::{FileEnding, Line};
use crate::{Record, RunId};

#[derive(Debug, Default)]
pub struct Results {
    /// Every attempt, in the order of files and lines.
    pub records: Vec<StoredRecord>,
    /// Files whose last line was cut off while it was written. Its run counts as not run.
    pub torn: Vec<PathBuf>,
    known: HashSet<Digest>,
    copies: usize,
}

#[derive(Debug, Clone)]
pub struct StoredRecord {
    pub record: Record,
    pub file: PathBuf,
    pub line: usize,
    /// The digest of the line as stored.
    pub digest: Digest,
}

impl Results {
    /// Reads a plan's results folder. One that does not exist yet holds no records.
    pub fn read(folder: &Path) -> Result<Self> {
        let mut results = Self::default();
        results.read_folder(folder)?;
        Ok(results)
    }

    /// Hands each record of a folder to `visit`, holding only a few at a time.
    pub fn scan(folder: &Path, mut visit: impl FnMut(Record)) -> Result<()> {
        for file in files_in(folder, StoredRecord::EXTENSION)? {
            StoredRecord::read(&file, |stored, _| visit(stored.record))?;
        }
        Ok(())
    }

    /// Counts torn lines and duplicate copies too.
    pub fn lines_read(&self) -> usize {
        self.records.len() + self.torn.len() + self.copies
    }

    pub fn read_folder(&mut self, folder: &Path) -> Result<()> {
        files_in(folder, StoredRecord::EXTENSION)?.iter().try_for_each(|file| self.read_file(file))
    }

    pub fn read_file(&mut self, file: &Path) -> Result<()> {
        let ending = StoredRecord::read(file, |stored, _| {
            if self.known.insert(stored.digest.clone()) { self.records.push(stored) } else { self.copies += 1 }
        })?;
        self.torn.extend((ending == FileEnding::Torn).then(|| file.to_owned()));
        Ok(())
    }
}

impl Line for StoredRecord {
    const EXTENSION: &str = "jsonl";
    type Identity = (RunId, u32);

    fn identity(&self) -> Self::Identity {
        (self.record.run.clone(), self.record.attempt)
    }

    fn read(file: &Path, mut visit: impl FnMut(Self, &[u8])) -> Result<FileEnding> {
        lines::read(file, "a run record", |record: Record, line, text| {
            visit(
                Self { record: record.migrated(), file: file.to_owned(), line, digest: Digest::of_bytes(text) },
                text,
            );
        })
    }
}
