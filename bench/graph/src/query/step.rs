//! The uses of one symbol by another, taken together.

use serde::Serialize;

use crate::source::SymbolKind;
use crate::{File, Graph, Symbol, Use, UseKind};

/// The calls from one symbol to another.
#[derive(Clone, Serialize)]
pub struct Step<'g> {
    /// `None` at the top level of `file`.
    pub caller: Option<Symbol<'g>>,
    pub target: Symbol<'g>,
    /// Where the calls stand.
    pub file: File<'g>,
    pub lines: Vec<u32>,
    #[serde(rename = "certainty")]
    pub kind: UseKind,
    /// The declared member or the class that is named, if `target` implements, replaces or constructs it.
    pub through: Option<Symbol<'g>>,
    /// How many implementations of `target` may run, if they are too many to follow.
    pub implementations_left_out: usize,
    /// The possible calls on other lines, if these are resolved.
    pub also_possible: Option<Box<Self>>,
    /// The references on other lines, if these are calls.
    pub also_named: Option<Box<Self>>,
}

/// One use of `target`, be it at a site or at a place that only names it.
#[derive(Clone, Copy)]
pub(super) struct Arrival<'g> {
    pub file: File<'g>,
    pub caller: Option<Symbol<'g>>,
    pub line: u32,
    pub target: Symbol<'g>,
    pub kind: UseKind,
    pub through: Option<Symbol<'g>>,
    pub is_dispatched: bool,
}

impl<'g> From<Use<'g>> for Arrival<'g> {
    fn from(Use { site, target, kind }: Use<'g>) -> Self {
        let through = site.target().filter(|declared| *declared != target);
        let (file, caller, line) = (site.file(), site.caller(), site.line());
        Self { file, caller, line, target, kind, through, is_dispatched: site.is_dispatched() }
    }
}

impl<'g> Arrival<'g> {
    /// The places that name `target`. A field that a base or a subclass declares too may be the same one, and
    /// a property may be reached through one that it implements.
    pub fn mentions(graph: &'g Graph, target: Symbol<'g>) -> impl Iterator<Item = Self> {
        let relatives = match target.kind() {
            SymbolKind::Value if target.file().profile().mentions.is_dynamic => graph.related_members(target),
            SymbolKind::Value => target.declarations().collect(),
            _ => Vec::new(),
        };
        relatives.into_iter().map(Some).chain([None]).flat_map(move |through| {
            through.unwrap_or(target).mentions().filter_map(move |place| {
                let (file, caller, line) = (place.file?, place.within(), place.line);
                Some(Self { file, caller, line, target, kind: UseKind::Reference, through, is_dispatched: false })
            })
        })
    }
}

impl<'g> Step<'g> {
    /// From arrivals that share their caller and target, the surest first and then by line.
    pub(super) fn new(arrivals: &[Arrival<'g>]) -> Self {
        let mut step = Self::of_kind(arrivals, arrivals[0].kind, |_| true).expect("the first has its own kind");
        let is_further = |line| step.lines.binary_search(&line).is_err();
        let possible = Self::of_kind(arrivals, UseKind::Possible, is_further);
        let is_possible = |line| possible.as_ref().is_some_and(|it| it.lines.binary_search(&line).is_ok());
        // A function that is written within another counts as a reference, which is no news beside a call.
        let is_definition = |line| step.file == step.target.file() && line == step.target.line();
        let is_named = |line| is_further(line) && !is_possible(line) && !is_definition(line);
        let named = Self::of_kind(arrivals, UseKind::Reference, is_named);
        (step.also_possible, step.also_named) = (possible.map(Box::new), named.map(Box::new));
        step
    }

    fn of_kind(arrivals: &[Arrival<'g>], kind: UseKind, is_wanted: impl Fn(u32) -> bool) -> Option<Self> {
        let wanted = arrivals.iter().filter(|arrival| arrival.kind == kind && is_wanted(arrival.line));
        let Arrival { file, caller, target, through, .. } = *wanted.clone().next()?;
        let mut lines: Vec<_> = wanted.map(|arrival| arrival.line).collect();
        lines.dedup();
        let (also_possible, also_named) = (None, None);
        Some(Self {
            caller,
            target,
            file,
            lines,
            kind,
            through,
            implementations_left_out: 0,
            also_possible,
            also_named,
        })
    }

    /// This step, and then those of its further lines.
    pub fn with_further(&self) -> impl Iterator<Item = &Self> {
        [Some(self), self.also_possible.as_deref(), self.also_named.as_deref()].into_iter().flatten()
    }
}
