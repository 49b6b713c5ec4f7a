//! Question files: one set of questions on one repository, with their keys.

mod draft;
mod entry;
mod evidence;
mod file;
mod key;
mod shifts;

use gvg_session::{Kind, QuestionType, Topic};
use serde::{Deserialize, Serialize};

pub use draft::{Draft, DraftSet};
pub use evidence::{Evidence, LineDigest};
pub use key::{Asks, Checked, Claim, Fact, Key};
pub use shifts::{Shifts, ViewState};

use crate::{Place, Repo};

#[derive(Debug, Clone)]
pub struct Question {
    pub id: String,
    pub repo: Repo,
    pub question_type: QuestionType,
    pub prompt: String,
    /// Present if the file gives a subject. The scripted agent needs one.
    pub topic: Option<Topic>,
    pub key: Key,
    /// Flags that the set's author has looked into and dismissed.
    pub accept: Vec<Flag>,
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

impl Question {
    pub fn kind(&self) -> Kind {
        self.question_type.kind()
    }
}
