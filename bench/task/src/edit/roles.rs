//! What each file of a repository is to a task. Only source is an agent's to change.

use std::collections::BTreeSet;

use gvg_base::re;
use gvg_lang::Language;
use gvg_lang::paths::file_name;

use super::commands::words;
use super::runners;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A test, or its helpers and data.
    Test,
    /// It steers the build or the runner, or is a dependency.
    Configuration,
    Source,
}

#[derive(Debug, Clone, Default)]
pub struct Roles {
    /// The scripts and settings that the test command names.
    named: BTreeSet<String>,
    /// An imported task says itself which of its files are tests and which are not.
    pub tests: BTreeSet<String>,
    pub not_tests: BTreeSet<String>,
}

impl Roles {
    pub fn for_command(test: &str) -> Self {
        Self { named: named_by(test), ..Self::default() }
    }

    pub fn of(&self, path: &str) -> Role {
        if self.tests.contains(path) || (is_test(path) && !self.not_tests.contains(path)) {
            Role::Test
        } else if self.named.contains(path) || runners::is_configuration(path) {
            Role::Configuration
        } else {
            Role::Source
        }
    }

    /// Whether it is source that may bear on a test, as documentation does not.
    pub fn is_code(&self, path: &str) -> bool {
        let prose = re!(r"(?ix) \.(?:md|mdx|rst|txt|adoc|png|svg|jpe?g|gif)$ | ^(?:docs?/|\.)
            | (?:^|/)(?:authors|changelog|changes|contributors|history|licen[cs]e|news|notice|readme|todo)$");
        self.of(path) == Role::Source && !prose.is_match(path)
    }
}

/// Wider than the graph's rule, since it must serve languages that have no profile, and the data of tests.
pub fn is_test(path: &str) -> bool {
    let in_any_language =
        re!(r"(?:^|/)(?:__snapshots__|__fixtures__|__mocks__|testdata)/|\.snap$|^(?:tests?|testing)/");
    let in_others =
        re!(r"(?x) (?:^|/)(?:[Tt]ests?|spec|[\w.]+[.\-_]\w*[Tt]ests?)/ | ^t/ | (?:^|/)src/(?:test\w+|\w+Test)/
        | (?:^|/)tests?[_.\-][^/]*$ | (?:[_.\-](?:unit)?tests?|[_.\-]spec|\wTests?|[a-z\d](?:Spec|IT))\.\w+$");
    gvg_lang::is_test_file(path)
        || in_any_language.is_match(path)
        || match Language::of(path) {
            Some(Language::Rust) => re!(r"(?:^|/|_)tests?\.rs$|/tests/").is_match(path),
            Some(_) => false,
            // Maven and Gradle keep tests out of `src/main`, whatever a class there is called.
            None => in_others.is_match(path) && !re!(r"(?:^|/)src/main/").is_match(path),
        }
}

/// Whether a runner can be asked to run the test file at `path`, as it cannot its data.
pub fn is_runnable(path: &str) -> bool {
    let is_data = re!(r"\.(?:snap|json|ya?ml|toml|txt|xml|md|csv|golden|html|ini)$|(?:^|/)testdata/").is_match(path);
    !is_data && re!("(?i)test|spec").is_match(file_name(path))
}

/// A command may name source too, as a compiler's does. So a file counts only if it is run, or looks like a setting.
fn named_by(command: &str) -> BTreeSet<String> {
    let runs_next =
        re!(r"^(?:(?:ba|da|z)?sh|python[\d.]*|node|tsx|ruby|perl|php|lua|tclsh|awk|source|\.|env|exec|[A-Z_]+)$");
    let is_setting = re!(r"(?i)\.(?:json|toml|ini|cfg|ya?ml|xml|sh)$|(?:^|[/._-])(?:config|junit)[^/]*\.");
    let mut named = BTreeSet::new();
    for part in command.split([';', '&', '|', '(', '\n']) {
        let words = Vec::from_iter(words(part));
        let operands = Vec::from_iter(words.iter().filter(|word| !word.starts_with('-')));
        for (at, word) in operands.iter().enumerate() {
            if at == 0 || runs_next.is_match(file_name(operands[at - 1])) || is_setting.is_match(word) {
                named.insert(word.trim_start_matches("/tree/").trim_start_matches("./").to_owned());
            }
        }
        let modules = words.windows(2).filter(|pair| pair[0] == "-m");
        named.extend(modules.map(|pair| format!("{}.py", pair[1].replace('.', "/"))));
    }
    named
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_file_has_the_role_that_its_language_s_customs_give_it() {
        let roles =
            Roles::for_command("cc src/a.c -o t && ./ci/go && X=1 python3 -B tools/run.py -c ci/r.ini {report}");
        let tests = "tests/a.py pkg/conftest.py test/fixture/a.json a_test.go src/a.spec.ts src/__snapshots__/a.snap \
                     src/test/java/A.java A.Tests/B.cs lib/ATest.java spec/a_spec.rb db/a_test.cc src/a/tests.rs t/a.t";
        let configuration = "pytest.ini sub/tox.ini src/sitecustomize.py x.egg-info/entry_points.txt vitest.config.ts \
                             package.json node_modules/a/b.js .cargo/config.toml a/build.rs go.work pom.xml Makefile \
                             ci/go tools/run.py ci/r.ini vitest.setup.ts vendor/a/b.go a/__pycache__/b.pyc";
        let source = "src/a.c django/test/client.py src/build.rs app/setup.py src/config.ts lib/Latest.java contest.rb \
                      src/contest.rs src/spec.go app.config.ts a/src/main/java/TypeSpec.java src/main/java/spec/A.java";
        for (paths, role) in [(tests, Role::Test), (configuration, Role::Configuration), (source, Role::Source)] {
            paths.split_whitespace().for_each(|path| assert_eq!(roles.of(path), role, "{path}"));
        }
        assert_eq!(
            ["a.ex", "README.md", "CHANGELOG", ".github/a.yml"].map(|it| roles.is_code(it)),
            [true, false, false, false]
        );
    }
}
