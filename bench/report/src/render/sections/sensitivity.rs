//! The sensitivity analysis: whether the result holds under other ways of counting.

use gvg_analysis::{CellResult, OUTPUT_WEIGHT, Robustness, Scenario, SensitivityCell, SensitivityResult};

use super::{SectionWriter, heading, paragraph};
use crate::Report;
use crate::render::document::Block;
use crate::wording::numbers::{NONE, capitalised, counted, listed, or_none, ratio, shortened, signed_points};
use crate::wording::{Label, Tone, caveats, phrases};

const MOST_FLIPS: usize = 40;

impl SectionWriter<'_> {
    pub(super) fn sensitivity(&self) -> Vec<Block> {
        let report = self.report;
        let mut rows = Vec::from_iter(report.cells.iter().enumerate().filter(|(_, cell)| cell.cost.ratio.is_some()));
        if rows.is_empty() {
            return Vec::new();
        }
        rows.sort_by_cached_key(|(_, cell)| cell.name());
        let planned = self
            .cell_table(&rows, |(_, cell)| cell)
            .number("as planned", |(_, cell)| both(cell.cost.ratio, cell.accuracy.difference));
        let table = report.sensitivity.iter().fold(planned, |table, SensitivityResult { scenario, cells, .. }| {
            let table = table.number(scenario.label(), |&(at, _)| entry(*scenario, &cells[at]));
            table.toned(|&(at, _)| match cells[at].outcome {
                Robustness::Holds => Tone::Plain,
                Robustness::Flips => Tone::Warning,
                Robustness::CannotTell => Tone::Quiet,
            })
        });
        let explanation =
            |&SensitivityResult { scenario, .. }| format!("{}: {}", capitalised(scenario.label()), meaning(scenario));
        let mut blocks = vec![
            paragraph(
                "Does the result depend on how runs are counted? Here each row is counted again in five ways. A figure \
                 with a sign is the difference in accuracy, in points, and the others are cost ratios. A row flips if its \
                 finding changes, or if the other arm becomes the cheaper one. A \"?\" means that the data \
                 cannot tell.",
            ),
            self.table(table, &phrases::test(report)),
            Block::List(report.sensitivity.iter().map(explanation).collect()),
            heading("Where it flips"),
        ];
        let flips = flips(report);
        blocks.push(if flips.is_empty() {
            paragraph("It flips in no row that could be counted again.")
        } else {
            Block::List(flips)
        });
        let gaps = Vec::from_iter(report.sensitivity.iter().filter_map(|result| {
            let unknown = rows.iter().filter(|(at, _)| result.cells[*at].outcome == Robustness::CannotTell).count();
            let (scenario, cells) = (result.scenario, counted(rows.len(), "row"));
            (unknown > 0).then(|| {
                format!("{}, in {unknown} of {cells}: {}", capitalised(scenario.label()), why_unknown(scenario))
            })
        }));
        if !gaps.is_empty() {
            blocks.extend([heading("Where the data cannot tell"), Block::List(gaps)]);
        }
        blocks
    }
}

fn meaning(scenario: Scenario) -> String {
    match scenario {
        Scenario::ColdCache => {
            "each run pays in full for what it read from other runs' cache. This is an estimate.".into()
        }
        Scenario::Unweighted => "every prompt token counts 1, cached or not.".into(),
        Scenario::OutputPriced => {
            format!("cost is money at the plan's prices. Without prices, each output token adds {OUTPUT_WEIGHT}.")
        }
        Scenario::FailuresCounted => "a failed run counts as wrong, and failed attempts add to the cost.".into(),
        Scenario::OtherGrader => {
            "the lenient grader, which only looks for the key's words, replaces the strict one, or the reverse.".into()
        }
    }
}

fn why_unknown(scenario: Scenario) -> &'static str {
    match scenario {
        Scenario::ColdCache => "without the tokens of each model call, a cold run's cost is unknown or only bounded.",
        Scenario::Unweighted => "the runs lack their input, cache writes and cache reads.",
        Scenario::OutputPriced => "the runs lack their output tokens, or the prices are 0.",
        Scenario::FailuresCounted => "nothing has a cost in both arms.",
        Scenario::OtherGrader => "it takes the answers, and a plan whose keys have evidence.",
    }
}

