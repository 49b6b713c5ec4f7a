//! Claude Code.

use std::collections::{BTreeMap, HashMap};

use gvg_session::{Ending, Limit, ModelCall, Transport, Usage};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::account::Account;
use super::adapter::{Adapter, Launch, Package, Session, events, milliseconds};
use super::failed;
use crate::counts;

/// The model named in a message that reports an error.
const SYNTHETIC: &str = "<synthetic>";
const TOOL_SEARCH: &str = "ToolSearch";
/// Those of its other tools that would ask before they act.
const GUARDED_TOOLS: [&str; 7] = ["Bash", "Edit", "Monitor", "NotebookEdit", "WebFetch", "WebSearch", "Write"];

pub(super) struct ClaudeCode;

impl Adapter for ClaudeCode {
    fn package(&self) -> Package {
        Package { name: "@anthropic-ai/claude-code", tested: "2.1.358", program: "claude" }
    }

    fn file_tool(&self, tool: &str) -> &'static [&'static str] {
        match tool {
            "view" => &["Read"],
            "grep" => &["Grep"],
            _ => &["Glob"],
        }
    }

    fn server_tool(&self, server: &str, tool: &str) -> String {
        format!("mcp__{server}__{tool}")
    }

    fn companions(&self, session: &Session) -> Vec<&'static str> {
        Vec::from_iter(session.extras.deferred_tools.then_some(TOOL_SEARCH))
    }

    /// The switch that lets `CLAUDE.md` in would let these in too.
    fn withheld(&self, _: &Session) -> Vec<&'static str> {
        let settings = [".claude/settings.json", ".claude/settings.local.json", ".mcp.json"];
        [&settings[..], &[".claude/agents", ".claude/commands", ".claude/plugins", ".claude/skills"]].concat()
    }

    fn launch(&self, session: &Session) -> Launch {
        let mut launch = Launch::default();
        launch.env("CLAUDE_CONFIG_DIR", session.home.join("config").display());
        launch.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", 1);
        launch.env("CLAUDE_CODE_DISABLE_AUTO_MEMORY", 1);
        // By default it tries even a refused key ten times.
        launch.env("CLAUDE_CODE_MAX_RETRIES", 4);
        launch.env("ENABLE_TOOL_SEARCH", session.extras.deferred_tools);
        if let Some(route) = &session.route {
            launch.env("ANTHROPIC_BASE_URL", &route.base_url);
            launch.env("ANTHROPIC_API_KEY", &route.key);
        }

        launch.args(["-p", "--model", &session.model, "--output-format", "stream-json", "--verbose"]);
        launch.args(["--include-partial-messages", "--append-system-prompt", &session.guidance]);
        self.choose_tools(session, &mut launch);
        launch.args(["--setting-sources", if session.instruction_files { "project" } else { "" }]);
        launch.args(["--settings", &json!({"claudeMdExcludes": outer_instructions(session)}).to_string()]);
        launch.args(["--disable-slash-commands", "--permission-mode", "dontAsk", "--no-session-persistence"]);
        launch
    }

    fn read(&self, _: &Session, stdout: &str) -> Result<Account, String> {
        let mut reader = Reader::default();
        events(stdout)?.into_iter().for_each(|event| reader.take(event));
        Ok(reader.account)
    }
}

impl ClaudeCode {
    fn choose_tools(&self, session: &Session, launch: &mut Launch) {
        let names = |tools: Vec<&str>| Vec::from_iter(tools.iter().map(|tool| self.file_tool(tool)[0].to_owned()));
        let (mut given, lacking) = (names(session.file_tools_given()), names(session.file_tools_lacking()));
        let (mut allowed, mut barred) = (Vec::new(), Vec::new());
        if session.extras.other_tools {
            // Its default set has Grep and Glob only if they are allowed by name.
            allowed.extend(given.into_iter().chain(GUARDED_TOOLS.map(String::from)));
            barred.extend(lacking);
        } else {
            // Reading needs no leave inside the tree, and must get none for outside it.
            given.extend(self.companions(session).into_iter().map(String::from));
            launch.args(["--tools", &given.join(",")]);
        }
        let servers = session.server_table(|server| match &server.transport {
            Transport::Stdio { command, args, .. } => json!({"command": command, "args": args}),
            Transport::Http { url, headers } => json!({"type": "http", "url": url, "headers": headers}),
        });
        for server in &session.servers {
            allowed.push(format!("mcp__{}", server.name));
            barred.extend(server.withheld.iter().map(|tool| self.server_tool(&server.name, tool)));
        }
        let servers = launch.file(session.home.join("mcp.json"), json!({"mcpServers": servers}));
        launch.args(["--mcp-config", &servers, "--strict-mcp-config"]);
        for (flag, names) in [("--allowedTools", allowed), ("--disallowedTools", barred)] {
            launch.args.extend((!names.is_empty()).then(|| format!("{flag}={}", names.join(","))));
        }
    }
}

