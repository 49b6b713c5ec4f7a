//! The names and strings that exact questions are about, known by what stands around them.

use gvg_base::re;
use gvg_lang::definitions::SyntaxRules;
use gvg_lang::{Language, Node, paths};

/// A prompt holds no more of a message than is needed to find it.
const MOST_WORDS: usize = 7;

/// Helpers are often named after another language's, such as `getenv` in Go, so those of all languages count.
fn ends_with_any(before: &str, openings: fn(&SyntaxRules) -> &[&str]) -> bool {
    Language::all().any(|language| paths::ends_with_any(before, openings(language.syntax)))
}

/// Whether what stands between `before` and `after` names an environment variable that is being read.
pub fn is_variable_read(before: &str, after: &str) -> bool {
    let before = before.trim_end();
    if !before.ends_with(['.', '[', '(']) || !ends_with_any(before, |it| it.before_variable) {
        return false;
    }
    let after = after.trim_start_matches([']', ' ']);
    let is_set = after.starts_with('=') && !after.starts_with("==");
    let statement = before.rsplit('\n').next().unwrap_or_default().trim_start();
    !is_set && !statement.starts_with("delete ") && !statement.starts_with("del ")
}

/// Whether the string `node` is the message of an error that is made here.
pub fn is_message(syntax: &SyntaxRules, node: Node, before: &str) -> bool {
    let before = before.trim_end();
    if node.parent().is_some_and(|parent| parent.kind() == "tuple_struct_pattern") {
        return false;
    }
    let statement = node.ancestors().find(|it| it.kind().ends_with("_statement") || syntax.raises.contains(&it.kind()));
    statement.is_some_and(|statement| syntax.raises.contains(&statement.kind()))
        || ends_with_any(before, |it| it.before_message)
}

/// The start of the longest stretch of a string literal that is shown just as it is written.
pub fn fixed_words(literal: &str) -> &str {
    fn trim(part: &str) -> &str {
        part.trim_matches(|c: char| !c.is_alphanumeric())
    }
    // Placeholders, escapes, quotes and line ends: what may be different when the message is shown.
    let unfixed = re!(r#"^\w*#*["'`]|\$?\{[^}]*\}+|%[-+#\d.\[\]]*\w|%\(\w+\)\w|\\.|[^\w ,.:'-]|\B'|'\B"#);
    // An escaped apostrophe cuts a word, and neither half is one to search for.
    let parts = unfixed.split(literal).flat_map(|part| part.split("  ")).map(trim).filter(|_| !literal.contains("\\'"));
    let longest = parts.max_by_key(|part| part.len()).unwrap_or_default();
    trim(longest.match_indices(' ').nth(MOST_WORDS - 1).map_or(longest, |(at, _)| &longest[..at]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_quotes_only_what_a_message_always_says() {
        assert_eq!(fixed_words(r#""cannot open the ledger %q: %w""#), "cannot open the ledger");
        assert_eq!(fixed_words(r#"f"{name} is not a member here.""#), "is not a member here");
        assert_eq!(fixed_words("`No ${kind} was found for this shelf`"), "was found for this shelf");
        assert_eq!(fixed_words(r#""one two three four five six seven eight""#), "one two three four five six seven");
        assert_eq!(fixed_words(r#""we can't lend 'it' twice""#), "we can't lend");
        assert_eq!(fixed_words(r"'we can\'t lend it twice'"), "");
    }
}
