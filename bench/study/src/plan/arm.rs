//! Arms: the treatments that a plan compares.

use std::collections::{BTreeMap, BTreeSet};

use gvg_base::document::{Document, Text};
use gvg_base::{Problem, Result};
use gvg_session::{Policy, Summarizer};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::context::{ContextConfig, Delivery, EmbeddingsTable, Retrieval};
use super::file::PlanFile;
use super::recipe::Recipe;
use super::server::McpServer;
use super::server_table::ServerTable;
use super::view::{Layer, View};

const GRAPH_IN_GREP: &str = "graph-in-grep";
pub const PREDEFINED_ARMS: [&str; 11] = [
    "grep",
    "graph",
    GRAPH_IN_GREP,
    "closed-book",
    "full",
    "mask",
    "layered",
    "retrieval",
    "declared",
    "stripped",
    "draft",
];

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Arm {
    pub name: String,
    pub tools: BTreeSet<ToolName>,
    /// Whether the graph speaks through the results of `view` and `grep`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub graph_in_grep: bool,
    /// Added to the system prompt. Without one, an arm gets the rules of its graph and of its servers' recipes.
    pub routing: Option<String>,
    /// Absent if the arm sees repositories as they are pinned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub view: Option<View>,
    /// The MCP servers that the plan describes, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub servers: BTreeMap<String, McpServer>,
    /// Whether the agent is given the repository's instruction files. All arms of a plan agree in this.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub instruction_files: bool,
    /// Absent for the policy `full`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<ContextConfig>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retrieval: Option<Retrieval>,
}

impl Arm {
    pub fn has_retrieve_tool(&self) -> bool {
        self.retrieval.as_ref().is_some_and(|retrieval| retrieval.delivery == super::Delivery::Tool)
    }

    pub fn has_gvg_server(&self) -> bool {
        self.tools.iter().any(|tool| tool.is_served())
    }

    pub fn needs_index(&self) -> bool {
        self.graph_in_grep || self.has_gvg_server()
    }

    pub fn has_all_file_tools(&self) -> bool {
        [ToolName::View, ToolName::Grep, ToolName::Glob].iter().all(|tool| self.tools.contains(tool))
    }

