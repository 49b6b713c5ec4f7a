//! Sessions that do not end with a tested fix.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::editing::{EditStudy, fix, next_turn, scripted, shell, view};
use crate::model_server::{ModelServer, Turn};
use crate::provider::KEY;
use crate::tasks::history::{BUG, FIXED, SET};

#[test]
#[ignore = "needs a sandbox"]
fn a_patch_at_a_limit_is_kept_and_tested_but_counts_as_wrong() {
    let slow = ("shell", json!({"command": "echo begun; sleep 600", "timeout_seconds": 1}));
    let server = scripted(vec![vec![fix(), slow], vec![view()], vec![view()]]);
    let study = EditStudy::of_builtin(&server);
    study.append("[limits]\nturns = 2");
    let output = study.run().ok();
    assert!(output.stdout.contains("hit a limit with a patch that passes"), "{}", output.stdout);
    let record = study.record("grep");
    assert_eq!((&record["status"], &record["patch_at_limit"]["files"]), (&json!("limit"), &json!(["till/prices.py"])));
    assert!(study.stored(&record, "patch").contains(FIXED));
    assert!(study.results(&record)[1].contains("[Stopped after 1 s."));
    let arm = &study.report()["editing"][0];
    assert_eq!(
        [&arm["resolved"], &arm["functions"][0]["edited"]["count"], &arm["functions"][0]["fixed"]["count"]],
        [0, 1, 0]
    );
}

#[test]
#[ignore = "needs a sandbox"]
fn an_edit_that_is_taken_back_fixes_nothing() {
    let undo = ("edit", json!({"path": "till/prices.py", "old_string": FIXED, "new_string": BUG}));
    let server = scripted(vec![vec![view()], vec![fix()], vec![undo, shell("echo note > NOTES")]]);
    let study = EditStudy::of_builtin(&server);
    study.run().ok();
    let record = study.record("grep");
    assert_eq!((&record["grade"]["correct"], &record["patch"]["files"]), (&json!(false), &json!(["NOTES"])));
    let target = &record["targets"][0];
    assert_eq!(json!([target["seen_after"], target["edited_after"], target["final_after"]]), json!([1, 2, null]));
    assert_eq!(study.report()["wrong_answers"][0]["causes"], json!({"left_unchanged": 1}));
}

#[test]
#[ignore = "needs a sandbox"]
fn a_patch_is_tested_as_it_was_written_and_stored_without_secrets() {
    let fixed = format!("{FIXED} if len('{KEY}') == {} else 0", KEY.len());
    let edit = ("edit", json!({"path": "till/prices.py", "old_string": BUG, "new_string": fixed}));
    let server = scripted(vec![vec![edit]]);
    let study = EditStudy::of_builtin(&server);
    study.run().ok();
    let record = study.record("grep");
    assert_eq!(record["grade"]["correct"], true);
    assert!(study.stored(&record, "patch").contains("len('[secret]')"));
    study.gvg(&["report", "edits", "--format", "swebench"]).ok().says("has `[secret]` in the place");
}

#[test]
#[ignore = "needs a sandbox"]
fn a_session_whose_tests_could_not_run_is_not_paid_for_again() {
    let toolchain = TempDir::new().unwrap();
    let part = toolchain.path().join("part");
    fs::write(&part, "").unwrap();
    let lost = part.clone();
    let server = ModelServer::start(move |asked| {
        let turn = next_turn(&[vec![view(), fix()]], &asked.body);
        if matches!(turn, Turn::Answer(_)) {
            drop(fs::remove_file(&lost));
        }
        turn
    });
    let study = EditStudy::of_builtin(&server);
    let needs_part = format!("mounts = [{:?}]\ntest = \"test -e {} && ", toolchain.path(), part.display());
    study.context.edit(SET, "test = \"", &needs_part);
    study.run().exits(2).says("its patch could not be tested").says("or 500,000 if it edits");
    assert!(study.records().iter().all(|record| record["error"]["kind"] == "environment"));
    assert_eq!((study.records().len(), server.asked().len()), (4, 4));

    fs::write(&part, "").unwrap();
    study.run().ok();
    assert_eq!(server.asked().len(), 4);
    let record = study.record("graph");
    assert_eq!(json!([record["attempt"], record["session_of"], record["grade"]["correct"]]), json!([3, 1, true]));
    let report = study.report();
    let spending = report["spending"].as_array().unwrap();
    let output: u64 = spending.iter().map(|arm| arm["output"].as_u64().unwrap()).sum();
    assert_eq!(output, server.served().iter().map(|usage| usage.output).sum::<u64>());
    assert!(spending.iter().all(|arm| arm["wasted"] == json!({})), "{spending:?}");
}
