//! All files joined: the namespaces, the classes, and which of them a file can see.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use strum::EnumCount;

use super::conditions::{ALWAYS, ConditionId};
use super::facts::*;
use super::rules::{Known, Rules};
use super::units::Units;
use crate::languages::{Definition, FileId, In, Project};
use crate::source::{Arena, Id, Name, NameMap, NameSet, SymbolId};

pub type ClassId = Id<Class>;
pub type NamespaceId = Id<Namespace>;
pub type MemberRef = In<MemberId>;

pub const ROOT: NamespaceId = Id::at(0);
/// A namespace that lies so deep, as `org.example.shop` does, is taken to have a single owner.
const OWNED_DEPTH: u32 = 3;

pub struct Program<'p> {
    pub rules: &'static Rules,
    pub project: &'p Project<Facts>,
    /// Those of the project, then the library, and then the units' preludes.
    files: Vec<FileInfo<'p>>,
    units: &'p Units,
    pub classes: Arena<Class>,
    pub namespaces: Arena<Namespace>,
    inner_namespaces: FxHashMap<(NamespaceId, Name), NamespaceId>,
    by_name: FxHashMap<(Holder, Name, u8), Vec<ClassId>>,
    /// The library's files need no imports.
    pub library_classes: FxHashMap<(Name, u8), ClassId>,
    /// The names of all types that are members of another.
    pub nested_names: NameSet,
    pub extensions: NameMap<Vec<MemberRef>>,
    /// For each unit.
    global_imports: Vec<Vec<In<&'p Import>>>,
    pub implicit_imports: Vec<NamespaceId>,
    known: [Option<ClassId>; Known::COUNT],
}

struct FileInfo<'p> {
    facts: &'p Facts,
    unit: Option<usize>,
    classes: Vec<ClassId>,
    namespaces: Vec<NamespaceId>,
    /// For each condition that does not hold in the unit's configuration, what has to change for it.
    inactive: FxHashMap<ConditionId, Vec<(Name, bool)>>,
}

/// Any declared type.
pub struct Class {
    /// A partial type has several, and so has one that stands on both sides of `#if`.
    pub parts: Vec<In<TypeId>>,
    pub kind: TypeKind,
    pub outer: Option<ClassId>,
    pub namespace: NamespaceId,
    pub known: Option<Known>,
    pub is_library: bool,
}

#[derive(Default)]
pub struct Namespace {
    depth: u32,
    /// What is missing from it is the project's all the same: generated, or written in another language.
    pub is_own: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    Namespace(NamespaceId),
    Class(ClassId),
}

impl<'p> Program<'p> {
    pub fn new(rules: &'static Rules, project: &'p Project<Facts>, units: &'p Units) -> Self {
        let mut program = Self {
            rules,
            project,
            files: Vec::new(),
            units,
            classes: Arena::default(),
            namespaces: Arena::default(),
            inner_namespaces: FxHashMap::default(),
            by_name: FxHashMap::default(),
            library_classes: FxHashMap::default(),
            nested_names: NameSet::default(),
            extensions: NameMap::default(),
            global_imports: vec![Vec::new(); units.list.len()],
            implicit_imports: Vec::new(),
            known: [None; Known::COUNT],
        };
        program.namespaces.add(Namespace::default());
        project.files.iter().zip(&units.of_file).for_each(|(file, &unit)| program.add(&file.facts, Some(unit)));
        program.add(&rules.library, None);
        for (at, unit) in units.list.iter().enumerate() {
            unit.prelude.iter().for_each(|prelude| program.add(prelude, Some(at)));
        }
        for path in rules.implicit_imports.split_whitespace() {
            let namespace = path.split('.').fold(ROOT, |outer, name| program.open(outer, Name::new(name), false));
            program.implicit_imports.push(namespace);
        }
        for &(known, name) in rules.known {
            let (name, arity) = name.split_once('`').unwrap_or((name, "0"));
            let class = program.library_classes[&(Name::new(name), arity.parse().unwrap_or_default())];
            (program.known[known as usize], program.classes[class].known) = (Some(class), Some(known));
        }
        let files = (0..program.files.len() as FileId).into_par_iter();
        let inactive: Vec<_> = files.map(|file| program.inactive_conditions(file)).collect();
        program.files.iter_mut().zip(inactive).for_each(|(file, inactive)| file.inactive = inactive);
        program
    }

    fn open(&mut self, outer: NamespaceId, name: Name, is_own: bool) -> NamespaceId {
        *self.inner_namespaces.entry((outer, name)).or_insert_with(|| {
            let depth = self.namespaces[outer].depth + 1;
            self.namespaces.add(Namespace { depth, is_own: is_own && depth >= OWNED_DEPTH })
        })
    }

