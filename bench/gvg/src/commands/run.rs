//! `gvg run`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use gvg_driver::{Agents, Batch, Crew, Halt, Summary};
use gvg_study::{Doubt, Model, Plan, Problem, Recorder, Seal, Shard, Study};
use tokio::signal::unix::{SignalKind, signal};

use super::report;
use crate::output::{self, count};
use crate::preparation::{self, Preparation};
use crate::progress::{self, Progress};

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
    /// Make only shard I of N. `auto` asks Slurm or Kubernetes for I, and `auto/N` also says N.
    #[arg(long, value_name = "I/N")]
    shard: Option<String>,
    /// List the runs that are still to make, and make none
    #[arg(long)]
    dry_run: bool,
    /// Also make again the runs that were finished with another version of gvg, the agent or a server
    #[arg(long)]
    redo: bool,
}

impl Args {
    pub fn whole(plan: PathBuf, jobs: NonZeroUsize) -> Self {
        Self { plan, model: None, jobs, shard: None, dry_run: false, redo: false }
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let shard = args.shard.as_deref().map_or(Ok(Shard::WHOLE), Shard::from_argument)?;
    let (study, plan) = Study::open_plan(&args.plan)?;
    let (models, jobs) = (chosen_models(&plan, args.model.as_deref())?, args.jobs.get());
    let agents = (!args.dry_run).then(|| Agents::new(models)).transpose()?;
    let Preparation { workshop, briefings, runtime } = Preparation::of(&study, &plan, models)?;
    let stamp = Seal::stamp(&plan, &briefings.prompts())?;

    // The recorder's claim comes before the reading, so that no other batch adds to what was read.
    let folder = study.results_folder(&plan);
    let recorder = (!args.dry_run).then(|| Recorder::open(&folder, shard, jobs)).transpose()?;
    let batch = Batch::select(&plan, models, shard, &briefings, &folder)?;
    let pending = batch.pending().count() as u64;
    announce(&plan, shard, &batch, pending);
    for model in models.iter().filter(|model| batch.done > 0 && briefings.lack_cli(model)) {
        output::note(format_args!(
            "model {}: its CLI is not installed, so its finished runs count as done, whatever version made them",
            model.name
        ));
    }
    if pending > 0 {
        tell_standing(&plan, stamp.as_ref().err().copied());
    }
    let Some((agents, recorder)) = agents.zip(recorder) else {
        batch.pending().try_for_each(|run| output::data(output::harmless(format_args!("{}  {run}", run.id()))))?;
        return Ok(ExitCode::SUCCESS);
    };

    if let Some(earlier) = batch.made_by.as_ref().filter(|_| !args.redo) {
        let cause = format!("runs of this plan were made with {earlier}, and this batch would pay for them again");
        let remedy = "go on with what made them, or use `gvg run --redo`, which makes a frozen plan exploratory";
        return Err(Problem::new(output::harmless(cause), remedy).into());
    }
    runtime.block_on(preparation::embed(&workshop, batch.pending()))?;
    let crew = Crew { agents: &agents, workshop: &workshop, recorder: Arc::new(recorder), stamp: stamp.ok(), jobs };
    let progress = Progress::new(pending);
    let summary = runtime.block_on(async {
        let interrupt = first_interrupt(progress.clone())?;
        anyhow::Ok(crew.run(batch, interrupt, |last, all| progress.show(last, all)).await)
    })?;
    progress.finish();
    account(&summary, pending)?;
    if shard == Shard::WHOLE {
        report::publish(&study, &plan)?;
    } else {
        output::note(format_args!("when all shards have ended, `gvg report {}` merges them", plan.name));
    }
    Ok(conclude(&summary, pending))
}

fn chosen_models<'a>(plan: &'a Plan, name: Option<&str>) -> Result<&'a [Model], Problem> {
    let Some(name) = name else { return Ok(&plan.models) };
    let chosen = plan.models.iter().find(|model| model.name == name).map(std::slice::from_ref);
    chosen.ok_or_else(|| Problem::unknown("model", name, plan.models.iter().map(|model| model.name.as_str())))
}

/// Says whether runs that start now are confirmatory.
pub fn tell_standing(plan: &Plan, doubt: Option<Doubt>) {
    let Some(doubt) = doubt else { return output::note("runs are confirmatory: the plan's seal is committed") };
    let remedy = match doubt {
        Doubt::NotFrozen => format!("`gvg plan freeze {}`", plan.name),
        Doubt::Changed => format!("`gvg plan amend {} --reason ...`", plan.name),
        _ => format!("commit {}", Seal::path(plan).display()),
    };
    output::note(format_args!("runs are exploratory: {doubt} ({remedy})"));
}

fn announce(plan: &Plan, shard: Shard, batch: &Batch, pending: u64) {
    let part = if shard == Shard::WHOLE { String::new() } else { format!(", shard {shard}") };
    output::note(format_args!("plan {}{part}: {} to make, {} done", plan.name, count(pending, "run"), batch.done));
    if batch.outdated > 0 {
        let outdated = count(batch.outdated, "earlier run");
        output::note(format_args!(
            "{outdated} saw another prompt, tree, tool, limit or version, and will be made again"
        ));
    }
}

/// Completes at the first Ctrl-C, or at the SIGTERM with which a scheduler gives notice. A further
/// Ctrl-C ends the process.
fn first_interrupt(progress: Progress) -> std::io::Result<impl Future<Output = ()>> {
    let (mut interrupts, mut notices) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupts.recv() => {}
            _ = notices.recv() => {}
        }
        progress.note(
            "finishing the sessions under way, and ending those of agent CLIs; Ctrl-C again stops now and loses them",
        );
        tokio::spawn(async move {
            interrupts.recv().await;
            std::process::exit(130);
        });
    })
}

const AGAIN: &str = "then run the plan again: it continues where it stopped";

/// Sums the batch up. It is an error if it could not work at all.
fn account(summary: &Summary, pending: u64) -> Result<(), Problem> {
    let left = pending - summary.finished - summary.failed;
    if pending > 0 {
        let (finished, spent) = (count(summary.finished, "run"), progress::spent(summary.spent));
        output::note(format_args!("{finished} finished, {} failed, {left} not run; {spent}", summary.failed));
    }
    for (measure, excess) in &summary.excess {
        let excess = (excess * 1e4).round() / 1e4;
        output::note(format_args!("the last sessions cost more than foreseen, and passed `{measure}` by {excess}"));
    }
    let failure = summary.last_failure.as_ref().map_or("", |failure| &failure.message);
    let fault = |what, remedy| Err(Problem::new(format!("{what}: {failure}"), format!("{remedy}, {AGAIN}")));
    match &summary.halt {
        Some(Halt::Storage(problem)) => Err(problem.clone()),
        Some(Halt::Credentials) => fault("the key was refused", "check it and `api_key_env`"),
        Some(Halt::Failures) => fault("run after run failed", "mend that"),
        Some(Halt::Interrupted) => Ok(()),
        _ if summary.failed > 0 && summary.finished == 0 => fault("every run failed", "mend that"),
        _ => Ok(()),
    }
}

/// Exit 0 if every run is made, and 1 if some are left.
fn conclude(summary: &Summary, pending: u64) -> ExitCode {
    if summary.finished == pending {
        return ExitCode::SUCCESS;
    }
    output::note(match summary.halt {
        Some(Halt::Budget(measure)) => format!("the plan's budget does not cover more; raise `{measure}`, {AGAIN}"),
        _ => "the plan is not complete; running it again makes the rest".to_owned(),
    });
    ExitCode::from(1)
}
