//! Instances in SWE-bench's format. Their patches and statements are source code, so a set names them by digest, and
//! they lie beside it in a folder that git ignores.

use std::collections::BTreeSet;
use std::path::Path;

use gvg_base::document::read_at_most;
use gvg_base::{Digest, Problem, Result, re, write_atomic};
use gvg_sandbox::{Pin, Repo};
use serde::{Deserialize, Deserializer, Serialize};

use super::files::File;
use super::fix::Fix;
use super::patch::Patch;
use super::roles::{self, Roles};
use super::{EditTask, FixSource, Statement, TaskSet, TestRun, runners};

const MAX_MIB: u64 = 1024;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Instance {
    /// `owner/name` on GitHub.
    pub repo: String,
    pub instance_id: String,
    pub base_commit: String,
    patch: String,
    test_patch: String,
    pub(super) problem_statement: String,
    #[serde(rename = "FAIL_TO_PASS", deserialize_with = "list")]
    pub(super) fail_to_pass: Vec<String>,
    #[serde(rename = "PASS_TO_PASS", deserialize_with = "list")]
    pub(super) pass_to_pass: Vec<String>,
}

/// A list, or JSON for one inside a string.
fn list<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Vec<String>, D::Error> {
    let list = match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::String(text) => serde_json::from_str(&text),
        value => serde_json::from_value(value),
    };
    list.map_err(|_| serde::de::Error::custom("FAIL_TO_PASS and PASS_TO_PASS must be lists of tests"))
}

impl Instance {
    /// Reads a JSON array of instances, or one instance after another.
    pub fn read_all(path: &Path) -> Result<Vec<Self>> {
        let text = gvg_base::text::decode(&read_at_most(path, MAX_MIB)?);
        let remedy = "give SWE-bench's rows as JSON or JSON Lines, with repo, instance_id, base_commit, patch, \
                      test_patch, problem_statement, FAIL_TO_PASS and PASS_TO_PASS";
        let read = match text.trim_start().starts_with('[') {
            true => serde_json::from_str(&text),
            false => serde_json::Deserializer::from_str(&text).into_iter().collect(),
        };
        let mut instances: Vec<Self> =
            read.map_err(|error| Problem::new(error.to_string(), remedy).at(path, error.line()))?;
        let mut ids = BTreeSet::new();
        for instance in &mut instances {
            instance.base_commit.make_ascii_lowercase();
            let id = &instance.instance_id;
            let fault = [
                (Repo::check_name(id).is_err(), "cannot be a task's id"),
                (!ids.insert(id.clone()), "is defined twice"),
                (Pin::commit(&instance.base_commit).is_none(), "has a base_commit that is not a full commit id"),
                (!re!(r"^\w[\w.-]*/\w[\w.-]*$").is_match(&instance.repo), "has a repo that is not OWNER/NAME"),
            ];
            if let Some((_, fault)) = fault.iter().find(|(applies, _)| *applies) {
                return Err(Problem::new(format!("the instance `{id}` {fault}"), "correct or remove it").in_file(path));
            }
        }
        if instances.is_empty() {
            Err(Problem::new("the file has no instance", remedy).in_file(path))
        } else {
            Ok(instances)
        }
    }

    /// Stores it beside `set`, and gives its task, which is yet to be proven.
    pub fn store(&self, set: &TaskSet) -> Result<EditTask> {
        let digest = Digest::of(self);
        let fix = FixSource::Instance(digest.clone());
        let task =
            EditTask::unproven(set, self.instance_id.clone(), self.base_commit.clone(), fix, Statement::Instance);
        let folder = task.instances_folder();
        write_atomic(&folder.join(".gitignore"), "# Imported patches are source code.\n*\n")?;
        write_atomic(&folder.join(format!("{digest}.json")), serde_json::to_vec(self).expect("its keys are strings"))?;
        Ok(task)
    }

