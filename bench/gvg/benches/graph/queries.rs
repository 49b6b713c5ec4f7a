//! How long an agent waits for an answer. The graph is asked as an agent asks it, over MCP.

use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use gvg_session::Tool;
use gvg_tools::mcp::Client;
use serde_json::{Value, json};

use crate::process::{self, quantile};
use crate::subject::Subject;
use crate::table::Table;

/// Short measurements are taken this many times more often than long ones.
const REPEATS: usize = 5;

pub async fn measure(subject: &Subject, runs: usize, table: &mut Table) -> Result<()> {
    let callers = json!({"op": "callers", "symbol": subject.called});
    let mut firsts = Vec::new();
    for _ in 0..runs * REPEATS {
        let started = Instant::now();
        let server = Client::connect(&subject.server(&["mcp", "--pinned"])).await?;
        milliseconds(&server.tools()[0], &callers).await?;
        firsts.push(started.elapsed().as_secs_f64() * 1e3);
        server.shutdown().await;
    }
    table.add("New `gvg mcp --pinned` to first answer", format!("{:.1} ms", quantile(firsts, 0.5)));

    let server = Client::connect(&subject.server(&["mcp", "--pinned"])).await?;
    let graph = server.tools().remove(0);
    milliseconds(&graph, &callers).await?;
    for op in ["callers", "callees", "impact"] {
        let mut times = Vec::new();
        for symbol in &subject.sample {
            times.push(milliseconds(&graph, &json!({"op": op, "symbol": symbol})).await?);
        }
        let [median, p99, most] = [0.5, 0.99, 1.0].map(|share| quantile(times.clone(), share));
        table.add(&format!("Warm {op}: median; p99; most"), format!("{median:.2}; {p99:.2}; {most:.1} ms"));
    }
    server.shutdown().await;

    let server = Client::connect(&subject.server(&["mcp"])).await?;
    let live = median_milliseconds(&server.tools()[0], &callers, runs * REPEATS).await?;
    table.add("Warm callers on a working tree: median", format!("{live:.0} ms"));
    server.shutdown().await;

    measure_grep(subject, runs * REPEATS, table).await
}

/// A rare word, and a pattern with very many matches.
async fn measure_grep(subject: &Subject, runs: usize, table: &mut Table) -> Result<()> {
    let rg = |pattern: &str| {
        let mut rg = Command::new("rg");
        // These make it search the files that the tool searches. Without `--stats` it may stop early when
        // its output is discarded.
        rg.args(["--no-config", "--stats", "--line-number", "--hidden", "--no-ignore", "--glob=!.git", pattern, "."]);
        process::run(rg.current_dir(subject.root()))
    };
    if rg(&subject.called).is_err() {
        table.add("grep tool ÷ rg, a name", "rg is not installed".into());
        return Ok(());
    }
    let tools = gvg_tools::files::tools(&subject.root())?;
    let grep = tools.iter().find(|tool| tool.spec().name == "grep").context("there is no grep tool")?;
    for (label, pattern) in [("a name", subject.called.as_str()), ("a common regex", r"return \w+\(")] {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..runs {
            ours.push(milliseconds(grep, &json!({"pattern": pattern})).await?);
            theirs.push(rg(pattern)?.seconds * 1e3);
        }
        let (ours, theirs) = (quantile(ours, 0.5), quantile(theirs, 0.5));
        table.add(&format!("grep tool ÷ rg, {label}"), format!("{:.2} ({ours:.0} ÷ {theirs:.0} ms)", ours / theirs));
    }
    Ok(())
}

async fn median_milliseconds(tool: &Arc<dyn Tool>, arguments: &Value, runs: usize) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..runs {
        times.push(milliseconds(tool, arguments).await?);
    }
    Ok(quantile(times, 0.5))
}

/// A refusal is an error: it would be quick, and no answer.
async fn milliseconds(tool: &Arc<dyn Tool>, arguments: &Value) -> Result<f64> {
    let map = serde_json::from_value(arguments.clone())?;
    let started = Instant::now();
    tool.call(map).await.map_err(|error| anyhow!("{arguments} got {error:?}"))?;
    Ok(started.elapsed().as_secs_f64() * 1e3)
}
