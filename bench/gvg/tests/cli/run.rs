//! `gvg run` with the scripted agent: records, order, resuming and budgets.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::context::{Context, Output, project};
use crate::studies::{PLAN, QUESTIONS};

fn tools_used(record: &Value) -> BTreeSet<&str> {
    record["tool_calls"].as_array().unwrap().iter().map(|call| call["tool"].as_str().unwrap()).collect()
}

fn short_sample(questions: usize) -> Context {
    let context = Context::with_sample();
    context.shorten_sample(questions);
    context
}

#[test]
fn an_upgrade_pays_for_no_finished_run_unasked() {
    let context = Context::with_sample();
    context.shorten_sample(1);
    context.gvg(&["run", "sample"]).ok();
    let file = context.results_file(".jsonl");
    let records = context.read(&file).replace("\"gvg\":\"", "\"gvg\":\"0.0.").replace("\"seen\":\"", "\"seen\":\"0");
    context.write(&file, records);
    context.gvg(&["run", "sample"]).exits(2).says("would pay for 2 finished runs again").says("--redo");
    assert_eq!(context.records("sample").len(), 2);
    context.gvg(&["run", "sample", "--redo"]).ok().says("2 runs finished");
}

#[test]
fn the_sample_runs_in_both_arms_and_prints_the_table() {
    let context = Context::with_sample();
    let output = context.gvg(&["run", "sample"]).ok();
    assert!(["scripted", "structural", "exact"].iter().all(|word| output.stdout.contains(word)), "{output:?}");

    let records = context.records("sample");
    assert_eq!(records.len(), 32);
    for record in &records {
        assert_eq!((&record["status"], &record["grade"]["correct"]), (&json!("ok"), &json!(true)), "{record}");
        let is_graph = record["arm"] == "graph";
        assert_eq!(record["versions"]["servers"]["gvg"].is_string(), is_graph);
        if record["kind"] == "structural" {
            assert_eq!(tools_used(record).contains("graph"), is_graph, "{record}");
        }
    }
}

#[test]
fn source_code_is_in_transcripts_only_and_git_ignores_those() {
    let context = short_sample(1);
    context.gvg(&["run", "sample"]).ok();
    let holds_source = |(_, bytes): &(String, Vec<u8>)| String::from_utf8_lossy(bytes).contains("member.debt_cents");
    let with_source: Vec<_> = context.files("results").into_iter().filter(holds_source).collect();
    assert!(!with_source.is_empty() && with_source.iter().all(|(path, _)| path.starts_with("sample/transcripts/")));

    context.git("", &["init", "--quiet"]);
    let untracked = context.git("", &["ls-files", "--others", "--exclude-standard", "results"]);
    assert!(untracked.lines().map(|path| path.starts_with("results/sample/runs-")).eq([true, true]), "{untracked}");
}

#[test]
fn the_first_arm_is_balanced_over_questions_and_repetitions() {
    let context = Context::with_sample();
    context.edit(PLAN, "repetitions = 1", "repetitions = 3");
    let order = || context.gvg(&["run", "sample", "--dry-run"]).ok().stdout;
    let listing = order();
    let mut graph_first = BTreeMap::<String, u32>::new();
    for line in listing.lines().step_by(2).filter(|line| line.contains("  graph  ")) {
        let [_, _, question, _, _, repetition] = line.split_whitespace().collect::<Vec<_>>()[..] else { panic!() };
        let is_structural = ["call", "chain", "impact"].iter().any(|word| question.contains(word));
        *graph_first.entry(question.to_owned()).or_default() += 1;
        *graph_first.entry(format!("cell {is_structural} {repetition}")).or_default() += 1;
    }
    assert_eq!(graph_first.len(), 16 + 6);
    for (group, firsts) in graph_first {
        assert!(if group.starts_with("cell") { firsts == 4 } else { firsts == 1 || firsts == 2 }, "{group}: {firsts}");
    }
    assert!(!context.path("results").exists());

    assert_eq!(order(), listing);
    context.edit(PLAN, "seed = 1", "seed = 2");
    assert_ne!(order(), listing);
}

#[test]
fn a_rerun_makes_only_what_is_missing() {
    let context = short_sample(2);
    context.gvg(&["run", "sample"]).ok();
    let before = context.files("");
    context.gvg(&["run", "sample"]).ok().says("0 runs to make, 4 done");
    assert_eq!(context.files(""), before);

    let (file, bytes) = before.iter().find(|(path, _)| path.ends_with(".jsonl")).unwrap();
    context.write(file, &bytes[..bytes.len() - 100]);
    std::fs::remove_dir_all(context.path("results/sample/transcripts")).unwrap();
    context.gvg(&["run", "sample"]).ok().says("1 run to make, 3 done");
    let records = context.records("sample");
    assert_eq!(
        (records.len(), records.iter().map(|record| record["run"].as_str()).collect::<BTreeSet<_>>().len()),
        (4, 4)
    );
}

