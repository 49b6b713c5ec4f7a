use gvg_base::re;

use crate::Node;
use crate::definitions::{Definition, Kind, SyntaxRules};
use crate::languages::class_based::has_modifier;
use crate::overloads::simple_name;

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
        "constructor_declaration" => Definition::of(Kind::Constructor, node),
        "class_declaration" | "interface_declaration" | "struct_declaration" | "record_declaration" => {
            let written = node.child("base_list").into_iter().flat_map(Node::children);
            let types = written.filter(|base| base.kind() != "argument_list");
            let bases = Vec::from_iter(types.map(|base| simple_name(base.text())));
            Some(Definition { inherits: !bases.is_empty(), bases, ..Definition::of(Kind::Type, node)? })
        }
        "enum_declaration" | "delegate_declaration" | "union_declaration" => Definition::of(Kind::Type, node),
        "property_declaration" | "event_declaration" | "enum_member_declaration" => {
            Some(Definition::new(Kind::Value, node.field("name")?, None))
        }
        "variable_declarator" if node.parent()?.parent()?.kind().ends_with("field_declaration") => {
            let has =
                |modifier| node.parent().and_then(Node::parent).is_some_and(|field| has_modifier(field, modifier));
            let is_constant = has("const") || (has("static") && has("readonly"));
            let value = node.children().last().filter(|_| is_constant && node.child("=").is_some());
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
