//! `gvg relay`, before a server of our own whose tool has stopped working.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::context::Context;

#[test]
fn a_tool_that_says_it_is_broken_leaves_a_note() {
    let context = Context::new();
    let reply = json!({"id": 1, "error": {"code": -32603, "message": "no index", "data": gvg_session::BROKEN_TOOL}});
    let script = format!("read request; echo '{reply}'; read end");
    let order = json!({"command": "/bin/sh", "args": ["-c", script], "env": {}, "cwd": context.path("")});
    context.write("order", order.to_string());
    let mut relay = context.command(&["relay", "order"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    writeln!(relay.stdin.as_mut().unwrap(), "{}", json!({"id": 1, "method": "tools/call"})).unwrap();
    let passed = BufReader::new(relay.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    relay.wait().unwrap();
    assert_eq!((passed, context.read("order.broke")), (reply.to_string(), "broke during the session".to_owned()));
}
