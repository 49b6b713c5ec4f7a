//! Checks a study's results against its seal, its journal and its git history, with no network.

use std::collections::{HashMap, HashSet};
use std::fmt;

use gvg_base::{Problem, Result, count};
use serde::Serialize;

use crate::seal::{History, mixed_cells};
use crate::{
    Attempts, EarlierRuns, ExploratoryReason, Journal, Plan, PlannedRun, Results, Run, RunId, Seal, SealContent,
    SealSection, Status, StoredRecord, Study,
};

#[derive(Debug, Clone, Serialize)]
pub struct VerifyFinding {
    pub kind: FindingKind,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FindingKind {
    /// The seal is missing or edited, or its commit does not show that it came before the runs.
    Seal,
    /// The study's files differ from the seal.
    Unrecorded,
    Missing,
    Extra,
    Duplicated,
    Altered,
    Deleted,
    Cost,
    Grade,
    Exploratory,
    Analysis,
}

#[derive(Debug, Default, Serialize)]
pub struct Verification {
    pub format: u32,
    pub runs: usize,
    pub findings: Vec<VerifyFinding>,
    /// What a sceptic should know, though it breaks no rule.
    pub notes: Vec<String>,
}

impl Verification {
    /// A run that a sequential design has not called for is not `due`, and so not missing.
    pub fn of(study: &Study, plan: &Plan, is_due: &dyn Fn(&Run) -> bool) -> Result<Self> {
        let mut verification =
            Self { format: gvg_base::FORMAT, runs: plan.runs().filter(is_due).count(), ..Self::default() };
        let folder = study.results_folder(plan);
        let seal = verification.check_seal(plan);
        let inputs = [study.join("repos.lock"), study.questions_folder(), plan.path.clone(), folder.clone()];
        verification.note(
            "files of the study that are not committed, so that a clone lacks them",
            History::of(plan).uncommitted(&inputs),
        );
        for file in History::of(plan).shortened(&folder) {
            verification.find(FindingKind::Deleted, format!("git shows that lines were removed from {file}"));
        }
        match Results::read(&folder).and_then(|results| Ok((results, Journal::read(&folder)?))) {
            Ok((results, journal)) => {
                verification.check_journal(&results, journal);
                let mut attempts = Attempts::of(plan, results.records);
                attempts.planned.retain(|planned| is_due(&planned.run) || !planned.attempts.is_empty());
                let counted = verification.check_runs(plan, seal.as_ref(), &attempts);
                seal.as_ref().inspect(|seal| verification.check_seal_refs(plan, seal, &counted));
                verification.check_earlier_runs(
                    plan,
                    seal.as_ref(),
                    EarlierRuns::all(study, plan, &attempts)?,
                    &counted,
                );
                for cell in mixed_cells(plan, &attempts) {
                    verification.find(FindingKind::Exploratory, format!("{cell}: {}", ExploratoryReason::Mixed));
                }
            }
            Err(problem) if problem.line.is_some() => verification.find_problem(FindingKind::Altered, &problem),
            Err(problem) => return Err(problem),
        }
        Ok(verification)
    }

    pub fn find(&mut self, kind: FindingKind, detail: String) {
        self.findings.push(VerifyFinding { kind, detail });
    }

    pub fn find_problem(&mut self, kind: FindingKind, problem: &Problem) {
        self.find(kind, problem.to_string().lines().next().unwrap_or_default().to_owned());
    }

    fn find_at(&mut self, kind: FindingKind, stored: &StoredRecord, what: impl fmt::Display) {
        self.find(kind, format!("{}:{}: {what}", stored.file.display(), stored.line));
    }

    fn note(&mut self, what: &str, count: usize) {
        self.notes.extend((count > 0).then(|| format!("{what}: {count}")));
    }