    fn add(&mut self, facts: &'p Facts, unit: Option<usize>) {
        let file = self.files.len() as FileId;
        let mut namespaces: Vec<NamespaceId> = Vec::new();
        for (_, level) in facts.levels.iter() {
            let outer = level.outer.map_or(ROOT, |outer| namespaces[outer.index()]);
            namespaces.push(level.path.iter().fold(outer, |outer, &name| self.open(outer, name, unit.is_some())));
        }
        self.files.push(FileInfo { facts, unit, classes: Vec::new(), namespaces, inactive: FxHashMap::default() });
        for (id, _) in facts.types.iter() {
            let class = self.add_class(In { file, id });
            self.files[file as usize].classes.push(class);
        }
        for (id, member) in facts.members.iter().filter(|(_, member)| member.flags.has(Flags::EXTENSION)) {
            self.extensions.entry(member.name).or_default().push(In { file, id });
        }
        if let Some(unit) = unit {
            self.global_imports[unit].extend(facts.imports.iter().filter(|it| it.is_global).map(|id| In { file, id }));
        }
    }

    fn add_class(&mut self, at: In<TypeId>) -> ClassId {
        let (declared, unit) = (self.declaration(at), self.files[at.file as usize].unit);
        let namespace = self.namespace_of(at.with(declared.context.level));
        let outer = declared.context.ty.map(|outer| self.class_of(at.with(outer)));
        let key = (outer.map_or(Holder::Namespace(namespace), Holder::Class), declared.name, declared.arity);
        let is_part = |it: &TypeDeclaration| it.flags.has(Flags::PARTIAL) || it.context.condition != ALWAYS;
        let is_member = !declared.flags.has(Flags::LOCAL);
        if is_member && is_part(declared) {
            let joins = |first: In<TypeId>| {
                let other = self.declaration(first);
                self.files[first.file as usize].unit == unit && is_part(other) && other.kind == declared.kind
            };
            if let Some(&class) = self.by_name.get(&key).into_iter().flatten().find(|&&it| joins(self.first_part(it))) {
                self.classes[class].parts.push(at);
                return class;
            }
        }
        let is_library = unit.is_none();
        let class =
            self.classes.add(Class { parts: vec![at], kind: declared.kind, outer, namespace, known: None, is_library });
        if is_member {
            self.by_name.entry(key).or_default().push(class);
            self.nested_names.extend(outer.map(|_| declared.name));
        }
        if is_library {
            self.library_classes.entry((declared.name, declared.arity)).or_insert(class);
        } else if namespace != ROOT {
            self.namespaces[namespace].is_own = true;
        }
        class
    }

    fn inactive_conditions(&self, file: FileId) -> FxHashMap<ConditionId, Vec<(Name, bool)>> {
        let (facts, is_defined) = (self.facts(file), |name| self.is_defined(file, name));
        let inactive = facts.conditions.iter().filter(|&(id, _)| !facts.holds(id, &is_defined));
        let has_code = |id| facts.contexts.iter().any(|(_, context)| context.condition == id);
        inactive.map(|(id, _)| (id, if has_code(id) { facts.flips(id, &is_defined) } else { Vec::new() })).collect()
    }

    fn is_defined(&self, file: FileId, name: Name) -> bool {
        let FileInfo { facts, unit, .. } = self.files[file as usize];
        let own = facts.defines.iter().rfind(|(defined, _)| *defined == name);
        own.map_or_else(|| unit.is_some_and(|unit| self.units.list[unit].defines.contains(&name)), |own| own.1)
    }

    /// Whether the unit's own configuration compiles what stands under this condition.
    pub fn is_active(&self, at: In<ConditionId>) -> bool {
        at.id == ALWAYS || !self.files[at.file as usize].inactive.contains_key(&at.id)
    }

    /// Whether `other` is compiled in the nearest configuration in which `viewer` is.
    pub fn is_compiled_with(&self, viewer: In<ConditionId>, other: In<ConditionId>) -> bool {
        if other.id == ALWAYS {
            return true;
        }
        let Some(flips) = self.files[viewer.file as usize].inactive.get(&viewer.id) else {
            return self.is_active(other);
        };
        let flipped = |name| flips.iter().find(|(flipped, _)| *flipped == name).map(|&(_, value)| value);
        let is_defined = |name| flipped(name).unwrap_or_else(|| self.is_defined(other.file, name));
        self.facts(other.file).holds(other.id, &is_defined)
    }

    /// As [`Units::nearness`]. The library is seen from everywhere, and is the farthest.
    pub fn nearness(&self, from: FileId, to: FileId) -> Option<u8> {
        match (self.files[from as usize].unit, self.files[to as usize].unit) {
            (_, None) => Some(0),
            (None, _) => None,
            (Some(from), Some(to)) => self.units.nearness(from, to),
        }
    }

