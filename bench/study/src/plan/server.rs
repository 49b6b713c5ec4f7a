//! An MCP server of an arm. `server_table` makes one from the plan, a user's configuration or a recipe.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use gvg_base::{Digest, Place};
use serde::{Deserialize, Serialize, Serializer};

use super::launch::Launch;
use super::recipe::Recipe;
use super::template::Template;

/// Programs that download a package and run it.
const PACKAGE_RUNNERS: [&str; 8] = ["npx", "pnpx", "pnpm", "bunx", "uvx", "uv", "pipx", "yarn"];

/// A server as it is run, with what its recipe adds. Only what the user wrote is part of a run's setup and the seal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct McpServer {
    pub(super) written: Written,
    pub launch: Launch,
    /// Patterns in which `*` is any text.
    pub excluded_tools: BTreeSet<String>,
    /// A program and its arguments, or nothing.
    pub index: Vec<Template>,
    pub index_limit: Duration,
    /// Whether only one session at a time may have it.
    pub locks_index: bool,
    /// Whether it may run the repository's code outside a sandbox.
    pub trust_repo: bool,
    pub recipe: Option<&'static Recipe>,
    /// The folder of the file that describes the server.
    pub folder: PathBuf,
    pub plan_folder: PathBuf,
    pub place: Place,
}

/// What changes the server's answers. An index that was made in time is the same under any limit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(super) struct Written {
    #[serde(flatten)]
    pub launch: WrittenLaunch,
    pub tools: Option<BTreeSet<String>>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub excluded_tools: BTreeSet<String>,
    pub index: Vec<Template>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipe: Option<RecipeChoice>,
}

/// A plan is public, but a user's configuration may not be, so only its digest is sealed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub(super) enum WrittenLaunch {
    InPlan(Launch),
    Imported { entry: Digest },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a recipe's name, or `false`")]
pub(super) enum RecipeChoice {
    Named(String),
    /// Whether to look for one that knows the command.
    Recognized(bool),
}

impl Serialize for McpServer {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        self.written.serialize(serializer)
    }
}

impl McpServer {
    /// The tools that the arm allows. `None` allows all that are not excluded.
    pub fn tools(&self) -> Option<&BTreeSet<String>> {
        self.written.tools.as_ref()
    }

    /// Whether it is from a user's configuration, which is written for their own checkout.
    pub fn is_imported(&self) -> bool {
        matches!(self.written.launch, WrittenLaunch::Imported { .. })
    }

    /// The recipe that `index` comes from, unless that is the plan's own.
    pub fn indexing_recipe(&self) -> Option<&'static Recipe> {
        self.recipe.filter(|_| self.written.index.is_empty())
    }

    /// Whether it needs the network when it first runs in an empty home.
    pub fn downloads(&self) -> bool {
        let is_run = self.launch.address.words().first().is_some_and(|it| PACKAGE_RUNNERS.contains(&it.program_name()));
        is_run || self.recipe.is_some_and(|recipe| recipe.downloads)
    }
}
