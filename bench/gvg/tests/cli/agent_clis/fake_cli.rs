//! What all CLIs share, shown with a shell script that poses as Claude Code under a vendor's login.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::{eventually, record_of, study_of};
use crate::arms;
use crate::context::{Context, Output};
use crate::provider::Provider;
use crate::studies::PLAN;

const TOKEN: &str = "dummy-token-0815";
const GRAPH: &str = "mcp__graph__graph";

/// A study whose CLI runs `script`, in which `$NOTES` is a folder for the test to read.
pub(super) fn study(script: &str) -> Context {
    let context = study_of("agent = 'claude-code'\ncli = { program = '../bin/cli', env = ['LOGIN', 'NOTES'] }");
    install(&context, "1.2.3", script);
    fs::create_dir(context.path("../notes")).unwrap();
    context
}

pub(super) fn install(context: &Context, version: &str, script: &str) {
    let version = format!("[ \"$1\" = --version ] && exec echo '{version} (Fake)'");
    context.write("bin/cli", format!("#!/bin/sh\n{version}\n{}\n{script}\n", mount()));
    fs::set_permissions(context.path("bin/cli"), fs::Permissions::from_mode(0o755)).unwrap();
}

/// Commands that ask the arm's server, if it has one, for its tools.
fn mount() -> String {
    let client = json!({"name": "fake", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let requests = print(&[
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}),
    ]);
    let (gvg, server) = (env!("CARGO_BIN_EXE_gvg"), "$HOME/../servers/0");
    let ask = format!("{requests} until [ -e {server}.listed ]; do sleep 0.01; done");
    format!("[ -e {server}.json ] && ({ask}) | {gvg} relay {server}.json >/dev/null")
}

pub(super) fn batch(context: &Context) -> Command {
    let mut command = context.command(&["run", "sample", "--jobs", "1"]);
    command.env("LOGIN", TOKEN).env("NOTES", context.path("../notes")).env("UNNAMED", "1");
    command
}

fn run(context: &Context) -> Output {
    batch(context).output().unwrap().into()
}

/// Commands that print `events`.
pub(super) fn print(events: &[Value]) -> String {
    events.iter().map(|event| format!("printf '%s\\n' '{event}'\n")).collect()
}

fn said(id: &str, block: Value) -> Value {
    let usage = json!({"input_tokens": 100, "cache_read_input_tokens": 1000, "output_tokens": 7});
    json!({"type": "assistant", "message": {"id": id, "model": "m", "content": [block], "usage": usage}})
}

fn tool_call(id: &str, tool: &str, is_error: bool) -> [Value; 2] {
    let result = json!({"type": "tool_result", "tool_use_id": id, "content": "text", "is_error": is_error});
    let call = json!({"type": "tool_use", "id": id, "name": tool, "input": {}});
    [said(id, call), json!({"type": "user", "message": {"content": [result]}})]
}

/// The answer, and a sum in which 5,000 tokens are of a call that it does not list.
pub(super) fn answer(earlier_calls: u64) -> [Value; 2] {
    let calls = earlier_calls + 1;
    let total = json!({
        "inputTokens": 100 * calls + 5000, "cacheCreationInputTokens": 0,
        "cacheReadInputTokens": 1000 * calls, "outputTokens": 7 * calls,
    });
    let closing = json!({
        "type": "result", "subtype": "success", "is_error": false, "result": "total_owed", "modelUsage": {"m": total},
    });
    [said("last", json!({"type": "text", "text": "total_owed"})), closing]
}

#[test]
fn without_a_meter_the_clis_own_sum_counts_and_the_report_says_so() {
    let context = study(&print(&[tool_call("a", "Grep", false), tool_call("b", "Bash", true), answer(2)].concat()));
    run(&context).ok();
    let record = record_of(&context, "grep");
    assert_eq!((&record["status"], &record["token_equiv"]), (&json!("ok"), &json!(300 + 5000 + 300)));
    assert_eq!(record["cli"], json!({"usage_source": "cli", "offer_checked": false, "refused": ["Bash"]}));
    assert_eq!((&record["tool_calls"][0]["tool"], &record["versions"]["cli"]), (&json!("grep"), &json!("1.2.3")));
    let report = context.gvg(&["report", "sample"]).ok().stdout;
    for note in ["version 1.2.3", "the tokens of 2 runs are the CLI", "was refused: Bash", "with a shared cache"] {
        assert!(report.contains(note), "`{note}` is not in:\n{report}");
    }
}