#[test]
fn a_changed_prompt_is_run_again_but_a_changed_key_is_only_graded_again() {
    let context = short_sample(2);
    context.gvg(&["run", "sample"]).ok();
    context.edit(QUESTIONS, "\"send_now\"", "\"something else\"");
    context.edit(QUESTIONS, "under any name", "by any name");
    context.gvg(&["run", "sample"]).ok().says("2 runs to make, 2 done").says("2 finished runs will be made again");
    let records = context.records("sample");
    assert!(records[4..].iter().all(|record| record["question"] == "sample-callers-1" && record["attempt"] == 2));

    let report = context.gvg(&["report", "sample", "--format", "json"]).ok().json();
    let graph = &report["cells"][0]["arms"]["graph"];
    assert_eq!((&graph["runs"], &graph["correct"]), (&json!(2), &json!(1)));
}

#[test]
fn a_damaged_record_stops_a_batch_before_it_spends() {
    let context = short_sample(1);
    context.write("results/sample/runs-1.jsonl", "\n{\"format\": 1, \"run\": 7}\n");
    context.gvg(&["run", "sample"]).exits(2).says("results/sample/runs-1.jsonl:2: this is not a run record");
    assert_eq!(context.records("sample").len(), 1);
}

#[test]
fn a_budget_of_runs_holds_over_batches_and_keeps_pairs_whole() {
    let context = short_sample(4);
    context.edit(PLAN, "runs = 500", "runs = 5");
    for _ in 0..2 {
        context.gvg(&["run", "sample"]).exits(1).says("budget does not cover the next question");
        let records = context.records("sample");
        let questions: BTreeSet<_> = records.iter().map(|record| record["question"].as_str()).collect();
        assert_eq!((records.len(), questions.len()), (4, 2));
    }
    context.edit(PLAN, "runs = 5", "runs = 8");
    context.gvg(&["run", "sample"]).ok().says("4 runs to make, 4 done");
}

#[test]
fn a_run_at_its_limit_is_recorded_with_its_cost_and_not_repeated() {
    let context = short_sample(1);
    context.edit(PLAN, "turns = 30", "turns = 1");
    context.gvg(&["run", "sample"]).ok();
    context.gvg(&["run", "sample"]).ok();
    let records = context.records("sample");
    assert_eq!(records.len(), 2);
    for record in records {
        assert_eq!((&record["status"], &record["limit"]), (&json!("limit"), &json!("turns")));
        assert!(record["token_equiv"].as_u64().unwrap() > 0);
    }
}

#[test]
fn a_checkout_that_is_not_clean_is_refused() {
    let context = short_sample(1);
    context.gvg(&["repo", "sync"]).ok();
    let listed = context.gvg(&["repo", "list", "--json"]).ok().json()["repos"].take();
    context.write(&format!("{}/shed/fees.py", listed[0]["checkout"].as_str().unwrap()), "changed");
    context.gvg(&["run", "sample"]).exits(2).says("is not clean").says("gvg repo sync sample");
    assert!(!context.path("results").exists());
}

#[test]
fn records_name_a_local_override_and_the_tree_that_it_gave() {
    let context = short_sample(1);
    let digest = context.gvg(&["repo", "list", "--json"]).ok().json()["repos"][0]["digest"].clone();
    let commit = "1".repeat(40);
    let lock = format!("format = 1\n[repo.sample]\nsource = 'file:///absent'\ncommit = '{commit}'\nsize = 'small'\n");
    context.write("repos.lock", lock);
    context.gvg(&["repo", "sync", "sample", "--from", "sample"]).ok();
    context.gvg(&["run", "sample"]).ok().says("cannot be checked against the commit");
    let expected = json!({
        "name": "sample", "size": "small", "commit": commit, "origin": "folder", "tree": digest, "missing_files": 0,
    });
    assert_eq!(context.records("sample")[0]["repo"], expected);

    context.write("sample/shed/new.py", "");
    context.gvg(&["run", "sample"]).exits(2).says("2 finished runs again").says("made with other files");
}

#[test]
fn a_key_for_other_code_is_refused_before_anything_runs() {
    let context = short_sample(1);
    context.write("sample/shed/desk.py", format!("\n{}", context.read("sample/shed/desk.py")));
    context.gvg(&["repo", "add", "sample", "--replace"]).ok();
    for (command, code) in [(&["plan", "check", "sample"][..], 1), (&["run", "sample"], 2)] {
        context.gvg(command).exits(code).says("questions/sample.toml:").says("relies on shed/desk.py:");
    }
    context.gvg(&["questions", "check", "--update"]).ok();
    context.gvg(&["run", "sample"]).ok().says("2 runs finished");
}

#[test]
fn the_projects_own_study_is_valid_and_its_sample_is_pinned() {
    let context = Context::new();
    let gvg = |arguments: &[&str]| Output::from(context.command(arguments).current_dir(project()).output().unwrap());
    gvg(&["repo", "sync", "sample"]).ok();
    let files = std::fs::read_dir(project().join("plans")).unwrap().map(|file| file.unwrap().path());
    for file in files.filter(|file| file.extension() == Some("toml".as_ref())) {
        let (_, plan) = gvg_study::Study::open_plan(&file).unwrap();
        if let Some(seal) = gvg_study::Seal::read(&plan).unwrap() {
            assert_eq!(seal.changes_since(&plan, &[]), []);
        }
    }
}
