//! The standard normal distribution.

use std::f64::consts::SQRT_2;

use statrs::function::erf::{erfc, erfc_inv};

/// The chance of a value under `z`.
pub(crate) fn below(z: f64) -> f64 {
    erfc(-z / SQRT_2) / 2.0
}

/// The value that is exceeded with this chance.
pub(crate) fn exceeded(chance: f64) -> f64 {
    SQRT_2 * erfc_inv(2.0 * chance)
}
