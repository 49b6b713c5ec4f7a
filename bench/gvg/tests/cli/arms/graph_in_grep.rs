//! The arm `graph-in-grep`: in a study, and served to another agent.

use serde_json::{Value, json};

use super::records_of;
use crate::context::Context;
use crate::declared::queries::serve;
use crate::studies::PLAN;

fn study(arms: &str, tables: &str) -> Context {
    let context = Context::with_sample();
    context.shorten_sample(16);
    context.edit(PLAN, "agent = \"scripted\"", "agent = 'scripted'\nwindow = 8000");
    context.edit(PLAN, r#"["grep", "graph"]"#, arms);
    context.write(PLAN, format!("{}\n{tables}", context.read(PLAN)));
    context
}

#[test]
fn it_is_as_right_as_grep_for_less_and_the_report_knows_that_the_graph_spoke() {
    let context =
        study("['grep', 'graph-in-grep', 'folded']", "[arm.folded]\ngraph_in_grep = true\ncontext = 'layered'");
    context.gvg(&["run", "sample"]).ok();
    let [plain, labelled, folded] = ["grep", "graph-in-grep", "folded"].map(|arm| records_of(&context, arm));
    for record in plain.iter().chain(&labelled).chain(&folded) {
        assert_eq!(record["grade"]["correct"], true, "{record}");
        assert_eq!(record["labelled_results"].is_null(), record["arm"] == "grep");
        let is_structural = record["kind"] == "structural" && record["arm"] != "grep";
        assert!(!is_structural || record["labelled_results"].as_u64() > Some(0), "{record}");
    }
    let cost = |records: &[Value]| records.iter().map(|it| it["token_equiv"].as_u64().unwrap()).sum::<u64>();
    assert!(cost(&labelled) < cost(&plain));

    let table = context.read("analysis/sample/runs.csv");
    let column = |name| table.lines().next().unwrap().split(',').position(|it| it == name).unwrap();
    let rows = table.lines().map(|row| Vec::from_iter(row.split(',')));
    let own = rows.filter(|row| row.get(column("arm")) == Some(&"graph-in-grep"));
    let spoke: u64 = own.map(|row| row[column("graph_calls")].parse::<u64>().unwrap()).sum();
    assert_eq!(spoke, labelled.iter().map(|it| it["labelled_results"].as_u64().unwrap()).sum::<u64>());

    let mut files = context.files("results/sample/transcripts");
    files.retain(|name, _| name.ends_with(".json"));
    let transcripts = files.into_values();
    let prompts = transcripts.map(|bytes| serde_json::from_slice::<Value>(&bytes).unwrap()["system"].to_string());
    assert_eq!(prompts.filter(|prompt| prompt.contains("The code is mainly Python.")).count(), 48);
}

#[test]
fn it_needs_a_tool_to_speak_through() {
    let context = study("['grep', 'graph-in-grep']", "[arm.graph-in-grep]\ntools = ['glob']");
    context.gvg(&["plan", "check", "sample"]).exits(2).says("the arm has neither tool");
}

#[tokio::test]
async fn mcp_serves_it_without_what_git_ignores() {
    let context = Context::new();
    context.write("till.py", "def pay():\n    ring('secret')\n");
    context.write(".gitignore", ".env\n");
    context.write(".env", "secret");
    let server = serve(&context, &["mcp", "--graph-in-grep"]).await;
    let tools = server.tools();
    assert_eq!(Vec::from_iter(tools.iter().map(|tool| &*tool.spec().name)), ["view", "grep", "glob"]);
    let found = tools[1].call(serde_json::from_value(json!({"pattern": "secret"})).unwrap()).await;
    assert_eq!(found.unwrap(), "till.py\n2:    ring('secret')  «in pay from line 1»");
    server.shutdown().await;
}
