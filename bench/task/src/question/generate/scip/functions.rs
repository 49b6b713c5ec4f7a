//! The functions that an index defines, where each is used, and what the text shows that the index does not.

use std::collections::{BTreeSet, HashMap, HashSet};

use gvg_base::{Problem, Result, re};
use gvg_graph::Graph;
use gvg_lang::is_word;
use scip::types::descriptor::Suffix;
use scip::types::{Document, SymbolRole};

use super::index::{has_role, last_line, offset};
use crate::edit::is_test;
use crate::question::foreign::{Extent, ForeignFile, foreign_language};
use crate::question::generate::FileRole;
use crate::question::unparsed::{FileKind, Unparsed};

/// A position in [`Functions::all`].
pub type FunctionId = usize;

#[derive(Default)]
pub struct Functions {
    /// The source outside tests that is indexed or has no grammar, by path.
    pub files: Vec<IndexedFile>,
    /// Macros and libraries' functions too.
    pub all: Vec<Function>,
    ids: HashMap<String, Option<FunctionId>>,
    by_name: HashMap<String, Vec<FunctionId>>,
    /// Names that may be called where the index is silent, as in code for another platform.
    pub unaccounted: HashSet<String>,
    /// Names that may be defined there.
    pub defined_elsewhere: HashSet<String>,
    /// Whether the indexer says which method overrides which.
    has_relationships: bool,
}

pub struct IndexedFile {
    pub source: ForeignFile,
    pub is_indexed: bool,
    /// By their first lines.
    pub definitions: Vec<(FunctionId, Extent)>,
    pub uses: Vec<Use>,
    /// The lines on which a function's name seems to be called, and the index is silent.
    pub unindexed: Vec<(u32, String)>,
}

#[derive(Default)]
pub struct Function {
    pub name: String,
    pub owner: Option<String>,
    /// The types around its owner, the outermost first.
    pub outer: Vec<String>,
    /// Each as a file's position and a line.
    pub definitions: Vec<(usize, u32)>,
    pub declarations: Vec<(usize, u32)>,
    pub uses: Vec<Use>,
    /// A macro, or what a macro or the compiler defines.
    pub is_unwritten: bool,
    /// The methods that it overrides, and those that override it.
    overrides: Vec<FunctionId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    pub file: usize,
    pub line: u32,
    pub function: FunctionId,
    pub kind: UseKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum UseKind {
    Call,
    /// Its name is written, as when it is handed on.
    Mention,
    /// Something else is written, such as a macro that expands to it.
    Unwritten,
}

impl Functions {
    pub fn read(graph: &Graph, documents: &HashMap<String, Document>) -> Result<Self> {
        let wanted = |path: &str| documents.contains_key(path) || foreign_language(path).is_some();
        let mut sources = ForeignFile::all(graph.root(), wanted);
        sources.retain(|source| source.role != FileRole::Test);
        let mut functions = Self::default();
        let mut indexed = Vec::new();
        for source in sources {
            let document = documents.get(&source.path);
            let is_indexed = document.is_some();
            let mut file = IndexedFile { source, is_indexed, definitions: vec![], uses: vec![], unindexed: vec![] };
            indexed.push(document.map(|document| functions.add(document, &mut file)).unwrap_or_default());
            functions.files.push(file);
        }
        functions.require_fit()?;
        for (file, indexed) in indexed.iter().enumerate() {
            functions.find_unindexed(file, indexed);
        }
        functions.search_other_code(graph);
        Ok(functions)
    }

