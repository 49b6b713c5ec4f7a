//! Whether a session had the tools of its arm, all of them and no others.

use std::collections::BTreeSet;

use gvg_session::ToolUse;

use super::adapter::{Adapter, Session};

/// The tools that a session's CLI may know, under its names.
pub(super) struct Roster {
    entries: Vec<Entry>,
    allows_others: bool,
}

struct Entry {
    /// The CLI's names for it, as [`plain`] spells them.
    aliases: Vec<String>,
    /// Its name in records, which is the same for every agent.
    name: String,
    standing: Standing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Required,
    /// The arm's, but the CLI may hold it back until the model asks.
    Deferred,
    Companion,
    /// A file tool that the arm lacks.
    Barred,
}

/// A session's tool calls, held against its arm.
#[derive(Debug, Default)]
pub(super) struct Review {
    /// With the arm's tools under their common names.
    pub calls: Vec<ToolUse>,
    /// The tools outside the arm that the model tried in vain.
    pub refused: Vec<String>,
    /// The CLI's own tools that it used by right.
    pub own_tools: BTreeSet<String>,
    pub violation: Option<String>,
}

impl Roster {
    pub fn of(adapter: &dyn Adapter, session: &Session) -> Self {
        let entry = |aliases: &[&str], name: &str, standing| Entry {
            aliases: aliases.iter().map(|alias| plain(alias)).collect(),
            name: name.to_owned(),
            standing,
        };
        let mut entries = Vec::new();
        for (tools, standing) in
            [(session.file_tools_given(), Standing::Required), (session.file_tools_lacking(), Standing::Barred)]
        {
            entries.extend(tools.into_iter().map(|tool| entry(adapter.file_tool(tool), tool, standing)));
        }
        let standing = if session.extras.deferred_tools { Standing::Deferred } else { Standing::Required };
        for server in &session.servers {
            entries.extend(
                server.tools.iter().map(|tool| entry(&[&adapter.server_tool(&server.name, tool)], tool, standing)),
            );
        }
        entries.extend(adapter.companions(session).iter().map(|tool| entry(&[tool], tool, Standing::Companion)));
        Self { entries, allows_others: session.extras.other_tools }
    }

    fn find(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.aliases.contains(&plain(name)))
    }

    fn admits(&self, name: &str) -> bool {
        self.find(name).map_or(self.allows_others, |entry| entry.standing != Standing::Barred)
    }

    /// Names the arm's tools that are not among those that the model was `offered`, in all its requests together.
    pub fn missing(&self, offered: &BTreeSet<String>) -> Option<String> {
        let is_offered = |entry: &&Entry| offered.iter().any(|name| entry.aliases.contains(&plain(name)));
        let required = self.entries.iter().filter(|entry| entry.standing == Standing::Required);
        let missing: Vec<&str> = required.filter(|entry| !is_offered(entry)).map(|entry| entry.name.as_str()).collect();
        (!missing.is_empty())
            .then(|| format!("the model was not offered these tools of its arm: {}", missing.join(", ")))
    }

    /// Names those of them that are not the arm's.
    pub fn surplus(&self, offered: &BTreeSet<String>) -> Option<String> {
        let surplus: Vec<&str> = offered.iter().map(String::as_str).filter(|name| !self.admits(name)).collect();
        (!surplus.is_empty()).then(|| format!("the model was offered tools outside its arm: {}", surplus.join(", ")))
    }

    pub fn review(&self, calls: Vec<ToolUse>) -> Review {
        let mut review = Review::default();
        for mut call in calls {
            match self.find(&call.tool) {
                Some(Entry { name, standing: Standing::Required | Standing::Deferred, .. }) => call.tool = name.clone(),
                _ if self.admits(&call.tool) => _ = review.own_tools.insert(call.tool.clone()),
                _ if call.is_error => review.refused.push(call.tool.clone()),
                _ => review.violation = Some(format!("the model used `{}`, which is outside its arm", call.tool)),
            }
            review.calls.push(call);
        }
        review
    }
}

/// Each CLI has its own way with the punctuation that providers reject in a name.
fn plain(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}
