//! The graph as a flat list of calls, for export and for scoring.

use serde::Serialize;

use super::{Graph, Symbol, Use, UseKind};

/// One call site and one target.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Edge<'g> {
    pub file: &'g str,
    /// The line of the called name.
    pub line: u32,
    /// The called name as it is written there.
    pub name: &'g str,
    /// `None` at the top level of a file.
    pub caller: Option<&'g str>,
    pub target_file: &'g str,
    /// The line of the name in the definition.
    pub target_line: u32,
    pub target: &'g str,
    pub certainty: Certainty,
    pub caller_owner: Option<&'g str>,
    pub caller_line: Option<u32>,
    pub target_owner: Option<&'g str>,
    /// The call stands in test code.
    pub test: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    Resolved,
    /// An implementation behind an interface, or one of several candidates.
    Possible,
}

impl Graph {
    /// Every call within the project, test code included, by file and line.
    pub fn edges(&self) -> impl Iterator<Item = Edge<'_>> {
        self.sites().filter(|site| site.kind() != UseKind::Reference).flat_map(|site| site.uses()).map(edge)
    }
}

fn edge(Use { site, target, kind }: Use<'_>) -> Edge<'_> {
    let caller = site.caller();
    Edge {
        file: site.file().path(),
        line: site.line(),
        name: site.name(),
        caller: caller.map(Symbol::name),
        target_file: target.file().path(),
        target_line: target.line(),
        target: target.name(),
        certainty: if kind == UseKind::Resolved { Certainty::Resolved } else { Certainty::Possible },
        caller_owner: caller.and_then(Symbol::owner),
        caller_line: caller.map(Symbol::line),
        target_owner: target.owner(),
        test: site.is_test(),
    }
}
