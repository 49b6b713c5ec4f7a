//! `gvg compare`. `gvg-analysis` has its rates of false alarms.

use serde_json::{Value, json};

use crate::context::{Context, Output};
use crate::studies::{PLAN, QUESTIONS};

/// Compares two tables of so many questions. `change` gives the later graph's cost, as a factor, and whether it is right.
fn after(questions: u32, change: impl Fn(u32) -> (f64, bool), flags: &[&str]) -> Output {
    let context = Context::new();
    for (file, model) in [("old.csv", "one"), ("new.csv", "two")] {
        let mut rows = "model,repo,size,question,kind,arm,token_equiv,correct\n".to_owned();
        for question in 0..questions {
            let cost = 10_000.0 + 100.0 * f64::from(question);
            let (factor, is_right) = if model == "two" { change(question) } else { (1.0, true) };
            for (arm, cost, is_right) in [("grep", cost, true), ("graph", 0.6 * cost * factor, is_right)] {
                rows += &format!("{model},shop,large,q{question},structural,{arm},{cost:.0},{is_right}\n");
            }
        }
        context.write(file, rows);
    }
    let output = context.gvg(&[&["compare", "old.csv", "new.csv"], flags].concat());
    Output { stdout: output.stdout.replace('\n', " "), ..output }
}

#[track_caller]
fn prints(output: Output, words: &[&str]) {
    words.iter().for_each(|words| assert!(output.stdout.contains(words), "`{words}` is not in {}", output.stdout));
}

#[test]
fn a_dearer_or_less_accurate_arm_fails() {
    let dearer = |_| (2.0, true);
    let words =
        ["model: one → two", "mount → do not mount", "Regression. In graph, the bill rose 100% (on q63, q62, q61"];
    prints(after(64, dearer, &[]).exits(1), &words);
    after(64, dearer, &["--max-bill-rise", "150"]).ok();
    after(64, dearer, &["--arm", "grep"]).ok();
    prints(after(64, |at| (1.0, at >= 16), &[]).exits(1), &["In graph, accuracy fell 25 points"]);

    let json = after(64, dearer, &["--json"]).exits(1).says("Regression").json();
    let graph = &json["arms"][0];
    assert_eq!(
        [&json["finding"], &graph["finding"], &json["arms"][1]["finding"]],
        ["regression", "regression", "ruled_out"]
    );
    assert_eq!(graph["questions"][0], json!({"question": "q0", "bill": [6000.0, 12000.0], "accuracy": [1.0, 1.0]}));
}

#[test]
fn a_bill_that_runs_away_on_a_few_questions_fails() {
    prints(after(60, |at| (if at % 4 == 0 { 10.0 } else { 0.93 }, true), &[]).exits(1), &["In graph, the bill rose"]);
}

#[test]
fn an_arm_that_is_gone_fails_unless_the_others_are_chosen() {
    let context = Context::new();
    for (file, arms) in [("old.csv", &["grep", "graph"][..]), ("new.csv", &["grep"])] {
        let runs = |question| arms.iter().map(move |arm| format!("m,shop,large,q{question},exact,{arm},100,1\n"));
        let rows = String::from_iter((0..16).flat_map(runs));
        context.write(file, format!("model,repo,size,question,kind,arm,token_equiv,correct\n{rows}"));
    }
    let compare = |choice| context.gvg(&["compare", "old.csv", "new.csv", "--json", choice]);
    compare("--model=m").exits(1).says("The later study lacks an arm");
    compare("--arm=grep").ok();
}

#[test]
fn a_pass_says_what_is_not_ruled_out_and_too_little_data_fails() {
    let same = |_| (1.0, true);
    prints(after(64, same, &["--strict"]).ok(), &["No regression: in every arm"]);
    prints(after(64, |_| (0.5, true), &[]).ok(), &["No regression: in every arm"]);
    prints(after(12, same, &[]).ok(), &["none is ruled out either", "may have fallen by up to 22.1 points"]);
    after(12, same, &["--strict"]).exits(1);
    prints(after(4, same, &[]).exits(1), &["too little data"]);
}

#[test]
fn further_repetitions_of_one_study_are_left_out() {
    let context = Context::new();
    for (file, costs) in [("once.csv", &[100][..]), ("thrice.csv", &[100, 100, 900])] {
        let runs = |question| {
            costs
                .iter()
                .zip(1..)
                .map(move |(cost, rep)| format!("m,shop,large,q{question},exact,graph,{rep},{cost},1\n"))
        };
        let rows = String::from_iter((0..16).flat_map(runs));
        context.write(file, format!("model,repo,size,question,kind,arm,rep,token_equiv,correct\n{rows}"));
    }
    let arm = &context.gvg(&["compare", "once.csv", "thrice.csv", "--json"]).ok().json()["arms"][0];
    assert_eq!((&arm["spare_runs"], &arm["difference"]["bill"]["ratio"]), (&json!(32), &json!(1.0)));
}

/// The sample as it has run, and a copy of its plan, with its own questions, that has not.
fn two_plans() -> Context {
    let context = Context::with_sample();
    context.gvg(&["run", "sample"]).ok();
    context.write("questions/again.toml", context.read(QUESTIONS));
    context.write("plans/again.toml", context.read(PLAN).replace("[\"sample\"]", "[\"again\"]"));
    context
}

#[test]
fn plans_are_compared_with_their_settings_and_only_on_the_same_questions() {
    let context = two_plans();
    let compare = |before: &str| context.gvg(&["compare", before, "again", "--json"]);
    assert_eq!(compare("sample").exits(1).says("no finished run of").json()["finding"], "incomplete");

    context.edit("plans/again.toml", "tokens = 1_000_000", "tokens = 9_000_000");
    context.edit("questions/again.toml", "prompt = \"", "prompt = \"Please tell me: ");
    context.gvg(&["run", "again"]).ok();
    let json = compare("sample").ok().says("That leaves out 1 question of the earlier study.").json();
    assert_eq!(json["set_aside"], json!([{"question": "sample-callers-1", "reason": "other_question"}]));
    let graph = &json["arms"][0];
    assert_eq!(
        (&graph["setup"][0]["setting"], &graph["setup"][0]["after"]),
        (&json!("limits.tokens"), &json!(["9000000"]))
    );
    assert_eq!(graph["difference"]["bill"]["ratio"], 1.0);

    let of_records = compare("results/sample").ok().json();
    assert!(of_records["notes"].to_string().contains("without their plan"));
    assert_eq!(of_records["arms"][0]["setup"], graph["setup"]);
    compare(".").exits(2).says("several plans");
    context.gvg(&["compare", "sample", "again", "--model", "scripted=other"]).exits(2).says("unknown model `other`");
    let same: Value = context.gvg(&["compare", "sample", "sample", "--json"]).ok().json();
    assert!(same["notes"].to_string().contains("the very same runs"));
}

#[test]
fn studies_of_other_code_are_refused() {
    let [before, after] = [(); 2].map(|()| Context::with_sample());
    after.write("sample/notes.txt", "More.");
    after.gvg(&["repo", "add", "./sample", "--replace"]).ok();
    for context in [&before, &after] {
        context.shorten_sample(1);
        context.gvg(&["run", "sample"]).ok();
    }
    after.gvg(&["compare", before.path("").to_str().unwrap(), "."]).exits(2).says("different versions of the code");
}