    /// Returns the offsets at which the index has an occurrence.
    fn add(&mut self, document: &Document, file: &mut IndexedFile) -> HashSet<usize> {
        let (position, source) = (self.files.len(), &file.source);
        let (mut indexed, mut found) = (HashSet::new(), Vec::new());
        for occurrence in &document.occurrences {
            let at = offset(occurrence, source);
            indexed.extend(at);
            let Some((at, id)) = at.zip(self.id(&occurrence.symbol)) else { continue };
            let (line, function) = (source.line_of(at), &mut self.all[id]);
            if !has_role(occurrence, SymbolRole::Definition) || has_role(occurrence, SymbolRole::ForwardDefinition) {
                found.extend((!has_role(occurrence, SymbolRole::Import)).then_some((at, line, id)));
            } else if !function.definitions.contains(&(position, line)) {
                function.definitions.push((position, line));
                function.is_unwritten |= !source.is_at(&function.name, at);
                let stated = last_line(occurrence).filter(|last| *last > line);
                let extent =
                    stated.map_or_else(|| source.extent(line), |last| Extent { first: line, last, is_sure: true });
                file.definitions.extend((!source.before(at).trim_start().starts_with('#')).then_some((id, extent)));
            }
        }
        file.definitions.sort_by_key(|(_, extent)| extent.first);
        found.sort_unstable();
        found.dedup();
        for (at, line, id) in found {
            let function = &mut self.all[id];
            let is_written = source.is_at(&function.name, at);
            let is_loose = !file.definitions.iter().any(|(_, extent)| extent.holds(line));
            // scip-clang gives a prototype as a plain reference.
            if is_written && is_loose && source.is_header(&function.name, at) {
                function.declarations.push((position, line));
                continue;
            }
            let kind = match is_written {
                true if source.looks_called(&function.name, at) => UseKind::Call,
                true => UseKind::Mention,
                false => UseKind::Unwritten,
            };
            // A call between two functions shows that the first may not end where it seems to.
            let earlier = file.definitions.iter_mut().rfind(|(_, extent)| extent.first <= line);
            let is_cut = |(_, extent): &&mut (_, Extent)| {
                let ends_in_bracket =
                    source.code[source.span(extent.last, extent.last)].trim_end().ends_with(['}', ';']);
                let has_end = source.code[source.span(extent.last, extent.last).end..].trim_start().starts_with("end");
                is_loose && !(extent.is_sure && (ends_in_bracket || has_end))
            };
            if let Some((_, extent)) = earlier.filter(is_cut) {
                *extent = Extent { last: line, is_sure: false, ..*extent };
            }
            let used = Use { file: position, line, function: id, kind };
            function.uses.push(used);
            file.uses.push(used);
        }
        self.add_relationships(document);
        indexed
    }

    fn add_relationships(&mut self, document: &Document) {
        for symbol in &document.symbols {
            for relationship in symbol.relationships.iter().filter(|it| it.is_implementation) {
                if let Some((own, other)) = self.id(&symbol.symbol).zip(self.id(&relationship.symbol)) {
                    self.has_relationships = true;
                    self.all[own].overrides.push(other);
                    self.all[other].overrides.push(own);
                }
            }
        }
    }

    /// `None` if the symbol is neither a function nor a macro.
    fn id(&mut self, symbol: &str) -> Option<FunctionId> {
        if !symbol.ends_with(").") && !symbol.ends_with('!') {
            return None;
        }
        if let Some(known) = self.ids.get(symbol) {
            return *known;
        }
        let descriptors = scip::symbol::parse_symbol(symbol).map(|parsed| parsed.descriptors).unwrap_or_default();
        let id = descriptors.split_last().map(|(own, outer)| {
            let types = outer.iter().rev().take_while(|outer| outer.suffix.enum_value() == Ok(Suffix::Type));
            // scip-ruby calls the owner of a class's own methods `<Class:Name>`.
            let mut outer =
                Vec::from_iter(types.map_while(|it| Some(re!(r"(\w+)\W*$").captures(&it.name)?[1].to_owned())));
            outer.reverse();
            // It also puts a file's top-level functions in `Object`, which the source never says.
            let owner = outer.pop().filter(|owner| !(owner == "Object" && symbol.starts_with("scip-ruby ")));
            self.by_name.entry(own.name.clone()).or_default().push(self.all.len());
            self.all.push(Function {
                name: own.name.clone(),
                owner,
                outer,
                is_unwritten: symbol.ends_with('!'),
                ..Function::default()
            });
            self.all.len() - 1
        });
        self.ids.insert(symbol.to_owned(), id);
        id
    }

    /// An edit moves all that follows it, so the definitions of an old index are not where it says.
    fn require_fit(&self) -> Result<()> {
        let is_plain = |it: &&Function| !it.definitions.is_empty() && !it.is_implicit() && it.name.chars().all(is_word);
        let plain = Vec::from_iter(self.all.iter().filter(is_plain));
        let misfits = Vec::from_iter(plain.iter().filter(|function| function.is_unwritten));
        let Some(example) = misfits.first().filter(|_| 2 * misfits.len() > plain.len()) else { return Ok(()) };
        let (file, line) = example.definitions[0];
        let place = format!("{}:{line}", self.files[file].source.path);
        let cause =
            format!("the index does not match this tree: it has `{}` at {place}, but the file does not", example.name);
        Err(Problem::new(cause, "give --scip an index of the pinned commit"))
    }

