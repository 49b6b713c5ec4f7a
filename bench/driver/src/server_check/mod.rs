//! Finds a server that is not working, before its arm is paid for in full and judged by it.
//!
//! `replies` sums up what each server said in one session. This module holds that against the sessions before it. Their
//! records keep the summaries, so a study that is resumed goes on counting.

mod replies;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap, HashSet};

use gvg_base::Digest;
use gvg_session::{AgentKind, Server};
use gvg_study::{ArmOnRepo, Record, Run, ServerFault, ServerReplies, ServerSymptom, StoppedArms, Transcript};
use jiff::Timestamp;

/// Failures and locks are counted among so many of the latest sessions that called the server.
const RECENT: usize = 8;
const MOST_LOCKS: usize = 2;
/// For a server that has worked in none of the recent sessions, and for one that has.
const MOST_FAILURES: [usize; 2] = [3, 6];
/// The questions that must get only stock replies, if the server has said nothing else: any text, or that it found nothing.
const MOST_SAME: [usize; 2] = [5, 12];
/// The same after it has said other things. Then finding nothing is never a fault.
const MOST_SAME_LATER: usize = 24;
/// A text is a stock reply once so many different questions and calls have got it.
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
        matches!(self.replies, ServerReplies::Varied | ServerReplies::Few { is_empty: false, .. })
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
        ServerReplies::Few { .. } => (ServerSymptom::SameReply, start_of_stock_replies(sessions)?),
        ServerReplies::Locked | ServerReplies::Varied => return None,
    };
    let since = sessions[first..].iter().map(|session| session.started).min();
    Some((symptom, since.filter(|_| sessions[..first].iter().any(Session::has_worked))))
}

/// Where the sessions begin that got only stock replies, if they are too many.
fn start_of_stock_replies(sessions: &[Session]) -> Option<usize> {
    let mut askers = HashMap::<_, [HashSet<&str>; 2]>::new();
    for session in sessions {
        let ServerReplies::Few { texts, arguments, .. } = &session.replies else { continue };
        for text in texts {
            let [questions, calls] = askers.entry(text).or_default();
            questions.insert(&session.question);
            calls.insert(arguments.as_str());
        }
    }
    let is_stock = |text: &Digest| askers[text].iter().all(|different| different.len() >= DIFFERENT_CALLS);
    let latest = Vec::from_iter(sessions.iter().rev().map_while(|session| match &session.replies {
        ServerReplies::Few { texts, is_empty, .. } if *is_empty || texts.iter().all(is_stock) => {
            Some((&session.question, *is_empty))
        }
        _ => None,
    }));
    let (first, is_empty) = (sessions.len() - latest.len(), latest.iter().any(|(_, is_empty)| *is_empty));
    let most = match sessions[..first].iter().any(Session::has_worked) {
        false => MOST_SAME[usize::from(is_empty)],
        true if is_empty => return None,
        true => MOST_SAME_LATER,
    };
    let questions = HashSet::<_>::from_iter(latest.iter().map(|(question, _)| question));
    (questions.len() >= most && askers.keys().any(|text| is_stock(text))).then_some(first)
}
