//! Where the keys came from, and how much of each repository was measured.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use gvg_study::Record;
use gvg_task::{Census, KeyOrigin, Provenance, Rejected};
use serde::Serialize;

use crate::{Experiment, RunResult, group_by};

/// The name by which gvg's own server goes in a record.
const OWN_SERVER: &str = "gvg";

/// A figure that the input lacks is `None`.
#[derive(Debug, Serialize)]
pub struct RepoKeys {
    pub repo: String,
    /// How many of its questions and tasks have a key of each origin.
    pub origins: BTreeMap<KeyOrigin, usize>,
    /// The candidates that gave no question, in all sets that were drawn and say so.
    pub rejected: Option<Rejected>,
    /// Without tests and other people's code.
    pub source_lines: Option<u64>,
    pub graph_share: Option<f64>,
    pub question_share: Option<f64>,
    /// The largest first.
    pub unread_languages: Vec<String>,
    /// Whether an arm had gvg's graph, and whether one had another server.
    pub measures_graph: bool,
    pub measures_rival: bool,
    #[serde(skip)]
    pub by_question: BTreeMap<String, KeyOrigin>,
}

impl Experiment<'_> {
    /// Runs are graded by a plan's keys as they are today, so a record's word counts only without a plan.
    pub fn keys(&self) -> Vec<RepoKeys> {
        let tasks = self.plan.iter().flat_map(|plan| &plan.tasks);
        let planned: HashMap<_, _> = tasks.map(|task| (task.id(), task.provenance())).collect();
        let of_repo = |(repo, runs): (&String, Vec<&RunResult>)| {
            let mut keys = BTreeMap::<&str, Provenance>::new();
            for run in &runs {
                let key = keys.entry(&run.question).or_default();
                let known = planned.get(&*run.question).or_else(|| run.record()?.key.as_ref());
                if let Some(known) = known.filter(|_| key.origin == KeyOrigin::Unknown) {
                    key.clone_from(known);
                }
            }
            RepoKeys::of(repo, &keys, &Vec::from_iter(runs.iter().filter_map(|run| run.record())))
        };
        group_by(&self.runs, |run| &run.repo).into_iter().map(of_repo).collect()
    }
}

impl RepoKeys {
    fn of(repo: &str, keys: &BTreeMap<&str, Provenance>, records: &[&Record]) -> Self {
        // Each editing task has a commit of its own. The questions' is the pinned one.
        let with_source = records.iter().filter(|record| record.source.is_some());
        let newest =
            with_source.max_by_key(|it| (it.kind != gvg_session::Kind::Edit, it.source.as_ref().map(Census::lines)));
        let source = newest.and_then(|record| record.source.as_ref());
        let draws = BTreeSet::from_iter(keys.values().filter_map(|key| key.drawn.as_ref()));
        let servers = || records.iter().flat_map(|record| record.versions.servers.keys());
        let by_origin = group_by(keys.values(), |key| key.origin).into_iter();
        Self {
            repo: repo.to_owned(),
            origins: by_origin.map(|(origin, keys)| (origin, keys.len())).collect(),
            rejected: (!draws.is_empty()).then(|| draws.iter().map(|drawn| drawn.rejected).sum()),
            source_lines: source.map(Census::lines),
            graph_share: source.and_then(Census::graph_share),
            question_share: source.and_then(|source| source.question_share(keys.values())),
            unread_languages: source.iter().flat_map(|it| it.unread_languages()).map(str::to_owned).collect(),
            measures_graph: servers().any(|name| name == OWN_SERVER)
                || records.iter().any(|record| record.labelled_results.is_some()),
            measures_rival: servers().any(|name| name != OWN_SERVER),
            by_question: keys.iter().map(|(question, key)| (question.to_string(), key.origin)).collect(),
        }
    }

    pub fn count(&self, origin: KeyOrigin) -> usize {
        self.origins.get(&origin).copied().unwrap_or(0)
    }
}
