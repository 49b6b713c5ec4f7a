//! `gvg completions`

use std::process::ExitCode;

use clap_complete::Shell;

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The shell that is to read it
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    // The generator would offer hidden commands too.
    let all = crate::interface();
    let shown = all.get_subcommands().filter(|command| !command.is_hide_set());
    let mut offered = clap::Command::new("gvg").version(env!("CARGO_PKG_VERSION")).subcommands(shown);
    clap_complete::generate(args.shell, &mut offered, "gvg", &mut script);
    output::data(String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}
