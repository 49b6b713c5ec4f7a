//! An answer in words.

use gvg_graph::query::{Chain, Direction, Overview, Part, Reach, Step};
use gvg_graph::source::SymbolKind;
use gvg_graph::{Gap, Symbol, UseKind};

use super::answer::{Definition, GraphAnswer, Implementers, Outline, QueryResult};
use super::completeness::Completeness;
use super::items::{callee, caller, defined, described, first_of, located, marked, roles, test_mark, user};
use super::page::{AnswerPage, Audience, count};
use crate::format::{continuation, source_line};

const LISTED_ON_FIRST_PAGE: usize = 25;
const GAPS_NAMED: usize = 3;
const VALUES_NAMED: usize = 2;
const SYMBOLS_NAMED: usize = 8;
/// A definition is mostly asked for its place. One of more lines than this is shown only by its start.
const SHORT_SOURCE_LINES: usize = 12;
const SOURCE_START_LINES: usize = 6;

impl GraphAnswer<'_> {
    pub fn text(&self, audience: Audience) -> String {
        let mut page = AnswerPage::new(audience);
        let mut completeness = None;
        let is_chain = |chain: &Chain| !chain.steps.is_empty() || !chain.unsure_steps.is_empty();
        let has_chain = self.results.iter().any(|result| matches!(result, QueryResult::Chain(it) if is_chain(it)));
        for result in &self.results {
            match result {
                QueryResult::Candidates { written, candidates } => list_candidates(&mut page, written, candidates),
                QueryResult::Definition(found) => definition(&mut page, found),
                QueryResult::Reach(found) => {
                    reach(&mut page, &found.reach);
                    implementers(&mut page, found.reach.subject, &found.implementers);
                    let Reach { subject, direction, unresolved, implicit, doubts, .. } = &found.reach;
                    completeness
                        .get_or_insert(Completeness::new(*direction))
                        .add(*subject, unresolved, implicit, doubts);
                }
                QueryResult::Chain(found) => {
                    chain(&mut page, found);
                    if !has_chain {
                        let completeness = completeness.get_or_insert(Completeness::new(Direction::Callers));
                        completeness.add(found.to, &found.unresolved, &found.implicit, &found.doubts);
                    }
                }
                QueryResult::Outline(found) => outline(&mut page, found),
                QueryResult::Overview(found) => overview(&mut page, found),
            }
        }

        page.tests_left_out(self.test_candidates_left_out, "same-name definition");
        if !self.values_left_out.is_empty() {
            let values: Vec<_> = self.values_left_out.iter().copied().map(located).collect();
            page.note(format!("values of the same name are left out: {}.", first_of(&values, VALUES_NAMED)));
        }
        for name in &self.unused_arguments {
            page.note(format!("`{name}` means nothing to this op, and was not used."));
        }
        completeness.into_iter().for_each(|completeness| completeness.tell(&mut page));
        page.finish()
    }
}

fn list_candidates(page: &mut AnswerPage, written: &str, candidates: &[Symbol]) {
    let differ = candidates.iter().any(|other| other.parameters() != candidates[0].parameters());
    let verdict = if differ && written.ends_with(')') { "fits no overload" } else { "is ambiguous" };
    page.heading(&format!("`{written}` {verdict}; {}, the most used first:", count(candidates.len(), "candidate")));
    page.first_items(LISTED_ON_FIRST_PAGE, candidates, |symbol| described(*symbol));
    let overload = if candidates.iter().any(|symbol| symbol.is_overloaded()) { "Type.name(its, types), " } else { "" };
    page.note(format!("ask again for one of them, as {overload}Type.name, path:name or path:line."));
}

