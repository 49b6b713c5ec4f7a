//! What the profiles of Java and C# share: no keyword introduces a method, so only its place tells it from a call.

pub mod lines;

use gvg_base::re;

use crate::call::{after_closer, last_word};
use crate::{Node, is_word};

/// The words that a call can follow. After any other word, a name is being declared.
const BEFORE_CALL: &str = "and ascending assert await by case descending do else equals in let new not on or orderby \
    out ref return select group throw when where yield";

/// Whether `name(` declares a method or a constructor, given what stands before the name and after the parenthesis.
pub fn is_declaration(before: &str, arguments: &str) -> bool {
    let line = line_of(before);
    // C# may name an interface before the method, as in `void IList<T>.Add(`.
    let unqualified = re!(r"\s(\w+(<[\w, <>\[\]?]*>)?\.)+$").find(line).map_or(line, |it| &line[..=it.start()]);
    if ends_with_type(unqualified) {
        return true;
    }
    let may_start_member = line.trim_end().chars().next_back().is_none_or(|last| ")]{};".contains(last));
    let has_body = |(_, rest)| re!(r"^\s*(\{|=>|throws |where \w+ ?:|: ?(base|this) ?\()").is_match(rest);
    may_start_member && (starts_with_parameter(arguments) || after_closer(arguments).is_some_and(has_body))
}

/// The last line of `before`, or its end if it is very long.
pub fn line_of(before: &str) -> &str {
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(400))..];
    near.rsplit('\n').next().unwrap_or_default()
}

/// Whether `line` ends with a type or a modifier, and a space.
fn ends_with_type(line: &str) -> bool {
    let Some(code) = line.strip_suffix([' ', '\t']).map(str::trim_end) else { return false };
    match last_word(code) {
        // An operator has a space before it, and the end of a type has none.
        "" => re!(r"(<.*[\w>\])?]>|\[,*\]|[\w>\])]\?|\w\*+|\b(public|private|protected|internal|static|async|virtual|override) \(.*\))$").is_match(code),
        word => !BEFORE_CALL.split(' ').any(|keyword| keyword == word),
    }
}

fn starts_with_parameter(arguments: &str) -> bool {
    let first = re!(r"^\s*(?:final |params |this )?([\w.]+)(?:<[\w, <>\[\]?.]*>)?(?:\[\]|\?|\.\.\.)* \w+\s*[,)]");
    first.captures(arguments).is_some_and(|found| !BEFORE_CALL.split(' ').any(|keyword| keyword == &found[1]))
}

/// Whether the name that follows `before`, with the path that leads to it, follows `new`.
pub fn follows_new(before: &str) -> bool {
    last_word(before.trim_end_matches(|c| is_word(c) || matches!(c, '.' | ':'))) == "new"
}

/// Whether a declaration has the keyword `wanted` among its modifiers.
pub fn has_modifier(declaration: Node, wanted: &str) -> bool {
    let lists = declaration.children().filter(|child| child.kind().starts_with("modifier"));
    lists.flat_map(|list| std::iter::once(list).chain(list.tokens())).any(|modifier| modifier.text() == wanted)
}
