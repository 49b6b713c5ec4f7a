//! Whether a prompt singles out what it asks about.

use gvg_base::re;
use gvg_graph::Symbol;
use gvg_graph::source::SymbolKind;
use gvg_session::{Kind, TaskType};

use super::sources::{Sources, leaves_out_tests};
use crate::Task;
use crate::question::{Fact, Flag, Question, has_word};

pub(super) fn doubts(question: &Question, sources: &Sources) -> Vec<(Flag, String)> {
    let is_about_symbols = question.kind() == Kind::Structural
        || matches!(question.question_type, TaskType::Config | TaskType::Definition);
    let Some(topic) = question.topic.as_ref().filter(|_| is_about_symbols) else { return Vec::new() };
    let doubt = |subject: &String| {
        let meant = candidates(subject, question, sources);
        let is_in_key = |symbol: &Symbol| {
            let mut places = question.key.facts().iter().flat_map(Fact::places);
            places.any(|place| place.path == symbol.file().path() && symbol.lines().contains(&place.line))
        };
        let is_answered = question.kind() == Kind::Exact && meant.iter().all(is_in_key);
        (meant.len() > 1 && !is_answered).then(|| {
            let places = meant.iter().take(5).map(|symbol| format!("{}:{}", symbol.file().path(), symbol.line()));
            let places = Vec::from_iter(places).join(", ");
            (Flag::Ambiguous, format!("the prompt fits {} definitions of {subject}: {places}", meant.len()))
        })
    };
    std::iter::once(&topic.subject).chain(&topic.from).filter_map(doubt).collect()
}

/// The definitions of the subject's name that fit the prompt best. A model never sees how `subject` qualifies it.
pub(super) fn candidates<'g>(subject: &str, question: &Question, sources: &Sources<'g>) -> Vec<Symbol<'g>> {
    let mut all = Vec::from_iter(sources.graph.named(crate::question::Symbol::parse(subject).name()));
    let is_callable = |symbol: &Symbol| matches!(symbol.kind(), SymbolKind::Function | SymbolKind::Method);
    if question.kind() == Kind::Structural && all.iter().any(is_callable) {
        all.retain(is_callable);
    }
    all.retain(|symbol| !(symbol.is_test() && leaves_out_tests(question)));
    // Overloads are one function.
    all.sort_by_key(|symbol| (symbol.file().path(), symbol.owner()));
    all.dedup_by_key(|symbol| (symbol.file().path(), symbol.owner()));
    // The verb of "Trace the calls" is no type.
    let prompt =
        re!(r"(^|[.?!]\s+)[A-Z][a-z]+ (the|an?|each|every|all|its|their|your)\b").replace_all(&question.prompt, "$1$2");
    let is_said = |word: &str| has_word(&prompt, word);
    let fit = |symbol: &Symbol| {
        let path = symbol.file().path();
        let steps = path.split('/').filter(|step| is_said(step)).count();
        let is_free = symbol.owner().is_none() && is_callable(symbol) && (is_said("function") || is_said("top level"));
        let is_qualified =
            |owner: &str| [".", "::"].iter().any(|joint| is_said(&format!("{owner}{joint}{}", symbol.name())));
        let is_of_its_kind = is_callable(symbol) && (is_said("method") || is_said("function"));
        let owner = (symbol.owner().is_some_and(is_qualified), symbol.owner().is_some_and(is_said));
        (owner, is_said(path), steps, is_free, is_of_its_kind)
    };
    let best = all.iter().map(fit).max();
    all.retain(|symbol| Some(fit(symbol)) == best);
    all
}
