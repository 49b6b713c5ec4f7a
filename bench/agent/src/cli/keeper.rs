//! The process that stands between the driver and a CLI, and outlives both.
//!
//! The driver holds the other end of its stdin. However the driver dies, that pipe closes, and the keeper ends the
//! CLI with all that it started.

use std::fs::File;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::time::Duration;

use nix::sys::signal::{Signal, kill, killpg};
use nix::sys::wait::waitpid;
use nix::unistd::Pid;
use tokio::io::AsyncReadExt;
use tokio::process::Command;
use tokio::signal::unix::{SignalKind, signal};

use super::scratch;

/// Runs `program` with the question in `folder` as its stdin, and gives its exit code. A byte on stdin ends it early.
/// So does the end of stdin, and then nobody is left to remove `folder` but the keeper.
pub async fn keep(folder: &Path, program: &str, args: &[String]) -> io::Result<i32> {
    // Processes that leave the group and lose their parent become ours, rather than init's.
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true)?;
    let mut terminate = signal(SignalKind::terminate())?;
    let question = File::open(folder.join(scratch::QUESTION))?;
    let mut child = Command::new(program).args(args).stdin(question).process_group(0).spawn()?;
    let group = Pid::from_raw(child.id().and_then(|id| id.try_into().ok()).ok_or(io::ErrorKind::NotFound)?);

    let mut lifeline = tokio::io::stdin();
    let is_abandoned = tokio::select! {
        _ = child.wait() => false,
        _ = terminate.recv() => false,
        word = lifeline.read_u8() => word.is_err(),
    };
    // It fails if the group is empty already.
    let _ = killpg(group, Signal::SIGKILL);
    let status = child.wait().await?;
    end_orphans();
    if is_abandoned {
        scratch::remove(folder)?;
    }
    Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1))
}

/// Ends our children. Theirs then become ours, and go in the next round.
fn end_orphans() {
    // One that cannot be signalled, as after `sudo`, must not hold the session up.
    let end = |orphan: &Pid| kill(*orphan, Signal::SIGKILL).and_then(|()| waitpid(*orphan, None)).is_ok();
    while children().into_iter().filter(end).count() > 0 {
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Empty where there is no `/proc`.
fn children() -> Vec<Pid> {
    let child = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let parent: u32 = stat.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?;
        (parent == std::process::id()).then_some(Pid::from_raw(id))
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
}
