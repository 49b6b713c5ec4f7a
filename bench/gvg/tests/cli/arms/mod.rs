//! Any MCP server as an arm, with the built-in agent and a model on loopback that does as it is told.

mod command;
mod configurations;
mod graph_in_grep;
pub mod http;
mod not_working;
mod plans;
#[cfg(target_os = "linux")]
mod processes;
mod prompts;
pub mod protocol;

use serde_json::{Value, json};

use crate::context::{Context, Output};
use crate::provider::{KEY, Provider, answer, batch, study};
use crate::studies::PLAN;

pub const TOKEN: &str = "planted-token-0815";

/// A server on stdio with the tools `find.symbol` and `forget`. It tells all that it knows of its surroundings.
const SERVER: &str = r#"
reply() { printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"; }
tool() { printf '{"name":"%s","description":"Reads %s.","inputSchema":{"type":"object"}}' "$1" "$PWD"; }
[ -e "$HOME/dead" ] && { echo "no licence for $TOKEN in $PWD" >&2; exit 7; }
while read -r line; do
  id=${line#*\"id\":}; id=${id%%[,\}]*}
  symbol=${line#*\"symbol\":\"}; symbol=${symbol%%\"*}
  case $line in
    *'"initialize"'*) reply '"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"toy","version":"4.2"},"instructions":"Ask the toy about '"$PWD"'."}' ;;
    *'"tools/list"'*) reply '"result":{"tools":['"$(tool forget),$(tool find.symbol)"']}' ;;
    *'"die"'*) touch "$HOME/dead"; echo "out of memory with $TOKEN" >&2; exit 3 ;;
    *'"absent"'*) reply '"error":{"code":-32603,"message":"not found"}' ;;
    *'"find.symbol"'*) reply '"result":{"content":[{"type":"text","text":"'"$PWD/shed/fees.py index=$(cat .index) token=$TOKEN home=$HOME key=${MOCK_KEY:-none}"'"}]}' ;;
  esac
done
"#;

/// The toy, whose `find.symbol` returns what the shell makes of `text`. That may use `$symbol`.
pub fn toy_saying(text: &str) -> String {
    let (start, end) = (SERVER.find("$PWD/shed/fees.py").unwrap(), SERVER.rfind(r#""'"}]}'"#).unwrap());
    [&SERVER[..start], text, &SERVER[end..]].concat()
}

const TOY: &str = "[arm.toy.server.finder]\ncommand = 'sh'\nargs = ['${GVG_PLAN_DIR}/toy.sh']\n\
                   env = { TOKEN = '${TOY_TOKEN}' }\n";

/// A model that answers with all that its tools said. Before that, in an arm that has `find_symbol`, it makes the
/// calls that `next` gives for the results so far.
fn model(next: impl Fn(&[&str]) -> Option<(&'static str, Value)> + Send + Sync + 'static) -> Provider {
    Provider::start(move |number, request| {
        let results = request["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "tool");
        let results = Vec::from_iter(results.map(|message| message["content"].as_str().unwrap()));
        let (status, mut body) = answer();
        let choice = &mut body["choices"][0];
        match next(&results).filter(|_| offered(request).contains(&"find_symbol")) {
            Some((name, arguments)) => {
                let function = json!({"name": name, "arguments": arguments.to_string()});
                choice["finish_reason"] = json!("tool_calls");
                choice["message"]["tool_calls"] = json!([{"id": format!("c{number}"), "function": function}]);
            }
            None => choice["message"]["content"] = json!(format!("Well: {}", results.join("\n"))),
        }
        (status, body)
    })
}

/// One that looks `symbol` up once.
fn asking_for(symbol: &'static str) -> Provider {
    model(move |results| results.is_empty().then(|| ("find_symbol", json!({"symbol": symbol}))))
}

fn offered(request: &Value) -> Vec<&str> {
    let tools = request["tools"].as_array().into_iter().flatten();
    tools.map(|tool| tool["function"]["name"].as_str().unwrap()).collect()
}

/// One question, in the arms `grep` and `toy`, which `tables` describe.
fn toy_study(provider: &Provider, tables: &str) -> Context {
    let context = study(provider, "openai", 1);
    context.edit(PLAN, r#"["grep", "graph"]"#, "['grep', 'toy']");
    context.write(PLAN, format!("{}\n{tables}", context.read(PLAN)));
    context.write("plans/toy.sh", SERVER);
    context
}

fn run(context: &Context) -> Output {
    batch(context, "1").env("TOY_TOKEN", TOKEN).output().unwrap().into()
}

fn redo(context: &Context) -> Output {
    batch(context, "1").arg("--redo").env("TOY_TOKEN", TOKEN).output().unwrap().into()
}

fn records_of(context: &Context, arm: &str) -> Vec<Value> {
    context.records("sample").into_iter().filter(|record| record["arm"] == arm).collect()
}

/// The context's home holds its cache and its study too.
#[track_caller]
fn assert_discreet(context: &Context, output: &Output) {
    let home = context.path("..").canonicalize().unwrap().display().to_string();
    let mut texts = context.files("");
    texts.retain(|name, _| !name.ends_with(".mcp.json"));
    texts.insert("the terminal".to_owned(), format!("{}{}", output.stdout, output.stderr).into_bytes());
    for (name, bytes) in texts {
        let text = String::from_utf8_lossy(&bytes);
        assert!([TOKEN, KEY, &home].iter().all(|secret| !text.contains(secret)), "{name} tells:\n{text}");
    }
}
