//! Who answers: an agent, a model, and how to reach it.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use gvg_base::document::{Document, Text};
use gvg_base::{Digest, Place, Result};
use gvg_session::{AgentKind, Api, Prices};
use gvg_task::Task;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::cli::{Cli, CliTable};
use super::connection::{Connection, EndpointKeys, ExtraBody, Provider, ProviderEndpoint};
use super::defaults::{Defaults, SHORT_REPLY};
use super::launch::Settings;
use super::prices::PricesTable;
use super::subset::SubsetTable;

pub const REPETITIONS: RangeInclusive<u32> = 1..=10_000;

/// The serialized fields are sealed under the model's name.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Model {
    /// The model's name in tables and for `--model`.
    pub name: String,
    pub repetitions: u32,
    /// The ids of the tasks that it is given.
    #[serde(skip)]
    pub tasks: BTreeSet<String>,
    /// The prices in force: the plan's own, or else the default.
    #[serde(skip)]
    pub prices: Option<Prices>,
    #[serde(skip)]
    pub(super) own_prices: Option<Prices>,
    #[serde(skip)]
    pub own_max_output_tokens: Option<u32>,
    #[serde(skip)]
    pub(crate) defaults: Defaults,
    /// Whether the provider is meant to cache prompts, if the plan says so. It changes no request.
    pub expect_caching: Option<bool>,
    /// What one run costs in Copilot's premium requests, where the agent does not say.
    pub premium_requests: Option<f64>,
    /// The context window in tokens, for every arm.
    pub window: Option<u32>,
    /// For the built-in agent.
    pub connection: Option<Connection>,
    /// For an agent CLI. The scripted agent has neither.
    pub cli: Option<Cli>,
    #[serde(skip)]
    pub place: Place,
}

impl Model {
    pub fn agent(&self) -> AgentKind {
        match (&self.cli, &self.connection) {
            (Some(cli), _) => cli.agent,
            (None, Some(_)) => AgentKind::Builtin,
            (None, None) => AgentKind::Scripted,
        }
    }

    /// The digest of the base URL. The URL itself may hold a secret.
    pub fn endpoint(&self) -> Option<Digest> {
        let of_cli = || self.cli.as_ref()?.endpoint.as_ref();
        let endpoint = self.connection.as_ref().map(|connection| &connection.endpoint).or_else(of_cli);
        endpoint.map(|endpoint| Digest::of(&endpoint.base_url))
    }

