//! The messages that a batch prints before it begins and after it has ended.

use std::process::ExitCode;

use gvg_base::Problem;
use gvg_driver::{ArmFailure, Batch, Halt, RepeatCause, Repeats, Summary};
use gvg_report::Unit;
use gvg_study::{
    ALLOWANCE_PER_EDIT, ALLOWANCE_PER_RUN, ArmOnRepo, ExploratoryReason, Model, Plan, Recorded, Seal, Shard,
    StoppedArms,
};
use indicatif::HumanCount;

use crate::output::{self, count};
use crate::progress;

const AGAIN: &str = "then run the plan again: it continues where it stopped";

pub fn print_start(plan: &Plan, shard: Shard, batch: &Batch) {
    let part = if shard == Shard::WHOLE { String::new() } else { format!(", shard {shard}") };
    let pending = count(batch.pending().count() as u64, "run");
    let step = if batch.sequence.as_ref().is_some_and(|it| !it.has_ended()) { " in the next step" } else { "" };
    output::note(format_args!("plan {}{part}: {pending} to make{step}, {} done", plan.name, batch.done));
}

/// One run without a committed seal makes its cell exploratory, whatever the later ones are.
pub fn print_unsealed_runs(runs: u64) {
    output::note(format_args!(
        "{} began without a committed seal, so the result stays exploratory; for a clean start, copy the plan under a \
         new name and freeze the copy",
        count(runs, "finished run")
    ));
}

/// Says whether runs that start now are confirmatory.
pub fn print_seal_status(plan: &Plan, reason: Option<ExploratoryReason>) {
    let Some(reason) = reason else { return output::note("runs are confirmatory: the plan's seal is committed") };
    let remedy = match reason {
        ExploratoryReason::NotFrozen => format!("`gvg plan freeze {}`", plan.name),
        ExploratoryReason::Changed => format!("`gvg plan amend {} --reason ...`", plan.name),
        _ => format!("commit {}", Seal::path(plan).display()),
    };
    output::note(format_args!("runs are exploratory: {reason} ({remedy})"));
}

pub fn print_default_budget(plan: &Plan) {
    if let Some(most) = plan.default_budget() {
        output::note(format_args!(
            "the plan names no budget for tokens or money, so it has the default: {} tokenEquiv, which is {} for each paid run{}",
            HumanCount(most),
            HumanCount(ALLOWANCE_PER_RUN),
            plan.edit_limits
                .map(|_| format!(", or {} if it edits", HumanCount(ALLOWANCE_PER_EDIT)))
                .unwrap_or_default()
        ));
    }
}

pub fn print_restored(recorded: &Recorded) {
    if recorded.from_backup > 0 {
        let records = count(recorded.from_backup as u64, "record");
        output::note(format_args!(
            "the results had lost {records}, which can happen after `git stash`; gvg restored them in a new file"
        ));
    }
}

pub fn print_repeats(repeats: &Repeats) {
    if repeats.runs > 0 {
        output::note(format_args!("{} will be made again: {}", count(repeats.runs, "finished run"), causes(repeats)));
    }
}

pub fn print_stopped_arms(stopped: &StoppedArms) {
    for (ArmOnRepo { model, arm, repo }, fault) in stopped {
        output::note(output::sanitize(format_args!(
            "arm {arm}, for {model} on {repo}: {}",
            gvg_report::not_working(fault)
        )));
    }
}

pub fn refusal_to_repeat(plan: &Plan, repeats: &Repeats) -> Problem {
    let (runs, cost) = (count(repeats.runs, "finished run"), progress::spent(repeats.cost, Unit::of_money(plan)));
    let remedy = |cause: &RepeatCause| match cause {
        RepeatCause::PlanChanged => "undo the edit".to_owned(),
        RepeatCause::LimitChanged => "put the limit back".to_owned(),
        RepeatCause::MadeWith(_) => "go back to the version or setup that made them".to_owned(),
        RepeatCause::RecordMissing => {
            format!("bring back results/{}/*.jsonl, and check that git does not ignore those", plan.name)
        }
        RepeatCause::ModelGone(name) => format!("if the model was only renamed, give it `id = \"{name}\"`"),
        RepeatCause::PlanGone(name) => format!("move the files of results/{name} to results/{}", plan.name),
    };
    let mut remedies = Vec::from_iter(repeats.causes.iter().map(remedy));
    remedies.dedup();
    Problem::new(
        output::sanitize(format_args!("this batch would pay for {runs} again, about {cost}: {}", causes(repeats))),
        output::sanitize(format_args!("{}; or add --redo to pay for them", remedies.join("; "))),
    )
}

