//! The conformance table: every language and every extension, through everything that reads source.
//!
//! All lie in one repository, so each command runs once. `EXT` stands for the extension, which keeps their names apart.

use std::fs::File;
use std::sync::Arc;

use gvg_graph::{Freshness, Graph, Index};
use gvg_lang::{Language, is_test_file};
use gvg_session::{Condenser, NoBudget, ToolCall};
use gvg_tools::condense::Gists;
use gvg_tools::retrieval::Retriever;
use serde_json::json;

use crate::context::{Context, Output};

/// One small program. Each file is a path and a text.
struct Row {
    language: Language,
    /// Defines `price_EXT` and the setting `MAX_ITEMS_EXT`, reads `REGION_EXT`, and raises the error.
    library: [&'static str; 2],
    /// Imports `module`, and calls `price_EXT` from `total_EXT`. It also names it in a comment and a string.
    caller: [&'static str; 2],
    module: &'static str,
    /// Calls `price_EXT` too.
    test: [&'static str; 2],
    manifest: Option<[&'static str; 2]>,
}

const ROWS: &[Row] = &[
    Row {
        language: Language::Go,
        library: [
            "prices.EXT",
            "package shop\n\nimport (\n\t\"errors\"\n\t\"os\"\n)\n\nconst MAX_ITEMS_EXT = 75\n\n\
             func price_EXT() error {\n\tos.Getenv(\"REGION_EXT\")\n\treturn errors.New(\"the EXT shelf is empty\")\n}\n",
        ],
        caller: [
            "till.EXT",
            "package shop\n\nimport \"fmt\"\n\nfunc total_EXT() error {\n\t// price_EXT()\n\
             \tfmt.Print(\"price_EXT()\")\n\treturn price_EXT()\n}\n",
        ],
        module: "fmt",
        test: ["prices_test.EXT", "package shop\n\nfunc check_EXT() {\n\tprice_EXT()\n}\n"],
        manifest: Some(["go.mod", "module example.com/shop\n"]),
    },
    Row {
        language: Language::Python,
        library: [
            "prices.EXT",
            "import os\n\nMAX_ITEMS_EXT = 75\n\ndef price_EXT():\n    os.getenv(\"REGION_EXT\")\n    \
             raise ValueError(\"the EXT shelf is empty\")\n",
        ],
        caller: [
            "till.EXT",
            "from .prices import price_EXT\n\ndef total_EXT():\n    # price_EXT()\n    print(\"price_EXT()\")\n    \
             return price_EXT()\n",
        ],
        module: ".prices",
        test: ["test_prices.EXT", "from .prices import price_EXT\n\ndef check_EXT():\n    price_EXT()\n"],
        manifest: None,
    },
    Row {
        language: Language::Rust,
        library: [
            "src/prices.EXT",
            "const MAX_ITEMS_EXT: u32 = 75;\n\npub fn price_EXT() {\n    std::env::var(\"REGION_EXT\");\n    \
             panic!(\"the EXT shelf is empty\")\n}\n",
        ],
        caller: [
            "src/lib.EXT",
            "pub mod prices;\nuse prices::price_EXT;\n\npub fn total_EXT() {\n    // price_EXT()\n    \
             print!(\"price_EXT()\");\n    return price_EXT();\n}\n",
        ],
        module: "prices",
        test: ["tests/prices.EXT", "fn check_EXT() {\n    shop::prices::price_EXT();\n}\n"],
        manifest: Some(["Cargo.toml", "[package]\nname = \"shop\"\n"]),
    },
    Row {
        language: Language::TypeScript,
        library: [
            "prices.EXT",
            "const MAX_ITEMS_EXT = 75;\n\nexport function price_EXT() {\n  console.log(process.env.REGION_EXT);\n  \
             throw new Error('the EXT shelf is empty');\n}\n",
        ],
        caller: [
            "till.EXT",
            "import { price_EXT } from './prices.EXT';\n\nexport function total_EXT() {\n  // price_EXT()\n  \
             console.log('price_EXT()');\n  return price_EXT();\n}\n",
        ],
        module: "./prices.EXT",
        test: [
            "prices.test.EXT",
            "import { price_EXT } from './prices.EXT';\n\nfunction check_EXT() {\n  price_EXT();\n}\n",
        ],
        manifest: None,
    },
    Row {
        language: Language::Java,
        library: [
            "src/main/java/shop/Prices.EXT",
            "package shop;\n\npublic class Prices {\n  static final int MAX_ITEMS_EXT = 75;\n\n  \
             public static int price_EXT() {\n    System.getenv(\"REGION_EXT\");\n    \
             throw new Error(\"the EXT shelf is empty\");\n  }\n}\n",
        ],
        caller: [
            "src/main/java/Till.EXT",
            "import static shop.Prices.price_EXT;\n\nclass Till {\n  int total_EXT() {\n    // price_EXT()\n    \
             System.out.print(\"price_EXT()\");\n    return price_EXT();\n  }\n}\n",
        ],
        module: "shop.Prices.price_EXT",
        test: [
            "src/test/java/Check.EXT",
            "class Check {\n  void check_EXT() {\n    shop.Prices.price_EXT();\n  }\n}\n",
        ],
        manifest: None,
    },
    Row {
        language: Language::CSharp,
        library: [
            "Prices.EXT",
            "namespace Shop;\n\npublic class Prices\n{\n    const int MAX_ITEMS_EXT = 75;\n\n    \
             public static int price_EXT()\n    {\n        Environment.GetEnvironmentVariable(\"REGION_EXT\");\n        \
             throw new Exception(\"the EXT shelf is empty\");\n    }\n}\n",
        ],
        caller: [
            "Till.EXT",
            "using static Shop.Prices;\n\nclass Till\n{\n    int total_EXT()\n    {\n        // price_EXT()\n        \
             Console.Write(\"price_EXT()\");\n        return price_EXT();\n    }\n}\n",
        ],
        module: "Shop.Prices",
        test: ["Shop.Tests/Check.EXT", "class Check\n{\n    void check_EXT() => Shop.Prices.price_EXT();\n}\n"],
        manifest: None,
    },
];

/// `name` without its class, which some languages cannot do without.
fn bare(name: &str) -> &str {
    name.rsplit('.').next().unwrap()
}

/// A row, written with one of its language's extensions.
struct Case {
    row: &'static Row,
    extension: &'static str,
}

fn cases() -> impl Iterator<Item = Case> {
    Language::all().flat_map(|language| {
        let row = ROWS.iter().find(|row| row.language == language);
        let row = row.unwrap_or_else(|| panic!("{language:?} has a profile, so it needs a row in `ROWS`"));
        language.extensions().map(move |extension| Case { row, extension })
    })
}

impl Case {
    fn fill(&self, text: &str) -> String {
        let capitals = self.extension.to_uppercase();
        let text = ["ITEMS_", "REGION_"]
            .iter()
            .fold(text.to_owned(), |text, start| text.replace(&format!("{start}EXT"), &format!("{start}{capitals}")));
        text.replace("EXT", self.extension)
    }

    fn path(&self, [path, _]: [&str; 2]) -> String {
        self.fill(&format!("EXT/{path}"))
    }

    /// The `path:line` of the first line of `file` that holds `text`.
    fn place(&self, file: [&str; 2], text: &str) -> String {
        format!("{}:{}", self.path(file), 1 + file[1].lines().position(|line| line.contains(text)).unwrap())
    }

    fn sources(&self) -> [[&'static str; 2]; 3] {
        [self.row.library, self.row.caller, self.row.test]
    }

    /// Each question's type and subject, with the only place in its key.
    fn questions(&self) -> [(&'static str, String, String); 6] {
        let Row { library, caller, .. } = *self.row;
        [
            ("callers", "price_EXT", self.place(caller, "return price_EXT")),
            ("callees", "total_EXT", self.place(library, "price_EXT")),
            ("definition", "price_EXT", self.place(library, "price_EXT")),
            ("config", "MAX_ITEMS_EXT", self.place(library, "MAX_ITEMS_EXT")),
            ("env", "REGION_EXT", self.place(library, "REGION_EXT")),
            ("error", "the EXT shelf is empty", self.place(library, "shelf")),
        ]
        .map(|(question_type, subject, place)| (question_type, self.fill(subject), place))
    }
}

fn write_cases(context: &Context, folder: &str) {
    for case in cases() {
        for file in case.sources().into_iter().chain(case.row.manifest) {
            context.write(&format!("{folder}{}", case.path(file)), case.fill(file[1]));
        }
    }
}

fn graph_of_cases(context: &Context) -> Arc<Graph> {
    write_cases(context, "");
    Index::new(&context.path(""), &context.path("../cache"), Freshness::Pinned).unwrap().graph().unwrap()
}

#[test]
fn the_graph_resolves_each_and_knows_its_tests() {
    let context = Context::new();
    let graph = graph_of_cases(&context);
    assert_eq!(graph.gaps(), []);
    for case in cases() {
        let calls = graph.edges().filter(|edge| bare(edge.target) == case.fill("price_EXT"));
        let mut calls = Vec::from_iter(calls.map(|edge| (edge.test, bare(edge.caller.unwrap()).to_owned())));
        calls.sort();
        assert_eq!(calls, [(false, case.fill("total_EXT")), (true, case.fill("check_EXT"))]);
        assert_eq!(case.sources().map(|file| is_test_file(&case.path(file))), [false, false, true]);
        // This text is part of sealed plans, so it is not made from the profiles.
        assert!(case.row.language.titles.iter().all(|title| gvg_tools::graph::INSTRUCTIONS.contains(title)));
    }
}

#[test]
fn each_is_counted_asked_about_checked_graded_and_answered_in_both_arms() {
    let context = Context::new();
    write_cases(&context, "../shop/");
    context.write("repos.lock", "format = 1\n");
    let lines: usize = cases().flat_map(|case| case.sources()).map(|[_, text]| text.lines().count()).sum();
    let added = context.gvg(&["repo", "add", "../shop"]).ok();
    assert!(format!("{added:?}").contains(&format!(" {lines} source lines")), "{added:?}");

    let questions = Vec::from_iter(cases().flat_map(|case| case.questions()));
    let asks =
        Vec::from_iter(questions.iter().map(|(question_type, subject, _)| format!("--ask={question_type}={subject}")));
    let generate = ["questions", "generate", "shop", "--types=callers", "--per-type=1"];
    context.gvg(&Vec::from_iter(generate.into_iter().chain(asks.iter().map(String::as_str)))).ok();
    let set: toml_edit::DocumentMut = context.read("questions/shop.toml").parse().unwrap();
    for (question_type, subject, place) in &questions {
        let is_it = |it: &&toml_edit::Table| {
            it["type"].as_str() == Some(question_type) && it["subject"].as_str().map(bare) == Some(subject)
        };
        let key = &set["question"].as_array_of_tables().unwrap().iter().find(is_it).unwrap()["key"];
        assert!(key.as_array().unwrap().len() == 1 && key.to_string().contains(&format!("{place}#")), "{place}: {key}");
    }
    context.gvg(&["questions", "check", "shop"]).ok();

    // The grader knows the file of a wrong caller by its extension alone.
    let [(_, _, place), ..] = cases().next().unwrap().questions();
    let wrong = String::from_iter(cases().map(|case| case.fill("\n- other_EXT in other.EXT")));
    context.write("../answer", format!("- {} {place}{wrong}", cases().next().unwrap().fill("total_EXT")));
    let mut grade = context.command(&["grade", "shop", "shop-callers-1"]);
    let graded = Output::from(grade.stdin(File::open(context.path("../answer")).unwrap()).output().unwrap()).exits(1);
    for case in cases() {
        assert!(graded.stdout.contains(&case.fill("other_EXT at other.EXT\n")), "{}", graded.stdout);
    }

    let plan =
        "format = 1\nquestions = ['shop']\narms = ['grep', 'graph']\n[[model]]\nname = 's'\nagent = 'scripted'\n";
    context.write("plans/all.toml", plan);
    context.gvg(&["run", "all"]).ok();
    let records = context.records("all");
    assert_eq!(records.len(), 2 * questions.len());
    records.iter().for_each(|record| assert_eq!(record["grade"]["correct"], true, "{record}"));
}

#[tokio::test]
async fn each_is_searched_by_type_condensed_and_retrieved() {
    let context = Context::new();
    let graph = graph_of_cases(&context);
    let mut tools = gvg_tools::files::tools(graph.root()).unwrap();
    tools.push(Arc::new(Retriever::lexical(&graph)).tool(1, Arc::new(NoBudget)));
    let call = async |name: &str, arguments: serde_json::Value| {
        let tool = tools.iter().find(|tool| tool.spec().name == name).unwrap();
        tool.call(serde_json::from_value(arguments).unwrap()).await.unwrap()
    };
    for case in cases() {
        let (path, name) = (case.path(case.row.caller), case.fill("total_EXT"));
        assert!(call("grep", json!({ "pattern": name, "type": case.extension })).await.contains(&path));
        let retrieved = call("retrieve", json!({ "query": name })).await;
        assert!(retrieved.lines().next().unwrap().contains(&format!("{name} {path}:")), "{retrieved}");

        let arguments = json!({ "path": path });
        let view = ToolCall { id: String::new(), name: "view".into(), arguments: arguments.to_string() };
        let facts = Gists(graph.clone()).gist(&view, &call("view", arguments).await).facts;
        assert!(facts.iter().any(|fact| fact.contains(&format!("{name} {path}:"))), "{facts:?}");
        assert!(facts[1].ends_with(&format!("imports {}", case.fill(case.row.module))), "{facts:?}");
    }
}

#[test]
fn the_declared_graph_drafts_markup_for_each_that_it_governs() {
    let context = Context::new();
    write_cases(&context, "");
    context.gvg(&["declared", "draft", "--write"]).ok();
    for case in cases() {
        let language = case.row.language;
        for (file, role) in case.sources().into_iter().zip(["RUNTIME", "RUNTIME", "TEST"]) {
            let path = case.path(file);
            let is_governed = language.surface.is_some_and(|it| !it.ungoverned.iter().any(|end| path.ends_with(end)));
            let markup = format!("{}   ROLE: {role}\n", language.line_comment);
            assert_eq!(context.read(&path).contains(&markup), is_governed, "{path}");
        }
    }
}

/// Files that hold code and are no source files, each with the extension of the library that it calls on its third line.
const CONTAINERS: [(&str, &str, &str); 6] = [
    (
        "ts",
        "Till.vue",
        "<script setup lang='ts'>\nimport { price_ts } from './prices'\nfunction pay() { price_ts() }\n</script>",
    ),
    ("ts", "Till.svelte", "<script>\nimport { price_ts } from './prices'\nfunction pay() { price_ts() }\n</script>"),
    ("ts", "Till.astro", "---\nimport { price_ts } from './prices'\nfunction pay() { price_ts() }\n---\n"),
    ("js", "pay", "#!/usr/bin/env node\nimport { price_js } from './prices.js'\nfunction pay() { price_js() }\n"),
    ("py", "pay", "#!/usr/bin/python3\nfrom prices import price_py\ndef pay(): price_py()\n"),
    (
        "py",
        "pay.ipynb",
        "{\"cells\": [{\"cell_type\": \"code\", \"source\": [\n\"from prices import price_py\\n\",\n\"def pay(): price_py()\"]}]}",
    ),
];

/// Only the graph reads these, so no key may rest on them, and none may overlook them.
#[test]
fn a_caller_in_a_component_notebook_or_script_is_found_and_no_key_leaves_it_out() {
    for (extension, file, text) in CONTAINERS {
        let context = Context::new();
        let case = cases().find(|case| case.extension == extension).unwrap();
        for source in [case.row.library, case.row.caller] {
            context.write(&format!("../shop/{}", case.path(source)), case.fill(source[1]));
        }
        context.write("repos.lock", "format = 1\n");
        let (price, place) = (case.fill("price_EXT"), format!("{extension}/{file}:3"));
        let ask = format!("--ask=callers={price}");
        let generate = |name| context.gvg(&["questions", "generate", "shop", "--types=callers", "--name", name, &ask]);
        context.gvg(&["repo", "add", "../shop"]).ok();
        generate("before").ok();

        context.write(&format!("../shop/{extension}/{file}"), text);
        let callers = context.gvg(&["graph", "callers", &price, "--repo", "../shop"]).ok();
        assert!(callers.stdout.contains(&format!("pay {place}\n")), "{callers:?}");
        context.gvg(&["repo", "add", "../shop", "--replace"]).ok();
        generate("after").exits(2).says("cannot tell what one use of a relevant name refers to");
        let checked = context.gvg(&["questions", "check", "before"]).exits(1);
        assert!(format!("{checked:?}").contains(&place), "{checked:?}");
    }
}
