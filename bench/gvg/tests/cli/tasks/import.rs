//! `gvg tasks import`

use serde_json::{Value, json};

use super::history::{self, History, SET, TEST, grade, pin};
use crate::context::{Context, Output};

fn instance(context: &Context, history: &History) -> Value {
    let part = |folder| context.git("till", &["diff", &history.base, &history.fix, "--", folder]) + "\n";
    json!({
        "repo": "shop/till", "instance_id": "shop__till-1", "base_commit": history.base, "version": "1.0",
        "patch": part("till"), "test_patch": part("tests"), "problem_statement": "A tenth off takes everything off.",
        "FAIL_TO_PASS": "[\"tests/test_prices.py::Prices::test_discount\"]",
        "PASS_TO_PASS": ["test_sum (tests.test_prices.Prices)", "tests/test_gone.py::test_online"],
    })
}

fn import(context: &Context, text: &str) -> Output {
    context.write("../rows.jsonl", text);
    context.gvg(&["tasks", "import", "../rows.jsonl", "--name", "till-edits", "--test", TEST])
}

#[test]
#[ignore = "needs a sandbox"]
fn an_instance_is_proven_and_its_patches_stay_out_of_git() {
    let context = Context::new();
    let history = history::made(&context);
    pin(&context);
    let row = instance(&context, &history);
    let mut rotten = row.clone();
    rotten["instance_id"] = "shop__till-2".into();
    rotten["FAIL_TO_PASS"] = json!(["tests/test_prices.py::Prices::test_other"]);
    let rows = format!("\u{feff}{row}\r\n{rotten}\r\n");
    import(&context, &rows)
        .ok()
        .says("proved 1 of 2")
        .says("test_online")
        .says("first tests/test_prices.py::Prices::test_other");
    let own_patch = row["patch"].as_str().unwrap();
    grade(&context, "shop__till-1", own_patch).ok();
    grade(&context, "shop__till-1", "").exits(1);
    context.gvg(&["tasks", "check", "till-edits", "--show"]).ok().prints("A tenth off");

    let set = context.read(SET);
    assert!(set.contains("test_sum") && !set.contains("tenth") && !set.contains("percent"), "{set}");
    context.git("questions", &["init", "--quiet"]);
    assert_eq!(context.git("questions", &["status", "--short"]), "?? till-edits.toml");

    // A teammate has the set alone.
    std::fs::remove_dir_all(context.path("questions/imported")).unwrap();
    grade(&context, "shop__till-1", own_patch).exits(2).says("gvg tasks import FILE --name till-edits");
    import(&context, &json!([row]).to_string()).ok().says("in the set already");
    grade(&context, "shop__till-1", own_patch).ok();
    assert_eq!(context.read(SET), set);
}

#[test]
fn a_bad_file_is_refused_with_its_place() {
    let context = Context::new();
    let history = history::made(&context);
    pin(&context);
    let row = instance(&context, &history);
    let with = |key: &str, value: Value| {
        let mut row = row.clone();
        row[key] = value;
        row.to_string()
    };
    let files = [
        (String::new(), "has no instance"),
        (format!("{row}\n{{\"repo\": \"a/b\"}}"), "rows.jsonl:2: missing field `instance_id`"),
        (format!("{row}\n{row}"), "is defined twice"),
        (with("FAIL_TO_PASS", "test_a".into()), "must be lists"),
        (with("instance_id", "../up".into()), "cannot be a task's id"),
        (with("base_commit", "--all".into()), "not a full commit id"),
    ];
    for (text, cause) in files {
        import(&context, &text).exits(2).says(cause);
    }
    assert!(!context.path("questions").exists());
}
