//! What the meter has seen of a session.

use gvg_session::{FailureKind, ModelCall, Usage};

use super::wire::Reply;
use crate::ModelError;

#[derive(Debug, Default)]
pub struct Reading {
    /// Every call that reported usage, also one that was cut off after that.
    pub calls: Vec<ModelCall>,
    /// The names of the tools in each request.
    pub offered: Vec<Vec<String>>,
    /// A call was refused for the token limit.
    pub limit_passed: bool,
    pub(super) failure: Option<ModelError>,
    /// A whole reply had no usage, so the session's cost is unknown whatever follows.
    pub(super) uncounted: Option<String>,
    pub(super) retries: u32,
}

impl Reading {
    /// Why the session cannot stand: its last call failed, or one could not be counted.
    pub fn last_failure(&self) -> Option<ModelError> {
        let uncounted = |cause| ModelError::fatal(FailureKind::Protocol, format!("a reply cannot be counted: {cause}"));
        self.uncounted.as_ref().map(uncounted).or_else(|| self.failure.clone())
    }

    pub(super) fn tokens(&self) -> u64 {
        self.calls.iter().map(|call| call.usage).sum::<Usage>().total()
    }

    pub(super) fn fail(&mut self, error: ModelError) {
        self.retries += 1;
        self.failure = Some(error);
    }

    /// Takes in a reply with status 200, and returns the usage that it adds. Unless the CLI itself left, a reply that
    /// is not whole is a failure.
    pub(super) fn add(&mut self, reply: Reply, ms: u64, was_left: bool) -> Option<Usage> {
        let usage = reply.usage.as_ref().ok().copied();
        if let Some(usage) = usage {
            let retries = std::mem::take(&mut self.retries);
            self.calls.push(ModelCall { usage, ms, retries, served_by: reply.model });
        }
        match (reply.error, reply.is_whole) {
            (Some(error), _) => self.fail(error),
            (None, true) => {
                self.failure = None;
                self.uncounted = self.uncounted.take().or(reply.usage.err());
            }
            (None, false) if was_left => {}
            (None, false) => self.fail(transient("the provider cut its reply off".to_owned())),
        }
        usage
    }
}

pub(super) fn transient(message: String) -> ModelError {
    ModelError::Transient { message, retry_after: None, is_rate_limit: false }
}
