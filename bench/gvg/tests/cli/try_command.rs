//! `gvg try`

use std::io::Write;
use std::process::Stdio;

use crate::context::{Context, Output};
use crate::generate::SHOPS;
use crate::model_server::{ModelServer, Turn};

const SMALL: [&str; 4] = ["--types", "callers,env", "--per-type", "1"];

fn with_shop() -> Context {
    let context = Context::new();
    context.write("shop/shop.py", SHOPS[0].1);
    context
}

fn try_shop(context: &Context, flags: &[&str]) -> Output {
    context.gvg(&[&["try", "shop", "--out", "study"], &SMALL[..], flags].concat())
}

#[test]
fn a_plain_folder_becomes_a_study_that_can_be_run_again() {
    let context = with_shop();
    let before = context.files("shop");
    let output = context.gvg(&["try", "shop"]).ok().says("To measure a model, add --model");
    assert!(output.stdout.starts_with("No model was measured"), "{}", output.stdout);
    assert!(output.stdout.contains("structural") && output.stdout.contains("exact"), "{}", output.stdout);
    assert_eq!(context.files("shop"), before);

    let study = if cfg!(target_os = "macos") { "../Library/Application Support" } else { "../.local/share" }.to_owned()
        + "/gvg/studies/shop";
    output.says("/gvg/studies/shop/analysis/try");
    assert!(context.read(&format!("{study}/repos.lock")).contains("digest = "));
    context.gvg(&["run", &format!("{study}/plans/try.toml")]).ok().says("0 runs to make");
    context.gvg(&["try", "shop", "--dry-run"]).ok().says("/gvg/studies/shop-2");
}

#[test]
fn a_shallow_clone_of_a_study_is_tried_at_its_head_and_left_alone() {
    let context = Context::new();
    context.gvg(&["init", "origin"]).ok();
    context.commit("origin");
    context.write("origin/shop.py", SHOPS[0].1);
    let head = context.commit("origin");
    context.git(
        "",
        &["clone", "--quiet", "--depth=1", &format!("file://{}", context.path("origin").display()), "my shop"],
    );
    context.write("my shop/shop.py", format!("\n\n{}", SHOPS[0].1));
    let before = context.files("my shop");

    let mut command =
        context.command(&[&["try", "--out", "../../study", "--ask", "env=SHOP_REGION"], &SMALL[..]].concat());
    Output::from(command.current_dir(context.path("my shop/sample")).output().unwrap())
        .ok()
        .says("without any uncommitted change");
    assert!(context.read("study/repos.lock").contains(&head));
    assert!(context.read("study/questions/my-shop.toml").contains("shop.py:9#"));
    assert_eq!(context.files("my shop"), before);
}

#[test]
fn a_model_is_called_only_after_the_estimate_and_a_yes() {
    let server = ModelServer::start(|_| Turn::Answer("shop.py:9".into()));
    let model = [
        "--model",
        "mock",
        "--provider",
        "vllm",
        "--base-url",
        &server.url,
        "--prices",
        "1,0.1,5",
        "--budget",
        "money=2",
    ];
    for (answer, flags, code, requests) in
        [("", &[][..], 1, 0), ("no\n", &[], 1, 0), ("y\n", &[], 0, 4), ("", &["--yes"], 0, 8)]
    {
        let context = with_shop();
        let mut command = context.command(&[&["try", "shop", "--out", "study"], &SMALL[..], &model, flags].concat());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(answer.as_bytes()).unwrap();
        let output = Output::from(child.wait_with_output().unwrap()).exits(code).says("In all: 4 runs").says("cost");
        assert!(!output.stderr.contains("To measure a model"));
        assert_eq!(server.asked().len(), requests);
        assert!(context.read("study/plans/try.toml").contains("[budget]\nmoney = 2.0"));
    }
}

