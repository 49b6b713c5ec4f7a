//! `gvg questions check`

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use gvg_base::{FORMAT, Problem};
use gvg_graph::{Freshness, Index};
use gvg_sandbox::Cache;
use gvg_study::Study;
use gvg_task::edit::TaskSet;
use gvg_task::question::check::{self, KeyFindingKind, Review};
use gvg_task::question::{Key, Question};
use serde_json::{Value, json};

use crate::output::{self, count, sanitize};
use crate::progress::Progress;

/// Findings of one kind in one question beyond this many are only counted, except in JSON.
const SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Sets by name, or the paths of their files [default: all in questions/]
    sets: Vec<PathBuf>,
    /// Print each prompt, and each fact with its line of source code
    #[arg(long)]
    show: bool,
    /// Update the set's file: correct the line numbers of evidence that moved, and add missing digests
    #[arg(long)]
    update: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

struct CheckedSet {
    path: PathBuf,
    questions: Vec<Question>,
    reviews: Vec<Review>,
}

/// One set that cannot be read does not keep the others from being checked.
pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut sets = args.sets.clone();
    if sets.is_empty() {
        sets.extend(Study::here()?.question_sets().into_iter().filter(|path| !TaskSet::is_at(path)));
    }
    if sets.is_empty() {
        let remedy = "make one with `gvg questions generate` or `gvg questions import`";
        return Err(Problem::new("the study has no question sets", remedy).into());
    }
    let (mut code, mut listed) = (0, Vec::new());
    for set in &sets {
        match CheckedSet::of(set, args.update) {
            Ok(set) => {
                code = code.max(u8::from(set.reviews.iter().any(|review| !review.findings.is_empty())));
                if args.json { listed.push(set.json(args.show)) } else { set.print(args.show)? }
            }
            Err(error) => {
                output::note(format_args!("error: {error:#}"));
                code = 2;
            }
        }
    }
    if args.json {
        output::json(&json!({ "format": FORMAT, "sets": listed }))?;
    }
    Ok(ExitCode::from(code))
}

impl CheckedSet {
    fn of(set: &Path, update: bool) -> anyhow::Result<Self> {
        let (study, path) = Study::open_set(set)?;
        if TaskSet::is_at(&path) {
            return Err(Problem::new("this is a set of editing tasks", "use `gvg tasks check`").in_file(&path).into());
        }
        let lock = study.lock()?;
        let mut questions = Question::read_set(&path, &lock.repos)?;
        if questions.iter().all(|question| question.key.facts().is_empty()) {
            return Ok(Self { reviews: check::without_checkout(&questions), path, questions });
        }
        let (cache, repo) = (Cache::locate()?, questions[0].repo.clone());
        let waiting = Progress::spinner(format!("checking out and indexing {}", repo.name));
        let checkout = study.checkouts()?.require(&repo)?;
        let graph = Index::new(&checkout.path, &cache.indexes(), Freshness::Live)?.graph()?;
        let mut reviews = check::against(&questions, &graph);
        drop(waiting);
        crate::commands::repo::warn_of_gaps(&repo, &checkout);
        let updated: usize = reviews.iter().map(|review| review.updates.len()).sum();
        if update && updated > 0 {
            let updates: HashMap<_, _> = reviews.iter().map(|review| (review.id.as_str(), &review.updates)).collect();
            Question::replace_evidence(&path, |id, old| updates.get(id)?.get(old).cloned())?;
            output::note(format_args!("{}: updated {} of evidence", path.display(), count(updated as u64, "line")));
            questions = Question::read_set(&path, &lock.repos)?;
            reviews = check::against(&questions, &graph);
        }
        Ok(Self { path, questions, reviews })
    }