fn definition(page: &mut AnswerPage, found: &Definition) {
    page.heading(&described(found.subject));
    match &found.source {
        Some(lines) => source(page, found, lines),
        None => page.note(format!("{} can no longer be read.", found.subject.file().path())),
    }
    let upwards = if found.implements.iter().any(|other| other.is_class()) { "Constructs" } else { "Implements" };
    let downwards = if found.subject.is_class() { "Constructed by" } else { "Implemented by" };
    related(page, upwards, "definition", &found.implements, None);
    related(page, downwards, "definition", &found.implementations, None);
    implementers(page, found.subject, &found.implementers);
    if !found.supertypes.is_empty() {
        let names: Vec<_> = found.supertypes.iter().map(Symbol::to_string).collect();
        page.heading(&format!("Extends or implements {}.", first_of(&names, SYMBOLS_NAMED)));
    }
    page.tests_left_out(found.tests_left_out, "related definition");
}

fn source(page: &mut AnswerPage, found: &Definition, lines: &[String]) {
    let numbered: Vec<_> = found.subject.lines().zip(lines).collect();
    let is_whole = found.is_full || numbered.len() <= SHORT_SOURCE_LINES;
    let (shown, rest) = numbered.split_at(if is_whole { numbered.len() } else { SOURCE_START_LINES });
    page.items(shown, |(number, line)| source_line(number, format_args!(" {line}")));
    if !rest.is_empty() {
        let offset = continuation("offset", page.pass_over(rest.len()));
        let option = if page.audience() == Audience::Person { "--full." } else { &offset };
        page.note(format!("for the other {} of {}, add {option}", count(rest.len(), "line"), found.subject));
    }
}

fn implementers(page: &mut AnswerPage, subject: Symbol, found: &Implementers) {
    let verb = if subject.kind() == SymbolKind::Interface { "Implemented by" } else { "Extended by" };
    related(page, verb, "type", &found.subtypes, None);
    related(page, "Its methods are also in", "type", &found.fitting_types, Some("possible"));
    page.tests_left_out(found.implementers_in_tests, "subtype");
}

fn related(page: &mut AnswerPage, verb: &str, noun: &str, others: &[Symbol], doubt: Option<&str>) {
    if !others.is_empty() {
        page.heading(&format!("{verb} {}:", count(others.len(), noun)));
        page.first_items(LISTED_ON_FIRST_PAGE, others, |other| {
            marked(located(*other), doubt.map(String::from).into_iter().chain(test_mark(other.is_test())))
        });
    }
}

fn reach(page: &mut AnswerPage, found: &Reach) {
    let (noun, place, word): (_, _, fn(&Step, bool) -> String) = match found.direction {
        Direction::Callers if found.is_of_uses() => ("user", "use", user),
        Direction::Callers => ("caller", "call site", caller),
        Direction::Callees => ("project callee", "definition", callee),
    };
    let subject = defined(found.subject);
    let outside_tests = if found.tests_left_out + found.doubts.unchecked_in_tests > 0 { " outside tests" } else { "" };
    page.heading(&match &found.levels[..] {
        [] => format!("{subject} has no {noun}s{outside_tests}."),
        [only] => format!("{subject} has {}, each at its {place}:", count(only.len(), noun)),
        [first, further @ ..] => {
            let (direct, more) = (count(first.len(), noun), further.iter().map(Vec::len).sum::<usize>());
            format!("{subject} has {direct}, and {more} more up to level {}, each at its {place}:", found.levels.len())
        }
    });
    for (level, elsewhere) in (1..).zip(&found.listed_elsewhere) {
        if let Some(steps) = found.levels.get(level - 1) {
            if found.levels.len() > 1 {
                let of = if level > 1 { " of those" } else { "" };
                page.heading(&format!("Level {level}, {}{of}:", count(steps.len(), noun)));
            }
            page.items(&Vec::from_iter(steps.iter().flat_map(Step::with_further)), |step| word(step, level > 1));
        }
        if !elsewhere.is_empty() {
            let names: Vec<_> = elsewhere.iter().map(Symbol::to_string).collect();
            page.heading(&format!(
                "Also at level {level}, but listed at another: {}.",
                first_of(&names, SYMBOLS_NAMED)
            ));
        }
    }
    page.tests_left_out(found.tests_left_out, noun);
}

