//! Proving a task: some tests fail without its fix and pass with it, in each of two trials.

use std::collections::BTreeSet;
use std::path::Path;

use gvg_base::{Digest, Problem, Result, count, parallel, write_atomic};
use gvg_sandbox::IgnoreRules;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::history::History;
use super::prepared::Baseline;
use super::results::{TestEnding, TestOutcome, TestRun};
use super::testbed::{Testbed, Trial};
use super::{EditTask, FixSource, environment, failures, instance, toolchain};
use crate::Task;

/// Increase this whenever the same task would be proven otherwise, so that no outdated proof is served.
const RULES_VERSION: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Proof {
    set_up_at: String,
    pub fail_to_pass: Vec<String>,
    pub pass_to_pass: Vec<String>,
    /// The tests whose outcome differed between the trials. They are in neither list.
    pub flaky: Vec<String>,
    /// The other tests that an instance lists, and that do not pass here with its own patch.
    pub dropped: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rejection {
    pub reason: Reason,
    /// It may quote what a command printed.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    #[strum(to_string = "no test fails before the fix and passes after it")]
    NothingFixed,
    #[strum(to_string = "the tests that the fix makes pass are flaky")]
    Flaky,
    #[strum(to_string = "the tests do not pass with the real fix")]
    FixFails,
    #[strum(to_string = "the tests do not end in time")]
    TimedOut,
    #[strum(to_string = "the set-up failed")]
    SetUpFailed,
    #[strum(to_string = "the environment gives the fix away")]
    FixInstalled,
    #[strum(to_string = "the fix adds a file that git ignores, which no patch would hold")]
    FixIgnored,
    #[strum(to_string = "it could not be tried")]
    Error,
}

type Verdict = std::result::Result<Proof, Rejection>;

impl Reason {
    fn with(self, detail: impl ToString) -> Rejection {
        Rejection { reason: self, detail: detail.to_string() }
    }

    /// Whether another try would end alike, although the user may have installed something meanwhile.
    fn is_lasting(self) -> bool {
        matches!(self, Self::NothingFixed | Self::Flaky | Self::TimedOut)
    }
}

impl From<Problem> for Rejection {
    fn from(problem: Problem) -> Self {
        Reason::Error.with(problem)
    }
}

impl History<'_> {
    /// Proves `tasks`, `jobs` at a time, and tells `report` of each by its position. With `may_resume`, what an
    /// earlier call found is not tried again.
    pub fn prove_all(
        &self,
        tasks: &[EditTask],
        jobs: usize,
        may_resume: bool,
        report: impl Fn(usize, &Verdict) + Sync,
    ) -> Result<Vec<Verdict>> {
        let Some(first) = tasks.first() else { return Ok(Vec::new()) };
        // Without a sandbox there is one error, and not one for each task.
        Testbed::isolation(&first.commands, self, &self.folder)?;
        Ok(parallel::map(tasks, jobs, |at, task| {
            let verdict = if may_resume { self.resume(task) } else { self.prove(task) };
            report(at, &verdict);
            verdict
        }))
    }

    fn resume(&self, task: &EditTask) -> Verdict {
        let key =
            Digest::of(&(RULES_VERSION, &task.base, &task.fix, &*task.commands, toolchain::mounts(&task.commands)));
        let _lock = self.checkouts.cache.lock(&key);
        if let Some(verdict) = self.recall(&key) {
            return verdict;
        }
        let mut verdict = self.prove(task);
        let may_be_outdated = |it: &Rejection| matches!(it.reason, Reason::SetUpFailed | Reason::FixFails);
        // An older commit's environment may lack what this one's source brings.
        if task.set_up_at != task.base && verdict.as_ref().is_err_and(may_be_outdated) {
            verdict = self.prove(&EditTask { set_up_at: task.base.clone(), ..task.clone() });
        }
        if verdict.as_ref().err().is_none_or(|rejection| rejection.reason.is_lasting()) {
            self.remember(&key, &verdict)?;
        }
        verdict
    }

    fn prove(&self, task: &EditTask) -> Verdict {
        let mut testbed = Testbed::new(task, self)?;
        let rules = IgnoreRules::of(&testbed.base.path);
        if let Some((path, _)) = testbed.fix.changed_code().find(|(path, _)| rules.leaves_out(Path::new(path), false)) {
            return Err(Reason::FixIgnored.with(path));
        }
        testbed.set_up(task, self).map_err(|problem| Reason::SetUpFailed.with(problem))?;
        testbed.check_secrecy().map_err(|problem| Reason::FixInstalled.with(problem))?;
        let fixed = ended(testbed.fixed()?, "with the fix")?;
        if !fixed.run.tests().any(|(test, _)| task.counts_as_fixed(fixed.run.outcome(test))) {
            let said = fixed.messages.values().next().unwrap_or(&fixed.output);
            return Err(Reason::FixFails.with(format_args!("no test passed:\n{}", failures::last_lines(said))));
        }
        let unfixed = ended(testbed.unfixed()?, "without the fix")?;
        if mended(task, &unfixed, &fixed).is_empty() {
            let failing = fixed.messages.keys().next().map(|first| format!("{first} fails with the fix too"));
            return Err(Reason::NothingFixed.with(failing.unwrap_or_default()));
        }
        let unfixed = [unfixed, ended(testbed.unfixed()?, "without the fix")?];
        let fixed = [fixed, ended(testbed.fixed()?, "with the fix")?];
        let mut proof = Proof::of(task, &unfixed, &fixed);
        if proof.fail_to_pass.iter().any(|test| unfixed[0].run.outcome(test).is_none()) {
            proof.set_apart_bystanders(&testbed.run(&testbed.base.path, &[], testbed.limit())?.run, &unfixed[0].run);
        }
        if let (FixSource::Instance(digest), true) = (&task.fix, task.fail_to_pass.is_empty()) {
            proof.narrow_to(&instance::Instance::load(task, digest)?, &fixed[0].run)?;
        }
        if proof.fail_to_pass.is_empty() {
            let reason = if proof.flaky.is_empty() { Reason::NothingFixed } else { Reason::Flaky };
            return Err(reason.with(proof.flaky.join(", ")));
        }
        let proven = task.proven(&proof);
        // A batch may already have used the words of an earlier proof.
        if self.recall::<Baseline>(&proven.baseline_key()).is_none() {
            self.remember(&proven.baseline_key(), &Baseline::of(&proven, [&unfixed[0], &unfixed[1]], &fixed[1]))?;
        }
        Ok(proof)
    }

    pub(super) fn recall<T: DeserializeOwned>(&self, key: &Digest) -> Option<T> {
        serde_json::from_slice(&std::fs::read(self.checkouts.cache.proofs().join(key.as_str())).ok()?).ok()
    }

    pub(super) fn remember(&self, key: &Digest, value: &impl Serialize) -> Result<()> {
        let text = serde_json::to_vec(value).expect("its keys are strings");
        write_atomic(&self.checkouts.cache.proofs().join(key.as_str()), text)
    }
}

