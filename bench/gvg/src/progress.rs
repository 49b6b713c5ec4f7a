//! A batch's progress on stderr. Where that is no terminal, only failures and a sequential design's steps are shown.

use std::time::Duration;

use gvg_driver::{Batch, Observer, Spend, Summary};
use gvg_study::{Measure, Plan, Record, Run};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use crate::output;

const TICK: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(runs: u64) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} runs  {msg}{prefix}  {eta} left");
        let bar = ProgressBar::new(runs).with_style(style.expect("the template is valid")).with_message("0 tokenEquiv");
        bar.enable_steady_tick(TICK);
        Self(bar)
    }

    /// Shows `message` until the result is dropped.
    pub fn spinner(message: String) -> ProgressBar {
        let spinner = ProgressBar::new_spinner().with_message(message).with_finish(ProgressFinish::AndClear);
        spinner.enable_steady_tick(TICK);
        spinner
    }

    pub fn note(&self, message: &str) {
        self.suspend(|| output::note(message));
    }

    /// Takes the bar off the screen while `work` writes there.
    pub fn suspend<T>(&self, work: impl FnOnce() -> T) -> T {
        self.0.suspend(work)
    }

    /// Starts the bar again for `batch`, after the batches that `earlier` sums up. `shown` remembers which steps of a
    /// sequential design have had their line.
    pub fn start_step(&self, plan: &Plan, batch: &Batch, earlier: &Summary, shown: &mut Vec<usize>) {
        let lines = batch.sequence.iter().flat_map(|sequence| gvg_report::sequence_progress(plan, sequence, shown));
        lines.for_each(|line| self.note(&line));
        self.0.set_prefix(if earlier.finished > 0 {
            format!(" after {}", spent(earlier.spent))
        } else {
            String::new()
        });
        self.0.set_length(batch.pending().count() as u64);
        self.0.reset();
    }

    pub fn finish(self) {
        self.0.finish_and_clear();
    }
}

impl Observer for Progress {
    fn recorded(&self, last: &Record, summary: &Summary) {
        if let Some(failure) = last.failure() {
            let Record { question, arm, attempt, .. } = last;
            let ended = if last.was_stopped() { "was stopped" } else { "failed" };
            self.note(&format!("{question}, {arm}, attempt {attempt} {ended}: {}", failure.message));
        }
        self.0.set_position(summary.finished + summary.failed);
        self.0.set_message(spent(summary.spent));
    }

    fn stopped_arm(&self, last: &Record) {
        let Record { model, arm, repo, .. } = last;
        self.note(&output::sanitize(format_args!(
            "stopping arm {arm} for {model} on {}: its server is not working",
            repo.name
        )));
    }

    fn embedding(&self, run: &Run, done: usize, all: usize) {
        let (arm, repo) = (&run.arm.name, &run.task.repo().name);
        if let Some(model) = run.arm.embeddings().filter(|_| done == 0) {
            self.note(&format!("arm {arm} has {repo} embedded by {}", model.id));
        }
        self.0.set_message(format!("embedding {repo}: {done} of {all} fragments"));
    }
}

/// The spend as text: tokenEquiv, and any money and premium requests.
pub fn spent(spend: Spend) -> String {
    let other =
        |measure, unit| Some(spend.get(measure)).filter(|&amount| amount > 0.0).map(|it| format!(", {it:.2} {unit}"));
    let others = [other(Measure::Money, "in money"), other(Measure::PremiumRequests, "premium requests")];
    format!(
        "{} tokenEquiv{}",
        HumanCount(spend.get(Measure::TokenEquiv).round() as u64),
        others.map(Option::unwrap_or_default).concat()
    )
}
