//! The relay between a CLI and a stdio MCP server.
//!
//! The CLI starts `gvg relay`, which only connects it to the driver, and the driver starts the server. This gives the
//! server its own environment and working directory, which not every CLI can do, and keeps a shared daemon from dying
//! with one CLI. Most CLIs ignore a server's death, so the driver records that in a marker file.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, RandomState};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use futures::future::OptionFuture;
use gvg_sandbox::{Input, Job, Launcher, Tail};
use gvg_session::{BROKEN_TOOL, Handshake, Server, Transport};
use gvg_tools::mcp::with_last_words;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::OwnedWriteHalf;
use tokio::net::{TcpListener, TcpStream};
use tokio::process::ChildStdout;
use tokio::task::JoinSet;

use super::bridge::{Bridge, Route};
use super::early_reply::EarlyReply;
use super::scratch::text_of;
use super::tree_paths::TreePaths;

/// Marks a server that died during a tool call, or reported a broken tool.
const BROKE: &str = "broke";
/// Marks a server that died before any tool call. The marker is removed if the CLI starts the server again.
const FAILED_TO_START: &str = "failed-to-start";
const STARTED: &str = "started";
const LISTED: &str = "listed";
const LIST: &str = "tools/list";
const CALL: &str = "tools/call";
const AWAITED: [&str; 4] = ["initialize", "server/discover", LIST, CALL];

/// Tells `gvg relay` where the driver listens. It is a TCP port, because a Unix socket's path must be short.
#[derive(Serialize, Deserialize)]
struct RelayConfig {
    address: SocketAddr,
    /// Keeps other users of the machine out.
    secret: [u8; 16],
}

/// Starts a session's servers whenever its CLI asks for one. Dropping it ends them.
pub(super) struct Relays {
    /// As the CLI names it.
    gvg: PathBuf,
    initialize_timeout: Option<Duration>,
    pub ports: Vec<u16>,
    listeners: JoinSet<()>,
}

/// A server on stdio, as the driver starts it.
struct RelayedServer {
    job: Job,
    handshake: Handshake,
    early_reply: Option<EarlyReply>,
    launcher: Launcher,
    paths: Option<TreePaths>,
    secret: [u8; 16],
    /// The marker files have this path with other extensions.
    config: PathBuf,
}

impl Relays {
    pub fn new(gvg: PathBuf, initialize_timeout: Option<Duration>) -> Self {
        Self { gvg, initialize_timeout, ports: Vec::new(), listeners: JoinSet::new() }
    }

    /// Makes a stdio server reachable through `gvg relay`, and writes the relay's `config` file.
    pub fn wrap(
        &mut self,
        server: &Server,
        launcher: Launcher,
        paths: Option<TreePaths>,
        config: &Path,
    ) -> io::Result<Server> {
        let Transport::Stdio { command, args, env, cwd } = server.transport.clone() else { return Ok(server.clone()) };
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let secret = std::array::from_fn(|place| RandomState::new().hash_one(place) as u8);
        fs::write(config, serde_json::to_vec(&RelayConfig { address: listener.local_addr()?, secret })?)?;
        let job = Job { program: command, args, env, tree: cwd.clone() };
        self.ports.push(listener.local_addr()?.port());
        let early_reply =
            self.initialize_timeout.map(|timeout| EarlyReply::new(timeout / 2, server.introduction.clone()));
        let relayed = RelayedServer {
            job,
            handshake: server.handshake,
            early_reply,
            launcher,
            paths,
            secret,
            config: config.to_owned(),
        };
        self.listeners.spawn(Arc::new(relayed).listen(TcpListener::from_std(listener)?));

        let args = vec!["relay".to_owned(), config.display().to_string()];
        let transport = Transport::Stdio { command: self.gvg.clone(), args, env: BTreeMap::new(), cwd };
        Ok(Server { transport, ..server.clone() })
    }
}

/// How the server of this `config` file failed, if it did.
pub(super) fn server_failure(config: &Path) -> Option<String> {
    [BROKE, FAILED_TO_START]
        .into_iter()
        .map(|marker| text_of(&config.with_extension(marker)))
        .find(|text| !text.is_empty())
}

pub(super) fn has_listed(config: &Path) -> bool {
    config.with_extension(LISTED).exists()
}

pub(super) fn is_starting(config: &Path) -> bool {
    !has_listed(config) && config.with_extension(STARTED).exists() && server_failure(config).is_none()
}

/// `gvg relay`: connects stdio to the server of this `config` file, until either side closes.
pub async fn relay(config: &Path) -> io::Result<()> {
    let RelayConfig { address, secret } = serde_json::from_slice(&fs::read(config)?)?;
    let mut driver = TcpStream::connect(address).await?;
    driver.set_nodelay(true)?;
    driver.write_all(&secret).await?;
    let (mut from_driver, mut to_driver) = driver.split();
    let (mut from_cli, mut to_cli) = (tokio::io::stdin(), tokio::io::stdout());
    tokio::select! {
        sent = tokio::io::copy(&mut from_cli, &mut to_driver) => sent.map(drop),
        received = tokio::io::copy(&mut from_driver, &mut to_cli) => {
            received.and(Err(io::Error::other("the MCP server has ended")))
        }
    }
}

impl RelayedServer {
    async fn listen(self: Arc<Self>, listener: TcpListener) {
        let mut connections = JoinSet::new();
        while let Ok((cli, _)) = listener.accept().await {
            connections.spawn(Arc::clone(&self).serve(cli));
        }
    }

