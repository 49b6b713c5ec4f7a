//! The expected values come from scipy 1.17.1, by the call that each test names.

use gvg_stats::{Interval, Scale, clopper_pearson, mean_bounds, median_interval, signed_rank};

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected, "{found} is not {expected}");
}

/// Pairs with many ties and some zeros.
fn tied_pairs(size: u32, spread: u32) -> Vec<(f64, f64)> {
    (0..size).map(|i| (f64::from(100 + i * 37 % spread), f64::from(103 + (i * 53 + 11) % spread))).collect()
}

/// `wilcoxon(method="exact")`
#[test]
fn wilcoxon_without_ties() {
    for (size, p) in
        [(9, 0.8203125), (30, 0.28936620615422726), (120, 0.049418471205277266), (200, 0.012178229704149404)]
    {
        let difference = |i: i32| if i * 7 % 5 < 2 { i + 1 } else { -i - 1 };
        let pairs: Vec<_> = (0..size).map(|i| (f64::from(1000 + difference(i)), 1000.0)).collect();
        let test = signed_rank(&pairs, Scale::Difference);
        assert!(test.exact);
        assert_close(test.p, p);
    }
}

/// `wilcoxon(method=PermutationMethod(n_resamples=inf))`
#[test]
fn wilcoxon_with_ties_and_zeros() {
    for (size, spread, on_differences, on_log_ratios) in [
        (10, 7, 0.015625, 0.0078125),
        (14, 11, 0.0159912109375, 0.019287109375),
        (16, 13, 0.09686279296875, 0.09149169921875),
    ] {
        assert_close(signed_rank(&tied_pairs(size, spread), Scale::Difference).p, on_differences);
        assert_close(signed_rank(&tied_pairs(size, spread), Scale::LogRatio).p, on_log_ratios);
    }
}

/// `wilcoxon(method="asymptotic", correction=True)`
#[test]
fn wilcoxon_beyond_the_exact_limit() {
    for (size, spread, p) in [(700, 101, 0.03021355669254053), (5000, 997, 0.6151257995271096)] {
        let test = signed_rank(&tied_pairs(size, spread), Scale::Difference);
        assert!(!test.exact);
        assert_close(test.p, p);
    }
}

/// `beta.ppf`
#[test]
fn clopper_pearson_bounds() {
    for (successes, trials, confidence, low, high) in [
        (0, 1, 0.95, 0.0, 0.975),
        (12, 12, 0.95, 0.7353515306029488, 1.0),
        (0, 20, 0.9, 0.0, 0.13910834066826516),
        (7, 19, 0.95, 0.16288587215509964, 0.6164220766855947),
        (1, 1000, 0.99, 5.01252926077751e-6, 0.007406286938352937),
        (31_000, 50_000, 0.95, 0.6157286108251203, 0.624257453621299),
        (500_000, 1_000_000, 0.95, 0.49901951919531184, 0.5009804808046882),
    ] {
        let interval = clopper_pearson(successes, trials, confidence).unwrap();
        assert_close(interval.low, low);
        assert_close(interval.high, high);
    }
}

/// `bootstrap(statistic=median, method="percentile", n_resamples=400_000)`
#[test]
fn the_bootstrap_is_what_resampling_converges_to() {
    for (size, low, high) in [(15, 120.0, 556.0), (20, 129.0, 540.0), (64, 300.0, 544.0), (301, 424.0, 569.0)] {
        let values: Vec<f64> = (0..size).map(|i| f64::from((i * i * 31 + i * 7) % 1009)).collect();
        assert_eq!(median_interval(&values, 0.95), Some(Interval { low, high }), "{size} values");
    }
}

/// `binom.sf` for the odd size; one value fewer moves no bound by more than a rank.
#[test]
fn the_bootstrap_holds_far_out() {
    let values: Vec<f64> = (0..=20_000).map(f64::from).collect();
    assert_eq!(median_interval(&values, 0.95), Some(Interval { low: 9861.0, high: 10139.0 }));
    let even = median_interval(&values[..20_000], 0.95).unwrap();
    assert!((9860.0..=9861.0).contains(&even.low) && (10138.0..=10139.0).contains(&even.high), "{even:?}");
}

/// Quantiles of the mean under `dirichlet(ones(13)).rvs(4_000_000)`, with -1 or 1 added to the values.
#[test]
fn the_bounds_of_a_mean_are_those_of_random_weights() {
    let thirds = [-3, -1, 0, 0, 0, 0, 0, 0, 1, 1, 2, 3].map(|thirds| f64::from(thirds) / 3.0);
    let Interval { low, high } = mean_bounds(&thirds, 0.05).unwrap();
    assert!((low + 0.2453).abs() < 5e-4 && (high - 0.3798).abs() < 5e-4, "{low} to {high}");
}
