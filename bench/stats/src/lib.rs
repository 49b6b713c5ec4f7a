//! Statistics as pure functions over numbers. Nothing here draws a random number, so no result hangs on a seed.
//!
//! Values must be finite, and a confidence lies strictly between 0 and 1.

mod bootstrap;
mod holm;
mod interval;
mod proportion;
mod summary;
mod wilcoxon;

pub use bootstrap::{best_median_coverage, median_interval};
pub use holm::holm;
pub use interval::Interval;
pub use proportion::clopper_pearson;
pub use summary::{mean, median};
pub use wilcoxon::{EXACT_PAIRS, Scale, SignedRank, signed_rank, smallest_p};
