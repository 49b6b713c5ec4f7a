//! A ranking in plain words.

use gvg_analysis::{Ranking, RivalComparison, Standing};

use super::numbers::{joined, listed};
use super::{bill, phrases};

/// Which arm is best, and which cannot be told from it.
pub(crate) fn sentence(ranking: &Ranking) -> String {
    let names = |standing| Vec::from_iter(ranking.with_standing(standing).map(|arm| arm.arm.as_str()));
    let (best, tied, behind) = (&ranking.arms[0].arm, names(Standing::Tied), names(Standing::Behind));
    let first = match tied.is_empty() {
        true => format!("The best arm is {best}."),
        false if *best == ranking.baseline => {
            format!("No arm is shown to be better than {best}, and {} cannot be told from it.", listed(&tied))
        }
        false => format!("The leading arm is {best}, but {} cannot be told from it.", listed(&tied)),
    };
    let behind = (!behind.is_empty()).then(|| {
        format!(
            "Behind {} {} {}.",
            if tied.is_empty() { "it" } else { "them" },
            if behind.len() == 1 { "is" } else { "are" },
            listed(&behind)
        )
    });
    let unranked =
        (!ranking.unranked.is_empty()).then(|| format!("The ranking leaves out {}.", listed(&ranking.unranked)));
    joined([Some(first), behind, unranked].into_iter().flatten(), " ")
}

/// Each comparison of two arms other than the baseline, and each arm that its accuracy holds back.
pub(crate) fn detail(ranking: &Ranking) -> Vec<String> {
    let cheap = ranking.arms.iter().filter(|arm| arm.loses_accuracy && arm.ratio < ranking.arms[0].ratio);
    let cheap =
        cheap.map(|arm| format!("The arm {} costs less than {}, but is less accurate.", arm.arm, ranking.arms[0].arm));
    ranking.comparisons.iter().map(comparison).chain(cheap).collect()
}

fn comparison(RivalComparison { arm, other, bill, accuracy, is_better, .. }: &RivalComparison) -> String {
    let finding = if *is_better {
        format!("The arm {arm} is shown to be better")
    } else {
        "Neither is shown to be better".to_owned()
    };
    let bill = bill.as_ref().map(|bill| format!("the bill {}, and ", bill::change(bill))).unwrap_or_default();
    format!(
        "With {arm} in place of {other}, {bill}accuracy changes by {}. {finding}.",
        phrases::accuracy_in_points(accuracy)
    )
}
