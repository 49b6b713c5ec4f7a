//! Tests through the real binary. One module a command, all sharing one [`context::Context`].

mod agent_clis;
mod apis;
mod arms;
mod bad_input;
mod budgets;
mod cache;
mod caching;
mod checkouts;
mod compare;
mod completeness;
mod context;
mod counting_model;
mod declared;
mod diagnosis;
mod disturbances;
mod docs;
mod editing;
#[cfg(target_os = "linux")]
mod family;
#[cfg(target_os = "linux")]
mod fetches;
mod first_round;
mod forecast;
mod fuzz;
mod generate;
mod git_programs;
mod graph;
mod init;
mod interruptions;
mod key_origins;
mod keys;
mod languages;
mod large_input;
mod meter;
mod model_server;
mod models;
mod oracles;
mod other_languages;
mod policies;
mod provider;
mod ranking;
mod repo;
mod report;
mod reuse;
mod run;
mod run_model;
#[cfg(target_os = "linux")]
mod sandboxed;
mod score;
#[path = "../../../agent/tests/sdk/mod.rs"]
mod sdk;
mod seals;
mod sequential;
mod shards;
mod snapshots;
mod spending;
mod start_folder;
mod status;
mod stored;
mod studies;
mod tampering;
#[cfg(target_os = "linux")]
mod tasks;
mod terminal;
mod try_command;
mod usage;
mod verdicts;
mod verify;
