//! The published method's tables: cost, accuracy and effort, by cell and by repository.

use gvg_analysis::{ArmFigures, CellResult, RunCounts, Tokens};

use super::{NO_TEST, SectionWriter, heading, paragraph};
use crate::render::chart;
use crate::render::document::Block;
use crate::render::table::Table;
use crate::wording::numbers::{
    NONE, bounds, calls, joined, money, or_none, p_value, percent, ratio, rounded_percent, seconds, share, whole,
};
use crate::wording::phrases::{self, versus};
use crate::wording::{Label, Tone};

/// The tone of a finding that is settled one way or the other.
fn settled(is_good: Option<bool>) -> Tone {
    is_good.map_or(Tone::Quiet, |is_good| if is_good { Tone::Good } else { Tone::Bad })
}

impl<'r> SectionWriter<'r> {
    /// The published study's table.
    pub fn cost_table(&self) -> Table<'_, &'r CellResult> {
        self.cell_table(&self.cells, |cell| cell)
            .number("median cost", |cell| versus(&cell.comparison, |arm| or_none(arm.median_cost, whole)))
            .text(&phrases::estimate_heading(self.report), |cell| phrases::estimate(cell))
            .number("totals", |cell| or_none(cell.comparison.ratio_of_totals, ratio))
            .number("cheaper", |cell| phrases::cheaper_on(&cell.comparison))
            .number("p", |cell| or_none(cell.cost.p, p_value))
            .only_if(!self.report.method.is_sequential())
            .number("Holm p", |cell| phrases::holm(cell))
            .only_if(!self.report.method.is_sequential())
    }

    pub(super) fn cost(&self) -> Vec<Block> {
        let work = self.report.names.work;
        let table = (self.cost_table().text("finding", |cell| cell.cost.finding.label()))
            .toned(|cell| settled(cell.cost.finding.pays()))
            .only_if(!self.report.method.is_sequential());
        let blocks = [
            Some(paragraph(phrases::TOKEN_EQUIV)),
            Some(paragraph(phrases::ratio_terms(work))),
            Some(self.table(table, &phrases::test(self.report))),
            chart::forest(&self.cells, self.report).map(Block::Chart),
            chart::paired_costs(&self.cells, work).map(Block::Chart),
        ];
        blocks.into_iter().flatten().collect()
    }

    pub(super) fn accuracy(&self) -> Vec<Block> {
        let (method, work) = (&self.report.method, self.report.names.work);
        let introduction = format!(
            "These are the correct runs, with the {} Clopper-Pearson interval of their share. The difference is the arm \
             minus the baseline, in percentage points, and counts each {} once. The cost per correct run is the cost of \
             all runs ÷ the correct ones.",
            percent(method.confidence),
            work.one(),
        );
        let correct = |arm: &ArmFigures| phrases::correct(arm) + &bounds(arm.accuracy_low, arm.accuracy_high, share);
        let side = |at: usize| move |cell: &&CellResult| correct(&cell.comparison.arms[at]);
        let table = self
            .cell_table(&self.cells, |cell| cell)
            .text("correct in the arm", side(0))
            .text("in the baseline", side(1))
            .text("difference", |cell| phrases::accuracy(&cell.accuracy))
            .number("cost per correct run", |cell| versus(&cell.comparison, |arm| or_none(arm.cost_per_correct, whole)))
            .text("finding", |cell| cell.accuracy.finding.label())
            .toned(|cell| settled(cell.accuracy.finding.suffices()))
            .only_if(!method.is_sequential());
        let test =
            format!("Test: Gaffke's, on paired {}; each bound holds at {}.", work.many(), percent(1.0 - method.alpha));
        let test = if method.is_sequential() { phrases::SEQUENTIAL.to_owned() } else { test };
        vec![paragraph(introduction), self.table(table, &test)]
    }

