//! What the built-in loop talks to: a provider over HTTP, or a script.

use std::time::Duration;

use async_trait::async_trait;
use gvg_session::{Failure, FailureKind, Message, Reply, ToolSpec, Usage};

use crate::Pace;

#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub messages: &'a [Message],
    /// So many of the first messages will outlast the next compaction too. It is 0 until there has been one.
    pub settled: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Response {
    pub reply: Reply,
    pub usage: Usage,
    pub stop: Stop,
    pub served_by: Option<String>,
}

/// Why the model stopped writing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stop {
    Finished,
    OutputLimit,
    WindowFull,
    /// The model or its provider's filter declined to go on.
    Refused,
    /// The call was charged, but gave no usable reply.
    Failed(Failure),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ModelError {
    /// The same request may succeed later.
    Transient {
        message: String,
        retry_after: Option<Duration>,
        /// The provider wants fewer requests, from every session.
        is_rate_limit: bool,
    },
    /// The conversation does not fit the model's window.
    WindowExceeded,
    Fatal(Failure),
}

impl ModelError {
    pub(crate) fn fatal(kind: FailureKind, message: impl Into<String>) -> Self {
        Self::Fatal(Failure { kind, message: message.into() })
    }
}

#[async_trait]
pub trait Model: Send + Sync {
    async fn respond(&self, request: Request<'_>) -> Result<Response, ModelError>;

    /// What its sessions share, if it has a rate limit.
    fn pace(&self) -> Option<&Pace> {
        None
    }
}
