//! What the files that were not read as code, or not in full, say of the names and messages in those that were.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};

use aho_corasick::AhoCorasick;
use gvg_graph::{Graph, Reason};
use gvg_lang::{Name, NameMap, NameSet, is_word, paths};
use rayon::prelude::*;

use super::{File, FileRole, Language, fixed_words};
use crate::question::unparsed::{FileKind, Unparsed};

/// It keeps only what a question could be about, so its size does not depend on that of the files.
#[derive(Default)]
pub struct Unread {
    names: NameSet,
    names_in_code: NameSet,
    messages: HashSet<String>,
    modules: Vec<Module>,
    /// For a name, the positions in `modules` of those that may define it.
    definers: NameMap<Vec<usize>>,
    /// Each file that could not be searched to its end, with the reason.
    pub failures: Vec<String>,
}

/// Unread code, which code that was read may import.
struct Module {
    language: Option<Language>,
    names: NameSet,
}

struct Wanted<'a> {
    names: NameSet,
    messages: Vec<&'a str>,
    search: AhoCorasick,
}

/// What one file holds of [`Wanted`].
#[derive(Default)]
struct Matches {
    names: NameSet,
    names_in_code: NameSet,
    defined: NameSet,
    messages: BTreeSet<usize>,
    failure: Option<String>,
}

impl Unread {
    /// `files` are those that were parsed, by path.
    pub fn of(graph: &Graph, files: &[File]) -> Self {
        let parsed = |path: &str| files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|at| &files[at]);
        let is_flaw = |reason| matches!(reason, Reason::SyntaxError | Reason::MixedLineEndings | Reason::TooDeep);
        let flawed = graph.gaps().iter().filter(|gap| is_flaw(gap.reason) && parsed(&gap.path).is_some());
        let mut others = Unparsed::all(graph);
        others.retain(|other| !FileRole::is_plain_test(&other.path));
        others.extend(flawed.map(|gap| Unparsed::at(graph, graph.root().join(&gap.path))));

        let wanted = Wanted::in_files(files);
        let found: Vec<_> = others.par_iter().map(|other| wanted.find_in(other)).collect();
        let mut unread = Self::default();
        for (other, mut found) in others.iter().zip(found) {
            if let Some(file) = parsed(&other.path) {
                found.defined = file.definitions.iter().map(|definition| Name::new(&definition.name)).collect();
            }
            unread.names.extend(&found.names);
            unread.names_in_code.extend(found.names_in_code);
            unread.messages.extend(found.messages.iter().map(|&at| wanted.messages[at].to_owned()));
            unread.failures.extend(found.failure);
            if other.kind == FileKind::Code {
                found
                    .defined
                    .iter()
                    .for_each(|&name| unread.definers.entry(name).or_default().push(unread.modules.len()));
                unread.modules.push(Module { language: other.language(), names: found.names });
            }
        }
        for code in files.iter().flat_map(|file| file.skipped.iter().map(|span| file.slice(span))) {
            let names = Vec::from_iter(words(code).map(|(_, word, _)| Name::new(word)));
            unread.names.extend(&names);
            unread.names_in_code.extend(names);
            let messages = wanted.search.find_overlapping_iter(code);
            unread.messages.extend(messages.map(|it| wanted.messages[it.pattern().as_usize()].to_owned()));
        }
        unread
    }

    /// Whether `name` may be used or defined there.
    pub fn has_name(&self, name: &str) -> bool {
        self.names.contains(&Name::new(name))
    }

    /// Settings do not count here, since they can neither define a function nor be the code that reads a variable.
    pub fn has_name_in_code(&self, name: &str) -> bool {
        self.names_in_code.contains(&Name::new(name))
    }

    /// `words` are the [`fixed_words`] of a message.
    pub fn has_message(&self, words: &str) -> bool {
        self.messages.contains(words)
    }

    /// The modules into which a call of `name` in `language` may lead. A package holds no other kind of file.
    pub fn modules_defining(&self, name: Name, language: Language) -> impl Iterator<Item = usize> {
        let fits =
            move |at: &usize| self.modules[*at].language.map_or(!language.has.folder_packages, |it| it == language);
        self.definers.get(&name).into_iter().flatten().copied().filter(fits)
    }

    pub fn names_in(&self, module: usize) -> impl Iterator<Item = Name> {
        self.modules[module].names.iter().copied()
    }
}

impl<'a> Wanted<'a> {
    fn in_files(files: &'a [File]) -> Self {
        let (mut names, mut messages) = (NameSet::default(), BTreeSet::new());
        for file in files {
            names.extend(file.occurrences.iter().map(|occurrence| occurrence.name));
            names.extend(file.definitions.iter().map(|definition| Name::new(&definition.name)));
            names.extend(file.variables.iter().map(|variable| Name::new(file.slice(variable))));
            messages.extend(file.messages.iter().map(|message| fixed_words(file.slice(message))));
        }
        let messages = Vec::from_iter(messages.into_iter().filter(|words| words.contains(' ')));
        let search = AhoCorasick::new(&messages).expect("an automaton has room for billions of states");
        Self { names, messages, search }
    }

    fn find_in(&self, file: &Unparsed) -> Matches {
        let mut found = Matches::default();
        // A component is called by the name of its file.
        found.defined.extend(paths::file_name(&file.path).split('.').next().map(Name::new));
        let searched = file.each_line(|_, line| {
            found.messages.extend(self.search.find_overlapping_iter(line).map(|it| it.pattern().as_usize()));
            let is_code = LazyCell::new(|| file.is_code(line));
            for (before, word, after) in words(line) {
                // `$PORT` in a string may read `PORT`.
                let spellings = [Some(word), word.strip_prefix('$')].into_iter().flatten();
                for name in spellings.map(Name::new).filter(|name| self.names.contains(name)) {
                    found.names.insert(name);
                    found.names_in_code.extend(is_code.then_some(name));
                    found.defined.extend(may_define(before, after).then_some(name));
                }
            }
        });
        Matches { failure: searched.err().map(|error| format!("{} ({error})", file.path)), ..found }
    }
}

/// Each word, between what stands before and after it.
fn words(line: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + line[end..].find(is_word)?;
        end = line[start..].find(|c| !is_word(c)).map_or(line.len(), |length| start + length);
        Some((&line[..start], &line[start..end], &line[end..]))
    })
}

/// In whatever language, a function's name stands before its parameters or its value. `.name(` is a call.
fn may_define(before: &str, after: &str) -> bool {
    let after = after.trim_start();
    after.starts_with(['=', ':', '<', '[']) || (after.starts_with('(') && !before.ends_with('.'))
}
