//! One attempt as it is to be read: what it cost at each call, what was done, and its answer beside the key.

use gvg_analysis::{Cause, GradedAnswer, group_by};
use gvg_base::escape;
use gvg_session::{Message, ToolResult};
use gvg_study::{Record, Status, Transcript};
use gvg_task::{Submission, Task};
use serde::Serialize;

use super::table::Table;
use crate::wording::numbers::{counted, seconds, shortened, whole};
use crate::wording::{Label, Tone};

/// A patch that does not build may fail hundreds of tests.
const MOST_FAULTS: usize = 20;

#[derive(Serialize)]
pub(crate) struct SessionView {
    pub run: String,
    pub arm: String,
    /// "correct", or how it went wrong.
    pub result: String,
    pub tone: Tone,
    pub cost: String,
    pub summary: String,
    pub calls: Vec<Call>,
    /// Empty without a transcript.
    pub steps: Vec<Step>,
    pub answer: Option<String>,
    /// Empty without the plan.
    pub key: Vec<String>,
    pub faults: Vec<String>,
    /// For an editing task: its tests, and the functions that the real fix changed.
    findings: Vec<Step>,
}

#[derive(Serialize)]
pub(crate) struct Call {
    pub number: usize,
    pub prompt: String,
    pub cached: String,
    pub output: String,
    pub tools: String,
}

/// A piece of the conversation.
#[derive(Serialize)]
pub(crate) struct Step {
    pub label: String,
    pub text: String,
}

impl SessionView {
    pub fn of(record: &Record, task: Option<&dyn Task>, graded: Option<&GradedAnswer>) -> Self {
        let (grade, cause) = (graded.map(|it| &it.grade), graded.and_then(|it| it.cause));
        let (result, answer) = match &record.status {
            Status::Ok { submission, .. } => (grade_label(cause), Some(submission.to_string())),
            Status::Limit { limit } => (
                format!("wrong: reached the limit on {limit}"),
                record.patch_at_limit.clone().map(|patch| Submission::Patch(patch).to_string()),
            ),
            Status::Error { error } if error.kind.is_stop() => (format!("unfinished: {}", error.message), None),
            Status::Error { error } => (format!("failed: {}", error.message), None),
            Status::Invalid { reason } => (format!("invalid: {reason}"), None),
        };
        let tools = group_by(&record.tool_calls, |call| &call.tool);
        let tools = tools.iter().map(|(tool, calls)| format!("{tool} ×{}", calls.len()));
        let effort = [counted(record.model_calls.len(), "model call"), format!("{} s", seconds(record.wall_ms as f64))];
        Self {
            run: record.run.to_string(),
            arm: record.arm.clone(),
            result,
            tone: if grade.is_some_and(|grade| grade.correct) { Tone::Good } else { Tone::Bad },
            cost: whole(record.counted_token_equiv() as f64),
            summary: Vec::from_iter(effort.into_iter().chain(tools)).join(", "),
            calls: calls(record),
            steps: Vec::new(),
            answer,
            key: task.map(|task| task.demands(record.shifts())).unwrap_or_default(),
            faults: shortened(grade.iter().flat_map(|grade| &grade.faults), MOST_FAULTS),
            findings: super::patch::findings(record, task),
        }
    }

    /// Adds the conversation after the prompt, with each piece cut to `most` characters.
    pub fn add_transcript(&mut self, transcript: &Transcript, most: usize) {
        let mut step = |label: String, text: &str| self.steps.push(Step { label, text: clipped(text, most) });
        let (mut turn, mut asked) = (0, &[][..]);
        for message in transcript.messages.iter().skip(1) {
            match message {
                Message::User { text } => step("user".to_owned(), text),
                Message::Assistant(reply) => {
                    (turn, asked) = (turn + 1, &reply.calls);
                    if !reply.text.trim().is_empty() {
                        step(format!("reply {turn}"), &reply.text);
                    }
                    for call in &reply.calls {
                        step(format!("reply {turn} calls {}", call.name), &call.arguments);
                    }
                }
                Message::Tools { results } => {
                    for ToolResult { call_id, text, is_error } in results {
                        let tool = asked.iter().find(|call| call.id == *call_id).map_or("a tool", |call| &call.name);
                        step(format!("{tool} {}", if *is_error { "refuses" } else { "returns" }), text);
                    }
                }
            }
        }
        transcript.patch.iter().for_each(|patch| step("patch".to_owned(), &String::from_utf8_lossy(patch)));
    }

    /// For a terminal. Quoted text is indented, so that it cannot pass for a heading.
    pub fn text(&self, opening: &[Step]) -> String {
        let piece = |label: &str, text: &str| {
            let quoted = String::from_iter(escape::block(text).lines().map(|line| format!("\n    {line}")));
            format!("{}{quoted}", escape::plain(label))
        };
        let mut pieces = Vec::from_iter(opening.iter().chain(&self.steps).map(|step| piece(&step.label, &step.text)));
        let table = Table::of(&self.calls)
            .number("call", |call| call.number)
            .number("prompt", |call| &call.prompt)
            .number("cached", |call| &call.cached)
            .number("output", |call| &call.output)
            .text("tools", |call| &call.tools);
        pieces.push(piece(&format!("tokens: {} tokenEquiv; {}", self.cost, self.summary), &table.lines().join("\n")));
        pieces.extend(self.answer.as_ref().map(|answer| piece("answer", answer)));
        pieces.extend((!self.key.is_empty()).then(|| piece("key", &self.key.join("\n"))));
        pieces.extend(self.findings.iter().map(|step| piece(&step.label, &step.text)));
        pieces.push(piece(&self.result, &self.faults.join("\n")));
        pieces.join("\n\n") + "\n"
    }
}

fn grade_label(cause: Option<Cause>) -> String {
    match cause {
        None => "correct".to_owned(),
        Some(Cause::Unknown) => "wrong".to_owned(),
        Some(cause) => format!("wrong: {}", cause.label()),
    }
}

fn calls(record: &Record) -> Vec<Call> {
    // A CLI's side calls are among its model calls but not among its turns, so the two cannot be matched.
    let by_turn = group_by(record.tool_calls.iter().filter(|_| record.cli.is_none()), |call| call.turn as usize);
    let call = |(call, number): (&gvg_session::ModelCall, usize)| Call {
        number,
        prompt: whole(call.usage.prompt() as f64),
        cached: whole(call.usage.cache_read as f64),
        output: whole(call.usage.output as f64),
        tools: Vec::from_iter(by_turn.get(&number).into_iter().flatten().map(|it| it.tool.as_str())).join(", "),
    };
    record.model_calls.iter().zip(1..).map(call).collect()
}

pub(super) fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{} … and {}", &text[..end], counted(text[end..].chars().count(), "more character")),
        None => text.to_owned(),
    }
}
