use super::{check, check_file};
use crate::source::MAX_DEPTH;

#[test]
fn a_syntax_error_costs_only_its_own_place() {
    check_file(
        "
class A {
    void before() { after(); }  //> A.before -> A.after
    void broken() { int x = = 1;
        before(); }             //> A.broken -> A.before
    void after() { broken(); }  //> A.after -> A.broken
}",
    );
}

#[test]
fn syntax_newer_than_the_grammar_loses_no_call() {
    check_file(
        "
import module java.base;
class A { void f(String @Nullable ... all) { f(null, null); } void f(int a, int b) {} }  //> A.f(String...) -> A.f(String...)",
    );
}

#[test]
fn files_and_manifests_may_be_empty_or_nonsense() {
    check(
        "//- a.java\n//- b.java\n)(\n//- c.java\npackage ; import static ; class\n//- pom.xml\n</a><b\n//- a.gradle\nproject(",
    );
}

#[test]
fn cycles_and_types_that_grow_come_to_an_end() {
    check_file(
        "
class B extends C.D implements E<B> {} class C extends B {} interface E<T> extends E<E<T>> {}
class Grow<T> implements Comparable<Comparable<? super Grow<Grow<T>>>> { Grow<Grow<T>> next; }
class A {
    <T extends U, U extends T> void f(T t, B b, Grow<A> g) {
        t.toString(); b.toString();
        Object o = g.next.next.next.next.next.next.next.next.next.next.next.next.next.next;
        f(t, b, g);     //> A.f -> A.f
    }
}",
    );
}

#[test]
fn deep_nesting_overflows_nothing() {
    let nested = |open: &str, close: &str| format!("{}x{}", open.repeat(MAX_DEPTH * 2), close.repeat(MAX_DEPTH * 2));
    check_file(&format!(
        "\nclass A {{ {} y = {}; Object z = {}; void f() {{ f(); }} }} //> A.f -> A.f",
        nested("List<", ">"),
        nested("(", ")"),
        nested("", " + 1"),
    ));
}

#[test]
fn nested_lambdas_for_overloads_take_bounded_work() {
    let nested = format!("{}x{}", "Stream.of(x).map(x -> Comparator.comparing(y -> ".repeat(30), "))".repeat(30));
    let outline = crate::languages::fixture::symbols::<super::Java>(&format!(
        "//- A.java\nimport java.util.*; import java.util.stream.*; class A {{ Object x = {nested}; }}"
    ));
    assert_eq!(outline, ["A.java:1 Type A", "A.java:1 Value A.x"]);
}
