//! Which of several definitions of one name a call means: by its file, its imports and its receiver's type.

use futures::future::join_all;

use super::Search;
use crate::scripted::grep::{Grep, Output, Within};
use crate::scripted::reading::{
    Call, Definition, Import, Kind, Language, Line, Receiver, folder, imports, is_compound, is_distinctive, likeness,
    module_name, nearness, re,
};

/// Types that only hold the one whose method is called.
const WRAPPERS: &str =
    "Annotated Arc Box Cell Mutex Option Optional Promise Rc Readonly RefCell Result RwLock Self Some";
/// Up to so many definitions, the owner of each is looked up. With more, the type is looked up instead.
const FEW: usize = 4;

/// What a call goes through.
pub(super) enum Route {
    /// Nothing: a function of this file, of this Go package, or from a wildcard import.
    Local,
    /// A module, in which the function has this name.
    Module { module: String, name: String },
    /// An object or a class, with the names that its type may have.
    Object(Vec<String>),
}

impl Search<'_> {
    /// The likeliest of `candidates`, which all have the called name. More than one means that nothing decides.
    pub(super) async fn resolve(&self, call: &Call, candidates: &[Definition]) -> Vec<Definition> {
        let fitting: Vec<&Definition> = candidates.iter().filter(|candidate| fits(call, candidate)).collect();
        match fitting[..] {
            [] => return Vec::new(),
            [only] if is_plain(call, only) => return vec![only.clone()],
            _ => {}
        }
        let own = best(&fitting, |candidate| {
            let is_usable = !candidate.is_inner() || (candidate.line < call.line && call.language != Language::Rust);
            (call.receiver == Receiver::None && candidate.path() == call.line.path && is_usable)
                .then_some(candidate.line.number)
        });
        if !own.is_empty() {
            return own;
        }
        let (inner, free): (Vec<&Definition>, Vec<&Definition>) =
            fitting.into_iter().partition(|found| found.is_inner());
        let near = |candidate: &Definition| nearness(candidate.path(), &call.line.path);
        match self.route(call, !inner.is_empty()).await {
            Route::Local if call.language == Language::Go => best(&free, |found| Some(near(found))),
            Route::Local => {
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
            Route::Module { module, .. } => {
                let exported = best(&free, |found| Some((fit(call, &module, found)?, near(found))));
                // An import may also be an object, such as a module's one instance of its class.
                let is_object = exported.is_empty()
                    && matches!(call.receiver, Receiver::Dotted(_))
                    && call.language != Language::Go;
                if is_object { best(&inner, |found| fit(call, &module, found)) } else { exported }
            }
            Route::Object(types) => self.method(call, &types, &inner).await,
        }
    }

    /// Reads what it takes to know what a call goes through. An object's type is sought only if `wants_type`.
    pub(super) async fn route(&self, call: &Call, wants_type: bool) -> Route {
        let chain = match &call.receiver {
            Receiver::None if call.language == Language::Go => return Route::Local,
            Receiver::None => {
                return match self.import_of(&call.line, &call.name).await {
                    Some(Import { module, name, .. }) => {
                        Route::Module { module, name: name.unwrap_or(call.name.clone()) }
                    }
                    None => Route::Local,
                };
            }
            Receiver::Expression(made) => return Route::Object(made.iter().cloned().collect()),
            Receiver::Dotted(chain) | Receiver::Path(chain) => chain,
        };
        let (Some(root), Some(last)) = (chain.first(), chain.last()) else { return Route::Object(Vec::new()) };
        let is_path = matches!(call.receiver, Receiver::Path(_));
        let is_self = ["self", "this", "cls", "Self", "super"].contains(&root.as_str()) && (!is_path || root == "Self");
        if is_self && chain.len() == 1 {
            return Route::Object(if wants_type {
                self.own_types(&call.line, root == "super").await
            } else {
                Vec::new()
            });
        }
        if call.language != Language::Go && re!("^[A-Z].*[a-z]").is_match(last) {
            return Route::Object(vec![last.clone()]);
        }
        let may_be_module = !is_self
            && (is_path || call.language == Language::Python || (chain.len() == 1 && call.language != Language::Rust));
        let import = async { if may_be_module { self.import_of(&call.line, root).await } else { None } };
        let types = async {
            if wants_type && !is_path { self.types_of(&call.line, last, chain.len() > 1).await } else { Vec::new() }
        };
        let separator = if is_path { "::" } else { "." };
        let module = |root: String| Route::Module {
            module: [root].into_iter().chain(chain[1..].iter().cloned()).collect::<Vec<_>>().join(separator),
            name: call.name.clone(),
        };
        match futures::join!(import, types) {
            (Some(import), _) => module(import.as_module(call.language)),
            (None, _) if is_path => module(root.clone()),
            (None, types) => Route::Object(types),
        }
    }

    /// Reads all of a file's imports at once, where many of them will be needed.
    pub(super) async fn read_imports(&self, line: &Line) {
        let Some(language) = line.language() else { return };
        let all = if language == Language::Go { r"[\w.-]+" } else { r"\w+" };
        let grep = Grep::of_regex(language.import_pattern(), all.into(), Within::file(&line.path));
        self.grep_all(grep.output(Output::Passages)).await;
        self.notes().imports_read.insert(line.path.clone());
    }

    /// The imports of the file that `line` is in: the one of `local`, and any others that are known.
    async fn imports_of(&self, line: &Line, local: &str) -> Vec<Import> {
        let Some(language) = line.language() else { return Vec::new() };
        if !self.notes().imports_read.contains(&line.path) {
            self.grep_all(
                Grep::new(language.import_pattern(), local, Within::file(&line.path)).output(Output::Passages),
            )
            .await;
        }
        let seen = self.seen(&line.path, 1..=u32::MAX);
        imports(language, &seen.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n"))
    }

    pub(super) async fn import_of(&self, line: &Line, local: &str) -> Option<Import> {
        self.imports_of(line, local).await.into_iter().find(|import| import.local == local)
    }

    /// The type that `line` is in, and then those that it extends.
    async fn own_types(&self, line: &Line, bases_only: bool) -> Vec<String> {
        let scopes = self.scopes(line).await;
        let header = scopes.0.iter().rev().find(|scope| matches!(scope.header.kind, Kind::Type | Kind::Impl));
        let others = header.map(|header| type_names(&header.line.code())).unwrap_or_default();
        let bases = others.into_iter().filter(|name| Some(name.as_str()) != scopes.owner());
        scopes.owner().filter(|_| !bases_only).map(String::from).into_iter().chain(bases).collect()
    }

    /// The names of types in the declaration of a variable or a field that is nearest above `line`.
    async fn types_of(&self, line: &Line, variable: &str, is_field: bool) -> Vec<String> {
        let Some(language) = line.language() else { return Vec::new() };
        let pattern = language.declaration_pattern();
        let Ok(declaration) = regex::Regex::new(&pattern.replace("NAME", &regex::escape(variable))) else {
            return Vec::new();
        };
        let declared = |line: &Line| {
            let code = line.code();
            let tail = &code[declaration.find(&code)?.start() + variable.len()..];
            let mut names = type_names(
                re!(r"^[^(]*?[,)] ").find(tail).filter(|_| !tail.starts_with(',')).map_or(tail, |own| own.as_str()),
            );
            // Go's own types may start with a small letter.
            let small = re!(r"^ +[*&]?([a-z]\w+)[,){\s]*$|^ [*&]?([a-z]\w+)[,)]|:= &?([a-z]\w+)\{").captures(tail);
            let small =
                small.filter(|_| language == Language::Go).and_then(|small| small.iter().skip(1).flatten().next());
            names.extend(small.map(|small| small.as_str().into()));
            Some(names).filter(|names| !names.is_empty())
        };
        let nearest = |reach: u32| {
            let above = self.seen(&line.path, line.number.saturating_sub(reach)..=line.number);
            let below = if is_field {
                self.seen(&line.path, line.number..=line.number.saturating_add(reach))
            } else {
                Vec::new()
            };
            above.iter().rev().chain(&below).find_map(declared)
        };
        // How far up the file has been read without a gap.
        let read = self.unseen(&line.path, 1..=line.number).map_or(line.number, |unseen| line.number - unseen.end());
        if let Some(types) = nearest(read).filter(|_| !is_field) {
            return types;
        }
        self.grep_all(Grep::new(pattern, variable, Within::file(&line.path))).await;
        nearest(u32::MAX).unwrap_or_default()
    }

    /// The method among `members` that an object has, whose type is one of `types`.
    async fn method(&self, call: &Call, types: &[String], members: &[&Definition]) -> Vec<Definition> {
        let is_static =
            matches!(&call.receiver, Receiver::Path(path) if path.last().is_some_and(|last| last != "Self"));
        let is_standard = call.language.is_standard_method(&call.name);
        if let [only] = members
            && !is_standard
            && !is_static
        {
            return vec![(*only).clone()];
        }
        let mut suspects = members.to_vec();
        if call.language != Language::Go && (members.len() > FEW || types.is_empty()) {
            let files = self.files_of_types(types, call.language).await;
            suspects.retain(|member| files.iter().any(|file| file == member.path()));
        }
        let owners = join_all(suspects.iter().map(|member| self.surroundings(member))).await;
        let rank = |member: &Definition| {
            let owner = owners[suspects.iter().position(|suspect| *suspect == member)?].owner()?;
            let rank = types.iter().position(|name| name.eq_ignore_ascii_case(owner))?;
            Some((std::cmp::Reverse(rank), nearness(member.path(), &call.line.path)))
        };
        let typed = best(&suspects, rank);
        if !typed.is_empty() || is_standard || is_static {
            return typed;
        }
        // The type is unknown, an interface or a subclass. What is left is how things are named, and where they lie.
        let mut hints = types.to_vec();
        if let Receiver::Dotted(chain) = &call.receiver {
            hints.extend(chain.last().cloned());
        }
        best(members, |member| {
            let owner = plain(member.header.owner.as_deref().unwrap_or(module_name(member.path())));
            let mut hints = hints.iter().map(|hint| plain(hint)).filter(|hint| hint.len() > 2);
            Some((
                hints.any(|hint| owner.ends_with(&hint) || hint.ends_with(&owner)),
                nearness(member.path(), &call.line.path),
            ))
        })
    }

    pub(super) async fn files_of_types(&self, types: &[String], language: Language) -> Vec<String> {
        let searches = types.iter().map(|name| async move {
            let found = self.grep(Grep::new(Language::ANY_TYPE, name, Within::Language(language))).await;
            let own = found
                .outside_tests()
                .into_iter()
                .filter(|line| Definition::on(line).is_some_and(|own| own.name() == name));
            own.map(|line| line.path).collect::<Vec<_>>()
        });
        join_all(searches).await.concat()
    }
}

/// Whether a call of this form can reach `candidate` at all.
pub(super) fn fits(call: &Call, candidate: &Definition) -> bool {
    let is_method = matches!(candidate.header.kind, Kind::Method | Kind::MethodOrCall);
    let is_same_file = candidate.path() == call.line.path;
    let is_same_package = folder(candidate.path()) == folder(&call.line.path);
    candidate.language == call.language
        && candidate.line != call.line
        && match (&call.receiver, call.language) {
            (Receiver::None, Language::Go) => !is_method && is_same_package,
            (Receiver::None, _) => !is_method && (is_same_file || !candidate.is_inner()),
            (Receiver::Path(_), _) => true,
            (Receiver::Dotted(chain), Language::Go) if !is_method => chain.len() == 1 && !is_same_package,
            (_, Language::Go) => is_method && (is_same_package || !call.name.starts_with(char::is_lowercase)),
            (Receiver::Dotted(_), Language::Python | Language::TypeScript) => true,
            _ => candidate.is_inner(),
        }
}

/// Whether a call means the only definition that fits it, without a look at imports or types.
fn is_plain(call: &Call, only: &Definition) -> bool {
    match &call.receiver {
        _ if call.language.is_standard_method(&call.name) => false,
        Receiver::None => is_compound(&call.name),
        Receiver::Dotted(chain) | Receiver::Path(chain) if !only.is_inner() => {
            chain.last().is_some_and(|last| last == module_name(only.path()) && !call.language.is_standard_module(last))
        }
        Receiver::Path(_) => is_distinctive(&call.name),
        Receiver::Dotted(_) | Receiver::Expression(_) => is_compound(&call.name),
    }
}

fn fit(call: &Call, module: &str, candidate: &Definition) -> Option<usize> {
    likeness(call.language, module, &call.line.path, candidate.path())
        .filter(|_| !call.language.is_standard_module(module))
}

/// Those with the highest score, of those that have one.
fn best<S: Ord>(candidates: &[&Definition], score: impl Fn(&Definition) -> Option<S>) -> Vec<Definition> {
    let highest = candidates.iter().filter_map(|candidate| score(candidate)).max();
    candidates
        .iter()
        .filter(|found| highest.is_some() && score(found) == highest)
        .map(|found| (*found).clone())
        .collect()
}

/// The capitalised names in some code. `NewStore` and `newStore` stand for `Store`.
fn type_names(code: &str) -> Vec<String> {
    let names = re!(r"\b(?:[Nn]ew)?([A-Z]\w+)").captures_iter(code).map(|found| found[1].to_owned());
    names.filter(|name| !WRAPPERS.split(' ').any(|wrapper| wrapper == name)).take(3).collect()
}

fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}
