//! `gvg questions`

mod check;
pub mod generate;
mod import;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check question sets against their checkouts, and flag doubtful keys
    Check(check::Args),
    /// Generate a set of questions, with their keys, from a pinned repository
    Generate(generate::Args),
    /// Make question sets from a CSV file, or from the published study's format
    Import(import::Args),
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Check(args) => check::run(args),
        Command::Generate(args) => generate::run(args),
        Command::Import(args) => import::run(args),
    }
}
