//! One attempt at a run, from its session to its record.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gvg_agent::SessionSpec;
use gvg_base::FORMAT;
use gvg_sandbox::Workspace;
use gvg_session::{Ending, Failure, FailureKind, Message, Outcome, Payer};
use gvg_study::{CacheFacts, CacheMode, RESULTS_FORMAT, Record, RepoState, Run, Status, Transcript};
use gvg_task::{Observation, Shifts, Submission};
use jiff::Timestamp;

use crate::budget::AttemptPayer;
use crate::preflight::SessionPreview;
use crate::schedule::Slot;
use crate::{BatchRunner, Redactor};

pub struct Attempt<'a> {
    pub slot: Slot<'a>,
    pub number: u32,
    pub preview: Arc<SessionPreview>,
}

/// A session that is over.
pub(crate) struct Session {
    pub outcome: Outcome,
    pub observation: Observation,
    /// How long the arm's indexing commands took, if they ran for this session alone.
    pub index_time: Option<Duration>,
    started: Timestamp,
    wall_time: Duration,
}

impl Session {
    /// One that could not begin.
    pub fn failed(failure: Failure) -> Self {
        Self::new(Outcome::empty(Ending::Failed(failure)), Timestamp::now(), Duration::ZERO)
    }

    fn new(outcome: Outcome, started: Timestamp, wall_time: Duration) -> Self {
        Self { outcome, observation: Observation::default(), index_time: None, started, wall_time }
    }
}