    /// Writes any failure marker before the connection closes, so before the CLI can notice the failure.
    async fn serve(self: Arc<Self>, mut cli: TcpStream) -> io::Result<()> {
        let mut secret = [0; 16];
        cli.read_exact(&mut secret).await?;
        if secret != self.secret {
            return Ok(());
        }
        cli.set_nodelay(true)?;
        let _ = fs::remove_file(self.config.with_extension(FAILED_TO_START));
        let (stderr, pipe) = Tail::of_pipe()?;
        let (marker, text) = match self.run(&mut cli, pipe).await {
            Ok(None) => return Ok(()),
            Ok(Some(CALL)) => (BROKE, "died during the session".to_owned()),
            Ok(Some(_)) => (FAILED_TO_START, "died as it started".to_owned()),
            Err(cause) => (FAILED_TO_START, format!("could not be started: {cause}")),
        };
        fs::write(self.config.with_extension(marker), with_last_words(text, stderr).await)
    }

    async fn run(&self, cli: &mut TcpStream, stderr: io::PipeWriter) -> io::Result<Option<&'static str>> {
        let mut command = self.launcher.command(&self.job, Input::Piped)?;
        command.stderr(stderr);
        let (server, pipes) = command.spawn_piped()?;
        fs::write(self.config.with_extension(STARTED), "")?;
        let bridge = (self.handshake == Handshake::Discover).then(Bridge::default);
        match pass_messages(cli, pipes, bridge, self.early_reply.clone(), self.paths.as_ref(), &self.config).await? {
            Some(CALL) => Ok(Some(CALL)),
            Some(request) => server.finish().await.map(|_| Some(request)),
            None => {
                let _ = server.finish().await;
                Ok(None)
            }
        }
    }
}

/// Returns `None` when the CLI disconnects, or the method of a request that a dead server left unanswered. A death
/// alone is no failure, since the session may not need the server again.
async fn pass_messages(
    cli: &mut TcpStream,
    (from_server, mut to_server): (ChildStdout, OwnedWriteHalf),
    mut bridge: Option<Bridge>,
    mut early_reply: Option<EarlyReply>,
    paths: Option<&TreePaths>,
    markers: &Path,
) -> io::Result<Option<&'static str>> {
    let (from_cli, mut to_cli) = cli.split();
    let mut requests = BufReader::new(from_cli).split(b'\n');
    let mut replies = BufReader::new(from_server).split(b'\n');
    let mut pending = HashMap::new();
    let mut is_alive = true;
    while is_alive || pending.is_empty() {
        let is_cli_ahead = early_reply.as_ref().is_some_and(EarlyReply::is_ahead);
        tokio::select! {
            Some(reply) = OptionFuture::from(early_reply.as_mut().map(EarlyReply::due)) => {
                let _ = to_cli.write_all(format!("{reply}\n").as_bytes()).await;
            }
            line = requests.next_segment(), if !is_cli_ahead => {
                let Ok(Some(mut line)) = line else { return Ok(None) };
                let mut request: Value = serde_json::from_slice(&line).unwrap_or_default();
                if paths.is_some_and(|paths| paths.for_server(&mut request)) {
                    line = request.to_string().into_bytes();
                }
                track_request(&request, &mut pending);
                early_reply.iter_mut().for_each(|early| early.see_request(&request));
                match bridge.as_mut().filter(|_| request.is_object()).map(|bridge| bridge.request(request)) {
                    Some(Route::ToServer(request)) => line = request.to_string().into_bytes(),
                    Some(Route::ToCli(reply)) => {
                        let _ = to_cli.write_all(format!("{reply}\n").as_bytes()).await;
                        continue;
                    }
                    Some(Route::Nowhere) => continue,
                    None => {}
                }
                // If the server is gone, the end of its stdout says so.
                let _ = to_server.write_all(&[&line[..], b"\n"].concat()).await;
            }
            line = replies.next_segment(), if is_alive => {
                let Ok(Some(mut line)) = line else {
                    is_alive = false;
                    continue;
                };
                let mut reply: Value = serde_json::from_slice(&line).unwrap_or_default();
                if paths.is_some_and(|paths| paths.for_cli(&mut reply)) {
                    line = reply.to_string().into_bytes();
                }
                if track_reply(&reply, &mut pending) == Some(LIST) {
                    fs::write(markers.with_extension(LISTED), "")?;
                }
                if reply["error"]["data"] == BROKEN_TOOL {
                    fs::write(markers.with_extension(BROKE), "broke during the session")?;
                }
                if early_reply.as_mut().is_some_and(|early| early.replaces(&reply)) {
                    continue;
                }
                let bridge = bridge.as_ref().filter(|_| reply.is_object());
                let mut line = bridge.map_or(line, |bridge| bridge.reply(reply).to_string().into_bytes());
                line.push(b'\n');
                if to_cli.write_all(&line).await.is_err() {
                    return Ok(None);
                }
            }
        }
    }
    Ok(pending.into_values().max_by_key(|method| *method == CALL))
}

/// The methods of the requests that await a reply, by id.
type Pending = HashMap<String, &'static str>;

fn track_request(message: &Value, pending: &mut Pending) {
    if let Some(method) = AWAITED.into_iter().find(|method| message["method"] == *method) {
        pending.insert(message["id"].to_string(), method);
    } else if message["method"] == "notifications/cancelled" {
        pending.remove(&message["params"]["requestId"].to_string());
    }
}

/// The method of the request that `message` answers successfully, if any.
fn track_reply(message: &Value, pending: &mut Pending) -> Option<&'static str> {
    let method = message["method"].is_null().then(|| pending.remove(&message["id"].to_string()))?;
    method.filter(|_| message["error"].is_null())
}
