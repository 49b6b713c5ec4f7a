use super::{check, check_file};

#[test]
fn a_single_import_hides_the_package_and_the_package_a_wildcard() {
    check(
        "
//- a/A.java
package a;
import b.One;
import c.*;
import org.other.Four;
import static b.One.make;
import static c.Three.*;
class A {
    void f() {
        One.run();      //> A.f -> b/One.java:One.run
        Two.run();      //> A.f -> a/Two.java:Two.run
        c.Two.run();    //> A.f -> c/Two.java:Two.run
        Four.run();
        make();         //> A.f -> b/One.java:One.make
        SHARED.own();   //> A.f -> c/Three.java:Three.own
        new Inner();    //> A.f -> c/Three.java:Three.Inner
    }
}
//- a/Two.java
package a; class Two { static void run() {} } class One { static void run() {} } class Four { static void run() {} }
//- b/One.java
package b; public class One { public static void run() {} public static void make() {} }
//- c/Two.java
package c; public class Two { public static void run() {} }
//- c/Three.java
package c; public class Three { public static Three SHARED; public void own() {} public static class Inner {} }",
    );
}

#[test]
fn a_name_is_sought_from_the_innermost_class_outwards() {
    check_file(
        "
class Base { void shared() {} static class Part { void use() {} } }
class A {
    void shared() {} void outer() {}
    class Inner extends Base {
        void f(Part part) {
            shared();           //> Inner.f -> Base.shared
            A.this.shared();    //> Inner.f -> A.shared
            part.use();         //> Inner.f -> Part.use
            class Local { void own() { outer(); } }     //> Local.own -> A.outer
            new Local().own();  //> Inner.f -> Local; Inner.f -> Local.own
        }
    }
}",
    );
}

#[test]
fn a_module_means_its_own_class_and_then_that_of_a_dependency() {
    check(
        "
//- app/pom.xml
<project><artifactId>app</artifactId>
<dependencies><dependency><artifactId>shop-new</artifactId></dependency></dependencies></project>
//- app/src/main/java/A.java
class A { void f() { Tool.run(); } }    //> A.f -> new/src/main/java/Tool.java:Tool.run
//- app/src/test/java/Tool.java
class Tool { static void run() {} }
//- app/src/test/java/B.java
class B { void f() { Tool.run(); } }    //> B.f -> app/src/test/java/Tool.java:Tool.run
//- new/pom.xml
<project><artifactId>shop-new</artifactId></project>
//- new/src/main/java/Tool.java
class Tool { static void run() {} }
//- newer/build.gradle
dependencies { implementation project(':old') }
//- newer/src/main/java/C.java
class C { void f() { Tool.run(); } }    //> C.f -> old/src/main/java/Tool.java:Tool.run
//- old/src/main/java/Tool.java
class Tool { static void run() {} }",
    );
}
