//! Who calls a function: search for its name, keep the calls that mean it, and name what encloses each.

use std::collections::BTreeSet;

use futures::future::join_all;
use futures::stream::{self, BoxStream, FuturesUnordered};
use futures::{FutureExt, StreamExt};
use gvg_lang::lines::{Function, Visibility};
use gvg_lang::{any_language, paths};

use super::locate::definitions;
use super::resolve::fits;
use super::scopes::Scopes;
use super::{GrepPage, Search};
use crate::grep::{Grep, Output, Within, literal};
use crate::source::{
    Call, Definition, Kind, Language, Line, calls, is_compound, is_distinctive, is_ignored, likeness, module_name, re,
};
use crate::subject::Subject;

/// A first page this long shows whether a name is common.
const FIRST_PAGE: u32 = 40;
/// With so many definitions on the first page, most matches will be about the others.
const RIVALS: usize = 3;
/// With so many, telling each call apart costs more than narrowing the search.
const CROWD: usize = 8;

pub(super) struct Caller {
    pub call: Line,
    pub scopes: Scopes,
}

impl Search<'_> {
    pub async fn answer_callers(&self, subject: Subject<'_>, levels: u32) -> Vec<String> {
        let mut frontier = self.locate_among_mentions(subject).await;
        if frontier.is_empty() {
            return self.callers_of_a_library(subject).await;
        }
        let (mut items, mut known) = (Vec::new(), BTreeSet::from_iter(frontier.clone()));
        for _ in 0..levels {
            let searches = Vec::from_iter(frontier.iter().map(|target| self.callers(target).collect::<Vec<_>>()));
            let mut callers = Vec::from_iter(join_all(searches).await.into_iter().flatten());
            callers.sort_by(|a, b| a.call.cmp(&b.call));
            frontier.clear();
            for caller in callers {
                items.push(format!("{} {}", caller.scopes.name(), caller.call.place()));
                frontier.extend(caller.functions().filter(|function| known.insert((*function).clone())).cloned());
            }
        }
        items
    }

    /// For a name that is not too common, one search shows both the definition and the calls.
    pub(super) async fn locate_among_mentions(&self, subject: Subject<'_>) -> Vec<Definition> {
        if (subject.path.is_none() && subject.owner.is_none()) || is_compound(subject.name) {
            let language = self.language_of(subject);
            let within = language.map_or(Within::Source, Within::Language);
            let found = self.grep(self.mentions_of(subject.name, language, within)).await;
            if found.rest.is_none() || definitions(subject.name, &found.lines).len() < RIVALS {
                let (mut meant, ()) =
                    futures::join!(self.meant(subject, &found.lines), self.look_ahead(subject, &found));
                if found.rest.is_some() && meant.is_empty() {
                    meant = self.locate(subject).await;
                }
                if !meant.is_empty() {
                    self.notes().mentions.insert(subject.name.into(), found);
                    return meant;
                }
            }
        }
        self.locate(subject).await
    }

    /// While it is still open which of several methods the subject is, reads what a few calls will need anyway.
    async fn look_ahead(&self, subject: Subject<'_>, found: &GrepPage) {
        let (rivals, calls) = (definitions(subject.name, &found.lines), calls_of(subject.name, &found.lines));
        if subject.owner.is_some() && rivals.len() > 1 && calls.len() <= CROWD && !self.queue.has_labels {
            let looks =
                calls.iter().map(|call| async { futures::join!(self.resolve(call, &rivals), self.scopes(&call.line)) });
            join_all(Vec::from_iter(looks)).await;
        }
    }

    /// Calls of something that the project does not define can be told only by their name.
    async fn callers_of_a_library(&self, subject: Subject<'_>) -> Vec<String> {
        let lines = self.grep_all(self.mentions_of(subject.name, None, Within::Source)).await.outside_tests();
        let is_meant = |call: &Call| {
            subject.owner.is_none_or(|owner| call.receiver.names().last().is_some_and(|last| last == owner))
        };
        let sites = calls_of(subject.name, &lines).into_iter().filter(is_meant).map(|call| self.caller(call.line));
        let callers = join_all(sites).await.into_iter().flatten();
        callers.map(|caller| format!("{} {}", caller.scopes.name(), caller.call.place())).collect()
    }

    /// In the order in which they become known.
    pub(super) fn callers<'s>(&'s self, target: &'s Definition) -> BoxStream<'s, Caller> {
        let searches = async move {
            let mut lines = self.mentions(target).await;
            lines.retain(|line| line.text.contains(target.name()));
            let mut rivals = definitions(target.name(), &lines);
            // A label has given only its name and place.
            let target = rivals.iter().find(|seen| *seen == target).unwrap_or(target).clone();
            rivals.retain(|rival| *rival != target && !is_ignored(rival.path()));
            rivals.push(target.clone());
            let searches = FuturesUnordered::new();
            for call in calls_of(target.name(), &lines) {
                let named = self.caller_if_meant(call, target.clone(), rivals.clone());
                searches.push(named.map(Vec::from_iter).boxed());
            }
            let renamed = async move {
                let calls = self.renamed_calls(&target, &lines).await;
                Vec::from_iter(join_all(calls.into_iter().map(|line| self.caller(line))).await.into_iter().flatten())
            };
            searches.push(renamed.boxed());
            searches
        };
        searches.flatten_stream().flat_map(stream::iter).boxed()
    }

    async fn caller_if_meant(&self, call: Call, target: Definition, rivals: Vec<Definition>) -> Option<Caller> {
        let (is_meant, caller) = (self.may_mean(&call, &target, &rivals), self.caller(call.line.clone()));
        // With few rivals the call may well be meant, so its caller is sought in the same turn.
        match rivals.len() {
            count if count < RIVALS && fits(&call, &target) => {
                Some(futures::join!(is_meant, caller)).filter(|both| both.0)?.1
            }
            _ if is_meant.await => caller.await,
            _ => None,
        }
    }

    /// A call through an interface may reach any of its implementations.
    pub async fn may_mean(&self, call: &Call, target: &Definition, candidates: &[Definition]) -> bool {
        let meant = self.resolve(call, candidates).await;
        if call.language.has.only_methods && !meant.contains(target) {
            return join_all(meant.iter().map(|found| self.implements(target, found))).await.contains(&true);
        }
        meant.iter().any(|found| found == target || (found.lacks_body() && target.is_inner()))
    }

    /// Nothing if the line turns out to be in a test, or to declare a method.
    async fn caller(&self, call: Line) -> Option<Caller> {
        let scopes = self.scopes(&call).await;
        let is_declaration = scopes.0.last().is_some_and(|scope| match scope.header.kind {
            Kind::Type => scope.language.has.detached_methods,
            kind => kind == Kind::MethodOrCall && scope.line == call,
        });
        (!scopes.is_test() && !is_declaration).then_some(Caller { call, scopes })
    }

    /// The first page of the search for a function's callers.
    pub(super) async fn first_mentions(&self, target: &Definition) -> GrepPage {
        let known = self.notes().mentions.get(target.name()).cloned();
        if let Some(page) = known {
            let mentions = page.lines.iter().filter(|line| line.text.contains(target.name()));
            mentions.for_each(|line| self.queue.consult(&line.path, &(line.number..=line.number)));
            return page;
        }
        self.grep(self.mentions_of(target.name(), Some(target.language), self.reach(target))).await
    }

    async fn mentions(&self, target: &Definition) -> Vec<Line> {
        let found = self.first_mentions(target).await;
        let rivals = definitions(target.name(), &found.lines).len();
        let is_told_apart = found.rest.is_none() && (rivals < CROWD || self.queue.has_labels);
        if is_told_apart || rivals < RIVALS {
            return self.to_the_end(found).await.lines;
        }
        // A common name. Only files that name its type or its module are likely to mean this one.
        let scopes = self.outer_scopes(&target.line).await;
        let is_declared = scopes.0.last().is_some_and(Definition::lacks_body);
        if is_declared || scopes.0.first().is_some_and(|outer| re!(r"\b(trait|interface)\b").is_match(&outer.line.text))
        {
            // The others then implement this one, and their calls may well be its own.
            return self.to_the_end(found).await.lines;
        }
        let (pattern_of_users, home) = match scopes.owner() {
            Some(owner) => ("NAME", owner),
            None => (target.language.lines.module_use_pattern, module_name(target.path())),
        };
        let users = Grep::new(pattern_of_users, home, Within::Language(target.language)).output(Output::Files);
        let mut users = BTreeSet::from_iter(self.grep(users).await.files);
        users.insert(target.path().into());
        let home = Within::home(target.path(), target.language);
        if found.rest.is_none() {
            let is_user = |path: &String| users.contains(path) || Within::home(path, target.language) == home;
            return found.lines.into_iter().filter(|line| is_user(&line.path)).collect();
        }
        let search = |within| self.grep_all(self.mentions_of(target.name(), Some(target.language), within));
        let (far, near) = futures::join!(search(Within::Files(users)), search(home));
        BTreeSet::from_iter(far.lines.into_iter().chain(near.lines)).into_iter().collect()
    }

    /// A search for the calls of `name`. A name that may be common gets a short first page, of the matches alone.
    fn mentions_of(&self, name: &str, language: Option<Language>, within: Within) -> Grep {
        let is_risky = !is_compound(name) && !matches!(within, Within::Files(_));
        let pattern = match (language.map(|language| language.lines), name.starts_with(char::is_uppercase)) {
            (Some(rules), true) => rules.capitalised_mention_pattern.unwrap_or(rules.mention_pattern),
            (Some(rules), false) => rules.mention_pattern,
            (None, true) => any_language::CAPITALISED_MENTION,
            (None, false) => any_language::MENTION,
        };
        let grep = Grep::new(pattern, name, within);
        if is_risky { grep.limit(FIRST_PAGE) } else { self.with_headers(grep) }
    }

    /// Where a function can be called from.
    fn reach(&self, target: &Definition) -> Within {
        let (path, language, text) = (target.path(), target.language, target.line.text.trim_start());
        let is_local = target.is_local || (language.has.function_values && target.is_inner());
        // A search of everything serves several names at once. A label does not say whether a function is private.
        match text {
            _ if is_distinctive(target.name()) && !is_local => return Within::Language(language),
            "" if target.is_local => return Within::file(path),
            "" if !language.has.capitalised_exports => return Within::Language(language),
            _ => {}
        }
        let outer_impl = &|| {
            let outer = self.known_scopes(&target.line).0.into_iter().next();
            outer.filter(|outer| outer.header.kind == Kind::Impl).map(|outer| outer.line.text)
        };
        let function = Function { path, name: target.name(), text, is_inner: target.is_inner(), outer_impl };
        let glob = match (language.lines.visibility)(function) {
            Visibility::Public => return Within::Language(language),
            Visibility::Home => return Within::home(path, language),
            Visibility::Folder(folder) => format!("{}/**/*", literal(folder)),
            Visibility::Module(stem) => format!("{}{{,/**/*}}", literal(stem)),
            Visibility::Parts(stem) => format!("{}{{,.*}}", literal(stem)),
        };
        Within::Module(glob.trim_start_matches('/').into(), language)
    }

    /// The calls of `target` under the other names that imports give it.
    async fn renamed_calls(&self, target: &Definition, mentions: &[Line]) -> Vec<Line> {
        let mut aliases: Vec<(Line, String)> = Vec::new();
        for line in mentions.iter().filter(|line| !is_ignored(&line.path) && !target.is_inner()) {
            let code = line.code();
            let renamings = re!(r"(?:^\s*|[{,:] ?|import )(\w+) as (\w+) ?(?:[,;})]|$)").captures_iter(&code);
            let own = renamings.filter(|found| &found[1] == target.name() && found[1] != found[2]);
            aliases.extend(own.map(|found| (line.clone(), found[2].to_owned())));
        }
        let is_default = |line: &Line| line.path == target.path() && line.text.starts_with("export default");
        if mentions.iter().any(is_default) && !["page", "layout"].contains(&module_name(target.path())) {
            let grep = Grep::new(
                r#"^import \w+[^'"]*['"][^'"]*/NAME['"]"#,
                module_name(target.path()),
                Within::Language(target.language),
            );
            for line in self.grep(grep.output(Output::Passages)).await.outside_tests() {
                let local = re!(r"^import (\w+)(,| from)").captures(&line.text).map(|found| found[1].to_owned());
                let local = local.filter(|local| local != target.name());
                aliases.extend(local.map(|local| (line, local)));
            }
        }
        let searches = aliases.iter().map(|(line, alias)| async move {
            let import = self.import_of(line, alias).await;
            let above = self.seen(&line.path, 1..=line.number);
            let statement = above.iter().rev().find(|line| re!(r"\b(use|import|export) ").is_match(&line.text));
            let is_passed_on = statement.is_some_and(|start| re!(r"^\s*(export|pub)\b").is_match(&start.text))
                || paths::ends_with_any(&line.path, target.language.files.reexporting);
            let within = if is_passed_on { Within::Language(target.language) } else { Within::file(&line.path) };
            let found = self.grep_all(Grep::new(r"\bNAME\b", alias, within)).await;
            let fit = |path: &str| likeness(target.language, &import.as_ref()?.module, &line.path, path);
            let rivals = definitions(target.name(), mentions);
            let is_another = rivals.iter().any(|rival| !rival.is_inner() && fit(rival.path()) > fit(target.path()));
            if is_another || (import.is_some() && fit(target.path()).is_none()) {
                return Vec::new();
            }
            let calls = calls_of(alias, &found.lines).into_iter().map(|call| call.line);
            calls.filter(|call| is_passed_on || call.path == line.path).collect()
        });
        join_all(searches).await.concat()
    }
}

impl Caller {
    /// The functions whose own callers come next. A local function also runs as part of the one that it lives in.
    pub fn functions(&self) -> impl Iterator<Item = &Definition> {
        let both = self.scopes.function().into_iter().chain(self.scopes.outer_function());
        both.filter(|function| function.header.kind != Kind::Value || function.language.has.function_values)
    }
}

/// The calls of `name` on `lines`, outside tests.
pub(super) fn calls_of(name: &str, lines: &[Line]) -> Vec<Call> {
    let lines = lines.iter().filter(|line| !is_ignored(&line.path));
    lines.flat_map(|line| calls(std::slice::from_ref(line))).filter(|call| call.name == name).collect()
}
