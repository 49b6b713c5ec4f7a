//! The type of a call's object, where every variable and method is declared with one.

use gvg_lang::is_word;
use gvg_lang::overloads::simple_name;

use super::Search;
use super::classes::bases;
use crate::grep::{Grep, Within};
use crate::source::{Call, Kind, Line, Receiver, re};

/// A chain of calls that goes on in a new line starts at most so far up.
const CHAIN_LINES: u32 = 3;

impl Search<'_> {
    /// The types in which the method of `call` is sought, in their order. `None` if the text does not tell.
    pub(super) async fn receiver_types(&self, call: &Call) -> Option<Vec<String>> {
        let types = match (&call.receiver, call.receiver.names()) {
            (Receiver::Expression(_), _) => self.types_of_result(call).await?,
            (_, [only]) if only == "super" || only == "base" => self.types_around(&call.line, true).await,
            (_, [.., variable]) if !call.is_on_self() => self.types_of_variable(call, variable).await?,
            _ => self.types_around(&call.line, false).await,
        };
        // A type parameter says nothing.
        Some(types).filter(|types| !types.iter().all(|name| re!(r"^([A-Z]\d?|T[A-Z][a-z]\w*)$").is_match(name)))
    }

    /// From the innermost outwards, or else the bases of the innermost.
    async fn types_around(&self, line: &Line, bases_only: bool) -> Vec<String> {
        // An outline of types does not show where one ends, but a method's indentation does.
        let function = self.scopes(line).await.outer_function().map(|function| function.line.clone());
        let scopes = self.outer_scopes(function.as_ref().filter(|it| !it.text.is_empty()).unwrap_or(line)).await;
        let around = scopes.0.iter().rev().filter_map(|scope| match scope.header.kind {
            Kind::Type => Some(scope.name().to_owned()),
            _ => scope.header.owner.clone(),
        });
        let types = Vec::from_iter(around);
        match (bases_only, line.language()) {
            (true, Some(language)) => {
                let headers = self.headers_of_types(&types[..types.len().min(1)], language).await;
                headers.iter().filter(|header| header.path() == line.path).flat_map(bases).collect()
            }
            _ => types,
        }
    }

    async fn types_of_variable(&self, call: &Call, variable: &str) -> Option<Vec<String>> {
        let (line, rules) = (&call.line, call.language.lines);
        let declare =
            |line: &Line| declaration(&line.code(), variable).map(|(name, value)| (name.to_owned(), value.to_owned()));
        let read_from = self.unseen(&line.path, 1..=line.number).map_or(1, |unseen| unseen.end() + 1);
        let mut found = self.seen(&line.path, read_from..=line.number).iter().rev().find_map(declare);
        if found.is_none() {
            self.grep_all(Grep::new(rules.declaration_pattern, variable, Within::file(&line.path))).await;
            let (above, below) =
                (self.seen(&line.path, 1..=line.number), self.seen(&line.path, line.number..=u32::MAX));
            found = above.iter().rev().chain(&below).find_map(declare);
        }
        match found {
            Some((name, value)) if name == "var" => {
                let value = re!(r"(\.ConfigureAwait\(\w+\))?;\s*$").replace(&value, "");
                self.types_made_by(&value, call).await
            }
            Some((name, _)) => Some(vec![name]),
            // A type, or else a property of another file, which is often named after its interface.
            None if re!("^[A-Z].*[a-z]").is_match(variable) => {
                let types = vec![format!("I{variable}"), variable.to_owned()];
                let is_first = call.receiver.names().len() == 1;
                (is_first || !self.headers_of_types(&types, call.language).await.is_empty()).then_some(types)
            }
            None => None,
        }
    }

    async fn types_of_result(&self, call: &Call) -> Option<Vec<String>> {
        let mut before = call.before.clone();
        if before.trim() == "." {
            let above = call.line.number.saturating_sub(CHAIN_LINES).max(1)..=call.line.number - 1;
            before = String::from_iter(self.view(&call.line.path, above).await.iter().map(Line::code));
        }
        self.types_made_by(before.trim_end_matches(|c: char| ".?!".contains(c) || c.is_whitespace()), call).await
    }

    /// The types that the expression at the end of `code` may have, if that is a call or a cast.
    async fn types_made_by(&self, code: &str, call: &Call) -> Option<Vec<String>> {
        if let Some(made) = re!(r"^ = new ([\w.]+)[^.]*$").captures(code) {
            return Some(vec![simple_name(&made[1]).into()]);
        }
        let mut depth = 0;
        let opener = code.strip_suffix(')')?.rfind(|c| {
            depth += i32::from(c == ')') - i32::from(c == '(');
            depth < 0
        })?;
        if let Some(cast) = re!(r"^\(\(([A-Z][\w.]*)(?:<.*?>)?\) ?\w").captures(&code[opener..]) {
            return Some(vec![simple_name(&cast[1]).into()]);
        }
        let called = re!(r"(new (?:\w+\.)*)?(\w+)(?:<[^()]*>)?$").captures(&code[..opener])?;
        let name = called[2].to_owned();
        if called.get(1).is_some() {
            return Some(vec![name]);
        } else if call.language.lines.is_standard_method(&name) {
            return None;
        }
        let method = Call { name, receiver: Receiver::Expression(None), ..call.clone() };
        let found = self.candidates(&method, Within::Language(call.language)).await.definitions;
        let returned = |line: &Line| {
            let before = line.code().split_once(&format!(" {}", method.name))?.0.to_owned();
            let awaited = re!(r"Task<(.*)>$").captures(&before).map(|inner| inner[1].to_owned());
            type_at_end(&awaited.unwrap_or(before)).map(String::from)
        };
        let mut types = Vec::from_iter(found.iter().filter_map(|found| returned(&found.line)));
        types.dedup();
        Some(types).filter(|types| !types.is_empty())
    }
}

/// The type with which `code` declares `variable`, and what follows the name.
fn declaration<'a>(code: &'a str, variable: &str) -> Option<(&'a str, &'a str)> {
    code.match_indices(variable).find_map(|(at, _)| {
        let after = &code[at + variable.len()..];
        let name = type_at_end(code[..at].strip_suffix(' ')?)?;
        re!(r"^( [=:{]| in | &&|[;,)]|\s*$)").is_match(after).then_some((name, after))
    })
}

/// The type that `code` ends with, without its type arguments.
fn type_at_end(code: &str) -> Option<&str> {
    let mut depth = 0;
    let start = code.rfind(|c| {
        depth += i32::from(c == '>') - i32::from(c == '<');
        depth == 0 && !is_word(c) && !"<.?[]".contains(c)
    });
    let name = simple_name(start.map_or(code, |at| &code[code.ceil_char_boundary(at + 1)..]));
    re!(r"^([A-Z]\w*(\[\])*|var|string|object)$").is_match(name).then_some(name).filter(|_| depth == 0)
}
