//! Reads the MCP servers of an arm: from the plan, from a user's configuration, or from a recipe.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use gvg_base::document::Document;
use gvg_base::{Place, Problem, Result};
use serde::Deserialize;
use toml::Spanned;

use super::arm::ArmTable;
use super::launch::{Address, Launch, Settings};
use super::mcp_config::{ConfigServer, ConfigSettings, McpConfig, folder_of};
use super::recipe::Recipe;
use super::secrets::literal_secrets_in;
use super::server::{McpServer, RecipeChoice, Written, WrittenLaunch};
use super::template::Template;

const INDEX_SECONDS: u64 = 3600;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ServerTable {
    recipe: Option<RecipeChoice>,
    command: Option<Template>,
    args: Vec<Template>,
    env: Settings,
    cwd: Option<Template>,
    url: Option<Template>,
    headers: Settings,
    tools: Option<Vec<String>>,
    excluded_tools: Vec<String>,
    index: Vec<Template>,
    index_seconds: Option<u64>,
    locks_index: Option<bool>,
    trust_repo: bool,
}

/// A server before its table and its recipe are added.
struct PartialServer {
    launch: Launch,
    written: WrittenLaunch,
    tools: Option<Vec<String>>,
    excluded_tools: Vec<String>,
    folder: PathBuf,
    place: Place,
}

impl ArmTable {
    pub fn resolve_servers(&self, document: &Document) -> Result<BTreeMap<String, McpServer>> {
        let plan_folder = folder_of(&document.path)?;
        let mut servers = self.imported(document, &plan_folder)?;
        for (name, table) in &self.server {
            let (name, place) = (name.get_ref(), document.place_of(name.span()));
            match servers.get_mut(name) {
                Some(server) => table.amend(name, server, place)?,
                None => drop(servers.insert(name.clone(), table.written(name, &plan_folder, place)?)),
            }
        }
        let plain = ServerTable::default();
        let complete = |(name, server): (String, PartialServer)| {
            let table = self.server.iter().find(|(key, _)| *key.get_ref() == name).map_or(&plain, |(_, table)| table);
            table.complete(&name, server, &plan_folder).map(|server| (name, server))
        };
        servers.into_iter().map(complete).collect()
    }

    fn imported(&self, document: &Document, plan_folder: &Path) -> Result<BTreeMap<String, PartialServer>> {
        let Some(file) = &self.mcp_config else {
            return self.servers.as_ref().map_or(Ok(BTreeMap::new()), |chosen| {
                let remedy = "add `mcp_config`, or describe each server under [arm.NAME.server.NAME]";
                Err(document.problem(chosen.span(), "`servers` chooses from a file, and none is named", remedy))
            });
        };
        let config = McpConfig::read(&plan_folder.join(document.filled("mcp_config", file)?))?;
        let find = |name: &Spanned<String>| {
            let unknown = || Problem::unknown("server", name.get_ref(), config.servers.iter().map(|it| &*it.name));
            config.server(name.get_ref()).ok_or_else(|| document.place(name.span(), unknown()))
        };
        let chosen: Vec<&ConfigServer> = match &self.servers {
            Some(names) => names.get_ref().iter().map(find).collect::<Result<_>>()?,
            None => config.servers.iter().filter(|server| server.is_enabled).collect(),
        };
        let place = document.place_of(file.span());
        if chosen.is_empty() {
            return Err(place.problem("this gives the arm no server", "check the file and `servers`"));
        }
        let import = |ConfigServer { name, written_name, settings, .. }: &ConfigServer| {
            let ConfigSettings { launch, digest, tools, excluded_tools } = settings.clone().map_err(|fault| {
                let remedy = "fix it, or leave it out by listing the others in `servers`";
                place.problem(format!("server `{written_name}` of {} {fault}", file.get_ref()), remedy)
            })?;
            let (written, folder) = (WrittenLaunch::Imported { entry: digest }, config.folder.clone());
            Ok((name.clone(), PartialServer { launch, written, tools, excluded_tools, folder, place: place.clone() }))
        };
        chosen.into_iter().map(import).collect()
    }
}

impl ServerTable {
    /// The server that the recipe `name` gives, with nothing added.
    pub fn of_recipe(name: &str, document: &Document, place: Place) -> Result<McpServer> {
        let (table, folder) = (Self::default(), folder_of(&document.path)?);
        table.complete(name, table.written(name, &folder, place)?, &folder)
    }

    fn written(&self, name: &str, folder: &Path, place: Place) -> Result<PartialServer> {
        let of_recipe = self.named_recipe(name, &place)?.map(|recipe| Template(recipe.command.clone()));
        let command = self.command.clone().or(of_recipe.filter(|_| self.url.is_none()));
        let address =
            Address::new((command, self.args.clone()), (self.url.clone(), self.headers.clone())).map_err(|fault| {
                place.problem(
                    format!("server `{name}` {fault}"),
                    "give `command` and `args`, `url` and `headers`, or a `recipe`",
                )
            })?;
        if self.url.is_some() && (self.cwd.is_some() || !self.env.is_empty()) && self.index.is_empty() {
            let key = if self.cwd.is_some() { "cwd" } else { "env" };
            let cause = format!("server `{name}` runs no command, so `{key}` has no effect");
            return Err(place.problem(cause, "remove it; `url` and `headers` read your own variables"));
        }
        let launch = Launch { env: self.env.clone(), cwd: self.cwd.clone(), ..Launch::of(address) };
        refuse_secrets(name, &launch.literal_secrets(), &place)?;
        let (written, folder) = (WrittenLaunch::InPlan(launch.clone()), folder.to_owned());
        Ok(PartialServer { launch, written, tools: None, excluded_tools: Vec::new(), folder, place })
    }

