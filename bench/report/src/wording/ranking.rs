//! A ranking in plain words.

use gvg_analysis::{Ranking, RivalComparison, Standing};

use super::numbers::listed;
use super::{bill, phrases};

/// Which arm is best, and which cannot be told from it.
pub(crate) fn sentence(ranking: &Ranking) -> String {
    let names = |standing| Vec::from_iter(ranking.with_standing(standing).map(|arm| arm.arm.as_str()));
    let (best, tied, behind) = (&ranking.arms[0].arm, names(Standing::Tied), names(Standing::Behind));
    let first = match tied.is_empty() {
        true => format!("{best} is best."),
        false => format!("{best} leads, but {} cannot be told from it.", listed(&tied)),
    };
    let unranked = Vec::from_iter(ranking.unranked.iter().map(String::as_str));
    [Some(first), are(&behind, "behind"), are(&unranked, "not ranked")]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ")
}

/// Each comparison of two arms other than the baseline, and each arm that its accuracy holds back.
pub(crate) fn detail(ranking: &Ranking) -> Vec<String> {
    let cheap = ranking.arms.iter().filter(|arm| arm.loses_accuracy && arm.ratio < ranking.arms[0].ratio);
    let cheap = cheap.map(|arm| format!("{} costs less than {}, but is less accurate.", arm.arm, ranking.arms[0].arm));
    ranking.comparisons.iter().map(comparison).chain(cheap).collect()
}

fn comparison(RivalComparison { arm, other, bill, accuracy, is_better, .. }: &RivalComparison) -> String {
    let finding =
        if *is_better { format!("{arm} is shown to be better") } else { "Neither is shown to be better".to_owned() };
    let bill = bill.as_ref().map(|bill| format!("the bill {}, and ", bill::change(bill))).unwrap_or_default();
    format!(
        "With {arm} in place of {other}, {bill}accuracy changes by {}. {finding}.",
        phrases::accuracy_in_points(accuracy)
    )
}

fn are(names: &[&str], what: &str) -> Option<String> {
    (!names.is_empty()).then(|| format!("{} {} {what}.", listed(names), if names.len() == 1 { "is" } else { "are" }))
}
