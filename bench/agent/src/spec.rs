//! What an agent is given for one session.

use std::path::PathBuf;
use std::sync::Arc;

use gvg_sandbox::{Launcher, Workspace};
use gvg_session::{Limits, Payer, Server, Tool, Topic, provider_name};

use crate::context::Context;

/// In the order in which they are looked for.
const INSTRUCTION_FILES: [&str; 4] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"];

#[derive(Clone)]
pub struct SessionSpec {
    pub prompt: String,
    /// The prompt in a form that the scripted agent can act on. Models are not shown it.
    pub topic: Option<Topic>,
    pub arm: ArmSpec,
    pub limits: Limits,
    /// Starts the prompt, so that this session cannot read another session's cache.
    pub nonce: Option<String>,
    /// Asked before each model call, and told what it cost.
    pub payer: Arc<dyn Payer>,
}

/// An arm on one repository, the same for every kind of agent.
#[derive(Clone, Default)]
pub struct ArmSpec {
    /// The repository's tree, which other sessions share: nothing may write to it.
    pub root: PathBuf,
    /// The `gvg` program.
    pub gvg: PathBuf,
    /// The start of the system prompt.
    pub opening: String,
    /// The end of the system prompt, which says when to use which tool.
    pub routing: String,
    /// Whether the agent sees the repository's instruction files, such as `AGENTS.md`.
    pub instruction_files: bool,
    /// The tools that need no server. A CLI offers its own tools of these names.
    pub tools: Vec<Arc<dyn Tool>>,
    /// Whether the graph speaks through those. A CLI is then served them.
    pub graph_in_grep: bool,
    /// Each session starts its own instance of these, as in real use.
    pub servers: Vec<Server>,
    pub launcher: Launcher,
    /// The copy of `root` in which the plan's servers work, unless that is the session's own.
    pub servers_tree: Option<PathBuf>,
    /// The session's own sandbox. A CLI runs inside it, with all its usual tools.
    pub workspace: Option<Arc<Workspace>>,
    /// Only the built-in loop has a policy.
    pub context: Context,
}

impl ArmSpec {
    /// The names of all tools, including those of the servers.
    pub fn tool_names(&self) -> impl Iterator<Item = String> {
        let served = self.servers.iter().flat_map(|server| &server.tools).map(|name| provider_name(name));
        self.tools.iter().map(|tool| tool.spec().name.clone()).chain(served)
    }

    /// The system prompt, with the `instructions` of the arm's servers in the middle.
    pub fn system_prompt<'a>(&'a self, instructions: impl IntoIterator<Item = &'a str>) -> String {
        let parts = [&*self.opening].into_iter().chain(instructions).chain([&*self.routing]);
        Vec::from_iter(parts.filter(|part| !part.is_empty())).join("\n\n")
    }

    /// The instruction file that the built-in loop appends to the system prompt. A CLI reads such files itself.
    pub fn instruction_file(&self) -> String {
        let quoted = INSTRUCTION_FILES.into_iter().filter(|_| self.instruction_files).find_map(|name| {
            let text = gvg_base::text::read(&self.root.join(name)).ok()?;
            Some(format!("\n\nThe repository's {name} says:\n\n{}", text.trim()))
        });
        quoted.unwrap_or_default()
    }
}