    fn amend(&self, name: &str, server: &mut PartialServer, place: Place) -> Result<()> {
        let is_silent = self.args.is_empty() && self.env.is_empty() && self.headers.is_empty();
        if self.command.is_some() || self.url.is_some() || self.cwd.is_some() || !is_silent {
            let cause = format!("server `{name}` is already described in `mcp_config`");
            return Err(
                place.problem(cause, "remove the settings here that say how to start it, or leave it out of `servers`")
            );
        }
        server.place = place;
        Ok(())
    }

    /// The one in `recipe`, or that of the server's own `name` if the table says nothing of how it starts.
    fn named_recipe(&self, name: &str, place: &Place) -> Result<Option<&'static Recipe>> {
        match &self.recipe {
            Some(RecipeChoice::Named(name)) => Recipe::named(name).map(Some).ok_or_else(|| {
                let Problem { cause, remedy, .. } = Problem::unknown("recipe", name, Recipe::names());
                place.problem(cause, remedy)
            }),
            None if self.command.is_none() && self.url.is_none() => Ok(Recipe::named(name)),
            _ => Ok(None),
        }
    }

    /// A plan that gives a server its own `command` or `index` has set it up, and gets a recipe only on request.
    fn recipe(&self, name: &str, server: &PartialServer) -> Result<Option<&'static Recipe>> {
        let is_imported = matches!(server.written, WrittenLaunch::Imported { .. });
        let recipe = match &self.recipe {
            Some(RecipeChoice::Recognized(looks)) => Recipe::recognize(&server.launch.address).filter(|_| *looks),
            None if is_imported => Recipe::recognize(&server.launch.address).filter(|_| self.index.is_empty()),
            _ => self.named_recipe(name, &server.place)?,
        };
        if recipe.is_some() && matches!(server.launch.address, Address::Url { .. }) {
            let cause = format!("server `{name}` has a `url`, and a recipe starts a command");
            return Err(server.place.problem(cause, "remove one of the two"));
        }
        Ok(recipe)
    }

    fn complete(&self, name: &str, server: PartialServer, plan_folder: &Path) -> Result<McpServer> {
        let recipe = self.recipe(name, &server)?;
        let PartialServer { mut launch, written, tools, excluded_tools, folder, place } = server;
        if name.is_empty() || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter)) {
            let remedy = "use letters, digits, `-` and `_`: agents use it in tool names";
            return Err(place.problem(format!("`{name}` cannot be a server's name"), remedy));
        }
        let tools = self.tools.clone().or(tools).map(BTreeSet::from_iter);
        if tools.as_ref().is_some_and(BTreeSet::is_empty) {
            return Err(place.problem(format!("server `{name}` is allowed no tool"), "remove `tools` to allow all"));
        }
        refuse_secrets(name, &literal_secrets_in(&self.index), &place)?;
        let excluded_tools = excluded_tools.into_iter().chain(self.excluded_tools.clone()).collect();
        let written =
            Written { launch: written, tools, excluded_tools, index: self.index.clone(), recipe: self.recipe.clone() };

        let usual_index = recipe.map(|recipe| recipe.apply(&mut launch)).unwrap_or_default();
        let index = if self.index.is_empty() { usual_index } else { self.index.clone() };
        // The plan's own `tools` can ask for one that the recipe leaves out.
        let is_asked_for = |tool: &&String| self.tools.iter().flatten().any(|asked| asked == *tool);
        let unsafe_tools = recipe.iter().flat_map(|recipe| &recipe.excluded_tools).filter(|tool| !is_asked_for(tool));
        Ok(McpServer {
            excluded_tools: written.excluded_tools.iter().chain(unsafe_tools).cloned().collect(),
            index_limit: self.index_limit(name, &index, &place)?,
            locks_index: self.locks_index.unwrap_or(recipe.is_some_and(|recipe| recipe.locks_index)),
            trust_repo: self.trust_repo,
            plan_folder: plan_folder.to_owned(),
            written,
            launch,
            index,
            recipe,
            folder,
            place,
        })
    }

    fn index_limit(&self, name: &str, index: &[Template], place: &Place) -> Result<Duration> {
        match self.index_seconds {
            Some(_) if index.is_empty() => {
                Err(place
                    .problem(format!("server `{name}` has no `index`, so `index_seconds` has no effect"), "remove it"))
            }
            Some(0) => {
                let remedy = format!("give `index_seconds` 1 or more, or remove it to allow {INDEX_SECONDS}");
                Err(place.problem(format!("server `{name}` gives its `index` command no time to run"), remedy))
            }
            seconds => Ok(Duration::from_secs(seconds.unwrap_or(INDEX_SECONDS))),
        }
    }
}

fn refuse_secrets(name: &str, secrets: &[String], place: &Place) -> Result<()> {
    if secrets.is_empty() {
        return Ok(());
    }
    let cause = format!("server `{name}` has a key, token or password written out, which the seal would publish");
    Err(place.problem(cause, "put it in a variable and write `${NAME}`; if it is no secret, write `${NAME:-value}`"))
}
