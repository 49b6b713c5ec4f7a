//! Prepares each arm on each repository and each editing task, once a batch.
//!
//! An arm has a `view` of the tree, a system `prompt`, `servers` with their `variables` filled in and their `index`
//! built, and the sources for its `context` policy. `rerooted` lets the file tools accept a server's paths. In a
//! sandbox, servers need their `downloads` made beforehand. `coverage` refuses a graph that has nothing indexed.

mod context;
mod coverage;
mod downloads;
mod index;
mod prompt;
mod rerooted;
mod servers;
mod variables;
mod view;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use gvg_agent::{ArmSpec, MountedServer, ServerConfig};
use gvg_base::{Problem, Result};
use gvg_graph::{Freshness, Graph, Index};
use gvg_sandbox::{Cache, Checkout, Checkouts, Launcher, Repo, Workspace};
use gvg_session::{Payer, Server, Tool};
use gvg_study::{Arm, McpServer, Run};
use gvg_task::Task;
use gvg_task::edit::PreparedTask;
use gvg_tools::files;

use self::context::ContextSources;
use self::downloads::Downloads;
use self::rerooted::Rerooted;
use self::servers::ArmServers;
use self::variables::Places;
use self::view::TreeView;
use crate::Redactor;
use crate::editing::{PreparedEdit, RealFix};

pub struct PreparedArms {
    pub(crate) redactor: Redactor,
    /// The program that serves the graph.
    gvg: PathBuf,
    pub(crate) cache: Cache,
    checkouts: Checkouts,
    all: HashMap<Key, PreparedArm>,
    /// By repository and arm.
    downloads: HashMap<[String; 2], Downloads>,
}

/// The repository, the editing task and the arm. The questions on a repository share one tree.
pub(crate) type Key = (String, Option<String>, String);

pub(crate) struct PreparedArm {
    pub view: Arc<TreeView>,
    pub context: Arc<ContextSources>,
    pub servers: ArmServers,
    pub edit: Option<PreparedEdit>,
    /// Present if the task's sandbox keeps a server from what it needs.
    pub downloads: Option<Downloads>,
}

impl PreparedArms {
    pub fn new(gvg: PathBuf, checkouts: Checkouts) -> Self {
        let (mut redactor, cache) = (Redactor::of_home(), checkouts.cache.clone());
        redactor.hide_path(cache.folder(), "[cache]");
        Self { redactor, gvg, cache, checkouts, all: HashMap::new(), downloads: HashMap::new() }
    }

    /// Prepares `arms` for the `questions` on `repo`. It makes their indexes now, so that no session waits for that.
    pub fn add(&mut self, repo: &Repo, checkout: &Checkout, arms: &[Arm], questions: &[&dyn Task]) -> Result<()> {
        let original = self.checkouts.original(repo);
        for (view, arms) in self.views(repo, checkout, arms)? {
            let (root, context) = (&view.checkout.path, self.context(&view, &arms)?);
            let places = Places { repo, original: original.as_deref(), pinned: root, tree: root };
            let languages = index::languages(&view.languages, questions);
            for arm in &arms {
                let servers = ArmServers::set_up(places, &languages, arm, &self.cache, &mut self.redactor)?;
                let (view, context) = (Arc::clone(&view), Arc::clone(&context));
                let prepared = PreparedArm { view, context, servers, edit: None, downloads: None };
                self.all.insert((repo.name.clone(), None, arm.name.clone()), prepared);
            }
        }
        Ok(())
    }

