//! A server's indexing command.

use std::collections::BTreeSet;
use std::io;
use std::time::{Duration, Instant};

use gvg_base::{Place, Problem, Result, re};
use gvg_sandbox::{Input, Job, Launcher, Tail};
use gvg_task::Task;

use crate::Redactor;

const LAST_LINES: usize = 12;
const FIX_COMMAND: &str = "fix the `index` command; it gets only PATH, an empty HOME and the server's `env`";
const FIX_SET_UP: &str = "fix that, or give the server an `index` command of your own; the recipe's command gets only \
    PATH, an empty HOME and the server's `env`";
const ALLOW_MORE: &str = "if it needs longer, raise the server's `index_seconds`; if it stays on to watch or serve, \
                          make it exit once the index is ready";

/// The languages that a server must index: the `main` ones, and any other that one of the `questions` is about.
pub(super) fn languages(main: &[&'static str], questions: &[&dyn Task]) -> Vec<&'static str> {
    let keys = String::from_iter(questions.iter().map(|question| question.key().to_string()));
    let files = re!(r"(\w\.\w+):\d").captures_iter(&keys).map(|place| place.extract::<1>().1);
    let asked = BTreeSet::from_iter(files.flat_map(|file| gvg_lang::main_languages(file.into_iter())));
    main.iter().copied().chain(asked.into_iter().filter(|language| !main.contains(language))).collect()
}

/// An arm's indexing commands on one repository.
#[derive(Clone, Default)]
pub(crate) struct Indexers {
    pub(super) repo: String,
    /// Each with its server's name and place in the plan.
    pub(super) commands: Vec<(String, Place, Indexer)>,
}

impl Indexers {
    /// Returns how long they took, if there are any.
    pub fn run(&self, launcher: &Launcher, redactor: &Redactor) -> Result<Option<Duration>> {
        let mut time = None;
        for (name, place, indexer) in &self.commands {
            *time.get_or_insert(Duration::ZERO) += indexer.run(launcher, redactor).map_err(|fault| {
                let cause = format!("on `{}`, the indexing command of server `{name}` {}", self.repo, fault.cause);
                place.problem(cause, fault.remedy)
            })?;
        }
        Ok(time)
    }
}

#[derive(Clone)]
pub(super) struct Indexer {
    pub job: Job,
    pub limit: Duration,
    pub is_of_recipe: bool,
}

impl Indexer {
    /// Returns how long the command took. A problem's cause has no subject ("failed ..."), since the caller adds that.
    fn run(&self, launcher: &Launcher, redactor: &Redactor) -> Result<Duration> {
        let started = Instant::now();
        let fix = if self.is_of_recipe { FIX_SET_UP } else { FIX_COMMAND };
        let attempt = || -> io::Result<_> {
            let (output, pipe) = Tail::of_pipe()?;
            let mut command = launcher.command(&self.job, Input::Empty)?;
            command.stdout(pipe.try_clone()?).stderr(pipe);
            Ok((command.run(Some(self.limit))?, output))
        };
        let (status, output) = attempt().map_err(|error| {
            Problem::new(redactor.text(&format!("cannot be started: `{}`: {error}", self.job.program.display())), fix)
        })?;
        let (cause, remedy) = match status {
            Some(status) if status.success() => return Ok(started.elapsed()),
            Some(status) => (format!("failed ({status})"), fix),
            None => (format!("was stopped at its limit of {} s", self.limit.as_secs()), ALLOW_MORE),
        };
        Err(Problem::new(cause + &output_tail(&redactor.text(&output.text())), remedy))
    }
}

fn output_tail(output: &str) -> String {
    let lines = Vec::from_iter(output.split(['\n', '\r']).filter(|line| !line.trim().is_empty()));
    match &lines[lines.len().saturating_sub(LAST_LINES)..] {
        [] => String::new(),
        last => format!("; its output ends:\n{}", last.join("\n")),
    }
}
