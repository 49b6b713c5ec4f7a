//! Files and the symbols that they define.

use std::fmt;
use std::ops::RangeInclusive;

use super::tables::{COMMAND, FileRow, MAIN, NONE, ROUTE, SymbolRow, Table, package_key};
use super::{Graph, Place, Site, handle};
use crate::discovery;
use crate::source::{EntryPoint, Language, Name, SymbolKind};

handle!(
    /// An indexed source file.
    File, FileRow, Table::Files
);

handle!(
    /// A definition. It is displayed as `name` or `Type.name`, and an overload as `Type.name(int, String)`.
    Symbol, SymbolRow, Table::Symbols
);

impl<'g> File<'g> {
    /// Relative to the repository, with forward slashes.
    pub fn path(self) -> &'g str {
        self.graph.text(self.row().path)
    }

    pub fn language(self) -> &'g str {
        self.graph.text(self.row().language)
    }

    pub(crate) fn profile(self) -> Language {
        Language::all().find(|language| language.name == self.language()).expect("this build wrote the index")
    }

    /// Whether importers call the file's package `name`, whatever its folder is called.
    pub(crate) fn is_in_package(self, name: &str) -> bool {
        self.row().package == package_key(Some(Name::new(name)))
    }

    pub fn shares_language(self, other: Self) -> bool {
        self.row().language == other.row().language
    }

    /// Small for files whose paths start alike.
    pub(crate) fn distance(self, other: Self) -> u32 {
        self.id.abs_diff(other.id)
    }

    /// The file's text as it is now. `None` if it is gone, or if a link has since taken the place of
    /// the file or of a folder above it, since that may lead out of the repository.
    pub fn text(self) -> Option<String> {
        let path = self.graph.root().join(self.path());
        let is_inside = path.canonicalize().is_ok_and(|real| real == path && real.is_file());
        is_inside.then(|| discovery::read(self.graph.root(), self.path()).ok().map(|read| read.text))?
    }

    pub fn lines(self) -> u32 {
        self.row().lines
    }

    pub fn is_test(self) -> bool {
        self.row().is_test != 0
    }

    pub fn symbols(self) -> impl ExactSizeIterator<Item = Symbol<'g>> + Clone {
        let FileRow { first_symbol, symbols, .. } = *self.row();
        (first_symbol..first_symbol + symbols).map(move |id| Symbol::at(self.graph, id))
    }

    /// The innermost function around `line`, or else the innermost symbol.
    pub fn symbol_at(self, line: u32) -> Option<Symbol<'g>> {
        let FileRow { first_symbol, symbols, .. } = *self.row();
        let rows = &self.graph.table::<SymbolRow>(Table::Symbols)[first_symbol as usize..][..symbols as usize];
        let around = (first_symbol..).zip(rows).filter(|(_, row)| row.first_line <= line && line <= row.last_line);
        let is_function =
            |row: &SymbolRow| row.kind == SymbolKind::Function as u8 || row.kind == SymbolKind::Method as u8;
        around.max_by_key(|(_, row)| (is_function(row), row.first_line)).map(|(id, _)| Symbol::at(self.graph, id))
    }

    pub fn sites(self) -> impl Iterator<Item = Site<'g>> {
        let next = self.graph.table::<FileRow>(Table::Files).get(self.id as usize + 1);
        let end = next.map_or(self.graph.sites().len() as u32, |next| next.first_link);
        (self.row().first_link..end).map(move |id| Site::at(self.graph, id))
    }
}

