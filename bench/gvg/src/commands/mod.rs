//! One module a command.

mod graph;
mod repo;
mod report;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Pin repositories in repos.lock, and check them out
    #[command(subcommand)]
    Repo(repo::Command),
    /// Turn a plan's records, or files of runs, into tables
    Report(report::Command),
    /// Ask the code graph of a repository
    Graph(graph::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Repo(command) => repo::run(command),
            Self::Report(command) => report::run(command),
            Self::Graph(args) => graph::run(args),
        }
    }
}
