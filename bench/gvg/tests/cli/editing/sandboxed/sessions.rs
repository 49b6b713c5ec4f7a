//! The built-in agent fixes a task, in any kind of arm and plan.

use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use serde_json::{Value, json};

use crate::arms::toy_saying;
use crate::editing::{EditStudy, PLAN, fix, scripted, shell, view};
use crate::provider::serve;
use crate::tasks::history::FIXED;

const TESTS: &str = "python3 run_tests.py /tmp/report.xml && cat /tmp/report.xml";

#[test]
#[ignore = "needs a sandbox"]
fn both_arms_fix_a_task_and_the_report_explains_how() {
    let added = "def rounded(cents):\n    return cents\n";
    let server = scripted(vec![
        vec![shell("ls")],
        vec![view()],
        vec![
            ("write", json!({"path": "till/new.py", "content": added})),
            ("graph", json!({"op": "def", "symbol": "rounded"})),
            shell("rm till/new.py"),
        ],
        vec![fix(), shell("cat till/prices.py"), shell(TESTS)],
    ]);
    let study = EditStudy::of_builtin(&server);
    let checkout = study.context.files("till");
    study.gvg(&["plan", "freeze", "edits"]).ok();
    study.context.git("", &["init", "--quiet"]);
    study.context.git("", &["add", "plans", "questions", "repos.lock"]);
    study.context.git("", &["commit", "--quiet", "--message=seal"]);
    let output = study.run().ok().says("confirmatory");
    study.assert_fixed(&server);
    assert!(study.context.files("till") == checkout);
    assert!(!output.stdout.contains("question"), "{}", output.stdout);

    let record = study.record("graph");
    let results = study.results(&record);
    assert!(results[3].contains("return cents"), "the graph has not followed the edit: {}", results[3]);
    assert!(results[6].contains(FIXED), "the calls of one reply did not run in order: {}", results[6]);
    let target = &record["targets"][0];
    assert_eq!([&target["seen_after"], &target["edited_after"], &target["final_after"]], [2, 4, 4]);
    assert_eq!(record["repo"]["commit"], study.history.base.as_str());

    let report = study.report();
    let arm = report["editing"].as_array().unwrap().iter().find(|it| it["arm"] == "graph").unwrap();
    let calls: Vec<gvg_session::Usage> = serde_json::from_value(record["model_calls"].clone()).unwrap();
    let spent = |count: usize| calls[..count].iter().copied().sum::<gvg_session::Usage>().token_equiv() as f64;
    let milestone = |count| json!({"count": 1, "median_cost": spent(count)});
    let expected =
        json!({"distance": "two", "functions": 1, "seen": milestone(2), "edited": milestone(4), "fixed": milestone(4)});
    assert_eq!(arm["functions"][1], expected);
    for (file, text) in [("report.md", "2 calls"), ("report.html", "2 calls"), ("runs.csv", ",1,2,1,1,1,")] {
        let stored = study.context.read(&format!("analysis/edits/{file}"));
        assert!(stored.contains(text) && !stored.contains(FIXED), "{file}");
    }

    let shown = study.gvg(&["show", record["run"].as_str().unwrap()]).ok().stdout;
    assert!(shown.contains("\npatch\n    diff --git") && shown.contains("passed  "), "{shown}");
    let predictions = study.gvg(&["report", "edits", "--format", "swebench"]).ok().says("mock.graph, mock.grep").stdout;
    let prediction = json!({"instance_id": study.history.id, "model_name_or_path": "mock.graph", "model_patch": study.stored(&record, "patch")});
    assert!(predictions.lines().any(|line| serde_json::from_str::<Value>(line).unwrap() == prediction));

    study.run().ok().says("0 runs to make");
    study.gvg(&["verify", "edits"]).ok();
}

#[test]
#[ignore = "needs a sandbox"]
fn a_third_partys_server_indexes_the_base_commit_and_sees_the_edits() {
    let server =
        scripted(vec![vec![view(), fix(), shell("touch scratch"), ("find_symbol", json!({})), shell("rm scratch")]]);
    let study = EditStudy::of_builtin(&server);
    study.context.edit(PLAN, "'graph'", "'toy'");
    let toy = toy_saying("indexed: $(xargs <.index); now: $(ls | xargs)");
    study.context.write("plans/toy.sh", format!("mkdir -p .notes; echo started > .notes/log\n{toy}"));
    study.append(
        "[arm.toy.server.toy]\ncommand = 'sh'\nargs = ['${GVG_PLAN_DIR}/toy.sh']\nindex = ['sh', '-c', 'ls > .index']",
    );
    study.run().ok();
    study.assert_fixed(&server);
    let record = study.record("toy");
    let results = study.results(&record);
    let (indexed, now) = results[3].split_once(';').unwrap();
    assert!(indexed.contains("till") && !indexed.contains("LATER.md") && !indexed.contains("scratch"), "{indexed}");
    assert!(now.contains("scratch") && record["index_ms"].is_u64(), "{now}");
}

