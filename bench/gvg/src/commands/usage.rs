//! `gvg usage LOGS...`

use std::path::PathBuf;
use std::process::ExitCode;

use gvg_agent::logs::{self, Date, Options};
use gvg_base::{Problem, write_atomic};
use gvg_session::{Prices, TokenPrices};

use crate::output;
use crate::progress::Progress;

#[derive(clap::Args)]
#[command(
    after_help = "It prints and stores counts, and the names of models and MCP servers. It keeps no prompt, path or command."
)]
pub struct Args {
    /// Folders of session logs, or single logs. Nothing else is read, and no link inside them is followed.
    #[arg(required = true, value_name = "LOGS")]
    folders: Vec<PathBuf>,
    /// Write the counts to this file, for `gvg report PLAN --usage FILE`
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print JSON, as --out writes it
    #[arg(long)]
    json: bool,
    /// The first day, in UTC, that the monthly figures are based on [default: 30 days before the last, or the first
    /// call's]
    #[arg(long, value_name = "YYYY-MM-DD")]
    since: Option<Date>,
    /// The last day that they are based on [default: the last call's]
    #[arg(long, value_name = "YYYY-MM-DD")]
    until: Option<Date>,
    /// A model's own prices, in US dollars for a million tokens. A one-hour cache write costs twice the input.
    #[arg(long = "price", value_name = "MODEL=INPUT,OUTPUT,CACHE_READ,CACHE_WRITE", value_parser = prices)]
    prices: Vec<(String, Prices)>,
}

pub fn run(Args { folders, out, json, since, until, prices }: Args) -> anyhow::Result<ExitCode> {
    let spinner = Progress::spinner("reading the logs".to_owned());
    let workload = logs::workload(&folders, &Options { since, until, prices })?;
    drop(spinner);
    if let Some(file) = &out {
        write_atomic(file, serde_json::to_string_pretty(&workload)? + "\n")
            .map_err(|problem| Problem::new(format!("--out: {}", problem.cause), problem.remedy))?;
    }
    if json { output::json(&workload) } else { output::data(gvg_report::workload_text(&workload)) }?;
    Ok(ExitCode::SUCCESS)
}

fn prices(argument: &str) -> Result<(String, Prices), &'static str> {
    let form = "write a model and four prices, as in my-model=3,15,0.3,3.75";
    let (model, prices) = argument.rsplit_once('=').ok_or(form)?;
    let price = |text: &str| text.trim().parse().ok().filter(|price| (0.0..=1e6).contains(price));
    let prices: Vec<f64> = prices.split(',').map(price).collect::<Option<_>>().ok_or(form)?;
    let [input, output, cache_read, cache_write_5m] = prices[..] else { return Err(form) };
    let base = TokenPrices { input, output, cache_read, cache_write_5m, cache_write_1h: 2.0 * input };
    // The logs' models are known by the last part of their names.
    let model = model.rsplit('/').next().unwrap_or(model).trim();
    Ok((model.to_owned(), Prices { base, long_context: None }))
}
