//! How long a report of many runs takes, from their records to every stored file. The runs are invented.
//!
//! `cargo bench -p gvg --bench report [-- RUNS]`

#[expect(dead_code, reason = "the graph's benchmark uses the rest")]
#[path = "graph/process.rs"]
mod process;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use gvg_study::{Run, Study};
use gvg_task::{Grade, Shifts};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

/// Half of the sample's questions are structural and half exact, so each model has two cells.
const SAMPLE_QUESTIONS: usize = 16;

#[derive(Debug, Clone, Copy)]
enum Answers {
    /// As gvg asks for them.
    Blocks,
    /// As a model gives them that ignores the request.
    Prose,
}

fn main() -> Result<()> {
    let runs = std::env::args().find_map(|argument| argument.parse::<usize>().ok()).unwrap_or(100_000);
    println!("| Study | Answers | Runs | Input | Seconds | CPU seconds | Peak MB |\n|---|---|--:|---|--:|--:|--:|");
    // A likely study; the largest cells; and the most cells at the size where an exact test is slowest.
    let shapes = [(5, 5), (1, 1), (runs.div_ceil(800), 1)];
    let studies = [Answers::Blocks, Answers::Prose].into_iter().flat_map(|answers| shapes.map(|it| (answers, it)));
    for (answers, (models, repetitions)) in studies {
        let copies = runs.div_ceil(2 * models * repetitions * SAMPLE_QUESTIONS);
        let folder = tempfile::tempdir()?;
        let gvg = |arguments: &[&str]| {
            process::run(Command::new(env!("CARGO_BIN_EXE_gvg")).args(arguments).current_dir(&folder).env_clear())
        };
        gvg(&["init"])?;
        let runs = invent_study(folder.path(), models, copies, repetitions, answers)?;
        let shape = format!("{models} models × {} questions × {repetitions} repetitions", copies * SAMPLE_QUESTIONS);
        let from_csv = ["report", "analysis/sample/runs.csv", "--out", "again"];
        for (input, arguments, out) in
            [("records", &["report", "sample"][..], "analysis/sample"), ("CSV", &from_csv[..], "again")]
        {
            let process::Cost { seconds, cpu_seconds, peak_megabytes } = gvg(arguments)?;
            let report: Value = serde_json::from_slice(&fs::read(folder.path().join(out).join("report.json"))?)?;
            ensure!(report["runs_used"] == runs, "the report did not use all {runs} runs");
            println!(
                "| {shape} | {answers:?} | {runs} | {input} | {seconds:.1} | {cpu_seconds:.1} | {peak_megabytes:.0} |"
            );
        }
    }
    Ok(())
}

/// Copies the sample's questions under new ids, and writes a record of every run. Returns their number.
fn invent_study(folder: &Path, models: usize, copies: usize, repetitions: usize, answers: Answers) -> Result<usize> {
    let (questions, plan) = (folder.join("questions/sample.toml"), folder.join("plans/sample.toml"));
    let sample = fs::read_to_string(&questions)?;
    let (head, tables) = sample.split_at(sample.find("[[question]]").unwrap_or(0));
    let copied = (0..copies).map(|copy| tables.replace("id = \"sample-", &format!("id = \"q{copy}-")));
    fs::write(&questions, format!("{head}{}", String::from_iter(copied)))?;
    let model = |number| {
        format!(
            "[[model]]\nname = 'm{number}'\nprovider = 'vllm'\nprices = {{ input = 1, cache_read = 0.1, output = 5 }}\n"
        )
    };
    let settings =
        format!("format = 1\nquestions = ['sample']\narms = ['grep', 'graph']\nrepetitions = {repetitions}\n");
    let claim = "[[hypothesis]]\nid = 'H'\nclaim = 'It saves.'\nmetric = 'cost'\ndirection = 'below'\nthreshold = 1\n";
    fs::write(&plan, format!("{settings}{claim}{}", String::from_iter((0..models).map(model))))?;

    let (study, plan) = Study::open_plan(&plan)?;
    fs::create_dir_all(study.results_folder(&plan))?;
    let mut file = BufWriter::new(File::create(study.results_folder(&plan).join("runs.jsonl"))?);
    let mut random = ChaCha8Rng::seed_from_u64(1);
    plan.runs().try_for_each(|run| writeln!(file, "{}", record(run, answers, &mut random)))?;
    file.flush()?;
    Ok(plan.runs().count())
}

/// The arms do not differ, which is the slowest case for the tests.
fn record(run: Run, answers: Answers, random: &mut ChaCha8Rng) -> Value {
    let (turns, mut cached) = (random.random_range(2..=12), random.random_range(0..3000));
    let call = |_| {
        let (read, written) = (cached, random.random_range(200..4000));
        cached += written;
        json!({"input": 5, "cache_write_5m": written, "cache_write_1h": 0, "cache_read": read, "output": written / 20,
               "ms": 900, "retries": 0, "served_by": "invented"})
    };
    let model_calls = Vec::from_iter((0..turns).map(call));
    let tool_call = |turn| {
        json!({"turn": turn, "tool": run.arm.name, "arguments": "{\"pattern\":\"late_fee\"}", "result_bytes": 2000,
               "is_error": false, "ms": 3})
    };
    let request = json!({"tokens": {"instructions": 300, "tools": 500, "question": 40, "recent": 2000, "older": 9000}});
    let facts = run.task.demands(Shifts::NONE).into_iter().skip(usize::from(random.random_bool(0.2)));
    let answer = match answers {
        Answers::Blocks => {
            let lines = facts.map(|fact| fact.replace(" at ", " ").replace(" in ", " ") + "\n");
            format!("```answer\n{}```", String::from_iter(lines))
        }
        Answers::Prose => {
            format!("Here is what I found:\n{}", String::from_iter(facts.map(|fact| format!("\n- {fact}"))))
        }
    };
    let servers = if run.arm.name == "graph" { json!({"gvg": "1"}) } else { json!({}) };
    json!({
        "format": 1, "run": run.id(), "attempt": 1, "plan": run.plan.name, "agent": "builtin", "model": run.model.name,
        "question": run.task.id(), "kind": run.task.kind(), "type": run.task.task_type(),
        "arm": run.arm.name, "repetition": run.repetition, "position": 1, "setup": run.setup(), "seen": run.setup(),
        "repo": {"name": "sample", "size": "small", "commit": "1", "origin": "source", "tree": "1", "missing_files": 0},
        "status": "ok", "answer": answer, "grade": Grade::default(), "model_calls": model_calls,
        "requests": Vec::from_iter((0..turns).map(|_| &request)),
        "tool_calls": Vec::from_iter((1..turns).map(tool_call)), "token_equiv": 0,
        "started": "2026-01-01T00:00:00Z", "wall_ms": 900 * turns, "versions": {"gvg": "1", "servers": servers},
    })
}