fn chain(page: &mut AnswerPage, found: &Chain) {
    let Some(start) = found.steps.first().and_then(|step| step.caller) else {
        let from = found.from.map_or_else(|| "any entry point".into(), defined);
        let doubtful = Vec::from_iter(found.unsure_steps.iter().filter(|step| step.kind != UseKind::Resolved));
        let sure = if doubtful.is_empty() { "" } else { "sure " };
        page.heading(&format!("No {sure}chain of calls leads from {from} to {}.", defined(found.to)));
        if let Some(first) = doubtful.first() {
            let (steps, path, line) = (count(doubtful.len(), "doubtful step"), first.file.path(), first.lines[0]);
            page.note(format!("the surest takes {steps}, the first at {path}:{line}; impact lists callers by level."));
        }
        return;
    };
    let calls = count(found.steps.len(), "call");
    page.heading(&format!("{} reaches {} in {calls}, each at its call site:", defined(start), found.to));
    page.items(&found.steps, |step| caller(step, true));
    page.items(&[found.to], |end| format!("{} [definition]", located(*end)));
    page.note(match found.steps.iter().filter(|step| step.kind != UseKind::Resolved).count() {
        0 => format!("every step from {start} is a resolved call."),
        doubtful => format!("no chain from {start} is surer; read the {} marked.", count(doubtful, "step")),
    });
    if found.has_equal {
        page.note(format!("another chain to {} is as short; impact lists all its callers by level.", found.to));
    }
}

fn outline(page: &mut AnswerPage, found: &Outline) {
    page.heading(&format!("{} defines {}, fields aside:", found.file.path(), count(found.symbols.len(), "symbol")));
    page.items(&found.symbols, |symbol| described(*symbol));
    page.tests_left_out(found.tests_left_out, "symbol");
}

fn overview(page: &mut AnswerPage, found: &Overview) {
    let size = |part: &Part| format!("{}, {}", count(part.files, "file"), count(part.lines as usize, "line"));
    let languages: Vec<_> = found.languages.iter().map(|part| format!("{} ({})", part.name, size(part))).collect();
    let languages = if languages.is_empty() { "no indexed source".into() } else { languages.join(", ") };
    let folder = if found.folder.is_empty() { "The repository" } else { &found.folder };
    page.heading(&format!("{folder} holds {languages}."));
    page.items(&found.parts, |part| match part.name.ends_with('/') {
        true => format!("{} ({})", part.name, size(part)),
        false => format!("{} ({})", part.name, count(part.lines as usize, "line")),
    });
    if !found.most_called.is_empty() {
        page.heading("Most called:");
        page.items(&found.most_called, |most| format!("{} [{}]", located(most.symbol), count(most.calls, "call")));
    }
    if !found.entry_points.is_empty() {
        page.heading(&format!("{}:", count(found.entry_points.len(), "entry point")));
        page.first_items(LISTED_ON_FIRST_PAGE, &found.entry_points, |entry| marked(located(*entry), roles(*entry)));
    }
    let hiding: Vec<_> = found.gaps.iter().filter(|gap| gap.reason.may_hide_calls()).collect();
    if !hiding.is_empty() {
        page.heading(&format!("{} not fully indexed:", count(hiding.len(), "file")));
        page.first_items(LISTED_ON_FIRST_PAGE, &hiding, |gap| format!("{} [{}]", gap.path, gap.reason));
    }
    page.tests_left_out(found.test_files_left_out, "file");
    gap_summary(found.gaps.iter().copied()).into_iter().for_each(|line| page.note(line));
}

/// One line for each reason among `gaps`, which are ordered by reason.
pub fn gap_summary<'g>(gaps: impl IntoIterator<Item = &'g Gap>) -> Vec<String> {
    let gaps: Vec<_> = gaps.into_iter().collect();
    let summarise = |same: &[&Gap]| {
        let paths: Vec<_> = same.iter().map(|gap| gap.path.as_str()).collect();
        format!("{}: {}", same[0].reason, first_of(&paths, GAPS_NAMED))
    };
    gaps.chunk_by(|a, b| a.reason == b.reason).map(summarise).collect()
}
