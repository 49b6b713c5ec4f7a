//! The file tools with the graph behind them.

use std::fs;

use gvg_graph::Freshness;
use gvg_session::{Condenser, ToolCall, count_tokens};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::condense::Gists;

const FILES: [(&str, &str); 5] = [
    (
        "till.py",
        "from tax import add as with_tax\n\nclass Card:\n    def pay(self):\n        pass\n\n\
         class Cash:\n    def pay(self):\n        pass\n\n\
         def settle(card: Card, other):\n    def retry():\n        card.pay()\n    other.pay()\n    \
         print(with_tax(1))  # pay\n\nsettle(Card(), None)\n",
    ),
    ("tax.py", "def add(cents):\n    return cents\n"),
    (
        "horn.go",
        "package horn\n\ntype Horn interface {\n\tSound()\n}\n\ntype Bell struct{}\n\nfunc (Bell) Sound() {}\n\n\
         func Warn(horn Horn) {\n\thorn.Sound()\n}\n",
    ),
    ("lib.rs", "fn wind() {}\n\n#[cfg(test)]\nmod tests {\n    fn helper() {\n        super::wind();\n    }\n}\n"),
    ("notes.md", "card.pay()\n"),
];

struct Repository(TempDir, Vec<Arc<dyn Tool>>);

impl Repository {
    fn new() -> Self {
        let mut repository = Self(TempDir::new().unwrap(), Vec::new());
        fs::create_dir(repository.0.path().join("repo")).unwrap();
        FILES.into_iter().for_each(|(path, text)| repository.write(path, text));
        repository.1 = tools_with_graph(&repository.0.path().join("repo"), repository.index()).unwrap();
        repository
    }

    fn index(&self) -> Index {
        Index::new(&self.0.path().join("repo"), &self.0.path().join("cache"), Freshness::Live).unwrap()
    }

    fn write(&self, path: &str, text: &str) {
        fs::write(self.0.path().join("repo").join(path), text).unwrap();
    }

    async fn call(&self, name: &str, arguments: Value) -> String {
        let tool = self.1.iter().find(|tool| tool.spec().name == name).unwrap();
        let result = tool.call(serde_json::from_value(arguments).unwrap()).await;
        result.unwrap_or_else(|error| format!("{error:?}"))
    }

    async fn grep(&self, pattern: &str) -> String {
        self.call("grep", json!({"pattern": pattern})).await
    }
}

#[tokio::test]
async fn a_match_names_its_function_and_its_meaning_where_that_is_sure() {
    let repository = Repository::new();
    let expected = "notes.md\n1:card.pay()\n\ntill.py\n\
        4:    def pay(self):  «in Card»\n\
        8:    def pay(self):  «in Cash»\n\
        13:        card.pay()  «in retry from line 12; in settle from line 11; means Card.pay»\n\
        14:    other.pay()  «in settle from line 11»\n\
        15:    print(with_tax(1))  # pay  «in settle from line 11»";
    assert_eq!(repository.grep("pay").await, expected);
    assert!(repository.grep(r"with_tax\(").await.ends_with("«in settle from line 11; means add tax.py:1»"));
    assert_eq!(repository.grep("^settle").await, "till.py\n17:settle(Card(), None)");
    assert!(repository.grep(r"wind\(\);").await.ends_with("«test; in helper from line 5»"));
    let expected = "horn.go\n4:\tSound()  «in Horn»\n9:func (Bell) Sound() {}\n\
        12:\thorn.Sound()  «in Warn from line 11; means Horn.Sound or an override»";
    assert_eq!(repository.grep("Sound").await, expected);
}

#[tokio::test]
async fn a_match_after_the_end_of_a_function_is_not_in_it() {
    let repository = Repository::new();
    repository.write("a.js", "function outer() {\n  function inner() {\n    early(); } late();\n}\n");
    assert!(repository.grep("early").await.ends_with("«in inner from line 2; in outer from line 1»"));
    assert!(repository.grep("late").await.ends_with("late();"));
}

