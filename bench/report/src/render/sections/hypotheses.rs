//! The plan's hypotheses, each with the cells that it names.

use gvg_analysis::HypothesisStatus;
use gvg_study::Metric;

use super::{SectionWriter, heading, paragraph};
use crate::render::document::Block;
use crate::render::table::Table;
use crate::wording::numbers::{bounds, or_none, p_value, ratio, signed_points, whole};
use crate::wording::{Tone, phrases};

impl SectionWriter<'_> {
    pub(super) fn hypotheses(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        for claim in &self.report.hypotheses {
            let (metric, threshold) = match claim.metric {
                Metric::Cost => ("cost ratio", claim.threshold.to_string()),
                Metric::Accuracy => ("difference in accuracy", format!("{} points", signed_points(claim.threshold))),
                Metric::Overhead => ("fixed overhead", format!("{} tokens", whole(claim.threshold))),
            };
            blocks.push(heading(format!("{}: {} ({})", claim.id, claim.claim, claim.status)));
            blocks.push(paragraph(format!(
                "The claim holds if, in each row, the {metric} is {} {threshold}.",
                claim.direction
            )));
            let table = Table::by_arm(&claim.cells, |row| (&row.cell.actor, &row.cell.arm))
                .text(self.report.names.place_heading(), |row| self.report.names.place(row.cell.size))
                .text("kind", |row| phrases::kind_label(row.cell.kind, row.complete))
                .text(metric, |row| match claim.metric {
                    Metric::Cost => or_none(row.estimate, ratio) + &bounds(row.ci_low, row.ci_high, ratio),
                    Metric::Accuracy => phrases::difference(row.estimate, row.ci_low, row.ci_high),
                    Metric::Overhead => or_none(row.estimate, whole),
                })
                .number("Holm p", |row| or_none(row.p_holm, p_value))
                .text("status", |row| row.status)
                .toned(|row| match row.status {
                    HypothesisStatus::Supported => Tone::Good,
                    HypothesisStatus::Refuted => Tone::Bad,
                    HypothesisStatus::Open => Tone::Quiet,
                });
            let test = match claim.metric {
                Metric::Cost | Metric::Overhead => "Wilcoxon signed-rank",
                Metric::Accuracy => "Gaffke's",
            };
            let test = format!(
                "Test: {test}, two-sided, against the threshold, and corrected for all tests of the plan. Scripted, \
                 incomplete and descriptive rows are not judged."
            );
            blocks.push(self.table(table, &test));
        }
        blocks
    }
}
