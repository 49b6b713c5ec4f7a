//! Holding a question set against its checkout: does the evidence stand, and is there reason to doubt a key?

mod calls;
mod evidence;
mod foreign;
mod prompt;
mod shortest;
mod sources;
mod subject;
mod support;
mod unaccounted;
mod unread;

use std::collections::{BTreeSet, HashMap};

use gvg_graph::Graph;
use serde::Serialize;

use self::evidence::EvidenceState;
pub(super) use self::evidence::require_evidence;
use self::sources::Sources;
use crate::question::{Evidence, Fact, Flag, Key, Question};

/// What was found in one question.
#[derive(Debug, Serialize)]
pub struct Review {
    pub id: String,
    pub findings: Vec<KeyFinding>,
    /// What could not be checked, in a language that gvg cannot parse.
    pub unchecked: Vec<String>,
    /// What `--update` would write in place of each piece of evidence that has shifted or lacks its digest.
    #[serde(skip)]
    pub updates: HashMap<Evidence, Evidence>,
    /// Each fact with the text that its lines have now.
    #[serde(skip)]
    pub lines: Vec<ShownLine>,
}

#[derive(Debug, Serialize)]
pub struct ShownLine {
    pub fact: String,
    pub place: String,
    pub text: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct KeyFinding {
    pub kind: KeyFindingKind,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum KeyFindingKind {
    /// The line stands elsewhere in its file.
    Shifted,
    /// The line or its file is gone, or cannot be told from its twins.
    Changed,
    NoDigest,
    #[serde(untagged)]
    #[strum(transparent)]
    Doubt(Flag),
}

/// Reviews keys of words, which need no checkout, by their prompts alone.
pub fn without_checkout(set: &[Question]) -> Vec<Review> {
    set.iter().map(|question| Review::of(question, Vec::new(), prompt::doubts(question))).collect()
}

/// `graph` is that of the set's checkout. It tells where symbols begin and end, and never overrules a key.
pub fn against(set: &[Question], graph: &Graph) -> Vec<Review> {
    let sources = Sources::of(graph);
    let states = evidence::states(set, &sources);
    let all = set.iter().zip(states).zip(unread::places(set, graph));
    all.map(|((question, states), unread)| review(question, &states, unread, &sources)).collect()
}

/// What the line of `fact` lacks to show it, if anything.
pub(super) fn lack_of_support(question: &Question, fact: &Fact, graph: &Graph) -> Option<String> {
    support::lack(question, fact, &Sources::of(graph))
}

fn review(
    written: &Question,
    states: &HashMap<&Evidence, EvidenceState>,
    unread: BTreeSet<String>,
    sources: &Sources,
) -> Review {
    // Doubts are about the key as it would be once its lines are moved.
    let mut question = written.clone();
    let (mut findings, mut updates, mut lost) = (Vec::new(), HashMap::new(), Vec::new());
    for evidence in question.key.evidence_mut() {
        let place = evidence.place();
        let (kind, detail, new) = match &states[&*evidence] {
            EvidenceState::Holds => continue,
            EvidenceState::Undigested(new) => {
                (KeyFindingKind::NoDigest, format!("{place} has no digest yet"), Some(new))
            }
            EvidenceState::Shifted(new) => {
                (KeyFindingKind::Shifted, format!("{place} is now line {}", new.line), Some(new))
            }
            EvidenceState::Lost(why) => (KeyFindingKind::Changed, format!("{place}: {why}"), None),
        };
        findings.push(KeyFinding { kind, detail });
        match new {
            Some(new) => drop(updates.insert(std::mem::replace(evidence, new.clone()), new.clone())),
            None => lost.push(evidence.clone()),
        }
    }
    let mut doubts = prompt::doubts(&question);
    for fact in question.key.facts().iter().filter(|fact| !lost.contains(&fact.evidence)) {
        let Some(why) = support::lack(&question, fact, sources).or_else(|| calls::lack(&question, fact, sources))
        else {
            continue;
        };
        if !question.accept.contains(&Flag::Unsupported) {
            // A digest would confirm a line that may be the wrong one.
            updates.retain(|_, new| *new != fact.evidence);
        }
        doubts.push((Flag::Unsupported, format!("{} {why}", fact.evidence.place())));
    }
    doubts.extend(subject::doubts(&question, sources).into_iter().chain(shortest::doubt(&question, sources)));
    if matches!(question.key, Key::Facts { .. }) {
        let places = [unaccounted::places(&question, sources), foreign::unaccounted(&question, sources), unread];
        doubts.extend(places.into_iter().flatten().map(|place| (Flag::Unaccounted, place)));
    }
    let lines = question.key.facts().iter().flat_map(|fact| {
        fact.places().map(move |place| ShownLine {
            fact: format!("{fact}{}", if fact.optional { " (optional)" } else { "" }),
            place: place.place(),
            text: sources.line(&place.path, place.line).map(|text| text.trim().to_owned()),
        })
    });
    Review { updates, lines: lines.collect(), ..Review::of(&question, findings, doubts) }
}

impl Review {
    fn of(question: &Question, mut findings: Vec<KeyFinding>, doubts: Vec<(Flag, String)>) -> Self {
        let open = doubts.into_iter().filter(|(flag, _)| !question.accept.contains(flag));
        findings.extend(open.map(|(flag, detail)| KeyFinding { kind: KeyFindingKind::Doubt(flag), detail }));
        let unchecked = foreign::unchecked(question);
        Self { id: question.id.clone(), findings, unchecked, updates: HashMap::new(), lines: Vec::new() }
    }

    /// Whether it has a finding that `--update` does not settle.
    pub fn needs_a_look(&self) -> bool {
        self.findings.iter().any(|finding| matches!(finding.kind, KeyFindingKind::Changed | KeyFindingKind::Doubt(_)))
    }
}
