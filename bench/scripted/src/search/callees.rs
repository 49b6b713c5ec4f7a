//! What a function calls: read its body, and look each called name up in the scope of its call.

use std::collections::BTreeSet;

use futures::future::join_all;

use super::Search;
use super::classes::may_be_abstract;
use super::labels::Meaning;
use super::locate::definitions;
use super::resolve::{CallScope, fit};
use crate::grep::{Grep, Within, literal};
use crate::source::{
    Call, Definition, Import, Kind, Language, Line, Receiver, calls, is_compound, is_distinctive, is_ignored,
    module_name, re,
};
use crate::subject::Subject;

/// With more definitions than this, a name is looked up in a narrower place.
const MOST_CANDIDATES: u32 = 10;
/// A type's name is looked up in at most so many files.
const MOST_HOMES: usize = 4;

/// What can be called by its bare name from another file: it stands at the left margin, or is passed on under the name.
const IMPORTABLE: &str = r"(^(\w.* )?(def|class|fn|function\*?|const)| as) NAME\b";

/// What a search for the definitions of a name showed.
pub(crate) struct Candidates {
    pub definitions: Vec<Definition>,
    /// A line that passes something else on under this name.
    renaming: Option<Line>,
    pub is_complete: bool,
}

impl Search<'_> {
    pub async fn answer_callees(&self, subject: Subject<'_>) -> Vec<String> {
        let functions = self.locate_with_body(subject).await;
        let found = join_all(functions.iter().map(|function| self.callees(function))).await;
        found.iter().flatten().filter_map(|targets| describe(targets)).collect()
    }

    /// For each call in `function`, the project's definitions that it may mean.
    pub(super) async fn callees(&self, function: &Definition) -> Vec<Vec<Definition>> {
        let (told, open) = self.calls_in(function).await;
        let found = join_all(open.iter().map(|call| self.targets(call))).await;
        told.into_iter().map(|callee| Vec::from_iter(callee.definition)).chain(found).collect()
    }

    /// The same, with the implementations of the abstract methods among them where types say what they implement.
    pub(super) async fn next_steps(&self, function: &Definition) -> Vec<Definition> {
        let mut steps = self.callees(function).await.concat();
        if function.language.has.only_methods {
            let told = self.calls_in(function).await.0;
            let is_final =
                |it: &Definition| told.iter().any(|own| own.definition.as_ref() == Some(it) && !own.has_overrides);
            let open = steps.iter().filter(|step| may_be_abstract(step) && !is_final(step));
            let implementations = join_all(Vec::from_iter(open.map(|step| self.implementations(step)))).await;
            steps.extend(implementations.concat());
        }
        steps
    }

    /// Whether the body of `function` calls `goal`.
    pub(super) async fn calls(&self, function: &Definition, goal: &Definition) -> bool {
        let (told, open) = self.calls_in(function).await;
        let may_run =
            |it: &Meaning| it.definition.as_ref() == Some(goal) || (it.has_overrides && it.name == goal.name());
        if told.iter().any(may_run) {
            return true;
        }
        let named = Vec::from_iter(open.iter().filter(|call| call.name == goal.name()));
        let checks = named.into_iter().map(|call| async move {
            // A common name may be anyone's, unless the call shows whose it is.
            let is_shown = match call.receiver.names().last() {
                Some(last) => call.is_on_self() || last == module_name(goal.path()),
                None => call.receiver == Receiver::None && call.line.path == goal.path(),
            };
            let is_common = !is_compound(&call.name) && !is_shown;
            let rivals = if is_common { self.targets(call).await } else { self.known_namesakes(goal, call) };
            self.may_mean(call, goal, &rivals).await
        });
        join_all(checks).await.contains(&true)
    }

    /// `goal`, and the other definitions of its name that a search or the file of `call` has shown.
    fn known_namesakes(&self, goal: &Definition, call: &Call) -> Vec<Definition> {
        let mut lines = self.seen(&call.line.path, 1..=u32::MAX);
        lines.extend(self.notes().mentions.get(goal.name()).into_iter().flat_map(|page| page.lines.clone()));
        let all: BTreeSet<Definition> = definitions(goal.name(), &lines).into_iter().chain([goal.clone()]).collect();
        Vec::from_iter(all)
    }

    /// The callees that `view` has named, and the calls that are still to be looked up.
    async fn calls_in(&self, function: &Definition) -> (Vec<Meaning>, Vec<Call>) {
        let (told, all) = match self.viewed(function).await {
            Some(mut it) => {
                it.callees.retain(|callee| !(function.language.has.only_methods && callee.is_constructor()));
                (it.callees, calls(&it.body).into_iter().filter(|call| it.unresolved.contains(&call.name)).collect())
            }
            None => (Vec::new(), calls(&self.body(function).await)),
        };
        let mut open: Vec<Call> = Vec::new();
        for call in all {
            if !open.iter().any(|other| {
                (&other.name, &other.receiver, other.arguments) == (&call.name, &call.receiver, call.arguments)
            }) {
                open.push(call);
            }
        }
        (told, open)
    }

    /// Where the project defines what `call` calls. The name and its import are looked up in one turn.
    pub async fn targets(&self, call: &Call) -> Vec<Definition> {
        if call.language.has.only_methods {
            return self.targets_in_classes(call).await;
        }
        let (language, root) = (call.language, call.receiver.names().first().map_or("", String::as_str));
        let is_on_object = matches!(call.receiver, Receiver::Dotted(_) | Receiver::Expression(_)) && !call.is_on_self();
        let is_standard = root.starts_with(char::is_uppercase) || root == "console" || language.has.folder_packages;
        if (is_standard && language.lines.is_standard_module(root))
            || (language.has.variant_calls && call.name.starts_with(char::is_uppercase))
        {
            return Vec::new();
        }
        if let Some(method) = self.method_of_visible_type(call).await {
            return vec![method];
        } else if is_on_object && language.lines.is_standard_method(&call.name) {
            return Vec::new();
        }
        let is_private = language.has.capitalised_exports
            && (call.receiver == Receiver::None || !call.name.starts_with(char::is_uppercase));
        let (here, anywhere) = (Within::home(&call.line.path, language), Within::Language(language));
        let first = if is_private || call.is_on_self() { here.clone() } else { anywhere.clone() };
        // Only a bare name may be an import's name for something else.
        let call_scope =
            async { if call.receiver == Receiver::None { Some(self.call_scope(call, false).await) } else { None } };
        let (mut found, call_scope) = futures::join!(self.candidates(call, first), call_scope);
        match (&call_scope, &found.definitions[..]) {
            (Some(CallScope::Module { module, .. }), _) if language.lines.is_standard_module(module) => {
                return Vec::new();
            }
            (Some(CallScope::Module { module, name }), _) if *name != call.name => {
                return self.renamed_target(call, module, name).await;
            }
            (_, [own]) if call.is_on_self() && own.line != call.line => return found.definitions,
            (_, []) if call.is_on_self() => found = self.candidates(call, anywhere).await,
            (Some(CallScope::Local), _) if !is_private => {
                let seen = self.seen(&call.line.path, 1..=u32::MAX);
                found.definitions.extend(definitions(&call.name, &seen).into_iter().filter(Definition::is_inner));
                let is_at_hand = found.definitions.iter().any(|it| it.path() == call.line.path);
                if !is_at_hand && !is_variable(&call.name, &seen) && language.has.function_values {
                    found = self.candidates(call, here).await;
                }
            }
            _ => {}
        }
        if let Some(line) = found.renaming.filter(|_| found.definitions.is_empty())
            && let Some(Import { module, name: Some(name), .. }) = self.import_of(&line, &call.name).await
        {
            return self.renamed_target(&Call { line, ..call.clone() }, &module, &name).await;
        }
        if !found.is_complete {
            let Some(places) = self.narrower_places(call).await else { return Vec::new() };
            let near = join_all(places.into_iter().map(|place| self.candidates(call, place))).await;
            let near = Vec::from_iter(near.into_iter().flat_map(|near| near.definitions));
            if !near.is_empty() {
                found.definitions = near;
            }
        }
        self.confirmed(self.resolve(call, &found.definitions).await).await
    }

    /// A common name is sought with the type that the lines above declare: on a method's first line if that names the
    /// type, and otherwise, for a name of the standard library, in the files that are called after the type.
    async fn method_of_visible_type(&self, call: &Call) -> Option<Definition> {
        let ([variable], language) = (call.receiver.names(), call.language) else { return None };
        let owner = self.visible_types(&call.line, variable)?.into_iter().next()?;
        let mut found = Vec::new();
        if language.has.detached_methods && !is_distinctive(&call.name) {
            let method = format!(r"{owner}\) {}", call.name);
            let grep = Grep::of_regex(r"^func \(.*\bNAME\(", method, Within::Language(language));
            found = definitions(&call.name, &self.grep(grep).await.outside_tests());
            found.retain(|method| method.header.owner.as_ref() == Some(&owner));
        } else if language.lines.is_standard_method(&call.name) && !language.lines.is_standard_module(&owner) {
            let word = re!("^[A-Z]+[a-z]*").find(&owner)?.as_str().to_lowercase();
            found = self.candidates(call, Within::Module(format!("**/{word}*"), language)).await.definitions;
        }
        self.resolve(call, &found).await.into_iter().next()
    }

    /// Where to look for a name that is defined all over. Nothing if the call is on a library's type.
    async fn narrower_places(&self, call: &Call) -> Option<Vec<Within>> {
        let language = call.language;
        Some(match self.call_scope(call, true).await {
            CallScope::Local => vec![Within::home(&call.line.path, language)],
            CallScope::Module { module, .. } => vec![in_module(&module, language)],
            CallScope::Object(types) if types.is_empty() => Vec::new(),
            CallScope::Object(types) => {
                let files = Some(self.files_of_types(&types, language).await).filter(|files| !files.is_empty())?;
                files.iter().take(MOST_HOMES).map(|file| Within::home(file, language)).collect()
            }
        })
    }

    /// What an import under another name stands for.
    async fn renamed_target(&self, call: &Call, module: &str, name: &str) -> Vec<Definition> {
        let mut found = Vec::new();
        if name == "default" {
            let exports = Grep::new("^export default", "", in_module(module, call.language)).limit(MOST_CANDIDATES);
            found.extend(self.grep(exports).await.lines.iter().filter_map(Definition::on));
        }
        if found.is_empty() {
            let original = Call {
                name: if name == "default" { &call.name } else { name }.into(),
                receiver: Receiver::None,
                ..call.clone()
            };
            found = self.candidates(&original, Within::Language(call.language)).await.definitions;
        }
        let fitting = found.into_iter().filter(|found| !found.is_inner() && fit(call, module, found).is_some());
        fitting.max_by_key(|found| fit(call, module, found)).into_iter().collect()
    }

    /// The definitions in `place` of the name that `call` calls.
    pub async fn candidates(&self, call: &Call, place: Within) -> Candidates {
        let (rules, is_wide) = (call.language.lines, matches!(place, Within::Language(_)));
        let pattern = match call.receiver {
            Receiver::None if call.language.has.detached_methods || call.language.has.only_methods => {
                rules.method_pattern
            }
            Receiver::None if is_wide => IMPORTABLE,
            Receiver::None => rules.function_pattern,
            _ => rules.method_pattern,
        };
        let is_risky = is_wide && pattern != IMPORTABLE && !is_distinctive(&call.name);
        let only = if let Within::Files(files) = &place { Some(files.clone()) } else { None };
        let grep = Grep::new(pattern, &call.name, place);
        let found = if is_risky { self.grep(grep.limit(MOST_CANDIDATES)).await } else { self.grep_all(grep).await };
        let mut lines = found.lines;
        lines.retain(|line| only.as_ref().map_or_else(|| !is_ignored(&line.path), |files| files.contains(&line.path)));
        let renaming = lines.iter().find(|line| line.code().contains(&format!(" as {}", call.name))).cloned();
        Candidates { definitions: definitions(&call.name, &lines), renaming, is_complete: found.rest.is_none() }
    }

    /// Drops the lines that looked like a method but turn out to be a call.
    async fn confirmed(&self, found: Vec<Definition>) -> Vec<Definition> {
        let checks = found.into_iter().map(|found| async move {
            let is_sure = found.header.kind != Kind::MethodOrCall || found.language.has.detached_methods;
            (is_sure || self.outer_scopes(&found.line).await.0.last() == Some(&found)).then_some(found)
        });
        join_all(checks).await.into_iter().flatten().collect()
    }
}

