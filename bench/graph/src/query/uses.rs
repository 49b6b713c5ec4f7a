//! One step through the graph. Calling a class runs its constructors, so they share their edges.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use crate::source::SymbolKind;
use crate::{Site, Symbol, Use, UseKind};

impl<'g> Symbol<'g> {
    /// Every site that may lead here: by this symbol's name, through a method that it implements,
    /// through a class that it constructs, or through its own constructors.
    pub fn uses(self) -> impl Iterator<Item = Use<'g>> {
        let direct = self.incoming().chain(self.constructs().chain(self.constructors()).flat_map(Symbol::incoming));
        let methods = self.declarations().filter(|declared| !declared.is_class());
        let dispatched = methods.flat_map(Symbol::incoming).filter(|site| site.is_dispatched());
        direct
            .map(move |site| Use { site, target: self, kind: site.kind() })
            .chain(dispatched.map(move |site| site.dispatched_to(self)))
    }

    /// The sites that run when this symbol is called.
    pub fn body(self) -> impl Iterator<Item = Site<'g>> {
        let constructors = self.is_class().then(|| self.implementations()).into_iter().flatten();
        self.outgoing().chain(constructors.chain(self.constructors()).flat_map(Symbol::outgoing))
    }

    /// The unresolved sites, in this symbol's language, that may be uses of it: calls and then references, the nearest first.
    pub fn unresolved_uses(self, tests: bool) -> impl Iterator<Item = Site<'g>> {
        let namesakes = std::iter::once(self).chain(self.constructs()).flat_map(Symbol::unresolved_namesakes);
        let known = LazyCell::new(|| self.uses().map(|used| used.site.spot()).collect::<FxHashSet<_>>());
        let namesakes =
            namesakes.filter(|&site| self.fits(site) && !(site.is_remainder() && known.contains(&site.spot())));
        let home = self.file();
        let wanted = namesakes.filter(|site| tests || !site.is_test()).map(|site| (site.file(), site));
        let wanted = wanted.filter(|(file, _)| file.shares_language(home));
        let mut sites: Vec<_> =
            wanted.map(|(file, site)| (site.kind() == UseKind::Reference, file.distance(home), site)).collect();
        sites.sort_unstable();
        sites.into_iter().map(|(.., site)| site)
    }

    /// Whether an unresolved site with this symbol's name may mean it.
    pub(super) fn fits(self, site: Site) -> bool {
        site.kind() != UseKind::Reference
            || self.kind() == SymbolKind::Method
            || (self.kind() == SymbolKind::Function && self.parent().is_none())
    }

    /// A type, a constant, a variable or a field: what is mostly used without being called.
    pub fn is_data(self) -> bool {
        matches!(self.kind(), SymbolKind::Type | SymbolKind::Interface | SymbolKind::Value)
    }

    /// The implementations of a class are its constructors, own or inherited.
    pub fn is_class(self) -> bool {
        self.kind() == SymbolKind::Type
    }

    /// Whether this is `other`, or runs when the class `other` is called.
    pub(super) fn runs_as(self, other: Self) -> bool {
        self == other || self.constructs().any(|class| class == other)
    }

    pub(crate) fn constructs(self) -> impl Iterator<Item = Self> {
        self.declarations().filter(|declared| declared.is_class())
    }
}
