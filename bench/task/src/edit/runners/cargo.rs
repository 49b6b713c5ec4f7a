//! `cargo test`, and what it and libtest print.

use std::path::Path;

use gvg_base::re;

use super::{Case, Proposal, Runner, TestOutcome, Toolchain, folder_from};

pub const RUNNER: Runner = Runner {
    name: "cargo",
    propose,
    dependencies: r"(?:^|/)(?:Cargo\.(?:toml|lock)|rust-toolchain(?:\.toml)?)$",
    // A `build.rs` below `src` is a module like any other.
    configuration: r"(?:^|/)(?:\.cargo/|\.config/nextest\.toml$)|^target/|^(?:(?:[^/]{1,2}|[^/]{4,}|lib)/)*build\.rs$",
    read,
};

pub const TOOLCHAIN: Toolchain = Toolchain {
    programs: &["rustc", "cargo"],
    locate: || folder_from("rustc", &["--print", "sysroot"]),
    variables: &[("CARGO_INCREMENTAL", "0"), ("CARGO_PROFILE_DEV_DEBUG", "0")],
};

/// Documentation tests are left out: they are named by their lines, and cannot be told from the source.
fn propose(tree: &Path) -> Option<Proposal> {
    tree.join("Cargo.toml").is_file().then(|| Proposal {
        setup: Some("cargo fetch && (cargo test --workspace --tests --no-run || true)".into()),
        test: "cargo test --offline --workspace --tests --no-fail-fast > {report} 2>&1".into(),
        takes_files: false,
        hint: "cargo test --offline --workspace --tests".into(),
    })
}

fn read(report: &str) -> Vec<Case> {
    let mut cases = Vec::<Case>::new();
    let mut suite = None;
    // The case whose output is being printed.
    let mut speaking = None;
    for line in report.lines() {
        if let Some(found) = re!(r"^\s+Running (?:unittests )?(\S+) \(.*?([^/]+)-[0-9a-f]+\)$").captures(line) {
            suite = Some(format!("{}:{}", &found[2], &found[1]));
        } else if line.trim_start().starts_with("Doc-tests ") {
            suite = None;
        }
        let Some(suite) = &suite else { continue };
        let case = |name: &str, outcome, message: &str| Case {
            suite: suite.clone(),
            name: name.into(),
            outcome,
            message: message.into(),
        };
        if line == "failures:" || line.starts_with("test result: ") {
            speaking = None;
        } else if let Some(found) = re!(r"^---- (.+) stdout ----$").captures(line) {
            speaking = cases.iter().rposition(|case| case.name == found[1]);
        } else if let Some(at) = speaking {
            cases[at].message.extend([line, "\n"]);
        } else if let Some(found) = re!(r"^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b").captures(line)
        {
            let outcome = match &found[2] {
                "ok" => TestOutcome::Passed,
                "FAILED" => TestOutcome::Failed,
                _ => TestOutcome::Skipped,
            };
            cases.push(case(&found[1], outcome, ""));
        } else if let Some(found) = re!(r"process didn't exit successfully: .*\((signal.*)\)").captures(line) {
            cases.push(case("(crash)", TestOutcome::Failed, &found[1]));
        }
    }
    cases
}
