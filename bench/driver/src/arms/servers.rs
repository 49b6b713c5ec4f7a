//! One arm on one repository: its servers ready to start, and their indexes made.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use gvg_agent::ServerConfig;
use gvg_base::{OrProblem, Result};
use gvg_sandbox::{Cache, Folder, Job, Launcher, PrivateCopy};
use gvg_session::Transport;
use gvg_study::{Address, Arm, McpServer, ToolName};
use tokio::sync::Mutex;

use super::index::{Indexer, Indexers};
use super::variables::{Places, Variables};
use crate::Redactor;

/// A record names no more changed files than this.
const NAMED_FILES: usize = 10;

pub(crate) struct ArmServers {
    pub configs: Vec<ServerConfig>,
    pub indexers: Indexers,
    /// Programs that the servers need to see in a sandbox.
    pub helpers: Vec<String>,
    pub index_time: Option<Duration>,
    /// Present if a server locks its index. A session holds it.
    pub turn: Option<Mutex<()>>,
    /// Declared before `copy`, so that the daemons end before their files are removed.
    pub launcher: Launcher,
    /// Present if the arm runs a command from the plan.
    pub copy: Option<Arc<PrivateCopy>>,
}

impl ArmServers {
    /// Configures the servers that the plan describes in a copy of their own, and runs their indexing commands.
    pub(super) fn set_up(
        places: Places,
        languages: &[&str],
        arm: &Arm,
        cache: &Cache,
        redactor: &mut Redactor,
    ) -> Result<Self> {
        arm.servers.iter().try_for_each(|(name, server)| check_runs_no_code(name, server, languages))?;
        let copy =
            || PrivateCopy::of(places.pinned, &places.repo.name, &cache.arms()).or_problem("write", &cache.arms());
        let copy = arm.servers.values().any(runs_a_command).then(copy).transpose()?;
        if let Some(copy) = &copy {
            redactor.hide_path(&copy.tree, "[repo]");
            redactor.hide_path(&copy.home, "[home]");
            for file in arm.servers.values().filter_map(McpServer::indexing_recipe).flat_map(|it| &it.removed_files) {
                Folder::new(&copy.tree).remove(file).or_problem("write", &copy.tree)?;
            }
        }
        let places = Places { tree: copy.as_ref().map_or(places.pinned, |copy| &copy.tree), ..places };
        let env = copy.as_ref().map(bare_environment).unwrap_or_default();
        let servers = Self::configure(places, languages, &env, arm, redactor)?;
        servers.check_installed(arm)?;
        let index_time = servers.indexers.run(&servers.launcher, redactor)?;
        let turn = arm.servers.values().any(|server| server.locks_index).then(Mutex::default);
        Ok(Self { index_time, turn, copy: copy.map(Arc::new), ..servers })
    }

    /// For an editing task, whose sessions each index their own tree and start their servers in its sandbox.
    pub(super) fn in_sandbox(places: Places, languages: &[&str], arm: &Arm, redactor: &mut Redactor) -> Result<Self> {
        Self::configure(
            Places { tree: Path::new(gvg_sandbox::TREE), ..places },
            languages,
            &BTreeMap::new(),
            arm,
            redactor,
        )
    }

    fn configure(
        places: Places,
        languages: &[&str],
        env: &BTreeMap<String, String>,
        arm: &Arm,
        redactor: &mut Redactor,
    ) -> Result<Self> {
        let (mut configs, mut commands) = (Vec::new(), Vec::new());
        for (name, server) in &arm.servers {
            let mut variables = Variables::new(name, server, places, redactor);
            let (mut env, cwd) = (env.clone(), variables.working_directory()?);
            env.extend(server.downloads().then(gvg_sandbox::registry_variables).unwrap_or_default());
            env.extend(variables.environment()?);
            if let [program, args @ ..] = server.index.as_slice() {
                let recipe = server.indexing_recipe();
                let folder = if recipe.is_some() { &server.folder } else { &server.plan_folder };
                let (program, mut args) = (variables.program(program, folder, &cwd)?, variables.arguments(args, &cwd)?);
                args.extend(recipe.map(|recipe| recipe.index_options(languages)).unwrap_or_default());
                // A recipe's server is told to serve the whole tree.
                let tree = if recipe.is_some() { places.tree } else { &cwd }.to_owned();
                let job = Job { program, args, env: env.clone(), tree };
                let indexer = Indexer { job, limit: server.index_limit, is_of_recipe: recipe.is_some() };
                commands.push((name.clone(), server.place.clone(), indexer));
            }
            let transport = match &server.launch.address {
                Address::Command { command, args } => Transport::Stdio {
                    command: variables.program(command, &server.folder, &cwd)?,
                    args: variables.arguments(args, &cwd)?,
                    env,
                    cwd,
                },
                Address::Url { url, headers } => {
                    Transport::Http { url: variables.text(url)?, headers: variables.table(headers)? }
                }
            };
            let (allowed, excluded) = (server.tools().cloned(), server.excluded_tools.clone());
            configs.push(ServerConfig { name: name.clone(), transport, is_builtin: false, allowed, excluded });
        }
        Ok(Self {
            configs,
            indexers: Indexers { repo: places.repo.name.clone(), commands },
            helpers: arm.servers.values().filter_map(|it| it.recipe).flat_map(|it| it.helpers.clone()).collect(),
            index_time: None,
            turn: None,
            launcher: Launcher::default(),
            copy: None,
        })
    }