    /// Prepares `arms` for one editing task, on the tree from which its sessions start.
    pub fn add_edit(&mut self, task: &dyn Task, prepared: PreparedTask, arms: &[Arm]) -> Result<()> {
        let (fix, prepared) = (RealFix::of(&prepared, &self.cache)?, Arc::new(prepared));
        let (repo, original) = (task.repo(), self.checkouts.original(task.repo()));
        for (view, arms) in self.views(repo, &prepared.start, arms)? {
            let context = self.context(&view, &arms)?;
            let targets = fix.targets(&*graph_of(&view.checkout.path, &self.cache)?).into();
            let edit = Some(PreparedEdit { task: Arc::clone(&prepared), targets });
            let root = &view.checkout.path;
            let places = Places { repo, original: original.as_deref(), pinned: root, tree: root };
            for arm in &arms {
                let servers = ArmServers::in_sandbox(places, &view.languages, arm, &mut self.redactor)?;
                let shared = self.downloads.entry([repo.name.clone(), arm.name.clone()]).or_default();
                let downloads = arm.servers.values().any(McpServer::downloads).then(|| shared.clone());
                let (view, context, edit) = (Arc::clone(&view), Arc::clone(&context), edit.clone());
                self.all.insert(key(task, arm), PreparedArm { view, context, servers, edit, downloads });
            }
        }
        Ok(())
    }

    /// Each view of `checkout`, with those of `arms` that see it.
    fn views(&mut self, repo: &Repo, checkout: &Checkout, arms: &[Arm]) -> Result<Vec<(Arc<TreeView>, Vec<Arm>)>> {
        let (mut waiting, mut views) = (arms.to_vec(), Vec::new());
        while let Some(first) = waiting.first().cloned() {
            let view = TreeView::of(repo, checkout, &first, &self.cache)?;
            self.redactor.hide_path(&view.checkout.path, "[repo]");
            views.push((Arc::new(view), Vec::from_iter(waiting.extract_if(.., |arm| arm.view == first.view))));
        }
        Ok(views)
    }

    fn context(&mut self, view: &TreeView, arms: &[Arm]) -> Result<Arc<ContextSources>> {
        if !arms.iter().any(|arm| arm.needs_index() || ContextSources::are_needed_by(arm)) {
            return Ok(Arc::default());
        }
        let graph = graph_of(&view.checkout.path, &self.cache)?;
        ContextSources::of(graph, arms, &self.cache, &mut self.redactor).map(Arc::new)
    }

    /// How long the indexing commands of `arm` took for the questions on `repo`, if it has any.
    pub fn index_time(&self, repo: &Repo, arm: &Arm) -> Option<Duration> {
        self.all[&(repo.name.clone(), None, arm.name.clone())].servers.index_time
    }

    /// Starts the servers of `arm` on `repo`, which it has been added for, and stops them again.
    pub async fn check_servers(&self, repo: &Repo, arm: &Arm) -> Result<()> {
        let servers = &self.all[&(repo.name.clone(), None, arm.name.clone())].servers;
        for config in &servers.configs {
            let started = MountedServer::start(config, &servers.launcher).await;
            let mounted = started.map_err(|it| Problem { cause: self.redactor.text(&it.cause), ..it })?;
            MountedServer::stop_all(vec![mounted]).await;
        }
        Ok(())
    }

    pub(crate) fn of(&self, run: &Run) -> &PreparedArm {
        &self.all[&key(run.task, run.arm)]
    }

    /// All that a session of `run` is told of its task.
    pub(crate) fn prompt(&self, run: &Run) -> String {
        self.of(run).edit.as_ref().map_or_else(|| prompt::question(run.task), |edit| edit.task.prompt().to_owned())
    }

    /// gvg's own server, if the arm of `run` has it. An editing task has a `workspace`.
    pub(crate) fn builtin_server(&self, run: &Run, workspace: Option<&Arc<Workspace>>) -> Option<ServerConfig> {
        let (root, copy) = (&self.of(run).view.checkout.path, workspace.map(|it| it.tree().path()));
        run.arm.has_gvg_server().then(|| servers::builtin_server(&self.gvg, root, copy, run.arm, &self.cache))
    }

