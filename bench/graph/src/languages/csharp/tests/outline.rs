use super::CSharp;
use crate::languages::fixture::{implicit, symbols};

#[test]
fn routes_tests_and_top_level_statements_are_known() {
    let found = symbols::<CSharp>(
        r#"
//- A.cs
app.MapGet("/ping", () => 1);
app.MapPost("orders", Handlers.Add);
[Route("api/[controller]")] class Base {}
class ItemsController : Base {
    [HttpGet("{id}")] public void One() {}
    [HttpDelete, Route("~/all")] public void Clear() {}
    [Fact] public void Works() {}
}
class Handlers { public static void Add() {} }"#,
    );
    let expected = [
        "A.cs:3 Type Base",
        "A.cs:4 Type ItemsController",
        r#"A.cs:5 Method ItemsController.One Route("GET /api/Items/{id}")"#,
        r#"A.cs:6 Method ItemsController.Clear Route("DELETE /all")"#,
        "A.cs:7 Method ItemsController.Works test",
        "A.cs:9 Type Handlers",
        r#"A.cs:9 Method Handlers.Add Route("POST /orders")"#,
        "A.cs:1 Function Main Main",
        r#"A.cs:1 Function GET /ping Route("GET /ping")"#,
    ];
    assert_eq!(found, expected);
}

#[test]
fn what_the_language_or_a_framework_calls_is_implicit() {
    let found = implicit::<CSharp>(
        "
//- A.cs
class A {
    public A(B injected) {}
    public int this[int i] => 0;
    public static A operator +(A a, A b) => a;
    public void Dispose() {}
    public B GetEnumerator() => null;
    public override string ToString() => null;
    [OnDeserialized] void Loaded() {}
    [Obsolete] public void Old() {}
}
class B : IHandler { public void Handle() {} void Own() { Handle(); } }",
    );
    let expected =
        ["A.A", "A.this[]", "A.operator +", "A.Dispose", "A.GetEnumerator", "A.ToString", "A.Loaded", "B", "B.Handle"];
    assert_eq!(found, expected);
}
