//! The two-sided Wilcoxon signed-rank test.

use crate::normal;

/// Up to this many unequal pairs the p-value is exact. The work grows with the cube of their number.
pub const EXACT_PAIRS: usize = 200;

/// How far apart the two values of a pair are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    Difference,
    /// For positive values.
    LogRatio,
}

impl Scale {
    /// A number that ranks as the distance does. One division stands in for the logarithm: it is correctly rounded,
    /// so 2 : 3, 20 : 30 and 3 : 2 tie, where their logarithms may differ in the last bit.
    fn distance(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Difference => (a - b).abs(),
            Self::LogRatio => a.max(b) / a.min(b),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SignedRank {
    pub p: f64,
    /// False beyond [`EXACT_PAIRS`], where the normal approximation is used, corrected for ties and continuity.
    pub exact: bool,
    /// The pairs whose first value is the smaller hold most of the ranks.
    pub first_is_smaller: bool,
}

/// Tests whether either side of the pairs tends to be the larger. Equal pairs are dropped, and equal distances share
/// their mean rank. The exact p-value counts all ways to give signs to those very ranks.
pub fn signed_rank(pairs: &[(f64, f64)], scale: Scale) -> SignedRank {
    let mut signed: Vec<(f64, bool)> =
        pairs.iter().filter(|(a, b)| a != b).map(|&(a, b)| (scale.distance(a, b), a > b)).collect();
    signed.sort_by(|a, b| a.0.total_cmp(&b.0));

    // Ranks are doubled, so that mean ranks are whole.
    let mut ranks = Vec::with_capacity(signed.len());
    for tie in signed.chunk_by(|a, b| a.0 == b.0) {
        ranks.resize(ranks.len() + tie.len(), 2 * ranks.len() + tie.len() + 1);
    }
    let total: usize = ranks.iter().sum();
    let above: usize = ranks.iter().zip(&signed).filter(|(_, (_, above))| *above).map(|(rank, _)| rank).sum();
    let p = two_sided(&ranks, above.min(total - above));
    SignedRank { p, exact: ranks.len() <= EXACT_PAIRS, first_is_smaller: 2 * above < total }
}

/// For doubled `ranks`, of which the lesser side's add up to `lesser`.
fn two_sided(ranks: &[usize], lesser: usize) -> f64 {
    let tail = if ranks.len() <= EXACT_PAIRS { exact_tail(ranks, lesser) } else { normal_tail(ranks, lesser) };
    (2.0 * tail).min(1.0)
}

/// Among `pairs` without ties, a side whose ranks add up to less than this is significant at `alpha`.
pub(crate) fn rejected_sums(pairs: usize, alpha: f64) -> usize {
    let ranks: Vec<usize> = (1..=pairs).map(|rank| 2 * rank).collect();
    Vec::from_iter(0..=pairs * (pairs + 1) / 4).partition_point(|sum| two_sided(&ranks, 2 * sum) <= alpha)
}

/// The p-value when all `pairs` point the same way: no data of that size can give less.
pub fn smallest_p(pairs: usize) -> f64 {
    (1.0 - pairs as f64).exp2().min(1.0)
}

/// The fewest pairs with which one of `tests` could pass Holm's correction by itself.
pub fn fewest_pairs(tests: usize, alpha: f64) -> usize {
    (1..).take_while(|&pairs| smallest_p(pairs) * tests as f64 > alpha).count() + 1
}

/// The chance that the ranks which a fair coin picks add up to `limit` or less.
fn exact_tail(ranks: &[usize], limit: usize) -> f64 {
    let mut ways = vec![0.0_f64; limit + 1];
    ways[0] = 1.0;
    let mut reach = 0;
    for &rank in ranks {
        reach = limit.min(reach + rank);
        // From the top down, in blocks that do not overlap what they add, so that the sums are vectorised.
        let mut end = reach + 1;
        while end > rank {
            let start = rank.max(end - rank);
            let (lower, block) = ways[..end].split_at_mut(start);
            block.iter_mut().zip(&lower[start - rank..]).for_each(|(ways, without)| *ways += without);
            end = start;
        }
    }
    ways.iter().sum::<f64>() / (ranks.len() as f64).exp2()
}

fn normal_tail(ranks: &[usize], limit: usize) -> f64 {
    let mean = ranks.iter().sum::<usize>() as f64 / 2.0;
    let deviation = ranks.iter().map(|&rank| (rank as f64).powi(2)).sum::<f64>().sqrt() / 2.0;
    let continuity = 1.0;
    normal::below((limit as f64 + continuity - mean) / deviation)
}
