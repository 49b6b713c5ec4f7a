//! Modifiers and annotations, and the tests and routes that these declare.

use super::types::last_name;
use super::*;
use crate::source::Language;

/// Of JUnit, TestNG and jqwik.
const TESTS: [&str; 6] = ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Property"];
const VERBS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

/// The annotations among the children of `holder`, each after its simple name.
pub fn named<'t>(holder: Option<Node<'t>>) -> impl Iterator<Item = (&'t str, Node<'t>)> + Clone {
    let all = holder.into_iter().flat_map(Node::children).filter(|child| child.kind().ends_with("annotation"));
    all.filter_map(|annotation| Some((last_name(annotation.field("name")?)?.text(), annotation)))
}

/// The value that `annotation` gives to one of `keys`.
pub fn element<'t>(annotation: Node<'t>, keys: &[&str]) -> Option<Node<'t>> {
    annotation.field("arguments")?.children().find_map(|argument| match argument.field("key") {
        Some(key) => argument.field("value").filter(|_| keys.contains(&key.text())),
        None => keys.contains(&"value").then_some(argument),
    })
}

/// The first path of a mapping. One that is no literal stands as it is written.
fn path(annotation: Node) -> Box<str> {
    let value = element(annotation, &["value", "path"]);
    let first = value.and_then(|it| if it.kind().ends_with("initializer") { it.children().next() } else { Some(it) });
    first.map_or("", Node::text).replace(['"', '+', ' ', '\n', '\t'], "").into()
}

/// What the routes of a type start with.
pub fn route_prefix(declaration: Node) -> Option<Box<str>> {
    let mut all = named(declaration.child("modifiers"));
    all.find(|(name, _)| matches!(*name, "RequestMapping" | "Path")).map(|(_, annotation)| path(annotation))
}

impl Extractor {
    /// Reads the modifiers of `declaration`. `is_in_interface` makes it public without a word.
    pub(super) fn modifiers(&mut self, declaration: Node, is_in_interface: bool) -> Flags {
        let modifiers = declaration.child("modifiers");
        let (mut flags, mut is_open) = (self.annotations(modifiers), is_in_interface);
        for token in modifiers.into_iter().flat_map(Node::tokens) {
            match token.kind() {
                "public" => is_open = true,
                "private" => flags |= Flags::PRIVATE,
                "protected" => flags |= Flags::PROTECTED,
                "static" => flags |= Flags::STATIC,
                "abstract" => flags |= Flags::ABSTRACT,
                _ => {}
            }
        }
        flags | Flags::PACKAGE.when(!is_open && !flags.has(Flags::PRIVATE))
    }

    pub(super) fn annotations(&mut self, holder: Option<Node>) -> Flags {
        let mut flags = Flags::NONE;
        for (name, annotation) in named(holder) {
            self.annotation(annotation);
            flags |= match name {
                "Override" => Flags::OVERRIDE,
                _ if TESTS.contains(&name) && (self.outline.is_test || name != "Property") => Flags::TEST,
                _ => Flags::MARKED.when((Language::Java.mentions.handover)(annotation.text()).is_some()),
            };
        }
        flags
    }

    pub(super) fn annotation(&mut self, node: Node) {
        let ty = self.optional_type(node.field("name"));
        for argument in node.field("arguments").into_iter().flat_map(Node::children) {
            if let Some(key) = argument.field("key") {
                let selected = self.select(ty, key.name());
                let element = self.add(Expr::Reference(selected));
                self.site(SiteKind::Mention, key, element);
            }
            self.expr(argument.field("key").and(argument.field("value")).unwrap_or(argument));
        }
    }

    /// Notes the route that Spring or JAX-RS gives to a method.
    pub(super) fn route(&mut self, declaration: Node, method: SymbolId) {
        let all = named(declaration.child("modifiers"));
        let route = all.clone().find_map(|(name, annotation)| match name.strip_suffix("Mapping") {
            Some("Request") => {
                let written = element(annotation, &["method"]).map_or("", Node::text);
                Some((VERBS.into_iter().find(|verb| written.contains(verb)).unwrap_or_default(), path(annotation)))
            }
            Some(start) => Some((VERBS.into_iter().find(|verb| verb.eq_ignore_ascii_case(start))?, path(annotation))),
            // Retrofit's annotations have the same names, and describe a client's requests.
            None if VERBS.contains(&name) && annotation.kind() == "marker_annotation" => {
                Some((name, route_prefix(declaration).unwrap_or_default()))
            }
            None => None,
        });
        if let (Some((verb, path)), Some(owner)) = (route, self.place.ty) {
            self.facts.routes.push(Route { method, owner, verb: verb.into(), path, is_absolute: false });
        }
    }
}
