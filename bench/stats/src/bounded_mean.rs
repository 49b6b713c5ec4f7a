//! A test for the mean of bounded values that holds even when all of them are equal.

/// The one-sided p-value against "the true mean is `bound` or less", for values that cannot lie under `floor`.
///
/// This is Gaffke's test. It adds one value at the floor, for what the sample may have missed, and asks how often a
/// mean with uniformly random weights is at most `bound`. On values of 0 and 1 it equals Clopper-Pearson's.
pub fn mean_at_most(values: &[f64], floor: f64, bound: f64) -> f64 {
    let offsets = || values.iter().chain([&floor]).map(|value| value - bound);
    let below: Vec<f64> = offsets().filter(|offset| *offset < 0.0).map(f64::abs).collect();

    // With exponential weights the two sides are waiting times made of stages, and a stage has no memory.
    // `outlasts[i]` is the chance that the side below, from its stage `i` on, outlasts the stages above so far.
    let mut outlasts = vec![1.0; below.len() + 1];
    for above in offsets().filter(|offset| *offset > 0.0) {
        outlasts[below.len()] = 0.0;
        for (stage, length) in below.iter().enumerate().rev() {
            let above_ends_first = length / (length + above);
            outlasts[stage] = above_ends_first * outlasts[stage] + (1.0 - above_ends_first) * outlasts[stage + 1];
        }
    }
    outlasts[0]
}
