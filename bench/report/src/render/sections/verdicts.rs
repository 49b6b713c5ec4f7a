//! The verdicts and the hypotheses: what the study concludes.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use gvg_study::Metric;

use super::survival::fragility;
use super::{Writer, heading, paragraph};
use crate::analysis::{Cell, Report, Ruling, Status, Verdict};
use crate::figures::{
    NONE, bounds, counted, or_none, p_value, percent, points, ratio, shortened, signed_points, whole,
};
use crate::group::group;
use crate::render::document::{Block, Card, Tone};
use crate::render::phrases;
use crate::render::table::Table;

impl Writer<'_> {
    pub fn verdicts(&self) -> Vec<Block> {
        let (report, decision) = (self.report, self.report.method.decision);
        let rule = format!(
            "Each arm is compared with the baseline, {}. To be mounted, it must show a significant saving of {} or \
             more on some kind of question, and rule out a loss of {} points of accuracy.",
            report.method.baseline,
            percent(decision.min_saving),
            points(decision.max_accuracy_loss),
        );
        let mut cards = Vec::from_iter(report.verdicts.iter().enumerate().map(|(at, it)| (it, self.card(at, it))));
        // What is settled comes first, and then what has a saving to show.
        let saves = |it: &Verdict| it.cells.iter().any(|&at| report.cells[at].cost_finding.pays() == Some(true));
        cards.sort_by_key(|(it, _)| (it.verdict.is_none(), !saves(it), it.verdict == Some(Ruling::Inconclusive)));
        let cards = Block::Cards(cards.into_iter().map(|(_, card)| card).collect());
        let blocks = [savings(report).map(Block::Lead), Some(paragraph(rule)), self.overview(), Some(cards)];
        blocks.into_iter().flatten().collect()
    }

    /// All verdicts at a glance, if there are more than a glance takes in.
    fn overview(&self) -> Option<Block> {
        let verdicts = &self.report.verdicts;
        let rows = Vec::from_iter(group(verdicts, |it| (&it.actor, &it.arm)).into_values());
        let table = Table::of(&rows).text("model", |row| &row[0].actor).text("arm", |row| &row[0].arm);
        let table = BTreeSet::from_iter(verdicts.iter().map(|it| it.size)).into_iter().fold(table, |table, size| {
            let at =
                |row: &Vec<&Verdict>| row.iter().find(|it| it.size == size).map_or((NONE, Tone::Quiet), |it| badge(it));
            table.text(&format!("{size} repositories"), |row| at(row).0).toned(|row| at(row).1)
        });
        (verdicts.len() > 2).then(|| self.table(table, &phrases::test(self.report), |row| &row[0].actor))
    }

    fn card(&self, at: usize, verdict: &Verdict) -> Card {
        let text = &verdict.text;
        let facts = [
            ("Cost", text.cost.clone()),
            ("Accuracy", Vec::from_iter(text.accuracy.clone())),
            ("Break-even", Vec::from_iter(text.break_even.clone())),
            ("To settle it", Vec::from_iter(text.new_study.clone())),
            ("Sensitivity", fragility(self.report, at)),
        ];
        let (badge, tone) = badge(verdict);
        let standing = if verdict.exploratory && verdict.verdict.is_some() { "Exploratory. " } else { "" };
        Card {
            title: title(verdict),
            badge: badge.to_owned(),
            tone,
            summary: vec![text.reason.clone()],
            facts: facts.into_iter().filter(|(_, sentences)| !sentences.is_empty()).collect(),
            footnote: Some(format!("{standing}{}", text.scope)),
        }
    }

    pub fn notes(&self) -> Vec<Block> {
        let notes = &self.report.notes;
        Vec::from_iter((!notes.is_empty()).then(|| Block::List(notes.clone())))
    }

    pub fn hypotheses(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        for claim in &self.report.hypotheses {
            let (metric, threshold) = match claim.metric {
                Metric::Cost => ("cost ratio", claim.threshold.to_string()),
                Metric::Accuracy => ("difference in accuracy", format!("{} points", signed_points(claim.threshold))),
                Metric::Overhead => ("fixed overhead", format!("{} tokens", whole(claim.threshold))),
            };
            blocks.push(heading(format!("{}: {} ({})", claim.id, claim.claim, claim.status)));
            blocks.push(paragraph(format!("In each cell, the {metric} is to be {} {threshold}.", claim.direction)));
            let table = Table::of(&claim.cells)
                .text("model", |row| &row.cell.actor)
                .text("arm", |row| &row.cell.arm)
                .text("size", |row| row.cell.size)
                .text("kind", |row| phrases::marked(row.cell.kind, row.complete))
                .text(metric, |row| match claim.metric {
                    Metric::Cost => or_none(row.estimate, ratio) + &bounds(row.ci_low, row.ci_high, ratio),
                    Metric::Accuracy => phrases::difference(row.estimate, row.ci_low, row.ci_high),
                    Metric::Overhead => or_none(row.estimate, whole),
                })
                .number("Holm p", |row| or_none(row.p_holm, p_value))
                .text("status", |row| row.status)
                .toned(|row| match row.status {
                    Status::Supported => Tone::Good,
                    Status::Refuted => Tone::Bad,
                    Status::Open => Tone::Quiet,
                });
            let test = match claim.metric {
                Metric::Cost | Metric::Overhead => "Wilcoxon signed-rank",
                Metric::Accuracy => "Gaffke's",
            };
            let test = format!(
                "Test: {test}, two-sided, against the threshold, with Holm over the plan's family. Scripted, \
                 incomplete and descriptive cells are not judged."
            );
            blocks.push(self.table(table, &test, |row| &row.cell.actor));
        }
        blocks
    }
}

