//! What the graph cannot resolve, it must admit.

use super::{Go, check_file, fixture};

#[test]
fn a_foreign_type_that_is_embedded_less_deeply_may_have_the_method() {
    check_file(
        r#"
import "net/http"
type In struct{}
func (In) Do() {}
func (In) do() {}
type Mid struct{ In }
type Deep struct{ http.Client; Mid }
type Level struct{ http.Client; In }
func f(deep Deep, level Level) {
    deep.Do() //> f ~> In.Do; f -> ?Do
    deep.do() //> f -> In.do
    level.Do() //> f -> In.Do
}
"#,
    );
}

#[test]
fn a_method_of_an_unknown_receiver_may_be_handed_on() {
    check_file(
        r#"
import "example.com/pool"
type W struct{}
func (W) Work() {}
func start() { pool.Go(pool.Get().Work, pool.Get().Size) } //> start &> ?Work
"#,
    );
}

#[test]
fn methods_that_a_library_may_call_are_implicit() {
    let fixture = "
//- a.go
package a
type L []int
func (L) Less(i, j int) bool { return true }
func (L) Reconcile() {}
func (L) Sum() {}
func (L) unused() {}
func f(l L) { l.Less(0, 1); l.Sum() }
";
    assert_eq!(fixture::implicit::<Go>(fixture), ["L.Less", "L.Reconcile"]);
}