    pub fn is_closed_book(&self) -> bool {
        self.tools.is_empty() && self.servers.is_empty() && self.retrieval.is_none()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ToolName {
    View,
    Grep,
    Glob,
    /// The built-in code-graph MCP server.
    Graph,
    /// These three answer from the declared graph, on the same server.
    Context,
    Impact,
    DetectChanges,
}

impl ToolName {
    pub fn needs_declared_graph(self) -> bool {
        matches!(self, Self::Context | Self::Impact | Self::DetectChanges)
    }

    /// Whether a session gets it from `gvg mcp`.
    pub fn is_served(self) -> bool {
        !matches!(self, Self::View | Self::Grep | Self::Glob)
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArmTable {
    tools: Option<Vec<ToolName>>,
    graph_in_grep: Option<bool>,
    routing: Option<String>,
    view: Option<Layer>,
    overlay: Option<BTreeMap<String, Text>>,
    pub(super) mcp_config: Option<Text>,
    pub(super) servers: Option<Spanned<Vec<Text>>>,
    #[serde(default)]
    pub(super) server: BTreeMap<Text, ServerTable>,
    pub(super) context: Option<Policy>,
    pub(super) keep_rounds: Option<Spanned<u32>>,
    pub(super) summarizer: Option<Spanned<Summarizer>>,
    pub(super) retrieval: Option<Delivery>,
    pub(super) fragments: Option<Spanned<u32>>,
    pub(super) embeddings: Option<Spanned<EmbeddingsTable>>,
}

impl PlanFile {
    pub fn arms(&self, document: &Document) -> Result<Vec<Arm>> {
        let names = &self.arms;
        if names.get_ref().len() < 2 {
            let remedy = "name at least two, as in `arms = [\"grep\", \"graph\"]`";
            return Err(document.problem(names.span(), "a comparison needs a baseline and another arm", remedy));
        }
        document.distinct("arm", names.get_ref())?;
        if let Some(unused) = self.arm.keys().find(|name| !names.get_ref().contains(name)) {
            let cause = format!("arm `{}` is described here but never run", unused.get_ref());
            return Err(document.problem(unused.span(), cause, "add it to `arms`, or remove this table"));
        }
        names.get_ref().iter().map(|name| self.resolve_arm(document, name)).collect()
    }

    fn resolve_arm(&self, document: &Document, name: &Text) -> Result<Arm> {
        use ToolName::{Glob, Graph, Grep, View};
        let empty = ArmTable::default();
        let table = self.arm.get(name).unwrap_or(&empty);
        let layer = table.view.or_else(|| name.get_ref().parse().ok());
        let view = super::View::of(layer, table.overlay.as_ref(), document)?;
        let mut servers = table.resolve_servers(document)?;
        let context = table.resolve_context(document, name.get_ref())?;
        let retrieval = table.resolve_retrieval(document, name.get_ref())?;
        let graph_in_grep = table.graph_in_grep.unwrap_or(name.get_ref() == GRAPH_IN_GREP);
        let tools = match (table.tools.as_deref(), name.get_ref().as_str()) {
            (Some(tools), _) => tools,
            (None, _) if !servers.is_empty() || graph_in_grep => &[View, Grep, Glob],
            (None, "closed-book") => &[],
            (None, "grep" | "full") => &[View, Grep, Glob],
            (None, "graph") => &[View, Grep, Glob, Graph],
            (None, _) if context.is_some() || retrieval.is_some() || table.context.is_some() => &[View, Grep, Glob],
            (None, _) if view.is_some() => &[View, Grep, Glob],
            (None, recipe) if Recipe::named(recipe).is_some() => {
                let server = ServerTable::of_recipe(recipe, document, document.place_of(name.span()))?;
                servers.insert(recipe.to_owned(), server);
                &[View, Grep, Glob]
            }
            (None, other) => {
                let mut problem = Problem::unknown("arm", other, PREDEFINED_ARMS.into_iter().chain(Recipe::names()));
                problem.remedy += &format!(" (an arm of your own needs `tools` or a server under [arm.{other}])");
                return Err(document.place(name.span(), problem));
            }
        };
        if let Some(server) = servers.get(&Graph.to_string()).filter(|_| tools.iter().any(|tool| tool.is_served())) {
            return Err(server.place.problem("the arm has gvg's graph, whose server has this name", "rename this one"));
        }
        if graph_in_grep && !tools.contains(&View) && !tools.contains(&Grep) {
            let cause = format!(
                "in arm `{}` the graph adds to the results of `view` and `grep`, but the arm has neither tool",
                name.get_ref()
            );
            return Err(document.problem(name.span(), cause, "add them to its `tools`"));
        }
        Ok(Arm {
            name: name.get_ref().clone(),
            tools: tools.iter().copied().collect(),
            graph_in_grep,
            routing: table.routing.as_ref().map(|rule| rule.trim().replace("\r\n", "\n")),
            view,
            servers,
            instruction_files: self.instruction_files,
            context,
            retrieval,
        })
    }

    pub fn baseline(&self, document: &Document) -> Result<String> {
        let arms = self.arms.get_ref().iter().map(|name| name.get_ref().as_str());
        let name = self.baseline.as_ref().map_or("grep", |name| name.get_ref());
        if arms.clone().any(|arm| arm == name) {
            return Ok(name.to_owned());
        }
        Err(match &self.baseline {
            Some(baseline) => document.place(baseline.span(), Problem::unknown("arm", name, arms)),
            None => {
                let remedy = "say which arm the others are compared with, as in `baseline = \"name\"`";
                document.problem(self.arms.span(), "no arm is called `grep`, the usual baseline", remedy)
            }
        })
    }
}
