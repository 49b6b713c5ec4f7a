//! Codex's logs.
//!
//! A call's counts follow the tools that it asked for: in a `token_usage_record` and again in a `token_count`, or in
//! earlier versions only in the latter, after the tools' results. A fork or a subagent either refers to its parent's
//! log, or begins with a copy of it that has new times and no records. So a call is known by its turn and its counts.

use std::collections::{HashMap, HashSet};

use gvg_session::Usage;
use serde_json::Value;

use super::Damaged;
use super::purpose::{Purpose, server_of};
use super::thread::{Id, Start, Thread, bytes_of, plain_name, time_of};
use crate::counts;
use crate::wire::namespaced;

/// Earlier versions numbered a session's turns, or did not name them.
const UUID_LENGTH: usize = 36;

#[derive(Default)]
pub(super) struct Reader {
    /// The current turn or, where that has no id of its own, the first session of this line of forks.
    turn: Option<Id>,
    model: Option<String>,
    is_fast: bool,
    is_fork: bool,
    /// The events that have been taken, since some are repeated.
    seen: HashSet<Id>,
    /// The calls of this turn whose `token_count` has yet to come.
    recorded: Vec<Usage>,
    /// How many calls had the same turn and counts.
    alike: HashMap<Id, u32>,
    tools: HashMap<Id, Purpose>,
    reply: Reply,
}

/// A reply whose counts have yet to come.
#[derive(Default)]
struct Reply {
    has_tools: bool,
    purpose: Purpose,
    servers: Vec<String>,
    /// The size and purpose of each result. They are no part of its own prompt.
    results: Vec<(u64, Purpose)>,
}

impl super::Reader for Reader {
    fn take(&mut self, line: &Value, thread: &mut Thread) -> Result<(), Damaged> {
        let payload = &line["payload"];
        match (line["type"].as_str().unwrap_or_default(), payload["type"].as_str().unwrap_or_default()) {
            ("session_meta", _) => self.begin(line, thread),
            ("turn_context", _) => {
                self.model = payload["model"].as_str().map(plain_name).or(self.model.take());
                self.enter_turn(payload);
            }
            ("event_msg", "task_started") => {
                // A subagent's copy has its parent's tools without their counts.
                self.end_reply(thread);
                self.recorded.clear();
                self.enter_turn(payload);
            }
            ("event_msg", "thread_settings_applied") => {
                self.is_fast = matches!(payload["thread_settings"]["service_tier"].as_str(), Some("priority" | "fast"));
            }
            ("token_usage_record", _) => self.record(line, thread)?,
            ("event_msg", "token_count") if !payload["info"].is_null() => self.count(line, thread)?,
            ("response_item", "function_call" | "custom_tool_call" | "local_shell_call") => self.ask(payload),
            ("response_item", "function_call_output" | "custom_tool_call_output") => self.answer(payload, thread),
            ("response_item", "message") if payload["role"] != "assistant" => {
                thread.change.add(bytes_of(&payload["content"]), Purpose::default());
            }
            ("event_msg", "mcp_tool_call_end") => self.served(&payload["call_id"], &payload["invocation"], thread),
            ("event_msg", "item_completed") if payload["item"]["type"] == "McpToolCall" => {
                self.served(&payload["item"]["id"], &payload["item"], thread);
            }
            ("compacted", _) => {
                self.end_reply(thread);
                thread.restart(Start::Fresh);
            }
            _ => {}
        }
        Ok(())
    }
}

impl Reader {
    /// The log's own description comes first, and then those of the logs that it copies.
    fn begin(&mut self, line: &Value, thread: &mut Thread) {
        let about = &line["payload"];
        self.turn = about["id"].as_str().map(Id::of);
        if thread.id.is_some() {
            return;
        }
        let parent = about["source"]["subagent"]["thread_spawn"]["parent_thread_id"].as_str();
        thread.session = about["session_id"].as_str().or(parent).map(Id::of).or(self.turn);
        (thread.id, thread.started) = (self.turn, time_of(line));
        self.is_fork = about["forked_from_id"].is_string();
        if let Some((base, time)) = about["history_base"]["thread_id"].as_str().zip(thread.started) {
            thread.restart(Start::Inherited(Id::of(base), time));
        }
    }

    fn enter_turn(&mut self, payload: &Value) {
        self.turn = payload["turn_id"].as_str().filter(|id| id.len() >= UUID_LENGTH).map(Id::of).or(self.turn);
    }

