//! A server that starts, and then does not work.

use serde_json::{Value, json};

use super::{TOKEN, TOY, assert_discreet, offered, records_of, redo, run, toy_saying};
use crate::context::{Context, Output};
use crate::counting_model::report;
use crate::provider::{Provider, answer, batch, study};
use crate::studies::PLAN;

const QUESTIONS: usize = 8;
/// The toy answers once this file is there, which is outside the plan.
const MENDED: &str = "plans/mended";

/// A model that looks up another symbol for each question.
fn curious_model() -> Provider {
    Provider::start(|_, request| {
        let (status, mut body) = answer();
        let messages = request["messages"].as_array().unwrap();
        if offered(request).contains(&"find_symbol") && messages.iter().all(|message| message["role"] != "tool") {
            let question = messages[1]["content"].as_str().unwrap();
            let symbol = format!("symbol_{}", question.bytes().map(usize::from).sum::<usize>());
            let function = json!({"name": "find_symbol", "arguments": json!({"symbol": symbol}).to_string()});
            body["choices"][0]["message"]["tool_calls"] = json!([{"id": "a", "function": function}]);
        }
        (status, body)
    })
}

fn study_with(provider: &Provider, complaint: &str) -> Context {
    let context = study(provider, "openai", QUESTIONS);
    context.edit(PLAN, r#"["grep", "graph"]"#, "['grep', 'graph', 'toy']");
    context.write(PLAN, format!("{}\n{TOY}", context.read(PLAN)));
    let reply = format!("$([ -e $(dirname $0)/mended ] && echo shed/fees.py:${{symbol#*_}} || echo \"{complaint}\")");
    context.write("plans/toy.sh", toy_saying(&reply));
    context
}

fn verdict(report: &Value) -> &Value {
    report["verdicts"].as_array().unwrap().iter().find(|verdict| verdict["arm"] == "toy").unwrap()
}

#[test]
fn its_arm_is_stopped_with_its_words_and_is_made_again_once_it_is_mended() {
    let provider = curious_model();
    for design in ["fixed", "sequential"] {
        let context = study_with(&provider, "No toy project is loaded for $TOKEN in $PWD.");
        context.edit(PLAN, "seed =", &format!("design = '{design}'\nseed ="));
        let words = "No toy project is loaded for [secret] in [repo].";
        assert_discreet(&context, &run(&context).exits(1).says(words).says("--redo"));
        assert_eq!(["grep", "graph", "toy"].map(|arm| records_of(&context, arm).len()), [QUESTIONS, QUESTIONS, 3]);

        let alone = context.gvg(&["report", "results/sample", "--format", "json"]).ok().json();
        for report in [report(&context), alone] {
            let verdict = verdict(&report);
            assert_eq!([&verdict["verdict"], &verdict["bill"]], [&Value::Null; 2], "{design}");
            assert_eq!([&verdict["withheld"], &verdict["server_fault"]["reply"]], ["not_working", words]);
        }
        for format in ["md", "html"] {
            assert!(context.read(&format!("analysis/sample/report.{format}")).contains("No toy project is loaded"));
        }

        let status = context.gvg(&["status"]).ok().stdout.replace('\n', " ");
        assert!(status.contains(words) && status.contains("next: gvg run sample --redo"), "{status}");
        context
            .files("results/sample")
            .into_iter()
            .for_each(|(name, bytes)| context.write(&format!("broken/{name}"), bytes));

        let paid = provider.requests().len();
        run(&context).exits(1).says("0 runs to make").says(words);
        assert_eq!(provider.requests().len(), paid);
        redo(&context).exits(1).says("8 runs to make").says(words);
        assert_eq!(records_of(&context, "toy").len(), 6);

        context.write(MENDED, "");
        redo(&context).ok().says("8 runs to make");
        let report = report(&context);
        assert!(verdict(&report)["withheld"] != "not_working" && report["runs_used"] == 3 * QUESTIONS, "{report}");
        // Two calls against grep's one: what the broken runs cost is not held against it.
        assert_eq!(verdict(&report)["bill"]["ratio"], 2.0);
        run(&context).ok().says("0 runs to make");
        context.gvg(&["compare", "sample", "broken", "--json"]).exits(1).says("In toy, the server no longer works");
        let verified = context.gvg(&["verify", "sample"]).stdout;
        assert!(verified.contains("never frozen") && verified.contains("1 finding"), "{verified}");
    }
}

#[test]
fn the_count_goes_on_from_one_batch_to_the_next() {
    let provider = curious_model();
    let context = study_with(&provider, "Sorry, $symbol.");
    context.edit(PLAN, "runs = 500", "runs = 9");
    run(&context).exits(1).says("budget");
    context.edit(PLAN, "runs = 9", "runs = 500");
    run(&context).exits(1).says("the same reply").says("Sorry, symbol_");
    assert_eq!(records_of(&context, "toy").len(), 5);
    assert_eq!(verdict(&report(&context))["bill"], Value::Null);
}

#[test]
fn a_server_that_finds_nothing_is_not_stopped() {
    let provider = curious_model();
    let context = study_with(&provider, "No results for $symbol.");
    run(&context).ok();
    assert_eq!(records_of(&context, "toy").len(), QUESTIONS);
}

#[test]
fn a_server_that_locks_its_index_works_when_its_sessions_take_turns() {
    let provider = curious_model();
    let context = study_with(&provider, "database is locked");
    let in_parallel =
        |flags: &[&str]| Output::from(batch(&context, "4").args(flags).env("TOY_TOKEN", TOKEN).output().unwrap());
    in_parallel(&[]).exits(1).says("database is locked").says("locks_index = true");

    // From here on it is a real lock, which a server holds for as long as it runs.
    let reply = "$([ $is_mine ] && echo shed/fees.py:${symbol#*_} || echo database is locked)";
    let script = format!(
        "mkdir $HOME/lock 2>/dev/null && is_mine=1\nsleep 0.1\n{}\n[ $is_mine ] && rmdir $HOME/lock",
        toy_saying(reply)
    );
    context.write("plans/toy.sh", script);
    context.edit(PLAN, "command = 'sh'", "locks_index = true\ncommand = 'sh'");
    in_parallel(&["--redo"]).ok();
    let records = records_of(&context, "toy");
    assert!(records.iter().rev().take(QUESTIONS).all(|record| record["servers"]["finder"]["replies"] == "few"));
}

#[test]
fn a_server_that_ends_at_a_lock_stops_only_its_own_arm() {
    let provider = curious_model();
    let context = study_with(&provider, "");
    let toy = context.read("plans/toy.sh");
    // The preflight's is the only start that works.
    context.write(
        "plans/toy.sh",
        format!("mkdir $HOME/lock 2>&- || {{ echo 'writer lock held by pid 7' >&2; exit 1; }}{toy}"),
    );
    run(&context).exits(1).says("It says: \"writer lock held by pid 7\"");
    assert_eq!(["grep", "toy"].map(|arm| records_of(&context, arm).len()), [QUESTIONS, 2]);
}
