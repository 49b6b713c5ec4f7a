//! `go test`, and the events that it prints with `-json`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::{Case, Proposal, Runner, TestOutcome, Toolchain, folder_from};

pub const RUNNER: Runner = Runner {
    name: "go",
    propose,
    dependencies: r"(?:^|/)go\.(?:mod|sum|work|work\.sum)$",
    configuration: "^vendor/",
    read,
};

pub const TOOLCHAIN: Toolchain =
    Toolchain { programs: &["go"], locate: || folder_from("go", &["env", "GOROOT"]), variables: &[] };

/// Stands for a package that does not build, or fails outside its tests.
const PACKAGE: &str = "(package)";

fn propose(tree: &Path) -> Option<Proposal> {
    tree.join("go.mod").is_file().then(|| Proposal {
        // Building the tests once spares every later run the standard library and the dependencies.
        setup: Some("go mod download && (go test -vet=off -exec=true ./... || true)".into()),
        // A newer vet finds fault with older commits.
        test: "go test -json -vet=off -count=1 ./... > {report}".into(),
        takes_files: false,
        hint: "go test -vet=off ./...".into(),
    })
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    /// The package whose build has printed this, as in `a/b [a/b.test]`.
    import_path: String,
    test: Option<String>,
    output: String,
}

fn read(report: &str) -> Vec<Case> {
    let mut cases = BTreeMap::new();
    let events = report.lines().filter_map(|line| serde_json::from_str::<Event>(line).ok());
    for event in events.filter(|event| !event.action.is_empty()) {
        let built = event.import_path.split(' ').next().unwrap_or_default();
        let suite = if event.package.is_empty() { built.to_owned() } else { event.package };
        // A test that never reports its end has crashed.
        let (outcome, message) =
            cases.entry((suite, event.test.unwrap_or(PACKAGE.into()))).or_insert((TestOutcome::Failed, String::new()));
        match event.action.as_str() {
            "pass" => *outcome = TestOutcome::Passed,
            "fail" => *outcome = TestOutcome::Failed,
            "skip" => *outcome = TestOutcome::Skipped,
            _ if event.output.trim_start().starts_with("=== ") || event.output.trim_start().starts_with("--- ") => {}
            _ => *message += &event.output,
        }
    }
    let cases = cases.into_iter().map(|((suite, name), (outcome, message))| Case { suite, name, outcome, message });
    cases.filter(|case| case.name != PACKAGE || case.outcome == TestOutcome::Failed).collect()
}