#[test]
fn a_session_gets_only_the_named_variables_and_leaves_nothing_behind() {
    let script = "env >$NOTES/env; cat >$NOTES/question; ls -A $HOME >$NOTES/home; ls -A . .claude >$NOTES/tree; echo $LOGIN >&2";
    let context = study(&format!("{script}; exit 3"));
    context.write("sample/.claude/settings.json", "{}");
    context.write("sample/.claude/notes.md", "");
    super::pin_again(&context);
    let output = run(&context).exits(2).says("gave no answer: it ended with exit status: 3");

    let env = context.read("../notes/env");
    assert!(env.contains(&format!("LOGIN={TOKEN}\n")) && !env.contains("UNNAMED") && !env.contains("GVG_"), "{env}");
    let home = env.lines().find_map(|line| line.strip_prefix("HOME=")).unwrap();
    assert!(!Path::new(home).parent().unwrap().exists());
    assert_eq!(context.read("../notes/home"), "mcp.json\n");
    assert!(context.read("../notes/question").starts_with("Which functions call late_fee"));
    let tree = context.read("../notes/tree");
    assert!(tree.contains("shed\n") && tree.contains("notes.md") && !tree.contains("settings.json"), "{tree}");
    super::assert_absent(&context, &output, TOKEN);
}

#[test]
fn a_run_that_used_or_was_offered_another_arms_tool_is_invalid() {
    let context = study(&print(&[tool_call("a", GRAPH, false), answer(1)].concat()));
    run(&context).exits(1);
    assert_eq!(record_of(&context, "grep")["reason"], format!("the model used `{GRAPH}`, which is outside its arm"));
    assert_eq!(record_of(&context, "graph")["tool_calls"][0]["tool"], "graph");
    assert_eq!(["grep", "graph"].map(|arm| record_of(&context, arm)["cli"]["leaked"] == true), [true, false]);

    let init =
        json!({"type": "system", "subtype": "init", "tools": ["Read", "Grep", "Glob", "Bash"], "mcp_servers": []});
    let context = study(&print(&[&[init][..], &answer(0)].concat()));
    run(&context).exits(2);
    assert_eq!(record_of(&context, "grep")["reason"], "the model was offered tools outside its arm: Bash");

    let init = json!({"type": "system", "subtype": "init", "tools": ["Read", "Grep", "Glob"], "mcp_servers": []});
    let context = study(&print(&[&[init][..], &answer(0)].concat()));
    run(&context).exits(1);
    assert_eq!(record_of(&context, "graph")["reason"], "the model was not offered these tools of its arm: graph");
}

#[test]
fn a_run_whose_cli_never_mounted_its_server_is_invalid() {
    let context = study(&print(&answer(0)));
    context.edit("bin/cli", &mount(), "");
    run(&context).exits(1);
    assert_eq!(record_of(&context, "graph")["reason"], "the MCP server `graph` was not mounted");

    // That is its one reason, whatever the model then reaches for.
    let context = study(&print(&[tool_call("a", "Bash", false), answer(1)].concat()));
    context.edit("bin/cli", &mount(), "");
    run(&context).exits(2);
    assert_eq!(["grep", "graph"].map(|arm| record_of(&context, arm)["cli"]["leaked"] == true), [true, false]);
}

#[test]
fn a_failed_call_makes_a_run_invalid_only_if_its_server_at_an_address_is_gone() {
    let call = print(&[tool_call("a", "mcp__finder__find_symbol", true), answer(1)].concat());
    let wait = "touch $NOTES/called; until [ -e $NOTES/go ]; do sleep 0.01; done";
    for (is_lost, status) in [(false, "ok"), (true, "invalid")] {
        let (server, table) = arms::http::start();
        let context = study(&format!("{call}{wait}"));
        context.edit(PLAN, "\"graph\"]", "'toy']");
        context.write(PLAN, context.read(PLAN) + &table);
        let mut driver =
            batch(&context).env("TOY_TOKEN", arms::TOKEN).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually("the CLI starts", || context.path("../notes/called").exists());
        let _server = (!is_lost).then_some(server);
        context.write("../notes/go", "");
        driver.wait().unwrap();
        assert_eq!(record_of(&context, "toy")["status"], status);
    }
}

