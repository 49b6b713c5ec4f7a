//! `gvg cache`, and the trimming that keeps the cache within its size.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use gvg_base::Problem;
use gvg_sandbox::{Cache, CachePart, max_bytes};
use indicatif::HumanBytes;
use serde::Serialize;
use strum::VariantArray;

use crate::output;

const SERVER_TRIMS_EVERY: Duration = Duration::from_secs(300);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show where the cache is, and what it holds
    Show {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Remove everything that gvg can rebuild without spending money
    Clear,
}

#[derive(Serialize)]
struct Usage<'a> {
    folder: &'a Path,
    bytes: u64,
    max_bytes: u64,
    parts: Vec<PartUsage>,
    /// What is never removed.
    kept: Vec<PathBuf>,
}

#[derive(Serialize)]
struct PartUsage {
    part: CachePart,
    bytes: u64,
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    let cache = Cache::locate_unheld()?;
    match command {
        Command::Show { json: true } => output::json(&Usage::of(&cache)?)?,
        Command::Show { json: false } => output::data(output::sanitize(Usage::of(&cache)?.text()))?,
        Command::Clear if !cache.folder().exists() => output::data("The cache is empty.")?,
        Command::Clear => {
            let idle = cache.idle().ok_or_else(|| {
                let cause = "nothing was removed: another gvg is using the cache, or it cannot be locked";
                Problem::new(cause, "clear it when that command has ended").in_file(cache.folder())
            })?;
            let freed = idle.trim(CachePart::VARIANTS, 0, SystemTime::now())?;
            let text = format!("Removed {}.\n{}", HumanBytes(freed), Usage::of(&cache)?.text());
            output::data(output::sanitize(text))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl<'a> Usage<'a> {
    fn of(cache: &'a Cache) -> anyhow::Result<Self> {
        let entries = cache.entries(CachePart::VARIANTS);
        let bytes_of = |part| entries.iter().filter(|entry| entry.part == part).map(|entry| entry.bytes).sum();
        let parts = Vec::from_iter(CachePart::VARIANTS.iter().map(|&part| PartUsage { part, bytes: bytes_of(part) }));
        let mut kept = Vec::from_iter(cache.irreplaceable(&entries).into_iter().filter(|path| path.exists()));
        kept.sort();
        let bytes = parts.iter().map(|part| part.bytes).sum();
        Ok(Self { folder: cache.folder(), bytes, max_bytes: max_bytes()?, parts, kept })
    }

    fn text(&self) -> String {
        let [bytes, max_bytes] = [self.bytes, self.max_bytes].map(HumanBytes);
        let mut text = format!("{} holds {bytes}, and its limit is {max_bytes}.\n", self.folder.display());
        for PartUsage { part, bytes } in self.parts.iter().filter(|part| part.bytes > 0) {
            text += &format!("  {part}: {}\n", HumanBytes(*bytes));
        }
        if !self.kept.is_empty() {
            text += "gvg never removes these, since it could not make them again or would have to pay for them:\n";
            text.extend(self.kept.iter().map(|path| format!("  {}\n", path.display())));
        }
        text
    }
}

/// Trims all of the cache, if the command that began at `started` has used it.
pub fn trim_after_use(started: SystemTime) {
    if let Some(cache) = Cache::release() {
        trim(&cache, CachePart::VARIANTS, started);
    }
}

/// The graph's commands must be quick, so they measure only the indexes.
pub fn trim_indexes(started: SystemTime) {
    if let Ok(cache) = Cache::locate_unheld() {
        trim(&cache, &[CachePart::Indexes], started);
    }
}

/// A server is often killed, so it cannot leave this to its end.
pub fn trim_indexes_now_and_then() {
    std::thread::spawn(|| {
        loop {
            let started = SystemTime::now();
            std::thread::sleep(SERVER_TRIMS_EVERY);
            trim_indexes(started);
        }
    });
}

/// The command has done its work, so a failure here is no failure of it.
fn trim(cache: &Cache, parts: &[CachePart], since: SystemTime) {
    let Some(idle) = cache.folder().exists().then(|| cache.idle()).flatten() else { return };
    if let Err(problem) = max_bytes().and_then(|max_bytes| idle.trim(parts, max_bytes, since)) {
        output::note(format_args!("note: the cache was not trimmed: {problem}"));
    }
}
