use gvg_report::{FileOptions, Report};
use serde_json::{Value, json};

use crate::files::{assert_notes, assert_refused, json};
use crate::study::{Pilot, changed};

fn finished(more_plan: &str) -> Pilot {
    let pilot = Pilot::new(more_plan);
    pilot.store("a", &pilot.records());
    pilot
}

fn failed(record: &Value, attempt: u32) -> Value {
    changed(record, json!({"attempt": attempt, "status": "error", "error": {"kind": "unavailable", "message": "503"}}))
}

#[test]
fn costs_and_grades_come_from_raw_usage_and_the_keys_of_today() {
    let pilot = finished("");
    let report = json(pilot.report());
    let cell = &report["cells"][0];
    assert_eq!([&cell["ratio"], &cell["arms"]["grep"]["median_cost"], &cell["overhead"]], [1.5, 1350.0, 600.0]);
    assert_eq!([&report["test"], &report["notes"], &cell["complete"]], [&json!("log-ratio"), &json!([]), &json!(true)]);
    assert_eq!(cell["arms"]["graph"]["correct"], 6);

    pilot.edit("questions/shop.toml", "['pay']", "['pay', 'refund']");
    assert_eq!(json(pilot.report())["cells"][0]["arms"]["graph"]["correct"], 0);
}

#[test]
fn the_plan_sets_the_method() {
    let pilot = finished("[analysis]\ntest = 'difference'\nconfidence = 0.5");
    pilot.edit("plans/pilot.toml", "arms =", "baseline = 'graph'\narms =");
    let report = json(pilot.report());
    assert_eq!([&report["test"], &report["cells"][0]["arm"]], ["difference", "grep"]);
    let low = report["cells"][0]["arms"]["grep"]["accuracy_low"].as_f64().unwrap();
    assert!((low - 0.25_f64.powf(1.0 / 6.0)).abs() < 1e-9);
}

#[test]
fn a_cell_not_yet_run_weighs_on_holm() {
    let report = json(finished("[[model]]\nname = 'unpaid'\nprovider = 'ollama'").report());
    let [run, not_run] = [&report["cells"][0], &report["cells"][1]];
    assert_eq!([&run["p"], &run["p_holm"]], [0.03125, 0.0625]);
    assert_eq!([&not_run["ratio"], &not_run["p"], &not_run["complete"]], [&Value::Null, &Value::Null, &json!(false)]);
    assert_eq!(report["left_out"], json!({"not_run": 12}));
}

#[test]
fn one_missing_repetition_makes_a_cell_incomplete() {
    let pilot = Pilot::new("repetitions = 2");
    pilot.store("a", &pilot.records()[1..]);
    assert!(pilot.report().unwrap().markdown().contains("structural (incomplete)"));
    let report = json(pilot.report());
    assert_eq!([&report["cells"][0]["questions"], &report["left_out"]], [&json!(6), &json!({"not_run": 1})]);
}

#[test]
fn the_last_attempt_counts_whichever_file_holds_it() {
    let pilot = Pilot::new("");
    let records = pilot.records();
    let stopped = changed(&records[3], json!({"attempt": 2, "status": "limit", "limit": "turns"}));
    pilot.store("a", &[changed(&records[1], json!({"attempt": 3})), stopped]);
    pilot.store("b", &[failed(&records[0], 1), failed(&records[0], 2), failed(&records[1], 1), failed(&records[1], 2)]);
    pilot.store("c", &records[2..]);
    let report = json(pilot.report());
    let [graph, grep] = [&report["runs"][0], &report["runs"][1]];
    assert_eq!([&graph["failed_attempts"], &grep["failed_attempts"], &graph["censored"]], [2, 2, 1]);
    assert_eq!([&graph["left_out"], &grep["left_out"]], [&json!({"unpaired": 1}), &json!({"error": 1})]);
    // Five runs at their full cost, of which four are right.
    assert_eq!(report["cells"][0]["arms"]["graph"]["cost_per_correct"], 5.0 * 2025.0 / 4.0);
    assert_notes(&report, "A later attempt replaced 1 finished attempt.");
    assert_notes(&report, "2 attempts in graph and 1 in grep failed, and gvg tried again.");
    assert_notes(&report, "4,050 weighted tokens in graph and 2,700 in grep went to failed attempts.");
}

#[test]
fn records_of_a_changed_question_are_left_out_and_those_of_a_renamed_one_stay() {
    let pilot = finished("");
    pilot.edit("questions/shop.toml", "Who calls f1?", "Who really calls f1?");
    pilot.edit("questions/shop.toml", "'q2'", "'second'");
    let report = json(pilot.report());
    assert_eq!(report["left_out"], json!({"not_run": 2, "not_in_plan": 2}));
    assert_eq!([&report["runs_used"], &report["cells"][0]["questions"]], [10, 5]);
}

