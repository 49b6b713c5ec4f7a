//! The scripted server that replaces a model in the manual.
//!
//! It looks each answer up in the study's keys. Before that it calls a server once if the question is structural and the
//! arm has one, and otherwise searches. Its token counts are made up, and the same for every server.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use gvg_session::Usage;
use serde_json::{Value, json};
use toml_edit::{DocumentMut, InlineTable, Table};
use walkdir::WalkDir;

use crate::model_server::{Asked, ModelServer, Turn};
use crate::provider::{KEY, turn};

pub const NAME: &str = "stand-in";
pub const MARK: &str = "# A scripted server, \"stand-in\", replaces the model here. These figures are no model's.";
/// The model that the manual names.
const MODEL: &str = "claude-haiku-4-5";

pub struct StandIn(ModelServer);

#[derive(Clone)]
struct Question {
    prompt: String,
    subject: String,
    is_structural: bool,
    answer: String,
}

/// The questions of all studies below a folder.
struct Questions {
    folder: PathBuf,
    known: Mutex<Vec<Question>>,
}

impl StandIn {
    pub fn start(folder: &Path) -> Self {
        let questions = Arc::new(Questions { folder: folder.to_owned(), known: Mutex::default() });
        let shared = Arc::clone(&questions);
        Self(ModelServer::counting(
            move |asked| shared.find(asked).map_or(Turn::Answer("Done.".into()), |it| it.step(asked)),
            move |asked| usage(asked, questions.find(asked).map_or(0, |it| it.prompt.bytes().map(u64::from).sum())),
        ))
    }

    pub fn calls(&self) -> usize {
        self.0.served().len()
    }

    /// No vendor's variable is among them, so a command that is not sent here finds no key.
    pub fn variables(&self) -> [(&str, &str); 2] {
        [("STAND_IN_KEY", KEY), ("STAND_IN_URL", &self.0.url)]
    }

    pub fn in_command(&self, command: &str) -> String {
        let flags = "--provider anthropic --base-url $STAND_IN_URL --api-key-env STAND_IN_KEY --prices 1,0.1,5";
        command.replace(&format!("--model {MODEL}"), &format!("--model {NAME} {flags}"))
    }

    pub fn in_plan(&self, plan: &str) -> String {
        let keys = "api_key_env = 'STAND_IN_KEY'\nprices = { input = 1, cache_read = 0.1, output = 5 }";
        plan.replace(&format!("name = \"{MODEL}\""), &format!("name = '{NAME}'\nbase_url = '{}'\n{keys}", self.0.url))
    }
}

impl Questions {
    fn find(&self, asked: &Asked) -> Option<Question> {
        let messages = asked.body["messages"].to_string();
        let is_asked = |it: &&Question| messages.contains(json!(it.prompt).to_string().trim_matches('"'));
        let mut known = self.known.lock().unwrap();
        if !known.iter().any(|it| is_asked(&it)) {
            *known = self.read();
        }
        known.iter().find(is_asked).cloned()
    }

    fn read(&self) -> Vec<Question> {
        let files = WalkDir::new(&self.folder).into_iter().flatten().map(walkdir::DirEntry::into_path);
        let sets = files.filter(|path| path.is_file() && path.parent().unwrap().ends_with("questions"));
        let sets =
            Vec::from_iter(sets.map(|set| std::fs::read_to_string(set).unwrap().parse::<DocumentMut>().unwrap()));
        sets.iter().filter_map(|set| set.get("question")?.as_array_of_tables()).flatten().map(Question::of).collect()
    }
}

impl Question {
    fn of(table: &Table) -> Self {
        let text = |key| table.get(key).and_then(|item| item.as_str()).unwrap_or_default().to_owned();
        let line = |fact: &InlineTable| {
            let parts = ["symbol", "value", "line", "file"].into_iter().filter_map(|key| fact.get(key)?.as_str());
            Vec::from_iter(parts.map(|part| part.split('#').next().unwrap())).join(" ") + "\n"
        };
        let facts = table["key"].as_array().unwrap().iter().filter_map(|fact| fact.as_inline_table());
        Self {
            prompt: text("prompt"),
            subject: text("subject"),
            is_structural: ["callers", "callees", "chain", "impact"].contains(&text("type").as_str()),
            answer: format!("```answer\n{}```", String::from_iter(facts.map(line))),
        }
    }

    fn step(&self, asked: &Asked) -> Turn {
        let name = self.subject.rsplit(['.', ':']).next().unwrap();
        let search = || {
            let tool = tools(asked).find(|tool| tool.eq_ignore_ascii_case("grep"))?;
            Some((tool.to_owned(), json!({"pattern": name})))
        };
        let (call, times) = match server_call(asked, name) {
            Some(call) if self.is_structural => (Some(call), 1),
            _ => (search(), if self.is_structural { 3 } else { 1 }),
        };
        match call {
            Some(call) if turn(&asked.body) < times => Turn::Calls(vec![call]),
            _ => Turn::Answer(self.answer.clone()),
        }
    }
}

fn tools(asked: &Asked) -> impl Iterator<Item = &str> {
    asked.body["tools"].as_array().into_iter().flatten().filter_map(|tool| tool["name"].as_str())
}

/// The call that looks `name` up, if the arm has a server.
fn server_call(asked: &Asked, name: &str) -> Option<(String, Value)> {
    tools(asked).find_map(|tool| {
        let arguments = match tool.rsplit("__").next()? {
            "graph" => json!({"op": "def", "symbol": name}),
            "codegraph_explore" => json!({"query": name}),
            "find_symbol" => json!({"name_path_pattern": name}),
            _ => return None,
        };
        Some((tool.to_owned(), arguments))
    })
}

/// Each call reads the one before it from the cache. `seed` makes questions differ.
fn usage(asked: &Asked, seed: u64) -> Usage {
    let has_server = server_call(asked, "").is_some();
    let first = if has_server { 5400 } else { 5000 };
    let step = 1800 + seed * if has_server { 37 } else { 53 } % 1200;
    let (cache_write_5m, cache_read) = match turn(&asked.body) {
        0 => (first, 0),
        turn => (step, first + (turn - 1) * step),
    };
    Usage { cache_write_5m, cache_read, output: 80, ..Usage::default() }
}
