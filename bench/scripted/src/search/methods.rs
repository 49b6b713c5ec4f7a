//! Which type's method a call means.

use std::cmp::Reverse;

use futures::future::join_all;
use regex::Regex;

use super::Search;
use super::resolve::best;
use crate::grep::{Grep, Within};
use crate::source::{Call, Definition, Kind, Language, Line, Receiver, module_name, nearness, re};

/// Types that only hold the one whose method is called.
const WRAPPERS: &str = "Annotated Arc Box Cell Mutex Option Optional Promise Rc RefCell Result RwLock Self Some";
/// Up to so many definitions, the owner of each is looked up. With more, the type is looked up first.
const FEW: usize = 4;

impl Search<'_> {
    /// The type that `line` is in, and then those that it extends.
    pub(super) async fn own_types(&self, line: &Line, bases_only: bool) -> Vec<String> {
        let scopes = self.outer_scopes(line).await;
        let header = scopes.0.iter().rev().find(|scope| matches!(scope.header.kind, Kind::Type | Kind::Impl));
        let others =
            header.map(|header| type_names(header.language, &re!("<.*?>").replace_all(&header.line.code(), "")));
        let bases = others.into_iter().flatten().filter(|name| Some(name.as_str()) != scopes.owner());
        scopes.owner().filter(|_| !bases_only).map(String::from).into_iter().chain(bases).collect()
    }

    /// The names of types in the declaration of a variable or a field that is nearest to `line`.
    pub(super) async fn types_of(&self, line: &Line, variable: &str, is_field: bool) -> Vec<String> {
        let Some(language) = line.language() else { return Vec::new() };
        if let Some(types) = self.visible_types(line, variable).filter(|_| !is_field) {
            return types;
        }
        self.grep_all(Grep::new(language.lines.declaration_pattern, variable, Within::file(&line.path))).await;
        let (above, below) = (self.seen(&line.path, 1..=line.number), self.seen(&line.path, line.number..=u32::MAX));
        let nearest_first = above.iter().rev().chain(below.iter().filter(|_| is_field));
        declarations(language, variable, nearest_first).find(|types| !types.is_empty() || !is_field).unwrap_or_default()
    }

    /// The same for a variable, if the lines right above `line` have been seen and declare it.
    pub(super) fn visible_types(&self, line: &Line, variable: &str) -> Option<Vec<String>> {
        let read_from = self.unseen(&line.path, 1..=line.number).map_or(1, |unseen| unseen.end() + 1);
        declarations(line.language()?, variable, self.seen(&line.path, read_from..=line.number).iter().rev()).next()
    }

    /// The method among `members` that an object has, whose type is one of `types`.
    pub(super) async fn method(&self, call: &Call, types: &[String], members: &[&Definition]) -> Vec<Definition> {
        let is_static =
            matches!(&call.receiver, Receiver::Path(path) if path.last().is_some_and(|last| last != "Self"));
        let needs_proof = is_static || call.language.lines.is_standard_method(&call.name);
        if members.len() == 1 && !needs_proof {
            return vec![members[0].clone()];
        }
        let mut suspects = if types.is_empty() { Vec::new() } else { members.to_vec() };
        if !call.language.has.detached_methods && suspects.len() > FEW {
            let files = self.files_of_types(types, call.language).await;
            suspects.retain(|member| files.iter().any(|file| file == member.path()));
        }
        let owners = join_all(suspects.iter().map(|member| self.outer_scopes(&member.line))).await;
        let seen = self.seen(&call.line.path, 1..=u32::MAX);
        // Between types of one name: the caller's own, then one whose module its file names, then the nearest.
        let closeness = |member: &Definition| {
            let module = module_name(member.path());
            let is_own = Within::home(member.path(), call.language) == Within::home(&call.line.path, call.language);
            let is_named =
                seen.iter().any(|line| line.text.split(['/', '.', ':', '"', '\'', ' ']).any(|word| word == module));
            (types.iter().any(|name| name == module), is_own || is_named, nearness(member.path(), &call.line.path))
        };
        let typed = best(&suspects, |member| {
            let owner = owners[suspects.iter().position(|suspect| *suspect == member)?].owner()?;
            Some((Reverse(types.iter().position(|name| name.eq_ignore_ascii_case(owner))?), closeness(member)))
        });
        if !typed.is_empty() || needs_proof {
            return typed;
        }
        // The type is unknown or a subclass. What is left is how things are named, and where they lie.
        let variable = call.receiver.names().last();
        let hints: Vec<String> =
            types.iter().chain(variable).map(|hint| plain(hint)).filter(|hint| hint.len() > 2).collect();
        best(members, |member| {
            let owner = plain(member.header.owner.as_deref().unwrap_or(module_name(member.path())));
            let is_alike = owner.len() > 2 && hints.iter().any(|hint| owner.ends_with(hint) || hint.ends_with(&owner));
            let (is_qualified, is_at_hand, nearness) = closeness(member);
            Some((is_alike, is_qualified, is_at_hand, member.lacks_body(), nearness))
        })
    }

    /// The files that define `types`, or methods of theirs.
    pub(super) async fn files_of_types(&self, types: &[String], language: Language) -> Vec<String> {
        let mut files = Vec::from_iter(self.headers_of_types(types, language).await.into_iter().map(|it| it.line.path));
        files.dedup();
        files
    }

    /// The first lines of `types`, and of the blocks of their methods.
    pub(super) async fn headers_of_types(&self, types: &[String], language: Language) -> Vec<Definition> {
        let is_sought = |name: &&String| !(language.has.only_methods && language.lines.is_standard_module(name));
        let searches = types.iter().filter(is_sought).map(|name| async move {
            let found = self.grep_all(Grep::new(language.lines.type_pattern, name, Within::Language(language))).await;
            Vec::from_iter(found.outside_tests().iter().filter_map(Definition::on).filter(|own| own.name() == name))
        });
        join_all(Vec::from_iter(searches)).await.concat()
    }
}

