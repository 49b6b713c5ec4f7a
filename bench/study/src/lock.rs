//! `repos.lock`: each repository under study, pinned.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use toml::Spanned;
use toml_edit::{DocumentMut, Item, value};

use crate::digest::is_hex;
use crate::document::Document;
use crate::{Digest, Problem, Result, write_atomic};

pub struct Lock {
    document: Document,
    pub repos: Vec<Repo>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repo {
    pub name: String,
    pub source: Source,
    pub pin: Pin,
    pub size: Size,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    Url(String),
    /// Absolute, or relative to the study.
    Path(PathBuf),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pin {
    Commit(String),
    /// For a plain folder: the digest of its tree.
    Digest(Digest),
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Size {
    Small,
    Medium,
    Large,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LockFile {
    #[serde(rename = "format")]
    _format: IgnoredAny,
    #[serde(default)]
    repo: BTreeMap<Spanned<String>, RepoTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RepoTable {
    source: Spanned<String>,
    commit: Option<Spanned<String>>,
    digest: Option<Spanned<String>>,
    size: Size,
}

impl Lock {
    pub const FILE: &str = "repos.lock";

    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut document = Document::read(path)?;
        let file: LockFile = document.parse()?;
        let repos = file.repo.iter().map(|(name, table)| table.resolve(name, &document)).collect::<Result<_>>()?;
        Ok(Self { document, repos })
    }

    pub fn repo(&self, name: &str) -> Result<&Repo> {
        self.repos.iter().find(|repo| repo.name == name).ok_or_else(|| {
            let mut problem = Problem::unknown("repository", name, self.repos.iter().map(|repo| repo.name.as_str()));
            problem.remedy.push_str(" (`gvg repo add` pins another)");
            problem
        })
    }

    /// Adds `repo` to the file, or replaces the one of its name. Comments and layout stay.
    pub fn store(self, repo: &Repo) -> Result<()> {
        let mut file: DocumentMut = self.document.text.parse().expect("the lock was parsed when it was read");
        // A table cannot stand inside `repo = { ... }`, so that spelling is first made a table too.
        let slot = file.entry("repo").or_insert(Item::None);
        let mut repos = std::mem::take(slot).into_table().unwrap_or_default();
        repos.set_implicit(true);
        let entry = repos.entry(&repo.name).or_insert_with(toml_edit::table);
        let (key, pin, other) = match &repo.pin {
            Pin::Commit(commit) => ("commit", commit.as_str(), "digest"),
            Pin::Digest(digest) => ("digest", digest.as_str(), "commit"),
        };
        entry["source"] = value(repo.source.to_string());
        entry[key] = value(pin);
        entry.as_table_like_mut().and_then(|entry| entry.remove(other));
        entry["size"] = value(repo.size.to_string());
        *slot = Item::Table(repos);
        write_atomic(&self.document.path, file.to_string())
    }
}

impl RepoTable {
    fn resolve(&self, name: &Spanned<String>, document: &Document) -> Result<Repo> {
        Repo::check_name(name.get_ref()).map_err(|problem| document.place(name.span(), problem))?;
        let source = Source::parse(&document.filled("source", &self.source)?)
            .map_err(|problem| document.place(self.source.span(), problem))?;
        let pin = match (&self.commit, &self.digest, &source) {
            (Some(commit), None, _) => Pin::commit(commit.get_ref()).ok_or_else(|| {
                let cause = format!("`{}` is not a full commit id", commit.get_ref());
                document.problem(commit.span(), cause, "write all 40 digits, as `git rev-parse` prints them")
            })?,
            (None, Some(digest), Source::Path(_)) => {
                Digest::parse(digest.get_ref()).map(Pin::Digest).ok_or_else(|| {
                    let remedy = "let `gvg repo add --replace` compute it";
                    document.problem(digest.span(), "a digest has 64 hexadecimal digits", remedy)
                })?
            }
            _ => {
                let cause = format!("`{}` needs exactly one pin", name.get_ref());
                let remedy = "give `commit` for a git repository, or `digest` for a plain folder";
                return Err(document.problem(name.span(), cause, remedy));
            }
        };
        Ok(Repo { name: name.get_ref().clone(), source, pin, size: self.size })
    }
}

impl Repo {
    pub fn check_name(name: &str) -> Result<()> {
        if name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
            return Ok(());
        }
        let remedy = "use letters, digits, `-`, `_` and `.`, and start with a letter or digit";
        Err(Problem::new(format!("`{name}` cannot name a repository"), remedy))
    }
}

impl Source {
    /// Tells a URL from a path as git does: by a colon before the first slash.
    pub fn parse(text: &str) -> Result<Self> {
        if text.split_once(':').is_none_or(|(before, _)| before.contains('/')) {
            return Ok(Self::Path(text.into()));
        }
        let host = text.strip_prefix("https://").or(text.strip_prefix("http://")).and_then(|url| url.split('/').next());
        if host.is_some_and(|host| host.contains('@')) {
            let remedy = "remove them, and let a git credential helper supply them";
            return Err(Problem::new("the URL holds credentials, which would be shared with the lock", remedy));
        }
        Ok(Self::Url(text.to_owned()))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Url(url) => url.fmt(f),
            Self::Path(path) => path.display().fmt(f),
        }
    }
}

impl Pin {
    /// A full SHA-1 or SHA-256 commit id.
    pub fn commit(text: &str) -> Option<Self> {
        (matches!(text.len(), 40 | 64) && is_hex(text)).then(|| Self::Commit(text.to_ascii_lowercase()))
    }

    /// The first digits, for people.
    pub fn short(&self) -> &str {
        let full = match self {
            Self::Commit(commit) => commit,
            Self::Digest(digest) => digest.as_str(),
        };
        full.get(..12).unwrap_or(full)
    }
}

impl Size {
    pub fn of_source_lines(lines: u64) -> Self {
        match lines {
            ..100_000 => Self::Small,
            100_000..1_000_000 => Self::Medium,
            _ => Self::Large,
        }
    }
}
