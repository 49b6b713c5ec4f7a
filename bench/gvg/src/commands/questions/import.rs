//! `gvg questions import`

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use gvg_base::Problem;
use gvg_graph::{Freshness, Index};
use gvg_sandbox::{Cache, Pin, Repo, Size};
use gvg_study::{Lock, Study};
use gvg_task::question::Key;
use gvg_task::question::import::{self, Imported};

use crate::commands::init::history;
use crate::commands::report::repo_size;
use crate::output::{self, count};

#[derive(clap::Args)]
pub struct Args {
    /// The published study's question file, or a CSV file with the columns type, prompt and key
    file: PathBuf,
    /// Import only this repository's questions, and those that name none [default: all]
    #[arg(long, value_name = "NAME")]
    repo: Option<String>,
    /// The set's name in questions/ [default: its repository's]
    #[arg(long)]
    name: Option<String>,
    /// Pin a repository that the file describes without fetching it, as in dub=medium
    #[arg(long = "size", value_name = "REPO=BUCKET", value_delimiter = ',', value_parser = repo_size)]
    sizes: Vec<(String, Size)>,
    /// Overwrite sets that exist
    #[arg(long)]
    replace: bool,
}

/// Nothing is written unless all of it can be.
pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let study = Study::here()?;
    let _edit_lock = study.lock_for_editing();
    let lock = study.lock()?;
    let mut imported = import::read(&args.file, args.repo.as_deref().or_else(|| usual_repo(&lock)))?;
    args.select(&mut imported)?;
    let mut paths = Vec::new();
    for set in &imported.sets {
        check_pin(&set.repo, &imported, &lock)?;
        paths.push(study.new_set(args.name.as_ref().unwrap_or(&set.repo), args.replace)?);
    }
    check_places(&mut imported, &study, &lock)?;
    let mut taken = ids_outside(&paths, &study, &lock);
    for set in &mut imported.sets {
        let name = args.name.clone().unwrap_or_else(|| set.repo.clone());
        if let changed @ 1.. = set.assign_ids(&name, &taken) {
            let ids = count(changed as u64, "id");
            imported.notes.push(format!("added the prefix `{name}-` to {ids}, to avoid a clash with another set"));
        }
        taken.extend(set.questions.iter().map(|question| question.id.clone()));
    }
    imported.notes.iter().for_each(output::note);
    for (set, path) in imported.sets.iter().zip(paths) {
        if gvg_base::text::read(&path).is_ok_and(|old| old.lines().any(|line| line.trim_start().starts_with("accept")))
        {
            output::note("the replaced set dismissed some flags with `accept`; add those again where they still hold");
        }
        set.write(&path)?;
        output::note(format_args!("wrote {} to {}", count(set.questions.len() as u64, "question"), path.display()));
        if lock.repo(&set.repo).is_err() {
            args.pin(&set.repo, &imported, &study)?;
        }
    }
    if imported.sets.iter().flat_map(|set| &set.questions).any(|question| matches!(question.key, Key::Words(_))) {
        output::note("keys of bare words have no evidence, so `contains` grades them");
    }
    output::note("`gvg questions check` looks for weak keys");
    Ok(ExitCode::SUCCESS)
}

fn check_places(imported: &mut Imported, study: &Study, lock: &Lock) -> anyhow::Result<()> {
    let names = Vec::from_iter(imported.sets.iter().map(|set| set.repo.clone()).filter(|it| imported.has_places(it)));
    for name in names {
        let repo = lock.repo(&name).map_err(|_| {
            let remedy = format!("pin it first: gvg repo add --name {name} SOURCE");
            Problem::new(format!("the keys name places in `{name}`, which must be checked against its code"), remedy)
        })?;
        let checkout = study.checkouts()?.require(repo)?;
        let graph = Index::new(&checkout.path, &Cache::locate()?.indexes(), Freshness::Live)?.graph()?;
        imported.check_places(repo, &graph)?;
    }
    Ok(())
}

/// The ids in the study's sets, but for those about to be written. A set that cannot be read is in no plan.
fn ids_outside(paths: &[PathBuf], study: &Study, lock: &Lock) -> HashSet<String> {
    let others = study.question_sets().into_iter().filter(|path| !paths.contains(path));
    let tasks = others.flat_map(|path| gvg_task::read_set(&path, &lock.repos).unwrap_or_default());
    tasks.map(|task| task.id().to_owned()).collect()
}

/// The study's only repository, apart from the one for the sample's editing tasks.
fn usual_repo(lock: &Lock) -> Option<&str> {
    let candidates = Vec::from_iter(lock.repos.iter().filter(|repo| repo.name != history::NAME));
    if let [only] = candidates[..] { Some(&only.name) } else { None }
}

impl Args {
    fn select(&self, imported: &mut Imported) -> Result<(), Problem> {
        if let Some(repo) = &self.repo {
            if !imported.sets.iter().any(|set| set.repo == *repo) {
                let known = imported.sets.iter().map(|set| set.repo.as_str());
                return Err(Problem::unknown("repository", repo, known).in_file(&self.file));
            }
            imported.sets.retain(|set| set.repo == *repo);
        }
        if let Some((repo, _)) = self.sizes.iter().find(|(repo, _)| !imported.pins.contains_key(repo)) {
            let cause = format!("--size names `{repo}`, whose commit the file does not give");
            return Err(Problem::new(cause, "pin it with `gvg repo add`").in_file(&self.file));
        }
        if self.name.is_some() && imported.sets.len() > 1 {
            return Err(Problem::new("--name is for one set, and the file has several", "choose one with --repo"));
        }
        Ok(())
    }

    /// Only a checkout or the user can tell a repository's size.
    fn pin(&self, name: &str, imported: &Imported, study: &Study) -> Result<(), Problem> {
        match (imported.pins.get(name).cloned(), self.sizes.iter().find(|(repo, _)| repo == name)) {
            (Some((source, pin)), Some(&(_, size))) => {
                output::note(format_args!("  pinned {name} at {}", pin.short()));
                return study.lock()?.store(&Repo { name: name.to_owned(), source, pin, size });
            }
            (Some((source, Pin::Commit(commit))), None) => {
                let quoted = format!("'{}'", source.to_string().replace('\'', r"'\''"));
                output::note(format_args!(
                    "  pin its repository: gvg repo add --name {name} --commit {commit} -- {quoted}"
                ));
            }
            _ => output::note(format_args!("  pin its repository: gvg repo add --name {name} SOURCE")),
        }
        Ok(())
    }
}

/// Keys that were written for another commit would fail right answers, and have no evidence to show it.
fn check_pin(name: &str, imported: &Imported, lock: &Lock) -> Result<(), Problem> {
    match (imported.pins.get(name), lock.repo(name)) {
        (Some((_, pin)), Ok(repo)) if *pin != repo.pin => Err(Problem::new(
            format!("the questions on `{name}` are for {}, and the study pins {}", pin.short(), repo.pin.short()),
            "move the pin with `gvg repo add --replace --commit`, or choose another repository with --repo",
        )),
        _ => Ok(()),
    }
}
