//! `impact`, `context` and `trace`, and the MCP tools.

use std::collections::BTreeMap;

use gvg_session::{ToolError, Transport};
use gvg_tools::mcp::Client;
use serde_json::json;

use super::{assert_holds, declared, edit, fares, findings};
use crate::context::Context;

#[test]
fn impact_gives_blocks_modules_commands_and_risk() {
    let context = fares();
    let expected = "\
zone_of zone.py:18
risk HIGH: 1 direct caller; verified behaviour is affected
level 1
  price fare.py:25 in BLOCK_MULTIPLY [M-FARE]
level 2
  quote desk/quotes.py:16 in BLOCK_ASK [M-DESK] -> price
module M-ZONE (standard) .grace/graph/main.xml:5
module M-FARE (critical) .grace/graph/main.xml:3
module M-DESK (auxiliary) .grace/graph/main.xml:2
verify V-M-ZONE .grace/verification/main.xml:5
  $ pytest -k zone
verify V-M-FARE .grace/verification/main.xml:3
  $ pytest tests/test_fare.py
";
    assert_holds(&declared(&context, &["impact", "zone_of"]).ok().stdout, &[expected]);
    let with_tests = declared(&context, &["impact", "zone_of", "--tests", "--depth", "1", "--json"]).ok().json();
    assert_eq!(with_tests["levels"].as_array().unwrap().len(), 1);
    assert_eq!(with_tests["levels"][0][1]["modules"], json!(["M-FARE"]));
    assert_eq!(declared(&context, &["impact", "quote", "--json"]).ok().json()["risk"]["level"], "MEDIUM");
    declared(&context, &["impact", "zone_off"]).exits(2).says("zone.py:18");
}

#[test]
fn calls_that_are_implicit_or_only_possible_are_not_hidden() {
    let context = fares();
    let code = "class Stop:\n    def __eq__(self, other): ...\n    def name(self): ...\n\n\
                class Halt(Stop):\n    def name(self): ...\n\n\
                def show(stop: Stop):\n    Halt().name()\n    stop.name()\n";
    context.write("stops.py", code);
    for command in ["impact", "context"] {
        let implicit = declared(&context, &[command, "Stop.__eq__"]).ok().stdout;
        assert_holds(&implicit, &["note: Stop.__eq__ may also be called implicitly"]);
        let named = declared(&context, &[command, "Halt.name"]).ok().stdout;
        assert_holds(&named, &["show stops.py:9 (possibly also 10)"]);
        assert!(!named.contains("implicitly"), "{named}");
    }
}

#[test]
fn context_quotes_only_what_is_needed() {
    let context = fares();
    let of_symbol = declared(&context, &["context", "price"]).ok().stdout;
    let wanted = [
        "PURPOSE: Price trips, NOTE: by zone.",
        "contract of price fare.py:19",
        "cents = fare.price(stop)",
        "calls zone_of zone.py:18: The zone of a stop.",
    ];
    assert_holds(&of_symbol, &wanted);
    assert!(!of_symbol.contains("greeting") && !of_symbol.contains("len(stop)"), "{of_symbol}");

    let of_module = declared(&context, &["context", "m-fare"]).ok().stdout;
    assert_holds(
        &of_module,
        &["depends on M-ZONE", "needed by M-DESK", "BLOCK_MULTIPLY 23-26", "$ pytest tests/test_fare.py"],
    );
    assert!(!of_module.contains("return"), "{of_module}");
    declared(&context, &["context", "M-FAIR"]).exits(2).says("M-FARE");

    edit(&context, "desk/quotes.py", "    cents =", &format!("    #{}\n    cents =", " word".repeat(490)));
    let folded = declared(&context, &["context", "quote"]).ok().stdout;
    assert_holds(&folded, &["START_BLOCK_ASK [lines 15-18 folded]", "`quote:BLOCK_ASK`"]);
    assert!(!folded.contains("word word"));
    assert_eq!(declared(&context, &["context", "quote:BLOCK_ASK", "--json"]).ok().json()["code"][0]["last_line"], 18);
}

#[test]
fn a_trace_may_start_anywhere_in_the_chain() {
    let context = fares();
    let belief = r#"{"anchor": "price:BLOCK_MULTIPLY", "event": "llm_belief", "belief": "zones are whole"}"#;
    let chain = [
        "requirement UC-001",
        "module M-FARE",
        "verify V-M-FARE",
        "file fare.py",
        "BLOCK_MULTIPLY line 23",
        "log statement at fare.py:24",
    ];
    for subject in [
        "UC-001",
        "what a trip costs",
        "DF-QUOTE",
        "V-M-FARE",
        "BLOCK_MULTIPLY",
        "[fares][pricing][BLOCK_MULTIPLY]",
        "fare.py",
        belief,
    ] {
        let trace = declared(&context, &["trace", subject]).ok().stdout;
        assert_holds(&trace, &chain);
        assert!(!trace.contains("module M-ZONE"), "{trace}");
    }
    context.write("run.log", format!("starting\n{belief}\n{{\"anchor\": \"price:BLOCK_ROUND\"}}\n"));
    assert_holds(&declared(&context, &["trace", "--log", "run.log"]).stdout, &["logged at run.log:2: zones are whole"]);
    assert_eq!(findings(&context, &["trace", "--log", "run.log"]), ["event_without_anchor run.log:3"]);
    declared(&context, &["trace", "refunds"]).exits(2).says("is not a requirement, module or anchor");
}

pub async fn serve(context: &Context, arguments: &[&str]) -> Client {
    let env = BTreeMap::from([("GVG_CACHE_DIR".into(), context.path("../cache").display().to_string())]);
    let args = arguments.iter().map(|argument| argument.to_string()).collect();
    Client::connect(&Transport::Stdio { command: env!("CARGO_BIN_EXE_gvg").into(), args, env, cwd: context.path("") })
        .await
        .unwrap()
}

#[tokio::test]
async fn mcp_serves_the_declared_tools_only_on_request() {
    let context = fares();
    let plain = serve(&context, &["mcp"]).await;
    assert_eq!(Vec::from_iter(plain.tools().iter().map(|tool| &tool.spec().name)), ["graph"]);
    plain.shutdown().await;

    let server = serve(&context, &["mcp", "--tools", "context,impact,detect_changes"]).await;
    let tools = server.tools();
    let call = |name: &str, arguments: serde_json::Value| {
        tools.iter().find(|tool| tool.spec().name == name).unwrap().call(arguments.as_object().unwrap().clone())
    };
    assert_eq!(tools.len(), 3);
    assert_holds(&call("context", json!({"symbol": "M-FARE"})).await.unwrap(), &["Prices trips."]);
    assert_holds(&call("impact", json!({"symbol": "price"})).await.unwrap(), &["M-FARE is critical"]);
    assert!(matches!(call("impact", json!({"symbol": "nothing"})).await, Err(ToolError::Refused(_))));
    assert_holds(&call("detect_changes", json!({})).await.unwrap(), &["0 findings"]);
    context.write("cap.py", "LIMIT = 900\n");
    assert_holds(&call("detect_changes", json!({})).await.unwrap(), &["cap.py:1: code_without_module"]);
    server.shutdown().await;
}
