//! Types above and below a type, and the members that they share.

use std::collections::BTreeSet;

use crate::source::SymbolKind;
use crate::{Graph, Symbol};

impl<'g> Symbol<'g> {
    /// All types that this one extends, embeds or implements, also by way of others.
    pub fn ancestors(self) -> BTreeSet<Self> {
        closure([self], Self::supertypes)
    }

    /// All types that extend, embed or implement this one, also by way of others.
    pub fn descendants(self) -> BTreeSet<Self> {
        closure([self], Self::subtypes)
    }

    /// The types that have the methods of this interface, but do not say that they implement it.
    pub fn fitting_types(self) -> BTreeSet<Self> {
        if self.file().profile().has.implicit_interfaces || self.kind() != SymbolKind::Interface {
            return BTreeSet::new();
        }
        let members = self.file().symbols().filter(|member| member.parent() == Some(self));
        let owners = members.flat_map(Self::implementations).filter_map(Self::parent).filter(|owner| owner.is_class());
        let declared = self.descendants();
        // A base class may lend a method to a declared implementer, and be none itself.
        let lenders = closure(declared.iter().copied(), Self::supertypes);
        owners.filter(|owner| !declared.contains(owner) && !lenders.contains(owner)).collect()
    }

    /// The type, and all that an object of it or of a subclass also is.
    pub(super) fn kin(self) -> BTreeSet<Self> {
        let mut kin = self.descendants();
        kin.insert(self);
        kin.extend(closure(kin.iter().copied(), Self::supertypes));
        kin
    }

    /// A method may stand apart from its type, in the same language and as near as any type of that name.
    fn is_member_of(self, ty: Self, graph: &'g Graph) -> bool {
        let shared =
            |ty: Self| ty.file().path().bytes().zip(self.file().path().bytes()).take_while(|(a, b)| a == b).count();
        let is_nearest = || graph.named(ty.name()).all(|other| other.owner().is_some() || shared(other) <= shared(ty));
        self.owner() == Some(ty.name())
            && match self.parent().filter(|parent| parent.name() == ty.name()) {
                Some(parent) => parent == ty,
                None => self.file().shares_language(ty.file()) && is_nearest(),
            }
    }
}

impl Graph {
    /// The members called `name` that `ty` gets from its nearest ancestors. Code beats a mere declaration.
    pub(super) fn inherited<'g>(
        &'g self,
        ty: Symbol<'g>,
        name: &str,
        is_wanted: impl Fn(Symbol<'g>) -> bool,
    ) -> Vec<Symbol<'g>> {
        let mut found = self.members_of(ty.ancestors(), name);
        found.retain(|(_, member)| is_wanted(*member));
        let hidden = closure(found.iter().map(|(owner, _)| *owner), Symbol::supertypes);
        let has_code = found.iter().any(|(owner, _)| owner.is_class());
        found.retain(|(owner, _)| !hidden.contains(owner) && (owner.is_class() || !has_code));
        found.into_iter().map(|(_, member)| member).collect()
    }

    /// The namesakes of `member` in the types above and below its own.
    pub(super) fn related_members<'g>(&'g self, member: Symbol<'g>) -> Vec<Symbol<'g>> {
        let Some(ty) = member.parent() else { return Vec::new() };
        let types = &ty.ancestors() | &ty.descendants();
        self.members_of(types, member.name()).into_iter().map(|(_, member)| member).collect()
    }

    /// Each after its type.
    fn members_of<'g>(&'g self, types: BTreeSet<Symbol<'g>>, name: &str) -> Vec<(Symbol<'g>, Symbol<'g>)> {
        let members = |ty| self.named(name).filter(move |it| it.is_member_of(ty, self)).map(move |member| (ty, member));
        types.into_iter().flat_map(members).collect()
    }
}

/// All that one or more steps lead to from `start`.
fn closure<'g, I: Iterator<Item = Symbol<'g>>>(
    start: impl IntoIterator<Item = Symbol<'g>>,
    step: impl Fn(Symbol<'g>) -> I,
) -> BTreeSet<Symbol<'g>> {
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(start));
    while let Some(symbol) = pending.pop() {
        pending.extend(step(symbol).filter(|next| found.insert(*next)));
    }
    found
}
