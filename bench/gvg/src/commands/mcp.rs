//! `gvg mcp`

use std::path::PathBuf;
use std::process::ExitCode;

use gvg_graph::{Freshness, Index};
use gvg_study::Cache;
use gvg_tools::{graph, mcp};

#[derive(clap::Args)]
pub struct Args {
    /// The repository
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// Trust an existing index without looking for edits: only for a tree that never changes
    #[arg(long)]
    pinned: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let freshness = if args.pinned { Freshness::Pinned } else { Freshness::Live };
    let tools = graph::tools(Index::new(&args.repo, &Cache::locate()?.indexes(), freshness)?);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(mcp::serve_stdio("gvg", graph::INSTRUCTIONS, tools));
    // The client has gone, so nobody waits for an index that is still being built.
    runtime.shutdown_background();
    served?;
    Ok(ExitCode::SUCCESS)
}
