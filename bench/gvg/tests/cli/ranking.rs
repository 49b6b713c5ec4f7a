//! Several arms against each other, with a model whose costs and answers a test dictates.

use serde_json::{Value, json};

use crate::context::Context;
use crate::counting_model::report;
use crate::provider::{Provider, batch};
use crate::sequential::sequential;
use crate::studies::PLAN;

/// Each arm's bill in percent of grep's, and on one in how many questions it is wrong.
type Truth = [(&'static str, u64, u64); 3];
const NEVER: u64 = 1000;

/// Runs a study of `truth`, in which the arms are told apart by their routing rules.
fn contest(truth: Truth, design: &str) -> Context {
    let provider = Provider::start(move |_, request| {
        let text = request["messages"].to_string();
        let number: u64 = text.split("number ").nth(1).unwrap().split('?').next().unwrap().parse().unwrap();
        let own = truth.into_iter().find(|(arm, ..)| text.contains(&format!("Rule of {arm}.")));
        let (arm, percent, errs) = own.unwrap_or(("grep", 100, NEVER));
        let answer = if (number / 2 + 1).is_multiple_of(errs) { "none" } else { "total_owed" };
        let tokens = (10 + number % 5) * (percent + (number / 2 + arm.len() as u64) % 3);
        let choice = json!({"finish_reason": "stop", "message": {"role": "assistant", "content": answer}});
        (200, json!({"choices": [choice], "usage": {"prompt_tokens": tokens, "completion_tokens": 1}}))
    });
    let context = sequential(&provider, "runs = 1000");
    context.edit(
        PLAN,
        "'lean']\ndesign = 'sequential'",
        &format!("'{}']\ndesign = '{design}'", truth.map(|it| it.0).join("', '")),
    );
    let tables = truth.map(|(arm, ..)| format!("[arm.{arm}]\ntools = ['grep']\nrouting = 'Rule of {arm}.'\n"));
    context.edit(PLAN, "[arm.lean]\ntools = ['grep']\n", &tables.concat());
    assert!(batch(&context, "4").output().unwrap().status.success());
    context
}

fn standings(report: &Value) -> Value {
    let arms = report["rankings"][0]["arms"].as_array().unwrap().iter();
    arms.map(|arm| json!([arm["arm"], arm["standing"]])).collect()
}

#[test]
fn the_cheapest_arm_is_not_best_if_it_loses_accuracy() {
    let context = contest([("sloppy", 10, 2), ("lean", 40, NEVER), ("slender", 41, NEVER)], "fixed");
    let expected = json!([["lean", "best"], ["slender", "tied"], ["grep", "behind"], ["sloppy", "behind"]]);
    assert_eq!(standings(&report(&context)), expected);
    let sentence = "The leading arm is lean, but slender cannot be told from it. Behind them are grep and sloppy.";
    assert!(context.gvg(&["status"]).ok().stdout.replace('\n', " ").contains(sentence));
    for format in ["md", "html"] {
        assert!(context.read(&format!("analysis/sample/report.{format}")).contains(sentence), "{format}");
    }
}

#[test]
fn a_sequential_study_pays_for_each_arm_only_until_it_is_decided() {
    let context = contest([("dear", 400, NEVER), ("lean", 20, NEVER), ("middling", 91, NEVER)], "sequential");
    let report = report(&context);
    assert_eq!(
        standings(&report),
        json!([["lean", "best"], ["grep", "behind"], ["middling", "behind"], ["dear", "behind"]])
    );
    let records = context.records("sample");
    let runs = |arm: &str| records.iter().filter(|record| record["arm"] == arm).count();
    assert!(runs("dear") < runs("middling") && runs("middling") <= runs("lean") && runs("lean") < 120);
    assert_eq!(report["verdicts"][2]["stopping"]["end"], "beaten");
}
