//! Who answers: an agent, a model, and how to reach it.

use serde::{Deserialize, Serialize};

use crate::Place;

#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// Its name in tables and for `--model`.
    pub name: String,
    pub repetitions: u32,
    /// Absent for the scripted agent.
    pub connection: Option<Connection>,
    pub place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum AgentKind {
    Builtin,
    Scripted,
}

/// What is serialized here is part of a run's setup. The address and the key's variable are not:
/// a server may move between batches.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Connection {
    pub provider: Provider,
    /// The provider's name for the model.
    pub id: String,
    #[serde(skip)]
    pub base_url: String,
    /// The environment variable that holds the key, if one is sent.
    #[serde(skip)]
    pub api_key_env: Option<String>,
    pub max_output_tokens: u32,
    pub temperature: Option<f64>,
    /// Added to the body of each request.
    pub extra_body: serde_json::Map<String, serde_json::Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Anthropic,
    OpenAi,
    OpenRouter,
    Vllm,
    Ollama,
    #[serde(rename = "llama.cpp")]
    LlamaCpp,
}

impl Model {
    pub fn agent(&self) -> AgentKind {
        if self.connection.is_some() { AgentKind::Builtin } else { AgentKind::Scripted }
    }
}

impl Provider {
    pub(super) fn usual_url(self) -> &'static str {
        match self {
            Self::Anthropic => "https://api.anthropic.com",
            Self::OpenAi => "https://api.openai.com/v1",
            Self::OpenRouter => "https://openrouter.ai/api/v1",
            Self::Vllm => "http://127.0.0.1:8000/v1",
            Self::Ollama => "http://127.0.0.1:11434/v1",
            Self::LlamaCpp => "http://127.0.0.1:8080/v1",
        }
    }

    pub(super) fn usual_key_variable(self) -> Option<&'static str> {
        match self {
            Self::Anthropic => Some("ANTHROPIC_API_KEY"),
            Self::OpenAi => Some("OPENAI_API_KEY"),
            Self::OpenRouter => Some("OPENROUTER_API_KEY"),
            Self::Vllm | Self::Ollama | Self::LlamaCpp => None,
        }
    }
}
