//! `gvg try --edits`: the tasks that a repository's history gives, and what they can show.

use std::process::ExitCode;

use gvg_base::{Problem, Result};
use gvg_sandbox::{Checkouts, Diff, Repo};
use gvg_study::Study;
use gvg_task::edit::EditTask;

use crate::commands::tasks::mine::{self, Mined};
use crate::commands::tasks::proving::Making;
use crate::output::{self, count};
use crate::progress::Progress;

/// How many paired tasks it takes to detect a change of 15% in cost, and one of 5 points in accuracy, if two arms
/// differ from task to task as much as two entries of SWE-bench's leaderboard do.
const TASKS_FOR_COST: [f64; 2] = [60.0, 130.0];
const TASKS_FOR_ACCURACY: f64 = 500.0;

/// With fewer, not even a saving on every task is significant.
const FEWEST_TASKS: usize = 6;

const NO_MODEL: &str = "No model was used, and only a model can edit, so there is no ratio. For one, add --model, as in\n\
    `gvg try --edits --model claude-haiku-4-5`. The tasks need not be proven again.";

pub const HEADING: &str = "Making editing tasks";

/// The flags that make tasks need `--edits`, and those that draw questions would have no effect with it.
pub fn tie_to_flag(flag: clap::Arg) -> clap::Arg {
    match flag.get_help_heading() {
        Some(HEADING) => flag.requires("edits"),
        Some("Drawing questions") if flag.get_id() != "seed" => flag.conflicts_with_all(["edits", "questions"]),
        _ => flag,
    }
}

pub fn set_name(repo: &Repo) -> String {
    format!("{}-edits", repo.name)
}

/// Writes the set, and says what it can show.
pub fn mine(study: &Study, repo: &Repo, options: &mine::Options) -> anyhow::Result<Mined> {
    let mined = mine::mine(study, repo, &set_name(repo), options, &Making::default())?;
    if mined.tasks == 0 {
        return Err(Problem::new(
            "the history gave no task",
            "look further back with --last, or check --setup and --test",
        )
        .into());
    }
    let history = format!("{} gave {}", count(mined.commits as u64, "commit"), count(mined.tasks as u64, "task"));
    output::note(format_args!("\n{history}. {}\n", what_they_show(mined.tasks)));
    Ok(mined)
}

/// The smallest change that can be detected shrinks with the root of the number of tasks.
fn what_they_show(tasks: usize) -> String {
    if tasks < FEWEST_TASKS {
        return "So few can show how sessions go, but nothing certain about cost or about accuracy.".to_owned();
    }
    let scale = |needed: f64| (needed / tasks as f64).sqrt();
    let [least, most] = TASKS_FOR_COST.map(|needed| 100.0 * (1.0 - 0.85_f64.powf(scale(needed))));
    let points = 5.0 * scale(TASKS_FOR_ACCURACY);
    format!(
        "If the arms vary as entries of SWE-bench's leaderboard do, that can show\n  about cost: a saving of about \
         {least:.0}% to {most:.0}%, or more\n  about accuracy: a change of about {points:.0} points in the share that is resolved, or more"
    )
}

/// Scores each task's real fix and an empty patch, as a session's patch would be scored.
pub fn score_without_a_model(study: &Study, mined: &Mined) -> anyhow::Result<ExitCode> {
    let (tasks, checkouts) = (gvg_task::read_set(&mined.path, &study.lock()?.repos)?, study.checkouts()?);
    let width = tasks.iter().map(|task| task.id().chars().count()).max().unwrap_or(0);
    output::data(format_args!("{:width$}  {:12}  empty patch", "task", "real fix"))?;
    let mut are_sound = true;
    for task in tasks.iter().filter_map(|task| task.as_edit()) {
        let waiting = Progress::spinner(format!("scoring {}", task.id));
        let resolves = resolves(task, &checkouts)?;
        drop(waiting);
        are_sound &= resolves == [true, false];
        let [real, empty] = resolves.map(|resolves| if resolves { "resolved" } else { "not resolved" });
        output::data(format_args!("{:width$}  {real:12}  {empty}", task.id))?;
    }
    output::note(format_args!("\n{NO_MODEL}\n\nThe tasks are in {}.", mined.path.display()));
    Ok(ExitCode::from(u8::from(!are_sound)))
}

/// Whether the real fix resolves `task`, and whether an empty patch does.
fn resolves(task: &EditTask, checkouts: &Checkouts) -> Result<[bool; 2]> {
    let prepared = task.prepare(checkouts)?;
    let resolves = |patch| Ok(task.grade(&prepared.test(&prepared.start.path, &Diff::Patch(patch))?.run).correct);
    Ok([resolves(prepared.real_patch()?)?, resolves(Vec::new())?])
}

#[cfg(test)]
mod tests {
    #[test]
    fn more_tasks_show_a_smaller_change() {
        let [few, many] = [60, 500].map(super::what_they_show);
        assert!(few.contains("about 15% to 21%") && few.contains("about 14 points"), "{few}");
        assert!(many.contains("about 5% to 8%") && many.contains("about 5 points"), "{many}");
    }
}