fn ended(trial: Trial, when: &str) -> std::result::Result<Trial, Rejection> {
    if trial.run.ending == TestEnding::TimedOut {
        return Err(Reason::TimedOut
            .with(format_args!("they ran for {} s {when}; --timeout allows more", trial.time.as_secs())));
    }
    Ok(trial)
}

/// The tests that fail in `unfixed` and pass in `fixed`. One that is missing has failed only if something kept it from
/// running, and not if the fix merely brings its parameters.
fn mended<'a>(task: &EditTask, unfixed: &Trial, fixed: &'a Trial) -> BTreeSet<&'a String> {
    let was_stopped = unfixed.run.ending == TestEnding::NoReport
        || (fixed.has_succeeded && !unfixed.has_succeeded)
        || unfixed.messages.keys().any(|test| !fixed.messages.contains_key(test));
    let has_failed = |test: &str| unfixed.run.outcome(test).map_or(was_stopped, |it| it == TestOutcome::Failed);
    let passed = fixed.run.tests().filter(|(_, outcome)| task.counts_as_fixed(Some(*outcome)));
    passed.map(|(test, _)| test).filter(|test| has_failed(test)).collect()
}

fn passes(run: &TestRun, test: &str) -> bool {
    matches!(run.outcome(test), Some(TestOutcome::Passed | TestOutcome::ExpectedFailure))
}

