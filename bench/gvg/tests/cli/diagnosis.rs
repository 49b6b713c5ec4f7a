//! From a model's mistakes to their causes, and `gvg show`.

use serde_json::{Value, json};

use crate::context::Context;
use crate::provider::{Provider, run, study};
use crate::studies::{PLAN, QUESTIONS};

const TWO: &str = "- total_owed at shed/rules.py:8\n- Desk.take_back at shed/desk.py:41";
const THIRD: &str = "word_reminder at shed/reminders.py:11";

/// The sample's first question, on the callers of `late_fee`, put to a model that makes `calls` and gives `answer`.
fn asked(calls: &[(&'static str, Value)], answer: &str) -> Context {
    ask(&model(calls, answer))
}

fn model(calls: &[(&'static str, Value)], answer: &str) -> Provider {
    let (calls, answer) = (calls.to_vec(), answer.to_owned());
    Provider::start(move |_, request| {
        let choice = match calls.get(request["messages"].as_array().unwrap().len() / 2 - 1) {
            Some((name, arguments)) => {
                let function = json!({"name": name, "arguments": arguments.to_string()});
                let call = json!({"id": "a", "type": "function", "function": function});
                json!({"finish_reason": "tool_calls", "message": {"tool_calls": [call]}})
            }
            None => json!({"finish_reason": "stop", "message": {"content": answer}}),
        };
        (200, json!({"choices": [choice], "usage": {"prompt_tokens": 1234, "completion_tokens": 5}}))
    })
}

fn ask(provider: &Provider) -> Context {
    let context = study(provider, "vllm", 1);
    context.edit(PLAN, "turns = 30", "turns = 3");
    run(&context).ok();
    context
}

fn graph(symbol: &str) -> (&'static str, Value) {
    ("graph", json!({"op": "callers", "symbol": symbol}))
}

fn grep(pattern: &str) -> (&'static str, Value) {
    ("grep", json!({"pattern": pattern}))
}

fn graph_arms_causes(context: &Context) -> Value {
    context.gvg(&["report", "sample", "--format", "json"]).ok().json()["wrong_answers"][0]["causes"].clone()
}

fn graph_run(context: &Context) -> String {
    context.records("sample").iter().find(|it| it["arm"] == "graph").unwrap()["run"].as_str().unwrap().to_owned()
}

#[test]
fn each_wrong_answer_gets_its_cause_from_the_record_alone() {
    let cases = [
        ("wrong_line", vec![graph("late_fee")], format!("{TWO}\n- {THIRD}0")),
        ("extra_items", vec![graph("late_fee")], format!("{TWO}\n- {THIRD}\n- send_now at shed/mail.py:23")),
        ("missed", vec![graph("late_fee")], TWO.to_owned()),
        ("missed", vec![grep("def word_reminder"), grep(r"fee_so_far\(")], TWO.to_owned()),
        ("unchecked_graph", vec![graph("send_now")], TWO.to_owned()),
        ("never_found", vec![graph("send_now"), grep("nowhere")], TWO.to_owned()),
        ("bad_arguments", vec![grep("(word_reminder shed/reminders.py:11")], TWO.to_owned()),
        ("limit_reached", vec![grep("a"); 4], String::new()),
    ];
    for (cause, calls, answer) in cases {
        let context = asked(&calls, &answer);
        std::fs::remove_dir_all(context.path("results/sample/transcripts")).unwrap();
        assert_eq!(graph_arms_causes(&context), json!({cause: 1}));
    }
}

#[test]
fn a_fact_that_joined_the_key_later_has_no_known_cause() {
    let context = asked(&[graph("late_fee")], TWO);
    context.edit(QUESTIONS, "\"word_reminder\"", "\"other_name\"");
    assert_eq!(graph_arms_causes(&context), json!({"unknown": 1}));
}

#[test]
fn a_report_counts_the_answers_that_a_later_key_judges_otherwise() {
    let context = asked(&[graph("late_fee")], TWO);
    let report = || context.gvg(&["report", "sample", "--format", "md"]).ok().stdout;
    assert!(!report().contains("with it the grade"));
    context.edit(QUESTIONS, "symbol = \"word_reminder\"", "optional = true, symbol = \"word_reminder\"");
    assert!(report().contains("with it the grade of 1 run in graph and 1 in grep."), "{}", report());
}

#[test]
fn show_tells_one_run_with_its_tokens_answer_and_key() {
    let context = asked(&[graph("late_fee")], &format!("{TWO}\n\u{1b}[2J"));
    let id = graph_run(&context);
    let show = |arguments: &[&str]| context.gvg(&[&["show"], arguments].concat());
    let story = show(&[&id[..10].to_uppercase()]).ok().stdout;
    for text in ["Which functions call", "reply 1 calls graph", "graph returns", "1,234", "\\u{1b}[2J", "but missed"] {
        assert!(story.contains(text), "`{text}` is not in:\n{story}");
    }
    assert!(
        story.contains(&format!("missing: {THIRD}")) && !story.contains(['\u{1b}']) && !story.contains("\nsystem\n")
    );
    assert!(show(&[&id, "--system"]).ok().stdout.contains("\nsystem\n"));
    let stored = show(&[&id, "--json"]).ok().json();
    assert_eq!(stored["record"]["sightings"], json!([{"fact": THIRD, "result": 1}]));
    assert_eq!(stored["transcript"]["messages"].as_array().unwrap().len(), 4);

    show(&["xyz"]).exits(2).says("no run's id starts with `xyz`");
    show(&[""]).exits(2).says("several runs").says(&id);
    show(&[&id, "--attempt", "2"]).exits(2).says("it has 1");
    context.write(&format!("results/sample/transcripts/{id}-1.json"), "{");
    show(&[&id]).exits(2).says("not a transcript");
    std::fs::remove_dir_all(context.path("results/sample/transcripts")).unwrap();
    std::fs::remove_file(context.path(PLAN)).unwrap();
    assert!(show(&[&id]).ok().says("Only the record").says("plan cannot be read").stdout.contains("total_owed"));
}

#[test]
fn show_tells_the_attempt_that_counts() {
    let provider = model(&[graph("late_fee")], TWO);
    let context = ask(&provider);
    let id = graph_run(&context);
    context.edit(PLAN, "name = 'mock'", "name = 'mock'\ntemperature = 0.5");
    crate::provider::redo(&context).ok();
    context.edit(PLAN, "temperature = 0.5", "");
    let counted = context.gvg(&["show", &id]).ok().stdout;
    assert!(counted.contains("attempt 1") && !counted.contains("in no figure"), "{counted}");
    assert!(context.gvg(&["show", &id, "--attempt", "2"]).ok().stdout.contains("this attempt is in no figure"));
}

#[test]
fn source_code_enters_only_the_printed_page_and_only_on_request() {
    let context = asked(&[("view", json!({"path": "shed/fees.py"}))], TWO);
    let page = |flags: &[&str]| context.gvg(&[&["report", "sample", "--format"], flags].concat());
    let code = "def late_fee(";
    assert!(page(&["html", "--transcripts"]).ok().stdout.contains(code));
    assert!(context.files("analysis").values().all(|file| !String::from_utf8_lossy(file).contains(code)));
    assert_eq!(page(&["html"]).ok().stdout, context.read("analysis/sample/report.html"));
    page(&["md", "--transcripts"]).exits(2).says("only the HTML page");
}
