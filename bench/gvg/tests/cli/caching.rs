//! A provider's cache: its minimum favours no arm, and a model that never caches stops the batch.

use serde_json::{Value, json};

use crate::context::Context;
use crate::counting_model::{report, spent};
use crate::provider::{Provider, claude_reply, has_graph, run, study, turn};
use crate::studies::PLAN;

/// It searches twice, and caches prefixes from `minimum` tokens on. The graph arm sends 300 tokens more.
fn caching_from(minimum: u64, first_prompt: u64, charges_writes: bool) -> Provider {
    Provider::start(move |_, request| {
        let prompt = first_prompt + 300 * u64::from(has_graph(request)) + 100 * turn(request);
        let read = Some(prompt - 100).filter(|&prefix| turn(request) > 0 && prefix >= minimum).unwrap_or(0);
        let written = if charges_writes && prompt >= minimum { prompt - read } else { 0 };
        let usage = json!({
            "input_tokens": prompt - read - written, "cache_creation_input_tokens": written, "cache_read_input_tokens": read,
        });
        claude_reply(turn(request) < 2, usage)
    })
}

fn study_of(provider: &Provider, id: &str, questions: usize) -> Context {
    let context = study(provider, "anthropic", questions);
    context.edit(PLAN, "name = 'mock'", &format!("name = 'mock'\nid = '{id}'"));
    context
}

fn costs(report: &Value) -> [&Value; 2] {
    ["grep", "graph"].map(|arm| &report["cells"][0]["arms"][arm]["median_cost"])
}

#[test]
fn a_run_costs_what_it_would_without_a_minimum() {
    for (id, minimum, first_prompt, charges_writes) in [
        ("claude-sonnet-5", 1024, 800, true),
        ("claude-haiku-4-5", 4096, 800, true),
        // A gateway's minimum may be above the table's.
        ("claude-sonnet-5-5", 2048, 1900, true),
        ("claude-sonnet-99", 1024, 800, true),
        ("unknown", 512, 300, true),
        ("unknown", 4096, 3900, false),
    ] {
        let reports = [minimum, 0].map(|minimum| {
            let provider = caching_from(minimum, first_prompt, charges_writes);
            let context = study_of(&provider, id, 1);
            run(&context).ok();
            (report(&context), context)
        });
        let [(with, context), (without, _)] = &reports;
        assert_eq!(costs(with), costs(without), "{id} {minimum}");
        assert!(with["notes"].to_string().contains("too short for the provider to cache"));
        assert!(spent(with, "token_equiv") > spent(without, "token_equiv"));
        assert!(context.records("sample").iter().any(|record| record["model_calls"][1]["cache_read"] == 0));
        assert!(!context.gvg(&["verify", "sample"]).stdout.contains("its calls"));
        assert_eq!(costs(&context.gvg(&["report", "results/sample", "--format", "json"]).ok().json()), costs(with));
    }
}

#[test]
fn in_a_shared_cache_the_short_prompt_is_as_warm_as_the_long_one() {
    let provider = Provider::start(|_, request| match has_graph(request) {
        true => claude_reply(
            false,
            json!({"input_tokens": 0, "cache_creation_input_tokens": 50, "cache_read_input_tokens": 1150}),
        ),
        false => claude_reply(false, json!({"input_tokens": 900})),
    });
    let context = study_of(&provider, "claude-sonnet-5", 1);
    context.edit(PLAN, "seed = 1", "cache = 'shared'");
    run(&context).ok();
    let ratio = report(&context)["cells"][0]["ratio"].as_f64().unwrap();
    assert!((0.8..1.6).contains(&ratio), "{ratio}");
}

#[test]
fn a_model_that_never_caches_stops_the_batch_unless_that_is_meant() {
    let provider = caching_from(u64::MAX, 20_000, true);
    let context = study_of(&provider, "claude-sonnet-5", 3);
    run(&context).exits(2).says("none of the 4 calls").says("`expect_caching = false`").says("4 not run");
    assert!(report(&context)["notes"].to_string().contains("1 run in graph and 1 in grep could have read"));
    context.edit(PLAN, "name = 'mock'", "name = 'mock'\nexpect_caching = false");
    run(&context).ok().says("4 runs to make, 2 done");
    assert_eq!(costs(&report(&context)), [60_300.0, 61_200.0]);
}

#[test]
fn only_a_model_that_must_cache_and_had_the_chance_is_stopped() {
    for (id, setting, first_prompt, code) in [
        ("unknown", "", 20_000, 0),
        ("unknown", "expect_caching = true", 20_000, 2),
        ("gemini-4-neon", "", 20_000, 0),
        ("claude-haiku-4-5", "", 3_000, 0),
    ] {
        let provider = caching_from(u64::MAX, first_prompt, true);
        let context = study_of(&provider, id, 2);
        context.edit(PLAN, "name = 'mock'", &format!("name = 'mock'\n{setting}"));
        run(&context).exits(code);
    }
    let one_call = Provider::start(|_, _| claude_reply(false, json!({"input_tokens": 20_000})));
    run(&study_of(&one_call, "claude-sonnet-5", 4)).ok();
}
