//! Whether prompt and key fit each other.

use gvg_base::re;
use gvg_session::Kind;

use crate::question::{Asks, Claim, Fact, Flag, Key, Question, has_word};
use crate::{Grader, Task};

pub(super) fn doubts(question: &Question) -> Vec<(Flag, String)> {
    let given_away = given_away(question).into_iter().map(|it| (Flag::GivenAway, format!("the prompt holds {it}")));
    let not_asked = not_asked(question)
        .into_iter()
        .map(|it| (Flag::NotAsked, format!("the key requires {it}, and the prompt does not ask for one")));
    given_away.chain(not_asked).collect()
}

/// What an agent would earn by repeating the prompt.
fn given_away(question: &Question) -> Vec<String> {
    let echo = question.grade(&question.prompt, Grader::Strict);
    let mut earned = question.key.demands();
    earned.retain(|demand| !echo.faults.iter().any(|fault| fault.fact.as_ref() == Some(demand)));
    // With a place it is only half of a fact, but it is the half that was asked for.
    let values = demanded(question).filter(|fact| fact.asks != Asks::NoPlace).filter_map(|fact| match &fact.claim {
        Some(Claim::Value(value)) if has_word(&question.prompt, value) => Some(value.clone()),
        _ => None,
    });
    earned.extend(values);
    earned
}

fn not_asked(question: &Question) -> Vec<&'static str> {
    let words = match &question.key {
        Key::Words(words) => words.as_slice(),
        Key::Facts { .. } => &[],
    };
    let demands = |is_it: fn(&Fact) -> bool| demanded(question).any(is_it);
    let parts = [
        (
            "a line",
            demands(|fact| fact.asks == Asks::Line) || words.iter().any(|word| re!(r"\.\w+:\d+$").is_match(word)),
            // "One line" is about the length of the answer.
            re!(r"(?i)(?:^|[^e] |[^n]e |:)lines?\b"),
        ),
        (
            "a file",
            demands(|fact| fact.asks == Asks::File) || words.iter().any(|word| gvg_lang::Language::of(word).is_some()),
            re!(r"(?i)\b(?:files?|paths?|where|modules?|locations?)\b"),
        ),
        (
            "a name",
            demands(Fact::is_symbol) && question.kind() == Kind::Exact,
            re!(r"(?i)\b(?:functions?|methods?|names?|who|class(?:es)?|types?|handlers?|symbols?|constants?)\b"),
        ),
        (
            "a value",
            demands(|fact| matches!(fact.claim, Some(Claim::Value(_)))),
            re!(r"(?i)\b(?:values?|defaults?|what|which|how)\b"),
        ),
    ];
    let unasked =
        parts.into_iter().filter(|(_, is_demanded, asking)| *is_demanded && !asking.is_match(&question.prompt));
    unasked.map(|(part, ..)| part).collect()
}

fn demanded(question: &Question) -> impl Iterator<Item = &Fact> {
    question.key.facts().iter().filter(|fact| !fact.optional)
}
