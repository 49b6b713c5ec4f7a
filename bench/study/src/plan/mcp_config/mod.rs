//! A user's own configuration of MCP servers, in the format of any common client. It may hold keys, so no message
//! quotes a value of it.
//!
//! This module finds the servers in a file. Each is an `entry`, whose `placeholders` become gvg's variables.

mod entry;
mod placeholders;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use gvg_base::document::Document;
use gvg_base::{Digest, OrProblem, Problem, Result};
use serde_json::{Map, Value};

use self::entry::Entry;
use self::placeholders::Placeholders;
use super::launch::Launch;

/// Where the clients keep their servers. A file with none of these may be a bare map of servers.
const TABLES: [&str; 6] = ["/mcpServers", "/servers", "/mcp_servers", "/context_servers", "/mcp/servers", "/mcp"];

pub struct McpConfig {
    /// In the order of their names.
    pub servers: Vec<ConfigServer>,
    /// The folder of the file.
    pub(super) folder: PathBuf,
}

pub struct ConfigServer {
    /// As the file has it, such as `owner/tool`.
    pub written_name: String,
    /// One that agents can make tool names of, such as `tool`.
    pub name: String,
    pub is_enabled: bool,
    /// An error says what is wrong with the entry, which need not keep the file's other servers from being used.
    pub(super) settings: std::result::Result<ConfigSettings, String>,
}

#[derive(Clone)]
pub(super) struct ConfigSettings {
    pub launch: Launch,
    /// Of the entry as it is written. It omits the secrets, so that a new key repeats no runs.
    pub digest: Digest,
    pub tools: Option<Vec<String>>,
    pub excluded_tools: Vec<String>,
}

impl McpConfig {
    pub fn read(path: &Path) -> Result<Self> {
        let file = parse(path, &Document::read(path)?.text)?;
        let Some(table) = table_of_servers(&file) else {
            let remedy = "write {\"mcpServers\": {\"name\": {\"command\": ...}}}";
            return Err(Problem::new("this is not a list of MCP servers", remedy).in_file(path));
        };
        let placeholders = Placeholders::of(&file);
        let names = Vec::from_iter(table.keys().filter(|name| !is_comment(name, &table[*name])));
        let server = |&written: &&String| {
            let entry = Entry::read(&table[written]);
            let (is_filtered_out, excluded_tools) = filters(&file, written);
            let is_enabled = !is_filtered_out && Entry::is_enabled(&table[written]);
            let settings = entry.and_then(|entry| entry.settings(&placeholders, excluded_tools));
            ConfigServer { written_name: written.clone(), name: usable_name(written, &names), is_enabled, settings }
        };
        let mut servers = Vec::from_iter(names.iter().map(server));
        servers.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some([first, second]) = servers.array_windows().find(|[a, b]| a.name == b.name) {
            let (first, second) = (&first.written_name, &second.written_name);
            let cause = format!("agents could not tell the servers `{first}` and `{second}` apart");
            return Err(Problem::new(cause, "rename one of them").in_file(path));
        }
        Ok(Self { servers, folder: folder_of(path)? })
    }

    /// The server that goes by `name`, in either of its spellings.
    pub fn server(&self, name: &str) -> Option<&ConfigServer> {
        self.servers.iter().find(|server| server.name == name || server.written_name == name)
    }
}

impl ConfigServer {
    /// Why it cannot be used, without a subject: "has ...".
    pub fn fault(&self) -> Option<&str> {
        self.settings.as_ref().err().map(String::as_str)
    }
}

pub(super) fn folder_of(file: &Path) -> Result<PathBuf> {
    let file = std::path::absolute(file).or_problem("locate", file)?;
    Ok(file.parent().unwrap_or(&file).to_owned())
}

fn parse(path: &Path, text: &str) -> Result<Value> {
    let invalid = |format, line| Problem::new(format!("not valid {format}"), "fix the syntax here").at(path, line);
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        let line = |start: usize| 1 + text.bytes().take(start).filter(|byte| *byte == b'\n').count();
        toml::from_str(text).map_err(|error| invalid("TOML", line(error.span().map_or(0, |span| span.start))))
    } else {
        jsonc_parser::parse_to_serde_value(text, &Default::default()).map_err(|it| invalid("JSON", it.line_display()))
    }
}

fn table_of_servers(file: &Value) -> Option<&Map<String, Value>> {
    let tables = || TABLES.iter().filter_map(|table| file.pointer(table)?.as_object());
    let has_a_server = |table: &&Map<String, Value>| table.values().any(Entry::has_an_address);
    tables().chain(file.as_object()).find(has_a_server).or(tables().next())
}

/// Such as `"//": "text"`, or `$schema` and `inputs` beside the servers of a bare map.
fn is_comment(name: &str, entry: &Value) -> bool {
    !entry.is_object() || (name.starts_with(['_', '/', '$']) && !Entry::has_an_address(entry))
}

/// What the rest of the file says of a server: whether it is off, and which of its tools are.
fn filters(file: &Value, server: &str) -> (bool, Vec<String>) {
    let lists = |list: &str| Some(file.pointer(list)?.as_array()?.iter().any(|name| name == server));
    // opencode switches tools off by `SERVER_TOOL`, in which `*` is any text. Gemini CLI has lists of servers.
    let switches = file["tools"].as_object().into_iter().flatten();
    let off = switches.filter(|(_, is_on)| **is_on == false).filter_map(|(pattern, _)| pattern.strip_prefix(server));
    let tools = off.filter_map(|rest| if rest == "*" { Some(rest) } else { rest.strip_prefix('_') });
    let tools = Vec::from_iter(tools.map(String::from));
    let is_off = lists("/mcp/allowed") == Some(false) || lists("/mcp/excluded") == Some(true);
    if tools.iter().any(|pattern| pattern == "*") { (true, Vec::new()) } else { (is_off, tools) }
}

/// The last part of `owner/tool`, unless another server of `all` would get the same.
fn usable_name(written: &str, all: &[&String]) -> String {
    let plain = |name: &str| name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_', "-");
    let short = |name: &str| plain(name.trim_end_matches('/').rsplit('/').next().unwrap_or(name));
    if all.iter().filter(|other| short(other) == short(written)).count() == 1 { short(written) } else { plain(written) }
}
