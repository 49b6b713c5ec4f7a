//! Plans that stop when they have a verdict.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::context::{Context, Output};
use crate::counting_model::report;
use crate::provider::{KEY, Provider, batch, error, run, spawn, study};
use crate::studies::{PLAN, QUESTIONS};

const PER_KIND: usize = 60;

/// The question's number, and whether the request is the lean arm's.
fn asked(request: &Value) -> (u64, bool) {
    let text = request["messages"].to_string();
    let number = text.split("number ").nth(1).unwrap().split('?').next().unwrap().parse().unwrap();
    (number, request["tools"].as_array().unwrap().len() == 1)
}

/// A right answer, at a cost that depends on the question and the arm alone. The lean arm pays about `percent` of
/// grep's on even numbers, which are structural, and as much as grep on others.
fn reply(request: &Value, percent: u64) -> (u16, Value) {
    let (number, is_lean) = asked(request);
    let percent = if is_lean && number.is_multiple_of(2) { percent + number % 7 } else { 100 };
    let choice = json!({"finish_reason": "stop", "message": {"role": "assistant", "content": "total_owed"}});
    (200, json!({"choices": [choice], "usage": {"prompt_tokens": (10 + number % 5) * percent, "completion_tokens": 1}}))
}

pub fn sequential(provider: &Provider, budget: &str) -> Context {
    let context = study(provider, "vllm", 1);
    let question = |number: usize| {
        let question_type = ["callers", "definition"][number % 2];
        format!(
            "[[question]]\nid = 'q{number}'\ntype = '{question_type}'\nprompt = 'What is number {number}?'\nkey = ['total_owed']\n"
        )
    };
    let head = context.read(QUESTIONS).split("[[question]]").next().unwrap().to_owned();
    context.write(QUESTIONS, head + &String::from_iter((0..2 * PER_KIND).map(question)));
    let plan = format!(
        "format = 1\nquestions = ['sample']\narms = ['grep', 'lean']\ndesign = 'sequential'\n[arm.lean]\ntools = ['grep']\n\
         [[model]]\nname = 'mock'\nprovider = 'vllm'\nbase_url = '{}'\n[budget]\n{budget}\n",
        provider.url
    );
    context.write(PLAN, plan);
    context
}

fn verdict(context: &Context) -> Value {
    report(context)["verdicts"][0].clone()
}

#[test]
fn a_saving_is_mounted_at_the_same_question_whatever_the_jobs_kills_and_budgets() {
    let provider = Provider::start(|_, request| reply(request, 20));
    let context = sequential(&provider, "runs = 1000");
    let output = run(&context).ok().says("16 runs to make in the next step").says("after 8 questions: bill −");
    let output = output.says(" more (").says("; mount");
    let whole = verdict(&context);
    let questions = whole["stopping"]["questions"].as_u64().unwrap() as usize;
    assert_eq!([&whole["verdict"], &whole["stopping"]["end"]], ["mount", "verdict"]);
    assert!(questions < 2 * PER_KIND && provider.requests().len() == 2 * questions, "{questions}");
    assert!(output.stdout.contains("No test, as the study"), "{}", output.stdout);
    let all = report(&context);
    assert_eq!(
        [&all["cells"][0]["p"], &all["cells"][0]["p_holm"], &all["left_out"]],
        [&Value::Null, &Value::Null, &json!({})]
    );
    run(&context).ok().says("0 runs to make, ");

    let provider = Provider::held(|_, request| reply(request, 20));
    let context = sequential(&provider, "runs = 50");
    provider.release(21);
    let mut killed = spawn(&context, "3");
    provider.await_requests(24);
    killed.kill().unwrap();
    killed.wait().unwrap();
    provider.release(10_000);
    Output::from(batch(&context, "8").output().unwrap()).exits(1).says("raise `runs`");
    let so_far = verdict(&context);
    assert_eq!([&so_far["verdict"], &so_far["stopping"]["end"]], [&json!("inconclusive"), &Value::Null]);
    assert!(so_far["text"]["stopping"].to_string().contains("Run the plan again to continue it"), "{so_far}");
    assert!(report(&context)["notes"].to_string().contains("after the last complete step"));
    context.edit(PLAN, "runs = 50", "runs = 1000");
    Output::from(batch(&context, "16").output().unwrap()).ok();
    assert_eq!(verdict(&context), whole);
}

#[test]
fn a_run_that_fails_holds_its_step_back_and_is_paid_for() {
    let is_down = Arc::new(AtomicBool::new(true));
    let (outage, victim) = (Arc::clone(&is_down), std::sync::OnceLock::new());
    let provider = Provider::start(move |number, request| {
        let is_victim = number >= 5 && *victim.get_or_init(|| asked(request)) == asked(request);
        if is_victim && outage.load(Ordering::Relaxed) { error(400, "down") } else { reply(request, 400) }
    });
    let context = sequential(&provider, "runs = 1000");
    run(&context).exits(1).says("a step is judged only when all of its runs have finished");
    assert_eq!(verdict(&context)["withheld"], "incomplete");
    is_down.store(false, Ordering::Relaxed);
    run(&context).ok().says("1 run to make");
    assert_eq!(verdict(&context)["verdict"], "do_not_mount");
}

