//! What became of the subjects that were drawn.

use gvg_session::TaskType;
use serde::Serialize;

use crate::Rejected;
use crate::question::{Checked, Draft, Key};

/// Why a subject gives no question.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rejection {
    /// Its answer would be too small, too large or too easy to guess.
    Unsuitable,
    /// Careful readers could give different answers.
    Ambiguous,
    /// Some occurrence of a name could not be accounted for.
    Unconfirmed,
}

/// Its fields are keys of the JSON.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Tally {
    #[serde(rename = "type")]
    pub question_type: TaskType,
    pub written: usize,
    /// Those of `written` whose key is a compiler's.
    pub by_compiler: usize,
    pub unsuitable: usize,
    pub ambiguous: usize,
    pub unconfirmed: usize,
}

impl Tally {
    pub(super) fn of(question_type: TaskType, drafts: &[Draft], rejections: impl Iterator<Item = Rejection>) -> Self {
        let is_compiled = |draft: &&Draft| matches!(draft.key, Key::Facts { checked: Checked::CompilerIndex, .. });
        let rejections = Vec::from_iter(rejections);
        let count = |reason| rejections.iter().filter(|rejection| **rejection == reason).count();
        Self {
            question_type,
            written: drafts.len(),
            by_compiler: drafts.iter().filter(is_compiled).count(),
            unsuitable: count(Rejection::Unsuitable),
            ambiguous: count(Rejection::Ambiguous),
            unconfirmed: count(Rejection::Unconfirmed),
        }
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.written += other.written;
        self.by_compiler += other.by_compiler;
        self.unsuitable += other.unsuitable;
        self.ambiguous += other.ambiguous;
        self.unconfirmed += other.unconfirmed;
    }

    pub(super) fn rejected(&self) -> Rejected {
        let [unsuitable, ambiguous, unconfirmed] =
            [self.unsuitable, self.ambiguous, self.unconfirmed].map(|it| it as u32);
        Rejected { unsuitable, ambiguous, unconfirmed }
    }

    pub fn table(tallies: &[Self]) -> String {
        let row = |tally: &Self| {
            let Self { question_type, written, by_compiler, unsuitable, ambiguous, unconfirmed } = tally;
            format!(
                "\n{question_type:10}  {written:7}  {by_compiler:11}  {unsuitable:10}  {ambiguous:9}  {unconfirmed:11}"
            )
        };
        let rows = String::from_iter(tallies.iter().map(row));
        format!("type        written  by compiler  unsuitable  ambiguous  unconfirmed{rows}")
    }

    /// Says how far the structural questions may lean towards the graph.
    pub fn caveat(tallies: &[Self]) -> Option<String> {
        let structural = || tallies.iter().filter(|tally| tally.question_type.kind() == gvg_session::Kind::Structural);
        let sum = |count: fn(&Self) -> usize| structural().map(count).sum::<usize>();
        let (written, by_compiler, unconfirmed) =
            (sum(|it| it.written), sum(|it| it.by_compiler), sum(|it| it.unconfirmed));
        (by_compiler < written).then(|| {
            format!(
                "{} of {written} structural keys come from gvg's graph, confirmed by a text search. Structural \
                 candidates rejected as unconfirmed: {unconfirmed}.\nNo question covers what the graph cannot resolve, which \
                 favours it. With --scip, keys come from a compiler.",
                written - by_compiler
            )
        })
    }
}