#[test]
fn copilot_speaks_the_responses_api_to_openais_models_unless_told_otherwise() {
    let provider = Provider::start(|_, _| crate::provider::answer());
    let api_and_setup = |id: &str, setting: &str| {
        let context = study("echo $COPILOT_PROVIDER_WIRE_API >$NOTES/api");
        let model = format!("agent = 'copilot'\nprovider = 'openai'\nid = '{id}'\nbase_url = '{}'", provider.url);
        context.edit(
            PLAN,
            "agent = 'claude-code'\ncli = { ",
            &format!("{model}\ncli = {{ other_tools = false, {setting}"),
        );
        run(&context).says("is not understood");
        (context.read("../notes/api").trim().to_owned(), context.records("sample")[0]["setup"].clone())
    };
    let (usual, on_chat) = (api_and_setup("gpt-5.4", ""), api_and_setup("gpt-5.4", "responses = false, "));
    assert_eq!([&usual.0, &on_chat.0], ["responses", "completions"]);
    assert_eq!(usual.1, on_chat.1, "runs that were made on chat completions keep counting");
    assert_eq!(api_and_setup("unknown", "").0, "completions");
    assert_eq!(api_and_setup("unknown", "responses = true, ").0, "responses");
}

#[test]
fn copilots_premium_requests_are_recorded_and_end_a_batch_at_its_budget() {
    let usage = json!({"type": "session.usage_record", "data": {"usage": {"inputTokens": 900, "outputTokens": 9}}});
    let log =
        format!("mkdir -p $COPILOT_HOME/session-state/a; echo '{usage}' >$COPILOT_HOME/session-state/a/events.jsonl");
    let said = json!({"type": "assistant.message", "data": {"content": "total_owed"}});
    let closing = json!({"type": "result", "exitCode": 0, "usage": {"premiumRequests": 3}});
    let context = study(&format!("{log}\n{}", print(&[said, closing])));
    context.edit(PLAN, "agent = 'claude-code'", "agent = 'copilot'\nrepetitions = 5\npremium_requests = 1");
    context.edit(PLAN, "[budget]", "[budget]\npremium_requests = 13");
    run(&context).exits(1).says("12.00 premium requests").says("raise `premium_requests`");
    assert_eq!(Vec::from_iter(context.records("sample").iter().map(|record| &record["premium_requests"])), [3.0; 4]);

    context.edit(PLAN, "premium_requests = 1\n", "");
    context.write(PLAN, context.read(PLAN) + "[[model]]\nname = 'other'\nagent = 'scripted'\npremium_requests = 1\n");
    run(&context).exits(2).says("model `mock` does not say how many premium requests");
}

#[test]
fn a_check_names_the_clis_version_and_all_that_it_lacks() {
    let context = study("");
    let check = || context.gvg(&["plan", "check", "sample"]).exits(1);
    check().says("@anthropic-ai/claude-code 1.2.3, but gvg was tested with 2.").says("needs LOGIN, which is not set");
    install(&context, "unknown", "");
    check().says("`claude --version` names no version");
    fs::remove_file(context.path("bin/cli")).unwrap();
    check().says("is not installed").says("needs LOGIN, which is not set");

    install(&context, "1.2.3", "");
    context.edit(PLAN, "'claude-code'", "'opencode'");
    Output::from(batch(&context).env("PATH", "").output().unwrap()).exits(2).says("needs the program `rg`");
}

#[test]
fn output_that_is_not_recognised_is_an_error_and_never_free() {
    let no_tokens = json!({"type": "result", "subtype": "success", "is_error": false, "result": "x", "modelUsage": {}});
    let renamed = json!({"type": "assistant", "message": {"id": "a", "model": "m", "content": [], "usage": {"in": 1}}});
    for (script, cause) in [
        ("echo total_owed".to_owned(), "it holds no answer"),
        (print(&[no_tokens]), "no tokens were counted"),
        (print(&[&[renamed][..], &answer(0)].concat()), "missing field `input_tokens`"),
    ] {
        let context = study(&script);
        run(&context).exits(2).says(cause);
        assert_eq!(record_of(&context, "grep")["error"]["kind"], "protocol");
    }
}

