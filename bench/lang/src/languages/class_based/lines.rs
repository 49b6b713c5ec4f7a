//! The patterns and headers that fit the lines of both languages.

use gvg_base::re;

use super::is_declaration;
use crate::lines::{Function, Header, Kind, Visibility};

/// A type, and then the name. A call follows an operator or a dot, and fits only after a keyword.
pub const METHOD: &str = r"^[^=/*]*[\w>?\])] NAME(<.*>)?\(";
pub const TYPE: &str = r"(class|interface|enum|record|struct) NAME\b";
pub const FUNCTION: &str = r"(class|interface|enum|record|struct) NAME\b|^[^=/*]*[\w>?\])] NAME(<.*>)?\(";
pub const DECLARATION: &str = r"[\w>?\]] NAME( [=:{i&]|[;,)]|\s*$)";
pub const OUTLINE: &str = r"^\s*(p[ur]\w+|internal|static|class) [^;]*$|^\s{1,4}\w[^=(]* \w+\([^;]*$";
pub const TOP_LEVEL: &str = r"^[\sa-z]*(class|interface|enum|record|struct) ";
/// From the nearest line that starts with `public`, `private` or `protected`. Indentation varies too much to go by.
pub const LEAD_IN: &str = r"^[\t ]+p[ur].*\(.*\n(\s*([^p\s]|p[^ur]).*\n){0,REACH}\s*";

pub fn header(code: &str) -> Option<Header> {
    let header = |name: &str, kind| Some(Header { name: name.into(), kind, owner: None, object: None });
    let declared = re!(r"^\s*(?:@\w+ |[a-z-]+ )*?(?:class|@?interface|enum|struct|record(?: class| struct)?) (\w+)");
    if let Some(found) = declared.captures(code).filter(|found| !["instanceof", "in", "is"].contains(&&found[1])) {
        return header(&found[1], Kind::Type);
    }
    // The first parenthesis may be an annotation's, or that of a tuple that is returned.
    let names = re!(r"([\w$]+)(?:<[\w, ]*>)? ?\(").captures_iter(code).filter_map(|found| {
        let (name, before) = (found.get(1)?, &code[..found.get(1)?.start()]);
        let is_annotation = before.ends_with(['@', '[']);
        (!is_annotation && !MODIFIERS.split(' ').any(|it| it == name.as_str()))
            .then(|| (name.as_str(), before, &code[found.get_match().end()..]))
    });
    let (name, before, arguments) = { names }.next()?;
    let is_statement = STATEMENTS.split(' ').any(|keyword| keyword == name) || before.contains('=');
    (!is_statement && is_declaration(before, arguments)).then(|| header(name, Kind::Method))?
}

const MODIFIERS: &str = "abstract async internal override private protected public readonly sealed static virtual";
const STATEMENTS: &str = "base catch fixed for foreach if lock new return super switch synchronized this try using var \
    when while";

pub fn visibility(Function { text, .. }: Function<'_>) -> Visibility<'_> {
    if text.starts_with("private ") && !text.contains(" protected ") { Visibility::Home } else { Visibility::Public }
}

pub fn is_called(before: &str, after: &str) -> bool {
    let arguments = re!(r"^(<[^\n=;]*?>)?\(").find(after).map(|opener| &after[opener.end()..]);
    let is_annotation = before.ends_with('@') || before.trim_start() == "[";
    arguments.is_some_and(|arguments| !is_annotation && !is_declaration(before, arguments))
}
