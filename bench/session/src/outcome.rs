//! What an agent hands back when a session is over.

use serde::{Deserialize, Serialize};

use crate::{CliRun, Layout, Limit, Message, Usage};

/// A finished session. What was spent is here however it ended.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    pub ending: Ending,
    pub model_calls: Vec<ModelCall>,
    /// One for each model call, if the built-in loop made them.
    pub requests: Vec<Layout>,
    pub tool_calls: Vec<ToolUse>,
    pub conversation: Vec<Message>,
    /// Copilot's, as it reported them.
    pub premium_requests: Option<f64>,
    /// Present if an agent CLI ran.
    pub cli: Option<CliRun>,
}

impl Outcome {
    /// Of a session that ended before it called the model.
    pub fn empty(ending: Ending) -> Self {
        let (model_calls, requests, tool_calls, conversation) = Default::default();
        Self { ending, model_calls, requests, tool_calls, conversation, premium_requests: None, cli: None }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    Answered(String),
    Limit(Limit),
    /// The infrastructure failed, which says nothing about the arm.
    Failed(Failure),
    /// The session was not the arm that the plan describes, for this reason.
    Invalid(String),
}

/// Part of the reason why a session is invalid, whenever that is a tool from outside its arm.
pub const LEAK: &str = "outside its arm";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// The key was refused or has no credit. Every other run of this model would fail too.
    Credentials,
    /// The provider rejected the request itself, as for an unknown model.
    Rejected,
    /// Rate limits, server errors or lost connections outlasted the retries.
    Unavailable,
    /// The provider's response could not be understood, or reported no usage.
    Protocol,
    /// A tool or its server broke.
    Tool,
    /// The user stopped the batch.
    Interrupted,
}

/// One answered request to the model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelCall {
    #[serde(flatten)]
    pub usage: Usage,
    /// Time until the reply, retries included.
    pub ms: u64,
    /// Requests that failed before this one was answered.
    pub retries: u32,
    /// The model that the provider says it used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub served_by: Option<String>,
}

/// One tool call and the size of its result. The result itself is source code and is not kept here.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolUse {
    /// The model call that asked for it, counted from 1.
    pub turn: u32,
    pub tool: String,
    pub arguments: String,
    pub result_bytes: u64,
    pub is_error: bool,
    pub ms: u64,
}
