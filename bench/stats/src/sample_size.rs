//! How many values a new study needs to succeed four times in five, by formula.
//!
//! There is no answer where the number would pass [`MOST_VALUES`].

use std::f64::consts::{FRAC_PI_2, FRAC_PI_3};

use crate::bounded_mean::Counts;
use crate::{deviation, normal, smallest_p};

pub const MOST_VALUES: usize = 10_000;
const MISSES: f64 = 0.2;

/// For the two-sided signed-rank test to pass at `alpha`, on normal values whose mean is `shift` deviations from 0.
pub fn needed_for_rank_test(shift: f64, alpha: f64) -> Option<usize> {
    let z = normal::exceeded(alpha / 2.0);
    // The t-test's size with Guenther's correction for small samples, over the rank test's efficiency.
    let size = FRAC_PI_3 * (((z + normal::exceeded(MISSES)) / shift).powi(2) + z * z / 2.0);
    fewest(|count| count as f64 >= size && smallest_p(count) <= alpha)
}

/// For the median of normal values to stay on its side of a point `gap` deviations away, and with it the bound that
/// leaves `tail` outside. A tail of one half is the median itself.
pub fn needed_for_median(gap: f64, tail: f64) -> Option<usize> {
    let size = FRAC_PI_2 * ((normal::exceeded(tail) + normal::exceeded(MISSES)) / gap).powi(2);
    fewest(|count| count as f64 >= size && smallest_p(count) <= 2.0 * tail)
}

/// For values from -1 to 1, distributed as `values` are, to show at `alpha` that their mean is above `bound`.
pub fn needed_for_mean(values: &[f64], bound: f64, alpha: f64) -> Option<usize> {
    let counts = Counts::of(values.iter().copied());
    let bad_luck = normal::exceeded(MISSES) * deviation(values).unwrap_or(0.0);
    fewest(|count| {
        let count = count as f64;
        counts.scaled_mean_at_most(count / values.len() as f64, -1.0, bound + bad_luck / count.sqrt()) <= alpha
    })
}

fn fewest(enough: impl Fn(usize) -> bool) -> Option<usize> {
    let (mut too_few, mut count) = (0, MOST_VALUES);
    while count - too_few > 1 {
        let middle = too_few.midpoint(count);
        *(if enough(middle) { &mut count } else { &mut too_few }) = middle;
    }
    enough(count).then_some(count)
}
