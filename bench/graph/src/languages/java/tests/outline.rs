use super::Java;
use crate::languages::fixture::{implicit, symbols};

#[test]
fn routes_tests_and_main_are_known() {
    let found = symbols::<Java>(
        r#"
//- A.java
@RequestMapping("/shop") class A {
    @GetMapping(path = {"/items/{id}"}) void item() {}
    @RequestMapping(method = RequestMethod.POST) void add() {}
    @Test void works() {}
    public static void main(String[] arguments) {}
}
@Path("orders") interface B { @DELETE @Path("{id}") void drop(); int LIMIT = 1; }"#,
    );
    let expected = [
        "A.java:1 Type A",
        r#"A.java:2 Method A.item Route("GET /shop/items/{id}")"#,
        r#"A.java:3 Method A.add Route("POST /shop")"#,
        "A.java:4 Method A.works test",
        "A.java:5 Method A.main Main",
        "A.java:7 Interface B",
        r#"A.java:7 Method B.drop Route("DELETE /orders/{id}")"#,
        "A.java:7 Value B.LIMIT",
    ];
    assert_eq!(found, expected);
}

#[test]
fn what_the_language_or_a_framework_calls_is_implicit() {
    let found = implicit::<Java>(
        "
//- A.java
class Base { Base() {} Base(int a) {} public void run() {} void plain() { new Base(); new Base(1); getUsed(); } int getUsed() {} }
class A extends Base implements Runnable {
    public String toString() {}
    @Bean Object bean() {}
    @Deprecated void old() {}
    public int getSize() {}
    private void readObject(Object in) {}
}
class B extends org.other.Servlet { @Override void serve() {} private void own() {} }
class Injected { Injected(A a) {} }
interface Api { @GET void fetch(); } abstract class Served implements Api { public void fetch() {} }",
    );
    let expected = [
        "Base.Base()",
        "Base.run",
        "A",
        "A.toString",
        "A.bean",
        "A.getSize",
        "A.readObject",
        "B",
        "B.serve",
        "Injected.Injected",
        "Api.fetch",
        "Served.fetch",
    ];
    assert_eq!(found, expected);
}