    fn check_seal(&mut self, plan: &Plan) -> Option<Seal> {
        let seal = Seal::read(plan).inspect_err(|problem| self.find_problem(FindingKind::Seal, problem)).ok()?;
        let Some(seal) = seal else {
            let detail = format!("the plan was never frozen: there is no {}", Seal::path(plan).display());
            self.find(FindingKind::Seal, detail);
            return None;
        };
        if !seal.is_page_intact(plan) {
            let detail = format!("{} is not the page that was sealed", Seal::page_path(plan).display());
            self.find(FindingKind::Seal, detail);
        }
        for change in seal.changes_since(plan, &[]) {
            self.find(FindingKind::Unrecorded, change.to_string());
        }
        if History::of(plan).commit_with(&seal.latest().digest).is_none() {
            self.find(FindingKind::Seal, "the current seal is not committed to this git repository".to_owned());
        }
        for entry in seal.versions().iter().map(|version| &version.entry) {
            let (date, runs) = (entry.date, entry.runs);
            self.notes.push(match &entry.reason {
                None => format!("frozen on {date}, when {runs} runs existed"),
                Some(reason) => format!("amended on {date}, when {runs} runs existed: {reason}"),
            });
            self.notes.extend(entry.reshaped.iter().map(|cell| format!("exploratory since then: {cell}")));
        }
        Some(seal)
    }

    fn check_journal(&mut self, results: &Results, Journal { mut attempts, chain }: Journal) {
        match chain.gaps() {
            0 => self.note(
                "batches that did not close their journal (killed, still running or cut short)",
                chain.unclosed(),
            ),
            gaps => {
                let detail = format!("lines of the journal were removed or changed, at {}", count(gaps, "place"));
                self.find(FindingKind::Deleted, detail);
            }
        }
        let unchained = attempts.values().filter(|logged| logged.is_unchained);
        self.note("attempts from an older gvg, whose journal cannot show removed lines", unchained.count());
        let mut seen = HashSet::new();
        for stored in &results.records {
            let record = &stored.record;
            if !seen.insert((&record.run, record.attempt)) {
                let what = format!("attempt {} of run {} is recorded twice", record.attempt, record.run);
                self.find_at(FindingKind::Duplicated, stored, what);
                continue;
            }
            match attempts.remove(&(record.run.clone(), record.attempt)) {
                None => self.find_at(FindingKind::Extra, stored, "the journal does not list this attempt"),
                Some(logged) if logged.record.as_ref().is_some_and(|digest| *digest != stored.digest) => {
                    self.find_at(FindingKind::Altered, stored, "the record is not the one that was written");
                }
                Some(logged) if logged.lacks_links(record) => {
                    self.find_at(
                        FindingKind::Altered,
                        stored,
                        "its lines in the journal lack the digests that link them to earlier lines",
                    );
                }
                // A batch that was killed between its two writes leaves one record, its last, without a digest.
                Some(logged) if logged.record.is_none() => {
                    let is_last =
                        !results.records.iter().any(|later| later.file == stored.file && later.line > stored.line);
                    if !is_last {
                        self.find_at(FindingKind::Altered, stored, "the journal has no digest for this record");
                    }
                    self.notes.push(format!(
                        "{}:{} cannot be checked, because it has no digest",
                        stored.file.display(),
                        stored.line
                    ));
                }
                Some(_) => {}
            }
            let (model, question, arm) = (&record.model, &record.question, &record.arm);
            if record.run != RunId::of(&record.plan, record.agent, model, question, arm, record.repetition) {
                self.find_at(FindingKind::Altered, stored, "its id belongs to another run");
            }
            let cost = record.counted_token_equiv();
            if cost != record.token_equiv {
                self.find_at(
                    FindingKind::Cost,
                    stored,
                    format!("the record says {} tokenEquiv, but its calls add up to {cost}", record.token_equiv),
                );
            }
        }
        for ((run, attempt), _) in attempts.iter().filter(|(_, logged)| logged.record.is_some()) {
            let detail = format!("attempt {attempt} of run {run} was recorded, and its record is gone");
            self.find(FindingKind::Deleted, detail);
        }
        let cut_off = attempts.iter().filter(|((_, attempt), logged)| *attempt > 0 && logged.record.is_none());
        self.note("attempts that were cut off", cut_off.count());
    }

