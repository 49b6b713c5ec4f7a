//! Grading an answer against its key. No model takes part, so stored answers can be graded again.
//!
//! `reply` finds the answer block, which `block` grades exactly. A reply without one is prose, which `answer` parses and
//! `strict` grades by rules about English. Those rules serve stored answers, and are not to grow.

mod answer;
mod block;
mod contains;
mod coverage;
mod paths;
mod reply;
mod strict;
#[cfg(test)]
mod tests;

pub use answer::Symbol;
pub use contains::has_word;
pub use coverage::{Coverage, Share};
pub(crate) use paths::percent_decoded;

use std::cell::LazyCell;

use gvg_session::Kind;

use self::reply::{Reply, answer_block};
use crate::question::{Key, Question};
use crate::{Fault, FaultKind, Grade, Grader, Task};

/// Follows each question whose answer is a list of facts. Every call to the model pays for it, so it is short.
const BLOCK_REQUEST: &str = "End with this block, which alone is graded. One fact a line and no other words: a name or \
    a value, then its place, as far as asked. A chain goes in order. Write `none` if you find nothing.\n\
    ```answer\nNAME_OR_VALUE PATH:LINE\n```";

/// What asks for the answer block, if work of this `kind` is graded by one.
pub fn block_request(kind: Kind) -> Option<&'static str> {
    matches!(kind, Kind::Structural | Kind::Exact | Kind::Intent).then_some(BLOCK_REQUEST)
}

impl Question {
    pub fn grade(&self, answer: &str, grader: Grader) -> Grade {
        let is_strict = grader == Grader::Strict && matches!(self.key, Key::Facts { .. });
        let by_words = |text: &str| contains::grade(&self.key, &paths::KnownPaths::of(self), text);
        match (Reply::read(answer), &self.key) {
            (_, Key::Facts { .. }) if self.kind() == Kind::Overview => {
                coverage::grade(&self.key, &reply::without_thoughts(answer))
            }
            (Reply::Block(lines), _) => {
                Grade { has_block: true, ..if is_strict { block::grade(self, &lines) } else { by_words(&lines) } }
            }
            (Reply::Prose(prose), _) => {
                let known = LazyCell::new(|| format!("{} {:?}", self.key(), self.topic));
                let prose = reply::with_words_apart(&prose, |word| known.contains(word));
                if is_strict { strict::grade(self, &prose) } else { by_words(&prose) }
            }
        }
    }

    /// What a record keeps of `answer`: no more than a grade needs, since the rest may quote source code.
    pub(super) fn graded_part(&self, answer: &str) -> String {
        match Reply::read(answer) {
            Reply::Block(lines) if self.kind() != Kind::Overview => answer_block(&lines),
            _ => {
                let prose = reply::without_thoughts(answer);
                let shorter = reply::without_listings(&prose);
                let is_graded_alike = |grader| self.grade(&shorter, grader) == self.grade(&prose, grader);
                let is_enough = shorter == prose || [Grader::Strict, Grader::Contains].into_iter().all(is_graded_alike);
                if is_enough { shorter.into_owned() } else { prose.clone() }
            }
        }
    }
}

impl Grade {
    fn of(grader: Grader, demanded: usize, faults: Vec<Fault>) -> Self {
        let right = demanded - faults.iter().filter(|fault| fault.fact.is_some()).count();
        let is_wrong_item =
            |fault: &&Fault| !matches!(fault.kind, FaultKind::Missing | FaultKind::NoPlace | FaultKind::WrongOrder);
        let items = right + faults.iter().filter(is_wrong_item).count();
        Self {
            correct: faults.is_empty(),
            grader,
            precision: (grader == Grader::Strict && items > 0).then(|| right as f64 / items as f64),
            recall: right as f64 / demanded.max(1) as f64,
            faults,
            has_block: false,
        }
    }
}
