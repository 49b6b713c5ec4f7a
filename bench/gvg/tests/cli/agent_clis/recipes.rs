//! The real servers that gvg has recipes for.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::namespace::{in_network_namespace, installed};
use crate::context::{Context, Output, project};
use crate::editing::{self, EditStudy};
use crate::model_server::{Asked, ModelServer, Turn};
use crate::provider::KEY;
use crate::sandboxed::engine_settings;
use crate::studies::PLAN;
use crate::tasks::history::{BUG, PRICES};

const EXAMPLE: &str = "examples/codegraph.toml";
const MODEL: &str = "claude-sonnet-4-6";
/// As an editor's gallery and each server's own pages have people write it.
const EDITORS_FILE: &str = r#"{
    "servers": {
        // Symbols
        "oraios/serena": {
            "type": "stdio",
            "command": "uvx",
            "args": ["--from", "serena-agent", "serena", "start-mcp-server", "--project-from-cwd"],
        },
        "codegraph": {"command": "codegraph", "args": ["serve", "--mcp"], "cwd": "${workspaceFolder}"},
    },
}"#;

/// Asks the arm's server about `late_fee` with the paths that the agent sees, and answers with the first key's name.
fn script(asked: &Asked) -> Turn {
    let tools = asked.body["tools"].as_array().into_iter().flatten().map(|tool| tool["name"].as_str().unwrap());
    let tree = tools.clone().any(|tool| tool == "Bash").then_some("/tree");
    let mut calls = tools.filter_map(|tool| {
        let arguments = match tool.rsplit("__").next().unwrap() {
            "codegraph_explore" if tree.is_some() => json!({"query": "late_fee", "projectPath": tree}),
            "codegraph_explore" => json!({"query": "late_fee", "projectPath": "."}),
            "find_symbol" => json!({"name_path_pattern": "late_fee", "include_body": true}),
            "graph" => json!({"op": "def", "symbol": "late_fee"}),
            _ => return None,
        };
        Some((tool.to_owned(), arguments))
    });
    match calls.next().filter(|_| !asked.body.to_string().contains("tool_use_id")) {
        Some(call) => Turn::Calls(vec![call]),
        None => Turn::Answer("total_owed".into()),
    }
}

/// The folders of the servers and CLIs, for `PATH`. There is no network here, so `uvx` runs what `.ci/clis`
/// has installed, in place of downloading it.
pub fn program_folders(context: &Context) -> Vec<PathBuf> {
    context.write("../bin/uvx", "#!/bin/sh\nwhile [ $1 != --from ]; do shift; done; shift 2; exec \"$@\"");
    std::fs::set_permissions(context.path("../bin/uvx"), std::fs::Permissions::from_mode(0o755)).unwrap();
    vec![context.path("../bin"), installed("codegraph").with_file_name(""), project().join("target/ci/clis/serena/bin")]
}

fn gvg(context: &Context, arguments: &[&str]) -> Output {
    let folders = program_folders(context);
    let path = format!("{}:{}", std::env::join_paths(folders).unwrap().display(), std::env::var("PATH").unwrap());
    context.command(arguments).env("PATH", path).env("MOCK_KEY", KEY).envs(engine_settings()).output().unwrap().into()
}

fn route(server: &ModelServer) -> String {
    format!("provider = 'anthropic'\nbase_url = '{}'\napi_key_env = 'MOCK_KEY'", server.url)
}

/// How many sessions were shown the source of `late_fee` by a tool whose name has `tool` in it.
fn hearings(server: &ModelServer, tool: &str) -> usize {
    let messages = server.asked().into_iter().map(|asked| asked.body["messages"].to_string());
    messages.filter(|text| text.contains(&format!("{tool}\"")) && text.contains("def late_fee(loan")).count()
}

#[test]
#[ignore = "needs the CLIs that .ci/clis installs"]
fn the_example_runs_with_the_builtin_agent() {
    in_network_namespace(|| {
        let server = ModelServer::start(script);
        let context = Context::with_sample();
        context.shorten_sample(2);
        context.write(EXAMPLE, std::fs::read(project().join(EXAMPLE)).unwrap());
        context.edit(EXAMPLE, "repetitions = 3", "repetitions = 1");
        context.edit(EXAMPLE, "provider = \"anthropic\"", &route(&server));
        gvg(&context, &["run", EXAMPLE]).ok();

        for (arm, version) in [("codegraph", "1.6.1"), ("serena", "2.1.0")] {
            let record = context.records("codegraph").into_iter().find(|record| record["arm"] == arm).unwrap();
            assert!(record["versions"]["servers"][arm] == version && record["index_ms"].as_u64() > Some(0), "{record}");
            assert!(record["changed_files"].is_null(), "{record}");
        }
        assert_eq!(["codegraph_explore", "find_symbol"].map(|tool| hearings(&server, tool)), [2, 2]);
    });
}