    pub(super) fn effort(&self) -> Vec<Block> {
        type Column = (&'static str, fn(&ArmFigures) -> Option<f64>, fn(f64) -> String);
        let columns: [Column; 4] = [
            ("model calls", |arm| arm.model_calls, calls),
            ("wall time, s", |arm| arm.wall_ms, seconds),
            ("output tokens", |arm| arm.output_tokens, whole),
            ("money", |arm| arm.mean_money, money),
        ];
        let arms = || self.cells.iter().flat_map(|cell| &cell.comparison.arms);
        let known = Vec::from_iter(columns.iter().filter(|(_, value, _)| arms().any(|arm| value(arm).is_some())));
        let mut blocks = Vec::new();
        if !known.is_empty() {
            let table =
                known.iter().fold(self.cell_table(&self.cells, |cell| cell), |table, (title, value, figure)| {
                    table.number(title, |cell| versus(&cell.comparison, |arm| or_none(value(arm), figure)))
                });
            let priced = arms().any(|arm| arm.mean_money.is_some());
            let money = if priced { " Money is the mean, at each model's prices." } else { "" };
            let one = self.report.names.work.one();
            blocks.push(paragraph(format!("This is what the median {one} takes, with the arm first.{money}")));
            blocks.push(self.table(table, NO_TEST));
        }
        blocks.extend(self.token_use());
        blocks.extend(chart::context_growth(&self.cells).map(Block::Chart));
        blocks.extend(self.overhead());
        blocks
    }

    fn token_use(&self) -> Vec<Block> {
        type Column = (&'static str, fn(Tokens) -> String);
        let columns: [Column; 4] = [
            ("fixed prompt", |it| whole(it.fixed_prompt)),
            ("tool results", |it| whole(it.tool_results)),
            ("read from the cache", |it| rounded_percent(it.cached / it.prompt().max(1.0))),
            ("output", |it| or_none(it.output, whole)),
        ];
        let names = &self.report.names;
        let table = Table::by_arm(&self.report.token_use, |row| (&row.actor, &row.arm))
            .text(names.place_heading(), |row| names.place(row.size));
        let table = columns.into_iter().fold(table, |table, (title, figure)| {
            table.number(title, |row| format!("{} vs {}", figure(row.in_arm), figure(row.in_baseline)))
        });
        if table.rows.is_empty() {
            return Vec::new();
        }
        let introduction = format!("These are the mean tokens of one {}, at the verdict's mix.", names.work.one());
        vec![heading("Tokens"), paragraph(introduction), self.table(table, NO_TEST)]
    }

    fn overhead(&self) -> Vec<Block> {
        let names = &self.report.names;
        let table = Table::by_arm(&self.report.overhead, |row| (&row.actor, &row.arm))
            .text(names.place_heading(), |row| names.place(row.size))
            .number(names.work.many(), |row| row.questions)
            .number("tokens", |row| whole(row.tokens));
        if table.rows.is_empty() {
            return Vec::new();
        }
        let introduction = "An arm's tools and rule make every prompt longer. This is the median of what they add to the \
                            first model call.";
        vec![heading("Fixed overhead"), paragraph(introduction), self.table(table, NO_TEST)]
    }

    pub(super) fn repositories(&self) -> Vec<Block> {
        let table = Table::by_arm(&self.report.repositories, |row| (&row.comparison.actor, &row.comparison.arm))
            .text("repository", |row| &row.repo)
            .text("size", |row| row.size)
            .text("kind", |row| row.kind)
            .number("ratio", |row| or_none(row.comparison.ratio, ratio))
            .number("ratio of totals", |row| or_none(row.comparison.ratio_of_totals, ratio))
            .number("cheaper on", |row| phrases::cheaper_on(&row.comparison))
            .number("correct", |row| versus(&row.comparison, phrases::correct))
            .number("median model calls", |row| versus(&row.comparison, |arm| or_none(arm.model_calls, calls)));
        Vec::from_iter(
            (self.report.names.all_repositories().len() > 1 && !table.rows.is_empty())
                .then(|| self.table(table, NO_TEST)),
        )
    }

    pub(super) fn spending(&self) -> Vec<Block> {
        let rows = &self.report.spending;
        if rows.is_empty() {
            return Vec::new();
        }
        let amount = |count: u64| whole(count as f64);
        let mut table = Table::by_arm(rows, |row| (&row.actor, &row.arm))
            .number("tokens", |row| amount(row.usage.total()))
            .number("tokenEquiv", |row| amount(row.token_equiv))
            .number("of which wasted", |row| amount(row.all_wasted()))
            .number("calls of unknown cost", |row| row.calls_in_flight + row.uncounted_calls);
        if rows.iter().any(|row| row.embedding_tokens > 0) {
            table = table.number("embedding tokens", |row| amount(row.embedding_tokens));
        }
        if rows.iter().any(|row| row.money.is_some()) {
            table = table.number("money", |row| or_none(row.money, money));
        }
        let introduction = "This sums every call of every attempt, so you can check it against the provider's bill. \
            Tokens include output. Wasted tokens went to attempts that are not in the results, and the notes say \
            why.";
        vec![paragraph(introduction), self.table(table, NO_TEST)]
    }

    pub(super) fn runs(&self) -> Vec<Block> {
        let never_called = |row: &RunCounts| match row.graph_use_known {
            0 => NONE.to_owned(),
            known => format!("{} of {known}", row.never_called_graph),
        };
        let left_out = |row: &RunCounts| match row.left_out.len() {
            0 => "0".to_owned(),
            _ => joined(row.left_out.iter().map(|(why, runs)| format!("{}: {runs}", why.label())), "; "),
        };
        let table = Table::by_arm(&self.report.runs, |row| (&row.actor, &row.arm))
            .number("used", |row| row.used)
            .number("stopped by a limit", |row| row.censored)
            .number("never called the server", never_called)
            .number("failed attempts", |row| row.failed_attempts)
            .text("left out", left_out);
        vec![self.table(table, NO_TEST)]
    }
}
