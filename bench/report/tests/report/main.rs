//! Real files in, a report out. All data here is invented.

mod analysis;
mod audit;
mod csv_files;
mod decision;
mod files;
mod plan;
mod printing;
mod published;
mod sensitivity;
mod study;
mod tables;
mod verdicts;
