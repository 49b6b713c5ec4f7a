//! The phrases that prompts share.

use gvg_lang::CallForm;

use super::Writer;
use crate::question::generate::calls::Call;
use crate::question::generate::text::{DefinitionId, Kind, Role};

pub const ELEMENTS: &str = " Rendering a component counts as calling it.";
pub const CLOSURES: &str = " A call in a closure counts for the function around it.";

/// A function as a question names it: with no more of its place than makes it the only one.
pub struct Named {
    /// For the prompt.
    pub phrase: String,
    /// For the scripted agent.
    pub subject: String,
}

impl Writer<'_> {
    pub(super) fn named(&self, id: DefinitionId) -> Named {
        let (text, definition, file) = (self.text, self.text.definition(id), &self.text.files[id.file]);
        let owner = definition.owner.as_deref();
        let parameters = definition.parameters.as_ref().filter(|_| self.calls.is_plain_overload(id));
        let subject = definition.qualified() + &parameters.map(ToString::to_string).unwrap_or_default();
        let written = if file.language.has.colon_paths { subject.replace('.', "::") } else { subject.clone() };
        let is_rival = |other: &DefinitionId| {
            // Its parameters tell it from its overloads, and a field is no method.
            let is_apart = definition.parameters.is_some()
                && (text.definition(*other).kind == Kind::Value || parameters.is_some() && other.file == id.file);
            *other != id && !is_apart && (owner.is_none() || text.definition(*other).owner.as_deref() == owner)
        };
        if text.namesakes(id).iter().any(is_rival) {
            let has_neighbour = text.namesakes(id).iter().any(|other| *other != id && other.file == id.file);
            let place = if has_neighbour && owner.is_none() { "at the top level of" } else { "in" };
            Named { phrase: format!("`{written}` {place} {}", file.path), subject: format!("{}:{subject}", file.path) }
        } else {
            Named { phrase: format!("`{written}`"), subject }
        }
    }

    /// One of several ways to put a question, so that a result does not hang on a turn of phrase.
    pub(super) fn one_of<const N: usize>(&self, id: DefinitionId, phrases: [String; N]) -> String {
        let rank = self.rank(id.file, &format!("phrase {}", id.at)) % N as u64;
        phrases.into_iter().nth(rank as usize).unwrap_or_default()
    }

    /// What a declared method belongs to.
    pub(super) fn abstraction(&self, id: DefinitionId) -> &'static str {
        self.text.files[id.file].language.interface
    }

    pub(super) fn leave_out(&self) -> &'static str {
        if self.text.has_vendored_code { "Leave out tests and vendored code." } else { "Leave out tests." }
    }

    /// Says how to read JSX, where there is some.
    pub(super) fn elements(&self, calls: &[Call]) -> &'static str {
        let is_element = |call: &Call| self.text.occurrence(call.site).role == Role::Call(CallForm::Jsx);
        if calls.iter().any(is_element) { ELEMENTS } else { "" }
    }
}
