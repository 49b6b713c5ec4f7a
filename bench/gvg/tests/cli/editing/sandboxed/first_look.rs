//! `gvg try --edits`, and the sample's tasks.

use std::collections::BTreeSet;

use serde_json::json;

use crate::context::{Context, Output};
use crate::editing::scripted;
use crate::sandboxed::image;
use crate::tasks::history;

fn try_edits(context: &Context, arguments: &[&str]) -> Output {
    let mut command = history::command(context, &["try", "sample-history.git", "--edits", "--test", history::TEST]);
    command.args(arguments).args(image().map(|image| format!("--image={image}"))).output().unwrap().into()
}

#[test]
#[ignore = "needs a sandbox"]
fn a_history_gives_proven_tasks_without_a_model_and_a_report_with_one() {
    let context = Context::with_sample();
    let output = try_edits(&context, &["--out", "../first"]).ok();
    let output = output.says("4 commits gave 3 tasks").says("no ratio");
    assert_eq!(output.stdout.matches("resolved      not resolved").count(), 3, "{}", output.stdout);
    assert!(!context.path("../first/results").exists());
    let tests = |path: &str| {
        let set = context.read(path);
        BTreeSet::from_iter(set.split('"').filter(|text| text.contains("::")).map(String::from))
    };
    assert_eq!(tests("../first/questions/sample-history-edits.toml"), tests("questions/sample-edits.toml"));
    if image().is_none() {
        context.gvg(&["tasks", "check", "sample-edits"]).ok();
    }

    let fix = json!({"path": "shed/fees.py", "old_string": "{cents % 100}", "new_string": "{cents % 100:02}"});
    let server = scripted(vec![vec![("edit", fix)]]);
    let model = ["--model", "mock", "--provider", "vllm", "--base-url", &server.url];
    let declined = try_edits(&context, &[&model[..], &["--out", "../second"]].concat());
    declined.exits(1).says("nothing certain about cost or about accuracy").says("Nothing was run");
    assert!(server.asked().is_empty());

    let output = try_edits(&context, &[&model[..], &["--out", "../third", "--yes"]].concat()).ok();
    assert!(
        !output.stdout.contains("different trees")
            && output.stdout.replace('\n', " ").contains("This covers editing tasks"),
        "{}",
        output.stdout
    );
    let report = context.gvg(&["report", "../third/plans/try.toml", "--format", "json"]).ok().json();
    let rows = report["editing"][0]["functions"].as_array().unwrap();
    let fixed = Vec::from_iter(rows.iter().map(|row| json!([row["distance"], row["fixed"]["count"]])));
    assert_eq!(json!(fixed), json!([["all", 1], ["one", 0], ["two", 0], ["three_or_more", 1]]));
}
