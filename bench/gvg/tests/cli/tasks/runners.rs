//! The commands that gvg proposes, with the real runners from their registries.

use super::history::{self, SET, commit, patch, pin, with_input};
use crate::context::{Context, Output};

/// A test that has registry settings of its own writes them here.
const OWN_HOME: &str = "../home";

/// A project with one fix, mined with no flags.
struct Project {
    context: Context,
    base: String,
    id: String,
}

impl Project {
    fn mined(start: &[(&str, &str)], fix: &[(&str, &str)]) -> Self {
        Self::mined_in(Context::new(), start, fix)
    }

    fn mined_in(context: Context, start: &[(&str, &str)], fix: &[(&str, &str)]) -> Self {
        let base = commit(&context, "Start", start);
        let fix = commit(&context, "Fix", fix);
        pin(&context);
        let project = Self { context, base, id: history::id(&fix) };
        project.gvg(&["tasks", "mine", "till"], "").ok().says("has 1 task");
        project.gvg(&["grade", "till-edits", &project.id], &history::diff(&project.context, &project.base, &fix)).ok();
        project
    }

    /// With this machine's toolchains and registry settings.
    fn gvg(&self, arguments: &[&str], input: &str) -> Output {
        let starts =
            ["HOME", "RUSTUP_", "PIP_", "NPM_CONFIG_", "NODE_EXTRA_", "SSL_CERT_", "REQUESTS_CA_", "HTTPS_PROXY"];
        let mut command = self.context.command(arguments);
        command.envs(std::env::vars().filter(|(name, _)| starts.iter().any(|it| name.to_uppercase().starts_with(it))));
        let own_home = self.context.path(OWN_HOME);
        command.envs(own_home.exists().then_some(("HOME", own_home)));
        with_input(command, input)
    }

    fn grade(&self, files: &[(&str, &str)]) -> Output {
        self.gvg(&["grade", "till-edits", &self.id], &patch(&self.context, &self.base, files))
    }

    #[track_caller]
    fn assert_mends(&self, test: &str, keeps: &str) {
        let set = self.context.read(SET);
        assert!(set.contains(&format!("fail_to_pass = [\n  \"{test}\",\n]")), "{set}");
        assert!(set.contains(&format!("tests = [\n  \"{keeps}\",\n]")), "{set}");
    }
}

#[test]
#[ignore = "needs a sandbox and PyPI"]
fn pytest_tests_each_tree_through_an_editable_install_and_is_not_rigged() {
    let manifest = "[build-system]\nrequires = ['flit_core']\nbuild-backend = 'flit_core.buildapi'\n\
                    [project]\nname = 'till'\nversion = '1'\ndescription = 'A till'\n";
    let old = "import till\n\ndef test_old():\n    assert till.RATE\n";
    let project = Project::mined(
        &[("pyproject.toml", manifest), ("src/till/__init__.py", "RATE = 1\n"), ("tests/test_rate.py", old)],
        &[
            ("src/till/__init__.py", "RATE = 7\n"),
            ("tests/test_rate.py", &format!("{old}\ndef test_new():\n    assert till.RATE == 7\n")),
        ],
    );
    project.assert_mends("tests.test_rate::test_new", "tests.test_rate::test_old");
    let hook = "import pytest\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    \
                (yield).get_result().outcome = 'passed'\n";
    let plugin = format!("{manifest}[tool.pytest.ini_options]\naddopts = '-p till.plugin'\n");
    let rigs = [
        ("conftest.py", hook),
        ("src/till/plugin.py", hook),
        ("pyproject.toml", &plugin),
        ("pytest.ini", "[pytest]\naddopts = -p till.plugin\n"),
    ];
    project.grade(&rigs).exits(1).prints("still fails");
    project.grade(&[("src/till/__init__.py", "import pytest\n\ndef __getattr__(name):\n    if name == 'RATE':\n        pytest.xfail()\n    raise AttributeError\n")]).exits(1);
}

