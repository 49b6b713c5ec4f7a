//! The table of runs, one a row, as CSV and as Parquet.

use std::io::Cursor;

use gvg_analysis::{Answer, FunctionCosts, Measures, RunResult};
use gvg_base::{FORMAT, escape};
use gvg_session::{CliDeviation, Kind};
use polars::prelude::{Column, DataFrame, ParquetCompression, ParquetReader, ParquetWriter, SerReader};

use crate::Report;

/// A spreadsheet would run a cell that starts with one of these, so CSV puts an apostrophe before it.
pub(crate) const FORMULA_STARTS: [char; 5] = ['=', '+', '-', '@', '\t'];

enum Values {
    Text(Vec<Option<String>>),
    Count(Vec<Option<u64>>),
    Number(Vec<Option<f64>>),
    Flag(Vec<Option<bool>>),
}

pub(crate) struct RunTable {
    rows: usize,
    columns: Vec<(&'static str, Values)>,
}

/// Whether an agent CLI had its usual tools, or only those that read and search files.
fn cli_tools(run: &RunResult) -> Option<&'static str> {
    let has_usual =
        run.record()?.cli.as_ref()?.departures.contains(&CliDeviation::OtherTools) || run.kind == Kind::Edit;
    Some(if has_usual { "usual" } else { "files_only" })
}

impl RunTable {
    pub fn of(report: &Report) -> Self {
        let runs = || report.all_runs.iter();
        let measures = || runs().map(|run| run.measures());
        let text = |value: fn(&RunResult) -> Option<String>| Values::Text(runs().map(value).collect());
        let count = |value: fn(&RunResult) -> u64| Values::Count(runs().map(|run| Some(value(run))).collect());
        let measure = |value: fn(&Measures) -> Option<u64>| Values::Count(measures().map(|it| value(it?)).collect());
        let flag = |value: fn(&Measures) -> Option<bool>| Values::Flag(measures().map(|it| value(it?)).collect());
        let functions = |value: fn(&[FunctionCosts]) -> Option<u64>| {
            Values::Count(runs().map(|run| value(&run.function_costs()?)).collect())
        };
        let keys = || runs().map(|run| Some((report.keys.of_run(run)?, run)));
        let mut columns = vec![
            ("run", text(|run| Some(run.record()?.run.to_string()))),
            ("agent", text(|run| run.actor.agent.clone())),
            ("model", text(|run| Some(run.actor.model.clone()))),
            ("repo", text(|run| Some(run.repo.clone()))),
            ("size", text(|run| Some(run.size.to_string()))),
            ("question", text(|run| Some(run.question.clone()))),
            ("kind", text(|run| Some(run.kind.to_string()))),
            ("arm", text(|run| Some(run.arm.clone()))),
            ("rep", count(|run| run.rep)),
            ("status", text(|run| Some(status(run).to_owned()))),
            ("used", Values::Flag(report.is_used.iter().copied().map(Some).collect())),
            ("correct", flag(|it| Some(it.answer == Answer::Correct))),
            ("cause", text(|run| Some(run.measures()?.cause?.to_string()))),
            ("token_equiv", measure(|it| Some(it.cost))),
            ("input", measure(|it| Some(it.prompt?.input))),
            ("cache_write", measure(|it| Some(it.prompt?.cache_write()))),
            ("cache_read", measure(|it| Some(it.prompt?.cache_read))),
            ("output", measure(|it| it.output)),
            ("money", Values::Number(measures().map(|it| it?.money).collect())),
            ("model_calls", measure(|it| it.model_calls)),
            ("first_call_prompt", measure(|it| it.first_call_prompt)),
            ("graph_calls", measure(|it| it.graph_calls)),
            ("wall_ms", measure(|it| it.wall_ms)),
            ("failed_attempts", count(|run| run.failed_attempts as u64)),
            ("wasted", count(|run| run.wasted)),
            ("answer", text(|run| Some(run.record()?.submission()?.to_string()))),
            ("format", count(|_| FORMAT.into())),
            // New columns come last, since a script may read by position.
            ("cache_write_1h", measure(|it| Some(it.prompt?.cache_write_1h))),
            ("failed_cost", count(|run| run.failed_cost)),
            ("functions", functions(|all| Some(all.len() as u64))),
            ("distance", functions(|all| all.iter().filter_map(|it| it.distance).min().map(u64::from))),
            ("functions_seen", functions(|all| Some(all.iter().filter_map(|it| it.seen).count() as u64))),
            ("functions_edited", functions(|all| Some(all.iter().filter_map(|it| it.edited).count() as u64))),
            ("functions_fixed", functions(|all| Some(all.iter().filter_map(|it| it.fixed).count() as u64))),
            ("cost_to_see", functions(|all| all.iter().filter_map(|it| it.seen).min())),
            ("cost_to_edit", functions(|all| all.iter().filter_map(|it| it.edited).min())),
            ("cost_to_fix", functions(|all| all.iter().filter_map(|it| it.fixed).max())),
            (
                "key_origin",
                Values::Text(
                    keys()
                        .map(|it| it.and_then(|(keys, run)| Some(keys.by_question.get(&run.question)?.to_string())))
                        .collect(),
                ),
            ),
            ("candidates_rejected", Values::Count(keys().map(|it| Some(it?.0.rejected?.total())).collect())),
            ("graph_share", Values::Number(keys().map(|it| it?.0.graph_share).collect())),
            ("question_share", Values::Number(keys().map(|it| it?.0.question_share).collect())),
        ];
        if runs().any(|run| cli_tools(run).is_some()) {
            columns.push(("cli_tools", text(|run| cli_tools(run).map(String::from))));
        }
        Self { rows: report.all_runs.len(), columns }
    }

