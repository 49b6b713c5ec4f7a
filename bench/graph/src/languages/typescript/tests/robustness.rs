use super::{TypeScript, check};
use crate::languages::fixture::symbols;

#[test]
fn reads_around_a_syntax_error() {
    check(
        r#"
//- a.ts
import { used } from "./b";
function before() { used(); } //> before -> b.ts:used
function broken() { const = ; used(); } //> broken -> b.ts:used
function after() { used(); } //> after -> b.ts:used
//- b.ts
export function used() {}
//- tsconfig.json
{ "compilerOptions": [ not json
"#,
    );
}

#[test]
fn survives_a_type_that_is_its_own_call_signature() {
    check("//- a.ts\ninterface A { \"()\": A }\nfunction f(a: A) { a() }\nf(); //> - -> f\n");
}

#[test]
fn survives_deep_nesting_and_long_chains() {
    let count = 20_000;
    let nested = |open: &str, close: &str| format!("{}x{};", open.repeat(count), close.repeat(count));
    let shapes = [("(", ")"), ("[", "]"), ("{", "}"), ("() => ", ""), ("x || ", ""), ("", ".y"), ("if (x) ", "")];
    let deep = shapes.map(|(open, close)| nested(open, close)).join("\n");
    check(&format!("//- a.ts\nfunction f() {{}}\n{deep}\nf(); //> - -> f\n"));
}

#[test]
fn ends_on_cycles() {
    check(
        r#"
//- a.ts
import { loop } from "./b";
export { loop };
class A extends B { run() {} } //> A &> B
class B extends A {} //> B &> A
type Same = Same | Same;
interface Grow<T> extends Grow<T[]> { next: Grow<Grow<T>> }
const x = y, y = x;
function again<T>(value: T) { return again([value]); } //> again -> again
function f<T extends T>(b: B, same: Same, grow: Grow<A>, t: T) {
    loop(); //> f -> ?loop
    b.f(); //> f -> ?f
    same.run(); //> f -> ?run
    grow.next.next.run(); //> f -> ?run
    x.run(); //> f -> ?run
    t.run(); //> f -> ?run
    again(1).run(); //> f -> again; f -> ?run
}
//- b.ts
export { loop } from "./a";
//- tsconfig.json
{ "extends": "./tsconfig.json" }
"#,
    );
}

#[test]
fn takes_any_prefix_of_a_file() {
    let source = include_str!("../infer/library.d.ts").lines().skip(30).take(8).collect::<String>()
        + "} @A() export default class B extends C<D> { @E() f({ g = 1 }, [, h]) { switch (i) { case j: k?.l`m`; } } }\
           module.exports.n = o ? <P q={r} {...s}>t</P> : app.get('/', async function* u() {});";
    let files: String =
        (0..source.len()).map(|end| format!("//- {end}.jsx\nlet kept;\n{}\n", &source[..end])).collect();
    let kept = symbols::<TypeScript>(&files).into_iter().filter(|symbol| symbol.ends_with("Value kept")).count();
    assert_eq!(kept, source.len());
}
