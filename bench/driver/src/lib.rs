//! Runs a plan.
//!
//! `arms` prepares each arm on each repository, and `preflight` starts it once to see what its sessions will be shown.
//! `schedule` orders the runs, a `batch` selects those still to make, which in a sequential design are one step's,
//! and `repeats` finds any that were finished before.
//! The `runner` makes them within the `budget`, and goes on only if the `first_round` and the `cache_check`
//! find nothing wrong. The `server_check` stops a single arm.
//! Each `attempt` runs one of the `agents`, passes the outcome through `redaction`, and returns a
//! record. `editing` holds what an editing task adds to that.

mod agents;
mod arms;
mod attempt;
mod batch;
mod budget;
mod cache_check;
mod editing;
mod first_round;
mod preflight;
mod redaction;
mod repeats;
mod runner;
mod schedule;
mod server_check;
#[cfg(test)]
mod tests;

pub use agents::{Agents, CliTools, InstalledCli};
pub use arms::PreparedArms;
pub use batch::Batch;
pub use budget::Spend;
pub use first_round::ArmFailure;
pub use preflight::Preflight;
pub use redaction::Redactor;
pub use repeats::{RepeatCause, Repeats};
pub use runner::{BatchRunner, Halt, Observer, Summary};
