//! Calling the user's own `git`, so that their credentials and mirrors work.

use std::process::Command;

pub fn command(arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    // Inside a git hook these point at the repository that runs the hook.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"] {
        git.env_remove(variable);
    }
    git.env("GIT_NO_LAZY_FETCH", "1").env("LC_ALL", "C").arg("--no-replace-objects").args(arguments);
    git
}

/// What git printed, or what it said went wrong.
pub fn output(git: &mut Command) -> Result<Vec<u8>, String> {
    let output = git.output().map_err(|error| format!("git must be installed ({error})"))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(String::from_utf8_lossy(&output.stderr).split_whitespace().collect::<Vec<_>>().join(" "))
}
