//! Small logs in the shapes that the CLIs write. Every text in them holds [`SECRET`].

use serde_json::{Value, json};

pub const SECRET: &str = "hush";
pub const DAY: &str = "2026-03-10";

#[derive(Clone)]
pub struct Log {
    pub lines: Vec<Value>,
    pub session: &'static str,
    pub model: &'static str,
    pub day: &'static str,
    /// The tokens of Codex's calls so far.
    total: [u64; 2],
}

impl Log {
    pub fn claude(session: &'static str) -> Self {
        Self { lines: Vec::new(), session, model: "claude-sonnet-4-6", day: DAY, total: [0; 2] }
    }

    pub fn codex(session: &'static str, about: Value) -> Self {
        let mut log = Self { model: "gpt-5.5", ..Self::claude(session) };
        let mut payload = json!({"id": session, "cwd": "/home/hush/hush-project"});
        about.as_object().into_iter().flatten().for_each(|(key, value)| payload[key] = value.clone());
        log.event("session_meta", payload);
        log
    }

    pub fn text(&self) -> String {
        self.lines.iter().map(|line| format!("{line}\n")).collect()
    }

    fn push(&mut self, mut line: Value) -> &mut Self {
        line["timestamp"] = json!(format!("{}T10:00:{:02}.000Z", self.day, self.lines.len() % 60));
        self.lines.push(line);
        self
    }

    pub fn line(&mut self, mut line: Value) -> &mut Self {
        (line["sessionId"], line["cwd"]) = (self.session.into(), "/home/hush/hush-project".into());
        line["isSidechain"] = line.get("agentId").is_some().into();
        self.push(line)
    }

    /// Claude Code's reply `id`, with no cache and 10 tokens of output. Only its last block has the final count.
    pub fn reply(&mut self, id: &str, prompt: u64, tools: &[(&str, Value)]) -> &mut Self {
        let tool = |(at, (name, input)): (usize, &(&str, Value))| json!({"type": "tool_use", "id": format!("{id}-{at}"), "name": name, "input": input});
        let blocks = [json!({"type": "text", "text": SECRET})].into_iter().chain(tools.iter().enumerate().map(tool));
        for (at, block) in blocks.enumerate() {
            let (output, stop) = if at == tools.len() { (10, json!("end_turn")) } else { (1, Value::Null) };
            let usage = json!({"input_tokens": prompt, "output_tokens": output});
            let message =
                json!({"id": id, "model": self.model, "content": [block], "usage": usage, "stop_reason": stop});
            self.line(json!({"type": "assistant", "message": message}));
        }
        self
    }

    /// The result of the first tool of reply `id`.
    pub fn result(&mut self, id: &str, bytes: usize) -> &mut Self {
        let block =
            json!({"type": "tool_result", "tool_use_id": format!("{id}-0"), "content": SECRET.repeat(bytes / 4)});
        self.line(json!({"type": "user", "message": {"content": [block]}}))
    }

    pub fn event(&mut self, kind: &str, payload: Value) -> &mut Self {
        self.push(json!({"type": kind, "payload": payload}))
    }

    pub fn turn(&mut self, number: u8) -> &mut Self {
        let turn = format!("{number:036}");
        self.event("event_msg", json!({"type": "task_started", "turn_id": turn}));
        self.event("turn_context", json!({"turn_id": turn, "model": self.model}))
    }

    pub fn command(&mut self, id: &str, command: &str) -> &mut Self {
        let arguments = json!({"cmd": command}).to_string();
        self.event(
            "response_item",
            json!({"type": "function_call", "call_id": id, "name": "exec_command", "arguments": arguments}),
        )
    }

    pub fn output(&mut self, id: &str, bytes: usize) -> &mut Self {
        self.event(
            "response_item",
            json!({"type": "function_call_output", "call_id": id, "output": SECRET.repeat(bytes / 4)}),
        )
    }

    pub fn record(&mut self, id: &str, prompt: u64) -> &mut Self {
        self.event("token_usage_record", json!({"response_id": id, "usage": counts([prompt, 10])}))
    }

    pub fn count(&mut self, prompt: u64) -> &mut Self {
        self.total = [self.total[0] + prompt, self.total[1] + 10];
        let info = json!({"last_token_usage": counts([prompt, 10]), "total_token_usage": counts(self.total)});
        self.event("event_msg", json!({"type": "token_count", "info": info}))
    }

    pub fn repeat_last(&mut self) -> &mut Self {
        self.push(self.lines[self.lines.len() - 1].clone())
    }

    /// Begins with the lines of `parent` that a subagent copies, under its own times.
    pub fn copy_of(&mut self, parent: &Self) -> &mut Self {
        self.total = parent.total;
        for line in parent.lines.iter().filter(|line| line["type"] != "token_usage_record") {
            self.push(line.clone());
        }
        self
    }
}

fn counts([input, output]: [u64; 2]) -> Value {
    json!({"input_tokens": input, "cached_input_tokens": 0, "output_tokens": output})
}