#[test]
fn with_a_model_the_plan_is_sequential_and_sealed_before_the_first_run() {
    let server = ModelServer::start(|_| Turn::Answer("shop.py:9".into()));
    let context = with_shop();
    let model = ["--model", "mock", "--provider", "vllm", "--base-url", &server.url, "--yes"];
    let output = context.gvg(&[&["try", "shop", "--out", "study"], &model[..]].concat()).ok();
    let output = output.says("It stops as soon as it has a verdict").says("runs are confirmatory");
    assert!(output.stdout.contains("no verdict"), "{}", output.stdout);
    let plan = context.read("study/plans/try.toml");
    assert!(plan.contains("design = \"sequential\"") && plan.contains("token_equiv = 6400000"), "{plan}");
    context.gvg(&["verify", "study/plans/try.toml"]).ok();
}

#[test]
fn a_study_inside_the_users_repository_is_sealed_but_not_committed() {
    let context = with_shop();
    context.write("notes/readme", "mine");
    let head = context.commit("notes");
    context.gvg(&[&["try", "shop", "--out", "notes/study"], &SMALL[..]].concat()).ok().says("seal is not committed");
    assert_eq!(context.git("notes/study", &["rev-parse", "HEAD"]), head);
}

#[test]
fn the_seal_needs_neither_the_users_git_settings_nor_git() {
    let context = Context::new();
    context
        .write("plain/shop.py", "def pay():\n    total()\n\ndef total():\n    raise ValueError('nothing is owed')\n");
    context.write("settings", "[core]\nautocrlf = true\nsafecrlf = true\n[commit]\ngpgsign = true\n");
    let with = |out, variable, value| {
        let mut command = context.command(&["try", "plain", "--out", out]);
        crate::context::Output::from(command.env(variable, context.path(value)).output().unwrap()).ok()
    };
    with("first", "GIT_CONFIG_GLOBAL", "settings").says("runs are confirmatory");
    with("second", "PATH", "nowhere").says("git must be installed").says("runs are exploratory");
}

#[test]
fn a_missing_key_is_found_before_anything_is_asked() {
    let context = with_shop();
    let output =
        try_shop(&context, &["--model", "claude-haiku-4-5"]).exits(2).says("ANTHROPIC_API_KEY").says("Nothing was run");
    assert!(!output.stderr.contains("Start?"));
    assert!(context.read("study/plans/try.toml").contains("token_equiv = 400000"));
}

#[test]
fn a_known_model_needs_no_prices() {
    let flags = ["--model", "claude-haiku-4-5", "--budget", "money=5", "--dry-run"];
    let estimate = try_shop(&with_shop(), &flags).ok().stdout;
    assert!(estimate.contains("$0.0650 (within the budget of $5.00)") && estimate.contains("US dollars"), "{estimate}");
}

#[test]
fn the_users_server_is_a_third_arm() {
    let context = with_shop();
    let config = serde_json::json!({"mcpServers": {"own": {"command": env!("CARGO_BIN_EXE_gvg"), "args": ["mcp"]}}});
    context.write("mcp.json", config.to_string());
    try_shop(&context, &["--mcp-config", "mcp.json"]).ok();
    let records = context.files("study/results/try").into_iter().filter(|(name, _)| name.ends_with(".jsonl"));
    let records = String::from_iter(records.map(|(_, bytes)| String::from_utf8(bytes).unwrap()));
    assert_eq!(["grep", "graph", "own"].map(|arm| records.matches(&format!("\"arm\":\"{arm}\"")).count()), [2; 3]);
}

#[test]
fn other_arms_are_compared_with_grep_on_request() {
    let context = with_shop();
    try_shop(&context, &["--arms", "graph-in-grp"]).exits(2).says("graph-in-grep");
    try_shop(&context, &["--arms", "grep"]).exits(2).says("only the baseline");
    try_shop(&context, &["--arms", "mcp"]).exits(2).says("--mcp-config");
    let table = try_shop(&context, &["--arms", "graph-in-grep,grep"]).ok().stdout;
    assert!(table.contains("graph-in-grep vs grep") && !table.contains("graph vs grep"), "{table}");
}

