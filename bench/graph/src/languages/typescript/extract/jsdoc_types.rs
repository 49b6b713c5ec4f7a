//! The type expressions of JSDoc tags.

use super::*;

/// A longer type is not read, which also bounds the recursion over it.
const MAX_TYPE_BYTES: usize = 1000;

impl Extractor<'_> {
    pub(super) fn doc_type(&mut self, text: &str) -> TermId {
        let text = trim(text).trim_start_matches(['?', '!']).trim_end_matches(['?', '=']);
        let enclosed = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        let term = match text {
            "" | "any" | "unknown" | "object" | "Object" | "Function" => return UNKNOWN,
            "null" | "undefined" | "void" | "never" => return NOTHING,
            "string" | "String" | "number" | "Number" | "boolean" | "Boolean" | "true" | "false" => return PRIMITIVE,
            "this" => return self.this_type(),
            _ if text.len() > MAX_TYPE_BYTES => return UNKNOWN,
            _ if let Some((parameters, returns)) = function_parts(text) => {
                let parameters = split(parameters, ',').into_iter().filter(|parameter| !parameter.contains("this:"));
                let parameters =
                    parameters.filter_map(|named| split(named, ':').pop()).map(|it| self.doc_type(it)).collect();
                let returns = self.doc_type(returns);
                return self.doc_function(parameters, returns);
            }
            _ if split(text, '|').len() > 1 => {
                let arms = self.doc_types(text, '|');
                return self.union(arms);
            }
            _ if split(text, '&').len() > 1 => Term::Intersection(self.doc_list(text, '&')),
            _ if text.starts_with(['"', '\'']) => Term::Literal(Name::new(text.trim_matches(['"', '\'']))),
            _ if let Some(item) = text.strip_prefix("...").or_else(|| text.strip_suffix("[]")) => {
                Term::Array(self.doc_type(item))
            }
            _ if let Some(inner) = enclosed('(', ')').or_else(|| text.strip_prefix("readonly ")) => {
                return self.doc_type(inner);
            }
            _ if let Some(items) = enclosed('[', ']') => Term::Tuple(self.doc_list(items, ',')),
            _ if let Some(fields) = enclosed('{', '}') => Term::Instance(self.doc_object(fields)),
            _ if let Some(path) = text.strip_prefix("typeof ") => return self.doc_path(path),
            _ => match text.strip_suffix('>').and_then(|generic| generic.split_once('<')) {
                Some(("Object" | "Object.", arguments)) => {
                    Term::Documented(self.term(Term::Global(Name::of("Record"))), self.doc_list(arguments, ','))
                }
                Some((path, arguments)) => Term::Documented(self.doc_path(path), self.doc_list(arguments, ',')),
                None => Term::Documented(self.doc_path(text), Run::EMPTY),
            },
        };
        self.term(term)
    }

    pub(super) fn doc_function(&mut self, parameters: Vec<TermId>, returns: TermId) -> TermId {
        let signature = Signature { parameters: self.list(parameters), returns, ..Signature::UNKNOWN };
        let signature = self.facts.signatures.add(signature);
        self.term(Term::Function(signature))
    }

    fn doc_types(&mut self, text: &str, separator: char) -> Vec<TermId> {
        split(text, separator).into_iter().map(|part| self.doc_type(part)).collect()
    }

    fn doc_list(&mut self, text: &str, separator: char) -> Terms {
        let types = self.doc_types(text, separator);
        self.list(types)
    }

    fn doc_object(&mut self, fields: &str) -> ShapeId {
        let shape = self.shape(ShapeKind::Type);
        for field in split(fields, ',').into_iter().flat_map(|fields| split(fields, ';')) {
            if let [name, type_text] = split(field, ':')[..] {
                let name = trim(name).trim_end_matches('?');
                let name = if name.starts_with('[') { INDEX } else { Name::new(name) };
                let term = self.doc_type(type_text);
                self.add_member(self.facts.shapes[shape].members, name, DeclKind::Value(term), None);
            }
        }
        shape
    }

    /// `A.B` or `import("module").B`.
    fn doc_path(&mut self, text: &str) -> TermId {
        let (mut term, rest) = match text.strip_prefix("import(").and_then(|import| import.split_once(')')) {
            Some((specifier, rest)) => {
                let specifier = self.facts.specifiers.add(specifier.trim_matches(['"', '\'']).into());
                (self.term(Term::Module(specifier)), rest)
            }
            None => {
                let (first, rest) = text.split_once('.').unwrap_or((text, ""));
                (self.name(Name::new(first), Meaning::Both), rest)
            }
        };
        for name in rest.split('.').filter(|name| !name.is_empty()) {
            term = self.term(Term::Member(term, Name::new(name)));
        }
        term
    }
}

/// The parameters and the result of `function(A): B` or `(a: A) => B`.
fn function_parts(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_start_matches("function").trim_start().strip_prefix('(')?;
    let (end, _) = outermost(rest).find(|&(_, c)| c == ')')?;
    let after = trim(&rest[end + 1..]);
    let returns = if text.starts_with('(') { after.strip_prefix("=>")? } else { after.trim_start_matches(':') };
    Some((&rest[..end], returns))
}

/// The characters that lie in no brackets, and a closing bracket that nothing has opened.
pub fn outermost(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0u32;
    text.char_indices().filter(move |&(at, c)| {
        let is_outside = depth == 0;
        match c {
            '(' | '[' | '{' | '<' => depth += 1,
            '>' if text[..at].ends_with('=') => {}
            ')' | ']' | '}' | '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_outside
    })
}

fn split(text: &str, separator: char) -> Vec<&str> {
    let ends = outermost(text).filter(|&(_, c)| c == separator).map(|(at, _)| at).chain([text.len()]);
    ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end + 1)..end])).collect()
}

/// Without the stars that start a comment's lines.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '*')
}
