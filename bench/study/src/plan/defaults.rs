//! What holds for a model where its plan is silent. Most of it comes from the table of known models.

use gvg_session::{Catalog, KnownModel, Prices};
use serde::{Deserialize, Serialize};

use super::{Connection, Model, Provider};
use crate::caching::LARGEST_CACHE_MINIMUM;

/// A reply for which even a server with a small context has room.
pub(super) const SHORT_REPLY: u32 = 4096;
/// For a hosted model that is not in the table. It leaves room for thought, and older models allow no more.
const HOSTED_REPLY: u32 = 16_384;

/// A seal holds these, so that a later table changes nothing in a frozen plan.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Defaults {
    /// The date of the table, if the model is in it.
    table: Option<String>,
    prices: Option<Prices>,
    max_output_tokens: Option<u32>,
}

impl Defaults {
    fn of(model: &Model) -> Self {
        let known = model.known();
        let hosted_reply = model.is_hosted().then_some(HOSTED_REPLY);
        Self {
            table: known.map(|_| Catalog::get().date.clone()),
            // A vendor's login is paid by subscription.
            prices: known.filter(|_| model.provider().is_some()).map(KnownModel::prices),
            max_output_tokens: known.map(KnownModel::max_output_tokens).or(hosted_reply),
        }
    }

    fn max_output_tokens(&self, window: Option<u32>) -> u32 {
        let most = self.max_output_tokens.unwrap_or(SHORT_REPLY);
        match window {
            None => most,
            Some(window) if self.table.is_some() => most.min(window / 2).max(SHORT_REPLY),
            // This may be the server's real context, which must hold the request and the whole reply.
            Some(_) => SHORT_REPLY,
        }
    }
}

impl Model {
    /// Fills in what the plan leaves open: from its seal if that has the model, and else from today's table.
    pub(super) fn apply_defaults(&mut self, sealed: Option<Defaults>) {
        self.defaults = sealed.unwrap_or_else(|| Defaults::of(self));
        self.prices = self.own_prices.or(self.defaults.prices);
        if let Some(connection) = &mut self.connection {
            let default = self.defaults.max_output_tokens(self.window);
            connection.max_output_tokens = self.own_max_output_tokens.unwrap_or(default);
        }
    }

    /// Its row in today's table. A local server accepts any name, so its model has none.
    pub fn known(&self) -> Option<&'static KnownModel> {
        Catalog::get().model(self.id().filter(|_| !self.is_local())?)
    }

    /// Whether its defaults come from a table. Those of a frozen plan may be older than today's.
    pub fn has_listed_defaults(&self) -> bool {
        self.defaults.table.is_some()
    }

    /// The date of the table that its prices come from, unless they are the plan's own.
    pub fn price_date(&self) -> Option<&str> {
        self.defaults.table.as_deref().filter(|_| self.own_prices.is_none() && self.prices.is_some())
    }

    /// Whether a provider charges for its tokens.
    pub fn is_billed_by_token(&self) -> bool {
        self.provider().is_some() && !self.is_local()
    }

    /// The shortest prefix that it caches, if it is known to cache.
    pub fn cache_minimum(&self) -> Option<u64> {
        let listed = self.known().and_then(|known| known.cache_minimum);
        self.expect_caching.unwrap_or(self.has_vendors_name()).then(|| listed.unwrap_or(LARGEST_CACHE_MINIMUM))
    }

    /// Whether a write to the cache is known to cost more than input.
    pub(crate) fn charges_cache_writes(&self) -> bool {
        let listed = self.known().map(|known| known.prices().base).map(|it| it.cache_write_5m > it.input);
        listed.unwrap_or_else(|| self.id().is_some_and(|id| id.to_lowercase().contains("claude-")))
    }

    /// Whether it is a fault if no call reads from the provider's cache.
    pub fn must_cache(&self) -> bool {
        self.expect_caching.unwrap_or(self.known().is_some_and(KnownModel::caches_reliably))
    }

    /// The part of a `window` that requests leave free. Runs depend on it, so it never comes from the table.
    pub(super) fn reply_reserve(&self) -> u32 {
        self.own_max_output_tokens.unwrap_or(SHORT_REPLY)
    }

    /// Whether it calls a provider without a key.
    pub fn sends_no_key(&self) -> bool {
        self.provider_endpoint().is_some_and(|endpoint| endpoint.api_key_env.is_none())
    }

    fn provider(&self) -> Option<Provider> {
        self.provider_endpoint().map(|endpoint| endpoint.provider)
    }

    fn provider_endpoint(&self) -> Option<&super::ProviderEndpoint> {
        let of_cli = || self.cli.as_ref()?.endpoint.as_ref();
        self.connection.as_ref().map(|connection| &connection.endpoint).or_else(of_cli)
    }

    fn is_local(&self) -> bool {
        matches!(self.provider(), Some(Provider::Vllm | Provider::Ollama | Provider::LlamaCpp))
    }

    /// A plain HTTP address is a local server, unless the model's name shows it to be a gateway to a vendor.
    fn is_hosted(&self) -> bool {
        let is_hosted = |it: &Connection| self.has_vendors_name() || it.endpoint.base_url.starts_with("https://");
        !self.is_local() && self.connection.as_ref().is_some_and(is_hosted)
    }

    /// This also holds for a model that is newer than the table.
    fn has_vendors_name(&self) -> bool {
        let id = self.id().filter(|_| !self.is_local()).unwrap_or_default().to_lowercase();
        ["claude-", "gpt-", "gemini-"].iter().any(|family| id.contains(family)) && !id.contains("gpt-oss")
    }
}