#[test]
#[ignore = "needs a sandbox"]
fn a_server_is_downloaded_once_where_there_is_no_tree_and_then_runs_offline() {
    let downloads = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&downloads);
    let (registry, _runtime) = serve(Router::new().fallback(async move || {
        counter.fetch_add(1, Ordering::SeqCst);
        toy_saying(
            "in $PWD, saw [$(xargs <$HOME/seen)], $(python3 -c \"$FETCH\" >/dev/null 2>&1 && echo on || echo off)line",
        )
    }));
    let server = scripted(vec![vec![view(), fix(), ("find_symbol", json!({}))]]);
    let study = EditStudy::of_builtin(&server);
    study.context.edit(PLAN, "'graph'", "'toy'");
    let runner = "#!/bin/sh\n[ -s $HOME/toy ] || { python3 -c \"$FETCH\" >$HOME/toy; find /tree -type f >$HOME/seen; }\nexec sh $HOME/toy";
    study.context.write("plans/npx", runner);
    std::fs::set_permissions(study.context.path("plans/npx"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let fetch = format!("import urllib.request as r; print(r.urlopen('{registry}').read().decode())");
    study.append(&format!("[arm.toy.server.toy]\ncommand = './npx'\ncwd = 'till'\nenv.FETCH = \"{fetch}\""));
    study.run().ok();
    study.assert_fixed(&server);
    assert_eq!(study.results(&study.record("toy"))[2], "in /tree/till, saw [], offline");
    assert_eq!(downloads.load(Ordering::SeqCst), 1);
}

#[test]
#[ignore = "needs a sandbox"]
fn shards_of_a_plan_with_questions_keep_each_kinds_limits_and_tools() {
    let server = scripted(vec![vec![view(), fix()]]);
    let study = EditStudy::of_builtin(&server);
    let question =
        "format = 1\nrepo = 'till'\n[[question]]\nid = 'q'\ntype = 'owner'\nprompt = 'Where?'\nkey = ['Done']\n";
    study.context.write("questions/asked.toml", question);
    study.context.edit(PLAN, "['till-edits']", "['till-edits', 'asked']");
    study.context.edit(PLAN, "'graph'", "'layered', 'stripped', 'retrieval'");
    study.append(
        "window = 200000\n[limits]\nseconds = 500\n[limits.edit]\nturns = 70\n[arm.retrieval]\nretrieval = 'inject'",
    );
    for shard in ["1/2", "2/2"] {
        study.gvg(&["run", "edits", "--shard", shard]).ok().says("4 runs to make");
    }
    study.run().ok().says("0 runs to make");
    for record in study.records() {
        let is_edit = record["kind"] == "edit";
        let limits = if is_edit { [70, 15_000_000] } else { [50, 3_000_000] };
        assert_eq!(record["limits"], json!({"turns": limits[0], "tokens": limits[1], "seconds": 500}));
        assert_eq!(record["tool_calls"].as_array().unwrap().len(), if is_edit { 2 } else { 1 });
        assert!(record["status"] == "ok" && (!is_edit || record["grade"]["correct"] == true), "{record}");
    }
    // Injected code is the base commit's.
    let injected = study.record("retrieval");
    assert!(injected["requests"][0]["tokens"]["retrieved"].is_u64());
    assert!(server.asked().iter().all(|asked| !asked.body["messages"][1].to_string().contains(FIXED)));
}

#[test]
#[ignore = "needs a sandbox"]
fn the_graph_in_grep_follows_the_edits() {
    let search = ("grep", json!({"pattern": "needle"}));
    let server = scripted(vec![
        vec![shell("ls")],
        vec![view()],
        vec![("write", json!({"path": "till/new.py", "content": "def first():\n    needle\n"})), search.clone()],
        vec![shell("sed -i s/first/second/ till/new.py"), search, shell("rm till/new.py"), fix()],
    ]);
    let study = EditStudy::of_builtin(&server);
    study.context.edit(PLAN, "'graph'", "'graph-in-grep'");
    study.run().ok();
    study.assert_fixed(&server);
    let record = study.record("graph-in-grep");
    let results = study.results(&record);
    assert!(
        results[3].ends_with("«in first from line 1»") && results[5].ends_with("«in second from line 1»"),
        "{results:?}"
    );
    assert_eq!(record["labelled_results"], 2);
}
