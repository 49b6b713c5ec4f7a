use std::cmp::Ordering;

use gvg_stats::{Interval, Scale, holm, median, median_interval, signed_rank};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The median of every resample that can be drawn, in order.
fn all_medians(values: &[f64]) -> Vec<f64> {
    let size = values.len();
    let resample = |number: usize| (0..size).map(move |draw| values[number / size.pow(draw as u32) % size]);
    let mut medians: Vec<f64> = (0..size.pow(size as u32)).map(|number| median(resample(number)).unwrap()).collect();
    medians.sort_by(f64::total_cmp);
    medians
}

#[test]
fn the_bootstrap_interval_is_that_of_all_resamples() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for size in 2..=6 {
        for spread in [2, 5, 1000] {
            let values: Vec<f64> = (0..size).map(|_| f64::from(random.random_range(-spread..spread)) / 7.0).collect();
            let medians = all_medians(&values);
            for percent in [10, 50, 80, 90, 95, 99] {
                let in_tail = (medians.len() * (100 - percent)).div_ceil(200);
                let expected = Interval { low: medians[in_tail - 1], high: medians[medians.len() - in_tail] };
                assert_eq!(median_interval(&values, percent as f64 / 100.0), Some(expected), "{percent}% {values:?}");
            }
        }
    }
}

/// The p-value from every choice of signs, with distances compared in whole numbers.
fn p_of_all_signs(pairs: &[(u32, u32)], scale: Scale) -> f64 {
    let pairs: Vec<(u32, u32)> = pairs.iter().copied().filter(|(a, b)| a != b).collect();
    let compare = |(a, b): (u32, u32), (c, d): (u32, u32)| match scale {
        Scale::Difference => a.abs_diff(b).cmp(&c.abs_diff(d)),
        Scale::LogRatio => (a.max(b) * c.min(d)).cmp(&(c.max(d) * a.min(b))),
    };
    let count = |pair, order| pairs.iter().filter(|&&other| compare(other, pair) == order).count() as i32;
    let ranks: Vec<i32> =
        pairs.iter().map(|&pair| 2 * count(pair, Ordering::Less) + count(pair, Ordering::Equal) + 1).collect();
    let lean = |above: &dyn Fn(usize) -> bool| {
        ranks.iter().enumerate().map(|(at, rank)| if above(at) { *rank } else { -rank }).sum::<i32>().abs()
    };
    let seen = lean(&|at| pairs[at].0 > pairs[at].1);
    let choices = 1_usize << pairs.len();
    (0..choices).filter(|signs| lean(&|at| signs >> at & 1 == 1) >= seen).count() as f64 / choices as f64
}

#[test]
fn wilcoxon_counts_all_signs_with_ties_and_zeros() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for _ in 0..200 {
        let size = random.random_range(0..=11);
        let whole: Vec<(u32, u32)> =
            (0..size).map(|_| (random.random_range(1..10), random.random_range(1..13))).collect();
        let halves: Vec<(f64, f64)> =
            whole.iter().map(|&(a, b)| (f64::from(a) * 1234.5, f64::from(b) * 1234.5)).collect();
        for scale in [Scale::Difference, Scale::LogRatio] {
            assert_eq!(signed_rank(&halves, scale).p, p_of_all_signs(&whole, scale), "{scale:?} {whole:?}");
        }
    }
}

#[test]
fn holm_is_the_closed_bonferroni_test() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    for size in (0..8).cycle().take(80) {
        let family: Vec<f64> = (0..size).map(|_| f64::from(random.random_range(1..=30)) / 100.0).collect();
        let bonferroni = |subset: usize| {
            let members = (0..size).filter(|test| subset >> test & 1 == 1).map(|test| family[test]);
            (members.fold(1.0, f64::min) * f64::from(subset.count_ones())).min(1.0)
        };
        let worst_with =
            |test: usize| (0..1 << size).filter(|set| set >> test & 1 == 1).map(bonferroni).fold(0.0, f64::max);
        assert_eq!(holm(&family), (0..size).map(worst_with).collect::<Vec<_>>(), "{family:?}");
    }
}
