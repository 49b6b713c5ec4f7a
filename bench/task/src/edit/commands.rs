//! How a set's tests are set up and run.

use std::fmt;
use std::path::{Path, PathBuf};

use gvg_base::{Problem, Result, re};
use gvg_lang::paths::folder_of;
use serde::Serialize;

use super::runners::{self, Proposal};

/// Stands in a test command for the file to which it writes its results.
const REPORT: &str = "{report}";
/// Stand in a test command for a task's own test files, and for their folders.
const FILES: &str = "{files}";
const FOLDERS: &str = "{folders}";

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Commands {
    /// Installs the dependencies. Nothing else may use the network.
    pub setup: Option<String>,
    pub test: String,
    /// How an agent is told to run the tests, if not by `test`.
    pub hint: Option<String>,
    /// A container's image. Without one, the sandbox is bubblewrap.
    pub image: Option<String>,
    /// Folders that the sandbox shows. `~` is the home folder.
    pub mounts: Vec<PathBuf>,
    /// The limit for one run of the tests.
    pub seconds: u64,
}

/// What the user has said about the commands.
#[derive(Debug, Clone, Default)]
pub struct CommandOptions {
    /// Empty for none.
    pub setup: Option<String>,
    pub test: Option<String>,
    pub image: Option<String>,
    pub mounts: Vec<PathBuf>,
    pub seconds: Option<u64>,
}

impl Commands {
    pub const DEFAULT_SECONDS: u64 = 600;
    pub const MAX_SECONDS: u64 = 86_400;

    /// Proposes, for the project in `tree`, what `options` leave open. With `only_own_tests`, a proposal runs only a
    /// task's own test files where its runner can.
    pub fn propose(tree: &Path, options: &CommandOptions, only_own_tests: bool) -> Result<Self> {
        let (setup, test, hint) = match (runners::propose(tree, options.test.as_deref()), &options.test) {
            (proposal, Some(test)) => (proposal.and_then(|it| it.setup), test.clone(), None),
            (Some(Proposal { setup, test, takes_files, hint }), None) => {
                (setup, if only_own_tests && takes_files { format!("{test} {FILES}") } else { test }, Some(hint))
            }
            (None, None) => {
                let cause =
                    format!("the repository uses none of {}, so gvg cannot propose a command", runners::names());
                let remedy = "give --test, a shell command that writes JUnit XML to {report}, and --setup if it needs \
                              dependencies";
                return Err(Problem::new(cause, remedy));
            }
        };
        Self { setup, test, hint, image: None, mounts: Vec::new(), seconds: Self::DEFAULT_SECONDS }.with(options)
    }

    /// For trying the sandbox that a set with these `options` would get. Their test command may be any.
    pub fn for_trying(options: &CommandOptions) -> Result<Self> {
        let CommandOptions { setup, test, image, mounts, seconds } = options.clone();
        let mounts = mounts.iter().map(|mount| portable(mount)).collect::<Result<_>>()?;
        let seconds = seconds.unwrap_or(Self::DEFAULT_SECONDS);
        Ok(Self { setup, test: test.unwrap_or_default(), hint: None, image, mounts, seconds })
    }

    /// These commands, but for what `options` say.
    pub fn with(&self, options: &CommandOptions) -> Result<Self> {
        let test = options.test.as_deref().unwrap_or(&self.test).trim();
        Self::check_test(test)?;
        let setup = options.setup.as_ref().or(self.setup.as_ref()).map(|it| it.trim()).filter(|it| !it.is_empty());
        setup.into_iter().chain([test]).try_for_each(refuse_credentials)?;
        let mounts = options.mounts.iter().map(|mount| portable(mount)).collect::<Result<Vec<_>>>()?;
        Ok(Self {
            setup: setup.map(str::to_owned),
            test: test.to_owned(),
            hint: self.hint.clone().filter(|_| test == self.test),
            image: options.image.clone().or(self.image.clone()),
            mounts: if mounts.is_empty() { self.mounts.clone() } else { mounts },
            seconds: options.seconds.unwrap_or(self.seconds),
        })
    }

    pub(super) fn check_test(test: &str) -> Result<()> {
        if test.contains(REPORT) {
            return Ok(());
        }
        let remedy = "put {report} where it names its JUnit XML file, as in `pytest --junitxml={report}`";
        Err(Problem::new("the test command does not say where its results go", remedy))
    }

