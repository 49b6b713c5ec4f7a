//! Callers, callees, chain and impact.

use std::collections::{BTreeMap, BTreeSet};

use gvg_graph::source::EntryPoint;
use gvg_session::TaskType;

use super::wording::{CLOSURES, ELEMENTS};
use super::{Pool, Recipe, Size, Subject, Writer, require};
use crate::question::generate::Rejection::{self, Ambiguous, Unconfirmed, Unsuitable};
use crate::question::generate::calls::Call;
use crate::question::generate::chains::{CallChain, Link, shortest_chains};
use crate::question::generate::text::{DefinitionId, Kind};
use crate::question::{Asks, Draft, Fact};

/// A longer answer tests patience, and one slip fails it.
pub const MOST_CALLS: usize = 8;
pub const MOST_AFFECTED: usize = 12;
pub const MOST_STEPS: usize = 5;
/// A chain that ends at a shorter name, such as `get`, ends at nothing in particular.
pub const SHORTEST_END: usize = 6;
/// A shared name that is called more often than this is not worth sifting.
const MOST_APPARENT_CALLS: usize = 80;

const PLAIN: &[Kind] = &[Kind::Function, Kind::Method];
const WITH_CODE: &[Kind] = &[Kind::Function, Kind::Method, Kind::Wrapped];

const fn recipe(
    fits: fn(&Writer, Subject) -> bool,
    write: fn(&Writer, Subject, Size) -> Result<Draft, Rejection>,
) -> Recipe {
    Recipe { pool: Pool::Definitions, fits, write }
}

pub const CALLERS: &[Recipe] = &[
    recipe(is_unique, callers),
    recipe(is_shared, callers),
    recipe(is_declared, callers),
    recipe(is_overload, callers),
];
pub const CALLEES: &[Recipe] = &[recipe(is_unique, callees), recipe(is_shared, callees)];
pub const IMPACT: &[Recipe] = &[recipe(is_unique, impact), recipe(is_shared, impact), recipe(is_unique, impact)];
pub const CHAIN: &[Recipe] = &[
    recipe(is_entry, |writer, start, size| chain(writer, start, size, Link::Direct)),
    recipe(has_code, |writer, start, size| chain(writer, start, size, Link::Direct)),
    recipe(may_dispatch, |writer, start, size| chain(writer, start, size, Link::Dispatched)),
];

fn is_unique(writer: &Writer, id: Subject) -> bool {
    writer.is(id, PLAIN) && writer.is_unique(id)
}

fn is_shared(writer: &Writer, id: Subject) -> bool {
    writer.is(id, PLAIN) && !writer.is_unique(id)
}

/// In a language without overloads, a unique name has this turn too.
fn is_overload(writer: &Writer, id: Subject) -> bool {
    match writer.text.files[id.file].language.has.overloads {
        true => writer.is(id, PLAIN) && writer.calls.is_plain_overload(id),
        false => is_unique(writer, id),
    }
}

fn is_declared(writer: &Writer, id: Subject) -> bool {
    writer.is(id, &[Kind::Declared]) && !writer.is_unique(id) && knows_types(writer, id)
}

fn has_code(writer: &Writer, id: Subject) -> bool {
    writer.is(id, WITH_CODE) && writer.body(id).is_some()
}

fn is_entry(writer: &Writer, id: Subject) -> bool {
    has_code(writer, id) && writer.entry(id).is_some()
}

fn may_dispatch(writer: &Writer, id: Subject) -> bool {
    let text = writer.text;
    let names_a_declared_method = |site| {
        let named = text.named(text.occurrence(site).name);
        named.len() == 2 && named.iter().any(|id| text.definition(*id).kind == Kind::Declared)
    };
    has_code(writer, id) && knows_types(writer, id) && text.sites_in(id).any(names_a_declared_method)
}

/// It takes a compiler, or declared types, to tell a call of a declared method from one of its implementation.
fn knows_types(writer: &Writer, id: Subject) -> bool {
    let language = writer.text.files[id.file].language;
    language.has.only_methods || writer.calls.resolver.is_compiler(language)
}

