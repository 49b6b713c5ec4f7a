//! Which types extend which, by their simple names. Types that share a name count as one, which errs towards doubt.

use std::sync::OnceLock;

use gvg_lang::{Name, NameMap, NameSet};

use super::{Definition, File, Kind};

/// Only of the languages in which every function is a method.
#[derive(Default)]
pub struct Hierarchy {
    /// Every type of the project has an entry.
    bases: NameMap<Vec<Name>>,
    subtypes: NameMap<Vec<Name>>,
    /// For a type, all that some object of it may be too.
    relatives: NameMap<OnceLock<NameSet>>,
}

impl Hierarchy {
    pub fn of(files: &[File]) -> Self {
        let mut hierarchy = Self::default();
        let definitions = files.iter().filter(|file| file.language.has.only_methods).flat_map(|file| &file.definitions);
        for definition in definitions.filter(|definition| definition.kind == Kind::Type) {
            let name = Name::new(&definition.name);
            hierarchy.bases.entry(name).or_default().extend(&definition.bases);
            hierarchy.relatives.entry(name).or_default();
            definition.bases.iter().for_each(|&base| hierarchy.subtypes.entry(base).or_default().push(name));
        }
        hierarchy
    }

    pub fn has(&self, name: Name) -> bool {
        self.bases.contains_key(&name)
    }

    /// The type `name`, and all that it extends.
    pub fn lineage(&self, name: Name) -> NameSet {
        reached(&self.bases, [name])
    }

    /// The same for the type of a method, which may have no name.
    pub fn lineage_of(&self, method: &Definition) -> NameSet {
        reached(&self.bases, method.bases.iter().copied().chain(method.type_name()))
    }

    /// Whether one object may have both methods, so that one of them may run in the other's place.
    pub fn are_related(&self, a: &Definition, b: &Definition) -> bool {
        match (a.type_name(), b.type_name()) {
            (Some(a), Some(b)) => self.relatives.get(&a).is_some_and(|relatives| {
                relatives.get_or_init(|| reached(&self.bases, reached(&self.subtypes, [a]))).contains(&b)
            }),
            (Some(named), None) => self.lineage_of(b).contains(&named),
            (None, Some(named)) => self.lineage_of(a).contains(&named),
            (None, None) => false,
        }
    }

    /// Whether the type of `method` extends one of a library.
    pub fn has_foreign_base(&self, method: &Definition) -> bool {
        self.lineage_of(method).into_iter().any(|name| !self.has(name))
    }
}

fn reached(edges: &NameMap<Vec<Name>>, starts: impl IntoIterator<Item = Name>) -> NameSet {
    let (mut reached, mut pending) = (NameSet::default(), Vec::from_iter(starts));
    while let Some(name) = pending.pop() {
        if reached.insert(name) {
            pending.extend(edges.get(&name).into_iter().flatten());
        }
    }
    reached
}
