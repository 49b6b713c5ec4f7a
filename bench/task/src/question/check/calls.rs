//! Whether the calls that a structural key claims can be there at all: a caller has to name what it calls.

use gvg_graph::Symbol;
use gvg_session::TaskType;

use super::foreign;
use super::sources::Sources;
use crate::question::{Fact, Question, has_word};

/// Why `fact` cannot have its part in the answer, if it cannot.
pub(super) fn lack(question: &Question, fact: &Fact, sources: &Sources) -> Option<String> {
    let (topic, facts) = (question.topic.as_ref()?, question.key.facts());
    let (own, subject) = (name_of(fact)?, topic.subject.as_str());
    let may_call = if foreign::languages(question).is_empty() { may_call } else { foreign::may_call };
    let reaches = |callers: &[&str], callees: &[&str]| {
        callers.iter().any(|caller| callees.iter().any(|callee| may_call(caller, callee, sources)))
    };
    let unless = |is_so: bool, why: String| (!is_so).then_some(why);
    match question.question_type {
        TaskType::Chain => {
            let at = facts.iter().position(|it| std::ptr::eq(it, fact))?;
            // An optional step may be passed over.
            let since = facts[..at].iter().rposition(|it| !it.optional);
            let mut earlier = Vec::from_iter(facts[since.unwrap_or(0)..at].iter().filter_map(name_of));
            earlier.extend(topic.from.as_deref().filter(|_| since.is_none()));
            if let Some(last) = earlier.first().filter(|_| !fact.optional && !reaches(&earlier, &[own])) {
                return Some(format!("has {own} after {last}, whose code does not name it"));
            }
            let is_last = !fact.optional && facts[at + 1..].iter().all(|it| it.optional);
            // The end's own code names it, and shows nothing.
            let bare = |name: &str| crate::question::Symbol::parse(name).name().to_owned();
            let later = facts[at + 1..].iter().filter_map(name_of).filter(|name| bare(name) != bare(subject));
            let rest = Vec::from_iter([own].into_iter().chain(later));
            unless(
                !is_last || reaches(&rest, &[subject]),
                format!("ends the chain at {own}, which never names {subject}"),
            )
        }
        _ if fact.optional => None,
        TaskType::Callers => unless(reaches(&[own], &[subject]), format!("has {own}, which never names {subject}")),
        TaskType::Callees => unless(reaches(&[subject], &[own]), format!("has {own}, which {subject} never names")),
        TaskType::Impact => {
            let others = facts.iter().filter(|it| !std::ptr::eq(*it, fact)).filter_map(name_of);
            let callees = Vec::from_iter(others.chain([subject]));
            unless(
                reaches(&[own], &callees),
                format!("has {own}, which names neither {subject} nor a caller in the key"),
            )
        }
        _ => None,
    }
}

fn name_of(fact: &Fact) -> Option<&str> {
    fact.spellings().next().filter(|_| fact.is_symbol())
}

/// Any definition of the caller's name will do, since a call of an interface goes on in another.
fn may_call(caller: &str, callee: &str, sources: &Sources) -> bool {
    let [caller, callee] = [caller, callee].map(crate::question::Symbol::parse);
    let is_constructor = gvg_lang::is_constructor(callee.name());
    let written = callee.owner().filter(|_| is_constructor).unwrap_or(callee.name());
    let names_it = |symbol: Symbol| {
        let is_aliased = symbol.body().any(|site| site.target().is_some_and(|target| target.name() == callee.name()));
        let (text, lines) = (symbol.file().text().unwrap_or_default(), symbol.lines());
        is_aliased || (1..).zip(text.lines()).any(|(line, text)| lines.contains(&line) && has_word(text, written))
    };
    let mut definitions = sources.graph.named(caller.name()).peekable();
    definitions.peek().is_none() || definitions.any(names_it)
}
