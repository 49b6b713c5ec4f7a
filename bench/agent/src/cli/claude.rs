//! Claude Code.

use std::collections::{BTreeMap, HashMap};

use gvg_session::{Ending, Limit, ModelCall, Transport, Usage};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::adapter::{Adapter, Launch, Package, ServerStatus, SessionConfig, events, milliseconds};
use super::failed;
use super::report::CliReport;
use super::settings::CliEndpoint;
use crate::counts;

/// The model named in a message that reports an error.
const SYNTHETIC: &str = "<synthetic>";
const TOOL_SEARCH: &str = "ToolSearch";
const WEB_TOOLS: [&str; 2] = ["WebFetch", "WebSearch"];

pub(super) struct ClaudeCode;

impl Adapter for ClaudeCode {
    fn package(&self) -> Package {
        Package { name: "@anthropic-ai/claude-code", tested: "2.1.358", program: "claude" }
    }

    fn file_tools(&self) -> [&'static [&'static str]; 3] {
        [&["Read"], &["Grep"], &["Glob"]]
    }

    fn server_tool(&self, server: &str, tool: &str) -> String {
        format!("mcp__{server}__{tool}")
    }

    fn auxiliary_tools(&self, session: &SessionConfig) -> Vec<&'static str> {
        if session.extras.deferred_tools { vec![TOOL_SEARCH, "DeferredToolPlaceholder"] } else { Vec::new() }
    }

    /// The setting that loads `CLAUDE.md` would load these too.
    fn withheld(&self, _: &SessionConfig) -> Vec<&'static str> {
        let settings = [".claude/settings.json", ".claude/settings.local.json", ".mcp.json"];
        [&settings[..], &[".claude/agents", ".claude/commands", ".claude/plugins", ".claude/skills"]].concat()
    }

    fn launch(&self, session: &SessionConfig) -> Launch {
        let mut launch = Launch::default();
        launch.env("CLAUDE_CONFIG_DIR", session.home.join("config").display());
        launch.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", 1);
        launch.env("CLAUDE_CODE_DISABLE_AUTO_MEMORY", 1);
        // By default it tries even a refused key ten times.
        launch.env("CLAUDE_CODE_MAX_RETRIES", 4);
        launch.env("MCP_TIMEOUT", session.server_timeout().as_millis());
        // With its usual tools it defers many of its own, which would otherwise swell every prompt.
        if session.extras.deferred_tools || !session.is_in_sandbox {
            launch.env("ENABLE_TOOL_SEARCH", session.extras.deferred_tools);
        }
        if let Some(endpoint) = &session.endpoint {
            launch.env("ANTHROPIC_BASE_URL", &endpoint.base_url);
            launch.env("ANTHROPIC_API_KEY", CliEndpoint::DUMMY_KEY);
        }

        launch.args(["-p", "--model", &session.model, "--output-format", "stream-json", "--verbose"]);
        launch.args(["--include-partial-messages", "--append-system-prompt", &session.guidance]);
        self.choose_tools(session, &mut launch);
        launch.args(["--setting-sources", if session.instruction_files { "project" } else { "" }]);
        launch.args(["--settings", &json!({"claudeMdExcludes": outer_instructions(session)}).to_string()]);
        launch.args(["--disable-slash-commands", "--no-session-persistence"]);
        launch.args(["--permission-mode", if session.is_in_sandbox { "bypassPermissions" } else { "dontAsk" }]);
        launch
    }

    fn read(&self, _: &SessionConfig, stdout: &str) -> Result<CliReport, String> {
        let mut reader = EventReader::default();
        events(stdout)?.into_iter().for_each(|event| reader.take(event));
        Ok(reader.report)
    }
}