fn signed(difference: Option<f64>) -> String {
    or_none(difference, |it| Some(signed_points(it)).filter(|it| it != "0").unwrap_or_else(|| "±0".to_owned()))
}

fn both(cost: Option<f64>, accuracy: Option<f64>) -> String {
    format!("{}, {}", or_none(cost, ratio), signed(accuracy))
}

fn ratio_or_range(cell: &SensitivityCell) -> String {
    match cell.ratio_range.map(|range| range.map(ratio)) {
        Some([low, high]) if low != high => format!("{low} to {high}"),
        _ => or_none(cell.ratio, ratio),
    }
}

fn entry(scenario: Scenario, cell: &SensitivityCell) -> String {
    let Some(accuracy) = cell.accuracy.as_ref().filter(|_| cell.ratio.is_some()) else { return NONE.to_owned() };
    let figure = match scenario {
        Scenario::FailuresCounted => both(cell.ratio, accuracy.difference),
        Scenario::OtherGrader => signed(accuracy.difference),
        Scenario::ColdCache | Scenario::Unweighted | Scenario::OutputPriced => ratio_or_range(cell),
    };
    match cell.outcome {
        Robustness::Holds => figure,
        Robustness::Flips => format!("{figure} flips"),
        Robustness::CannotTell => format!("{figure} ?"),
    }
}

/// A sentence for each cell that flips.
fn flips(report: &Report) -> Vec<String> {
    let of_lens = |result: &SensitivityResult| {
        let mut flipped = Vec::from_iter(report.cells.iter().zip(&result.cells));
        flipped.retain(|(_, after)| after.outcome == Robustness::Flips);
        flipped.sort_by_key(|&(_, after)| &after.cell);
        let sentence = |(before, after): (&CellResult, &SensitivityCell)| {
            let (condition, cell) = (capitalised(caveats::condition(result.scenario)), report.names.cell(&after.cell));
            format!("{condition}, then on {cell}, {}.", changes(before, after).join(", and "))
        };
        Vec::from_iter(flipped.into_iter().map(sentence))
    };
    shortened(report.sensitivity.iter().flat_map(of_lens), MOST_FLIPS)
}

fn changes(before: &CellResult, after: &SensitivityCell) -> Vec<String> {
    let accuracy = after.accuracy.as_ref().map_or(before.accuracy.finding, |it| it.finding);
    let cost = after.cost_finding.unwrap_or(before.cost.finding);
    let mut changes = Vec::new();
    let mut change = |what: &str, from: String, to: String| {
        changes.extend((from != to).then(|| format!("{what} goes from {from} to {to}")));
    };
    let range = ratio_or_range(after);
    let range = if range.contains(' ') { format!("between {}", range.replace("to", "and")) } else { range };
    change("the ratio", or_none(before.cost.ratio, ratio), range);
    change("cost", format!("\"{}\"", before.cost.finding.label()), format!("\"{}\"", cost.label()));
    change("accuracy", format!("\"{}\"", before.accuracy.finding.label()), format!("\"{}\"", accuracy.label()));
    changes
}

/// What becomes of the report's verdict number `at` in each scenario.
pub(super) fn verdict_sensitivity(report: &Report, at: usize) -> Vec<String> {
    let Some(planned) = report.verdicts[at].figures.recommendation else { return Vec::new() };
    let such = |verdict| Vec::from_iter(report.sensitivity.iter().filter(|it| it.verdicts[at] == verdict));
    let [same, unknown] =
        [Some(planned), None].map(|it| such(it).into_iter().map(|it| caveats::condition(it.scenario)));
    let mut sentences = caveats::changes_with_counting(report, at);
    sentences.extend(match same.len() {
        0 => None,
        all if all == report.sensitivity.len() => {
            Some(format!("The verdict stays the same in all {all} other ways of counting."))
        }
        _ => Some(format!("It stays the same {}.", listed(same))),
    });
    sentences.extend((unknown.len() > 0).then(|| format!("The data cannot tell what it becomes {}.", listed(unknown))));
    sentences
}
