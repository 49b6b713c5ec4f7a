//! Gradle, which writes JUnit XML.

use std::path::{Path, PathBuf};

use super::{Proposal, Runner, Toolchain, junit, jvm};

pub const RUNNER: Runner = Runner {
    name: "gradle",
    propose,
    dependencies: r"(?x) (?:^|/)(?: [^/]*\.gradle(?:\.kts)? | gradle(?:-wrapper|-daemon-jvm)?\.properties
        | [^/]*\.lockfile | [^/]*\.versions\.toml | versions\.(?:props|lock) )$",
    configuration: r"(?x) (?:^|/)gradlew$ | ^(?: gradle | buildSrc | build-logic )/
        | (?:^|/)(?: \.gradle | test-results | build/(?:classes|generated|resources|tmp) )/",
    read: junit::read,
};

pub const TOOLCHAIN: Toolchain = Toolchain { programs: &["gradle"], locate, variables: &[] };

const BUILD_FILES: [&str; 4] = ["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];

/// Gradle does not say where it lies. A version manager's shim has no `lib/plugins` beside it.
fn locate() -> Option<PathBuf> {
    let program = gvg_sandbox::locate(Path::new("gradle"))?.canonicalize().ok()?;
    Some(program.parent()?.parent()?.to_owned()).filter(|folder| folder.join("lib/plugins").is_dir())
}

fn propose(tree: &Path) -> Option<Proposal> {
    let gradle = jvm::command(tree, "gradle");
    // The configuration cache would keep the user's properties, and the build cache may lie on a server.
    let run = format!("{gradle} -q --no-daemon --no-build-cache -Dorg.gradle.configuration-cache=false");
    let setup = [
        &format!("{run} help"),
        // Asked for a test that is not there, it fetches and builds all that the tests need, and then fails.
        &format!(
            "({run} --continue test --tests NoSuchTest 2>&1 | grep -E 'Could not (GET|HEAD|download)'; [ $? = 1 ])"
        ),
        // Its logs quote the variables, and so a proxy's password.
        "rm -rf ~/.gradle/daemon",
    ];
    BUILD_FILES.iter().any(|file| tree.join(file).is_file()).then(|| Proposal {
        setup: Some(setup.join(" && ")),
        test: jvm::with_reports(&format!("{run} --offline --continue test"), "*/test-results/*.xml"),
        takes_files: false,
        hint: format!("{gradle} --offline test"),
    })
}
