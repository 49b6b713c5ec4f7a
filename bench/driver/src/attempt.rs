//! One attempt at a run, from its equipment to its record.

use std::sync::Arc;
use std::time::Instant;

use gvg_agent::Task;
use gvg_session::{Ending, Failure, FailureKind, Outcome, Usage};
use gvg_study::{CacheMode, FORMAT, Record, Status, Transcript};
use jiff::Timestamp;

use crate::Crew;
use crate::briefing::Briefing;
use crate::schedule::Slot;

pub struct Attempt<'a> {
    pub slot: Slot<'a>,
    pub number: u32,
    pub briefing: Arc<Briefing>,
}

impl Attempt<'_> {
    pub async fn make(&self, crew: &Crew<'_>) -> (Record, Transcript) {
        let (started, clock) = (Timestamp::now(), Instant::now());
        let outcome = self.session(crew, started).await.unwrap_or_else(|message| Outcome {
            ending: Ending::Failed(Failure { kind: FailureKind::Tool, message }),
            model_calls: Vec::new(),
            tool_calls: Vec::new(),
            conversation: Vec::new(),
        });
        let run = &self.slot.run;
        let question = run.question;
        let record = Record {
            format: FORMAT,
            run: run.id(),
            attempt: self.number,
            plan: run.plan.name.clone(),
            agent: run.model.agent(),
            model: run.model.name.clone(),
            question: question.id.clone(),
            kind: question.kind(),
            question_type: question.question_type,
            arm: run.arm.name.clone(),
            repetition: run.repetition,
            position: self.slot.position,
            repo: crew.workshop.checkout(&question.repo).describe(&question.repo),
            setup: run.setup(),
            seen: self.briefing.seen(run),
            seal: crew.stamp.clone(),
            status: match outcome.ending {
                Ending::Answered(answer) => Status::Ok { grade: question.key.grade(&answer), answer },
                Ending::Limit(limit) => Status::Limit { limit },
                Ending::Failed(error) => Status::Error { error },
                Ending::Invalid(reason) => Status::Invalid { reason },
            },
            token_equiv: outcome.model_calls.iter().map(|call| call.usage).sum::<Usage>().token_equiv(),
            model_calls: outcome.model_calls,
            tool_calls: outcome.tool_calls,
            premium_requests: None,
            started,
            wall_ms: clock.elapsed().as_millis() as u64,
            versions: self.briefing.versions.clone(),
        };
        let transcript = Transcript {
            format: FORMAT,
            run: run.id(),
            attempt: self.number,
            system: self.briefing.system.clone(),
            tools: self.briefing.tools.clone(),
            messages: outcome.conversation,
        };
        (record, transcript)
    }

    async fn session(&self, crew: &Crew<'_>, started: Timestamp) -> Result<Outcome, String> {
        let run = &self.slot.run;
        let agent = crew.agents.of(run.model);
        let mut equipment = crew.workshop.equip(&run.question.repo, run.arm).await?;
        if equipment.specs() != self.briefing.tools || equipment.versions() != self.briefing.versions {
            return Err("the arm's tools changed during the batch; was gvg replaced?".to_owned());
        }
        if agent.mounts_servers() {
            equipment.hand_over().await;
        }
        let (recorder, id, number) = (Arc::clone(&crew.recorder), run.id(), self.number);
        let task = Task {
            system: equipment.system.clone(),
            prompt: run.question.prompt.clone(),
            topic: run.question.topic.clone(),
            tools: equipment.tools.clone(),
            limits: run.plan.limits,
            // With the time in it, a second attempt does not read the cache of the first either.
            nonce: (run.plan.cache == CacheMode::Isolated).then(|| format!("{} {started}", run.id())),
            on_usage: Arc::new(move |usage| recorder.spend(&id, number, usage)),
            site: equipment.site.clone(),
        };
        let outcome = tokio::spawn(async move { agent.run(task).await }).await;
        equipment.put_away().await;
        outcome.map_err(|fault| format!("the agent broke, and what it spent is unknown: {fault}"))
    }
}
