use gvg_base::re;

use crate::Node;
use crate::definitions::{Definition, Kind, SyntaxRules};
use crate::languages::class_based::has_modifier;
use crate::overloads::simple_name;

pub static RULES: SyntaxRules = SyntaxRules {
    definition,
    functions: &[
        "compact_constructor_declaration",
        "constructor_declaration",
        "enum_constant",
        "lambda_expression",
        "method_declaration",
        "object_creation_expression",
    ],
    strings: &["string_literal"],
    imports: &[("import_declaration", "")],
    is_listed: |name| {
        name.ancestors().any(|outer| matches!(outer.kind(), "package_declaration" | "module_declaration"))
    },
    labels: &[("formal_parameter", "name"), ("element_value_pair", "key"), ("labeled_statement", "")],
    test_attribute: |_| None,
    imports_test_library: |text| re!(r"(?m)^import (static )?(org\.(junit|testng|mockito)|junit)\.").is_match(text),
    before_variable: &["System.getenv(", "System.getenv().get(", "System.getenv().getOrDefault("],
    before_message: &[],
    raises: &["throw_statement"],
};

fn definition(node: Node<'_>, _: Option<Kind>) -> Option<Definition<'_>> {
    match node.kind() {
        "method_declaration" => {
            let is_abstract = node.field("body").is_none() && !has_modifier(node, "native");
            let kind = if is_abstract { Kind::Declared } else { Kind::Method };
            let bases = Vec::from_iter(anonymous_base(node.parent()?.parent()?).map(|base| simple_name(base.text())));
            Some(Definition { inherits: !bases.is_empty(), bases, ..Definition::of(kind, node)? })
        }
        "annotation_type_element_declaration" => Definition::of(Kind::Declared, node),
        "constructor_declaration" | "compact_constructor_declaration" => Definition::of(Kind::Constructor, node),
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "annotation_type_declaration" => {
            let lists = ["super_interfaces", "extends_interfaces"].map(|kind| node.child(kind)?.child("type_list"));
            let written = lists.into_iter().chain([node.child("superclass")]).flatten().flat_map(Node::children);
            let bases = Vec::from_iter(written.map(|base| simple_name(base.text())));
            Some(Definition { inherits: !bases.is_empty(), bases, ..Definition::of(Kind::Type, node)? })
        }
        "variable_declarator" if matches!(node.parent()?.kind(), "field_declaration" | "constant_declaration") => {
            let field = node.parent()?;
            let is_constant = field.kind() == "constant_declaration"
                || (has_modifier(field, "static") && has_modifier(field, "final"));
            Some(Definition::new(Kind::Value, node.field("name")?, node.field("value").filter(|_| is_constant)))
        }
        "enum_constant" => Some(Definition::new(Kind::Value, node.field("name")?, None)),
        // A record's component is also the method that reads it.
        "formal_parameter" if node.parent()?.parent()?.kind() == "record_declaration" => {
            Definition::of(Kind::Value, node)
        }
        _ => None,
    }
}

/// What the body of an anonymous class extends, or that of an enum's constant.
fn anonymous_base(holder: Node<'_>) -> Option<Node<'_>> {
    match holder.kind() {
        "object_creation_expression" => holder.field("type"),
        "enum_constant" => holder.parent()?.parent()?.field("name"),
        _ => None,
    }
}