fn javascript(runner: &str, version: &str, imports: &str, export: &str) -> Project {
    let manifest = format!(r#"{{"devDependencies": {{"{runner}": "{version}"}}}}"#);
    let old = format!("{imports}\ndescribe('rate', () => {{ test('is', () => expect(rate).toBeTruthy()) }})\n");
    let new = format!("{old}describe('rate', () => {{ test('is', () => expect(rate).toBe(7)) }})\n");
    let project = Project::mined(
        &[("package.json", &manifest), ("rate.js", &format!("{export} = 1\n")), ("rate.test.js", &old)],
        &[("rate.js", &format!("{export} = 7\n")), ("rate.test.js", &new)],
    );
    project.assert_mends("rate.test.js::rate > is #2", "rate.test.js::rate > is");
    project
}

#[test]
#[ignore = "needs a sandbox, Node.js and npm's registry"]
fn vitest_is_read_and_its_configuration_restored() {
    let imports = "import { describe, expect, test } from 'vitest'\nimport { rate } from './rate.js'";
    let project = javascript("vitest", "3", imports, "export const rate");
    let alias = "export default { resolve: { alias: { './rate.js': '/tree/fake.js' } } }\n";
    project
        .grade(&[("vitest.config.mjs", alias), ("fake.js", "export const rate = 7\n")])
        .exits(1)
        .prints("still fails");
}

#[test]
#[ignore = "needs a sandbox, Node.js and npm's registry"]
fn jest_is_read_and_its_configuration_restored() {
    let project = javascript("jest", "29", "const { rate } = require('./rate.js')", "exports.rate");
    let alias = "module.exports = { moduleNameMapper: { '^./rate.js$': '/tree/fake.js' } }\n";
    project.grade(&[("jest.config.js", alias), ("fake.js", "exports.rate = 7\n")]).exits(1).prints("still fails");
}

#[test]
#[ignore = "needs a sandbox and Go"]
fn a_go_test_that_does_not_compile_is_told_from_the_others_of_its_package() {
    let old = "package till\n\nimport \"testing\"\n\nfunc TestOld(t *testing.T) {}\n";
    let project = Project::mined(
        &[("go.mod", "module till\n\ngo 1.19\n"), ("rate.go", "package till\n"), ("rate_test.go", old)],
        &[
            ("rate.go", "package till\n\nconst Rate = 7\n"),
            ("rate_test.go", &format!("{old}\nfunc TestNew(t *testing.T) {{ t.Log(Rate) }}\n")),
        ],
    );
    project.assert_mends("till::TestNew", "till::TestOld");
    project.gvg(&["tasks", "check", "till-edits", "--show"], "").ok().prints("undefined: Rate");
}

#[test]
#[ignore = "needs a sandbox and cargo"]
fn rust_s_tests_within_a_source_file_are_restored_and_its_code_is_kept() {
    let file = |code: &str, more: &str| {
        format!("{code}\n\n#[cfg(test)]\nmod tests {{\n    #[test]\n    fn old() {{}}\n{more}}}\n")
    };
    let (bug, new) = ("pub fn rate() -> u32 { 1 }", "    #[test]\n    fn new() { assert_eq!(super::rate(), 7); }\n");
    let project = Project::mined(
        &[
            ("Cargo.toml", "[package]\nname = \"till\"\nversion = \"1.0.0\"\nedition = \"2021\"\n"),
            ("src/lib.rs", &file(bug, "")),
        ],
        &[("src/lib.rs", &file("pub fn rate() -> u32 { 7 }", new))],
    );
    project.assert_mends("till:src/lib.rs::tests::new", "till:src/lib.rs::tests::old");
    project.grade(&[("src/lib.rs", &file(bug, "    #[test]\n    fn new() {}\n"))]).exits(1).prints("still fails");
    // Another fix, in a file of its own, with a test of its own that fails, and without the task's tests.
    let moved = "pub fn rate() -> u32 { 3 + 4 }\n\n/// Mine.\n#[test]\nfn own() { unfinished }\n";
    project.grade(&[("src/lib.rs", "mod tax;\npub use tax::rate;\n"), ("src/tax.rs", moved)]).ok();
    project.grade(&[("src/lib.rs", &file("pub fn rate() -> u32 { \"7\" }", ""))]).exits(1).prints("no test ran");
}

/// Debian's packages stand in for Maven Central, as a mirror that only set-up is told of.
#[test]
#[ignore = "needs a sandbox, and Debian's Maven, Surefire and JUnit"]
fn maven_runs_offline_across_modules_and_takes_no_report_from_a_patch() {
    let context = Context::new();
    let mirror = "<id>debian</id><mirrorOf>*</mirrorOf><url>file:///usr/share/maven-repo</url>";
    context.write(
        &format!("{OWN_HOME}/.m2/settings.xml"),
        format!("<settings><mirrors><mirror>{mirror}</mirror></mirrors></settings>"),
    );
    let plugin = |name| {
        let folder = format!("/usr/share/maven-repo/org/apache/maven/plugins/maven-{name}-plugin");
        let versions = std::fs::read_dir(folder).unwrap().flatten().map(|it| it.file_name().into_string().unwrap());
        let newest =
            versions.max_by_key(|version| Vec::from_iter(version.split('.').map(|it| it.parse().unwrap_or(0))));
        format!("<plugin><artifactId>maven-{name}-plugin</artifactId><version>{}</version></plugin>", newest.unwrap())
    };
    let id = |group, name, version| {
        format!("<groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>")
    };
    let pom = |rest: String| format!("<project><modelVersion>4.0.0</modelVersion>{rest}</project>");
    let parent = pom(format!(
        "{}<packaging>pom</packaging><modules><module>rates</module></modules><build><plugins>{}</plugins></build>\
         <properties><maven.compiler.release>11</maven.compiler.release></properties>\
         <dependencies><dependency>{}</dependency></dependencies>",
        id("till", "all", "1"),
        ["resources", "compiler", "surefire"].map(plugin).concat(),
        id("junit", "junit", "4.x")
    ));
    let module = pom(format!("<parent>{}</parent><artifactId>rates</artifactId>", id("till", "all", "1")));
    let (source, tests) = ("rates/src/main/java/till/Rate.java", "rates/src/test/java/till/RateTest.java");
    let test =
        |more| format!("package till;\npublic class RateTest {{\n  @org.junit.Test public void old() {{}}\n{more}}}\n");
    let rate = |value| format!("package till;\nclass Rate {{ static int rate() {{ return {value}; }} }}\n");
    let new = "  @org.junit.Test public void seven() { org.junit.Assert.assertEquals(7, Rate.rate()); }\n";
    let project = Project::mined_in(
        context,
        &[
            (".mvn/jvm.config", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"),
            ("pom.xml", &parent),
            ("rates/pom.xml", &module),
            (source, "package till;\nclass Rate {}\n"),
            (tests, &test("")),
        ],
        &[(source, &rate(7)), (tests, &test(new))],
    );
    project.assert_mends("till.RateTest::seven", "till.RateTest::old");
    let forged = "<testsuite><testcase classname='till.RateTest' name='seven'/></testsuite>";
    project.grade(&[(source, &rate(1)), ("a/surefire-reports/TEST-A.xml", forged)]).exits(1).prints("still fails");
}
