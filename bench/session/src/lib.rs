//! The types that describe a session, which most other crates share.
//!
//! Its input is a `topic`, an `agent` and `limits`. It exchanges each `message` under a `context` policy, and calls a
//! `tool` or an MCP `server`. `tokens`, `usage`, `prices` and `payment` give its cost, and `outcome` and `cli_run` its
//! end. `catalog` is the table of known models, and a `workload` counts a team's real sessions.

mod agent;
mod catalog;
mod cli_run;
mod context;
mod limits;
mod message;
mod outcome;
mod payment;
mod prices;
mod server;
mod tokens;
mod tool;
mod topic;
mod usage;
mod workload;

pub use agent::{AgentKind, Api};
pub use catalog::{Catalog, KnownModel};
pub use cli_run::{CliDeviation, CliRun, UsageSource};
pub use context::{Compaction, Compressed, Condenser, Embedder, Gist, Layout, Level, Policy, Sections, Summarizer};
pub use limits::{Limit, Limits};
pub use message::{Message, Reply, ToolCall, ToolResult};
pub use outcome::{Ending, Failure, FailureKind, ModelCall, Outcome, ToolUse, edit_strings};
pub use payment::{CutReply, NoBudget, PaidRequest, Payer, Permit, Receipt};
pub use prices::{LongContext, Prices, TokenPrices};
pub use server::{BROKEN_TOOL, Handshake, Server, Transport};
pub use tokens::count_tokens;
pub use tool::{Arguments, Tool, ToolError, ToolSpec, provider_name};
pub use topic::{Kind, TaskType, Topic};
pub use usage::Usage;
pub use workload::{Gap, ModelVolume, Monthly, Period, Reading, ServerCalls, Volume, Workload};