impl<'g> Symbol<'g> {
    pub fn name(self) -> &'g str {
        self.graph.text(self.row().name)
    }

    /// The `Type` of `Type.name`.
    pub fn owner(self) -> Option<&'g str> {
        (self.row().owner != NONE).then(|| self.graph.text(self.row().owner))
    }

    /// The types of a method's parameters, as in `Object, Type`, in a language that has overloads.
    pub fn parameters(self) -> Option<&'g str> {
        (self.row().parameters != NONE).then(|| self.graph.text(self.row().parameters))
    }

    /// Whether its type has another method of this name.
    pub fn is_overloaded(self) -> bool {
        self.row().is_overloaded != 0 && self.row().parameters != NONE
    }

    /// The constructors that a class has under its own name.
    pub fn constructors(self) -> impl Iterator<Item = Self> {
        let namesakes = self.related(Table::SymbolsByName, self.row().name, Self::at);
        let count = if self.kind() == SymbolKind::Type { namesakes.len() } else { 0 };
        namesakes.take(count).filter(move |other| other.parent() == Some(self) && other.parameters().is_some())
    }

    pub fn kind(self) -> SymbolKind {
        SymbolKind::from_repr(self.row().kind.into()).expect("the checksum held")
    }

    pub fn file(self) -> File<'g> {
        File::at(self.graph, self.row().file)
    }

    /// The line of the name.
    pub fn line(self) -> u32 {
        self.row().line
    }

    /// The whole definition, with its decorators or attributes.
    pub fn lines(self) -> RangeInclusive<u32> {
        self.row().first_line..=self.row().last_line
    }

    /// The symbol whose text encloses this one.
    pub fn parent(self) -> Option<Self> {
        Self::optional(self.graph, self.row().parent)
    }

    pub fn is_test(self) -> bool {
        self.row().is_test != 0
    }

    /// Whether the language or a library may call it where no site names it.
    pub fn is_implicit(self) -> bool {
        let is_marked = |symbol: Self| symbol.row().is_implicit != 0;
        is_marked(self) || self.constructs().any(is_marked)
    }

    pub fn entry(self) -> Option<EntryPoint> {
        let text = || self.graph.text(self.row().entry).into();
        match self.row().entry_kind {
            MAIN => Some(EntryPoint::Main),
            ROUTE => Some(EntryPoint::Route(text())),
            COMMAND => Some(EntryPoint::Command(text())),
            _ => None,
        }
    }

    /// The methods that may run when this one is called.
    pub fn implementations(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.related(Table::ImplementationsByDeclared, self.id, Self::at)
    }

    /// The methods that this one implements or overrides.
    pub fn declarations(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.related(Table::DeclaredByImplementation, self.id, Self::at)
    }

    /// The types that extend, embed or implement this one. Indirect ones may be missing.
    pub fn subtypes(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.related(Table::SubtypesByType, self.id, Self::at)
    }

    pub fn supertypes(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.related(Table::SupertypesByType, self.id, Self::at)
    }

    /// The places that certainly name this symbol, apart from its [`Symbol::incoming`] sites.
    pub fn mentions(self) -> impl ExactSizeIterator<Item = Place<'g>> {
        self.graph.places(Table::PlacesBySymbol, self.id)
    }

    /// The places with this symbol's name that were not resolved, apart from calls.
    pub fn unresolved_mentions(self) -> impl ExactSizeIterator<Item = Place<'g>> {
        self.graph.places(Table::PlacesByName, self.row().name)
    }

    /// The sites that name this symbol as their target.
    pub fn incoming(self) -> impl ExactSizeIterator<Item = Site<'g>> + Clone {
        self.related(Table::LinksByTarget, self.id, Site::at)
    }

    /// The sites within this symbol, but not those within a symbol nested in it.
    pub fn outgoing(self) -> impl ExactSizeIterator<Item = Site<'g>> + Clone {
        self.related(Table::LinksByCaller, self.id, Site::at)
    }

    /// The unresolved sites with this symbol's name. Any of them may be a use of this symbol.
    pub fn unresolved_namesakes(self) -> impl ExactSizeIterator<Item = Site<'g>> + Clone {
        self.related(Table::UnresolvedByName, self.row().name, Site::at)
    }

    pub(super) fn optional(graph: &'g Graph, id: u32) -> Option<Self> {
        (id != NONE).then(|| Self::at(graph, id))
    }

    fn related<T>(
        self,
        table: Table,
        key: u32,
        at: impl Fn(&'g Graph, u32) -> T + Clone,
    ) -> impl ExactSizeIterator<Item = T> + Clone {
        self.graph.group(table, key).iter().map(move |&id| at(self.graph, id))
    }
}

impl fmt::Display for Symbol<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.owner() {
            Some(owner) => write!(f, "{owner}.{}", self.name())?,
            None => f.write_str(self.name())?,
        }
        self.parameters().filter(|_| self.is_overloaded()).map_or(Ok(()), |parameters| write!(f, "({parameters})"))
    }
}

impl fmt::Debug for Symbol<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} {}:{}", self.file().path(), self.line())
    }
}
