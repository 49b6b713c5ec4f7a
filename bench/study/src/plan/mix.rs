//! The share of each kind of work, at which a verdict's bill is added up.

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;

use gvg_base::{Problem, Result};
use gvg_session::Kind;
use serde::Serialize;
use strum::VariantNames;

/// The shares add up to 1.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Mix(BTreeMap<Kind, f64>);

const EXAMPLE: &str = "give each kind a weight, such as 3 for structural and 1 for exact";

impl Mix {
    /// From weights of any size. There is none if all are 0.
    pub fn of(weights: impl IntoIterator<Item = (Kind, f64)>) -> Option<Self> {
        let mut shares = BTreeMap::from_iter(weights);
        let total: f64 = shares.values().sum();
        shares.values_mut().for_each(|share| *share /= total);
        (total > 0.0 && total.is_finite()).then_some(Self(shares))
    }

    pub(super) fn named<'a>(weights: impl IntoIterator<Item = (&'a str, f64)>) -> Result<Self> {
        let mut kinds = BTreeMap::new();
        for (name, weight) in weights {
            let unknown = |_| Problem::unknown("kind", name, Kind::VARIANTS.iter().copied());
            let kind: Kind = name.parse().map_err(unknown)?;
            if !(0.0..=1e12).contains(&weight) {
                return Err(Problem::new(format!("the weight of {kind} is {weight}"), EXAMPLE));
            }
            if kinds.insert(kind, weight).is_some() {
                return Err(Problem::new(format!("the mix names {kind} twice"), EXAMPLE));
            }
        }
        Self::of(kinds).ok_or_else(|| Problem::new("no kind has a share in the mix", EXAMPLE))
    }

    /// A mix names exactly the kinds of its study, so that none is left out by a slip.
    pub fn check(&self, kinds: impl IntoIterator<Item = Kind>) -> Result<()> {
        let kinds = BTreeSet::from_iter(kinds.into_iter().filter(|kind| kind.is_judged()));
        if let Some((kind, _)) = self.shares().find(|(kind, _)| !kinds.contains(kind)) {
            let cause = format!("the mix has {kind} questions, but no verdict of this study uses that kind");
            return Err(Problem::new(cause, "take that kind out of the mix"));
        }
        match kinds.iter().find(|kind| !self.0.contains_key(kind)) {
            Some(kind) => Err(Problem::new(
                format!("the mix says nothing of {kind} questions"),
                "give that kind a weight, which may be 0",
            )),
            None => Ok(()),
        }
    }

    /// The kinds that have a share.
    pub fn shares(&self) -> impl Iterator<Item = (Kind, f64)> {
        self.0.iter().map(|(kind, share)| (*kind, *share)).filter(|(_, share)| *share > 0.0)
    }

    /// The mix for a verdict that has so many `questions` of each kind: the `stated` one, or else its own. There is
    /// none if it lacks a kind of the stated mix, whose part of the bill is then unknown.
    pub fn in_force(stated: Option<&Self>, questions: &BTreeMap<Kind, usize>) -> Option<Self> {
        match stated {
            Some(stated) => stated.shares().all(|(kind, _)| questions.contains_key(&kind)).then(|| stated.clone()),
            None => Self::of(questions.iter().map(|(kind, count)| (*kind, *count as f64))),
        }
    }
}

/// As in `structural=3,exact=1`.
impl FromStr for Mix {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self> {
        let mut weights = Vec::new();
        for part in text.split(',') {
            let weight =
                part.split_once('=').and_then(|(kind, weight)| Some((kind.trim(), weight.trim().parse().ok()?)));
            let unreadable = || Problem::new(format!("`{part}` is not KIND=WEIGHT"), "write structural=3,exact=1");
            weights.push(weight.ok_or_else(unreadable)?);
        }
        Self::named(weights)
    }
}
