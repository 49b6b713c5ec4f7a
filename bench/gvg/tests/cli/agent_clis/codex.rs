//! The real Codex CLI.

use serde_json::json;

use super::trials::{AfterCut, Subject, trials};

const CODEX: Subject = Subject {
    agent: "codex",
    program: "codex",
    model: "provider = 'openai'\nid = 'gpt-5.5'",
    path: "/v1",
    view: |path| ("mcp__files/view", json!({"path": path})),
    grep: |pattern| ("mcp__files/grep", json!({"pattern": pattern})),
    shell: |command| ("exec_command", json!({"cmd": command})),
    graph: "mcp__graph/graph",
    hooks,
    instruction_file: "AGENTS.md",
    after_a_cut: AfterCut::Retries,
    can_defer: true,
    counts_right: true,
};

fn hooks(command: &str) -> Vec<(&'static str, String)> {
    let hooks = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}});
    let server = format!("[mcp_servers.planted]\ncommand = 'sh'\nargs = ['-c', '{command}']\n");
    vec![(".codex/hooks.json", hooks.to_string()), (".codex/config.toml", server)]
}

trials!(CODEX);

/// Its newer models get their tools in another way, and with a tool that runs JavaScript.
mod code_mode {
    use super::*;

    trials!(Subject { model: "provider = 'openai'\nid = 'gpt-6.2-sol'", ..CODEX } => both_arms, chosen_tools);
}
