use gvg_base::re;

use crate::Node;
use crate::definitions::{Definition, Kind, SyntaxRules};
use crate::languages::class_based::has_modifier;

pub static RULES: SyntaxRules = SyntaxRules {
    definition,
    functions: &[
        "compact_constructor_declaration",
        "constructor_declaration",
        "lambda_expression",
        "method_declaration",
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
            // The body of an anonymous class or of an enum's constant extends something.
            let inherits = matches!(node.parent()?.parent()?.kind(), "object_creation_expression" | "enum_constant");
            Some(Definition { inherits, ..Definition::of(kind, node)? })
        }
        "annotation_type_element_declaration" => Definition::of(Kind::Declared, node),
        "constructor_declaration" | "compact_constructor_declaration" => Definition::of(Kind::Constructor, node),
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "annotation_type_declaration" => {
            let inherits = ["superclass", "super_interfaces", "extends_interfaces"].map(|kind| node.child(kind));
            Some(Definition { inherits: inherits.iter().any(Option::is_some), ..Definition::of(Kind::Type, node)? })
        }
        "variable_declarator" if matches!(node.parent()?.kind(), "field_declaration" | "constant_declaration") => {
            Some(Definition::new(Kind::Value, node.field("name")?, node.field("value")))
        }
        "enum_constant" => Some(Definition::new(Kind::Value, node.field("name")?, None)),
        // A record's component is also the method that reads it.
        "formal_parameter" if node.parent()?.parent()?.kind() == "record_declaration" => {
            Definition::of(Kind::Value, node)
        }
        _ => None,
    }
}
