//! Tests through the real binary. One module a command, all sharing one [`context::Context`].

mod bad_input;
mod context;
mod graph;
mod init;
mod provider;
mod repo;
mod report;
mod run;
mod run_model;
mod score;
mod studies;
