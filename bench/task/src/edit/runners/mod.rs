//! What gvg knows of each test runner: how to set it up, run it and read it, and which files steer it.
//!
//! A runner is one module, which fills in a [`Runner`] for [`RUNNERS`], and a [`Toolchain`] if it brings a new one.
//! `junit` reads the reports of all that have no format of their own.

mod cargo;
mod dotnet;
mod go;
mod gradle;
mod jest;
mod junit;
mod jvm;
mod maven;
mod node;
mod pytest;
mod trx;
mod vitest;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

use gvg_base::re;
use regex::RegexSet;

pub use self::pytest::{installed_releases, junit_name, top_module};
use super::commands::words;
use super::results::TestOutcome;

/// Where a project has several, the first is proposed.
const RUNNERS: [&Runner; 8] = [
    &go::RUNNER,
    &cargo::RUNNER,
    &maven::RUNNER,
    &gradle::RUNNER,
    &dotnet::RUNNER,
    &pytest::RUNNER,
    &vitest::RUNNER,
    &jest::RUNNER,
];

pub const TOOLCHAINS: [&Toolchain; 8] = [
    &go::TOOLCHAIN,
    &cargo::TOOLCHAIN,
    &pytest::TOOLCHAIN,
    &node::TOOLCHAIN,
    &jvm::TOOLCHAIN,
    &maven::TOOLCHAIN,
    &gradle::TOOLCHAIN,
    &dotnet::TOOLCHAIN,
];

/// As [`Runner::dependencies`] and [`Runner::configuration`], for builds that have no module here.
const OTHER_DEPENDENCIES: &str = r"(?x) (?:^|/)(?: [^/]*\.(?:gemspec|sbt) | Gemfile(?:\.lock)? | composer\.(?:json|lock)
    | mix\.(?:exs|lock) | Package\.(?:swift|resolved) | pubspec\.(?:yaml|lock) )$";
const OTHER_CONFIGURATION: &str = r"(?x) (?:^|/)(?: (?:GNU)?[Mm]akefile | CMakeLists\.txt | [Jj]ustfile | Rakefile | \.rspec | phpunit\.xml(?:\.dist)? )$";

pub struct Runner {
    /// Also the word by which a test command runs it, unless that runs a wrapper such as `./mvnw`.
    name: &'static str,
    /// `None` if the project in that tree does not use it.
    propose: fn(&Path) -> Option<Proposal>,
    /// A pattern for the paths that say what set-up installs.
    dependencies: &'static str,
    /// A pattern for the other paths that steer the runner.
    configuration: &'static str,
    /// Gives no cases for a report in another format.
    read: fn(&str) -> Vec<Case>,
}

pub struct Toolchain {
    /// The words by which a command needs it. The first is a program that lies in its folder, or in that one's `bin`.
    pub programs: &'static [&'static str],
    /// Finds its folder on this machine.
    pub locate: fn() -> Option<PathBuf>,
    /// They keep what set-up downloads out of the environment, and make runs repeat.
    pub variables: &'static [(&'static str, &'static str)],
}

pub struct Proposal {
    pub setup: Option<String>,
    pub test: String,
    /// Whether test files may follow `test`.
    pub takes_files: bool,
    /// The command that a person would type.
    pub hint: String,
}

/// One entry of a report.
#[derive(Debug, PartialEq)]
pub struct Case {
    /// Its file, class or package.
    pub suite: String,
    pub name: String,
    pub outcome: TestOutcome,
    /// Why it failed.
    pub message: String,
}

/// The proposal for the project in `tree`. Given the user's `test` command, only from a runner that it names.
pub fn propose(tree: &Path, test: Option<&str>) -> Option<Proposal> {
    let runs = |word: &str, name: &str| word == name || word == format!("./{name}w");
    let is_named = |runner: &&Runner| test.is_none_or(|test| words(test).any(|word| runs(word, runner.name)));
    RUNNERS.into_iter().filter(is_named).find_map(|runner| (runner.propose)(tree))
}

pub fn names() -> String {
    gvg_lang::list_names(RUNNERS.iter().map(|runner| runner.name), "and")
}

/// The cases of a report in any known format.
pub fn read(report: &str) -> Vec<Case> {
    RUNNERS.iter().map(|runner| (runner.read)(report)).find(|cases| !cases.is_empty()).unwrap_or_default()
}

pub fn names_dependencies(path: &str) -> bool {
    static PATHS: LazyLock<RegexSet> = LazyLock::new(|| patterns(|runner| runner.dependencies, OTHER_DEPENDENCIES));
    PATHS.is_match(path)
}

/// Whether `path` describes a module of the build. Tests are often a module of their own, with its own dependencies.
pub fn is_module(path: &str) -> bool {
    re!(r"\.(?:[cf]sproj|vbproj|props|gradle|gradle\.kts)$|(?:^|/)(?:pom\.xml|packages\.lock\.json)$").is_match(path)
        && !re!(r"(?:^|/)src/(?:test|it)/").is_match(path)
}

pub fn is_configuration(path: &str) -> bool {
    static PATHS: LazyLock<RegexSet> = LazyLock::new(|| patterns(|runner| runner.configuration, OTHER_CONFIGURATION));
    PATHS.is_match(path) || names_dependencies(path)
}

fn patterns(of: fn(&Runner) -> &'static str, others: &'static str) -> RegexSet {
    RegexSet::new(RUNNERS.map(of).into_iter().chain([others])).expect("the patterns are valid")
}

/// Empty if the file is not there.
fn text_of(tree: &Path, path: &str) -> String {
    gvg_base::text::read(&tree.join(path)).unwrap_or_default()
}

/// `None` if `program` is not installed. In a project's folder, a version manager would obey that project's files.
fn printed_by(program: impl AsRef<OsStr>, arguments: &[&str]) -> Option<Output> {
    Command::new(program).args(arguments).current_dir("/").stdin(Stdio::null()).output().ok()
}

/// The folder that `program` prints.
fn folder_from(program: &str, arguments: &[&str]) -> Option<PathBuf> {
    Some(String::from_utf8(printed_by(program, arguments)?.stdout).ok()?.trim().into())
}

#[cfg(test)]
mod tests;
