//! Which definitions may run in place of another: overrides, initialisers, and what fits a protocol.

use super::facts::{Class, Facts};
use super::infer::{At, Solver};
use super::standard;
use crate::languages::{Definition, FileId, Implementation, Project};
use crate::source::{Name, NameMap, SymbolKind};

/// What calling a class runs. They are reached through the class, not through an object of a base.
const CONSTRUCTORS: [Name; 3] = [Name::of("__new__"), Name::of("__init__"), Name::of("__post_init__")];

pub struct Overrides<'p> {
    project: &'p Project<Facts>,
    /// Each protocol, under the name of one of its methods.
    protocols: NameMap<Vec<At<Class>>>,
}

impl<'p> Overrides<'p> {
    pub fn new(project: &'p Project<Facts>) -> Self {
        let mut overrides = Self { project, protocols: NameMap::default() };
        for (file, source) in (0..).zip(&project.files) {
            for (id, class) in source.facts.classes.iter() {
                if overrides.is_protocol((file, id))
                    && let Some((name, _)) = class.members.iter().find(|&(name, _)| {
                        // Nearly every class would fit a protocol that only asks to be called or compared.
                        let is_common = standard::is_object_method(name) || name == Name::of("__call__");
                        !is_common && overrides.method((file, id), name).is_some()
                    })
                {
                    overrides.protocols.entry(name).or_default().push((file, id));
                }
            }
        }
        overrides
    }

    /// The implementations that the classes of `file` bring about.
    pub fn of_file(&self, file: FileId, solver: &mut Solver) -> Vec<Implementation> {
        let mut found = Vec::new();
        let facts = solver.facts(file);
        for (id, class) in facts.classes.iter() {
            let ancestors: Vec<_> = solver.lineage((file, id)).classes().collect();
            let nearest = |name: Name| ancestors.iter().find_map(|&ancestor| self.member(ancestor, name));
            let declared = Definition { file, symbol: class.symbol };
            found.extend(CONSTRUCTORS.into_iter().filter_map(nearest).map(|by| Implementation { declared, by }));

            // With several bases, a mixin's method overrides those of the bases after it.
            let overriders = if facts[class.bases].len() > 1 { ancestors.len() } else { 1 };
            for (index, &ancestor) in ancestors.iter().enumerate().take(overriders) {
                for (name, _) in solver.class(ancestor).members.iter().filter(|entry| !CONSTRUCTORS.contains(&entry.0))
                {
                    let hidden = ancestors[index + 1..].iter().filter_map(|&base| self.method(base, name));
                    found.extend(hidden.filter_map(|declared| self.implementation(declared, ancestor, name)));
                }
            }

            if !self.protocols.is_empty() && !self.is_protocol((file, id)) {
                let names = ancestors.iter().flat_map(|&ancestor| solver.class(ancestor).members.iter());
                for &protocol in names.filter_map(|(name, _)| self.protocols.get(&name)).flatten() {
                    let wanted = solver.class(protocol).members.iter();
                    let pairs = wanted.filter_map(|(name, _)| Some((self.method(protocol, name)?, name)));
                    let fitted: Option<Vec<_>> =
                        pairs.map(|(declared, name)| Some(Implementation { declared, by: nearest(name)? })).collect();
                    found.extend(fitted.into_iter().flatten().filter(|pair| pair.declared != pair.by));
                }
            }
        }
        found
    }

    fn implementation(&self, declared: Definition, class: At<Class>, name: Name) -> Option<Implementation> {
        self.member(class, name).map(|by| Implementation { declared, by })
    }

    fn member(&self, (file, class): At<Class>, name: Name) -> Option<Definition> {
        let facts = &self.project.files[file as usize].facts;
        Some(Definition { file, symbol: facts.symbol(facts.classes[class].members.get(name)?)? })
    }

    fn method(&self, class: At<Class>, name: Name) -> Option<Definition> {
        self.member(class, name).filter(|&member| self.kind(member) == SymbolKind::Method)
    }

    fn is_protocol(&self, (file, class): At<Class>) -> bool {
        let symbol = self.project.files[file as usize].facts.classes[class].symbol;
        self.kind(Definition { file, symbol }) == SymbolKind::Interface
    }

    fn kind(&self, definition: Definition) -> SymbolKind {
        self.project.files[definition.file as usize].outline.symbols[definition.symbol].kind
    }
}
