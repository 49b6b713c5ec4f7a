//! What a report says, in the order in which it is read: the decision, why, how far to trust it, and then the details.

mod editing;
mod hypotheses;
mod measures;
mod questions;
mod sensitivity;
mod trust;
mod verdicts;
mod why;
mod wrong_answers;

use std::collections::BTreeSet;

use gvg_analysis::CellResult;
use gvg_base::FORMAT;

pub(super) use self::editing::remarks as editing_remarks;
use self::questions::Transcripts;
pub(crate) use self::questions::read_transcripts;
use super::chart;
use super::document::{Block, Document, Fold, Part, Section, TableBlock};
use super::table::Table;
use crate::Report;
use crate::wording::decision::Decision;
use crate::wording::names::{self, Work};
use crate::wording::numbers::{capitalised, counted, joined, listed};
use crate::wording::phrases;

const NO_TEST: &str = "No test: this table only describes.";

pub(super) struct SectionWriter<'a> {
    report: &'a Report,
    /// In reading order.
    cells: Vec<&'a CellResult>,
}

/// Without `transcripts`, it holds no more than the records do.
pub(crate) fn document(report: &Report, transcripts: Option<&Transcripts>) -> Document {
    let (writer, work) = (SectionWriter::of(report), report.names.work);
    let list = if work == Work::Tasks { "Tasks" } else { "Questions" };
    let sections = [
        ("Why", "Why".to_owned(), writer.why()),
        ("Trust", "How far to trust it".to_owned(), writer.trust()),
        ("Tables", "Tables and tests".to_owned(), writer.tables()),
        (list, format!("{}, one by one", capitalised(work.many())), writer.questions(transcripts)),
    ];
    let sections = sections.into_iter().filter(|(.., blocks)| !blocks.is_empty());
    let source = match &report.plan {
        Some(plan) => format!("the records of the plan {plan}"),
        None => report.files.join(", "),
    };
    Document {
        format: FORMAT,
        title: report.title.clone().unwrap_or_else(|| format!("Report: {}", phrases::arms(report))),
        subject: subject(report),
        decision: Decision::of(report),
        chart: chart::cost_and_accuracy(report),
        figures: writer.verdict_table(),
        sections: sections.map(|(name, title, blocks)| Section { name: name.to_owned(), title, blocks }).collect(),
        source: format!("Made by gvg from {source}."),
    }
}

/// "claude-haiku-4-5 on dub, 64 questions".
fn subject(report: &Report) -> String {
    let some = |names: Vec<String>, many: &str| {
        if names.len() > 2 { format!("{} {many}", names.len()) } else { listed(names) }
    };
    let models = some(report.names.actors().into_iter().map(names::model).collect(), "models");
    let repositories = some(report.names.all_repositories().into_iter().cloned().collect(), "repositories");
    let used = report.all_runs.iter().zip(&report.is_used).filter(|(_, is_used)| **is_used);
    let questions = BTreeSet::from_iter(used.map(|(run, _)| (&run.repo, &run.question))).len();
    format!(
        "{models} on {repositories}: {} in {}",
        report.names.work.counted(questions),
        counted(report.runs_used, "run")
    )
}

fn paragraph(text: impl Into<String>) -> Block {
    Block::Paragraph(text.into())
}

fn heading(text: impl Into<String>) -> Block {
    Block::Heading(text.into())
}

/// Those that have something to say.
fn parts<const N: usize>(parts: [(&str, Fold, Vec<Block>); N]) -> impl Iterator<Item = Block> {
    parts.into_iter().filter_map(|(title, fold, blocks)| Part::of(title, fold, blocks)).map(Block::Part)
}

impl<'r> SectionWriter<'r> {
    pub fn of(report: &'r Report) -> Self {
        Self { report, cells: phrases::reading_order(&report.cells) }
    }

    fn tables(&self) -> Vec<Block> {
        let introduction = format!(
            "The verdict is about the whole bill. These tables follow the published method, which describes a typical {}.",
            self.report.names.work.one()
        );
        let parts = parts([
            ("Cost", Fold::Open, self.cost()),
            ("Accuracy", Fold::Open, self.accuracy()),
            ("Hypotheses", Fold::Closed, self.hypotheses()),
            ("Sensitivity", Fold::Closed, self.sensitivity()),
            ("Effort", Fold::Closed, self.effort()),
            ("Fixes by distance", Fold::Closed, self.editing_by_distance()),
            ("By repository", Fold::Closed, self.repositories()),
            ("Runs", Fold::Closed, self.runs()),
            ("Spending", Fold::Closed, self.spending()),
        ]);
        [paragraph(introduction)].into_iter().chain(parts).collect()
    }

    /// A table that starts with a model and an arm. They become headings if they repeat.
    fn table<Row>(&self, table: Table<Row>, test: &str) -> Block {
        let label = |row: usize| table.columns[..2].iter().map(move |column| &column.entries[row]);
        let repeats = (1..table.rows.len()).any(|row| label(row).eq(label(row + 1)));
        Block::Table(self.grouped_table(table, if repeats { 2 } else { 0 }, test))
    }

    /// The one way to add a table, so that each caption names its test, and says if runs are exploratory or scripted.
    pub fn grouped_table<Row>(&self, table: Table<Row>, grouped_by: usize, test: &str) -> TableBlock {
        let scripted = table.has_scripted_runs.then_some(phrases::SCRIPTED);
        let caption =
            joined([Some(test), phrases::exploratory_caption(self.report), scripted].into_iter().flatten(), " ");
        let label = |row: usize| joined(table.columns[..grouped_by].iter().map(|column| &column.entries[row]), ", ");
        let starts_a_group = |row: usize| grouped_by > 0 && (row == 1 || label(row) != label(row - 1));
        let headings = (1..=table.rows.len()).map(|row| starts_a_group(row).then(|| label(row))).collect();
        TableBlock { columns: table.columns, grouped_by, headings, caption }
    }

    /// A table that starts with the columns that name each row's cell.
    fn cell_table<'a, Row>(&self, rows: &'a [Row], cell: impl Fn(&Row) -> &CellResult) -> Table<'a, Row> {
        let names = &self.report.names;
        Table::by_arm(rows, |row| (&cell(row).comparison.actor, &cell(row).comparison.arm))
            .text(names.place_heading(), |row| names.place(cell(row).size))
            .text("kind", |row| phrases::kind_label(cell(row).kind, cell(row).complete))
    }
}
