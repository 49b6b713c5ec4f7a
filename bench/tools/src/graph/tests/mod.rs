//! The tool through its arguments and its text, on real files.

mod completeness;
mod data;
mod overloads;
mod unchecked;

use std::fs;

use gvg_graph::Freshness;
use gvg_session::count_tokens;
use serde_json::Value;
use tempfile::TempDir;

use super::*;

/// The repository of the examples in docs/reference/graph.md.
const SHOP: &str = r#"
//- shop/__init__.py
//- shop/api.py
from fastapi import FastAPI

from shop.orders import save_order

app = FastAPI()

@app.post("/orders")
def checkout(store, order):
    save_order(store, order)
//- shop/jobs.py
from shop.orders import save_order


def replay(store, first, second):
    save_order(store, first)
    print("half way")
    save_order(store, second)


def schedule(queue):
    queue.add(save_order)


def forward(peer, order):
    peer.save_order(order)
//- shop/orders.py
from shop.store import Store


def save_order(store: Store, order):
    validate(order)
    store.put(order)


def validate(order): ...
//- shop/store.py
class Store:
    def put(self, order): ...


class DiskStore(Store):
    def put(self, order):
        print(order)
//- tests/test_orders.py
from shop.orders import save_order

def test_save():
    save_order(None, None)
"#;

struct Repository {
    folder: TempDir,
    tool: Arc<dyn Tool>,
}

