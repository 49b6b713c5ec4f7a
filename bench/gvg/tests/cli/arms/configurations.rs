//! Servers from a user's own configuration and from recipes, in a plan and in `gvg try`.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{TOKEN, asking_for, assert_discreet, offered, records_of, toy_saying, toy_study};
use crate::context::{Context, Output};
use crate::generate::SHOPS;
use crate::provider::batch;
use crate::studies::PLAN;

fn write_program(context: &Context, path: &str, script: &str) {
    context.write(path, format!("#!/bin/sh\n{script}"));
    std::fs::set_permissions(context.path(path), std::fs::Permissions::from_mode(0o755)).unwrap();
}

/// A `PATH` with `bin`, and with no server that this machine happens to have.
fn path(context: &Context) -> String {
    format!("{}:/usr/bin:/bin", context.path("bin").display())
}

#[test]
fn an_editors_file_works_on_the_arms_copy_and_keeps_its_secrets() {
    let provider = asking_for("late_fee");
    let context = toy_study(&provider, "[arm.toy]\nmcp_config = '../../editor/.mcp.json'\nservers = ['acme/finder']");
    // The sample's checkout is the user's own, where git ignores what is built and what is secret.
    context.write("sample/.gitignore", "build/\n.env\n");
    context.commit("sample");
    context.git("sample", &["init", "--quiet"]);
    context.gvg(&["repo", "add", "./sample", "--replace"]).ok();
    context.write(
        "sample/build/toy.sh",
        toy_saying("$(touch $1/seen $2/seen; echo in $PWD on $1 and $2 with $TOKEN $MODE $DOCS)"),
    );
    context.write("sample/.env", format!("TOKEN={TOKEN}\r\nMODE=development\r\nDOCS=overridden\r\n"));
    let config = r#"{ // The team's servers
        "servers": {"acme/finder": {
            "command": "sh", "args": ["${workspaceFolder}/build/toy.sh", "${workspaceFolder}", "OWN/tests"],
            "cwd": "shed", "envFile": "${workspaceFolder}/.env", "env": {"DOCS": "${input:docs-key}"},
            "excludeTools": ["for*"],
        }},
    }"#;
    context.write("../editor/.mcp.json", config.replace("OWN", &context.path("sample").display().to_string()));
    let before = context.files("sample");

    Output::from(batch(&context, "1").output().unwrap()).exits(2).says("export GVG_INPUT_DOCS_KEY");
    let output = Output::from(batch(&context, "1").env("GVG_INPUT_DOCS_KEY", "docs-4711").output().unwrap()).ok();
    let answer = "Well: in [repo]/shed on [repo] and [repo]/tests with [secret] development [secret]";
    assert_eq!(records_of(&context, "toy")[0]["answer"], answer);
    assert!(provider.requests().iter().all(|request| !offered(&request.body).contains(&"forget")));
    assert!(context.files("sample") == before);
    std::fs::remove_dir_all(context.path("sample")).unwrap();
    assert_discreet(&context, &output);
}

