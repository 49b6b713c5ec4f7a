//! Reading a set's file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use gvg_base::document::{Document, Text};
use gvg_base::{Digest, Result};
use gvg_sandbox::{Pin, Repo};
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::TaskSet;
use crate::edit::{Commands, EditTask, FixSource, Flag, Statement, prompt};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SetFile {
    #[serde(rename = "format")]
    _format: IgnoredAny,
    repo: Text,
    environment: EnvironmentTable,
    #[serde(default)]
    task: Vec<TaskTable>,
    #[serde(default)]
    group: Vec<GroupTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EnvironmentTable {
    setup: Option<Text>,
    test: Text,
    hint: Option<Text>,
    image: Option<Text>,
    #[serde(default)]
    mounts: Vec<PathBuf>,
    seconds: Option<Spanned<u64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TaskTable {
    id: Text,
    base: Text,
    set_up_at: Option<Text>,
    fix: Option<Text>,
    instance: Option<Text>,
    statement: Option<Text>,
    stated_by: Option<Spanned<Statement>>,
    #[serde(default)]
    accept: Vec<Flag>,
    fail_to_pass: Spanned<Vec<String>>,
    #[serde(default)]
    pass_to_pass: Vec<Spanned<u32>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GroupTable {
    id: Spanned<u32>,
    tests: Vec<String>,
}

type Groups<'a> = BTreeMap<u32, &'a [String]>;

impl TaskSet {
    pub fn read(path: &Path, repos: &[Repo]) -> Result<Self> {
        let mut document = Document::read(path)?;
        let file: SetFile = document.parse()?;
        let repo =
            Repo::named(file.repo.get_ref(), repos).map_err(|problem| document.place(file.repo.span(), problem))?;
        if file.task.is_empty() {
            return Err(document.problem(
                file.repo.span(),
                "the set has no tasks",
                "remove it; `gvg tasks mine` makes one",
            ));
        }
        let mut groups = Groups::new();
        for GroupTable { id, tests } in &file.group {
            if groups.insert(*id.get_ref(), tests).is_some() {
                return Err(document.problem(
                    id.span(),
                    format!("group {id} is defined twice"),
                    "give it an id of its own",
                ));
            }
        }
        let mut set = Self::new(path, repo, file.environment.resolve(&document)?);
        set.tasks = file.task.iter().map(|table| table.resolve(&set, &groups, &document)).collect::<Result<_>>()?;
        crate::check_ids(set.tasks.iter().map(|task| task as _))?;
        Ok(Self { text: document.text, last_group: groups.into_keys().max().unwrap_or(0), ..set })
    }
}

impl EnvironmentTable {
    fn resolve(&self, document: &Document) -> Result<Commands> {
        let test = document.filled("test", &self.test)?;
        Commands::check_test(&test).map_err(|problem| document.place(self.test.span(), problem))?;
        let seconds = document.within("seconds", &self.seconds, 1..=Commands::MAX_SECONDS)?;
        Ok(Commands {
            setup: document.optional("setup", &self.setup)?,
            test,
            hint: document.optional("hint", &self.hint)?,
            image: document.optional("image", &self.image)?,
            mounts: self.mounts.clone(),
            seconds: seconds.unwrap_or(Commands::DEFAULT_SECONDS),
        })
    }
}

impl TaskTable {
    fn resolve(&self, set: &TaskSet, groups: &Groups, document: &Document) -> Result<EditTask> {
        let fix = self.fix(document)?;
        let statement = self.statement(&fix, document)?;
        let mut task =
            EditTask::unproven(set, document.filled("id", &self.id)?, commit(&self.base, document)?, fix, statement);
        if let Some(earlier) = &self.set_up_at {
            task.set_up_at = commit(earlier, document)?;
        }
        task.fail_to_pass = BTreeSet::from_iter(self.fail_to_pass.get_ref()).into_iter().cloned().collect();
        if task.fail_to_pass.is_empty() {
            let cause = "the task requires no test to pass, so an empty patch would resolve it";
            return Err(document.problem(self.fail_to_pass.span(), cause, "remove the task"));
        }
        let mut passing = BTreeSet::new();
        for id in &self.pass_to_pass {
            let unknown =
                || document.problem(id.span(), format!("there is no group {id}"), "restore its [[group]] table");
            passing.extend(*groups.get(id.get_ref()).ok_or_else(unknown)?);
        }
        task.pass_to_pass = passing.into_iter().cloned().collect();
        task.accept = self.accept.clone();
        task.place = document.place_of(self.id.span());
        task.outline = prompt::outline(&task);
        Ok(task)
    }

    fn fix(&self, document: &Document) -> Result<FixSource> {
        match (&self.fix, &self.instance) {
            (Some(fix), None) => commit(fix, document).map(FixSource::Commit),
            (None, Some(digest)) => Digest::parse(digest.get_ref()).map(FixSource::Instance).ok_or_else(|| {
                document.problem(digest.span(), "a digest has 64 hexadecimal digits", "let `gvg tasks import` write it")
            }),
            _ => {
                let remedy = "give `fix`, the commit of the real fix; `gvg tasks import` writes `instance`";
                Err(document.problem(self.id.span(), "a task needs exactly one of `fix` and `instance`", remedy))
            }
        }
    }

    fn statement(&self, fix: &FixSource, document: &Document) -> Result<Statement> {
        let own = if let FixSource::Commit(_) = fix { Statement::CommitMessage } else { Statement::Instance };
        match (document.optional("statement", &self.statement)?, &self.stated_by) {
            (Some(text), _) => Ok(Statement::Text(text)),
            (None, None) => Ok(if own == Statement::Instance { own } else { Statement::FailingTests }),
            (None, Some(by)) if [&own, &Statement::FailingTests].contains(&by.get_ref()) => Ok(by.get_ref().clone()),
            (None, Some(by)) => {
                let remedy = format!("write `{own}` or `{}`", Statement::FailingTests);
                Err(document.problem(by.span(), format!("this task's statement cannot come from `{by}`"), remedy))
            }
        }
    }
}

fn commit(text: &Text, document: &Document) -> Result<String> {
    let Some(Pin::Commit(commit)) = Pin::commit(text.get_ref()) else {
        let cause = format!("`{text}` is not a full commit id");
        return Err(document.problem(text.span(), cause, "write all 40 digits, as `git rev-parse` prints them"));
    };
    Ok(commit)
}
