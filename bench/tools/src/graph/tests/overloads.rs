//! Java and C#: asking for one overload, and what their answers call complete.

use super::*;

const TILL: &str = "
//- Till.java
class Base {
    void pay(Card card) {}
}
class Card {}
interface Drawer { void open(); }
class Till extends Base {
    Till() {}
    Till(int cash) {}
    void pay(int cents) {}
    void pay(String coupon, java.util.List<Card> cards) {}
    void use() {
        pay(1);
        pay(null, null);
        pay(new Card());
        new Till(1);
        Drawer drawer = new Drawer() {
            public void open() {}
        };
    }
}
";

fn callers(repository: &Repository, symbol: &str) -> String {
    repository.ask(json!({"op": "callers", "symbol": symbol}))
}

#[test]
fn the_types_of_parameters_pick_one_overload() {
    let till = Repository::new(TILL);
    for (written, shown, line) in [
        ("Till.pay(int)", "Till.pay(int)", 12),
        ("pay(String coupon, List<Card> cards)", "Till.pay(String, List)", 13),
        ("Till.java:Till.pay(java.lang.String, List)", "Till.pay(String, List)", 13),
        ("Till.pay(Card)", "Base.pay", 14),
        ("new Till(int)", "Till.Till(int)", 15),
    ] {
        let answer = callers(&till, written);
        assert!(
            answer.starts_with(&format!("{shown} (defined at")) && answer.matches("defined at").count() == 1,
            "{answer}"
        );
        assert_holds(&answer, &format!("has 1 caller, each at its call site:\nTill.use Till.java:{line}\n"));
    }
    let all = callers(&till, "Till.pay");
    ["Till.pay(int) (defined at", "Till.pay(String, List) (defined at"].iter().for_each(|it| assert_holds(&all, it));
}

#[test]
fn a_class_is_called_through_its_constructors_and_implemented_anonymously() {
    let till = Repository::new(TILL);
    assert_holds(&callers(&till, "Till"), "Till.use Till.java:15 [through Till.Till(int)]");
    assert_holds(
        &till.ask(json!({"op": "def", "symbol": "Drawer"})),
        "Implemented by 1 type:\nuse.new Drawer Till.java:16",
    );
}

#[test]
fn what_csharp_uses_without_its_name_is_not_called_unused() {
    let shop = Repository::new(
        "
//- Shop.cs
interface IPriced { int Price { get; } }
class Item : IPriced { public int Price => 1; public void Dispose() {} void Dead() {} }
static class More { public static int Twice(this IPriced it) => it.Price * 2; }
class Till { int Total(IPriced it) => it.Twice(); }
",
    );
    assert_holds(&callers(&shop, "Item.Price"), "More.Twice Shop.cs:3 [through IPriced.Price]");
    assert_holds(&callers(&shop, "More"), "Till.Total Shop.cs:4");
    assert_holds(&callers(&shop, "Dead"), "Note: complete");
    for found_by_others in ["Item", "Dispose"] {
        let answer = callers(&shop, found_by_others);
        assert!(!answer.contains("Note: complete"), "{answer}");
    }
}
