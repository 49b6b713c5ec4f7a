//! The repository's text: every definition, and every place where a name is written.
//!
//! This resolves nothing, and shares only the parser with the graph. So a function that the graph overlooks can still
//! be drawn, and a call that it overlooks still has to be accounted for.

mod file;
mod hierarchy;
mod literals;
mod role;
mod unread;

use std::collections::BTreeMap;

use gvg_base::{OrProblem, Result};
use gvg_graph::{Graph, Reason};
use gvg_lang::{Dialect, Name, NameMap, is_word, paths};
use rayon::prelude::*;

pub use file::{Definition, File, Occurrence, Role, Span};
pub use gvg_lang::Language;
pub use gvg_lang::definitions::Kind;
use hierarchy::Hierarchy;
pub use literals::fixed_words;
pub use role::FileRole;
use unread::Unread;

/// A definition, by its file's position and its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DefinitionId {
    pub file: usize,
    pub at: usize,
}

/// An occurrence, by its file's position and its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub file: usize,
    pub at: usize,
}

/// Where a search found its text.
pub struct Hit {
    pub file: usize,
    pub offset: u32,
    pub within: Within,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Within {
    Code,
    String,
    Comment,
}

pub struct Text {
    /// The source files that are not tests, by path.
    pub files: Vec<File>,
    /// Some of the repository is other people's code, which is not among `files`.
    pub has_vendored_code: bool,
    definitions: NameMap<Vec<DefinitionId>>,
    /// Only for the names that something is defined by.
    sites: NameMap<Vec<Site>>,
    pub unread: Unread,
    pub hierarchy: Hierarchy,
}

impl Text {
    /// The graph only says which files there are.
    pub fn read(graph: &Graph) -> Result<Self> {
        let load = |path: &str| {
            let path = graph.root().join(path);
            gvg_base::text::read(&path).or_problem("read", &path)
        };
        let mut listed: Vec<_> = graph.files().map(|file| (file.path(), file.is_test())).collect();
        listed.retain(|&(path, is_marked)| !(is_marked && FileRole::is_plain_test(path)));
        listed.sort_unstable();
        let read = |&(path, is_marked): &(&str, bool)| {
            let Some(dialect) = Dialect::of(path) else { return Ok(None) };
            let text = load(path)?;
            let role = FileRole::of(path, dialect.language, &text, is_marked);
            Ok((role != FileRole::Test).then(|| File::read(path, text, dialect, role)))
        };
        let files: Vec<_> = listed.par_iter().map(read).collect::<Result<_>>()?;
        let files: Vec<File> = files.into_iter().flatten().collect();

        let unread = Unread::of(graph, &files);
        let has_vendored_code = graph.gaps().iter().any(|gap| gap.reason == Reason::ThirdParty);
        let (definitions, sites) = by_name(&files);
        Ok(Self { hierarchy: Hierarchy::of(&files), files, has_vendored_code, definitions, sites, unread })
    }

    pub fn definition(&self, id: DefinitionId) -> &Definition {
        &self.files[id.file].definitions[id.at]
    }

    pub fn occurrence(&self, site: Site) -> &Occurrence {
        &self.files[site.file].occurrences[site.at]
    }

    /// The definitions of `name`, in any language.
    pub fn named(&self, name: Name) -> &[DefinitionId] {
        self.definitions.get(&name).map_or(&[], Vec::as_slice)
    }

    /// All that is defined by the same name as `id`, itself included.
    pub fn namesakes(&self, id: DefinitionId) -> &[DefinitionId] {
        self.named(Name::new(&self.definition(id).name))
    }

    /// Where the name of `id` is written in its language.
    pub fn sites(&self, id: DefinitionId) -> impl Iterator<Item = Site> {
        let all = self.sites.get(&Name::new(&self.definition(id).name)).into_iter().flatten().copied();
        all.filter(move |site| self.files[site.file].language == self.files[id.file].language)
    }

    /// The names that are written in the definition `id`.
    pub fn sites_in(&self, id: DefinitionId) -> impl Iterator<Item = Site> {
        self.files[id.file].occurrences_in(&self.definition(id).span).map(move |at| Site { file: id.file, at })
    }

    /// The unread modules into which `site` may lead, since they may define its name.
    pub fn unread_modules(&self, site: Site) -> impl Iterator<Item = usize> {
        self.unread.modules_defining(self.occurrence(site).name, self.files[site.file].language)
    }

    pub fn function_at(&self, file: usize, offset: u32) -> Option<DefinitionId> {
        self.files[file].function_at(offset).map(|at| DefinitionId { file, at })
    }

