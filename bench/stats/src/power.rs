//! How often a study would find what it looks for, by seeded simulation.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::interval::smallest;
use crate::wilcoxon::rejected_sums;
use crate::{mean_at_most, median};

/// A simulated share is then within 0.03 of the true one, 19 times in 20.
const TRIALS: usize = 1000;
/// In standard deviations. Every value of a sample is then positive.
const OVERWHELMING_SHIFT: f64 = 12.0;

/// The power of the two-sided signed-rank test on normal values, by the shift of their mean from 0.
pub struct RankPower {
    /// Standard normal samples, each in order. Every shift is tried on the same ones.
    samples: Vec<Vec<f64>>,
    rejected_sums: usize,
}

impl RankPower {
    pub fn new(values: usize, alpha: f64, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let sample = |_| {
            let mut sample = normals(&mut random, values);
            sample.sort_by(f64::total_cmp);
            sample
        };
        Self { samples: (0..TRIALS).map(sample).collect(), rejected_sums: rejected_sums(values, alpha) }
    }

    /// The chance of a significant result in the direction of `shift`, which is in standard deviations.
    pub fn at(&self, shift: f64) -> f64 {
        let is_significant = |sample: &&Vec<f64>| negative_rank_sum(sample, shift.abs()) < self.rejected_sums;
        self.samples.iter().filter(is_significant).count() as f64 / TRIALS as f64
    }

    /// The smallest shift that has `power`. There is none if the sample is too small for the level.
    pub fn detectable(&self, power: f64) -> Option<f64> {
        (self.rejected_sums > 0).then(|| smallest(0.0, OVERWHELMING_SHIFT, |shift| self.at(shift) >= power))
    }
}

/// The ranks of the negative values add up to the number of pairs, a value with itself too, whose sum is negative.
fn negative_rank_sum(sorted: &[f64], shift: f64) -> usize {
    let (mut pairs, mut end) = (0, sorted.len());
    for (start, low) in sorted.iter().enumerate() {
        while end > start && low + sorted[end - 1] + 2.0 * shift >= 0.0 {
            end -= 1;
        }
        if end <= start {
            break;
        }
        pairs += end - start;
    }
    pairs
}

/// The variance of the median of `count` standard normal values.
pub fn median_variance(count: usize, seed: u64) -> f64 {
    if count <= 2 {
        return 1.0 / count as f64;
    }
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let medians = (0..4 * TRIALS).filter_map(|_| median(normals(&mut random, count)));
    medians.map(|median| median * median).sum::<f64>() / (4 * TRIALS) as f64
}

/// A study of whether one arm is right nearly as often as another.
pub struct AccuracyStudy {
    pub questions: usize,
    pub repetitions: u32,
    /// The largest loss in the share of right answers that is accepted.
    pub margin: f64,
    pub alpha: f64,
}

impl AccuracyStudy {
    /// The chance of showing a loss within the margin, if questions are drawn from `known`: for each, the chance of a
    /// right answer in the arm and in the baseline. `known` must not be empty.
    pub fn power(&self, known: &[(f64, f64)], seed: u64) -> f64 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut difference = || {
            let (arm, baseline) = known[random.random_range(0..known.len())];
            let mut right = |chance| (0..self.repetitions).filter(|_| random.random_bool(chance)).count() as f64;
            (right(arm) - right(baseline)) / f64::from(self.repetitions)
        };
        let is_shown = |_: &usize| {
            let differences = Vec::from_iter(std::iter::repeat_with(&mut difference).take(self.questions));
            mean_at_most(&differences, -1.0, -self.margin) <= self.alpha
        };
        (0..TRIALS).filter(is_shown).count() as f64 / TRIALS as f64
    }
}

/// By Box and Muller's transform.
fn normals(random: &mut ChaCha8Rng, count: usize) -> Vec<f64> {
    let normal = |_| {
        let (radius, angle): (f64, f64) = (random.random(), random.random());
        (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f64::consts::TAU * angle).cos()
    };
    (0..count).map(normal).collect()
}
