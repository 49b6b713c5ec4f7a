//! A question in a view of its repository, where lines may have moved or gone.

use std::borrow::Cow;
use std::path::Path;

use gvg_base::{Result, re};
use gvg_session::Kind;

use super::grade::percent_decoded;
use super::{Key, Question, has_word};
use crate::{Shifts, Task};

impl Question {
    /// With its key's lines as a view numbers them. A line that the view lacks becomes 0, which no answer gives.
    pub(super) fn shifted(&self, shifts: &Shifts) -> Cow<'_, Self> {
        let mut question = Cow::Borrowed(self);
        if !shifts.is_empty() && self.kind() != Kind::Overview {
            question
                .to_mut()
                .key
                .evidence_mut()
                .for_each(|place| place.line = shifts.line(&place.path, place.line).unwrap_or(0));
        }
        question
    }

    /// A line counts only with its file's name.
    pub(super) fn shifts_for(&self, answer: &str, shifts: &Shifts) -> Shifts {
        let answer = format!("{answer} {}", percent_decoded(answer)).to_lowercase();
        let matters = |path: &str| {
            self.key.facts().iter().flat_map(|fact| fact.places()).any(|place| place.path == path)
                || answer.contains(&path.rsplit(['/', ' ']).next().unwrap_or(path).to_lowercase())
        };
        shifts.only(|path| self.kind() != Kind::Overview && matters(path))
    }

    pub(super) fn require_answer_in(&self, arm: &str, shifts: &Shifts, pinned: &Path, view: &Path) -> Result<()> {
        if shifts.is_empty() || self.kind() == Kind::Overview {
            return Ok(());
        }
        if let Some(place) = moved_place_in(&self.prompt, shifts) {
            let cause =
                format!("the prompt of `{}` names {place}, which has another line number for arm `{arm}`", self.id);
            return Err(self.place.problem(cause, "name the symbol and its file, and no line"));
        }
        let has = |tree: &Path, path: &str, word: &str| {
            gvg_base::text::read(&tree.join(path)).is_ok_and(|text| has_word(&text, word))
        };
        let problem =
            |cause: String, remedy| Err(self.place.problem(format!("the key of `{}` {cause}", self.id), remedy));
        if matches!(self.key, Key::Words(_)) {
            return problem(
                format!("has only words and no evidence, so it cannot be mapped to the view of arm `{arm}`"),
                "write it as facts with evidence",
            );
        }
        let remedy = "compare views only on what each shows: paths, symbols and tests, with a line of code as evidence";
        for fact in self.key.facts().iter().filter(|fact| !fact.optional) {
            let is_id = |word: &str| ["M-", "V-M-", "DF-", "C-"].iter().any(|kind| word.starts_with(kind));
            // A number may be worked out rather than read.
            let is_lost = |word: &str| {
                let went = |path: &String| has(pinned, path, word) && !has(view, path, word);
                !has(view, &fact.evidence.path, word)
                    && (is_id(word) || (word.contains(char::is_alphabetic) && shifts.paths().any(went)))
            };
            if shifts.line(&fact.evidence.path, fact.evidence.line).is_none() {
                return problem(format!("rests on {}, which arm `{arm}` does not see", fact.evidence.place()), remedy);
            } else if fact.claim.is_some() && !fact.is_symbol() && fact.spellings().all(is_lost) {
                return problem(format!("asks for {fact}, which only the declared layer says"), remedy);
            }
        }
        Ok(())
    }
}

/// A file and line that `text` names, and that the view numbers otherwise.
fn moved_place_in(text: &str, shifts: &Shifts) -> Option<String> {
    let lines = re!(r"(?:\.\w+:|#L|\b[Ll]ines? )([0-9]+)").captures_iter(text);
    let lines = lines.filter_map(|found| found[1].parse::<u32>().ok());
    let named = shifts.paths().filter(|path| has_word(text, path.rsplit('/').next().unwrap_or(path)));
    let mut places = lines.flat_map(|line| named.clone().map(move |path| (path, line)));
    places.find(|(path, line)| shifts.line(path, *line) != Some(*line)).map(|(path, line)| format!("{path}:{line}"))
}
