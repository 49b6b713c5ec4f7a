//! Servers on streamable HTTP.

use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router, routing};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::{TOKEN, asking_for, assert_discreet, records_of, run, toy_study};
use crate::studies::PLAN;

/// It keeps a session, answers a call as an event stream, and quotes its caller's token.
async fn serve(headers: HeaderMap, Json(request): Json<Value>) -> Response {
    let token = headers["authorization"].to_str().unwrap();
    if token != format!("Bearer {TOKEN}") {
        return (StatusCode::UNAUTHORIZED, format!("who is {token}?")).into_response();
    }
    let reply = |result: Value| json!({"jsonrpc": "2.0", "id": request["id"], "result": result});
    match request["method"].as_str().unwrap() {
        "initialize" => {
            let (tools, about) = (json!({"tools": {}}), json!({"name": "far", "version": "7"}));
            let hello = json!({"protocolVersion": "2025-06-18", "capabilities": tools, "serverInfo": about});
            ([("mcp-session-id", "s1")], Json(reply(hello))).into_response()
        }
        _ if headers.get("mcp-session-id").is_none() => StatusCode::BAD_REQUEST.into_response(),
        "tools/list" => {
            Json(reply(json!({"tools": [{"name": "find_symbol", "inputSchema": {"type": "object"}}]}))).into_response()
        }
        "tools/call" if request["params"]["arguments"]["symbol"] == "die" => StatusCode::BAD_GATEWAY.into_response(),
        "tools/call" => {
            let text = format!("{} for {token}", headers["x-repo"].to_str().unwrap());
            let event = format!("data: {}\n\n", reply(json!({"content": [{"type": "text", "text": text}]})));
            ([("content-type", "text/event-stream")], event).into_response()
        }
        _ => StatusCode::ACCEPTED.into_response(),
    }
}

/// The server, and the table of an arm that mounts it.
pub fn start() -> (Runtime, String) {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let table = format!(
        "[arm.toy.server.finder]\nurl = 'http://{}/mcp?key=${{TOY_TOKEN}}'\n\
         headers = {{ Authorization = 'Bearer ${{TOY_TOKEN}}', X-Repo = '${{GVG_REPO_NAME}}' }}",
        listener.local_addr().unwrap()
    );
    let moved = async || (StatusCode::TEMPORARY_REDIRECT, [("location", "/mcp")]);
    let router = Router::new().route("/mcp", routing::post(serve)).route("/moved", routing::post(moved));
    runtime.spawn(axum::serve(listener, router).into_future());
    (runtime, table)
}

#[test]
fn headers_come_from_variables_and_reach_only_the_server() {
    let ((_server, table), provider) = (start(), asking_for("late_fee"));
    let context = toy_study(&provider, &table);
    let output = run(&context).ok();
    assert_discreet(&context, &output);
    assert_eq!(records_of(&context, "toy")[0]["answer"], "Well: sample for Bearer [secret]");
}

#[test]
fn a_server_that_fails_on_a_call_makes_the_run_invalid() {
    let ((_server, table), provider) = (start(), asking_for("die"));
    let context = toy_study(&provider, &table);
    let output = run(&context).exits(1).says("502");
    assert_discreet(&context, &output);
    assert_eq!(Vec::from_iter(records_of(&context, "toy").iter().map(|it| &it["status"])), ["invalid"; 2]);
}

#[test]
fn a_server_that_cannot_be_used_is_reported_before_anything_is_spent() {
    let ((_server, table), provider) = (start(), asking_for("late_fee"));
    let faults = [
        ("Bearer ", "Bearer x", "401"),
        ("/mcp?", "/moved?", "307"),
        ("\nurl = 'http", "\nurl = 'ftp", "no HTTP address"),
    ];
    for (old, new, says) in faults {
        let context = toy_study(&provider, &table);
        context.edit(PLAN, old, new);
        let output = run(&context).exits(2).says("server `finder` cannot be reached").says(says);
        assert_discreet(&context, &output);
    }
    assert_eq!(provider.requests().len(), 0);
}