#[test]
#[ignore = "needs the CLIs that .ci/clis installs"]
fn one_command_takes_claude_code_through_an_editors_servers() {
    in_network_namespace(|| {
        let server = ModelServer::start(script);
        let context = Context::with_sample();
        context.write("sample/.vscode/mcp.json", EDITORS_FILE);
        let before = context.files("sample");
        let model =
            ["--agent", "claude-code", "--model", MODEL, "--base-url", &server.url, "--api-key-env", "MOCK_KEY"];
        let first_look = ["try", "sample", "--out", "../study", "--mcp-config", "sample/.vscode/mcp.json", "--yes"];
        gvg(&context, &[&first_look[..], &model, &["--types", "definition", "--per-type", "1"]].concat()).ok();

        assert_eq!(["codegraph_explore", "find_symbol"].map(|tool| hearings(&server, tool)), [1, 1]);
        assert!(context.files("sample") == before && !context.path("../.serena").exists());
        for asked in server.asked() {
            let tools = asked.body["tools"].to_string();
            let has = |name: &str| tools.contains(&format!("{name}\""));
            assert!(has("Bash") && !["execute_shell_command", "serena_repl", "write_memory"].into_iter().any(has));
        }
        let report = gvg(&context, &["report", "../study/plans/try.toml", "--format", "json"]).ok().json();
        assert_eq!(report["runs_used"], 4);
        assert!(!report.to_string().contains("were removed"));
    });
}

#[test]
#[ignore = "needs the CLIs that .ci/clis installs"]
fn an_unindexed_codegraph_is_stopped_with_its_own_words() {
    in_network_namespace(|| {
        let server = ModelServer::start(|asked| match script(asked) {
            Turn::Calls(calls) => Turn::Calls(vec![(calls[0].0.clone(), json!({"query": "late_fee"}))]),
            answer => answer,
        });
        let context = Context::with_sample();
        context.shorten_sample(4);
        let model = format!("name = '{MODEL}'\nagent = 'claude-code'\n{}", route(&server));
        context.edit(PLAN, "name = \"scripted\"\nagent = \"scripted\"", &model);
        context.edit(PLAN, "\"graph\"]", "'bare']");
        let bare = "[arm.bare.server.codegraph]\ncommand = 'codegraph'\nargs = ['serve', '--mcp']\n\
                    env = { CODEGRAPH_TELEMETRY = '0', CODEGRAPH_NO_UPDATE_CHECK = '1' }";
        context.write(PLAN, context.read(PLAN) + bare);
        gvg(&context, &["run", "sample", "--jobs", "1"]).exits(1).says("No CodeGraph project is loaded");
        assert_eq!(context.records("sample").len(), 4 + 3);
        let verdict = &gvg(&context, &["report", "sample", "--format", "json"]).ok().json()["verdicts"][0];
        assert_eq!([&verdict["verdict"], &verdict["withheld"]], [&Value::Null, &json!("not_working")]);
    });
}

#[test]
#[ignore = "needs the CLIs that .ci/clis installs"]
fn each_server_indexes_and_serves_in_an_editing_tasks_sandbox() {
    in_network_namespace(|| {
        for (arm, tool, arguments) in [
            ("codegraph", "codegraph_explore", json!({"query": "discounted"})),
            ("serena", "find_symbol", json!({"name_path_pattern": "discounted", "include_body": true})),
        ] {
            let server = ModelServer::start(move |asked| match asked.number % 2 {
                0 => {
                    let first = asked.body.to_string().contains(tool).then(|| (tool, arguments.clone()));
                    let first = first.unwrap_or(("view", json!({"path": PRICES})));
                    let fix = ("shell", json!({"command": format!("sed -i 's|// 10$|// 100|' {PRICES}")}));
                    Turn::Calls([first, fix].map(|(name, arguments)| (name.to_owned(), arguments)).into())
                }
                _ => Turn::Answer("Done.".into()),
            });
            let study = EditStudy::new(&editing::builtin(&server.url));
            study.context.edit(editing::PLAN, "'graph'", &format!("'{arm}'"));
            gvg(&study.context, &["run", "edits", "--jobs", "1"]).ok();

            study.assert_fixed(&server);
            let result = &study.results(&study.record(arm))[0];
            assert!(result.contains(BUG), "{result}");
        }
    });
}
