//! The `gvg` binary: arguments, progress and printing. Each of the `commands` only composes the other crates.
//!
//! `prepared_plan` is the set-up that several commands share, `output` and `progress` print, and `examples` adds to
//! `--help`.

mod allocator;
mod commands;
mod examples;
mod not_run;
mod output;
mod prepared_plan;
mod progress;
mod start_folder;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

/// Measures whether a code graph makes a coding agent cheaper or more accurate than grep.
#[derive(Parser)]
#[command(version, after_help = "Start with:  gvg try path/to/your/repository")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn interface() -> clap::Command {
    examples::added_to(Cli::command())
}

fn main() -> ExitCode {
    allocator::share_with_parser();
    let cli = Cli::from_arg_matches(&interface().get_matches()).unwrap_or_else(|error| error.exit());
    cli.command.run().unwrap_or_else(|error| {
        // The reader has what it wanted, as with `gvg ... | head`.
        if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        output::note(format_args!("error: {error:#}"));
        ExitCode::from(2)
    })
}
