//! `gvg grade`, for a patch.

use std::io::{IsTerminal, Read};
use std::process::ExitCode;

use gvg_base::{Problem, count};
use gvg_sandbox::Diff;
use gvg_study::Study;
use gvg_task::Grade;
use gvg_task::edit::{EditTask, TestEnding, TestRun};

use super::proving::some_of;
use crate::output::{self, sanitize};
use crate::progress::Progress;

const MAX_MIB: u64 = 64;

pub fn run(study: &Study, task: &EditTask, json: bool) -> anyhow::Result<ExitCode> {
    if std::io::stdin().is_terminal() {
        output::note("paste the patch, then press Ctrl-D");
    }
    let mut patch = Vec::new();
    if std::io::stdin().take((MAX_MIB << 20) + 1).read_to_end(&mut patch)? as u64 > MAX_MIB << 20 {
        return Err(Problem::new(
            format!("the patch is larger than {MAX_MIB} MiB"),
            "leave out what was built or installed",
        )
        .into());
    }
    if patch.trim_ascii().is_empty() {
        output::note("the patch on stdin is empty, so this tests the code as it is");
    }
    output::note(&task.commands);
    let waiting = Progress::spinner(format!("testing {}", task.id));
    let prepared = task.prepare(&study.checkouts()?)?;
    let tested = prepared.test(&prepared.start.path, &Diff::Patch(patch))?;
    drop(waiting);
    if !tested.discarded.is_empty() {
        output::note(format_args!("changes to tests and configuration do not count: {}", some_of(&tested.discarded)));
    }
    tested.explanation.iter().for_each(output::note);
    let grade = task.grade(&tested.run);
    if json { output::json(&grade) } else { output::data(sanitize(reasoning(task, &tested.run, &grade))) }?;
    Ok(ExitCode::from(u8::from(!grade.correct)))
}

fn reasoning(task: &EditTask, run: &TestRun, grade: &Grade) -> String {
    let is_faulted = |test: &&String| grade.faults.iter().any(|fault| fault.fact.as_ref() == Some(test));
    let passing =
        Vec::from_iter(task.fail_to_pass.iter().filter(|test| run.ending == TestEnding::Finished && !is_faulted(test)));
    let mut lines = Vec::from_iter(passing.iter().map(|test| format!("passes: {test}")));
    lines.extend(grade.faults.iter().map(ToString::to_string));
    let verdict = if grade.correct { "resolved" } else { "not resolved" };
    lines.push(format!("{verdict}: {} of {} fixed", passing.len(), count(task.fail_to_pass.len(), "failing test")));
    lines.join("\n")
}
