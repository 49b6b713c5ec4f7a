//! The process that stands between a CLI and an MCP server on stdio.
//!
//! It gives the server its own environment and folder, which not every CLI can, and it leaves a note when the server
//! has listed its tools, and when it dies on a request, which most CLIs pass over.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{fs, io};

use gvg_session::{BROKEN_TOOL, Server, Transport};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use super::scratch::text_of;

/// The note of a server that died on a tool call, or said that a tool no longer works.
const BROKE: &str = "broke";
/// The note of one that died before. Some CLIs start it again, which takes this note back.
const STILLBORN: &str = "stillborn";
const LISTED: &str = "listed";
const LIST: &str = "tools/list";
const CALL: &str = "tools/call";
const AWAITED: [&str; 4] = ["initialize", "server/discover", LIST, CALL];

#[derive(Serialize, Deserialize)]
struct Order {
    command: PathBuf,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    cwd: PathBuf,
}

/// The same server, but started through `gvg relay` if it is on stdio. `order` is a file to write.
pub(super) fn interpose(server: &Server, gvg: &Path, order: &Path) -> io::Result<Server> {
    let Transport::Stdio { command, args, env, cwd } = server.transport.clone() else { return Ok(server.clone()) };
    fs::write(order, serde_json::to_vec(&Order { command, args, env, cwd: cwd.clone() })?)?;
    let args = vec!["relay".to_owned(), order.display().to_string()];
    let transport = Transport::Stdio { command: gvg.to_owned(), args, env: BTreeMap::new(), cwd };
    Ok(Server { transport, ..server.clone() })
}

/// What befell the server of `order`, if anything did.
pub(super) fn mishap(order: &Path) -> Option<String> {
    [BROKE, STILLBORN].into_iter().map(|note| text_of(&order.with_extension(note))).find(|text| !text.is_empty())
}

pub(super) fn has_listed(order: &Path) -> bool {
    order.with_extension(LISTED).exists()
}

/// Serves the server that `order` describes on stdio, and gives the code to exit with.
pub async fn relay(order: &Path) -> io::Result<i32> {
    let _ = fs::remove_file(order.with_extension(STILLBORN));
    let (note, text) = match pass_messages(&serde_json::from_slice(&fs::read(order)?)?, order).await {
        Ok(None) => return Ok(0),
        Ok(Some(CALL)) => (BROKE, "died during the session".to_owned()),
        Ok(Some(_)) => (STILLBORN, "died as it started".to_owned()),
        Err(cause) => (STILLBORN, format!("could not be started: {cause}")),
    };
    fs::write(order.with_extension(note), text).map(|()| 1)
}

/// Ends when the CLI hangs up, or with the request that a dead server left unanswered. A death alone is no fault,
/// because a CLI that is done may kill the server first.
async fn pass_messages(order: &Order, notes: &Path) -> io::Result<Option<&'static str>> {
    let mut command = Command::new(&order.command);
    command.args(&order.args).env_clear().envs(&order.env).current_dir(&order.cwd);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut to_server, from_server) =
        server.stdin.take().zip(server.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let (mut requests, mut replies) =
        (BufReader::new(tokio::io::stdin()).split(b'\n'), BufReader::new(from_server).split(b'\n'));
    let (mut to_cli, mut pending, mut is_alive) = (tokio::io::stdout(), HashMap::new(), true);
    while is_alive || pending.is_empty() {
        tokio::select! {
            line = requests.next_segment() => {
                let Ok(Some(line)) = line else { return Ok(None) };
                note_request(&line, &mut pending);
                // If the server is gone, the end of its stdout says so.
                let _ = to_server.write_all(&[&line[..], b"\n"].concat()).await;
            }
            line = replies.next_segment(), if is_alive => {
                let Ok(Some(line)) = line else {
                    is_alive = false;
                    continue;
                };
                let reply: Value = serde_json::from_slice(&line).unwrap_or_default();
                if note_reply(&reply, &mut pending) == Some(LIST) {
                    fs::write(notes.with_extension(LISTED), "")?;
                }
                if reply["error"]["data"] == BROKEN_TOOL {
                    fs::write(notes.with_extension(BROKE), "broke during the session")?;
                }
                let line = [&line[..], b"\n"].concat();
                if to_cli.write_all(&line).await.and(to_cli.flush().await).is_err() {
                    return Ok(None);
                }
            }
        }
    }
    Ok(pending.into_values().max_by_key(|method| *method == CALL))
}

/// The methods of the requests that await a reply, by id.
type Pending = HashMap<String, &'static str>;

fn note_request(line: &[u8], pending: &mut Pending) {
    let message: Value = serde_json::from_slice(line).unwrap_or_default();
    if let Some(method) = AWAITED.into_iter().find(|method| message["method"] == *method) {
        pending.insert(message["id"].to_string(), method);
    } else if message["method"] == "notifications/cancelled" {
        pending.remove(&message["params"]["requestId"].to_string());
    }
}

/// Gives the method that `message` is the result of.
fn note_reply(message: &Value, pending: &mut Pending) -> Option<&'static str> {
    let method = message["method"].is_null().then(|| pending.remove(&message["id"].to_string()))?;
    method.filter(|_| message["error"].is_null())
}
