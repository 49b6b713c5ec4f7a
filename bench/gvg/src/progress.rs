//! A batch's progress on stderr. Where that is no terminal, only failures and a sequential design's steps are shown.

use std::time::Duration;

use gvg_driver::{Batch, Observer, Spend, Summary};
use gvg_report::Unit;
use gvg_study::{Measure, Plan, Record, Run};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use crate::output;

const TICK: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
    money: Unit,
}

impl Progress {
    pub fn new(plan: &Plan, runs: u64) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} runs  {msg}{prefix}  {eta} left");
        let bar = ProgressBar::new(runs).with_style(style.expect("the template is valid")).with_message("0 tokenEquiv");
        bar.enable_steady_tick(TICK);
        Self { bar, money: Unit::of_money(plan) }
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
        self.bar.suspend(work)
    }

    /// Starts the bar again for `batch`, after the batches that `earlier` sums up. `shown` remembers which steps of a
    /// sequential design have had their line.
    pub fn start_step(&self, plan: &Plan, batch: &Batch, earlier: &Summary, shown: &mut Vec<usize>) {
        let lines = batch.sequence.iter().flat_map(|sequence| gvg_report::sequence_progress(plan, sequence, shown));
        lines.for_each(|line| self.note(&line));
        self.bar.set_prefix(if earlier.finished > 0 {
            format!(" after {}", spent(earlier.spent, self.money))
        } else {
            String::new()
        });
        self.bar.set_length(batch.pending().count() as u64);
        self.bar.reset();
    }

    pub fn finish(self) {
        self.bar.finish_and_clear();
    }
}

impl Observer for Progress {
    fn recorded(&self, last: &Record, summary: &Summary) {
        if let Some(failure) = last.failure() {
            let Record { question, arm, attempt, .. } = last;
            let ended = if last.was_stopped() { "was stopped" } else { "failed" };
            self.note(&format!("{question}, {arm}, attempt {attempt} {ended}: {}", failure.message));
        }
        self.bar.set_position(summary.finished + summary.failed);
        self.bar.set_message(spent(summary.spent, self.money));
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
        self.bar.set_message(format!("embedding {repo}: {done} of {all} fragments"));
    }
}

/// The spend as text: tokenEquiv, and any money and premium requests.
pub fn spent(spend: Spend, money: Unit) -> String {
    let any = |measure| Some(spend.get(measure)).filter(|&amount| amount > 0.0);
    let parts = [
        Some(format!("{} tokenEquiv", HumanCount(spend.get(Measure::TokenEquiv).round() as u64))),
        any(Measure::Money).map(|amount| money.amount(amount)),
        any(Measure::PremiumRequests).map(|amount| format!("{amount:.2} premium requests")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}
