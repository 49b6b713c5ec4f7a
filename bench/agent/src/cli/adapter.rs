//! What differs from one CLI to the next: its command line, its names for tools, and its output.

use std::path::{Path, PathBuf};

use gvg_session::{Limits, Server};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::account::Account;
use super::settings::{Extras, Route};

/// What some CLIs offer beside the tools of any MCP server.
pub(super) const RESOURCE_TOOLS: [&str; 3] = ["list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"];

/// A CLI on npm.
#[derive(Debug, Clone, Copy)]
pub struct Package {
    pub name: &'static str,
    /// The version that gvg's tests drive.
    pub tested: &'static str,
    pub program: &'static str,
}

pub(super) trait Adapter: Send + Sync {
    fn package(&self) -> Package;

    /// Another program that must be in `PATH`.
    fn prerequisite(&self) -> Option<&'static str> {
        None
    }

    /// Its names for `view`, `grep` or `glob`, the usual one first. If it has no such tool, the session
    /// gets gvg's, from one more MCP server.
    fn file_tool(&self, tool: &str) -> &'static [&'static str];

    /// Its name for a tool of an MCP server. All punctuation counts as the same.
    fn server_tool(&self, server: &str, tool: &str) -> String;

    /// Tools that cannot be switched off, or that only load deferred ones. They spoil no arm.
    fn companions(&self, _session: &Session) -> Vec<&'static str> {
        Vec::new()
    }

    /// Files and folders, at any depth, that its copy of the tree must lack: it would run or obey them.
    fn withheld(&self, session: &Session) -> Vec<&'static str>;

    /// The variables that make it keep what it unpacks in `cache`, which all its sessions share.
    fn cache_variables(&self, _cache: &Path) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// How to start it, in `session.tree` and with the question on stdin.
    fn launch(&self, session: &Session) -> Launch;

    /// Reads its stdout and the files that it keeps in `session.home`. It is also called while the CLI runs and
    /// after it was killed, so whatever has not happened yet is no error. A shape that is not known is one.
    fn read(&self, session: &Session, stdout: &str) -> Result<Account, String>;
}

/// One session, as an adapter needs to know it.
pub(super) struct Session {
    /// The CLI's name for the model.
    pub model: String,
    /// Leads to the meter. Without one, the CLI uses its vendor's login.
    pub route: Option<Route>,
    /// Those of `view`, `grep` and `glob` that the CLI itself must offer.
    pub file_tools: Vec<String>,
    /// A server on stdio needs only its `command` and `args`: they set its environment and folder.
    pub servers: Vec<Server>,
    /// To be added to its system prompt.
    pub guidance: String,
    pub instruction_files: bool,
    pub extras: Extras,
    pub limits: Limits,
    /// An empty folder, which is `HOME`.
    pub home: PathBuf,
    /// Its own copy of the repository.
    pub tree: PathBuf,
}

impl Session {
    pub fn has_tools(&self) -> bool {
        !(self.file_tools.is_empty() && self.servers.is_empty())
    }

    /// The `entry` of each server under its name, which is how every CLI takes them.
    pub fn server_table(&self, entry: impl Fn(&Server) -> Value) -> Map<String, Value> {
        self.servers.iter().map(|server| (server.name.clone(), entry(server))).collect()
    }

    pub fn file_tools_given(&self) -> Vec<&str> {
        self.file_tools.iter().map(String::as_str).collect()
    }

    pub fn file_tools_lacking(&self) -> Vec<&str> {
        ["view", "grep", "glob"].into_iter().filter(|tool| !self.file_tools_given().contains(tool)).collect()
    }
}

#[derive(Default)]
pub(super) struct Launch {
    pub args: Vec<String>,
    /// They follow the plan's extra arguments.
    pub last_args: Vec<String>,
    pub env: Vec<(&'static str, String)>,
    /// Written before it starts, with their folders.
    pub files: Vec<(PathBuf, String)>,
}

impl Launch {
    pub fn args<'a>(&mut self, args: impl IntoIterator<Item = &'a str>) {
        self.args.extend(args.into_iter().map(String::from));
    }

    pub fn env(&mut self, name: &'static str, value: impl ToString) {
        self.env.push((name, value.to_string()));
    }

    /// Returns the path as text, for an argument.
    pub fn file(&mut self, path: PathBuf, content: impl ToString) -> String {
        let name = path.display().to_string();
        self.files.push((path, content.to_string()));
        name
    }
}

/// The events in JSON Lines. Lines of plain text are passed over, and so is a last line that is still being written.
pub(super) fn events<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, String> {
    let lines = text.split_inclusive('\n').zip(1..).filter(|(line, _)| line.starts_with('{'));
    let parse = |(line, number): (&str, usize)| match serde_json::from_str(line) {
        Ok(event) => Some(Ok(event)),
        Err(cause) if cause.is_eof() && !line.ends_with('\n') => None,
        Err(cause) => Some(Err(format!("in event {number}, {cause}"))),
    };
    lines.filter_map(parse).collect()
}

/// The time between two events, or 0 if one of them does not say when it happened.
pub(super) fn milliseconds(from: Option<Timestamp>, to: Option<Timestamp>) -> u64 {
    from.zip(to).and_then(|(from, to)| to.duration_since(from).as_millis().try_into().ok()).unwrap_or(0)
}
