//! What a reader must know before trusting the tables, in sentences.

pub mod clis;
pub mod models;
pub mod plan;
mod portability;
pub mod records;
pub mod runs;
pub mod spending;

use gvg_analysis::group_by;

use crate::wording::numbers::{counted, listed, whole};

/// "Subject: a; b.", unless there are no items.
fn listing(subject: &str, items: Vec<String>) -> Option<String> {
    (!items.is_empty()).then(|| format!("{subject}: {}.", items.join("; ")))
}

/// "3 runs in graph and 1 in grep", from the sum of `amounts` for each arm, unless all are 0.
fn in_arms<'a>(noun: &str, amounts: impl Iterator<Item = (&'a String, usize)>) -> Option<String> {
    let by_arm = group_by(amounts.filter(|(_, amount)| *amount > 0), |(arm, _)| *arm);
    let sums = by_arm.iter().enumerate().map(|(place, (arm, all))| {
        let sum = all.iter().fold(0, |sum, (_, amount)| amount.saturating_add(sum));
        format!("{} in {arm}", if place == 0 { counted(sum, noun) } else { whole(sum as f64) })
    });
    (!by_arm.is_empty()).then(|| listed(sums))
}
