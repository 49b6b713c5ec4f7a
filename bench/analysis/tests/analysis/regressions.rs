//! How often `gvg compare` finds a regression, where there is none and where there is one.

use gvg_analysis::{DiffFinding, Difference, Observation, Observations, Outcome, Tolerance};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::truth::{KINDS, log_normal, studies};

/// Two studies of two arms. A question's cost is log-normal with a deviation of 0.6, and its runs' with 0.4 around that.
#[derive(Clone, Copy, Debug)]
struct Rerun {
    questions: usize,
    repetitions: usize,
    /// The chance that a run costs 13 times its usual.
    runaway: f64,
    /// These two happen to one arm only.
    bill_ratio: f64,
    accuracy_loss: f64,
}

const UNCHANGED: Rerun = Rerun { questions: 32, repetitions: 1, runaway: 0.0, bill_ratio: 1.0, accuracy_loss: 0.0 };
const TOLERANCE: Tolerance = Tolerance { bill_rise: 0.1, accuracy_loss: 0.05 };

impl Rerun {
    fn arm(self, random: &mut ChaCha8Rng) -> Difference {
        let question = |at: usize| {
            let (cost, ease) = (log_normal(random, 0.6), if random.random_bool(0.25) { 0.5 } else { 0.95 });
            let mut side = |ratio: f64, loss: f64| {
                let (mut sum, runs) = (Outcome::default(), self.repetitions);
                for _ in 0..runs {
                    let runaway = if random.random_bool(self.runaway) { 13.0 } else { 1.0 };
                    sum.bill += ratio * cost * runaway * log_normal(random, 0.4);
                    sum.accuracy += f64::from(random.random_bool(ease - loss));
                }
                Outcome { bill: sum.bill / runs as f64, accuracy: sum.accuracy / runs as f64, at_limit: 0.0 }
            };
            let baseline = side(1.0, 0.0);
            let arm = side(self.bill_ratio, self.accuracy_loss);
            Observation { kind: KINDS[at % 2], repo: "shop".into(), arm, baseline, used_server: None }
        };
        Difference::of(&Observations { questions: (0..self.questions).map(question).collect(), ..Default::default() })
            .unwrap()
    }

    fn rate(self, finding: DiffFinding) -> f64 {
        let finds = |seed: &u64| {
            let random = &mut ChaCha8Rng::seed_from_u64(*seed);
            let mut arms = [self.arm(random), Self { bill_ratio: 1.0, accuracy_loss: 0.0, ..self }.arm(random)];
            Difference::judge(arms.iter_mut().collect(), TOLERANCE);
            arms.iter().map(|arm| arm.finding).min() == Some(finding)
        };
        let rate = (0..studies()).into_par_iter().filter(finds).count() as f64 / studies() as f64;
        println!("{self:?}: {finding:?} {:.1}%", 100.0 * rate);
        rate
    }
}

#[test]
fn an_unchanged_study_rarely_fails() {
    let most = 0.05 + 2.0 * (0.05 * 0.95 / studies() as f64).sqrt();
    for rerun in [UNCHANGED, Rerun { runaway: 0.05, ..UNCHANGED }, Rerun { repetitions: 3, ..UNCHANGED }] {
        assert!(rerun.rate(DiffFinding::Regression) <= most);
    }
}

#[test]
fn a_large_regression_is_found_and_too_few_questions_never_pass() {
    assert!(Rerun { bill_ratio: 1.5, ..UNCHANGED }.rate(DiffFinding::Regression) > 0.85);
    assert!(Rerun { accuracy_loss: 0.4, ..UNCHANGED }.rate(DiffFinding::Regression) > 0.75);
    assert_eq!(Rerun { questions: 6, ..UNCHANGED }.rate(DiffFinding::TooFew), 1.0);
}

#[test]
#[ignore = "takes a while"]
fn in_larger_studies_too() {
    let (most, large) = (0.05 + 2.0 * (0.05 * 0.95 / studies() as f64).sqrt(), Rerun { questions: 128, ..UNCHANGED });
    for rerun in [large, Rerun { runaway: 0.05, ..large }, Rerun { repetitions: 3, runaway: 0.05, ..large }] {
        assert!(rerun.rate(DiffFinding::Regression) <= most);
    }
    assert!(Rerun { bill_ratio: 1.25, ..large }.rate(DiffFinding::Regression) > 0.85);
    assert!(Rerun { accuracy_loss: 0.15, ..large }.rate(DiffFinding::Regression) > 0.6);
}
