//! Tools over the Model Context Protocol. No other module knows the protocol.

mod client;
mod http;
mod process;
mod result;
mod roots;
mod server;
#[cfg(test)]
mod tests;

pub use client::{Client, START_LIMIT, StartError};
pub use process::with_last_words;
pub use roots::FromRoots;
pub use server::{OWN_NAME, Toolbox, serve_stdio};
