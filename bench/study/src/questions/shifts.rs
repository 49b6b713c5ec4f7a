//! Where the lines of a pinned commit stand in a view of it. Keys are written once, for the commit.

use std::borrow::Cow;
use std::collections::BTreeMap;

use gvg_session::Kind;
use serde::{Deserialize, Serialize};

use super::{Evidence, Key, Question};
use crate::{Digest, Record, Result, has_word};

/// What a record says of the view that its session saw.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ViewState {
    pub tree: Digest,
    /// Only for the files that the key or the answer names.
    #[serde(default, skip_serializing_if = "Shifts::is_empty")]
    pub shifts: Shifts,
}

/// For each file that differs, its runs of lines: the first in the commit, the first in the view, and how many.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Shifts(BTreeMap<String, Vec<[u32; 3]>>);

impl Shifts {
    /// From each changed file's surviving lines, in order, with their numbers in the commit and in the view.
    pub fn of(files: impl IntoIterator<Item = (String, Vec<(u32, u32)>)>) -> Self {
        let runs = |lines: Vec<(u32, u32)>| {
            Vec::from_iter(
                lines.chunk_by(|a, b| (a.0 + 1, a.1 + 1) == *b).map(|run| [run[0].0, run[0].1, run.len() as u32]),
            )
        };
        Self(files.into_iter().map(|(path, lines)| (path, runs(lines))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// All that a record needs to grade `answer` by any later key: a line counts only with its file's name.
    pub fn for_answer(&self, question: &Question, answer: &str) -> Self {
        let answer = answer.to_lowercase();
        let matters = |path: &str| {
            question.key.facts().iter().flat_map(|fact| fact.places()).any(|place| place.path == path)
                || answer.contains(&path.rsplit(['/', ' ']).next().unwrap_or(path).to_lowercase())
        };
        let files = self.0.iter().filter(|(path, _)| question.kind() != Kind::Overview && matters(path));
        Self(files.map(|(path, runs)| (path.clone(), runs.clone())).collect())
    }

    /// `None` if the view lacks the line.
    fn line(&self, Evidence { path, line, .. }: &Evidence) -> Option<u32> {
        let Some(runs) = self.0.get(path) else { return Some(*line) };
        runs.iter()
            .find_map(|&[from, to, length]| line.checked_sub(from).filter(|offset| *offset < length)?.checked_add(to))
    }
}

impl Question {
    /// With its key's lines as a view numbers them. A line that the view lacks becomes 0, which no answer gives.
    pub fn shifted(&self, shifts: &Shifts) -> Cow<'_, Self> {
        let mut question = Cow::Borrowed(self);
        if !shifts.is_empty() && self.kind() != Kind::Overview {
            question.to_mut().key.evidence_mut().for_each(|place| place.line = shifts.line(place).unwrap_or(0));
        }
        question
    }

    /// As the session of `record` had to answer it. A stored answer must be graded by this.
    pub fn as_seen_by(&self, record: &Record) -> Cow<'_, Self> {
        record.view.as_ref().map_or(Cow::Borrowed(self), |view| self.shifted(&view.shifts))
    }

    /// Fails if the view that `arm` sees may be unable to answer. `text` gives a line of the pinned commit.
    pub fn check_view(&self, arm: &str, shifts: &Shifts, text: impl Fn(&Evidence) -> Option<String>) -> Result<()> {
        if shifts.is_empty() || self.kind() == Kind::Overview {
            return Ok(());
        }
        let problem =
            |cause: String, remedy| Err(self.place.problem(format!("the key of `{}` {cause}", self.id), remedy));
        if matches!(self.key, Key::Words(_)) {
            return problem(
                format!("is bare words, so it cannot follow the view of arm `{arm}`"),
                "write it as facts with evidence",
            );
        }
        let remedy = "compare views only on what each shows: paths, symbols and tests, with a line of code as evidence";
        for fact in self.key.facts().iter().filter(|fact| !fact.optional) {
            let is_id = |word: &str| ["M-", "V-M-", "DF-", "C-"].iter().any(|kind| word.starts_with(kind));
            if shifts.line(&fact.evidence).is_none() {
                return problem(format!("rests on {}, which arm `{arm}` does not see", fact.evidence.place()), remedy);
            } else if fact.claim.is_some()
                && fact
                    .spellings()
                    .all(|word| is_id(word) && !text(&fact.evidence).is_some_and(|line| has_word(&line, word)))
            {
                return problem(format!("asks for {fact}, an id of the declared layer"), remedy);
            }
        }
        Ok(())
    }
}
