//! What the commands share: the flags for the environment, and proving tasks with progress.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use gvg_base::{Problem, count};
use gvg_sandbox::Repo;
use gvg_study::Study;
use gvg_task::edit::{CommandOptions, Commands, EditTask, History, Proof, Rejection, TaskSet};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use crate::output;

#[derive(clap::Args, Default)]
#[group(id = "environment")]
pub struct Environment {
    /// The shell command that installs the dependencies, or '' for none. Only it may use the network [default: proposed]
    #[arg(long, value_name = "CMD")]
    setup: Option<String>,
    /// The shell command that runs the tests and writes JUnit XML or TRX to {report}, a file or a folder [default:
    /// proposed for Go, Cargo, Maven, Gradle, dotnet, pytest, Vitest and Jest]
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
    /// Show this folder, such as a toolchain, in the sandbox: read-only, at its own path, with its bin in PATH
    #[arg(long = "mount", value_name = "DIR")]
    mounts: Vec<PathBuf>,
    /// Run in a container of this image, with podman or Docker [default: bubblewrap]
    #[arg(long)]
    image: Option<String>,
    /// How long one run of the tests may take [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=Commands::MAX_SECONDS))]
    timeout: Option<u64>,
}

/// How a command that makes a set goes about it.
#[derive(clap::Args, Default)]
#[group(id = "making")]
pub struct Making {
    /// How many tasks to prove at once [default: the number of cores, up to 8]
    #[arg(long, short)]
    pub jobs: Option<NonZeroUsize>,
    /// Overwrite the set instead of adding to it. Your statements are kept
    #[arg(long)]
    pub replace: bool,
    /// Show the commands and the candidates, and run nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Print what became of each candidate as JSON
    #[arg(long)]
    pub json: bool,
}

pub type Verdict = Result<Proof, Rejection>;

/// The set that proven tasks go to.
pub struct Target {
    pub set: TaskSet,
    /// The tasks of the set that it replaces.
    replaced: Vec<EditTask>,
}

impl Target {
    /// The set `name`, or else a new one with the commands that `propose` gives.
    pub fn open(
        study: &Study,
        repo: &Repo,
        name: &str,
        environment: &Environment,
        making: &Making,
        propose: impl FnOnce(&CommandOptions) -> Result<Commands, Problem>,
    ) -> Result<Self, Problem> {
        let Environment { setup, test, mounts, image, timeout } = environment;
        let options = CommandOptions {
            setup: setup.clone(),
            test: test.clone(),
            image: image.clone(),
            mounts: mounts.clone(),
            seconds: *timeout,
        };
        let path = study.new_set(name, true)?;
        let present = TaskSet::is_at(&path).then(|| TaskSet::read(&path, &study.lock()?.repos)).transpose()?;
        match present {
            Some(set) if !making.replace => {
                if set.repo != *repo || set.commands.with(&options)? != *set.commands {
                    return Err(differs(&set, "another repository, or other commands"));
                }
                Ok(Self { set, replaced: Vec::new() })
            }
            present => {
                study.new_set(name, making.replace)?;
                let set = TaskSet::new(&path, repo, propose(&options)?);
                Ok(Self { set, replaced: present.map(|set| set.tasks).unwrap_or_default() })
            }
        }
    }

    pub fn has(&self, task: &EditTask) -> bool {
        self.set.tasks.iter().any(|present| present.fix == task.fix || present.id == task.id)
    }

