//! Notes on what was paid for beyond the runs in the tables.

use std::collections::BTreeSet;

use gvg_analysis::Spending;

use super::in_arms;
use crate::wording::Label;

pub(crate) fn notes(spending: &[Spending]) -> Vec<String> {
    let sum = |noun: &str, amount: &dyn Fn(&Spending) -> u64| {
        in_arms(noun, spending.iter().map(|it| (&it.arm, amount(it) as usize)))
    };
    let wastes = BTreeSet::from_iter(spending.iter().flat_map(|it| it.wasted.keys())).into_iter().map(|waste| {
        let tokens = sum("weighted token", &|it| it.wasted.get(waste).copied().unwrap_or(0))?;
        Some(format!("{tokens} went to {}.", waste.label()))
    });
    let others = [
        sum("token", &|it| it.embedding_tokens).map(|it| format!("{it} went to embeddings, which no ratio includes.")),
        sum("call", &|it| it.estimated_replies).map(|it| {
            format!("{it} broke off without a token count. Each is counted like the call that took its place.")
        }),
        sum("call", &|it| it.calls_in_flight)
            .map(|it| format!("gvg was killed during {it}, whose cost is therefore unknown.")),
        sum("call", &|it| it.uncounted_calls)
            .map(|it| format!("No token count came for {it}, whose cost is therefore unknown.")),
    ];
    wastes.chain(others).flatten().collect()
}
