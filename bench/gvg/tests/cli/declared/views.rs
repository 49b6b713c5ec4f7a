//! Arms that see a repository with its declared layer, without it, with a draft or with an overlay.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{assert_holds, declared, edit, unpack};
use crate::context::{Context, Output};

const QUESTIONS: &str = r#"format = 1
repo = "fares"
checked = "user"

[[question]]
id = "callers"
type = "callers"
subject = "zone_of"
prompt = "Which functions call zone_of, on which lines? Leave out tests."
key = [{ symbol = "price", line = "fare.py:25" }]

[[question]]
id = "owner"
type = "owner"
subject = "hello greeting"
prompt = "Which function says hello, and in which file?"
key = [{ symbol = "quote", file = "desk/quotes.py:13" }]

[[question]]
id = "verifier"
type = "verifier"
subject = "Mill price"
prompt = "Which file checks the price of a trip to the mill?"
key = [{ file = "tests/test_fare.py:14" }]
"#;

const PLAN: &str = r#"format = 1
questions = ["fares"]
arms = ["stripped", "declared", "draft", "noted"]
baseline = "stripped"

[arm.noted]
view = "stripped"
overlay.fares = "notes.patch"
tools = ["view", "grep", "graph"]

[[model]]
name = "scripted"
agent = "scripted"
"#;

const PATCH: &str = "--- a/fare.py\n+++ b/fare.py\n@@ -1,2 +1,3 @@\n+# Prices trips.\n from zone import zone_of\n \n";

const EXTRAS: &str = r#"
--- AGENTS.md
# Style
Be brief.
# The GRACE method
Read the graph first.
<!-- doubled-graph:phase:start -->
phase: migration
<!-- doubled-graph:phase:end -->
# Tests
Run pytest.
--- README.md
See fare.py.
--- web/page.ts
// FILE: web/page.ts
/* START_MODULE_CONTRACT
 *   PURPOSE: A page.
 * END_MODULE_CONTRACT */
// An ordinary comment.
export const page = 1
"#;

fn study() -> Context {
    let context = Context::new();
    context.gvg(&["init"]).ok();
    unpack(&context, "../fares/", include_str!("fares.txt"));
    unpack(&context, "../fares/", EXTRAS);
    context.commit("../fares");
    context.gvg(&["repo", "add", context.path("../fares").to_str().unwrap()]).ok();
    context.write("questions/fares.toml", QUESTIONS);
    context.write("plans/views.toml", PLAN);
    context.write("plans/notes.patch", PATCH);
    context
}

/// By question and arm.
fn records(context: &Context) -> BTreeMap<(String, String), Value> {
    let files =
        context.files("results/views").into_iter().filter(|(path, _)| !path.contains('/') && path.ends_with(".jsonl"));
    let text = String::from_iter(files.map(|(_, bytes)| String::from_utf8(bytes).unwrap()));
    let records = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    records.map(|it| ((it["question"].as_str().unwrap().into(), it["arm"].as_str().unwrap().into()), it)).collect()
}

fn tree(context: &Context, record: &Value) -> BTreeMap<String, String> {
    let files = context.files(&format!("../cache/trees/{}", record["view"]["tree"].as_str().unwrap()));
    files.into_iter().map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap())).collect()
}

#[test]
fn one_key_is_right_in_every_view() {
    let context = study();
    context.gvg(&["run", "views"]).ok();
    let records = records(&context);
    assert_eq!(records.len(), 12);
    records.values().for_each(|record| assert_eq!(record["grade"]["correct"], true, "{record}"));
    let of = |arm: &str| &records[&("callers".into(), arm.into())];
    for (arm, line) in [("declared", 25), ("stripped", 10), ("noted", 11), ("draft", 29)] {
        assert_holds(of(arm)["answer"].as_str().unwrap(), &[&format!("fare.py:{line}")]);
    }

    let stripped = tree(&context, of("stripped"));
    assert!(!stripped.keys().any(|path| path.starts_with(".grace")));
    assert!(!stripped.values().any(|text| text.contains("M-") || text.contains("PURPOSE") || text.contains("END_")));
    assert_holds(&stripped["zone.py"], &["# START_BLOCK_NOT_MARKUP"]);
    assert_holds(&stripped["fare.py"], &["def price(stop):\n    \"\"\"\n    \"\"\"\n    print("]);
    assert_eq!(stripped["AGENTS.md"], "# Style\nBe brief.\n# Tests\nRun pytest.\n");
    assert_eq!(stripped["web/page.ts"], "/*\n */\n// An ordinary comment.\nexport const page = 1\n");

    // Stored answers are graded again without a checkout, also by a key that was changed since.
    std::fs::remove_dir_all(context.path("../cache")).unwrap();
    let right = || {
        let report = context.gvg(&["report", "views", "--format", "json"]).ok().json();
        let cells = report["cells"].as_array().unwrap().iter().filter(|cell| cell["kind"] == "structural");
        Vec::from_iter(cells.map(|cell| cell["arms"]["stripped"]["correct"].as_u64().unwrap()))
    };
    assert_eq!(right(), [1, 1, 1]);
    edit(&context, "questions/fares.toml", "fare.py:25", "fare.py:24");
    assert_eq!(right(), [0, 0, 0]);
}

