//! The seeded, stratified draw of one type's questions.

use std::collections::{BTreeMap, BTreeSet};

use gvg_session::TaskType;

use super::recipes::{self, Recipe, Size, Subject, Writer};
use super::text::{FileRole, Language};
use super::{Rejection, Tally};
use crate::question::Draft;

/// A language takes turns with the others if it has at least one in so many of the definitions.
pub const SHARE: usize = 12;
/// A stratum is given up after so many subjects in a row have failed.
pub const PATIENCE: usize = 400;

pub struct Draw<'a, 'w> {
    writer: &'a Writer<'w>,
    question_type: TaskType,
    /// The subjects of all types so far. Questions that share one are not independent.
    taken: &'a mut BTreeSet<String>,
    rejected: BTreeMap<Subject, Rejection>,
    drafts: Vec<Draft>,
}

/// The subjects of one recipe in one language that are still to try, the next one last.
struct Stratum {
    recipe: &'static Recipe,
    subjects: Vec<Subject>,
}

impl<'a, 'w> Draw<'a, 'w> {
    pub fn new(writer: &'a Writer<'w>, question_type: TaskType, taken: &'a mut BTreeSet<String>) -> Self {
        Self { writer, question_type, taken, rejected: BTreeMap::new(), drafts: Vec::new() }
    }

    /// Adds a question about a subject that the user chose.
    pub fn ask(&mut self, subject: Subject) -> Result<(), Rejection> {
        let recipes = recipes::of(self.question_type).iter().filter(|recipe| (recipe.fits)(self.writer, subject));
        let mut reason = Rejection::Unsuitable;
        for recipe in recipes {
            match self.attempt(recipe, subject, Size::Any) {
                Ok(()) => return Ok(()),
                Err(rejection) => reason = reason.max(rejection),
            }
        }
        Err(reason)
    }

    /// Draws until there are `wanted` questions: from the main languages, then from any, then with smaller answers.
    pub fn fill(mut self, wanted: usize) -> (Vec<Draft>, Tally) {
        let weights = self.writer.text.weights();
        let total: usize = weights.values().sum();
        let all = Vec::from_iter(weights.keys().copied());
        let (main, minor): (Vec<_>, Vec<_>) = all.iter().partition(|language| weights[*language] * SHARE >= total);
        for (languages, size) in [(main, Size::Usual), (minor, Size::Usual), (all, Size::Any)] {
            let mut strata = if self.drafts.len() < wanted { self.strata(&languages) } else { Vec::new() };
            while self.drafts.len() < wanted && !strata.is_empty() {
                strata.retain_mut(|stratum| self.drafts.len() >= wanted || self.take_from(stratum, size));
            }
        }
        let tally = Tally::of(self.question_type, &self.drafts, self.rejected.into_values());
        (self.drafts, tally)
    }

    /// Each recipe in each language, in an order in which even the first few differ in both.
    fn strata(&self, languages: &[Language]) -> Vec<Stratum> {
        let recipes = recipes::of(self.question_type).iter().enumerate();
        let round =
            |round| recipes.clone().map(move |(at, recipe)| (recipe, languages[(at + round) % languages.len()]));
        (0..languages.len()).flat_map(round).map(|(recipe, language)| self.stratum(recipe, language)).collect()
    }

    fn stratum(&self, recipe: &'static Recipe, language: Language) -> Stratum {
        let (writer, text) = (self.writer, self.writer.text);
        let files = text.files.iter().enumerate();
        let files = files.filter(|(_, file)| file.language == language && file.role == FileRole::Product);
        let all = files.flat_map(|(file, read)| (0..recipe.pool.size(read)).map(move |at| Subject { file, at }));
        let mut subjects = Vec::from_iter(all.filter(|subject| (recipe.fits)(writer, *subject)));
        let salted = |subject: &Subject| format!("{} {}", self.question_type, recipe.pool.text(text, *subject));
        subjects.sort_by_cached_key(|subject| writer.rank(subject.file, &salted(subject)));
        Stratum { recipe, subjects }
    }

    /// Whether the stratum gave a question.
    fn take_from(&mut self, stratum: &mut Stratum, size: Size) -> bool {
        for _ in 0..PATIENCE {
            let Some(subject) = stratum.subjects.pop() else { break };
            if self.taken.contains(stratum.recipe.pool.text(self.writer.text, subject)) {
                continue;
            }
            match self.attempt(stratum.recipe, subject, size) {
                Ok(()) => return true,
                Err(rejection) => drop(self.rejected.insert(subject, rejection)),
            }
        }
        false
    }

    fn attempt(&mut self, recipe: &Recipe, subject: Subject, size: Size) -> Result<(), Rejection> {
        let draft = (recipe.write)(self.writer, subject, size)?;
        if self.drafts.iter().any(|earlier| earlier.subject == draft.subject) {
            return Err(Rejection::Unsuitable);
        }
        self.taken.insert(recipe.pool.text(self.writer.text, subject).to_owned());
        self.rejected.remove(&subject);
        self.drafts.push(draft);
        Ok(())
    }
}
