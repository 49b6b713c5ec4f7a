//! Maven, whose Surefire writes JUnit XML.

use std::path::{Path, PathBuf};

use gvg_base::re;

use super::{Proposal, Runner, Toolchain, junit, jvm, printed_by};

pub const RUNNER: Runner = Runner {
    name: "mvn",
    propose,
    dependencies: r"(?:^|/)(?:pom\.xml|\.mvn/(?:extensions\.xml|maven\.config|wrapper/maven-wrapper\.properties))$",
    // JUnit and TestNG take settings and listeners from anywhere on the class path.
    configuration: r"(?x) (?:^|/)(?: mvnw | junit-platform\.properties | testng\.xml | lombok\.config
        | META-INF/services/org\.(?:junit|testng|apache\.maven\.surefire)\.[^/]* )$
        | (?:^|/)(?: \.mvn | surefire-reports | target/(?:(?:test-)?classes|generated-[\w-]+|maven-status) )/",
    read: junit::read,
};

pub const TOOLCHAIN: Toolchain = Toolchain { programs: &["mvn"], locate, variables: &[] };

fn locate() -> Option<PathBuf> {
    let version = String::from_utf8(printed_by("mvn", &["--version"])?.stdout).ok()?;
    Some(re!(r"(?m)^Maven home: (.*)$").captures(&version)?[1].into())
}

fn propose(tree: &Path) -> Option<Proposal> {
    let maven = jvm::command(tree, "mvn");
    let setup = [
        // Surefire fetches what runs the tests only as it starts them, and `-version` then ends their JVM at once.
        // A module that does not build must not keep the others from being set up, but a failed download must.
        &format!(
            "({maven} -B -q -Dmaven.repo.local=$HOME/.m2/repository --fail-never -DargLine=-version test > /tmp/log \
             && ! grep 'Could not transfer' /tmp/log || ! cat /tmp/log)"
        ),
        // Offline, Maven refuses what came from a mirror that its settings no longer name.
        r"find ~/.m2 \( -name _remote.repositories -o -name '*.lastUpdated' -o -name resolver-status.properties \) -delete",
        // It would keep the reports, and the classes and resources of files that a later commit has removed.
        r"find . -type d -name target -exec test -f {}/../pom.xml \; -prune -exec rm -r {} +",
    ];
    let test = format!("{maven} -B -q --offline --fail-at-end -Dmaven.test.failure.ignore=true test");
    tree.join("pom.xml").is_file().then(|| Proposal {
        setup: Some(setup.join(" && ")),
        test: jvm::with_reports(&test, "*/surefire-reports/TEST-*.xml"),
        takes_files: false,
        hint: format!("{maven} -B -q --offline test"),
    })
}
