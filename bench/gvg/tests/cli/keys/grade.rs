use std::fs::File;

use serde_json::json;

use crate::context::{Context, Output};
use crate::studies::{PLAN, QUESTIONS};

pub fn grade(context: &Context, arguments: &[&str], answer: &str) -> Output {
    context.write("../answer", answer);
    let mut command = context.command(&[&["grade"], arguments].concat());
    command.stdin(File::open(context.path("../answer")).unwrap()).output().unwrap().into()
}

#[test]
fn grade_shows_its_reasoning_and_exits_by_the_verdict() {
    let context = Context::with_sample();
    let question = ["sample", "sample-callers-2"];
    grade(&context, &question, "`send_now` (mail.py L23) and `remind_everyone` (reminders.py, line 20)").ok();
    let wrong = "- send_now: mail.py:20\n- remind_everyone: reminders.py:20\n- enrol: desk.py:23";
    assert_eq!(
        grade(&context, &question, wrong).exits(1).stdout,
        "right file, wrong line: send_now at shed/mail.py:23 (the answer has mail.py:20)\n\
         given: remind_everyone at shed/reminders.py:20\n\
         not in the key: enrol at desk.py:23\n\
         wrong by strict: precision 0.33, recall 0.50\n"
    );
    let lenient = grade(&context, &[QUESTIONS, "sample-callers-2", "--grader", "contains", "--json"], wrong).ok();
    assert_eq!(lenient.json(), json!({"correct": true, "grader": "contains", "precision": null, "recall": 1.0}));
    grade(&context, &["sample", "sample-caller-2"], "").exits(2).says("did you mean `sample-callers-2`?");
}

#[test]
fn the_plan_chooses_the_grader_and_stored_answers_are_graded_again() {
    let context = Context::with_sample();
    context.shorten_sample(1);
    context.edit(QUESTIONS, "  { symbol = \"word_reminder\"", "# ");
    context.gvg(&["run", "sample"]).ok();
    let stored = &context.records("sample")[0]["grade"];
    assert_eq!((&stored["precision"], &stored["recall"]), (&json!(2.0 / 3.0), &json!(1.0)));
    assert_eq!(stored["faults"], json!([{"kind": "extra", "given": "word_reminder at shed/reminders.py:11"}]));

    let correct = || {
        let report = context.gvg(&["report", "sample", "--format", "json"]).ok().json();
        report["cells"][0]["arms"]["graph"]["correct"].clone()
    };
    assert_eq!(correct(), 0);
    context.edit(PLAN, "grader = \"strict\"", "grader = \"contains\"");
    assert_eq!(correct(), 1);
    context.gvg(&["run", "sample"]).ok();
    assert_eq!(context.records("sample").len(), 2);
}
