use super::{check, check_file};
use crate::source::MAX_DEPTH;

#[test]
fn a_syntax_error_costs_only_its_own_place() {
    check_file(
        "
func before() { after() }   //> before -> after
func broken() {
    x := := 1
    before()                //> broken -> before
}
func after() { broken() }   //> after -> broken",
    );
}

#[test]
fn an_open_brace_or_bracket_ends_with_its_declaration() {
    check_file(
        "
func brace(t T) {
    if true {
    t.M()           //> brace -> T.M
}

const template = `
func bracket() { brace() }`

func bracket() {
    t := T{
}

type T struct{}
func (T) M() { brace(); bracket() } //> T.M -> brace; T.M -> bracket",
    );
}

#[test]
fn syntax_newer_than_the_grammar_loses_no_call() {
    check_file(
        "
type T struct{ n *int }
func (T) M() int
func (T) new(T) T
func renew() T
func (t T) Map[U any](f func(T) U) U {
    return f(t.new(t))  //> T.Map -> T.new
}
func f(t T) {
    p := new(renew())   //> f -> renew
    p.M()               //> f -> T.M
    t = T{n: new(t.M() + 1)}    //> f -> T.M
    new(T).Map(nil)     //> f -> T.Map
}",
    );
}

#[test]
fn files_and_manifests_may_be_empty_or_nonsense() {
    check(
        "//- a.go\n//- b.go\n)(\n//- c.go\n//go:build (((&& !\npackage\n\
         //- go.mod\nmodule\nreplace (\n=>\na =>\n//- go.work\nuse ../..\nuse (",
    );
}

#[test]
fn deep_nesting_overflows_nothing() {
    let nested = |open: &str, close: &str| format!("{}{}", open.repeat(MAX_DEPTH * 3), close.repeat(MAX_DEPTH * 3));
    check_file(&format!(
        "\nfunc f() {{ {} }}\nvar x = T{}\nvar y {}int\nfunc g() {{ f() }} //> g -> f",
        nested("{", "}"),
        nested("{", "}"),
        nested("[]", "*"),
    ));
}

#[test]
fn a_long_chain_of_calls_keeps_its_type() {
    let steps: String = (0..3000).map(|at| format!("t{} := t{at}.Next() //> f -> T.Next\n", at + 1)).collect();
    check_file(&format!("\ntype T struct{{}}\nfunc (T) Next() T\nfunc f(t0 T) {{\n{steps}}}"));
}

#[test]
fn cycles_end() {
    check_file(
        "
type A = B
type B = A
type C D
type D C
type I interface { I; J; Known() }
type J interface { I; I }
type Grow[T any] struct{ *Grow[[]T] }
type Wide[T any] = Pair[Wide[[]T], Wide[*T]]
type Pair[T, U any] struct{}
var x, y = y.next, x.next
func (Pair[T, U]) Known(Wide[int]) {}
func loop[T U, U T](t T) T
func f(a A, c C, i I, g Grow[int], w Wide[int]) {
    a.One()
    c.Two()
    i.Three()
    g.Four()            //> f -> ?Four
    x.Five()
    loop(w).Six()       //> f -> loop
    i.Known()           //> f -> I.Known
}",
    );
}
