//! What a plan need not say of a model: its prices and the length of its replies.

use gvg_base::Digest;
use gvg_session::Catalog;
use serde_json::{Value, json};

use crate::context::Context;
use crate::counting_model::report;
use crate::provider::{Provider, claude_reply, redo, run, study, turn};
use crate::seals::SEAL;
use crate::studies::PLAN;

/// Its first call has 50,000 tokens and its second 150,000, all read from the cache.
fn long_prompts() -> Provider {
    Provider::start(|_, request| {
        let usage = json!({"input_tokens": 0, "cache_read_input_tokens": 50_000 + 100_000 * turn(request)});
        claude_reply(turn(request) == 0, usage)
    })
}

fn study_of(provider: &Provider, settings: &str, questions: usize) -> Context {
    let context = study(provider, "anthropic", questions);
    context.edit(PLAN, "name = 'mock'", &format!("name = 'mock'\n{settings}"));
    context
}

#[track_caller]
fn assert_near(figure: &Value, expected: f64) {
    assert!((figure.as_f64().unwrap() - expected).abs() < 1e-9, "{figure} is not {expected}");
}

#[test]
fn each_call_is_priced_by_its_own_length_wherever_money_is_counted() {
    let own = "id = 'claude-haiku-5-5'\nprices = { input = 0, cache_read = 1, output = 0, \
               long_context = { above = 100_000, input = 0, cache_read = 3, output = 0 } }";
    let listed = Catalog::get().model("claude-haiku-5-5").unwrap().prices();
    let (short, long) = (listed.base, listed.long_context.unwrap().prices);
    let from_table = 0.05 * short.cache_read + 0.15 * long.cache_read + (short.output + long.output) / 1e6;
    for (settings, a_run) in [("id = 'claude-haiku-5-5'", from_table), (own, 0.05 + 0.45)] {
        let provider = long_prompts();
        let context = study_of(&provider, settings, 2);
        context.edit(PLAN, "token_equiv = 5_000_000", &format!("money = {}", 3.9 * a_run));
        let output = run(&context).exits(1).says("2 runs finished").says("raise `money`");
        // The journal charges a resumed batch the same.
        run(&context).exits(1).says("0 runs finished");
        let report = report(&context);
        assert_near(&report["spending"][0]["money"], a_run);
        assert_near(&report["cells"][0]["arms"]["graph"]["mean_money"], a_run);
        let source = format!("gvg's table of {}", Catalog::get().date);
        assert_eq!([output.stderr, report["notes"].to_string()].map(|it| it.contains(&source)), [settings != own; 2]);

        context.edit(PLAN, "alpha = 0.05", "descriptive = [{}]");
        let forecast = context.gvg(&["plan", "check", "sample", "--json", "--pilot", "results/sample"]).json();
        assert_near(&forecast["models"][0]["money"], 4.0 * a_run);
    }
}

#[test]
fn the_table_prices_neither_a_local_server_nor_a_login() {
    for (route, is_priced) in [
        ("provider = 'openrouter'", true),
        ("agent = 'claude-code'\nprovider = 'anthropic'", true),
        ("provider = 'ollama'", false),
        ("agent = 'copilot'\ncli.env = ['TOKEN']", false),
    ] {
        let context = Context::with_sample();
        context.edit(PLAN, "agent = \"scripted\"", &format!("id = 'anthropic/claude-haiku-4.5'\n{route}"));
        let forecast = context.gvg(&["plan", "check", "sample", "--json"]).json();
        assert_eq!(forecast["models"][0]["money"].is_number(), is_priced, "{route}");
    }
}

#[test]
fn a_reply_may_be_as_long_as_the_model_and_its_server_allow() {
    for (settings, most, is_noted) in [
        ("id = 'claude-sonnet-5'", 64_000, false),
        ("id = 'claude-sonnet-5'\nmax_output_tokens = 100", 100, false),
        ("id = 'claude-sonnet-5'\nwindow = 8000", 4096, false),
        ("id = 'claude-sonnet-99'", 16_384, true),
        ("id = 'claude-sonnet-99'\nwindow = 16000", 4096, true),
        ("id = 'qwen'", 4096, true),
    ] {
        let provider = long_prompts();
        let output = run(&study_of(&provider, settings, 1)).ok();
        assert_eq!(provider.requests()[0].body["max_tokens"], most, "{settings}");
        assert_eq!(output.stderr.contains("is not in gvg's table, so it has no prices"), is_noted, "{settings}");
    }
}

#[test]
fn runs_under_the_earlier_default_keep_counting_and_a_chosen_limit_is_another_setup() {
    let provider = long_prompts();
    let context = study_of(&provider, "id = 'claude-sonnet-5'\nmax_output_tokens = 4096", 1);
    run(&context).ok();
    context.edit(PLAN, "max_output_tokens = 4096", "");
    context.edit(PLAN, "repetitions = 1", "repetitions = 2");
    run(&context).ok().says("2 runs to make, 2 done");
    context.edit(PLAN, "name = 'mock'", "name = 'mock'\nmax_output_tokens = 4096");
    run(&context).exits(2).says("would pay for 2 finished runs again");
    redo(&context).ok();
}

/// Changes what a seal of one version says of prices, as if another table had been in force.
fn seal_with(context: &Context, edit: impl Fn(&mut Value)) {
    let mut seal: Value = serde_json::from_str(&context.read(SEAL)).unwrap();
    edit(&mut seal["terms"]["prices"]);
    seal["versions"][0]["parts"]["prices"] = json!(Digest::of(&seal["terms"]["prices"]));
    let mut entry = seal["versions"][0].clone();
    entry.as_object_mut().unwrap().shift_remove("digest");
    seal["versions"][0]["digest"] = json!(Digest::of_settings(json!([null, entry])));
    context.write(SEAL, seal.to_string());
}

#[test]
fn a_frozen_plan_keeps_the_table_that_it_was_frozen_with() {
    let provider = long_prompts();
    let context = study_of(&provider, "id = 'claude-sonnet-5'", 1);
    context.edit(PLAN, "alpha = 0.05", "descriptive = [{}]");
    context.gvg(&["plan", "freeze", "sample"]).ok();
    seal_with(&context, |prices| {
        (prices["mock.cache_read"], prices["mock.output"]) = (json!(5.0), json!(0.0));
        let defaults = &mut prices["mock.defaults"];
        defaults["table"] = json!("2001-01-01");
        defaults["prices"]["cache_read"] = json!(5.0);
        defaults["prices"]["output"] = json!(0.0);
    });
    context.commit("");
    run(&context).ok().says("runs are confirmatory").says("table of 2001-01-01").says("$2.00");
    context.edit(PLAN, "claude-sonnet-5", "claude-opus-5");
    context.gvg(&["plan", "amend", "sample", "--reason", "another model"]).ok();
    assert!(!context.read("plans/sample.PLAN.md").contains("table of 2001-01-01"));
}
