//! What any crate may need: the error type, reading and writing files, git, and text for people.

mod atomic;
pub mod digest;
pub mod document;
pub mod escape;
pub mod git;
pub mod parallel;
mod pattern;
mod plural;
mod problem;
pub mod sheet;
mod suggest;
pub mod text;

pub use atomic::{WriteMode, write_atomic, write_atomic_with};
pub use digest::Digest;
pub use plural::count;
pub use problem::{OrProblem, Place, Problem, Result};
pub use suggest::{closest, mistyped};

/// The format of locks, questions, plans, seals, transcripts and the JSON that commands print.
pub const FORMAT: u32 = 1;
