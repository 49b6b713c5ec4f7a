//! All tables, as a page.

use gvg_session::Kind;
use gvg_study::Metric;

use super::phrases::{self, versus};
use super::table::{Align, Table};
use crate::analysis::{ArmFigures, Cell, Report, Tally};
use crate::figures::{NONE, calls, or_none, p_value, percent, ratio, share, whole};
use crate::run::Actor;
use gvg_study::escape;

const NO_TEST: &str = "No test: this table only describes.";

pub(crate) fn markdown(report: &Report) -> String {
    let mut page = Page { report, blocks: Vec::new() };
    page.introduction();
    page.cost();
    page.accuracy();
    page.hypotheses();
    page.overhead();
    page.repositories();
    page.runs();
    page.amendments();
    page.blocks.join("\n\n") + "\n"
}

struct Page<'a> {
    report: &'a Report,
    blocks: Vec<String>,
}

impl Page<'_> {
    fn introduction(&mut self) {
        let report = self.report;
        self.heading("#", report.title.as_deref().unwrap_or("Report"));
        self.paragraph(&match &report.plan {
            Some(plan) => format!("Generated from the records of the plan {plan}."),
            None => format!("Generated from {}.", report.files.join(", ")),
        });
        self.paragraph(&format!(
            "{} Cost is tokenEquiv: uncached input + 1.25 × cache writes + 0.1 × cache reads. Each arm is compared with \
             the baseline, {}; in \"a vs b\" the arm comes first. The figures cover only the repositories named below.",
            phrases::runs(report),
            report.method.baseline
        ));
        phrases::standing(report).iter().for_each(|sentence| self.paragraph(sentence));
        if !report.notes.is_empty() {
            let items: Vec<String> = report.notes.iter().map(|note| format!("- {}", escape::markdown(note))).collect();
            self.blocks.push(items.join("\n"));
        }
    }

    fn cost(&mut self) {
        let cells = phrases::reading_order(&self.report.cells);
        self.heading("##", "Cost");
        self.paragraph(
            "The ratio is the median over questions of arm ÷ baseline, with its exact bootstrap interval: under 1, the \
             arm is cheaper on a typical question. The ratio of totals is what the bill follows.",
        );
        let table = labelled(&cells)
            .number("median cost", |cell| versus(&cell.comparison, |arm| or_none(arm.median_cost, whole)))
            .text(&phrases::estimate_heading(self.report), |cell| phrases::estimate(cell))
            .number("ratio of totals", |cell| or_none(cell.comparison.ratio_of_totals, ratio))
            .number("cheaper on", |cell| phrases::cheaper_on(&cell.comparison))
            .number("p", |cell| or_none(cell.p, p_value))
            .number("Holm p", |cell| phrases::holm(cell));
        self.table(&table, &phrases::test(self.report), |cell| &cell.comparison.actor);
    }

    fn accuracy(&mut self) {
        let cells = phrases::reading_order(&self.report.cells);
        self.heading("##", "Accuracy");
        self.paragraph(&format!(
            "Correct runs, with the {} Clopper-Pearson interval of their share. Cost per correct answer is the cost of \
             all runs ÷ the correct ones. A censored run was stopped by a limit.",
            percent(self.report.method.confidence)
        ));
        let correct =
            |arm: &ArmFigures| phrases::correct(arm) + &phrases::bounds(arm.accuracy_low, arm.accuracy_high, share);
        let table = labelled(&cells)
            .text("correct", |cell| versus(&cell.comparison, correct))
            .number("cost per correct answer", |cell| {
                versus(&cell.comparison, |arm| or_none(arm.cost_per_correct, whole))
            })
            .number("censored", |cell| versus(&cell.comparison, |arm| arm.censored.to_string()));
        self.table(&table, NO_TEST, |cell| &cell.comparison.actor);
    }

    fn hypotheses(&mut self) {
        if self.report.hypotheses.is_empty() {
            return;
        }
        self.heading("##", "Hypotheses");
        self.paragraph("The plan's claims, each beside its estimates. They are not judged here.");
        let ratio_heading = phrases::estimate_heading(self.report);
        for hypothesis in &self.report.hypotheses {
            let (metric, heading, figure): (_, &str, fn(f64) -> String) = match hypothesis.metric {
                Metric::Cost => ("cost ratio", &ratio_heading, ratio),
                Metric::Accuracy => ("share of correct runs, arm minus baseline,", "difference", share),
                Metric::Overhead => ("fixed overhead", "tokens", whole),
            };
            self.heading("###", &format!("{}: {}", hypothesis.id, hypothesis.claim));
            self.paragraph(&format!(
                "In each cell, the {metric} is to be {} {}.",
                hypothesis.direction, hypothesis.threshold
            ));
            let table = Table::of(&hypothesis.cells)
                .text("model", |row| &row.actor)
                .text("arm", |row| &row.arm)
                .text("size", |row| row.size)
                .text("kind", |row| marked(row.kind, row.complete))
                .text(heading, |row| or_none(row.estimate, figure) + &phrases::bounds(row.ci_low, row.ci_high, figure));
            self.table(&table, NO_TEST, |row| &row.actor);
        }
    }

    fn overhead(&mut self) {
        if self.report.overhead.is_empty() {
            return;
        }
        self.heading("##", "Fixed overhead");
        self.paragraph("Prompt tokens of the first model call, arm minus baseline: the median over paired questions.");
        let table = Table::of(&self.report.overhead)
            .text("model", |row| &row.actor)
            .text("arm", |row| &row.arm)
            .text("size", |row| row.size)
            .number("questions", |row| row.questions)
            .number("tokens", |row| whole(row.tokens));
        self.table(&table, NO_TEST, |row| &row.actor);
    }

    fn repositories(&mut self) {
        if self.report.repositories.is_empty() {
            return;
        }
        self.heading("##", "By repository");
        let table = Table::of(&self.report.repositories)
            .text("model", |row| &row.comparison.actor)
            .text("arm", |row| &row.comparison.arm)
            .text("repository", |row| &row.repo)
            .text("size", |row| row.size)
            .text("kind", |row| row.kind)
            .number("ratio", |row| or_none(row.comparison.ratio, ratio))
            .number("ratio of totals", |row| or_none(row.comparison.ratio_of_totals, ratio))
            .number("cheaper on", |row| phrases::cheaper_on(&row.comparison))
            .number("correct", |row| versus(&row.comparison, phrases::correct))
            .number("median model calls", |row| versus(&row.comparison, |arm| or_none(arm.model_calls, calls)));
        self.table(&table, NO_TEST, |row| &row.comparison.actor);
    }

    fn runs(&mut self) {
        self.heading("##", "Runs");
        let never_called = |row: &Tally| match row.graph_use_known {
            0 => NONE.to_owned(),
            known => format!("{} of {known}", row.never_called_graph),
        };
        let left_out =
            |row: &Tally| match Vec::from_iter(row.left_out.iter().map(|(why, runs)| format!("{runs} {why}"))) {
                reasons if reasons.is_empty() => "0".to_owned(),
                reasons => reasons.join(", "),
            };
        let table = Table::of(&self.report.runs)
            .text("model", |row| &row.actor)
            .text("arm", |row| &row.arm)
            .number("used", |row| row.used)
            .number("censored", |row| row.censored)
            .number("never called the graph", never_called)
            .number("failed attempts", |row| row.failed_attempts)
            .text("left out", left_out);
        self.table(&table, NO_TEST, |row| &row.actor);
    }

    fn amendments(&mut self) {
        if !self.report.amendments.is_empty() {
            self.heading("##", "Amendments");
        }
        for amendment in &self.report.amendments {
            self.paragraph(&phrases::amendment(amendment));
            let changes = amendment.changes.iter().map(|change| format!("- {}", escape::markdown(&change.to_string())));
            self.blocks.push(Vec::from_iter(changes).join("\n"));
        }
    }

    fn heading(&mut self, level: &str, text: &str) {
        self.blocks.push(format!("{level} {}", escape::markdown(text)));
    }

    fn paragraph(&mut self, text: &str) {
        self.blocks.push(escape::markdown(text));
    }

    /// The one way to print a table, so that each names its test and owns up to exploratory and scripted runs.
    fn table<Row>(&mut self, table: &Table<Row>, test: &str, actor: impl Fn(&Row) -> &Actor) {
        let mut lines = table.padded(escape::markdown);
        let rule = table.columns.iter().zip(&lines[0]).map(|(column, heading)| {
            "-".repeat(heading.len() - 1) + if column.align == Align::Left { "-" } else { ":" }
        });
        lines.insert(1, rule.collect());
        self.blocks.push(Vec::from_iter(lines.iter().map(|line| format!("| {} |", line.join(" | ")))).join("\n"));
        let scripted = table.rows.iter().any(|row| actor(row).scripted);
        let caption = [Some(test), phrases::exploratory(self.report), scripted.then_some(phrases::SCRIPTED)];
        self.paragraph(&Vec::from_iter(caption.into_iter().flatten()).join(" "));
    }
}

/// A table that starts with the columns that name a cell.
fn labelled<'a, 'c>(cells: &'a [&'c Cell]) -> Table<'a, &'c Cell> {
    Table::of(cells)
        .text("model", |cell| &cell.comparison.actor)
        .text("arm", |cell| &cell.comparison.arm)
        .text("size", |cell| cell.size)
        .text("kind", |cell| marked(cell.kind, cell.complete))
}

fn marked(kind: Kind, complete: bool) -> String {
    format!("{kind}{}", if complete { "" } else { " (incomplete)" })
}
