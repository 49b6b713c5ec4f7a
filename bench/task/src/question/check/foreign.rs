//! Holds a key in a language without a grammar against the text, which is all that gvg can read of it.

use std::collections::BTreeSet;

use gvg_base::re;
use gvg_session::TaskType;

use super::sources::{Sources, leaves_out_tests};
use super::unaccounted::{USUAL_DEPTH, is_assignment, is_variable};
use crate::question::foreign::{Extent, ForeignFile, foreign_language};
use crate::question::generate::FileRole;
use crate::question::{Asks, Checked, Fact, Key, Question, Symbol, has_word};

/// The languages without a grammar in which the key's evidence stands.
pub(super) fn languages(question: &Question) -> BTreeSet<&'static str> {
    question.key.facts().iter().flat_map(Fact::places).filter_map(|it| foreign_language(&it.path)).collect()
}

/// What a search of the text cannot tell about `question`.
pub(super) fn unchecked(question: &Question) -> Vec<String> {
    let what = match (&question.topic, question.question_type) {
        _ if is_compiled(question) => "whether the key is complete, which rests on the compiler's index",
        (None, _) => "whether the key is complete, since the question has no `subject` to search for",
        (_, TaskType::Callers | TaskType::Impact | TaskType::Chain) => {
            "which of several functions of one name a call means, and calls through macros, pointers or other names"
        }
        (_, TaskType::Callees) => "calls on an object, and any call if the subject seems to be defined twice",
        (_, TaskType::Definition | TaskType::Config) => "whether the name is defined again in an unusual form",
        _ => "text that is put together when the program runs",
    };
    let unparsed = |language| format!("gvg cannot parse {language}, so it only searched the text. Not checked: {what}");
    languages(question).into_iter().map(unparsed).collect()
}

/// A compiler has already told the calls of a function from those of others that have its name.
fn is_compiled(question: &Question) -> bool {
    matches!(question.key, Key::Facts { checked: Checked::CompilerIndex, .. })
}

/// Whether the line names the function `name`, or lies in it.
pub(super) fn shows(file: &ForeignFile, line: u32, name: &str) -> bool {
    has_word(&file.text[file.span(line, line)], name) || lies_in(file, line, name)
}

fn lies_in(file: &ForeignFile, line: u32, name: &str) -> bool {
    let mut extents = file.places(name).filter(|&at| !is_call(file, name, at)).map(|at| file.extent(file.line_of(at)));
    extents.any(|extent| extent.first <= line && (line <= extent.last || !extent.is_sure))
}

/// Whether the line has `name` only as a call or a comment.
pub(super) fn only_uses(file: &ForeignFile, line: u32, name: &str) -> bool {
    file.places(name).filter(|&at| file.line_of(at) == line).all(|at| is_call(file, name, at))
}

/// Whether the `name` at `offset` cannot be a header, even of a form that gvg does not know.
fn is_call(file: &ForeignFile, name: &str, offset: usize) -> bool {
    let (before, line) = (file.before(offset), file.line_of(offset));
    let may_open_body = before.trim().is_empty() && file.code[file.span(line, line)].trim_end().ends_with('{');
    re!(r"(?:^\s+|[.=(,!{;+]\s*|->|&&\s*|\|\|\s*|\breturn\s+)(?:\w+::)*$").is_match(before)
        && file.code[offset + name.len()..].starts_with('(')
        && !may_open_body
        && !file.is_header(name, offset)
}

/// Any definition of the caller's name will do, and so will one that the text does not show in full.
pub(super) fn may_call(caller: &str, callee: &str, sources: &Sources) -> bool {
    let [caller, callee] = [caller, callee].map(Symbol::parse);
    let bodies =
        sources.foreign().iter().flat_map(|file| file.definitions(caller.name()).map(move |(_, it)| (file, it)));
    let names_it = |(file, it): (&ForeignFile, Extent)| {
        !it.is_sure || has_word(&file.code[file.span(it.first, it.last)], callee.name())
    };
    bodies.map(names_it).reduce(|one, other| one || other).unwrap_or(true)
}

/// Occurrences of the subject that the key neither lists nor has a reason to leave out.
pub(super) fn unaccounted(question: &Question, sources: &Sources) -> BTreeSet<String> {
    let languages = languages(question);
    let Some(topic) = question.topic.as_ref().filter(|_| !languages.is_empty() && !is_compiled(question)) else {
        return BTreeSet::new();
    };
    let skips_tests = leaves_out_tests(question);
    let counts =
        |file: &&ForeignFile| languages.contains(file.language) && !(skips_tests && file.role == FileRole::Test);
    let search = Search { question, files: sources.foreign().iter().filter(counts).collect() };
    let (subject, symbol) = (topic.subject.as_str(), Symbol::parse(&topic.subject));
    match question.question_type {
        TaskType::Callers => search.callers(symbol, 1),
        TaskType::Impact => search.callers(symbol, topic.depth.unwrap_or(USUAL_DEPTH)),
        TaskType::Callees => search.callees(&symbol),
        TaskType::Definition => {
            let open = search.definitions(&symbol).filter(|(file, it)| !search.accounts_for(file, it.first));
            open.map(|(file, it)| format!("{}:{} may define {}", file.path, it.first, symbol.name())).collect()
        }
        TaskType::Error => search.text(subject, "has this error message too", |_, _| true),
        TaskType::Env => search.text(subject, "names the variable", is_variable),
        TaskType::Config => search.text(symbol.name(), "sets it too", |_, after| is_assignment(after)),
        _ => BTreeSet::new(),
    }
}

