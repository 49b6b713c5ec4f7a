//! One source file: what it defines, and what each name in it is doing there.

use std::ops::Range;

use gvg_lang::definitions::{self, SyntaxRules};
use gvg_lang::overloads::Parameters;
use gvg_lang::{CallForm, Dialect, Name, NameMap, Node, declares, is_word};

use super::{FileRole, Kind, Language, literals};

pub type Span = Range<u32>;

pub struct File {
    pub path: String,
    pub language: Language,
    pub role: FileRole,
    pub text: String,
    pub definitions: Vec<Definition>,
    /// Every name outside comments, strings and tests, in order.
    pub occurrences: Vec<Occurrence>,
    pub strings: Vec<Span>,
    /// The names of environment variables, where they are read.
    pub variables: Vec<Span>,
    /// The strings from which errors are made.
    pub messages: Vec<Span>,
    /// Test code within a file that is not a test.
    pub tests: Vec<Span>,
    /// Syntax that did not parse, around which the ends of definitions are guesses.
    pub errors: Vec<Span>,
    /// Code that the parser passes over, as it does an `#else` that holds only a part of a statement.
    pub skipped: Vec<Span>,
    /// Where every function is a method: the type of each variable, unless the file gives its name several or none.
    pub declared_types: NameMap<Option<Name>>,
}

pub struct Definition {
    pub kind: Kind,
    pub name: Box<str>,
    pub owner: Option<Box<str>>,
    /// The line of the name.
    pub line: u32,
    pub span: Span,
    /// A function's code, or a constant's value.
    pub body: Option<Span>,
    /// It stands in a function.
    pub is_local: bool,
    /// A type that extends or implements another, or a method of such a type.
    pub inherits: bool,
    /// What a type extends, or what the anonymous class of a method does.
    pub bases: Vec<Name>,
    /// Only where methods have overloads.
    pub parameters: Option<Parameters>,
    /// Whoever imports it chooses its name.
    pub is_default_export: bool,
}

pub struct Occurrence {
    pub name: Name,
    pub offset: u32,
    pub line: u32,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Call(CallForm),
    /// It is defined, imported, or used as a label: nothing runs on its account.
    Inert,
    /// Anything else, such as a function that is handed on or renamed.
    Other,
}

impl Definition {
    /// The type of a method, unless that is anonymous.
    pub fn type_name(&self) -> Option<Name> {
        self.owner.as_deref().filter(|_| self.bases.is_empty()).map(Name::new)
    }

    /// `name` or `Type.name`.
    pub fn qualified(&self) -> String {
        self.owner.as_ref().map_or_else(|| self.name.to_string(), |owner| format!("{owner}.{}", self.name))
    }
}

impl File {
    pub fn read(path: &str, text: String, dialect: &Dialect, role: FileRole) -> Self {
        let mut file = Self {
            path: path.to_owned(),
            language: dialect.language,
            role,
            text: String::new(),
            definitions: Vec::new(),
            occurrences: Vec::new(),
            strings: Vec::new(),
            variables: Vec::new(),
            messages: Vec::new(),
            tests: Vec::new(),
            errors: Vec::new(),
            skipped: Vec::new(),
            declared_types: NameMap::default(),
        };
        let tree = dialect.grammar.parse(&text);
        let mut reader =
            Reader { file: &mut file, text: &text, dialect, syntax: dialect.language.syntax, state: State::default() };
        tree.root().descendants().filter(|node| node.is_named()).for_each(|node| reader.visit(node));
        drop(tree);
        file.occurrences.shrink_to_fit();
        Self { text, ..file }
    }

    pub fn slice(&self, span: &Span) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }

    pub fn line_of(&self, offset: u32) -> u32 {
        self.text[..offset as usize].matches('\n').count() as u32 + 1
    }

    /// The positions in `occurrences` of those within `span`.
    pub fn occurrences_in(&self, span: &Span) -> Range<usize> {
        let from = |offset| self.occurrences.partition_point(|occurrence| occurrence.offset < offset);
        from(span.start)..from(span.end)
    }

    /// The position in `definitions` of the innermost function or macro around `offset`.
    pub fn function_at(&self, offset: u32) -> Option<usize> {
        let holds_code = |definition: &Definition| definition.kind.is_function() || definition.kind == Kind::Macro;
        self.definitions.iter().rposition(|definition| definition.span.contains(&offset) && holds_code(definition))
    }

    /// The word that starts at `offset`.
    pub fn word_at(&self, offset: u32) -> &str {
        let rest = &self.text[offset as usize..];
        &rest[..rest.len() - rest.trim_start_matches('#').trim_start_matches(is_word).len()]
    }
}

struct Reader<'a> {
    file: &'a mut File,
    text: &'a str,
    dialect: &'a Dialect,
    syntax: &'a SyntaxRules,
    state: State,
}

