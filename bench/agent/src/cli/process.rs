//! A CLI as a process: found, started under its keeper, and stopped.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, SystemTime};

use tokio::io::AsyncWriteExt;
use tokio::process::{Child, ChildStdin, Command};

use super::adapter::Adapter;
use super::scratch::{self, Scratch};
use super::settings::Whereabouts;

/// Copilot unpacks itself at its first start.
const VERSION_PATIENCE: Duration = Duration::from_secs(180);

#[derive(Debug, thiserror::Error)]
pub enum ProgramError {
    #[error("the program `{}` is not installed", .0.display())]
    Missing(PathBuf),
    #[error("its CLI needs the program `{0}`, which is not in PATH")]
    Prerequisite(&'static str),
    #[error("`{program} --version` names no version: {cause}")]
    Version { program: &'static str, cause: String },
}

/// An installed CLI.
pub struct Program {
    pub(super) adapter: &'static dyn Adapter,
    path: PathBuf,
    cache: PathBuf,
    identity: Option<(PathBuf, SystemTime)>,
}

/// Dropping it ends the CLI too.
pub(super) struct Running {
    keeper: Child,
    lifeline: ChildStdin,
}

impl Program {
    pub fn find(whereabouts: Whereabouts) -> Result<Self, ProgramError> {
        let adapter = super::adapter_of(whereabouts.product);
        let name = whereabouts.program.unwrap_or_else(|| adapter.package().program.into());
        let path = locate(&name).ok_or(ProgramError::Missing(name))?;
        if let Some(other) = adapter.prerequisite().filter(|other| locate(Path::new(other)).is_none()) {
            return Err(ProgramError::Prerequisite(other));
        }
        Ok(Self { adapter, identity: identity(&path), path, cache: whereabouts.cache })
    }

    /// The number that it prints for `--version`.
    pub async fn version(&self) -> Result<String, ProgramError> {
        let fault = |cause: String| ProgramError::Version { program: self.adapter.package().program, cause };
        let scratch = Scratch::new().map_err(|cause| fault(cause.to_string()))?;
        let mut command = Command::new(&self.path);
        self.isolate(&mut command, &scratch);
        let output = command.arg("--version").stdin(Stdio::null()).kill_on_drop(true).output();
        let output = tokio::time::timeout(VERSION_PATIENCE, output).await.map_err(|_| fault("it hangs".into()))?;
        let output = output.map_err(|cause| fault(cause.to_string()))?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let words = printed.split_whitespace().map(|word| word.trim_start_matches('v').trim_end_matches('.'));
        let mut numbers =
            words.filter(|word| word.starts_with(|letter: char| letter.is_ascii_digit()) && word.contains('.'));
        let version = numbers.next().filter(|_| output.status.success()).map(String::from);
        version.ok_or_else(|| fault(last_words(output.status, &String::from_utf8_lossy(&output.stderr))))
    }

    /// Its records would name a version that did not run.
    pub(super) fn was_replaced(&self) -> bool {
        identity(&self.path) != self.identity
    }

    /// Starts it under `gvg keep`, with its output going to files in `scratch`.
    pub(super) fn start<'a>(
        &self,
        gvg: &Path,
        scratch: &Scratch,
        args: impl IntoIterator<Item = &'a String>,
        env: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> io::Result<Running> {
        let mut command = Command::new(gvg);
        self.isolate(&mut command, scratch);
        command.arg("keep").arg(scratch.folder()).arg("--").arg(&self.path).args(args).envs(env);
        command
            .stdout(File::create(scratch.path(scratch::STDOUT))?)
            .stderr(File::create(scratch.path(scratch::STDERR))?);
        // In the driver's group, the keeper would die with it.
        let mut keeper = command.stdin(Stdio::piped()).process_group(0).spawn()?;
        let lifeline = keeper.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Running { keeper, lifeline })
    }

    /// `PATH` alone is inherited: most CLIs are scripts that look for `node` there.
    fn isolate(&self, command: &mut Command, scratch: &Scratch) {
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", scratch.path(scratch::HOME)).env("TMPDIR", scratch.path(scratch::TEMPORARY));
        command.envs(self.adapter.cache_variables(&self.cache)).current_dir(scratch.path(scratch::TREE));
    }
}

impl Running {
    /// When it returns, no process of the session is left.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.keeper.wait().await
    }

    pub async fn stop(&mut self) -> io::Result<ExitStatus> {
        // It fails if the keeper has just ended by itself.
        let _ = self.lifeline.write_all(b".").await;
        self.wait().await
    }
}

/// A bare name is looked for in `PATH`.
fn locate(name: &Path) -> Option<PathBuf> {
    let folders = match name.components().count() {
        1 => std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect(),
        _ => vec![PathBuf::new()],
    };
    let runs =
        |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
    folders.iter().filter_map(|folder| std::path::absolute(folder.join(name)).ok()).find(runs)
}

fn identity(path: &Path) -> Option<(PathBuf, SystemTime)> {
    Some((path.canonicalize().ok()?, fs::metadata(path).ok()?.modified().ok()?))
}

/// How a process ended, with the end of its stderr.
pub(super) fn last_words(status: ExitStatus, stderr: &str) -> String {
    let is_telling = |line: &&str| !line.is_empty() && !line.starts_with("at ");
    let lines: Vec<&str> = stderr.lines().map(str::trim).filter(is_telling).collect();
    match &lines[lines.len().saturating_sub(4)..] {
        [] => format!("it ended with {status}"),
        last => format!("it ended with {status}, saying: {}", last.join(" ")),
    }
}
