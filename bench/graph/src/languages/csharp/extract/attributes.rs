//! Modifiers and attributes, and the tests and routes that these declare.

use super::types::last_name;
use super::*;
use crate::source::Language;

/// Of xUnit, NUnit and MSTest. Others derive from the first two, and end in their names.
const TESTS: [&str; 7] = ["Fact", "Theory", "Test", "TestCase", "TestCaseSource", "TestMethod", "DataTestMethod"];
pub const VERBS: [&str; 7] = ["Get", "Post", "Put", "Patch", "Delete", "Head", "Options"];

/// The attributes of `declaration`, each after its simple name.
fn named<'t>(declaration: Node<'t>) -> impl Iterator<Item = (&'t str, Node<'t>)> + Clone {
    let all = parts(declaration).filter(|part| part.kind() == "attribute_list").flat_map(parts);
    all.filter_map(|it| Some((last_name(it.field("name")?)?.text().trim_end_matches("Attribute"), it)))
}

/// The path that an attribute is given first. One that is no literal stands as it is written.
fn template(attribute: Node) -> Option<Box<str>> {
    let first = parts_of(attribute.child("attribute_argument_list")).next()?;
    (first.child("=").is_none() && first.child("assignment_expression").is_none()).then(|| path(parts(first).last()))
}

pub fn path(literal: Option<Node>) -> Box<str> {
    literal.map_or("", Node::text).trim_start_matches(['@', '$']).replace(['"', '+', ' ', '\n', '\t'], "").into()
}

pub fn priority(declaration: Node) -> i8 {
    let attribute = named(declaration).find(|(name, _)| *name == "OverloadResolutionPriority");
    attribute.and_then(|(_, it)| template(it)?.parse::<i64>().ok()).map_or(0, |it| it.clamp(-128, 127) as i8)
}

pub fn route_prefix(declaration: Node) -> Option<Box<str>> {
    named(declaration).filter(|(name, _)| matches!(*name, "Route" | "RoutePrefix")).find_map(|(_, it)| template(it))
}

impl Extractor {
    /// Reads the modifiers and attributes of `declaration`. `is_open` makes it public without a word.
    pub(super) fn modifiers(&mut self, declaration: Node, is_open: bool) -> Flags {
        let (mut flags, mut is_open) = (Flags::NONE, is_open || self.is_library);
        let (mut is_protected, mut is_private) = (false, false);
        for modifier in declaration.tokens().filter(|token| token.kind() == "modifier") {
            match modifier.text() {
                "public" | "internal" => is_open = true,
                "protected" => is_protected = true,
                "private" => is_private = true,
                "static" => flags |= Flags::STATIC,
                "const" => flags |= Flags::STATIC | Flags::CONSTANT,
                "abstract" if declaration.kind().starts_with("class") => flags |= Flags::ABSTRACT,
                "override" => flags |= Flags::OVERRIDE,
                "partial" => flags |= Flags::PARTIAL,
                "async" => flags |= Flags::ASYNC,
                _ => {}
            }
        }
        for (name, attribute) in named(declaration) {
            self.attribute(attribute);
            let is_test = TESTS.contains(&name) || name.ends_with("Fact") || name.ends_with("Theory");
            let is_marked = (Language::CSharp.mentions.handover)(&format!("[{name}]")).is_some();
            flags |=
                Flags::TEST.when(is_test && declaration.field("returns").is_some()) | Flags::MARKED.when(is_marked);
        }
        match () {
            () if is_protected && !is_open => flags | Flags::PROTECTED,
            () => flags | Flags::PRIVATE.when(is_private || !is_open),
        }
    }

    /// An attribute calls a constructor, and then assigns to properties.
    pub(super) fn attribute(&mut self, node: Node) {
        let Some((written, name)) = node.field("name").and_then(|it| Some((it, last_name(it)?))) else { return };
        let first_site = self.outline.sites.len();
        let mut ty = self.ty(written);
        let long = Name::new(&format!("{}Attribute", name.text()));
        let (head, type_arguments) = match self.facts.exprs[ty] {
            Expr::Generic(head, arguments) => (head, Some(arguments)),
            _ => (ty, None),
        };
        let mut suffixed = self.facts.exprs[head];
        if let Expr::Name { name, .. } | Expr::Select { name, .. } = &mut suffixed {
            *name = long;
            let suffixed = self.share(suffixed);
            ty = self.share(Expr::FirstKnown(suffixed, head));
            ty = type_arguments.map_or(ty, |arguments| self.add(Expr::Generic(ty, arguments)));
        }
        let mut arguments = Vec::new();
        for argument in parts_of(node.child("attribute_argument_list")) {
            let (key, value, is_property) = match argument.child("assignment_expression") {
                Some(assignment) => (assignment.field("left"), assignment.field("right"), true),
                None => (argument.field("name"), parts(argument).last(), argument.child("=").is_some()),
            };
            let value = self.optional_expr(value);
            match key.filter(|_| is_property) {
                Some(key) => {
                    let object = self.value_of(ty);
                    self.member_named(object, key);
                }
                None => arguments.push(self.labelled(key, value)),
            }
        }
        let (arguments, context) = (self.list(&arguments), self.context(node));
        let creation = self.add(Expr::New { ty, arguments, context });
        self.call_instead(first_site, name, creation);
    }

    /// Notes the route that ASP.NET gives to an action.
    pub(super) fn route(&mut self, declaration: Node, method: SymbolId) {
        let is_verb = |name: &str| name.strip_prefix("Http").is_some_and(|verb| VERBS.contains(&verb));
        let verb = named(declaration).find(|(name, _)| is_verb(name));
        let path = verb.and_then(|(_, attribute)| template(attribute)).or_else(|| route_prefix(declaration));
        if let Some(owner) = self.place.ty.filter(|_| verb.is_some() || path.is_some()) {
            let verb = verb.map_or("", |(name, _)| name.trim_start_matches("Http")).to_uppercase().into();
            let path = path.unwrap_or_default();
            self.facts.routes.push(Route { method, owner, verb, is_absolute: path.starts_with(['/', '~']), path });
        }
    }
}