    /// The class of this name that `viewer` means. Code that is not compiled may mean any, if none fits it.
    pub fn class_in(&self, holder: Holder, name: Name, arity: u8, viewer: In<ConditionId>) -> Option<ClassId> {
        let classes = self.by_name.get(&(holder, name, arity))?;
        let path = |file: FileId| self.project.files.get(file as usize).map_or("", |file| &file.path).bytes();
        let rank = |&class: &ClassId| {
            let parts = &self.classes[class].parts;
            let condition = |&part: &In<TypeId>| part.with(self.declaration(part).context.condition);
            let is_compiled = parts.iter().any(|part| self.is_compiled_with(viewer, condition(part)));
            let nearness = self.nearness(viewer.file, parts[0].file)?;
            let shared = || path(viewer.file).zip(path(parts[0].file)).take_while(|(a, b)| a == b).count();
            let rank = (is_compiled, nearness, if classes.len() > 1 { shared() } else { 0 }, class);
            (is_compiled || !self.is_active(viewer)).then_some(rank)
        };
        classes.iter().filter_map(rank).max().map(|(.., class)| class)
    }

    pub fn namespace_in(&self, outer: NamespaceId, name: Name) -> Option<NamespaceId> {
        self.inner_namespaces.get(&(outer, name)).copied()
    }

    /// The imports that hold at `level`, but not those of the levels around it.
    pub fn imports(&self, level: In<LevelId>) -> impl Iterator<Item = In<&'p Import>> + Clone {
        let FileInfo { facts, unit, .. } = self.files[level.file as usize];
        let own = facts.imports.iter().filter(move |import| import.level == level.id && !import.is_global);
        let global = unit.filter(|_| level.id == TOP).map_or(&[][..], |unit| &self.global_imports[unit]);
        own.map(move |import| level.with(import)).chain(global.iter().copied())
    }

    /// From the innermost.
    pub fn levels(&self, level: In<LevelId>) -> impl Iterator<Item = In<LevelId>> {
        std::iter::successors(Some(level), |at| Some(at.with(self.facts(at.file).levels[at.id].outer?)))
    }

    /// `class` and those around it, from the innermost.
    pub fn outwards(&self, class: Option<ClassId>) -> impl Iterator<Item = ClassId> {
        std::iter::successors(class, |&class| self.classes[class].outer)
    }

    pub fn members_named(&self, class: ClassId, name: Name) -> impl Iterator<Item = MemberRef> {
        let named = move |&part: &In<TypeId>| {
            self.facts(part.file).members_named(part.id, name).map(move |member| part.with(member))
        };
        self.classes[class].parts.iter().flat_map(named)
    }

    pub fn members(&self, class: ClassId) -> impl Iterator<Item = MemberRef> {
        let all = |&part: &In<TypeId>| self.declaration(part).members.iter().map(move |&member| part.with(member));
        self.classes[class].parts.iter().flat_map(all)
    }

    pub fn facts(&self, file: FileId) -> &'p Facts {
        self.files[file as usize].facts
    }

    pub fn is_library(&self, file: FileId) -> bool {
        self.files[file as usize].unit.is_none()
    }

    pub fn declaration(&self, at: In<TypeId>) -> &'p TypeDeclaration {
        &self.facts(at.file).types[at.id]
    }

    pub fn member(&self, at: MemberRef) -> &'p Member {
        &self.facts(at.file).members[at.id]
    }

    pub fn owner(&self, member: MemberRef) -> ClassId {
        self.class_of(member.with(self.member(member).owner))
    }

    pub fn first_part(&self, class: ClassId) -> In<TypeId> {
        self.classes[class].parts[0]
    }

    pub fn class_of(&self, at: In<TypeId>) -> ClassId {
        self.files[at.file as usize].classes[at.id.index()]
    }

    pub fn namespace_of(&self, at: In<LevelId>) -> NamespaceId {
        self.files[at.file as usize].namespaces[at.id.index()]
    }

    pub fn known(&self, known: Known) -> Option<ClassId> {
        self.known[known as usize]
    }

    pub fn definition(&self, file: FileId, symbol: Option<SymbolId>) -> Option<Definition> {
        Some(Definition { file, symbol: symbol.filter(|_| !self.is_library(file))? })
    }

    pub fn member_definition(&self, at: MemberRef) -> Option<Definition> {
        self.definition(at.file, self.member(at).symbol)
    }

    /// One for each part.
    pub fn class_definitions(&self, class: ClassId) -> impl Iterator<Item = Definition> {
        self.classes[class].parts.iter().filter_map(|&part| self.definition(part.file, self.declaration(part).symbol))
    }
}