impl Proof {
    fn of(task: &EditTask, unfixed: &[Trial; 2], fixed: &[Trial; 2]) -> Self {
        let differs = |test: &str| [unfixed, fixed].iter().any(|[a, b]| a.run.outcome(test) != b.run.outcome(test));
        let passed =
            fixed.iter().flat_map(|trial| trial.run.tests().map(|(test, _)| test).filter(|it| passes(&trial.run, it)));
        let (flaky, steady): (Vec<_>, Vec<_>) =
            BTreeSet::from_iter(passed).into_iter().cloned().partition(|it| differs(it));
        let mended = [0, 1].map(|at| mended(task, &unfixed[at], &fixed[at]));
        let (fail_to_pass, mut pass_to_pass): (Vec<_>, Vec<_>) =
            steady.into_iter().partition(|test| mended.iter().all(|tests| tests.contains(test)));
        pass_to_pass.retain(|test| passes(&unfixed[0].run, test));
        Self { set_up_at: task.set_up_at.clone(), fail_to_pass, pass_to_pass, flaky, dropped: Vec::new() }
    }

    /// A test that passes at the `base`, and is missing only because a new one does not compile or crashes, is not
    /// what the fix mends.
    fn set_apart_bystanders(&mut self, base: &TestRun, unfixed: &TestRun) {
        let is_bystander = |test: &String| unfixed.outcome(test).is_none() && passes(base, test);
        if !self.fail_to_pass.iter().all(is_bystander) {
            self.pass_to_pass.extend(self.fail_to_pass.extract_if(.., |test| is_bystander(test)));
            self.pass_to_pass.sort();
        }
    }

    /// Keeps the tests that `instance` lists. `fixed` is a run with its patch.
    fn narrow_to(&mut self, instance: &instance::Instance, fixed: &TestRun) -> std::result::Result<(), Rejection> {
        let proven =
            BTreeSet::from_iter(self.fail_to_pass.iter().chain(&self.pass_to_pass).chain(&self.flaky).cloned());
        let mut listed = BTreeSet::new();
        let mut unproven = |ids: &[String]| {
            let is_unproven = |id: &&String| {
                let tests = instance::tests_named(id, fixed);
                let is_proven = tests.iter().any(|test| proven.contains(*test));
                listed.extend(tests.into_iter().cloned());
                !is_proven
            };
            Vec::from_iter(ids.iter().filter(is_unproven).cloned())
        };
        if let failing @ [first, ..] = &unproven(&instance.fail_to_pass)[..] {
            let tests = count(failing.len(), "test");
            return Err(
                Reason::FixFails.with(format_args!("{tests} of FAIL_TO_PASS failed or did not run, first {first}"))
            );
        }
        self.dropped = unproven(&instance.pass_to_pass);
        for tests in [&mut self.fail_to_pass, &mut self.pass_to_pass, &mut self.flaky] {
            tests.retain(|test| listed.contains(test));
        }
        Ok(())
    }
}

impl EditTask {
    /// This task, with the tests that `proof` has found.
    pub fn proven(&self, proof: &Proof) -> Self {
        let Proof { set_up_at, fail_to_pass, pass_to_pass, .. } = proof.clone();
        Self { set_up_at, fail_to_pass, pass_to_pass, ..self.clone() }
    }

    /// The tests that it demands, and that a new `proof` no longer bears out.
    pub fn outdated_by<'a>(&'a self, proof: &Proof) -> Vec<&'a String> {
        let mended = BTreeSet::from_iter(&proof.fail_to_pass);
        let passing = BTreeSet::from_iter(proof.fail_to_pass.iter().chain(&proof.pass_to_pass));
        let not_mended = self.fail_to_pass.iter().filter(|test| !mended.contains(test));
        not_mended.chain(self.pass_to_pass.iter().filter(|test| !passing.contains(test))).collect()
    }

    pub(super) fn baseline_key(&self) -> Digest {
        Digest::of(&(RULES_VERSION, self.setting(), self.key(), environment::key(self)))
    }
}
