//! Whether a piece of evidence still stands on its line, and where it went if not.

use std::collections::{BTreeSet, HashMap};
use std::io::ErrorKind;
use std::path::Path;

use gvg_base::{Problem, Result};

use super::sources::{Sources, text_in};
use crate::question::{Evidence, Fact, LineDigest, Question};

pub(super) enum EvidenceState {
    Holds,
    Undigested(Evidence),
    Shifted(Evidence),
    Lost(String),
}

/// Refuses a key that was written for other code than `checkout`, since it would grade right answers as wrong.
pub(crate) fn require_evidence(question: &Question, checkout: &Path) -> Result<()> {
    let mut files = HashMap::new();
    for evidence in question.key.facts().iter().flat_map(Fact::places) {
        let text = files.entry(&evidence.path).or_insert_with(|| text_in(checkout, &evidence.path).ok());
        let now = text.as_ref().and_then(|text| Evidence::in_file(&evidence.path, evidence.line, text));
        if !now.is_some_and(|now| evidence.digest.is_none() || now == *evidence) {
            return Err(stale_key(question, evidence));
        }
    }
    Ok(())
}

fn stale_key(Question { id, repo, place, .. }: &Question, evidence: &Evidence) -> Problem {
    place.problem(
        format!(
            "the key of `{id}` relies on {}, which has changed or is missing in the checkout of `{}`",
            evidence.place(),
            repo.name
        ),
        "`gvg questions check` lists all such lines, and its --update follows those that moved; \
         if repos.local names a folder for it, check that this is the pinned code",
    )
}

/// For each question, the state of all its evidence.
pub(super) fn states<'a>(set: &'a [Question], sources: &Sources) -> Vec<HashMap<&'a Evidence, EvidenceState>> {
    let evidence_of = |question: &'a Question| Vec::from_iter(question.key.facts().iter().flat_map(Fact::places));
    let all = Vec::from_iter(set.iter().flat_map(evidence_of));
    let mut files = HashMap::new();
    for evidence in &all {
        let digests = || sources.text(&evidence.path).map(|text| Vec::from_iter(text.lines().map(LineDigest::of)));
        files.entry(&evidence.path).or_insert_with(digests);
    }
    let state = |evidence: &Evidence, own: &[&Evidence]| match &files[&evidence.path] {
        Ok(lines) => Lines(lines).state(evidence, own, &all),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            EvidenceState::Lost("the checkout has no such file".to_owned())
        }
        Err(error) => EvidenceState::Lost(format!("the file cannot be read: {error}")),
    };
    set.iter().map(evidence_of).map(|own| own.iter().map(|&it| (it, state(it, &own))).collect()).collect()
}

/// The digest of each line of a file.
struct Lines<'a>(&'a [LineDigest]);

impl Lines<'_> {
    /// `own` is the evidence of the same question, and `all` that of the set.
    fn state(&self, evidence: &Evidence, own: &[&Evidence], all: &[&Evidence]) -> EvidenceState {
        let here = self.0.get(evidence.line as usize - 1);
        let too_short = || EvidenceState::Lost(format!("the file ends at line {}", self.0.len()));
        if evidence.digest.is_none() {
            let digested = |digest: &LineDigest| Evidence { digest: Some(digest.clone()), ..evidence.clone() };
            return here.map(digested).map_or_else(too_short, EvidenceState::Undigested);
        }
        let found = self.like(evidence);
        let is_twin = |other: &&&Evidence| (&other.path, &other.digest) == (&evidence.path, &evidence.digest);
        let twins = BTreeSet::from_iter(own.iter().filter(is_twin).map(|twin| twin.line));
        let line = if twins.len() == found.len() {
            // Equal lines keep their order.
            twins.iter().position(|&line| line == evidence.line).map(|rank| found[rank])
        } else if found.contains(&evidence.line) {
            Some(evidence.line)
        } else {
            self.by_neighbours(evidence, all).filter(|line| found.contains(line) && twins.len() < found.len())
        };
        match line {
            Some(line) if line == evidence.line => EvidenceState::Holds,
            Some(line) => EvidenceState::Shifted(Evidence { line, ..evidence.clone() }),
            None if found.is_empty() && here.is_none() => too_short(),
            None if found.is_empty() => EvidenceState::Lost("no line of the file has this digest".to_owned()),
            None => {
                let lines = Vec::from_iter(found.iter().take(5).map(u32::to_string)).join(", ");
                EvidenceState::Lost(format!("the line has changed, and may have moved to any of: {lines}"))
            }
        }
    }

    fn like(&self, evidence: &Evidence) -> Vec<u32> {
        (1..).zip(self.0).filter(|(_, digest)| evidence.digest.as_ref() == Some(digest)).map(|(line, _)| line).collect()
    }

    /// Where the line is if it moved as far as the unmistakable evidence on both sides of it did.
    fn by_neighbours(&self, evidence: &Evidence, all: &[&Evidence]) -> Option<u32> {
        let anchors = all.iter().filter(|other| other.path == evidence.path && other.digest != evidence.digest);
        let shift = |other: &&Evidence| match self.like(other)[..] {
            [now] => Some((other.line, i64::from(now) - i64::from(other.line))),
            _ => None,
        };
        let (above, below): (Vec<_>, Vec<_>) = anchors.filter_map(shift).partition(|(line, _)| *line < evidence.line);
        let (above, below) = (above.into_iter().max()?.1, below.into_iter().min()?.1);
        u32::try_from(i64::from(evidence.line) + above).ok().filter(|_| above == below)
    }
}
