//! What set-up installs. It is built once, and shared by the commits whose lock files are equal.
//!
//! Set-up may copy or compile the source. So a task gets only an environment that was built at its base or before it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gvg_base::{Digest, Problem, Result, re};
use gvg_lang::paths::file_name;
use gvg_sandbox::{Environment, Exit, Isolation, Network, Script};

use super::commands::{Commands, words};
use super::files::{self, File};
use super::fix::Fix;
use super::history::History;
use super::roles::{Role, Roles};
use super::{EditTask, failures, runners, toolchain};

const SET_UP_LIMIT: Duration = Duration::from_secs(3600);

/// The digest of the files of `commit` that say what set-up installs.
pub fn lock_files(history: &History, commit: &str, commands: &Commands) -> Result<Digest> {
    let named = Vec::from_iter(commands.setup.iter().flat_map(|it| words(it)).map(|it| it.trim_start_matches("./")));
    let roles = Roles::default();
    let mut entries = history.entries(commit)?;
    entries.retain(|(path, _)| {
        let is_own = || roles.of(path) != Role::Test || runners::is_module(path);
        named.contains(&path.as_str()) || (runners::names_dependencies(path) && is_own())
    });
    // A release changes only the project's own version.
    for (path, content) in entries.iter_mut().filter(|(path, _)| re!(r"^[^/]*\.(?:json|toml)$").is_match(path)) {
        if let Some(text) = history.file(commit, path)?.as_ref().and_then(File::text) {
            *content = re!(r#"(?m)^(?:  "version": |version = )".*"#).replace(text, "").into_owned();
        }
    }
    Ok(Digest::of(&entries))
}

/// All that the task's environment depends on.
pub fn key(task: &EditTask) -> Digest {
    Digest::of(&(&task.set_up_at, &task.commands.setup, &task.commands.image, toolchain::mounts(&task.commands)))
}

/// The task's environment and its folder in the cache. `None` if it has no set-up.
pub fn require(task: &EditTask, history: &History, isolation: &Isolation) -> Result<Option<(Environment, PathBuf)>> {
    let Some(setup) = &task.commands.setup else { return Ok(None) };
    let cache = &history.checkouts.cache;
    let key = key(task);
    let _lock = cache.lock(&key);
    let folder = cache.environments().join(key.as_str());
    if let Some(environment) = Environment::open(&folder) {
        return Ok(Some((environment, folder)));
    }
    let workspace = isolation.workspace(&history.checkout(&task.set_up_at)?.path, None)?;
    let env = [("COMMIT_DATE".to_owned(), history.date(&task.set_up_at)?)].into();
    let script = Script { network: Network::Registries, env, ..Script::new(setup, SET_UP_LIMIT) };
    let finished = workspace.run_blocking(&script)?;
    let ending = match finished.exit {
        Exit::Code(0) => return Ok(Some((workspace.save_environment(&folder)?, folder))),
        Exit::Code(code) => format!("ended with status {code}"),
        Exit::TimedOut => format!("did not end in {} s", SET_UP_LIMIT.as_secs()),
    };
    let cause = format!("the set-up at {} {ending}:\n{}", &task.set_up_at[..8], failures::last_lines(&finished.output));
    Err(Problem::new(
        cause,
        "correct the set-up command, or install or mount what it lacks; `gvg sandbox --setup` tries one",
    ))
}

/// A file in the environment's `folder` that gives the fix away, as a later release of the same package does.
pub fn copy_of_fix(folder: &Path, fix: &Fix) -> Option<String> {
    let fixed =
        Vec::from_iter(fix.changed_code().map(|(path, file)| (file_name(path), file, fix.distinct_lines(path))));
    files::list(folder).find(|path| {
        let mut namesakes = fixed.iter().filter(|(name, _, added)| *name == file_name(path) && !added.is_empty());
        namesakes.any(|(_, file, added)| {
            let text = gvg_base::text::read(&folder.join(path)).unwrap_or_default();
            let lines = BTreeSet::from_iter(text.lines().map(str::trim));
            let own = BTreeSet::from_iter(file.text().unwrap_or_default().lines().map(str::trim));
            added.iter().all(|line| lines.contains(line)) && 2 * own.intersection(&lines).count() > own.len()
        })
    })
}
