//! Whether a fact's line shows the fact. A digest only tells that the line is the one that was written down.

use gvg_session::{Kind, QuestionType, re};
use gvg_study::{Asks, Claim, Fact, Question, Symbol, has_word};

use super::sources::{Sources, around};

/// A value may stand this many lines below its name.
const VALUE_WITHIN_LINES: u32 = 2;

/// What the line lacks, if anything.
pub(super) fn lack(question: &Question, fact: &Fact, sources: &Sources) -> Option<String> {
    let (path, line) = (&fact.evidence.path, fact.evidence.line);
    let (text, file) = (sources.line(path, line)?, sources.graph.file(path));
    // A call may be written with an alias.
    let calls = |name: &str| {
        let mut uses = sources.graph.named(name).flat_map(|symbol| symbol.incoming());
        uses.any(|site| site.file().path() == path && site.line() == line)
    };
    let is_shown = |spelling: &str| match (&fact.claim, file) {
        (Some(Claim::Value(_)), _) => {
            let near = (line..=line + VALUE_WITHIN_LINES).filter_map(|line| sources.line(path, line));
            has_word(&plain(&Vec::from_iter(near).join(" ")), &plain(spelling))
        }
        (_, Some(file)) => {
            let symbol = Symbol::parse(spelling);
            let name = symbol.name();
            has_word(&text, name) || around(file, line).any(|it| [name, spelling].contains(&it.name())) || calls(name)
        }
        (_, None) => sources.text(path).is_some_and(|text| has_word(&text, Symbol::parse(spelling).name())),
    };
    if let Some(claim) = fact.claim.as_ref().filter(|_| !fact.spellings().any(is_shown)) {
        let how = if fact.is_symbol() { "neither names nor lies in" } else { "does not hold" };
        return Some(format!("{how} {}", claim.text()));
    }
    let subject = &question.topic.as_ref()?.subject;
    let symbol = Symbol::parse(subject);
    let name =
        if matches!(question.question_type, QuestionType::Env | QuestionType::Error) { subject } else { symbol.name() };
    let stands_at_subject = question.kind() == Kind::Exact || question.question_type == QuestionType::Callers;
    let has_subject = || {
        let mut lines = fact.places().filter_map(|place| sources.line(&place.path, place.line));
        lines.any(|text| has_word(&text, name)) || calls(name)
    };
    (stands_at_subject && fact.asks == Asks::Line && !fact.optional && !has_subject())
        .then(|| format!("does not hold the subject, {name}"))
}

/// Without quotes, the grouping of digits, and spaces around operators.
fn plain(text: &str) -> String {
    let text = re!(r"(\d)[_,](\d{3})").replace_all(text.trim_matches(['"', '\'']), "$1$2");
    re!(r"(\d)[_,](\d{3})|\s*([^\w\s])\s*").replace_all(&text, "$1$2$3").to_lowercase()
}
