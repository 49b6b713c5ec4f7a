//! One attempt at a run, for `gvg show`.

use std::path::{Path, PathBuf};

use gvg_analysis::{Actor, GradedAnswer, group_by};
use gvg_base::{Problem, Result};
use gvg_study::{Attempts, Plan, Record, Results, RunId, Study, Transcript};

use crate::render::{SessionView, Step};
use crate::wording::names::Work;
use crate::wording::numbers::shortened;

/// One attempt, with as much as this machine has of it.
#[derive(Debug, serde::Serialize)]
pub struct Attempt {
    pub record: Record,
    /// Git ignores transcripts, so only the machine that made the run has one.
    pub transcript: Option<Transcript>,
    /// The transcript's patch, as text.
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<String>,
    /// The run of today's plan for which the attempt stands, if any.
    #[serde(skip)]
    planned: Option<RunId>,
}

/// A run's attempts, oldest first. There is at least one.
pub struct RunAttempts(Vec<RecordInFolder>);

struct RecordInFolder {
    record: Record,
    folder: PathBuf,
}

impl RunAttempts {
    /// Finds the run whose id starts with `id`, in any plan of the study.
    pub fn find(study: &Study, id: &str) -> Result<Self> {
        let (wanted, mut found) = (id.trim().to_lowercase(), Vec::new());
        for folder in study.results_folders()? {
            Results::scan(&folder, |record| {
                if record.run.to_string().starts_with(&wanted) {
                    found.push(RecordInFolder { record, folder: folder.clone() });
                }
            })?;
        }
        found.sort_by_key(|it| (it.record.run.clone(), it.record.attempt));
        found.dedup_by_key(|it| (it.record.run.clone(), it.record.attempt));
        let runs = group_by(found, |it| it.record.run.clone());
        if runs.len() > 1 {
            let ids = shortened(runs.keys(), 5).join(", ");
            return Err(Problem::new(format!("several runs' ids start with `{id}`: {ids}"), "give more of the id"));
        }
        runs.into_values().next().map(Self).ok_or_else(|| {
            Problem::new(
                format!("no run's id starts with `{id}`"),
                "take one from the report, or from the column `run` of `gvg report PLAN --format csv`",
            )
        })
    }

    /// The plan's name, taken from the results folder, since a record keeps its old name if the plan is renamed.
    pub fn plan(&self) -> &Path {
        Path::new(self.0[0].folder.file_name().unwrap_or_default())
    }

    /// That `attempt`, or else the one that counts in the report of `plan`, or else the last.
    pub fn select(&self, attempt: Option<u32>, plan: Option<&Plan>) -> Result<Attempt> {
        let first = &self.0[0].record;
        let all = plan.map(|plan| Ok(Attempts::of(plan, Results::read(&self.0[0].folder)?.records))).transpose()?;
        // Each of its attempts that stands for a run, with that run. The one that counts comes last.
        let claims =
            all.iter().flat_map(|all| &all.planned).flat_map(|run| run.attempts.iter().map(|it| (&it.record, &run.id)));
        let claims =
            Vec::from_iter(claims.filter(|(record, _)| record.run == first.run).map(|(it, id)| (it.attempt, id)));
        let chosen = match attempt.or(claims.last().map(|(number, _)| *number)) {
            Some(number) => self.0.iter().find(|it| it.record.attempt == number),
            None => self.0.last(),
        };
        let RecordInFolder { record, folder } = chosen.ok_or_else(|| {
            let numbers = Vec::from_iter(self.0.iter().map(|it| it.record.attempt.to_string())).join(", ");
            Problem::new(format!("the run {} has no such attempt", first.run), format!("it has {numbers}"))
        })?;
        let planned = claims.iter().find(|(number, _)| *number == record.attempt).map(|(_, id)| (*id).clone());
        let transcript = Transcript::read(folder, record)?;
        let patch = transcript.as_ref().and_then(|it| Some(String::from_utf8_lossy(it.patch.as_ref()?).into_owned()));
        Ok(Attempt { transcript, patch, record: record.clone(), planned })
    }
}

impl Attempt {
    /// Graded by today's key if `plan` still asks for this very run, and else as it was on the day.
    pub fn text(&self, plan: Option<&Plan>, with_system_prompt: bool) -> String {
        let Self { record, transcript, planned, .. } = self;
        let scheduled = plan.zip(planned.as_ref()).and_then(|(plan, id)| plan.runs().find(|run| run.id() == *id));
        let task = scheduled.map(|run| run.task);
        let mut session = SessionView::of(record, task, GradedAnswer::of(record, scheduled.as_ref()).as_ref());

        let actor = Actor::of(record.agent, &record.model);
        let noun = Work::of([record.kind]).one();
        let mut about = format!(
            "plan {}, {actor}, {noun} {} on {}, arm {}, repetition {}",
            record.plan, record.question, record.repo.name, record.arm, record.repetition
        );
        if actor.scripted {
            about = format!("{about}\nScripted: a fixed policy stands in for the model.");
        }
        if plan.is_some() && scheduled.is_none() {
            about = format!("{about}\nThe plan has changed since, so this attempt is in no figure.");
        }
        let step = |label: &str, text: &str| Step { label: label.to_owned(), text: text.to_owned() };
        let mut opening = vec![step(&format!("run {}, attempt {}", record.run, record.attempt), &about)];
        let asked = transcript.as_ref().and_then(|transcript| match transcript.messages.first() {
            Some(gvg_session::Message::User { text }) => Some(text.as_str()),
            _ => None,
        });
        opening.extend(transcript.iter().filter(|_| with_system_prompt).map(|it| step("system", &it.system)));
        opening.extend(asked.or(task.map(|task| task.prompt())).map(|prompt| step(noun, prompt)));
        transcript.iter().for_each(|transcript| session.add_transcript(transcript, usize::MAX));
        session.text(&opening)
    }
}
