//! Tests through the real binary. One module a command, all sharing one [`context::Context`].

mod context;
mod repo;
mod report;
