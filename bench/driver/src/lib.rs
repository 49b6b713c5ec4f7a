//! Runs a plan: `schedule` orders its runs, `batch` makes those that are still missing within the
//! `budget`, and each `attempt` gives an agent its arm's `equipment` and ends as a record.

mod agents;
mod attempt;
mod batch;
mod budget;
mod equipment;
mod schedule;

pub use agents::Agents;
pub use batch::{Batch, Halt, Summary};
pub use equipment::Workshop;
