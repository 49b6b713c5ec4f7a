//! `gvg run`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use gvg_driver::{Agents, Batch, Halt, Summary, Workshop};
use gvg_study::{Cache, Checkouts, Model, Plan, Problem, Recorder, Results, Study};
use tokio::signal::unix::{SignalKind, signal};

use super::{repo, report};
use crate::output::{self, count};
use crate::progress::Progress;

#[derive(clap::Args)]
pub struct Args {
    /// A plan's name, or the path of its file
    plan: PathBuf,
    /// Run only this model's share
    #[arg(long)]
    model: Option<String>,
    /// Sessions at once
    #[arg(long, default_value = "4")]
    jobs: NonZeroUsize,
    /// List the runs that are still to make, and make none
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (study, plan) = Study::open_plan(&args.plan)?;
    let models = chosen_models(&plan, args.model.as_deref())?;
    let agents = (!args.dry_run).then(|| Agents::new(models)).transpose()?;
    let workshop = check_out(&study, &plan, models)?;

    // The recorder's lock comes before the reading, so that no other batch adds to what was read.
    let folder = study.results_folder(&plan);
    let recorder = (!args.dry_run).then(|| Recorder::open(&folder)).transpose()?;
    let earlier = Results::read(&folder)?;
    let runtime = tokio::runtime::Runtime::new()?;
    let batch = runtime.block_on(Batch::prepare(&plan, models, &workshop, &earlier))?;
    drop(earlier);
    let pending = batch.pending().count() as u64;
    announce(&plan, &batch, pending);

    let Some((agents, recorder)) = agents.zip(recorder) else {
        for run in batch.pending() {
            let (model, question, arm) = (&run.model.name, &run.question.id, &run.arm.name);
            let line = format!("{}  {model}  {question}  {arm}  repetition {}", run.id(), run.repetition);
            output::data(output::harmless(line))?;
        }
        return Ok(ExitCode::SUCCESS);
    };
    let progress = Progress::new(pending);
    let summary = runtime.block_on(async {
        let interrupt = first_interrupt(progress.clone())?;
        anyhow::Ok(batch.run(&agents, recorder, args.jobs.get(), interrupt, |last, all| progress.show(last, all)).await)
    })?;
    progress.finish();
    conclude(&study, &plan, &summary, pending)
}

fn chosen_models<'a>(plan: &'a Plan, name: Option<&str>) -> Result<&'a [Model], Problem> {
    let Some(name) = name else { return Ok(&plan.models) };
    let chosen = plan.models.iter().find(|model| model.name == name).map(std::slice::from_ref);
    chosen.ok_or_else(|| Problem::unknown("model", name, plan.models.iter().map(|model| model.name.as_str())))
}

fn check_out(study: &Study, plan: &Plan, models: &[Model]) -> anyhow::Result<Workshop> {
    let cache = Cache::locate()?;
    let overrides = study.overrides(&study.lock()?)?;
    let checkouts = Checkouts { study, cache: &cache, overrides: &overrides };
    let mut workshop = Workshop::new(std::env::current_exe()?, cache.clone());
    for repo in plan.repos(models) {
        let waiting = Progress::spinner(format!("checking out and indexing {}", repo.name));
        let checkout = checkouts.require(repo)?;
        let description = repo::describe(repo, &checkout);
        workshop.add(repo, checkout, &plan.arms)?;
        drop(waiting);
        output::note(description);
    }
    Ok(workshop)
}

fn announce(plan: &Plan, batch: &Batch, pending: u64) {
    output::note(format_args!("plan {}: {} to make, {} done", plan.name, count(pending, "run"), batch.done));
    if batch.outdated > 0 {
        let outdated = count(batch.outdated, "earlier run");
        output::note(format_args!(
            "{outdated} saw another prompt, tree, tool, limit or version, and will be made again"
        ));
    }
}

/// Completes at the first Ctrl-C. The second ends the process.
fn first_interrupt(progress: Progress) -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupts = signal(SignalKind::interrupt())?;
    Ok(async move {
        interrupts.recv().await;
        progress.note("finishing the sessions under way; Ctrl-C again stops now and loses them");
        tokio::spawn(async move {
            interrupts.recv().await;
            std::process::exit(130);
        });
    })
}

/// Exit 0 if every run is made, 1 if some are left, and 2 if the batch could not work.
fn conclude(study: &Study, plan: &Plan, summary: &Summary, pending: u64) -> anyhow::Result<ExitCode> {
    let left = pending - summary.finished - summary.failed;
    if pending > 0 {
        let (finished, cost) = (count(summary.finished, "run"), indicatif::HumanCount(summary.token_equiv));
        output::note(format_args!("{finished} finished, {} failed, {left} not run; {cost} tokenEquiv", summary.failed));
    }
    let failure = summary.last_failure.as_ref().map_or("", |failure| &failure.message);
    let again = "then run the plan again: it continues where it stopped";
    let fault = match &summary.halt {
        Some(Halt::Storage(problem)) => Some(problem.clone()),
        Some(Halt::Credentials) => Some(Problem::new(
            format!("the key was refused: {failure}"),
            format!("check it and `api_key_env`, {again}"),
        )),
        Some(Halt::Failures) => {
            Some(Problem::new(format!("run after run failed: {failure}"), format!("mend that, {again}")))
        }
        _ if summary.failed > 0 && summary.finished == 0 => {
            Some(Problem::new(format!("every run failed: {failure}"), format!("mend that, {again}")))
        }
        _ => None,
    };
    if let Some(fault) = fault {
        return Err(fault.into());
    }
    report::publish(study, plan)?;
    if summary.finished == pending {
        return Ok(ExitCode::SUCCESS);
    }
    output::note(match summary.halt {
        Some(Halt::Budget) => format!("the plan's budget does not cover more; raise it, {again}"),
        _ => "the plan is not complete; running it again makes the rest".to_owned(),
    });
    Ok(ExitCode::from(1))
}
