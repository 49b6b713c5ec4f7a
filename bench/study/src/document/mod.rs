//! A TOML file that a person edits, and errors that point into it.

use std::fmt::Display;
use std::io::Read;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::{FORMAT, OrProblem, Place, Problem, Result};

const MAX_BYTES: u64 = 32 << 20;

pub type Text = Spanned<String>;

pub struct Document {
    pub path: PathBuf,
    pub text: String,
    line_ends: Vec<usize>,
}

#[derive(Deserialize)]
struct Versioned {
    format: Option<Spanned<u32>>,
}

impl Document {
    pub fn new(path: &Path, text: String) -> Self {
        Self { path: path.to_owned(), line_ends: text.match_indices('\n').map(|(at, _)| at).collect(), text }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .or_problem("read", path)?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Problem::new("the file is larger than 32 MiB", "split it into several files").in_file(path));
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
            Problem::new("the text is not UTF-8", "save the file as UTF-8").at(path, line)
        })?;
        Ok(Self::new(path, text.trim_start_matches('\u{feff}').to_owned()))
    }

    /// Checks the format version first, so that a newer file is not mistaken for a misspelt one.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        match self.deserialize::<Versioned>()?.format {
            Some(format) if *format.get_ref() == FORMAT => self.deserialize(),
            Some(format) => Err(self.place(format.span(), Problem::newer_format(*format.get_ref()))),
            None => Err(self.problem(0..0, "the file names no format", format!("start it with `format = {FORMAT}`"))),
        }
    }

    /// Whether this looks like one of gvg's files, of any version.
    pub fn names_a_format(&self) -> bool {
        self.deserialize::<Versioned>().is_ok_and(|file| file.format.is_some())
    }

    pub fn place_of(&self, span: Range<usize>) -> Place {
        Place { file: self.path.as_path().into(), line: self.line(span) }
    }

    fn line(&self, span: Range<usize>) -> usize {
        1 + self.line_ends.partition_point(|&end| end < span.start)
    }

    pub fn problem(&self, span: Range<usize>, cause: impl Into<String>, remedy: impl Into<String>) -> Problem {
        self.place(span, Problem::new(cause, remedy))
    }

    pub fn place(&self, span: Range<usize>, problem: Problem) -> Problem {
        problem.at(&self.path, self.line(span))
    }

    /// The text of `key`, which must not be blank.
    pub fn filled(&self, key: &str, value: &Spanned<String>) -> Result<String> {
        match value.get_ref().trim() {
            "" => Err(self.problem(value.span(), format!("`{key}` is empty"), "fill it in")),
            text => Ok(text.replace("\r\n", "\n")),
        }
    }

    pub fn optional(&self, key: &str, text: &Option<Text>) -> Result<Option<String>> {
        text.as_ref().map(|text| self.filled(key, text)).transpose()
    }

    pub fn within<T>(&self, key: &str, value: &Option<Spanned<T>>, range: RangeInclusive<T>) -> Result<Option<T>>
    where
        T: Copy + PartialOrd + Display,
    {
        match value {
            Some(value) if !range.contains(value.get_ref()) => {
                let remedy = format!("write a number from {} to {}", range.start(), range.end());
                Err(self.problem(value.span(), format!("`{key}` cannot be {}", value.get_ref()), remedy))
            }
            value => Ok(value.as_ref().map(|value| *value.get_ref())),
        }
    }

    /// Refuses the second of two equal `names`.
    pub fn distinct<'a>(&self, what: &str, names: impl IntoIterator<Item = &'a Spanned<String>>) -> Result<()> {
        let mut seen = std::collections::HashMap::new();
        for name in names {
            if let Some(first) = seen.insert(name.get_ref().trim(), name.span()) {
                let cause = format!("{what} `{}` already stands on line {}", name.get_ref(), self.line(first));
                return Err(self.problem(name.span(), cause, "rename or remove one of them"));
            }
        }
        Ok(())
    }

    fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| self.place(error.span().unwrap_or(0..0), explain(error.message())))
    }
}

fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

/// Puts serde's and the TOML parser's messages into a user's words, with a remedy.
fn explain(message: &str) -> Problem {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let first = quoted.next().unwrap_or_default();
    if message.starts_with("unknown field") {
        let known: Vec<_> = quoted.collect();
        let mut problem = Problem::unknown("key", first, known.iter().copied());
        if gvg_session::closest(first, known).is_none() {
            problem.remedy.push_str(". A key belongs to the nearest [table] above it");
        }
        problem
    } else if message.starts_with("unknown variant") {
        Problem::unknown("value", first, quoted)
    } else if message.starts_with("missing field") {
        Problem::new(format!("`{first}` is missing"), format!("add `{first} = ...` to the table that starts here"))
    } else if let Some((found, expected)) = message.rsplit_once(", expected ").filter(|_| is_mismatch(message)) {
        let expected = match expected {
            "u32" | "u64" => "a whole number that is not negative, without quotes",
            "f64" => "a number, without quotes",
            "a string" => "text in quotes",
            "a sequence" => "a list: [...] for values, or [[name]] above each table",
            table if table.starts_with("struct ") || table == "a map" => "a table",
            other => other,
        };
        Problem::new(found, format!("write {expected}"))
    } else if message.starts_with("duplicate key") {
        Problem::new("this key or table is given twice", "remove one of them")
    } else {
        Problem::new(format!("not valid TOML: {}", message.trim()), "mend the syntax here; text needs quotes around it")
    }
}

fn is_mismatch(message: &str) -> bool {
    message.starts_with("invalid type") || message.starts_with("invalid value")
}
