//! `gvg report PLAN|FILE...`

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use gvg_base::Problem;
use gvg_report::{FileOptions, Predictions, Report};
use gvg_sandbox::Size;
use gvg_study::{Mix, Plan, Recorded, Study, Test};

use crate::output;

#[derive(clap::Args)]
pub struct Command {
    /// A plan's name or path; or files of runs: CSV, the published study's JSON, or records from results/
    #[arg(required = true, value_name = "PLAN|FILE")]
    inputs: Vec<PathBuf>,
    /// Print the whole report in this format, instead of the short summary
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Write nothing, and exit 1 if the plan's stored analysis is out of date
    #[arg(long, conflicts_with = "format")]
    check: bool,
    /// With --format html: put the transcripts, which hold source code, into the printed page
    #[arg(long, requires = "format")]
    transcripts: bool,
    /// Judge at another mix of kinds, as in structural=3,exact=1. That is exploratory, so a plan's analysis is not written.
    #[arg(long, value_name = "KIND=WEIGHT,...", conflicts_with_all = ["check", "transcripts"])]
    mix: Option<Mix>,
    /// Also state each verdict at a team's own mix, as money a month, by the counts that `gvg usage --out` wrote. A plan's analysis is not written.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["check", "transcripts", "mix"])]
    usage: Option<PathBuf>,
    /// For files: write all formats and figures into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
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

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[value(alias = "markdown")]
    Md,
    Json,
    Csv,
    Parquet,
    Html,
    /// The verdicts and the table of costs, to \input in a paper
    #[value(alias = "tex")]
    Latex,
    /// The patches of a plan's editing runs, as SWE-bench's predictions
    Swebench,
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    let Command { inputs, format, check, transcripts, mix, usage, out, sizes, baseline, test } = command;
    if transcripts && format != Some(Format::Html) {
        return Err(Problem::new("only the HTML page can hold transcripts", "add `--format html`").into());
    }
    let Some(plan) = inputs.iter().find(|input| names_a_plan(input, inputs.len())) else {
        if check {
            return Err(
                Problem::new("only a plan has a stored analysis to check", "write `gvg report PLAN --check`").into()
            );
        }
        if transcripts {
            return Err(Problem::new("only a plan has transcripts", "give the plan instead of its files").into());
        }
        let report = Report::of_files(&inputs, &FileOptions { sizes, baseline, test, mix, usage })?;
        out.iter().try_for_each(|folder| report.store(folder))?;
        print(&report, format)?;
        out.iter().for_each(|folder| print_location(folder));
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
    let folder = study.analysis_folder(&plan);
    if out.is_some() {
        let remedy = format!("leave out --out; the analysis goes to {}", folder.display());
        return Err(Problem::new("a plan's analysis has its own folder", remedy).into());
    }
    if check {
        return check_stored(&study, &plan);
    }
    Recorded::restore(&study.results_folder(&plan))?.iter().for_each(super::run::print_restored);
    if let Some(mix) = mix {
        print(&Report::of_plan_at(&study, &plan, mix)?, format)?;
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(usage) = usage {
        print(&Report::of_plan_with_usage(&study, &plan, &usage)?, format)?;
        return Ok(ExitCode::SUCCESS);
    }
    match format {
        None => publish(&study, &plan)?,
        // The stored page is meant to be committed, so only the printed one gets the transcripts.
        Some(_) if transcripts => {
            output::data(store(&study, &plan)?.html_with_transcripts(&study.results_folder(&plan))?)?
        }
        Some(Format::Swebench) => {
            let Predictions { lines, notes } = Predictions::of(&study, &plan)?;
            if !lines.is_empty() {
                output::data(lines)?;
            }
            notes.iter().for_each(output::note);
        }
        Some(Format::Parquet) if std::io::stdout().is_terminal() => publish(&study, &plan)?,
        Some(_) => print(&store(&study, &plan)?, format)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes the plan's analysis, and prints its summary.
pub fn publish(study: &Study, plan: &Plan) -> anyhow::Result<()> {
    print(&store(study, plan)?, None)?;
    print_location(&study.analysis_folder(plan));
    Ok(())
}

fn print_location(folder: &Path) {
    output::note(format_args!("The whole report is {}", folder.join(Report::PAGE).display()));
}

fn store(study: &Study, plan: &Plan) -> gvg_base::Result<Report> {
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

fn print(report: &Report, format: Option<Format>) -> anyhow::Result<()> {
    if matches!(format, Some(Format::Csv | Format::Parquet)) {
        // These hold only the runs.
        report.usage_summary().iter().for_each(output::note);
    }
    Ok(output::data(match format {
        None if output::has_colour() => report.terminal_in_colour(),
        None => report.terminal(),
        Some(Format::Md) => report.markdown(),
        Some(Format::Json) => report.json(),
        Some(Format::Csv) => report.csv(),
        Some(Format::Html) => report.html(),
        Some(Format::Latex) => report.latex(),
        Some(Format::Swebench) => {
            return Err(Problem::new("only a plan has patches", "give the plan instead of its files").into());
        }
        Some(Format::Parquet) if std::io::stdout().is_terminal() => {
            return Err(Problem::new("Parquet is not text", "send it to a file, as in `> runs.parquet`").into());
        }
        Some(Format::Parquet) => return Ok(std::io::stdout().lock().write_all(&report.parquet())?),
    })?)
}

/// A TOML file, or a lone bare name that is neither a file nor looks like a mistyped one.
pub fn names_a_plan(input: &Path, inputs: usize) -> bool {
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
