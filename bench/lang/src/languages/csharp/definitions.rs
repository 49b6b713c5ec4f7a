use gvg_base::re;

use crate::Node;
use crate::definitions::{Definition, Kind, SyntaxRules};
use crate::languages::class_based::has_modifier;

pub static RULES: SyntaxRules = SyntaxRules {
    definition,
    functions: &[
        "accessor_declaration",
        "anonymous_method_expression",
        "constructor_declaration",
        "conversion_operator_declaration",
        "destructor_declaration",
        "global_statement",
        "lambda_expression",
        "local_function_statement",
        "method_declaration",
        "operator_declaration",
    ],
    strings: &["interpolated_string_expression", "raw_string_literal", "string_literal", "verbatim_string_literal"],
    imports: &[("using_directive", "")],
    is_listed: names_namespace,
    labels: &[("parameter", "name"), ("argument", "name"), ("attribute_argument", "name"), ("tuple_element", "name")],
    test_attribute: |_| None,
    imports_test_library: |text| {
        re!(r"(?m)^using (Xunit|NUnit|Moq|Microsoft\.VisualStudio\.TestTools)\b").is_match(text)
    },
    before_variable: &["Environment.GetEnvironmentVariable("],
    before_message: &[],
    raises: &["throw_statement", "throw_expression"],
};

fn definition(node: Node<'_>, _: Option<Kind>) -> Option<Definition<'_>> {
    match node.kind() {
        "method_declaration" => {
            let is_abstract = node.field("body").is_none() && !has_modifier(node, "extern");
            Definition::of(if is_abstract { Kind::Declared } else { Kind::Method }, node)
        }
        "local_function_statement" => Definition::of(Kind::Function, node),
        "constructor_declaration" | "destructor_declaration" => Definition::of(Kind::Constructor, node),
        "class_declaration" | "interface_declaration" | "struct_declaration" | "record_declaration" => {
            // Another part of the type may name its bases.
            let inherits = node.child("base_list").is_some() || has_modifier(node, "partial");
            Some(Definition { inherits, ..Definition::of(Kind::Type, node)? })
        }
        "enum_declaration" | "delegate_declaration" | "union_declaration" => Definition::of(Kind::Type, node),
        "property_declaration" | "event_declaration" | "enum_member_declaration" => {
            Some(Definition::new(Kind::Value, node.field("name")?, None))
        }
        "variable_declarator" if node.parent()?.parent()?.kind().ends_with("field_declaration") => {
            let value = node.children().last().filter(|_| node.child("=").is_some());
            Some(Definition::new(Kind::Value, node.field("name")?, value))
        }
        // A record's parameter is also its property.
        "parameter" if node.parent()?.parent()?.kind() == "record_declaration" => Definition::of(Kind::Value, node),
        _ => None,
    }
}

fn names_namespace(name: Node) -> bool {
    let outer = name.ancestors().find(|outer| outer.kind() != "qualified_name");
    outer.is_some_and(|outer| outer.kind().ends_with("namespace_declaration"))
}