impl ClaudeCode {
    fn choose_tools(&self, session: &SessionConfig, launch: &mut Launch) {
        let names = |tools: Vec<&str>| Vec::from_iter(tools.iter().map(|tool| self.file_tool(tool)[0].to_owned()));
        let (mut given, lacking) = (names(session.file_tools_given()), names(session.file_tools_lacking()));
        let (mut allowed, mut denied) = (Vec::new(), Vec::new());
        if session.is_in_sandbox {
            // The default set has Grep and Glob only if they are allowed by name.
            allowed.extend(given);
            denied.extend(
                lacking.into_iter().chain(WEB_TOOLS.map(String::from).into_iter().filter(|_| session.is_offline())),
            );
            // Otherwise it refuses to bypass permissions for root.
            launch.env("IS_SANDBOX", 1);
        } else {
            // Do not allow the file tools by name: they work inside the tree anyway, and must not outside it.
            given.extend(session.extras.deferred_tools.then(|| TOOL_SEARCH.to_owned()));
            launch.args(["--tools", &given.join(",")]);
        }
        let timeout = session.server_timeout().as_millis();
        let servers = session.server_table(|server| {
            let mut entry = match &server.transport {
                Transport::Stdio { command, args, .. } => json!({"command": command, "args": args}),
                Transport::Http { url, headers } => json!({"type": "http", "url": url, "headers": headers}),
            };
            entry["timeout"] = json!(timeout);
            entry["alwaysLoad"] = json!(!session.extras.deferred_tools);
            entry
        });
        for server in &session.servers {
            allowed.push(format!("mcp__{}", server.name));
            denied.extend(server.withheld.iter().map(|tool| self.server_tool(&server.name, tool)));
        }
        let servers = launch.file(session.home.join("mcp.json"), json!({"mcpServers": servers}));
        launch.args(["--mcp-config", &servers, "--strict-mcp-config"]);
        for (flag, names) in [("--allowedTools", allowed), ("--disallowedTools", denied)] {
            launch.args.extend((!names.is_empty()).then(|| format!("{flag}={}", names.join(","))));
        }
    }
}

/// Instruction files in the folders above the tree, which Claude Code would load along with the repository's.
fn outer_instructions(session: &SessionConfig) -> Vec<String> {
    let names = ["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", ".claude/**"];
    let parents = session.tree.ancestors().skip(1);
    parents.flat_map(|folder| names.map(|name| folder.join(name).display().to_string())).collect()
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    System(System),
    #[serde(rename = "stream_event")]
    Stream {
        event: Streamed,
        api_message_id: Option<String>,
    },
    Assistant {
        message: AssistantMessage,
        timestamp: Option<Timestamp>,
    },
    User {
        message: UserMessage,
        timestamp: Option<Timestamp>,
    },
    Result(ResultEvent),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "subtype", rename_all = "snake_case")]
