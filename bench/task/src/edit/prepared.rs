//! A task that is ready for sessions on this machine, and the testing of their patches.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use gvg_base::{Problem, Result, count};
use gvg_sandbox::{Cache, Checkout, Checkouts, Diff, Folder, Workspace};
use serde::{Deserialize, Serialize};

use super::files::{self, Changes, is_link};
use super::history::History;
use super::patch::{Patch, PatchSummary};
use super::results::{TestEnding, TestRun};
use super::testbed::{Testbed, Trial};
use super::{EditTask, FixedFile, TestPlace, failures, places, prompt, toolchain};

/// A patch's tests may take this many times as long as the real fix's, and at least so long.
const SLOWDOWN: u32 = 10;
const LEAST_LIMIT: Duration = Duration::from_secs(60);

pub struct PreparedTask {
    pub base: Checkout,
    /// The tree on which a session starts: the base, with the new tests if they are not hidden.
    pub start: Checkout,
    /// Whether its tests had to be run, since this machine had not seen it.
    pub is_newly_proven: bool,
    task: EditTask,
    testbed: Testbed,
    cache: Cache,
    prompt: String,
    /// How long the tests take with the real fix.
    time: Duration,
}

pub struct TestedPatch {
    pub summary: PatchSummary,
    pub run: TestRun,
    /// The tests and configuration that it changed in vain.
    pub discarded: Vec<String>,
    /// Why it did not apply or build. This may quote source code, so no record holds it.
    pub explanation: Option<String>,
}

/// What this machine has seen of a task. That it exists shows that the task holds here.
#[derive(Serialize, Deserialize)]
pub(super) struct Baseline {
    failures: String,
    time: Duration,
}

impl Baseline {
    pub fn of(task: &EditTask, unfixed: [&Trial; 2], fixed: &Trial) -> Self {
        let mounts = toolchain::mounts(&task.commands);
        Self { failures: failures::describe(&task.fail_to_pass, unfixed, fixed, &mounts), time: fixed.time }
    }

    fn measure(task: &EditTask, testbed: &Testbed) -> Result<Self> {
        let fixed = control(task, testbed, |run| task.grade(run).correct)?;
        let unfixed = [testbed.unfixed()?, testbed.unfixed()?];
        if unfixed.iter().any(|trial| task.still_failing(&trial.run).next().is_none()) {
            let cause = format!("the tests of `{}` pass here without any fix", task.id);
            return Err(task
                .place
                .problem(cause, "remove the task, or make sure that its tests import the tree's own code"));
        }
        Ok(Self::of(task, [&unfixed[0], &unfixed[1]], &fixed))
    }
}

impl EditTask {
    /// Sets up the environment, and makes sure that the real fix resolves the task here and no fix does not. The cache
    /// keeps both, so only the first call takes long.
    pub fn prepare(&self, checkouts: &Checkouts) -> Result<PreparedTask> {
        let history = History::open(&self.repo, checkouts)?;
        let mut testbed = Testbed::new(self, &history)?;
        testbed.set_up(self, &history)?;
        testbed.check_secrecy().map_err(|problem| self.place.problem(problem.cause, problem.remedy))?;
        let key = self.baseline_key();
        let _lock = checkouts.cache.lock(&key);
        let known = history.recall(&key);
        let is_newly_proven = known.is_none();
        let baseline = match known {
            Some(baseline) => baseline,
            None => {
                let baseline = Baseline::measure(self, &testbed)?;
                history.remember(&key, &baseline)?;
                baseline
            }
        };
        let prompt = prompt::whole(self, prompt::statement(self, &history)?.as_deref(), &baseline.failures);
        let (base, cache) = (testbed.base.clone(), checkouts.cache.clone());
        let start = if self.hides_tests() { base.clone() } else { with_tests(&testbed, &cache)? };
        Ok(PreparedTask {
            base,
            start,
            is_newly_proven,
            task: self.clone(),
            testbed,
            cache,
            prompt,
            time: baseline.time,
        })
    }
}

impl PreparedTask {
    pub fn prompt(&self) -> &str {
        &self.prompt
    }

    /// A session's copy of `tree`, which is [`Self::start`] or a view of it, with the environment.
    pub fn workspace(&self, tree: &Path) -> Result<Workspace> {
        self.testbed.workspace(tree)
    }

