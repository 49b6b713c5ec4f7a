//! Finds a server that is not working, before its arm is paid for in full and judged by it.
//!
//! `replies` sums up what each server said in one session. This module holds that against the sessions before it. Their
//! records keep the summaries, so a study that is resumed goes on counting.

mod replies;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};

use gvg_session::{AgentKind, Server};
use gvg_study::{ArmOnRepo, Record, Run, ServerFault, ServerReplies, ServerSymptom, StoppedArms, Transcript};
use jiff::Timestamp;

/// Failures and locks are counted among so many of the latest sessions that called the server.
const RECENT: usize = 8;
const MOST_LOCKS: usize = 2;
/// For a server that has worked in none of the recent sessions, and for one that has.
const MOST_FAILURES: [usize; 2] = [3, 6];
/// The questions that must get the same text, if the server has said nothing else: any text, or that it found nothing.
const MOST_SAME: [usize; 2] = [5, 12];
/// The same after it has said other things. Then finding nothing is never a fault.
const MOST_SAME_LATER: usize = 24;
/// With fewer different calls, the same text is to be expected.
const DIFFERENT_CALLS: usize = 3;

#[derive(Default)]
pub(crate) struct ServerCheck {
    /// By server, in the order in which the sessions ended.
    sessions: BTreeMap<(ArmOnRepo, String), Vec<Session>>,
    pub stopped: StoppedArms,
}

struct Session {
    question: String,
    started: Timestamp,
    replies: ServerReplies,
}

impl ServerCheck {
    /// `earlier` are the finished runs that count.
    pub fn new(mut earlier: Vec<&Record>, stopped: StoppedArms) -> Self {
        let mut check = Self { sessions: BTreeMap::new(), stopped };
        earlier.sort_by_key(|record| record.started);
        earlier.into_iter().for_each(|record| check.remember(record));
        check
    }

    pub fn has_stopped(&self, run: &Run) -> bool {
        self.stopped.contains_key(&ArmOnRepo::of_run(run))
    }

    /// Adds to a new `record` how its `servers` replied, and any fault. Returns whether this stops its arm.
    pub fn examine(&mut self, record: &mut Record, transcript: &Transcript, servers: &[Server]) -> bool {
        let arm = ArmOnRepo::of(record);
        // A session that was under way when the fault was found shares it.
        record.server_fault = self.stopped.get(&arm).cloned();
        if record.server_fault.is_some() || record.was_stopped() || record.agent == AgentKind::Scripted {
            return false;
        }
        let summaries = servers.iter().filter_map(|it| Some((&it.name, replies::of_server(it, record, transcript)?)));
        let summaries = Vec::from_iter(summaries);
        record.servers = summaries.iter().map(|(name, summary)| (name.to_string(), summary.replies.clone())).collect();
        self.remember(record);
        record.server_fault = summaries.into_iter().find_map(|(server, summary)| {
            let (symptom, since) = diagnose(&self.sessions[&(arm.clone(), server.clone())])?;
            Some(ServerFault { server: server.clone(), symptom, reply: summary.quote, since, until: Timestamp::now() })
        });
        self.stopped.extend(record.server_fault.clone().map(|fault| (arm, fault)));
        record.server_fault.is_some()
    }

    fn remember(&mut self, record: &Record) {
        for (server, replies) in &record.servers {
            let session =
                Session { question: record.question.clone(), started: record.started, replies: replies.clone() };
            self.sessions.entry((ArmOnRepo::of(record), server.clone())).or_default().push(session);
        }
    }
}

impl Session {
    fn has_worked(&self) -> bool {
        matches!(self.replies, ServerReplies::Varied | ServerReplies::Same { is_empty: false, .. })
    }
}

/// What the last of `sessions` shows together with those before it, and since when if the server once worked.
fn diagnose(sessions: &[Session]) -> Option<(ServerSymptom, Option<Timestamp>)> {
    let (last, recent) = (&sessions.last()?.replies, sessions.len().saturating_sub(RECENT));
    let alike = Vec::from_iter((recent..sessions.len()).filter(|&at| sessions[at].replies == *last));
    let (symptom, first) = match last {
        ServerReplies::Locked if alike.len() >= MOST_LOCKS => (ServerSymptom::Locked, alike[0]),
        ServerReplies::Failed => {
            let has_worked = sessions[recent..].iter().any(Session::has_worked);
            (alike.len() >= MOST_FAILURES[usize::from(has_worked)]).then_some((ServerSymptom::Fails, alike[0]))?
        }
        ServerReplies::Same { .. } => (ServerSymptom::SameReply, start_of_same_replies(sessions)?),
        ServerReplies::Locked | ServerReplies::Varied => return None,
    };
    let since = sessions[first..].iter().map(|session| session.started).min();
    Some((symptom, since.filter(|_| sessions[..first].iter().any(Session::has_worked))))
}

/// Where the sessions begin that all got the last one's text, if they are too many.
fn start_of_same_replies(sessions: &[Session]) -> Option<usize> {
    let ServerReplies::Same { text: last, is_empty, .. } = &sessions.last()?.replies else { return None };
    let calls = sessions.iter().rev().map_while(|session| match &session.replies {
        ServerReplies::Same { text, arguments, .. } if text == last => Some((&session.question, arguments)),
        _ => None,
    });
    let first = sessions.len() - calls.clone().count();
    let (questions, calls): (HashSet<_>, HashSet<_>) = calls.unzip();
    let most = match sessions[..first].iter().any(Session::has_worked) {
        false => MOST_SAME[usize::from(*is_empty)],
        true if *is_empty => return None,
        true => MOST_SAME_LATER,
    };
    (questions.len() >= most && calls.len() >= DIFFERENT_CALLS).then_some(first)
}
