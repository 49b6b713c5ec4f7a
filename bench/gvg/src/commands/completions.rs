//! `gvg completions`

use std::process::ExitCode;

use clap_complete::Shell;

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::interface(), "gvg", &mut script);
    output::data(String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}
