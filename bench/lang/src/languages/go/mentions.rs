use crate::Node;
use crate::mentions::{Conventions, Holder, MentionRules, Special};

pub static RULES: MentionRules = MentionRules {
    special,
    code_in_comment: Some(|line| {
        ["//go:linkname ", "//export "].iter().find_map(|start| line.trim_start().strip_prefix(start))
    }),
    handover: |line| line.starts_with("func init(").then_some("func init"),
    conventions: Conventions::NONE,
    is_dynamic: false,
};

fn special(node: Node) -> Option<Special> {
    match node.kind() {
        // `go.mod` says for certain which packages are the project's.
        "import_declaration" => Some(Special::Import("")),
        "package_clause" => Some(Special::Inert),
        "selector_expression" if node.text().ends_with("ByName") => {
            let is_reflection = matches!(node.field("field")?.text(), "MethodByName" | "FieldByName");
            let key = node.parent()?.field("arguments")?.children().next()?;
            is_reflection.then_some(Special::Lookup { holder: Holder::Unknown, key, is_called: true })
        }
        _ => None,
    }
}
