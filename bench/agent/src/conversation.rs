//! The loop: ask the model, run the tools it calls, and repeat until it answers or meets a limit.

use std::collections::HashSet;
use std::ops::ControlFlow;

use gvg_session::{Ending, Limit, Limits, Message, ModelCall, Outcome, ToolCall, ToolSpec, ToolUse, Usage};
use tokio::time::Instant;

use crate::retry::{Clock, Retries};
use crate::toolbox::Toolbox;
use crate::{Model, Request, Stop, Task, nonce};

pub(crate) async fn converse(model: &dyn Model, retries: Retries, task: Task) -> Outcome {
    let Task { mut system, prompt, tools, limits, nonce, on_usage, topic: _, site: _ } = task;
    let mut specs: Vec<ToolSpec> = tools.iter().map(|tool| tool.spec().clone()).collect();
    if let Some(nonce) = nonce {
        nonce::lead(&nonce, &mut system, &mut specs);
    }
    let mut session = Session {
        model,
        retries,
        limits,
        on_usage: &*on_usage,
        clock: Clock::start(limits.seconds),
        system,
        specs,
        toolbox: Toolbox::new(tools),
        call_ids: HashSet::new(),
        messages: vec![Message::User { text: prompt }],
        model_calls: Vec::new(),
        tool_calls: Vec::new(),
    };
    let ending = loop {
        if let ControlFlow::Break(ending) = session.turn().await {
            break ending;
        }
    };
    let Session { model_calls, tool_calls, messages: conversation, .. } = session;
    Outcome { model_calls, tool_calls, conversation, ..Outcome::empty(ending) }
}

struct Session<'a> {
    model: &'a dyn Model,
    retries: Retries,
    limits: Limits,
    on_usage: &'a (dyn Fn(Usage) + Send + Sync),
    clock: Clock,
    system: String,
    specs: Vec<ToolSpec>,
    toolbox: Toolbox,
    call_ids: HashSet<String>,
    messages: Vec<Message>,
    model_calls: Vec<ModelCall>,
    tool_calls: Vec<ToolUse>,
}

impl Session<'_> {
    async fn turn(&mut self) -> ControlFlow<Ending> {
        self.within_limits()?;
        let calls = self.ask_model().await?;
        let turn = u32::try_from(self.model_calls.len()).unwrap_or(u32::MAX);
        let round = self.toolbox.run(&calls, turn, self.clock.deadline()).await;
        self.tool_calls.extend(round.uses);
        self.messages.push(Message::Tools { results: round.results });
        round.broken.map_or(ControlFlow::Continue(()), |failure| ControlFlow::Break(Ending::Failed(failure)))
    }

    fn within_limits(&self) -> ControlFlow<Ending> {
        let spent: Usage = self.model_calls.iter().map(|call| call.usage).sum();
        let limit = if self.model_calls.len() >= self.limits.turns as usize {
            Limit::Turns
        } else if spent.total() >= self.limits.tokens {
            Limit::Tokens
        } else if Instant::now() >= self.clock.deadline() {
            Limit::Time
        } else {
            return ControlFlow::Continue(());
        };
        ControlFlow::Break(Ending::Limit(limit))
    }

    /// Makes one model call, and goes on with the tool calls of its reply.
    async fn ask_model(&mut self) -> ControlFlow<Ending, Vec<ToolCall>> {
        let started = Instant::now();
        let request = Request { system: &self.system, tools: &self.specs, messages: &self.messages };
        let (response, retries) = self.retries.respond(self.model, request, &mut self.clock).await?;
        (self.on_usage)(response.usage);
        let ms = started.elapsed().as_millis() as u64;
        self.model_calls.push(ModelCall { usage: response.usage, ms, retries, served_by: response.served_by });

        let mut reply = response.reply;
        reply.calls.iter_mut().for_each(|call| self.make_id_unique(call));
        self.messages.push(Message::Assistant(reply.clone()));
        ControlFlow::Break(match response.stop {
            Stop::Finished if !reply.calls.is_empty() => return ControlFlow::Continue(reply.calls),
            Stop::Finished => Ending::Answered(reply.text),
            // A refusal is the model's own doing, so it is graded as an answer and not tried again.
            Stop::Refused if reply.text.is_empty() => Ending::Answered("(refused)".into()),
            Stop::Refused => Ending::Answered(reply.text),
            Stop::OutputLimit => Ending::Limit(Limit::Output),
            Stop::WindowFull => Ending::Limit(Limit::Context),
            Stop::Failed(failure) => Ending::Failed(failure),
        })
    }

    /// Some local servers leave ids out or repeat them, and a result is tied to its call by nothing else.
    fn make_id_unique(&mut self, call: &mut ToolCall) {
        let mut number = self.call_ids.len();
        while call.id.is_empty() || !self.call_ids.insert(call.id.clone()) {
            number += 1;
            // Nine letters and digits, as Mistral's chat templates insist.
            call.id = format!("call{number:05}");
        }
    }
}
