//! What a function calls: read its body, and look each called name up where its route leads.

use futures::future::join_all;

use super::Search;
use super::locate::definitions;
use super::resolve::Route;
use crate::scripted::grep::{Grep, Within};
use crate::scripted::reading::{
    Call, Definition, Kind, Language, Receiver, calls, folder, is_distinctive, is_ignored, likeness, re,
};
use crate::scripted::subject::Subject;

/// A name with more definitions than this is too common to tell them apart by looking.
const MOST_CANDIDATES: u32 = 12;
/// If so many candidates are equally likely, the script does not guess.
const MOST_GUESSES: usize = 2;

impl Search<'_> {
    pub async fn answer_callees(&self, subject: Subject<'_>) -> Vec<String> {
        let functions = self.locate(subject).await;
        let found = join_all(functions.iter().map(|function| self.callees(function))).await;
        found.iter().flatten().map(|(_, callee)| format!("{} {}", callee.name(), callee.line.place())).collect()
    }

    /// The project's functions behind the calls in `function`.
    pub(super) async fn callees(&self, function: &Definition) -> Vec<(Call, Definition)> {
        let (body, ()) = futures::join!(self.body(function), self.read_imports(&function.line));
        let mut found: Vec<Call> = Vec::new();
        for call in calls(&body) {
            if !found.iter().any(|other| (&other.name, &other.receiver) == (&call.name, &call.receiver)) {
                found.push(call);
            }
        }
        let targets = join_all(found.iter().map(|call| self.targets(call))).await;
        let pairs = found
            .iter()
            .zip(targets)
            .flat_map(|(call, targets)| targets.into_iter().map(|target| (call.clone(), target)));
        pairs.filter(|(_, target)| target.header.kind != Kind::Type || target.language != Language::Go).collect()
    }

    /// Where the project defines what `call` calls.
    pub async fn targets(&self, call: &Call) -> Vec<Definition> {
        let language = call.language;
        let root = match &call.receiver {
            Receiver::Dotted(chain) | Receiver::Path(chain) => chain.first().map_or("", String::as_str),
            _ => "",
        };
        if language.is_standard_module(root) && !root.starts_with(char::is_lowercase) || root == "console" {
            return Vec::new();
        }
        let here = Within::home(&call.line.path, language);
        let anywhere = Within::Language(language);
        let needs_type = !is_distinctive(&call.name);
        let places = match self.route(call, needs_type).await {
            Route::Local if language == Language::Rust => vec![here, Within::folder(folder(&call.line.path), language)],
            Route::Local => vec![here],
            Route::Module { module, .. } if language.is_standard_module(&module) => Vec::new(),
            Route::Module { module, name } => {
                let named = self.in_module(&module, language);
                if name != call.name && call.receiver == Receiver::None {
                    return self.renamed_target(call, &module, &name, named).await;
                }
                if language == Language::Go && needs_type { vec![named] } else { vec![anywhere, named] }
            }
            Route::Object(_) if language == Language::Go && !call.name.starts_with(char::is_uppercase) => vec![here],
            Route::Object(_) if !needs_type => vec![anywhere],
            Route::Object(types) => {
                let files = self.files_of_types(&types, language).await;
                let homes = files.iter().take(4).map(|file| Within::home(file, language));
                let is_foreign = (files.is_empty() && !types.is_empty()) || language.is_standard_method(&call.name);
                homes.chain((!is_foreign).then_some(anywhere)).collect()
            }
        };
        for place in places {
            let is_widest = matches!(place, Within::Language(_));
            let Some(candidates) = self.definitions_in(&call.name, language, place).await else { continue };
            let found = self.resolve(call, &candidates).await;
            if !found.is_empty() || is_widest {
                return if found.len() > MOST_GUESSES { Vec::new() } else { found };
            }
        }
        Vec::new()
    }

    /// The files that a module's name suggests.
    fn in_module(&self, module: &str, language: Language) -> Within {
        let separators: &[char] = if language == Language::Python { &['.'] } else { &['/', ':'] };
        let mut parts = module.rsplit(separators).filter(|part| !part.trim_matches('.').is_empty());
        let stem = match (parts.next(), parts.next()) {
            (Some(last), Some(before)) if language == Language::Go && re!(r"^v\d").is_match(last) => {
                format!("**/{before}/{last}/*")
            }
            (Some(last), _) if language == Language::Go => format!("**/{last}/*"),
            (Some(last), _) => format!("**/{}{{,/*}}", last.trim_end_matches(".js")),
            (None, _) => "*".into(),
        };
        Within::Module(stem, language)
    }

    /// What an import under another name stands for.
    async fn renamed_target(&self, call: &Call, module: &str, name: &str, named: Within) -> Vec<Definition> {
        let mut found = if name == "default" {
            let exports = self.grep(Grep::new("^export default", "", named).limit(MOST_CANDIDATES)).await.lines;
            exports.iter().filter_map(Definition::on).collect()
        } else {
            self.definitions_in(name, call.language, Within::Language(call.language)).await.unwrap_or_default()
        };
        if found.is_empty() {
            found = self
                .definitions_in(&call.name, call.language, Within::Language(call.language))
                .await
                .unwrap_or_default();
        }
        let fit = |found: &Definition| likeness(call.language, module, &call.line.path, found.path());
        found
            .into_iter()
            .filter(|found| !found.is_inner() && fit(found).is_some())
            .max_by_key(fit)
            .into_iter()
            .collect()
    }

    /// The definitions of `name`, unless there are too many.
    pub async fn definitions_in(&self, name: &str, language: Language, place: Within) -> Option<Vec<Definition>> {
        let is_risky = matches!(place, Within::Language(_)) && !is_distinctive(name);
        let grep = Grep::new(language.definition_pattern(), name, place);
        let found = if is_risky { self.grep(grep.limit(MOST_CANDIDATES)).await } else { self.grep_all(grep).await };
        let mut all = found.rest.is_none().then(|| definitions(name, &found.lines))?;
        all.retain(|found| !is_ignored(found.path()));
        if all.iter().any(|found| found.header.kind != Kind::MethodOrCall) {
            all.retain(|found| found.header.kind != Kind::MethodOrCall || found.line.indent() <= 2);
        }
        Some(all)
    }
}
