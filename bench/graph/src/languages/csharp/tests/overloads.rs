use super::check_file;

#[test]
fn numbers_constants_nullables_and_operators_convert() {
    check_file(
        r#"
class Name { public static implicit operator Name(string s) => null; }
class A {
    void F(byte a) {} void F(long a) {} void F(int? a) {} void F(object a) {} void F(Name a) {}
    void G(int? i, uint u, DateTime? d) {
        F(i);       //> A.G -> A.F(int?)
        F(u);       //> A.G -> A.F(long)
        F(1L);      //> A.G -> A.F(long)
        F("a");     //> A.G -> A.F(Name)
        F(d);       //> A.G -> A.F(object)
        H(200);     //> A.G -> A.H(byte)
        H(300);     //> A.G -> A.H(double)
    }
    void H(byte a) {} void H(double a) {}
}"#,
    );
}

#[test]
fn optional_named_gathered_and_out_arguments_are_matched() {
    check_file(
        r#"
class A {
    void F(int a) {} void F(int a, string b = null, bool c = false) {} void F(params int[] all) {}
    void F(out A a) {} void F<T>(T a) {}
    void G() {
        F(1);               //> A.G -> A.F(int)
        F(1, c: true);      //> A.G -> A.F(int, string, bool)
        F(1, 2);            //> A.G -> A.F(int[])
        F(out var a);       //> A.G -> A.F(out A)
        a.F("a");           //> A.G -> A.F(T)
        F<int>(1);          //> A.G -> A.F(T)
    }
}"#,
    );
}

#[test]
fn a_method_that_fits_hides_those_of_the_base_unless_it_overrides() {
    check_file(
        "
class Base { public void F(int a) {} public virtual void G(object a) {} public void G(int a) {} }
class A : Base {
    public void F(object a) {}
    public override void G(object a) { base.G(a); }     //> A.G -> Base.G(object)
    void H(Base other) {
        F(1);           //> A.H -> A.F
        G(1);           //> A.H -> Base.G(int)
        other.G(this);  //> A.H -> Base.G(object); A.H ~> A.G
    }
}",
    );
}

#[test]
fn a_lambda_chooses_by_what_it_returns() {
    check_file(
        "
class A {
    void Run(Action f) {} Task Run(Func<Task> f) {} T Run<T>(Func<T> f) {} Task<T> Run<T>(Func<Task<T>> f) {}
    void Nothing() {}
    async Task G() {
        Run(() => Nothing());                   //> A.G -> A.Run(Action); A.G -> A.Nothing
        Run(async () => { await G(); });        //> A.G -> A.Run(Func); A.G -> A.G
        Run(() => this).Nothing();              //> A.G -> A.Run(Func); A.G -> A.Nothing
        (await Run(async () => this)).Nothing();    //> A.G -> A.Run(Func); A.G -> A.Nothing
        Run(Nothing);                           //> A.G -> A.Run(Action); A.G &> A.Nothing
    }
}",
    );
}

#[test]
fn an_overload_of_the_library_that_is_not_described_is_not_taken_for_the_projects() {
    check_file(
        r#"
using static System.Linq.Expressions.Expression;
using static Tools;
static class Tools { public static void Call(A target, string name) {} }
class A {
    void G(Plain plain) {
        Call(this, "a");    //> A.G -> Tools.Call
        Call(1, 2);
        Call(this, plain.Value);    //> A.G ~> Tools.Call
    }
}"#,
    );
}

#[test]
fn a_choice_that_hangs_on_an_unknown_type_is_possible() {
    check_file(
        "
static class More { public static void Extra(this string s) {} public static void Own(this Plain p) {} }
class A {
    void F(string a) {} void F(int a) {}
    void G(Plain plain, dynamic any) {
        F(plain.Value);         //> A.G ~> A.F(string); A.G ~> A.F(int)
        plain.Value.Extra();    //> A.G ~> More.Extra
        plain.Own();            //> A.G -> More.Own
        any.G();                //> A.G -> ?G
    }
}",
    );
}

#[test]
fn interpolation_constants_and_priorities_count() {
    check_file(
        r#"
class A {
    void S(FormattableString a) {} void S(object a) {} void B(byte a) {} void B(long a) {}
    [OverloadResolutionPriority(1)] void P(long a) {} void P(int a) {}
    void G() {
        S("a");     //> A.G -> A.S(object)
        S($"a");    //> A.G -> A.S(FormattableString)
        B(1 + 2);   //> A.G -> A.B(byte)
        P(1);       //> A.G -> A.P(long)
    }
}"#,
    );
}

#[test]
fn a_type_argument_keeps_to_its_bounds_and_is_no_span() {
    check_file(
        "
class A {
    void F<T>(T a) {} void F(ReadOnlySpan<int> a) {} void H<T>(T a) where T : struct, ISpanFormattable {} void H(object a) {}
    void G(Span<int> span) {
        F(span);            //> A.G -> A.F(ReadOnlySpan)
        H(DateTime.Now);    //> A.G -> A.H(T)
        H(this);            //> A.G -> A.H(object)
    }
}",
    );
}