#[test]
fn a_folder_with_nothing_to_ask_about_gets_a_reason_and_leaves_no_study() {
    let context = Context::new();
    let refused = |reason| {
        context.gvg(&["try", "shop", "--out", "study"]).exits(2).says(reason);
        assert!(!context.path("study").exists());
    };
    refused("cannot read it");
    std::fs::create_dir(context.path("shop")).unwrap();
    refused("there are no files to ask about");
    context.git("shop", &["init", "--quiet"]);
    refused("has no commit yet");
    context.write("shop/Shop.kt", "class Shop { fun sell() {} }\n");
    context.commit("shop");
    refused("gvg cannot parse Kotlin");
    refused("These work in any language");
    context.write("shop/hello.py", "print('hello')\nprint('again')\n");
    context.commit("shop");
    refused("it may be too small");
}

#[test]
fn bad_flags_are_explained_and_nothing_is_overwritten() {
    let context = with_shop();
    context.write("bad.json", "{");
    for (flags, reason) in [
        (&["--model", "mystery"][..], "add --provider"),
        (&["--model", "claude-haiku-4-5", "--agent", "codex"], "is a model of anthropic"),
        (&["--agent", "builtin"], "needs a model"),
        (&["--agent", "scripted", "--model", "gpt-5"], "calls no model"),
        (&["--model", "gpt-5", "--base-url", "nowhere"], "these flags make no plan"),
        (&["--budget", "money=5"], "needs prices"),
        (&["--budget", "$5"], "without a unit"),
        (&["--mcp-config", "absent.json"], "absent.json: cannot read it"),
        (&["--mcp-config", "bad.json"], "not valid JSON"),
    ] {
        try_shop(&context, flags).exits(2).says(reason);
        assert!(!context.path("study").exists(), "{flags:?}");
    }
    context.gvg(&["try", "shop", "--out", "elsewhere/../shop/study"]).exits(2).says("gvg writes nothing there");
    context.write("study/plans/mine.toml", "mine");
    try_shop(&context, &[]).exits(2).says("is not empty");
    assert_eq!(Vec::from_iter(context.files("").into_keys()), ["bad.json", "shop/shop.py", "study/plans/mine.toml"]);
}

#[test]
fn a_study_that_was_only_written_gives_way_to_the_real_run_unless_it_was_edited() {
    let context = with_shop();
    try_shop(&context, &["--dry-run"]).ok().says("the same command without --dry-run");
    context.write("other/shop.py", "def pay():\n    pass\n");
    context.gvg(&["try", "other", "--out", "study"]).exits(2).says("is not empty");
    let own_questions = ["try", "shop", "--out", "study", "--questions", "study/questions/shop.toml"];
    context.gvg(&own_questions).exits(2).says("is not empty");
    try_shop(&context, &[]).ok().says("never run or edited").says("runs are confirmatory");
    assert!(!context.path("study/.not-run").exists());
    try_shop(&context, &[]).exits(2).says("is not empty");

    for file in ["study/plans/try.toml", "study/questions/mine.toml", "study/notes"] {
        let context = with_shop();
        try_shop(&context, &["--dry-run"]).ok();
        context.write(file, "# mine");
        try_shop(&context, &[]).exits(2).says("is not empty");
        assert_eq!(context.read(file), "# mine");
    }
}

#[test]
fn a_small_study_can_be_amended_and_a_budget_of_a_few_tokens_is_refused() {
    let context = with_shop();
    try_shop(&context, &["--budget", "5"]).exits(2).says("money=N");
    try_shop(&context, &["--budget", "runs=50"]).ok();
    context.edit("study/plans/try.toml", "runs = 50", "runs = 60");
    context.gvg(&["plan", "amend", "study/plans/try.toml", "--reason", "more"]).ok().says("cannot pass");
}

#[test]
fn a_gateway_that_wants_a_key_is_told_from_one_that_refuses_it() {
    let provider = crate::provider::Provider::start(|_, _| (401, serde_json::json!({"error": {"message": "no key"}})));
    let model = ["--model", "mock", "--provider", "openai", "--base-url", &provider.url, "--yes"];
    try_shop(&with_shop(), &model).exits(2).says("none was sent").says("--api-key-env");
}