#[test]
fn a_sealed_plan_stays_confirmatory_under_a_higher_budget_but_not_in_another_order() {
    let provider = Provider::start(|_, request| reply(request, 400));
    let context = sequential(&provider, "runs = 6");
    context.gvg(&["plan", "check", "sample"]).ok();
    context.gvg(&["plan", "freeze", "sample"]).ok();
    context.commit("");
    run(&context).exits(1).says("runs are confirmatory");
    context.gvg(&["verify", "sample"]).exits(1);
    context.edit(PLAN, "runs = 6", "runs = 100");
    run(&context).ok().says("runs are confirmatory");
    assert_eq!(verdict(&context)["exploratory"], false);
    context.gvg(&["verify", "sample"]).ok();

    let stored = context.files("analysis");
    let other = context.gvg(&["report", "sample", "--mix", "structural=1,exact=9", "--format", "json"]).ok().json();
    assert_eq!(
        [&other["verdicts"][0]["exploratory"], &other["verdicts"][0]["kinds"][1]["share"]],
        [&json!(true), &json!(0.9)]
    );
    assert_eq!(context.files("analysis"), stored);

    let summary = || context.gvg(&["report", "sample"]).ok().stdout;
    assert!(!summary().contains("not as preregistered"), "{}", summary());
    context.edit(PLAN, "design =", "decision.min_saving = 0.05\ndesign =");
    let changed = summary();
    assert!(changed.contains("Warning: The result is not as preregistered: the plan differs"), "{changed}");

    context.edit(PLAN, "decision.min_saving = 0.05", "seed = 5");
    context.gvg(&["plan", "amend", "sample", "--reason", "another order"]).ok().says("exploratory from now on");
}

#[test]
#[cfg(target_os = "linux")]
fn on_a_terminal_it_asks_before_it_pays_under_a_seal_that_is_not_committed() {
    let provider = Provider::start(|_, request| reply(request, 400));
    let context = sequential(&provider, "runs = 2");
    context.gvg(&["plan", "freeze", "sample"]).ok();
    // Nobody would see a question that goes to a file.
    for (answer, to, budget, runs) in [("n", "", 2, 0), ("y", "", 2, 2), ("n", "2>../log", 4, 4)] {
        context.write(PLAN, context.read(PLAN).replace("runs = 2", &format!("runs = {budget}")));
        let gvg = env!("CARGO_BIN_EXE_gvg");
        let typed = format!("echo {answer} | script -qec \"'{gvg}' run sample {to}\" /dev/null");
        let printed = context.program("sh", &["-c", &typed]).env("MOCK_KEY", KEY).output().unwrap().stdout;
        let printed = String::from_utf8_lossy(&printed);
        assert_eq!(printed.contains("Pay for exploratory runs?"), to.is_empty(), "{printed}");
        assert_eq!(context.records("sample").len(), runs, "{printed}");
    }
}

#[test]
fn a_study_that_runs_out_of_questions_advises_a_new_one() {
    let provider = Provider::start(|_, request| reply(request, 20));
    let context = sequential(&provider, "runs = 1000");
    let questions = context.read(QUESTIONS);
    context.write(QUESTIONS, &questions[..questions.find("[[question]]\nid = 'q12'").unwrap()]);
    let summary = run(&context).ok().stdout.replace('\n', " ");
    assert!(summary.contains("used all of its 12 questions") && summary.contains("a new study of about"), "{summary}");
}

#[test]
fn what_a_sequential_plan_cannot_do_is_refused() {
    let provider = Provider::start(|_, request| reply(request, 20));
    let context = sequential(&provider, "runs = 1000");
    context.gvg(&["run", "sample", "--shard", "1/2"]).exits(2).says("cannot be run with --shard");
    let plan = context.read(PLAN);
    for (more, cause) in [
        ("[[model]]\nname = 'other'\nprovider = 'vllm'", "cannot be run with --model"),
        (
            "[[hypothesis]]\nid = 'H'\nclaim = 'x'\nmetric = 'cost'\ndirection = 'below'\nthreshold = 1",
            "remove the hypotheses",
        ),
        ("[decision]\nmix = { structural = 1 }", "says nothing of exact questions"),
        ("[decision]\nmix = { structural = 1, exact = 1, intent = 1 }", "the mix has intent questions"),
        ("[decision]\nmix = { structural = 0, exact = 0 }", "no kind has a share"),
        ("[decision]\nmix = { structural = -1, exact = 2 }", "the weight of structural is -1"),
        ("[decision]\nmix = { structual = 1, exact = 2 }", "structural"),
    ] {
        context.write(PLAN, format!("{plan}{more}"));
        context.gvg(&["run", "sample", "--model", "mock"]).exits(2).says(cause);
    }
    assert!(provider.requests().is_empty());
}

#[test]
fn a_pilot_foretells_the_verdict_and_when_it_comes() {
    let provider = Provider::start(|_, request| reply(request, 400));
    let context = sequential(&provider, "runs = 1000");
    run(&context).ok();
    let forecast = context.gvg(&["plan", "check", "sample", "--json", "--pilot", "results/sample"]).ok().json();
    let foretold = &forecast["verdicts"][0];
    assert_eq!([&foretold["simulated"]["shares"], &forecast["cells"]], [&json!({"do_not_mount": 1.0}), &json!([])]);
    assert!(foretold["simulated"]["questions"].as_f64().unwrap() <= 32.0, "{foretold}");
    assert!((30..50).contains(&foretold["fewest_to_mount"].as_u64().unwrap()), "{foretold}");
}
