//! Servers that a CLI reaches through `gvg relay`, with a script that poses as the CLI.

use serde_json::{Value, json};

use super::fake_cli::{answer, batch, print, study};
use super::record_of;
use crate::arms::protocol::{NEWEST_ONLY, newest_only_at_an_address};
use crate::context::{Context, Output};
use crate::studies::PLAN;

/// The arm `toy`, whose server is `gvg mcp` at the preflight, and runs `script` first under the CLI.
fn toy_study(script: &str) -> Context {
    let context = study(&print(&answer(0)));
    context.edit(PLAN, "\"graph\"]", "'toy']");
    let server = "[arm.toy.server.finder]\ncommand = 'sh'\nargs = ['${GVG_PLAN_DIR}/toy.sh']";
    context.write(PLAN, format!("{}\n{server}", context.read(PLAN)));
    let serve = format!("exec {} mcp --tools graph", env!("CARGO_BIN_EXE_gvg"));
    context.write("plans/toy.sh", format!("mkdir $HOME/started_once 2>&- || {{\n{script}\n}}\n{serve}"));
    context
}

fn run(context: &Context) -> Output {
    batch(context).output().unwrap().into()
}

#[test]
fn a_server_that_dies_or_says_that_it_is_broken_makes_the_run_invalid() {
    let broken = json!({"id": 1, "error": {"code": -32603, "message": "no index", "data": gvg_session::BROKEN_TOOL}});
    for (script, method, reason) in [
        (format!("read request; echo '{broken}'; read end; exit"), "tools/call", "broke during the session"),
        ("read request; exit 3".to_owned(), "tools/call", "died during the session"),
        ("exit 3".to_owned(), "initialize", "died as it started"),
    ] {
        let context = toy_study(&script);
        // In place of mounting the server, the CLI sends one request, and waits for a reply or the relay's end.
        let request = json!({"id": 1, "method": method});
        let relay = format!("{} relay $order", env!("CARGO_BIN_EXE_gvg"));
        let call = format!(
            "order=$HOME/../servers/0.json; mkfifo $HOME/in\n\
             [ -e $order ] && {{ {relay} <$HOME/in | {{ exec 3>$HOME/in; echo '{request}' >&3; read reply; }} }}\n"
        );
        let cli = context.read("bin/cli");
        let head = Vec::from_iter(cli.lines().take(2)).join("\n");
        context.write("bin/cli", format!("{head}\n{call}{}", print(&answer(0))));
        run(&context).exits(1);
        assert_eq!(record_of(&context, "toy")["reason"], format!("the MCP server `finder` {reason}"));
    }
}

#[test]
fn the_time_that_a_server_takes_to_start_is_not_the_sessions() {
    let context = toy_study("sleep 5");
    context.edit(PLAN, "seconds = 300", "seconds = 4");
    run(&context).ok();
    assert_eq!(record_of(&context, "toy")["answer"], "total_owed");
}

#[test]
fn a_cli_that_knows_only_initialize_gets_a_server_that_knows_only_the_newest() {
    let context = toy_study("");
    context.write("plans/toy.sh", NEWEST_ONLY);
    context.edit("bin/cli", ">/dev/null", ">$NOTES/replies");
    context.edit("bin/cli", "[ -e $HOME/../servers/0.listed ]", "grep -qs find_symbol $NOTES/replies");
    run(&context).ok();
    let replies = context.read("../notes/replies");
    let results = Vec::from_iter(replies.lines().map(|line| line.parse::<Value>().unwrap()["result"].take()));
    let hello = json!({
        "protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "toy", "version": "5"},
        "instructions": "Ask the toy.",
    });
    assert_eq!((&results[0], &results[1]["tools"][0]["outputSchema"]), (&hello, &Value::Null));
}

#[test]
fn an_address_that_the_cli_cannot_talk_to_fails_the_plans_check() {
    let (_server, table) = newest_only_at_an_address("toy");
    let context = study("");
    context.edit(PLAN, "\"graph\"]", "'toy']");
    context.write(PLAN, context.read(PLAN) + &table);
    let check = || -> Output {
        context.command(&["plan", "check", "sample"]).envs([("LOGIN", "a"), ("NOTES", "b")]).output().unwrap().into()
    };
    assert!(!check().stderr.contains("2026-07-28"));
    context.edit(PLAN, "claude-code", "gemini");
    check().exits(1).says("server `finder` speaks only MCP 2026-07-28, which `gemini` does not");
}

#[cfg(target_os = "linux")]
mod processes {
    use super::*;
    use crate::family::{self, DEATHS, FAMILY};

    fn with_ids(context: Context, file: &str, first_line: &str) -> Context {
        context.edit(file, first_line, &family::script(&context, first_line));
        context
    }

    fn assert_each_death_ends_the_family(context: &Context) {
        for death in DEATHS {
            family::assert_dies_with(context, family::start(&batch(context)), death);
        }
    }

    #[test]
    fn a_servers_daemon_outlasts_the_cli_that_asked_for_it_and_ends_with_the_batch() {
        let script = format!("[ -s $IDS ] || {{\n{FAMILY}}}\nkill -0 $(sed -n 2p $IDS) && echo >>$IDS.served");
        let context = with_ids(toy_study(&script), "plans/toy.sh", "mkdir");
        context.edit(PLAN, "repetitions = 1", "repetitions = 3");
        run(&context).ok();
        assert_eq!((context.read("../ids.served").len(), family::survivors(&context)), (3, 0));
    }

    #[test]
    fn a_server_ends_however_gvg_does() {
        let context = with_ids(toy_study(&format!("{FAMILY}wait")), "plans/toy.sh", "mkdir");
        assert_each_death_ends_the_family(&context);
    }

    #[test]
    fn a_cli_that_is_asked_for_its_version_ends_however_gvg_does() {
        let context = study("");
        context.write("bin/cli", format!("#!/bin/sh\n{}", family::script(&context, &format!("{FAMILY}wait"))));
        assert_each_death_ends_the_family(&context);
    }
}
