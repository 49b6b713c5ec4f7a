//! `gvg plan check`

use std::path::PathBuf;
use std::process::ExitCode;

use gvg_driver::Agents;
use gvg_report::Reach;
use gvg_study::{Seal, Study};

use crate::output;
use crate::preparation::Preparation;

#[derive(clap::Args)]
pub struct Args {
    /// A plan's name, or the path of its file
    plan: PathBuf,
}

/// Says all that is in the way, not only the first thing.
pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (study, plan) = Study::open_plan(&args.plan)?;
    let mut obstacles: Vec<anyhow::Error> = Vec::new();
    obstacles.extend(plan.models.chunks(1).filter_map(|model| Some(Agents::new(model).err()?.into())));
    match Preparation::of(&study, &plan, &plan.models) {
        Ok(preparation) => {
            super::run::tell_standing(&plan, Seal::stamp(&plan, &preparation.briefings.prompts())?.err())
        }
        Err(error) => obstacles.push(error),
    }
    obstacles.extend(Reach::of(&plan).objection().map(Into::into));

    obstacles.iter().for_each(|obstacle| output::note(format_args!("problem: {obstacle:#}")));
    Ok(ExitCode::from(u8::from(!obstacles.is_empty())))
}
