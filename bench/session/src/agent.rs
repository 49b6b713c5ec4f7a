//! The agents that a plan can name, and the APIs by which they reach a model.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum AgentKind {
    Builtin,
    Scripted,
    Copilot,
    ClaudeCode,
    Codex,
    Opencode,
    Gemini,
}

impl AgentKind {
    /// About how long a CLI's first request is with its usual tools, at the tested version.
    pub fn usual_prompt_tokens(self) -> Option<u64> {
        match self {
            Self::Builtin | Self::Scripted => None,
            Self::Copilot => Some(11_500),
            Self::ClaudeCode => Some(20_000),
            Self::Codex => Some(7_500),
            Self::Opencode => Some(6_500),
            Self::Gemini => Some(10_000),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// The Messages API.
    #[serde(rename = "messages")]
    Anthropic,
    /// Chat completions, as OpenAI, OpenRouter, vLLM, Ollama and llama.cpp serve them.
    #[serde(rename = "chat")]
    OpenAiChat,
    #[serde(rename = "responses")]
    OpenAiResponses,
    Gemini,
}
