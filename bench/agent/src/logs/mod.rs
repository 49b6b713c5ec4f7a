//! Counts the work in the session logs that Claude Code and Codex have saved.
//!
//! `files` finds and streams the logs. `claude` and `codex` each turn one into a `thread` of model calls, and learn from
//! `purpose` and `shell` what its tools did. No text of a log outlives its line, apart from the names of models and
//! servers. `reading` finds what searching and reading cost, and `tally` counts each call once.

mod claude;
mod codex;
mod files;
mod purpose;
mod reading;
mod shell;
mod tally;
mod thread;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gvg_base::{Problem, Result};
use gvg_session::{AgentKind, Gap, Prices, Workload};
pub use jiff::civil::Date;
use rayon::prelude::*;
use serde_json::Value;

use self::thread::Thread;

#[derive(Default)]
pub struct Options {
    pub since: Option<Date>,
    pub until: Option<Date>,
    /// By the model's name. They come before the table's.
    pub prices: Vec<(String, Prices)>,
}

#[derive(Default)]
struct Gaps(BTreeMap<Gap, u64>);

/// A line that should count a call, and lacks something for it.
struct Damaged;

/// Reads one CLI's log, line by line.
trait Reader {
    fn take(&mut self, line: &Value, thread: &mut Thread) -> std::result::Result<(), Damaged>;
}

/// Reads nothing outside `folders`. No error names a path, since the name of a log's folder is that of its project.
pub fn workload(folders: &[PathBuf], options: &Options) -> Result<Workload> {
    let mut gaps = Gaps::default();
    let files = files::find(folders, &mut gaps)?;
    let mut threads = Vec::new();
    for (thread, own_gaps) in files.par_iter().map(|file| read(file)).collect::<Vec<_>>() {
        threads.extend(thread);
        own_gaps.0.into_iter().for_each(|(gap, count)| gaps.add(gap, count));
    }
    if threads.iter().all(|thread| thread.calls.is_empty()) {
        return Err(no_calls(&gaps));
    }
    tally::workload(threads, options, gaps)
}

fn read(file: &Path) -> (Option<Thread>, Gaps) {
    let mut gaps = Gaps::default();
    let mut log: Option<(Box<dyn Reader>, Thread)> = None;
    let mut is_of_gvg = is_scratch_of_gvg(&file.to_string_lossy());
    let outcome = files::each_line(file, |line| {
        let Some(line) = line else { return gaps.add(Gap::DamagedLines, 1) };
        if log.is_none() {
            log = reader_of(&line).map(|(reader, agent)| (reader, Thread::new(agent)));
        }
        let Some((reader, thread)) = &mut log else { return };
        is_of_gvg |= line["cwd"].as_str().or(line["payload"]["cwd"].as_str()).is_some_and(is_scratch_of_gvg);
        if reader.take(&line, thread).is_err() {
            gaps.add(Gap::DamagedLines, 1);
        }
    });
    let only = |gap| (None, Gaps(BTreeMap::from([(gap, 1)])));
    gaps.add(Gap::UnreadableFiles, outcome.is_err().into());
    match log {
        None if outcome.is_ok() => only(Gap::OtherFiles),
        Some(_) if is_of_gvg => only(Gap::LogsOfGvg),
        log => (log.map(|(_, thread)| thread), gaps),
    }
}

/// The reader of the CLI that writes such a line.
fn reader_of(line: &Value) -> Option<(Box<dyn Reader>, AgentKind)> {
    match line["type"].as_str()? {
        _ if line["sessionId"].is_string() => Some((Box::<claude::Reader>::default(), AgentKind::ClaudeCode)),
        "session_meta" | "turn_context" | "event_msg" | "response_item" | "token_usage_record" => {
            Some((Box::<codex::Reader>::default(), AgentKind::Codex))
        }
        _ => None,
    }
}

/// A study's own sessions are not the team's work.
fn is_scratch_of_gvg(path: &str) -> bool {
    path.split('/').any(|name| name.starts_with(crate::cli::SCRATCH_PREFIX))
}

fn no_calls(gaps: &Gaps) -> Problem {
    let met = [
        (Gap::LogsOfGvg, "logs of gvg's own runs"),
        (Gap::OtherFiles, "files that are not session logs"),
        (Gap::UnreadableFiles, "files or folders that cannot be read"),
        (Gap::DamagedLines, "damaged lines"),
        (Gap::LinksLeadingOut, "links that lead out of the folders"),
    ];
    let met = met.into_iter().filter_map(|(gap, what)| Some(format!("; {what}: {}", gaps.0.get(&gap)?)));
    Problem::new(
        format!("these folders hold no model call of Claude Code or Codex{}", String::from_iter(met)),
        "name the folders of their logs, which are usually ~/.claude/projects and ~/.codex/sessions",
    )
}

impl Gaps {
    fn add(&mut self, gap: Gap, count: u64) {
        if count > 0 {
            let sum = self.0.entry(gap).or_default();
            *sum = sum.saturating_add(count);
        }
    }
}
