//! Plans: what will be run, and how it will be judged.
//!
//! `file` is a plan as it was typed. `resolve` checks it and fills in defaults, which gives the
//! types here.

mod file;
mod model;
mod resolve;
mod run;

use std::collections::BTreeSet;

use gvg_session::{Kind, Limits};
use serde::{Deserialize, Serialize};

pub use model::{AgentKind, Connection, Model, Provider};
pub use run::Run;

use crate::{Question, Repo, Size};

#[derive(Debug, Clone)]
pub struct Plan {
    /// The file's name without `.toml`.
    pub name: String,
    pub title: Option<String>,
    pub hypotheses: Vec<Hypothesis>,
    pub questions: Vec<Question>,
    pub models: Vec<Model>,
    /// The baseline among them.
    pub arms: Vec<Arm>,
    pub baseline: String,
    pub limits: Limits,
    /// How often one batch tries a run whose infrastructure fails.
    pub attempts: u32,
    pub budget: Budget,
    pub seed: u64,
    pub cache: CacheMode,
    pub analysis: Analysis,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Arm {
    pub name: String,
    pub tools: BTreeSet<ToolName>,
    /// Added to the system prompt. Without one, an arm that has the graph gets the graph's own rule.
    pub routing: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ToolName {
    View,
    Grep,
    Glob,
    /// The built-in code-graph MCP server.
    Graph,
}

/// The most that all attempts of a plan may use, over all batches.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Budget {
    pub runs: Option<u64>,
    pub token_equiv: Option<u64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CacheMode {
    /// No run reads the provider's cache of another.
    #[default]
    Isolated,
    Shared,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Analysis {
    pub test: Test,
    /// The family-wise error rate.
    pub alpha: f64,
    /// The level of intervals.
    pub confidence: f64,
}

impl Default for Analysis {
    fn default() -> Self {
        Self { test: Test::LogRatio, alpha: 0.05, confidence: 0.95 }
    }
}

/// What the Wilcoxon signed-rank test ranks.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Test {
    LogRatio,
    Difference,
}

/// One comparison: an arm against the baseline.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell {
    pub agent: AgentKind,
    pub model: String,
    pub size: Size,
    pub kind: Kind,
    pub arm: String,
}

/// The claim that in each of `cells`, `metric` lies on one side of `threshold`.
#[derive(Debug, Clone, PartialEq)]
pub struct Hypothesis {
    pub id: String,
    pub claim: String,
    pub cells: Vec<Cell>,
    pub metric: Metric,
    pub direction: Direction,
    pub threshold: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Metric {
    /// The median ratio of tokenEquiv, arm over baseline.
    Cost,
    /// The share of right answers, arm minus baseline.
    Accuracy,
    /// The first call's prompt tokens, arm minus baseline.
    Overhead,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Direction {
    Below,
    Above,
}

impl Plan {
    /// The plan's whole family of comparisons, in order.
    pub fn cells(&self) -> Vec<Cell> {
        let strata: BTreeSet<_> = self.questions.iter().map(|question| (question.repo.size, question.kind())).collect();
        let mut cells = Vec::new();
        for model in &self.models {
            for &(size, kind) in &strata {
                cells.extend(self.arms.iter().filter(|arm| arm.name != self.baseline).map(|arm| Cell {
                    agent: model.agent(),
                    model: model.name.clone(),
                    size,
                    kind,
                    arm: arm.name.clone(),
                }));
            }
        }
        cells.sort();
        cells
    }

    /// Every run that the plan asks for. The order in which they are made is the driver's.
    pub fn runs(&self) -> impl Iterator<Item = Run<'_>> {
        self.models.iter().flat_map(move |model| {
            self.questions.iter().flat_map(move |question| {
                (1..=model.repetitions).flat_map(move |repetition| {
                    self.arms.iter().map(move |arm| Run { plan: self, model, question, arm, repetition })
                })
            })
        })
    }

    /// The repositories that its questions are about, by name.
    pub fn repos(&self) -> Vec<&Repo> {
        let mut repos: Vec<_> = self.questions.iter().map(|question| &question.repo).collect();
        repos.sort_by_key(|repo| &repo.name);
        repos.dedup();
        repos
    }
}
