//! Every question and task, in both arms side by side.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use gvg_analysis::{Answer, ArmRuns, Pair, RunResult, pairs};
use gvg_base::Result;
use gvg_study::{RunId, Transcript};
use gvg_task::Task;

use super::{SectionWriter, paragraph};
use crate::Report;
use crate::render::document::{Block, Question, Questions, Side};
use crate::render::session::{SessionView, clipped};
use crate::wording::names::{self, Work};
use crate::wording::numbers::{NONE, Rounding, counted, joined, signed_percent, whole};
use crate::wording::{Label, phrases};

/// A page lists this many, so that it stays small enough to open.
const MOST_ROWS: usize = 1000;
/// The first so many of them get their transcripts.
const MOST_TRANSCRIPTS: usize = 300;
/// A page shows this many characters of an answer or a tool's result. `gvg show` prints them all.
const MOST_CHARACTERS: usize = 4000;

pub(crate) type Transcripts = HashMap<RunId, Transcript>;

type Facet = (&'static str, fn(&Pair) -> String);

const FACETS: [Facet; 4] = [
    ("kind", |pair| pair.any_run.kind.to_string()),
    ("arm", |pair| pair.arm_name.to_owned()),
    ("model", |pair| names::model(&pair.any_run.actor)),
    ("repository", |pair| pair.any_run.repo.clone()),
];

/// Those that the `results` folder has of the runs on the page.
pub(crate) fn read_transcripts(report: &Report, results: &Path) -> Result<Transcripts> {
    let mut transcripts = Transcripts::new();
    let pairs = compared(report);
    for record in pairs.iter().take(MOST_TRANSCRIPTS).filter_map(example).flatten().filter_map(RunResult::record) {
        transcripts.extend(Transcript::read(results, record)?.map(|it| (record.run.clone(), it)));
    }
    Ok(transcripts)
}

impl SectionWriter<'_> {
    pub(super) fn questions(&self, transcripts: Option<&Transcripts>) -> Vec<Block> {
        let (all, work) = (compared(self.report), self.report.names.work);
        let shown = &all[..all.len().min(MOST_ROWS)];
        let Some(first) = shown.first() else { return Vec::new() };
        let values = |value: fn(&Pair) -> String| Vec::from_iter(BTreeSet::from_iter(shown.iter().map(value)));
        let facets = Vec::from_iter(FACETS.into_iter().filter(|(_, value)| values(*value).len() > 1));
        let tasks: HashMap<_, _> = self.report.tasks.iter().map(|task| (task.id(), &**task)).collect();
        let row = |pair: &Pair| question(pair, tasks.get(&*pair.any_run.question).copied(), &facets, transcripts);
        let has_one_arm = shown.iter().all(|pair| pair.arm_name == first.arm_name);
        let questions = Questions {
            noun: if work == Work::Tasks { "task" } else { "question" },
            sides: [if has_one_arm { first.arm_name } else { "arm" }.to_owned(), self.report.method.baseline.clone()],
            success: work.success(),
            rows: shown.iter().map(row).collect(),
            facets: facets.iter().map(|&(name, value)| (name, values(value))).collect(),
        };
        vec![paragraph(introduction(shown, all.len(), work, transcripts)), Block::Questions(questions)]
    }
}

fn introduction(shown: &[Pair], all: usize, work: Work, transcripts: Option<&Transcripts>) -> String {
    let mut sentences = vec![format!(
        "Each row is one {} in an arm and in the baseline, at its median cost in tokenEquiv. Those on which the two \
         disagree come first.",
        work.one()
    )];
    sentences.extend((shown.len() < all).then(|| {
        format!(
            "These are the first {} of {}, and runs.csv has all runs.",
            whole(shown.len() as f64),
            whole(all as f64)
        )
    }));
    let records = Vec::from_iter(shown.iter().filter_map(example).flatten().filter_map(RunResult::record));
    match transcripts {
        Some(found) => {
            let missing = records.iter().filter(|record| !found.contains_key(&record.run)).count();
            sentences.push("This page holds transcripts, and so source code.".to_owned());
            sentences.extend((missing > 0).then(|| format!("It has none for {}.", counted(missing, "run"))));
        }
        None if records.is_empty() => {}
        None => sentences.push(
            "Transcripts are left out, since they hold source code. `gvg show RUN` prints one, and \
             `gvg report PLAN --format html --transcripts` puts them here."
                .to_owned(),
        ),
    }
    sentences.extend(shown.iter().any(|pair| pair.any_run.actor.scripted).then(|| phrases::SCRIPTED.to_owned()));
    sentences.join(" ")
}

