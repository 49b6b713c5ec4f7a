//! `gvg status`

use serde_json::{Value, json};

use crate::context::{Context, project};
use crate::model_server::{ModelServer, Turn};
use crate::studies::PLAN;

fn status_of(context: &Context, plan: &str) -> Value {
    let all = context.gvg(&["status", "--json"]).ok().json();
    all["plans"].as_array().unwrap().iter().find(|it| it["plan"] == plan).unwrap().clone()
}

#[test]
fn it_leads_a_plan_from_its_freeze_to_its_report() {
    let server = ModelServer::start(|_| Turn::Answer("```answer\nnone\n```".into()));
    let context = Context::with_sample();
    context.shorten_sample(6);
    let model = format!(
        "provider = 'vllm'\nbase_url = '{}/v1'\nprices = {{ input = 1, cache_read = 0.1, output = 5 }}",
        server.url
    );
    context.edit(PLAN, "name = \"scripted\"\nagent = \"scripted\"", &format!("name = 'mock'\n{model}"));
    let stands = |seal: &str, command: &str| {
        let status = status_of(&context, "sample");
        assert_eq!((status["seal"].as_str(), status["next"]["command"].as_str().unwrap_or("")), (Some(seal), command));
        status
    };
    stands("not_frozen", "gvg plan freeze sample");
    context.gvg(&["plan", "freeze", "sample"]).ok();
    stands("not_committed", "git add repos.lock questions plans && git commit");
    context.commit("");
    assert_eq!(stands("frozen", "gvg run sample")["finished"], 0);

    context.gvg(&["run", "sample"]).ok();
    let (before, done) = (context.files(""), stands("frozen", ""));
    assert_eq!([&done["finished"], &done["runs"]], [12, 12]);
    assert_eq!(done["spent"], server.served().iter().map(|call| call.token_equiv()).sum::<u64>());
    assert!(done["money"].as_f64() > Some(0.0));
    assert_eq!(done["verdicts"][0]["withheld"], "baseline_hardly_right");
    assert!(context.gvg(&["status"]).ok().stdout.contains("sample: frozen; 12 of 12 runs done; spent 0."));
    assert_eq!(context.files(""), before);

    std::fs::remove_dir_all(context.path("analysis")).unwrap();
    stands("frozen", "gvg report sample");
    context.edit(PLAN, "name = 'mock'", "name = 'mock'\ntemperature = 1");
    stands("changed", "gvg plan amend sample --reason '...'");
    context.gvg(&["plan", "amend", "sample", "--reason", "warmer"]).ok();
    context.commit("");
    stands("frozen", "gvg run sample --dry-run");
}

#[test]
fn a_broken_plan_hides_no_other() {
    let context = Context::with_sample();
    context.write("plans/a draft.toml", "format = 1\nquestions = [");
    context.write("results/gone/notes.txt", "");
    let broken = status_of(&context, "a draft");
    assert!(broken["problem"].as_str().unwrap().starts_with("plans/a draft.toml:2"), "{broken}");
    assert_eq!(broken["next"]["command"], "gvg plan check 'a draft'");
    assert_eq!(status_of(&context, "sample")["next"]["command"], "gvg run sample");
    let text = context.gvg(&["status"]).ok().stdout;
    assert!(
        text.contains("a draft: cannot be read") && text.contains("No plan has these results: results/gone."),
        "{text}"
    );
    Context::new().gvg(&["status"]).exits(2).says("gvg init");
}

#[test]
fn it_reads_every_plan_of_this_project() {
    let all = Context::new().gvg(&["status", project().to_str().unwrap(), "--json"]).ok().json();
    let plans = all["plans"].as_array().unwrap();
    plans.iter().for_each(|plan| assert_eq!(plan["problem"], Value::Null));
    assert!(plans.iter().any(|plan| plan["finished"] == plan["runs"] && plan["spent"] != 0), "{all}");
    assert_eq!(all["results_without_plan"], json!([]));
}