    /// Returns the records that a report counts.
    fn check_runs<'a>(&mut self, plan: &Plan, seal: Option<&Seal>, all: &'a Attempts) -> Vec<&'a StoredRecord> {
        let keys = SealContent::of(plan, &[]).digests().remove(&SealSection::Keys);
        let version = |stored: &StoredRecord| seal?.version(stored.record.seal.as_ref()?);
        let (mut counted, mut failed, mut replaced, mut regraded) = (Vec::new(), 0, 0, 0);
        let is_finished = |stored: &&StoredRecord| stored.record.is_finished();
        for PlannedRun { run, id, attempts, .. } in &all.planned {
            for [first, again] in attempts.array_windows() {
                let is_repeated =
                    first.record.seen == again.record.seen && first.record.attempt != again.record.attempt;
                if is_repeated && is_finished(&first) {
                    self.find_at(FindingKind::Duplicated, again, "a finished run was made again, with nothing changed");
                }
            }
            let Some((last, earlier)) = attempts.split_last() else {
                self.find(FindingKind::Missing, format!("run {id} has no record that fits the plan: {run}"));
                continue;
            };
            counted.push(last);
            replaced += earlier.iter().filter(is_finished).count();
            failed += usize::from(!is_finished(&last));
            if let Status::Ok { grade, .. } = &last.record.status
                && last.record.score(run.task, plan.analysis.grader).as_ref() != Some(grade)
            {
                match version(last) {
                    Some(version) if version.entry.parts.get(&SealSection::Keys) != keys.as_ref() => regraded += 1,
                    _ if last.record.is_from_another_gvg() => regraded += 1,
                    _ => self.find_at(FindingKind::Grade, last, "the key gives this answer another grade"),
                }
            }
        }
        let is_retired = |stored: &&StoredRecord| {
            version(stored).zip(seal).is_some_and(|(version, seal)| version.digest != seal.latest().digest)
        };
        let ids_of = |run: &'a PlannedRun| run.attempts.iter().map(|it| &it.record.run).chain([&run.id]);
        let ids: HashSet<_> = all.planned.iter().flat_map(ids_of).collect();
        let (outdated, unknown): (Vec<_>, Vec<_>) = all.unplanned.iter().partition(|it| ids.contains(&it.record.run));
        replaced += outdated.into_iter().filter(is_finished).count();
        let (retired, extra): (Vec<_>, Vec<_>) = unknown.into_iter().partition(is_retired);
        extra.iter().for_each(|stored| self.find_at(FindingKind::Extra, stored, "the plan has no such run"));
        self.note("records of runs that an amendment removed", retired.len());
        self.note("runs whose last attempt failed, which are left out", failed);
        self.note("answers that a later key or grader grades differently", regraded);
        self.note("finished runs that were replaced after a change", replaced);
        counted
    }

    /// `found` is what the study and its history hold now, which may be more than the seal was told.
    fn check_earlier_runs(&mut self, plan: &Plan, seal: Option<&Seal>, found: Vec<EarlierRuns>, own: &[&StoredRecord]) {
        let sealed = seal.map(Seal::earlier_runs).unwrap_or_default();
        let unsealed = found.iter().filter(|runs| sealed.iter().all(|it| it.plan != runs.plan || it.runs < runs.runs));
        // A study that verified when it was made goes on doing so.
        let is_old = own.iter().any(|stored| !stored.record.has_chained_journal());
        for runs in sealed.iter().copied().chain(unsealed) {
            if runs.plan == plan.name {
                self.find(FindingKind::Deleted, format!("git has runs that the results lack: {runs}"));
            } else if runs.picked.is_empty() || is_old {
                self.notes.push(runs.to_string());
            } else {
                self.find(FindingKind::Exploratory, runs.to_string());
            }
        }
    }

    fn check_seal_refs(&mut self, plan: &Plan, seal: &Seal, counted: &[&StoredRecord]) {
        let mut committed = HashMap::new();
        for stored in counted {
            let Some(seal_ref) = stored.record.seal.as_ref().filter(|seal_ref| seal.version(seal_ref).is_some()) else {
                self.find_at(
                    FindingKind::Exploratory,
                    stored,
                    "the run did not start under a committed version of this seal",
                );
                continue;
            };
            let time = committed.entry((&seal_ref.commit, &seal_ref.version)).or_insert_with(|| {
                let time = History::of(plan).committed(&seal_ref.commit, &seal_ref.version);
                if time.is_none() {
                    let why = "the history may be rewritten, or the clone shallow";
                    let detail = format!("the seal's commit {} is not in the history of HEAD; {why}", seal_ref.commit);
                    self.find(FindingKind::Seal, detail);
                }
                time
            });
            if time.is_some_and(|time| time > stored.record.started) {
                self.find_at(FindingKind::Seal, stored, "the run started before its seal was committed");
            }
        }
    }
}