/// The calls of `id`, if there are at least `least` and not too many.
fn some_callers(writer: &Writer, id: Subject, least: usize) -> Result<Vec<Call>, Rejection> {
    let most = if writer.is_unique(id) { MOST_CALLS } else { MOST_APPARENT_CALLS };
    require((least..=most).contains(&writer.calls.apparent_calls(id)), Unsuitable)?;
    let calls = writer.calls.callers(id)?;
    let callers = BTreeSet::from_iter(calls.iter().map(|call| call.caller));
    require(callers.len() >= least && calls.len() <= MOST_CALLS, Unsuitable)?;
    Ok(calls)
}

fn callers(writer: &Writer, id: Subject, size: Size) -> Result<Draft, Rejection> {
    let calls = some_callers(writer, id, size.least(2))?;
    let fact = |call: &Call| {
        writer.symbol(call.caller, Asks::Line, writer.evidence(call.site.file, writer.text.occurrence(call.site).line))
    };
    let mut facts = Vec::from_iter(calls.iter().map(fact));
    facts.dedup();
    let named = writer.named(id);
    let question = match &named.phrase {
        it if writer.is(id, &[Kind::Declared]) => {
            format!("Which functions call {it}, a method of {}?", writer.abstraction(id))
        }
        it => {
            writer.one_of(id, [format!("Which functions call {it}?"), format!("Find every function that calls {it}.")])
        }
    };
    let (elements, leave_out) = (writer.elements(&calls), writer.leave_out());
    let prompt = format!(
        "{question}{CLOSURES}{elements} {leave_out} For each call, give the calling function and the file:line."
    );
    Ok(writer.draft(TaskType::Callers, id.file, named.subject, prompt, facts))
}

fn callees(writer: &Writer, id: Subject, size: Size) -> Result<Draft, Rejection> {
    let least = size.least(3);
    require(writer.calls.apparent_callees(id) >= least, Unsuitable)?;
    let (calls, allowed) = writer.calls.callees(id)?;
    let mut callees = Vec::from_iter(calls.iter().map(|call| call.callee));
    let mut seen = BTreeSet::new();
    callees.retain(|callee| seen.insert(writer.text.first_overload(*callee)));
    require((least..=MOST_CALLS).contains(&callees.len()), Unsuitable)?;

    let fact = |id: &DefinitionId| writer.symbol(*id, Asks::File, writer.definition_evidence(*id));
    let allowed = allowed.into_iter().filter(|id| seen.insert(writer.text.first_overload(*id)));
    let facts = callees.iter().map(fact).chain(allowed.map(|id| Fact { optional: true, ..fact(&id) })).collect();
    let named = writer.named(id);
    let it = &named.phrase;
    let question = writer.one_of(
        id,
        [
            format!("Which of this project's own functions and methods does {it} call directly?"),
            format!("List the project's own functions and methods that {it} calls directly."),
        ],
    );
    let declared = callees.iter().find(|callee| writer.is(**callee, &[Kind::Declared]));
    let dispatch = declared.map_or_else(String::new, |id| {
        format!(" For a call through {}, give the method that it declares.", writer.abstraction(*id))
    });
    let others = match writer.text.files[id.file].language {
        language if language.has.variant_calls => "library calls, macros and enum variants",
        language if language.has.method_references => "library calls and constructors",
        language if language.has.only_methods => "library calls, constructors and properties",
        _ if writer.text.has_vendored_code => "calls into libraries and vendored code",
        _ => "library calls",
    };
    let has_constructors = writer.text.files[id.file].language.constructor.is_some();
    let constructors = if has_constructors { " The constructors of classes may be left out." } else { "" };
    let prompt = format!(
        "{question} Count calls in its closures, and leave out {others}.{constructors}{}{dispatch} \
         Give each name with the file that defines it.",
        writer.elements(&calls)
    );
    Ok(writer.draft(TaskType::Callees, id.file, named.subject, prompt, facts))
}

