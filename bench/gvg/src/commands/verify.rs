//! `gvg verify`

use std::path::PathBuf;
use std::process::ExitCode;

use gvg_report::Report;
use gvg_study::{ExploratoryReason, FindingKind, Run, Study, Verification};

use crate::output::{self, count, sanitize};

/// Findings of one kind beyond this many are only counted, except in JSON.
const SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// A plan's name, or the path of its file
    plan: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (study, plan) = Study::open_plan(&args.plan)?;
    let report = Report::of_plan(&study, &plan);
    let is_due = |run: &Run| report.as_ref().ok().is_none_or(|report| report.is_due(run));
    let mut verification = Verification::of(&study, &plan, &is_due)?;
    if let Ok(cells @ 1..) = report.as_ref().map(Report::rekeyed_cells) {
        let detail = format!("in {}, {}", count(cells as u64, "cell"), ExploratoryReason::Rekeyed);
        verification.find(FindingKind::Exploratory, detail);
    }
    match report.and_then(|report| report.stale_files(&study.analysis_folder(&plan))) {
        Ok(stale) => stale.iter().for_each(|file| {
            let fault = if file.exists() { "does not match the records" } else { "is missing; `gvg report` writes it" };
            verification.find(FindingKind::Analysis, format!("{} {fault}", file.display()));
        }),
        Err(problem) => verification.find_problem(FindingKind::Analysis, &problem),
    }
    verification.findings.sort_by_key(|finding| finding.kind);
    if args.json { output::json(&verification) } else { print(&verification) }?;
    Ok(ExitCode::from(u8::from(!verification.findings.is_empty())))
}

fn print(Verification { runs, findings, notes, .. }: &Verification) -> std::io::Result<()> {
    for alike in findings.chunk_by(|a, b| a.kind == b.kind) {
        let kind = alike[0].kind;
        alike
            .iter()
            .take(SHOWN)
            .try_for_each(|finding| output::data(sanitize(format_args!("{kind}: {}", finding.detail))))?;
        if alike.len() > SHOWN {
            output::data(format_args!("{kind}: and {} more, which --json lists", alike.len() - SHOWN))?;
        }
    }
    notes.iter().try_for_each(|note| output::data(sanitize(format_args!("note: {note}"))))?;
    output::data(match findings.len() {
        0 => format!("verified: {} agree with the seal, the journal and the analysis", count(*runs as u64, "run")),
        found => format!("not verified: {}", count(found as u64, "finding")),
    })
}