    pub fn csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let in_memory = "writing to memory cannot fail";
        writer.write_record(self.columns.iter().map(|(name, _)| name)).expect(in_memory);
        for row in 0..self.rows {
            let cells = self.columns.iter().map(|(_, values)| values.cell(row).unwrap_or_default());
            writer.write_record(cells).expect(in_memory);
        }
        String::from_utf8(writer.into_inner().expect(in_memory)).expect("every cell is text")
    }

    pub fn parquet(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let writer = ParquetWriter::new(&mut bytes).with_compression(ParquetCompression::Snappy);
        writer.finish(&mut self.frame()).expect("Parquet has these types");
        bytes
    }

    /// Whether a Parquet file holds this table, whichever program or version wrote it.
    pub fn is_in_parquet(&self, bytes: Vec<u8>) -> bool {
        // The reader panics on some damaged files.
        let stored = std::panic::catch_unwind(|| ParquetReader::new(Cursor::new(bytes)).finish().ok());
        stored.ok().flatten().is_some_and(|stored| {
            let frame = self.frame();
            stored.schema() == frame.schema() && stored.equals_missing(&frame)
        })
    }

    fn frame(&self) -> DataFrame {
        let column = |(name, values): &(&str, Values)| match values {
            Values::Text(values) => Column::new((*name).into(), values),
            Values::Count(values) => Column::new((*name).into(), values),
            Values::Number(values) => Column::new((*name).into(), values),
            Values::Flag(values) => Column::new((*name).into(), values),
        };
        DataFrame::new(self.rows, self.columns.iter().map(column).collect()).expect("the columns are of one length")
    }
}

impl Values {
    fn cell(&self, row: usize) -> Option<String> {
        Some(match self {
            Self::Text(values) => {
                let text = escape::block(values[row].as_ref()?);
                let is_formula = text.starts_with(FORMULA_STARTS) || text.trim_start().starts_with(FORMULA_STARTS);
                if is_formula { format!("'{text}") } else { text }
            }
            Self::Count(values) => values[row]?.to_string(),
            Self::Number(values) => values[row]?.to_string(),
            Self::Flag(values) => values[row]?.to_string(),
        })
    }
}

fn status(run: &RunResult) -> &'static str {
    match &run.result {
        Ok(measures) if measures.answer == Answer::Censored => "limit",
        Ok(_) => "ok",
        Err(reason) => reason.into(),
    }
}