/// The pairs that finished in both arms. Those whose arms disagree come first, and then those that went wrong in both.
fn compared(report: &Report) -> Vec<Pair<'_>> {
    let mut pairs = pairs(&report.all_runs, &report.method.baseline);
    pairs.retain(Pair::both_finished);
    pairs.sort_by_cached_key(|pair| {
        let (arm, baseline) = (pair.arm.accuracy(), pair.baseline.accuracy());
        (arm.partial_cmp(&baseline) == Some(Ordering::Equal), arm == Some(1.0))
    });
    pairs
}

/// A finished run with a record, and the baseline's of the same repetition. Two that disagree are the best example.
fn example<'a>(pair: &Pair<'a>) -> Option<[&'a RunResult; 2]> {
    let shown = |side: &ArmRuns<'a>| {
        Vec::from_iter(side.0.iter().copied().filter(|run| run.result.is_ok() && run.record().is_some()))
    };
    let baseline: HashMap<_, _> = shown(&pair.baseline).into_iter().map(|run| (run.rep, run)).collect();
    let both = shown(&pair.arm).into_iter().filter_map(|run| Some([run, *baseline.get(&run.rep)?]));
    both.min_by_key(|[arm, baseline]| {
        (arm.is_correct() == baseline.is_correct(), arm.is_correct() && baseline.is_correct(), arm.rep)
    })
}

fn question(pair: &Pair, task: Option<&dyn Task>, facets: &[Facet], transcripts: Option<&Transcripts>) -> Question {
    let example = example(pair);
    let side = |runs: &ArmRuns, at: usize| {
        let (median_cost, right) = (runs.cost().unwrap_or(0.0), runs.0.iter().filter(|run| run.is_correct()).count());
        let session = example.and_then(|both| session(both[at], task, transcripts));
        let mut in_order = runs.0.clone();
        in_order.sort_by_key(|run| run.rep);
        Side {
            arm: runs.0[0].arm.clone(),
            median_cost,
            cost: whole(median_cost),
            accuracy: runs.accuracy().unwrap_or(0.0),
            right: format!("{right}/{}", runs.finished().count()),
            runs: in_order.into_iter().filter(|_| session.is_none() || runs.0.len() > 1).map(outline).collect(),
            detailed_run: example.map(|both| both[at].rep),
            session,
        }
    };
    let ratio = pair.costs().map(|(arm, baseline)| arm / baseline);
    Question {
        id: pair.any_run.question.clone(),
        facets: facets.iter().map(|(_, value)| value(pair)).collect(),
        preview: task.map(preview),
        prompt: task.map(|task| task.prompt().to_owned()),
        ratio: ratio.map(|ratio| (1e4 * ratio).round() / 1e4),
        change: ratio.map_or(NONE.to_owned(), |ratio| signed_percent(ratio, Rounding::Nearest)),
        sides: [side(&pair.arm, 0), side(&pair.baseline, 1)],
    }
}

/// An editing task's first paragraph is the same in all.
fn preview(task: &dyn Task) -> String {
    let own = task.prompt().split("\n\n").nth(usize::from(task.as_edit().is_some())).unwrap_or_default();
    joined(own.trim_start_matches("- ").split_whitespace().take(30), " ")
}

/// "Run 2: right, at 13,946 tokenEquiv in 3 model calls".
fn outline(run: &RunResult) -> String {
    let measures = match &run.result {
        Ok(measures) => measures,
        Err(reason) => return format!("Run {} {}", run.rep, reason.label()),
    };
    let result = match measures.answer {
        Answer::Correct => "right",
        Answer::Wrong => "wrong",
        Answer::Censored => "hit a limit",
    };
    let calls = measures.model_calls.map(|calls| format!(" in {}", counted(calls as usize, "model call")));
    format!("Run {}: {result}, at {} tokenEquiv{}", run.rep, whole(measures.cost as f64), calls.unwrap_or_default())
}

fn session(run: &RunResult, task: Option<&dyn Task>, transcripts: Option<&Transcripts>) -> Option<SessionView> {
    let record = run.record()?;
    let mut session = SessionView::of(record, task, run.graded.as_ref());
    session.cost = whole(run.measures()?.cost as f64);
    session.answer = session.answer.map(|answer| clipped(&answer, MOST_CHARACTERS));
    if let Some(transcript) = transcripts.and_then(|all| all.get(&record.run)) {
        session.add_transcript(transcript, MOST_CHARACTERS);
    }
    Some(session)
}