/// Whether `lines` have `name` other than as a call, as they do for a parameter.
fn is_variable(name: &str, lines: &[Line]) -> bool {
    let follows = |line: &Line| line.code().split(name).skip(1).any(|rest| rest.starts_with([',', ':', ']', ' ', ')']));
    lines.iter().any(follows)
}

/// One line of an answer for a call's targets. Where several are as likely, it says so.
pub(crate) fn describe(targets: &[Definition]) -> Option<String> {
    let doubt = if targets.len() > 1 { " (or another of that name)" } else { "" };
    targets.first().map(|first| format!("{}{doubt}", first.described()))
}

/// The files that a module's name suggests.
fn in_module(module: &str, language: Language) -> Within {
    let module = literal(module);
    let mut parts = module.rsplit(language.lines.module_separators).filter(|part| !part.trim_matches('.').is_empty());
    let stem = match (parts.next(), parts.next()) {
        (Some(last), Some(before)) if language.has.folder_packages && re!(r"^v\d").is_match(last) => {
            format!("**/{before}/{last}/*")
        }
        (Some(last), _) if language.has.folder_packages => format!("**/{last}/*"),
        (Some(last), _) => format!("**/{}{{,/*}}", language.without_extension(last)),
        (None, _) => "*".into(),
    };
    Within::Module(stem, language)
}
