//! Why an arm cost what it did: by kind of work, and by where its tokens went.

use gvg_analysis::{TokenUse, Verdict};
use gvg_session::Kind;

use super::money::Unit;
use super::names::Work;
use super::numbers::{capitalised, listed, tenths, whole};
use super::{bill, names};
use crate::Report;

pub(crate) fn definition(kind: Kind) -> &'static str {
    match kind {
        Kind::Structural => "They follow calls between functions.",
        Kind::Exact => "They ask where a given name or text appears.",
        Kind::Intent => "They ask what code is for: where a job is done, or which test checks it.",
        Kind::Overview => "They ask how the project is built, and have no right answer.",
        Kind::Edit => "They ask for a change to the code, which the repository's tests then judge.",
    }
}

/// What the costs in a table are, whose bills have these `units`.
pub(crate) fn amounts(units: impl Iterator<Item = Unit> + Clone, work: Work) -> String {
    let [money, tokens] = [Unit::Money, Unit::Tokens].map(|unit| unit.batch(work));
    match [false, true].map(|is_in_tokens| units.clone().any(|unit| (unit == Unit::Tokens) == is_in_tokens)) {
        [true, true] => format!("Cost is money for {money}, or else tokens for {tokens}."),
        [true, false] => format!("Cost is for {money}."),
        [false, _] => format!("Cost is in tokens, for {tokens}."),
    }
}

/// The explanation of one verdict, in two sentences at most.
pub(crate) fn summary(report: &Report, verdict: &Verdict) -> Option<String> {
    let with = format!("with {}{}", names::arm(&verdict.arm), report.names.scope(&verdict.actor, verdict.size));
    let kinds = verdict.kinds.iter().filter(|kind| kind.baseline > 0.0 && verdict.kinds.len() > 1);
    let mut last_verb = String::new();
    let kinds = Vec::from_iter(kinds.map(|it| {
        let movement = bill::movement(it.arm / it.baseline);
        let (verb, size) = movement.split_once(' ').unwrap_or_default();
        let repeats = std::mem::replace(&mut last_verb, verb.to_owned()) == verb && size.ends_with('%');
        format!("{} on {}", if repeats { size } else { &movement }, names::kind(it.kind))
    }));
    let by_kind = (!kinds.is_empty()).then(|| format!("the bill {}", listed(kinds)));
    let mut clauses = by_kind.into_iter().chain(report.token_use_of(verdict).map(|it| calls(report, it)));
    let first = format!("{}, {}.", capitalised(&with), clauses.next()?);
    Some(clauses.fold(first, |text, clause| format!("{text} {}.", capitalised(&clause))))
}

fn calls(report: &Report, tokens: &TokenUse) -> String {
    let [arm, baseline] = [tokens.in_arm, tokens.in_baseline].map(|it| tenths(it.model_calls));
    let overhead =
        report.overhead.iter().find(|it| (&it.actor, &it.arm, it.size) == (&tokens.actor, &tokens.arm, tokens.size));
    let overhead = overhead.filter(|it| it.tokens.abs() >= 1.0).map(|it| {
        format!(
            ", and each starts with {} {} tokens",
            whole(it.tokens.abs()),
            if it.tokens > 0.0 { "more" } else { "fewer" }
        )
    });
    let against = if arm == baseline { "as".to_owned() } else { format!("against {baseline}") };
    let baseline = names::arm(&report.method.baseline);
    let calls = if arm == "1" { "call" } else { "calls" };
    format!("a run takes {arm} model {calls}, {against} with {baseline}{}", overhead.unwrap_or_default())
}
