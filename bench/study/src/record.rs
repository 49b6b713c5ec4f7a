//! The record of one attempt at a run: raw facts, from which every table can be made again.

use std::collections::BTreeMap;
use std::fmt;

use gvg_base::Digest;
use gvg_sandbox::{Checkout, Origin, Pin, Repo, Size};
use gvg_session::{
    AgentKind, CliRun, Ending, Failure, FailureKind, Kind, Layout, Limit, Limits, Message, ModelCall, TaskType,
    ToolSpec, ToolUse, Usage,
};
use gvg_task::edit::PatchSummary;
use gvg_task::{Census, Grade, Grader, Observation, Provenance, Shifts, Submission, Task, ViewState};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{CacheFacts, Cell, SealRef, ServerFault, ServerReplies};

/// Derived from the plan's name, agent, model, question, arm and repetition.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RunId(pub(crate) String);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    pub run: RunId,
    /// From 1. A run is tried again after a failure, or after a change to what it saw.
    pub attempt: u32,
    /// The earlier attempt whose session this one only tested, after its own tests could not be run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_of: Option<u32>,
    pub plan: String,
    pub agent: AgentKind,
    pub model: String,
    /// See [`Model::endpoint`](crate::Model::endpoint).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub endpoint: Option<Digest>,
    pub question: String,
    /// See [`subject_of`](crate::subject_of).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Digest>,
    pub kind: Kind,
    #[serde(rename = "type")]
    pub task_type: TaskType,
    pub arm: String,
    pub repetition: u32,
    /// This arm's place among the arms of its question and repetition, from 1.
    pub position: u32,
    pub repo: RepoState,
    /// The source of that tree by language, and where the key came from. Neither was recorded by gvg 0.1.0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Census>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<Provenance>,
    /// Present if the arm saw another tree than the pinned one, which `repo` describes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub view: Option<ViewState>,
    /// What the study's files said about this run: see [`Run::setup`](crate::Run::setup).
    pub setup: Digest,
    /// The limits that `setup` covers. `None` if they cannot be recovered from an old record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limits: Option<Limits>,
    /// The built-in agent's limit for one reply. `setup` does not cover its default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_output_tokens: Option<u32>,
    /// All that the session saw: the setup, and also the tree, system prompt, tools and versions.
    pub seen: Digest,
    /// Present if the run started under a committed seal.
    pub seal: Option<SealRef>,
    #[serde(flatten)]
    pub status: Status,
    /// What a session had changed when it reached a limit. That was tested too, but the run counts as wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patch_at_limit: Option<PatchSummary>,
    pub model_calls: Vec<ModelCall>,
    /// Present if the built-in agent made those calls.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caching: Option<CacheFacts>,
    /// What the request of each model call held. Empty for an agent CLI.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<Layout>,
    pub tool_calls: Vec<ToolUse>,
    /// In an arm whose file tools have the graph behind them, how many of their results it spoke in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub labelled_results: Option<u64>,
    /// The tools that the arm's policy and retrieval brought, which are no server's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub context_tools: Vec<String>,
    #[serde(flatten)]
    pub observation: Observation,
    /// [`Self::counted_token_equiv`], for people and scripts. Reports compute it again from `model_calls`.
    pub token_equiv: u64,
    /// Copilot's premium requests, as it reported them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub premium_requests: Option<f64>,
    /// Present if an agent CLI held the session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cli: Option<CliRun>,
    pub started: Timestamp,
    pub wall_ms: u64,
    /// How long the arm's indexing commands took on this repository, before the batch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub index_ms: Option<u64>,
    /// The first few of the files that the arm's servers had changed between the batch's start and this session's end.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed_files: Vec<String>,
    /// How each server replied that a model called.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub servers: BTreeMap<String, ServerReplies>,
    /// Present if this session showed that a server is not working, or was under way then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server_fault: Option<ServerFault>,
    pub versions: Versions,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Status {
    /// The agent submitted its work. The grade uses the key at the time of the run; reports grade again.
    Ok {
        #[serde(flatten)]
        submission: Submission,
        grade: Grade,
    },
    /// A wrong answer at its full cost.
    Limit { limit: Limit },
    /// The infrastructure failed, or gvg stopped the session. The attempt is charged to the budget and left out of estimates.
    Error { error: Failure },
    /// The session did not have its arm's tools, as when a server died. It is charged and left out like a failure.
    Invalid { reason: String },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RepoState {
    pub name: String,
    pub size: Size,
    #[serde(flatten)]
    pub pin: Pin,
    pub origin: Origin,
    /// The digest of the checkout.
    pub tree: Digest,
    /// Files of the commit that a mirror did not have.
    pub missing_files: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Versions {
    /// gvg, which is also the version of its agents and file tools.
    pub gvg: String,
    /// Each MCP server, as it named itself.
    pub servers: BTreeMap<String, String>,
    /// The agent CLI, as it named itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cli: Option<String>,
}

/// The whole conversation of one attempt. It holds source code, so it lies apart from the record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    pub format: u32,
    pub run: RunId,
    pub attempt: u32,
    pub system: String,
    pub tools: Vec<ToolSpec>,
    pub messages: Vec<Message>,
    /// The tree's diff after an editing task. It need not be text, so it is a file of its own.
    #[serde(skip)]
    pub patch: Option<Vec<u8>>,
}

impl RunId {
    pub(crate) const NONE: Self = Self(String::new());

    pub(crate) fn of(plan: &str, agent: AgentKind, model: &str, question: &str, arm: &str, repetition: u32) -> Self {
        Self(Digest::of(&(plan, agent, model, question, arm, repetition)).as_str()[..16].to_owned())
    }
}

impl RepoState {
    pub fn of(repo: &Repo, checkout: &Checkout) -> Self {
        Self {
            name: repo.name.clone(),
            size: repo.size,
            pin: repo.pin.clone(),
            origin: checkout.origin,
            tree: checkout.tree.digest.clone(),
            missing_files: checkout.missing_files,
        }
    }
}

impl Status {
    /// The reason of an attempt that is invalid through no fault of its arm.
    pub const FILES_CHANGED: &str = "the repository's files in the cache were removed or changed during the session";
    /// The same for one that is set aside when it is read: see [`ServerFault::set_aside`].
    pub const SERVER_NOT_WORKING: &str = "a server of the arm was not working";

    /// Panics for a session that answered, since that has always handed something in.
    pub fn without_submission(ending: Ending) -> Self {
        match ending {
            Ending::Limit(limit) => Self::Limit { limit },
            Ending::Failed(error) => Self::Error { error },
            Ending::Invalid(reason) => Self::Invalid { reason },
            Ending::Answered(_) => unreachable!("a session that answers has handed something in"),
        }
    }
}

impl Record {
    /// Whether it ended with an answer or at a limit.
    pub fn is_finished(&self) -> bool {
        matches!(self.status, Status::Ok { .. } | Status::Limit { .. })
    }

    /// Whether it did not finish for a reason outside the session: the budget, Ctrl-C, a cleared cache, or a server
    /// that was not set up.
    pub fn was_stopped(&self) -> bool {
        match &self.status {
            Status::Error { error } => error.kind.is_stop(),
            Status::Invalid { reason } => [Status::FILES_CHANGED, Status::SERVER_NOT_WORKING].contains(&&**reason),
            Status::Ok { .. } | Status::Limit { .. } => false,
        }
    }

    /// Whether a session under the limits `now` would have gone as this one did under those of `then`.
    pub(crate) fn is_unaffected(&self, then: Limits, now: Limits) -> bool {
        let has_met = |limit| self.status == Status::Limit { limit };
        // Limits are checked before each call, so the last one may pass them.
        let before_last = self.model_calls.iter().rev().skip(1).map(|call| call.usage).sum::<Usage>();
        let limits = [
            (Limit::Turns, then.turns.into(), now.turns.into(), self.model_calls.len().saturating_sub(1) as u64),
            (Limit::Tokens, then.tokens, now.tokens, before_last.total()),
            (Limit::Time, then.seconds, now.seconds, self.wall_ms / 1000),
        ];
        limits.into_iter().all(|(limit, then, now, used)| then == now || (!has_met(limit) && now > then.min(used)))
    }

    pub fn submission(&self) -> Option<&Submission> {
        if let Status::Ok { submission, .. } = &self.status { Some(submission) } else { None }
    }

    /// How the arm's view moved the repository's lines.
    pub fn shifts(&self) -> &Shifts {
        self.view.as_ref().map_or(Shifts::NONE, |view| &view.shifts)
    }

    /// Grades the submission by the current key of `task`.
    pub fn score(&self, task: &dyn Task, grader: Grader) -> Option<Grade> {
        Some(task.score(self.submission()?, &self.observation, self.shifts(), grader))
    }

    /// Whether the session reached a limit with a patch that would have resolved `task`.
    pub fn passed_at_limit(&self, task: &dyn Task) -> bool {
        let grade = |patch| task.score(&Submission::Patch(patch), &self.observation, self.shifts(), Grader::default());
        self.patch_at_limit.clone().is_some_and(|patch| grade(patch).correct)
    }

    /// The tokens of each call, as they were billed.
    pub fn calls(&self) -> impl Iterator<Item = Usage> {
        self.model_calls.iter().map(|call| call.usage)
    }

    pub fn usage(&self) -> Usage {
        self.calls().sum()
    }

    pub fn is_in(&self, cell: &Cell, baseline: &str) -> bool {
        (&self.model, self.repo.size, self.kind) == (&cell.model, cell.size, cell.kind)
            && (self.arm == cell.arm || self.arm == baseline)
    }

    /// Why the attempt does not count. An invalid one is tried again like one whose tool broke.
    pub fn failure(&self) -> Option<Failure> {
        match &self.status {
            Status::Error { error } => Some(error.clone()),
            Status::Invalid { reason } => Some(Failure { kind: FailureKind::Tool, message: reason.clone() }),
            Status::Ok { .. } | Status::Limit { .. } => None,
        }
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
