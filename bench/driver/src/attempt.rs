//! One attempt at a run, from its equipment to its record.

use std::sync::Arc;
use std::time::Instant;

use gvg_agent::{Agent, Task};
use gvg_session::{Ending, Failure, FailureKind, Outcome, ToolSpec, Usage};
use gvg_study::{CacheMode, Digest, FORMAT, Problem, Record, Result, Run, Status, Transcript, Versions};
use jiff::Timestamp;

use crate::Workshop;
use crate::schedule::Slot;

/// What every session of one arm on one repository is shown, found by equipping one beforehand.
pub struct Briefing {
    tree: Digest,
    system: String,
    tools: Vec<ToolSpec>,
    versions: Versions,
}

impl Briefing {
    pub async fn rehearse(workshop: &Workshop, run: &Run<'_>) -> Result<Self> {
        let repo = &run.question.repo;
        let equipment = workshop.equip(repo, run.arm).await.map_err(|cause| {
            let cause = format!("the tools of arm `{}` do not start on `{}`: {cause}", run.arm.name, repo.name);
            Problem::new(cause, "`gvg repo sync` restores the checkouts")
        })?;
        let briefing = Self {
            tree: workshop.checkout(repo).tree.digest.clone(),
            system: equipment.system.clone(),
            tools: equipment.specs(),
            versions: equipment.versions(),
        };
        equipment.put_away().await;
        Ok(briefing)
    }

    /// A record can stand for `run` only if it has this digest.
    pub fn seen(&self, run: &Run) -> Digest {
        Digest::of(&(run.setup(), &self.tree, &self.system, &self.tools, &self.versions))
    }
}

pub struct Attempt<'a> {
    pub slot: Slot<'a>,
    pub number: u32,
    pub briefing: Arc<Briefing>,
}

impl Attempt<'_> {
    pub async fn make(&self, agent: Arc<dyn Agent>, workshop: &Workshop) -> (Record, Transcript) {
        let (started, clock) = (Timestamp::now(), Instant::now());
        let outcome = self.session(agent, workshop, started).await.unwrap_or_else(|message| Outcome {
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
            repo: workshop.checkout(&question.repo).describe(&question.repo),
            setup: run.setup(),
            seen: self.briefing.seen(run),
            status: match outcome.ending {
                Ending::Answered(answer) => Status::Ok { grade: question.key.grade(&answer), answer },
                Ending::Limit(limit) => Status::Limit { limit },
                Ending::Failed(error) => Status::Error { error },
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

    async fn session(
        &self,
        agent: Arc<dyn Agent>,
        workshop: &Workshop,
        started: Timestamp,
    ) -> std::result::Result<Outcome, String> {
        let run = &self.slot.run;
        let equipment = workshop.equip(&run.question.repo, run.arm).await?;
        if equipment.specs() != self.briefing.tools || equipment.versions() != self.briefing.versions {
            return Err("the arm's tools changed during the batch; was gvg replaced?".to_owned());
        }
        let task = Task {
            system: equipment.system.clone(),
            prompt: run.question.prompt.clone(),
            topic: run.question.topic.clone(),
            tools: equipment.tools.clone(),
            limits: run.plan.limits,
            // With the time in it, a second attempt does not read the cache of the first either.
            nonce: (run.plan.cache == CacheMode::Isolated).then(|| format!("{} {started}", run.id())),
        };
        let outcome = tokio::spawn(async move { agent.run(task).await }).await;
        equipment.put_away().await;
        outcome.map_err(|fault| format!("the agent broke, and what it spent is unknown: {fault}"))
    }
}
