//! Tools over the Model Context Protocol, on standard input and output. No other module knows the protocol.

mod client;
mod server;
#[cfg(test)]
mod tests;

pub use client::{Client, StartError};
pub use server::serve_stdio;