fn badge(verdict: &Verdict) -> (&'static str, Tone) {
    match verdict.verdict {
        Some(Ruling::Mount) => ("Mount", Tone::Good),
        Some(Ruling::DoNotMount) => ("Do not mount", Tone::Bad),
        Some(Ruling::Inconclusive) => ("Inconclusive", Tone::Warning),
        None => ("No verdict", Tone::Quiet),
    }
}

pub(in crate::render) fn title(verdict: &Verdict) -> String {
    format!("{} with {}, {} repositories", verdict.actor, verdict.arm, verdict.size)
}

/// The finding in a sentence, unless no model's cell could be tested.
pub(in crate::render) fn savings(report: &Report) -> Option<String> {
    let judged = report.verdicts.iter().filter(|verdict| verdict.verdict.is_some()).flat_map(|it| &it.cells);
    let tested = Vec::from_iter(judged.map(|&at| &report.cells[at]).filter(|cell| cell.p_holm.is_some()));
    let saves = |cell: &&&Cell| cell.cost.significant_change(&report.method) == Some(Ordering::Less);
    let name = |cell: &&Cell| {
        let (comparison, estimate) = (&cell.comparison, or_none(cell.cost.ratio, ratio));
        let (actor, arm) = (&comparison.actor, &comparison.arm);
        let totals = cell.cost.ratio_of_totals.filter(|totals| *totals >= 1.0);
        let but = totals.map(|totals| format!(", but {} in total", ratio(totals))).unwrap_or_default();
        format!("{actor} with {arm} on {} repositories, {} questions (ratio {estimate}{but})", cell.size, cell.kind)
    };
    let (saving, all) = (Vec::from_iter(tested.iter().filter(saves).map(name)), counted(tested.len(), "comparison"));
    (!tested.is_empty()).then(|| match &saving[..] {
        [] => format!("There is no significant saving in {all}."),
        [only] => format!("The only significant saving in {all} is {only}."),
        _ => format!(
            "Of {all}, {} show a significant saving: {}.",
            saving.len(),
            shortened(saving.clone(), 4).join("; ")
        ),
    })
}
