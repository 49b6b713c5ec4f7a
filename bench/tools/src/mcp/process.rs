//! A server that is a program, with all the processes that it starts.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::watch;
use tokio::time::timeout;

/// How long a server that is ending may take to do so.
pub(super) const GRACE: Duration = Duration::from_secs(2);
const STDERR_BYTES: usize = 2000;

/// Dropping it kills its whole process group: `npx` or a script only starts the real server.
pub(super) struct Process {
    child: Child,
    group: Option<Pid>,
    pub stderr: Stderr,
}

impl Process {
    /// In a group of its own, Ctrl-C also lets its session finish.
    pub fn spawn(mut command: Command) -> io::Result<(Self, (ChildStdout, ChildStdin))> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        let mut child = command.kill_on_drop(true).spawn()?;
        let (Some(input), Some(output), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        let group = child.id().map(|id| Pid::from_raw(id.cast_signed()));
        Ok((Self { child, group, stderr: Stderr::follow(errors) }, (output, input)))
    }

    /// Gives it a moment to end by itself, and then ends what is left of it.
    pub async fn end(mut self) -> Option<ExitStatus> {
        timeout(GRACE, self.child.wait()).await.ok()?.ok()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // This fails only if all have ended.
        let _ = self.group.map(|group| killpg(group, Signal::SIGKILL));
    }
}

/// The end of a server's standard error. All of it is read, since a full pipe would stall the server.
#[derive(Clone)]
pub(super) struct Stderr(watch::Receiver<Vec<u8>>);

impl Stderr {
    fn follow(mut pipe: ChildStderr) -> Self {
        let (sender, receiver) = watch::channel(Vec::new());
        tokio::spawn(async move {
            let mut chunk = [0; 8192];
            while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
                sender.send_modify(|tail| {
                    tail.extend(&chunk[..length]);
                    tail.drain(..tail.len().saturating_sub(STDERR_BYTES));
                });
            }
        });
        Self(receiver)
    }

    /// `cause`, followed by the server's last words.
    pub async fn explain(&self, cause: String) -> String {
        let mut tail = self.0.clone();
        let _ = timeout(GRACE, async { while tail.changed().await.is_ok() {} }).await;
        let tail = tail.borrow();
        // Half a word may be half a secret, which nobody could recognise and hide.
        let cut =
            if tail.len() < STDERR_BYTES { 0 } else { tail.iter().take_while(|it| it.is_ascii_graphic()).count() };
        match String::from_utf8_lossy(&tail[cut..]).trim() {
            "" => cause,
            words => format!("{cause}; its standard error ends:\n{words}"),
        }
    }
}