enum System {
    Init {
        tools: Vec<String>,
        mcp_servers: Vec<ServerStatus>,
    },
    ApiRetry,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Streamed {
    MessageStart {
        message: AssistantMessage,
    },
    MessageDelta {
        usage: FinalCount,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct AssistantMessage {
    id: String,
    model: String,
    content: Vec<Block>,
    usage: counts::Anthropic,
}

#[derive(Deserialize)]
struct UserMessage {
    content: Content,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Blocks(Vec<Block>),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text {
        text: String,
    },
    ToolUse {
        id: String,
        name: String,
        input: Value,
    },
    ToolResult {
        tool_use_id: String,
        content: Option<Content>,
        is_error: Option<bool>,
    },
    #[serde(other)]
    Other,
}

/// Until this event comes, a message's count of output tokens is a placeholder.
#[derive(Deserialize)]
struct FinalCount {
    output_tokens: u64,
}

#[derive(Deserialize)]
struct ResultEvent {
    subtype: String,
    /// `subtype` is `success` even after the provider has failed.
    is_error: bool,
    result: Option<String>,
    api_error_status: Option<u16>,
    stop_reason: Option<String>,
    /// The only sum that includes compaction.
    #[serde(rename = "modelUsage")]
    totals: BTreeMap<String, Total>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Total {
    input_tokens: u64,
    cache_creation_input_tokens: u64,
    cache_read_input_tokens: u64,
    output_tokens: u64,
}

#[derive(Default)]
struct EventReader {
    report: CliReport,
    /// The index of each message's call in the report, by message id.
    calls: HashMap<String, usize>,
    retries: u32,
    asked_at: HashMap<String, Option<Timestamp>>,
}

impl EventReader {
    fn take(&mut self, event: Event) {
        match event {
            Event::System(System::Init { tools, mcp_servers }) => {
                self.report.offered = Some(tools);
                let dead = mcp_servers.into_iter().filter(|server| !server.is_up());
                self.report.dead_servers = dead.map(|server| server.name).collect();
            }
            Event::System(System::ApiRetry) => self.retries += 1,
            Event::Stream { event: Streamed::MessageStart { message }, .. } => self.begin(&message),
            Event::Stream { event: Streamed::MessageDelta { usage }, api_message_id } => {
                let latest = self.report.model_calls.len().checked_sub(1);
                if let Some(index) = api_message_id.map_or(latest, |id| self.calls.get(&id).copied()) {
                    self.report.model_calls[index].usage.output = usage.output_tokens;
                }
            }
            // This event comes once for each block. It is the only event of a message that was not streamed.
            Event::Assistant { message, timestamp } if message.model != SYNTHETIC => {
                self.begin(&message);
                message.content.into_iter().for_each(|block| self.take_assistant_block(block, timestamp));
            }
            Event::User { message: UserMessage { content: Content::Blocks(blocks) }, timestamp } => {
                blocks.into_iter().for_each(|block| self.take_user_block(block, timestamp));
            }
            Event::Result(result) => {
                self.report.total = Some(result.totals.values().map(Total::usage).sum());
                self.report.ending = Some(result.ending());
            }
            _ => {}
        }
    }

    fn begin(&mut self, message: &AssistantMessage) {
        if !self.calls.contains_key(&message.id) {
            self.calls.insert(message.id.clone(), self.report.model_calls.len());
            let (usage, retries) = (message.usage.usage(), std::mem::take(&mut self.retries));
            self.report.model_calls.push(ModelCall { usage, ms: 0, retries, served_by: Some(message.model.clone()) });
            self.report.dialogue.next_reply();
        }
    }

    fn take_assistant_block(&mut self, block: Block, time: Option<Timestamp>) {
        match block {
            Block::Text { text } => self.report.dialogue.add_text(&text),
            Block::ToolUse { id, name, input } => {
                self.asked_at.insert(id.clone(), time);
                // Claude Code runs each call at once, so a result may come between two calls of one reply.
                self.report.dialogue.append_call(id, name, input.to_string());
            }
            _ => {}
        }
    }

    fn take_user_block(&mut self, block: Block, time: Option<Timestamp>) {
        if let Block::ToolResult { tool_use_id, content, is_error } = block {
            let ms = milliseconds(self.asked_at.remove(&tool_use_id).flatten(), time);
            let text = content.map(Content::into_text).unwrap_or_default();
            self.report.dialogue.add_result(tool_use_id, text, is_error == Some(true), ms);
        }
    }
}

impl Content {
    fn into_text(self) -> String {
        let text = |block| if let Block::Text { text } = block { Some(text) } else { None };
        match self {
            Self::Text(text) => text,
            Self::Blocks(blocks) => blocks.into_iter().filter_map(text).collect::<Vec<_>>().join("\n"),
        }
    }
}

impl Total {
    fn usage(&self) -> Usage {
        Usage {
            input: self.input_tokens,
            cache_write_5m: self.cache_creation_input_tokens,
            cache_write_1h: 0,
            cache_read: self.cache_read_input_tokens,
            output: self.output_tokens,
        }
    }
}

impl ResultEvent {
    fn ending(self) -> Ending {
        match (self.subtype.as_str(), self.stop_reason.as_deref(), self.result) {
            ("error_max_turns", ..) => Ending::Limit(Limit::Turns),
            (_, Some("max_tokens"), _) => Ending::Limit(Limit::Output),
            (_, Some("refusal"), _) => Ending::Answered("(refused)".into()),
            (_, _, Some(answer)) if !self.is_error => Ending::Answered(answer),
            (_, _, Some(error)) if error.starts_with("Not logged in") => failed(Some(401), &error),
            (subtype, _, error) => failed(self.api_error_status, error.as_deref().unwrap_or(subtype)),
        }
    }
}
