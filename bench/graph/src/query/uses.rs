//! One step through the graph. Calling a class runs its constructor, so the two share their edges.

use crate::source::SymbolKind;
use crate::{Site, Symbol, Use};

/// The methods that run when their class is called, in the languages that have such.
const CONSTRUCTORS: [&str; 4] = ["__init__", "__new__", "__post_init__", "constructor"];

impl<'g> Symbol<'g> {
    /// Every site that may lead here: by this symbol's name, through a method that it implements,
    /// or through its class.
    pub fn uses(self) -> impl Iterator<Item = Use<'g>> {
        let direct = self.incoming().chain(self.constructs().into_iter().flat_map(Symbol::incoming));
        let dispatched = self.declarations().flat_map(Symbol::incoming).filter(|site| site.is_dispatched());
        direct
            .map(move |site| Use { site, target: self, kind: site.kind() })
            .chain(dispatched.map(move |site| site.dispatched_to(self)))
    }

    /// The sites that run when this symbol is called.
    pub fn body(self) -> impl Iterator<Item = Site<'g>> {
        let members = (self.kind() == SymbolKind::Type).then(|| self.file().symbols()).into_iter().flatten();
        let constructors = members.filter(move |member| member.parent() == Some(self) && member.constructs().is_some());
        self.outgoing().chain(constructors.flat_map(Symbol::outgoing))
    }

    /// The unresolved calls, in this symbol's language, that may be calls of it.
    pub fn unresolved_uses(self) -> impl Iterator<Item = Site<'g>> {
        let class = self.constructs().into_iter().flat_map(Symbol::unresolved_namesakes);
        self.unresolved_namesakes().chain(class).filter(move |site| site.file().shares_language(self.file()))
    }

    /// Whether this is `other`, or runs when the class `other` is called.
    pub(super) fn runs_as(self, other: Self) -> bool {
        self == other || self.constructs() == Some(other)
    }

    /// The class of which this is a constructor.
    fn constructs(self) -> Option<Self> {
        self.parent().filter(|class| class.kind() == SymbolKind::Type && CONSTRUCTORS.contains(&self.name()))
    }
}
