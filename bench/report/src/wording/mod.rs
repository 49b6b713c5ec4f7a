//! The words for what the analysis found. Every format takes them from here.

pub mod audit;
pub mod bill;
pub mod caveats;
pub mod compare;
pub mod decision;
mod headline;
pub mod keys;
mod labels;
pub mod money;
pub mod monthly;
pub mod names;
pub mod not_working;
pub mod numbers;
pub mod phrases;
pub mod ranking;
pub mod stopping;
mod tone;
pub mod verdict;
pub mod why;
pub mod withheld;
pub mod workload;

pub use labels::Label;
pub(crate) use tone::Tone;
