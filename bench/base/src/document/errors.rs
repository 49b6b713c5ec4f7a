//! What is wrong with a TOML file, in a user's words.

use std::fmt::Display;
use std::ops::Range;

use serde::de::{Expected, Unexpected};

use crate::Problem;

#[derive(Debug, thiserror::Error)]
#[error("{cause:?}")]
pub struct Error {
    pub cause: Cause,
    pub span: Option<Range<usize>>,
}

#[derive(Debug)]
pub enum Cause {
    /// With the keys that are known there.
    UnknownKey(String, &'static [&'static str]),
    UnknownValue(String, &'static [&'static str]),
    MissingKey(&'static str),
    Mismatch {
        found: String,
        expected: String,
    },
    /// The TOML parser tells its errors apart only by their messages.
    Syntax(String),
}

impl Error {
    fn new(cause: Cause) -> Self {
        Self { cause, span: None }
    }

    /// Keeps a span that it already has.
    pub fn at(self, span: Range<usize>) -> Self {
        Self { span: self.span.or(Some(span)), ..self }
    }

    /// `line` is the one at fault.
    pub fn explain(self, line: &str) -> Problem {
        match self.cause {
            Cause::UnknownKey(key, known) => {
                let mut problem = Problem::unknown("key", &key, known.iter().copied());
                if crate::closest(&key, known.iter().copied()).is_none() {
                    problem.remedy.push_str(". A key belongs to the nearest [table] above it");
                }
                problem
            }
            Cause::UnknownValue(value, known) => Problem::unknown("value", &value, known.iter().copied()),
            Cause::MissingKey(key) => {
                Problem::new(format!("`{key}` is missing"), format!("add `{key} = ...` to the table that starts here"))
            }
            Cause::Mismatch { found, expected } => Problem::new(found, format!("write {expected}")),
            Cause::Syntax(message) if message.starts_with("duplicate key") => {
                Problem::new("this key or table is given twice", "remove one of them")
            }
            Cause::Syntax(message) => {
                Problem::new(format!("not valid TOML: {}", message.trim()), syntax_remedy(&message, line))
            }
        }
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(Cause::Syntax(message.to_string()))
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self::new(Cause::UnknownKey(key.into(), known))
    }

    fn unknown_variant(value: &str, known: &'static [&'static str]) -> Self {
        Self::new(Cause::UnknownValue(value.into(), known))
    }

    fn missing_field(key: &'static str) -> Self {
        Self::new(Cause::MissingKey(key))
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::new(Cause::Mismatch { found: format!("invalid type: {found}"), expected: expected.to_string() })
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::new(Cause::Mismatch { found: format!("invalid value: {found}"), expected: expected.to_string() })
    }
}

fn syntax_remedy(message: &str, line: &str) -> &'static str {
    if message.contains("recurs") {
        "nest lists and tables at most 80 deep"
    } else if line.contains('\r') {
        "save the file with LF or CRLF line ends"
    } else if line.contains('\u{a0}') {
        "fix the syntax here; the line has a no-break space, which is allowed only inside quotes"
    } else if crate::re!(r"=\s*-?\d+,\d").is_match(line) {
        "a number has no comma: write decimals as 0.8, and thousands as 1_000"
    } else if line.contains(['“', '”', '„', '‘', '’']) {
        "put straight quotes around text, not curly ones"
    } else if line.contains('\\') {
        "fix the syntax here; text with a backslash needs single quotes around it"
    } else if line.contains(';') {
        "fix the syntax here; commas separate the items of a list, and a comment starts with #"
    } else {
        "fix the syntax here; text needs quotes around it"
    }
}
