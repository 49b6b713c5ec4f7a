//! The wording that the page and the terminal share.

use std::collections::BTreeSet;

use gvg_analysis::{AccuracyEstimate, ArmFigures, CellResult, Comparison, Method, group_by};
use gvg_session::Kind;
use gvg_study::{SealEntry, Test};

use crate::Report;
use crate::wording::names::{self, Work};
use crate::wording::numbers::{
    NONE, Rounding, bound_in_points, bounds, counted, joined, listed, or_none, p_value, percent, ratio, shortened,
    signed_points, whole,
};

pub(crate) const SCRIPTED: &str = "Scripted runs: these are not a model's results.";

/// In place of a cell's test.
pub(crate) const SEQUENTIAL: &str = "No test: the study stops when it has a verdict, so these figures only describe. \
    The verdict's own intervals allow for the early stop.";

/// What the tables count cost in.
pub(crate) const TOKEN_EQUIV: &str = "Cost is in tokenEquiv: prompt tokens, weighted as providers price them. An \
    uncached token counts 1, one written to the cache 1.25 (2 if kept for an hour), and one read from it 0.1.";

pub(crate) fn ratio_terms(work: Work) -> String {
    format!(
        "The ratio is the median over {} of the arm's cost ÷ the baseline's, so under 1 the arm is cheaper on a typical \
         one. \"Totals\" is the ratio of the sums, and \"cheaper\" counts those on which the arm costs \
         less. In \"a vs b\" the arm comes first.",
        work.many()
    )
}

pub(crate) fn test(report: &Report) -> String {
    if report.method.is_sequential() {
        return SEQUENTIAL.to_owned();
    }
    let (scale, tests) = scale_and_tests(report);
    format!("Test: two-sided Wilcoxon signed-rank on {scale}, Holm-corrected for {tests}.")
}

pub(crate) fn test_in_brief(report: &Report) -> String {
    if report.method.is_sequential() {
        return "No test, as the study stops early.".to_owned();
    }
    let (scale, tests) = scale_and_tests(report);
    format!("Wilcoxon on {scale}, Holm over {tests}.")
}

fn scale_and_tests(report: &Report) -> (&'static str, String) {
    let scale = match report.method.test {
        Test::LogRatio => "log ratios",
        Test::Difference => "differences",
    };
    (scale, counted(report.cells.iter().filter(|cell| !cell.descriptive).count(), "test"))
}

/// Of a verdict's intervals.
pub(crate) fn interval_level(method: &Method) -> String {
    let [both, each] = [2.0, 1.0].map(|ends| percent(1.0 - ends * method.alpha));
    format!("Intervals have {both} confidence, since each end is a one-sided test at {each}.")
}

pub(crate) fn holm(cell: &CellResult) -> String {
    if cell.descriptive { "no test".to_owned() } else { or_none(cell.cost.p_holm, p_value) }
}

/// Whether the study was preregistered, or else which of its cells were not, and why.
pub(crate) fn exploratory_cells(report: &Report) -> Vec<String> {
    let exploratory = reading_order(&report.cells).into_iter().filter(|cell| cell.exploratory.is_some());
    let mut sentences = Vec::new();
    for (reason, cells) in group_by(exploratory, |cell| cell.exploratory) {
        let names = joined(cells.iter().map(|cell| report.names.cell(&cell.name())), "; ");
        let which = if cells.len() == report.cells.len() { String::new() } else { format!(" ({names})") };
        sentences.extend(reason.map(|reason| format!("Exploratory{which}: {reason}.")));
    }
    if sentences.is_empty() && report.verdicts.iter().any(|it| it.figures.exploratory) {
        sentences.push("Exploratory: the mix was chosen after the runs.".to_owned());
    } else if sentences.is_empty() {
        sentences.push("Confirmatory: the plan was sealed and committed before the runs began.".to_owned());
    }
    sentences
}

