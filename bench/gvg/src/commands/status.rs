//! `gvg status`

use std::path::PathBuf;
use std::process::ExitCode;

use gvg_report::StudyStatus;
use gvg_study::Study;

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// A study's folder [default: the study around the working directory]
    study: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let study = args.study.as_deref().map_or_else(Study::here, Study::around)?;
    let status = StudyStatus::of(&study, args.study.is_some())?;
    if args.json { output::json(&status) } else { output::data(status.terminal()) }?;
    Ok(ExitCode::SUCCESS)
}
