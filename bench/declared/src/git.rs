//! Asking the user's git about one repository.

use std::path::Path;

use gvg_study::{Problem, Result};

pub fn run(root: &Path, arguments: &[&str]) -> Result<String> {
    let mut git = gvg_study::git::command(arguments);
    // During `git commit --all` this names the index that is about to be committed.
    git.envs(std::env::var_os("GIT_INDEX_FILE").map(|index| ("GIT_INDEX_FILE", index))).current_dir(root);
    let failure = |said| Problem::new(format!("git failed: {said}"), "this needs a git repository").in_file(root);
    Ok(String::from_utf8_lossy(&gvg_study::git::output(&mut git).map_err(failure)?).into_owned())
}

/// What `rev-parse` says, which also fails plainly outside a repository.
pub fn ask(root: &Path, question: &[&str]) -> Result<String> {
    Ok(run(root, &[&["rev-parse"], question].concat())?.trim_end_matches('\n').to_owned())
}

/// For a command that is given `-z`.
pub fn paths(root: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    Ok(run(root, arguments)?.split_terminator('\0').map(String::from).collect())
}
