//! `results/<plan>/`: run records in JSON Lines, and transcripts beside them.
//!
//! Each batch appends to a file of its own. So a line torn by a crash is always the last of its
//! file, and no stored byte ever has to be changed.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::Deserialize;

use crate::{FORMAT, OrProblem, Problem, Record, Result, Transcript, write_atomic};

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
}

impl Results {
    /// Reads a plan's results folder. One that does not exist yet holds no records.
    pub fn read(folder: &Path) -> Result<Self> {
        let mut results = Self::default();
        let entries = match fs::read_dir(folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(results),
            entries => entries.and_then(Iterator::collect::<io::Result<Vec<_>>>).or_problem("read", folder)?,
        };
        let mut files: Vec<_> = entries.iter().map(fs::DirEntry::path).collect();
        files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
        files.sort();
        for file in &files {
            results.read_file(file)?;
        }
        Ok(results)
    }

    /// Adds the records of one file.
    pub fn read_file(&mut self, file: &Path) -> Result<()> {
        let mut reader = BufReader::new(File::open(file).or_problem("read", file)?);
        let mut bytes = Vec::new();
        for line in 1.. {
            bytes.clear();
            if reader.read_until(b'\n', &mut bytes).or_problem("read", file)? == 0 {
                break;
            }
            let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
            if text.is_empty() {
                continue;
            }
            match serde_json::from_slice::<Record>(text) {
                Ok(record) if record.format == FORMAT => {
                    self.records.push(StoredRecord { record, file: file.to_owned(), line });
                }
                Err(error) if !error.is_data() && !bytes.ends_with(b"\n") => self.torn.push(file.to_owned()),
                parsed => return Err(unreadable(text, parsed.err()).at(file, line)),
            }
        }
        Ok(())
    }
}

fn unreadable(text: &[u8], error: Option<serde_json::Error>) -> Problem {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    match serde_json::from_slice(text) {
        Ok(Versioned { format }) if format != FORMAT => {
            Problem::new(format!("this gvg reads format {FORMAT}, not format {format}"), "upgrade gvg")
        }
        _ => Problem::new(
            format!("this is not a run record: {}", error.map(|error| error.to_string()).unwrap_or_default()),
            "restore the file from git, or remove the line to have its run made again",
        ),
    }
}

/// The one writer of a plan's results.
pub struct Recorder {
    transcripts: PathBuf,
    path: PathBuf,
    /// Opened with the first record, so that a batch with nothing to do leaves no file.
    file: Mutex<Option<File>>,
    _lock: File,
}

impl Recorder {
    pub fn open(folder: &Path) -> Result<Self> {
        let transcripts = folder.join("transcripts");
        // The folder hides itself, whatever the study's own .gitignore says.
        write_atomic(&transcripts.join(".gitignore"), "# Transcripts hold source code.\n*\n")?;
        let lock_path = transcripts.join(".lock");
        let lock = File::create(&lock_path).or_problem("write", &lock_path)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(error).or_problem("lock", &lock_path),
            Err(TryLockError::WouldBlock) => {
                let remedy = "wait for it to end; `--jobs` runs more sessions at once";
                return Err(Problem::new("another gvg is running this plan", remedy).in_file(folder));
            }
        }
        let path = folder.join(format!("runs-{}.jsonl", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.6fZ")));
        Ok(Self { transcripts, path, file: Mutex::default(), _lock: lock })
    }

    /// Returns once the record is on disk. It goes first, being what the money bought.
    pub fn append(&self, record: &Record, transcript: &Transcript) -> Result<()> {
        let mut line = serde_json::to_vec(record).expect("a record has string keys");
        line.push(b'\n');
        self.append_line(&line).or_problem("write", &self.path)?;
        let path = self.transcripts.join(format!("{}-{}.json", record.run, record.attempt));
        write_atomic(&path, serde_json::to_vec_pretty(transcript).expect("a transcript has string keys"))
    }

    fn append_line(&self, line: &[u8]) -> io::Result<()> {
        let mut slot = self.file.lock().expect("no writer panics");
        let file = match &mut *slot {
            Some(file) => file,
            None => slot.insert(File::options().append(true).create_new(true).open(&self.path)?),
        };
        let length = file.metadata()?.len();
        // Half a line on a full disk would spoil the next record, should that one fit.
        file.write_all(line).inspect_err(|_| drop(file.set_len(length)))?;
        file.sync_data()
    }
}