    fn print(&self, show: bool) -> std::io::Result<()> {
        let mut lines = Vec::new();
        for (question, review) in self.questions.iter().zip(&self.reviews) {
            if show {
                lines.extend(shown(question, review));
            }
            for alike in review.findings.chunk_by(|a, b| a.kind == b.kind) {
                let head = format!("{}: {}: {}", question.place, question.id, alike[0].kind);
                lines.extend(alike.iter().take(SHOWN).map(|finding| format!("{head}: {}", finding.detail)));
                if alike.len() > SHOWN {
                    lines.push(format!("{head}: and {} more, which --json lists", alike.len() - SHOWN));
                }
            }
            lines.extend(show.then(String::new));
        }
        lines.extend(self.summary());
        output::data(sanitize(lines.join("\n")))
    }

    fn summary(&self) -> Vec<String> {
        let total = |of: fn(&Review) -> usize| self.reviews.iter().map(of).sum::<usize>() as u64;
        let findings = match total(|review| review.findings.len()) {
            0 if total(|review| review.unchecked.len()) > 0 => "nothing found by a text search".to_owned(),
            0 => "nothing found".to_owned(),
            findings => count(findings, "finding"),
        };
        let (questions, evidence) =
            (count(self.questions.len() as u64, "question"), total(|review| review.lines.len()));
        let mut lines =
            vec![format!("{}: {questions}, {} of evidence, {findings}", self.path.display(), count(evidence, "line"))];
        if let bare @ 1.. = self.questions.iter().filter(|question| question.key.facts().is_empty()).count() {
            lines.push(format!("  no evidence to check, and graded by `contains`: {}", count(bare as u64, "key")));
        }
        let mut unchecked = BTreeMap::<_, u64>::new();
        self.reviews.iter().flat_map(|review| &review.unchecked).for_each(|it| *unchecked.entry(it).or_default() += 1);
        lines.extend(unchecked.into_iter().map(|(what, keys)| format!("  for {}, {what}", count(keys, "key"))));
        if let updates @ 1.. = total(|review| review.updates.len()) {
            lines
                .push(format!("  --update would fix the line number or add the digest for {}", count(updates, "line")));
        }
        let doubted = Vec::from_iter(self.reviews.iter().filter(|it| it.needs_a_look()).map(|it| it.id.as_str()));
        if !doubted.is_empty() {
            lines.push(format!("  questions to review: {}", doubted.join(", ")));
            let mut flags = self.reviews.iter().flat_map(|review| &review.findings).filter_map(|it| match it.kind {
                KeyFindingKind::Doubt(flag) => Some(flag),
                _ => None,
            });
            lines.push(match flags.next() {
                Some(flag) => format!(
                    "  fix the key or the prompt, or dismiss a flag in its question, as in: accept = [\"{flag}\"]"
                ),
                None => "  fix the key or the prompt".to_owned(),
            });
        }
        lines
    }

    fn json(&self, show: bool) -> Value {
        let question = |(question, review): (&Question, &Review)| {
            let mut listed = json!({
                "id": review.id, "line": question.place.line, "checked": checked(question), "findings": review.findings,
                "unchecked": review.unchecked,
            });
            if show {
                listed["evidence"] = json!(review.lines);
            }
            listed
        };
        let questions = Vec::from_iter(self.questions.iter().zip(&self.reviews).map(question));
        json!({ "file": self.path.to_string_lossy(), "questions": questions })
    }
}

fn shown(question: &Question, review: &Review) -> Vec<String> {
    let mut lines = vec![format!("{} ({}, checked: {})", question.id, question.question_type, checked(question))];
    lines.extend(question.prompt.lines().map(|line| format!("  {line}")));
    for fact in review.lines.chunk_by(|a, b| a.fact == b.fact) {
        lines.push(format!("  - {}", fact[0].fact));
        lines.extend(
            fact.iter().map(|it| format!("      {}: {}", it.place, it.text.as_deref().unwrap_or("(no such line)"))),
        );
    }
    if let Key::Words(words) = &question.key {
        lines.extend(words.iter().map(|word| format!("  - {word}")));
    }
    lines
}

fn checked(question: &Question) -> String {
    match &question.key {
        Key::Facts { checked, .. } => checked.to_string(),
        Key::Words(_) => "no-evidence".to_owned(),
    }
}
