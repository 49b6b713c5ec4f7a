//! What sessions will be shown, found by equipping one of each kind before anything is spent.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use gvg_session::ToolSpec;
use gvg_study::{Digest, Model, Plan, Problem, Prompt, Result, Run, Versions};

use crate::Workshop;

/// One briefing for each model, arm and repository.
pub struct Briefings(BTreeMap<[String; 3], Arc<Briefing>>);

pub(crate) struct Briefing {
    pub system: String,
    pub tools: Vec<ToolSpec>,
    pub versions: Versions,
    /// Of all the above, and of the tree.
    digest: Digest,
}

impl Briefings {
    /// Starts each arm's tools, which also proves that they work.
    pub async fn rehearse(plan: &Plan, models: &[Model], workshop: &Workshop) -> Result<Self> {
        let mut briefings = BTreeMap::new();
        for run in plan.runs().filter(|run| run.repetition == 1 && models.contains(run.model)) {
            if let Entry::Vacant(new) = briefings.entry(key(&run)) {
                new.insert(Arc::new(Briefing::rehearse(workshop, &run).await?));
            }
        }
        Ok(Self(briefings))
    }

    pub(crate) fn of(&self, run: &Run) -> Arc<Briefing> {
        Arc::clone(&self.0[&key(run)])
    }

    /// What a seal fixes of them.
    pub fn prompts(&self) -> Vec<Prompt> {
        let prompt = |(key, briefing): (&[String; 3], &Arc<Briefing>)| {
            let [model, arm, repo] = key.clone();
            Prompt { model, arm, repo, system: briefing.system.clone(), tools: briefing.tools.clone() }
        };
        self.0.iter().map(prompt).collect()
    }
}

fn key(run: &Run) -> [String; 3] {
    [&run.model.name, &run.arm.name, &run.question.repo.name].map(String::clone)
}

impl Briefing {
    async fn rehearse(workshop: &Workshop, run: &Run<'_>) -> Result<Self> {
        let repo = &run.question.repo;
        let equipment = workshop.equip(repo, run.arm).await.map_err(|cause| {
            let cause = format!("the tools of arm `{}` do not start on `{}`: {cause}", run.arm.name, repo.name);
            Problem::new(cause, "`gvg repo sync` restores the checkouts")
        })?;
        let (system, tools, versions) = (equipment.system.clone(), equipment.specs(), equipment.versions());
        equipment.put_away().await;
        let digest = Digest::of(&(&workshop.checkout(repo).tree.digest, &system, &tools, &versions));
        Ok(Self { system, tools, versions, digest })
    }

    /// A record can stand for `run` only if it has this digest.
    pub fn seen(&self, run: &Run) -> Digest {
        Digest::of(&(run.setup(), &self.digest))
    }
}
