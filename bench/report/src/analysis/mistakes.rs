//! Wrong answers, counted by cause.

use std::collections::BTreeMap;

use serde::Serialize;

use super::pairs::Fate;
use crate::cause::Cause;
use crate::group::group;
use crate::run::Actor;

/// One actor's wrong answers in one arm, among the runs that are used.
#[derive(Debug, Serialize)]
pub(crate) struct Mistakes {
    #[serde(flatten)]
    pub actor: Actor,
    pub arm: String,
    pub wrong: usize,
    pub causes: BTreeMap<Cause, usize>,
    /// The first run of each cause, where runs have ids.
    pub examples: BTreeMap<Cause, String>,
}

pub(super) fn mistakes(fates: &[Fate]) -> Vec<Mistakes> {
    let wrong = fates.iter().filter_map(|&(run, fate)| Some((run, fate.ok()?.cause?)));
    let of_arm = |runs: Vec<(&crate::run::Run, Cause)>| {
        let (actor, arm) = (runs[0].0.actor.clone(), runs[0].0.arm.clone());
        let (mut causes, mut examples) = (BTreeMap::new(), BTreeMap::new());
        for &(run, cause) in &runs {
            *causes.entry(cause).or_default() += 1;
            if let Some(record) = run.record() {
                examples.entry(cause).or_insert_with(|| record.run.to_string());
            }
        }
        Mistakes { actor, arm, wrong: runs.len(), causes, examples }
    };
    group(wrong, |(run, _)| (&run.actor, &run.arm)).into_values().map(of_arm).collect()
}
