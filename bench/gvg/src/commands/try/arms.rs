//! The flags that choose the arms.

use std::path::{Path, PathBuf};

use gvg_base::{OrProblem, Problem, Result};
use gvg_study::{ConfigServer, McpConfig, PREDEFINED_ARMS, Recipe};

use crate::output;

const BASELINE: &str = "grep";
/// The arm that has all servers of `--mcp-config`.
const TOGETHER: &str = "mcp";

#[derive(clap::Args)]
pub struct ArmFlags {
    /// The arms to compare with grep, as in grep,graph,codegraph,serena [default: graph]
    ///
    /// An arm is one of gvg's own (graph, graph-in-grep, layered, ...), a server that gvg has a recipe for (codegraph,
    /// serena), or a server of --mcp-config. If this names some servers of that file, the others are left out.
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    arms: Option<Vec<String>>,
    /// Your MCP servers, each of which becomes an arm, as in .vscode/mcp.json
    ///
    /// The file of VS Code, Claude Code, Cursor, Copilot, Gemini CLI, opencode or Codex will do. A server that gvg has a
    /// recipe for gets that recipe's index step and routing rule. One that cannot start is left out, with the reason.
    /// The servers run with your rights, and the model calls their tools without asking.
    #[arg(long, value_name = "FILE")]
    mcp_config: Option<PathBuf>,
    /// Mount the servers of --mcp-config together, as one arm named `mcp`
    #[arg(long, requires = "mcp_config")]
    together: bool,
    /// Let a server run the repository's build outside a sandbox, as Serena does for Rust, Java, C# and others
    #[arg(long)]
    trust_repo: bool,
}

/// The arms of the plan. The baseline comes first, whether or not it was named.
#[derive(Clone)]
pub struct Arms {
    pub all: Vec<Arm>,
    /// The absolute path of `--mcp-config`.
    pub mcp_config: String,
    pub trust_repo: bool,
}

#[derive(Clone)]
pub struct Arm {
    pub name: String,
    /// Those of `--mcp-config`.
    pub servers: Vec<String>,
    /// Whether `--arms` asks for its servers. Then none is left out.
    pub is_required: bool,
}

impl ArmFlags {
    pub fn resolve(&self) -> Result<Arms> {
        let config = self.mcp_config.as_deref().map(McpConfig::read).transpose()?;
        let named = self.arms.as_ref().map_or(vec!["graph"], |arms| arms.iter().map(|name| name.trim()).collect());
        let (mut arms, mut servers) = (Vec::<Arm>::new(), Vec::<&ConfigServer>::new());
        for name in [BASELINE].into_iter().chain(named.iter().copied()) {
            match config.as_ref().and_then(|it| it.server(name)).filter(|_| !PREDEFINED_ARMS.contains(&name)) {
                Some(server) if servers.iter().any(|other| other.name == server.name) => {}
                Some(server) => servers.push(server),
                None if name == TOGETHER && config.is_some() => {}
                None if arms.iter().any(|arm| arm.name == name) => {}
                None => arms.push(known_arm(name, config.as_ref())?),
            }
        }
        let is_required = !servers.is_empty();
        if let Some((config, path)) = config.as_ref().zip(self.mcp_config.as_deref()) {
            let names = usable_names(if is_required { servers } else { enabled(config, path)? }, is_required, path)?;
            if self.together || (named.contains(&TOGETHER) && config.server(TOGETHER).is_none()) {
                arms.push(Arm { name: TOGETHER.to_owned(), servers: names, is_required });
            } else {
                arms.extend(names.into_iter().map(|it| Arm { name: arm_name(&it), servers: vec![it], is_required }));
            }
        }
        if arms.len() < 2 {
            return Err(Problem::new("--arms names only the baseline", "add another, as in --arms grep,graph-in-grep"));
        }
        let path = self.mcp_config.as_deref().map(|it| std::path::absolute(it).or_problem("read", it)).transpose()?;
        Ok(Arms { all: arms, mcp_config: path.unwrap_or_default().display().to_string(), trust_repo: self.trust_repo })
    }
}

impl Arm {
    /// Those of `--mcp-config`, or that of its recipe.
    pub fn server_names(&self) -> Vec<&String> {
        let of_recipe = Recipe::named(&self.name).filter(|_| self.servers.is_empty()).map(|_| &self.name);
        self.servers.iter().chain(of_recipe).collect()
    }
}

impl Arms {
    /// Drops gvg's graph unless `flags` name it. Returns whether an arm is left to compare with the baseline.
    pub fn leave_out_default_graph(&mut self, flags: &ArmFlags) -> bool {
        self.all.retain(|arm| flags.arms.is_some() || arm.name != "graph");
        self.all.len() > 1
    }

    /// Whether an arm has a server that is not gvg's own.
    pub fn has_other_servers(&self) -> bool {
        self.all.iter().any(|arm| !PREDEFINED_ARMS.contains(&arm.name.as_str()))
    }
}

fn known_arm(name: &str, config: Option<&McpConfig>) -> Result<Arm> {
    match Recipe::named(name) {
        Some(recipe) => recipe.check_installed(name, Path::new(&recipe.command))?,
        None if PREDEFINED_ARMS.contains(&name) => {}
        None if name == TOGETHER => return Err(Problem::new("the arm `mcp` has no servers", "add --mcp-config FILE")),
        None => {
            let servers = config.iter().flat_map(|config| &config.servers).map(|server| server.name.as_str());
            let known = Vec::from_iter(PREDEFINED_ARMS.into_iter().chain(Recipe::names()));
            return Err(Problem::unknown("arm", name, known.into_iter().chain(servers)));
        }
    }
    Ok(Arm { name: name.to_owned(), servers: Vec::new(), is_required: true })
}

fn enabled<'a>(config: &'a McpConfig, path: &Path) -> Result<Vec<&'a ConfigServer>> {
    let servers = Vec::from_iter(config.servers.iter().filter(|server| server.is_enabled));
    let none = || Problem::new("it has no server that is enabled", "enable one, or name it in --arms").in_file(path);
    Some(servers).filter(|servers| !servers.is_empty()).ok_or_else(none)
}

/// Leaves out the servers whose entries gvg cannot use, unless each `is_required`.
fn usable_names(servers: Vec<&ConfigServer>, is_required: bool, path: &Path) -> Result<Vec<String>> {
    let (count, mut names) = (servers.len(), Vec::new());
    for server in servers {
        match server.fault().map(|fault| format!("server `{}` {fault}", server.written_name)) {
            None => names.push(server.name.clone()),
            Some(cause) if is_required || count == 1 => return Err(Problem::new(cause, "fix its entry").in_file(path)),
            Some(cause) => output::note(output::sanitize(format_args!("left out: {cause}"))),
        }
    }
    Some(names).filter(|names| !names.is_empty()).ok_or_else(|| no_server_works().in_file(path))
}

pub fn no_server_works() -> Problem {
    Problem::new("no server of --mcp-config can be used", "fix one, as the lines above say")
}

/// A server that is called like one of gvg's own arms must not be taken for it.
fn arm_name(server: &str) -> String {
    if PREDEFINED_ARMS.contains(&server) { format!("{TOGETHER}-{server}") } else { server.to_owned() }
}
