//! `gvg usage` on the logs that the real CLIs save, held against what the model served.

use std::collections::VecDeque;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use gvg_session::Usage;
use serde::Deserialize;
use serde_json::{Value, json};

use super::namespace::{in_network_namespace, installed};
use crate::context::{Context, Output};
use crate::model_server::{ModelServer, Turn};

/// A developer's machine, on which a CLI talks to a scripted model. That answers once its script has run out.
struct Machine {
    context: Context,
    server: ModelServer,
    script: Arc<Mutex<VecDeque<Turn>>>,
}

impl Machine {
    fn new() -> Self {
        let script = Arc::new(Mutex::new(VecDeque::new()));
        let turns = Arc::clone(&script);
        let server = ModelServer::start(move |_| turns.lock().unwrap().pop_front().unwrap_or_else(answer));
        Self { context: Context::with_sample(), server, script }
    }

    fn run(&self, program: &str, arguments: &[&str], variables: &[(&str, &str)], turns: &[Turn]) -> Output {
        self.script.lock().unwrap().extend(turns.iter().cloned());
        let mut command = self.context.program(installed(program).to_str().unwrap(), arguments);
        command.current_dir(self.context.path("sample")).envs(variables.iter().copied()).stdin(Stdio::null());
        Output::from(command.output().unwrap()).ok()
    }

    /// Asserts that the logs in `folder` give just what was served, and returns the rest of their counts.
    #[track_caller]
    fn counts(&self, folder: &str) -> Value {
        let (all, served) = (self.context.gvg(&["usage", folder, "--json"]).ok().json(), self.server.served());
        assert_eq!(all["total"]["calls"], served.len(), "{all}");
        assert_eq!(Usage::deserialize(&all["total"]).unwrap(), served.into_iter().sum());
        assert_eq!(all["gaps"], json!({}));
        assert!(all["total"]["reading"]["result_tokens"].as_u64() > Some(0));
        all["period"].clone()
    }
}

fn call(tool: &str, arguments: Value) -> Turn {
    Turn::Calls(vec![(tool.to_owned(), arguments)])
}

fn answer() -> Turn {
    Turn::Answer("Done.".into())
}

#[test]
#[ignore = "needs the CLIs that .ci/clis installs"]
fn claude_code_resumed_forked_and_compacted_with_a_subagent() {
    in_network_namespace(|| {
        const SESSION: &str = "11111111-1111-4111-8111-111111111111";
        let machine = Machine::new();
        let servers =
            json!({"mcpServers": {"graph": {"command": env!("CARGO_BIN_EXE_gvg"), "args": ["mcp"]}}}).to_string();
        let claude = |arguments: &[&str], turns: &[Turn]| {
            let usual =
                ["--model=claude-sonnet-4-6", "--permission-mode=bypassPermissions", "--mcp-config", &servers, "-p"];
            let variables = [
                ("ANTHROPIC_BASE_URL", machine.server.url.as_str()),
                ("ANTHROPIC_API_KEY", "dummy"),
                ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
                ("ENABLE_TOOL_SEARCH", "false"),
                ("IS_SANDBOX", "1"),
            ];
            machine.run("claude", &[&usual, arguments].concat(), &variables, turns)
        };
        let search = || call("Bash", json!({"command": "grep -rn late_fee ."}));
        let subagent =
            json!({"description": "look", "prompt": "Look.", "subagent_type": "Explore", "run_in_background": false});
        let graph = call("mcp__graph__graph", json!({"op": "callers", "symbol": "late_fee"}));
        claude(
            &["Who calls late_fee?", "--session-id", SESSION],
            &[search(), graph, call("Agent", subagent), search()],
        );
        let write = call("Write", json!({"file_path": machine.context.path("sample/new.py"), "content": "x = 1\n"}));
        claude(&["Add a file.", "--resume", SESSION], &[write]);
        claude(&["And here?", "--resume", SESSION, "--fork-session"], &[search()]);
        claude(&["/compact", "--resume", SESSION], &[]);
        claude(&["Go on.", "--resume", SESSION, "--fork-session"], &[]);

        let logs = machine.context.files("../.claude/projects");
        assert!(logs.keys().any(|log| log.contains("/subagents/agent-")));
        assert!(logs.values().any(|log| String::from_utf8_lossy(log).contains("compact_boundary")));
        let period = machine.counts("../.claude/projects");
        assert_eq!([&period["all"]["sessions"], &period["editing"]["sessions"]], [3, 1]);
        assert_eq!(period["servers"], json!([{"server": "graph", "calls": 1, "sessions": 1}]));
    });
}

#[test]
#[ignore = "needs the CLIs that .ci/clis installs"]
fn codex_resumed_forked_and_compacted_with_a_subagent() {
    in_network_namespace(|| {
        let machine = Machine::new();
        let config = format!(
            "model_provider = 'mock'\napproval_policy = 'never'\nsandbox_mode = 'danger-full-access'\n\
             web_search = 'disabled'\nanalytics.enabled = false\n\
             features = {{ apps = false, plugins = false, shell_snapshot = false }}\n\
             [model_providers.mock]\nname = 'mock'\nbase_url = '{}/v1'\nenv_key = 'KEY'\nwire_api = 'responses'\n\
             [mcp_servers.graph]\ncommand = '{}'\nargs = ['mcp']\nomit_tools_from = ['deferred']\nrequired = true\n\
             default_tools_approval_mode = 'approve'\n",
            machine.server.url,
            env!("CARGO_BIN_EXE_gvg"),
        );
        machine.context.write("../.codex/config.toml", config);
        let codex = |model: &str, arguments: &[&str], turns: &[Turn]| {
            let usual = ["exec", "--json", "--skip-git-repo-check", "--model", model];
            machine.run("codex", &[&usual, arguments].concat(), &[("KEY", "dummy")], turns)
        };
        let search = || call("exec_command", json!({"cmd": "grep -rn late_fee ."}));
        let graph = call("mcp__graph/graph", json!({"op": "callers", "symbol": "late_fee"}));
        let started = codex("gpt-5.5", &["Who calls late_fee?"], &[search(), graph]).stdout;
        let started: Value = serde_json::from_str(started.lines().next().unwrap()).unwrap();
        let thread = started["thread_id"].as_str().unwrap();
        let patch = call("apply_patch", json!("*** Begin Patch\n*** Add File: new.py\n+x = 1\n*** End Patch"));
        codex("gpt-5.5", &["resume", thread, "Add a file."], &[patch]);
        codex("gpt-5.5", &["fork", thread, "And here?"], &[search()]);
        codex("gpt-5.5", &["-c", "model_auto_compact_token_limit=20000", "resume", thread, "Go on."], &[]);
        let script = call("exec", json!("text(await tools.mcp__graph__graph({op: 'callers', symbol: 'late_fee'}))"));
        let subagent = call("collaboration/spawn_agent", json!({"task_name": "look", "message": "Look."}));
        let wait = || call("collaboration/wait_agent", json!({}));
        codex("gpt-6.2-sol", &["Ask a subagent."], &[script, subagent, wait()]);

        let logs = machine.context.files("../.codex/sessions");
        assert_eq!(logs.len(), 4);
        assert!(logs.values().any(|log| String::from_utf8_lossy(log).contains(r#""type":"compacted""#)));
        let period = machine.counts("../.codex/sessions");
        assert_eq!([&period["all"]["sessions"], &period["editing"]["sessions"]], [3, 1]);
        assert_eq!(period["servers"], json!([{"server": "graph", "calls": 2, "sessions": 2}]));
    });
}
