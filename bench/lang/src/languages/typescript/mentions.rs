use crate::Node;
use crate::mentions::{Conventions, Holder, MentionRules, Special, annotation, evaluated, is_callee};

pub static RULES: MentionRules = MentionRules {
    special,
    // The types of JSDoc, as in `@param {Type} name`.
    code_in_comment: Some(|line| {
        let (tag, rest) = line.split_once('@')?.1.split_once(" {")?;
        rest.rsplit_once('}').filter(|_| tag.chars().all(char::is_alphabetic)).map(|(written, _)| written)
    }),
    // An importer gives a default export whatever name it likes.
    handover: |line| {
        let export = ["export default", "module.exports ="].into_iter().find(|start| line.starts_with(start));
        export.or_else(|| annotation(line, "@", "deprecated override"))
    },
    conventions: Conventions {
        places: "config layout middleware migrations page pages route routes seeds server stories",
        names: "activate deactivate handler",
        members: "cancel close end flush handleEvent pull read start transform write",
    },
    is_dynamic: true,
};

fn special(node: Node) -> Option<Special> {
    match node.kind() {
        "import_statement" => Some(import(node.field("source"))),
        "export_statement" if node.field("declaration").is_none() => {
            node.field("value").is_none_or(|value| value.kind() == "identifier").then(|| import(node.field("source")))
        }
        "variable_declarator" => {
            let call = node.field("value").filter(|value| value.text().starts_with("require("))?;
            Some(import(call.field("arguments")?.children().next()))
        }
        "call_expression" if node.text().starts_with("eval(") => {
            Some(evaluated(node.field("arguments")?.children().next()?))
        }
        "call_expression" => {
            let key = node.field("function").filter(|it| matches!(it.text(), "Object.values" | "Object.entries"))?;
            let holder = Holder::Other(node.field("arguments")?.children().next()?);
            Some(Special::Lookup { holder, key, is_called: false })
        }
        "jsx_closing_element" | "literal_type" => Some(Special::Inert),
        "subscript_expression" => {
            let (object, key) = (node.field("object")?, node.field("index").filter(|key| key.kind() != "number")?);
            let holder = match object.text() {
                "this" | "this.constructor" | "(this as any)" => Holder::Own,
                "window" | "globalThis" | "global" | "exports" | "module.exports" => Holder::File,
                _ => Holder::Other(object),
            };
            Some(Special::Lookup { holder, key, is_called: is_callee(node) })
        }
        _ => None,
    }
}

fn import(source: Option<Node>) -> Special {
    Special::Import(source.map_or("", |source| source.text().trim_matches(['"', '\'', '`'])))
}
