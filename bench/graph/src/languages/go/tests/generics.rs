#[track_caller]
fn check(body: &str) {
    super::check_file(&format!(
        r#"
import ("iter"; "maps"; "slices"; "sync/atomic"; "unsafe")
type A struct{{}}
type B struct{{}}
func (A) M() {{}}
func (B) M() {{}}{body}"#
    ));
}

#[test]
fn generic_receivers() {
    check(
        "
type Pair[K comparable, V any] struct { key K; values []V }
func (p *Pair[X, Y]) Last() Y
func (p Pair[X, _]) Swap() Pair[A, X] { p.Last() }  //> Pair.Swap -> Pair.Last
type Named struct{ *Pair[B, A] }
type Of[T any] = Pair[A, T]
func f(p Pair[A, *B], n Named, o Of[B]) {
    p.Last().M()        //> f -> Pair.Last; f -> B.M
    p.key.M()           //> f -> A.M
    n.values[0].M()     //> f -> A.M
    n.Swap().Last().M() //> f -> Pair.Swap; f -> Pair.Last; f -> B.M
    o.values[0].M()     //> f -> B.M
    Pair[B, A](p).key.M()   //> f -> B.M
}",
    );
}

#[test]
fn written_type_arguments() {
    check(
        "
func Get[T any](key int) *T
func Convert[To, From any](From) (To, From)
func f(a A) {
    Get[A](1).M()       //> f -> Get; f -> A.M
    b := *Get[B](1)     //> f -> Get
    b.M()               //> f -> B.M
    to, from := Convert[B](a)   //> f -> Convert
    to.M()              //> f -> B.M
    from.M()            //> f -> A.M
    Convert[B, A](a)    //> f -> Convert
    _ = Get[A]          //> f &> Get
}",
    );
}

#[test]
fn inferred_type_arguments() {
    check(
        "
type Box[T any] struct{ Value T }
type List []B
type Source[T any] interface{ Next() T }
func (A) Next() B
func First[S ~[]E, E any](s S) E
func Map[T, U any](in []T, f func(T) U) []U
func Wrap[T any](values ...T) Box[T]
func Open[T any](box *Box[T]) T
func Second[T, U any](T, U) U
func Pull[T any](Source[T]) T
func Fresh[T any, P interface{ *T }]() P
func two() (A, B)
func f(list List, a A) {
    First(list).M()     //> f -> First; f -> B.M
    Map(list, func(B) A { return a })[0].M()    //> f -> Map; f -> A.M
    Map([]A{}, A.Next)[0].M()   //> f -> Map; f &> A.Next; f -> B.M
    box := Wrap(list...)    //> f -> Wrap
    Open(&box).M()      //> f -> Open; f -> B.M
    Wrap(nil, &a).Value.M() //> f -> Wrap; f -> A.M
    Second(two()).M()   //> f -> Second; f -> two; f -> B.M
    Pull(a).M()         //> f -> Pull; f -> B.M
    Fresh[A]().M()      //> f -> Fresh; f -> A.M
}",
    );
}

#[test]
fn a_type_parameter_has_the_methods_and_structure_of_its_bound() {
    check(
        "
type Doer interface{ M() }
type Queue[T Doer] struct{ items []T }
func (q *Queue[E]) Drain() { q.items[0].M() }   //> Queue.Drain -> Doer.M; Queue.Drain ~> A.M; Queue.Drain ~> B.M
func each[S ~[]E, E interface{ ~int | ~uint; Less(E) E }, F ~func() A](s S, make F) {
    for _, e := range s {
        e.Less(e).Less(E(1))    //> each -> each.Less
    }
    make().M()          //> each -> A.M
}",
    );
}

#[test]
fn the_standard_librarys_generics_hand_types_back() {
    check(
        "
func pairs() iter.Seq2[A, B]
func f(index map[A]B, last *atomic.Pointer[B]) {
    for a, b := range pairs() { //> f -> pairs
        a.M()           //> f -> A.M
        b.M()           //> f -> B.M
    }
    keys := slices.Collect(maps.Keys(index))
    slices.Clone(keys)[0].M()   //> f -> A.M
    last.Load().M()     //> f -> B.M
    unsafe.Slice(&keys[0], 1)[0].M()    //> f -> A.M
    slices.Reverse(keys)
}",
    );
}
