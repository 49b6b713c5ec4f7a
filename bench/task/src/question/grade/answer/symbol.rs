//! A symbol's name, with whatever qualifies it.

use std::fmt;

use gvg_base::re;

/// `name`, `Type.name`, `module::Type::name` or `path/to/file.py:name`. Parameters after it do not count.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Symbol {
    pub path: Option<String>,
    /// Never empty. The last is the name.
    parts: Vec<String>,
}

impl Symbol {
    pub fn parse(written: &str) -> Self {
        let (written, _) = gvg_lang::overloads::split_symbol(written.trim());
        // A report parses millions of names, and few have a path.
        let with_path = written.contains(':').then(|| re!(r"^(.+?\.\w+):([^:].*)").captures(written)).flatten();
        let (path, symbol) = match with_path.map(|parts| parts.extract()) {
            Some((_, [path, symbol])) => (Some(path.to_owned()), symbol),
            None => (None, written),
        };
        let parts = symbol.split(['.', ':', '#', '(', ')', '*']).filter(|part| !part.is_empty());
        let parts = Vec::from_iter(parts.map(str::to_owned));
        Self { path, parts: if parts.is_empty() { vec![symbol.to_owned()] } else { parts } }
    }

    pub fn name(&self) -> &str {
        &self.parts[self.parts.len() - 1]
    }

    pub fn owner(&self) -> Option<&str> {
        self.parts.iter().rev().nth(1).map(String::as_str)
    }

    pub fn parts(&self) -> &[String] {
        &self.parts
    }

    /// A constructor goes by its class's name too.
    pub(crate) fn has_name_of(&self, other: &Self) -> bool {
        let is_constructor = |symbol: &Self| gvg_lang::is_constructor(symbol.name());
        let constructs = |a: &Self, class: &Self| is_constructor(a) && a.owner() == Some(class.name());
        self.name() == other.name() || constructs(self, other) || constructs(other, self)
    }

    /// The owner, if it is a type. A variable or a package says nothing.
    pub(crate) fn type_name(&self) -> Option<&str> {
        self.owner().filter(|owner| owner.starts_with(char::is_uppercase) && *owner != "Self")
    }

    /// Whether this is written with a type that `other` does not have.
    pub(crate) fn has_other_type_than(&self, other: &Self) -> bool {
        let is_foreign = |owner: &str| !other.parts.iter().any(|part| part.eq_ignore_ascii_case(owner));
        self.name() == other.name() && other.owner().is_some() && self.type_name().is_some_and(is_foreign)
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.parts.join("."))
    }
}
