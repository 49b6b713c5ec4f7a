use super::{CSharp, check, check_file};
use crate::languages::fixture::symbols;
use crate::source::MAX_DEPTH;

#[test]
fn a_syntax_error_costs_only_its_own_place() {
    check_file(
        "
class A {
    void Before() { After(); }  //> A.Before -> A.After
    void Broken() { int x = = 1;
        Before(); }             //> A.Broken -> A.Before
    void After() { Broken(); }  //> A.After -> A.Broken
}",
    );
}

#[test]
fn files_and_manifests_may_be_empty_or_nonsense() {
    check(
        r#"//- a.cs
//- b.cs
#endif
#else
#if (((&& !
//- a.csproj
<Project><Import Project="a.csproj"/><PropertyGroup><A>$(A)$(A)x</A></PropertyGroup><ItemGroup><ProjectReference Include="a.csproj"/></ItemGroup></Project>
//- b/b.csproj
</a><b"#,
    );
}

#[test]
fn cycles_come_to_an_end() {
    check_file(
        "
using X = X.Y;
class B : C.D, E<B> {} class C : B {} interface E<in T> : E<E<E<T>>> {}
class A {
    void F<T, U>(T t, E<B> e, X x) where T : U where U : T {
        G(out var own, own);    //> A.F -> A.G
        F(t, new B(), x);       //> A.F -> A.F; A.F -> B
    }
    void G(out int a, int b) {}
}",
    );
}

#[test]
fn deep_nesting_overflows_nothing() {
    let nested = |open: &str, close: &str| format!("{}x{}", open.repeat(MAX_DEPTH * 2), close.repeat(MAX_DEPTH * 2));
    check_file(&format!(
        "\nclass A {{ object y = {}; object z = {}; void F() {{ F(); }} }} //> A.F -> A.F",
        nested("!", ""),
        nested("", ".y"),
    ));
}

#[test]
fn nested_lambdas_for_overloads_take_bounded_work() {
    let nested = format!("{}x{}", "F(x => ".repeat(40), ")".repeat(40));
    let overloads = "static T F<T>(Func<int, T> f) {} static T F<T>(Func<string, T> f) {}";
    assert_eq!(symbols::<CSharp>(&format!("//- A.cs\nclass A {{ {overloads} object y = {nested}; }}")).len(), 4);
}