    /// The definition whose name stands on `line` of `path`. Of several, the one called `name`.
    pub fn defined_at(&self, path: &str, line: u32, name: Name) -> Option<DefinitionId> {
        let file = self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        let on_line = self.files[file].definitions.iter().enumerate().filter(|(_, it)| it.line == line);
        let (at, _) = on_line.min_by_key(|(_, it)| (Name::new(&it.name) != name, it.kind == Kind::Block))?;
        Some(DefinitionId { file, at })
    }

    /// Whether it is defined again in its place: an overload, or a version for another platform.
    pub fn has_twin(&self, id: DefinitionId) -> bool {
        self.twins(id).next().is_some()
    }

    pub fn twins(&self, id: DefinitionId) -> impl Iterator<Item = DefinitionId> {
        let (own, home) = (self.definition(id), self.files[id.file].home());
        let is_twin = move |other: &DefinitionId| {
            let it = self.definition(*other);
            // A field may have the name of the method that reads it.
            let is_apart = own.parameters.is_some() && it.kind == Kind::Value;
            *other != id && !it.is_local && !is_apart && it.owner == own.owner && self.files[other.file].home() == home
        };
        self.namesakes(id).iter().copied().filter(is_twin)
    }

    /// The first function in its file with its name and owner. An answer without lines does not tell them apart.
    pub fn first_overload(&self, id: DefinitionId) -> DefinitionId {
        let own = self.definition(id);
        let is_like = |it: &Definition| {
            it.parameters.is_some() && !it.is_local && (&it.name, &it.owner) == (&own.name, &own.owner)
        };
        DefinitionId { at: self.files[id.file].definitions.iter().position(is_like).unwrap_or(id.at), ..id }
    }

    /// Every place outside tests that holds `wanted` as whole words.
    pub fn search(&self, wanted: &str) -> Vec<Hit> {
        let Ok(search) = regex::Regex::new(&regex::escape(wanted)) else { return Vec::new() };
        let of_file = |(position, file): (usize, &File)| {
            let is_whole = |found: &regex::Match| {
                // A `$` is a letter in code, and in a string starts an expansion.
                let joins = |c| is_word(c) && (c != '$' || file.within(found.start() as u32) != Within::String);
                !file.text[..found.start()].ends_with(joins) && !file.text[found.end()..].starts_with(is_word)
            };
            let offsets = search.find_iter(&file.text).filter(is_whole).map(|found| found.start() as u32);
            let offsets = offsets.filter(|offset| !file.tests.iter().any(|test| test.contains(offset)));
            Vec::from_iter(offsets.map(|offset| Hit { file: position, offset, within: file.within(offset) }))
        };
        self.files.par_iter().enumerate().flat_map_iter(of_file).collect()
    }

    /// How many definitions of each language could be asked about.
    pub fn weights(&self) -> BTreeMap<Language, usize> {
        let mut weights = BTreeMap::new();
        for file in self.files.iter().filter(|file| file.role == FileRole::Product) {
            *weights.entry(file.language).or_default() += file.definitions.len();
        }
        weights
    }
}

fn by_name(files: &[File]) -> (NameMap<Vec<DefinitionId>>, NameMap<Vec<Site>>) {
    let (mut definitions, mut sites) = (NameMap::<Vec<_>>::default(), NameMap::<Vec<_>>::default());
    for (file, read) in files.iter().enumerate() {
        // A constructor that has the name of its type goes by that type.
        let is_own = |kind| kind != Kind::Block && !(kind == Kind::Constructor && read.language.has.only_methods);
        for (at, definition) in read.definitions.iter().enumerate().filter(|(_, it)| is_own(it.kind)) {
            definitions.entry(Name::new(&definition.name)).or_default().push(DefinitionId { file, at });
        }
    }
    for (file, read) in files.iter().enumerate() {
        let used = read.occurrences.iter().enumerate().filter(|(_, it)| it.role != Role::Inert);
        for (at, occurrence) in used.filter(|(_, it)| definitions.contains_key(&it.name)) {
            sites.entry(occurrence.name).or_default().push(Site { file, at });
        }
    }
    (definitions, sites)
}

impl File {
    pub fn home(&self) -> &str {
        self.language.home(&self.path)
    }

    /// The name that stands before the dot when another file uses this one's functions.
    pub fn module(&self) -> &str {
        paths::file_name(self.language.module_path(&self.path))
    }

    fn within(&self, offset: u32) -> Within {
        if !self.occurrences_in(&(offset..offset + 1)).is_empty() {
            Within::Code
        } else if self.strings.iter().any(|string| string.contains(&offset)) {
            Within::String
        } else {
            Within::Comment
        }
    }
}
