//! Occurrences of the subject that a key neither lists nor has a reason to leave out.

use std::collections::BTreeSet;

use gvg_base::re;
use gvg_graph::source::SymbolKind;
use gvg_graph::{File, Site, Symbol, UseKind};
use gvg_session::TaskType;

use super::sources::{Hit, Sources, around, is_in_test, leaves_out_tests};
use crate::question::{Asks, Checked, Fact, Key, Question};

pub(super) const USUAL_DEPTH: u32 = 2;

pub(super) fn places(question: &Question, sources: &Sources) -> BTreeSet<String> {
    let Some(topic) = &question.topic else { return BTreeSet::new() };
    let (subject, audit) = (topic.subject.as_str(), Audit { question, sources });
    match question.question_type {
        TaskType::Callers => audit.callers(subject, 1),
        TaskType::Impact => audit.callers(subject, topic.depth.unwrap_or(USUAL_DEPTH)),
        TaskType::Callees => audit.callees(subject),
        TaskType::Error => audit.text(subject, "has this error message too", |_| true),
        TaskType::Env => audit.text(subject, "names the variable", |hit| is_variable(hit.before, hit.after)),
        TaskType::Config => audit.text(crate::question::Symbol::parse(subject).name(), "sets it too", |hit| {
            !hit.in_string && is_assignment(hit.after)
        }),
        _ => BTreeSet::new(),
    }
}

/// Whether the name between `before` and `after` is written as an environment variable's is.
pub(super) fn is_variable(before: &str, after: &str) -> bool {
    before.ends_with(['"', '\'', '`']) && re!(r#"^\\?["'`]"#).is_match(after) || before.ends_with("env.")
}

/// Whether the name before `after` is given a value.
pub(super) fn is_assignment(after: &str) -> bool {
    re!(r"^\s*(?::[\w\s\[\]<>.|&]*)?=[^=>]").is_match(after)
}

struct Audit<'a, 'g> {
    question: &'a Question,
    sources: &'a Sources<'g>,
}

impl<'a> Audit<'a, '_> {
    fn text(&self, needle: &str, what: &str, counts: impl Fn(&Hit) -> bool) -> BTreeSet<String> {
        let hits = self.sources.search(needle, self.question).into_iter().filter(counts);
        let open = hits.filter(|hit| !self.accounts_for(hit.file, hit.line));
        open.map(|hit| format!("{}:{} {what}", hit.file.path(), hit.line)).collect()
    }

    fn callers(&self, subject: &str, levels: u32) -> BTreeSet<String> {
        let (mut open, mut level) = (BTreeSet::new(), self.sources.graph.find(subject));
        let mut seen = level.clone();
        for _ in 0..levels {
            let mut next = Vec::new();
            for &callee in &level {
                for (file, line) in self.calls_of(callee) {
                    if self.accounts_for(file, line) {
                        next.extend(around(file, line).filter(|caller| self.has(*caller) && !seen.contains(caller)));
                    } else if !around(file, line).any(|caller| seen.contains(&caller)) {
                        open.insert(format!("{}:{line} may call {}", file.path(), callee.name()));
                    }
                }
            }
            seen.extend(&next);
            level = next;
        }
        open
    }

    /// Whatever looks like a call of the name, and the calls that the graph finds under other names.
    fn calls_of(&self, callee: Symbol<'a>) -> Vec<(File<'a>, u32)> {
        let namesakes = Vec::from_iter(self.sources.graph.named(callee.name()));
        let is_at = |site: Site, hit: &Hit| (site.file().path(), site.line()) == (hit.file.path(), hit.line);
        let is_call = |hit: &Hit| {
            let defines = namesakes.iter().any(|it| (it.file().path(), it.line()) == (hit.file.path(), hit.line));
            !hit.in_string && !defines && re!(r"^(?:(?:::)?<[^()]*>|\[[\w.*, ]*\])?\(").is_match(hit.after)
        };
        let is_of_namesake =
            |hit: &Hit| namesakes.iter().any(|other| *other != callee && other.incoming().any(|site| is_at(site, hit)));
        // `BTreeSet::from_iter` is not `Walk::from_iter`. A trait's method may be called by any type's name.
        let is_of_other_type = |hit: &Hit| {
            let written = re!(r"\b([A-Z]\w+)::$").captures(hit.before).map(|it| it.extract::<1>().1[0]);
            let is_inherent = callee.implementations().len() == 0 && callee.declarations().len() == 0;
            is_inherent && written.is_some_and(|name| name != "Self" && callee.owner() != Some(name))
        };
        // A compiler has already told the calls of this function from those of others that have its name.
        let is_compiled = matches!(self.question.key, Key::Facts { checked: Checked::CompilerIndex, .. });
        let hits = if is_compiled { Vec::new() } else { self.sources.search(callee.name(), self.question) };
        let written = hits
            .into_iter()
            .filter(|hit| is_call(hit) && !is_of_namesake(hit) && !is_of_other_type(hit))
            .map(|hit| (hit.file, hit.line));
        let resolved = callee.incoming().filter(|site| is_sure_call(*site)).map(|site| (site.file(), site.line()));
        let skips_tests = leaves_out_tests(self.question);
        written.chain(resolved.filter(|&(file, line)| !(skips_tests && is_in_test(file, line)))).collect()
    }

    fn callees(&self, subject: &str) -> BTreeSet<String> {
        let [caller] = self.sources.graph.find(subject)[..] else { return BTreeSet::new() };
        let open = caller.body().filter(|site| is_sure_call(*site)).filter_map(|site| {
            let callee = site.target()?;
            let is_function = matches!(callee.kind(), SymbolKind::Function | SymbolKind::Method);
            let is_own = callee == caller || callee.parent() == Some(caller);
            (is_function && !is_own && callee.name() == site.name() && !self.has(callee))
                .then(|| format!("{}:{} calls {}", site.file().path(), site.line(), callee.name()))
        });
        open.collect()
    }

    fn has(&self, symbol: Symbol) -> bool {
        self.question.key.facts().iter().any(|fact| names(fact, symbol))
    }

    /// A fact that asks for no line covers all of its function, or without a symbol all of its file.
    fn accounts_for(&self, file: File, line: u32) -> bool {
        self.question.key.facts().iter().any(|fact| {
            let mut places = fact.places().filter(|place| place.path == file.path());
            match fact.asks {
                Asks::Line => places.any(|place| place.line == line),
                _ if fact.is_symbol() => places.any(|place| {
                    let holds_both = |it: Symbol| names(fact, it) && it.lines().contains(&place.line);
                    place.line == line || around(file, line).any(holds_both)
                }),
                _ => places.next().is_some(),
            }
        })
    }
}

fn names(fact: &Fact, symbol: Symbol) -> bool {
    fact.is_symbol() && fact.spellings().any(|it| crate::question::Symbol::parse(it).name() == symbol.name())
}

fn is_sure_call(site: Site) -> bool {
    site.kind() == UseKind::Resolved
}
