//! What the graph needs to know to find every place that names a symbol, and not only the calls.

use gvg_base::re;

use crate::{Node, is_word};

pub struct MentionRules {
    /// What a node is, if the names within it are no ordinary code.
    pub special: for<'t> fn(Node<'t>) -> Option<Special<'t>>,
    /// The part of a comment's line that a compiler or a checker reads.
    pub code_in_comment: Option<fn(&str) -> Option<&str>>,
    /// The part of a line at the head of a definition that may hand it to a library, as a decorator does.
    pub handover: fn(&str) -> Option<&str>,
    pub conventions: Conventions,
    /// Members are found by their name at run time, so a string may name one, and a subclass may replace a field.
    pub is_dynamic: bool,
}

/// How libraries find what no code names. Spaces part the words of each list.
pub struct Conventions {
    /// The folders, and the parts of a file's name, whose top-level definitions a framework loads.
    pub places: &'static str,
    /// The names that it looks for there or anywhere. One that ends in `_` is the start of a name.
    pub names: &'static str,
    /// The members that it looks for on an object that it is given. One that ends in `*` is the first word of a name.
    pub members: &'static str,
}

impl Conventions {
    pub(crate) const NONE: Self = Self { places: "", names: "", members: "" };

    pub fn may_find(&self, path: &str, name: &str, is_member: bool) -> bool {
        if is_member {
            let starts = |word| name.strip_prefix(word).is_some_and(|rest| rest.starts_with(char::is_uppercase));
            return self.members.split_whitespace().any(|it| it == name || it.strip_suffix('*').is_some_and(starts));
        }
        self.names.split_whitespace().any(|it| it == name || (it.ends_with('_') && name.starts_with(it)))
            || path.split(['/', '.', '+']).any(|part| self.places.split_whitespace().any(|it| it == part))
    }
}

pub enum Special<'t> {
    /// It imports or exports names, from this module if from any.
    Import(&'t str),
    /// It uses nothing, as a docstring does not.
    Inert,
    /// It finds something by a name that `key` gives at run time.
    Lookup { holder: Holder<'t>, key: Node<'t>, is_called: bool },
}

/// Where a name is looked up.
pub enum Holder<'t> {
    /// The object or class whose method is running.
    Own,
    /// The top level of the file.
    File,
    Other(Node<'t>),
    Unknown,
}

/// The decorator or attribute that `line` starts with, unless it is one of `inert`, which spaces part.
pub(crate) fn annotation<'l>(line: &'l str, opener: &str, inert: &str) -> Option<&'l str> {
    let rest = line.strip_prefix(opener)?;
    let path = &rest[..rest.find(|c| !is_word(c) && !matches!(c, '.' | ':')).unwrap_or(rest.len())];
    let name = path.rsplit(['.', ':']).next();
    inert.split(' ').all(|inert| Some(inert) != name).then(|| &line[..opener.len() + path.len()])
}

/// The lookup that running the text `code` amounts to.
pub(crate) fn evaluated(code: Node) -> Special {
    let selects_member = re!(r#"^\w?["'`][^"'`]*\."#).is_match(code.text());
    Special::Lookup { holder: if selects_member { Holder::Unknown } else { Holder::File }, key: code, is_called: true }
}

/// Whether `node` is what a call calls.
pub(crate) fn is_callee(node: Node) -> bool {
    matches!(node.field_name(), "function" | "constructor")
}
