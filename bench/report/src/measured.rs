//! What a study measured: the commits, models, agents and versions that its runs name.

use std::collections::{BTreeMap, BTreeSet};

use gvg_analysis::{Actor, RunResult, group_by};
use gvg_sandbox::{Pin, Size};
use gvg_study::Record;
use serde::Serialize;

/// Only gvg's own records name commits and versions, so for other files those are empty.
#[derive(Debug, Serialize)]
pub(crate) struct Measured {
    pub repositories: Vec<Repository>,
    pub models: Vec<Model>,
    /// By arm, then by name: each server's versions, as it named itself.
    pub servers: BTreeMap<String, BTreeMap<String, BTreeSet<String>>>,
    pub gvg_versions: BTreeSet<String>,
    /// The commits of the study's own repository that held the plan's seal.
    pub seal_commits: BTreeSet<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Repository {
    pub name: String,
    pub size: Size,
    /// Each editing task has its own.
    pub pins: Vec<Pin>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Model {
    #[serde(flatten)]
    pub actor: Actor,
    /// The models that the provider says it used.
    pub served_as: BTreeSet<String>,
    pub agent_versions: BTreeSet<String>,
}

impl Measured {
    pub fn of(runs: &[RunResult]) -> Self {
        let mut servers = BTreeMap::<String, BTreeMap<String, BTreeSet<String>>>::new();
        let mounted = finished(runs).flat_map(|it| it.versions.servers.iter().map(move |server| (&it.arm, server)));
        for (arm, (name, version)) in BTreeSet::from_iter(mounted) {
            servers.entry(arm.clone()).or_default().entry(name.clone()).or_default().insert(version.clone());
        }
        let repository = |((size, name), runs): ((Size, &String), Vec<&RunResult>)| {
            let pins = BTreeMap::from_iter(finished(runs).map(|record| (record.repo.pin.short(), &record.repo.pin)));
            Repository { name: name.clone(), size, pins: pins.into_values().cloned().collect() }
        };
        let model = |(actor, runs): (&Actor, Vec<&RunResult>)| {
            let calls = finished(runs.iter().copied()).flat_map(|record| &record.model_calls);
            Model {
                actor: actor.clone(),
                served_as: distinct(calls.filter_map(|call| call.served_by.as_ref())),
                agent_versions: distinct(finished(runs).filter_map(|record| record.versions.cli.as_ref())),
            }
        };
        Self {
            repositories: group_by(runs, |run| (run.size, &run.repo)).into_iter().map(repository).collect(),
            models: group_by(runs, |run| &run.actor).into_iter().map(model).collect(),
            servers,
            gvg_versions: distinct(finished(runs).map(|record| &record.versions.gvg)),
            seal_commits: distinct(finished(runs).filter_map(|record| Some(&record.seal.as_ref()?.commit))),
        }
    }
}

fn finished<'a>(runs: impl IntoIterator<Item = &'a RunResult>) -> impl Iterator<Item = &'a Record> {
    runs.into_iter().filter_map(RunResult::record).filter(|record| record.is_finished())
}

fn distinct<'a>(texts: impl Iterator<Item = &'a String>) -> BTreeSet<String> {
    BTreeSet::from_iter(texts).into_iter().cloned().collect()
}
