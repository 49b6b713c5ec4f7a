//! Seeded studies with a known truth. `--nocapture` prints the figures that docs/reference/method.md gives.

use gvg_stats::{Scale, holm, mean_bounds, median, median_interval, signed_rank};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The cells of the published study.
const FAMILY: usize = 13;
const REPETITIONS: usize = 3;

struct World(ChaCha8Rng);

impl World {
    fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    fn normal(&mut self) -> f64 {
        let (radius, angle): (f64, f64) = (self.0.random(), self.0.random());
        (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f64::consts::TAU * angle).cos()
    }

    /// Each question's median cost in two arms that differ only in how far the logarithm of a run's cost scatters.
    fn costs(&mut self, questions: usize, noise: [f64; 2]) -> Vec<(f64, f64)> {
        let question = |_| {
            let typical = 30_000.0 * (0.5 * self.normal()).exp();
            let runs = |noise: f64| [(); REPETITIONS].map(|()| (typical * (noise * self.normal()).exp()).round());
            noise.map(runs).map(|costs| median(costs).unwrap()).into()
        };
        (0..questions).map(question).collect()
    }

    /// For each question, the share of right answers in the arm minus that in the baseline.
    fn differences(&mut self, questions: usize, chances: &[(f64, f64)]) -> Vec<f64> {
        let question = |_| {
            let (arm, baseline) = chances[self.0.random_range(0..chances.len())];
            let mut right = |chance| (0..REPETITIONS).filter(|_| self.0.random_bool(chance)).count() as f64;
            (right(arm) - right(baseline)) / REPETITIONS as f64
        };
        (0..questions).map(question).collect()
    }

    fn share(&mut self, trials: usize, happens: impl Fn(&mut Self) -> bool) -> f64 {
        (0..trials).filter(|_| happens(self)).count() as f64 / trials as f64
    }
}

/// Two standard errors of a simulated share of 5%.
fn slack(trials: usize) -> f64 {
    2.0 * (0.05 * 0.95 / trials as f64).sqrt()
}

fn family_wise_error(questions: usize, noise: [f64; 2], scale: Scale, trials: usize) -> f64 {
    let error = World::new(1).share(trials, |world| {
        let p_values = [(); FAMILY].map(|()| signed_rank(&world.costs(questions, noise), scale).p);
        holm(&p_values).iter().any(|p| *p <= 0.05)
    });
    println!("family-wise error, {questions} questions, noise {noise:?}, {scale:?}: {error:.4}");
    error
}

#[test]
fn with_no_effect_the_default_test_errs_in_one_family_of_twenty_at_most() {
    for noise in [[0.4, 0.4], [0.2, 1.0]] {
        for questions in [16, 32] {
            let error = family_wise_error(questions, noise, Scale::LogRatio, 2000);
            assert!((0.02..=0.05 + slack(2000)).contains(&error), "{error}");
        }
    }
}

#[test]
fn on_differences_unequal_noise_looks_like_an_effect() {
    assert!(family_wise_error(32, [0.2, 1.0], Scale::Difference, 2000) > 0.05 + slack(2000));
}

#[test]
fn the_ratios_interval_covers_a_little_less_than_it_says() {
    for (questions, least) in [(8, 0.92), (16, 0.92), (64, 0.93)] {
        let coverage = World::new(2).share(4000, |world| {
            let ratios = Vec::from_iter(world.costs(questions, [0.2, 1.0]).iter().map(|(arm, base)| arm / base));
            median_interval(&ratios, 0.95).is_some_and(|interval| (interval.low..=interval.high).contains(&1.0))
        });
        println!("coverage of the ratio's 95% interval, {questions} questions: {coverage:.4}");
        assert!((least..0.97).contains(&coverage), "{coverage}");
    }
}

#[test]
fn the_accuracy_bound_holds_when_the_arm_fails_whole_questions() {
    // The arm always fails one question in five, and on another both arms guess.
    let chances = [(0.0, 1.0), (0.5, 0.5), (1.0, 1.0), (1.0, 1.0), (1.0, 1.0)];
    for questions in [8, 16, 64] {
        let coverage = World::new(3)
            .share(1000, |world| mean_bounds(&world.differences(questions, &chances), 0.05).unwrap().low <= -0.2);
        println!("coverage of the lower 95% bound on accuracy, {questions} questions: {coverage:.4}");
        assert!(coverage >= 0.95, "{coverage}");
    }
}