#[test]
fn stripping_takes_all_of_the_layer_and_nothing_else() {
    let files = [
        (
            "AGENTS.md",
            "## Start\nRun make.\n\nRead the GRACE\ngraph.\n\n1. Test.\n   - See `.grace/`,\n     twice.\n   - Lint.\n2. Ship.\n\n\
             | A | B |\n|---|---|\n| Its MODULE_MAP | x |\n| Docs | y |\n\n```\n# START_BLOCK_A\n```\n",
            "## Start\nRun make.\n\n\n1. Test.\n   - Lint.\n2. Ship.\n\n| A | B |\n|---|---|\n| Docs | y |\n\n",
        ),
        ("ci.yml", "# START_BLOCK_A\n# Nightly.\non: push\n# END_BLOCK_A\n", "# Nightly.\non: push\n"),
        ("app.vue", "<!--\nSTART_MODULE_MAP\n  App\nEND_MODULE_MAP\n-->\n<p/>\n", "<!--\n-->\n<p/>\n"),
        ("lib.rs", "//! START_MODULE_MAP\n//!   a\n//! END_MODULE_MAP\nfn a() {}\n", "fn a() {}\n"),
        ("raw.py", "r\"\"\"START_MODULE_MAP\n  A\nEND_MODULE_MAP\n\"\"\"\nA = 1\n", "r\"\"\"\n\"\"\"\nA = 1\n"),
        ("slip.py", "# START_MODULE_MAP\n#   A\n# END_MODULE_MAPS\n# In cents.\nA = 1\n", "# In cents.\nA = 1\n"),
        ("mac.py", "# START_MODULE_MAP\r#   A\r# END_MODULE_MAP\rA = 1\r", "A = 1\n"),
        ("open.py", "# START_MODULE_MAP\n#   A\n# In cents.\nA = 1\n", "# In cents.\nA = 1\n"),
    ];
    let context = Context::new();
    files.iter().for_each(|(path, before, _)| context.write(path, before));
    context.write("service/.grace/graph/main.xml", "<M-A/>");
    context.write("service/docs/DRIFT.md", "## D-1 M-A");
    context.commit("");
    declared(&context, &["strip", "../view"]).ok();
    let view = context.files("../view").into_iter().map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap()));
    assert_eq!(BTreeMap::from_iter(view), BTreeMap::from(files.map(|(path, _, after)| (path.into(), after.into()))));
    declared(&context, &["strip", "../view"]).exits(2).says("already exists");
}

#[test]
fn a_key_that_one_view_cannot_answer_is_refused() {
    let cases = [
        (
            "{ file = \"tests/test_fare.py:14\" }",
            "{ file = \".grace/graph/main.xml:3\" }",
            "which arm `stripped` does not see",
        ),
        ("desk/quotes.py:13", "desk/quotes.py:2", "rests on desk/quotes.py:2"),
        ("symbol = \"quote\"", "value = \"M-DESK\"", "only the declared layer says"),
        ("symbol = \"quote\"", "value = \"riders\"", "only the declared layer says"),
        ("call zone_of,", "call zone_of (zone.py:18),", "names zone.py:18, which has another line number"),
        ("{ symbol = \"price\", line = \"fare.py:25\" }", "\"fare.py:25\"", "has only words and no evidence"),
    ];
    for (from, to, cause) in cases {
        let context = study();
        edit(&context, "questions/fares.toml", from, to);
        context.gvg(&["run", "views"]).exits(2).says("questions/fares.toml:").says(cause);
    }
}

#[test]
fn an_overlay_must_apply_and_leave_the_code_alone() {
    let cases = [
        ("plans/notes.patch", "+# Prices trips.", "+import os", "changes the code at fare.py:13"),
        ("plans/notes.patch", " from zone", " from area", "the overlay does not apply"),
        ("plans/views.toml", "\"graph\"", "\"context\"", "sees no declared graph"),
        ("plans/views.toml", "overlay.fares", "overlay.sample", "there is no overlay for it"),
        ("plans/views.toml", "notes.patch", "none.patch", "views.toml:8: cannot read the overlay"),
    ];
    for (path, from, to, cause) in cases {
        let context = study();
        edit(&context, path, from, to);
        context.gvg(&["run", "views"]).exits(2).says(cause);
    }
}

#[test]
fn the_portability_test_reports_shares_and_is_never_tested() {
    let context = study();
    let set = declared(&context, &["portability", "fares", "--repo", "../fares"]).ok().stdout;
    context.write("questions/fares.toml", set);
    let report = context.gvg(&["run", "views"]).ok().stdout.replace('\n', " ");
    assert_holds(
        &report,
        &[
            "the arm declared names 100% of 3 modules and 100% of 1 active change",
            "the arm stripped names 33% of 3 modules and 0% of 1 active change",
        ],
    );
    let report = context.gvg(&["report", "views", "--format", "json"]).ok().json();
    assert!(report["cells"].as_array().unwrap().iter().all(|cell| cell["descriptive"] == true));
}

#[test]
fn an_intent_answer_may_not_hedge() {
    let context = study();
    let cases = [
        ("owner", "`quote` in desk/quotes.py. It gets the amount from `price`.", 0),
        ("owner", "- `quote` desk/quotes.py\n- `zone_of` zone.py", 1),
        ("verifier", "That is checked in `tests/test_fare.py`, which covers fare.py.", 0),
        ("verifier", "Tests:\n- tests/test_fare.py\n- tests/test_zone.py", 1),
    ];
    for (id, answer, code) in cases {
        context.write("answer", answer);
        let answer = std::fs::File::open(context.path("answer")).unwrap();
        Output::from(context.command(&["grade", "fares", id]).stdin(answer).output().unwrap()).exits(code);
    }
}
