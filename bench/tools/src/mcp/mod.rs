//! Tools over the Model Context Protocol. No other module knows the protocol.

mod client;
mod http;
mod process;
mod server;
#[cfg(test)]
mod tests;

pub use client::{Client, StartError};
pub use server::serve_stdio;
