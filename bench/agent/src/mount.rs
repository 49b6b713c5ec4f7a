//! Starting an arm's MCP servers for a session of the built-in loop.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use gvg_base::{Digest, Problem, Result};
use gvg_sandbox::Launcher;
use gvg_session::{Arguments, Handshake, Server, Tool, ToolError, ToolSpec, Transport, provider_name};
use gvg_tools::mcp::Client;

/// A server that has not been asked for its tools yet.
pub struct ServerConfig {
    pub name: String,
    pub transport: Transport,
    pub is_builtin: bool,
    /// `None` allows all of the server's tools.
    pub allowed: Option<BTreeSet<String>>,
    /// Tools that are not allowed all the same. In these patterns `*` is any text.
    pub excluded: BTreeSet<String>,
}

/// A running server, with those of its tools that the arm allows.
pub struct MountedServer {
    pub client: Client,
    pub server: Server,
    pub tools: Vec<Arc<dyn Tool>>,
    /// Why it stopped working, once it has.
    fault: Arc<OnceLock<String>>,
}

impl MountedServer {
    pub async fn start(config: &ServerConfig, launcher: &Launcher) -> Result<Self> {
        Self::start_with(config, launcher, Handshake::Initialize).await
    }

    async fn start_with(config: &ServerConfig, launcher: &Launcher, first: Handshake) -> Result<Self> {
        let ServerConfig { name, transport, is_builtin, allowed, excluded } = config;
        let client = Client::start(transport, (!is_builtin).then_some(launcher), first).await;
        let client = client.map_err(|error| {
            let remedy = if *is_builtin { "`gvg repo sync` restores the checkouts" } else { error.remedy() };
            Problem::new(format!("server `{name}` {error}"), remedy)
        })?;
        let mut offered = client.tools();
        // A server may list them in any order, which must not look like a change.
        offered.sort_by(|a, b| a.spec().name.cmp(&b.spec().name));
        let known = names(&offered);
        if let Some(missing) = allowed.iter().flatten().find(|tool| !known.contains(tool)) {
            let Problem { remedy, .. } = Problem::unknown("tool", missing, known.iter().map(String::as_str));
            return Err(Problem::new(format!("server `{name}` has no tool `{missing}`"), remedy));
        }
        if known.is_empty() {
            return Err(Problem::new(format!("server `{name}` offers no tool"), "check whether it needs an `index`"));
        }
        let is_allowed = |tool: &Arc<dyn Tool>| {
            let name = &tool.spec().name;
            allowed.as_ref().is_none_or(|it| it.contains(name)) && !excluded.iter().any(|it| matches(it, name))
        };
        let (allowed, withheld): (Vec<_>, Vec<_>) = offered.into_iter().partition(is_allowed);
        if allowed.is_empty() {
            return Err(Problem::new(
                format!("all tools of server `{name}` are excluded"),
                "allow at least one of its tools",
            ));
        }
        let specs = Vec::from_iter(allowed.iter().map(|tool| tool.spec()));
        let server = Server {
            name: name.clone(),
            transport: transport.clone(),
            handshake: client.handshake(),
            introduction: client.introduction(),
            is_builtin: *is_builtin,
            tools: names(&allowed),
            withheld: names(&withheld),
            listing: Some(Digest::of(&(client.version(), specs))),
        };
        let fault = Arc::default();
        let tools = allowed.into_iter().map(|tool| ServerTool::wrap(tool, &fault)).collect();
        Ok(Self { client, server, tools, fault })
    }

    /// Starts a server that the preflight has listed, and checks that its tools are unchanged.
    pub(crate) async fn start_again(server: &Server, launcher: &Launcher) -> std::result::Result<Self, String> {
        let Server { name, transport, is_builtin, tools, .. } = server.clone();
        let allowed = Some(tools.into_iter().collect());
        let config = ServerConfig { name, transport, is_builtin, allowed, excluded: BTreeSet::new() };
        let mounted = Self::start_with(&config, launcher, server.handshake).await.map_err(|problem| problem.cause)?;
        if mounted.server.listing != server.listing || mounted.server.withheld != server.withheld {
            return Err("the arm's tools changed during the batch; was a server or gvg replaced?".to_owned());
        }
        Ok(mounted)
    }

    /// Stops the servers. Returns a message if one of them broke.
    pub async fn stop_all(all: Vec<Self>) -> Option<String> {
        let fault = all.iter().find_map(|mounted| {
            Some(format!("server `{}` broke during the session: {}", mounted.server.name, mounted.fault.get()?))
        });
        futures::future::join_all(all.into_iter().map(|mounted| mounted.client.shutdown())).await;
        fault
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let endings = |text: &str| (0..=text.len()).filter_map(|at| text.get(at..)).any(|ending| matches(rest, ending));
    name.strip_prefix(start).is_some_and(endings)
}

fn names(tools: &[Arc<dyn Tool>]) -> Vec<String> {
    tools.iter().map(|tool| tool.spec().name.clone()).collect()
}

/// A server's tool, under a name that providers accept. It records when the server breaks.
struct ServerTool {
    spec: ToolSpec,
    tool: Arc<dyn Tool>,
    fault: Arc<OnceLock<String>>,
}

impl ServerTool {
    fn wrap(tool: Arc<dyn Tool>, fault: &Arc<OnceLock<String>>) -> Arc<dyn Tool> {
        let name = provider_name(&tool.spec().name);
        Arc::new(Self { spec: ToolSpec { name, ..tool.spec().clone() }, tool, fault: Arc::clone(fault) })
    }
}

#[async_trait]
impl Tool for ServerTool {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    async fn call(&self, arguments: Arguments) -> std::result::Result<String, ToolError> {
        let result = self.tool.call(arguments).await;
        if let Err(ToolError::Broken(cause)) = &result {
            self.fault.get_or_init(|| cause.clone());
        }
        result
    }
}
