//! The parts of the reference that are made from the code. Each lies between `<!-- generated: NAME -->` and
//! `<!-- end -->`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use gvg_base::re;
use gvg_session::{Catalog, ToolSpec};
use serde_json::{Value, json};
use toml_edit::DocumentMut;

use super::Page;
use crate::context::{Context, project};

fn check(page: &str, name: &str, fresh: &str) {
    let page = Page::read(&format!("docs/reference/{page}.md"));
    let start = format!("<!-- generated: {name} -->\n");
    let (before, rest) = page.text.split_once(&start).unwrap_or_else(|| panic!("{} lacks {start}", page.path));
    let after = &rest[rest.find("<!-- end -->").unwrap()..];
    page.must_be(&format!("{before}{start}\n{}\n\n{after}", fresh.trim()));
}

fn source(path: &str) -> DocumentMut {
    std::fs::read_to_string(project().join("bench").join(path)).unwrap().parse().unwrap()
}

fn table(heading: &str, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rule = "|---".repeat(heading.split('|').count());
    let rows = rows.into_iter().map(|cells| Vec::from_iter(cells.iter().map(|cell| cell.replace('|', "\\|"))));
    format!("| {heading} |\n{rule}|\n{}", String::from_iter(rows.map(|cells| format!("| {} |\n", cells.join(" | ")))))
}

/// The help of `gvg` itself, and of each command that has no further ones.
fn help(context: &Context, words: &[&str]) -> String {
    let text = context.gvg(&[words, &["--help"]].concat()).ok().stdout;
    let list = text.split("\n\n").find(|part| part.starts_with("Commands:")).unwrap_or_default();
    let names = re!(r"(?m)^  (\S+)").captures_iter(list).map(|line| line.get(1).unwrap().as_str());
    let below =
        String::from_iter(names.filter(|&name| name != "help").map(|it| help(context, &[words, &[it]].concat())));
    if !words.is_empty() && !below.is_empty() {
        return below;
    }
    let lines = String::from_iter(text.lines().map(|line| format!("{}\n", line.trim_end())));
    format!("## {}\n\n```text\n{lines}```\n\n{below}", [&["gvg"], words].concat().join(" "))
}

#[test]
fn commands_and_flags() {
    check("commands", "help", &help(&Context::new(), &[]));
}

#[test]
fn known_models() {
    let file = source("session/src/catalog.toml");
    let rows = file["model"].as_table().unwrap().iter().map(|(id, _)| {
        let model = Catalog::get().model(id).unwrap();
        let prices = serde_json::to_value(model.prices()).unwrap();
        let list = |prices: &Value| {
            let keys = ["input", "cache_read", "cache_write_5m", "cache_write_1h", "output"];
            keys.map(|key| prices[key].as_f64().unwrap().to_string()).join(", ")
        };
        let long = &prices["long_context"];
        vec![
            format!("`{id}`"),
            list(&prices),
            if long.is_null() { String::new() } else { format!("over {}: {}", long["above"], list(long)) },
            model.window.to_string(),
            model.max_output_tokens().to_string(),
            model.cache_minimum.map(|tokens| tokens.to_string()).unwrap_or_default(),
        ]
    });
    let table = table("Model | Prices | Prices for a long prompt | Window | Longest reply | Cache minimum", rows);
    check("models", "models", &format!("The table was last checked on {}.\n\n{table}", Catalog::get().date));
}

/// Every tool that `gvg mcp` can serve, as it lists them.
fn served_tools() -> Vec<ToolSpec> {
    let context = Context::with_sample();
    let names = "view,grep,glob,graph,context,impact,detect_changes";
    let mut command = context.command(&["mcp", "--repo", "sample", "--tools", names]);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let client =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    for message in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}),
    ] {
        writeln!(server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }
    let list = BufReader::new(server.stdout.take().unwrap()).lines().nth(1).unwrap().unwrap();
    server.wait().unwrap();
    let list: Value = serde_json::from_str(&list).unwrap();
    let spec = |tool: &Value| ToolSpec {
        name: text(&tool["name"]),
        description: text(&tool["description"]),
        schema: tool["inputSchema"].as_object().unwrap().clone(),
    };
    list["result"]["tools"].as_array().unwrap().iter().map(spec).collect()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

#[test]
fn tool_schemas() {
    let sections = served_tools().into_iter().chain(gvg_tools::editing::specs()).map(|tool| {
        let required = tool.schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
        let rows = tool.schema["properties"].as_object().unwrap().iter().map(|(name, schema)| {
            let values = schema["enum"].as_array().map(|all| Vec::from_iter(all.iter().map(text)).join(", "));
            let default = schema.get("default").map(Value::to_string).unwrap_or_default();
            vec![
                format!("`{name}`"),
                values.unwrap_or_else(|| text(&schema["type"])),
                if required.contains(&json!(name)) { "required".into() } else { default },
                text(&schema["description"]).replace('*', "\\*"),
            ]
        });
        format!("### {}\n\n> {}\n\n{}\n", tool.name, tool.description, table("Argument | Takes | Default | Hint", rows))
    });
    check("tools", "schemas", &String::from_iter(sections));
}

#[test]
fn server_recipes() {
    let file = source("study/src/plan/recipes.toml");
    let sections = file.iter().map(|(name, recipe)| {
        let text = |key: &str| recipe[key].as_str().unwrap();
        let list = |keys: &[&str]| {
            let words = keys.iter().filter_map(|key| recipe.get(key)?.as_array()).flatten();
            Vec::from_iter(words.map(|word| word.as_str().unwrap())).join(" ")
        };
        let variables = recipe.get("env").and_then(|env| env.as_table_like()).into_iter().flat_map(|env| env.iter());
        let variables = Vec::from_iter(variables.map(|(name, value)| format!("{name}={}", value.as_str().unwrap())));
        let settings = [
            ("Install it with", text("install").to_owned()),
            ("Server", format!("{} {}", text("command"), list(&["serve", "usual_options", "options"]))),
            ("Index", format!("{} {}", text("command"), list(&["index"]))),
            ("Environment", variables.join(" ")),
            ("Tools that are not offered", list(&["excluded_tools"])),
            ("Locks its index", recipe["locks_index"].as_bool().unwrap().to_string()),
        ];
        let given = settings.into_iter().filter(|(_, value)| !value.is_empty());
        let rows = given.map(|(setting, value)| vec![setting.to_owned(), format!("`{value}`")]);
        format!("### {name}\n\n{}\nIts routing rule is:\n\n> {}\n\n", table("Setting | Value", rows), text("routing"))
    });
    check("servers", "recipes", &String::from_iter(sections));
}
