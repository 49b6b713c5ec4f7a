//! Three ways to improve a result without forging a digest: dropping runs, easing keys, and picking questions.

use serde_json::{Value, json};

use crate::context::Context;
use crate::provider::{Provider, batch, study};
use crate::seals::frozen;
use crate::studies::{PLAN, QUESTIONS};
use crate::verify::{findings, finished, publish};

fn report(context: &Context, plan: &str) -> Value {
    context.gvg(&["report", plan, "--format", "json"]).ok().json()
}

/// The files of records and journals, by their paths.
fn result_files(context: &Context) -> Vec<String> {
    let names = context.files("results/sample").into_keys().filter(|name| name.starts_with("runs-"));
    names.map(|name| format!("results/sample/{name}")).collect()
}

/// Changes or drops each line of the results, and removes the backups from which gvg would restore them.
fn rewrite(context: &Context, change: impl Fn(&str) -> Option<String>) {
    for file in result_files(context) {
        context.write(&file, String::from_iter(context.read(&file).lines().filter_map(&change).map(|it| it + "\n")));
    }
    drop(std::fs::remove_dir_all(context.path("results/sample/transcripts")));
}

fn remove_run(context: &Context, number: usize) {
    let run = context.records("sample")[number]["run"].as_str().unwrap().to_owned();
    rewrite(context, |line| (!line.contains(&run)).then(|| line.to_owned()));
}

#[test]
fn a_run_that_is_taken_from_records_and_journal_shows_wherever_it_stood() {
    for number in [0, 2, 3] {
        let context = frozen();
        context.gvg(&["run", "sample", "--jobs", "1"]).ok();
        assert!(report(&context, "sample")["cells"][0]["exploratory"].is_null());
        remove_run(&context, number);
        context.gvg(&["run", "sample"]).ok().says("1 run to make");
        assert_eq!(findings(&context), "deleted", "{number}");
        assert_eq!(report(&context, "sample")["cells"][0]["exploratory"], "tampered");
    }
}

#[test]
fn a_journal_cannot_pass_for_one_that_never_had_links() {
    let context = finished();
    remove_run(&context, 1);
    rewrite(&context, |line| {
        let mut fields: Value = serde_json::from_str(line).unwrap();
        let is_linked = fields.as_object_mut().unwrap().remove("prev").is_some();
        Some(if is_linked { fields.to_string() } else { line.to_owned() })
    });
    context.gvg(&["run", "sample"]).ok().says("1 run to make");
    assert_eq!(findings(&context), "altered");
    assert_eq!(report(&context, "sample")["cells"][0]["exploratory"], "tampered");
}

#[test]
fn a_batch_that_a_later_one_followed_cannot_go() {
    let context = frozen();
    context.gvg(&["run", "sample", "--shard", "1/2"]).ok();
    let first = result_files(&context);
    context.gvg(&["run", "sample"]).ok();
    context.gvg(&["verify", "sample"]).ok();
    rewrite(&context, |line| Some(line.to_owned()));
    first.iter().for_each(|file| std::fs::remove_file(context.path(file)).unwrap());
    context.gvg(&["run", "sample"]).ok();
    assert_eq!(findings(&context), "deleted");
}

#[test]
fn a_torn_end_is_only_noted_unless_git_knew_the_whole() {
    let context = finished();
    let journal = context.results_file(".journal");
    let whole = context.read(&journal);
    context.write(&journal, &whole[..whole.len() - 20]);
    assert!(context.gvg(&["verify", "sample"]).ok().stdout.contains("did not close their journal"));
    context.write(&journal, &whole);
    publish(&context);
    context.write(&journal, &whole[..whole.len() - 20]);
    assert_eq!(findings(&context), "deleted");
}

#[test]
fn results_that_were_reset_away_show_in_the_reflog() {
    let context = finished();
    publish(&context);
    context.git("", &["reset", "--quiet", "--hard", "HEAD~"]);
    std::fs::remove_dir_all(context.path("results")).unwrap();
    context.gvg(&["run", "sample"]).ok().says("4 runs to make");
    assert_eq!(findings(&context), "deleted");
}

#[test]
fn shards_from_two_branches_verify_once_they_are_merged() {
    let context = frozen();
    for (branch, shard) in [("one", "1/2"), ("two", "2/2")] {
        context.git("", &["checkout", "--quiet", "-b", branch, "main"]);
        context.gvg(&["run", "sample", "--shard", shard]).ok();
        context.git("", &["add", "results"]);
        context.git("", &["commit", "--quiet", "--message=shard"]);
        std::fs::remove_dir_all(context.path("results/sample/transcripts")).unwrap();
    }
    context.git("", &["merge", "--quiet", "--no-edit", "one"]);
    context.gvg(&["report", "sample"]).ok();
    context.gvg(&["verify", "sample"]).ok();
}

/// The arm `lean` costs half, and misses `send_now` on every third question.
fn lean_model(request: &Value) -> (u16, Value) {
    let text = request["messages"].to_string();
    let number: u64 = text.split("number ").nth(1).unwrap().split('?').next().unwrap().parse().unwrap();
    let is_lean = request["tools"].as_array().unwrap().len() == 1;
    let facts = if is_lean && number.is_multiple_of(3) { "total_owed" } else { "total_owed\nsend_now" };
    let content = if number == 1 && !is_lean { facts.to_owned() } else { format!("```answer\n{facts}\n```") };
    let choice = json!({"finish_reason": "stop", "message": {"role": "assistant", "content": content}});
    let prompt = (10 + number % 5) * if is_lean { 47 + number % 7 } else { 100 };
    (200, json!({"choices": [choice], "usage": {"prompt_tokens": prompt, "completion_tokens": 1}}))
}

