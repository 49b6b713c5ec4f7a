//! One log as a list of model calls, with no text. A session has one thread, and one more for each subagent.

use std::hash::{DefaultHasher, Hash, Hasher};

use gvg_base::re;
use gvg_session::{AgentKind, Usage};
use jiff::Timestamp;
use serde_json::Value;

use super::purpose::Purpose;

/// A picture or a document counts as a text of this size.
const PICTURE_BYTES: u64 = 6000;

/// The digest of what names a session or a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Id(u64);

pub(super) struct Thread {
    pub agent: AgentKind,
    /// Present if other threads can take over its context.
    pub id: Option<Id>,
    pub session: Option<Id>,
    pub started: Option<Timestamp>,
    /// A fork's begin with copies of its parent's.
    pub calls: Vec<Call>,
    /// What has happened to the context since the last call.
    pub change: Change,
    /// Those of which the CLI may not have logged the call.
    pub compactions: Vec<Id>,
    /// The CLI's own count of all tokens of the session.
    pub stated_tokens: Option<u64>,
}

pub(super) struct Call {
    /// The same in each copy of the call.
    pub id: Id,
    pub time: Timestamp,
    pub model: String,
    pub usage: Usage,
    pub change: Change,
    /// Of all tools that it asked for.
    pub purpose: Purpose,
    /// One for each call of an MCP tool.
    pub servers: Vec<String>,
    pub is_unfinished: bool,
    pub is_fast: bool,
    pub is_compaction: bool,
}

/// How a call's prompt comes from that of the call before.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Change {
    pub start: Start,
    /// The results of searching and reading that were added.
    pub reading_bytes: u64,
    pub other_bytes: u64,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) enum Start {
    #[default]
    Continued,
    /// After a compaction.
    Fresh,
    /// The context that another thread had at that time.
    Inherited(Id, Timestamp),
}

impl Id {
    pub fn of(name: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        name.hash(&mut hasher);
        Self(hasher.finish())
    }
}

impl Thread {
    pub fn new(agent: AgentKind) -> Self {
        let (calls, change, compactions) = Default::default();
        Self { agent, id: None, session: None, started: None, calls, change, compactions, stated_tokens: None }
    }

    /// Adds a call that has asked for no tool yet.
    pub fn add_call(&mut self, id: Id, time: Timestamp, model: Option<&str>, usage: Usage) -> &mut Call {
        self.calls.push_mut(Call {
            id,
            time,
            model: plain_name(model.unwrap_or_default()),
            usage,
            change: std::mem::take(&mut self.change),
            purpose: Purpose::default(),
            servers: Vec::new(),
            is_unfinished: false,
            is_fast: false,
            is_compaction: false,
        })
    }

    pub fn restart(&mut self, start: Start) {
        self.change = Change { start, ..Change::default() };
    }
}

impl Change {
    /// Adds a message, or the result of a tool that had this `purpose`.
    pub fn add(&mut self, bytes: u64, purpose: Purpose) {
        *(if purpose.reads { &mut self.reading_bytes } else { &mut self.other_bytes }) += bytes;
    }
}

/// The size of a message's content, which is a text or a list of blocks.
pub(super) fn bytes_of(content: &Value) -> u64 {
    match content {
        Value::String(text) => text.len() as u64,
        Value::Array(blocks) => blocks.iter().map(bytes_of).sum(),
        block if matches!(block["type"].as_str(), Some("image" | "input_image" | "document")) => PICTURE_BYTES,
        Value::Object(block) => block.get("text").or(block.get("content")).map_or(0, bytes_of),
        _ => 0,
    }
}

pub(super) fn time_of(line: &Value) -> Option<Timestamp> {
    line["timestamp"].as_str()?.parse().ok()
}

/// The name of a model or a server. A gateway's may begin with a path or an account, which is left out.
pub(super) fn plain_name(name: &str) -> String {
    let last = name.rsplit(['/', '\\']).next().filter(|last| re!(r"^[\w.:@\[\]-]{1,64}$").is_match(last));
    last.unwrap_or("(unnamed)").to_owned()
}
