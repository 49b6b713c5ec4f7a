//! What a run of the tests found, and the grade that follows from it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::runners::Case;
use super::{EditTask, FixSource};
use crate::{Fault, FaultKind, Grade};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestRun {
    pub ending: TestEnding,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    outcomes: BTreeMap<TestOutcome, BTreeSet<String>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestEnding {
    Finished,
    /// The command ended without the result of any test, as when nothing builds.
    NoReport,
    TimedOut,
    /// The patch does not fit the tree.
    NotApplied,
    /// The session changed more than a patch may hold.
    TooLarge,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestOutcome {
    Passed,
    Failed,
    Skipped,
    ExpectedFailure,
}

impl TestRun {
    pub fn without_results(ending: TestEnding) -> Self {
        Self { ending, outcomes: BTreeMap::new() }
    }

    /// Also returns what each failed test said. Namesakes are numbered in their order, from `name #2`.
    pub(super) fn of(cases: Vec<Case>) -> (Self, BTreeMap<String, String>) {
        let mut run = Self::without_results(if cases.is_empty() { TestEnding::NoReport } else { TestEnding::Finished });
        let mut messages = BTreeMap::new();
        let mut counts = HashMap::new();
        for Case { suite, name, outcome, message } in cases {
            let name = if suite.is_empty() { name } else { format!("{suite}::{name}") };
            let mut id = name.clone();
            while run.outcome(&id).is_some() {
                id = format!("{name} #{}", counts.entry(name.clone()).and_modify(|it| *it += 1).or_insert(2));
            }
            if outcome == TestOutcome::Failed {
                messages.insert(id.clone(), message);
            }
            run.outcomes.entry(outcome).or_default().insert(id);
        }
        (run, messages)
    }

    /// `None` for a test that did not run.
    pub fn outcome(&self, test: &str) -> Option<TestOutcome> {
        self.outcomes.iter().find(|(_, tests)| tests.contains(test)).map(|(outcome, _)| *outcome)
    }

    /// Whether tests that used to pass are missing, and none that `grade` faults has run. Go and pytest report so on a
    /// package that no longer builds.
    pub fn has_lost_a_build(&self, grade: &Grade) -> bool {
        let mut faulted = grade.faults.iter().filter_map(|fault| fault.fact.as_ref());
        grade.faults.iter().any(|fault| fault.kind == FaultKind::Breaks)
            && faulted.all(|test| self.outcome(test).is_none())
    }

    pub fn tests(&self) -> impl Iterator<Item = (&String, TestOutcome)> {
        self.outcomes.iter().flat_map(|(outcome, tests)| tests.iter().map(|test| (test, *outcome)))
    }
}

impl EditTask {
    /// Whether a test that has to come to pass has done so. SWE-bench lets an expected failure count.
    pub(super) fn counts_as_fixed(&self, outcome: Option<TestOutcome>) -> bool {
        let is_imported = matches!(self.fix, FixSource::Instance(_));
        outcome == Some(TestOutcome::Passed) || (is_imported && outcome == Some(TestOutcome::ExpectedFailure))
    }

    /// The tests of `fail_to_pass` that `run` does not pass.
    pub(super) fn still_failing<'a>(&'a self, run: &'a TestRun) -> impl Iterator<Item = &'a String> {
        self.fail_to_pass.iter().filter(|test| !self.counts_as_fixed(run.outcome(test)))
    }

    /// Those, and then the tests of `pass_to_pass` that fail in `run` or are missing from it.
    pub(super) fn unmet<'a>(&'a self, run: &'a TestRun) -> impl Iterator<Item = &'a String> {
        let is_broken = |test: &&String| matches!(run.outcome(test), None | Some(TestOutcome::Failed));
        self.still_failing(run).chain(self.pass_to_pass.iter().filter(is_broken))
    }

    pub fn grade(&self, run: &TestRun) -> Grade {
        let whole = |kind| vec![Fault { kind, fact: None, given: None }];
        let still_failing = self.still_failing(run).count();
        let of_test = |(at, test): (usize, &String)| {
            let kind = if at < still_failing { FaultKind::StillFails } else { FaultKind::Breaks };
            Fault { kind, fact: Some(test.clone()), given: None }
        };
        let faults = match run.ending {
            TestEnding::Finished => self.unmet(run).enumerate().map(of_test).collect(),
            TestEnding::NoReport => whole(FaultKind::NotBuilt),
            TestEnding::TimedOut => whole(FaultKind::TimedOut),
            TestEnding::NotApplied | TestEnding::TooLarge => whole(FaultKind::NotApplied),
        };
        let recall = 1.0 - still_failing as f64 / self.fail_to_pass.len().max(1) as f64;
        Grade { correct: faults.is_empty(), recall, faults, ..Grade::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn namesakes_keep_their_own_outcomes() {
        let case = |name: &str, outcome| Case { suite: "s".into(), name: name.into(), outcome, message: "why".into() };
        let outcomes = [TestOutcome::Passed, TestOutcome::Skipped, TestOutcome::Failed];
        let (run, messages) =
            TestRun::of(Vec::from_iter(["a", "a #2", "a"].into_iter().zip(outcomes).map(|(a, b)| case(a, b))));
        assert_eq!(["s::a", "s::a #2", "s::a #3"].map(|test| run.outcome(test).unwrap()), outcomes);
        assert_eq!(Vec::from_iter(messages.keys()), ["s::a #3"]);
        assert_eq!(serde_json::from_value::<TestRun>(serde_json::json!(run)).unwrap(), run);
    }
}