#[derive(Default)]
struct State {
    /// The definitions around the node, by their positions.
    open: Vec<usize>,
    /// Where the names stand that were defined but not yet visited.
    defined: Vec<u32>,
    import_end: u32,
    skipped_end: u32,
    /// An attribute has marked the next item as a test.
    is_before_test: bool,
}

impl Reader<'_> {
    fn visit(&mut self, node: Node) {
        if node.start() < self.state.skipped_end || self.skips_test(node) {
            return;
        }
        let definitions = &self.file.definitions;
        while self.state.open.pop_if(|open| definitions[*open].span.end <= node.start()).is_some() {}
        if node.kind().ends_with("identifier") || node.kind() == "shorthand_property_identifier_pattern" {
            if node.children().next().is_none() {
                self.name(node);
            }
        } else if node.kind() == "ERROR" {
            self.file.errors.push(span(node));
        } else if node.kind() == "preproc_else" {
            self.file.skipped.push(span(node));
        } else if self.syntax.strings.contains(&node.kind()) {
            self.string(node);
        } else if self.syntax.module_field(node).is_some() {
            self.state.import_end = node.end();
        } else if let Some(found) = (self.syntax.definition)(node, self.outer().map(|outer| outer.kind)) {
            self.define(node, &found);
        }
    }

    fn skips_test(&mut self, node: Node) -> bool {
        if let Some(marks_test) = (self.syntax.test_attribute)(node) {
            self.state.is_before_test |= marks_test;
        } else if std::mem::take(&mut self.state.is_before_test) {
            self.file.tests.push(span(node));
        } else {
            return false;
        }
        self.state.skipped_end = node.end();
        true
    }

    fn outer(&self) -> Option<&Definition> {
        self.state.open.last().map(|&open| &self.file.definitions[open])
    }

    fn define(&mut self, node: Node, found: &definitions::Definition) {
        let holder = self.outer().filter(|outer| matches!(outer.kind, Kind::Type | Kind::Block | Kind::Value));
        let definition = Definition {
            kind: found.kind,
            name: found.name.text().into(),
            owner: found.owner.map(|owner| owner.text().into()).or_else(|| Some(holder?.name.clone())),
            line: found.name.line(),
            span: span(node),
            body: found.body.map(span),
            is_local: self.syntax.is_local(node),
            inherits: found.inherits || holder.is_some_and(|holder| holder.inherits),
            bases: found.bases.iter().map(|base| Name::new(base)).collect(),
            parameters: (self.dialect.language.has.overloads && found.kind.is_function())
                .then(|| Parameters::read(&self.text[found.name.end() as usize..]))
                .flatten(),
            is_default_export: found.is_default_export,
        };
        self.state.defined.push(found.name.start());
        self.state.open.push(self.file.definitions.len());
        self.file.definitions.push(definition);
    }

    fn name(&mut self, node: Node) {
        let range = node.start() as usize..node.end() as usize;
        let (before, after) = (&self.text[..range.start], &self.text[range.end..]);
        let is_defined = self.state.defined.contains(&node.start());
        self.state.defined.retain(|&start| start > node.start());
        let is_imported = node.start() < self.state.import_end || (self.syntax.is_listed)(node);
        let is_module = after.starts_with("::") && !after.starts_with("::<");
        let role = if is_imported && definitions::is_renamed(node) {
            Role::Other
        } else if is_defined || is_imported || is_module || self.syntax.is_label(node) {
            Role::Inert
        } else {
            self.dialect.call(self.text, range.clone(), false).map_or(Role::Other, Role::Call)
        };
        // A function in a macro's arguments, or in syntax that did not parse, still makes its name a shared one.
        if !is_defined && before.ends_with(' ') && declares(before) && after.starts_with(['(', '<']) {
            self.define(node, &definitions::Definition::new(Kind::Macro, node, None));
        }
        if let Some(written) =
            self.dialect.language.has.only_methods.then(|| definitions::declared_type(node)).flatten()
        {
            let own = (written != "var").then(|| Name::new(written));
            self.file
                .declared_types
                .entry(node.name())
                .and_modify(|known| *known = own.filter(|_| *known == own))
                .or_insert(own);
        }
        if literals::is_variable_read(before, after) {
            self.file.variables.push(span(node));
        }
        let occurrence = Occurrence { name: node.name(), offset: node.start(), line: node.line(), role };
        self.file.occurrences.push(occurrence);
    }

    fn string(&mut self, node: Node) {
        let (before, after) = (&self.text[..node.start() as usize], &self.text[node.end() as usize..]);
        let is_quoted = node.text().len() > 2 && node.text().starts_with(['"', '\'']) && node.text().is_ascii();
        if is_quoted && literals::is_variable_read(before, after) {
            self.file.variables.push(node.start() + 1..node.end() - 1);
        } else if literals::is_message(self.syntax, node, before) {
            self.file.messages.push(span(node));
        }
        self.file.strings.push(span(node));
    }
}

fn span(node: Node) -> Span {
    node.start()..node.end()
}
