//! Does the result survive other ways of counting?

use super::{Writer, capital, heading, labelled, paragraph};
use crate::analysis::{Cell, Lens, OUTPUT_WEIGHT, Outcome, Recount, Recounted, Report};
use crate::figures::{NONE, counted, or_none, ratio, shortened, signed_points};
use crate::group::group;
use crate::render::document::{Block, Tone};
use crate::render::phrases;

const MOST_FLIPS: usize = 40;

impl Writer<'_> {
    pub fn survival(&self) -> Vec<Block> {
        let report = self.report;
        let mut rows = Vec::from_iter(report.cells.iter().enumerate().filter(|(_, cell)| cell.cost.ratio.is_some()));
        if rows.is_empty() {
            return Vec::new();
        }
        rows.sort_by_cached_key(|(_, cell)| cell.name());
        let planned = labelled(&rows, |(_, cell)| cell)
            .number("as planned", |(_, cell)| both(cell.cost.ratio, cell.accuracy.difference));
        let table = report.sensitivity.iter().fold(planned, |table, Recount { lens, cells, .. }| {
            table.number(&lens.to_string(), |&(at, _)| entry(*lens, &cells[at])).toned(|&(at, _)| {
                match cells[at].outcome {
                    Outcome::Holds => Tone::Plain,
                    Outcome::Flips => Tone::Warning,
                    Outcome::CannotTell => Tone::Quiet,
                }
            })
        });
        let mut blocks = vec![
            paragraph(
                "Does the result survive? Each cell is counted again in five ways. A figure with a sign is the \
                 difference in accuracy, in points; the others are cost ratios. A cell flips if it wins or loses a \
                 finding, or if the other arm becomes the cheaper one. A question mark means that the data cannot tell.",
            ),
            self.table(table, &phrases::test(report), |(_, cell)| &cell.comparison.actor),
            Block::List(
                report.sensitivity.iter().map(|it| format!("{}: {}", capital(it.lens), meaning(it.lens))).collect(),
            ),
            heading("Where it flips"),
        ];
        let flips = flips(report, MOST_FLIPS);
        blocks.push(if flips.is_empty() {
            paragraph("In no cell that could be counted again.")
        } else {
            Block::List(flips)
        });
        let gaps = Vec::from_iter(report.sensitivity.iter().filter_map(|recount| {
            let unknown = rows.iter().filter(|(at, _)| recount.cells[*at].outcome == Outcome::CannotTell).count();
            let (lens, cells) = (recount.lens, counted(rows.len(), "cell"));
            (unknown > 0).then(|| format!("{}, in {unknown} of {cells}: {}", capital(lens), lack(lens)))
        }));
        if !gaps.is_empty() {
            blocks.extend([heading("Where the data cannot tell"), Block::List(gaps)]);
        }
        blocks
    }
}

fn meaning(lens: Lens) -> String {
    match lens {
        Lens::ColdCache => {
            "an estimate, in which each run pays in full for what it read from other runs' cache.".into()
        }
        Lens::Unweighted => "every prompt token counts 1, cached or not.".into(),
        Lens::OutputPriced => {
            format!("money at the plan's prices; without prices, tokenEquiv + {OUTPUT_WEIGHT} × output tokens.")
        }
        Lens::FailuresCounted => "a failed run is a wrong answer, and its question pays for failed attempts.".into(),
        Lens::OtherGrader => "contains in place of strict, or the reverse.".into(),
    }
}

fn lack(lens: Lens) -> &'static str {
    match lens {
        Lens::ColdCache => "without the tokens of each model call, a cold run's cost is unknown or only bounded.",
        Lens::Unweighted => "the runs lack their input, cache writes and cache reads.",
        Lens::OutputPriced => "the runs lack their output tokens, or the prices are 0.",
        Lens::FailuresCounted => "no question has a cost in both arms.",
        Lens::OtherGrader => "it takes the answers, and a plan whose keys have evidence.",
    }
}

fn signed(difference: Option<f64>) -> String {
    or_none(difference, |it| Some(signed_points(it)).filter(|it| it != "0").unwrap_or_else(|| "±0".to_owned()))
}

fn both(cost: Option<f64>, accuracy: Option<f64>) -> String {
    format!("{}, {}", or_none(cost, ratio), signed(accuracy))
}

fn recounted_ratio(cell: &Recounted) -> String {
    match cell.ratio_range.map(|range| range.map(ratio)) {
        Some([low, high]) if low != high => format!("{low} to {high}"),
        _ => or_none(cell.ratio, ratio),
    }
}

fn entry(lens: Lens, cell: &Recounted) -> String {
    let Some(accuracy) = cell.accuracy.as_ref().filter(|_| cell.ratio.is_some()) else { return NONE.to_owned() };
    let figure = match lens {
        Lens::FailuresCounted => both(cell.ratio, accuracy.difference),
        Lens::OtherGrader => signed(accuracy.difference),
        Lens::ColdCache | Lens::Unweighted | Lens::OutputPriced => recounted_ratio(cell),
    };
    match cell.outcome {
        Outcome::Holds => figure,
        Outcome::Flips => format!("{figure} flips"),
        Outcome::CannotTell => format!("{figure} ?"),
    }
}

/// A sentence for each cell that flips, up to `most`.
pub(in crate::render) fn flips(report: &Report, most: usize) -> Vec<String> {
    let of_lens = |recount: &Recount| {
        let mut flipped = Vec::from_iter(report.cells.iter().zip(&recount.cells));
        flipped.retain(|(_, after)| after.outcome == Outcome::Flips);
        flipped.sort_by_key(|&(_, after)| &after.cell);
        let sentence = |(before, after): (&Cell, &Recounted)| {
            format!("{}: for {}, {}.", capital(recount.lens), after.cell, changes(before, after).join(", and "))
        };
        Vec::from_iter(flipped.into_iter().map(sentence))
    };
    shortened(report.sensitivity.iter().flat_map(of_lens), most)
}

fn changes(before: &Cell, after: &Recounted) -> Vec<String> {
    let accuracy = after.accuracy.as_ref().map_or(before.accuracy.finding, |it| it.finding);
    let cost = after.cost_finding.unwrap_or(before.cost_finding);
    let mut changes = Vec::new();
    let mut change = |what: &str, from: String, to: String| {
        changes.extend((from != to).then(|| format!("{what} goes from {from} to {to}")));
    };
    let range = recounted_ratio(after);
    let range = if range.contains(' ') { format!("between {}", range.replace("to", "and")) } else { range };
    change("the ratio", or_none(before.cost.ratio, ratio), range);
    change("cost", format!("\"{}\"", before.cost_finding), format!("\"{cost}\""));
    change("accuracy", format!("\"{}\"", before.accuracy.finding), format!("\"{accuracy}\""));
    changes
}

/// What the lenses make of the verdict at this place.
pub(super) fn fragility(report: &Report, at: usize) -> Vec<String> {
    let Some(ruling) = report.verdicts[at].verdict else { return Vec::new() };
    let groups = group(&report.sensitivity, |it| it.verdicts[at].map(|other| (other != ruling, other)));
    let sentence = |recounts: &Vec<&Recount>| {
        let lenses = Vec::from_iter(recounts.iter().map(|it| it.lens.to_string())).join(", ");
        match recounts[0].verdicts[at] {
            Some(other) if other == ruling => format!("It holds with: {lenses}."),
            Some(other) => format!("It becomes \"{other}\" with: {lenses}."),
            None => format!("The data cannot tell with: {lenses}."),
        }
    };
    groups.values().rev().map(sentence).collect()
}
