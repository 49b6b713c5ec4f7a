//! What the harness itself costs: many runs against a model on loopback that answers at once.
//!
//! `cargo bench -p gvg --bench batch [-- RUNS JOBS]`. It reads `/proc`, so it needs Linux.

use std::fs;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use axum::{Json, Router};
use serde_json::{Value, json};

/// The sample's 16 questions in two arms.
const RUNS_PER_REPETITION: usize = 32;

static ANSWERS: AtomicUsize = AtomicUsize::new(0);

fn main() -> anyhow::Result<()> {
    let mut numbers = std::env::args().filter_map(|argument| argument.parse::<usize>().ok());
    let repetitions = numbers.next().unwrap_or(10_000).div_ceil(RUNS_PER_REPETITION);
    let (runs, jobs) = (repetitions * RUNS_PER_REPETITION, numbers.next().unwrap_or(64));

    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))?;
    let plan = format!(
        "format = 1\nquestions = ['sample']\narms = ['grep', 'graph']\nrepetitions = {repetitions}\n\
         [[model]]\nname = 'instant'\nprovider = 'vllm'\nbase_url = 'http://{}'\n",
        listener.local_addr()?
    );
    runtime.spawn(axum::serve(listener, Router::new().fallback(model)).into_future());

    let study = tempfile::tempdir()?;
    let gvg = |arguments: &[&str]| {
        let mut gvg = Command::new(env!("CARGO_BIN_EXE_gvg"));
        gvg.args(arguments).current_dir(&study).env_clear().env("GVG_CACHE_DIR", study.path().join("cache"));
        gvg.stdout(Stdio::null());
        gvg
    };
    ensure!(gvg(&["init"]).status()?.success(), "gvg init failed");
    fs::write(study.path().join("plans/sample.toml"), plan)?;

    let (started, cpu_before) = (Instant::now(), children_cpu()?);
    let mut batch = gvg(&["run", "sample", "--jobs", &jobs.to_string()]).spawn()?;
    let (mut by_tenth, mut peak) = ([0.0_f64; 10], 0.0_f64);
    while batch.try_wait()?.is_none() {
        let memory = megabytes(batch.id(), "VmRSS:");
        // Past the last answer comes the report, which holds all records.
        if let Some(most) = by_tenth.get_mut(10 * ANSWERS.load(Ordering::Relaxed) / runs) {
            *most = most.max(memory);
        }
        peak = peak.max(megabytes(batch.id(), "VmHWM:"));
        std::thread::sleep(Duration::from_millis(20));
    }
    ensure!(
        batch.wait()?.success() && ANSWERS.load(Ordering::Relaxed) == runs,
        "the batch did not make every run once"
    );

    let cpu = children_cpu()? - cpu_before;
    println!("{runs} runs at {jobs} jobs in {:.1} s", started.elapsed().as_secs_f64());
    println!("CPU of gvg and its MCP servers: {cpu:.1} s, or {:.2} ms a run", 1000.0 * cpu / runs as f64);
    println!("gvg's memory in each tenth of the batch, MB: {by_tenth:.0?}");
    println!("its peak, with the closing report, MB: {peak:.0}");
    Ok(())
}

/// Calls one tool, the graph if it is offered, and then answers.
async fn model(Json(request): Json<Value>) -> Json<Value> {
    let has_graph =
        request["tools"].as_array().is_some_and(|tools| tools.iter().any(|it| it["function"]["name"] == "graph"));
    let (name, arguments) = match has_graph {
        true => ("graph", json!({"op": "callers", "symbol": "late_fee"})),
        false => ("grep", json!({"pattern": "late_fee"})),
    };
    let choice = if request["messages"][2].is_null() {
        let call =
            json!({"id": "a", "type": "function", "function": {"name": name, "arguments": arguments.to_string()}});
        json!({"finish_reason": "tool_calls", "message": {"tool_calls": [call]}})
    } else {
        ANSWERS.fetch_add(1, Ordering::Relaxed);
        json!({"finish_reason": "stop", "message": {"content": "total_owed"}})
    };
    Json(json!({"choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 5}}))
}

/// Seconds used by all processes that this one has waited for, and by theirs.
fn children_cpu() -> anyhow::Result<f64> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let (_, fields) = stat.rsplit_once(')').context("/proc/self/stat has another format")?;
    let hundredths = fields.split_whitespace().skip(13).take(2).map(str::parse::<f64>);
    Ok(hundredths.sum::<Result<f64, _>>()? / 100.0)
}

/// 0 once the process has ended.
fn megabytes(process: u32, field: &str) -> f64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let kilobytes = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse().ok());
    kilobytes.unwrap_or(0.0) / 1024.0
}
