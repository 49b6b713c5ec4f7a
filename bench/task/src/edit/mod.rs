//! Editing tasks: a real fix is taken away, and tests decide whether an agent's patch makes up for it.
//!
//! - A task comes from a repository's `history` by way of `mine`, or from an `instance` of SWE-bench. It lies in a
//!   `set`, with the `commands` that one of the `runners` proposed or the user gave.
//! - Its `fix` is split into tests and source by the `roles` of its `files`, and by `inline_tests` within a file.
//! - A `testbed` runs the tests in the sandbox, with the `toolchain` and a shared `environment`, and gives `results`.
//! - `prove` finds the tests that the fix mends. `flags` doubts a statement.
//! - A `prepared` task gives a session its `prompt`, with the `failures` of a red build, and tests its `patch`.
//!   `places` finds the failing tests.

mod commands;
mod environment;
mod failures;
mod files;
mod fix;
mod flags;
mod history;
mod inline_tests;
mod instance;
mod mine;
mod patch;
mod places;
mod prepared;
mod prompt;
mod prove;
mod results;
mod roles;
mod runners;
mod set;
mod testbed;
mod toolchain;

use std::path::PathBuf;
use std::sync::Arc;

use gvg_base::{Digest, Place, count};
use gvg_sandbox::{Pin, Repo};
use gvg_session::TaskType;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::commands::{CommandOptions, Commands};
pub use self::fix::FixedFile;
pub use self::flags::{Doubt, Flag};
pub use self::history::History;
pub use self::instance::Instance;
pub use self::mine::{Candidate, PassedOver, Search, Selection};
pub use self::patch::PatchSummary;
pub use self::places::TestPlace;
pub use self::prepared::{PreparedTask, TestedPatch};
pub use self::prove::{Proof, Reason, Rejection};
pub use self::results::{TestEnding, TestOutcome, TestRun};
pub(crate) use self::roles::is_test;
pub use self::set::TaskSet;
pub use self::toolchain::settings as sandbox_settings;
use crate::{Grade, Grader, KeyOrigin, Observation, Provenance, Shifts, Submission, Task};

#[derive(Debug, Clone)]
pub struct EditTask {
    /// An imported task's is its instance's.
    pub id: String,
    /// As the lock has it. The task's tree is not that pin, but `base`.
    pub repo: Repo,
    pub commands: Arc<Commands>,
    /// The commit on which an agent starts.
    pub base: String,
    /// The commit at which the environment is set up: `base`, or an ancestor with the same lock files.
    pub set_up_at: String,
    pub fix: FixSource,
    pub statement: Statement,
    /// The tests that fail at the base and pass with the real fix.
    pub fail_to_pass: Vec<String>,
    /// The other tests that pass with the real fix.
    pub pass_to_pass: Vec<String>,
    /// Flags that the set's author has looked into and dismissed.
    pub accept: Vec<Flag>,
    pub place: Place,
    /// The part of the prompt that may be committed. Reading a set fills it in.
    outline: String,
}

/// Where the real fix and its tests are found. A set holds neither.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FixSource {
    Commit(String),
    Instance(Digest),
}

/// What tells an agent the work. All but the first hide the new tests.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Statement {
    FailingTests,
    CommitMessage,
    Instance,
    /// The user's own words.
    #[serde(skip)]
    Text(String),
}

impl EditTask {
    /// A task that is yet to be proven, and so demands no test.
    fn unproven(set: &TaskSet, id: String, base: String, fix: FixSource, statement: Statement) -> Self {
        Self {
            id,
            repo: set.repo.clone(),
            commands: Arc::clone(&set.commands),
            set_up_at: base.clone(),
            base,
            fix,
            statement,
            fail_to_pass: Vec::new(),
            pass_to_pass: Vec::new(),
            accept: Vec::new(),
            place: Place { file: set.path.as_path().into(), line: 1 },
            outline: String::new(),
        }
    }

    /// The task's repository, pinned at its base.
    pub fn base_repo(&self) -> Repo {
        Repo { pin: self.pin(), ..self.repo.clone() }
    }

    pub fn hides_tests(&self) -> bool {
        self.statement != Statement::FailingTests
    }

    /// Takes over what a user has written into `old`, which is the same task in a set that is being replaced.
    pub fn keep_edits_of(&mut self, old: &Self) {
        self.accept.clone_from(&old.accept);
        if let Statement::Text(_) = old.statement {
            self.statement = old.statement.clone();
        }
    }

    /// Where the instances lie that the tasks of its set were imported from.
    fn instances_folder(&self) -> PathBuf {
        self.place.file.with_file_name("imported")
    }
}

impl Task for EditTask {
    fn id(&self) -> &str {
        &self.id
    }

    fn place(&self) -> &Place {
        &self.place
    }

    fn repo(&self) -> &Repo {
        &self.repo
    }

    fn pin(&self) -> Pin {
        Pin::Commit(self.base.clone())
    }

    fn prompt(&self) -> &str {
        &self.outline
    }

    fn setting(&self) -> Value {
        let Commands { setup, test, image, .. } = &*self.commands;
        json!({
            "base": self.base, "set_up_at": self.set_up_at, "fix": self.fix,
            "setup": setup, "test": test, "image": image,
        })
    }

    fn task_type(&self) -> TaskType {
        TaskType::Edit
    }

    fn as_edit(&self) -> Option<&EditTask> {
        Some(self)
    }

    fn key(&self) -> Value {
        let pass_to_pass = json!({ "tests": self.pass_to_pass.len(), "digest": Digest::of(&self.pass_to_pass) });
        json!({ "fail_to_pass": self.fail_to_pass, "pass_to_pass": pass_to_pass })
    }

    fn demands(&self, _: &Shifts) -> Vec<String> {
        let others = format!("no break in {}", count(self.pass_to_pass.len(), "other test"));
        self.fail_to_pass.iter().cloned().chain([others]).collect()
    }

    fn provenance(&self) -> Provenance {
        Provenance { origin: KeyOrigin::Tests, ..Provenance::default() }
    }

    fn score(&self, _: &Submission, observation: &Observation, _: &Shifts, _: Grader) -> Grade {
        self.grade(observation.tests.as_ref().unwrap_or(&TestRun::without_results(TestEnding::NoReport)))
    }
}
