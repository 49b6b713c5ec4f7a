//! Real files in, a report out. All data here is invented.

mod analysis;
mod audit;
mod files;
mod flat;
mod original;
mod plan;
mod printing;
mod sensitivity;
mod study;
mod tables;
mod verdicts;
