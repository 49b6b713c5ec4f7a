//! Reads what the graph adds to the results of `grep` and `view` in the arm `graph-in-grep`.
//!
//! The steps of a search are the same in both arms. Each first looks here, and is skipped if a label has the answer.

use gvg_lang::overloads::split_symbol;
use serde_json::{Value, json};

use super::{Search, numbered};
use crate::source::{Call, Definition, Header, Kind, Language, Line, re};
use crate::tool_queue::ToolRequest;

/// What follows a match, as in `«in Cart.total from line 12; means Tax.add»`.
#[derive(Default, Clone)]
pub(super) struct Label {
    /// The outermost first.
    pub scopes: Vec<Definition>,
    meanings: Vec<Meaning>,
}

/// `Type.name`, perhaps with its place.
#[derive(Clone)]
pub(super) struct Meaning {
    owner: Option<String>,
    pub name: String,
    pub definition: Option<Definition>,
    pub has_overrides: bool,
}

impl Meaning {
    /// Where every function is a method, only a type has no owner.
    pub fn is_constructor(&self) -> bool {
        self.owner.as_ref().is_none_or(|owner| *owner == self.name)
    }
}

/// A symbol as `view` shows it.
#[derive(Clone)]
pub(super) struct ViewedSymbol {
    pub body: Vec<Line>,
    pub callees: Vec<Meaning>,
    /// The called names that are left to the reader.
    pub unresolved: Vec<String>,
}

impl Search<'_> {
    /// Takes the label off a match, and remembers it.
    pub(super) fn take_label(&self, line: &mut Line) {
        let label = re!(r"  «((?:in |means |test\b)[^«]*)»$").captures(&line.text).filter(|_| self.queue.has_labels);
        let Some((whole, [parts])) = label.map(|label| label.extract()) else { return };
        let mut label = Label::default();
        for part in parts.rsplit("; ") {
            let scope = |name, number, kind| named(name, &line.path, number, kind);
            match re!(r"^in (.+?)(?: from line (\d+))?$").captures(part) {
                Some(found) => label.scopes.extend(match found.get(2).and_then(|it| it.as_str().parse().ok()) {
                    Some(number) => scope(&found[1], number, Kind::Function)
                        .map(|function| Definition { is_local: !label.scopes.is_empty(), ..function }),
                    None => scope(&found[1], 0, Kind::Type),
                }),
                None if part == "test" => drop(label.scopes.splice(..0, scope("tests", 0, Kind::Module))),
                None => label.meanings.extend(part.strip_prefix("means ").and_then(meaning)),
            }
        }
        line.text.truncate(line.text.len() - whole.len());
        let known = &mut self.notes().labels;
        let known = known.entry((line.path.clone(), line.number)).or_default();
        known.scopes = label.scopes;
        known.meanings.extend(label.meanings);
    }

    pub(super) fn label(&self, line: &Line) -> Option<Label> {
        self.notes().labels.get(&(line.path.clone(), line.number)).cloned()
    }

    /// Those of `candidates` that a label says `call` means.
    pub(super) fn labelled_targets(&self, call: &Call, candidates: &[Definition]) -> Option<Vec<Definition>> {
        let mut meanings = self.label(&call.line)?.meanings;
        meanings.retain(|meaning| meaning.name == call.name);
        let is_meant = |candidate: &&Definition| {
            let scopes = self.known_scopes(&candidate.line);
            let owner = candidate.header.owner.as_deref().or(scopes.owner());
            meanings.iter().any(|it| it.definition.as_ref().map_or(it.owner.as_deref() == owner, |it| it == *candidate))
        };
        let meant = Vec::from_iter(candidates.iter().filter(is_meant).cloned());
        // The call may still reach a candidate that overrides what it names.
        (!meant.is_empty() || meanings.iter().any(|meaning| !meaning.has_overrides)).then_some(meant)
    }

    /// Nothing if `view` takes no symbol, or does not know this one.
    pub(super) async fn viewed(&self, function: &Definition) -> Option<ViewedSymbol> {
        if !self.notes().symbols.contains_key(function) {
            self.view_symbol(json!({ "symbol": function.line.place() })).await;
        }
        let viewed = self.notes().symbols.get(function).cloned()?;
        self.queue.consult(function.path(), &(function.line.number..=viewed.body.last()?.number));
        Some(viewed)
    }

    /// The symbols that `view` shows for these `arguments`.
    pub(super) async fn view_symbol(&self, arguments: Value) -> Vec<Definition> {
        if !self.queue.has_labels {
            return Vec::new();
        }
        let Some((_, text)) = self.queue.ask(ToolRequest::Other("view", arguments)).await else { return Vec::new() };
        let mut shown = Vec::new();
        for group in text.split("\n\n").filter(|group| !group.contains("\n[")) {
            let Some(function) = group.lines().next().and_then(meaning).and_then(|it| it.definition) else { continue };
            let body = Vec::from_iter(group.lines().skip(1).filter_map(|row| numbered(function.path(), row)));
            let labels = |start| group.lines().filter_map(move |row| row.strip_prefix(start)?.strip_suffix('»'));
            let callees = labels("«calls ").filter_map(meaning).filter(|it| it.definition.is_some()).collect();
            let unresolved = labels("«unresolved: ").flat_map(|names| names.split(", ")).map(String::from).collect();
            self.remember(&body);
            self.notes().symbols.insert(function.clone(), ViewedSymbol { body, callees, unresolved });
            shown.push(function);
        }
        shown
    }
}

fn meaning(text: &str) -> Option<Meaning> {
    let found = re!(r"^(\S+?(?:\(.*\))?)(?: (.+):(\d+))?( or an override)?$").captures(text)?;
    let place = found.get(2).zip(found.get(3).and_then(|number| number.as_str().parse().ok()));
    let definition = place.and_then(|(path, number)| named(&found[1], path.as_str(), number, Kind::Function));
    let (owner, name) = owner_and_name(&found[1]);
    Some(Meaning { owner, name, definition, has_overrides: found.get(4).is_some() })
}

/// A definition whose line has not been seen.
fn named(written: &str, path: &str, number: u32, kind: Kind) -> Option<Definition> {
    let (owner, name) = owner_and_name(written);
    let kind = if kind == Kind::Function && owner.is_some() { Kind::Method } else { kind };
    Some(Definition {
        line: Line { path: path.into(), number, text: String::new() },
        header: Header { name, kind, owner, object: None },
        language: Language::of(path)?,
        is_local: false,
    })
}

fn owner_and_name(written: &str) -> (Option<String>, String) {
    let (written, _) = split_symbol(written);
    written.rsplit_once('.').map_or((None, written.into()), |(owner, name)| (Some(owner.into()), name.into()))
}
