//! The percentile bootstrap interval of the median, without resampling.
//!
//! A resample's median depends only on its one or two middle order statistics, whose distribution is known. So the
//! interval that resampling converges to is computed directly, at any sample size.

use statrs::function::factorial::ln_binomial;

use crate::interval::{Interval, smallest, tail};
use crate::proportion::at_least;
use crate::summary::sorted;

/// Where a tail holds exactly the wanted chance, the wider bound is taken, whichever way the sum was rounded.
const ROUNDING: f64 = 1e-12;

/// The interval that infinitely many resamples would give. One value says nothing about spread, and has none.
pub fn median_interval(values: &[f64], confidence: f64) -> Option<Interval> {
    let low = |sample: Vec<f64>| {
        let wanted = tail(confidence) - ROUNDING;
        smallest(sample[0], sample[sample.len() - 1], |bound| chance_of_median_at_most(bound, &sample) >= wanted)
    };
    (values.len() > 1).then(|| Interval {
        low: low(sorted(values.iter().copied())),
        high: 0.0 - low(sorted(values.iter().map(|value| -value))),
    })
}

/// The chance that `count` values lie on both sides of the true median. No interval within their range does better.
pub fn best_median_coverage(count: usize) -> f64 {
    1.0 - crate::smallest_p(count)
}

fn chance_of_median_at_most(bound: f64, sorted: &[f64]) -> f64 {
    let size = sorted.len();
    let share = |count: usize| count as f64 / size as f64;
    let within = sorted.partition_point(|&value| value <= bound);
    let lower_middle_within = at_least(size.div_ceil(2), size, share(within));
    if size % 2 == 1 {
        return lower_middle_within;
    }

    // Take away the resamples whose upper middle pulls the median past the bound: half of their draws have the
    // value of this rank as their largest, and the other half all come from the values that are too far.
    let half = (size / 2) as f64;
    let ln_splits = ln_binomial(size as u64, size as u64 / 2);
    let pulled_past = (1..=within).map(|rank| {
        let too_far = size - sorted.partition_point(|&upper| sorted[rank - 1].midpoint(upper) <= bound);
        let split = (ln_splits + half * (share(rank) * share(too_far)).ln()).exp();
        split * (1.0 - (1.0 - 1.0 / rank as f64).powf(half))
    });
    lower_middle_within - pulled_past.sum::<f64>()
}
