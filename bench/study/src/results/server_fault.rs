//! A server that is not working: the evidence in each record, and what a finding means for the runs around it.

use std::collections::BTreeMap;

use gvg_base::Digest;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Record, RunId, Status};

/// How one server answered the calls of one session, apart from those that the agent got wrong.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "replies", rename_all = "snake_case")]
pub enum ServerReplies {
    /// Most of the calls failed.
    Failed,
    Locked,
    /// They had these few texts, apart from the arguments that they repeat, and from counts and times.
    Few {
        texts: Vec<Digest>,
        arguments: Digest,
        /// Each text says that nothing was found.
        is_empty: bool,
    },
    Varied,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServerFault {
    pub server: String,
    pub symptom: ServerSymptom,
    /// The start of one of its replies.
    pub reply: String,
    /// When the first run began that it spoilt. `None` if the server never worked.
    pub since: Option<Timestamp>,
    /// When it was found.
    pub until: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ServerSymptom {
    Fails,
    Locked,
    SameReply,
}

/// The runs that share their servers' state. A fault stops no others.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ArmOnRepo {
    pub model: String,
    pub arm: String,
    pub repo: String,
}

/// The arms that were stopped, and whose runs nobody has begun to make again.
pub type StoppedArms = BTreeMap<ArmOnRepo, ServerFault>;

impl ArmOnRepo {
    pub fn of(record: &Record) -> Self {
        Self { model: record.model.clone(), arm: record.arm.clone(), repo: record.repo.name.clone() }
    }

    pub fn of_run(run: &crate::Run) -> Self {
        Self { model: run.model.name.clone(), arm: run.arm.name.clone(), repo: run.task.repo().name.clone() }
    }
}

impl ServerFault {
    fn spoils(&self, record: &Record) -> bool {
        self.since.is_none_or(|since| since <= record.started) && record.started <= self.until
    }

    /// Makes each of `records` invalid that a fault has spoilt, so that it is in no figure and can be made again.
    pub fn set_aside<'a>(records: impl IntoIterator<Item = &'a mut Record>) {
        let mut records = Vec::from_iter(records);
        let found = records.iter().filter_map(|record| Some((ArmOnRepo::of(record), record.server_fault.clone()?)));
        for (arm, fault) in Vec::from_iter(found) {
            let is_spoilt = |it: &Record| it.server_fault.is_some() || fault.spoils(it);
            for record in records.iter_mut().filter(|record| ArmOnRepo::of(record) == arm && is_spoilt(record)) {
                record.status = Status::Invalid { reason: Status::SERVER_NOT_WORKING.to_owned() };
            }
        }
    }

    pub fn stopped_arms<'a>(records: impl Iterator<Item = &'a Record> + Clone) -> StoppedArms {
        let mut found =
            Vec::from_iter(records.clone().filter_map(|it| Some((ArmOnRepo::of(it), it.server_fault.clone()?))));
        found.sort_by_key(|(_, fault)| fault.until);
        let mut stopped = StoppedArms::from_iter(found);
        stopped.retain(|arm, fault| {
            let own = || records.clone().filter(|record| ArmOnRepo::of(record) == *arm);
            let spoilt: Vec<&RunId> = own().filter(|it| fault.spoils(it)).map(|record| &record.run).collect();
            !own().any(|it| it.started > fault.until && it.server_fault.is_none() && spoilt.contains(&&it.run))
        });
        stopped
    }
}