    /// Tests `diff` on a fresh copy of `tree`, with the tests and the configuration restored. An error means that the
    /// environment is broken, and says nothing of the patch.
    pub fn test(&self, tree: &Path, diff: &Diff) -> Result<TestedPatch> {
        let fix = &self.testbed.fix;
        let patch = Patch::read(if let Diff::Patch(bytes) = diff { bytes } else { b"" })?;
        let mut discarded = Vec::from_iter(patch.paths.iter().filter(|path| !fix.may_change(path)).cloned());
        // A patch from elsewhere may be against the base, whose source files lack a red build's tests.
        let applied = match patch.apply(tree, |path| fix.may_change(path))? {
            Err(misfit) => patch.apply(&self.base.path, |path| fix.may_change(path))?.map_err(|_| misfit),
            applied => applied,
        };
        let (run, explanation) = match (diff, applied) {
            (Diff::TooLarge, _) => (TestRun::without_results(TestEnding::TooLarge), None),
            (_, Err(misfit)) => (TestRun::without_results(TestEnding::NotApplied), Some(misfit)),
            (_, Ok(mut changes)) => {
                discarded.extend(fix.restore_within(&mut changes, tree)?);
                let Trial { run, output, messages, .. } = self.judge(tree, &changes)?;
                let explanation = match run.ending {
                    TestEnding::NoReport => Some(output),
                    _ => run.has_lost_a_build(&self.task.grade(&run)).then(|| messages.into_values().collect()),
                };
                let explanation = explanation.map(|printed| failures::last_lines(&printed));
                (run, explanation)
            }
        };
        Ok(TestedPatch { summary: patch.summary, run, discarded, explanation })
    }

    /// A patch is wrong only if it fails a test that the real fix passes just afterwards.
    fn judge(&self, tree: &Path, changes: &Changes) -> Result<Trial> {
        let Self { task, testbed, .. } = self;
        let limit_for = |time: Duration| (time * SLOWDOWN).max(LEAST_LIMIT).min(testbed.limit());
        let run = |limit| testbed.run(tree, &[&testbed.fix.tests, changes], limit);
        let trial = run(limit_for(self.time))?;
        if task.grade(&trial.run).correct {
            return Ok(trial);
        }
        let is_stopped = trial.run.ending != TestEnding::Finished;
        let fixed = control(task, testbed, |fixed| {
            let also_unmet = BTreeSet::from_iter(task.unmet(fixed));
            let does_better = is_stopped || task.unmet(&trial.run).any(|test| !also_unmet.contains(test));
            fixed.ending == TestEnding::Finished && task.still_failing(fixed).next().is_none() && does_better
        })?;
        let may_be_chance = match trial.run.ending {
            // The machine may have become busy.
            TestEnding::TimedOut => limit_for(fixed.time) > 2 * limit_for(self.time),
            // A test may flake too seldom for two trials to show it.
            _ => task.still_failing(&trial.run).next().is_none(),
        };
        if may_be_chance { run(limit_for(fixed.time)) } else { Ok(trial) }
    }

    /// The real fix's changes to source, against [`Self::start`].
    pub fn real_patch(&self) -> Result<Vec<u8>> {
        let workspace = self.workspace(&self.start.path)?;
        files::write(&self.testbed.fix.source, workspace.tree())?;
        match workspace.diff()? {
            Diff::Patch(bytes) => Ok(bytes),
            Diff::TooLarge => Err(self.task.place.problem("the real fix is too large for a patch", "remove the task")),
        }
    }

    pub fn fixed_files(&self) -> Vec<FixedFile> {
        self.testbed.fix.fixed_files(!self.task.hides_tests())
    }

    /// Where the tests that have to come to pass stand in [`Self::tested_tree`].
    pub fn failing_places(&self) -> Vec<TestPlace> {
        places::find(&self.task.fail_to_pass, &self.testbed.fix, &self.base.path)
    }

    /// The base with the fix's tests. No session may see it if those are hidden.
    pub fn tested_tree(&self) -> Result<Checkout> {
        if self.task.hides_tests() { with_tests(&self.testbed, &self.cache) } else { Ok(self.start.clone()) }
    }
}

fn with_tests(testbed: &Testbed, cache: &Cache) -> Result<Checkout> {
    let mut tests = testbed.fix.tests.clone();
    // A checkout takes no new link, and keeps those that it has.
    tests.retain(|path, file| !is_link(file) && !is_link(&testbed.fix.base[path]));
    testbed.base.derive(cache, |root| files::write(&tests, &Folder::new(root)))
}

/// A run with the real fix that `is_sound`. It gets two tries, since a test may flake.
fn control(task: &EditTask, testbed: &Testbed, is_sound: impl Fn(&TestRun) -> bool) -> Result<Trial> {
    let first = testbed.fixed()?;
    let trial = if is_sound(&first.run) { first } else { testbed.fixed()? };
    if is_sound(&trial.run) {
        return Ok(trial);
    }
    let unmet = Vec::from_iter(task.unmet(&trial.run));
    let what = match (trial.run.ending, unmet.first()) {
        (TestEnding::TimedOut, _) => format!("the tests do not end in {} s", task.commands.seconds),
        (TestEnding::Finished, Some(first)) => format!("it fails {}, first {first}", count(unmet.len(), "test")),
        _ => "no test runs".to_owned(),
    };
    let cause = format!("the environment of `{}` is broken, since even with the real fix {what}", task.id);
    let set = task.place.file.display();
    Err(Problem::new(cause, format!("`gvg tasks check {set}` shows why")))
}
