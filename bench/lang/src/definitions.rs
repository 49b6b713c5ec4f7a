//! Which pieces of a syntax tree define a name, and which only mention one. The graph shares none of this.

use crate::Node;
use crate::overloads::simple_name;

/// A kind is the grammar's name for a node.
pub struct SyntaxRules {
    /// What a node defines, given the kind of the definition around it.
    pub definition: fn(Node<'_>, Option<Kind>) -> Option<Definition<'_>>,
    /// The kinds of functions, named or not, and of whatever else keeps its definitions to itself.
    pub functions: &'static [&'static str],
    pub strings: &'static [&'static str],
    /// The kinds of imports, each with the field that holds its module. With none, that is the last word.
    pub imports: &'static [(&'static str, &'static str)],
    /// Whether a name is imported or exported by something other than `imports`.
    pub is_listed: fn(Node) -> bool,
    /// The kind of the parent and the field of a name that only labels something, as a field's or an argument's does.
    pub labels: &'static [(&'static str, &'static str)],
    /// If a node is an attribute, whether it makes the next item a test.
    pub test_attribute: fn(Node) -> Option<bool>,
    /// Whether a file's text imports what only tests and their helpers need.
    pub imports_test_library: fn(&str) -> bool,
    /// What stands before the name of an environment variable that is read.
    pub before_variable: &'static [&'static str],
    /// What stands before an error's message.
    pub before_message: &'static [&'static str],
    /// The kinds of the statements that raise an error.
    pub raises: &'static [&'static str],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Function,
    Method,
    /// A method of an interface, a trait or an abstract class.
    Declared,
    /// A function that gets its name by way of something else, as in `POST = withSession(() => ...)`.
    Wrapped,
    Constructor,
    Type,
    Value,
    /// A macro, or a function that is written in a macro's arguments.
    Macro,
    /// An `impl` or a namespace, which only lends its name to what it holds.
    Block,
}

/// A definition, as its own syntax shows it.
pub struct Definition<'t> {
    pub kind: Kind,
    pub name: Node<'t>,
    /// A function's code, or a constant's value.
    pub body: Option<Node<'t>>,
    /// Only where it is not the definition around this one.
    pub owner: Option<Node<'t>>,
    pub inherits: bool,
    /// Where every function is a method: what a type extends, or what the anonymous class of a method does.
    pub bases: Vec<&'t str>,
    pub is_default_export: bool,
}

impl<'t> Definition<'t> {
    pub fn new(kind: Kind, name: Node<'t>, body: Option<Node<'t>>) -> Self {
        Self { kind, name, body, owner: None, inherits: false, bases: Vec::new(), is_default_export: false }
    }

    /// For the many nodes that have the fields `name` and `body`.
    pub(crate) fn of(kind: Kind, node: Node<'t>) -> Option<Self> {
        Some(Self::new(kind, node.field("name")?, node.field("body")))
    }
}

impl Kind {
    pub fn is_function(self) -> bool {
        matches!(self, Self::Function | Self::Method | Self::Declared | Self::Wrapped | Self::Constructor)
    }

    pub fn is_method(self) -> bool {
        matches!(self, Self::Method | Self::Declared)
    }
}

impl SyntaxRules {
    /// Whether `node` stands in a function.
    pub fn is_local(&self, node: Node) -> bool {
        node.ancestors().any(|outer| self.functions.contains(&outer.kind()))
    }

    /// If `node` is an import, the field that holds its module.
    pub fn module_field(&self, node: Node) -> Option<&'static str> {
        self.imports.iter().find(|(kind, _)| *kind == node.kind()).map(|(_, field)| *field)
    }

    pub fn is_label(&self, name: Node) -> bool {
        name.parent().is_some_and(|parent| self.labels.contains(&(parent.kind(), name.field_name())))
    }
}

/// Whether a name in an import or export is given another, under which it may then be called.
pub fn is_renamed(name: Node) -> bool {
    let renames = |outer: Node| {
        let old = outer.field("name").or(outer.field("path"));
        outer.field("alias").zip(old).is_some_and(|(new, old)| old.end() == name.end() && new.text() != name.text())
    };
    name.ancestors().take(2).any(renames)
}

/// If `name` declares a variable after its type, that type's simple name. It is `var` only if the value is not `new`.
pub fn declared_type(name: Node<'_>) -> Option<&str> {
    let declarator = name.parent().filter(|it| name.field_name() == "name" && it.field("parameters").is_none())?;
    let statement = if declarator.kind() == "variable_declarator" { declarator.parent()? } else { declarator };
    let written = statement.field("type")?;
    let made = declarator.child("object_creation_expression").filter(|_| written.text() == "var");
    Some(simple_name(made.and_then(|made| made.field("type")).unwrap_or(written).text()))
}