fn impact(writer: &Writer, id: Subject, size: Size) -> Result<Draft, Rejection> {
    let mut calls = some_callers(writer, id, size.least(2))?;
    let direct = BTreeSet::from_iter(calls.iter().map(|call| call.caller));
    for &caller in &direct {
        // The callers of an overload's siblings would be as fair an answer.
        require(writer.calls.is_nameable(caller), Ambiguous)?;
        require(writer.calls.apparent_calls(caller) <= MOST_APPARENT_CALLS, Unsuitable)?;
        calls.extend(writer.calls.callers(caller)?);
    }
    let own = writer.text.first_overload(id);
    require(calls.iter().all(|call| writer.text.first_overload(call.caller) != own), Ambiguous)?;
    let (mut order, mut lines) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for call in &calls {
        let caller = writer.text.first_overload(call.caller);
        let known = lines.entry(caller).or_default();
        order.extend(known.is_empty().then_some(caller));
        let evidence = writer.evidence(call.site.file, writer.text.occurrence(call.site).line);
        known.extend((!known.contains(&evidence)).then_some(evidence));
    }
    require(order.len() >= direct.len() + size.least(2) && order.len() <= MOST_AFFECTED, Unsuitable)?;

    let fact = |caller: &DefinitionId| Fact {
        also: lines[caller][1..].to_vec(),
        ..writer.symbol(*caller, Asks::File, lines[caller][0].clone())
    };
    let named = writer.named(id);
    let it = &named.phrase;
    let question = writer.one_of(
        id,
        [
            format!("The behaviour of {it} is about to change. Which functions call it, and which call those?"),
            format!("What could a change to {it} affect? Find its callers and their callers, and go no further."),
        ],
    );
    let (elements, leave_out) = (writer.elements(&calls), writer.leave_out());
    let prompt =
        format!("{question}{CLOSURES}{elements} {leave_out} Give each function's name with the file that defines it.");
    let draft = writer.draft(TaskType::Impact, id.file, named.subject, prompt, order.iter().map(fact).collect());
    Ok(Draft { depth: Some(2), ..draft })
}

fn chain(writer: &Writer, start: Subject, size: Size, link: Link) -> Result<Draft, Rejection> {
    require(writer.calls.is_nameable(start), Ambiguous)?;
    require(!writer.text.unread.has_name_in_code(&writer.text.definition(start).name), Unconfirmed)?;
    let least_steps = 1 + size.least(2);
    let found = shortest_chains(&writer.calls, start, MOST_STEPS);
    let name = |id: &DefinitionId| &writer.text.definition(*id).name;
    // With a name twice in it, an answer could not show its order.
    let is_fit = |chain: &&CallChain| {
        let names = BTreeSet::from_iter(chain.functions.iter().map(name));
        let is_telling = chain.functions.last().is_some_and(|end| name(end).len() >= size.least(SHORTEST_END));
        is_telling && chain.link == link && chain.functions.len() > least_steps && names.len() == chain.functions.len()
    };
    let rank = |chain: &&CallChain| chain.functions.last().map(|end| writer.rank(end.file, name(end)));
    let Some(CallChain { functions, .. }) = found.iter().filter(is_fit).min_by_key(rank) else {
        return Err(if found.iter().any(|chain| chain.link == Link::Doubtful) { Unconfirmed } else { Unsuitable });
    };

    require(!writer.calls.resolver.knows_a_rival(functions), Ambiguous)?;
    let end = functions[functions.len() - 1];
    let fact = |id: &DefinitionId| Fact {
        optional: [start, end].contains(id),
        ..writer.symbol(*id, Asks::File, writer.definition_evidence(*id))
    };
    let (from, to) = (writer.named(start), writer.named(end));
    let role = match writer.entry(start) {
        Some(EntryPoint::Route(_)) => "the route handler ",
        Some(EntryPoint::Command(_)) => "the command handler ",
        Some(EntryPoint::Main) | None => "",
    };
    let (first, last) = (format!("{role}{}", from.phrase), &to.phrase);
    let question = writer.one_of(
        start,
        [
            format!("What is the shortest chain of calls from {first} to {last}?"),
            format!("How does {first} reach {last}? Trace the shortest chain of calls."),
        ],
    );
    let mut files = functions.iter().map(|id| &writer.text.files[id.file]);
    let has_jsx = files.any(|file| gvg_lang::paths::ends_with_any(&file.path, file.language.files.with_elements));
    let elements = if has_jsx { ELEMENTS } else { "" };
    let dispatch = match link {
        Link::Dispatched => {
            format!(" Where a call goes through {}, name the implementation.", writer.abstraction(start))
        }
        _ => String::new(),
    };
    let prompt = format!(
        "{question}{CLOSURES}{elements}{dispatch} Give its functions in order, each with the file that defines it."
    );
    let draft = writer.draft(TaskType::Chain, start.file, to.subject, prompt, functions.iter().map(fact).collect());
    Ok(Draft { from: Some(from.subject), ..draft })
}
