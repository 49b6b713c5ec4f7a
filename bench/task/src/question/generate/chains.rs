//! The chains of calls from one function that are certainly the only shortest ones.
//!
//! The search also follows every step that only might be a call. A chain counts if none of those gives another as
//! short, and each of its own steps is confirmed. Code that was not read may call whatever it names.

use std::collections::{BTreeMap, BTreeSet};

use super::calls::Calls;
use super::resolver::Target;
use super::text::{DefinitionId, Kind, Role, Site, Text};

/// A level with more functions than this is not searched further.
const WIDEST: usize = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    Doubtful,
    /// Through a declared method, to the only method of its name.
    Dispatched,
    Direct,
}

#[derive(Clone)]
pub struct CallChain {
    /// From the start to the end.
    pub functions: Vec<DefinitionId>,
    /// The least sure of its steps. A chain that has a rival is doubtful.
    pub link: Link,
}

/// A shortest chain from `start` to each function that it may reach in `most_calls` steps.
pub fn shortest_chains(calls: &Calls, start: DefinitionId, most_calls: usize) -> Vec<CallChain> {
    let first = CallChain { functions: vec![start], link: Link::Direct };
    let (mut reached, mut level) = (BTreeMap::new(), BTreeMap::from([(start, first)]));
    let mut entered = BTreeSet::new();
    for _ in 0..most_calls {
        if level.len() > WIDEST || level.values().all(|chain| chain.link == Link::Doubtful) {
            break;
        }
        let mut next = BTreeMap::<DefinitionId, CallChain>::new();
        for to in
            named_in(calls.text, &entered, start).filter(|to| !reached.contains_key(to) && !level.contains_key(to))
        {
            next.insert(to, CallChain { functions: vec![start, to], link: Link::Doubtful });
        }
        let sites = level.keys().flat_map(|&from| calls.text.sites_in(from));
        let called = sites.filter(|&site| matches!(calls.text.occurrence(site).role, Role::Call(_)));
        entered = called.flat_map(|site| calls.text.unread_modules(site)).collect();
        for (&from, chain) in &level {
            for (to, link) in steps(calls, from) {
                if reached.contains_key(&to) || level.contains_key(&to) {
                    continue;
                }
                next.entry(to).and_modify(|rival| rival.link = Link::Doubtful).or_insert_with(|| CallChain {
                    functions: [&chain.functions[..], &[to]].concat(),
                    link: chain.link.min(link),
                });
            }
        }
        reached.append(&mut level);
        level = next;
    }
    reached.into_values().chain(level.into_values()).collect()
}

/// The functions, in the language of `start`, that the unread `modules` name.
fn named_in(text: &Text, modules: &BTreeSet<usize>, start: DefinitionId) -> impl Iterator<Item = DefinitionId> {
    let named = modules.iter().flat_map(|&module| text.unread.names_in(module)).flat_map(|name| text.named(name));
    named.copied().filter(move |id| {
        text.definition(*id).kind.is_function() && text.files[id.file].language == text.files[start.file].language
    })
}

/// Each function that `from` may call, with its surest link to it.
fn steps(calls: &Calls, from: DefinitionId) -> BTreeMap<DefinitionId, Link> {
    let text = calls.text;
    let mut steps = BTreeMap::new();
    for site in text.sites_in(from) {
        let occurrence = text.occurrence(site);
        if occurrence.role == Role::Inert || (occurrence.role == Role::Other && text.named(occurrence.name).is_empty())
        {
            continue;
        }
        let mut add = |to: DefinitionId, link: Link| {
            let definition = text.definition(to);
            let is_plain = || {
                let is_own = text.definition(from).body.as_ref().is_some_and(|body| body.contains(&occurrence.offset))
                    && text.function_at(site.file, occurrence.offset) == Some(from);
                occurrence.role != Role::Other
                    && is_own
                    && calls.is_nameable(to)
                    && !text.unread.has_name(&definition.name)
            };
            // Some readers follow a property, as its code may call something.
            let is_property = definition.kind == Kind::Value && text.files[to.file].language.has.only_methods;
            if (definition.kind.is_function() && definition.body.is_some()) || is_property {
                let link = if link != Link::Doubtful && is_plain() { link } else { Link::Doubtful };
                let known = steps.entry(to).or_insert(link);
                *known = link.max(*known);
            }
        };
        called_by_another_name(calls, site).into_iter().for_each(|id| add(id, Link::Doubtful));
        match calls.resolver.target(site) {
            Target::Outside => {}
            Target::Unknown | Target::Vague => {
                calls.resolver.possible_targets(site).for_each(|id| add(id, Link::Doubtful));
            }
            Target::Defined(id) if text.definition(id).kind == Kind::Type => {
                constructors_in(text, id.file).for_each(|constructor| add(constructor, Link::Doubtful));
            }
            Target::Defined(id) => {
                let called = text.definition(id);
                let language = text.files[id.file].language;
                let others = text.namesakes(id).iter().copied().filter(|other| {
                    *other != id
                        && text.files[other.file].language == language
                        && text.definition(*other).body.is_some()
                });
                let others = Vec::from_iter(others.filter(|other| calls.may_dispatch(Target::Defined(id), *other)));
                add(id, if others.is_empty() { Link::Direct } else { Link::Doubtful });
                // The target may stand for other overloads, or be only a signature.
                let may_be_meant = |twin: &DefinitionId| {
                    called
                        .parameters
                        .as_ref()
                        .zip(text.definition(*twin).parameters.as_ref())
                        .is_none_or(|(a, b)| a.overlap(b))
                };
                text.twins(id).filter(may_be_meant).for_each(|twin| add(twin, Link::Doubtful));
                let is_sure = called.kind == Kind::Declared
                    && called.body.is_none()
                    && others.len() == 1
                    && (!language.has.only_methods
                        || called
                            .type_name()
                            .is_some_and(|name| text.hierarchy.lineage_of(text.definition(others[0])).contains(&name)));
                others
                    .into_iter()
                    .for_each(|other| add(other, if is_sure { Link::Dispatched } else { Link::Doubtful }));
            }
        }
    }
    steps
}

/// What `cls()` constructs, or the functions that a called value may hold, as after `var other = right`.
fn called_by_another_name(calls: &Calls, site: Site) -> Vec<DefinitionId> {
    let (text, occurrence) = (calls.text, calls.text.occurrence(site));
    if !matches!(occurrence.role, Role::Call(_)) {
        return Vec::new();
    }
    if text.files[site.file].word_at(occurrence.offset) == "cls" {
        return constructors_in(text, site.file).collect();
    }
    let values = calls.resolver.candidates(site).into_iter().filter(|id| text.definition(*id).kind == Kind::Value);
    let named = values.flat_map(|value| text.sites_in(value)).filter(|it| text.occurrence(*it).role == Role::Other);
    named.flat_map(|it| calls.resolver.candidates(it)).filter(|id| text.definition(*id).kind.is_function()).collect()
}

fn constructors_in(text: &Text, file: usize) -> impl Iterator<Item = DefinitionId> {
    let all = (0..text.files[file].definitions.len()).map(move |at| DefinitionId { file, at });
    all.filter(|id| text.definition(*id).kind == Kind::Constructor)
}
