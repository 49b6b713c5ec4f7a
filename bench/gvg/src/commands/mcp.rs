//! `gvg mcp`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use gvg_base::OrProblem;
use gvg_graph::{Freshness, Index};
use gvg_sandbox::Cache;
use gvg_session::Tool;
use gvg_study::ToolName;
use gvg_tools::mcp::{FromRoots, Toolbox};
use gvg_tools::{files, graph, mcp};

use crate::start_folder::repository_around;

#[derive(clap::Args)]
pub struct Args {
    /// The repository; by default the one around the current folder, or, if that is a home folder, the one that the
    /// client names
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// Trust an existing index without looking for edits: only for a tree that never changes
    #[arg(long)]
    pinned: bool,
    /// The repository is a copy of this tree that an agent edits, and nothing in it is trusted
    #[arg(long, value_name = "DIR", hide = true, conflicts_with = "pinned", requires = "repo")]
    copy_of: Option<PathBuf>,
    /// The tools to serve, of view, grep, glob, graph, context, impact and detect_changes
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "graph", value_parser = tool_name)]
    #[arg(default_value_if("graph_in_grep", "true", "view,grep,glob"))]
    tools: Vec<ToolName>,
    /// Serve view, grep and glob instead, with the graph's facts added to their results
    #[arg(long)]
    graph_in_grep: bool,
    /// The repository is an unchanged copy of this tree, whose index serves for both
    #[arg(long, value_name = "DIR", hide = true, requires = "pinned")]
    index_of: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut instructions = String::from(if args.tools.contains(&ToolName::Graph) { graph::INSTRUCTIONS } else { "" });
    let here = Path::new(".");
    let toolbox = match args.repo.clone().map_or_else(|| repository_around(here), Ok) {
        Ok(root) => {
            if args.repo.is_none() && here.canonicalize().is_ok_and(|here| here != root) {
                instructions = format!("{instructions} Paths are relative to {}.", root.display());
            }
            Toolbox::Fixed(tools(&args, args.repo.as_deref().unwrap_or(here), &root, Indexing::Now)?)
        }
        Err(refusal) => {
            let specs = tools(&args, here, here, Indexing::OnDemand)?.iter().map(|tool| tool.spec().clone()).collect();
            let open = move |folder: &Path| {
                let root = repository_around(folder).map_err(|problem| problem.to_string())?;
                tools(&args, folder, &root, Indexing::OnDemand).map_err(|error| error.to_string())
            };
            Toolbox::FromRoots(FromRoots::new(specs, refusal.to_string(), Box::new(open)))
        }
    };
    mcp::serve_stdio(mcp::OWN_NAME, instructions.trim_start(), toolbox)?;
    Ok(ExitCode::SUCCESS)
}

/// The tools for the repository at `root`. A declared graph is that of `folder`, which may be one project of several.
fn tools(args: &Args, folder: &Path, root: &Path, indexing: Indexing) -> anyhow::Result<Vec<Arc<dyn Tool>>> {
    let mut tools = file_tools(args, root, indexing)?;
    tools.retain(|tool| args.tools.iter().any(|name| name.to_string() == tool.spec().name));
    let index = |root| match &args.copy_of {
        Some(original) => Ok(graph::index_of_copy(root, original, &Cache::locate()?.indexes())?),
        None => super::graph::index(root, args.pinned),
    };
    if args.tools.contains(&ToolName::Graph) {
        tools.extend(graph::tools(indexing.share(index(root)?)));
    }
    if args.tools.iter().any(|name| name.is_served()) {
        let freshness = if args.pinned { Freshness::Pinned } else { Freshness::Live };
        tools.extend(gvg_declared::tools::tools(&args.tools, index(folder)?, freshness));
    }
    Ok(tools)
}

#[derive(Clone, Copy, PartialEq)]
enum Indexing {
    /// In the background, so that a first call has less to wait for.
    Now,
    OnDemand,
}

impl Indexing {
    fn share(self, index: Index) -> Arc<Index> {
        let index = Arc::new(index);
        if self == Self::Now {
            let early = Arc::clone(&index);
            // A failure comes up again at the first call, which reports it.
            std::thread::spawn(move || drop(early.graph()));
        }
        index
    }
}

fn file_tools(args: &Args, root: &Path, indexing: Indexing) -> anyhow::Result<Vec<Arc<dyn Tool>>> {
    let index = args.graph_in_grep.then(|| super::graph::index(args.index_of.as_deref().unwrap_or(root), args.pinned));
    let tools = match (args.pinned, index.transpose()?.map(|index| indexing.share(index))) {
        (true, Some(index)) => files::tools_with_graph(root, index),
        (true, None) => files::tools(root),
        (false, index) => files::tools_in_work_tree(root, index),
    };
    Ok(tools.or_problem("read", root)?)
}

fn tool_name(name: &str) -> Result<ToolName, serde_json::Error> {
    serde_json::from_value(name.into())
}
