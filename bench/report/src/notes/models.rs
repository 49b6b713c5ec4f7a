//! Notes on what gvg has assumed of a plan's models, and on where that shows in their runs.

use gvg_analysis::{RunResult, group_by};
use gvg_session::Limit;
use gvg_study::{Model, Plan, Status};

use super::in_arms;
use crate::wording::numbers::{joined, whole};

/// What someone should know of `models` before paying for them.
pub fn model_notes(models: &[Model]) -> Vec<String> {
    let billed = models.iter().filter(|model| model.is_billed_by_token());
    price_sources(models).into_iter().chain(billed.filter_map(missing_facts)).collect()
}

pub(crate) fn price_sources(models: &[Model]) -> Vec<String> {
    let by_date = group_by(models, |model| model.price_date()).into_iter();
    let note = |(date, models): (Option<&str>, Vec<&Model>)| {
        let names = joined(models.iter().map(|model| &model.name), ", ");
        Some(format!("Money for {names} is in US dollars, at the list prices in gvg's table of {}.", date?))
    };
    by_date.filter_map(note).collect()
}

fn missing_facts(model: &Model) -> Option<String> {
    let is_default_reply = model.own_max_output_tokens.is_none() && !model.has_listed_defaults();
    let reply = model.connection.as_ref().map(|it| it.max_output_tokens).filter(|_| is_default_reply);
    let gaps = [
        model.prices.is_none().then(|| "it has no prices (`prices`)".to_owned()),
        reply.map(|it| format!("a reply ends at {} tokens, thinking included (`max_output_tokens`)", whole(it.into()))),
    ];
    let gaps = joined(gaps.iter().flatten(), ", and ");
    let cause = if model.known().is_some() { "was frozen without gvg's table" } else { "is not in gvg's table" };
    (!gaps.is_empty()).then(|| format!("The model {} {cause}, so {gaps}.", model.name))
}

pub(crate) fn recounted_calls<'a>(runs: impl Iterator<Item = &'a RunResult>) -> Option<String> {
    let recounted = |run: &'a RunResult| {
        let billed = run.measures().and(run.record())?.calls();
        Some((&run.arm, billed.zip(&run.calls).filter(|(billed, counted)| billed != *counted).count()))
    };
    let calls = in_arms("call", runs.filter_map(recounted))?;
    Some(format!(
        "{calls} had a prompt too short for the provider to cache. A real agent's prompts are long enough, so the \
         figures count these as written to the cache and read from it, which can cost more or less. The spending table \
         shows them as they were billed."
    ))
}

/// One miss may be chance.
pub(crate) fn uncached_runs(plan: &Plan, runs: &[RunResult]) -> Option<String> {
    let is_uncached = |run: &&RunResult| {
        let minimum = plan.model(&run.actor.model).and_then(Model::cache_minimum);
        let record = run.measures().and(run.record()).filter(|record| record.usage().cache_read == 0);
        record.zip(minimum).is_some_and(|(record, minimum)| record.cache_chances(minimum).count() > 1)
    };
    let uncached = in_arms("run", runs.iter().filter(is_uncached).map(|run| (&run.arm, 1)))?;
    Some(format!(
        "{uncached} could have read from the provider's cache, and never did. That raises the cost of the arm with \
         more turns."
    ))
}

/// A limit that the plan has chosen needs no advice.
pub(crate) fn cut_thoughts(plan: &Plan, runs: &[RunResult]) -> Option<String> {
    let is_cut = |run: &&RunResult| {
        let model = plan.model(&run.actor.model).filter(|model| model.connection.is_some());
        model.is_some_and(|model| model.own_max_output_tokens.is_none())
            && run.record().is_some_and(|record| record.status == Status::Limit { limit: Limit::Output })
    };
    let cut = in_arms("run", runs.iter().filter(is_cut).map(|run| (&run.arm, 1)))?;
    Some(format!("{cut} had a reply that was too long. Thinking counts too, so set a higher `max_output_tokens`."))
}
