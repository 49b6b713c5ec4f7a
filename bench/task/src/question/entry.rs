//! A key as it was typed: each entry a fact's table or a bare word.

use std::fmt;

use gvg_base::Result;
use gvg_base::document::{Document, Text};
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::{Asks, Checked, Claim, Evidence, Fact, Key};

pub(super) type KeyEntries = Spanned<Vec<Spanned<KeyEntry>>>;

pub(super) enum KeyEntry {
    Word(String),
    Fact(Box<FactTable>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FactTable {
    symbol: Option<Text>,
    value: Option<Text>,
    #[serde(default)]
    or: Vec<Text>,
    evidence: Option<Text>,
    file: Option<Text>,
    line: Option<Text>,
    #[serde(default)]
    also: Vec<Text>,
    #[serde(default)]
    optional: bool,
}

pub(super) fn key(entries: &KeyEntries, checked: Option<Checked>, document: &Document) -> Result<Key> {
    let problem = |cause: &str, remedy: &str| Err(document.problem(entries.span(), cause, remedy));
    let (mut words, mut facts) = (Vec::new(), Vec::<Fact>::new());
    for entry in entries.get_ref() {
        match entry.get_ref() {
            KeyEntry::Word(word) => words.push(document.filled("key", &Spanned::new(entry.span(), word.clone()))?),
            KeyEntry::Fact(table) => facts.push(table.resolve(entry, document)?),
        }
    }
    match (words.is_empty(), facts.is_empty(), checked) {
        (true, ..) if facts.iter().all(|fact| fact.optional) => {
            problem("the key requires nothing, so any answer would pass", "list what a right answer must contain")
        }
        (true, _, Some(checked)) => Ok(Key::Facts { facts, checked }),
        (true, _, None) => problem(
            "the key does not say how it was checked",
            "add `checked = \"user\"` to the question, or to the top of the file",
        ),
        (false, true, _) => Ok(Key::Words(words)),
        (false, false, _) => problem(
            "the key mixes facts and bare words",
            "write each word as a fact, such as { symbol = \"name\", evidence = \"app/db.py:12\" }",
        ),
    }
}

impl KeyEntry {
    /// Every piece of evidence, with its place in the file.
    pub fn evidence(&self) -> Vec<&Text> {
        let Self::Fact(table) = self else { return Vec::new() };
        [&table.evidence, &table.file, &table.line].into_iter().flatten().chain(&table.also).collect()
    }
}

impl FactTable {
    fn resolve(&self, entry: &Spanned<KeyEntry>, document: &Document) -> Result<Fact> {
        let problem = |cause: &str, remedy: &str| Err(document.problem(entry.span(), cause, remedy));
        let claim = match (document.optional("symbol", &self.symbol)?, document.optional("value", &self.value)?) {
            (Some(_), Some(_)) => return problem("the fact has a symbol and a value", "make it two facts"),
            (symbol, value) => symbol.map(Claim::Symbol).or(value.map(Claim::Value)),
        };
        let (asks, place) = match (&self.evidence, &self.file, &self.line) {
            (Some(place), None, None) => (Asks::NoPlace, place),
            (None, Some(place), None) => (Asks::File, place),
            (None, None, Some(place)) => (Asks::Line, place),
            _ => {
                let remedy = "write \"path:line\" under `line` if an answer must give both, under `file` if it must \
                              give the file, or else under `evidence`";
                return problem("a fact needs exactly one of `line`, `file` and `evidence`", remedy);
            }
        };
        if claim.is_none() && (asks == Asks::NoPlace || !self.or.is_empty()) {
            return problem("the fact names nothing", "add `symbol` or `value`");
        }
        let evidence = |text: &Text| text.get_ref().parse::<Evidence>().map_err(|why| document.place(text.span(), why));
        Ok(Fact {
            claim,
            or: self.or.iter().map(|text| document.filled("or", text)).collect::<Result<_>>()?,
            asks,
            evidence: evidence(place)?,
            also: self.also.iter().map(evidence).collect::<Result<_>>()?,
            optional: self.optional,
        })
    }
}

impl<'de> Deserialize<'de> for KeyEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(KeyEntryVisitor)
    }
}

/// An untagged enum would lose the places and the messages of what is wrong in a table.
struct KeyEntryVisitor;

impl<'de> Visitor<'de> for KeyEntryVisitor {
    type Value = KeyEntry;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a fact in braces, or text in quotes")
    }

    fn visit_str<E>(self, word: &str) -> std::result::Result<KeyEntry, E> {
        Ok(KeyEntry::Word(word.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> std::result::Result<KeyEntry, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(table)).map(KeyEntry::Fact)
    }
}