#[test]
fn a_verdict_that_an_amended_key_changed_is_exploratory_and_shown_with_the_sealed_one() {
    let provider = Provider::start(|_, request| lean_model(request));
    let context = study(&provider, "vllm", 1);
    let question = |number| {
        format!(
            "[[question]]\nid = 'q.{number}'\ntype = 'callers'\nprompt = 'Who calls number {number}?'\nkey = [\
             {{ symbol = 'total_owed', evidence = 'shed/rules.py:8' }}, {{ symbol = 'send_now', evidence = 'shed/mail.py:23' }}]\n"
        )
    };
    let head = context.read(QUESTIONS).split("[[question]]").next().unwrap().to_owned();
    context.write(QUESTIONS, head + &String::from_iter((0..48).map(question)));
    let model = format!("[[model]]\nname = 'mock'\nprovider = 'vllm'\nbase_url = '{}'", provider.url);
    context.write(
        PLAN,
        format!("format = 1\nquestions = ['sample']\narms = ['grep', 'lean']\n[arm.lean]\ntools = ['grep']\n{model}"),
    );
    context.gvg(&["plan", "freeze", "sample"]).ok();
    context.commit("");
    assert!(batch(&context, "4").output().unwrap().status.success());
    let sealed = report(&context, "sample");
    assert!(sealed["verdicts"][0]["verdict"] != "mount" && sealed["verdicts"][0]["exploratory"] == false);
    let asks_for_the_block =
        |request: &crate::provider::Request| request.body["messages"].to_string().contains("```answer");
    assert!(provider.requests().iter().all(asks_for_the_block));
    assert!(sealed["audit"].to_string().contains("In grep, 1 of 48 runs answered in prose"), "{}", sealed["audit"]);

    let amend = |old: &str, new: &str| {
        context.write(QUESTIONS, context.read(QUESTIONS).replace(old, new));
        context.gvg(&["plan", "amend", "sample", "--reason", "fairer"]).ok();
        let said = context.gvg(&["report", "sample"]).ok().stdout.replace('\n', " ");
        publish(&context);
        (report(&context, "sample")["verdicts"][0].take(), said)
    };
    let (verdict, said) = amend("rules.py:8' }", "rules.py:8', or = ['owed'] }");
    assert!(verdict["exploratory"] == false && said.contains("The sealed keys give the same"), "{said}");
    context.gvg(&["verify", "sample"]).ok();

    let (verdict, said) = amend("mail.py:23' }", "mail.py:23', optional = true }");
    assert_eq!((&verdict["verdict"], &verdict["exploratory"]), (&json!("mount"), &json!(true)));
    assert_eq!(verdict["under_sealed_keys"]["verdict"], sealed["verdicts"][0]["verdict"]);
    assert!(said.contains("Under the sealed keys it is"), "{said}");
    assert_eq!(findings(&context), "exploratory");
}

/// A pilot has run three questions. The plan `sample` asks the first `kept` of them under new ids and in new words.
fn after_a_pilot(kept: usize) -> Context {
    let context = Context::with_sample();
    context.shorten_sample(3);
    context.edit(PLAN, "alpha = 0.05", "descriptive = [{}]");
    context.write("plans/pilot.toml", context.read(PLAN));
    context.gvg(&["run", "pilot"]).ok();
    let questions = context.read(QUESTIONS).replace("\"sample-", "\"new-").replace("Which", "What");
    context.write(QUESTIONS, Vec::from_iter(questions.split("[[question]]").take(kept + 1)).join("[[question]]"));
    context
}

fn freeze_and_run(context: &Context, said: &str) {
    context.gvg(&["plan", "freeze", "sample"]).ok().says(said);
    context.git("", &["init", "--quiet"]);
    publish(context);
    context.gvg(&["run", "sample"]).ok();
}

#[test]
fn a_pilot_of_the_same_questions_is_named() {
    let context = after_a_pilot(3);
    let named = "the plan `pilot` had already made 6 runs of 3 of these questions";
    freeze_and_run(&context, named);
    let report = report(&context, "sample");
    assert!(report["notes"].to_string().contains(named) && report["cells"][0]["exploratory"].is_null(), "{report}");
    assert!(context.gvg(&["verify", "sample"]).ok().stdout.contains(named));
    assert!(context.read(crate::seals::PAGE).contains("had already made 6 runs"));
}

#[test]
fn dropping_some_of_a_pilots_questions_is_exploratory_even_if_only_git_remembers_it() {
    for is_deleted in [false, true] {
        let context = after_a_pilot(2);
        if is_deleted {
            context.commit("");
            std::fs::remove_dir_all(context.path("results/pilot")).unwrap();
        }
        freeze_and_run(&context, "this plan drops 1 other question");
        assert_eq!(report(&context, "sample")["cells"][0]["exploratory"], "picked");
        assert_eq!(findings(&context), "exploratory");
    }
}

#[test]
fn giving_a_model_only_some_of_a_pilots_questions_drops_the_others() {
    let context = after_a_pilot(3);
    context.edit(PLAN, "agent = \"scripted\"", "agent = 'scripted'\nquestions = { types = ['callers'] }");
    freeze_and_run(&context, "this plan drops 1 other question");
    assert_eq!(findings(&context), "exploratory");
}

#[test]
fn a_pilot_that_was_hidden_from_the_seal_is_found_when_it_is_back() {
    let context = after_a_pilot(2);
    std::fs::rename(context.path("results/pilot"), context.path("../aside")).unwrap();
    freeze_and_run(&context, "commit both");
    context.gvg(&["verify", "sample"]).ok();
    std::fs::rename(context.path("../aside"), context.path("results/pilot")).unwrap();
    assert_eq!(findings(&context), "exploratory");
}
