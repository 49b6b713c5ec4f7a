//! What an arm gives a session: its tools, its MCP server and its system prompt.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use gvg_agent::Site;
use gvg_graph::{Freshness, Index};
use gvg_session::{Server, Tool, ToolSpec, Transport};
use gvg_study::{Arm, Cache, Checkout, Problem, Repo, Result, ToolName, Versions};
use gvg_tools::mcp::Client;

/// The same for every arm. It asks for economy and says nothing of any tool.
const SYSTEM_PROMPT: &str = "You answer a question about the code repository that your tools can read. \
    Rely on what the tools show, not on memory. Make independent tool calls together, and read no more than you need. \
    When you know the answer, give it in the form that the question asks for, with paths relative to the repository.";

/// The checkouts of a plan, and the means to equip a session on one.
pub struct Workshop {
    /// The `gvg` program, which serves the graph.
    program: PathBuf,
    cache: Cache,
    checkouts: HashMap<String, Checkout>,
}

pub(crate) struct Equipment {
    pub system: String,
    pub tools: Vec<Arc<dyn Tool>>,
    pub site: Site,
    server: Option<Client>,
}

impl Workshop {
    pub fn new(program: PathBuf, cache: Cache) -> Self {
        Self { program, cache, checkouts: HashMap::new() }
    }

    /// Takes in a checkout. If one of `arms` has the graph, it is indexed now, so that no session
    /// waits for that.
    pub fn add(&mut self, repo: &Repo, checkout: Checkout, arms: &[Arm]) -> Result<()> {
        if arms.iter().any(|arm| arm.tools.contains(&ToolName::Graph)) {
            Index::new(&checkout.path, &self.cache.indexes(), Freshness::Live)
                .and_then(|index| index.graph())
                .map_err(|error| Problem::new(format!("cannot index `{}`: {error}", repo.name), "check the cache"))?;
        }
        self.checkouts.insert(repo.name.clone(), checkout);
        Ok(())
    }

    pub(crate) fn checkout(&self, repo: &Repo) -> &Checkout {
        &self.checkouts[&repo.name]
    }

    /// Each session gets a server of its own, as it would from an agent that a person uses.
    pub(crate) async fn equip(&self, repo: &Repo, arm: &Arm) -> std::result::Result<Equipment, String> {
        let root = &self.checkout(repo).path;
        let mut tools = gvg_tools::files::tools(root).map_err(|error| format!("{}: {error}", root.display()))?;
        tools.retain(|tool| arm.tools.iter().any(|name| name.to_string() == tool.spec().name));

        let file_tools = tools.iter().map(|tool| tool.spec().name.clone()).collect();

        let (mut server, mut servers) = (None, Vec::new());
        if arm.tools.contains(&ToolName::Graph) {
            let args = ["mcp", "--pinned", "--repo", &root.to_string_lossy()].map(String::from).to_vec();
            let env = BTreeMap::from([(Cache::VARIABLE.to_owned(), self.cache.folder().display().to_string())]);
            let mut command = tokio::process::Command::new(&self.program);
            // It gets no key, and its own process group so that Ctrl-C lets its session finish.
            command.args(&args).env_clear().envs(&env).process_group(0);
            let client = Client::spawn(command).await.map_err(|error| error.to_string())?;
            servers.push(Server {
                name: ToolName::Graph.to_string(),
                transport: Transport::Stdio { command: self.program.clone(), args, env, cwd: root.clone() },
                tools: client.tools().iter().map(|tool| tool.spec().name.clone()).collect(),
                withheld: Vec::new(),
            });
            tools.extend(client.tools());
            server = Some(client);
        }

        let routing = arm.routing.as_deref().or(server.as_ref().map(|_| gvg_tools::graph::ROUTING_RULE));
        let parts = [Some(SYSTEM_PROMPT), server.as_ref().and_then(Client::instructions), routing];
        let system = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");
        let guidance = [Some(SYSTEM_PROMPT), routing].into_iter().flatten().collect::<Vec<_>>().join("\n\n");
        let (root, gvg) = (root.clone(), self.program.clone());
        let site = Site { root, gvg, file_tools, servers, guidance, instruction_files: false };
        Ok(Equipment { system, tools, site, server })
    }
}

impl Equipment {
    pub fn specs(&self) -> Vec<ToolSpec> {
        self.tools.iter().map(|tool| tool.spec().clone()).collect()
    }

    pub fn versions(&self) -> Versions {
        let servers: BTreeMap<_, _> =
            self.server.iter().map(|server| (server.name().to_owned(), server.version().to_owned())).collect();
        Versions { gvg: env!("CARGO_PKG_VERSION").to_owned(), servers }
    }

    /// Leaves the servers to an agent that starts them itself.
    pub async fn hand_over(&mut self) {
        self.tools.truncate(self.site.file_tools.len());
        if let Some(server) = self.server.take() {
            server.shutdown().await;
        }
    }

    pub async fn put_away(self) {
        if let Some(server) = self.server {
            server.shutdown().await;
        }
    }
}