impl Attempt<'_> {
    pub async fn make(&self, runner: &BatchRunner<'_>, payer: &AttemptPayer) -> (Record, Transcript) {
        match &runner.arms.of(&self.slot.run).edit {
            Some(edit) => self.edit(edit, runner, payer).await,
            None => self.ask(runner, payer).await,
        }
    }

    async fn ask(&self, runner: &BatchRunner<'_>, payer: &AttemptPayer) -> (Record, Transcript) {
        let run = &self.slot.run;
        let (task, shifts) = (run.task, &runner.arms.of(run).view.shifts);
        let mut session = self.session(runner, payer, Arc::new(payer.clone()), None).await;
        redact(&mut session.outcome, &self.redactor(runner), run, shifts);
        let status = match task.submission(&session.outcome) {
            Some(submission) => {
                session.observation = task.observe(&submission, &session.outcome, shifts);
                let grade = task.score(&submission, &session.observation, shifts, run.plan.analysis.grader);
                Status::Ok { submission, grade }
            }
            None => Status::without_submission(session.outcome.ending.clone()),
        };
        self.record(runner, session, status).await
    }

    /// The agent pays through `agents_payer`, which hands each request on to `payer`.
    pub(crate) async fn session(
        &self,
        runner: &BatchRunner<'_>,
        payer: &AttemptPayer,
        agents_payer: Arc<dyn Payer>,
        workspace: Option<&Arc<Workspace>>,
    ) -> Session {
        let (started, clock) = (Timestamp::now(), Instant::now());
        let outcome = self.run_agent(runner, agents_payer, workspace, started).await.unwrap_or_else(Outcome::empty);
        let mut session = Session::new(outcome, started, clock.elapsed());
        if payer.refusal().is_some() {
            // However the agent handled the refusal, the session no longer shows what the arm would have done.
            session.outcome.ending = Ending::Failed(Failure::out_of_budget());
        } else if !runner.arms.of(&self.slot.run).files_are_intact().await {
            session.outcome.ending = Ending::Invalid(Status::FILES_CHANGED.to_owned());
        }
        session
    }

    /// Returns an error with the ending if the session could not start, or its agent panicked.
    async fn run_agent(
        &self,
        runner: &BatchRunner<'_>,
        payer: Arc<dyn Payer>,
        workspace: Option<&Arc<Workspace>>,
        now: Timestamp,
    ) -> Result<Outcome, Ending> {
        let run = &self.slot.run;
        let prepared = runner.arms.of(run);
        let query = prepared.edit.as_ref().map_or(run.task.prompt(), |edit| edit.task.prompt());
        let failed = |message| Ending::Failed(Failure { kind: FailureKind::Tool, message });
        let fragments = prepared.context.fragments(run.arm, query, &*payer).await;
        let fragments = fragments.map_err(|cause| failed(format!("retrieval failed: {cause}")))?;
        let arm = runner.arms.spec(run, self.preview.servers.clone(), Arc::clone(&payer), workspace);
        let mut arm = arm.map_err(|problem| Ending::Invalid(problem.cause))?;
        arm.context.fragments = fragments;
        let spec = SessionSpec {
            prompt: runner.arms.prompt(run),
            topic: run.task.topic().cloned(),
            arm,
            limits: run.limits(),
            // The time keeps a second attempt from reading the first one's cache.
            nonce: (run.plan.cache == CacheMode::Isolated).then(|| format!("{} {now}", run.id())),
            payer,
        };
        let agent = runner.agents.of(run.model);
        let outcome = tokio::spawn(async move { agent.run(spec).await }).await;
        outcome.map_err(|panic| failed(format!("the agent crashed: {panic}")))
    }

    pub(crate) fn redactor(&self, runner: &BatchRunner<'_>) -> Redactor {
        let mut redactor = runner.arms.redactor.clone();
        runner.agents.of(self.slot.run.model).secrets().iter().for_each(|secret| redactor.hide_secret(secret));
        redactor
    }

    /// The outcome of `session` must have been redacted.
    pub(crate) async fn record(
        &self,
        runner: &BatchRunner<'_>,
        session: Session,
        status: Status,
    ) -> (Record, Transcript) {
        let Session { outcome, observation, index_time, started, wall_time } = session;
        let run = &self.slot.run;
        let (task, arm, redactor) = (run.task, runner.arms.of(run), self.redactor(runner));
        let submission = if let Status::Ok { submission, .. } = &status { Some(submission) } else { None };
        let mut record = Record {
            format: RESULTS_FORMAT,
            run: run.id(),
            attempt: self.number,
            session_of: None,
            plan: run.plan.name.clone(),
            agent: run.model.agent(),
            model: run.model.name.clone(),
            endpoint: run.model.endpoint(),
            question: task.id().to_owned(),
            subject: Some(gvg_study::subject_of(task)),
            kind: task.kind(),
            task_type: task.task_type(),
            arm: run.arm.name.clone(),
            repetition: run.repetition,
            position: self.slot.position,
            repo: RepoState { pin: task.pin(), ..RepoState::of(task.repo(), &arm.view.pinned) },
            source: Some(arm.view.census.clone()),
            key: Some(task.provenance()),
            view: arm.view.describe(task, submission),
            setup: run.setup(),
            limits: Some(run.limits()),
            max_output_tokens: run.model.connection.as_ref().map(|connection| connection.max_output_tokens),
            seen: self.preview.seen(&run.setup(), task),
            seal: runner.seal.clone(),
            status,
            patch_at_limit: None,
            observation,
            token_equiv: 0,
            model_calls: outcome.model_calls,
            caching: CacheFacts::of(run),
            requests: outcome.requests,
            tool_calls: outcome.tool_calls,
            labelled_results: run.arm.graph_in_grep.then(|| labelled_results(&outcome.conversation)),
            context_tools: arm.context.tool_names(run.arm),
            premium_requests: outcome.premium_requests,
            cli: outcome.cli,
            started,
            wall_ms: wall_time.as_millis() as u64,
            index_ms: index_time.or(arm.servers.index_time).map(|time| time.as_millis() as u64),
            changed_files: arm.servers.changed_files(run.arm, &redactor).await,
            servers: BTreeMap::new(),
            server_fault: None,
            versions: self.preview.versions.clone(),
        };
        record.token_equiv = record.counted_token_equiv();
        let previewed = || redactor.text(&format!("{}{}", self.preview.system, self.preview.instruction_file));
        let transcript = Transcript {
            format: FORMAT,
            run: run.id(),
            attempt: self.number,
            system: outcome.system.unwrap_or_else(previewed),
            tools: self.preview.tools.clone(),
            messages: outcome.conversation,
            patch: None,
        };
        (record, transcript)
    }
}

fn labelled_results(conversation: &[Message]) -> u64 {
    let results = conversation.iter().flat_map(|message| match message {
        Message::Tools { results } => results.as_slice(),
        _ => &[],
    });
    results.filter(|result| gvg_tools::has_label(&result.text)).count() as u64
}

/// Reports score what is stored, so an answer that redaction has made wrong must not count.
fn redact(outcome: &mut Outcome, redactor: &Redactor, run: &Run, shifts: &Shifts) {
    let is_right =
        |it: Submission| run.task.score(&it, &Observation::default(), shifts, run.plan.analysis.grader).correct;
    let before = run.task.submission(outcome);
    outcome.edit_texts(|text| redactor.text(text));
    let after = run.task.submission(outcome);
    if before != after && before.map(is_right) != after.map(is_right) {
        let reason = "the answer's grade depends on a variable's value or a path, which no record may hold; \
                      if that value is no secret, write it in the plan";
        outcome.ending = Ending::Invalid(reason.to_owned());
    }
}
