//! Collects the policy's tool calls into turns, and hands back their results. The policy has no other input.
//!
//! Calls that are awaited together go out in one turn. Searches of one turn that differ only in names or files become
//! one search, and nothing is asked twice. So the policy can think of one thing at a time, and still work in batches.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::{Mutex, MutexGuard, PoisonError};

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::Shared;
use gvg_agent::ArmSpec;
use gvg_session::{ToolCall, ToolResult};
use serde_json::Value;

use super::grep::{Grep, Within};
use super::source::{Language, re};

pub(super) struct ToolQueue {
    tools: Vec<String>,
    /// Whether the tools' descriptions promise labels.
    pub has_labels: bool,
    /// The language that the system prompt names, if it names just one that the script reads.
    pub language: Option<Language>,
    /// The first that it names.
    pub commonest: Option<Language>,
    calls: Mutex<Calls>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum ToolRequest {
    Grep(Grep),
    /// A tool and its arguments, of which the null ones are left out.
    Other(&'static str, Value),
}

/// The call as it was made in the end, and its result.
type Done = (ToolRequest, String);
type Answer = Shared<oneshot::Receiver<Done>>;

/// What the policy has used of earlier results since its last reply.
#[derive(Default)]
pub(super) struct UsedFacts {
    /// A path, with a first and a last line.
    pub lines: BTreeSet<(String, u32, u32)>,
    pub results: BTreeSet<String>,
    /// The names and paths in its calls.
    pub names: BTreeSet<String>,
}

#[derive(Default)]
struct Calls {
    used: UsedFacts,
    opening: String,
    asked: Vec<(ToolRequest, Answer)>,
    /// This turn's calls.
    pending: Vec<(ToolRequest, Answer, oneshot::Sender<Done>)>,
}

impl ToolQueue {
    pub fn new(arm: &ArmSpec) -> Self {
        let has_labels =
            arm.tools.iter().any(|tool| tool.spec().name == "grep" && tool.spec().description.contains('«'));
        let named = re!(r"The code is mainly (.+)\.").captures(&arm.opening).map(|found| found.extract::<1>().1[0]);
        let is_named =
            |language: &Language| named.unwrap_or_default().split(", ").any(|it| language.titles.contains(&it));
        let languages = Vec::from_iter(Language::all().filter(is_named));
        let language = if let [only] = languages[..] { Some(only) } else { None };
        let first = named.and_then(|named| named.split(", ").next()).unwrap_or_default();
        let commonest = Language::all().find(|language| language.titles.contains(&first));
        Self { tools: arm.tool_names().collect(), has_labels, language, commonest, calls: Mutex::default() }
    }

    pub fn offers(&self, tool: &str) -> bool {
        self.tools.iter().any(|name| name == tool)
    }

    /// Nothing if the tool refused or is not on offer.
    pub async fn ask(&self, ask: ToolRequest) -> Option<Done> {
        if !self.offers(ask.tool()) {
            return None;
        }
        let answer = self.calls().answer_to(ask);
        answer.await.ok()
    }

    /// How many things have been asked so far.
    pub fn asked(&self) -> usize {
        self.calls().asked.len()
    }

    pub fn has_asked(&self, grep: &Grep) -> bool {
        self.calls().asked.iter().any(|(earlier, _)| matches!(earlier, ToolRequest::Grep(earlier) if earlier == grep))
    }

    pub fn has_pending(&self) -> bool {
        !self.calls().pending.is_empty()
    }

    /// This turn's calls, which have no ids yet.
    pub fn send(&self) -> Vec<ToolCall> {
        let Calls { pending, used, .. } = &mut *self.calls();
        let calls = pending.iter().map(|(ask, ..)| {
            used.names.extend(ask.names());
            ToolCall { id: String::new(), name: ask.tool().into(), arguments: ask.arguments().to_string() }
        });
        calls.collect()
    }

    pub fn consult(&self, path: &str, lines: &RangeInclusive<u32>) {
        self.calls().used.lines.insert((path.into(), *lines.start(), *lines.end()));
    }

    pub fn take_used(&self) -> UsedFacts {
        std::mem::take(&mut self.calls().used)
    }

    /// The first message, which may bring retrieved code.
    pub fn opening(&self) -> String {
        self.calls().opening.clone()
    }

    pub fn open(&self, message: &str) {
        message.clone_into(&mut self.calls().opening);
    }

    pub fn deliver(&self, results: &[ToolResult]) {
        // Dropping a sender tells its callers of an error.
        for ((ask, _, sender), result) in
            self.calls().pending.drain(..).zip(results).filter(|(_, result)| !result.is_error)
        {
            let _ = sender.send((ask, result.text.clone()));
        }
    }

    fn calls(&self) -> MutexGuard<'_, Calls> {
        self.calls.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Calls {
    fn answer_to(&mut self, ask: ToolRequest) -> Answer {
        if let Some((_, answer)) = self.asked.iter().find(|(earlier, _)| *earlier == ask) {
            self.used.results.extend(answer.peek().and_then(|done| Some(done.as_ref().ok()?.1.clone())));
            return answer.clone();
        }
        let joined = self.pending.iter_mut().find_map(|(other, answer, _)| match (other, &ask) {
            (ToolRequest::Grep(other), ToolRequest::Grep(grep)) => other.absorb(grep).then(|| answer.clone()),
            _ => None,
        });
        let answer = joined.unwrap_or_else(|| {
            let (sender, receiver) = oneshot::channel();
            let answer = receiver.shared();
            self.pending.push((ask.clone(), answer.clone(), sender));
            answer
        });
        self.asked.push((ask, answer.clone()));
        answer
    }
}

impl ToolRequest {
    fn tool(&self) -> &'static str {
        match self {
            Self::Grep(_) => "grep",
            Self::Other(tool, _) => tool,
        }
    }

    fn names(&self) -> Vec<String> {
        match self {
            Self::Grep(Grep { names, within, .. }) => {
                let paths = if let Within::Files(paths) = within { Vec::from_iter(paths) } else { Vec::new() };
                names.iter().filter(|name| re!(r"^\w+$").is_match(name)).chain(paths).cloned().collect()
            }
            Self::Other(_, arguments) => {
                let named = ["path", "symbol", "from"].into_iter().filter_map(|name| arguments[name].as_str());
                named.flat_map(|name| name.split(':')).map(String::from).collect()
            }
        }
    }

    fn arguments(&self) -> Value {
        let mut arguments = match self {
            Self::Grep(grep) => grep.arguments(),
            Self::Other(_, arguments) => arguments.clone(),
        };
        arguments.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        arguments
    }
}
