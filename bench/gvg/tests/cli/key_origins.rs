//! gvg's graph is one of the arms, so a report says which keys came from it, and `try` avoids them against a rival.

use std::os::unix::fs::PermissionsExt;

use protobuf::Message;
use scip::types::{Document, Index, Occurrence};
use serde_json::{Value, json};

use crate::context::{Context, Output};

const SOURCE: &str = "\
def price_of(item):
    return item
def tax_on(item):
    return price_of(item)
def total_of(item):
    return price_of(item)
";

const TRY: [&str; 8] = ["try", "../shop", "--out", "study", "--types", "callers", "--per-type", "1"];

fn shop() -> Context {
    let context = Context::new();
    context.write("../shop/till.py", SOURCE);
    let server = json!({"mcpServers": {"rival": {"command": env!("CARGO_BIN_EXE_gvg"), "args": ["mcp"]}}});
    context.write("../server.json", server.to_string());
    context
}

fn keys(context: &Context) -> Value {
    context.gvg(&["report", "study/plans/try.toml", "--format", "json"]).ok().json()["keys"].take()
}

/// Runs `try` against a rival, with a `scip-python` that runs `script`.
fn try_with_indexer(context: &Context, script: &str) -> Output {
    context.write("../tools/scip-python", format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(context.path("../tools/scip-python"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", context.path("../tools").display(), std::env::var("PATH").unwrap());
    let mut command = context.command(&[&TRY[..], &["--mcp-config", "../server.json"]].concat());
    command.env("PATH", path).output().unwrap().into()
}

#[test]
fn the_report_counts_the_graphs_keys_and_an_older_set_says_what_its_comment_shows() {
    let context = shop();
    context.gvg(&TRY).ok().says("graph reads 100%, and the questions cover 100%");
    let new = keys(&context);
    assert_eq!(new["repositories"][0]["origins"], json!({"graph": 1}));
    assert!(new["origin"][2].as_str().unwrap().contains("your own keys and editing tasks do not depend on"));

    let keep = |is_kept: fn(&&str) -> bool| {
        let set = context.read("study/questions/shop.toml");
        context.write("study/questions/shop.toml", Vec::from_iter(set.lines().filter(is_kept)).join("\r\n"));
    };
    keep(|line| !line.starts_with("drawn"));
    assert_eq!(keys(&context), new);
    keep(|line| !line.starts_with('#'));
    let bare = &keys(&context)["repositories"][0];
    assert_eq!((&bare["origins"], &bare["rejected"]), (&json!({"unknown": 1}), &Value::Null));
}

#[test]
fn where_the_indexer_gives_nothing_the_report_warns_that_a_rival_is_judged_by_our_keys() {
    let context = shop();
    try_with_indexer(&context, "exit 3").ok().says("scip-python gave no index").says("add --scip index.scip");
    assert!(context.read("study/analysis/try/report.md").contains("Another server is judged here"));
    assert_eq!(
        keys(&context)["caveats"],
        json!(["Another server is judged here by keys of which 1 of 1 came from gvg's own graph."])
    );
}

#[test]
#[ignore = "needs a sandbox"]
fn against_a_rival_an_installed_indexer_gives_the_keys_and_leaves_the_checkout_alone() {
    let context = shop();
    let names = [(0, 4, "price_of"), (2, 4, "tax_on"), (3, 11, "price_of"), (4, 4, "total_of"), (5, 11, "price_of")];
    let occurrence = |(line, start, name): (i32, i32, &str)| Occurrence {
        range: vec![line, start, start + name.len() as i32],
        symbol: format!("test . shop 1 till/{name}()."),
        symbol_roles: (start == 4).into(),
        ..Occurrence::default()
    };
    let occurrences = names.map(occurrence).into();
    let documents = vec![Document { relative_path: "till.py".into(), occurrences, ..Document::default() }];
    context.write("../shop/made.bin", Index { documents, ..Index::default() }.write_to_bytes().unwrap());
    let before = context.files("../shop");

    let folder = context.path("../shop").canonicalize().unwrap();
    let script = format!("test ! -e {}/till.py && mv made.bin index.scip && rm till.py", folder.display());
    try_with_indexer(&context, &script).ok().says("scip-python indexes a copy in the sandbox");
    let keys = keys(&context);
    assert_eq!((&keys["repositories"][0]["origins"], &keys["caveats"]), (&json!({"compiler_index": 1}), &json!([])));
    assert_eq!(context.files("../shop"), before);
}
