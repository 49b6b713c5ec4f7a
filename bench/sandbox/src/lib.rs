//! Where work on a repository happens.
//!
//! A pinned `repo` becomes a `checkout` in the `cache`. Work that only reads shares it, and an arm's servers get a
//! `private_copy`. Work that edits or runs the repository's code gets a `workspace`, whose programs run under
//! `isolation`. A `launcher` starts servers in either place, and every program is a supervised `process`.

mod cache;
mod checkout;
mod copy;
mod eviction;
mod isolation;
mod launcher;
mod locked_folder;
mod private_copy;
mod process;
mod repo;
mod snapshot;
mod workspace;

pub use cache::Cache;
pub use checkout::{Checkout, CheckoutState, Checkouts, LeftOut, NO_COMMIT, NO_FILES, Origin, Tree};
pub use copy::{Access, copy_tree};
pub use eviction::{CacheEntry, CachePart, IdleCache, max_bytes};
pub use isolation::{GVG, HOME, Isolation, IsolationSettings, OUTPUT, SERVER_HOME, TREE, init, installation, locate};
pub use launcher::{Job, Launcher};
pub use private_copy::PrivateCopy;
pub use process::{Command, Daemons, GRACE, Input, Options, Process, Tail, supervisor};
pub use repo::{Pin, Repo, Size, Source};
pub use snapshot::Snapshot;
pub use workspace::{
    AgentJob, Diff, Environment, Exit, Finished, Folder, IgnoreRules, Network, Ports, Script, Workspace,
    registry_variables,
};
