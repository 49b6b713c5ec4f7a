//! A repository as some arms see it: its checkout, or a view of that.

use gvg_base::{Problem, Result};
use gvg_sandbox::{Cache, Checkout, Repo, Snapshot};
use gvg_study::Arm;
use gvg_task::{Census, Shifts, SourceFile, Submission, Task, ViewState};

pub(crate) struct TreeView {
    pub checkout: Checkout,
    pub(super) snapshot: Snapshot,
    pub shifts: Shifts,
    pub pinned: Checkout,
    /// The main languages of the pinned tree, so that every arm is told the same.
    pub languages: Vec<&'static str>,
    pub census: Census,
}

impl TreeView {
    pub(super) fn of(repo: &Repo, pinned: &Checkout, arm: &Arm, cache: &Cache) -> Result<Self> {
        let shown = arm.view.as_ref().map(|view| gvg_declared::view::show(view, repo, pinned, cache));
        let shown = shown.transpose().map_err(|problem| {
            let cause = format!("arm `{}` has no view of `{}`: {}", arm.name, repo.name, problem.cause);
            Problem { cause, ..problem }
        })?;
        let (checkout, shifts) = shown.unwrap_or_else(|| (pinned.clone(), Shifts::default()));
        let languages = gvg_lang::main_languages(Snapshot::of(&pinned.path).files().filter_map(|path| path.to_str()));
        let census = Census::of(&SourceFile::all(&pinned.path));
        Ok(Self { snapshot: Snapshot::of(&checkout.path), checkout, shifts, pinned: pinned.clone(), languages, census })
    }

    /// Also counts the files, since the cache may have been cleared before the snapshot was taken.
    pub(super) fn is_intact(&self) -> bool {
        self.snapshot.files().count() as u64 == self.checkout.tree.files && self.snapshot.is_current()
    }

    /// Fails if the key or the tools ask for what this view lacks.
    pub fn check(&self, task: &dyn Task, arm: &Arm) -> Result<()> {
        if let Some(tool) = arm.tools.iter().find(|tool| tool.needs_declared_graph())
            && !gvg_declared::view::declares(&self.checkout.path)?
        {
            let repo = &task.repo().name;
            let cause = format!("arm `{}` has the tool `{tool}`, and sees no declared graph in `{repo}`", arm.name);
            let remedy = "give the arm `view = \"draft\"` or an overlay with one, or drop the tool";
            return Err(Problem::new(cause, remedy));
        }
        task.check_view(&arm.name, &self.shifts, &self.pinned.path, &self.checkout.path)
    }

    /// The view as a record stores it. `None` if the arm sees the pinned tree.
    pub fn describe(&self, task: &dyn Task, submission: Option<&Submission>) -> Option<ViewState> {
        let tree = self.checkout.tree.digest.clone();
        (tree != self.pinned.tree.digest)
            .then(|| ViewState { tree, shifts: task.shifts_to_keep(&self.shifts, submission) })
    }
}