    /// Describes the arm of `run` to its agent, with the `servers` that the preflight has listed.
    pub(crate) fn spec(
        &self,
        run: &Run,
        mut servers: Vec<Server>,
        payer: Arc<dyn Payer>,
        workspace: Option<&Arc<Workspace>>,
    ) -> Result<ArmSpec> {
        let (prepared, arm) = (self.of(run), run.arm);
        let mut tools = prepared.file_tools(arm, workspace, &self.cache).map_err(|error| {
            Problem::new(format!("its checkout cannot be read: {error}"), "`gvg repo sync` restores the checkouts")
        })?;
        tools.extend(prepared.context.tool(arm, payer));
        // The preflight of an editing task had a tree of its own.
        if let Some((server, config)) =
            servers.iter_mut().find(|it| it.is_builtin).zip(self.builtin_server(run, workspace))
        {
            server.transport = config.transport;
        }
        Ok(ArmSpec {
            root: workspace.map_or(&*prepared.view.checkout.path, |it| it.tree().path()).to_owned(),
            workspace: workspace.cloned(),
            gvg: self.gvg.clone(),
            opening: workspace
                .map_or_else(|| prompt::opening(run.task.repo(), arm), |_| prompt::FOR_EDITING.to_owned())
                + &prompt::languages(&prepared.view.languages),
            routing: prompt::routing(arm),
            instruction_files: arm.instruction_files,
            graph_in_grep: arm.graph_in_grep,
            tools,
            servers,
            launcher: workspace.map_or_else(|| prepared.servers.launcher.clone(), |it| prepared.launcher_in(it)),
            servers_tree: prepared.servers.copy.as_ref().map(|copy| copy.tree.clone()),
            context: prepared.context.for_agent(run),
        })
    }
}

pub(crate) fn key(task: &dyn Task, arm: &Arm) -> Key {
    (task.repo().name.clone(), task.as_edit().map(|_| task.id().to_owned()), arm.name.clone())
}

pub(crate) fn graph_of(root: &Path, cache: &Cache) -> Result<Arc<Graph>> {
    Index::new(root, &cache.indexes(), Freshness::Live).and_then(|index| index.graph()).map_err(cannot_index)
}

pub(crate) fn cannot_index(error: gvg_graph::Error) -> Problem {
    Problem::new(format!("cannot index the repository: {error}"), "check the cache")
}

impl PreparedArm {
    pub fn launcher_in(&self, workspace: &Workspace) -> Launcher {
        workspace.launcher().with_helpers(&self.servers.helpers)
    }

    fn file_tools(
        &self,
        arm: &Arm,
        workspace: Option<&Arc<Workspace>>,
        cache: &Cache,
    ) -> io::Result<Vec<Arc<dyn Tool>>> {
        let (root, indexes) = (&self.view.checkout.path, cache.indexes());
        let index = arm.graph_in_grep.then(|| match workspace {
            Some(workspace) => gvg_tools::graph::index_of_copy(workspace.tree().path(), root, &indexes),
            None => Index::new(root, &indexes, Freshness::Pinned),
        });
        let mut tools = match (workspace, index.transpose().map_err(io::Error::other)?) {
            (Some(workspace), index) => files::tools_in(workspace, index),
            (None, Some(index)) => files::tools_with_graph(root, index),
            (None, None) => files::tools(root),
        }?;
        tools.retain(|tool| arm.tools.iter().any(|name| name.to_string() == tool.spec().name));
        tools.extend(workspace.map(gvg_tools::editing::tools).transpose()?.unwrap_or_default());
        let copy = self.servers.copy.as_ref().map(|copy| &*copy.tree);
        Ok(match workspace.map(|_| Path::new(gvg_sandbox::TREE)).or(copy) {
            Some(alias) => tools.into_iter().map(|tool| Rerooted::wrap(tool, alias)).collect(),
            None => tools,
        })
    }

    /// Whether the files that the arm's sessions read are unchanged since the batch began.
    pub async fn files_are_intact(&self) -> bool {
        let (view, copy) = (Arc::clone(&self.view), self.servers.copy.clone());
        // A server may write in its private copy, so there a file only has to exist.
        let check =
            move || view.is_intact() && copy.is_none_or(|copy| !view.snapshot.files().any(|it| copy.has_lost(it)));
        tokio::task::spawn_blocking(check).await.expect("looking at files does not panic")
    }
}
