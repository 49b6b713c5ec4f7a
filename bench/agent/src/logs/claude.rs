//! Claude Code's logs.
//!
//! A reply has one line for each block, and only the last may have its final counts. A resumed session goes on in its
//! file, and a fork starts a new one with copies of the old lines. Each subagent has a file, and so have the calls that
//! are in no conversation, such as those that compact it.

use std::collections::HashMap;

use gvg_session::Usage;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::Damaged;
use super::purpose::{Purpose, server_of};
use super::thread::{Call, Id, Start, Thread, bytes_of, plain_name, time_of};
use crate::counts;

#[derive(Default)]
pub(super) struct Reader {
    /// The place of each reply among the thread's calls.
    replies: HashMap<Id, usize>,
    /// By the id of the tool's call, until its result has come.
    tools: HashMap<Id, Option<Purpose>>,
    /// The model that a side call asked for, by each line that descends from its request.
    side_models: HashMap<Id, String>,
    /// A fork's own total holds its parent's too.
    is_fork: bool,
    last_compaction: Option<Timestamp>,
}

impl super::Reader for Reader {
    fn take(&mut self, line: &Value, thread: &mut Thread) -> Result<(), Damaged> {
        thread.started = thread.started.or_else(|| time_of(line));
        // A fork of an earlier version kept its parent's id on the lines that it copied.
        thread.session = line["sessionId"].as_str().map(Id::of).or(thread.session);
        if line["isSidechain"] == false {
            thread.id = thread.session;
        }
        match line["type"].as_str() {
            _ if line["agentId"] == "model-calls" && line["type"] != "assistant" => self.side_call(line, thread)?,
            Some("assistant") if line["message"]["model"] != "<synthetic>" => self.reply(line, thread)?,
            Some("user") => self.message(&line["message"]["content"], thread),
            Some("system") if line["subtype"] == "compact_boundary" => {
                self.last_compaction = time_of(line);
                thread.restart(Start::Fresh);
                thread.compactions.push(Id::of(line["timestamp"].as_str()));
            }
            Some("cost-state") if !self.is_fork => thread.stated_tokens = stated_tokens(line),
            _ => {}
        }
        Ok(())
    }
}

impl Reader {
    fn reply(&mut self, line: &Value, thread: &mut Thread) -> Result<(), Damaged> {
        let message = &line["message"];
        let usage = usage_of(message)?;
        // Some gateways give every reply the same id. The reference to the request and the prompt's size tell those apart.
        let name = (message["id"].as_str().ok_or(Damaged)?, line["requestRef"].as_str());
        self.is_fork |= line["requestSessionId"].as_str().is_some_and(|original| line["sessionId"] != original);
        let is_this = |call: &Call| call.is_unfinished || [0, call.usage.prompt()].contains(&usage.prompt());
        let call = match self.replies.get(&Id::of(name)).copied().filter(|&at| is_this(&thread.calls[at])) {
            Some(at) => Some(&mut thread.calls[at]),
            // A copy that a fork keeps from before a compaction has its counts set to 0.
            None if usage.total() == 0 && time_of(line) <= self.last_compaction => None,
            None => {
                let time = time_of(line).ok_or(Damaged)?;
                self.replies.insert(Id::of(name), thread.calls.len());
                let call = thread.add_call(Id::of(name), time, message["model"].as_str(), usage);
                call.is_unfinished = true;
                call.is_compaction = line["agentId"].as_str().is_some_and(|agent| agent.starts_with("acompact"));
                Some(call)
            }
        };
        let (purpose, servers) = self.tools_of(&message["content"]);
        if let Some(call) = call {
            call.usage = call.usage.max(usage);
            call.id = Id::of((name, call.usage.prompt()));
            call.is_unfinished &= message["stop_reason"].is_null();
            call.is_fast |= is_fast(message);
            call.purpose |= purpose;
            call.servers.extend(servers);
        }
        Ok(())
    }

    /// What the tools do that a reply asks for, and their servers. A block that is repeated adds nothing.
    fn tools_of(&mut self, content: &Value) -> (Purpose, Vec<String>) {
        let (mut all, mut servers) = (Purpose::default(), Vec::new());
        for block in content.as_array().into_iter().flatten().filter(|block| block["type"] == "tool_use") {
            let name = block["name"].as_str().unwrap_or_default();
            let purpose = Purpose::of_tool(name, &block["input"]);
            self.tools.entry(Id::of(block["id"].as_str())).or_insert_with(|| {
                all |= purpose;
                servers.extend(server_of(name).map(plain_name));
                Some(purpose)
            });
        }
        (all, servers)
    }

    fn message(&mut self, content: &Value, thread: &mut Thread) {
        for block in content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice) {
            let asked = block["tool_use_id"].as_str().and_then(|id| self.tools.get_mut(&Id::of(Some(id))));
            if let Some(purpose) = asked.map_or(Some(Purpose::default()), Option::take) {
                thread.change.add(bytes_of(block), purpose);
            }
        }
    }

    fn side_call(&mut self, line: &Value, thread: &mut Thread) -> Result<(), Damaged> {
        let (record, parent) = (&line["attachment"], Id::of(line["parentUuid"].as_str()));
        let model = record["sent"]["model"].as_str().map(plain_name).or_else(|| self.side_models.get(&parent).cloned());
        let came = &record["came"];
        if came["usage"].is_object() {
            let (usage, time) = (usage_of(came)?, time_of(line).ok_or(Damaged)?);
            let is_compaction = record["source"] == "compact";
            let session = thread.session.filter(|_| is_compaction);
            thread.restart(session.map_or(Start::Fresh, |session| Start::Inherited(session, time)));
            if usage.total() > 0 {
                let id = Id::of((came["requestId"].as_str(), line["uuid"].as_str()));
                let call = thread.add_call(id, time, model.as_deref(), usage);
                (call.is_compaction, call.is_fast) = (is_compaction, is_fast(came));
                call.is_unfinished = came["isAborted"] == true;
            }
        }
        self.side_models.extend(model.map(|model| (Id::of(line["uuid"].as_str()), model)));
        Ok(())
    }
}

fn usage_of(reply: &Value) -> Result<Usage, Damaged> {
    counts::Anthropic::deserialize(&reply["usage"]).map(|counts| counts.usage()).map_err(|_| Damaged)
}

fn is_fast(reply: &Value) -> bool {
    reply["usage"]["speed"] == "fast"
}

fn stated_tokens(line: &Value) -> Option<u64> {
    let kinds = ["inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens", "outputTokens"];
    let counts = line["modelUsage"].as_object()?.values().flat_map(|model| kinds.map(|kind| model[kind].as_u64()));
    Some(counts.flatten().fold(0, u64::saturating_add))
}
