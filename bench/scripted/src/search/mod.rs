//! Answers with grep and view alone. This file calls the two tools and remembers the lines that they showed.

mod callees;
mod callers;
mod chain;
mod classes;
mod intent;
mod labels;
mod locate;
mod methods;
mod receivers;
mod resolve;
mod scopes;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::{Mutex, MutexGuard, PoisonError};

use gvg_session::TaskType;
use serde_json::json;

use self::labels::{Label, ViewedSymbol};
use super::grep::{Grep, Output, Within};
use super::source::{Definition, Line, is_ignored, re};
use super::tool_queue::{ToolQueue, ToolRequest};

pub(super) use callees::describe;

/// After the first page of a search, so many matches are asked for at a time, on at most so many pages.
const PAGE: u32 = 400;
const MOST_PAGES: usize = 3;

pub(super) struct Search<'a> {
    pub queue: &'a ToolQueue,
    /// How many lines above a match are worth reading to see its function at once.
    reach: u32,
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Notes {
    lines: BTreeMap<String, BTreeMap<u32, String>>,
    labels: BTreeMap<(String, u32), Label>,
    /// The definitions whose bodies a search has shown to their end.
    whole: BTreeSet<Definition>,
    symbols: BTreeMap<Definition, ViewedSymbol>,
    /// By name, the first page of the lines that seem to call or define it.
    mentions: BTreeMap<String, GrepPage>,
}

/// One page of a search.
#[derive(Default, Clone)]
struct GrepPage {
    lines: Vec<Line>,
    files: Vec<String>,
    /// The search that gives the next page.
    rest: Option<Grep>,
}

impl GrepPage {
    fn outside_tests(self) -> Vec<Line> {
        self.lines.into_iter().filter(|line| !is_ignored(&line.path)).collect()
    }
}

impl<'a> Search<'a> {
    pub fn new(queue: &'a ToolQueue, question_type: TaskType) -> Self {
        // Where a further search waits for the function's name, a miss costs more.
        let reach = if matches!(question_type, TaskType::Impact | TaskType::Chain) { 40 } else { 20 };
        Self { queue, reach, notes: Mutex::default() }
    }

    /// Where a first search looks.
    fn main_source(&self) -> Within {
        self.queue.language.map_or(Within::Source, Within::Language)
    }

    /// Has `grep` show which function each match is in, unless labels will.
    fn with_headers(&self, grep: Grep) -> Grep {
        if self.queue.has_labels {
            return grep;
        }
        let language = grep.within.language();
        grep.output(Output::FromHeader(self.reach, language))
    }

    /// The result may hold more than was asked for, since the queue joins searches.
    async fn grep(&self, grep: Grep) -> GrepPage {
        let Some((ToolRequest::Grep(asked), text)) = self.queue.ask(ToolRequest::Grep(grep)).await else {
            return GrepPage::default();
        };
        let mut found = GrepPage::default();
        // A blank line parts the files, so a path such as `12:30/a.py` is no numbered line.
        let rows = text.split("\n\n").flat_map(|group| group.lines().enumerate());
        for (at, row) in rows.filter(|(_, row)| !row.is_empty() && !row.starts_with("No matches")) {
            let file = found.files.last().filter(|_| at > 0 && asked.output != Output::Files);
            if let Some(hint) = re!(r"^\[.*continue with offset=(\d+)").captures(row) {
                found.rest = hint[1].parse().ok().map(|offset| Grep { offset, ..asked.clone() }.limit(PAGE));
            } else if let Some(mut line) = file.and_then(|path| numbered(path, row)) {
                self.take_label(&mut line);
                found.lines.push(line);
            } else if !(row.starts_with('[') && row.ends_with(']')) {
                found.files.push(row.into());
            }
        }
        if asked.output != Output::Files {
            self.remember(&found.lines);
        }
        found
    }

    /// Reads on through the pages after `found`.
    async fn to_the_end(&self, mut found: GrepPage) -> GrepPage {
        for _ in 0..MOST_PAGES {
            let Some(rest) = found.rest.take() else { break };
            let page = self.grep(rest).await;
            found.lines.extend(page.lines);
            found.files.extend(page.files);
            found.rest = page.rest;
        }
        found
    }

    async fn grep_all(&self, grep: Grep) -> GrepPage {
        self.to_the_end(self.grep(grep).await).await
    }

    /// The lines of `range` that the file has. Those at either end that were seen before are not fetched again.
    pub async fn view(&self, path: &str, range: RangeInclusive<u32>) -> Vec<Line> {
        if let Some(unseen) = self.unseen(path, range.clone()) {
            let arguments = json!({ "path": path, "start_line": unseen.start(), "end_line": unseen.end() });
            if let Some((_, text)) = self.queue.ask(ToolRequest::Other("view", arguments)).await {
                self.remember(&text.lines().filter_map(|row| numbered(path, row)).collect::<Vec<_>>());
            }
        }
        self.seen(path, range)
    }

    /// The lines of `range` that a tool has shown.
    fn seen(&self, path: &str, range: RangeInclusive<u32>) -> Vec<Line> {
        self.queue.consult(path, &range);
        let notes = self.notes();
        let lines =
            notes.lines.get(path).filter(|_| !range.is_empty()).into_iter().flat_map(|file| file.range(range.clone()));
        lines.map(|(number, text)| Line { path: path.into(), number: *number, text: text.clone() }).collect()
    }

    /// From the first to the last line of `range` that no tool has shown.
    fn unseen(&self, path: &str, range: RangeInclusive<u32>) -> Option<RangeInclusive<u32>> {
        let notes = self.notes();
        let mut unseen = range.filter(|number| notes.lines.get(path).is_none_or(|file| !file.contains_key(number)));
        let first = unseen.next()?;
        Some(first..=unseen.next_back().unwrap_or(first))
    }

    fn remember(&self, lines: &[Line]) {
        let mut notes = self.notes();
        for line in lines {
            notes.lines.entry(line.path.clone()).or_default().insert(line.number, line.text.clone());
        }
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Reads `12:text`.
fn numbered(path: &str, row: &str) -> Option<Line> {
    let (number, text) = row.split_once(':')?;
    Some(Line { path: path.into(), number: number.parse().ok()?, text: text.into() })
}
