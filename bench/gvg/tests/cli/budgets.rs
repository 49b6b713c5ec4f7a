//! Budgets, over resumes, parallel jobs and failures.

use serde_json::{Value, json};

use crate::context::Output;
use crate::counting_model::{CountingModel, report, spent};
use crate::provider::{Provider, answer, batch, error, run, spawn, study};
use crate::studies::PLAN;

#[test]
fn a_budget_of_tokens_stops_before_the_pair_that_would_pass_it() {
    let provider = Provider::start(|_, _| answer());
    let context = study(&provider, "openai", 4);
    context.edit(PLAN, "5_000_000", "5_000");
    run(&context).exits(1).says("4 runs finished, 0 failed, 4 not run; 4,000 tokenEquiv");
    run(&context).exits(1);
    assert_eq!(provider.requests().len(), 4);
}

#[test]
fn every_measure_holds_with_many_jobs() {
    // A run costs 1,000 tokenEquiv, 0.0021 at its prices and 0.33 premium requests, so each budget covers six.
    for (budget, measure) in [
        ("runs = 7", "runs"),
        ("token_equiv = 7_900", "token_equiv"),
        ("money = 0.0126", "money"),
        ("premium_requests = 1.98", "premium_requests"),
    ] {
        let provider = Provider::start(|_, _| answer());
        let context = study(&provider, "openai", 8);
        context.edit(PLAN, "runs = 500\ntoken_equiv = 5_000_000", budget);
        let costs = "premium_requests = 0.33\nprices = { input = 2, cache_read = 0.2, output = 20 }\nname = 'mock'";
        context.edit(PLAN, "name = 'mock'", costs);
        let output = Output::from(batch(&context, "8").output().unwrap());
        output
            .exits(1)
            .says(&format!("raise `{measure}`"))
            .says("6,000 tokenEquiv, 0.0126 at your prices, 1.98 premium requests");
        run(&context).exits(1);
        assert_eq!(provider.requests().len(), 6, "{budget}");
    }
}

#[test]
fn a_budget_of_money_needs_prices() {
    let context = study(&Provider::start(|_, _| answer()), "openai", 1);
    context.edit(PLAN, "runs = 500", "money = 5");
    run(&context).exits(2).says("model `mock` has none").says("prices = {");
}

#[test]
fn failed_attempts_are_charged() {
    let provider = Provider::start(|number, _| if number >= 2 { error(400, "no") } else { answer() });
    let context = study(&provider, "openai", 2);
    context.edit(PLAN, "runs = 500", "runs = 5");
    run(&context).exits(1).says("2 runs finished, 2 failed");
    run(&context).exits(1).says("0 runs finished, 0 failed, 2 not run");
}

fn tool_call() -> (u16, Value) {
    let (status, mut body) = answer();
    let call = json!({"id": "a", "type": "function", "function": {"name": "glob", "arguments": "{}"}});
    body["choices"][0] = json!({"finish_reason": "tool_calls", "message": {"tool_calls": [call]}});
    (status, body)
}

#[test]
fn a_broken_session_is_charged_for_the_calls_that_only_the_journal_has() {
    let provider = Provider::start(|number, _| if number < 3 { tool_call() } else { error(400, "no") });
    let context = study(&provider, "openai", 1);
    run(&context).exits(2);
    // A session that breaks leaves a record without its calls.
    let without_calls = context.records("sample").into_iter().map(|mut record| {
        record["model_calls"] = json!([]);
        format!("{record}\n")
    });
    context.write(&context.results_file(".jsonl"), String::from_iter(without_calls));
    context.edit(PLAN, "5_000_000", "3_000");
    let asked = provider.requests().len();
    run(&context).exits(1).says("raise `token_equiv`");
    assert_eq!(provider.requests().len(), asked);
}

#[test]
fn an_attempt_that_was_killed_is_charged_for_the_calls_it_made() {
    let provider = Provider::held(|_, _| tool_call());
    let context = study(&provider, "openai", 1);
    context.edit(PLAN, "5_000_000", "3_001");
    let mut killed = spawn(&context, "1");
    provider.release(3);
    provider.await_requests(4);
    killed.kill().unwrap();
    killed.wait().unwrap();
    provider.release(100);
    run(&context).exits(1).says("raise `token_equiv`");
    assert_eq!((provider.requests().len(), context.records("sample").len()), (4, 0));
}

