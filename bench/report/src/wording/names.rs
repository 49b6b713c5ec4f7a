//! What a report calls its models, repositories, arms and kinds of work.

use std::collections::{BTreeMap, BTreeSet};

use gvg_analysis::{Actor, CellName, RunResult, Verdict};
use gvg_sandbox::Size;
use gvg_session::{AgentKind, Kind};

use super::numbers::{listed, whole};

/// More repositories than this are counted, and not named. A heading has room for one more than a sentence.
const MOST_NAMED: usize = 2;

/// What the agents were given to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Work {
    Questions,
    Tasks,
    Both,
}

impl Work {
    pub fn of(kinds: impl IntoIterator<Item = Kind>) -> Self {
        let edits = BTreeSet::from_iter(kinds.into_iter().map(|kind| kind == Kind::Edit));
        match (edits.contains(&false), edits.contains(&true)) {
            (true, true) => Self::Both,
            (false, true) => Self::Tasks,
            (_, false) => Self::Questions,
        }
    }

    pub fn behind(verdict: &Verdict) -> Self {
        Self::of(verdict.kinds.iter().map(|it| it.kind))
    }

    pub fn one(self) -> &'static str {
        match self {
            Self::Questions => "question",
            Self::Tasks => "task",
            Self::Both => "question or task",
        }
    }

    pub fn many(self) -> &'static str {
        match self {
            Self::Questions => "questions",
            Self::Tasks => "tasks",
            Self::Both => "questions and tasks",
        }
    }

    /// "1 task", "1,200 questions".
    pub fn counted(self, count: usize) -> String {
        format!("{} {}", whole(count as f64), if count == 1 { self.one() } else { self.many() })
    }

    /// Over a column of such runs.
    pub fn successes(self) -> &'static str {
        match self {
            Self::Questions => "Right answers",
            Self::Tasks => "Tasks solved",
            Self::Both => "Right or solved",
        }
    }

    /// What a run is called that got it right.
    pub fn success(self) -> &'static str {
        match self {
            Self::Questions | Self::Both => "right",
            Self::Tasks => "solved",
        }
    }
}

/// "structural questions", "editing tasks".
pub(crate) fn kind(kind: Kind) -> String {
    if kind == Kind::Edit { "editing tasks".to_owned() } else { format!("{kind} questions") }
}

/// An arm within a sentence.
pub(crate) fn arm(name: &str) -> &str {
    if name == "graph" { "the graph" } else { name }
}

/// The model, and its agent unless that is gvg's own.
pub(crate) fn model(actor: &Actor) -> String {
    let is_worth_naming = |agent: &&String| **agent != actor.model && **agent != AgentKind::Builtin.to_string();
    match actor.agent.as_ref().filter(is_worth_naming) {
        Some(agent) if !actor.scripted => format!("{} in {agent}", actor.model),
        Some(_) => actor.to_string(),
        None => actor.model.clone(),
    }
}

/// A verdict is for one setting: a model, on the repositories of one size.
#[derive(Debug)]
pub(crate) struct Names {
    repositories: BTreeMap<(Actor, Size), BTreeSet<String>>,
    pub work: Work,
}

impl Names {
    pub fn of(runs: &[RunResult]) -> Self {
        let mut repositories = BTreeMap::<_, BTreeSet<_>>::new();
        for (actor, size, repo) in BTreeSet::from_iter(runs.iter().map(|run| (&run.actor, run.size, &run.repo))) {
            repositories.entry((actor.clone(), size)).or_default().insert(repo.clone());
        }
        Self { repositories, work: Work::of(runs.iter().map(|run| run.kind)) }
    }

    pub fn actors(&self) -> BTreeSet<&Actor> {
        self.repositories.keys().map(|(actor, _)| actor).collect()
    }

    pub fn all_repositories(&self) -> BTreeSet<&String> {
        self.repositories.values().flatten().collect()
    }

    fn has_several_sizes(&self) -> bool {
        BTreeSet::from_iter(self.repositories.keys().map(|(_, size)| size)).len() > 1
    }

    /// "dub", "dub and theia", "3 medium repositories".
    fn repositories(&self, actor: &Actor, size: Size, most: usize) -> String {
        let names = Vec::from_iter(self.repositories.get(&(actor.clone(), size)).into_iter().flatten());
        if names.len() > most { format!("{} {size} repositories", names.len()) } else { listed(names) }
    }

    /// "claude-haiku-4-5 on dub".
    pub fn setting(&self, actor: &Actor, size: Size) -> String {
        format!("{} on {}", model(actor), self.repositories(actor, size, MOST_NAMED))
    }

    /// What tells a setting from the others, as a heading. There is none if it is the only one.
    pub fn heading(&self, actor: &Actor, size: Size) -> Option<String> {
        let mut heading = match self.actors().len() {
            0 | 1 => self.has_several_sizes().then(|| self.repositories(actor, size, MOST_NAMED + 1))?,
            _ => self.setting(actor, size),
        };
        if self.has_several_sizes() && !heading.ends_with(" repositories") {
            heading += &format!(" ({size})");
        }
        Some(heading)
    }

    /// The same within a sentence, after a space: " for claude-haiku-4-5 on dub", " on dub", or nothing.
    pub fn scope(&self, actor: &Actor, size: Size) -> String {
        let model = (self.actors().len() > 1).then(|| format!(" for {}", model(actor)));
        let repositories =
            self.has_several_sizes().then(|| format!(" on {}", self.repositories(actor, size, MOST_NAMED)));
        model.into_iter().chain(repositories).collect()
    }

    /// " for claude-haiku-4-5", or nothing if there is one model.
    pub fn for_model(&self, actor: &Actor) -> String {
        if self.actors().len() > 1 { format!(" for {}", model(actor)) } else { String::new() }
    }

    /// "structural questions with the graph on dub".
    pub fn cell(&self, cell: &CellName) -> String {
        format!("{} with {}{}", kind(cell.kind), arm(&cell.arm), self.scope(&cell.actor, cell.size))
    }

    /// The heading of a table's column of sizes. A study's only repository goes by its name.
    pub fn place_heading(&self) -> &'static str {
        if self.all_repositories().len() == 1 { "repository" } else { "size" }
    }

    /// An entry of that column.
    pub fn place(&self, size: Size) -> String {
        match Vec::from_iter(self.all_repositories())[..] {
            [only] => only.clone(),
            _ => size.to_string(),
        }
    }
}
