//! `gvg plan freeze` and `gvg plan amend`

use serde_json::{Value, json};

use crate::context::Context;
use crate::studies::{PLAN, QUESTIONS};

pub const SEAL: &str = "plans/sample.seal.json";
pub const PAGE: &str = "plans/sample.PLAN.md";

/// The sample's first two questions, which are too few to test, frozen and committed.
pub fn frozen() -> Context {
    let context = Context::with_sample();
    context.shorten_sample(2);
    context.edit(PLAN, "alpha = 0.05", "descriptive = [{}]");
    context.gvg(&["plan", "freeze", "sample"]).ok();
    context.commit("");
    context
}

fn last_version(context: &Context) -> Value {
    let seal: Value = serde_json::from_str(&context.read(SEAL)).unwrap();
    seal["versions"].as_array().unwrap().last().unwrap().clone()
}

fn standing(context: &Context) -> String {
    let stderr = context.gvg(&["run", "sample", "--dry-run"]).ok().stderr;
    stderr.lines().find_map(|line| line.strip_prefix("runs are ")).unwrap().to_owned()
}

/// The published design: four repositories of 8 + 8 questions, and a third model on 12 of them.
pub fn published_design() -> Context {
    let context = Context::with_sample();
    let (lock, questions) = (context.read("repos.lock"), context.read(QUESTIONS));
    let mut repos = "format = 1\n".to_owned();
    for (name, size) in [("a", "small"), ("b", "medium"), ("c", "large"), ("d", "large")] {
        repos += &lock[lock.find("[repo").unwrap()..lock.rfind("[repo").unwrap()]
            .replace("repo.sample", &format!("repo.{name}"))
            .replace("small", size);
        context.write(&format!("questions/{name}.toml"), questions.replace("\"sample", &format!("\"{name}")));
    }
    context.write("repos.lock", repos);
    let model = |name, rest| format!("[[model]]\nname = '{name}'\nprovider = 'vllm'\n{rest}\n");
    let plan = [
        "format = 1\nquestions = ['a', 'b', 'c', 'd']\narms = ['grep', 'graph']\n".to_owned(),
        model("haiku", "repetitions = 3"),
        model("sonnet", "repetitions = 2"),
        model("opus", "questions = { sizes = ['large'], types = ['callers', 'chain', 'impact'] }"),
    ];
    context.write(PLAN, plan.concat());
    context
}

#[test]
fn the_published_design_is_told_that_its_eight_small_cells_cannot_pass() {
    let context = published_design();
    assert_eq!(context.gvg(&["run", "sample", "--dry-run"]).ok().stdout.lines().count(), 664);
    for command in ["check", "freeze"] {
        let output = context.gvg(&["plan", command, "sample"]).exits(1).says("8 of 13 tests cannot pass at 0.05");
        let hopeless: Vec<_> = output.stderr.lines().filter(|line| line.contains("Holm p at best")).collect();
        assert_eq!(hopeless.len(), 8);
        assert!(
            hopeless.iter().all(|line| line.ends_with("8 questions, Holm p at best 0.0625") && !line.contains("large"))
        );
    }
    assert!(!context.path(SEAL).exists());

    context.write(PLAN, context.read(PLAN) + "[analysis]\ndescriptive = [{ sizes = ['small', 'medium'] }]\n");
    context.gvg(&["plan", "check", "sample"]).ok();
    context.gvg(&["plan", "freeze", "sample"]).ok();
    let page = context.read(PAGE);
    assert!(
        page.contains("| opus | large | structural | graph | 12 | tested |") && page.contains("Holm over 5 cells"),
        "{page}"
    );
}

#[test]
fn runs_are_confirmatory_only_under_a_committed_seal_that_the_plan_still_fits() {
    let context = Context::with_sample();
    assert!(standing(&context).starts_with("exploratory: the plan is not frozen"));
    context.gvg(&["plan", "freeze", "sample"]).ok();
    assert!(standing(&context).starts_with("exploratory: the seal is not committed"));
    context.commit("");
    assert!(standing(&context).starts_with("confirmatory"));

    context.edit(PLAN, "seed = 1 ", "# A comment is no change.\nseed    = 1 ");
    assert!(standing(&context).starts_with("confirmatory"));
    context.edit(QUESTIONS, "\"send_now\"", "\"send\"");
    assert!(standing(&context).starts_with("exploratory: the plan differs from its seal"));
    context.gvg(&["plan", "amend", "sample", "--reason", "renamed"]).ok();
    assert!(standing(&context).starts_with("exploratory: the seal is not committed"));
    context.commit("");
    assert!(standing(&context).starts_with("confirmatory"));
}

