use serde_json::{Value, json};

use crate::context::{Context, project};

const RUNS: &str = "\
model,repo,question,kind,arm,token_equiv,correct
m,shop,q1,exact,old,1000,true
m,shop,q1,exact,new,500,true
m,shop,q2,exact,old,3000,false
m,shop,q2,exact,new,900,true
";

/// A study whose plan `pilot` has not been run.
fn study() -> Context {
    let context = Context::new();
    let commit = "1".repeat(40);
    context
        .write("repos.lock", format!("format = 1\n[repo.shop]\nsource = 'shop'\ncommit = '{commit}'\nsize = 'small'"));
    let question = "id = 'q1'\ntype = 'callers'\nprompt = 'Who calls pay?'\nsubject = 'pay'\nkey = ['checkout']";
    context.write("questions/shop.toml", format!("format = 1\nrepo = 'shop'\n[[question]]\n{question}"));
    context.write("plans/pilot.toml", plan(1));
    context
}

fn plan(repetitions: u32) -> String {
    let model = "[[model]]\nname = 'script'\nagent = 'scripted'";
    format!("format = 1\nquestions = ['shop']\narms = ['grep', 'graph']\nrepetitions = {repetitions}\n{model}")
}

#[test]
fn files_take_their_sizes_baseline_and_test_from_flags() {
    let context = Context::new();
    context.write("my runs.csv", RUNS);
    let report = |flags: &[&str]| context.gvg(&[&["report", "my runs.csv"], flags].concat());
    report(&[]).exits(2).says("my runs.csv:2: the size of the repository `shop`").says("--size shop=BUCKET");
    report(&["--size", "shop=huge"]).exits(2).says("small, medium or large");
    report(&["--size", "shop=large"]).exits(2).says("--baseline: one of new, old");
    report(&["--check"]).exits(2).says("only a plan");

    let flags = ["--size", "shop=large", "--baseline", "old"];
    assert!(report(&flags).ok().stdout.contains("0.40 (0.30–0.50)"));
    assert!(report(&[&flags[..], &["--format", "md"]].concat()).ok().stdout.starts_with("# Report"));
    assert!(report(&[&flags[..], &["--format", "latex"]].concat()).ok().stdout.contains("& 0.40 (0.30--0.50) &"));
    let json = report(&[&flags[..], &["--format", "json", "--test", "log-ratio"]].concat()).ok().json();
    assert_eq!([&json["test"], &json["cells"][0]["size"], &json["cells"][0]["arm"]], ["log-ratio", "large", "new"]);
    assert_eq!(Vec::from_iter(context.files("").into_keys()), ["my runs.csv"]);

    report(&[&flags[..], &["--out", "all"]].concat()).ok().says("all/report.html");
    let stored = context.files("all");
    for (format, file) in [("csv", "runs.csv"), ("parquet", "runs.parquet"), ("html", "report.html")] {
        let arguments = [&["report", "my runs.csv", "--format", format], &flags[..]].concat();
        assert_eq!(context.command(&arguments).output().unwrap().stdout, stored[file]);
    }
    assert!(
        context.read("all/report.md").contains("](figures/ratios.svg)") && stored.contains_key("figures/ratios.svg")
    );
}

#[test]
fn a_plan_is_stored_with_the_same_bytes_from_anywhere() {
    let context = study();
    assert!(
        context.gvg(&["report", "pilot"]).ok().says("analysis/pilot").stdout.contains("1 run in graph and 1 in grep")
    );
    let stored = context.files("analysis");
    let names = ["report.html", "report.json", "report.md", "runs.csv", "runs.parquet"];
    assert_eq!(Vec::from_iter(stored.keys().cloned()), names.map(|name| format!("pilot/{name}")));

    let mut from_below = context.command(&["report", "../plans/pilot.toml", "--format", "md"]);
    assert_eq!(from_below.current_dir(context.path("questions")).output().unwrap().stdout, stored["pilot/report.md"]);
    assert_eq!(
        context.gvg(&["report", "pilot", "--format", "json"]).ok().stdout.as_bytes(),
        stored["pilot/report.json"]
    );
    assert_eq!(context.files("analysis"), stored);
}