    /// The name that its provider or CLI knows it by.
    pub fn id(&self) -> Option<&str> {
        self.cli.as_ref().map(|cli| &*cli.id).or(self.connection.as_ref().map(|connection| &*connection.id))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelTable {
    pub name: Text,
    agent: Option<AgentKind>,
    repetitions: Option<Spanned<u32>>,
    questions: Option<Spanned<SubsetTable>>,
    prices: Option<PricesTable>,
    expect_caching: Option<Spanned<bool>>,
    premium_requests: Option<Spanned<f64>>,
    provider: Option<Spanned<Provider>>,
    id: Option<Text>,
    api: Option<Spanned<Api>>,
    base_url: Option<Text>,
    api_key_env: Option<Text>,
    headers: Option<Spanned<Settings>>,
    query: Option<Spanned<Settings>>,
    max_output_tokens: Option<Spanned<u32>>,
    window: Option<Spanned<u32>>,
    temperature: Option<Spanned<f64>>,
    extra_body: Option<Spanned<ExtraBody>>,
    cli: Option<Spanned<CliTable>>,
}

impl ModelTable {
    /// `repetitions` and `tasks` are the plan's defaults, which a model may override.
    pub fn resolve(&self, document: &Document, repetitions: u32, tasks: &[Arc<dyn Task>]) -> Result<Model> {
        let name = document.filled("name", &self.name)?;
        let asked = match &self.questions {
            Some(subset) => SubsetTable::select(subset, document, tasks)?,
            None => tasks.iter().collect(),
        };
        let agent = self.agent.unwrap_or(AgentKind::Builtin);
        if let Some(task) =
            asked.iter().find(|task| agent == AgentKind::Scripted && task.as_edit().is_none() && task.topic().is_none())
        {
            let cause = format!("the scripted agent needs a subject, and `{}` has none", task.id());
            return Err(task.place().problem(cause, "add `subject`: the symbol or text that it asks about"));
        }
        self.refuse_unused_settings(document, agent)?;
        let id = document.optional("id", &self.id)?.unwrap_or_else(|| name.clone());
        let (connection, cli) = match agent {
            AgentKind::Scripted => (None, None),
            AgentKind::Builtin => (Some(self.connection(document, id)?), None),
            _ => (None, Some(self.cli(document, agent, id)?)),
        };
        Ok(Model {
            repetitions: document.within("repetitions", &self.repetitions, REPETITIONS)?.unwrap_or(repetitions),
            tasks: asked.iter().map(|task| task.id().to_owned()).collect(),
            prices: None,
            own_prices: self.prices.as_ref().map(|prices| prices.resolve(document)).transpose()?,
            own_max_output_tokens: self.max_output_tokens.clone().map(Spanned::into_inner),
            defaults: Defaults::default(),
            expect_caching: self.expect_caching.clone().map(Spanned::into_inner),
            premium_requests: document.within("premium_requests", &self.premium_requests, 0.0..=1000.0)?,
            window: document.within("window", &self.window, 1000..=100_000_000)?,
            connection,
            cli,
            place: document.place_of(self.name.span()),
            name,
        })
    }

    fn connection(&self, document: &Document, id: String) -> Result<Connection> {
        let endpoint = self.endpoint(document, &id)?.ok_or_else(|| {
            let remedy = "add `provider` (anthropic, google, openai, openrouter, vllm, ollama or llama.cpp), \
                          or `agent = \"scripted\"`";
            document.problem(self.name.span(), format!("model `{}` has no provider", self.name.get_ref()), remedy)
        })?;
        Ok(Connection {
            endpoint,
            id,
            max_output_tokens: document
                .within("max_output_tokens", &self.max_output_tokens, 1..=u32::MAX)?
                .unwrap_or(SHORT_REPLY),
            temperature: document.within("temperature", &self.temperature, 0.0..=2.0)?,
            extra_body: self.extra_body.clone().map(Spanned::into_inner).unwrap_or_default(),
        })
    }

    fn cli(&self, document: &Document, agent: AgentKind, id: String) -> Result<Cli> {
        let usual = CliTable::default();
        let table = self.cli.as_ref().map_or(&usual, Spanned::get_ref);
        let endpoint = self.endpoint(document, &id)?;
        table.resolve(document, &self.name, agent, id, endpoint)
    }

    fn endpoint(&self, document: &Document, id: &str) -> Result<Option<ProviderEndpoint>> {
        let Self { provider: Some(provider), api, base_url, api_key_env, headers, query, extra_body, .. } = self else {
            return Ok(None);
        };
        let provider = *provider.get_ref();
        EndpointKeys { provider, api, base_url, api_key_env, headers, query, extra_body }
            .resolve(document, id)
            .map(Some)
    }

    /// A setting that would have no effect is an error, so that nobody relies on it.
    fn refuse_unused_settings(&self, document: &Document, agent: AgentKind) -> Result<()> {
        fn span<T>(setting: &Option<Spanned<T>>) -> Option<Range<usize>> {
            setting.as_ref().map(Spanned::span)
        }
        let address =
            [span(&self.api), span(&self.base_url), span(&self.api_key_env), span(&self.headers), span(&self.query)];
        let request = [span(&self.max_output_tokens), span(&self.temperature), span(&self.extra_body)];
        let (settings, cause, remedy) = match agent {
            AgentKind::Scripted => (
                [
                    &[span(&self.provider), span(&self.id)][..],
                    &address,
                    &request,
                    &[span(&self.cli), span(&self.expect_caching)],
                ]
                .concat(),
                "the scripted agent calls no model",
                "remove `agent = \"scripted\"` to use the model",
            ),
            AgentKind::Builtin => (vec![span(&self.cli)], "the built-in agent is not a CLI", "name a CLI in `agent`"),
            _ if self.provider.is_none() && address.iter().any(Option::is_some) => {
                (address.to_vec(), "a CLI without a provider uses its vendor's login", "add `provider`")
            }
            _ if self.window.is_some() => {
                (vec![span(&self.window)], "a CLI manages its own window", "use the built-in agent")
            }
            _ => (request.to_vec(), "a CLI writes its own requests", "pass the CLI's own flag in `cli.args`"),
        };
        let Some(span) = settings.into_iter().flatten().next() else { return Ok(()) };
        Err(document.problem(span, format!("{cause}, so this has no effect"), format!("remove this line, or {remedy}")))
    }
}
