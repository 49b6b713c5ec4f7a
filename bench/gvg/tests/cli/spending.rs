//! Every token that was paid for stands in the report.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::Router;
use gvg_session::Usage;
use serde_json::{Value, json};

use crate::context::Context;
use crate::counting_model::{CountingModel, report, reported_usage, spent, table};
use crate::provider::{Provider, answer, run, serve, spawn, study, study_at};
use crate::studies::PLAN;

/// The sum of a column of the stored table of runs.
fn column(context: &Context, name: &str) -> u64 {
    let csv = context.read("analysis/sample/runs.csv");
    let place = csv.lines().next().unwrap().split(',').position(|heading| heading == name).unwrap();
    csv.lines().skip(1).map(|row| row.split(',').nth(place).unwrap().parse::<u64>().unwrap_or(0)).sum()
}

fn notes(report: &Value) -> String {
    report["notes"].to_string()
}

#[test]
fn a_killed_sessions_calls_are_wasted_and_the_one_in_flight_is_named() {
    let model = CountingModel::held();
    let context = model.study(1);
    let mut killed = spawn(&context, "1");
    model.release(1);
    model.await_calls(2);
    killed.kill().unwrap();
    killed.wait().unwrap();
    model.release_all();
    run(&context).ok();

    let (report, served) = (report(&context), model.served());
    assert_eq!(reported_usage(&report) + served[1], served.iter().copied().sum());
    assert_eq!([spent(&report, "wasted/killed"), column(&context, "wasted")], [served[0].token_equiv(); 2]);
    assert_eq!((spent(&report, "calls_in_flight"), column(&context, "failed_cost")), (1, 0));
    assert!(notes(&report).contains("gvg was killed during 1 call in"), "{report}");
    let without_plan = context.gvg(&["report", "results/sample", "--format", "json"]).ok().json();
    assert_eq!(without_plan["spending"], report["spending"]);
}

#[test]
fn a_reply_that_was_cut_off_is_charged_to_its_arm_and_changes_no_ratio() {
    let [model, undisturbed] = [(); 2].map(|()| CountingModel::start());
    let (context, expected) = (model.study(1), undisturbed.study(1));
    model.cut(2);
    run(&context).ok();
    run(&expected).ok();

    let (found, first_arm) = (report(&context), context.records("sample")[0]["arm"].clone());
    assert_eq!((reported_usage(&found), model.calls()), (model.served().into_iter().sum::<Usage>(), 6));
    assert_eq!(table(&found), table(&report(&expected)));
    assert!(found["notes"].to_string().contains("broke off without a token count"));
    for row in found["spending"].as_array().unwrap() {
        let twice = json!({"cut_replies": 2 * model.served()[0].token_equiv()});
        assert_eq!(row["wasted"], if row["arm"] == first_arm { twice } else { json!({}) });
    }
}

#[test]
fn runs_that_were_replaced_or_left_the_plan_stay_in_the_spending() {
    let model = CountingModel::start();
    let context = model.study(2);
    context.edit(PLAN, "repetitions = 1", "repetitions = 2");
    run(&context).ok();
    context.edit(PLAN, "repetitions = 2", "repetitions = 1");
    context.edit(PLAN, "name = 'mock'", "name = 'mock'\ntemperature = 0.5");
    crate::provider::redo(&context).ok();
    let report = report(&context);
    assert_eq!(reported_usage(&report), model.served().into_iter().sum());
    assert_eq!(spent(&report, "wasted/replaced"), 2 * column(&context, "token_equiv"));
}

#[test]
fn a_one_hour_cache_write_weighs_twice_an_input_token() {
    let provider = Provider::start(|_, request| {
        let (written, read) =
            if request["tools"].as_array().unwrap().len() == 4 { (7000, 5000) } else { (4000, 60_000) };
        let usage = json!({
            "input_tokens": 100, "output_tokens": 1, "cache_read_input_tokens": read,
            "cache_creation": {"ephemeral_1h_input_tokens": written},
        });
        (200, json!({"content": [{"type": "text", "text": "total_owed"}], "usage": usage}))
    });
    let context = study(&provider, "anthropic", 1);
    run(&context).ok();
    let from_csv = context.gvg(&["report", "analysis/sample/runs.csv", "--format", "json"]).ok().json();
    for report in [report(&context), from_csv] {
        assert_eq!(report["cells"][0]["ratio"], 14_600.0 / 14_100.0);
    }
}

#[test]
fn a_line_too_long_to_be_a_record_is_refused_without_being_read() {
    let context = Context::with_sample();
    std::fs::File::create(context.path("huge.jsonl")).unwrap().set_len(3 << 30).unwrap();
    let capped =
        ["-c", "ulimit -d 1000000 && ulimit -t 60 && exec \"$0\" report huge.jsonl", env!("CARGO_BIN_EXE_gvg")];
    let output = crate::context::Output::from(context.program("sh", &capped).output().unwrap());
    output.exits(2).says("huge.jsonl:1: this is not a run record: the line is longer than 128 MiB");
}

#[test]
fn long_replies_that_are_cut_off_cannot_pass_a_budget() {
    for counts_come_first in [true, false] {
        let calls = Arc::new(AtomicU64::new(0));
        let counter = Arc::clone(&calls);
        let (url, _runtime) = serve(Router::new().fallback(move || async move {
            let is_cut = counter.fetch_add(1, Ordering::Relaxed).is_multiple_of(2);
            let usage = json!({"prompt_tokens": 1000, "completion_tokens": if is_cut { 4000 } else { 5 }});
            let choices = answer().1["choices"].take();
            let body = if counts_come_first {
                json!({"usage": usage, "choices": choices})
            } else {
                json!({"choices": choices, "usage": usage})
            };
            let body = body.to_string();
            body[..body.len() - if is_cut { 10 } else { 0 }].to_owned()
        }));
        let context = study_at(&url, "openai", 16);
        context.edit(PLAN, "name = 'mock'", "name = 'mock'\nprices = { input = 0, cache_read = 0, output = 10 }");
        context.edit(PLAN, "token_equiv = 5_000_000", "money = 0.1");
        run(&context).exits(1).says("raise `money`");
        // Each cut reply costs 0.04, and the third passes the budget.
        let calls = calls.load(Ordering::Relaxed);
        assert!(calls <= 5, "{calls}");
        if counts_come_first {
            assert_eq!(spent(&report(&context), "output"), calls.div_ceil(2) * 4000 + calls / 2 * 5);
        }
    }
}
