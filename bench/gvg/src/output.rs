//! Data goes to stdout and messages to stderr. Neither panics on a closed pipe, as `println!` does.

use std::fmt::Display;
use std::io::{self, BufRead, Write};

use gvg_driver::Redactor;

/// Writes `text` to stdout, ending in one newline. A reader that has left is no error, so a check still fails
/// behind `| head`.
pub fn data(text: impl Display) -> io::Result<()> {
    match writeln!(io::stdout().lock(), "{}", text.to_string().trim_end_matches('\n')) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Whether stdout is a terminal that shows colour, unless `NO_COLOR` or `CLICOLOR_FORCE` says otherwise.
pub fn has_colour() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

pub fn json(value: &impl serde::Serialize) -> io::Result<()> {
    data(serde_json::to_string_pretty(value)?)
}

/// A message may end up in a public log, so it names the home folder `~`.
pub fn note(message: impl Display) {
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(io::stderr().lock(), "{}", sanitize(Redactor::of_home().text(&message.to_string())));
}

/// Whether the user says yes. `None` if there is nobody to answer.
pub fn confirm(question: &str) -> io::Result<Option<bool>> {
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    let is_answered = io::stdin().lock().read_line(&mut answer)? > 0;
    Ok(is_answered.then(|| ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())))
}

/// Escapes the control characters in text that may quote users' files.
pub fn sanitize(text: impl Display) -> String {
    text.to_string().split('\n').map(gvg_base::escape::plain).collect::<Vec<_>>().join("\n")
}

/// `1 run`, `2,000 runs`. Unlike [`gvg_base::count`], it groups the digits.
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(number), if number == 1 { "" } else { "s" })
}