#[test]
fn a_cli_that_goes_on_past_a_limit_is_stopped() {
    let calls = print(&[tool_call("a", "Grep", false), tool_call("b", "Grep", false)].concat());
    for (old, new, limit) in [("turns = 30", "turns = 1", "turns"), ("tokens = 1_000_000", "tokens = 1107", "tokens")] {
        let context = study(&format!("{calls}sleep 1000"));
        context.edit(PLAN, old, new);
        run(&context).ok();
        let record = record_of(&context, "grep");
        assert_eq!((&record["limit"], &record["token_equiv"]), (&json!(limit), &json!(400)));
    }
}

#[test]
fn a_limit_after_a_reply_that_was_not_counted_is_a_failure_and_no_wrong_answer() {
    for (first_prompt, status) in [(100, "limit"), (0, "error")] {
        let provider = Provider::start(move |number, _| {
            (200, json!({"usage": {"input_tokens": if number == 0 { first_prompt } else { 100 }, "output_tokens": 1}}))
        });
        let context = study("echo $ANTHROPIC_BASE_URL >$NOTES/u; mv $NOTES/u $NOTES/url; sleep 1000");
        let route = format!("provider = 'anthropic'\nbase_url = '{}'\napi_key_env = 'LOGIN'", provider.url);
        context.edit(PLAN, "cli = {", &format!("{route}\ncli = {{ other_tools = false, deferred_tools = true,"));
        let request = json!({"tools": [{"name": "Read"}, {"name": "Grep"}, {"name": "Glob"}]});
        context.edit(PLAN, "turns = 30", "turns = 1");
        let mut driver = batch(&context).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        for _arm in 0..2 {
            eventually("the CLI starts", || context.path("../notes/url").exists());
            let meter = context.read("../notes/url");
            fs::remove_file(context.path("../notes/url")).unwrap();
            // The test calls in the CLI's place, until two calls have been counted.
            tokio::runtime::Runtime::new().unwrap().block_on(async {
                for _ in 0..if provider.requests().is_empty() && first_prompt == 0 { 3 } else { 2 } {
                    let _ = crate::meter::send(meter.trim(), "v1/messages", request.clone()).await.text().await;
                }
            });
        }
        driver.wait().unwrap();
        let statuses = Vec::from_iter(context.records("sample").into_iter().map(|record| record["status"].clone()));
        assert_eq!(statuses, [status, "limit"]);
    }
}

#[test]
fn a_dry_run_without_the_cli_lists_no_finished_run() {
    let context = study(&print(&answer(0)));
    run(&context).ok();
    fs::remove_file(context.path("bin/cli")).unwrap();
    let dry_run = || context.gvg(&["run", "sample", "--dry-run"]).ok();
    assert_eq!(dry_run().says("0 runs to make, 2 done").says("its CLI is not installed").stdout, "");
    context.edit(PLAN, "seed = 1", "instruction_files = true");
    dry_run().says("2 runs to make, 0 done");
}

#[test]
fn another_version_of_the_cli_pays_for_no_finished_run_unasked() {
    let script = print(&answer(0));
    let context = study(&script);
    run(&context).ok();
    run(&context).ok().says("0 runs to make, 2 done");
    install(&context, "1.3.0", &script);
    run(&context).exits(2).says("2 runs to make, 0 done").says("version 1.2.3 of the agent CLI").says("--redo");
    assert_eq!(context.records("sample").len(), 2);
}

#[test]
fn extra_arguments_reach_the_cli_and_the_report_and_are_part_of_a_runs_setup() {
    let context = study(&format!("printf '%s\\n' \"$@\" >$NOTES/args\n{}", print(&answer(0))));
    run(&context).ok();
    context.edit(PLAN, "cli = {", "cli = { args = ['--effort', 'two words'],");
    Output::from(batch(&context).arg("--redo").output().unwrap()).ok().says("2 runs to make, 0 done");
    assert!(context.read("../notes/args").ends_with("\n--effort\ntwo words\n"));
    assert!(context.gvg(&["report", "sample"]).ok().stdout.contains("gave it extra arguments"));
}

#[test]
fn a_missing_program_or_variable_is_reported_before_anything_runs() {
    let context = study("");
    context.gvg(&["run", "sample"]).exits(2).says("needs LOGIN, which is not set");
    fs::remove_file(context.path("bin/cli")).unwrap();
    run(&context).exits(2).says("is not installed").says("npm install --global @anthropic-ai/claude-code");
}