impl Repository {
    fn new(fixture: &str) -> Self {
        let folder = TempDir::new().unwrap();
        for (path, text) in fixture.split("//- ").skip(1).map(|file| file.split_once('\n').unwrap()) {
            let path = folder.path().join("repo").join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let index = Index::new(&folder.path().join("repo"), &folder.path().join("cache"), Freshness::Pinned).unwrap();
        Self { tool: tools(index).remove(0), folder }
    }

    fn call(&self, arguments: Value) -> Result<String, ToolError> {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        runtime.block_on(self.tool.call(serde_json::from_value(arguments).unwrap()))
    }

    #[track_caller]
    fn ask(&self, arguments: Value) -> String {
        self.call(arguments).unwrap()
    }

    /// The answer without its headings and notes.
    #[track_caller]
    fn items(&self, arguments: Value) -> Vec<String> {
        self.ask(arguments).lines().filter(|line| !line.ends_with([':', '.'])).map(String::from).collect()
    }

    #[track_caller]
    fn refusal(&self, arguments: Value) -> String {
        match self.call(arguments) {
            Err(ToolError::Refused(message)) => message,
            other => panic!("not refused: {other:?}"),
        }
    }
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

#[test]
fn schema_instructions_and_routing_rule_cost_at_most_400_tokens() {
    let tokens = [&serde_json::to_string(&spec()).unwrap(), INSTRUCTIONS, ROUTING_RULE].map(count_tokens);
    assert!(tokens.iter().sum::<usize>() <= 400, "{tokens:?}");
}

#[test]
fn the_manual_shows_real_answers() {
    let shop = Repository::new(SHOP);
    for arguments in [
        json!({"op": "def", "symbol": "save_order"}),
        json!({"op": "callers", "symbol": "save_order"}),
        json!({"op": "callers", "symbol": "Store"}),
        json!({"op": "callees", "symbol": "save_order"}),
        json!({"op": "chain", "from": "checkout", "symbol": "DiskStore.put"}),
        json!({"op": "impact", "symbol": "validate"}),
        json!({"op": "outline", "symbol": "shop/store.py"}),
        json!({"op": "overview"}),
    ] {
        let answer = format!("```\n{}\n```", shop.ask(arguments));
        assert!(
            include_str!("../../../../../docs/reference/graph.md").contains(&answer),
            "docs/reference/graph.md lacks:\n{answer}"
        );
    }
}

#[test]
fn a_symbol_may_be_written_in_many_ways() {
    let shop = Repository::new(SHOP);
    let absolute =
        format!("{}:DiskStore.put", shop.folder.path().canonicalize().unwrap().join("repo/shop/store.py").display());
    let ways = [
        "DiskStore.put",
        "DiskStore::put",
        "(*DiskStore).put",
        "`DiskStore.put()`",
        "shop.store.DiskStore.put",
        "store.py:DiskStore.put",
        "./shop/store.py::DiskStore::put",
        "shop:DiskStore.put",
        "shop/store.py:6",
        "shop/store.py:7",
        "DiskStore#put",
        "DiskStore<T>::put",
        "DiskStore.prototype.put",
        "<DiskStore as Store>::put",
        "func (d *DiskStore[T]) put(order: Order) error",
        "def DiskStore.put(self, order)",
        &absolute,
    ];
    for symbol in ways {
        assert_eq!(
            shop.items(json!({"op": "def", "symbol": symbol}))[0],
            "DiskStore.put shop/store.py:6 [method; to line 7]"
        );
    }
    assert_holds(&shop.ask(json!({"op": "def", "symbol": "orders.validate"})), "validate shop/orders.py:9");
}

#[test]
fn a_package_goes_by_its_name_and_a_macro_by_its_mark() {
    let repository = Repository::new(
        "//- api/v2/a.go\npackage client\nfunc Dial() {}\n//- other/a.go\npackage other\nfunc Dial() {}\n\
        //- core/Cargo.toml\n[package]\nname = 'my-tools'\n//- core/src/lib.rs\nmacro_rules! log { () => {} }\nfn log() {}\n\
        #[proc_macro_derive(Shape, attributes(side))]\npub fn shape() {}\nmod inner {\nfn log() {}\n}\n",
    );
    for (ways, found) in [
        (&["client.Dial", "apiv2.Dial", "example.com/m/api/v2.Dial"][..], "Dial api/v2/a.go:2 [function]"),
        (
            &["log!", "log!()", "log![a, b]", "$crate::log!", "my_tools::log!", "macro_rules! log"],
            "log core/src/lib.rs:1 [macro]",
        ),
        (&["inner::log", "my_tools::inner::log"], "log core/src/lib.rs:6 [function]"),
        (&["Shape", "#[derive(Shape)]"], "Shape core/src/lib.rs:3 [macro]"),
    ] {
        for symbol in ways {
            let items = repository.items(json!({"op": "def", "symbol": symbol}));
            assert_eq!((items.len(), &*items[0]), (2, found), "{symbol}");
        }
    }
}

#[test]
fn a_long_definition_is_shown_by_its_start() {
    let repository = Repository::new(&format!("//- m.py\ndef long():\n{}", "    pass\n".repeat(138)));
    let first = repository.ask(json!({"op": "def", "symbol": "long"}));
    assert!(first.ends_with("\n6:     pass\nNote: for the other 133 lines of long, add offset=6."), "{first}");
    let rest = repository.ask(json!({"op": "def", "symbol": "long", "offset": 6}));
    assert!(rest.contains("139]\n7:     pass\n") && rest.ends_with("\n139:     pass"), "{rest}");
}

#[test]
fn every_name_that_an_outline_shows_can_be_asked_about() {
    let routes = "import express from 'express';\nexpress().get('/users/:id.json', () => {});\n";
    let table = "export const table = { 'a.b: c()'() {}, 'x/y': () => {} };\nclass Box { #open() {} }\n";
    let repository = Repository::new(&format!("//- (web)/[id]/app.ts\n{routes}{table}"));
    let items = repository.items(json!({"op": "outline", "symbol": "app.ts"}));
    assert_eq!(items.len(), 6, "{items:#?}");
    for item in items {
        let name = item.split(" (web)/").next().unwrap();
        for symbol in [name.into(), format!("(web)/[id]/app.ts:{name}")] {
            assert_eq!(repository.items(json!({"op": "def", "symbol": symbol}))[0], item);
        }
    }
}

#[test]
fn a_miss_says_what_to_write() {
    let shop = Repository::new(&format!("{SHOP}//- App.kt\n"));
    for (op, symbol, advice) in [
        ("def", "saveOrder", "Similar:\nsave_order shop/orders.py:4"),
        ("def", "Cart.validate", "Similar:\nvalidate shop/orders.py:9"),
        ("def", "shop/api.py:validate", "Similar:\nvalidate shop/orders.py:9"),
        ("def", "shop/api.py", "is a file"),
        ("def", "App.kt:main", "unsupported language"),
        ("def", "", "`symbol` is missing"),
        ("outline", "shop/order.py", "Similar:\nshop/orders.py"),
        ("outline", "../cache", "No source file or folder"),
    ] {
        assert_holds(&shop.refusal(json!({"op": op, "symbol": symbol})), advice);
    }
    assert_holds(&shop.refusal(json!({"op": "def", "name": "validate"})), "use `symbol`");
    assert_holds(&shop.refusal(json!({"op": "chain", "from": "checkout", "to": "validate"})), "use `symbol`");
    assert_holds(&shop.ask(json!({"op": "def", "symbol": "validate", "depth": 3})), "`depth` means nothing");
}

#[test]
fn a_few_meanings_are_each_answered_and_many_are_listed() {
    let answer = Repository::new(SHOP).ask(json!({"op": "callers", "symbol": "put"}));
    assert_holds(&answer, "Store.put (defined at shop/store.py:2) has 1 caller, each at its call site:\nsave_order");
    assert_holds(&answer, "DiskStore.put (defined at shop/store.py:6) has 1 caller");

    let modules: String =
        ["a", "b", "c", "d", "e", "test_f"].map(|name| format!("//- {name}.py\ndef run(): ...\n")).concat();
    let many = Repository::new(&format!("{modules}//- use.py\nfrom d import run\nrun()\n"));
    let answer = many.ask(json!({"op": "callers", "symbol": "run"}));
    assert_holds(&answer, "5 candidates, the most used first:\nrun d.py:1 [function]\nrun a.py:1");
    assert_holds(&answer, "1 same-name definition in tests left out");
    assert_eq!(many.items(json!({"op": "callers", "symbol": "d.py:1"})), ["(top-level) use.py:2"]);
}

#[test]
fn tests_come_on_request_or_when_the_question_is_about_one() {
    let shop = Repository::new(SHOP);
    let answer = shop.ask(json!({"op": "callers", "symbol": "save_order", "tests": true}));
    assert_holds(&answer, "test_save tests/test_orders.py:4 [test]");
    assert_holds(&shop.ask(json!({"op": "chain", "from": "test_save", "symbol": "validate"})), "in 2 calls");
}

/// `start` reaches `end` by a reference, and by three resolved calls in two ways.
const ROUTES: &str = "
//- m.py
def start(run):
    run(end)
    left(); right()
def left(): middle()
def right(): middle()
def middle(): end()
def end(): end()
def apart(peer): peer.middle()
def hands_on(run): run(end)
def outer(): hands_on(None)
";

#[test]
fn a_chain_prefers_resolved_calls_and_admits_an_equal() {
    let routes = Repository::new(ROUTES);
    let question = json!({"op": "chain", "from": "start", "symbol": "end"});
    let steps = ["start m.py:3 [calls left]", "left m.py:4 [calls middle]", "middle m.py:6 [calls end]"];
    assert_eq!(routes.items(question.clone()), [&steps[..], &["end m.py:7 [definition]"]].concat());
    assert_holds(&routes.ask(question), "another chain to end is as short");

    let doubtful = routes.items(json!({"op": "chain", "from": "outer", "symbol": "end"}));
    assert_eq!(doubtful[1], "hands_on m.py:9 [reference; calls end]");
    assert_eq!(routes.items(json!({"op": "chain", "from": "end", "symbol": "end"}))[0], "end m.py:7 [calls end]");
}

#[test]
fn a_chain_of_several_guesses_is_not_given() {
    let layers = |others: &str| {
        let text = "class A:\n    def f(self, b: 'B'): ...\nclass A1(A):\n    def f(self, b: 'B'): b.g()\n\
            class B:\n    def g(self): ...\nclass B1(B):\n    def g(self): end()\ndef end(): ...\ndef start(a: A): a.f(None)\n";
        Repository::new(&format!("//- m.py\n{text}{others}"))
            .ask(json!({"op": "chain", "from": "start", "symbol": "end"}))
    };
    let (other_a, other_b) = ("class A2(A):\n    def f(self, b): ...\n", "class B2(B):\n    def g(self): ...\n");
    assert_holds(&layers(other_a), "reaches end in 3 calls");
    let expected = "No sure chain of calls leads from start (defined at m.py:10) to end (defined at m.py:9).\n\
        Note: the surest takes 2 doubtful steps, the first at m.py:10; impact lists callers by level.";
    assert_eq!(layers(&[other_a, other_b].concat()), expected);
}

#[test]
fn impact_counts_direct_callers_apart_and_says_what_it_has_listed_before() {
    let repository = Repository::new("//- m.py\ndef end(): ...\ndef a(): end()\ndef b(): end(); a()\ndef c(): a()\n");
    let answer = repository.ask(json!({"op": "impact", "symbol": "end"}));
    assert_holds(&answer, "has 2 callers, and 1 more up to level 2");
    assert_holds(
        &answer,
        "Level 2, 1 caller of those:\nc m.py:4 [calls a]\nAlso at level 2, but listed at another: b.",
    );
}

#[test]
fn no_chain_says_where_one_may_hide_and_no_start_means_an_entry_point() {
    let routes = Repository::new(&format!("{ROUTES}def stray(peer): peer.end()\n"));
    let answer = routes.ask(json!({"op": "chain", "from": "apart", "symbol": "end"}));
    assert_holds(&answer, "No chain of calls leads from apart");
    assert_holds(&answer, "here:\napart m.py:8 [unresolved call of middle]\nstray m.py:11 [unresolved call of end]");

    let items = Repository::new(SHOP).items(json!({"op": "chain", "symbol": "validate"}));
    assert_eq!(items[0], "checkout shop/api.py:9 [calls save_order; route POST /orders]");
}

#[test]
fn impact_lists_each_once_where_it_is_surest_and_passes_doubt_on() {
    let items = Repository::new(ROUTES).items(json!({"op": "impact", "symbol": "end", "depth": 9}));
    let expected = [
        "middle m.py:6",
        "end m.py:7",
        "hands_on m.py:9 [reference]",
        "left m.py:4 [calls middle]",
        "right m.py:5 [calls middle]",
        "outer m.py:10 [possible; calls hands_on]",
        "start m.py:3 [calls left]",
        "apart m.py:8 [unresolved call of middle]",
    ];
    assert_eq!(items, expected);
}

#[test]
fn the_tests_left_out_by_each_candidate_are_added_up() {
    let tests = "//- test_m.py\nimport a, b\ndef test_a(): a.run()\ndef test_b(): b.run()\n";
    let repository = Repository::new(&format!("//- a.py\ndef run(): ...\n//- b.py\ndef run(): ...\n{tests}"));
    assert_holds(&repository.ask(json!({"op": "callers", "symbol": "run"})), "2 callers in tests left out");
}

#[test]
fn a_chain_passes_into_a_handler_that_nothing_names() {
    let command = "&cobra.Command{\nUse: \"serve\",\nRun: func() { serve() },\n}";
    let body = format!("func main() {{ root().Execute() }}\nfunc root() *cobra.Command {{ return {command} }}");
    let text = format!("//- main.go\npackage main\nimport \"github.com/spf13/cobra\"\n{body}\nfunc serve() {{}}\n");
    let items = Repository::new(&text).items(json!({"op": "chain", "from": "main", "symbol": "serve"}));
    assert_eq!(items[1], "root main.go:6 [reference; calls root.Run]");
}

#[test]
fn calls_pass_through_a_constructor() {
    let text = "//- m.py\ndef check(): ...\nclass Cart:\n    def __init__(self): check()\ndef buy(): Cart()\n";
    let repository = Repository::new(text);
    let expected = ["Cart.__init__ m.py:3", "buy m.py:4 [through Cart; calls Cart.__init__]"];
    assert_eq!(repository.items(json!({"op": "impact", "symbol": "check"})), expected);
    let callees = repository.items(json!({"op": "callees", "symbol": "buy", "depth": 2}));
    assert_eq!(callees.last().unwrap(), "check m.py:1 [called by Cart.__init__ on line 3]");
}

#[test]
fn an_inherited_constructor_runs_when_the_subclass_is_called() {
    let python =
        "def check(): ...\nclass Base:\n    def __init__(self): check()\nclass Cart(Base): ...\ndef buy(): Cart()";
    let typescript = "function check() {}\nclass Base {\nconstructor() { check(); } }\nclass Cart extends Base {}\n\
        function buy() { new Cart(); }";
    for (path, text, name) in [("m.py", python, "__init__"), ("m.ts", typescript, "constructor")] {
        let items = Repository::new(&format!("//- {path}\n{text}\n")).items(json!({"op": "impact", "symbol": "check"}));
        assert_eq!(
            items[..2],
            [format!("Base.{name} {path}:3"), format!("buy {path}:5 [through Cart; calls Base.{name}]")]
        );
    }
}

#[test]
fn many_implementations_are_counted_and_def_lists_them() {
    let classes: String = (0..9).map(|n| format!("class S{n}(Base):\n    def run(self): ...\n")).collect();
    let text = format!("//- m.py\nclass Base:\n    def run(self): ...\ndef go(base: Base): base.run()\n{classes}");
    let repository = Repository::new(&text);
    let expected = ["Base.run m.py:2 [called on line 3; def lists its 9 implementations]"];
    assert_eq!(repository.items(json!({"op": "callees", "symbol": "go"})), expected);
    assert_holds(&repository.ask(json!({"op": "def", "symbol": "Base.run"})), "9 definitions:\nS0.run m.py:5\n");
}

#[test]
fn following_the_offsets_gives_every_item_once() {
    let callers = (0..200).map(|n| format!("def c{n}(peer):\n    hub()\n    peer.hub()\n"));
    let repository = Repository::new(&format!("//- m.py\ndef hub(): ...\n{}", callers.collect::<String>()));
    let (mut items, mut offset) = (Vec::new(), Some(0));
    while let Some(start) = offset {
        let question = json!({"op": "callers", "symbol": "hub", "offset": start});
        items.extend(repository.items(question.clone()));
        let answer = repository.ask(question);
        assert_holds(&answer, "has 200 callers");
        offset = answer.split_once("offset=").map(|(_, rest)| rest.split('.').next().unwrap().parse().unwrap());
    }
    let resolved = (0..200).map(|n| format!("c{n} m.py:{}", 3 * n + 3));
    let unresolved = (0..200).map(|n| format!("c{n} m.py:{} [unresolved call of hub]", 3 * n + 4));
    assert_eq!(items, resolved.chain(unresolved).collect::<Vec<_>>());
    assert_holds(&repository.ask(json!({"op": "callers", "symbol": "hub", "offset": 400})), "past the end");
}

#[cfg(unix)]
#[test]
fn source_never_comes_from_outside_the_repository() {
    let repository = Repository::new("//- pkg/m.py\ndef f(): 'ours'\n//- ../outside/m.py\ndef f(): 'theirs'\n");
    assert_holds(&repository.ask(json!({"op": "def", "symbol": "f"})), "ours");
    let package = repository.folder.path().join("repo/pkg");
    fs::remove_dir_all(&package).unwrap();
    std::os::unix::fs::symlink("../outside", package).unwrap();
    let expected = "f pkg/m.py:1 [function]\nNote: pkg/m.py can no longer be read.";
    assert_eq!(repository.ask(json!({"op": "def", "symbol": "f"})), expected);
}
