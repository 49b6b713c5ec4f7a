//! What has changed in an arm's set-up, by the plans and by what the records say was there.

use std::collections::{BTreeMap, BTreeSet};

use gvg_base::Digest;
use gvg_study::{Plan, Record};
use serde::Serialize;
use serde_json::{Value, json};

use super::ModelArm;
use crate::{Experiment, RunResult};

/// A setting has several values if a study's runs were not all made alike, and none if it was not set.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct SetupChange {
    pub setting: String,
    pub before: BTreeSet<String>,
    pub after: BTreeSet<String>,
}

#[derive(Default)]
struct Settings(BTreeMap<String, BTreeSet<String>>);

pub(super) fn changes(
    studies: [&Experiment; 2],
    names: [&ModelArm; 2],
    runs: &[Vec<&RunResult>; 2],
) -> Vec<SetupChange> {
    let records = runs.each_ref().map(|runs| Vec::from_iter(runs.iter().filter_map(|run| run.record())));
    // What only one side tells is no change.
    let has_plans = studies.iter().all(|study| study.plan.is_some());
    let has_records = records.iter().all(|records| !records.is_empty());
    let [before, after] = [0, 1].map(|at| {
        let (mut settings, ModelArm { actor, arm }) = (Settings::default(), names[at]);
        settings.add("", json!({"agent": actor.agent, "model": actor.model, "arm": arm}));
        studies[at].plan.iter().filter(|_| has_plans).for_each(|plan| settings.add_plan(plan, names[at]));
        records[at].iter().filter(|_| has_records).for_each(|record| settings.add_record(record, has_plans));
        settings
    });
    let change = |setting: &String| {
        let [before, after] = [&before, &after].map(|side| side.0.get(setting).cloned().unwrap_or_default());
        (before != after).then(|| SetupChange { setting: setting.clone(), before, after })
    };
    let mut changes =
        Vec::from_iter(BTreeSet::from_iter(before.0.keys().chain(after.0.keys())).into_iter().filter_map(change));
    // A server may describe its tools in other words under the same version.
    let seen = records.map(|all| Digest::of(&BTreeSet::from_iter(all.iter().map(|record| record.seen.as_str()))));
    if changes.is_empty() && has_records && seen[0] != seen[1] {
        let setting = if has_plans { "system prompt or tools" } else { "prompts, tools or settings" };
        let [before, after] = seen.map(|digest| BTreeSet::from([digest.as_str()[..8].to_owned()]));
        changes.push(SetupChange { setting: format!("{setting} (a digest)"), before, after });
    }
    changes
}

impl Settings {
    /// A seal stores the same values, so none is a secret.
    fn add_plan(&mut self, plan: &Plan, ModelArm { actor, arm }: &ModelArm) {
        let model = plan.model(&actor.model);
        self.add("", json!({"model": model, "arm": plan.arm(arm), "prices": model.and_then(|model| model.prices)}));
        self.add("", json!({"limits": plan.limits, "edit_limits": plan.edit_limits}));
        self.add("", json!({"cache": plan.cache, "grader": plan.analysis.grader}));
        self.0.retain(|setting, _| !matches!(setting.as_str(), "model.name" | "arm.name"));
    }

    fn add_record(&mut self, record: &Record, has_plans: bool) {
        self.add("version", json!(record.versions));
        self.add("max_output_tokens", json!(record.max_output_tokens));
        record.model_calls.iter().for_each(|call| self.add("served_by", json!(call.served_by)));
        if !has_plans {
            self.add("", json!({"limits": record.limits, "endpoint": record.endpoint}));
        }
    }

    /// Adds each leaf of `value` under its dotted path.
    fn add(&mut self, path: &str, value: Value) {
        let text = match value {
            Value::Null => return,
            Value::Object(fields) => {
                let below = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
                return fields.into_iter().for_each(|(name, value)| self.add(&below(&name), value));
            }
            Value::String(text) => text,
            other => other.to_string(),
        };
        self.0.entry(path.to_owned()).or_default().insert(text);
    }
}
