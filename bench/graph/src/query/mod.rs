//! Questions to a graph. Each gives typed results; wording them is the caller's job.

mod chain;
mod doubts;
mod find;
mod hierarchy;
mod overview;
mod reach;
mod run_time;
mod signature;
mod step;
mod unread;
mod uses;
mod written;

pub use chain::Chain;
pub use doubts::{Doubts, Handover, Unchecked};
pub use overview::{Overview, Part, Ranked};
pub use reach::{Direction, Reach};
pub use run_time::BuiltName;
pub use step::Step;
pub(crate) use unread::Searched;
pub use unread::Unread;