#[test]
fn a_whole_analysis_is_made_again_byte_for_byte_and_every_file_is_checked() {
    let context = Context::with_sample();
    context.gvg(&["run", "sample"]).ok();
    let stored = context.files("analysis");
    assert_eq!(stored.len(), 10);
    std::fs::remove_dir_all(context.path("analysis")).unwrap();
    std::fs::remove_dir_all(context.path("results/sample/transcripts")).unwrap();
    let summary = context.gvg(&["report", "sample"]).ok().stdout;
    assert!(
        summary.starts_with("No model was measured") && summary.lines().all(|line| line.chars().count() <= 100),
        "{summary}"
    );
    assert_eq!(context.files("analysis"), stored);

    stored.keys().for_each(|name| context.write(&format!("analysis/{name}"), "edited"));
    let check = context.gvg(&["report", "sample", "--check"]).exits(1);
    stored.keys().fold(check, |check, name| check.says(&format!("{name} is out of date")));
}

#[test]
fn check_finds_a_missing_edited_or_outdated_analysis_and_writes_nothing() {
    let context = study();
    let check = || context.gvg(&["report", "pilot", "--check"]);
    check().exits(1).says("report.md is missing");
    assert!(!context.path("analysis").exists());

    context.gvg(&["report", "pilot"]).ok();
    let page = context.read("analysis/pilot/report.md");
    context.write("analysis/pilot/report.md", page.replace('\n', "\r\n"));
    check().ok();
    context.write("analysis/pilot/report.md", page.replace("0 runs", "9 runs"));
    check().exits(1).says("report.md is out of date");

    context.write("plans/pilot.toml", plan(2));
    let before = context.files("");
    check().exits(1).says("report.json is out of date").says("gvg report pilot");
    assert_eq!(context.files(""), before);
}

#[test]
fn a_plan_takes_no_other_method_and_no_other_input() {
    let context = study();
    context.gvg(&["report", "pilot", "--test", "difference"]).exits(2).says("gvg report results/pilot");
    context.gvg(&["report", "plans/pilot.toml", "runs.csv"]).exits(2).says("on its own");
    context.gvg(&["report", "pilot", "--out", "x"]).exits(2).says("analysis/pilot");
    context.gvg(&["report", "pilto"]).exits(2).says("did you mean `pilot`?");
    context.gvg(&["report", "runs.csv"]).exits(2).says("runs.csv: cannot read it");
    context.write("results/pilot/runs.jsonl", "{}\n");
    context.gvg(&["report", "pilot"]).exits(2).says("runs.jsonl:1:");
    assert!(!context.path("analysis").exists());
}

fn published(file: &str) -> String {
    project().join("../shared/study").join(file).to_str().unwrap().to_owned()
}

fn expected() -> Value {
    serde_json::from_str(&std::fs::read_to_string(published("expected.json")).unwrap()).unwrap()
}

/// `found` may have more keys. The expected intervals come from resampling, so they get more room.
#[track_caller]
fn assert_holds(found: &Value, expected: &Value, path: &str) {
    match expected {
        Value::Object(keys) => {
            keys.iter().for_each(|(key, it)| assert_holds(&found[key], it, &format!("{path}/{key}")))
        }
        Value::Array(items) => {
            assert_eq!(found.as_array().unwrap().len(), items.len(), "{path}");
            items.iter().enumerate().for_each(|(at, it)| assert_holds(&found[at], it, &format!("{path}/{at}")));
        }
        Value::Number(number) => {
            let room = if path.contains("/ci_") { 0.01 } else { 1e-9 };
            let off = found.as_f64().map(|found| (found - number.as_f64().unwrap()).abs());
            assert!(off.is_some_and(|off| off <= room), "{path} is {found}, not {expected}");
        }
        _ => assert_eq!(found, expected, "{path}"),
    }
}

