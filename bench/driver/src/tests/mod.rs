//! The schedule, resuming and the budget, on a study of files and with no session.

mod budget;
mod resume;
mod schedule;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use gvg_base::Digest;
use gvg_study::{Journal, Plan, Record, Recorded, Run, Shard, StoredRecord, Study, Versions};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::preflight::{self, SessionPreview};
use crate::{Batch, Preflight};

const MODEL: &str = "[[model]]\nname = 'm'\nid = 'm-1'\nprovider = 'vllm'\n\
                     prices = { input = 1000, cache_read = 0, output = 0 }";

/// A plan of the arms `grep` and `graph` with one model, whose input costs 1 for a thousand tokens.
fn plan(questions: usize, settings: &str) -> Plan {
    let folder = TempDir::new().unwrap();
    let write = |path: &str, text: String| {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), format!("format = 1\n{text}")).unwrap();
    };
    let question = |number| {
        let question_type = ["callers", "env"][number % 2];
        format!(
            "[[question]]\nid = 'q{number}'\ntype = '{question_type}'\nprompt = 'Where is {number}?'\nkey = ['here']\n"
        )
    };
    write("repos.lock", format!("[repo.shop]\nsource = '/shop'\ncommit = '{}'\nsize = 'small'", "1".repeat(40)));
    write("questions/set.toml", format!("repo = 'shop'\n{}", String::from_iter((0..questions).map(question))));
    write("plans/plan.toml", format!("questions = ['set']\narms = ['grep', 'graph']\n{settings}\n{MODEL}"));
    Study::open_plan(&folder.path().join("plans/plan.toml")).unwrap().1
}

fn preview(gvg: &str) -> SessionPreview {
    SessionPreview {
        system: String::new(),
        tools: Vec::new(),
        versions: Versions { gvg: gvg.to_owned(), servers: Default::default(), cli: None },
        digest: Digest::of(&gvg),
        servers: Vec::new(),
        instruction_file: String::new(),
    }
}

/// A first attempt by version 1 that answered in two calls of 500 tokens, but for the `changes`.
fn record(run: &Run, changes: Value) -> Record {
    let call = json!({"input": 500, "cache_write_5m": 0, "cache_write_1h": 0, "cache_read": 0, "output": 0, "ms": 1, "retries": 0});
    let mut record = json!({
        "format": 2, "run": run.id(), "attempt": 1, "plan": "plan", "agent": "builtin", "model": run.model.name,
        "question": run.task.id(), "kind": run.task.kind(), "type": run.task.task_type(), "arm": run.arm.name,
        "repetition": run.repetition, "position": 1, "setup": run.setup(), "limits": run.plan.limits,
        "seen": preview("1").seen(&run.setup(), run.task), "status": "ok", "answer": "here", "grade": {"correct": true},
        "repo": {"name": "shop", "size": "small", "commit": "1", "origin": "source", "tree": "a", "missing_files": 0},
        "model_calls": [call, call], "tool_calls": [], "token_equiv": 1000, "started": "2026-01-01T00:00:00Z",
        "wall_ms": 2, "versions": preview("1").versions,
    });
    record.as_object_mut().unwrap().extend(changes.as_object().cloned().unwrap_or_default());
    serde_json::from_value(record).unwrap()
}

fn finished(plan: &Plan) -> Vec<Record> {
    plan.runs().map(|run| record(&run, Value::Null)).collect()
}

/// What version `gvg` would still make of `shard`, given `records`.
fn select<'a>(plan: &'a Plan, shard: Shard, gvg: &str, records: Vec<Record>) -> Batch<'a> {
    let previews = plan.runs().map(|run| (preflight::key(&run), Arc::new(preview(gvg)))).collect();
    let stored = |record| StoredRecord { digest: Digest::of(&record), record, file: PathBuf::new(), line: 1 };
    let recorded =
        Recorded { records: records.into_iter().map(stored).collect(), journal: Journal::default(), from_backup: 0 };
    Batch::select(plan, &plan.models, shard, &Preflight { previews, clis: Vec::new() }, recorded, None)
}

fn resume(plan: &Plan, records: Vec<Record>) -> Batch<'_> {
    select(plan, Shard::WHOLE, "1", records)
}
