//! Where something is defined.

use gvg_lang::Name;
use gvg_session::TaskType;

use super::{Pool, Recipe, Size, Subject, Writer, require};
use crate::question::generate::Rejection::{self, Ambiguous, Unconfirmed, Unsuitable};
use crate::question::generate::text::{DefinitionId, FileRole, Kind};
use crate::question::{Asks, Draft, Fact};

const MOST_DEFINITIONS: usize = 4;
const SHORTEST_NAME: usize = 6;

pub const DEFINITION: &[Recipe] = &[
    Recipe { pool: Pool::Definitions, fits: is_unique_function, write: one },
    Recipe { pool: Pool::Definitions, fits: is_shared_method, write: one },
    Recipe { pool: Pool::Definitions, fits: |it, id| it.is(id, &[Kind::Type]) && it.is_unique(id), write: one },
    Recipe { pool: Pool::Definitions, fits: |it, id| it.is(id, &[Kind::Function]) && !it.is_unique(id), write: all },
    Recipe { pool: Pool::Definitions, fits: is_overloaded, write: overloads },
];

fn is_unique_function(writer: &Writer, id: Subject) -> bool {
    let kind = if writer.text.files[id.file].language.has.only_methods { Kind::Method } else { Kind::Function };
    writer.is(id, &[kind]) && writer.is_unique(id)
}

fn is_overloaded(writer: &Writer, id: Subject) -> bool {
    writer.is(id, &[Kind::Method]) && writer.text.definition(id).parameters.is_some() && writer.text.has_twin(id)
}

/// Its owner is a type, and not an object that happens to hold a function.
fn is_shared_method(writer: &Writer, id: Subject) -> bool {
    let owners =
        writer.text.definition(id).owner.as_deref().map_or(&[][..], |owner| writer.text.named(Name::new(owner)));
    writer.is(id, &[Kind::Method])
        && !writer.is_unique(id)
        && owners.iter().any(|owner| writer.is(*owner, &[Kind::Type]))
}

/// A name that has one definition, or a method that has one in its type.
fn one(writer: &Writer, id: Subject, size: Size) -> Result<Draft, Rejection> {
    check_name(writer, id, size)?;
    let (named, definition) = (writer.named(id), writer.text.definition(id));
    // The path would be half of the answer.
    require(named.subject == definition.qualified(), Ambiguous)?;
    let noun = match definition.kind {
        Kind::Type => "type",
        Kind::Method => "method",
        _ => "function",
    };
    let it = &named.phrase;
    let question = writer
        .one_of(id, [format!("Where is the {noun} {it} defined?"), format!("Find the definition of the {noun} {it}.")]);
    Ok(writer.draft(TaskType::Definition, id.file, named.subject, question + &form(writer), vec![place(writer, id)]))
}

/// A name that several functions have. The key holds them all.
fn all(writer: &Writer, id: Subject, size: Size) -> Result<Draft, Rejection> {
    check_name(writer, id, size)?;
    let (text, namesakes) = (writer.text, writer.text.namesakes(id));
    require(namesakes.len() <= MOST_DEFINITIONS, Unsuitable)?;
    let is_plain = |other: &DefinitionId| {
        let is_overloaded = namesakes.iter().any(|it| it != other && it.file == other.file);
        writer.is(*other, &[Kind::Function]) && text.files[other.file].role != FileRole::Doubtful && !is_overloaded
    };
    require(namesakes.iter().all(is_plain), Ambiguous)?;
    let name = &text.definition(id).name;
    let prompt = format!("More than one function is named `{name}`. Find every definition.{}", form(writer));
    let facts = namesakes.iter().map(|id| place(writer, *id)).collect();
    Ok(writer.draft(TaskType::Definition, id.file, name.to_string(), prompt, facts))
}

/// A method that its type has several times. The key holds them all.
fn overloads(writer: &Writer, id: Subject, size: Size) -> Result<Draft, Rejection> {
    check_name(writer, id, size)?;
    let (text, own) = (writer.text, writer.text.definition(id));
    let all = Vec::from_iter(text.namesakes(id).iter().copied().filter(|it| text.definition(*it).owner == own.owner));
    require(all.len() <= MOST_DEFINITIONS, Unsuitable)?;
    require(all.iter().all(|it| it.file == id.file && writer.is(*it, &[Kind::Method, Kind::Declared])), Ambiguous)?;
    // The same method on both sides of an `#if` is no overload.
    require(text.twins(id).all(|twin| text.definition(twin).parameters != own.parameters), Ambiguous)?;
    let (name, owner) = (own.qualified(), own.owner.as_deref().unwrap_or_default());
    let prompt = format!("The method `{name}` is overloaded. Find each definition of it in `{owner}`.{}", form(writer));
    let facts = all.iter().map(|id| place(writer, *id)).collect();
    Ok(writer.draft(TaskType::Definition, id.file, name, prompt, facts))
}

fn check_name(writer: &Writer, id: Subject, size: Size) -> Result<(), Rejection> {
    let name = &writer.text.definition(id).name;
    require(name.len() >= size.least(SHORTEST_NAME) && name.chars().all(gvg_lang::is_word), Unsuitable)?;
    require(!writer.text.unread.has_name(name), Unconfirmed)
}

fn form(writer: &Writer) -> String {
    format!(" {} Give the file:line on which the name stands.", writer.leave_out())
}

fn place(writer: &Writer, id: DefinitionId) -> Fact {
    Fact::place(Asks::Line, writer.definition_evidence(id))
}
