//! The agents, through real HTTP on loopback and real tools.

mod conversation;
mod failures;
mod scripted;
mod server;
mod usage;
mod wire;
