//! Every kind of input becomes one [`Experiment`], with notes on what was read.

mod agreement;
mod cost;
mod csv;
mod published;
mod records;
mod sizes;
mod workload;

use std::path::{Path, PathBuf};
use std::str::FromStr;

use gvg_analysis::{Experiment, RunResult, Spending};
use gvg_base::sheet::Text;
use gvg_base::{Place, Problem};
use gvg_sandbox::Size;
use gvg_study::{Attempts, Journal, Mix, Plan, Results, SealStatus, Study, Test};
use strum::VariantNames;

use self::sizes::Sizes;
pub(crate) use self::workload::workload;
use crate::notes;

/// The arm that has no graph, and the usual baseline.
const GREP_ARM: &str = "grep";

/// What a plan would say, for files that come without one.
#[derive(Debug, Clone, Default)]
pub struct FileOptions {
    /// For files that record none.
    pub sizes: Vec<(String, Size)>,
    /// `grep` unless given.
    pub baseline: Option<String>,
    /// Unless given, the published study's test, on differences.
    pub test: Option<Test>,
    /// Unless given, that of each verdict's own questions.
    pub mix: Option<Mix>,
    /// A file of `gvg usage`.
    pub usage: Option<PathBuf>,
}

#[derive(Default)]
struct ParsedRuns {
    runs: Vec<(Place, RunResult)>,
    spending: Vec<Spending>,
    notes: Vec<String>,
}

pub(crate) fn plan<'a>(study: &Study, plan: &'a Plan) -> Result<(Experiment<'a>, Vec<String>), Problem> {
    let (attempts, journal, torn) = stored(study, plan)?;
    let seal = SealStatus::of(plan, &attempts)?.with_journal(&journal, &attempts);
    let as_sealed = seal.with_sealed_keys(plan, &attempts);
    let mut experiment = Experiment::of_plan(plan, attempts, journal, &seal);
    if let Some(plan) = &as_sealed {
        let (attempts, journal, _) = stored(study, plan)?;
        experiment.compare_with_sealed_keys(&Experiment::of_plan(plan, attempts, journal, &seal));
    }
    let earlier = seal.earlier_runs().iter().map(|runs| format!("Before this plan, {runs}.")).collect();
    let notes = [earlier, notes::records::notes(&torn, experiment.runs.iter()), notes::plan::notes(plan, &experiment)];
    Ok((experiment, notes.concat()))
}

/// A plan's attempts, its journal, and the files whose last line is torn.
fn stored<'a>(study: &Study, plan: &'a Plan) -> Result<(Attempts<'a>, Journal, Vec<PathBuf>), Problem> {
    let folder = study.results_folder(plan);
    let (results, journal) = rayon::join(|| Results::read(&folder), || Journal::read(&folder));
    let Results { records, torn, .. } = results?;
    records::check_distinct(&records)?;
    Ok((Attempts::of(plan, records), journal?, torn))
}

pub(crate) fn files(paths: &[PathBuf], options: &FileOptions) -> Result<(Experiment<'static>, Vec<String>), Problem> {
    let ParsedRuns { mut runs, spending, notes } = read_all(paths, &Sizes(&options.sizes))?;
    agreement::unify_spellings(&mut runs);
    agreement::check(&runs)?;
    let baseline = agreement::baseline(options.baseline.as_deref().unwrap_or(GREP_ARM), &runs)
        .map_err(|problem| if let [only] = paths { problem.in_file(only) } else { problem })?;
    let runs = runs.into_iter().map(|(_, run)| run).collect();
    let mut experiment = Experiment::of_runs(runs, spending, baseline, options.test.unwrap_or(Test::Difference));
    options.mix.iter().try_for_each(|mix| experiment.explore_mix(mix.clone()))?;
    Ok((experiment, notes))
}

/// Runs that need no baseline, since they are compared with another study's.
pub(crate) fn any_arms(path: &Path, sizes: &[(String, Size)]) -> Result<Experiment<'static>, Problem> {
    let ParsedRuns { mut runs, spending, .. } = read_all(&[path.to_owned()], &Sizes(sizes))?;
    agreement::unify_spellings(&mut runs);
    agreement::check(&runs)?;
    let baseline = agreement::baseline(GREP_ARM, &runs).unwrap_or_else(|_| GREP_ARM.to_owned());
    Ok(Experiment::of_runs(runs.into_iter().map(|(_, run)| run).collect(), spending, baseline, Test::Difference))
}

fn read_all(paths: &[PathBuf], sizes: &Sizes) -> Result<ParsedRuns, Problem> {
    // One run's attempts may lie in several files, so records are gathered first.
    let (mut all, mut results, mut journal) = (ParsedRuns::default(), Results::default(), Journal::default());
    for path in paths {
        let before = all.runs.len() + results.lines_read();
        if path.is_dir() {
            results.read_folder(path)?;
            journal.attempts.extend(Journal::read(path)?.attempts);
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl")) {
            results.read_file(path)?;
        } else {
            all.extend(read_foreign(path, sizes)?);
        }
        if all.runs.len() + results.lines_read() == before {
            return Err(no_runs().in_file(path));
        }
    }
    all.extend(records::read(results, journal, sizes)?);
    if all.runs.is_empty() { Err(no_runs()) } else { Ok(all) }
}

fn read_foreign(path: &Path, sizes: &Sizes) -> Result<ParsedRuns, Problem> {
    let text = Text::read(path)?;
    match text.content.trim_start().chars().next() {
        None => Ok(ParsedRuns::default()),
        Some('{') => published::read(&text, sizes),
        Some(_) => csv::read(&text, sizes),
    }
}

fn no_runs() -> Problem {
    Problem::new("there are no runs here", "give a plan, its folder in results/, or a CSV or JSON file of runs")
}

impl ParsedRuns {
    fn extend(&mut self, other: Self) {
        self.runs.extend(other.runs);
        self.spending.extend(other.spending);
        self.notes.extend(other.notes);
    }
}

/// One of a fixed set of words, such as a size.
fn keyword<T: FromStr + VariantNames>(what: &str, word: &str, place: &Place) -> Result<T, Problem> {
    word.parse().map_err(|_| Problem::unknown(what, word, T::VARIANTS.iter().copied()).at(&place.file, place.line))
}
