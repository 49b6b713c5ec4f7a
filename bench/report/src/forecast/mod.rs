//! What a plan can show, before anything is spent.

mod reach;

pub use reach::Reach;
