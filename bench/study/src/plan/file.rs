//! A plan as it was typed, each value with its place in the file.

use std::collections::BTreeMap;

use gvg_session::Kind;
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::{AgentKind, CacheMode, Direction, Metric, Provider, Test, ToolName};
use crate::Size;

pub type Text = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlanFile {
    #[serde(rename = "format")]
    _format: IgnoredAny,
    pub title: Option<Text>,
    pub questions: Spanned<Vec<Text>>,
    pub arms: Spanned<Vec<Text>>,
    pub baseline: Option<Text>,
    pub repetitions: Option<Spanned<u32>>,
    #[serde(default)]
    pub seed: u64,
    #[serde(default)]
    pub cache: CacheMode,
    #[serde(default)]
    pub model: Vec<ModelTable>,
    #[serde(default)]
    pub arm: BTreeMap<Text, ArmTable>,
    #[serde(default)]
    pub hypothesis: Vec<HypothesisTable>,
    #[serde(default)]
    pub limits: LimitsTable,
    #[serde(default)]
    pub budget: BudgetTable,
    #[serde(default)]
    pub analysis: AnalysisTable,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelTable {
    pub name: Text,
    pub agent: Option<AgentKind>,
    pub repetitions: Option<Spanned<u32>>,
    pub provider: Option<Spanned<Provider>>,
    pub id: Option<Text>,
    pub base_url: Option<Text>,
    pub api_key_env: Option<Text>,
    pub max_output_tokens: Option<Spanned<u32>>,
    pub temperature: Option<Spanned<f64>>,
    pub extra_body: Option<Spanned<serde_json::Map<String, serde_json::Value>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArmTable {
    pub tools: Option<Vec<ToolName>>,
    pub routing: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HypothesisTable {
    pub id: Text,
    pub claim: Text,
    pub cells: Option<Spanned<CellsTable>>,
    pub metric: Metric,
    pub direction: Direction,
    pub threshold: Spanned<f64>,
}

/// Each list narrows the plan's cells. One that is left out narrows nothing.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CellsTable {
    pub models: Option<Vec<Text>>,
    pub sizes: Option<Vec<Spanned<Size>>>,
    pub kinds: Option<Vec<Spanned<Kind>>>,
    pub arms: Option<Vec<Text>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LimitsTable {
    pub turns: Option<Spanned<u32>>,
    pub tokens: Option<Spanned<u64>>,
    pub seconds: Option<Spanned<u64>>,
    pub attempts: Option<Spanned<u32>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BudgetTable {
    pub runs: Option<Spanned<u64>>,
    pub token_equiv: Option<Spanned<u64>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AnalysisTable {
    pub test: Option<Test>,
    pub alpha: Option<Spanned<f64>>,
    pub confidence: Option<Spanned<f64>>,
}
