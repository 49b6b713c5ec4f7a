use super::check_file;

#[test]
fn types_go_through_linq_tasks_indexers_and_tuples() {
    check_file(
        "
class Item { public Item Next { get; set; } public int Rank() => 0; }
class A {
    async Task F(List<Item> items, Dictionary<string, Item> byName, Task<Item> later) {
        items.Where(i => i.Rank() > 0)                  //> A.F -> Item.Rank
            .GroupBy(i => i.Next)
            .Select(g => new { g.Key, All = g.ToList() })
            .First().All[0].Rank();                     //> A.F -> Item.Rank
        (await later.ConfigureAwait(false))?.Next!.Rank();  //> A.F -> Item.Rank
        if (byName.TryGetValue(null, out var found)) found.Rank();  //> A.F -> Item.Rank
        foreach (var (_, item) in byName) item.Rank();  //> A.F -> Item.Rank
        var pair = (First: items[0], 1);
        pair.First.Rank();                              //> A.F -> Item.Rank
        var query = from i in items let n = i.Next select n;
        query.Last().Rank();                            //> A.F -> Item.Rank
    }
}",
    );
}

#[test]
fn patterns_bind_the_parts_that_they_take() {
    check_file(
        "
record Box(Item Inner);
class Item { public Item Next; public void Use() {} }
class A {
    void F(object any, Item[] all) {
        if (any is Box { Inner.Next: var next }) next.Use();    //> A.F -> Item.Use
        if (all is [var first, ..]) first.Use();                //> A.F -> Item.Use
        var chosen = any switch { Box(var inner) => inner, Item item => item, _ => throw null };
        chosen.Use();                                           //> A.F -> Item.Use
    }
}",
    );
}

#[test]
fn new_without_a_type_makes_what_is_expected() {
    check_file(
        "
class Item { public Item() {} public Item(int a) : this() {} public Func<Item, int> Key; public int Rank() => 0; } //> Item.Item(int) -> Item.Item()
class Fine(int a) : Item(a);    //> Fine -> Item.Item(int)
class A {
    List<Item> all = [new(1)];  //> A.all -> Item.Item(int)
    Item F(Fine fine) {
        F(new(1));              //> A.F -> A.F; A.F -> Fine
        return new() { Key = i => i.Rank() };   //> A.F -> Item.Item(); A.F -> Item.Rank
    }
}",
    );
}

#[test]
fn delegates_events_and_local_functions_are_called() {
    check_file(
        "
delegate Item Maker(int a);
class Item { public void Use() {} }
class A {
    event Action<Item> Changed;
    Maker make;
    Item Size => Make(1);   //> A.Size -> A.Make(int)
    Item Make(int a) => null; Item Make(string a) => null;
    void F() {
        make = Make;                //> A.F &> A.Make(int)
        make(1).Use();              //> A.F -> A.make; A.F -> Item.Use
        Changed += i => i.Use();    //> A.F -> Item.Use
        Changed?.Invoke(Later());   //> A.F -> Later
        Item Later() => Size;
    }
}",
    );
}

#[test]
fn an_interface_leads_to_implicit_and_explicit_implementations() {
    check_file(
        "
interface IStore<T> { void Put(T item); }
class Plain : IStore<int> { public void Put(int item) {} public void Put(string other) {} }
class Hidden : IStore<A> { void IStore<A>.Put(A item) {} }
class A(IStore<A> store) {
    void F() => store.Put(this);    //> A.F -> IStore.Put; A.F ~> Plain.Put(int); A.F ~> Hidden.Put
}",
    );
}

#[test]
fn statements_refer_to_the_methods_that_they_call() {
    check_file(
        "
class Bag { public void Add(int a) {} public void Dispose() {} public IEnumerator<Bag> GetEnumerator() => null; public void Deconstruct(out Bag a, out int b) {} }
class A {
    void F() {
        using var bag = new Bag { 1 };  //> A.F -> Bag; A.F &> Bag.Add; A.F &> Bag.Dispose
        foreach (var (a, b) in bag) {}  //> A.F &> Bag.GetEnumerator; A.F &> Bag.Deconstruct
    }
}",
    );
}

#[test]
fn a_static_member_of_an_interface_is_implemented() {
    check_file(
        "
interface IMake { static abstract void Make(); }
class One : IMake { public static void Make() {} }
class A { void F<T>() where T : IMake => T.Make(); }    //> A.F -> IMake.Make; A.F ~> One.Make",
    );
}
