//! The share of one kind of question at which an arm's bill equals the baseline's.

use gvg_session::Kind;
use gvg_stats::smallest_within;
use serde::Serialize;

use super::Evidence;
use super::evidence::{Claim, Scope};
use crate::comparison::rounded;

const TOLERANCE: f64 = 0.002;

/// The other kinds keep their proportions.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct BreakEven {
    /// The first of the mix.
    pub kind: Kind,
    /// By the estimates.
    #[serde(flatten)]
    pub pays: Pays,
    /// Between these two shares, neither arm is shown to be the cheaper.
    pub low: f64,
    pub high: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "pays", content = "share", rename_all = "snake_case")]
pub enum Pays {
    Always,
    Never,
    Above(f64),
    /// The arm saves on the other kinds only.
    Below(f64),
}

impl BreakEven {
    /// It takes two kinds.
    pub(super) fn of(evidence: &Evidence) -> Option<Self> {
        let [first, _, ..] = &evidence.kinds[..] else { return None };
        let others: f64 = evidence.kinds[1..].iter().map(|kind| kind.share).sum();
        let at = |share: f64| {
            let mut mixed = evidence.clone();
            mixed.kinds.iter_mut().for_each(|kind| kind.share *= (1.0 - share) / others);
            mixed.kinds[0].share = share;
            mixed
        };
        let [own, other] = [1.0, 0.0].map(|share| at(share).mean(Scope::Mix, |it| it.arm.bill - it.baseline.bill));
        let share = other.abs() / (other - own).abs();
        let pays = match (own < 0.0, other < 0.0) {
            (true, true) => Pays::Always,
            (false, false) => Pays::Never,
            (true, false) => Pays::Above(share),
            (false, true) => Pays::Below(share),
        };

        let (cheaper, dearer) = (Claim::BillBelow(1.0), Claim::BillAbove(1.0));
        let (at_none, at_all) = if own < other { (dearer, cheaper) } else { (cheaper, dearer) };
        // How far from `end` a claim that is shown there stays so.
        let reach = |claim, end: f64| {
            let is_shown = |distance: f64| at((end - distance).abs()).shows(claim);
            // The bills' difference is linear in the share, though a test of a very uneven mix may fail to show it.
            if is_shown(0.0) && is_shown(1.0) {
                return 1.0;
            }
            rounded(smallest_within(TOLERANCE, 0.0, 1.0, |distance| !is_shown(distance)))
        };
        let (low, high) = (reach(at_none, 0.0), rounded(1.0 - reach(at_all, 1.0)));
        Some(Self { kind: first.kind, pays, low: low.min(high), high: high.max(low) })
    }
}
