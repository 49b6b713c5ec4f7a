//! What 0.2.0 was the first to store: editing tasks, a sequential plan and a team's usage.

use serde_json::{Value, json};

use super::{assert_a_raised_limit_keeps_the_other_runs, is_near, report, stored_json, study_of};

const RELEASE: &str = "0.2.0";

#[test]
fn a_raised_limit_keeps_its_runs_unless_they_met_it() {
    assert_a_raised_limit_keeps_the_other_runs(&study_of(RELEASE), "fixed");
}

/// The study lacks its repositories, so no test can be run again.
#[test]
fn patches_are_scored_from_their_recorded_tests() {
    let context = study_of(RELEASE);
    let resolved = || {
        let arms = report(&context, "edits")["cells"][0]["arms"].take();
        json!([arms["grep"]["correct"], arms["graph"]["correct"]])
    };
    // A teammate has neither the imported instances nor the patches.
    for folder in ["questions/imported", "results/edits/transcripts"] {
        std::fs::remove_dir_all(context.path(folder)).unwrap();
    }
    assert_eq!(resolved(), json!([1, 3]));

    // One of grep's patches broke this test, and no other.
    context.edit("questions/mined.toml", "\"test_fees.FeesTest::test_the_days_of_grace_are_free\",", "");
    assert_eq!(resolved(), json!([2, 3]));
}

#[test]
fn the_sequential_plan_stays_stopped_at_its_verdict() {
    let context = study_of(RELEASE);
    let verdict = report(&context, "sequential")["verdicts"][0].take();
    let stopping = &verdict["stopping"];
    assert_eq!(
        json!([verdict["verdict"], stopping["end"], stopping["questions"], stopping["unasked"]]),
        json!(["mount", "verdict", 8, 16])
    );
    let status = context.gvg(&["status", "--json"]).ok().json();
    let plan = status["plans"].as_array().unwrap().iter().find(|plan| plan["plan"] == "sequential").unwrap();
    assert!(plan["has_ended"] == true && plan["next"].is_null(), "{plan}");
}

#[test]
fn its_usage_still_prices_a_report() {
    let context = study_of(RELEASE);
    let priced = context.gvg(&["report", "sequential", "--usage", "usage.json", "--format", "json"]).ok().json();
    let monthly = &priced["usage"]["verdicts"][0];
    let period = stored_json(&context, "usage.json")["period"].take();
    // The logs cover one day.
    let assert_a_month_of = |day: &Value, month: &Value| {
        assert!(is_near(30.0 * day.as_f64().unwrap(), month.as_f64().unwrap()), "{day} a day in {monthly}");
    };
    assert_a_month_of(&period["not_editing"]["money"], &monthly["measured"]["spending"]);
    assert_a_month_of(&period["editing"]["money"], &monthly["unmeasured_editing"]["spending"]);
    // For either kind of question, the study saves more than searching and reading cost.
    for end in 0..2 {
        assert_a_month_of(&period["not_editing"]["reading"]["priced_money"], &monthly["ends"][end]["saving"]);
    }
}
