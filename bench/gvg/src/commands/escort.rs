//! `gvg keep` and `gvg relay`, which gvg starts for the sessions of an agent CLI.

use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run an agent CLI, and end all its processes when stdin closes
    #[command(hide = true)]
    Keep { session: PathBuf, program: String, args: Vec<String> },
    /// Stand between an agent CLI and an MCP server
    #[command(hide = true)]
    Relay { order: PathBuf },
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let code = match command {
        Command::Keep { session, program, args } => runtime.block_on(gvg_agent::keep(&session, &program, &args)),
        Command::Relay { order } => runtime.block_on(gvg_agent::relay(&order)),
    };
    // A read of stdin may still be under way, which dropping the runtime would wait for.
    runtime.shutdown_background();
    Ok(ExitCode::from(u8::try_from(code?).unwrap_or(1)))
}
