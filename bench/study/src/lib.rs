//! A study's stored files.
//!
//! `study` is the folder. `lock` and `overrides` pin its repositories, a `plan` says what to run, and a `seal` freezes
//! that. `results` stores each `record`, with one writer for each `shard`. `format` migrates old files, and `verify`
//! checks the results against the seal. `caching` says how calls below a provider's minimum for caching are counted.

mod caching;
mod format;
mod lock;
mod overrides;
mod plan;
mod record;
mod results;
mod seal;
mod shard;
mod study;
mod verify;

pub use caching::{CacheFacts, Caching};
pub use format::RESULTS_FORMAT;
pub use lock::Lock;
pub use overrides::Overrides;
pub use plan::{ALLOWANCE_PER_EDIT, ALLOWANCE_PER_RUN, ContextConfig, Delivery, EmbeddingModel, Rates, Retrieval};
pub use plan::{Address, ConfigServer, EnvFile, Layer, McpConfig, McpServer, Recipe, Template, View};
pub use plan::{
    Analysis, Arm, Budget, CacheMode, Cell, Cli, Connection, Decision, Direction, Exclusion, Hypothesis, Measure,
    Metric, Model, Plan, Provider, ProviderEndpoint, Run, Test, ToolName,
};
pub use plan::{Design, Mix, PREDEFINED_ARMS};
pub use record::{Record, RepoState, RunId, Status, Transcript, Versions};
pub use results::{ArmOnRepo, ServerFault, ServerReplies, ServerSymptom, StoppedArms};
pub use results::{AttemptState, Attempts, Charges, Event, Journal, Paid, Payment, PlannedRun};
pub use results::{Recorded, Recorder, Results, StoredRecord, UnscoredSession};
pub use seal::{
    EarlierRuns, ExploratoryReason, Seal, SealChange, SealContent, SealEntry, SealRef, SealSection, SealStatus,
    SealVersion, SealedPrompt, subject_of,
};
pub use shard::Shard;
pub use study::Study;
pub use verify::{FindingKind, Verification, VerifyFinding};