#[test]
fn a_copy_of_a_record_counts_once_and_another_record_of_its_attempt_is_refused() {
    let pilot = finished("");
    pilot.store("b", &pilot.records()[4..5]);
    assert_eq!(json(pilot.report())["runs_used"], 12);
    pilot.store("b", &[changed(&pilot.records()[4], json!({"answer": "nobody"}))]);
    assert_refused(pilot.report(), 1, "a.jsonl:5");
}

#[test]
fn overrides_torn_files_and_an_unused_graph_are_mentioned() {
    let pilot = Pilot::new("");
    let mut records = pilot.records();
    records[0]["repo"] = changed(&records[0]["repo"], json!({"origin": "mirror", "missing_files": 3}));
    records[2]["repo"] = changed(&records[2]["repo"], json!({"origin": "folder", "tree": "b"}));
    records[1]["tool_calls"][0]["tool"] = json!("view");
    pilot.store("a", &records);
    pilot.write("results/pilot/b.jsonl", r#"{"format": 1, "ru"#);
    let report = json(pilot.report());
    for note in [
        "local mirror",
        "local folder",
        "lacked 3 files",
        "2 different trees",
        "of b.jsonl",
        "1 run in graph made no working call",
    ] {
        assert_notes(&report, note);
    }
}

#[test]
fn hypotheses_stand_beside_their_estimates_and_every_table_owns_up() {
    let hypothesis = |metric| {
        format!(
            "[[hypothesis]]\nid = '{metric}'\nclaim = 'It *pays*'\nmetric = '{metric}'\ndirection = 'below'\nthreshold = 1\n"
        )
    };
    let pilot = Pilot::new(&["cost", "accuracy", "overhead"].map(hypothesis).concat());
    let mut records = pilot.records();
    for graph_run in [1, 3, 5] {
        records[graph_run]["answer"] = json!("nobody");
    }
    pilot.store("a", &records);
    let report = json(pilot.report());
    assert_eq!([0, 1, 2].map(|at| &report["hypotheses"][at]["cells"][0]["estimate"]), [1.5, -0.5, 600.0]);

    let page = pilot.report().unwrap().markdown();
    assert!(page.contains(r"### cost: It \*pays\* (open)"));
    let (tables, questions) = page.split_once("## Questions").unwrap();
    assert!(questions.contains("not a model's results"));
    let blocks = Vec::from_iter(tables.split("\n\n"));
    let captions = Vec::from_iter(blocks.windows(2).filter(|pair| pair[0].starts_with('|')).map(|pair| pair[1]));
    assert_eq!(captions.len(), 13);
    assert!(
        captions.iter().all(|it| it.to_lowercase().contains("test") && it.contains("not a model's results")),
        "{page}"
    );
}

#[test]
fn records_can_be_read_without_their_plan() {
    let pilot = Pilot::new("");
    let records = pilot.records();
    pilot.store("a", &[&records[1..], &[failed(&records[0], 1)]].concat());
    pilot.store("b", &[changed(&records[0], json!({"attempt": 2}))]);
    let mut as_planned = json(pilot.report());
    as_planned["cells"][0]["exploratory"] = "no_plan".into();
    for paths in [&["results/pilot"][..], &["results/pilot/b.jsonl", "results/pilot/a.jsonl"]] {
        let report =
            json(Report::of_files(&Vec::from_iter(paths.iter().map(|it| pilot.path(it))), &FileOptions::default()));
        assert_eq!([&report["cells"], &report["runs"]], [&as_planned["cells"], &as_planned["runs"]]);
        assert_notes(&report, "without their plan");
    }
}

#[test]
fn a_descriptive_cell_has_no_test_and_does_not_weigh_on_holm() {
    let plan = "[[model]]\nname = 'unpaid'\nprovider = 'ollama'\n[analysis]\ndescriptive = [{ models = ['unpaid'] }]";
    let report = json(finished(plan).report());
    assert_eq!([&report["cells"][0]["p_holm"], &report["cells"][1]["descriptive"]], [&json!(0.03125), &json!(true)]);
    let report = json(finished("[analysis]\ndescriptive = [{}]").report());
    assert_eq!([&report["cells"][0]["p"], &report["cells"][0]["ratio"]], [&Value::Null, &json!(1.5)]);
}

#[test]
fn the_plans_exclusion_rule_leaves_runs_out_and_the_cell_complete() {
    let pilot = Pilot::new("[analysis]\nexclude = ['limit']");
    let mut records = pilot.records();
    records[3] = changed(&records[3], json!({"status": "limit", "limit": "turns"}));
    pilot.store("a", &records);
    let report = json(pilot.report());
    assert_eq!(report["left_out"], json!({"unpaired": 1, "excluded": 1}));
    assert_eq!([&report["cells"][0]["questions"], &report["cells"][0]["complete"]], [&json!(5), &json!(true)]);
}
