//! Recognises the first line of a definition.

use std::cmp::Ordering;

use super::{Header, Kind, Language, Line};

/// Definitions compare by their places, since a label names one without showing its line.
#[derive(Debug, Clone)]
pub struct Definition {
    pub line: Line,
    pub header: Header,
    pub language: Language,
    /// A label has said that it stands in a function.
    pub is_local: bool,
}

impl Ord for Definition {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.path(), self.line.number).cmp(&(other.path(), other.line.number))
    }
}

impl PartialOrd for Definition {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Definition {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Definition {}

impl Definition {
    pub fn on(line: &Line) -> Option<Self> {
        let (language, code) = (line.language()?, line.code());
        Some(Self { line: line.clone(), header: (language.lines.header)(code.trim_end())?, language, is_local: false })
    }

    pub fn name(&self) -> &str {
        &self.header.name
    }

    pub fn path(&self) -> &str {
        &self.line.path
    }

    /// Whether it stands in a type or a function, and so cannot be imported.
    pub fn is_inner(&self) -> bool {
        self.is_local || self.header.owner.is_some() || self.line.indent() > 0
    }

    /// Whether code runs in it, rather than merely being grouped by it.
    pub fn holds_code(&self) -> bool {
        !matches!(self.header.kind, Kind::Type | Kind::Impl | Kind::Module)
    }

    /// A method of an interface or a trait.
    pub fn lacks_body(&self) -> bool {
        match self.language.has.detached_methods {
            true => self.line.indent() > 0,
            false if self.language.has.only_methods && self.line.text.contains("=>") => false,
            false => self.is_inner() && self.line.text.trim_end().ends_with(';') && !self.line.text.contains(" = "),
        }
    }

    pub fn described(&self) -> String {
        format!("{} {}", self.name(), self.line.place())
    }
}
