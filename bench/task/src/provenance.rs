//! Where a task's key came from. gvg's graph is one of the arms, so a reader must know which keys owe something to it.

use std::collections::BTreeSet;

use gvg_base::re;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    pub origin: KeyOrigin,
    /// Those of the source files in which the key's evidence stands.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub languages: BTreeSet<String>,
    /// Present if gvg drew the question.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drawn: Option<Drawn>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum KeyOrigin {
    /// gvg's graph, confirmed by a text search.
    Graph,
    CompilerIndex,
    /// A search of the text, in which the graph had no part.
    TextSearch,
    User,
    ModelLabelled,
    /// Bare words without evidence, which gvg never writes itself.
    Imported,
    /// An editing task is judged by the repository's tests.
    Tests,
    #[default]
    Unknown,
}

/// What the draw of a whole set covered and rejected.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Drawn {
    /// The lines of source from which subjects could be drawn, counted as in a [`Census`](crate::Census).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<u64>,
    pub rejected: Rejected,
}

/// Candidates that gave no question.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rejected {
    pub unsuitable: u32,
    pub ambiguous: u32,
    pub unconfirmed: u32,
}

impl Drawn {
    /// gvg 0.1.0 wrote its counts only as a table in the comment above a set.
    pub(crate) fn from_comment(set: &str) -> Option<Self> {
        let comment = Vec::from_iter(set.lines().take_while(|line| line.starts_with('#')));
        let row = |line: &&str| {
            let (_, counts) = re!(r"^# [a-z]+ +\d+ +\d+ +(\d+) +(\d+) +(\d+)\s*$").captures(line)?.extract();
            let [unsuitable, ambiguous, unconfirmed] = counts.map(|count| count.parse().ok());
            Some(Rejected { unsuitable: unsuitable?, ambiguous: ambiguous?, unconfirmed: unconfirmed? })
        };
        let rows = Vec::from_iter(comment.iter().filter_map(row));
        let is_drawn = comment.iter().any(|line| line.starts_with("# Drawn by `gvg questions generate`"));
        (is_drawn && !rows.is_empty()).then(|| Self { lines: None, rejected: rows.into_iter().sum() })
    }
}

impl Rejected {
    pub fn total(self) -> u64 {
        [self.unsuitable, self.ambiguous, self.unconfirmed].into_iter().map(u64::from).sum()
    }
}

impl std::iter::Sum for Rejected {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, it| Self {
            unsuitable: sum.unsuitable.saturating_add(it.unsuitable),
            ambiguous: sum.ambiguous.saturating_add(it.ambiguous),
            unconfirmed: sum.unconfirmed.saturating_add(it.unconfirmed),
        })
    }
}
