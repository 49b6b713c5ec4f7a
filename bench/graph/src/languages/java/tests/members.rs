use super::{check, check_file};

#[test]
fn a_call_leads_to_the_nearest_declaration_and_possibly_to_those_below() {
    check_file(
        "
interface Shape<T> { void draw(T on); default void hide() {} }
class Lender { public void draw(String on) {} public void draw(int other) {} }
class Circle extends Lender implements Shape<String> {
    public void hide() { Shape.super.hide(); }  //> Circle.hide -> Shape.hide
}
class A {
    Shape<Long> made = new Shape<>() { public void draw(Long on) {} };  //> A.made -> Shape
    void f(Shape<String> shape, Circle circle) {
        shape.draw(null);   //> A.f -> Shape.draw; A.f ~> Lender.draw(String); A.f ~> made.draw
        circle.hide();      //> A.f -> Circle.hide
    }
}",
    );
}

#[test]
fn records_enums_and_patterns_carry_their_types() {
    check_file(
        "
class Item { void use() {} }
record Pair(Item left, Item right) { Pair { left.use(); } public Item right() {} }  //> Pair.Pair -> Item.use
record One(Item it) {}
enum Kind { X; Item item() {} }
class A {
    Item o;
    void f(Object any) {
        new Pair(null, null).left().use();  //> A.f -> Pair.Pair; A.f -> Pair.left; A.f -> Item.use
        new One(null);                      //> A.f -> One
        if (any instanceof Pair(var left, Item right)) left.use();  //> A.f -> Item.use
        if (any instanceof Kind o) o.item();    //> A.f -> Kind.item
        o.use();                                //> A.f -> Item.use
        if (!(any instanceof Item item)) return;
        var chosen = switch (any) { case Kind k -> k.item(); default -> { yield item; } };  //> A.f -> Kind.item
        chosen.use();                           //> A.f -> Item.use
        Kind.values()[0].item();                //> A.f -> Kind.item
    }
}",
    );
}

#[test]
fn lombok_members_carry_the_types_of_their_fields() {
    check(
        "
//- A.java
import lombok.*;
class Item { void use() {} }
@Data @Builder class Order { private final Item item; }
class A {
    @Getter Order order;
    void f() {
        getOrder().getItem().use();                         //> A.f -> Item.use
        val built = Order.builder().item(null).build();
        built.getItem().use();                              //> A.f -> Item.use
        new Order(null);                                    //> A.f -> Order
    }
}",
    );
}

#[test]
fn statements_refer_to_the_methods_that_they_call() {
    check_file(
        "
class Rows implements Iterable<Rows>, AutoCloseable { public Iterator<Rows> iterator() {} public void close() {} }
class A {
    void f(Rows all) {
        try (var rows = all) {      //> A.f &> Rows.close
            for (Rows row : rows) {}    //> A.f &> Rows.iterator
        }
    }
}",
    );
}