#[test]
fn settings_that_cannot_work_are_refused_with_their_line() {
    for (model, cause) in [
        ("agent = 'claude-code'", "cannot reach its model"),
        ("agent = 'claude-code'\nprovider = 'openai'", "cannot talk to this provider"),
        ("agent = 'copilot'\nprovider = 'openai'\ntemperature = 0.0", "a CLI writes its own requests"),
        ("agent = 'copilot'\nbase_url = 'http://127.0.0.1:1'", "uses its vendor's login"),
        ("agent = 'copilot'\ncli.env = ['HOME']", "each session has a HOME of its own"),
        ("agent = 'copilot'\ncli.env = ['TOKEN=abc']", "is not a variable's name"),
        ("agent = 'copilot'\nprovider = 'anthropic'\ncli.responses = true", "`responses` has no effect"),
        ("provider = 'ollama'\ncli.other_tools = true", "the built-in agent is not a CLI"),
        ("agent = 'gemini'\nprovider = 'google'\ncli.deferred_tools = true", "never defers tools"),
    ] {
        study_of(model).gvg(&["run", "sample", "--dry-run"]).exits(2).says(cause).says("sample.toml:");
    }
}

/// Only Linux lets the supervisor find a process that has left its group.
#[cfg(target_os = "linux")]
mod process_tree {
    use super::*;

    /// Starts a child, and a daemon that has neither parent nor group. Then it notes all three, and its home.
    const FAMILY: &str = "sleep 1000 & echo $! $$ >$NOTES/ids; (setsid sleep 1000 & echo $! >>$NOTES/ids)\n\
                          echo $HOME >$NOTES/h; mv $NOTES/h $NOTES/home\n";

    fn hang() -> (Context, Child) {
        let context = study(&format!("{}{FAMILY}wait", print(&tool_call("a", "Grep", false))));
        let driver = batch(&context).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually("the CLI starts", || context.path("../notes/home").exists());
        assert_eq!(survivors(&context), 3);
        (context, driver)
    }

    fn survivors(context: &Context) -> usize {
        context.read("../notes/ids").split_whitespace().filter(|id| Path::new("/proc").join(id).exists()).count()
    }

    #[test]
    fn ends_with_the_session() {
        let context = study(&format!("{FAMILY}{}", print(&answer(0))));
        run(&context).ok();
        assert_eq!(survivors(&context), 0);
    }

    #[test]
    fn ends_at_the_time_limit() {
        let context = study(&format!("{}{FAMILY}wait", print(&tool_call("a", "Grep", false))));
        context.edit(PLAN, "seconds = 300", "seconds = 3");
        run(&context).ok();
        assert_eq!((&record_of(&context, "grep")["limit"], survivors(&context)), (&json!("time"), 0));
    }

    #[test]
    fn a_cli_that_hangs_before_any_call_has_given_no_wrong_answer() {
        let context = study("sleep 1000");
        context.edit(PLAN, "seconds = 300", "seconds = 1");
        run(&context).exits(2).says("did not call the model");
    }

    #[test]
    fn ends_at_ctrl_c_and_what_it_spent_is_recorded() {
        let (context, mut driver) = hang();
        assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", driver.id())]).status().unwrap().success());
        assert_eq!((driver.wait().unwrap().code(), survivors(&context)), (Some(1), 0));
        let [record] = &context.records("sample")[..] else { panic!("one session was under way") };
        assert_eq!((&record["error"]["kind"], &record["token_equiv"]), (&json!("interrupted"), &json!(200)));
    }

    #[test]
    fn ends_when_the_driver_is_killed() {
        let (context, mut driver) = hang();
        driver.kill().unwrap();
        driver.wait().unwrap();
        let home = context.read("../notes/home");
        eventually("the scratch folder is removed", || !Path::new(home.trim()).exists());
        assert_eq!(survivors(&context), 0);
    }
}

#[test]
fn a_cli_without_a_meter_is_stopped_when_its_own_count_passes_the_budget() {
    let context = study(&format!("{}sleep 600", print(&tool_call("a", "Grep", false))));
    context.edit(PLAN, "5_000_000", "150");
    run(&context).exits(1).says("1 stopped unfinished").says("raise `token_equiv`");
    let [record] = &context.records("sample")[..] else { panic!("the second run must not start") };
    assert_eq!((&record["error"]["kind"], &record["token_equiv"]), (&json!("budget"), &json!(200)));
}