    pub(super) fn load(task: &EditTask, digest: &Digest) -> Result<Self> {
        let stored = std::fs::read(task.instances_folder().join(format!("{digest}.json"))).unwrap_or_default();
        serde_json::from_slice(&stored).ok().filter(|instance: &Self| Digest::of(instance) == *digest).ok_or_else(
            || {
                let set = task.place.file.file_stem().unwrap_or_default().display();
                let cause =
                    format!("the patches of `{}` are not on this machine, since git ignores source code", task.id);
                task.place
                    .problem(cause, format!("`gvg tasks import FILE --name {set}` puts them back, from the same file"))
            },
        )
    }

    /// Its patches, applied to the `base`.
    pub(super) fn fix(&self, base: &Path, mut roles: Roles) -> Result<Fix> {
        let [source, tests] =
            [&self.patch, &self.test_patch].map(|patch| format!("{}\n", patch.trim_end_matches('\n')));
        let changes =
            Patch::read([&*tests, &source].concat().as_bytes())?.apply(base, |_| true)?.map_err(|misfit| {
                let cause = format!("the patches of `{}` do not apply to its base commit: {misfit}", self.instance_id);
                Problem::new(cause, "correct or remove the instance")
            })?;
        roles.not_tests = Patch::read(source.as_bytes())?.paths;
        roles.tests = &Patch::read(tests.as_bytes())?.paths - &roles.not_tests;
        roles.tests.retain(|path| !super::inline_tests::are_possible_in(path));
        let mut fix = Fix::split(changes, |path| File::read(base, path), roles)?;
        let listed = self.fail_to_pass.iter().chain(&self.pass_to_pass).filter_map(|id| Some(id.split_once("::")?.0));
        let listed = listed.filter(|path| roles::is_runnable(path) && super::files::is_safe(path)).map(str::to_owned);
        let listed =
            BTreeSet::from_iter(listed.filter(|path| fix.tests.contains_key(path) || base.join(path).is_file()));
        if !listed.is_empty() {
            fix.test_files = listed.into_iter().collect();
        }
        Ok(fix)
    }
}

/// The tests of `run` that an instance means by `id`, which is in its runner's own form, and may be cut off.
pub(super) fn tests_named<'a>(id: &str, run: &'a TestRun) -> Vec<&'a String> {
    let of_unittest = re!(r"^(\w+) \(([\w.]+)\)$").captures(id).map(|found| {
        format!("{}::{}", found[2].strip_suffix(&format!(".{}", &found[1])).unwrap_or(&found[2]), &found[1])
    });
    let name = runners::junit_name(id).or(of_unittest).unwrap_or_else(|| id.to_owned());
    let such =
        |fits: &dyn Fn(&str) -> bool| Vec::from_iter(run.tests().map(|(test, _)| test).filter(|test| fits(test)));
    let mut tests = such(&|test| test == name);
    if tests.is_empty() {
        // A cut falls on a space within the parameters. Other runners' ids lack the suite.
        let is_cut = |test: &str| name.contains('[') && test.strip_prefix(&name).is_some_and(|it| it.starts_with(' '));
        tests = such(&|test| is_cut(test) || test.strip_suffix(&name).is_some_and(|suite| suite.ends_with("::")));
    }
    tests
}

#[cfg(test)]
mod tests {
    use super::super::TestOutcome;
    use super::super::runners::Case;
    use super::*;

    #[test]
    fn an_id_in_its_runner_s_form_finds_its_tests() {
        let names = [("a.b.C", "t[x y]"), ("a.b.C", "t[x z]"), ("a.b.C", "t[xx]"), ("a.b.C", "u"), ("m/p", "TestV")];
        let case = |(suite, name): (&str, &str)| Case {
            suite: suite.into(),
            name: name.into(),
            outcome: TestOutcome::Passed,
            message: String::new(),
        };
        let (run, _) = TestRun::of(names.map(case).into());
        let ids = ["a/b.py::C::t[x", "a/b.py::C::t[xx]", "u (a.b.C)", "u (a.b.C.u)", "TestV", "a/b.py::C::t", "V"];
        assert_eq!(ids.map(|id| tests_named(id, &run).len()), [2, 1, 1, 1, 1, 0, 0]);
    }
}
