//! A server's indexing command.

use std::io::{self, Read, Seek};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::Redactor;

const LAST_LINES: usize = 12;

/// How long `command` took, or why it failed.
pub(super) fn run(mut command: Command, redactor: &Redactor) -> Result<Duration, String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let mut attempt = || -> io::Result<_> {
        // A pipe would stay open for as long as a daemon that the command leaves behind.
        let mut log = tempfile::tempfile()?;
        let started = Instant::now();
        let status = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?).status()?;
        let (time, mut output) = (started.elapsed(), Vec::new());
        if status.success() {
            return Ok(Ok(time));
        }
        log.rewind()?;
        log.read_to_end(&mut output)?;
        Ok(Err(format!("failed ({status}){}", last_words(&redactor.text(&String::from_utf8_lossy(&output))))))
    };
    attempt().unwrap_or_else(|error| Err(redactor.text(&format!("cannot be started: `{program}`: {error}"))))
}

fn last_words(output: &str) -> String {
    let lines = Vec::from_iter(output.split(['\n', '\r']).filter(|line| !line.trim().is_empty()));
    match &lines[lines.len().saturating_sub(LAST_LINES)..] {
        [] => String::new(),
        last => format!("; its output ends:\n{}", last.join("\n")),
    }
}