#[test]
fn a_record_names_its_seal_and_commit() {
    let context = frozen();
    context.gvg(&["run", "sample"]).ok();
    let stamp = json!({"version": last_version(&context)["digest"], "commit": context.git("", &["rev-parse", "HEAD"])});
    assert!(context.records("sample").iter().map(|record| &record["seal"]).eq([&stamp; 4]));
}

#[test]
fn every_part_is_sealed() {
    let changes = [
        (PLAN, "turns = 30", "turns = 31", "plan: limits.turns was 30, is now 31"),
        (PLAN, "[limits]", "[decision]\nmin_saving = 0.3\n[limits]", "plan: decision.min_saving was 0.1, is now 0.3"),
        (PLAN, "confidence = 0.95", "exclude = ['limit']", "plan: analysis.exclude is new: [\"limit\"]"),
        (PLAN, "[limits]", "[arm.graph]\nrouting = 'Use it.'\n[limits]", "prompts: scripted.graph.sample.system was"),
        (
            PLAN,
            "agent = \"scripted\"",
            "agent = 'scripted'\nprices = { input = 1, cache_read = 1, output = 2 }",
            "prices: scripted.output is new: 2.0",
        ),
        (QUESTIONS, "under any name", "by any name", "questions: sample-callers-1.prompt was"),
        (QUESTIONS, "\"send_now\"", "\"send\"", "keys: sample-callers-2 was"),
        ("repos.lock", "small", "large", "pins: sample.size was \"small\", is now \"large\""),
    ];
    let context = frozen();
    for (file, old, new, diff) in changes {
        context.edit(file, old, new);
        let output = context.gvg(&["plan", "amend", "sample", "--reason", "a test"]).ok();
        assert!(output.stdout.contains(diff), "{}", output.stdout);
    }
}

#[test]
fn an_amendment_records_its_reason_its_diff_and_the_runs_that_existed() {
    let context = frozen();
    context.gvg(&["run", "sample"]).ok();
    context.edit(PLAN, "repetitions = 1", "repetitions = 2");
    context.gvg(&["plan", "amend", "sample", "--reason", "too <b>noisy</b>"]).ok().says("exploratory from now on");
    let version = last_version(&context);
    assert_eq!((&version["reason"], &version["runs"]), (&json!("too <b>noisy</b>"), &json!(4)));
    assert_eq!(version["reshaped"][0]["kind"], "structural");
    let page = context.read(PAGE);
    assert!(
        page.contains("when 4 runs existed: too \\<b\\>noisy") && page.contains("repetitions was 1, is now 2"),
        "{page}"
    );
}

#[test]
fn an_amendment_that_could_steer_a_result_makes_its_cell_exploratory() {
    let claim = "id = 'H9'\nclaim = 'As it turned out.'\nmetric = 'cost'\ndirection = 'below'\nthreshold = 0.9";
    let changes = [
        (PLAN, "confidence = 0.95", "confidence = 0.8", true),
        (PLAN, "confidence = 0.95", "exclude = ['limit']", true),
        (PLAN, "[limits]", "[decision]\nmin_saving = 0.01\n[limits]", true),
        (PLAN, "turns = 30", "turns = 31", true),
        (PLAN, "[limits]", "[arm.graph]\nrouting = 'Use it.'\n[limits]", true),
        (PLAN, "[limits]", &format!("[[hypothesis]]\n{claim}\n[limits]"), true),
        (QUESTIONS, "under any name", "by any name", true),
        (QUESTIONS, "\"send_now\"", "\"send\"", false),
        (PLAN, "runs = 500", "runs = 600", false),
        (PLAN, "[limits]", "[[model]]\nname = 'second'\nagent = 'scripted'\n[limits]", false),
    ];
    let context = frozen();
    context.gvg(&["run", "sample"]).ok();
    for (file, old, new, steers) in changes {
        context.edit(file, old, new);
        let output = context.gvg(&["plan", "amend", "sample", "--reason", "a test"]).ok();
        assert_eq!(output.stderr.contains("exploratory from now on"), steers, "{new}");
        context.git("", &["checkout", "."]);
    }
}

#[test]
fn runs_of_two_versions_or_trees_are_not_confirmatory() {
    let context = frozen();
    context.gvg(&["run", "sample"]).ok();
    let file = context.results_file(".jsonl");
    let records = context.read(&file);
    for start in ["\"gvg\":\"", "\"tree\":\""] {
        context.write(&file, records.replacen(start, &format!("{start}0"), 1));
        let report = context.gvg(&["report", "sample", "--format", "json"]).ok().json();
        assert_eq!(report["cells"][0]["exploratory"], "mixed");
        assert!(context.gvg(&["verify", "sample"]).exits(1).stdout.contains("different versions"));
    }
}

