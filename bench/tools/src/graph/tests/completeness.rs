//! An answer that lacks a caller must not call itself complete.

use super::*;

const STORES: &str = "
//- a.py
class Store:
    def put(self): ...
class Disk(Store):
    def put(self): flush(self)
def flush(store): store.close()
def handle(store: Store, disk: Disk):
    disk.put()
    store.put()
def serve(store: Store): store.put()
def top(peer): peer.serve()
def close(): ...
";

#[test]
fn unresolved_calls_are_noted_beyond_a_doubtful_step() {
    let stores = Repository::new(STORES);
    assert_holds(
        &stores.ask(json!({"op": "impact", "symbol": "flush", "depth": 3})),
        "top a.py:10 [unresolved call of serve]",
    );
    assert_holds(
        &stores.ask(json!({"op": "callees", "symbol": "serve", "depth": 3})),
        "flush a.py:5 [unresolved call of close]",
    );
}

#[test]
fn a_sure_caller_keeps_its_possible_lines() {
    assert_eq!(
        Repository::new(STORES).items(json!({"op": "callers", "symbol": "Disk.put"})),
        ["handle a.py:7", "handle a.py:8 [possible; through Store.put]", "serve a.py:9 [possible; through Store.put]"]
    );
}

#[test]
fn a_partly_resolved_call_is_unresolved_only_for_its_other_namesakes() {
    let repository = Repository::new(
        "
//- a.py
class Mem:
    def put(self): ...
class Disk:
    def put(self): ...
def save(store): (store or Mem()).put()
def start(store): print(store.put)
",
    );
    let handed_on = "start a.py:6 [unresolved reference to put]";
    assert_eq!(repository.items(json!({"op": "callers", "symbol": "Mem.put"})), ["save a.py:5", handed_on]);
    let unresolved = ["save a.py:5 [unresolved call of put]", handed_on];
    assert_eq!(repository.items(json!({"op": "callers", "symbol": "Disk.put"})), unresolved);
}

#[test]
fn a_setter_has_its_own_callers() {
    let repository = Repository::new(
        "
//- a.py
class User:
    @property
    def age(self): ...
    @age.setter
    def age(self, value): ...
def write(user: User): user.age = 3
def read(user: User): return user.age
def grow(user: User): user.age += 1
",
    );
    let callers = |symbol| repository.items(json!({"op": "callers", "symbol": symbol}));
    assert_eq!(callers("a.py:3"), ["read a.py:7 [reference]", "grow a.py:8 [reference]"]);
    assert_eq!(callers("a.py:5"), ["write a.py:6 [reference]", "grow a.py:8 [reference]"]);
}

#[test]
fn what_may_be_called_implicitly_is_named() {
    let repository = Repository::new("//- a.py\nclass Lock:\n    def __enter__(self): check()\ndef check(): ...\n");
    for (op, symbol) in [("callers", "__enter__"), ("impact", "check"), ("chain", "check")] {
        let answer = repository.ask(json!({"op": op, "symbol": symbol}));
        assert_holds(&answer, "Note: may be incomplete; Lock.__enter__ may also be called implicitly");
        assert!(!answer.contains("Note: complete"), "{answer}");
    }
    assert_holds(&repository.ask(json!({"op": "callers", "symbol": "check"})), "Note: complete;");
}