/// With the repository's instruction files, it would load those of every folder above.
fn outer_instructions(session: &Session) -> Vec<String> {
    let names = ["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", ".claude/**"];
    session
        .tree
        .ancestors()
        .skip(1)
        .flat_map(|folder| names.map(|name| folder.join(name).display().to_string()))
        .collect()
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
        message: Said,
        timestamp: Option<Timestamp>,
    },
    User {
        message: Heard,
        timestamp: Option<Timestamp>,
    },
    Result(Closing),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "subtype", rename_all = "snake_case")]
enum System {
    Init {
        tools: Vec<String>,
        mcp_servers: Vec<Mounted>,
    },
    ApiRetry,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Mounted {
    name: String,
    status: String,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Streamed {
    MessageStart {
        message: Said,
    },
    MessageDelta {
        usage: FinalCount,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Said {
    id: String,
    model: String,
    content: Vec<Block>,
    usage: counts::Anthropic,
}

#[derive(Deserialize)]
struct Heard {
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

/// Until this comes, a message's output tokens are a placeholder.
#[derive(Deserialize)]
struct FinalCount {
    output_tokens: u64,
}

#[derive(Deserialize)]
struct Closing {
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
struct Reader {
    account: Account,
    /// Where each message's call is in the account.
    calls: HashMap<String, usize>,
    retries: u32,
    asked_at: HashMap<String, Option<Timestamp>>,
}

impl Reader {
    fn take(&mut self, event: Event) {
        match event {
            Event::System(System::Init { tools, mcp_servers }) => {
                self.account.offered = Some(tools);
                let dead =
                    mcp_servers.into_iter().filter(|server| !["connected", "pending"].contains(&&*server.status));
                self.account.dead_servers = dead.map(|server| server.name).collect();
            }
            Event::System(System::ApiRetry) => self.retries += 1,
            Event::Stream { event: Streamed::MessageStart { message }, .. } => self.begin(&message),
            Event::Stream { event: Streamed::MessageDelta { usage }, api_message_id } => {
                let latest = self.account.model_calls.len().checked_sub(1);
                if let Some(index) = api_message_id.map_or(latest, |id| self.calls.get(&id).copied()) {
                    self.account.model_calls[index].usage.output = usage.output_tokens;
                }
            }
            // One comes for each block of a message, and the only word of a message that was not streamed.
            Event::Assistant { message, timestamp } if message.model != SYNTHETIC => {
                self.begin(&message);
                message.content.into_iter().for_each(|block| self.take_said(block, timestamp));
            }
            Event::User { message: Heard { content: Content::Blocks(blocks) }, timestamp } => {
                blocks.into_iter().for_each(|block| self.take_heard(block, timestamp));
            }
            Event::Result(closing) => {
                self.account.total = Some(closing.totals.values().map(Total::usage).sum());
                self.account.ending = Some(closing.ending());
            }
            _ => {}
        }
    }

    fn begin(&mut self, message: &Said) {
        if !self.calls.contains_key(&message.id) {
            self.calls.insert(message.id.clone(), self.account.model_calls.len());
            let (usage, retries) = (message.usage.usage(), std::mem::take(&mut self.retries));
            self.account.model_calls.push(ModelCall { usage, ms: 0, retries, served_by: Some(message.model.clone()) });
            self.account.dialogue.next_reply();
        }
    }

    fn take_said(&mut self, block: Block, time: Option<Timestamp>) {
        match block {
            Block::Text { text } => self.account.dialogue.say(&text),
            Block::ToolUse { id, name, input } => {
                self.asked_at.insert(id.clone(), time);
                // It runs a call as soon as that is written, so a result may come between two calls of one reply.
                self.account.dialogue.call_alongside(id, name, input.to_string());
            }
            _ => {}
        }
    }

    fn take_heard(&mut self, block: Block, time: Option<Timestamp>) {
        if let Block::ToolResult { tool_use_id, content, is_error } = block {
            let ms = milliseconds(self.asked_at.remove(&tool_use_id).flatten(), time);
            let text = content.map(Content::into_text).unwrap_or_default();
            self.account.dialogue.result(tool_use_id, text, is_error == Some(true), ms);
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

impl Closing {
    fn ending(self) -> Ending {
        match (self.subtype.as_str(), self.stop_reason.as_deref(), self.result) {
            ("error_max_turns", ..) => Ending::Limit(Limit::Turns),
            (_, Some("max_tokens"), _) => Ending::Limit(Limit::Output),
            (_, Some("refusal"), _) => Ending::Answered("(refused)".into()),
            (_, _, Some(answer)) if !self.is_error => Ending::Answered(answer),
            (_, _, Some(complaint)) if complaint.starts_with("Not logged in") => failed(Some(401), &complaint),
            (subtype, _, complaint) => failed(self.api_error_status, complaint.as_deref().unwrap_or(subtype)),
        }
    }
}
