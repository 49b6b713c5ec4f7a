//! The words for what the analysis found. Every format takes them from here.

pub mod audit;
pub mod bill;
pub mod compare;
mod labels;
pub mod monthly;
pub mod not_working;
pub mod numbers;
pub mod phrases;
pub mod ranking;
pub mod stopping;
pub mod verdict;
pub mod workload;

pub use labels::Label;
