//! One module for each command. A command's subcommands lie in its folder.

mod cache;
mod compare;
mod completions;
mod declared;
mod grade;
mod graph;
mod init;
mod internal;
mod mcp;
mod plan;
mod questions;
pub mod repo;
mod report;
mod run;
mod sandbox;
mod show;
mod status;
pub mod tasks;
mod r#try;
mod usage;
mod verify;

use std::process::ExitCode;
use std::time::SystemTime;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Measure on a repository: draw questions, run both arms, and show the result
    Try(Box<r#try::Args>),
    /// Start a study, with a sample that runs as it is
    Init(init::Args),
    /// Pin repositories in repos.lock, and check them out
    #[command(subcommand)]
    Repo(repo::Command),
    /// Generate, import and check question sets
    #[command(subcommand)]
    Questions(questions::Command),
    /// Mine, import and check editing tasks
    #[command(subcommand)]
    Tasks(tasks::Command),
    /// Check a plan, freeze it, or amend it
    #[command(subcommand)]
    Plan(plan::Command),
    /// Make a plan's runs that are still missing, and print its table
    Run(run::Args),
    /// Turn a plan's records, or files of runs, into a verdict with its tables and figures
    Report(report::Command),
    /// Count a team's real sessions, spending and searching in the logs that Claude Code and Codex have saved
    Usage(usage::Args),
    /// Compare two studies of the same questions, and fail on a regression
    Compare(compare::Args),
    /// Say where each plan stands, and what to run next
    Status(status::Args),
    /// Print one run's transcript, with its tokens, answer and key
    Show(show::Args),
    /// Check a plan's results against its seal, offline
    Verify(verify::Args),
    /// Grade an answer on stdin against a question's key, or a patch against a task's tests, and show why
    Grade(grade::Args),
    /// Run commands on a private copy of a repository, in the sandbox that agents get
    Sandbox(sandbox::Args),
    /// Ask the code graph of a repository
    Graph(graph::Args),
    /// Check the design that a repository declares (GRACE) against its code
    Declared(declared::Args),
    /// Serve the code graph to an agent, over MCP on stdio
    Mcp(mcp::Args),
    /// Show or clear the checkouts, environments and indexes that gvg keeps
    #[command(subcommand)]
    Cache(cache::Command),
    /// Print a shell completion script for gvg
    Completions(completions::Args),
    #[command(flatten)]
    Internal(internal::Command),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let started = SystemTime::now();
        let is_graph = matches!(self, Self::Graph(_) | Self::Declared(_) | Self::Mcp(_));
        if matches!(self, Self::Mcp(_)) {
            cache::trim_indexes_now_and_then();
        }
        let result = self.dispatch();
        if is_graph {
            cache::trim_indexes(started);
        }
        cache::trim_after_use(started);
        result
    }

    fn dispatch(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Try(args) => r#try::run(*args),
            Self::Init(args) => init::run(args),
            Self::Repo(command) => repo::run(command),
            Self::Questions(command) => questions::run(command),
            Self::Tasks(command) => tasks::run(command),
            Self::Plan(command) => plan::run(command),
            Self::Run(args) => run::run(args),
            Self::Report(command) => report::run(command),
            Self::Usage(args) => usage::run(args),
            Self::Compare(args) => compare::run(args),
            Self::Status(args) => status::run(args),
            Self::Show(args) => show::run(args),
            Self::Verify(args) => verify::run(args),
            Self::Grade(args) => grade::run(args),
            Self::Sandbox(args) => sandbox::run(args),
            Self::Graph(args) => graph::run(args),
            Self::Declared(args) => declared::run(args),
            Self::Mcp(args) => mcp::run(args),
            Self::Cache(command) => cache::run(command),
            Self::Completions(args) => completions::run(args),
            Self::Internal(command) => internal::run(command),
        }
    }
}
