//! Starts any MCP server, and presents its tools as ours.

use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use gvg_session::{Arguments, Tool, ToolError, ToolSpec};
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig, ContentBlock, ErrorCode, Implementation,
    ProtocolVersion, ResourceContents, ServerPeerInfo,
};
use rmcp::service::RunningService;
use rmcp::{Peer, RoleClient, ServiceError, ServiceExt};
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, Command};
use tokio::sync::watch;
use tokio::time::timeout;

const START_LIMIT: Duration = Duration::from_secs(120);
/// How long a server that is ending may take to do so.
const GRACE: Duration = Duration::from_secs(2);
const STDERR_BYTES: usize = 2000;

/// A running server. Dropping the client kills it, and its tools are then broken.
pub struct Client {
    service: RunningService<RoleClient, ClientConfig>,
    child: Child,
    server: Arc<ServerPeerInfo>,
    tools: Vec<Arc<dyn Tool>>,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("cannot start the MCP server `{program}`; check that it is installed and on PATH")]
    Spawn { program: String, source: io::Error },
    #[error("the MCP server `{program}` did not start: {cause}")]
    Handshake { program: String, cause: String },
}

impl Client {
    /// Starts `command` and lists its tools, within two minutes.
    pub async fn spawn(command: Command) -> Result<Self, StartError> {
        Self::spawn_within(command, START_LIMIT).await
    }

    pub async fn spawn_within(mut command: Command, limit: Duration) -> Result<Self, StartError> {
        let program = command.as_std().get_program().to_string_lossy().into_owned();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().map_err(|source| StartError::Spawn { program: program.clone(), source })?;
        let (Some(input), Some(output), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        let stderr = Stderr::follow(errors);

        let handshake = async {
            let config =
                ClientConfig::new(ClientCapabilities::default(), Implementation::new("gvg", env!("CARGO_PKG_VERSION")))
                    .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
            let service = config.serve((output, input)).await.map_err(|error| error.to_string())?;
            let server = service.peer_info().ok_or("it did not introduce itself")?;
            let listed =
                service.list_all_tools().await.map_err(|error| format!("it did not list its tools: {error}"))?;
            Ok((service, server, listed))
        };
        let late =
            |_| Err(format!("no answer within {limit:?}; check that it speaks MCP on standard input and output"));
        match timeout(limit, handshake).await.unwrap_or_else(late) {
            Ok((service, server, listed)) => {
                let remote = |tool: rmcp::model::Tool| -> Arc<dyn Tool> {
                    let description = tool.description.unwrap_or_default().into();
                    let spec = ToolSpec { name: tool.name.into(), description, schema: (*tool.input_schema).clone() };
                    Arc::new(Remote { spec, peer: service.peer().clone(), stderr: stderr.clone() })
                };
                let tools = listed.into_iter().map(remote).collect();
                Ok(Self { service, child, server, tools })
            }
            Err(cause) => {
                let cause = match timeout(GRACE, child.wait()).await {
                    Ok(Ok(status)) => format!("{cause} ({status})"),
                    _ => cause,
                };
                drop(child);
                Err(StartError::Handshake { program, cause: stderr.explain(cause).await })
            }
        }
    }

    pub fn tools(&self) -> Vec<Arc<dyn Tool>> {
        self.tools.clone()
    }

    /// What the server wants the model to be told.
    pub fn instructions(&self) -> Option<&str> {
        self.server.instructions.as_deref()
    }

    pub fn name(&self) -> &str {
        self.server.server_info.as_ref().map_or("", |server| &server.name)
    }

    pub fn version(&self) -> &str {
        self.server.server_info.as_ref().map_or("", |server| &server.version)
    }

    /// Closes the server's input and gives it a moment to end by itself.
    pub async fn shutdown(mut self) {
        let end = async {
            let _ = self.service.close().await;
            self.child.wait().await
        };
        if timeout(GRACE, end).await.is_err() {
            // This fails only if it has ended meanwhile.
            let _ = self.child.kill().await;
        }
    }
}

struct Remote {
    spec: ToolSpec,
    peer: Peer<RoleClient>,
    stderr: Stderr,
}

#[async_trait]
impl Tool for Remote {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    async fn call(&self, arguments: Arguments) -> Result<String, ToolError> {
        let name = &self.spec.name;
        match self.peer.call_tool(CallToolRequestParams::new(name.clone()).with_arguments(arguments)).await {
            Ok(result) if result.is_error == Some(true) => Err(ToolError::Refused(text(result))),
            Ok(result) => Ok(text(result)),
            // Many servers refuse bad arguments this way.
            Err(ServiceError::McpError(error)) if error.code == ErrorCode::INVALID_PARAMS => {
                Err(ToolError::Refused(error.message.into()))
            }
            Err(ServiceError::McpError(error)) => {
                Err(ToolError::Broken(format!("the MCP tool `{name}` failed: {}", error.message)))
            }
            Err(error) => {
                Err(ToolError::Broken(self.stderr.explain(format!("the MCP server of `{name}` failed: {error}")).await))
            }
        }
    }
}

/// What a model that reads only text gets of `result`.
fn text(result: CallToolResult) -> String {
    if let Some(data) = result.structured_content.filter(|_| result.content.is_empty()) {
        return data.to_string();
    }
    let blocks = result.content.into_iter().map(|block| match block {
        ContentBlock::Text(block) => block.text,
        ContentBlock::ResourceLink(link) => link.uri,
        ContentBlock::Resource(embedded) => match embedded.resource {
            ResourceContents::TextResourceContents { text, .. } => text,
            _ => "[binary content left out]".into(),
        },
        _ => "[content that is not text left out]".into(),
    });
    blocks.collect::<Vec<_>>().join("\n")
}

/// The end of a server's standard error. All of it is read, since a full pipe would stall the server.
#[derive(Clone)]
struct Stderr(watch::Receiver<Vec<u8>>);

impl Stderr {
    fn follow(mut pipe: ChildStderr) -> Self {
        let (sender, receiver) = watch::channel(Vec::new());
        tokio::spawn(async move {
            let mut chunk = [0; 8192];
            while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
                sender.send_modify(|tail| {
                    tail.extend(&chunk[..length]);
                    tail.drain(..tail.len().saturating_sub(STDERR_BYTES));
                });
            }
        });
        Self(receiver)
    }

    /// `cause`, followed by the server's last words.
    async fn explain(&self, cause: String) -> String {
        let mut tail = self.0.clone();
        let _ = timeout(GRACE, async { while tail.changed().await.is_ok() {} }).await;
        match String::from_utf8_lossy(&tail.borrow()).trim() {
            "" => cause,
            words => format!("{cause}; its standard error ends:\n{words}"),
        }
    }
}
