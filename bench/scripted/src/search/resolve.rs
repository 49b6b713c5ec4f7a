//! Which of several definitions of one name a call means: by its file, its imports and its receiver.

use super::Search;
use crate::grep::{Grep, Output, Within};
use crate::source::{
    Call, Definition, Import, Kind, Line, Receiver, folder_of, is_compound, is_distinctive, likeness, module_name,
    nearness, re,
};

/// What a call goes through.
pub(super) enum CallScope {
    /// Nothing: a function of this file, of this package, or from a wildcard import.
    Local,
    /// A module, in which the function has this name.
    Module { module: String, name: String },
    /// An object or a class, with the names that its type may have.
    Object(Vec<String>),
}

impl Search<'_> {
    /// The likeliest of `candidates`, which all have the called name. More than one means that nothing decides.
    pub(super) async fn resolve(&self, call: &Call, candidates: &[Definition]) -> Vec<Definition> {
        if let Some(meant) = self.labelled_targets(call, candidates) {
            return meant;
        }
        if call.language.has.only_methods {
            return self.resolve_in_classes(call, candidates).await;
        }
        let fitting: Vec<&Definition> = candidates.iter().filter(|candidate| fits(call, candidate)).collect();
        match fitting[..] {
            [] => return Vec::new(),
            [only] if is_plain(call, only) => return vec![only.clone()],
            _ => {}
        }
        let named = best(&fitting, |it| {
            (!it.is_inner() && call.receiver != Receiver::None && is_plain(call, it)).then_some(())
        });
        if named.len() == 1 {
            return named;
        }
        let own = best(&fitting, |candidate| {
            let is_usable = !candidate.is_inner() || (candidate.line < call.line && !call.language.has.colon_paths);
            (call.receiver == Receiver::None && candidate.path() == call.line.path && is_usable)
                .then_some(candidate.line.number)
        });
        if !own.is_empty() {
            return own;
        }
        let (inner, free): (Vec<&Definition>, Vec<&Definition>) =
            fitting.into_iter().partition(|found| found.is_inner());
        let near = |candidate: &Definition| nearness(candidate.path(), &call.line.path);
        let wants_type = inner.len() > 1 || (inner.len() == 1 && call.language.lines.is_standard_method(&call.name));
        match self.call_scope(call, wants_type).await {
            CallScope::Local if call.language.has.folder_packages => best(&free, |found| Some(near(found))),
            CallScope::Local => {
                let wildcards = self.imports_of(&call.line, &call.name).await;
                let wildcards: Vec<_> = wildcards.iter().filter(|import| import.local == "*").collect();
                let fit = |found: &Definition| wildcards.iter().filter_map(|all| fit(call, &all.module, found)).max();
                let imported = best(&free, fit);
                if imported.is_empty() {
                    best(&inner, |found| (found.line < call.line).then_some(found.line.number))
                } else {
                    imported
                }
            }
            CallScope::Module { module, .. } => {
                let exported = best(&free, |found| Some((fit(call, &module, found)?, near(found))));
                // An import may also be an object, such as a module's one instance of its class.
                let is_object = exported.is_empty()
                    && matches!(call.receiver, Receiver::Dotted(_))
                    && !call.language.has.folder_packages;
                if is_object { best(&inner, |found| fit(call, &module, found)) } else { exported }
            }
            CallScope::Object(types) => self.method(call, &types, &inner).await,
        }
    }

    /// Reads what it takes to know what a call goes through. An object's type is sought only if `wants_type`.
    pub(super) async fn call_scope(&self, call: &Call, wants_type: bool) -> CallScope {
        let chain = match &call.receiver {
            Receiver::None if call.language.has.folder_packages => return CallScope::Local,
            Receiver::None => {
                return match self.import_of(&call.line, &call.name).await {
                    Some(Import { module, name, .. }) => {
                        CallScope::Module { module, name: name.unwrap_or(call.name.clone()) }
                    }
                    None => CallScope::Local,
                };
            }
            Receiver::Expression(made) => return CallScope::Object(made.iter().cloned().collect()),
            Receiver::Dotted(chain) | Receiver::Path(chain) => chain,
        };
        let (Some(root), Some(last)) = (chain.first(), chain.last()) else { return CallScope::Object(Vec::new()) };
        let is_path = matches!(call.receiver, Receiver::Path(_));
        if call.is_on_self() || (!is_path && *chain == ["super"]) {
            return CallScope::Object(if wants_type {
                self.own_types(&call.line, root == "super").await
            } else {
                Vec::new()
            });
        }
        if !call.language.has.capitalised_exports && re!("^[A-Z].*[a-z]").is_match(last) {
            return CallScope::Object(vec![last.clone()]);
        }
        let may_be_module = match call.language.lines.submodule_separator {
            _ if call.language.has.colon_paths => is_path,
            Some(_) => !["self", "cls"].contains(&root.as_str()),
            None => chain.len() == 1 && self.visible_types(&call.line, root).is_none(),
        };
        let import = async { if may_be_module { self.import_of(&call.line, root).await } else { None } };
        let types = async {
            if wants_type && !is_path { self.types_of(&call.line, last, chain.len() > 1).await } else { Vec::new() }
        };
        let separator = if is_path { "::" } else { "." };
        let module = |root: String| CallScope::Module {
            module: [root].into_iter().chain(chain[1..].iter().cloned()).collect::<Vec<_>>().join(separator),
            name: call.name.clone(),
        };
        match futures::join!(import, types) {
            (Some(import), _) => module(call.language.lines.module_of(&import)),
            (None, _) if is_path => module(root.clone()),
            (None, types) => CallScope::Object(types),
        }
    }

    /// The imports of the file that `line` is in: the one of `local`, and any others that are known.
    async fn imports_of(&self, line: &Line, local: &str) -> Vec<Import> {
        let Some(language) = line.language() else { return Vec::new() };
        let grep = Grep::new(language.lines.import_pattern, local, Within::file(&line.path));
        self.grep_all(grep.output(Output::Passages)).await;
        let seen = self.seen(&line.path, 1..=u32::MAX);
        (language.lines.imports)(&seen.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n"))
    }

    pub(super) async fn import_of(&self, line: &Line, local: &str) -> Option<Import> {
        self.imports_of(line, local).await.into_iter().find(|import| import.local == local)
    }
}