fn causes(repeats: &Repeats) -> String {
    let words = |cause: &RepeatCause| match cause {
        RepeatCause::PlanChanged => "they had another prompt, repository, arm or model setting".to_owned(),
        RepeatCause::LimitChanged => "a limit has changed, and the old or the new one would stop them".to_owned(),
        RepeatCause::MadeWith(what) => format!("they were made with {what}"),
        RepeatCause::RecordMissing => "the journal lists them, but their records are missing".to_owned(),
        RepeatCause::ModelGone(name) => format!("they were made by `{name}`, which the plan no longer names"),
        RepeatCause::PlanGone(name) => format!("they were made for the plan `{name}`, whose file is gone"),
    };
    Vec::from_iter(repeats.causes.iter().map(words)).join("; ")
}

/// Returns an error if the batch could not work at all.
pub fn print_summary(plan: &Plan, summary: &Summary, pending: u64) -> Result<(), Problem> {
    let Summary { finished, failed, stopped, .. } = *summary;
    if pending > 0 {
        let left = pending.saturating_sub(finished + failed + stopped);
        let stopped = if stopped > 0 { format!(", {stopped} stopped unfinished") } else { String::new() };
        let (finished, spent) = (count(finished, "run"), progress::spent(summary.spent, Unit::of_money(plan)));
        output::note(format_args!("{finished} finished, {failed} failed{stopped}, {left} not run; {spent}"));
    }
    for (measure, excess) in &summary.excess {
        output::note(format_args!(
            "the last calls went over the `{measure}` budget by {}",
            (excess * 1e4).round() / 1e4
        ));
    }
    let failure = summary.last_failure.as_ref().map_or("", |failure| &failure.message);
    let fault = |what, remedy| Err(Problem::new(format!("{what}: {failure}"), format!("{remedy}, {AGAIN}")));
    match &summary.halt {
        Some(Halt::Problem(problem)) => Err(problem.clone()),
        Some(Halt::Credentials) if plan.models.iter().all(Model::sends_no_key) => fault(
            "a key is needed, and none was sent, since a vendor's key goes to another address only if you say so",
            "name its variable in the model's `api_key_env`, or with --api-key-env for `gvg try`",
        ),
        Some(Halt::Credentials) => fault("the key was refused", "check it and `api_key_env`"),
        Some(Halt::Failures) => fault("run after run failed", "fix that"),
        Some(Halt::FirstRound(failures)) => Err(first_round_failed(failures)),
        Some(Halt::NoCaching { model, calls }) => Err(no_caching(model, *calls)),
        Some(Halt::FilesChanged) => Err(Problem::new(
            "the repository's files in the cache are removed or changed again and again",
            format!("stop whatever changes them, such as a cleaning job or a server that deletes files, {AGAIN}"),
        )),
        Some(Halt::Interrupted) => Ok(()),
        _ if failed > 0 && finished == 0 => fault("every run failed", "fix that"),
        _ => Ok(()),
    }
}

fn first_round_failed(failures: &[ArmFailure]) -> Problem {
    let line =
        |ArmFailure { model, arm, message }: &ArmFailure| format!("\n  model `{model}` in arm `{arm}`: {message}");
    let lines = String::from_iter(failures.iter().map(line));
    Problem::new(format!("the first round failed, so nothing more was spent:{lines}"), format!("fix that, {AGAIN}"))
}

fn no_caching(model: &str, calls: usize) -> Problem {
    Problem::new(
        format!(
            "model `{model}` can cache prompts, but none of the {calls} calls that repeated a prompt read from the \
             cache. That would make the arm with more turns seem more expensive than it is"
        ),
        "check whether a gateway drops the request to cache, or the counts of cached tokens. After fixing that, \
         delete this plan's folder in results/, unless you want its uncached runs to count. If your agent runs \
         without a cache too, give the model `expect_caching = false`",
    )
}

/// 0 if every run was made. Otherwise 1, with a note on how to continue.
pub fn exit_code(plan: &Plan, summary: &Summary, pending: u64) -> ExitCode {
    if !summary.stopped_arms.is_empty() && summary.halt.is_none() && summary.failed == 0 {
        return ExitCode::from(1);
    }
    if summary.finished == pending && !(plan.is_sequential() && summary.halt.is_some()) {
        return ExitCode::SUCCESS;
    }
    output::note(match summary.halt {
        Some(Halt::Budget(measure)) => {
            let (budget, raise) = match plan.budget.contains_key(&measure) {
                true => ("the plan's", format!("raise `{measure}`")),
                false => ("the default", format!("set a higher `{measure}` under [budget]")),
            };
            let is_sealed = !plan.is_sequential() && Seal::path(plan).exists();
            let amend = format!(", record that with `gvg plan amend {} --reason ...`, commit it", plan.name);
            let amend = if is_sealed { amend.as_str() } else { "" };
            format!(
                "the rest of {budget} budget does not cover the next question in every arm; {raise}{amend}, {AGAIN}"
            )
        }
        None if plan.is_sequential() => {
            format!(
                "a step is judged only when all of its runs have finished; fix what made them fail, {AGAIN}. If a \
                 question can never be answered, take it out of its set, which makes the verdict exploratory"
            )
        }
        _ => "the plan is not complete; running it again makes the rest".to_owned(),
    });
    ExitCode::from(1)
}
