//! A CLI's session in the sandbox, where it has its shell and its other tools.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use gvg_sandbox::{AgentJob, Command, Job, Options, Ports, Workspace};
use gvg_session::{Server, Transport};
use reqwest::Url;

use super::scratch::{self, Scratch};
use super::settings::{CliEndpoint, CliSettings};
use super::url_proxy::UrlProxy;
use crate::ArmSpec;

pub(super) struct Inside {
    /// Closed before the workspace is removed. `None` until they are opened, and for a CLI that has the network.
    ports: Option<Ports>,
    proxies: Vec<UrlProxy>,
    pub workspace: Arc<Workspace>,
}

impl Inside {
    /// An editing task brings its workspace. A question gets one if the CLI has its usual tools there, but not
    /// in a closed-book arm, which has no tools at all.
    pub fn of(arm: &ArmSpec, settings: &CliSettings) -> io::Result<Option<Self>> {
        let has_tools = !(arm.tools.is_empty() && arm.servers.is_empty());
        let workspace = match (&arm.workspace, &settings.isolation) {
            (Some(workspace), _) => Arc::clone(workspace),
            (None, Some(isolation)) if has_tools => {
                Arc::new(isolation.workspace(&arm.root, None).map_err(|problem| io::Error::other(problem.cause))?)
            }
            (None, _) => return Ok(None),
        };
        Ok(Some(Self { ports: None, proxies: Vec::new(), workspace }))
    }

    /// Puts a proxy before a server at a URL.
    pub fn wrap(&mut self, server: &mut Server) -> io::Result<()> {
        if let Transport::Http { url, headers } = &server.transport {
            let proxy = UrlProxy::start(url, headers)?;
            server.transport = proxy.transport.clone();
            self.proxies.push(proxy);
        }
        Ok(())
    }

    /// Lets the CLI reach the meter, the proxies and the `relays`, and nothing else.
    pub fn open_ports(&mut self, meter: Option<&CliEndpoint>, relays: &[u16]) -> io::Result<()> {
        let meter = meter.and_then(|endpoint| Url::parse(&endpoint.base_url).ok()?.port());
        let ports = meter.into_iter().chain(self.proxies.iter().map(|proxy| proxy.port)).chain(relays.iter().copied());
        self.ports = Some(self.workspace.open_ports(&Vec::from_iter(ports))?);
        Ok(())
    }

    /// Of `scratch` the CLI can change only its home, so it cannot forge what the relays note. `unpacked` is shared by
    /// all its sessions.
    pub fn command(
        &self,
        job: Job,
        helper: Option<&str>,
        unpacked: PathBuf,
        scratch: &Scratch,
        options: Options,
    ) -> io::Result<Command> {
        let agent = AgentJob {
            job,
            helpers: helper.into_iter().map(PathBuf::from).collect(),
            read_only: vec![unpacked, scratch.path(scratch::SERVERS)],
            writable: vec![scratch.path(scratch::HOME)],
            ports: self.ports.as_ref(),
        };
        self.workspace.agent_command(&agent, options)
    }
}
