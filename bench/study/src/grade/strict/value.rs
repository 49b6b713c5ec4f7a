//! Finding a value in an answer.

use gvg_session::re;

use super::super::answer::{Section, Statement, Symbol, Term, Token, Vocabulary, is_denied};
use super::Answer;

/// Quotes, spacing, letter case and the grouping of digits do not matter.
pub(super) fn is_given(statements: &[Statement], value: &str) -> bool {
    let vocabulary = Vocabulary { file_names: Vec::new(), names: Vec::new(), values: vec![value.to_owned()] };
    let unquoted = value.trim_matches(['"', '\'', '`']);
    // As a code span, the value is neither cut into sentences nor taken for a list's marker.
    let read = Answer::read(&format!("`{}`", if unquoted.is_empty() { "\"\"" } else { unquoted }), &vocabulary);
    let wanted = Vec::from_iter(read.statements.iter().flat_map(|statement| &statement.tokens).map(spelling));
    statements.iter().filter(|statement| statement.section != Section::Denial).any(|Statement { tokens, .. }| {
        tokens.windows(wanted.len().max(1)).enumerate().any(|(at, given)| {
            let is_same = given.iter().zip(&wanted).all(|(given, wanted)| is_spelt(given, wanted));
            is_same && stands_alone(tokens, at, at + given.len()) && !is_denied(tokens, at)
        })
    })
}

/// Whether the answer writes `SUBJECT = 5`, and nowhere that with one of the right `values`.
pub(super) fn is_contradicted<'a>(
    statements: &[Statement],
    subject: &Symbol,
    mut values: impl Iterator<Item = &'a str>,
) -> bool {
    let assigns = |Statement { tokens, .. }: &&Statement| {
        tokens.array_windows().enumerate().any(|(at, [name, is, number])| {
            let is_subject = name.symbol().is_some_and(|name| name.has_name_of(subject));
            is_subject && is.is_any(&["="]) && number.term == Term::Number && stands_alone(tokens, at + 2, at + 3)
        })
    };
    let assignments = Vec::from_iter(statements.iter().filter(assigns));
    !assignments.is_empty()
        && !values.any(|value| assignments.iter().any(|it| is_given(std::slice::from_ref(*it), value)))
}

fn spelling(token: &Token) -> String {
    match (&token.term, token.text.as_str()) {
        (Term::Number, number) => {
            re!(r"[,_\s]").replace_all(re!(r"^([^.]*)\.0+$").replace(number, "$1").as_ref(), "").into()
        }
        (Term::Location(location), _) => location.to_string().to_lowercase(),
        (_, "'" | "“" | "”") => "\"".to_owned(),
        (_, "×") => "*".to_owned(),
        (_, text) => text.to_lowercase(),
    }
}

/// `Second` may be written `time.Second`, and the reverse.
fn is_spelt(given: &Token, wanted: &str) -> bool {
    let own = spelling(given);
    let qualifies = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with(['.', ':']));
    own == wanted || matches!(given.term, Term::Code(_)) && (qualifies(&own, wanted) || qualifies(wanted, &own))
}

/// 60 is not the value in `-60`, `60 * 24`, `v1-60` or "60 or 90".
fn stands_alone(tokens: &[Token], start: usize, end: usize) -> bool {
    let is_number = |token: &Token| token.term == Term::Number;
    let joins = |mark: &Token, other: &Token, inner: &Token, is_tight: bool| {
        is_number(inner) && is_number(other) && mark.is_any(&["*", "×", "+", "/", "or"])
            || is_tight && mark.is_any(&["-", "/"]) && other.term != Term::Mark && !is_number(inner)
    };
    let (first, last) = (&tokens[start], &tokens[end - 1]);
    let is_signed =
        matches!(&tokens[..start], [.., sign] if sign.is_any(&["-", "."]) && !first.spaced && is_number(first));
    !is_signed
        && !matches!(&tokens[..start], [.., other, mark] if joins(mark, other, first, !mark.spaced && !first.spaced))
        && !matches!(&tokens[end..], [mark, other, ..] if joins(mark, other, last, !mark.spaced && !other.spaced))
}
