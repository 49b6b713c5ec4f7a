//! From what a site was found to mean to the symbols that it may run.

use super::Inference;
use super::methods::Found;
use super::table::Ty;
use crate::languages::Target;
use crate::languages::rust::facts::ItemKind;
use crate::languages::rust::modules::ItemRef;
use crate::source::{Name, SiteId};

/// A site whose targets are settled when its whole body has been inferred.
pub struct Use {
    pub site: SiteId,
    pub name: Name,
    pub found: Found,
    pub is_call: bool,
    /// The usual build compiles the site.
    pub is_built: bool,
}

impl Inference<'_> {
    pub(super) fn settle(&mut self, used: &Use) {
        self.table.refuel();
        self.is_built = used.is_built;
        match used.found {
            Found::Item(instance) => self.add_static(used, instance.item),
            Found::Declared(instance, ty, bound) => self.select(used, instance.item, ty, bound),
            Found::OneOf(ref items) if items.iter().all(|item| item.file == self.modules.library()) => {
                self.add_foreign(used)
            }
            Found::OneOf(ref items) => items.iter().for_each(|&item| self.add(used, Target::Possible, item)),
            Found::Unknown if self.impls.callable_names.contains(&used.name) || used.name == Name::of("Self") => {}
            Found::Unknown | Found::Foreign => self.add_foreign(used),
        }
    }

    fn add(&mut self, used: &Use, target: fn(crate::languages::Definition) -> Target, item: ItemRef) {
        let is_function = matches!(self.modules.item(item).kind, ItemKind::Function(_) | ItemKind::Record(Some(_)));
        match self.modules.definition(item) {
            Some(definition) if used.is_call || is_function => self.targets.push((used.site, target(definition))),
            Some(_) => {}
            None => self.add_foreign(used),
        }
    }

    fn add_foreign(&mut self, used: &Use) {
        if used.is_call {
            self.targets.push((used.site, Target::Foreign));
        }
    }

    /// Of twins, the one that the usual build compiles is certain, for a site that it compiles too.
    fn add_static(&mut self, used: &Use, item: ItemRef) {
        if item.file == self.modules.library() {
            return self.add_foreign(used);
        }
        let mut twins = self.impls.twins(self.modules, item);
        twins.extend(self.modules.twins(item));
        twins.sort_unstable_by_key(|twin| (twin.item, twin.is_ruled_out));
        twins.dedup_by_key(|twin| twin.item);
        let is_only_built = self.modules.is_built(item) && twins.iter().all(|twin| twin.is_ruled_out);
        let is_certain = twins.is_empty() || (used.is_built && is_only_built);
        self.add(used, if is_certain { Target::Static } else { Target::Possible }, item);
        twins.into_iter().for_each(|twin| self.add(used, Target::Possible, twin.item));
    }

    /// Finds the impl that answers a call of the trait's `member` on `ty`.
    fn select(&mut self, used: &Use, member: ItemRef, ty: Ty, bound: Ty) {
        let (modules, of) = (self.modules, self.table.head(bound));
        let is_own_trait = self.is_own(of);
        let is_implemented =
            self.impls.by_name.get(&used.name).is_some_and(|namesakes| namesakes.implemented.contains(&of));
        if !is_own_trait && !is_implemented {
            return self.add_foreign(used);
        }
        let is_given = self.bounds_of(ty).iter().any(|&given| self.table.head(given) == of);
        let is_open = is_given || !self.table.is_known(self.table.referent(ty).unwrap_or(ty));
        let matches = if is_open { Vec::new() } else { self.matching_impls(ty, bound) };
        let mut members: Vec<_> = matches.iter().filter_map(|&(found, _)| modules.member(found, used.name)).collect();
        if is_own_trait {
            return match (&matches[..], &members[..]) {
                ([_], &[only]) if !self.may_be_inherent(only, ty) => self.add_static(used, only),
                ([_], [_]) => {}
                ([_], []) if matches!(modules.item(member).kind, ItemKind::Function(function) if function.body.is_some()) =>
                {
                    self.add_static(used, member);
                }
                _ if is_open => self.add(used, Target::Dispatched, member),
                // One impl runs, but we cannot tell which, or a macro wrote it.
                _ => {
                    members.extend((members.is_empty() || members.len() < matches.len()).then_some(member));
                    members.into_iter().for_each(|member| self.add(used, Target::Possible, member));
                }
            };
        }
        members.retain(|member| member.file != modules.library());
        // A foreign type has impls that we cannot see, so only arguments that are known can single out ours.
        let is_singled_out = self.is_own(self.table.head(self.table.referent(ty).unwrap_or(ty)))
            || self.table.arguments(bound).iter().all(|&argument| self.table.is_known(argument));
        match members[..] {
            [] if !is_open && (!matches.is_empty() || !self.is_generic(ty)) => self.add_foreign(used),
            [only] if is_singled_out => self.add_static(used, only),
            _ if is_singled_out => members.into_iter().for_each(|member| self.add(used, Target::Possible, member)),
            _ => {}
        }
    }

    /// An impl for a foreign type often hands on to the inherent method of the same name, which we cannot see.
    fn may_be_inherent(&mut self, member: ItemRef, ty: Ty) -> bool {
        member == self.body.item && self.is_foreign(self.table.referent(ty).unwrap_or(ty))
    }
}
