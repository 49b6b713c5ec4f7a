//! What the graph adds to a match: the symbol around it, and which of a name's meanings it has.
//!
//! A model acts on a label without checking it. So where the graph is unsure there is none.

use std::collections::BTreeSet;
use std::ops::Range;

use gvg_graph::source::SymbolKind;
use gvg_graph::{File, Graph, Site, Symbol};
use gvg_lang::Language;

use crate::format;

/// A pattern that covers more names of a line than this is no search for a name.
const MOST_MEANINGS: usize = 3;

/// The labels of one file.
pub struct Labels<'g> {
    graph: &'g Graph,
    file: File<'g>,
}

impl<'g> Labels<'g> {
    pub fn of(graph: &'g Graph, path: &str) -> Option<Self> {
        graph.file(path).filter(|file| is_fully_read(graph, *file)).map(|file| Self { graph, file })
    }

    /// The label of line `number`, in whose `text` the ranges `matched` were found.
    pub fn of_match(&self, number: u32, text: &[u8], matched: &[Range<usize>]) -> Option<String> {
        let mut around = Vec::from_iter(self.file.symbols().filter(|it| it.line() <= number && number <= last(*it)));
        around.sort_by_key(|symbol| (symbol.line(), std::cmp::Reverse(last(*symbol))));
        let is_inline_test = !self.file.is_test() && around.iter().any(|symbol| symbol.is_test());
        let mut parts = Vec::from_iter(is_inline_test.then(|| "test".to_owned()));
        let may_have_ended = around.iter().any(|symbol| last(*symbol) == number) && follows_last_brace(text, matched);
        if !may_have_ended {
            parts.extend(enclosing(&around, number, text));
        }
        parts.extend(self.meanings(number, text, matched));
        (!parts.is_empty()).then(|| format::label(parts.join("; ")))
    }

    fn meanings(&self, number: u32, text: &[u8], matched: &[Range<usize>]) -> BTreeSet<String> {
        let is_matched = |name: &str| matched.iter().any(|range| has_word(&text[range.clone()], name));
        let sites = Vec::from_iter(self.file.sites().filter(|site| site.line() == number && is_matched(site.name())));
        let is_sure = |site: &&Site| sites.iter().all(|other| other.name() != site.name() || is_certain(*other));
        let meanings = BTreeSet::from_iter(sites.iter().filter(is_sure).filter_map(|site| self.meaning(*site)));
        if meanings.len() > MOST_MEANINGS { BTreeSet::new() } else { meanings }
    }

    /// Nothing if the name could mean nothing else.
    fn meaning(&self, site: Site) -> Option<String> {
        let target = site.target()?;
        let is_rival = |other: &Symbol| {
            *other != target && other.file().shares_language(self.file) && (site.is_test() || !other.is_test())
        };
        let rivals = || self.graph.named(target.name()).filter(is_rival);
        let is_standard = Language::of(self.file.path()).is_some_and(|it| it.lines.is_standard_method(site.name()));
        if rivals().next().is_none() && site.name() == target.name() && !is_standard {
            return None;
        }
        // A path costs more tokens than all the rest, so it is left out where the type tells enough.
        let is_told_by_type = target.owner().is_some() && rivals().all(|other| other.owner() != target.owner());
        let meant = if is_told_by_type { target.to_string() } else { located(target) };
        Some(format!("means {meant}{}", overrides(site)))
    }
}

/// The innermost function around a line, and the outermost if that is another. Failing that, the type.
fn enclosing(around: &[Symbol], number: u32, text: &[u8]) -> Vec<String> {
    let (above, defined): (Vec<Symbol>, Vec<Symbol>) = around.iter().partition(|symbol| symbol.line() < number);
    let mut functions = above.iter().filter(|it| !matches!(it.kind(), SymbolKind::Type | SymbolKind::Interface));
    let (outer, inner) = (functions.next(), functions.next_back());
    let owner = defined.iter().find_map(|symbol| symbol.owner()).or(above.last().map(|symbol| symbol.name()));
    match (outer, owner) {
        (Some(_), _) => inner.into_iter().chain(outer).map(|it| format!("in {it} from line {}", it.line())).collect(),
        // At the left margin, a method names its type itself.
        (None, Some(owner)) if text.first().is_some_and(u8::is_ascii_alphabetic) && has_word(text, owner) => Vec::new(),
        (None, owner) => Vec::from_iter(owner.map(|owner| format!("in {owner}"))),
    }
}

/// Whether a match stands after a `}` that closes an earlier line's block, and is the last one, as in `}, [key()]);`.
fn follows_last_brace(text: &[u8], matched: &[Range<usize>]) -> bool {
    let count = |brace| text.iter().filter(|byte| **byte == brace).count();
    let last = text.iter().rposition(|byte| *byte == b'}');
    count(b'}') > count(b'{') && last.is_some_and(|at| matched.iter().any(|range| range.start > at))
}

/// In a file that did not parse, as happens in the middle of an edit, symbols may end in the wrong place.
pub fn is_fully_read(graph: &Graph, file: File) -> bool {
    !graph.gaps().iter().take_while(|gap| gap.reason.may_hide_calls()).any(|gap| gap.path == file.path())
}

pub fn is_certain(site: Site) -> bool {
    site.target().is_some() && !site.is_one_of_several()
}

/// Says so if another method may run in the place of the site's target.
pub fn overrides(site: Site) -> &'static str {
    let has_overrides = site.target().is_some_and(|target| !target.is_class()) && site.uses().nth(1).is_some();
    if has_overrides { " or an override" } else { "" }
}

pub fn located(symbol: Symbol) -> String {
    format!("{symbol} {}:{}", symbol.file().path(), symbol.line())
}

fn last(symbol: Symbol) -> u32 {
    *symbol.lines().end()
}

fn has_word(text: &[u8], word: &str) -> bool {
    let is_apart = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"_$#".contains(byte);
    text.split(is_apart).any(|part| part == word.as_bytes())
}