    /// Proves `tasks`, and adds those that hold to the set. Returns their fates as JSON, and the set's size.
    pub fn prove_and_add(
        self,
        history: &History,
        tasks: &[EditTask],
        titles: &[String],
        making: &Making,
    ) -> anyhow::Result<(Vec<Value>, usize)> {
        output::note(&self.set.commands);
        if making.dry_run {
            titles.iter().for_each(output::note);
            return Ok((Vec::from_iter(tasks.iter().map(|task| json!({ "id": task.id }))), self.set.tasks.len()));
        }
        if !tasks.is_empty() {
            output::note("setting up and proving, which can take minutes; if you stop, each finished proof is kept");
        }
        let started = Instant::now();
        let verdicts = prove(history, tasks, making.jobs, true, |at, verdict| fate(&titles[at], verdict))?;
        let mut proven =
            Vec::from_iter(tasks.iter().zip(&verdicts).filter_map(|(task, it)| Some(task.proven(it.as_ref().ok()?))));
        for task in &mut proven {
            if let Some(old) = self.replaced.iter().find(|old| old.fix == task.fix) {
                task.keep_edits_of(old);
            }
            for doubt in task.doubts(history)? {
                output::note(format_args!("{}: {}: {}", task.id, doubt.flag, doubt.detail));
            }
        }
        let time = HumanDuration(started.elapsed());
        output::note(match tasks.len() {
            0 => "there is nothing new to prove".to_owned(),
            tried => format!("proved {} of {} in {time}", proven.len(), count(tried, "candidate")),
        });
        note_counts(verdicts.iter().filter_map(|verdict| Some(verdict.as_ref().err()?.reason)));
        let (path, size) = (self.set.path.clone(), self.set.tasks.len() + proven.len());
        if !proven.is_empty() {
            self.set.append(&proven)?;
        }
        match size {
            0 => output::note("no set was written"),
            _ => output::note(format_args!("{} has {}", path.display(), count(size, "task"))),
        }
        Ok((Vec::from_iter(tasks.iter().zip(&verdicts).map(|(task, verdict)| fate_as_json(task, verdict))), size))
    }
}

pub fn differs(set: &TaskSet, what: &str) -> Problem {
    let remedy = "add --replace to overwrite it, or --name to write another set";
    Problem::new(format!("this set exists, with {what}"), remedy).in_file(&set.path)
}

/// Prints what `describe` says of each task as soon as it is done.
pub fn prove(
    history: &History,
    tasks: &[EditTask],
    jobs: Option<NonZeroUsize>,
    may_resume: bool,
    describe: impl Fn(usize, &Verdict) -> String + Sync,
) -> Result<Vec<Verdict>, Problem> {
    let jobs = jobs.map_or_else(gvg_base::parallel::usual_jobs, usize::from);
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} tried  {elapsed}").expect("the template is valid");
    let bar = ProgressBar::new(tasks.len() as u64).with_style(style);
    bar.enable_steady_tick(std::time::Duration::from_millis(200));
    let done = std::sync::Mutex::new(0);
    let verdicts = history.prove_all(tasks, jobs, may_resume, |at, verdict| {
        let mut done = done.lock().expect("printing does not panic");
        *done += 1;
        bar.suspend(|| output::note(format_args!("[{done}/{}] {}", tasks.len(), describe(at, verdict))));
        bar.inc(1);
    });
    bar.finish_and_clear();
    verdicts
}

pub fn fate(title: &str, verdict: &Verdict) -> String {
    let proof = match verdict {
        Ok(proof) => proof,
        Err(Rejection { reason, detail }) if detail.is_empty() => return format!("{title}\n  set aside: {reason}"),
        Err(Rejection { reason, detail }) => return format!("{title}\n  set aside: {reason}: {detail}"),
    };
    let (mended, kept) = (count(proof.fail_to_pass.len(), "test"), proof.pass_to_pass.len());
    let mut text = format!("{title}\n  proven: the fix makes {mended} pass, and keeps {kept} passing");
    for (tests, why) in [(&proof.flaky, "as flaky"), (&proof.dropped, "since they do not pass here")] {
        if !tests.is_empty() {
            text += &format!("\n  tests set aside {why}: {}", some_of(tests));
        }
    }
    text
}

fn fate_as_json(task: &EditTask, verdict: &Verdict) -> Value {
    match verdict {
        Ok(Proof { fail_to_pass, pass_to_pass, flaky, dropped, .. }) => json!({
            "id": task.id, "proven": true, "fail_to_pass": fail_to_pass, "pass_to_pass": pass_to_pass.len(),
            "flaky": flaky, "dropped": dropped,
        }),
        Err(Rejection { reason, detail }) => {
            json!({ "id": task.id, "proven": false, "reason": reason, "detail": detail })
        }
    }
}

/// The first few of `names`.
pub fn some_of(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 5;
    let shown = Vec::from_iter(names.iter().take(SHOWN).map(AsRef::as_ref)).join(", ");
    if names.len() > SHOWN { format!("{shown} and {} more", names.len() - SHOWN) } else { shown }
}

/// A line for each reason, with how often it occurs.
pub fn note_counts<T: Ord + std::fmt::Display>(reasons: impl Iterator<Item = T>) {
    let mut counts = BTreeMap::<T, usize>::new();
    reasons.for_each(|reason| *counts.entry(reason).or_default() += 1);
    counts.iter().for_each(|(reason, number)| output::note(format_args!("{number:>6}  {reason}")));
}
