//! `gvg compare BEFORE AFTER`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use gvg_base::Problem;
use gvg_report::{Compared, Counterparts, DiffFinding, StudyComparison, Tolerance};
use gvg_sandbox::Size;
use gvg_study::{Lock, Study};

use super::report::{names_a_plan, repo_size};
use crate::output;

#[derive(clap::Args)]
#[command(
    after_help = "It exits 1 if an arm is shown to be more expensive or less accurate, and the estimated change is \
        beyond the tolerance. It also exits 1 if runs or arms are missing, or if there are too few questions to show \
        a regression."
)]
pub struct Args {
    /// The earlier study: a plan's name or path, the folder of a study with one plan that has run, or records or a table of runs
    before: PathBuf,
    /// The later study, likewise
    after: PathBuf,
    /// How far an arm's bill may rise without counting as a regression, in percent
    #[arg(long, value_name = "PERCENT", default_value = "10", value_parser = share)]
    max_bill_rise: f64,
    /// How far accuracy may fall without counting as a regression, in percentage points
    #[arg(long, value_name = "POINTS", default_value = "5", value_parser = share)]
    max_accuracy_loss: f64,
    /// Exit 1 unless a regression is ruled out, which takes many more questions
    #[arg(long)]
    strict: bool,
    /// Compare only these models [default: those of the same name, or the only two]
    #[arg(long = "model", value_name = "BEFORE=AFTER", value_parser = counterparts)]
    models: Vec<[String; 2]>,
    /// Compare only these arms [default: those of the same name, or the only two]
    #[arg(long = "arm", value_name = "BEFORE=AFTER", value_parser = counterparts)]
    arms: Vec<[String; 2]>,
    /// For files: the size of a repository whose file records none (small, medium or large)
    #[arg(long = "size", value_name = "REPO=BUCKET", value_parser = repo_size, value_delimiter = ',')]
    sizes: Vec<(String, Size)>,
    /// Print JSON, with each question's figures
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let studies = [open(&args.before)?, open(&args.after)?];
    let counterparts = Counterparts { models: args.models, arms: args.arms };
    let tolerance = Tolerance { bill_rise: args.max_bill_rise, accuracy_loss: args.max_accuracy_loss };
    let comparison = StudyComparison::of(&studies, &args.sizes, &counterparts, tolerance)?;
    if args.json {
        output::json(&comparison)?;
        output::note(&comparison.conclusion);
    } else {
        output::data(comparison.terminal())?;
    }
    let worst_to_pass = if args.strict { DiffFinding::RuledOut } else { DiffFinding::NotShown };
    Ok(ExitCode::from(u8::from(comparison.finding < worst_to_pass)))
}

fn open(input: &Path) -> Result<Compared, Problem> {
    let mut files = input.read_dir().into_iter().flatten().flatten();
    let has_records = files.any(|file| file.path().extension().is_some_and(|extension| extension == "jsonl"));
    let plan = match input.join(Lock::FILE).is_file() {
        true => only_plan(input)?,
        false if names_a_plan(input, 1) && !has_records => input.to_owned(),
        false => return Ok(Compared::Runs(input.to_owned())),
    };
    Study::open_plan(&plan).map(|(study, plan)| Compared::Plan(study, Box::new(plan)))
}

/// The one plan of the study in `folder` that has results.
fn only_plan(folder: &Path) -> Result<PathBuf, Problem> {
    let study = Study::around(folder)?;
    let (mut plans, results) = (study.plan_files()?, study.results_folders()?);
    plans.retain(|plan| results.iter().any(|folder| folder.file_name() == plan.file_stem()));
    let (cause, remedy) = match &plans[..] {
        [only] => return Ok(only.clone()),
        [] => ("no plan of this study has results", "run one first".to_owned()),
        [first, ..] => ("several plans of this study have results", format!("name one, such as {}", first.display())),
    };
    Err(Problem::new(cause, remedy).in_file(folder))
}

fn share(argument: &str) -> Result<f64, &'static str> {
    let percent = argument.trim_end_matches('%').parse().ok().filter(|percent| (0.0..=1000.0).contains(percent));
    percent.map(|percent: f64| percent / 100.0).ok_or("write a number from 0 to 1000")
}

/// One name stands for both sides.
fn counterparts(argument: &str) -> Result<[String; 2], &'static str> {
    let (before, after) = argument.split_once('=').unwrap_or((argument, argument));
    Ok([before, after].map(|name| name.trim().to_owned()))
}
