//! The exact interval of a share.

use statrs::function::beta::beta_reg;

use crate::interval::{Interval, smallest, tail};

/// The Clopper-Pearson interval of `successes` in `trials`. There is none without trials, or with more successes.
pub fn clopper_pearson(successes: usize, trials: usize, confidence: f64) -> Option<Interval> {
    let failures = trials.checked_sub(successes).filter(|_| trials > 0)?;
    let low = |count| smallest(0.0, 1.0, |share| at_least(count, trials, share) >= tail(confidence));
    Some(Interval { low: low(successes), high: 1.0 - low(failures) })
}

/// The chance of `count` or more successes in `trials`, each with the chance `share`.
pub(crate) fn at_least(count: usize, trials: usize, share: f64) -> f64 {
    if count == 0 { 1.0 } else { beta_reg(count as f64, (trials - count + 1) as f64, share) }
}
