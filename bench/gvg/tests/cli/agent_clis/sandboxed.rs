//! What a CLI in the sandbox can reach, shown with a shell script that poses as Claude Code.

use std::net::TcpListener;

use gvg_sandbox::GVG;

use super::fake_cli::{answer, install, print};
use super::{record_of, study_of};
use crate::arms;
use crate::context::{Context, Output};
use crate::model_server::{ModelServer, Turn};
use crate::provider::{KEY, batch};
use crate::sandboxed::{engine_settings, image};
use crate::studies::PLAN;

/// `post URL HEADER BODY` prints the reply.
const POST: &str = r#"post() {
    local address=${1#http://}; local port=${address%%/*}
    exec 3<>/dev/tcp/127.0.0.1/${port#*:} || return
    printf 'POST /%s HTTP/1.0\r\ncontent-type: application/json\r\n%s\r\ncontent-length: %s\r\n\r\n%s' \
        "${address#*/}" "$2" ${#3} "$3" >&3
    cat <&3
}"#;

/// A study whose CLI has its other tools. It runs `script`, and answers with the plain characters of what that prints.
fn study(settings: &str, script: &str) -> Context {
    let image = image().map(|image| format!("cli.image = '{image}'")).unwrap_or_default();
    let cli = "cli.program = '../bin/cli'\ncli.other_tools = true\ncli.deferred_tools = true";
    let context = study_of(&format!("agent = 'claude-code'\n{cli}\n{image}\n{settings}"));
    let printed = format!("{POST}\nprinted=$( ({script}) 2>&1 | tr -c 'a-zA-Z0-9=/:_-' ' ')");
    install(&context, "1.2.3", &format!("{printed}\n{}", print(&answer(0)).replace("total_owed", "'\"$printed\"'")));
    let cli = context.read("bin/cli").replace("#!/bin/sh", "#!/bin/bash");
    let cli = cli.replace("$HOME/..", "${CLAUDE_CONFIG_DIR%/home/config}").replace(env!("CARGO_BIN_EXE_gvg"), GVG);
    context.write("bin/cli", cli);
    context
}

fn run(context: &Context) -> Output {
    let mut batch = batch(context, "1");
    batch.envs(engine_settings()).env("TOY_TOKEN", arms::TOKEN).env("LOGIN", "dummy-token").output().unwrap().into()
}

#[test]
#[ignore = "needs a sandbox"]
fn it_reaches_only_the_meter_and_its_servers_and_holds_none_of_their_secrets() {
    let (model, outside) =
        (ModelServer::start(|_| Turn::Answer("heard".into())), TcpListener::bind("127.0.0.1:0").unwrap());
    let script = format!(
        r#"session=${{CLAUDE_CONFIG_DIR%/home/config}}
        post $ANTHROPIC_BASE_URL/v1/messages "x-api-key: $ANTHROPIC_API_KEY" \
            '{{"stream":true,"tools":[{{"name":"Read"}},{{"name":"Grep"}},{{"name":"Glob"}}]}}' | grep -om1 message_start
        url=$(grep -o 'http://[^"]*' $session/home/mcp.json) &&
            post $url 'mcp-session-id: s1' '{{"id":1,"method":"tools/list"}}' | grep -o find_symbol
        for port in {} {}; do post http://127.0.0.1:$port/ a:b '' 2>/dev/null || echo refused; done
        grep -rlas -e {KEY} -e {} /proc/*/environ $session | grep -v bin/cli
        find /tmp -name repos.lock -o -name questions -o -name trees
        touch $session/servers/0.broke 2>/dev/null; pwd"#,
        outside.local_addr().unwrap().port(),
        model.url.rsplit(':').next().unwrap(),
        arms::TOKEN,
    );
    let context =
        study(&format!("provider = 'anthropic'\nbase_url = '{}'\napi_key_env = 'MOCK_KEY'", model.url), &script);
    let (_finder, toy) = arms::http::start();
    context.edit(PLAN, "[\"grep\", \"graph\"]", "['graph', 'toy']\nbaseline = 'graph'");
    context.write(PLAN, context.read(PLAN) + &toy);
    run(&context).ok();
    assert_eq!(record_of(&context, "graph")["answer"], "message_start refused refused /tree ");
    assert_eq!(record_of(&context, "toy")["answer"], "message_start find_symbol refused refused /tree ");
    assert_eq!(Vec::from_iter(model.asked().iter().map(|asked| asked.headers["x-api-key"] == KEY)), [true; 2]);
}

#[test]
#[ignore = "needs a sandbox"]
fn a_vendors_login_gets_the_network_only_if_the_plan_asks_and_the_report_says_so() {
    let vendor = TcpListener::bind("127.0.0.1:0").unwrap();
    let script = format!(": >/dev/tcp/127.0.0.1/{} && echo reached", vendor.local_addr().unwrap().port());
    let context = study("cli.env = ['LOGIN']", &script);
    run(&context).exits(2).says("needs the network").says("cli.network = true");

    context.edit(PLAN, "cli.env", "cli.network = true\ncli.env");
    run(&context).ok();
    assert_eq!(record_of(&context, "grep")["answer"], "reached ");
    assert!(context.gvg(&["report", "sample"]).ok().stdout.contains("the plan gave its sandbox the network"));
}

#[test]
fn other_tools_are_refused_where_there_is_no_sandbox() {
    let context = study("provider = 'anthropic'\napi_key_env = 'MOCK_KEY'\nbase_url = 'http://127.0.0.1:1'", "true");
    let output = Output::from(batch(&context, "1").env("PATH", context.path("bin")).output().unwrap());
    output.exits(2).says("has `cli.other_tools`: this needs a sandbox");
}

#[test]
fn without_a_sandbox_a_cli_has_only_its_file_tools_and_the_report_says_so() {
    let context = super::fake_cli::study(&print(&answer(0)));
    let output = Output::from(super::fake_cli::batch(&context).output().unwrap()).ok();
    output.says("only its tools that read and search files");
    for file in ["report.md", "report.html", "report.json"] {
        assert!(context.read(&format!("analysis/sample/{file}")).contains("the web were removed"), "{file}");
    }
    assert!(context.read("analysis/sample/runs.csv").ends_with(",files_only\n"));
}

#[test]
#[ignore = "needs a sandbox"]
fn by_default_it_is_in_the_sandbox_and_its_runs_are_not_mixed_with_those_outside() {
    let model = ModelServer::start(|_| Turn::Answer("heard".into()));
    let script = r#"post $ANTHROPIC_BASE_URL/v1/messages a:b \
        '{"stream":true,"tools":[{"name":"Read"},{"name":"Grep"},{"name":"Glob"}]}' >/dev/null; pwd"#;
    let context =
        study(&format!("provider = 'anthropic'\nbase_url = '{}'\napi_key_env = 'MOCK_KEY'", model.url), script);
    context.edit(PLAN, "cli.other_tools = true", "");
    run(&context).ok();
    assert_eq!(record_of(&context, "grep")["answer"], "/tree ");
    if image().is_none() {
        context.edit(PLAN, "cli.program", "cli.other_tools = false\ncli.program");
        run(&context).exits(2).says("cli.other_tools").says("--redo");
    }
}
