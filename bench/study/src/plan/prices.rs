//! What a model's tokens cost.

use gvg_session::Usage;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::Result;
use crate::document::Document;

/// Money for a million tokens, in the one currency of the plan.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Prices {
    pub input: f64,
    pub cache_write_5m: f64,
    pub cache_write_1h: f64,
    pub cache_read: f64,
    pub output: f64,
}

/// Providers differ too much in what a cached token costs for that to have a default.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PricesTable {
    input: Spanned<f64>,
    cache_read: Spanned<f64>,
    output: Spanned<f64>,
    cache_write_5m: Option<Spanned<f64>>,
    cache_write_1h: Option<Spanned<f64>>,
}

impl Prices {
    pub fn of(&self, usage: Usage) -> f64 {
        let parts = [
            (usage.input, self.input),
            (usage.cache_write_5m, self.cache_write_5m),
            (usage.cache_write_1h, self.cache_write_1h),
            (usage.cache_read, self.cache_read),
            (usage.output, self.output),
        ];
        parts.iter().map(|&(tokens, price)| tokens as f64 * price).sum::<f64>() / 1e6
    }
}

impl PricesTable {
    pub fn resolve(&self, document: &Document) -> Result<Prices> {
        let optional = |key, price: &Option<Spanned<f64>>| document.within(key, price, 0.0..=1e9);
        let price = |key, price: &Spanned<f64>| optional(key, &Some(price.clone())).map(Option::unwrap_or_default);
        let input = price("input", &self.input)?;
        Ok(Prices {
            input,
            cache_write_5m: optional("cache_write_5m", &self.cache_write_5m)?.unwrap_or(1.25 * input),
            cache_write_1h: optional("cache_write_1h", &self.cache_write_1h)?.unwrap_or(2.0 * input),
            cache_read: price("cache_read", &self.cache_read)?,
            output: price("output", &self.output)?,
        })
    }
}
