//! Where gvg now departs from what 0.1.0 stored. None of this excuses a later release.

use serde_json::Value;

use super::{assert_a_raised_limit_keeps_the_other_runs, is_near, study_of};

pub const RELEASE: &str = "0.1.0";

/// Figures with their right values. The release weighed the one-hour cache writes of two runs of `mock` at 1.25.
const CORRECTED: [(f64, f64); 5] = [
    (880.5, 987.5),
    (1139.0, 1296.0),
    (1139.0 / 880.5, 1296.0 / 987.5),
    (1140.0 / 779.0, 1454.0 / 993.0),
    ((1140.0 / 779.0 + 1138.0 / 982.0) / 2.0, (1454.0 / 993.0 + 1138.0 / 982.0) / 2.0),
];

pub fn allow_for_known_changes(plan: &str, then: &mut Value, now: &mut Value) {
    if plan == "mock" {
        correct(then);
    }
    drop_judgements(then);
    drop_judgements(now);
}

fn correct(value: &mut Value) {
    match value {
        Value::Object(entries) => entries.values_mut().for_each(correct),
        Value::Array(items) => items.iter_mut().for_each(correct),
        Value::Number(number) => {
            let figure = number.as_f64().unwrap();
            if let Some(&(_, right)) = CORRECTED.iter().find(|pair| is_near(figure, pair.0)) {
                *value = Value::from(right);
            }
        }
        _ => {}
    }
}

/// There is one rule, today's, for old studies too. So of a verdict only its subject and its standing must be kept.
fn drop_judgements(report: &mut Value) {
    for verdict in report["verdicts"].as_array_mut().unwrap() {
        let kept = ["model", "agent", "arm", "size", "withheld", "exploratory"];
        verdict.as_object_mut().unwrap().retain(|key, _| kept.contains(&key.as_str()));
    }
    // The release did not look for this threat.
    report["audit"].as_array_mut().unwrap().retain(|found| found["threat"] != "prose_answers");
    for lens in report["sensitivity"].as_array_mut().unwrap() {
        lens.as_object_mut().unwrap().remove("verdicts");
    }
}

/// `wider` gives its models a few of the questions that `mock` had run, which the release let pass.
pub fn is_known(plan: &str, finding: &Value) -> bool {
    plan == "wider" && finding["kind"] == "exploratory"
}

#[test]
fn a_raised_limit_keeps_its_runs_unless_they_met_it() {
    assert_a_raised_limit_keeps_the_other_runs(&study_of(RELEASE), "mock");
}
