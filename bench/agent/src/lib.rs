//! The agents. The driver hands one a [`SessionSpec`] and gets an [`Outcome`]. This crate knows no study and no key.
//!
//! The built-in agent is the loop in `conversation`. It builds requests with a `context` policy, sends them to a
//! `provider` with `retry`, and runs tools in a `toolbox`. `cli` runs a vendor's agent, and `meter` counts its tokens.
//! Both know the APIs of models through `wire`. `logs` counts the work in the session logs that CLIs have saved.

mod cli;
pub mod context;
mod conversation;
mod counts;
pub mod logs;
pub mod meter;
mod model;
mod mount;
mod nonce;
mod provider;
mod retry;
mod spec;
mod toolbox;
mod truncation;
mod wire;

use async_trait::async_trait;
use gvg_session::Outcome;

pub use cli::{Cli, CliEndpoint, CliSettings, Extras, Package, Program, ProgramError, relay};
pub use conversation::converse;
pub use model::{Model, ModelError, Request, Response, Stop, TransientCause};
pub use mount::{MountedServer, ServerConfig};
pub use provider::{Builtin, Embeddings, Endpoint, EndpointError, Gateway};
pub use retry::{RateLimitPause, Retries};
pub use spec::{ArmSpec, SessionSpec};
pub use toolbox::parse_arguments;

#[async_trait]
pub trait Agent: Send + Sync {
    /// Runs one session. Failures are part of the outcome, with what they cost.
    async fn run(&self, spec: SessionSpec) -> Outcome;

    /// The agent's keys and tokens, which must reach no record, transcript or message.
    fn secrets(&self) -> Vec<String> {
        Vec::new()
    }
}
