//! A plan that is ready to run, check or seal: its repositories are checked out and indexed, and each arm was started.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use gvg_base::{Problem, count, parallel};
use gvg_driver::{CliTools, InstalledCli, Preflight, PreparedArms};
use gvg_sandbox::Checkouts;
use gvg_study::{Model, Plan, Study};
use gvg_task::Task;
use tokio::runtime::Runtime;

use crate::commands::repo;
use crate::output;
use crate::progress::Progress;

pub struct PreparedPlan {
    pub arms: PreparedArms,
    pub preflight: Preflight,
    pub runtime: Runtime,
}

impl PreparedPlan {
    /// Restores changed checkouts first, which [`Self::of`] would refuse.
    pub fn restored(study: &Study, plan: &Plan, models: &[Model], jobs: usize) -> anyhow::Result<Self> {
        let checkouts = study.checkouts()?;
        for task in given_tasks(plan, models) {
            task.as_edit().iter().try_for_each(|edit| checkouts.sync(&edit.base_repo()).map(drop))?;
        }
        for repo in plan.repos(models) {
            checkouts.sync(repo)?;
        }
        Self::of(study, plan, models, jobs)
    }

    /// It proves at most `jobs` editing tasks at once.
    pub fn of(study: &Study, plan: &Plan, models: &[Model], jobs: usize) -> anyhow::Result<Self> {
        refuse_repeated_tasks(plan)?;
        let checkouts = study.checkouts()?;
        let mut arms = PreparedArms::new(std::env::current_exe()?, checkouts.clone());
        let (edits, questions): (Vec<_>, Vec<_>) = given_tasks(plan, models).partition(|task| task.as_edit().is_some());
        prepare_edits(&edits, &checkouts, plan, &mut arms, jobs.min(parallel::usual_jobs()))?;
        for repo in plan.repos(models).into_iter().filter(|repo| questions.iter().any(|task| task.repo() == *repo)) {
            let waiting = Progress::spinner(format!("checking out and indexing {}", repo.name));
            let checkout = checkouts.require(repo)?;
            let tasks = Vec::from_iter(questions.iter().copied().filter(|task| task.repo() == repo));
            tasks.iter().try_for_each(|task| task.check_checkout(&checkout.path))?;
            let description = repo::describe(repo, &checkout);
            arms.add(repo, &checkout, &plan.arms, &tasks)?;
            drop(waiting);
            output::note(description);
            for arm in &plan.arms {
                if let Some(time) = arms.index_time(repo, arm) {
                    output::note(format_args!("arm {} indexed {} in {:.1} s", arm.name, repo.name, time.as_secs_f64()));
                }
            }
        }
        let runtime = Runtime::new()?;
        let preflight = runtime.block_on(Preflight::run(study, plan, models, &arms))?;
        for InstalledCli { model, package, version } in &preflight.clis {
            let warning = (version != package.tested).then(|| format!(", but gvg was tested with {}", package.tested));
            output::note(format_args!("model {model}: {} {version}{}", package.name, warning.unwrap_or_default()));
        }
        for model in models {
            if let Ok(CliTools::FilesOnly { reason: Some(Problem { cause, remedy, .. }) }) =
                CliTools::of(study, plan, model)
            {
                output::note(format_args!("{cause}. So it has only its tools that read and search files ({remedy})"));
            }
        }
        Ok(Self { arms, preflight, runtime })
    }
}

fn given_tasks<'a>(plan: &'a Plan, models: &'a [Model]) -> impl Iterator<Item = &'a dyn Task> {
    plan.tasks.iter().map(Arc::as_ref).filter(|task| models.iter().any(|model| model.tasks.contains(task.id())))
}

/// Fails without a sandbox, or if a task's real fix does not resolve it on this machine.
fn prepare_edits(
    tasks: &[&dyn Task],
    checkouts: &Checkouts,
    plan: &Plan,
    arms: &mut PreparedArms,
    jobs: usize,
) -> Result<(), Problem> {
    let edits = Vec::from_iter(tasks.iter().filter_map(|task| task.as_edit()));
    let mut shown = HashSet::new();
    for edit in edits.iter().filter(|edit| shown.insert((&edit.repo.name, edit.commands.to_string()))) {
        output::note(format_args!("editing tasks on {} run these in a sandbox:\n{}", edit.repo.name, edit.commands));
    }
    let waiting = Progress::spinner(format!("preparing {}", count(edits.len(), "editing task")));
    let prepare = |at: usize| {
        let prepared = edits[at].prepare(checkouts)?;
        if prepared.is_newly_proven {
            let (id, all) = (&edits[at].id, edits.len());
            waiting.suspend(|| output::note(format_args!("proved {id} on this machine ({} of {all})", at + 1)));
        }
        Ok::<_, Problem>(prepared)
    };
    // Tests may fail only for running beside others. So after one failure, the rest is done one at a time.
    let is_serial = AtomicBool::new(jobs == 1);
    let at_once = parallel::map(&edits, jobs, |at, _| {
        let prepared = (!is_serial.load(Relaxed)).then(|| prepare(at).ok()).flatten();
        is_serial.fetch_or(prepared.is_none(), Relaxed);
        prepared
    });
    for (at, prepared) in at_once.into_iter().enumerate() {
        let prepared = prepared.map_or_else(|| prepare(at), Ok)?;
        arms.add_edit(tasks[at], prepared, &plan.arms)?;
    }
    Ok(())
}

fn refuse_repeated_tasks(plan: &Plan) -> Result<(), Problem> {
    let repeated = plan.repeated_tasks();
    let Some([first, again]) = repeated.first() else { return Ok(()) };
    let ids = Vec::from_iter(repeated.iter().map(|[_, again]| again.id()));
    Err(again.place().problem(
        format!("question `{}` asks the same as `{}`, so the tests would count it twice", again.id(), first.id()),
        format!("remove {}; to ask a question several times, set `repetitions`", ids.join(", ")),
    ))
}
