//! Where every function is a method and a file is named after its type: finding a method, and which one a call means.

use futures::future::join_all;
use gvg_lang::overloads::{Parameters, count_arguments};
use gvg_lang::paths::file_name;

use super::Search;
use super::locate::definitions;
use super::resolve::best;
use crate::grep::{Grep, Output, Within, literal};
use crate::source::{Call, Definition, Kind, Language, Line, Receiver, is_compound, is_distinctive, nearness, re};
use crate::subject::Subject;

/// So many types are climbed in search of an inherited method.
const MOST_BASES: usize = 4;
/// A list of arguments or parameters that does not end on its line is followed for so many.
const LIST_LINES: u32 = 12;

impl Search<'_> {
    /// Every definition in `language` that `subject` can mean.
    pub(super) async fn locate_in_class(
        &self,
        subject: Subject<'_>,
        language: Language,
        output: Output,
    ) -> Vec<Definition> {
        let output = if output == Output::Lines { output } else { Output::Member };
        let search = async |pattern, within, output| {
            let found = self.grep_all(Grep::new(pattern, subject.name, within).output(output)).await;
            self.meant(subject, &found.lines).await
        };
        let within = match (subject.path, subject.owner) {
            (Some(path), _) => Within::Ending(path.trim_start_matches("./").into()),
            (None, Some(owner)) => Within::Module(format!("**/{}{{,.*}}", literal(owner)), language),
            (None, None) => Within::Language(language),
        };
        let rules = language.lines;
        let mut found = Vec::new();
        let may_be_type = subject.name.starts_with(char::is_uppercase) && output == Output::Lines;
        if may_be_type {
            let pattern = if subject.owner.is_some() { rules.function_pattern } else { rules.type_pattern };
            found = search(pattern, within.clone(), output).await;
        }
        if found.is_empty() && !(may_be_type && subject.owner.is_some()) {
            found = search(rules.method_pattern, within, output).await;
        }
        // The owner may stand in another type's file.
        if let Some(owner) = subject.owner.filter(|_| found.is_empty() && subject.path.is_none()) {
            let files = self.files_of_types(&[owner.into()], language).await;
            if !files.is_empty() {
                found = search(rules.function_pattern, Within::Files(files.into_iter().collect()), output).await;
            }
        }
        found
    }

    /// Those of `found`, which have the name of `subject`, that have its owner and its number of parameters too.
    pub(super) async fn meant_in_class(&self, subject: Subject<'_>, mut found: Vec<Definition>) -> Vec<Definition> {
        // A type's name does not mean its constructors.
        if subject.owner != Some(subject.name) && found.iter().any(|it| it.header.kind == Kind::Type) {
            found.retain(|it| it.header.kind == Kind::Type);
        }
        if let Some(owner) = subject.owner.filter(|_| found.len() > 1) {
            let (types, all) = ([owner.to_owned()], Vec::from_iter(&found));
            let named = self.owned_by(&types, &all, |it| stem(it.path()) == owner).await;
            found = if named.is_empty() { self.owned_by(&types, &all, |_| true).await } else { named };
        }
        if let Some(count) = subject.parameters.and_then(count_arguments).filter(|_| found.len() > 1) {
            found = self.taking(Some(count), found).await;
        }
        found
    }

    /// Where the project defines what `call` calls. A name of the standard library is sought only in its object's type.
    pub(super) async fn targets_in_classes(&self, call: &Call) -> Vec<Definition> {
        let language = call.language;
        if call.is_construction() || is_on_standard_type(call) {
            return Vec::new();
        }
        let is_own = call.receiver == Receiver::None || call.is_on_self();
        if is_own {
            let own = self.candidates(call, Within::file(&call.line.path)).await.definitions;
            let own = self.resolve_in_classes(call, &own).await;
            if !own.is_empty() {
                return own;
            }
        }
        if !language.lines.is_standard_method(&call.name) {
            let found = self.candidates(call, Within::Language(language)).await;
            if found.is_complete {
                return self.resolve_in_classes(call, &found.definitions).await;
            }
        }
        let mut types = self.receiver_types(call).await.unwrap_or_default();
        for _ in 0..MOST_BASES {
            let headers = self.headers_of_types(&types, language).await;
            if headers.is_empty() {
                break;
            }
            let files = Within::Files(headers.iter().map(|header| header.path().to_owned()).collect());
            let found = self.resolve_in_classes(call, &self.candidates(call, files).await.definitions).await;
            if !found.is_empty() {
                return found;
            }
            types = headers.iter().flat_map(bases).collect();
        }
        Vec::new()
    }

    /// The likeliest of `candidates`, which all have the called name.
    pub(super) async fn resolve_in_classes(&self, call: &Call, candidates: &[Definition]) -> Vec<Definition> {
        let rules = call.language.lines;
        let fits = |found: &&Definition| {
            let takes_them = call.arguments.zip(parameters(found)).is_none_or(|(count, own)| own.take(count));
            let is_callable = found.header.kind != Kind::Type || call.is_construction();
            found.language == call.language && found.line != call.line && is_callable && takes_them
        };
        let fitting = Vec::from_iter(candidates.iter().filter(fits));
        let is_standard = rules.is_standard_method(&call.name);
        match fitting[..] {
            [] => return Vec::new(),
            _ if is_on_standard_type(call) => return Vec::new(),
            [only] if is_plain(call, only) => return vec![only.clone()],
            _ => {}
        }
        let types = self.receiver_types(call).await;
        let mut found = self.members_of(types.clone().unwrap_or_default(), &fitting, call).await;
        if found.is_empty() {
            // It may still be an extension method, or imported. For an unknown type, what is left is how things are named.
            let is_open = !is_standard && (types.is_none() || call.receiver == Receiver::None);
            found = best(&fitting, |it| {
                let extends = parameters(it).is_some_and(|own| own.extends) || it.line.text.contains("(this ");
                let is_reached = types.is_none() || it.line.text.contains(" static ");
                ((is_open && is_reached) || (extends && !is_standard))
                    .then(|| (is_named_after(call, it), it.lacks_body(), nearness(it.path(), &call.line.path)))
            });
        }
        if found.len() > 1 {
            let count = match call.arguments {
                None => count_arguments(&self.after_name(&call.line, &call.name).await),
                count => count,
            };
            found = self.taking(count, found).await;
        }
        found
    }

    /// The methods that may run in the place of `declared`.
    pub(super) async fn implementations(&self, declared: &Definition) -> Vec<Definition> {
        let grep =
            Grep::new(declared.language.lines.method_pattern, declared.name(), Within::Language(declared.language));
        let namesakes = definitions(declared.name(), &self.grep(grep).await.outside_tests());
        let checks = namesakes.into_iter().map(|it| async move { self.implements(&it, declared).await.then_some(it) });
        join_all(checks).await.into_iter().flatten().collect()
    }

    /// Whether a call of `declared` may run `method`, which has its name.
    pub(super) async fn implements(&self, method: &Definition, declared: &Definition) -> bool {
        let may_overlap = parameters(method).zip(parameters(declared)).is_none_or(|(a, b)| a.overlap(&b));
        if !may_be_abstract(declared) || !may_overlap || method == declared {
            return false;
        }
        let (own, other) = futures::join!(self.owner_of(method), self.owner_of(declared));
        let mut types = Vec::from_iter(own);
        for _ in 0..MOST_BASES {
            types = self.headers_of_types(&types, method.language).await.iter().flat_map(bases).collect();
            if types.iter().any(|name| Some(name) == other.as_ref()) {
                return true;
            }
        }
        false
    }

    /// Those of `overloads` that take so many arguments. Parameters that go on below a first line are read.
    async fn taking(&self, count: Option<usize>, overloads: Vec<Definition>) -> Vec<Definition> {
        let Some(count) = count else { return overloads };
        let checks = overloads.into_iter().map(|method| async move {
            let own = match parameters(&method) {
                None => Parameters::read(&self.after_name(&method.line, method.name()).await),
                known => known,
            };
            own.is_none_or(|own| own.take(count)).then_some(method)
        });
        join_all(checks).await.into_iter().flatten().collect()
    }

    /// The type that `method` stands right in. An anonymous class has no name, and lies deeper than a type's members.
    async fn owner_of(&self, method: &Definition) -> Option<String> {
        if method.header.owner.is_some() {
            return method.header.owner.clone();
        }
        let scopes = self.outer_scopes(&method.line).await;
        let outer = scopes.0.iter().rfind(|scope| *scope != method).filter(|it| it.header.kind == Kind::Type)?;
        let is_member = outer.line.text.is_empty() || method.line.indent() <= outer.line.indent() + 4;
        is_member.then(|| outer.name().rsplit('.').next().unwrap_or_default().into())
    }

    /// Those of `methods` that the first of `types` has that has any, or else the nearest of their bases.
    async fn members_of(&self, mut types: Vec<String>, methods: &[&Definition], call: &Call) -> Vec<Definition> {
        for _ in 0..MOST_BASES {
            let is_near =
                |it: &Definition| types.iter().any(|name| name == stem(it.path())) || it.path() == call.line.path;
            let mut found = self.owned_by(&types, methods, is_near).await;
            if found.is_empty() {
                let headers = self.headers_of_types(&types, call.language).await;
                found = self.owned_by(&types, methods, |it| headers.iter().any(|own| own.path() == it.path())).await;
                types = headers.iter().flat_map(bases).collect();
            }
            if !found.is_empty() {
                return best(&Vec::from_iter(&found), |it| Some(nearness(it.path(), &call.line.path)));
            }
        }
        Vec::new()
    }

    async fn owned_by(
        &self,
        types: &[String],
        methods: &[&Definition],
        is_suspect: impl Fn(&Definition) -> bool,
    ) -> Vec<Definition> {
        let suspects = Vec::from_iter(methods.iter().copied().filter(|it| !types.is_empty() && is_suspect(it)));
        if let [only] = suspects[..]
            && types.iter().any(|name| name == stem(only.path()))
        {
            return vec![only.clone()];
        }
        let owners = join_all(suspects.iter().map(|it| self.owner_of(it))).await;
        best(&suspects, |it| {
            let owner = owners[suspects.iter().position(|suspect| *suspect == it)?].as_ref()?;
            types.iter().position(|name| name == owner).map(std::cmp::Reverse)
        })
    }

    /// The code that follows `name` on `line` and on the next lines.
    async fn after_name(&self, line: &Line, name: &str) -> String {
        let lines = self.view(&line.path, line.number..=line.number + LIST_LINES).await;
        tail(&Vec::from_iter(lines.iter().map(|line| line.text.as_str())).join("\n"), name).into()
    }
}