/// The same in a few words, for each table.
pub(crate) fn exploratory_caption(report: &Report) -> Option<&'static str> {
    match report.cells.iter().filter(|cell| cell.exploratory.is_some()).count() {
        0 => None,
        all if all == report.cells.len() => Some("Exploratory."),
        _ => Some("Some rows are exploratory: see \"How far to trust it\"."),
    }
}

pub(crate) fn amendment(entry: &SealEntry) -> String {
    let (reason, runs) = (entry.reason.as_deref().unwrap_or_default(), counted(entry.runs, "run"));
    format!("Amended on {}, after {runs}: {reason}", entry.date)
}

pub(crate) fn runs(report: &Report) -> String {
    let left_out: usize = report.left_out.values().sum();
    let left_out = if left_out == 0 { "none".to_owned() } else { whole(left_out as f64) };
    format!("The figures use {}, and leave out {left_out}.", counted(report.runs_used, "run"))
}

pub(crate) fn estimate_heading(report: &Report) -> String {
    format!("ratio ({} CI)", percent(report.method.confidence))
}

pub(crate) fn estimate(cell: &CellResult) -> String {
    or_none(cell.comparison.ratio, ratio) + &bounds(cell.cost.ci_low, cell.cost.ci_high, ratio)
}

/// "+4 (−10 to +18)", in points.
pub(crate) fn difference(estimate: Option<f64>, low: Option<f64>, high: Option<f64>) -> String {
    let bounds = low.zip(high).map(|(low, high)| {
        format!(" ({} to {})", bound_in_points(low, Rounding::Down), bound_in_points(high, Rounding::Up))
    });
    or_none(estimate, signed_points) + &bounds.unwrap_or_default()
}

pub(crate) fn accuracy(accuracy: &AccuracyEstimate) -> String {
    difference(accuracy.difference, accuracy.low, accuracy.high)
}

/// "+4 points (−10 to +18)".
pub(crate) fn accuracy_in_points(estimate: &AccuracyEstimate) -> String {
    accuracy(estimate).replacen(" (", " points (", 1)
}

/// Who answers, in which two arms.
pub(crate) fn model_and_arms(cell: &CellResult) -> String {
    format!("{}: {} vs {}", names::model(&cell.comparison.actor), cell.comparison.arm, cell.comparison.baseline)
}

pub(crate) fn arms(report: &Report) -> String {
    let arms = BTreeSet::from_iter(report.cells.iter().map(|cell| cell.comparison.arm.clone()));
    let arms = if arms.len() > 3 { shortened(arms, 3).join(", ") } else { listed(arms) };
    format!("{arms} against {}", report.method.baseline)
}

pub(crate) fn kind_label(kind: Kind, complete: bool) -> String {
    format!("{kind}{}", if complete { "" } else { " (incomplete)" })
}

pub(crate) fn cheaper_on(comparison: &Comparison) -> String {
    match comparison.questions {
        0 => NONE.to_owned(),
        questions => format!("{} of {questions}", comparison.cheaper_on),
    }
}

pub(crate) fn correct(arm: &ArmFigures) -> String {
    format!("{}/{}", arm.correct, arm.runs)
}

/// A figure for the arm, then for the baseline.
pub(crate) fn versus(comparison: &Comparison, figure: impl Fn(&ArmFigures) -> String) -> String {
    match &comparison.arms {
        [arm, _] if arm.runs == 0 => NONE.to_owned(),
        [arm, baseline] => format!("{} vs {}", figure(arm), figure(baseline)),
    }
}

/// Cells as people read them: small repositories first.
pub(crate) fn reading_order<'a>(cells: impl IntoIterator<Item = &'a CellResult>) -> Vec<&'a CellResult> {
    let mut cells = Vec::from_iter(cells);
    cells.sort_by_key(|cell| (&cell.comparison.actor, &cell.comparison.arm, cell.size, cell.kind));
    cells
}
