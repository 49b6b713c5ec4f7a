use super::check;

#[test]
fn namespaces_aliases_and_static_and_global_imports_are_followed() {
    check(
        "
//- A.cs
using Other = Shop.Tools.Box<Shop.Item>;
using static Shop.Tools.Helpers;
namespace Shop.Orders;
class A {
    Item Item { get; }
    void F(Other other, Box plain) {
        other.Get().Use();      //> A.F -> B.cs:Box.Get; A.F -> B.cs:Item.Use
        plain.Open();           //> A.F -> B.cs:Box.Open
        Help();                 //> A.F -> B.cs:Helpers.Help
        Item.Make().Use();      //> A.F -> B.cs:Item.Make; A.F -> B.cs:Item.Use
        global::Shop.Item.Make();   //> A.F -> B.cs:Item.Make
    }
}
//- B.cs
global using Shop.Tools;
namespace Shop {
    class Item { public void Use() {} public static Item Make() => null; }
    namespace Tools {
        class Box { public void Open() {} } class Box<T> { public T Get() => default; }
        static class Helpers { public static void Help() {} }
    }
}",
    );
}

#[test]
fn the_nearest_extension_that_fits_is_called_after_an_objects_own_methods() {
    check(
        "
//- A.cs
using Far;
namespace Near {
    class Item { public void Own() {} }
    static class Close { public static void Both(this object o) {} public static void Own(this Item i, int a = 0) {} }
    class A {
        void F(Item item, Item[] all) {
            item.Own();         //> A.F -> Item.Own
            item.Own(1);        //> A.F -> Close.Own
            item.Both();        //> A.F -> Close.Both
            all.Any().Own();    //> A.F -> Away.Any; A.F -> Item.Own
            item.Newer();       //> A.F -> Away.Newer
            item.Unseen();      //> A.F -> ?Unseen
        }
    }
}
namespace Far {
    static class Away {
        public static void Both(this Near.Item i) {} public static T Any<T>(this T[] all) => default;
        extension(Near.Item item) { public void Newer() {} }
    }
}
namespace Unused { static class Hidden { public static void Unseen(this Near.Item i) {} } }",
    );
}

#[test]
fn the_parts_of_a_partial_type_are_one() {
    check(
        "
//- A.cs
partial class A<T> : Base { T held; partial void Hook(); void F(A<Base> a) => a.Get().Use(); } //> A.F -> B.cs:A.Get; A.F -> Base.Use
class Base { public void Use() {} }
//- B.cs
partial class A<T> {
    T Get() { Use(); Hook(); return held; }     //> A.Get -> A.cs:Base.Use; A.Get -> A.Hook
    partial void Hook() {}
}",
    );
}
