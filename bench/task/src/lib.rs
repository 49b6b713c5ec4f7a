//! What an agent is asked, and how its work is scored.
//!
//! Each kind of work is a module that implements [`Task`]. Plans, batches, seals and reports know only that trait.

mod census;
pub mod edit;
mod grade;
mod provenance;
pub mod question;
mod shifts;
mod submission;
mod target;

use std::any::Any;
use std::collections::HashMap;
use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;

use gvg_base::{Place, Result};
use gvg_sandbox::{Pin, Repo};
use gvg_session::{Kind, Outcome, TaskType, Topic};

pub use self::census::{Census, SourceFile, is_smaller_part};
use self::edit::{EditTask, TaskSet};
pub use self::grade::{Fault, FaultKind, Grade, Grader};
pub use self::provenance::{Drawn, KeyOrigin, Provenance, Rejected};
use self::question::Question;
pub use self::shifts::{Shifts, ViewState};
pub use self::submission::{Observation, Sighting, Submission};
pub use self::target::Target;

pub trait Task: Any + Debug + Send + Sync {
    /// Unique in a plan.
    fn id(&self) -> &str;

    /// Where it stands in its set's file.
    fn place(&self) -> &Place;

    fn repo(&self) -> &Repo;

    /// The state of the repository on which it is done.
    fn pin(&self) -> Pin {
        self.repo().pin.clone()
    }

    /// What a model is told, but for what quotes source code: seals and reports show this.
    fn prompt(&self) -> &str;

    /// What else its sessions depend on, besides its prompt and pin.
    fn setting(&self) -> serde_json::Value {
        serde_json::Value::Null
    }

    /// An editing task needs a workspace, from which its patch is taken and tested.
    fn as_edit(&self) -> Option<&EditTask> {
        None
    }

    fn task_type(&self) -> TaskType;

    fn kind(&self) -> Kind {
        self.task_type().kind()
    }

    /// The prompt in a form that the scripted agent can act on.
    fn topic(&self) -> Option<&Topic> {
        None
    }

    /// All that decides the score, as a seal holds it.
    fn key(&self) -> serde_json::Value;

    /// The same for people, one demand a line.
    fn demands(&self, shifts: &Shifts) -> Vec<String>;

    /// Where that key came from.
    fn provenance(&self) -> Provenance;

    /// Fails if the task was written for other code than `checkout`.
    fn check_checkout(&self, _checkout: &Path) -> Result<()> {
        Ok(())
    }

    /// Fails if it cannot be done in the `view` of the `pinned` tree that `arm` sees.
    fn check_view(&self, _arm: &str, _shifts: &Shifts, _pinned: &Path, _view: &Path) -> Result<()> {
        Ok(())
    }

    /// Those of a view's `shifts` that a record needs, so that a later key can score `submission` too.
    fn shifts_to_keep(&self, _shifts: &Shifts, _submission: Option<&Submission>) -> Shifts {
        Shifts::default()
    }

    /// What a session has handed in by its answer, even if that is empty. `None` for a task that takes a patch.
    fn submission(&self, _outcome: &Outcome) -> Option<Submission> {
        None
    }

    /// Finds out what only the session's conversation can tell. Its result is stored.
    fn observe(&self, _submission: &Submission, _outcome: &Outcome, _shifts: &Shifts) -> Observation {
        Observation::default()
    }

    /// It reads nothing else, so a report can score a record again with no checkout.
    fn score(&self, submission: &Submission, observation: &Observation, shifts: &Shifts, grader: Grader) -> Grade;
}

/// Reads a file of `questions/`, whose tasks are on one of `repos`.
pub fn read_set(path: &Path, repos: &[Repo]) -> Result<Vec<Arc<dyn Task>>> {
    if TaskSet::is_at(path) {
        return Ok(TaskSet::read(path, repos)?.tasks.into_iter().map(|task| Arc::new(task) as _).collect());
    }
    Ok(Question::read_set(path, repos)?.into_iter().map(|question| Arc::new(question) as _).collect())
}

/// Refuses the second of two tasks that have the same id.
pub fn check_ids<'a>(tasks: impl IntoIterator<Item = &'a dyn Task>) -> Result<()> {
    let mut seen = HashMap::new();
    for task in tasks {
        if let Some(first) = seen.insert(task.id(), task) {
            let cause = format!("question `{}` is already used at {}", task.id(), first.place());
            return Err(task.place().problem(cause, "give each question an id of its own"));
        }
    }
    Ok(())
}
