//! `gvg report PLAN|FILE...`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use gvg_report::{FileOptions, Report};
use gvg_study::{Plan, Problem, Size, Study, Test};

use crate::output;

#[derive(clap::Args)]
pub struct Command {
    /// A plan's name or path; or files of runs: CSV, the published study's JSON, or records from results/
    #[arg(required = true, value_name = "PLAN|FILE")]
    inputs: Vec<PathBuf>,
    /// Print the whole report in this format, instead of the short table
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Write nothing, and exit 1 if the plan's stored analysis is out of date
    #[arg(long, conflicts_with = "format")]
    check: bool,
    /// For files: the size of a repository whose file records none (small, medium or large)
    #[arg(long = "size", value_name = "REPO=BUCKET", value_parser = repo_size, value_delimiter = ',')]
    sizes: Vec<(String, Size)>,
    /// For files: the arm that the others are compared with [default: grep]
    #[arg(long, value_name = "ARM")]
    baseline: Option<String>,
    /// For files: what the Wilcoxon test ranks, log-ratio or difference [default: difference]
    #[arg(long, value_parser = test)]
    test: Option<Test>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "markdown")]
    Md,
    Json,
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    let Command { inputs, format, check, sizes, baseline, test } = command;
    let Some(plan) = inputs.iter().find(|input| names_a_plan(input, inputs.len())) else {
        if check {
            return Err(
                Problem::new("only a plan has a stored analysis to check", "write `gvg report PLAN --check`").into()
            );
        }
        print(&Report::of_files(&inputs, &FileOptions { sizes, baseline, test })?, format)?;
        return Ok(ExitCode::SUCCESS);
    };
    if inputs.len() > 1 {
        let remedy = "give one plan, or only files of runs";
        return Err(Problem::new("a plan is reported on its own", remedy).in_file(plan).into());
    }
    let (study, plan) = Study::open_plan(plan)?;
    if !sizes.is_empty() || baseline.is_some() || test.is_some() {
        let records = study.results_folder(&plan);
        let remedy =
            format!("to explore, report its records instead: `gvg report {}` with these flags", records.display());
        return Err(Problem::new("a plan fixes its own sizes, baseline and test", remedy).into());
    }
    if check {
        return check_stored(&study, &plan);
    }
    match format {
        None => publish(&study, &plan)?,
        Some(_) => print(&store(&study, &plan)?, format)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes the plan's analysis, and prints its table.
pub fn publish(study: &Study, plan: &Plan) -> anyhow::Result<()> {
    print(&store(study, plan)?, None)?;
    output::note(format_args!("All tables are in {}", study.analysis_folder(plan).display()));
    Ok(())
}

fn store(study: &Study, plan: &Plan) -> gvg_study::Result<Report> {
    let report = Report::of_plan(study, plan)?;
    report.store(&study.analysis_folder(plan))?;
    Ok(report)
}

fn check_stored(study: &Study, plan: &Plan) -> anyhow::Result<ExitCode> {
    let folder = study.analysis_folder(plan);
    let stale = Report::of_plan(study, plan)?.stale_files(&folder)?;
    if stale.is_empty() {
        output::note(format_args!("{} is up to date", folder.display()));
        return Ok(ExitCode::SUCCESS);
    }
    for file in &stale {
        output::note(format_args!("{} is {}", file.display(), if file.exists() { "out of date" } else { "missing" }));
    }
    output::note(format_args!("  hint: run `gvg report {}`", plan.name));
    Ok(ExitCode::from(1))
}

fn print(report: &Report, format: Option<Format>) -> std::io::Result<()> {
    output::data(match format {
        None => report.terminal(),
        Some(Format::Md) => report.markdown(),
        Some(Format::Json) => report.json(),
    })
}

/// A TOML file, or a lone bare name that is neither a file nor looks like a mistyped one.
fn names_a_plan(input: &Path, inputs: usize) -> bool {
    match input.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("toml") => true,
        Some("csv" | "tsv" | "json" | "jsonl") => false,
        _ => inputs == 1 && input.components().count() == 1 && input.file_name().is_some() && !input.is_file(),
    }
}

pub fn repo_size(argument: &str) -> Result<(String, Size), &'static str> {
    let (repo, size) = argument.rsplit_once('=').ok_or("write REPO=BUCKET, as in kubernetes=large")?;
    Ok((repo.trim().to_owned(), size.trim().parse().map_err(|_| "the bucket is small, medium or large")?))
}

fn test(argument: &str) -> Result<Test, &'static str> {
    argument.to_lowercase().parse().map_err(|_| "use log-ratio or difference")
}