    fn record(&mut self, line: &Value, thread: &mut Thread) -> Result<(), Damaged> {
        let record = &line["payload"];
        let usage = usage_of(&record["usage"])?;
        self.enter_turn(record);
        let name = (self.turn, record["response_id"].as_str(), record["thread_token_usage"]["total_tokens"].as_u64());
        if self.seen.insert(Id::of((name, usage.total()))) {
            self.recorded.push(usage);
            self.add_call(line, record["model"].as_str(), usage, thread)?;
        }
        Ok(())
    }

    fn count(&mut self, line: &Value, thread: &mut Thread) -> Result<(), Damaged> {
        let info = &line["payload"]["info"];
        let (usage, total) = (usage_of(&info["last_token_usage"])?, usage_of(&info["total_token_usage"])?);
        let is_new = usage.total() > 0 && self.seen.insert(Id::of((total.prompt(), total.output, usage.total())));
        // A copy that begins in the middle of a turn opens with its parent's last counts.
        let is_inherited = self.is_fork && self.model.is_none();
        match self.recorded.iter().position(|recorded| *recorded == usage) {
            Some(at) => drop(self.recorded.drain(..=at)),
            None if is_new && !is_inherited => self.add_call(line, None, usage, thread)?,
            None => {}
        }
        Ok(())
    }

    fn add_call(
        &mut self,
        line: &Value,
        model: Option<&str>,
        usage: Usage,
        thread: &mut Thread,
    ) -> Result<(), Damaged> {
        let time = time_of(line).ok_or(Damaged)?;
        let name = Id::of((self.turn, usage.input, usage.cache_write(), usage.cache_read, usage.output));
        let number = self.alike.entry(name).and_modify(|calls| *calls += 1).or_default();
        let call = thread.add_call(Id::of((name, *number)), time, model.or(self.model.as_deref()), usage);
        (call.purpose, call.is_fast) = (self.reply.purpose, self.is_fast);
        call.servers = std::mem::take(&mut self.reply.servers);
        self.end_reply(thread);
        Ok(())
    }

    fn end_reply(&mut self, thread: &mut Thread) {
        for (bytes, purpose) in std::mem::take(&mut self.reply).results {
            thread.change.add(bytes, purpose);
        }
    }

    fn ask(&mut self, call: &Value) {
        let name = namespaced(call["namespace"].as_str(), call["name"].as_str().unwrap_or("local_shell"));
        let arguments = call["arguments"].as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let purpose = Purpose::of_tool(&name, call.get("input").or(arguments.as_ref()).unwrap_or(&call["action"]));
        if self.tools.insert(Id::of(call["call_id"].as_str()), purpose).is_none() {
            self.reply.has_tools = true;
            self.reply.purpose |= purpose;
            self.reply.servers.extend(server_of(&name).map(plain_name));
        }
    }

    fn answer(&mut self, result: &Value, thread: &mut Thread) {
        let id = Id::of(result["call_id"].as_str());
        let (bytes, purpose) = (bytes_of(&result["output"]), self.tools.get(&id).copied().unwrap_or_default());
        match self.seen.insert(Id::of(("result", id))) {
            true if self.reply.has_tools => self.reply.results.push((bytes, purpose)),
            true => thread.change.add(bytes, purpose),
            false => {}
        }
    }

    /// Only this event tells of the calls of a server that a script made. The model's own are counted already.
    fn served(&mut self, id: &Value, call: &Value, thread: &mut Thread) {
        let id = Id::of(id.as_str());
        if self.tools.contains_key(&id) || !self.seen.insert(Id::of(("served", id))) {
            return;
        }
        let last = thread.calls.last_mut().filter(|_| !self.reply.has_tools);
        last.map_or(&mut self.reply.servers, |call| &mut call.servers).extend(call["server"].as_str().map(plain_name));
    }
}

/// The input includes both cache counts, and the output includes reasoning.
fn usage_of(counts: &Value) -> Result<Usage, Damaged> {
    let count = |name: &str| counts[name].as_u64().ok_or(Damaged);
    let (written, read) = (count("cache_write_input_tokens").unwrap_or(0), count("cached_input_tokens")?);
    counts::inclusive(count("input_tokens")?, written, read, count("output_tokens")?).map_err(|_| Damaged)
}