    fn find_unindexed(&mut self, file: usize, indexed: &HashSet<usize>) {
        let IndexedFile { source, unindexed, .. } = &mut self.files[file];
        for (at, word) in source.words(0..source.code.len()) {
            if !indexed.contains(&at) && self.by_name.contains_key(word) && source.looks_called(word, at) {
                self.unaccounted.insert(word.to_owned());
                self.defined_elsewhere.extend(source.is_header(word, at).then(|| word.to_owned()));
                unindexed.push((source.line_of(at), word.to_owned()));
            }
        }
    }

    /// Templates, grammars and code in other languages may call a function too.
    fn search_other_code(&mut self, graph: &Graph) {
        let mut others = Unparsed::all(graph);
        others.extend(graph.files().map(|file| Unparsed::at(graph, graph.root().join(file.path()))));
        let is_read = |path: &String| self.files.binary_search_by(|file| file.source.path.cmp(path)).is_ok();
        others.retain(|other| other.kind == FileKind::Code && !is_test(&other.path) && !is_read(&other.path));
        for other in others.iter().filter(|other| !gvg_lang::is_third_party(&other.path)) {
            // A file that cannot be read is not one that a session could read.
            let _ = other.each_line(|_, line| {
                let named = line.split(|c| !is_word(c)).filter(|word| self.by_name.contains_key(*word));
                self.unaccounted.extend(named.map(str::to_owned));
            });
        }
    }

    pub fn named(&self, name: &str) -> &[FunctionId] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The other methods in which a call of `id` may end, or through which it may be reached.
    pub fn related(&self, id: FunctionId) -> BTreeSet<FunctionId> {
        let (mut related, mut waiting) = (BTreeSet::new(), vec![id]);
        while let Some(next) = waiting.pop() {
            waiting.extend(self.all[next].overrides.iter().filter(|other| related.insert(**other)));
        }
        if !self.has_relationships && self.all[id].owner.is_some() {
            related.extend(self.named(&self.all[id].name).iter().filter(|other| self.all[**other].owner.is_some()));
        }
        related.remove(&id);
        related
    }

    /// The function around a line, if there is just one.
    pub fn holder(&self, file: usize, line: u32) -> Option<FunctionId> {
        let mut around = self.files[file].definitions.iter().filter(|(_, extent)| extent.holds(line));
        around.next().filter(|_| around.next().is_none()).map(|(id, _)| *id)
    }

    /// Each place where `id` has its code.
    pub fn bodies(&self, id: FunctionId) -> impl Iterator<Item = (&IndexedFile, Extent)> {
        self.all[id].definitions.iter().flat_map(move |&(file, line)| {
            let file = &self.files[file];
            let own = file.definitions.iter().filter(move |(defined, extent)| *defined == id && extent.first == line);
            own.map(move |(_, extent)| (file, *extent))
        })
    }

    /// Whether all readers would give this function the same name and place, and none would take it for a test.
    pub fn is_nameable(&self, id: FunctionId) -> bool {
        let function = &self.all[id];
        let [(file, line)] = function.definitions[..] else { return false };
        let is_overload = |other: &Function| {
            other.owner == function.owner
                && other.definitions.iter().any(|(other, _)| *other == file || function.owner.is_some())
        };
        !function.is_unwritten
            && !function.is_implicit()
            && function.name.chars().all(is_word)
            && self.files[file].source.role != FileRole::Doubtful
            && self.holder(file, line) == Some(id)
            && self.bodies(id).all(|(_, extent)| extent.is_sure)
            && !self.named(&function.name).iter().any(|other| *other != id && is_overload(&self.all[*other]))
    }
}

impl Function {
    /// A constructor, a destructor or an operator, which runs where its name is not written.
    pub fn is_implicit(&self) -> bool {
        self.owner.as_ref() == Some(&self.name)
            || re!(r"^(?:[^\w$]|operator\b|(?:initialize|__construct|__destruct|constructor)$)").is_match(&self.name)
    }

    /// `name` or `Type.name`.
    pub fn qualified(&self) -> String {
        self.owner.as_ref().map_or_else(|| self.name.clone(), |owner| format!("{owner}.{}", self.name))
    }
}