/// The types in each of `lines` that declares `variable`.
fn declarations<'a>(
    language: Language,
    variable: &'a str,
    lines: impl Iterator<Item = &'a Line>,
) -> impl Iterator<Item = Vec<String>> {
    let declaration = Regex::new(&language.lines.declaration_pattern.replace("NAME", &regex::escape(variable))).ok();
    lines.filter_map(move |line| {
        let code = line.code();
        Some(declared_types(language, &code[declaration.as_ref()?.find(&code)?.start() + variable.len()..]))
    })
}

/// The types in what follows a variable's name where it is declared. Where capitals only export, a type may have none.
fn declared_types(language: Language, tail: &str) -> Vec<String> {
    let parameter = re!(r"^[^(=]+?[,)] ").find(tail).filter(|_| !tail.starts_with(','));
    let own = parameter.map_or(tail, |parameter| parameter.as_str());
    let mut names = type_names(language, own);
    if language.has.capitalised_exports {
        let small = re!(r"^ +\*?([a-z]\w+)([,).]|\s*$)|:= &?([a-z]\w+)(\{|\.New|\.\w+\{)").captures(own);
        names.extend(small.and_then(|small| small.get(1).or(small.get(3))).map(|small| small.as_str().into()));
    }
    names
}

/// The capitalised names in some code. `NewStore` stands for `Store`. Where capitals export, no other call counts.
fn type_names(language: Language, code: &str) -> Vec<String> {
    let names = re!(r"\b([Nn]ew)?([A-Z]\w+)(\()?").captures_iter(code);
    let names =
        names.filter(|found| !language.has.capitalised_exports || found.get(1).is_some() || found.get(3).is_none());
    let names = names.map(|found| found[2].to_owned());
    names.filter(|name| !WRAPPERS.split(' ').any(|wrapper| wrapper == name)).take(3).collect()
}

fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}