#[tokio::test]
async fn a_symbol_comes_unchanged_and_with_its_callees() {
    let repository = Repository::new();
    let view = async |arguments| repository.call("view", arguments).await;
    let expected = "settle till.py:11\n11:def settle(card: Card, other):\n12:    def retry():\n13:        card.pay()\n\
        14:    other.pay()\n15:    print(with_tax(1))  # pay\n\
        «calls Card.pay till.py:4»\n«calls add tax.py:1»\n«unresolved: pay»";
    assert_eq!(view(json!({"symbol": "settle"})).await, expected);
    let part = view(json!({"symbol": "settle", "start_line": 15})).await;
    assert_eq!(part, "settle till.py:11\n15:    print(with_tax(1))  # pay\n«calls add tax.py:1»");
    assert_eq!(view(json!({"symbol": "pay"})).await.matches("«calls nothing").count(), 2);
    assert_eq!(view(json!({"path": "tax.py"})).await, "1:def add(cents):\n2:    return cents");

    for (arguments, refusal) in [
        (json!({}), "Give a `path` or a `symbol`"),
        (json!({"symbol": "setle"}), "settle till.py:11"),
        (json!({"symbol": "settle", "path": "tax.py"}), "is indexed in `tax.py`"),
        (json!({"symbol": "settle", "path": ".."}), "outside the repository"),
    ] {
        let result = view(arguments).await;
        assert!(result.starts_with("Refused") && result.contains(refusal), "{result}");
    }
    (0..4).for_each(|number| repository.write(&format!("m{number}.py"), "def run():\n    pass\n"));
    assert!(
        view(json!({"symbol": "run"}))
            .await
            .ends_with("path:line:\nrun m0.py:1\nrun m1.py:1\nrun m2.py:1\nrun m3.py:1")
    );
}

#[tokio::test]
async fn labels_follow_edits_and_stop_where_a_file_does_not_parse() {
    let repository = Repository::new();
    assert!(repository.grep("return cents").await.ends_with("«in add from line 1»"));
    repository.write("tax.py", "\r\ndef sub(cents):\r\n    return cents\r\n");
    assert!(repository.grep("return cents").await.ends_with("cents  «in sub from line 2»"));
    repository.write("tax.py", "def add(cents):\n    return cents\n\ndef half(cents:\n    return (cents /\n");
    assert!(!crate::has_label(&repository.grep("return").await));
    assert!(repository.call("view", json!({"symbol": "add"})).await.ends_with("may end elsewhere.]"));
}

#[test]
fn a_result_has_no_labels_if_a_file_changed_while_it_was_made() {
    let repository = Repository::new();
    let answer = with_graph(&repository.index(), |graph| {
        repository.write("tax.py", "def changed(): pass\n");
        Ok(format!("graph: {}", graph.is_some()))
    });
    assert_eq!(answer.unwrap(), "graph: false");
}

#[tokio::test]
async fn gists_keep_what_the_graph_said() {
    let repository = Repository::new();
    repository.write("long.py", &format!("def far():\n    needle({})\n", "1, ".repeat(90)));
    let facts = async |name: &str, arguments: Value| {
        let call = ToolCall { id: String::new(), name: name.into(), arguments: arguments.to_string() };
        Gists(repository.index().graph().unwrap()).gist(&call, &repository.call(name, arguments).await).facts
    };
    assert!(facts("grep", json!({"pattern": "needle"})).await[0].ends_with("…  «in far from line 1»"));
    let expected = ["settle till.py:11", "«calls Card.pay till.py:4»", "«calls add tax.py:1»", "«unresolved: pay»"];
    assert_eq!(facts("view", json!({"symbol": "settle"})).await, expected);
}

#[test]
fn the_descriptions_cost_at_most_40_tokens_more() {
    let repository = Repository::new();
    let tokens = |tools: &[Arc<dyn Tool>]| {
        count_tokens(&serde_json::to_string(&Vec::from_iter(tools.iter().map(|tool| tool.spec()))).unwrap())
    };
    let more = tokens(&repository.1) - tokens(&tools(repository.0.path()).unwrap());
    assert!(more <= 40, "{more}");
}
