use serde_json::{Value, json};

use crate::files::{HEADER, csv, json, one_cell};
use crate::study::{Pilot, changed};

fn finding(report: &Value, threat: &str) -> Value {
    report["audit"].as_array().unwrap().iter().find(|it| it["threat"] == threat).unwrap().clone()
}

/// The threat is not found in a clean study, and is found with `evidence` once `spoil` has changed its records.
#[track_caller]
fn assert_found(threat: &str, evidence: &str, spoil: impl Fn(&mut Vec<Value>)) {
    let pilot = Pilot::of_a_model("repetitions = 2");
    let mut records = pilot.records();
    pilot.store("a", &records);
    assert_ne!(finding(&json(pilot.report()), threat)["status"], "found");
    spoil(&mut records);
    pilot.store("a", &records);
    let found = finding(&json(pilot.report()), threat);
    assert!(found["status"] == "found" && found["evidence"].to_string().contains(evidence), "{found}");
    assert!(pilot.report().unwrap().markdown().contains(&found["remedy"].as_str().unwrap()[..15]));
}

fn invalid(record: &Value, reason: &str) -> Value {
    changed(record, json!({"status": "invalid", "reason": reason}))
}

#[test]
fn an_exact_question_needs_no_call_of_the_graph() {
    let pilot = Pilot::of_a_model("");
    pilot.edit("questions/shop.toml", "id = 'q1'\ntype = 'callers'", "id = 'q1'\ntype = 'config'");
    let mut records = pilot.records();
    for record in records.iter_mut().filter(|record| record["question"] == "q1") {
        record["tool_calls"][0]["tool"] = "grep".into();
    }
    pilot.store("a", &records);
    assert_eq!(finding(&json(pilot.report()), "graph_never_called")["status"], "clear");
}

#[test]
fn an_arm_that_was_not_as_planned_is_found() {
    assert_found("graph_never_called", "1 of 12 runs", |records| records[1]["tool_calls"][0]["tool"] = "view".into());
    assert_found("graph_never_called", "1 of 12 runs called the server, but every call failed", |records| {
        records[1]["tool_calls"][0]["is_error"] = true.into();
    });
    assert_found("server_not_mounted", "1 attempt did not count: it died", |records| {
        records[1] = invalid(&records[1], "it died")
    });
    assert_found("leaked_tools", "In grep, 1 attempt", |records| {
        records[0] = invalid(&records[0], "it used a shell");
        records[0]["cli"] = json!({"usage_source": "meter", "offer_checked": true, "leaked": true});
    });
}

#[test]
fn unequal_treatment_is_found() {
    assert_found(
        "unequal_cache_warmth",
        "In graph, 2 of 12 runs read another run's cache, against 0 of 12",
        |records| {
            [1, 3].into_iter().for_each(|at| records[at]["model_calls"][0]["cache_read"] = 900.into());
        },
    );
    assert_found("unequal_cache_warmth", "read 900 tokens from other runs' cache, against 100 in grep", |records| {
        for record in records {
            record["model_calls"][0]["cache_read"] = if record["arm"] == "graph" { 900 } else { 100 }.into();
        }
    });
    assert_found("unequal_failures", "against 1 of 12 in grep", |records| records[0] = invalid(&records[0], "x"));
    assert_found("unequal_failures", "In graph, 1 of 12 runs hit a limit", |records| {
        records[1] = changed(&records[1], json!({"status": "limit", "limit": "turns"}));
    });
}

#[test]
fn failures_are_compared_for_each_size_and_at_any_rounding() {
    let rows = |size: &str, count, limits: [usize; 2]| {
        let row = |id, arm, limits| {
            format!("m,{size},{size},exact,{id},{arm},1,9,true,{}\n", if id < limits { "limit" } else { "ok" })
        };
        String::from_iter((0..count).map(|id| row(id, "grep", limits[0]) + &row(id, "graph", limits[1])))
    };
    let status = |rows: String| finding(&json(csv(format!("{HEADER}{rows}"))), "unequal_failures")["status"].clone();
    assert_eq!(status(rows("small", 200, [0, 0]) + &rows("large", 12, [0, 5])), "found");
    assert_eq!([status(rows("small", 20, [2, 3])), status(rows("small", 21, [2, 3]))], ["found", "clear"]);
}

#[test]
fn nothing_is_clear_before_any_run() {
    let report = json(Pilot::of_a_model("").report());
    assert!(report["audit"].as_array().unwrap().iter().all(|it| it["status"] != "clear"), "{}", report["audit"]);
}

#[test]
fn two_arms_may_have_two_versions_of_a_server() {
    let pilot = Pilot::of_a_model("");
    let mut records = pilot.records();
    records.iter_mut().step_by(2).for_each(|record| record["versions"]["servers"] = json!({"graph": "2"}));
    pilot.store("a", &records);
    assert_eq!(finding(&json(pilot.report()), "mixed_versions")["status"], "clear");
    assert_found("mixed_versions", "versions of graph in graph: 1, 2", |it| {
        it[1]["versions"]["servers"]["graph"] = "2".into()
    });
}

#[test]
fn overviews_bear_on_no_verdict_and_add_nothing_to_its_power() {
    let rows = |kind, count, correct| {
        let rows = |id| {
            format!(
                "m,a,small,{kind},{kind}{id},grep,1,9,true,ok\nm,a,small,{kind},{kind}{id},graph,1,3,{correct},ok\n"
            )
        };
        String::from_iter((0..count).map(rows))
    };
    let report = |exact| json(csv(format!("{HEADER}{}{}", rows("exact", exact, true), rows("overview", 20, false))));
    assert_eq!(finding(&report(15), "underpowered")["status"], "found");
    assert_eq!(report(29)["verdicts"][0]["verdict"], "mount");
}

#[test]
fn doubtful_measurements_are_found() {
    assert_found("noise", "two runs of the same arm differ", |records| {
        records
            .iter_mut()
            .filter(|it| it["repetition"] == 2)
            .for_each(|it| it["model_calls"][0]["input"] = 9000.into());
    });
    assert_found("closed_book_successes", "1 question right without a tool: q1", |records| {
        records[0]["tool_calls"] = json!([])
    });
    assert_found("disagreeing_token_counts", "1 of 1 runs", |records| {
        let own = records[0]["model_calls"][0].clone();
        records[0]["cli"] = json!({"usage_source": "meter", "offer_checked": true, "disagreement": own});
    });
    assert_found("mixed_versions", "versions of gvg: 0, 2", |records| records[4]["versions"]["gvg"] = "2".into());
    assert_found("mixed_versions", "versions of the model: june, may", |records| {
        for (at, version) in [(0, "may"), (2, "june")] {
            records[at]["model_calls"][1]["served_by"] = version.into();
        }
    });
}

#[test]
fn a_small_study_is_underpowered_and_a_large_one_is_not() {
    let of = |questions| {
        let rows = (0..questions).map(|id| format!("{id},grep,1,9,true,ok {id},graph,1,3,true,ok "));
        finding(&json(csv(one_cell(&String::from_iter(rows)))), "underpowered")["evidence"].as_array().unwrap().len()
    };
    assert_eq!([5, 6, 28, 29].map(of), [2, 1, 1, 0]);
}

#[test]
fn what_a_file_does_not_hold_is_never_called_clear() {
    let report = json(csv(one_cell("a,grep,1,100,true,ok a,graph,1,50,true,ok")));
    let clear = report["audit"].as_array().unwrap().iter().filter(|it| it["status"] == "clear");
    assert_eq!(Vec::from_iter(clear.map(|it| &it["threat"])), ["unequal_failures"]);
}
