use super::check_file;

#[test]
fn widening_comes_before_boxing_and_boxing_before_varargs() {
    check_file(
        r#"
class A {
    void f(long a) {} void f(Integer a) {} void f(Object a) {} void f(int... a) {} void f(char a) {}
    void g(int i, Integer boxed, short s, double d) {
        f(i);           //> A.g -> A.f(long)
        f(boxed);       //> A.g -> A.f(Integer)
        f('c');         //> A.g -> A.f(char)
        f(i > 0 ? 'c' : 0); //> A.g -> A.f(char)
        f('c' + s);     //> A.g -> A.f(long)
        f(d);           //> A.g -> A.f(Object)
        f(i + "");      //> A.g -> A.f(Object)
        f(i, boxed);    //> A.g -> A.f(int...)
        f();            //> A.g -> A.f(int...)
        f(new int[2]);  //> A.g -> A.f(int...)
    }
}"#,
    );
}

#[test]
fn the_most_specific_wins_also_among_inherited_and_generic_ones() {
    check_file(
        "
class Base { void f(List<?> a) {} private void f(ArrayList<?> a, int b) {} }
class A extends Base {
    void f(Collection<?> a) {} <T extends Number> void f(T a) {} <T> void f(T[] a) {}
    void g(Set<A> set, A[] all) {
        f(new ArrayList<A>());  //> A.g -> Base.f(List)
        f(set);                 //> A.g -> A.f(Collection)
        f(1);                   //> A.g -> A.f(T)
        f(all);                 //> A.g -> A.f(T[])
        f(List.of());           //> A.g -> Base.f(List)
    }
}",
    );
}

#[test]
fn an_annotation_is_one_and_a_result_known_by_its_bound_takes_any_fitting_type() {
    check_file(
        "
@interface Mark {}
class A {
    void f(Class<? extends java.lang.annotation.Annotation> a) {} void f(String a) {}
    void h(int a) {} void h(int a, int b) {} <N extends Number> N number() {}
    void g() {
        f(Mark.class);  //> A.g -> A.f(Class)
        h(number());    //> A.g -> A.h(int); A.g -> A.number
    }
}",
    );
}

#[test]
fn a_choice_that_hangs_on_an_unknown_type_is_possible() {
    check_file(
        r#"
class A {
    void f(String a) {} void f(Object a) {} void f(A a, int b) {} void f(A a, String b) {}
    void g(org.other.Box<A> box, org.other.Plain plain) {
        f(box.get());           //> A.g ~> A.f(String); A.g ~> A.f(Object)
        f(plain);               //> A.g -> A.f(Object)
        f(box.get(), 1);        //> A.g -> A.f(A, int)
        box.get().g(box, null); //> A.g -> ?g
        plain.next().g(1, 2);
    }
}"#,
    );
}

#[test]
fn a_lambda_chooses_by_its_parameters_and_by_what_it_returns() {
    check_file(
        "
class A {
    void run(Runnable r) {} <T> T run(Supplier<T> s) {} void run(Consumer<A> c) {}
    void nothing() {} A some() {}
    void g() {
        run(() -> nothing());       //> A.g -> A.run(Runnable); A.g -> A.nothing
        run(() -> some()).g();      //> A.g -> A.run(Supplier); A.g -> A.some; A.g -> A.g
        run(() -> { return 1; });   //> A.g -> A.run(Supplier)
        run(a -> a.nothing());      //> A.g -> A.run(Consumer); A.g -> A.nothing
    }
}",
    );
}

#[test]
fn constructors_are_overloads_and_a_class_stands_for_its_default_one() {
    check_file(
        r#"
class Plain {}
class Base { Base(int a) {} Base(String a) { this(1); } }   //> Base.Base(String) -> Base.Base(int)
class A extends Base {
    A() {
        super("");                      //> A.A -> Base.Base(String)
        new Plain();                    //> A.A -> Plain
        new Base(2) {};                 //> A.A -> Base.Base(int)
        IntFunction<Base> f = Base::new;    //> A.A &> Base.Base(int)
    }
}
enum E { X(1); E(int a) {} E(long a) {} }   //> E.X -> E.E(int)"#,
    );
}
