use serde_json::json;

use super::*;

fn read(name: &str, text: &str) -> Result<McpConfig> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    McpConfig::read(&folder.path().join(name))
}

fn only_server(name: &str, text: &str) -> ConfigSettings {
    let mut config = read(name, text).unwrap();
    assert_eq!(Vec::from_iter(config.servers.iter().map(|server| &*server.name)), ["finder"], "{text}");
    config.servers.remove(0).settings.unwrap()
}

fn entry(settings: &str) -> ConfigServer {
    let inputs = r#"[{"id": "port", "default": "80"}, {"id": "docs-key", "default": "hunter22", "password": true}]"#;
    read("mcp.json", &format!(r#"{{"inputs": {inputs}, "servers": {{"s": {{{settings}}}}}}}"#))
        .unwrap()
        .servers
        .remove(0)
}

#[test]
fn every_clients_format_gives_the_same_server() {
    let entry = |key: &str| format!(r#"{{"command": "find", "args": ["--port", 80], "env": {{"KEY": "{key}"}}}}"#);
    let opencode = r#"{"type": "local", "command": ["find", "--port", "80"], "environment": {"KEY": "{env:KEY}"}}"#;
    let files = [
        format!(r#"{{"mcpServers": {{"finder": {}}}}}"#, entry("${KEY}")),
        format!("\u{feff}// ours\r\n{{\"servers\": {{/* new */ \"acme/finder\": {},\r\n}},}}", entry("${env:KEY}")),
        format!(r#"{{"mcpServers": {{}}, "servers": {{"//": "a note", "finder": {}}}}}"#, entry("${KEY}")),
        format!(r#"{{"$schema": "x", "finder": {}, "inputs": []}}"#, entry("${KEY}")),
        format!(r#"{{"editor.tabSize": 2, "mcp": {{"servers": {{"finder": {}}}}}}}"#, entry("${env:KEY}")),
        format!(r#"{{"mcp": {{"allowed": ["finder"]}}, "mcpServers": {{"finder": {}}}}}"#, entry("$KEY")),
        format!(r#"{{"context_servers": {{"finder": {}}}}}"#, entry("${KEY}")),
        format!(r#"{{"model": "m", "mcp": {{"finder": {opencode}}}}}"#),
        format!(r#"{{"mcp": {{"servers": {{"finder": {opencode}}}}}}}"#),
    ];
    let expected = json!({"command": "find", "args": ["--port", "80"], "env": {"KEY": "${KEY}"}});
    for text in files {
        assert_eq!(json!(only_server("mcp.json", &text).launch), expected, "{text}");
    }
}

#[test]
fn codex_names_its_variables() {
    let local = "model = 'm'\n[mcp_servers.finder]\ncommand = 'find'\nenv_vars = ['KEY']\ncwd = 'web'\n\
                 enabled_tools = ['a', 'b']\ndisabled_tools = ['b']\n[mcp_servers.finder.tools.a]\napproval_mode = 'auto'";
    let local = only_server("config.toml", local);
    assert_eq!(json!(local.launch), json!({"command": "find", "args": [], "env": {"KEY": "${KEY:-}"}, "cwd": "web"}));
    assert_eq!(json!([local.tools, local.excluded_tools]), json!([["a", "b"], ["b"]]));

    let remote = "[mcp_servers.finder]\nurl = 'http://localhost/mcp'\nbearer_token_env_var = 'TOKEN'\n\
                  http_headers = { A = 'b' }\nenv_http_headers = { Team = 'TEAM' }";
    let headers = json!({"A": "b", "Authorization": "Bearer ${TOKEN}", "Team": "${TEAM}"});
    assert_eq!(json!(only_server("config.toml", remote).launch)["headers"], headers);
}

#[test]
fn placeholders_become_variables() {
    for (written, meant) in [
        ("${workspaceFolder}${/}a ${workspaceFolder:web}", "${GVG_REPO}/a ${GVG_REPO}"),
        ("${CLAUDE_PROJECT_DIR:-.} ${workspaceFolderBasename} ${userHome}", "${GVG_REPO} ${GVG_REPO_NAME} ${HOME}"),
        (
            "${input:docs-key} ${input:port} ${input:path}",
            "${GVG_INPUT_DOCS_KEY} ${GVG_INPUT_PORT:-80} ${GVG_INPUT_PATH}",
        ),
        ("${A:-b} ${env:A:-b} {a:b} $A", "${A:-b} ${A:-b} {a:b} $A"),
    ] {
        let settings = entry(&format!(r#""command": "{written}""#)).settings.unwrap();
        assert_eq!(json!(settings.launch)["command"], meant);
    }
}

#[test]
fn a_fault_names_its_key_and_no_value() {
    for (setting, fault) in [
        (r#""args": ["${command:hunter22}"]"#, "`command:` placeholder"),
        (r#""env": {"A": "{file:hunter22}"}"#, "`file:` placeholder"),
        (r#""env": "hunter22""#, "`env` that is not a table"),
        (r#""args": [["hunter22"]]"#, "other than text in `args`"),
        (r#""oauth": {"clientId": "hunter22"}"#, "`oauth`, which gvg does not support"),
        (r#""sandboxEnabled": true"#, "`sandboxEnabled`, which gvg does not support"),
    ] {
        let server = entry(&format!(r#""command": "find", {setting}"#));
        assert!(server.fault().is_some_and(|it| it.contains(fault) && !it.contains("hunter22")), "{setting}");
    }
    assert_eq!(entry(r#""command": "find", "oauth": false, "dev": {}, "gallery": true, "env": null"#).fault(), None);
}

#[test]
fn a_file_can_switch_servers_and_tools_off() {
    let servers = r#""a": {"command": "x"}, "ab": {"command": "x"}, "c": {"command": "x", "disabled": true}"#;
    let state = |rest: &str| {
        let config = read("mcp.json", &format!(r#"{{"mcpServers": {{{servers}}}, {rest}}}"#)).unwrap();
        json!(Vec::from_iter(config.servers.into_iter().map(|it| (it.is_enabled, it.settings.unwrap().excluded_tools))))
    };
    assert_eq!(
        state(r#""tools": {"a_w*": false, "a_r": true, "ab*": false}"#),
        json!([[true, ["w*"]], [false, []], [false, []]])
    );
    assert_eq!(state(r#""mcp": {"excluded": ["a"]}"#), json!([[false, []], [true, []], [false, []]]));
}

#[test]
fn a_name_is_shortened_only_where_that_is_unambiguous() {
    let names = |written: &[&str]| {
        let servers = Map::from_iter(written.iter().map(|name| (name.to_string(), json!({"command": "x"}))));
        let config = read("mcp.json", &json!({"servers": servers}).to_string())?;
        Ok(Vec::from_iter(config.servers.into_iter().map(|server| server.name)).join(" "))
    };
    assert_eq!(names(&["io.acme/find", "My Docs", "a/x", "b/x"]), Ok("My-Docs a-x b-x find".to_owned()));
    assert!(names(&["a b", "a.b"]).is_err_and(|problem: Problem| problem.cause.contains("`a b` and `a.b`")));
}

#[test]
fn a_file_without_servers_is_refused_with_its_line_and_none_of_its_text() {
    for (name, text, line) in [
        ("a.json", "{\n\"a\": \"hunter22", Some(2)),
        ("a.toml", "\n\nhunter22", Some(3)),
        ("a.json", "", None),
        ("a.json", "[1]", None),
    ] {
        let problem = read(name, text).err().unwrap();
        assert!(problem.line == line && !problem.to_string().contains("hunter22"), "{problem}");
    }
}
