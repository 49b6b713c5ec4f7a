//! Java and C#: overloads, constructors, hierarchies, and members that are no methods.

use super::shop;

const JAVA: &str = "src/main/java/Shop.java";
const SHOP: &str = "interface Priced { int price(); }
class Book implements Priced { public int price() { return 1; } }
class Stamp { int price() { return 2; } }
class Shop {
    static final long MAX_WAIT = 5_000L;
    private int total;
    Shop() { log(\"open\"); }
    void log(String text) { log(text, 0); }
    void log(String text, int level) { }
    void show(int value) { log(\"int\"); }
    void show(long value) { log(\"long\"); }
    int total() { return total; }
    void sell(Priced item, Stamp stamp) { show(1); show(2L); item.price();
        stamp.price(); new Book(); total(); }
    void handed() { }
    void hand() { handed(); Runnable later = this::handed; }
    void hidden() { }
    Runnable task = new Runnable() { public void run() { hidden(); } };
}
";

fn at(path: &str, facts: &[&str]) -> Vec<String> {
    facts.iter().map(|fact| fact.replace('@', path)).collect()
}

#[test]
fn overloads_and_constructors_are_listed_and_an_overload_is_asked_about_if_its_calls_show_it() {
    let context = shop(&[(JAVA, SHOP)]);
    let cases: [(&str, &[&str]); 7] = [
        ("callers=Shop.log(String)", &["Shop.Shop @:7", "Shop.show @:10", "Shop.show @:11"]),
        ("callers=Priced.price", &["Shop.sell @:13"]),
        ("callers=Stamp.price", &["Shop.sell @:14"]),
        ("callers=total", &["Shop.sell @:14"]),
        ("callees=sell", &["Shop.show @:10", "Priced.price @:1", "Stamp.price @:3", "Shop.total @:12", "Book @:2"]),
        ("definition=Shop.show", &["@:10", "@:11"]),
        ("config=MAX_WAIT", &["5000 @:5"]),
    ];
    for (request, key) in cases {
        context.ask(request, &[]).ok();
        assert_eq!(context.first("key"), at(JAVA, key), "{request}");
        context.gvg(&["questions", "check", "shop"]).ok();
    }
    context.ask("callers=log(String,int)", &[]).ok();
    assert!(context.first("prompt")[0].contains("`Shop.log(String, int)`"));
    context.ask("callers=log", &[]).exits(2).says("Shop.log(String), src/main/java/Shop.java:Shop.log(String, int)");
}

#[test]
fn what_readers_would_answer_differently_is_not_asked() {
    let context = shop(&[(JAVA, SHOP)]);
    // Only the types of its arguments tell it, it may run through an interface, and an anonymous class calls it.
    for subject in ["Shop.show(int)", "Book.price", "hidden"] {
        context.ask(&format!("callers={subject}"), &[]).exits(2);
    }
    context.ask("callers=handed", &[]).exits(2).says("cannot tell what one use of a relevant name refers to");
}

#[test]
fn no_key_of_csharp_overlooks_a_property_or_the_other_side_of_a_condition() {
    let source = "class Shop {
    const int MaxItems = 40;
    int minItems = 30;
    static bool Ready() => true;
    bool IsOpen => Ready();
    bool Ask() => Ready();
    static void Log() { }
    void Sell() {
#if DEBUG
        Log();
#else
        Log();
#endif
    }
    static bool Cheap() => true;
    bool Plain() => Cheap();
    bool Offer() =>
#if DEBUG
        true;
#else
        Cheap();
#endif
    public void Find(int id) { }
    void Browse(Shop other) => other.Find(\"id\");
}
static class Extensions { public static void Find(this Shop shop, string id) { } }
";
    let context = shop(&[("Shop.cs", source)]);
    context.ask("callers=Ready", &[]).exits(2).says("more than one defensible answer");
    context.ask("callers=Log", &[]).ok();
    assert_eq!(context.first("key"), at("Shop.cs", &["Shop.Sell @:10", "Shop.Sell @:12"]));
    context.ask("callers=Cheap", &[]).exits(2).says("cannot tell what one use of a relevant name refers to");
    context.ask("callers=Extensions.Find", &[]).exits(2).says("more than one defensible answer");
    context.ask("config=MaxItems", &[]).ok();
    context.ask("config=minItems", &[]).exits(2);
}
