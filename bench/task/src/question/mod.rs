//! Questions about code, whose answers are held against a key.
//!
//! A set comes from a `file` that a person wrote, or from `generate` or `import`. `check` holds its keys against the
//! code, and `grade` an answer against its key.

pub mod check;
mod draft;
mod entry;
mod evidence;
mod file;
mod foreign;
pub mod generate;
mod grade;
pub mod import;
mod key;
mod sightings;
mod unparsed;
mod view;

use std::path::Path;

use gvg_base::{Place, Result};
use gvg_sandbox::Repo;
use gvg_session::{Ending, Kind, Outcome, TaskType, Topic};
use serde::{Deserialize, Serialize};

pub use self::draft::{Draft, DraftSet};
pub use self::evidence::{Evidence, LineDigest};
pub use self::grade::{Coverage, Share, Symbol, block_request, has_word};
pub use self::key::{Asks, Checked, Claim, Fact, Key};
use crate::{Drawn, Grade, Grader, KeyOrigin, Observation, Provenance, Shifts, Submission, Task};

#[derive(Debug, Clone)]
pub struct Question {
    pub id: String,
    pub repo: Repo,
    pub question_type: TaskType,
    pub prompt: String,
    /// Present if the file gives a subject. The scripted agent needs one.
    pub topic: Option<Topic>,
    pub key: Key,
    /// Flags that the set's author has looked into and dismissed.
    pub accept: Vec<Flag>,
    /// Present if gvg drew its set.
    pub drawn: Option<Drawn>,
    pub place: Place,
}

/// A reason to doubt a key whose evidence holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Flag {
    /// The prompt holds a part of the answer.
    GivenAway,
    /// The key demands what the prompt does not ask for.
    NotAsked,
    /// The subject has several definitions, and the prompt does not choose.
    Ambiguous,
    /// The subject occurs where the key has no fact.
    Unaccounted,
    /// A fact's line does not show the fact.
    Unsupported,
}

impl Task for Question {
    fn id(&self) -> &str {
        &self.id
    }

    fn place(&self) -> &Place {
        &self.place
    }

    fn repo(&self) -> &Repo {
        &self.repo
    }

    fn prompt(&self) -> &str {
        &self.prompt
    }

    fn task_type(&self) -> TaskType {
        self.question_type
    }

    fn topic(&self) -> Option<&Topic> {
        self.topic.as_ref()
    }

    fn key(&self) -> serde_json::Value {
        serde_json::json!(self.key)
    }

    fn demands(&self, shifts: &Shifts) -> Vec<String> {
        self.shifted(shifts).key.demands()
    }

    fn provenance(&self) -> Provenance {
        let origin = match self.key {
            Key::Words(_) => KeyOrigin::Imported,
            Key::Facts { checked: Checked::CompilerIndex, .. } => KeyOrigin::CompilerIndex,
            Key::Facts { checked: Checked::ModelLabelled, .. } => KeyOrigin::ModelLabelled,
            Key::Facts { checked: Checked::User, .. } => KeyOrigin::User,
            Key::Facts { checked: Checked::TextSearch, .. } => match (self.kind(), &self.drawn) {
                (Kind::Structural, Some(_)) => KeyOrigin::Graph,
                // It may be a person's own search, or a copy of what gvg drew.
                (Kind::Structural, None) => KeyOrigin::Unknown,
                _ => KeyOrigin::TextSearch,
            },
        };
        let may_be_drawn = matches!(origin, KeyOrigin::Graph | KeyOrigin::CompilerIndex | KeyOrigin::TextSearch);
        let paths = self.key.facts().iter().flat_map(Fact::places).map(|place| &place.path);
        let languages = paths.filter_map(|path| gvg_lang::source_language(path)).map(str::to_owned).collect();
        Provenance { origin, languages, drawn: self.drawn.clone().filter(|_| may_be_drawn) }
    }

    fn check_checkout(&self, checkout: &Path) -> Result<()> {
        check::require_evidence(self, checkout)
    }

    fn check_view(&self, arm: &str, shifts: &Shifts, pinned: &Path, view: &Path) -> Result<()> {
        self.require_answer_in(arm, shifts, pinned, view)
    }

    fn shifts_to_keep(&self, shifts: &Shifts, submission: Option<&Submission>) -> Shifts {
        self.shifts_for(submission.map_or("", Submission::text), shifts)
    }

    fn submission(&self, outcome: &Outcome) -> Option<Submission> {
        let Ending::Answered(answer) = &outcome.ending else { return None };
        Some(Submission::Answer(self.graded_part(answer)))
    }

    fn observe(&self, answer: &Submission, outcome: &Outcome, shifts: &Shifts) -> Observation {
        Observation {
            sightings: sightings::sightings(&self.shifted(shifts), answer.text(), outcome),
            ..Observation::default()
        }
    }

    fn score(&self, answer: &Submission, _: &Observation, shifts: &Shifts, grader: Grader) -> Grade {
        self.shifted(shifts).grade(answer.text(), grader)
    }
}
