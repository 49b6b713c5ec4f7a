//! What every language says about a file: its symbols, and the places that use one.

use serde::{Deserialize, Serialize};

use super::{Arena, Form, Id, Lookup, Mention, Name, NameMap, NameSet, Node};

pub type SymbolId = Id<Symbol>;
pub type SiteId = Id<Site>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub symbols: Arena<Symbol>,
    pub sites: Arena<Site>,
    /// The whole file is test code.
    pub is_test: bool,
    /// What importers call the file's package, if its path need not say so.
    pub package: Option<Name>,
    /// The names that are neither a symbol's nor a site's.
    pub mentions: Vec<Mention>,
    pub lookups: Vec<Lookup>,
    /// The distinct names of all sites, end to end.
    site_names: String,
    /// Each name that an import gives, with the name that the thing has at home.
    renames: Vec<(Box<str>, Box<str>)>,
    // These two serve only while the file is extracted.
    #[serde(skip)]
    name_starts: NameMap<u32>,
    #[serde(skip)]
    locals: NameSet,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Symbol {
    pub name: Box<str>,
    /// The type that a member belongs to: the `Type` of `Type.name`.
    pub owner: Option<Box<str>>,
    /// The types of a method's parameters, as in `Object, Type`, in a language that has overloads.
    pub parameters: Option<Box<str>>,
    /// Its type has another method of this name.
    pub is_overloaded: bool,
    pub kind: SymbolKind,
    /// The symbol whose text encloses this one.
    pub parent: Option<SymbolId>,
    /// The line of the name. Lines count from 1.
    pub line: u32,
    /// The whole definition, with its decorators or attributes.
    pub first_line: u32,
    pub last_line: u32,
    /// Test code, also in a file that is not.
    pub is_test: bool,
    /// The language or a library may call it where no site names it.
    pub is_implicit: bool,
    pub entry: Option<EntryPoint>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::FromRepr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SymbolKind {
    Function,
    Method,
    /// A class, struct, enum or alias.
    Type,
    /// An interface, trait or protocol.
    Interface,
    /// A variable, constant, field or variant.
    Value,
    Macro,
}

/// How the outside world reaches a symbol.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
pub enum EntryPoint {
    #[strum(to_string = "main")]
    Main,
    /// An HTTP handler, with its method and path as far as they are written, as in `POST /users`.
    #[strum(to_string = "route {0}")]
    Route(Box<str>),
    /// A command-line command, with its name.
    #[strum(to_string = "command {0}")]
    Command(Box<str>),
}

/// A place that calls something, or that names it otherwise.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub kind: SiteKind,
    pub form: Form,
    /// The line of the name.
    pub line: u32,
    /// The nearest named function around it, else the type or value being defined, if any.
    pub within: Option<SymbolId>,
    name_start: u32,
    name_len: u16,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum SiteKind {
    Call,
    /// It may hand a function on as a value.
    Reference,
    /// It names a type, or only looks at a value or assigns to it.
    Mention,
}

impl Symbol {
    /// The symbol that `definition` defines and `name` names.
    pub fn new(kind: SymbolKind, name: Node, definition: Node, parent: Option<SymbolId>) -> Self {
        let (first_line, last_line) = (definition.line(), definition.last_line());
        Self { first_line, last_line, ..Self::on_line(kind, name.text(), name.line(), parent) }
    }

    pub fn on_line(kind: SymbolKind, name: &str, line: u32, parent: Option<SymbolId>) -> Self {
        Self {
            name: name.into(),
            owner: None,
            parameters: None,
            is_overloaded: false,
            kind,
            parent,
            line,
            first_line: line,
            last_line: line,
            is_test: false,
            is_implicit: false,
            entry: None,
        }
    }

    /// Whether it is a function that other files can hand on by its name.
    pub fn can_be_handed_on(&self) -> bool {
        self.kind == SymbolKind::Method || (self.kind == SymbolKind::Function && self.parent.is_none())
    }
}

impl Outline {
    /// Notes a use of `name`, which is the last name of the called expression: the `c` of `a.b.c()`.
    pub fn add_site(&mut self, kind: SiteKind, name: Node, within: Option<SymbolId>) -> SiteId {
        let text = name.text();
        let text = &text[..text.floor_char_boundary(u16::MAX.into())];
        let name_start = *self.name_starts.entry(Name::new(text)).or_insert_with(|| {
            self.site_names.push_str(text);
            (self.site_names.len() - text.len()) as u32
        });
        let name_len = text.len() as u16;
        self.sites.add(Site { kind, form: Form::Bare, line: name.line(), within, name_start, name_len })
    }

    /// Notes a name that is no symbol's, such as a parameter's. Where it stands bare and is no site, it uses nothing.
    pub fn add_local(&mut self, name: Name) {
        self.locals.insert(name);
    }

    pub(super) fn take_locals(&mut self) -> NameSet {
        std::mem::take(&mut self.locals)
    }

    /// The name as it is written at the site.
    pub fn site_name(&self, site: &Site) -> &str {
        &self.site_names[site.name_start as usize..][..site.name_len.into()]
    }

    /// Notes `import name as alias`.
    pub fn add_rename(&mut self, name: &str, alias: &str) {
        if name != alias && !name.is_empty() {
            self.renames.push((alias.into(), name.into()));
        }
    }

    /// The names that the target of an unresolved site may have: the written one, and what an import renamed to it.
    pub fn sought_names(&self, site: &Site) -> impl Iterator<Item = &str> {
        let written = self.site_name(site);
        let renamed = self.renames.iter().find(|(alias, _)| **alias == *written);
        std::iter::once(written).chain(renamed.map(|(_, name)| &**name))
    }

    pub fn shrink_to_fit(&mut self) {
        self.symbols.shrink_to_fit();
        self.sites.shrink_to_fit();
        self.site_names.shrink_to_fit();
        self.name_starts = NameMap::default();
    }
}