    fn check_installed(&self, arm: &Arm) -> Result<()> {
        for (ServerConfig { name, transport, .. }, server) in self.configs.iter().zip(arm.servers.values()) {
            if let (Transport::Stdio { command, .. }, Some(recipe)) = (transport, server.recipe)
                && command.ends_with(&recipe.command)
            {
                recipe.check_installed(name, command).map_err(|it| server.place.problem(it.cause, it.remedy))?;
            }
        }
        Ok(())
    }

    pub(super) fn working_directories(&self) -> impl Iterator<Item = &PathBuf> {
        self.configs.iter().filter_map(|config| match &config.transport {
            Transport::Stdio { cwd, .. } => Some(cwd),
            Transport::Http { .. } => None,
        })
    }

    /// Files that the servers have changed since the preflight, through which one session may learn from another.
    pub async fn changed_files(&self, arm: &Arm, redactor: &Redactor) -> Vec<String> {
        let Some(copy) = self.copy.clone() else { return Vec::new() };
        let recipes = Vec::from_iter(arm.servers.values().filter_map(|server| server.recipe));
        let list = move || {
            let inner = |file: &Path| {
                [&copy.tree, &copy.home].iter().find_map(|it| Some(file.strip_prefix(it).ok()?.to_owned()))
            };
            let is_state = |file: &Path| inner(file).is_some_and(|inner| recipes.iter().any(|it| it.is_state(&inner)));
            Vec::from_iter(copy.changed_files().filter(|file| !is_state(file)).take(NAMED_FILES))
        };
        let files = tokio::task::spawn_blocking(list).await.expect("listing does not panic");
        files.iter().map(|file| redactor.text(&file.to_string_lossy())).collect()
    }
}

/// `gvg mcp`, serving the tools that `arm` has from it. With a `copy` of `root`, it follows the edits there.
pub(super) fn builtin_server(gvg: &Path, root: &Path, copy: Option<&Path>, arm: &Arm, cache: &Cache) -> ServerConfig {
    let tools = Vec::from_iter(arm.tools.iter().filter(|tool| tool.is_served()).map(ToolName::to_string)).join(",");
    let (tree, pinned) = (copy.unwrap_or(root).to_string_lossy(), root.to_string_lossy());
    let freshness: &[&str] = if copy.is_some() { &["--copy-of", &pinned] } else { &["--pinned"] };
    let transport = Transport::Stdio {
        command: gvg.to_owned(),
        args: [&["mcp"], freshness, &["--repo", &tree, "--tools", &tools]]
            .concat()
            .into_iter()
            .map(String::from)
            .collect(),
        env: BTreeMap::from([(Cache::VARIABLE.to_owned(), cache.folder().display().to_string())]),
        cwd: root.to_owned(),
    };
    ServerConfig {
        name: ToolName::Graph.to_string(),
        transport,
        is_builtin: true,
        allowed: None,
        excluded: BTreeSet::new(),
    }
}

/// On questions a server is in no sandbox.
fn check_runs_no_code(name: &str, server: &McpServer, languages: &[&str]) -> Result<()> {
    let built = server.recipe.and_then(|recipe| recipe.language_that_it_builds(languages));
    let Some(language) = built.filter(|_| !server.trust_repo) else { return Ok(()) };
    Err(server.place.problem(
        format!("for {language}, server `{name}` would run the repository's build with your rights, outside a sandbox"),
        "if you trust the repository, give the server `trust_repo = true` in the plan, or add --trust-repo to `gvg try`",
    ))
}

fn runs_a_command(server: &McpServer) -> bool {
    matches!(server.launch.address, Address::Command { .. }) || !server.index.is_empty()
}

/// Only `PATH` and an empty `HOME`, so that a server sees none of the user's keys or configuration.
fn bare_environment(copy: &PrivateCopy) -> BTreeMap<String, String> {
    let path = std::env::var("PATH").ok().map(|path| ("PATH".to_owned(), path));
    path.into_iter().chain([("HOME".to_owned(), copy.home.display().to_string())]).collect()
}
