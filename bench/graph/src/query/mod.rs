//! Questions to a graph. Each gives typed results; wording them is the caller's job.

mod chain;
mod find;
mod overview;
mod reach;
mod uses;

pub use chain::Chain;
pub use overview::{Overview, Part, Ranked};
pub use reach::{Direction, Reach, Step};