#[test]
fn a_recipe_indexes_and_routes_a_server_that_a_plan_names_or_a_file_starts() {
    let provider = asking_for("late_fee");
    let config = "[arm.toy]\nmcp_config = '.mcp.json'";
    for (arm, tables, is_set_up) in [
        ("codegraph", String::new(), true),
        ("toy", "[arm.toy.server.other]\nrecipe = 'codegraph'".to_owned(), true),
        ("toy", config.to_owned(), true),
        ("toy", format!("{config}\nserver.nav.recipe = false"), false),
    ] {
        let context = toy_study(&provider, &tables);
        context.edit(PLAN, "'toy']", &format!("'{arm}']"));
        context.write("plans/.mcp.json", r#"{"nav": {"command": "codegraph", "args": ["serve", "--mcp"]}}"#);
        let run = || Output::from(batch(&context, "1").env("PATH", path(&context)).output().unwrap());
        run().exits(2).says(if is_set_up {
            "npm install --global @colbymchenry/codegraph"
        } else {
            "cannot be started"
        });

        let toy = toy_saying("$* index=$(cat .index) telemetry=$CODEGRAPH_TELEMETRY");
        write_program(&context, "bin/codegraph", &format!("[ $1 = init ] && exec echo built >.index\n{toy}"));
        run().ok();
        let told = if is_set_up { "--path [repo] index=built telemetry=0" } else { "index= telemetry=" };
        assert_eq!(records_of(&context, arm)[0]["answer"], format!("Well: serve --mcp {told}"));
        let request = provider.requests().into_iter().rfind(|it| offered(&it.body).len() > 3).unwrap().body;
        assert_eq!(request["messages"][0].to_string().contains("call `codegraph_explore` first"), is_set_up);
    }
}

#[test]
fn a_recipe_indexes_a_rare_language_that_a_question_is_about() {
    let provider = asking_for("late_fee");
    let context = toy_study(&provider, "[arm.toy.server.other]\nrecipe = 'serena'");
    (0..200).for_each(|number| context.write(&format!("sample/web/{number}.ts"), ""));
    context.gvg(&["repo", "add", "./sample", "--replace"]).ok();
    write_program(
        &context,
        "bin/serena",
        &format!("[ $1 = project ] && exec echo $* >.index\n{}", toy_saying("$(cat .index)")),
    );
    Output::from(batch(&context, "1").env("PATH", path(&context)).output().unwrap()).ok();
    assert_eq!(records_of(&context, "toy")[0]["answer"], "Well: project index [repo] --ls typescript --ls python");
}

#[test]
fn a_server_that_would_build_the_repository_starts_only_if_that_is_trusted() {
    let context = Context::new();
    context.write("shop/shop.py", SHOPS[0].1);
    context.write("shop/build.rs", "fn main() {}");
    context.write("shop/.serena/project.yml", "language_servers: [java]");
    let started = context.path("started");
    let script = format!("ls -A >{}; [ $1 = project ] && exit\n{}", started.display(), toy_saying(""));
    write_program(&context, "bin/serena", &script);
    let try_with = |flags: &[&str]| {
        let usual = ["try", "shop", "--types", "env", "--per-type", "1", "--arms", "serena"];
        Output::from(context.command(&usual).args(flags).env("PATH", path(&context)).output().unwrap())
    };
    try_with(&[]).exits(2).says("for Rust, server `serena` would run the repository's build").says("--trust-repo");
    assert!(!started.exists());
    try_with(&["--trust-repo"]).ok();
    assert_eq!(context.read("started"), "build.rs\nshop.py\n");
}

#[test]
fn try_gives_each_server_that_starts_an_arm() {
    let context = Context::new();
    context.write("shop/shop.py", SHOPS[0].1);
    write_program(&context, "bin/toy", &toy_saying(""));
    write_program(&context, "bin/other", &toy_saying("").replace("tool forget),$(tool find.symbol", "tool look"));
    let servers = json!({
        "acme/toy": {"command": "toy"},
        "graph": {"command": "other"},
        "asks": {"command": "toy", "env": {"KEY": "${input:key}"}},
        "absent": {"command": "absent"},
        "legacy": {"type": "sse", "url": "http://localhost/sse"},
        "off": {"command": "absent", "disabled": true},
    });
    context.write("mcp.json", json!({"servers": servers}).to_string());
    let try_with = |flags: &[&str]| {
        let _ = std::fs::remove_dir_all(context.path("study"));
        let usual = ["try", "shop", "--out", "study", "--types", "env", "--per-type", "1", "--mcp-config", "mcp.json"];
        Output::from(context.command(&usual).args(flags).env("PATH", path(&context)).output().unwrap())
    };
    let arms = || {
        let report = context.gvg(&["report", "study/plans/try.toml", "--format", "json"]).ok().json();
        Value::from_iter(report["runs"].as_array().unwrap().iter().map(|runs| runs["arm"].clone()))
    };

    let output = try_with(&[]).ok().says("left out: server `absent` cannot be started").says("export GVG_INPUT_KEY");
    assert!(!output.says("left out: server `legacy`").stderr.contains("`off`"));
    assert_eq!(arms(), json!(["graph", "grep", "mcp-graph", "toy"]));
    try_with(&["--together"]).ok();
    assert_eq!(arms(), json!(["graph", "grep", "mcp"]));
    try_with(&["--arms", "acme/toy"]).ok();
    assert_eq!(arms(), json!(["grep", "toy"]));

    try_with(&["--arms", "toy,absent"]).exits(2).says("cannot be started");
    try_with(&["--arms", "toy,legacy"]).exits(2).says("neither on stdio");
    try_with(&["--arms", "toy,serena"]).exits(2).says("uv tool install");
    try_with(&["--arms", "tyo"]).exits(2).says("toy");
}
