//! `gvg plan check`, `gvg plan freeze` and `gvg plan amend`

mod check;

use std::path::PathBuf;
use std::process::ExitCode;

use gvg_base::Problem;
use gvg_base::parallel::usual_jobs;
use gvg_report::check_tests_can_pass;
use gvg_study::{Attempts, EarlierRuns, Plan, Results, Seal, SealContent, Study};

use crate::output::{self, count};
use crate::prepared_plan::PreparedPlan;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check that a plan can run, and show what it would cost and what it could detect. No model is called.
    Check(check::Args),
    /// Seal the plan, its questions, keys, pins, prompts and prices
    Freeze {
        /// A plan's name, or the path of its file
        plan: PathBuf,
    },
    /// Record how a frozen plan has changed, and why
    Amend {
        /// A plan's name, or the path of its file
        plan: PathBuf,
        /// Why it had to change. Reports show this.
        #[arg(long)]
        reason: String,
    },
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Check(args) => check::run(args),
        Command::Freeze { plan } => freeze(&Study::open_plan(&plan)?),
        Command::Amend { plan, reason } => amend(&Study::open_plan(&plan)?, reason.trim()),
    }
}

fn freeze((study, plan): &(Study, Plan)) -> anyhow::Result<ExitCode> {
    if Seal::read(plan)?.is_some() {
        let remedy = format!("record a change with `gvg plan amend {} --reason ...`", plan.name);
        return Err(Problem::new("the plan is already frozen", remedy).in_file(&Seal::path(plan)).into());
    }
    if let Err(problem) = check_tests_can_pass(plan) {
        output::note(format_args!("not sealed: {problem}"));
        return Ok(ExitCode::from(1));
    }
    let terms = content_to_seal(study, plan)?;
    let attempts = attempts(study, plan)?;
    let mut seal = Seal::freeze(terms, &attempts, EarlierRuns::all(study, plan, &attempts)?);
    store(&mut seal, plan)?;
    if let runs @ 1.. = seal.latest().entry.runs {
        let earlier = count(runs as u64, "earlier run");
        output::note(format_args!(
            "{earlier} will stay exploratory; for a clean start, copy the plan under a new name"
        ));
    }
    Ok(ExitCode::SUCCESS)
}

fn amend((study, plan): &(Study, Plan), reason: &str) -> anyhow::Result<ExitCode> {
    if reason.is_empty() {
        return Err(Problem::new("the reason is empty", "say why the plan had to change").into());
    }
    let not_frozen = || Problem::new("the plan is not frozen", format!("`gvg plan freeze {}` seals it", plan.name));
    let seal = Seal::read(plan)?.ok_or_else(not_frozen)?;
    // A change has to be recorded, whatever the plan can still show.
    check_tests_can_pass(plan).unwrap_or_else(|problem| output::note(format_args!("note: {}", problem.cause)));
    let terms = content_to_seal(study, plan)?;
    let attempts = attempts(study, plan)?;
    let mut seal = seal
        .amend(plan, terms, reason.to_owned(), &attempts, EarlierRuns::all(study, plan, &attempts)?)
        .ok_or_else(|| Problem::new("nothing differs from the seal", "change the plan or its questions first"))?;
    store(&mut seal, plan)?;
    let entry = &seal.latest().entry;
    entry.changes.iter().try_for_each(|change| output::data(output::sanitize(change)))?;
    for cell in &entry.reshaped {
        output::note(format_args!("exploratory from now on, since it had results: {cell}"));
    }
    Ok(ExitCode::SUCCESS)
}

fn attempts<'a>(study: &Study, plan: &'a Plan) -> Result<Attempts<'a>, Problem> {
    Ok(Attempts::of(plan, Results::read(&study.results_folder(plan))?.records))
}

fn content_to_seal(study: &Study, plan: &Plan) -> anyhow::Result<SealContent> {
    Ok(SealContent::of(plan, &PreparedPlan::of(study, plan, &plan.models, usual_jobs())?.preflight.prompts()))
}

fn store(seal: &mut Seal, plan: &Plan) -> anyhow::Result<()> {
    seal.store(plan)?;
    output::note(format_args!("wrote {} and {}", Seal::path(plan).display(), Seal::page_path(plan).display()));
    output::note("commit both, with the plan and its questions: runs that start before that are exploratory");
    for runs in seal.earlier_runs() {
        output::note(format_args!("the seal and the report will say that {}", output::sanitize(runs)));
        if !runs.picked.is_empty() {
            let cells = count(runs.picked.len() as u64, "cell");
            output::note(format_args!("that makes {cells} exploratory; ask all of its questions, or only new ones"));
        }
    }
    Ok(())
}
