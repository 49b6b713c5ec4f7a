//! One module a command.

mod repo;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Pin repositories in repos.lock, and check them out
    #[command(subcommand)]
    Repo(repo::Command),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Repo(command) => repo::run(command),
        }
    }
}
