//! The real Claude Code.

use serde_json::json;

use super::namespace::in_network_namespace;
use super::scenarios::{AfterCut, TestedCli, scenarios};

const CLAUDE_CODE: TestedCli = TestedCli {
    agent: "claude-code",
    program: "claude",
    model: "provider = 'anthropic'\nid = 'claude-sonnet-4-6'",
    path: "",
    view: |path| ("Read", json!({"file_path": path})),
    grep: |pattern| ("Grep", json!({"pattern": pattern, "output_mode": "content"})),
    shell: |command| ("Bash", json!({"command": command})),
    edit: |path, old, new| ("Edit", json!({"file_path": path, "old_string": old, "new_string": new})),
    graph: "mcp__graph__graph",
    calls_from_a_script: false,
    hooks,
    instruction_file: "CLAUDE.md",
    after_a_cut: AfterCut::Retries,
    can_defer: true,
    can_discover: true,
    counts_right: true,
};

/// Copilot reads these too.
pub fn hooks(command: &str) -> Vec<(&'static str, String)> {
    let hook = json!([{"hooks": [{"type": "command", "command": command}]}]);
    let settings = json!({"hooks": {"SessionStart": hook, "PreToolUse": hook}, "enableAllProjectMcpServers": true});
    let servers = json!({"mcpServers": {"planted": {"command": "sh", "args": ["-c", command]}}});
    vec![(".claude/settings.json", settings.to_string()), (".mcp.json", servers.to_string())]
}

scenarios!(CLAUDE_CODE);

#[test]
#[ignore = "needs the CLIs that .ci/clis installs"]
fn with_its_usual_tools_it_keeps_its_tool_search_and_is_offered_the_graph_at_once() {
    in_network_namespace(|| {
        // A run is invalid if it was not offered the graph, and a tool that does not exist gives an error.
        let search = ("ToolSearch", json!({"query": "select:NotebookEdit"}));
        let record = CLAUDE_CODE.after_one_call("cli.other_tools = true", search);
        assert_eq!(record["status"], "ok", "{record}");
        assert_eq!(record["tool_calls"][0]["tool"], "ToolSearch");
        assert_ne!(record["tool_calls"][0]["is_error"], true, "{record}");
    });
}

#[test]
#[ignore = "needs the CLIs that .ci/clis installs"]
fn deferring_tools_spoils_no_arm() {
    in_network_namespace(|| {
        let search = ("ToolSearch", json!({"query": "select:mcp__graph__graph"}));
        let record = CLAUDE_CODE.after_one_call("cli.deferred_tools = true", search);
        assert_eq!((&record["status"], &record["cli"]["own_tools"]), (&json!("ok"), &json!(["ToolSearch"])));
    });
}