/// Whether a call of this form can reach `candidate` at all.
pub(super) fn fits(call: &Call, candidate: &Definition) -> bool {
    let is_method = matches!(candidate.header.kind, Kind::Method | Kind::MethodOrCall);
    let is_same_file = candidate.path() == call.line.path;
    let is_same_package = folder_of(candidate.path()) == folder_of(&call.line.path);
    candidate.language == call.language
        && candidate.line != call.line
        && match (&call.receiver, call.language.has.folder_packages) {
            _ if call.language.has.only_methods => true,
            (Receiver::None, true) => !is_method && is_same_package,
            (Receiver::None, _) => !is_method && (is_same_file || !candidate.is_inner()),
            (Receiver::Path(_), _) => true,
            (Receiver::Dotted(chain), true) if !is_method => chain.len() == 1 && !is_same_package,
            (_, true) => is_method && (is_same_package || !call.name.starts_with(char::is_lowercase)),
            // A function inside another is out of reach. One inside a class or a namespace is called through its name.
            (Receiver::Dotted(chain), _) if !call.language.has.colon_paths => {
                let may_be_method = is_method || candidate.line.text.ends_with('(') || call.is_on_self();
                may_be_method
                    || !candidate.is_inner()
                    || candidate.line.text.trim_start().starts_with("export ")
                    || chain.last().is_some_and(|last| last.starts_with(char::is_uppercase))
            }
            _ => candidate.is_inner(),
        }
}

/// Whether a call means the only definition that fits it, without a look at imports or types.
fn is_plain(call: &Call, only: &Definition) -> bool {
    match &call.receiver {
        _ if call.language.lines.is_standard_method(&call.name) => false,
        Receiver::None => is_compound(&call.name),
        Receiver::Dotted(chain) | Receiver::Path(chain) if !only.is_inner() => chain
            .last()
            .is_some_and(|last| last == module_name(only.path()) && !call.language.lines.is_standard_module(last)),
        Receiver::Path(_) => is_distinctive(&call.name),
        Receiver::Dotted(_) | Receiver::Expression(_) => is_compound(&call.name),
    }
}

pub(super) fn fit(call: &Call, module: &str, candidate: &Definition) -> Option<usize> {
    likeness(call.language, module, &call.line.path, candidate.path())
        .filter(|_| !call.language.lines.is_standard_module(module))
}

/// Those with the highest score, of those that have one.
pub(super) fn best<S: Ord>(candidates: &[&Definition], score: impl Fn(&Definition) -> Option<S>) -> Vec<Definition> {
    let Some(highest) = candidates.iter().filter_map(|candidate| score(candidate)).max() else { return Vec::new() };
    candidates.iter().copied().filter(|found| score(found).as_ref() == Some(&highest)).cloned().collect()
}
