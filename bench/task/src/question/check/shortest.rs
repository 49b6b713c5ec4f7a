//! Whether a key's chain is the only shortest one, if its prompt asks for that.

use gvg_graph::UseKind;
use gvg_session::TaskType;

use super::sources::Sources;
use super::subject::candidates;
use crate::question::{Flag, Question, Symbol, has_word};

/// Only a chain of resolved calls counts as a rival.
pub(super) fn doubt(question: &Question, sources: &Sources) -> Option<(Flag, String)> {
    let is_asked = question.question_type == TaskType::Chain && has_word(&question.prompt.to_lowercase(), "shortest");
    let topic = question.topic.as_ref().filter(|_| is_asked)?;
    let ends = [topic.from.as_ref()?, &topic.subject];
    let [from, to] = ends.map(|end| candidates(end, question, sources));
    let (&[from], &[to]) = (&from[..], &to[..]) else { return None };
    let chain = sources.graph.chain(Some(from), to, false);
    if chain.steps.is_empty() || chain.steps.iter().any(|step| step.kind != UseKind::Resolved) {
        return None;
    }
    let is_an_end = |name: &str| [from, to].iter().any(|end| end.name() == Symbol::parse(name).name());
    let required = question.key.facts().iter().filter(|fact| !fact.optional).filter_map(|fact| fact.spellings().next());
    let calls = 1 + required.filter(|name| !is_an_end(name)).count();
    let detail = if chain.steps.len() < calls {
        let names = Vec::from_iter(chain.steps.iter().map(|step| step.target.name()));
        format!("a shorter chain than the key's goes from {} to {}", from.name(), names.join(" to "))
    } else if chain.steps.len() == calls && chain.has_equal {
        format!("another chain from {} to {} is as short as the key's", from.name(), to.name())
    } else {
        return None;
    };
    Some((Flag::Ambiguous, detail))
}
