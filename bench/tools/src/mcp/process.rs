//! A server that is a program.

use std::io;
use std::process::{ExitStatus, Stdio};

use gvg_sandbox::{GRACE, Tail};
use tokio::io::AsyncWrite;
use tokio::process::{Child, ChildStdout, Command};

/// Dropping it kills the server.
pub(super) enum Process {
    /// `gvg mcp` ends when its stdin closes, and leaves nothing behind, so a run is spared the supervisor's cost.
    Own(Child),
    Supervised(gvg_sandbox::Process),
}

/// A server that has just been started.
pub(super) struct StartedServer {
    pub process: Process,
    pub pipes: (ChildStdout, Box<dyn AsyncWrite + Send + Unpin>),
    pub stderr: Tail,
}

impl StartedServer {
    /// In a process group of its own, Ctrl-C lets its session finish.
    pub fn own(mut command: Command) -> io::Result<Self> {
        let (stderr, pipe) = Tail::of_pipe()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(pipe).process_group(0);
        let mut child = command.kill_on_drop(true).spawn()?;
        let (output, input) = child.stdout.take().zip(child.stdin.take()).expect("both are piped");
        Ok(Self { process: Process::Own(child), pipes: (output, Box::new(input)), stderr })
    }

    pub fn supervised(mut command: gvg_sandbox::Command) -> io::Result<Self> {
        let (stderr, pipe) = Tail::of_pipe()?;
        command.stderr(pipe);
        let (process, (output, input)) = command.spawn_piped()?;
        Ok(Self { process: Process::Supervised(process), pipes: (output, Box::new(input)), stderr })
    }
}

impl Process {
    /// Gives it a moment to end by itself, and then kills it. An error says why it never started.
    pub async fn finish(self) -> io::Result<Option<ExitStatus>> {
        match self {
            Self::Own(mut child) => tokio::time::timeout(GRACE, child.wait()).await.ok().transpose(),
            Self::Supervised(process) => process.finish().await,
        }
    }
}

/// `cause`, followed by the end of the server's stderr.
pub async fn with_last_words(cause: String, stderr: Tail) -> String {
    match tokio::task::spawn_blocking(move || stderr.text()).await.unwrap_or_default().as_str() {
        "" => cause,
        words => format!("{cause}; its standard error ends:\n{words}"),
    }
}