struct Search<'a> {
    question: &'a Question,
    files: Vec<&'a ForeignFile>,
}

impl Search<'_> {
    fn text(&self, needle: &str, what: &str, counts: fn(&str, &str) -> bool) -> BTreeSet<String> {
        let mut open = BTreeSet::new();
        for file in &self.files {
            for (at, _) in file.text.match_indices(needle).filter(|(at, _)| !file.is_comment(*at)) {
                let (line, before, after) = (file.line_of(at), &file.text[..at], &file.text[at + needle.len()..]);
                let is_whole = needle.contains('\n') || has_word(&file.text[file.span(line, line)], needle);
                if is_whole && counts(before, after) && !self.accounts_for(file, line) {
                    open.insert(format!("{}:{line} {what}", file.path));
                }
            }
        }
        open
    }

    fn callers(&self, subject: Symbol, levels: u32) -> BTreeSet<String> {
        let (mut open, mut seen, mut level) = (BTreeSet::new(), vec![subject.clone()], vec![subject]);
        for _ in 0..levels {
            let mut next = Vec::new();
            for (callee, file) in level.iter().flat_map(|callee| self.files.iter().map(move |file| (callee, *file))) {
                let name = callee.name();
                let may_call = |at: &usize| {
                    file.looks_called(name, *at) && !file.is_header(name, *at) && !is_of_other_type(file, *at, callee)
                };
                for line in file.places(name).filter(may_call).map(|at| file.line_of(at)) {
                    let is_around = |it: &Symbol| file.definitions(it.name()).any(|(_, extent)| extent.holds(line));
                    if self.accounts_for(file, line) {
                        next.extend(self.symbols().filter(is_around));
                    } else if !seen.iter().any(is_around) {
                        open.insert(format!("{}:{line} may call {name}", file.path));
                    }
                }
            }
            level = self.symbols().filter(|caller| next.contains(caller) && !seen.contains(caller)).collect();
            seen.extend(level.clone());
        }
        open
    }

    /// A call on an object may be a library's, whatever its name.
    fn callees(&self, subject: &Symbol) -> BTreeSet<String> {
        let [(file, extent)] = Vec::from_iter(self.definitions(subject))[..] else { return BTreeSet::new() };
        let is_open = |&(at, name): &(usize, &str)| {
            name != subject.name()
                && file.looks_called(name, at)
                && !file.is_header(name, at)
                && !re!(r"(?:\.|->|::|\bnew\s+)$").is_match(file.before(at))
                && self.symbols().all(|listed| listed.name() != name)
                && self.files.iter().any(|file| file.definitions(name).any(|(at, _)| !is_constructor(file, name, at)))
        };
        let open = file.words(file.span(extent.first, extent.last)).filter(is_open);
        open.map(|(at, name)| format!("{}:{} may call {name}", file.path, file.line_of(at))).collect()
    }

    /// Those in its type and its file, as far as it names them.
    fn definitions<'s>(&'s self, symbol: &'s Symbol) -> impl Iterator<Item = (&'s ForeignFile, Extent)> {
        let fits = |file: &&&ForeignFile| symbol.path.as_ref().is_none_or(|end| file.path.ends_with(end));
        self.files.iter().filter(fits).flat_map(move |&file| {
            let own = file.definitions(symbol.name()).filter(move |&(at, extent)| {
                symbol
                    .owner()
                    .is_none_or(|owner| has_word(file.before(at), owner) || lies_in(file, extent.first, owner))
            });
            own.map(move |(_, extent)| (file, extent))
        })
    }

    fn symbols(&self) -> impl Iterator<Item = Symbol> {
        let facts = self.question.key.facts().iter().filter(|fact| fact.is_symbol());
        facts.flat_map(Fact::spellings).map(Symbol::parse)
    }

    /// A fact that asks for no line covers all of its function, or without a symbol all of its file.
    fn accounts_for(&self, file: &ForeignFile, line: u32) -> bool {
        self.question.key.facts().iter().any(|fact| {
            let is_around = |name: &str| lies_in(file, line, Symbol::parse(name).name());
            let covers_more = || fact.asks != Asks::Line && (!fact.is_symbol() || fact.spellings().any(is_around));
            fact.places().any(|place| place.path == file.path && (place.line == line || covers_more()))
        })
    }
}

/// `Bell::ring` is not `Till::ring`.
fn is_of_other_type(file: &ForeignFile, offset: usize, symbol: &Symbol) -> bool {
    let written = re!(r"\b([A-Z]\w*)::$").captures(file.before(offset));
    written.zip(symbol.owner()).is_some_and(|(written, owner)| &written[1] != owner)
}

fn is_constructor(file: &ForeignFile, name: &str, offset: usize) -> bool {
    let before = file.before(offset).trim_end_matches(['~', ':', ' ']);
    before.ends_with(name) || before.ends_with("explicit")
}
