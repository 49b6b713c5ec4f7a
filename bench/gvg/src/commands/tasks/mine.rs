//! `gvg tasks mine`

use std::path::PathBuf;
use std::process::ExitCode;

use gvg_base::{FORMAT, count};
use gvg_sandbox::Repo;
use gvg_study::Study;
use gvg_task::edit::{Commands, History, Search, Selection, Statement};
use serde::Serialize;
use serde_json::{Value, json};

use super::proving::{self, Environment, Making, Target};
use crate::output;
use crate::progress::Progress;

#[derive(clap::Args)]
pub struct Args {
    /// The repository's name in repos.lock
    repo: String,
    /// The set's name in questions/ [default: REPO-edits]
    #[arg(long, value_name = "SET")]
    name: Option<String>,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    making: Making,
}

#[derive(clap::Args)]
#[group(id = "mining")]
pub struct Options {
    /// How many commits to look at, back from the pinned one [default: 300]
    #[arg(long, value_name = "N", conflicts_with = "commits", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    last: Option<u32>,
    /// Look only at this commit. A merge counts as its change to its first parent
    #[arg(long = "commit", value_name = "SHA")]
    commits: Vec<String>,
    /// Where a task's statement comes from: failing-tests, or commit-message, which hides the tests [default:
    /// failing-tests]
    #[arg(long, value_name = "BY", value_parser = statement)]
    statement: Option<Statement>,
    #[command(flatten)]
    environment: Environment,
}

#[derive(Serialize)]
pub struct Mined {
    format: u32,
    #[serde(rename = "set")]
    pub path: PathBuf,
    pub commits: usize,
    pub candidates: usize,
    /// In the set. Without any, no file was written.
    pub tasks: usize,
    /// What became of each commit.
    tried: Vec<Value>,
    in_the_set: Vec<String>,
    passed_over: Vec<Value>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let study = Study::here()?;
    let lock = study.lock()?;
    let repo = lock.repo(&args.repo)?;
    let name = args.name.unwrap_or_else(|| format!("{}-edits", repo.name));
    let mined = mine(&study, repo, &name, &args.options, &args.making)?;
    if args.making.json {
        output::json(&mined)?;
    }
    Ok(ExitCode::from(u8::from(mined.tasks == 0 && !args.making.dry_run)))
}

/// Adds the tasks that the history of `repo` gives to the set `name`, and says what became of each commit.
pub fn mine(study: &Study, repo: &Repo, name: &str, options: &Options, making: &Making) -> anyhow::Result<Mined> {
    let checkouts = study.checkouts()?;
    let history = History::open(repo, &checkouts)?;
    let waiting = Progress::spinner(format!("reading the history of {}", repo.name));
    let propose = |given: &_| Commands::propose(&checkouts.require(repo)?.path, given, false);
    let target = Target::open(study, repo, name, &options.environment, making, propose)?;
    let is_stated_otherwise =
        |own: &Statement| !matches!(own, Statement::Text(_)) && options.statement.as_ref().is_some_and(|it| it != own);
    if target.set.tasks.iter().any(|task| is_stated_otherwise(&task.statement)) {
        return Err(proving::differs(&target.set, "tasks with another kind of statement").into());
    }
    let selection = match &options.commits[..] {
        [] => Selection::Last(options.last.unwrap_or(300) as usize),
        named => Selection::Named(named),
    };
    let statement = options.statement.clone().unwrap_or(Statement::FailingTests);
    let Search { mut candidates, passed_over } = history.search(&selection, &target.set, &statement)?;
    drop(waiting);

    let (found, commits) = (candidates.len(), candidates.len() + passed_over.len());
    output::note(format_args!("{}: {} in {}", repo.name, count(found, "candidate"), count(commits, "commit")));
    match selection {
        Selection::Last(_) => proving::note_counts(passed_over.iter().map(|(_, why)| why)),
        Selection::Named(_) => {
            passed_over.iter().for_each(|(commit, why)| output::note(format_args!("  {}: {why}", &commit[..8])))
        }
    }
    let in_the_set =
        Vec::from_iter(candidates.extract_if(.., |candidate| target.has(&candidate.task)).map(|it| it.task.id));
    proving::note_counts(in_the_set.iter().map(|_| "in the set already"));

    let path = target.set.path.clone();
    let titles = Vec::from_iter(candidates.iter().map(|it| format!("{}  {}", it.task.id, it.subject)));
    let tasks = Vec::from_iter(candidates.into_iter().map(|candidate| candidate.task));
    let (tried, tasks) = target.prove_and_add(&history, &tasks, &titles, making)?;
    let passed_over = passed_over.iter().map(|(commit, why)| json!({ "commit": commit, "reason": why })).collect();
    Ok(Mined { format: FORMAT, path, commits, candidates: found, tasks, tried, in_the_set, passed_over })
}

fn statement(text: &str) -> Result<Statement, &'static str> {
    let mut known = [Statement::FailingTests, Statement::CommitMessage].into_iter();
    known
        .find(|it| it.to_string() == text)
        .ok_or("use failing-tests or commit-message; your own statement goes in the set's file")
}
