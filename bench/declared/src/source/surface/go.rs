//! Go exports the names that begin with a capital.

use gvg_graph::source::Node;

use super::{Signature, Standing, Surface};

pub fn read(root: Node, surface: &mut Surface) {
    for declaration in root.children() {
        match declaration.kind() {
            "function_declaration" => define(surface, declaration, Standing::TopLevel),
            "method_declaration" => define(surface, declaration, Standing::Member),
            "type_declaration" | "var_declaration" | "const_declaration" => {
                let lists = declaration.children().filter(|child| child.kind().ends_with("_list"));
                for spec in declaration.children().chain(lists.flat_map(Node::children)) {
                    define(surface, spec, Standing::TopLevel);
                    let members =
                        spec.descendants().filter(|node| matches!(node.kind(), "field_declaration" | "method_elem"));
                    members.for_each(|member| define(surface, member, Standing::Member));
                }
            }
            _ => {}
        }
    }
    for node in root.descendants() {
        match node.kind() {
            "import_spec" => {
                let path = node.field("path").map(|path| path.text().trim_matches(['"', '`']));
                surface.borrowed.extend(path.and_then(|path| path.rsplit('/').next()).map(String::from));
            }
            "identifier" | "type_identifier" if node.field_name() != "name" => surface.borrow(node),
            _ => {}
        }
    }
}

fn define(surface: &mut Surface, node: Node, standing: Standing) {
    for name in node.fields("name").filter(|name| name.is_named() && name.text() != "_") {
        let is_exported = name.text().starts_with(char::is_uppercase);
        surface.define(name, node, standing, is_exported).signature = Signature::of(node, "result");
    }
}
