//! Keys from a SCIP index.

use protobuf::Message;
use scip::types::{Document, Index, Occurrence};

use super::shop;
use crate::context::Context;

/// Writes an index of `source`, in which each `(line, name)` leads to a symbol, or with `=` defines it.
fn index(context: &Context, path: &str, source: &str, names: &[(usize, &str, &str)]) {
    let occurrence = |&(line, name, symbol): &(usize, &str, &str)| {
        let start = source.lines().nth(line - 1).unwrap().rfind(name).unwrap();
        Occurrence {
            range: [line - 1, start, start + name.len()].map(|it| it as i32).into(),
            symbol: format!("test . shop 1 shop/{}().", symbol.trim_start_matches('=')),
            symbol_roles: symbol.starts_with('=').into(),
            ..Occurrence::default()
        }
    };
    let occurrences = names.iter().map(occurrence).collect();
    let documents = vec![Document { relative_path: path.into(), occurrences, ..Document::default() }];
    context.write("index.scip", Index { documents, ..Index::default() }.write_to_bytes().unwrap());
}

const SCIP: [&str; 2] = ["--scip", "index.scip"];

#[test]
fn a_compiler_settles_calls_that_the_graph_cannot() {
    let source = "\
class Till:
    def ring(self): pass
class Bell:
    def ring(self): pass
def sell(it): it.ring()
def greet(it): it.ring()
def refund(it): it.ring()
";
    let context = shop(&[("a.py", source)]);
    context.ask("callers=Till.ring", &[]).exits(2).says("--scip may resolve it");
    let names = [
        (2, "ring", "=Till#ring"),
        (4, "ring", "=Bell#ring"),
        (5, "ring", "Till#ring"),
        (6, "ring", "Bell#ring"),
        (7, "ring", "Till#ring"),
    ];
    index(&context, "a.py", source, &names);
    assert!(!context.ask("callers=Till.ring", &SCIP).ok().stderr.contains("which favours it"));
    assert_eq!(context.first("key"), ["sell a.py:5", "refund a.py:7"]);
    assert_eq!(context.first("checked"), ["compiler-index"]);

    // An index that passes over a call is not taken for the whole truth.
    index(&context, "a.py", source, &names[..4]);
    context.ask("callers=Till.ring", &SCIP).exits(2).says("cannot tell what one use of a relevant name refers to");
}

#[test]
fn an_interface_is_asked_about_as_one_and_followed_to_its_only_implementation() {
    let source = "\
package shop
type Drawer interface { Open() }
type Cash struct{}
func (Cash) Open() { unlock() }
func unlock() {}
func sell(it Drawer) { it.Open() }
func count(it Drawer) { it.Open() }
";
    let context = shop(&[("a.go", source)]);
    let names = [
        (2, "Open", "=Drawer#Open"),
        (4, "Open", "=Cash#Open"),
        (4, "unlock", "unlock"),
        (5, "unlock", "=unlock"),
        (6, "Open", "Drawer#Open"),
        (7, "Open", "Drawer#Open"),
    ];
    index(&context, "a.go", source, &names);
    context.ask("callers=Drawer.Open", &SCIP).ok();
    assert_eq!(context.first("key"), ["sell a.go:6", "count a.go:7"]);
    context.ask("callers=Cash.Open", &SCIP).exits(2).says("more than one defensible answer");
    context.ask("chain=sell", &SCIP).ok();
    assert_eq!(context.first("key"), ["sell a.go:6", "Cash.Open a.go:4", "unlock a.go:5"]);
}
