//! What a plan's runs are likely to cost.

use std::collections::{BTreeMap, BTreeSet};

use gvg_sandbox::Size;
use gvg_session::{AgentKind, Kind, Prices, Usage};
use gvg_stats::mean;
use gvg_study::{ALLOWANCE_PER_EDIT, Measure, Model, Plan};
use serde::Serialize;

use super::pilot::Pilot;
use crate::RunResult;

pub type Amounts = BTreeMap<Measure, f64>;
type RoundCost = (Amounts, Vec<CostBasis>);

/// What one model's runs will cost.
#[derive(Debug, Serialize)]
pub struct CostForecast {
    pub model: String,
    pub questions: usize,
    pub repetitions: u32,
    /// Only the measures that can be estimated for this model.
    #[serde(flatten)]
    pub amounts: Amounts,
    pub basis: BTreeSet<CostBasis>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum CostBasis {
    /// The pilot's runs of the same model, size, kind and arm.
    #[strum(to_string = "the pilot")]
    Pilot,
    /// The published study's mean for the size and kind.
    #[strum(to_string = "the published study")]
    Typical,
    /// What a CLI sends with every call beyond what that study's agent did.
    #[strum(to_string = "the CLI's prompt")]
    CliPrompt,
    /// Half of an editing run's allowance. Nothing was measured.
    #[strum(to_string = "an assumption")]
    Assumed,
}

impl CostForecast {
    /// Which models' CLIs are `with_usual_tools` on questions depends on the machine, not on the plan alone.
    pub fn of(plan: &Plan, model: &Model, pilot: Option<&Pilot>, with_usual_tools: &[&Model]) -> Self {
        let (mut amounts, mut basis) = (Amounts::new(), BTreeSet::new());
        for (size, kind) in plan.strata(model) {
            let questions = plan.tasks_of(model).filter(|it| (it.repo().size, it.kind()) == (size, kind)).count();
            let (round, bases) = round(plan, model, (size, kind), pilot, with_usual_tools);
            add(&mut amounts, &round, questions as f64 * f64::from(model.repetitions));
            basis.extend(bases);
        }
        Self { model: model.name.clone(), questions: model.tasks.len(), repetitions: model.repetitions, amounts, basis }
    }
}

/// What it costs to ask one question once in every arm.
pub(super) fn round(
    plan: &Plan,
    model: &Model,
    (size, kind): (Size, Kind),
    pilot: Option<&Pilot>,
    with_usual_tools: &[&Model],
) -> RoundCost {
    let (mut amounts, mut bases) = (Amounts::new(), Vec::new());
    for arm in &plan.arms {
        let alike = pilot.map(|pilot| pilot.runs_like(model, size, kind, &arm.name)).unwrap_or_default();
        let bills = Vec::from_iter(alike.into_iter().filter_map(|run| bill(run, model.prices)));
        let (cost, money) = if bills.is_empty() {
            let (parts, their_bases): (Vec<_>, Vec<_>) =
                unmeasured_run(model, size, kind, with_usual_tools).into_iter().unzip();
            bases.extend(their_bases);
            let usage = (!parts.is_empty()).then(|| parts.into_iter().sum::<Usage>());
            (usage.map(|usage| usage.token_equiv() as f64), usage.and_then(|usage| Some(model.prices?.base.of(usage))))
        } else {
            bases.push(CostBasis::Pilot);
            let cost = mean(bills.iter().map(|bill| bill.0));
            let typical_money = || Some(model.prices?.base.of(typical_usage(cost?)));
            (cost, mean(bills.iter().filter_map(|bill| bill.1)).or_else(typical_money))
        };
        let run = [
            (Measure::Runs, Some(1.0)),
            (Measure::TokenEquiv, cost),
            (Measure::Money, money),
            (Measure::PremiumRequests, model.premium_requests),
        ];
        add(&mut amounts, &run.into_iter().filter_map(|(measure, amount)| Some((measure, amount?))).collect(), 1.0);
    }
    (amounts, bases)
}

/// What a pilot's run was billed in tokenEquiv, and what it would cost at `prices` if its tokens are known.
fn bill(run: &RunResult, prices: Option<Prices>) -> Option<(f64, Option<f64>)> {
    if let Some(record) = run.record() {
        return Some((record.usage().token_equiv() as f64, prices.map(|prices| prices.of(record.calls()))));
    }
    let measures = run.measures()?;
    let money = || {
        let total = Usage { output: measures.output?, ..measures.prompt? };
        Some(prices?.of_total(total, measures.model_calls.unwrap_or(u64::MAX)))
    };
    Some((measures.cost as f64, money()))
}

pub(crate) fn add(total: &mut Amounts, amounts: &Amounts, times: f64) {
    amounts.iter().for_each(|(measure, amount)| *total.entry(*measure).or_default() += amount * times);
}

/// The tokenEquiv and the model calls of a run in the published study, over all its models and both arms.
fn published_run(size: Size, kind: Kind) -> (f64, u64) {
    match (size, kind == Kind::Exact) {
        (Size::Small, true) => (10_000.0, 4),
        (Size::Small, false) => (16_000.0, 6),
        (Size::Medium, true) => (12_000.0, 4),
        (Size::Medium, false) => (27_000.0, 8),
        (Size::Large, true) => (24_000.0, 5),
        (Size::Large, false) => (62_000.0, 12),
    }
}

/// The parts of a run that no pilot has measured.
fn unmeasured_run(model: &Model, size: Size, kind: Kind, with_usual_tools: &[&Model]) -> Vec<(Usage, CostBasis)> {
    /// The published study's agent had only file tools.
    const PUBLISHED_PROMPT_TOKENS: u64 = 4_300;
    if model.agent() == AgentKind::Scripted {
        return Vec::new();
    }
    if kind == Kind::Edit {
        return vec![(typical_usage(ALLOWANCE_PER_EDIT as f64 / 2.0), CostBasis::Assumed)];
    }
    let (cost, calls) = published_run(size, kind);
    let mut parts = vec![(typical_usage(cost), CostBasis::Typical)];
    if let Some(prompt) = model.agent().usual_prompt_tokens().filter(|_| with_usual_tools.contains(&model)) {
        let more = prompt.saturating_sub(PUBLISHED_PROMPT_TOKENS);
        let usage = Usage { cache_write_5m: more, cache_read: more * (calls - 1), ..Usage::default() };
        parts.push((usage, CostBasis::CliPrompt));
    }
    parts
}

/// Tokens that come to `cost`, in about the published study's proportions, so that they can be priced.
fn typical_usage(cost: f64) -> Usage {
    let tokens = |share: f64| (cost * share).round() as u64;
    Usage {
        cache_write_5m: tokens(0.6 / 1.25),
        cache_read: tokens(0.4 / 0.1),
        output: tokens(0.05),
        ..Usage::default()
    }
}