#[test]
fn a_seal_is_never_replaced_or_amended_idly() {
    Context::with_sample().gvg(&["plan", "amend", "sample", "--reason", "why"]).exits(2).says("not frozen");
    let context = frozen();
    let before = context.files("plans");
    context.gvg(&["plan", "freeze", "sample"]).exits(2).says("already frozen").says("gvg plan amend");
    context.gvg(&["plan", "amend", "sample", "--reason", "why"]).exits(2).says("nothing differs");
    context.gvg(&["plan", "amend", "sample", "--reason", " "]).exits(2).says("reason is empty");
    assert_eq!(context.files("plans"), before);

    context.edit(SEAL, "\"symbol\": \"send_now", "\"symbol\": \"send");
    context.gvg(&["run", "sample"]).exits(2).says("the seal was edited");
}

#[test]
fn a_check_lists_every_obstacle_and_writes_nothing_into_the_study() {
    let context = Context::with_sample();
    context.shorten_sample(2);
    context.edit(PLAN, "agent = \"scripted\"", "provider = 'openai'\n[[model]]\nname = 'b'\nprovider = 'anthropic'");
    context.write("sample/new.py", "");
    let before = context.files("");
    let output = context.gvg(&["plan", "check", "sample"]).exits(1);
    output
        .says("OPENAI_API_KEY")
        .says("ANTHROPIC_API_KEY")
        .says("but its source gives")
        .says("2 of 2 tests cannot pass");
    assert_eq!(context.files(""), before);
}

#[test]
fn reports_mark_exploratory_cells_and_list_amendments() {
    let standing = |context: &Context| {
        let report = context.gvg(&["report", "sample", "--format", "json"]).ok().json();
        report["cells"][0]["exploratory"].clone()
    };
    let context = frozen();
    assert!(context.gvg(&["run", "sample"]).ok().stdout.contains("Confirmatory"));
    assert_eq!(standing(&context), Value::Null);
    assert!(context.gvg(&["report", "results/sample"]).ok().stdout.contains("Exploratory: the runs"));

    context.edit(PLAN, "repetitions = 1", "repetitions = 2");
    assert_eq!(standing(&context), "changed");
    context.gvg(&["plan", "amend", "sample", "--reason", "too noisy"]).ok();
    context.commit("");
    assert!(context.gvg(&["run", "sample"]).ok().stdout.contains("after 4 runs: too noisy"));
    assert_eq!(standing(&context), "reshaped");
    let page = context.read("analysis/sample/report.md");
    assert!(page.contains("## Amendments") && page.contains("corrected for 0 tests. Exploratory."), "{page}");

    let context = frozen();
    context.edit(PLAN, "seed = 1", "seed = 2");
    context.gvg(&["plan", "amend", "sample", "--reason", "not committed"]).ok();
    context.gvg(&["run", "sample"]).ok();
    assert_eq!(standing(&context), "unstamped");
}

#[test]
fn a_secret_among_the_arguments_of_a_cli_is_not_sealed() {
    for args in [r#"["--api-key", "s3cr3t-1"]"#, r#"["--settings", '{"env": {"MY_API_KEY": "s3cr3t-1"}}']"#] {
        let context = Context::with_sample();
        let model = format!("agent = 'claude-code'\nprovider = 'anthropic'\ncli.args = {args}");
        context.edit(PLAN, "agent = \"scripted\"", &model);
        let output = context.gvg(&["plan", "freeze", "sample"]).exits(2).says("name that in `cli.env`");
        assert!(!output.stderr.contains("s3cr3t") && !context.path(SEAL).exists());
    }
}

#[test]
fn runs_from_before_the_commit_are_named_when_the_plan_goes_on() {
    let context = frozen();
    context.edit(PLAN, "seed = 1", "seed = 2");
    context.gvg(&["plan", "amend", "sample", "--reason", "not committed"]).ok();
    context.gvg(&["run", "sample", "--shard", "1/2"]).ok();
    let uncommitted = |context: &Context| context.gvg(&["verify", "sample"]).stdout.contains("a clone lacks them");
    assert!(uncommitted(&context));
    context.commit("");
    assert!(!uncommitted(&context));
    assert!(context.gvg(&["status"]).ok().stdout.contains("sample: frozen, but exploratory"));
    let output = context.gvg(&["run", "sample"]).ok().says("so the result stays exploratory");
    assert!(!output.stderr.contains("confirmatory"));
}
