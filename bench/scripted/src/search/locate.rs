//! Finds where a subject is defined.

use std::collections::BTreeSet;

use futures::future::join_all;
use gvg_lang::any_language;
use serde_json::json;

use super::Search;
use crate::grep::{Grep, Output, REST_OF_METHOD, Within};
use crate::source::{Definition, Header, Kind, Language, Line, is_distinctive, is_ignored, module_name};
use crate::subject::Subject;

/// A name that is given a value, or in Go's `type (` and `const (` groups a type.
const ASSIGNMENT: &str = r"^\s*NAME( +(struct|interface)\b|(: .*| +\S+)? += )";

impl Search<'_> {
    pub async fn answer_definition(&self, subject: Subject<'_>) -> Vec<String> {
        let found = self.locate(subject).await;
        found.iter().map(Definition::described).collect()
    }

    /// Every definition that `subject` can mean.
    pub async fn locate(&self, subject: Subject<'_>) -> Vec<Definition> {
        self.locate_showing(subject, Output::Lines).await
    }

    /// The same, with a call that shows their bodies too.
    pub(super) async fn locate_with_body(&self, subject: Subject<'_>) -> Vec<Definition> {
        let mut viewed = self.view_symbol(json!({ "symbol": subject.to_string() })).await;
        if viewed.iter().any(|found| subject.path == Some(found.path())) {
            viewed.retain(|found| subject.path == Some(found.path()));
        }
        match self.language_of(subject) {
            _ if !viewed.is_empty() => viewed,
            Some(language) if language.has.detached_methods => self.locate_showing(subject, Output::Function).await,
            _ if subject.owner.is_some() => self.locate_showing(subject, Output::Method).await,
            _ => self.locate_showing(subject, Output::Function).await,
        }
    }

    pub(super) fn language_of(&self, subject: Subject<'_>) -> Option<Language> {
        subject.path.map_or(self.queue.language, Language::of)
    }

    /// Tries the repository's commonest language first.
    async fn locate_showing(&self, subject: Subject<'_>, output: Output) -> Vec<Definition> {
        let first = self.language_of(subject).or(self.queue.commonest).filter(|it| it.has.only_methods);
        let mut found = Vec::new();
        if let Some(language) = first {
            found = self.locate_in_class(subject, language, output).await;
        }
        if found.is_empty() {
            found = self.locate_by_keyword(subject, output).await;
        }
        for language in Language::all().filter(|it| it.has.only_methods && first != Some(*it)) {
            if found.is_empty() && subject.path.is_none() {
                found = self.locate_in_class(subject, language, output).await;
            }
        }
        found
    }

    async fn locate_by_keyword(&self, subject: Subject<'_>, output: Output) -> Vec<Definition> {
        let language = self.language_of(subject);
        let within = |all| subject.path.map_or(all, |path| Within::Ending(path.trim_start_matches("./").into()));
        let grep = |pattern, all| Grep::new(pattern, subject.name, within(all));
        let first = match (subject.owner, language) {
            (Some(owner), Some(language)) if language.has.detached_methods => {
                let method = format!(r"{}\b.*\) {}", regex::escape(owner), regex::escape(subject.name));
                Some(Grep::of_regex(r"^func \(.*\bNAME\b", method, within(self.main_source())))
            }
            // A common name is sought in its type.
            (Some(_), _) if subject.path.is_none() && !is_distinctive(subject.name) => None,
            (Some(_), Some(language)) => Some(grep(language.lines.method_pattern, self.main_source())),
            (None, Some(language)) if output != Output::Lines => {
                Some(grep(language.lines.function_pattern, self.main_source()))
            }
            _ => Some(grep(any_language::DEFINITION, self.main_source())),
        };
        let search = async |grep| self.meant(subject, &self.grep_all(grep).await.lines).await;
        let mut found = if let Some(first) = first { search(first.output(output)).await } else { Vec::new() };
        self.notes().whole.extend(found.iter().filter(|_| output == Output::Function).cloned());
        if let Some(owner) = subject.owner.filter(|_| found.is_empty() && subject.path.is_none()) {
            found = self.locate_member(owner, subject, output).await;
        }
        for pattern in [any_language::DEFINITION, any_language::METHOD] {
            if found.is_empty() {
                found = search(grep(pattern, Within::Source)).await;
            }
        }
        if !found.is_empty() {
            return found;
        }
        let lines = self.grep_all(grep(ASSIGNMENT, Within::Source)).await.outside_tests();
        let header = Header { name: subject.name.into(), kind: Kind::Value, owner: None, object: None };
        let value =
            |line: Line| Some(Definition { language: line.language()?, line, header: header.clone(), is_local: false });
        lines.into_iter().filter_map(value).collect()
    }

    /// A method's name may be defined all over a large repository, but its type seldom is.
    async fn locate_member(&self, owner: &str, subject: Subject<'_>, output: Output) -> Vec<Definition> {
        let mut grep = Grep::new(any_language::TYPE, owner, self.main_source());
        if output == Output::Method {
            // If the method is among the first of its type, this shows it too.
            let (owner, name) = (regex::escape(owner), regex::escape(subject.name));
            let member = format!(r"{owner}\b(.*\n(\B.*\n){{0,80}}? {{2,4}}(\S+ )*{name}[(<]{REST_OF_METHOD})?");
            grep =
                Grep::of_regex(r"(?-sR)^(.*class|impl.*|.*trait) NAME", member, grep.within).output(Output::Passages);
        }
        let lines = self.grep(grep).await.outside_tests();
        let mut members = definitions(subject.name, &lines);
        members.retain(|member| self.known_scopes(&member.line).owner() == Some(owner));
        if !members.is_empty() {
            return members;
        }
        let types = lines.iter().filter_map(Definition::on).filter(|found| found.name() == owner);
        let searches = types.map(|found| async move {
            let grep = Grep::new(
                found.language.lines.method_pattern,
                subject.name,
                Within::home(found.path(), found.language),
            );
            self.grep_all(grep).await.lines
        });
        let lines = Vec::from_iter(BTreeSet::from_iter(join_all(searches).await.concat()));
        match &definitions(subject.name, &lines)[..] {
            [only] if only.header.kind == Kind::Method && !only.language.has.detached_methods => vec![only.clone()],
            _ => self.meant(subject, &lines).await,
        }
    }

    /// The definitions among `lines` that `subject` can mean.
    pub(super) async fn meant(&self, subject: Subject<'_>, lines: &[Line]) -> Vec<Definition> {
        let mut found = definitions(subject.name, lines);
        found.retain(|found| subject.may_be_in(found.path()) && (subject.path.is_some() || !is_ignored(found.path())));
        if found.iter().any(|found| subject.path == Some(found.path())) {
            found.retain(|found| subject.path == Some(found.path()));
        }
        if found.first().is_some_and(|first| first.language.has.only_methods) {
            return self.meant_in_class(subject, found).await;
        }
        // The only method of that name is taken for the owner's, unless its line names another type.
        let may_be_owned = |found: &Definition, owner: &str| match &found.header.owner {
            Some(own) => own == owner,
            None => found.is_inner() && !found.language.has.detached_methods,
        };
        let is_clear = matches!(&found[..], [only] if only.header.kind != Kind::MethodOrCall)
            && subject.owner.is_none_or(|owner| may_be_owned(&found[0], owner));
        if is_clear {
            return found;
        }
        let around = join_all(found.iter().map(|definition| self.outer_scopes(&definition.line))).await;
        let fitting = found.into_iter().zip(around).filter(|(definition, scopes)| {
            let names = || scopes.0.iter().map(Definition::name).chain(scopes.owner());
            let is_owned = |owner| names().any(|name| name == owner) || module_name(definition.path()) == owner;
            scopes.0.last() == Some(definition) && !scopes.is_test() && subject.owner.is_none_or(is_owned)
        });
        fitting.map(|(definition, _)| definition).collect()
    }
}

/// The definitions of `name` among `lines`.
pub(super) fn definitions(name: &str, lines: &[Line]) -> Vec<Definition> {
    let all = lines.iter().filter(|line| line.text.contains(name)).filter_map(Definition::on);
    all.filter(|found| found.name() == name && !matches!(found.header.kind, Kind::Impl | Kind::Module))
        .filter(|found| found.header.kind != Kind::MethodOrCall || found.line.indent() <= 4)
        .collect()
}
