//! The one writer of a shard's results.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use gvg_session::Usage;

use super::claim::Claim;
use super::journal::{self, Event, Line};
use super::lines::Appender;
use super::transcript;
use crate::{Digest, FORMAT, OrProblem, Problem, Record, Result, RunId, Shard, Transcript, write_atomic};

/// Room for one long run's record and journal.
const RESERVE_PER_JOB: usize = 256 << 10;
const LARGEST_RESERVE: usize = 64 << 20;

pub struct Recorder {
    transcripts: PathBuf,
    /// Disk space that is given up when the disk is full, so that runs already paid for still fit.
    reserve: PathBuf,
    files: Mutex<Files>,
    fault: OnceLock<Problem>,
    _claim: Claim,
}

struct Files {
    records: Appender,
    journal: Appender,
}

impl Recorder {
    pub fn open(folder: &Path, shard: Shard, jobs: usize) -> Result<Self> {
        let transcripts = folder.join(transcript::FOLDER);
        // The folder hides itself, whatever the study's own .gitignore says.
        write_atomic(&transcripts.join(".gitignore"), "# Transcripts hold source code.\n*\n")?;
        let claim = Claim::take(&transcripts, shard)?;
        let reserve = transcripts.join(shard.label()).with_extension("reserve");
        fs::write(&reserve, incompressible(jobs.saturating_mul(RESERVE_PER_JOB).min(LARGEST_RESERVE)))
            .inspect_err(|_| drop(fs::remove_file(&reserve)))
            .or_problem("write", &reserve)?;

        let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.6fZ");
        let part = if shard == Shard::WHOLE { String::new() } else { format!("-{}", shard.label()) };
        let file = |extension| Appender::new(folder.join(format!("runs-{time}{part}.{extension}")));
        let files = Mutex::new(Files { records: file(super::RECORDS), journal: file(journal::EXTENSION) });
        Ok(Self { transcripts, reserve, files, fault: OnceLock::new(), _claim: claim })
    }

    /// The first write that failed. From then on no session should start, but those under way can
    /// still be recorded.
    pub fn fault(&self) -> Option<&Problem> {
        self.fault.get()
    }

    /// Notes that an attempt is about to spend.
    pub fn begin(&self, run: &RunId, attempt: u32, model: &str) {
        self.note(&mut self.files(), run, attempt, Event::Begin { model: model.to_owned() });
    }

    pub fn spend(&self, run: &RunId, attempt: u32, usage: Usage) {
        self.note(&mut self.files(), run, attempt, Event::Call(usage));
    }

    /// Returns once the record is on disk. It goes before the transcript, being what the money bought.
    pub fn end(&self, record: &Record, transcript: &Transcript) -> Result<()> {
        let text = serde_json::to_vec(record).expect("a record has string keys");
        let mut files = self.files();
        self.insist(&mut files.records, &text)?;
        self.note(&mut files, &record.run, record.attempt, Event::End { record: Digest::of_bytes(&text) });
        let handles = [&files.records, &files.journal].map(|file| (file.handle(), file.path.clone()));
        drop(files);
        for (handle, path) in handles {
            handle.and_then(|file| file.map_or(Ok(()), |file| file.sync_data())).or_problem("write", &path)?;
        }

        if self.fault().is_none() {
            let path = self.transcripts.join(transcript::file_name(record));
            let text = serde_json::to_vec_pretty(transcript).expect("a transcript has string keys");
            write_atomic(&path, text).unwrap_or_else(|problem| drop(self.fault.set(problem)));
        }
        Ok(())
    }

    fn files(&self) -> std::sync::MutexGuard<'_, Files> {
        self.files.lock().expect("no writer panics")
    }

    /// A line that cannot be written shows as the [`Recorder::fault`].
    fn note(&self, files: &mut Files, run: &RunId, attempt: u32, event: Event) {
        let line = serde_json::to_vec(&Line { format: FORMAT, run: run.clone(), attempt, event });
        drop(self.insist(&mut files.journal, &line.expect("a line has string keys")));
    }

    fn insist(&self, file: &mut Appender, text: &[u8]) -> Result<()> {
        file.append(text).or_problem("write", &file.path).or_else(|problem| {
            drop((self.fault.set(problem), fs::remove_file(&self.reserve)));
            file.append(text).or_problem("write", &file.path)
        })
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        drop(fs::remove_file(&self.reserve));
    }
}

/// Zeros would take no room on a file system that compresses.
fn incompressible(bytes: usize) -> Vec<u8> {
    let step = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(1), step).map(|state| (state >> 56) as u8).take(bytes).collect()
}
