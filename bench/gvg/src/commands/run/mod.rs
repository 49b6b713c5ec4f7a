//! `gvg run`

mod interrupt;
mod messages;

use std::io::{IsTerminal, stderr, stdin};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use gvg_base::Problem;
use gvg_driver::{Agents, Batch, BatchRunner, Halt, Summary};
use gvg_study::{ExploratoryReason, Model, Plan, Recorded, Recorder, Seal, SealedPrompt, Shard, Study};

use self::interrupt::Interrupt;
pub use self::messages::{print_default_budget, print_restored, print_seal_status};
use super::report;
use crate::prepared_plan::PreparedPlan;
use crate::progress::Progress;
use crate::{not_run, output};

/// How often in a row a batch restores its checkouts, without finishing a run, before it gives up.
const MOST_RESTORATIONS: u32 = 2;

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
    /// Pay again for finished runs that no longer fit the plan, or whose records are gone, and for an arm that was stopped because its server was not working
    #[arg(long)]
    redo: bool,
    /// The plan's estimate was just shown, with its notes on the models.
    #[arg(skip)]
    follows_estimate: bool,
}

impl Args {
    pub fn after_estimate(plan: PathBuf, jobs: NonZeroUsize) -> Self {
        Self { plan, model: None, jobs, shard: None, dry_run: false, redo: false, follows_estimate: true }
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    run_after(args, |_, _| Ok(()))
}

/// Calls `before` with the plan and its prompts, once all is ready for the first run.
pub fn run_after(
    args: Args,
    before: impl FnOnce(&Plan, &[SealedPrompt]) -> Result<(), Problem>,
) -> anyhow::Result<ExitCode> {
    let shard = args.shard.as_deref().map_or(Ok(Shard::WHOLE), Shard::from_argument)?;
    let (study, plan) = Study::open_plan(&args.plan)?;
    let (models, jobs) = (chosen_models(&plan, args.model.as_deref())?, args.jobs.get());
    check_runs_whole(&plan, models, shard)?;
    let agents = (!args.dry_run).then(|| Agents::new(&study, &plan, models)).transpose()?;
    if !args.dry_run {
        not_run::remove_mark(&study.join("."));
    }
    let mut prepared = PreparedPlan::of(&study, &plan, models, jobs)?;
    before(&plan, &prepared.preflight.prompts())?;
    let seal = Seal::current_ref(&plan, &prepared.preflight.prompts())?;

    let folder = study.results_folder(&plan);
    let (recorder, recorded) = match args.dry_run {
        true => (None, Recorded::read(&folder, shard)?),
        false => Recorder::open(&folder, shard, jobs).map(|(recorder, recorded)| (Some(recorder), recorded))?,
    };
    if recorder.is_some() {
        messages::print_restored(&recorded);
    }
    let is_first = recorded.records.is_empty() && recorded.journal.attempts.is_empty();
    let redo = args.redo.then(jiff::Timestamp::now);
    let mut batch = Batch::select(&plan, models, shard, &prepared.preflight, recorded, redo);
    if is_first {
        batch.repeats.add_those_of_a_renamed_plan(&study, &plan);
    }
    let mut pending = batch.pending().count() as u64;
    messages::print_start(&plan, shard, &batch);
    for model in models.iter().filter(|model| batch.done > 0 && prepared.preflight.lacks_cli(model)) {
        output::note(format_args!(
            "model {}: its CLI is not installed, so its finished runs count as done, whatever version made them",
            model.name
        ));
    }
    if recorder.is_some() && batch.repeats.need_consent && !args.redo {
        return Err(messages::refusal_to_repeat(&plan, &batch.repeats).into());
    }
    messages::print_repeats(&batch.repeats);
    if pending > 0 {
        if !args.follows_estimate {
            gvg_report::model_notes(models).iter().for_each(output::note);
        }
        print_default_budget(&plan);
        match (&seal, batch.done_unsealed) {
            (Ok(_), runs @ 1..) => messages::print_unsealed_runs(runs),
            _ => print_seal_status(&plan, seal.as_ref().err().copied()),
        }
    }
    let Some((agents, recorder)) = agents.zip(recorder) else {
        messages::print_stopped_arms(batch.stopped_arms());
        batch.pending().try_for_each(|run| output::data(output::sanitize(format_args!("{}  {run}", run.id()))))?;
        return Ok(ExitCode::SUCCESS);
    };

    // Whoever froze the plan meant to commit it, and that cannot be made up for later.
    let pays_under_uncommitted_seal =
        matches!(seal, Err(ExploratoryReason::NotCommitted)) && batch.pending().any(|run| run.is_paid());
    let can_ask = !args.follows_estimate && stdin().is_terminal() && stderr().is_terminal();
    if pays_under_uncommitted_seal && can_ask && output::confirm("Pay for exploratory runs?")? != Some(true) {
        return Ok(ExitCode::from(1));
    }

    let (recorder, seal, progress) = (Arc::new(recorder), seal.ok(), Progress::new(&plan, pending));
    let interrupt = Interrupt::listen(progress.clone())?;
    let (mut summary, mut restorations, mut shown) = (Summary::default(), 0, Vec::new());
    let recorded = loop {
        progress.start_step(&plan, &batch, &summary, &mut shown);
        let PreparedPlan { arms, runtime, .. } = &prepared;
        let runner = BatchRunner { agents: &agents, arms, recorder: Arc::clone(&recorder), seal: seal.clone(), jobs };
        let last = runtime.block_on(runner.run(batch, interrupt.clone().wait(), &progress));
        let recorded = recorder.restore();
        recorded.iter().for_each(|recorded| progress.suspend(|| messages::print_restored(recorded)));
        let has_advanced = last.finished > 0;
        restorations = if has_advanced { 0 } else { restorations };
        summary = Summary { finished: summary.finished + last.finished, spent: summary.spent.plus(last.spent), ..last };
        match summary.halt {
            Some(Halt::FilesChanged) if restorations < MOST_RESTORATIONS => {
                progress.note("files in the cache were removed or changed, so the checkouts are made again");
                // The arms' copies are released before they are made again.
                drop(prepared);
                prepared = progress.suspend(|| PreparedPlan::restored(&study, &plan, models, jobs))?;
                restorations += 1;
            }
            // The next step, or the runs of this one that failed.
            None if plan.is_sequential() && has_advanced => {}
            _ => break recorded,
        }
        batch = Batch::select(&plan, models, shard, &prepared.preflight, recorded?, redo);
        if batch.repeats.need_consent && !args.redo {
            return Err(messages::refusal_to_repeat(&plan, &batch.repeats).into());
        }
        pending = summary.finished + batch.pending().count() as u64;
    };
    drop(prepared);
    progress.finish();
    messages::print_summary(&plan, &summary, pending)?;
    drop(recorded?);
    if shard == Shard::WHOLE {
        report::publish(&study, &plan)?;
    } else {
        output::note(format_args!("when all shards have ended, `gvg report {}` merges them", plan.name));
    }
    messages::print_stopped_arms(&summary.stopped_arms);
    Ok(messages::exit_code(&plan, &summary, pending))
}

/// A sequential plan chooses each step by the results of all steps before it, so no part of it can run alone.
fn check_runs_whole(plan: &Plan, models: &[Model], shard: Shard) -> Result<(), Problem> {
    if !plan.is_sequential() || (shard == Shard::WHOLE && models.len() == plan.models.len()) {
        return Ok(());
    }
    let flag = if shard == Shard::WHOLE { "--model" } else { "--shard" };
    let cause = format!("a sequential plan cannot be run with {flag}: each step depends on all results before it");
    Err(Problem::new(cause, format!("leave out {flag}, or set `design = \"fixed\"`")).in_file(&plan.path))
}

fn chosen_models<'a>(plan: &'a Plan, name: Option<&str>) -> Result<&'a [Model], Problem> {
    let Some(name) = name else { return Ok(&plan.models) };
    let chosen = plan.models.iter().find(|model| model.name == name).map(std::slice::from_ref);
    chosen.ok_or_else(|| Problem::unknown("model", name, plan.models.iter().map(|model| model.name.as_str())))
}
