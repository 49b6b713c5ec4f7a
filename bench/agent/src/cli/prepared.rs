//! One CLI session, ready to start: its scratch folder, its copy of the tree, and its relays.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use gvg_sandbox::{Access, GVG, Launcher, Process, TREE, copy_tree};
use gvg_session::{CliDeviation, Server, Transport};

use super::adapter::{Adapter, SessionConfig};
use super::file_tools::{self, FILE_SERVER};
use super::inside::Inside;
use super::process::Program;
use super::relay::{self, Relays};
use super::report::CliReport;
use super::scratch::{self, Scratch};
use super::settings::CliSettings;
use super::tree_paths::TreePaths;
use crate::SessionSpec;

pub(super) struct PreparedSession {
    pub adapter: &'static dyn Adapter,
    pub session: SessionConfig,
    pub scratch: Scratch,
    pub deviations: BTreeSet<CliDeviation>,
    pub is_editing: bool,
    _relays: Relays,
    inside: Option<Inside>,
    settings: CliSettings,
}

impl PreparedSession {
    /// Blocks while the tree is copied, which takes seconds for a large one.
    pub fn new(adapter: &'static dyn Adapter, settings: CliSettings, spec: SessionSpec) -> io::Result<Self> {
        let SessionSpec { arm, prompt, limits, .. } = spec;
        let (scratch, mut inside) = (Scratch::new()?, Inside::of(&arm, &settings)?);
        let workspace = inside.as_ref().map(|inside| Arc::clone(&inside.workspace));
        let (tree, host_tree, gvg) = match &workspace {
            Some(workspace) => (TREE.into(), workspace.tree().path().to_owned(), GVG.into()),
            None => (scratch.path(scratch::TREE), scratch.path(scratch::TREE), arm.gvg.clone()),
        };
        let (is_editing, extras) = (arm.workspace.is_some(), settings.extras);
        let is_replaced = extras.served_file_tools || arm.graph_in_grep;
        let (served, file_tools) = file_tools::divide(adapter, &arm, is_replaced);
        let deviations = [
            (!served.is_empty(), CliDeviation::ServedFileTools),
            (inside.is_some() && !is_editing, CliDeviation::OtherTools),
            (inside.is_some() && extras.network, CliDeviation::Network),
            (extras.deferred_tools, CliDeviation::DeferredTools),
            (!settings.args.is_empty(), CliDeviation::ExtraArguments),
        ];

        // gvg's own server needs the cache, which no sandbox shows.
        let launcher_of = |server: &Server| if server.is_builtin { Launcher::default() } else { arm.launcher.clone() };
        let mut servers = Vec::from_iter(arm.servers.iter().map(|server| (server.clone(), launcher_of(server))));
        if !served.is_empty() {
            if arm.servers.iter().any(|server| server.name == FILE_SERVER) {
                return Err(io::Error::other(format!("gvg needs the server name `{FILE_SERVER}`; rename the arm's")));
            }
            let launcher = workspace.as_ref().map(|workspace| workspace.launcher()).unwrap_or_default();
            servers.insert(0, (file_tools::server(&arm, &tree, served, workspace.is_some())?, launcher));
        }
        let mut relays = Relays::new(gvg, adapter.initialize_timeout());
        let wrap = |(number, (server, launcher)): (usize, (Server, Launcher))| {
            let servers_tree =
                arm.servers_tree.as_ref().filter(|_| !server.is_builtin && arm.servers.contains(&server));
            let paths = servers_tree.map(|servers_tree| TreePaths::new(&tree, servers_tree));
            relays.wrap(&server, launcher, paths, &relay_config(&scratch, number))
        };
        let mut servers = servers.into_iter().enumerate().map(wrap).collect::<io::Result<Vec<_>>>()?;
        if let Some(inside) = &mut inside {
            servers.iter_mut().try_for_each(|server| inside.wrap(server))?;
            if !extras.network {
                inside.open_ports(settings.endpoint.as_ref(), &relays.ports)?;
            }
        }

        let session = SessionConfig {
            model: settings.model.clone(),
            endpoint: settings.endpoint.clone(),
            file_tools,
            servers,
            guidance: arm.system_prompt([]),
            instruction_files: arm.instruction_files,
            is_in_sandbox: inside.is_some(),
            extras,
            limits,
            home: scratch.path(scratch::HOME),
            tree,
            host_tree,
        };
        if let Some(workspace) = workspace {
            workspace.withhold(&adapter.withheld(&session))?;
        } else if session.has_tools() || session.instruction_files {
            // Some CLIs list their folder in the prompt, so a closed-book arm gets an empty one.
            let access = if settings.args.is_empty() { Access::Read } else { Access::Write };
            copy_tree(&arm.root, &session.tree, &adapter.withheld(&session), access)?;
        }
        fs::write(scratch.path(scratch::PROMPT), prompt)?;
        let deviations = deviations.into_iter().filter_map(|(applies, it)| applies.then_some(it)).collect();
        Ok(Self { adapter, session, scratch, deviations, is_editing, _relays: relays, inside, settings })
    }

    pub fn start(&self, program: &Program) -> io::Result<Process> {
        let launch = self.adapter.launch(&self.session);
        for (path, content) in &launch.files {
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, content))?;
        }
        // The adapter's variables come last, so that the plan's cannot override them.
        let named = self.settings.env.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let env = named.chain(launch.env.iter().map(|(name, value)| (*name, value.as_str())));
        let args = launch.args.iter().chain(&self.settings.args).chain(&launch.last_args);
        program.start(self.inside.as_ref(), &self.scratch, args, env)
    }

    /// Parses what the CLI has written so far.
    pub fn read_report(&self) -> Result<CliReport, String> {
        self.adapter.read(&self.session, &self.scratch.text(scratch::STDOUT))
    }

    /// The first server failure that the relays have recorded.
    pub fn server_failure(&self) -> Option<String> {
        self.session.servers.iter().enumerate().find_map(|(number, server)| {
            relay::server_failure(&relay_config(&self.scratch, number))
                .map(|failure| format!("the MCP server `{}` {failure}", server.name))
        })
    }

    /// Whether the CLI is waiting for a server on stdio to start.
    pub fn is_starting_a_server(&self) -> bool {
        (0..self.session.servers.len()).any(|number| relay::is_starting(&relay_config(&self.scratch, number)))
    }

    /// The servers on stdio whose tools the CLI never got.
    pub fn unlisted_servers(&self) -> impl Iterator<Item = &String> {
        let servers = self.session.servers.iter().enumerate();
        let has_listed = |number| relay::has_listed(&relay_config(&self.scratch, number));
        let relayed = servers.filter(|(_, server)| matches!(server.transport, Transport::Stdio { .. }));
        relayed.filter(move |(number, _)| !has_listed(*number)).map(|(_, server)| &server.name)
    }

    /// Removes this session's folder and the meter's secret address from `text`.
    pub fn redact(&self, text: &str) -> String {
        let text = self.scratch.shorten(text);
        self.session.endpoint.iter().fold(text, |text, endpoint| text.replace(&endpoint.base_url, "[provider]"))
    }
}

fn relay_config(scratch: &Scratch, server: usize) -> PathBuf {
    scratch.path(scratch::SERVERS).join(format!("{server}.json"))
}
