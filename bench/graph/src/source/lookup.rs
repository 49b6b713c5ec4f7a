//! Places that find something by a name that is built at run time, as `getattr(self, "visit_" + kind)` does.

use gvg_lang::{is_word, mentions};
use serde::{Deserialize, Serialize};

use super::{Name, Node};

/// How many nodes of the function around a key are searched for the assignment that builds it.
const MAX_SEARCHED: usize = 2000;
/// How far after a lookup a call of its result is sought.
const MAX_SEARCHED_BYTES: usize = 4 << 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lookup {
    pub line: u32,
    pub holder: Holder,
    /// What the name is known to start and to end with.
    pub prefix: Box<str>,
    pub suffix: Box<str>,
    /// What is found is called, on the spot or through a variable.
    pub is_called: bool,
}

/// Where a name is looked up.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Holder {
    /// The object or class whose method is running.
    Own,
    /// The top level of the file.
    File,
    /// Something that the file imports, by the name that it has where it comes from.
    Imported(Name),
    /// Something else, by its last name.
    Named(Name),
    Unknown,
}

impl Lookup {
    /// `None` if nothing is known of the name, nor of where it is looked up, and the result is not called.
    pub(super) fn new(
        holder: mentions::Holder,
        key: Node,
        is_called: bool,
        imported_as: impl Fn(Name) -> Option<Name>,
        is_local: impl Fn(Name) -> bool,
    ) -> Option<Self> {
        let (holder, is_known) = match holder {
            mentions::Holder::Own => (Holder::Own, true),
            mentions::Holder::File => (Holder::File, true),
            mentions::Holder::Unknown => (Holder::Unknown, false),
            mentions::Holder::Other(node) => {
                let name = Name::new(node.text().rsplit(|c| !is_word(c)).next()?);
                match imported_as(node.name()) {
                    Some(original) => (Holder::Imported(original), true),
                    None => (Holder::Named(name), node.kind() == "identifier" && !is_local(node.name())),
                }
            }
        };
        let is_called = is_called || is_called_later(key).unwrap_or(false);
        // Most indexes are no names, so the assignment of a key is only sought where it may well be one.
        let may_be_name = is_called || matches!(holder, Holder::Own | Holder::File) || key.field_name().is_empty();
        let built = (key.kind() == "identifier" && may_be_name).then(|| assigned(key)).flatten().unwrap_or(key);
        let (prefix, suffix) = if is_literal(built.text()) { ("", "") } else { affixes(built.text()) };
        let lookup = Self { line: key.line(), holder, prefix: prefix.into(), suffix: suffix.into(), is_called };
        (lookup.has_affix() || is_called || is_known).then_some(lookup)
    }

    pub fn has_affix(&self) -> bool {
        !self.prefix.is_empty() || !self.suffix.is_empty()
    }

    pub fn fits(&self, name: &str) -> bool {
        name.starts_with(&*self.prefix) && name.ends_with(&*self.suffix)
    }
}

/// Whether `expression` is one name in quotes.
pub(super) fn is_literal(expression: &str) -> bool {
    expression.starts_with(QUOTES) && expression.trim_matches(QUOTES).chars().all(is_word)
}

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Whether the lookup with this `key` is given to a variable that the rest of its function calls.
fn is_called_later(key: Node) -> Option<bool> {
    let lookup = key.ancestors().take(2).find(|node| matches!(node.field_name(), "right" | "value"))?;
    let statement = lookup.parent()?;
    let variable =
        statement.field("left").or_else(|| statement.field("name")).filter(|it| it.kind() == "identifier")?;
    let block = statement.ancestors().find(|node| node.field("parameters").is_some() || node.parent().is_none())?;
    let rest = block.text().get((statement.end() - block.start()) as usize..)?;
    let rest = &rest[..rest.floor_char_boundary(MAX_SEARCHED_BYTES)];
    let call = format!("{}(", variable.text());
    Some(rest.match_indices(&call).any(|(at, _)| !rest[..at].ends_with(|c| is_word(c) || c == '.')))
}

/// The value that the function around `variable` last gave it.
fn assigned(variable: Node) -> Option<Node> {
    let body = variable.ancestors().find(|node| node.field("parameters").is_some())?;
    let earlier = body.descendants().take(MAX_SEARCHED).take_while(|node| node.start() < variable.start());
    let targets = earlier.filter(|node| matches!(node.field_name(), "left" | "name") && node.text() == variable.text());
    let statements = targets.filter_map(Node::parent).filter(|parent| parent.field("operator").is_none());
    statements.filter_map(|statement| statement.field("right").or_else(|| statement.field("value"))).last()
}

/// The text that the value of `expression` starts with, and that it ends with.
fn affixes(expression: &str) -> (&str, &str) {
    let is_plain = |c: char| is_word(c) && c != '$';
    let start = expression.strip_prefix("[<").or_else(|| {
        let (before, rest) = expression.split_once(QUOTES)?;
        (matches!(before, "" | "f" | "r") || before.ends_with("printf(")).then_some(rest)
    });
    let end = expression.strip_suffix(">]").or_else(|| {
        let (rest, after) = expression.rsplit_once(QUOTES)?;
        (after.is_empty() || [" %", "%", ".format", ","].iter().any(|it| after.starts_with(it))).then_some(rest)
    });
    // Of a path such as `self.visit_`, only the last name is built.
    let path = start.and_then(|rest| rest.trim_start().split(|c| !is_plain(c) && c != '.').next());
    let prefix = path.and_then(|path| path.rsplit('.').next()).unwrap_or_default();
    let suffix = end.map_or("", |rest| {
        let before = rest.trim_end().trim_end_matches(is_plain);
        let suffix = &rest.trim_end()[before.len()..];
        match before.chars().next_back() {
            Some('%') => suffix.get(1..).unwrap_or_default(),
            Some('$' | ':') => "",
            _ => suffix,
        }
    });
    let [prefix, suffix] = [prefix, suffix].map(|affix| if affix.contains(char::is_alphabetic) { affix } else { "" });
    (prefix, suffix)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_fixed_ends_of_a_built_name_are_found() {
        for (expression, prefix, suffix) in [
            (r#""visit_" + node["kind"]"#, "visit_", ""),
            (r#"f"get_{name}_display""#, "get_", "_display"),
            ("'%s_handler' % kind", "", "_handler"),
            (r#""do_{}".format(kind)"#, "do_", ""),
            ("`on${kind}`", "on", ""),
            (r#""self.do_" + kind + "()""#, "do_", ""),
            (r#""self." + kind"#, "", ""),
            ("kind + 'Handler'", "", "Handler"),
            (r#"fmt.Sprintf("Visit%s", kind)"#, "Visit", ""),
            ("[<read_ $name>]", "read_", ""),
            (r#""_".join(parts)"#, "", ""),
        ] {
            assert_eq!(super::affixes(expression), (prefix, suffix), "{expression}");
        }
    }
}
