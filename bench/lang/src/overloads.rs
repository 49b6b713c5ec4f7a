//! What tells overloads apart in the text alone: the parameters of a method, and the number of a call's arguments.

use std::fmt;
use std::ops::RangeInclusive;

use gvg_base::re;

use crate::call::{after_angles, code, is_word};

/// How far the end of a list is looked for, in bytes.
const REACH: usize = 20_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parameters {
    /// Without type arguments and qualifiers.
    types: Vec<String>,
    /// The numbers of arguments that a call may have.
    counts: RangeInclusive<usize>,
    /// The first is the object that the method is called on, as with C#'s extension methods.
    pub extends: bool,
}

impl Parameters {
    /// Those that follow a method's name. `None` if the list does not end within `after_name`.
    pub fn read(after_name: &str) -> Option<Self> {
        let remarks = re!(r"//.*|(?s:/\*.*?\*/)|@[A-Z][\w.]*(\(.*?\))?|\[\s*\w.*?\]\s|\[\w.*\]");
        let items = Vec::from_iter(items(after_name)?.into_iter().map(|item| remarks.replace_all(item, " ")));
        let has_word = |item: &str, word| item.split_whitespace().any(|it| it == word);
        let is_open = |item: &str| item.contains("...") || has_word(item, "params");
        let extends = items.first().is_some_and(|first| has_word(first, "this"));
        let needed = items.iter().filter(|item| !is_open(item) && !item.contains('=')).count();
        let most = if items.iter().any(|item| is_open(item)) { usize::MAX } else { items.len() };
        let types = items.iter().map(|item| type_of(item)).collect();
        Some(Self { types, counts: needed.saturating_sub(extends.into())..=most, extends })
    }

    pub fn take(&self, arguments: usize) -> bool {
        self.counts.contains(&arguments)
    }

    /// Whether some number of arguments fits both.
    pub fn overlap(&self, other: &Self) -> bool {
        self.counts.start().max(other.counts.start()) <= self.counts.end().min(other.counts.end())
    }
}

/// `(Object, Type)`
impl fmt::Display for Parameters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({})", self.types.join(", "))
    }
}

/// How many arguments follow a name. `None` if the list does not end within `after_name`.
pub fn count_arguments(after_name: &str) -> Option<usize> {
    items(after_name).map(|items| items.len())
}

/// `Gson.toJson` and `(Object, Type)`, from a symbol that is written with its parameters or without.
pub fn split_symbol(written: &str) -> (&str, Option<&str>) {
    if !written.ends_with(')') {
        return (written, None);
    }
    let list = re!(r"\w(\([^()]*(?:\([^()]*\)[^()]*)*\))$").captures(written).and_then(|found| found.get(1));
    list.map_or((written, None), |list| (&written[..list.start()], Some(list.as_str())))
}

/// `List` for `java.util.List<Shelf>` or `List<Shelf>?`, and `Base` for `Base(1)`.
pub fn simple_name(written: &str) -> &str {
    let name = written.split(['<', '(']).next().unwrap_or_default();
    name.rsplit(['.', ':', ' ']).next().unwrap_or_default().trim_end_matches('?')
}

/// What stands between the commas of the list that follows a name, after any type arguments.
fn items(after_name: &str) -> Option<Vec<&str>> {
    let text = &after_name[..after_name.floor_char_boundary(REACH)];
    let text = if text.starts_with('<') { after_angles(text)? } else { text }.trim_start().strip_prefix('(')?;
    let (mut items, mut start, mut depth, mut angles_end) = (Vec::new(), 0, 0u32, 0);
    for (at, c) in code(text) {
        match c {
            _ if at < angles_end => {}
            '<' if text[..at].ends_with(|c| is_word(c) || c == '.') => {
                angles_end = after_angles(&text[at..]).map_or(0, |rest| text.len() - rest.len());
            }
            '(' | '[' | '{' => depth += 1,
            ')' if depth == 0 => {
                items.extend(Some(&text[start..at]).filter(|last| !last.trim().is_empty()));
                return Some(items);
            }
            ')' | ']' | '}' => depth = depth.checked_sub(1)?,
            ',' if depth == 0 => items.push(&text[std::mem::replace(&mut start, at + 1)..at]),
            _ => {}
        }
    }
    None
}

fn type_of(parameter: &str) -> String {
    let declared = parameter.split('=').next().unwrap_or_default().trim_end().trim_end_matches(is_word);
    let plain = re!(r"<.*>|\b(?:\w+\.)+\b|\b(?:final|in|params|scoped|this)\s").replace_all(declared, "");
    Vec::from_iter(plain.split_whitespace()).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_say_how_many_arguments_they_take() {
        for (written, shown, counts) in [
            ("() {", "()", 0..=0),
            ("<T>(final Map<K, List<V>> a, @Named(\"b,\") java.io.File b)", "(Map, File)", 2..=2),
            ("(String format, Object... rest);", "(String, Object...)", 1..=usize::MAX),
            ("(\n[FromQuery, Required] int[] a, // One, two.\nstring? b = \",\")", "(int[], string?)", 1..=2),
            ("(this Shelf a, out int b)", "(Shelf, out int)", 1..=2),
        ] {
            let parameters = Parameters::read(written).unwrap();
            assert_eq!((parameters.to_string().as_str(), parameters.counts), (shown, counts));
        }
        assert_eq!(Parameters::read("(int a,"), None);
    }

    #[test]
    fn only_a_call_s_own_commas_part_its_arguments() {
        let calls =
            ["( )", "(f(a, b))", "(new Map<A, B>(), ',')", "(a < b, c > d, (x, y) -> { return \",\"; })", "(a,"];
        assert_eq!(calls.map(count_arguments), [Some(0), Some(1), Some(2), Some(3), None]);
    }
}
