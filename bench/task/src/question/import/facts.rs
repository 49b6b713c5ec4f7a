//! A spreadsheet's key such as `save store.go:569`, as facts with their evidence.

use std::path::Path;

use gvg_base::{Place, Result, re};
use gvg_graph::Graph;
use gvg_session::{TaskType, Topic};

use crate::question::check::lack_of_support;
use crate::question::unparsed::Unparsed;
use crate::question::{Asks, Checked, Claim, Draft, Evidence, Fact, Key, Question, has_word};

/// An entry as it was typed: a name or a value, then a file and perhaps a line.
#[derive(Debug)]
pub(super) struct TypedFact {
    claim: Option<String>,
    path: String,
    line: Option<u32>,
}

impl TypedFact {
    /// `None` if the key is bare words. A name apart from its place, as in `save; store.go:569`, is two of those.
    pub fn all(entries: &[String], row: &Place) -> Result<Option<Vec<Self>>> {
        let facts = Vec::from_iter(entries.iter().map(|entry| Self::parse(entry)));
        let Some(word) = facts.iter().position(Option::is_none) else { return Ok(facts.into_iter().collect()) };
        // What has a slash may be the start of a path with a space in it.
        let is_name = |claim: &str| !claim.contains('/');
        if facts.iter().flatten().any(|fact| fact.claim.as_deref().is_some_and(is_name) && fact.line.is_some()) {
            let cause = format!("the key has facts with their places, and `{}` without one", entries[word]);
            return Err(row.problem(cause, "write each entry as in `save store.go:569`"));
        }
        Ok(None)
    }

    fn parse(entry: &str) -> Option<Self> {
        let pattern =
            re!(r"^(?:(.+?)(?:,| at| in)?\s+)??\(?([^\s:]+\.[A-Za-z]\w*|[^\s:]*/[^\s:]+)(?::([0-9]{1,9}))?\)?$");
        let entry = entry.replace('`', "");
        let found = pattern.captures(&entry)?;
        let claim = found.get(1).map(|claim| claim.as_str().trim_end_matches("()").trim_matches('"').to_owned());
        let (path, line) = (found[2].replace('\\', "/"), found.get(3).and_then(|line| line.as_str().parse().ok()));
        let is_fact = line.is_some() || claim.is_some() && gvg_lang::Language::of(&path).is_some();
        is_fact.then(|| Self { claim, path: path.trim_start_matches("./").to_owned(), line })
    }
}

/// The files of a checkout, in which typed facts are looked up.
pub(super) struct Tree<'a> {
    graph: &'a Graph,
    paths: Vec<String>,
}

impl<'a> Tree<'a> {
    pub fn of(graph: &'a Graph) -> Self {
        let others = Unparsed::all(graph).into_iter().map(|file| file.path);
        Self { graph, paths: graph.files().map(|file| file.path().to_owned()).chain(others).collect() }
    }

    pub fn key(&self, typed: &[TypedFact], question: &Question) -> Result<Key> {
        let facts = typed.iter().map(|typed| self.fact(typed, question)).collect::<Result<_>>()?;
        Ok(Key::Facts { facts, checked: Checked::User })
    }

    /// A path may be the end of several files' paths, if only one of them shows the fact.
    fn fact(&self, typed: &TypedFact, question: &Question) -> Result<Fact> {
        let problem = |cause: String, remedy| Err(question.place.problem(cause, remedy));
        let mut files = Vec::from_iter(self.paths.iter().filter(|path| Path::new(path).ends_with(&typed.path)));
        if files.contains(&&typed.path) {
            files = vec![&typed.path];
        }
        let (found, lacks): (Vec<_>, Vec<_>) =
            files.iter().map(|path| self.in_file(path, typed, question)).partition(std::result::Result::is_ok);
        let found = Vec::from_iter(found.into_iter().flatten());
        match (&found[..], lacks.into_iter().find_map(std::result::Result::err)) {
            ([fact], _) => Ok(fact.clone()),
            ([], Some(lack)) => problem(lack, "correct the key; its lines must be those of the pinned commit"),
            ([], None) => {
                let cause = format!("`{}` has no file {}", question.repo.name, typed.path);
                problem(cause, "correct the path, or name another repository with --repo")
            }
            ([a, b, ..], _) => {
                let cause = format!("{} may be {} or {}", typed.path, a.evidence.path, b.evidence.path);
                problem(cause, "write the path from the repository's top")
            }
        }
    }

    /// Fails with what the file lacks.
    fn in_file(&self, path: &str, typed: &TypedFact, question: &Question) -> std::result::Result<Fact, String> {
        let text = gvg_base::text::read(&self.graph.root().join(path)).map_err(|error| format!("{path}: {error}"))?;
        let claim = typed.claim.clone().map(match question.question_type {
            TaskType::Config => Claim::Value,
            _ => Claim::Symbol,
        });
        let line = typed.line.or_else(|| self.line_of(claim.as_ref()?, path, &text));
        let line =
            line.ok_or_else(|| format!("{path} does not hold {}", typed.claim.as_deref().unwrap_or_default()))?;
        let evidence = Evidence::in_file(path, line, &text).ok_or_else(|| format!("{path} has no line {line}"))?;
        let fact = Fact { claim, ..Fact::place(if typed.line.is_some() { Asks::Line } else { Asks::File }, evidence) };
        match lack_of_support(question, &fact, self.graph) {
            Some(lack) => Err(format!("{} {lack}", fact.evidence.place())),
            None => Ok(fact),
        }
    }

    /// Where the file defines `claim`, or else first names it.
    fn line_of(&self, claim: &Claim, path: &str, text: &str) -> Option<u32> {
        let symbol = crate::question::Symbol::parse(claim.text());
        let word = if matches!(claim, Claim::Symbol(_)) { symbol.name() } else { claim.text() };
        let defined = self.graph.named(word).find(|symbol| symbol.file().path() == path).map(|symbol| symbol.line());
        defined.or_else(|| (1..).zip(text.lines()).find(|(_, line)| has_word(line, word)).map(|(number, _)| number))
    }
}

impl Draft {
    pub(super) fn as_question(&self, repo: &gvg_sandbox::Repo, place: &Place) -> Question {
        let Self { id, question_type, subject, from, depth, prompt, key } = self.clone();
        let topic = subject.map(|subject| Topic { question_type, subject, from, depth });
        Question {
            id,
            repo: repo.clone(),
            question_type,
            prompt,
            topic,
            key,
            accept: Vec::new(),
            drawn: None,
            place: place.clone(),
        }
    }
}
