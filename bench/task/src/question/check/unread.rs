//! What a key may lack from the files that the graph does not read.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};

use aho_corasick::AhoCorasick;
use gvg_base::re;
use gvg_graph::{Graph, Reason};
use gvg_lang::declares;
use gvg_session::TaskType;
use rayon::prelude::*;

use super::foreign::languages;
use super::sources::{around, leaves_out_tests};
use super::unaccounted::{USUAL_DEPTH, is_assignment, is_variable};
use crate::question::foreign::foreign_language;
use crate::question::generate::FileRole;
use crate::question::unparsed::{FileKind, Unparsed};
use crate::question::{Asks, Fact, Key, Question, Symbol};

/// Some text whose presence would cast doubt on the key of the set's question at this position.
struct Sought {
    question: usize,
    text: String,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Call,
    Definition,
    Message,
    Variable,
    Assignment,
}

/// For each question, the first such place in each file. The files are read once for the whole set.
pub(super) fn places(set: &[Question], graph: &Graph) -> Vec<BTreeSet<String>> {
    let keyed = set.iter().enumerate().filter(|(_, question)| matches!(question.key, Key::Facts { .. }));
    let sought = Vec::from_iter(keyed.flat_map(|(question, asked)| {
        let texts = sought_by(asked, graph).into_iter().filter(|(text, _)| !text.is_empty());
        texts.map(move |(text, role)| Sought { question, text, role })
    }));
    let search =
        AhoCorasick::new(sought.iter().map(|it| &it.text)).expect("an automaton has room for billions of states");
    // As in the files that the graph reads, a namesake in another language is no call.
    let foreign = graph.gaps().iter().filter(|gap| gap.reason == Reason::OtherLanguage);
    let foreign: HashSet<_> = foreign.map(|gap| &gap.path).collect();
    // Files in a key's own language are searched more closely elsewhere.
    let own_languages = Vec::from_iter(set.iter().map(languages));
    let in_file = |file: &Unparsed| {
        let is_test = FileRole::is_plain_test(&file.path);
        let is_own =
            |it: &Sought| foreign_language(&file.path).is_some_and(|own| own_languages[it.question].contains(own));
        let counts = |it: &Sought| !(is_own(it) || is_test && leaves_out_tests(&set[it.question]));
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        let searched = file.each_line(|number, line| {
            let is_code = LazyCell::new(|| file.is_code(line));
            for hit in
                search.find_overlapping_iter(line).filter(|hit| sought[hit.pattern()].role == Role::Call || *is_code)
            {
                let it = &sought[hit.pattern()];
                if it.role.fits(&line[..hit.start()], &line[hit.end()..])
                    && counts(it)
                    && !accounts_for(&set[it.question], &file.path, number)
                    && seen.insert(hit.pattern())
                {
                    let what = it.role.describe(&it.text);
                    found
                        .push((it.question, format!("{}:{number} {what}, in a file that gvg cannot parse", file.path)));
                }
            }
        });
        if let (Err(error), FileKind::Code) = (searched, file.kind) {
            let doubted = sought.iter().filter(|it| counts(it));
            found.extend(doubted.map(|it| (it.question, format!("{} cannot be searched: {error}", file.path))));
        }
        found
    };
    let files = Unparsed::all(graph);
    let found: Vec<_> = files.par_iter().filter(|file| !foreign.contains(&file.path)).flat_map_iter(in_file).collect();
    let mut places = vec![BTreeSet::new(); set.len()];
    for (question, place) in found {
        places[question].insert(place);
    }
    places
}

fn sought_by(question: &Question, graph: &Graph) -> Vec<(String, Role)> {
    let Some(topic) = &question.topic else { return Vec::new() };
    let bare = |symbol: &str| Symbol::parse(symbol).name().to_owned();
    let (subject, name) = (topic.subject.as_str(), bare(&topic.subject));
    let (names, role) = match question.question_type {
        TaskType::Error => return vec![(subject.to_owned(), Role::Message)],
        TaskType::Env => return vec![(subject.to_owned(), Role::Variable)],
        TaskType::Config => return vec![(name, Role::Assignment)],
        TaskType::Definition => (Vec::new(), Role::Definition),
        TaskType::Callers => (vec![name.clone()], Role::Call),
        TaskType::Impact => (called_within(subject, topic.depth.unwrap_or(USUAL_DEPTH), graph), Role::Call),
        TaskType::Chain => {
            let steps = question.key.facts().iter().filter_map(|fact| fact.spellings().next()).map(bare);
            let start = topic.from.as_deref().map(bare);
            (steps.chain([name.clone()]).filter(|step| Some(step) != start.as_ref()).collect(), Role::Call)
        }
        TaskType::Callees => (graph.find(subject).into_iter().flat_map(unresolved_calls).collect(), Role::Definition),
        _ => return Vec::new(),
    };
    names.into_iter().map(|it| (it, role)).chain([(name, Role::Definition)]).collect()
}

/// The names that `caller` seems to call, and that the graph traces to nothing of the project's.
fn unresolved_calls(caller: gvg_graph::Symbol) -> BTreeSet<String> {
    let resolved: HashSet<_> = caller.body().filter(|call| call.target().is_some()).map(|call| call.name()).collect();
    let text = caller.file().text().unwrap_or_default();
    let lines = (1..).zip(text.lines()).filter(|(number, _)| caller.lines().contains(number));
    let called = lines.flat_map(|(_, line)| re!(r"(\w+)\(").captures_iter(line)).map(|call| call.extract::<1>().1[0]);
    called.filter(|name| !resolved.contains(name)).map(String::from).collect()
}

/// The names whose callers belong in an impact of so many `levels`.
fn called_within(subject: &str, levels: u32, graph: &Graph) -> Vec<String> {
    let mut called = BTreeSet::from_iter(graph.find(subject));
    let mut level = called.clone();
    for _ in 1..levels {
        let sites = level.iter().flat_map(|callee| callee.incoming()).filter(|site| !site.is_test());
        level =
            sites.filter_map(|site| around(site.file(), site.line()).last()).filter(|it| called.insert(*it)).collect();
    }
    called.iter().map(|symbol| symbol.name().to_owned()).collect()
}

fn accounts_for(question: &Question, path: &str, line: u32) -> bool {
    let covers = |fact: &Fact| fact.places().any(|it| it.path == path && (it.line == line || fact.asks != Asks::Line));
    question.key.facts().iter().any(covers)
}

impl Role {
    /// Whether the text between `before` and `after` has this role.
    fn fits(self, before: &str, after: &str) -> bool {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let is_whole = !before.ends_with(is_word) && !after.starts_with(is_word);
        is_whole
            && match self {
                Self::Call => {
                    let is_element = before.ends_with('<') && re!(r"^(?:\s|/>|$)").is_match(after);
                    !declares(before) && (after.starts_with('(') || is_element)
                }
                Self::Definition => declares(before),
                Self::Message => true,
                Self::Variable => is_variable(before, after),
                Self::Assignment => is_assignment(after),
            }
    }

    fn describe(self, text: &str) -> String {
        match self {
            Self::Call => format!("may call {text}"),
            Self::Definition => format!("may define {text}"),
            Self::Message => "has this error message too".into(),
            Self::Variable => "names the variable".into(),
            Self::Assignment => "sets it too".into(),
        }
    }
}
