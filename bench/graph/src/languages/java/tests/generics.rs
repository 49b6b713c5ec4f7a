use super::check_file;

#[test]
fn type_arguments_go_through_bases_bounds_wildcards_and_inner_classes() {
    check_file(
        "
class Item { void use() {} }
class Box<T extends Item> { T get() {} class Lid { T under() {} } Lid lid() {} }
class Fine extends Item { void polish() {} }
class FineBox extends Box<Fine> {}
class A {
    <T> T make(Class<T> type) {}
    <T extends Item & Comparable<T>> void f(FineBox fine, Box<?> any, Box raw, T both, Map<String, List<? extends Fine>> m) {
        fine.get().polish();            //> A.f -> Box.get; A.f -> Fine.polish
        fine.lid().under().polish();    //> A.f -> Box.lid; A.f -> Lid.under; A.f -> Fine.polish
        any.get().use();                //> A.f -> Box.get; A.f -> Item.use
        raw.get().use();                //> A.f -> Box.get; A.f -> Item.use
        both.use();                     //> A.f -> Item.use
        make(Fine.class).polish();      //> A.f -> A.make; A.f -> Fine.polish
        for (var entry : m.entrySet()) entry.getValue().get(0).polish();    //> A.f -> Fine.polish
        new ArrayList<>(m.get(null)).get(0).polish();                       //> A.f -> Fine.polish
    }
}",
    );
}

#[test]
fn lambdas_and_references_are_typed_along_a_stream() {
    check_file(
        "
class Order { Customer customer() {} List<Line> lines() {} }
class Customer { String name() {} }
class Line { int price() {} int price(int tax) {} }
class A {
    void f(List<Order> orders) {
        orders.stream()
            .flatMap(o -> o.lines().stream())       //> A.f -> Order.lines
            .mapToInt(Line::price).sum();           //> A.f &> Line.price()
        orders.stream()
            .collect(Collectors.groupingBy(o -> o.customer(), Collectors.toList()))     //> A.f -> Order.customer
            .forEach((c, all) -> { c.name(); all.get(0).lines(); });    //> A.f -> Customer.name; A.f -> Order.lines
        orders.stream().map(Order::customer).findFirst().get().name();  //> A.f &> Order.customer; A.f -> Customer.name
    }
}",
    );
}

#[test]
fn a_generic_call_takes_from_its_target_what_its_arguments_leave_open() {
    check_file(
        "
class Item { int rank() {} Item next() {} }
interface Step<T> { T after(T t); default void other() {} boolean equals(Object o); }
class A {
    Comparator<Item> order = Comparator.comparing(i -> i.rank());   //> A.order -> Item.rank
    Step<Item> f(List<Item> items, boolean b) {
        items.sort(Comparator.comparing(Item::next).thenComparing(i -> i.rank()));  //> A.f &> Item.next; A.f -> Item.rank
        Function<Item, Supplier<Item>> g = i -> () -> i.next();     //> A.f -> Item.next
        return b ? i -> i.next() : null;                            //> A.f -> Item.next
    }
}",
    );
}