    /// The mounts that this machine has. A teammate's toolchain lies elsewhere, and is looked for.
    pub(super) fn present_mounts(&self) -> Vec<PathBuf> {
        let expand = |mount: &PathBuf| match mount.strip_prefix("~") {
            Ok(rest) => Some(std::env::home_dir()?.join(rest)),
            Err(_) => Some(mount.clone()),
        };
        self.mounts.iter().filter_map(expand).filter(|mount| mount.is_dir()).collect()
    }

    /// The test command for a task whose own tests are in `files`.
    pub(super) fn script(&self, report: &str, files: &[&str]) -> String {
        let mut folders = Vec::from_iter(files.iter().map(|file| format!("./{}", folder_of(file))));
        folders.sort();
        folders.dedup();
        let words = |words: &[String]| Vec::from_iter(words.iter().map(|word| quote(word))).join(" ");
        let files = Vec::from_iter(files.iter().map(|file| format!("./{file}")));
        // In one pass, since a file's name may look like a placeholder.
        let fill = |found: &regex::Captures| match &found[0] {
            REPORT => report.to_owned(),
            FILES => words(&files),
            _ => words(&folders),
        };
        re!(r"\{(?:report|files|folders)\}").replace_all(&self.test, fill).into_owned()
    }

    /// The test command as an agent is told it. It names no file, since that may be a hidden test.
    pub(super) fn usage(&self) -> String {
        let command = self.hint.as_ref().unwrap_or(&self.test);
        command.replace(REPORT, "/tmp/report.xml").replace(FILES, "FILE...").replace(FOLDERS, "FOLDER...")
    }
}

/// `word` as a shell reads it back.
pub fn quote(word: &str) -> String {
    if re!(r"^[\w./=@-]+$").is_match(word) { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// The words of a shell command, without their quotes.
pub fn words(command: &str) -> impl Iterator<Item = &str> {
    command.split(|c: char| c.is_whitespace() || ";&|()<>='\"`".contains(c)).filter(|word| !word.is_empty())
}

/// A set is committed, and a session is told the test command.
fn refuse_credentials(command: &str) -> Result<()> {
    let in_url = re!(r"://[^/\s:@$]*:[^/\s@$]+@");
    let in_setting = re!(r#"(?i)(?:token|password|passwd|secret|api_?key|_auth)["']?=["']?[^\s$"'`]{8}"#);
    if !in_url.is_match(command) && !in_setting.is_match(command) {
        return Ok(());
    }
    let remedy =
        "keep them in your package manager's own settings, such as ~/.npmrc or pip.conf, which set-up is given";
    Err(Problem::new("the command holds credentials, which would be shared with the set", remedy))
}

/// How a set names `folder`.
fn portable(folder: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(folder).ok().filter(|folder| folder.is_dir());
    let absolute = absolute.ok_or_else(|| Problem::new("--mount needs a folder", "check the path").in_file(folder))?;
    let below_home = std::env::home_dir().and_then(|home| Some(Path::new("~").join(absolute.strip_prefix(home).ok()?)));
    Ok(below_home.unwrap_or(absolute))
}

impl fmt::Display for Commands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.setup {
            Some(setup) => writeln!(f, "set-up, with the network and your registry settings: {setup}")?,
            None => writeln!(f, "set-up: none")?,
        }
        write!(f, "tests, without the network: {}", self.test)?;
        self.image.iter().try_for_each(|image| write!(f, "\nimage: {image}"))?;
        super::toolchain::mounts(self).iter().try_for_each(|mount| write!(f, "\nread-only: {}", mount.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn given(test: &str, setup: &str) -> Result<Commands> {
        let options = CommandOptions { test: Some(test.into()), setup: Some(setup.into()), ..Default::default() };
        Commands::propose(Path::new("/nonexistent"), &options, false)
    }

    #[test]
    fn a_file_s_name_stays_a_name() {
        let commands = given("run {files} {folders} > {report}", "").unwrap();
        let script = commands.script("/out", &["-a/it's $(x) {report}.py", "b.py"]);
        assert_eq!(script, r"run './-a/it'\''s $(x) {report}.py' ./b.py ./ ./-a > /out");
        assert_eq!(commands.usage(), "run FILE... FOLDER... > /tmp/report.xml");
    }

    #[test]
    fn credentials_are_kept_out_of_a_set() {
        for setup in ["pip install -i https://me:hunter2@index.test/simple x", "NPM_TOKEN=abcdef123456 npm ci"] {
            assert!(given("t {report}", setup).unwrap_err().cause.contains("credentials"), "{setup}");
        }
        assert!(given("t {report}", "TOKEN=$(cat ~/.token) pip install -i http://index.test:8080/a@b x").is_ok());
    }
}