/// The types that the first line of a type names after its own.
pub(super) fn bases(header: &Definition) -> Vec<String> {
    let code = header.line.code();
    let mut rest = code.split_once(&format!(" {}", header.name())).map_or("", |(_, rest)| rest).to_owned();
    while let std::borrow::Cow::Owned(less) = re!(r"<[^<>]*>|\([^()]*\)| (where|permits) .*").replace_all(&rest, "") {
        rest = less;
    }
    re!(r"\b[A-Z]\w*\.?")
        .find_iter(&rest)
        .map(|name| name.as_str().to_owned())
        .filter(|it| !it.ends_with('.'))
        .collect()
}

fn is_on_standard_type(call: &Call) -> bool {
    call.receiver.names().last().is_some_and(|last| call.language.lines.is_standard_module(last))
}

/// An interface's methods seldom have a modifier. Nothing is known of a method that only a label has named.
pub(super) fn may_be_abstract(method: &Definition) -> bool {
    let text = method.line.text.trim();
    method.lacks_body() || text.contains("abstract ") || !re!(r"^(p[ur]\w+|internal|static) |\{$|=>").is_match(text)
}

/// Whether a call means the only method that fits it, without a look at types.
fn is_plain(call: &Call, only: &Definition) -> bool {
    let is_rare = is_compound(&call.name) && !call.language.lines.is_standard_method(&call.name);
    match call.receiver {
        Receiver::None => only.path() == call.line.path || is_rare,
        _ => is_rare && (is_named_after(call, only) || is_distinctive(&call.name) && call.name.len() > 15),
    }
}

/// Whether the object of `call` is named like the file of `method`, as `_userManager` is like `IUserManager.cs`.
fn is_named_after(call: &Call, method: &Definition) -> bool {
    let object = call.receiver.names().last().map(|name| name.replace('_', "").to_lowercase());
    object.is_some_and(|object| object.len() > 2 && stem(method.path()).to_lowercase().ends_with(&object))
}

/// If the method's first line has them all.
fn parameters(method: &Definition) -> Option<Parameters> {
    Parameters::read(tail(&method.line.text, method.name()))
}

/// What follows `name` where a list first does.
fn tail<'a>(text: &'a str, name: &str) -> &'a str {
    let places = text.match_indices(name).filter(|(at, _)| !text[..*at].ends_with(gvg_lang::is_word));
    places
        .map(|(at, _)| &text[at + name.len()..])
        .find(|rest| re!(r"^(<[^(]*>)? ?\(").is_match(rest))
        .unwrap_or_default()
}

/// The type that a file is named after, as `Shelf.cs` and `Shelf.Loans.cs` are.
fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}
