//! `gvg plan check`

use std::path::PathBuf;
use std::process::ExitCode;

use gvg_base::Problem;
use gvg_base::parallel::usual_jobs;
use gvg_driver::{Agents, CliTools};
use gvg_report::{FileOptions, Forecast, check_tests_can_pass};
use gvg_sandbox::Size;
use gvg_study::{Measure, Seal, Study};

use crate::commands::report::repo_size;
use crate::commands::run;
use crate::output;
use crate::prepared_plan::PreparedPlan;

#[derive(clap::Args)]
pub struct Args {
    /// A plan's name, or the path of its file
    plan: PathBuf,
    /// Earlier runs, from which to simulate power: a folder in results/, or any file that `gvg report` reads
    #[arg(long, value_name = "RESULTS")]
    pilot: Vec<PathBuf>,
    /// The size of a repository whose pilot file records none
    #[arg(long = "size", value_name = "REPO=BUCKET", value_parser = repo_size, requires = "pilot")]
    sizes: Vec<(String, Size)>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Reports every problem, not only the first.
pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (study, plan) = Study::open_plan(&args.plan)?;
    let options = FileOptions { sizes: args.sizes, ..FileOptions::default() };
    let forecast = Forecast::of(&plan, &args.pilot, options, &CliTools::models_with_usual(&study, &plan))?;
    let mut problems: Vec<anyhow::Error> = Vec::new();
    problems.extend(Agents::problems(&study, &plan).into_iter().map(Into::into));
    match PreparedPlan::of(&study, &plan, &plan.models, usual_jobs()) {
        Ok(prepared) => run::print_seal_status(&plan, Seal::current_ref(&plan, &prepared.preflight.prompts())?.err()),
        Err(error) => problems.push(error),
    }
    run::print_default_budget(&plan);
    let runs = plan.runs().count();
    if let Some(most) = plan.budget.get(&Measure::Runs).filter(|&&most| most < runs as f64 && !plan.is_sequential()) {
        let cause = format!("the budget allows {most} runs, and the plan has {runs}");
        problems.push(Problem::new(cause, "raise `runs`, with some room for failed attempts").into());
    }
    problems.extend(check_tests_can_pass(&plan).err().map(Into::into));

    if args.json { output::json(&forecast) } else { output::data(forecast.terminal()) }?;
    problems.iter().for_each(|problem| output::note(format_args!("problem: {problem:#}")));
    Ok(ExitCode::from(u8::from(!problems.is_empty())))
}
