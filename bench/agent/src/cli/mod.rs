//! Runs a vendor's agent CLI headless.
//!
//! An `adapter` gives one CLI's command line and parses its output into a `report`. The rest is shared. A session is
//! `prepared` in a `scratch` folder, the CLI runs as a supervised `process` with its MCP servers behind a `relay`, and
//! a `monitor` stops it at a limit. `outcome` then checks the report against the meter and the `allowed_tools`.
//! A CLI that has a shell runs `inside` the sandbox, and reaches a server at a URL through a `url_proxy`.
//! The relay translates `tree_paths`.

mod adapter;
mod allowed_tools;
mod bridge;
mod claude;
mod codex;
mod copilot;
mod early_reply;
mod file_tools;
mod gemini;
mod inside;
mod monitor;
mod opencode;
mod outcome;
mod prepared;
mod process;
mod relay;
mod report;
mod scratch;
mod settings;
mod tree_paths;
mod url_proxy;

use async_trait::async_trait;
use gvg_base::Problem;
use gvg_session::{AgentKind, Ending, Failure, FailureKind, Handshake, Outcome, Server, Transport};
use gvg_tools::mcp::Client;
use tokio::task::spawn_blocking;

pub use adapter::Package;
pub use process::{Program, ProgramError};
pub use relay::relay;
pub use settings::{CliEndpoint, CliSettings, Extras};

pub(crate) use scratch::PREFIX as SCRATCH_PREFIX;

use adapter::Adapter;
use monitor::Monitor;
use outcome::{SessionFacts, failed};
use prepared::PreparedSession;

use crate::{Agent, SessionSpec};

impl Package {
    pub fn of(agent: AgentKind) -> Self {
        adapter_of(agent).package()
    }
}

fn adapter_of(agent: AgentKind) -> &'static dyn Adapter {
    match agent {
        AgentKind::Copilot => &copilot::Copilot,
        AgentKind::ClaudeCode => &claude::ClaudeCode,
        AgentKind::Codex => &codex::Codex,
        AgentKind::Opencode => &opencode::Opencode,
        AgentKind::Gemini => &gemini::Gemini,
        AgentKind::Builtin | AgentKind::Scripted => unreachable!("a plan gives these agents no `cli`"),
    }
}

pub struct Cli {
    pub program: Program,
    pub settings: CliSettings,
}

#[async_trait]
impl Agent for Cli {
    async fn run(&self, spec: SessionSpec) -> Outcome {
        self.run_session(spec).await.unwrap_or_else(|cause| {
            let message = format!("`{}` could not be run: {cause}", self.program.adapter.package().program);
            Outcome::empty(Ending::Failed(Failure { kind: FailureKind::Tool, message }))
        })
    }

    fn secrets(&self) -> Vec<String> {
        let key = self.settings.endpoint.iter().flat_map(CliEndpoint::secrets).map(String::from);
        key.chain(self.settings.env.iter().map(|(_, value)| value.clone())).collect()
    }
}

impl Cli {
    /// Checks that `agent` speaks a version of MCP that `server` accepts.
    pub fn check_server(agent: AgentKind, server: &Server) -> Result<(), Problem> {
        if needs_discovery(server) && !adapter_of(agent).can_discover() {
            let cause = format!("server `{}` speaks only MCP 2026-07-28, which `{agent}` does not", server.name);
            return Err(Problem::new(cause, "start it with `command`, so that gvg translates, or use another agent"));
        }
        Ok(())
    }

    async fn run_session(&self, spec: SessionSpec) -> std::io::Result<Outcome> {
        if self.program.was_replaced() {
            return Err(std::io::Error::other("it was updated or removed during the batch"));
        }
        let mut monitor = Monitor::start(self.settings.endpoint.as_ref(), &spec).await?;
        let settings = CliSettings { endpoint: monitor.endpoint(), ..self.settings.clone() };
        let (adapter, own_spec) = (self.program.adapter, spec.clone());
        let prepared = spawn_blocking(move || PreparedSession::new(adapter, settings, own_spec)).await??;
        let stop = monitor.wait_for(prepared.start(&self.program)?, &prepared).await;
        let report = prepared.read_report();
        let facts = SessionFacts { stop, traffic: monitor.finish(report.as_ref().ok()).await, report };
        let outcome = outcome::build(facts, &prepared, spec.prompt);
        let _ = spawn_blocking(move || drop(prepared)).await;
        let lost = lost_server(&spec.arm.servers, &outcome).await;
        Ok(Outcome { ending: lost.map_or(outcome.ending, Ending::Invalid), ..outcome })
    }
}

/// Whether the CLI itself must speak MCP 2026-07-28 to `server`. On stdio the relay translates.
fn needs_discovery(server: &Server) -> bool {
    server.handshake == Handshake::Discover && matches!(server.transport, Transport::Http { .. })
}

/// Checks that the HTTP servers are still up, if anything in `outcome` suggests otherwise. A CLI reports a dead HTTP
/// server only as a failed tool call.
async fn lost_server(servers: &[Server], outcome: &Outcome) -> Option<String> {
    let has_failed = matches!(&outcome.ending, Ending::Failed(failure) if failure.kind == FailureKind::Tool);
    let is_unproven = outcome.cli.as_ref().is_some_and(|cli| !cli.offer_checked);
    let is_suspect = |server: &&Server| {
        let has_failed_call = outcome.tool_calls.iter().any(|call| call.is_error && server.tools.contains(&call.tool));
        matches!(server.transport, Transport::Http { .. }) && (has_failed || has_failed_call || is_unproven)
    };
    for server in servers.iter().filter(is_suspect) {
        match Client::start(&server.transport, None, server.handshake).await {
            Ok(client) => client.shutdown().await,
            Err(error) => {
                return Some(format!("after the session, server `{}` {error}", server.name));
            }
        }
    }
    None
}