#[test]
#[ignore = "reads ../shared/study"]
fn the_published_runs_give_the_expected_cells() {
    let report = Context::new().gvg(&["report", &published("runs.csv"), "--format", "json"]).ok().json();
    assert_holds(&report, &expected(), "");
    assert_eq!(report["left_out"], expected()["left_out"]);
}

#[test]
#[ignore = "reads ../shared/study"]
fn the_published_format_gives_the_same_cell() {
    let (context, file) = (Context::new(), published("opus-original-format.json"));
    context.gvg(&["report", &file]).exits(2).says("--size kubernetes=BUCKET");
    let report =
        context.gvg(&["report", &file, "--size", "kubernetes=large,vscode=large", "--format", "json"]).ok().json();
    let mut cell =
        expected()["cells"].as_array().unwrap().iter().find(|it| it["model"] == "claude-opus-5.5").unwrap().clone();
    cell["p_holm"] = cell["p"].clone();
    assert_holds(&report["cells"], &json!([cell]), "");

    let twice = ["report", &published("runs.csv"), &file, "--size", "kubernetes=large,vscode=large"];
    context.gvg(&twice).exits(2).says("this run is also at");
}

#[test]
#[ignore = "reads ../shared/study"]
fn the_published_overheads_and_model_calls_come_out() {
    let report = Context::new().gvg(&["report", &published("runs.csv"), "--format", "json"]).ok().json();
    let overheads = report["overhead"].as_array().unwrap();
    assert_eq!(overheads.len(), 7);
    for row in overheads {
        // The study gives one figure for all sizes, which differ by a token.
        let published = if row["model"] == "claude-haiku-4.5" { 1559.0 } else { 2069.0 };
        assert!((row["tokens"].as_f64().unwrap() - published).abs() <= 1.5, "{row}");
    }
    let is_wanted =
        |row: &&Value| [&row["model"], &row["repo"], &row["kind"]] == ["claude-haiku-4.5", "kubernetes", "structural"];
    let arms = &report["repositories"].as_array().unwrap().iter().find(is_wanted).unwrap()["arms"];
    // Published, rounded, as 5 against 22.
    assert_eq!([&arms["graph"]["model_calls"], &arms["grep"]["model_calls"]], [5.0, 21.5]);
}

#[test]
#[ignore = "reads ../shared/study"]
fn the_published_saving_is_haikus_alone_and_its_small_one_is_the_caches() {
    let context = Context::new();
    let report = context.gvg(&["report", &published("runs.csv"), "--format", "json"]).ok().json();
    let name = |cell: &Value| ["model", "size", "kind"].map(|key| cell[key].as_str().unwrap()).join(" ");
    let cells = report["cells"].as_array().unwrap();
    let saves = |cell: &&Value| cell["p_holm"].as_f64().unwrap() <= 0.05 && cell["ratio"].as_f64().unwrap() < 1.0;
    assert_eq!(Vec::from_iter(cells.iter().filter(saves).map(name)), ["claude-haiku-4.5 large structural"]);

    let summary = context.gvg(&["report", &published("runs.csv"), "--format", "md"]).ok().stdout;
    for sentence in [
        "too early to decide on the graph: for claude-haiku-4.5 on kubernetes and vscode, the bill falls 64%",
        "structural questions with the graph for claude-haiku-4.5 on fastapi-template, the ratio goes from 0.88 to 1.45",
    ] {
        assert!(summary.contains(sentence), "{summary}");
    }
    let audit = report["audit"].to_string();
    assert!(audit.contains("in 8 of its 13 tested rows"), "{audit}");

    // The audit goes by size, and the known counts are over all sizes.
    let runs = std::fs::read_to_string(published("runs.csv")).unwrap();
    context.write("pooled.csv", runs.replace(",small,", ",large,").replace(",medium,", ",large,"));
    let audit = context.gvg(&["report", "pooled.csv", "--format", "json"]).ok().json()["audit"].to_string();
    assert!(audit.contains("98 of 128 runs certainly read") && audit.contains("against 77 of 128 in grep"), "{audit}");
}
