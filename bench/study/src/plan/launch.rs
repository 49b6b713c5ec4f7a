//! How an MCP server is reached, with its variables not yet filled in.

use std::collections::BTreeMap;

use serde::Serialize;

use super::template::Template;

pub type Settings = BTreeMap<String, Template>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Launch {
    #[serde(flatten)]
    pub address: Address,
    /// The environment of the server's command and of its indexing command.
    pub env: Settings,
    /// The working directory of both. A relative one starts at the arm's copy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<Template>,
    /// A file of further variables, which `env` overrides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub env_file: Option<Template>,
}

impl Launch {
    pub(super) fn of(address: Address) -> Self {
        Self { address, env: Settings::new(), cwd: None, env_file: None }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Address {
    Command { command: Template, args: Vec<Template> },
    Url { url: Template, headers: Settings },
}

impl Address {
    /// The command and its arguments. A URL has none.
    pub(super) fn words(&self) -> Vec<Template> {
        match self {
            Self::Command { command, args } => [command].into_iter().chain(args).cloned().collect(),
            Self::Url { .. } => Vec::new(),
        }
    }

    /// From the keys that a plan and a user's configuration share. An error says what is wrong with them.
    pub(super) fn new(
        (command, args): (Option<Template>, Vec<Template>),
        (url, headers): (Option<Template>, Settings),
    ) -> Result<Self, &'static str> {
        let filled = |text: &Template| !text.0.trim().is_empty();
        match (command.filter(filled), url.filter(filled)) {
            (Some(_), Some(_)) => Err("has both a `command` and a `url`"),
            (None, None) => Err("has neither a `command` nor a `url`"),
            (Some(_), None) if !headers.is_empty() => Err("has `headers`, which a `command` does not take"),
            (None, Some(_)) if !args.is_empty() => Err("has `args`, which a `url` does not take"),
            (Some(command), None) => Ok(Self::Command { command, args }),
            (None, Some(url)) => Ok(Self::Url { url, headers }),
        }
    }
}