#[test]
fn one_cheap_pair_does_not_let_every_job_start_and_an_excess_is_reported() {
    let provider = Provider::start(|number, _| {
        let (status, mut body) = answer();
        body["usage"]["prompt_tokens"] = if number < 2 { 2_000 } else { 50_000 }.into();
        (status, body)
    });
    let context = study(&provider, "openai", 16);
    context.edit(PLAN, "5_000_000", "100_000");
    Output::from(batch(&context, "16").output().unwrap()).exits(1).says("went over the `token_equiv` budget by 4000");
    assert_eq!(provider.requests().len(), 4);
}

#[test]
fn sessions_that_begin_to_loop_pass_the_budget_by_one_call_a_job_at_most() {
    // The first runs cost 0.01 each. After them every call costs 0.1, and no session ends.
    let provider = Provider::start(|number, _| {
        let (status, mut body) = if number < 16 { answer() } else { tool_call() };
        body["usage"]["prompt_tokens"] = if number < 16 { 1_000 } else { 10_000 }.into();
        (status, body)
    });
    let context = study(&provider, "openai", 16);
    context.edit(PLAN, "runs = 500\ntoken_equiv = 5_000_000", "money = 1");
    context.edit(PLAN, "name = 'mock'", "name = 'mock'\nprices = { input = 10, cache_read = 1, output = 0 }");
    Output::from(batch(&context, "4").output().unwrap()).exits(1).says("stopped unfinished").says("raise `money`");
    let loops = provider.requests().len() - 16;
    assert!((9..=12).contains(&loops), "{loops}");

    let report = report(&context);
    assert_eq!(spent(&report, "wasted/stopped"), 10_000 * loops as u64);
    assert!(report["left_out"]["unfinished"].as_u64() > Some(0) && report["left_out"]["error"].is_null());
    assert!(report["runs"].as_array().unwrap().iter().all(|arm| arm["censored"] == 0 && arm["failed_attempts"] == 0));
    assert!(context.read("analysis/sample/runs.csv").contains(",unfinished,false,,"));
    run(&context).exits(1).says("0 runs finished");
    assert_eq!(provider.requests().len(), 16 + loops);
}

#[test]
fn replies_that_keep_breaking_off_use_the_budget_up() {
    let model = CountingModel::start();
    let context = model.study(1);
    context.edit(PLAN, "5_000_000", "600");
    model.cut(100);
    run(&context).exits(1).says("raise `token_equiv`");
    assert_eq!((model.calls(), spent(&report(&context), "uncounted_calls")), (2, 2));
}

#[test]
fn a_plan_without_a_budget_has_the_default_for_its_paid_runs() {
    let provider = Provider::start(|_, _| {
        let (status, mut body) = tool_call();
        body["usage"]["prompt_tokens"] = 90_000.into();
        (status, body)
    });
    let context = study(&provider, "openai", 2);
    context.edit(PLAN, "runs = 500\ntoken_equiv = 5_000_000", "");
    context.edit(PLAN, "[[model]]", "[[model]]\nname = 'free'\nagent = 'scripted'\nrepetitions = 3\n[[model]]");
    let default = "the plan names no budget for tokens or money, so it has the default: 400,000 tokenEquiv";
    assert_eq!(context.gvg(&["plan", "check", "sample", "--json"]).says(default).json()["budget"]["token_equiv"], 4e5);
    run(&context).exits(1).says(default).says("12 runs finished").says("under [budget]");
    assert_eq!(provider.requests().len(), 5);
}

#[test]
fn renaming_a_model_does_not_refill_the_budget() {
    let provider = Provider::start(|_, _| answer());
    let context = study(&provider, "openai", 2);
    context.edit(PLAN, "runs = 500", "money = 4");
    context.edit(PLAN, "name = 'mock'", "prices = { input = 1000, cache_read = 0, output = 0 }\nname = 'mock'");
    run(&context).ok();
    context.edit(PLAN, "name = 'mock'", "name = 'renamed'");
    crate::provider::redo(&context).exits(1).says("raise `money`");
    assert_eq!(provider.requests().len(), 4);
}

#[test]
fn a_budget_with_room_lets_the_first_run_be_tried_again() {
    let provider = Provider::start(|number, _| if number == 0 { (200, json!({})) } else { answer() });
    let context = study(&provider, "openai", 1);
    context.edit(PLAN, "5_000_000", "10_000");
    run(&context).ok().says("2 runs finished, 0 failed");
}

#[test]
fn a_check_objects_to_a_budget_of_fewer_runs_than_the_plan_has() {
    let context = crate::context::Context::with_sample();
    context.edit(PLAN, "runs = 500", "runs = 4");
    context.gvg(&["plan", "check", "sample"]).exits(1).says("allows 4 runs, and the plan has 32");
}
