//! Where an arm's servers and indexing commands start: on the host, or inside a workspace.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use crate::workspace::Site;
use crate::{Command, Daemons, Input, Options};

/// A program to run. It may hold secrets, so it has no `Debug`.
#[derive(Clone)]
pub struct Job {
    pub program: PathBuf,
    pub args: Vec<String>,
    /// The whole of its environment.
    pub env: BTreeMap<String, String>,
    /// The working directory, which is in a private copy of a checkout.
    pub tree: PathBuf,
}

impl Job {
    /// With no isolation: the program has the user's rights, but none of their variables.
    pub fn on_host(&self, options: Options) -> io::Result<Command> {
        let mut command = Command::new(&self.program, options)?;
        command.args(&self.args).env_clear().envs(&self.env).current_dir(&self.tree);
        Ok(command)
    }
}

/// By default it starts programs on the host, where their daemons live until its last clone is dropped.
#[derive(Clone, Default)]
pub struct Launcher {
    site: Option<Arc<Site>>,
    daemons: Daemons,
    /// Programs of the host that a workspace shows as well.
    pub(crate) helpers: Vec<PathBuf>,
    /// Whether a workspace has the host's network.
    pub(crate) has_network: bool,
}

impl Launcher {
    pub(crate) fn inside(site: Arc<Site>) -> Self {
        Self { site: Some(site), ..Self::default() }
    }

    pub fn with_helpers(self, helpers: &[String]) -> Self {
        Self { helpers: helpers.iter().map(PathBuf::from).collect(), ..self }
    }

    pub fn with_network(self) -> Self {
        Self { has_network: true, ..self }
    }

    pub fn command(&self, job: &Job, input: Input) -> io::Result<Command> {
        let options = Options { input, ..Options::default() };
        match &self.site {
            Some(site) => site.server_command(job, self, options),
            None => job.on_host(Options { daemons: Some(self.daemons.clone()), ..options }),
        }
    }
}
