use crate::Node;
use crate::mentions::{Conventions, Holder, MentionRules, Special, annotation};

pub static RULES: MentionRules = MentionRules {
    special,
    code_in_comment: None,
    handover: |line| {
        let opener = if line.starts_with("#[unsafe(") { "#[unsafe(" } else { "#[" };
        annotation(line, opener, INERT_ATTRIBUTES).map(|attribute| &attribute[opener.len()..])
    },
    conventions: Conventions::NONE,
    is_dynamic: false,
};

const INERT_ATTRIBUTES: &str = "allow cfg cfg_attr cold deny deprecated derive doc expect inline must_use non_exhaustive repr skip track_caller warn";

fn special(node: Node) -> Option<Special> {
    match node.kind() {
        "use_declaration" => Some(Special::Import(node.field("argument")?.text())),
        "lifetime" | "label" | "token_tree_pattern" => Some(Special::Inert),
        // The `paste` crate joins what stands in `[<...>]` into one name.
        "token_tree" if node.text().starts_with("[<") && node.text().ends_with(">]") => {
            Some(Special::Lookup { holder: Holder::Unknown, key: node, is_called: false })
        }
        _ => None,
    }
}
