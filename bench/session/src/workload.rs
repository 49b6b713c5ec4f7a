//! A team's real work, as counts. `gvg usage` makes it from session logs, and `gvg report --usage` reads it back.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{AgentKind, Usage};

/// Its only words are the names of agents, models and servers. Money is in US dollars.
#[derive(Debug, Serialize, Deserialize)]
pub struct Workload {
    pub format: u32,
    /// When the table of prices was last checked.
    pub prices_of: String,
    /// All that the logs hold.
    pub total: Volume,
    /// By calendar month in UTC. A session counts in each month in which it made a call.
    pub months: BTreeMap<String, Volume>,
    pub period: Period,
    /// The period's volume, scaled to a month.
    pub per_month: Monthly,
    pub gaps: BTreeMap<Gap, u64>,
}

/// The days that the monthly figures are based on.
#[derive(Debug, Serialize, Deserialize)]
pub struct Period {
    pub first_day: String,
    pub last_day: String,
    pub days: u32,
    pub all: Volume,
    /// The sessions that changed a file, with their subagents.
    pub editing: Volume,
    pub not_editing: Volume,
    pub models: Vec<ModelVolume>,
    pub servers: Vec<ServerCalls>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Monthly {
    pub sessions: f64,
    pub calls: f64,
    pub tokens: f64,
    /// There is none if a call has no price.
    pub money: Option<f64>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Volume {
    pub sessions: u64,
    /// Model calls.
    pub calls: u64,
    #[serde(flatten)]
    pub usage: Usage,
    /// There is none if a call has no price.
    pub money: Option<f64>,
    /// Of the calls that have one.
    pub priced_money: f64,
    pub unpriced_calls: u64,
    pub reading: Reading,
}

/// The part of a volume that searching and reading cause. No tool that only finds code can save more.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Reading {
    /// Their results, in each later prompt until a compaction.
    pub result_tokens: u64,
    /// The rest of each model call that asked for nothing else.
    pub call_tokens: u64,
    /// Of both, in the calls that have a price.
    pub priced_money: f64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ModelVolume {
    pub agent: AgentKind,
    pub model: String,
    #[serde(flatten)]
    pub volume: Volume,
}

/// How often an MCP server was called.
#[derive(Debug, Serialize, Deserialize)]
pub struct ServerCalls {
    pub server: String,
    pub calls: u64,
    pub sessions: u64,
}

/// What was met in the folders and is not counted, or not exactly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    UnreadableFiles,
    DamagedLines,
    LinksLeadingOut,
    /// Files of JSON lines that are no session log.
    OtherFiles,
    LogsOfGvg,
    /// Calls whose count of output tokens is still that of the reply's start.
    UnfinishedCalls,
    /// Calls at a faster and dearer tier than the table's.
    FastCalls,
    /// Earlier versions of Claude Code do not log the call that writes the summary.
    UnloggedCompactions,
    /// What Claude Code's own total for a session has beyond the calls in its logs.
    UnloggedTokens,
}

impl Period {
    pub const MONTH: u32 = 30;

    /// The factor from this period to a month.
    pub fn to_month(&self) -> f64 {
        f64::from(Self::MONTH) / f64::from(self.days)
    }

    /// Fewer days than a week say little about a month.
    pub fn is_short(&self) -> bool {
        self.days < 7
    }
}

impl Reading {
    pub fn tokens(&self) -> u64 {
        self.result_tokens.saturating_add(self.call_tokens)
    }
}
