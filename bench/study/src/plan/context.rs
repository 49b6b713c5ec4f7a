//! What an arm does with the model's window: its context policy, and its retrieval.

use std::ops::Range;

use gvg_base::document::{Document, Text};
use gvg_base::{Place, Result};
use gvg_session::{AgentKind, Policy, Summarizer};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::arm::ArmTable;
use super::connection::{plain_url, variable_name};
use super::{Arm, Model};

/// The scripted agent has no `max_output_tokens`, so an eighth of its window is kept for the reply, up to this.
const SCRIPT_OUTPUT: u32 = 4096;

/// A policy other than `full`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ContextConfig {
    pub policy: Policy,
    pub keep_rounds: u32,
    pub summarizer: Summarizer,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Retrieval {
    pub delivery: Delivery,
    pub fragments: u32,
    /// Absent for BM25.
    pub embeddings: Option<EmbeddingModel>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    Tool,
    /// The code retrieved for the prompt is part of every request.
    Inject,
}

/// As with a [`Connection`](super::Connection), the address is not serialized.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct EmbeddingModel {
    pub id: String,
    #[serde(skip)]
    pub base_url: String,
    #[serde(skip)]
    pub api_key_env: Option<String>,
    /// Money for a million tokens.
    #[serde(skip)]
    pub price: Option<f64>,
    #[serde(skip)]
    pub place: Place,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EmbeddingsTable {
    id: Text,
    base_url: Text,
    api_key_env: Option<Text>,
    price: Option<Spanned<f64>>,
}

impl ArmTable {
    /// An arm that is named after a policy gets that policy.
    pub fn resolve_context(&self, document: &Document, arm: &str) -> Result<Option<ContextConfig>> {
        let policy = self.context.or(arm.parse().ok()).unwrap_or_default();
        if policy != Policy::Layered {
            let span = self.summarizer.as_ref().map(Spanned::span);
            refuse(document, span, "only the `layered` policy writes a summary", "context = \"layered\"")?;
        }
        if policy == Policy::Full {
            let span = self.keep_rounds.as_ref().map(Spanned::span);
            return refuse(document, span, "the `full` policy keeps every round", "context = \"mask\"").map(|()| None);
        }
        Ok(Some(ContextConfig {
            policy,
            keep_rounds: document.within("keep_rounds", &self.keep_rounds, 1..=1000)?.unwrap_or(3),
            summarizer: self.summarizer.clone().map(Spanned::into_inner).unwrap_or_default(),
        }))
    }

    /// An arm that is named `retrieval` gets the retrieval tool.
    pub fn resolve_retrieval(&self, document: &Document, arm: &str) -> Result<Option<Retrieval>> {
        let Some(delivery) = self.retrieval.or((arm == "retrieval").then_some(Delivery::Tool)) else {
            let span = self.fragments.as_ref().map(Spanned::span).or(self.embeddings.as_ref().map(Spanned::span));
            return refuse(document, span, "the arm has no retrieval", "retrieval = \"tool\"").map(|()| None);
        };
        Ok(Some(Retrieval {
            delivery,
            fragments: document.within("fragments", &self.fragments, 1..=20)?.unwrap_or(5),
            embeddings: self.embeddings.as_ref().map(|table| table.get_ref().resolve(document)).transpose()?,
        }))
    }
}

fn refuse(document: &Document, unused: Option<Range<usize>>, cause: &str, setting: &str) -> Result<()> {
    unused.map_or(Ok(()), |span| {
        Err(document.problem(span, format!("{cause}, so this has no effect"), format!("remove it, or add `{setting}`")))
    })
}

impl EmbeddingsTable {
    fn resolve(&self, document: &Document) -> Result<EmbeddingModel> {
        let key_variable = |name| variable_name(document, "api_key_env", name);
        Ok(EmbeddingModel {
            id: document.filled("id", &self.id)?,
            base_url: plain_url(document, &self.base_url)?,
            api_key_env: self.api_key_env.as_ref().map(key_variable).transpose()?,
            price: document.within("price", &self.price, 0.0..=1e9)?,
            place: document.place_of(self.base_url.span()),
        })
    }
}

impl Arm {
    pub fn embeddings(&self) -> Option<&EmbeddingModel> {
        self.retrieval.as_ref()?.embeddings.as_ref()
    }

    pub fn policy(&self) -> Policy {
        self.context.as_ref().map_or(Policy::Full, |context| context.policy)
    }
}

impl Model {
    /// The most tokens that a request may hold, in every arm: the window, less the room for the reply.
    pub fn request_budget(&self) -> Option<u32> {
        let window = self.window?;
        let reply = self.connection.as_ref().map_or((window / 8).min(SCRIPT_OUTPUT), |_| self.reply_reserve());
        Some(window.saturating_sub(reply))
    }

    /// Checks that the model can run the context policies and retrieval of `arms`.
    pub(super) fn check_context(&self, arms: &[Arm]) -> Result<()> {
        let (name, agent) = (&self.name, self.agent());
        let refuse = |cause: String, remedy: &str| Err(self.place.problem(cause, remedy));
        if self.request_budget() == Some(0) {
            let cause = format!("the `window` of model `{name}` has room for nothing but its reply");
            return refuse(cause, "raise `window`, or lower `max_output_tokens`");
        }
        for arm in arms {
            let demand = match (&arm.context, &arm.retrieval) {
                (Some(context), _) => format!("arm `{}` asks for the context policy `{}`", arm.name, context.policy),
                (None, Some(_)) => format!("arm `{}` asks for retrieval", arm.name),
                (None, None) => continue,
            };
            let summarizer = arm.context.as_ref().map(|context| context.summarizer);
            if self.cli.is_some() {
                let cause =
                    format!("{demand}, but `{agent}` builds its own requests, and gvg cannot choose what they hold");
                return refuse(cause, "run this arm with the built-in agent, in a plan of its own");
            } else if arm.policy() == Policy::Layered && self.window.is_none() {
                let cause =
                    format!("{demand}, which needs the size of the context window, but model `{name}` has no `window`");
                let window = self.known().map_or(200_000, |known| known.window);
                return refuse(cause, &format!("add its size in tokens to the model, as in `window = {window}`"));
            } else if agent == AgentKind::Scripted && summarizer == Some(Summarizer::Model) {
                let cause =
                    format!("arm `{}` has the model write its summary, and the scripted agent cannot", arm.name);
                return refuse(cause, "remove `summarizer`, or run the arm with a model");
            }
        }
        Ok(())
    }
}
