//! Studies whose agent is a CLI.

mod claude;
mod codex;
mod copilot;
mod editing;
mod fake_cli;
mod gemini;
pub mod namespace;
mod opencode;
pub mod recipes;
mod relay;
#[cfg(target_os = "linux")]
mod sandboxed;
mod saved_logs;
mod scenarios;

use std::time::Duration;

use serde_json::Value;

use crate::context::{Context, Output};
use crate::studies::PLAN;

/// The sample's first question, put once to a model that has these `settings`.
pub fn study_of(settings: &str) -> Context {
    let context = Context::with_sample();
    context.shorten_sample(1);
    context.edit(PLAN, "name = \"scripted\"\nagent = \"scripted\"", &format!("name = 'mock'\n{settings}"));
    context.edit(PLAN, "[limits]", "[limits]\nattempts = 1");
    context
}

/// Takes files that a test has added to the sample into its pin.
pub fn pin_again(context: &Context) {
    context.gvg(&["repo", "add", "./sample", "--replace"]).ok();
}

/// The last record of `arm`.
#[track_caller]
pub fn record_of(context: &Context, arm: &str) -> Value {
    context.records("sample").into_iter().rfind(|record| record["arm"] == arm).expect("the arm has a record")
}

/// Asserts that `secret` is in nothing that a batch wrote or printed.
#[track_caller]
pub fn assert_absent(context: &Context, output: &Output, secret: &str) {
    let mut written = context.files("results");
    written.extend(context.files("analysis"));
    written.insert("the output".into(), format!("{}{}", output.stdout, output.stderr).into_bytes());
    for (name, content) in written {
        assert!(!String::from_utf8_lossy(&content).contains(secret), "`{secret}` is in {name}");
    }
}

#[track_caller]
pub fn eventually(what: &str, has_happened: impl Fn() -> bool) {
    let waits = (0..24_000).take_while(|_| !has_happened());
    waits.for_each(|_| std::thread::sleep(Duration::from_millis(5)));
    assert!(has_happened(), "in vain did the test wait until {what}");
}
