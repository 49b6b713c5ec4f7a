//! Agents: what holds a conversation with tools until it has an answer.
//!
//! This crate knows no study and no key. The driver hands it a [`Task`] and gets an [`Outcome`].

mod conversation;
mod model;
mod nonce;
mod provider;
mod retry;
mod scripted;
mod toolbox;

use std::sync::Arc;

use async_trait::async_trait;
use gvg_session::{Limits, Outcome, Tool, Topic, Usage};

pub use model::{Model, ModelError, Request, Response, Stop};
pub use provider::{Builtin, Dialect, Endpoint, EndpointError};
pub use retry::{Pace, Retries};
pub use scripted::Scripted;

/// Everything that one session sees.
#[derive(Clone)]
pub struct Task {
    pub system: String,
    pub prompt: String,
    /// The prompt in a form that the scripted agent can act on. Models are not shown it.
    pub topic: Option<Topic>,
    pub tools: Vec<Arc<dyn Tool>>,
    pub limits: Limits,
    /// Leads the prompt's prefix, so that this session reads no other's cache.
    pub nonce: Option<String>,
    /// Told of each model call as it is answered, so that a session that is killed is still charged.
    pub on_usage: Arc<dyn Fn(Usage) + Send + Sync>,
}

#[async_trait]
pub trait Agent: Send + Sync {
    /// Runs one session. Failures are part of the outcome, with what they cost.
    async fn run(&self, task: Task) -> Outcome;
}
