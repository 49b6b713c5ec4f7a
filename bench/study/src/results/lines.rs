//! Append-only files of JSON Lines, each line naming its format.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rayon::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{FORMAT, OrProblem, Problem, Result};

/// Lines are parsed in parallel, this many at a time.
const BATCH: usize = 256;
static START: LazyLock<String> = LazyLock::new(|| format!("{{\"format\":{FORMAT},"));

#[derive(PartialEq, Eq)]
pub enum Ending {
    Whole,
    /// The last line was cut off while it was written.
    Torn,
}

#[derive(Deserialize)]
pub(crate) struct Versioned {
    pub format: u32,
}

/// The files of `folder` that have `extension`, in order.
pub fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.and_then(Iterator::collect::<io::Result<Vec<_>>>).or_problem("read", folder)?,
    };
    let mut files: Vec<_> = entries.iter().map(fs::DirEntry::path).collect();
    files.retain(|file| file.extension().is_some_and(|found| found == extension));
    files.sort();
    Ok(files)
}

/// Hands each line's value, number and text to `visit`, in order. `what` a line should be is for errors.
pub fn read<T: DeserializeOwned + Send>(
    file: &Path,
    what: &str,
    mut visit: impl FnMut(T, usize, &[u8]),
) -> Result<Ending> {
    let mut reader = BufReader::new(File::open(file).or_problem("read", file)?);
    let mut next = || {
        let mut bytes = Vec::new();
        reader.read_until(b'\n', &mut bytes).map(|length| (length > 0).then_some(bytes)).transpose()
    };
    let mut lines = std::iter::from_fn(&mut next).zip(1..).map(|(bytes, line)| Ok((bytes?, line)));
    loop {
        let mut batch: Vec<_> = lines.by_ref().take(BATCH).collect::<io::Result<_>>().or_problem("read", file)?;
        if batch.is_empty() {
            return Ok(Ending::Whole);
        }
        batch.retain(|(bytes, _)| !text(bytes).is_empty());
        let values: Vec<_> = batch.par_iter().map(|(bytes, _)| parse(bytes, what)).collect();
        for (value, (bytes, line)) in values.into_iter().zip(&batch) {
            match value.map_err(|problem| problem.at(file, *line))? {
                Some(value) => visit(value, *line, text(bytes)),
                None => return Ok(Ending::Torn),
            }
        }
    }
}

fn text(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}

/// A torn line has no value.
fn parse<T: DeserializeOwned>(line: &[u8], what: &str) -> Result<Option<T>> {
    // A line as gvg writes it need not be parsed twice.
    if text(line).starts_with(START.as_bytes())
        && let Ok(value) = serde_json::from_slice(text(line))
    {
        return Ok(Some(value));
    }
    let value = match serde_json::from_slice(text(line)) {
        Ok(Versioned { format: FORMAT }) => serde_json::from_slice(text(line)),
        Ok(Versioned { format }) => return Err(Problem::newer_format(format)),
        Err(_) if !line.ends_with(b"\n") => return Ok(None),
        Err(error) => Err(error),
    };
    value.map(Some).map_err(|error| {
        let remedy = "restore the file from git, or remove the line; `gvg verify` will note that";
        Problem::new(format!("this is not {what}: {error}"), remedy)
    })
}

/// A new file, made with its first line, so that a batch with nothing to do leaves none.
pub struct Appender {
    pub path: PathBuf,
    file: Option<File>,
    length: u64,
}

impl Appender {
    pub fn new(path: PathBuf) -> Self {
        Self { path, file: None, length: 0 }
    }

    pub fn append(&mut self, text: &[u8]) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(File::options().append(true).create_new(true).open(&self.path)?),
        };
        // Half a line on a full disk would spoil the next one, should that fit.
        file.write_all(&[text, b"\n"].concat()).inspect_err(|_| drop(file.set_len(self.length)))?;
        self.length += text.len() as u64 + 1;
        Ok(())
    }

    /// A handle to flush the file by, without keeping other writers waiting.
    pub fn handle(&self) -> io::Result<Option<File>> {
        self.file.as_ref().map(File::try_clone).transpose()
    }
}
