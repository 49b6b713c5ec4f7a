//! A question about a subject that the user chose.

use std::str::FromStr;

use gvg_base::{Problem, Result};
use gvg_lang::overloads::split_symbol;
use gvg_session::TaskType;

use super::recipes::{self, Pool, Subject};
use super::text::{Kind, Text};
use super::{Rejection, TYPES};
use crate::question::Symbol;

/// Written `TYPE=SUBJECT`. The subject of a chain is its start.
#[derive(Debug, Clone)]
pub struct Request {
    pub(super) question_type: TaskType,
    pub(super) subject: String,
}

pub fn question_type(name: &str) -> Result<TaskType> {
    let names = TYPES.map(|it| it.to_string());
    let at = names.iter().position(|it| it.eq_ignore_ascii_case(name.trim()));
    at.map(|at| TYPES[at]).ok_or_else(|| Problem::unknown("type", name, names.iter().map(String::as_str)))
}

impl FromStr for Request {
    type Err = Problem;

    fn from_str(written: &str) -> Result<Self> {
        let parts = written.split_once('=').filter(|(_, subject)| !subject.trim().is_empty());
        let (name, subject) =
            parts.ok_or_else(|| Problem::new("it names no subject", "write TYPE=SUBJECT, as in callers=save"))?;
        Ok(Self { question_type: question_type(name)?, subject: subject.trim().to_owned() })
    }
}

impl Request {
    pub(super) fn find(&self, text: &Text) -> Result<Subject> {
        let (pool, symbol) = (recipes::of(self.question_type)[0].pool, Symbol::parse(&self.subject));
        let (parameters, squeezed) = (split_symbol(&self.subject).1, |list: &str| list.replace(' ', ""));
        let list = |id: Subject| text.definition(id).parameters.as_ref().map(ToString::to_string);
        let is_meant = |subject: &Subject| match pool {
            Pool::Messages => pool.text(text, *subject).contains(&self.subject),
            Pool::Variables => pool.text(text, *subject) == self.subject,
            Pool::Definitions => {
                let (definition, path) =
                    (text.definition(*subject), std::path::Path::new(&text.files[subject.file].path));
                *definition.name == *symbol.name()
                    && definition.kind != Kind::Block
                    && !(definition.kind == Kind::Constructor && definition.owner.as_deref() == Some(symbol.name()))
                    && parameters
                        .filter(|_| text.has_twin(*subject))
                        .is_none_or(|written| list(*subject).is_none_or(|own| squeezed(&own) == squeezed(written)))
                    && symbol.owner().is_none_or(|owner| definition.owner.as_deref() == Some(owner))
                    && symbol.path.as_ref().is_none_or(|end| path.ends_with(end))
            }
        };
        let files = text.files.iter().enumerate();
        let all = files.flat_map(|(file, read)| (0..pool.size(read)).map(move |at| Subject { file, at }));
        let mut meant = Vec::from_iter(all.filter(is_meant));
        // There is no other way to write a function that shares its file with a method of its name.
        let is_top_level = |id: &Subject| text.definition(*id).owner.is_none() && !text.definition(*id).is_local;
        // A field may have the name of the method that reads it.
        let is_method = |id: &Subject| text.definition(*id).parameters.is_some();
        if pool == Pool::Definitions && self.question_type != TaskType::Config && meant.iter().any(is_method) {
            meant.retain(is_method);
        }
        if pool == Pool::Definitions && symbol.path.is_some() && meant.iter().any(is_top_level) {
            meant.retain(is_top_level);
        }
        match &meant[..] {
            [] => Err(self.problem("there is no such thing outside tests", "write name, Type.name or path:name")),
            several @ [_, _, ..] if pool == Pool::Definitions && self.question_type != TaskType::Definition => {
                let spelled = |id: &Subject| {
                    format!(
                        "{}:{}{}",
                        text.files[id.file].path,
                        text.definition(*id).qualified(),
                        list(*id).unwrap_or_default()
                    )
                };
                Err(self.choice(several.iter().map(spelled).collect()))
            }
            [first, ..] => Ok(*first),
        }
    }

    pub(super) fn choice(&self, definitions: Vec<String>) -> Problem {
        let some = definitions[..definitions.len().min(5)].join(", ");
        self.problem(&format!("it has {} definitions", definitions.len()), &format!("choose one, such as {some}"))
    }

    pub(super) fn refusal(&self, rejection: Rejection) -> Problem {
        let cause = match rejection {
            Rejection::Unsuitable => "its answer would be empty, too long, or easy to guess",
            Rejection::Ambiguous => "it has more than one defensible answer",
            Rejection::Unconfirmed => {
                "gvg cannot tell what one use of a relevant name refers to; --scip may resolve it, unless it is in a \
                 file that gvg cannot parse"
            }
        };
        self.problem(cause, "choose another subject, or write this question yourself")
    }

    fn problem(&self, cause: &str, remedy: &str) -> Problem {
        Problem::new(format!("no {} question about `{}`: {cause}", self.question_type, self.subject), remedy)
    }
}
