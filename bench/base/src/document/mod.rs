//! A TOML file that a person edits, and errors that point into it.

mod deserializer;
mod errors;
mod letter_case;

use std::fmt::Display;
use std::io::Read;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::{DeserializeOwned, Error as _, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::text::without_bom;
use crate::{FORMAT, OrProblem, Place, Problem, Result};
use deserializer::TomlValue;
use errors::{Cause, Error};

const MAX_MIB: u64 = 32;

pub type Text = Spanned<String>;

pub struct Document {
    pub path: PathBuf,
    pub text: String,
    line_ends: Vec<usize>,
}

impl Document {
    pub fn new(path: &Path, text: String) -> Self {
        Self { path: path.to_owned(), line_ends: text.match_indices('\n').map(|(at, _)| at).collect(), text }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let text = String::from_utf8(read_at_most(path, MAX_MIB)?).map_err(|error| {
            let line = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count();
            Problem::new("the text is not UTF-8", "save the file as UTF-8").at(path, line)
        })?;
        Ok(Self::new(path, without_bom(text.as_str()).to_owned()))
    }

    /// Checks the format version first, so that a newer file is not mistaken for a misspelt one.
    pub fn parse<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.text = letter_case::corrected::<T>(&self.text);
        let root = DeTable::parse(&self.text)
            .map_err(|error| self.explain(Error::custom(error.message()).at(error.span().unwrap_or(0..0))))?;
        let format = root.get_ref().get("format").map(|format| Spanned::<u32>::deserialize(TomlValue(format.clone())));
        match format.transpose().map_err(|error| self.explain(error))? {
            Some(format) if *format.get_ref() == FORMAT => {
                let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
                T::deserialize(TomlValue(root)).map_err(|error| self.explain(error))
            }
            Some(format) => Err(self.place(format.span(), Problem::newer_format(*format.get_ref()))),
            None => Err(self.problem(0..0, "the file names no format", format!("start it with `format = {FORMAT}`"))),
        }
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
                let cause = format!("{what} `{}` is already used on line {}", name.get_ref(), self.line(first));
                return Err(self.problem(name.span(), cause, "rename or remove one of them"));
            }
        }
        Ok(())
    }

    fn explain(&self, error: Error) -> Problem {
        let span = error.span.clone().unwrap_or(0..0);
        let line = self.text.lines().nth(self.line(span.clone()) - 1).unwrap_or_default();
        self.place(span, error.explain(line))
    }
}

/// One of the fixed values of `T`, in any letter case. `what` names them in the error.
pub fn parse_keyword<T: DeserializeOwned>(what: &str, word: &str) -> Result<T> {
    T::deserialize(word.to_lowercase().into_deserializer()).map_err(|error: Error| match error.cause {
        Cause::UnknownValue(_, known) => Problem::unknown(what, word, known.iter().copied()),
        _ => error.explain(word),
    })
}

/// The file may be a pipe, whose size only reading tells.
pub fn read_at_most(path: &Path, mib: u64) -> Result<Vec<u8>> {
    let (file, most, mut bytes) = (std::fs::File::open(path).or_problem("read", path)?, mib << 20, Vec::new());
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    if size > most || file.take(most + 1).read_to_end(&mut bytes).or_problem("read", path)? as u64 > most {
        return Err(
            Problem::new(format!("the file is larger than {mib} MiB"), "split it into several files").in_file(path)
        );
    }
    Ok(bytes)
}
