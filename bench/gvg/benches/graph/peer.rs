//! The same measurements of codegraph, the peer that installs from a registry.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::process::{self, Cost};
use crate::subject::Subject;
use crate::table::Table;

/// This changes the subject, and so comes last. The slow measurements are taken once.
pub fn measure(program: &Path, subject: &Subject, runs: usize, ours: Cost, table: &mut Table) -> Result<()> {
    let home = subject.scratch("home");
    fs::create_dir(&home)?;
    let codegraph = |arguments: &[&str]| {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(subject.root()).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default()).env("HOME", &home);
        process::run(command.envs([("CODEGRAPH_TELEMETRY", "0"), ("DO_NOT_TRACK", "1"), ("CODEGRAPH_NO_DAEMON", "1")]))
    };
    const COLD: &str = "codegraph: cold index; ÷ gvg";
    if codegraph(&["version"]).is_err() {
        table.add(COLD, "not installed".into());
        return Ok(());
    }
    // It is not charged for code that gvg leaves out.
    subject.third_party.iter().try_for_each(fs::remove_dir_all)?;

    let cold = codegraph(&["init"])?;
    table.add(COLD, format!("{:.1} s; {:.1}", cold.seconds, cold.seconds / ours.seconds));
    table.add("codegraph: peak memory", format!("{:.0} MB", cold.peak_megabytes));
    let size = process::megabytes_in(&subject.root().join(".codegraph"))?;
    table.add("codegraph: index on disk", format!("{size:.0} MB"));
    subject.edit()?;
    table.add("codegraph: re-index after a one-file edit", format!("{:.1} s", codegraph(&["sync"])?.seconds));
    let first = process::median_of(runs, || codegraph(&["callers", &subject.called]))?;
    table.add("codegraph: new process to first answer", format!("{:.0} ms", first.seconds * 1e3));
    Ok(())
}
