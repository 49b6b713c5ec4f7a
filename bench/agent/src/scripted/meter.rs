//! What a scripted session would cost: each call reads from the cache what the call before it sent, and writes the rest.

use gvg_session::{Message, Reply, ToolSpec, Usage, count_tokens};
use serde_json::json;

use crate::Request;

/// Tokens that a chat template puts around a message, a tool, a call or a result.
const FRAME: u64 = 4;

#[derive(Default)]
pub(super) struct Meter {
    /// The messages and tokens of the call before.
    messages_sent: usize,
    tokens_sent: u64,
}

impl Meter {
    pub fn charge(&mut self, request: Request<'_>, reply: &Reply) -> Usage {
        let fixed = match self.messages_sent {
            0 => framed(request.system) + request.tools.iter().map(tool_tokens).sum::<u64>(),
            _ => 0,
        };
        let written = fixed + request.messages.iter().skip(self.messages_sent).map(message_tokens).sum::<u64>();
        let read = self.tokens_sent;
        *self = Self { messages_sent: request.messages.len(), tokens_sent: read + written };
        Usage { cache_write_5m: written, cache_read: read, output: reply_tokens(reply), ..Usage::default() }
    }
}

fn framed(text: &str) -> u64 {
    FRAME + count_tokens(text) as u64
}

fn tool_tokens(spec: &ToolSpec) -> u64 {
    framed(&json!({ "name": spec.name, "description": spec.description, "input_schema": spec.schema }).to_string())
}

fn reply_tokens(reply: &Reply) -> u64 {
    let calls = reply.calls.iter().map(|call| framed(&format!("{} {}", call.name, call.arguments)));
    framed(&reply.text) + calls.sum::<u64>()
}

fn message_tokens(message: &Message) -> u64 {
    match message {
        Message::User { text } => framed(text),
        Message::Assistant(reply) => reply_tokens(reply),
        Message::Tools { results } => results.iter().map(|result| framed(&result.text)).sum(),
    }
}
