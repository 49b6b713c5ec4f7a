/// Two types with a method of one name, so that only the right type gives the right edge.
#[track_caller]
fn check(body: &str) {
    super::check_file(&format!("\ntype A struct{{}}\ntype B struct{{}}\nfunc (A) M() {{}}\nfunc (B) M() {{}}{body}"));
}

#[test]
fn several_results() {
    check(
        "
func two() (a, b A, c *B)
var x, _, z = two()     //> x -> two
func f() (named B) {
    a, _, b := two()    //> f -> two
    a.M()               //> f -> A.M
    b.M()               //> f -> B.M
    z.M()               //> f -> B.M
    named.M()           //> f -> B.M
    var c, d = b, a
    c.M()               //> f -> B.M
    {
        c, d := d, c
        c.M()           //> f -> A.M
        d.M()           //> f -> B.M
    }
}",
    );
}

#[test]
fn a_name_declared_again_in_its_scope_keeps_its_type() {
    check(
        "
type I interface{ M() }
func f(i I) {
    i, n := A{}, 1
    i.M()               //> f -> I.M; f ~> A.M; f ~> B.M
    if i, n := (A{}), 1; n > 0 {
        i.M()           //> f -> A.M
    }
}",
    );
}

#[test]
fn elements_ranges_and_channels() {
    check(
        "
type Index map[A][]*B
func f(index Index, grid *[2][2]A, in <-chan B, rest ...A) {
    for key, list := range index {
        key.M()         //> f -> A.M
        list[1:][0].M() //> f -> B.M
    }
    if list, ok := index[A{}]; ok {
        append(list, nil)[0].M()    //> f -> B.M
    }
    grid[0][1].M()      //> f -> A.M
    for _, a := range rest { a.M() }    //> f -> A.M
    for b := range in { b.M() }         //> f -> B.M
    select {
    case b, ok := <-in:
        b.M()           //> f -> B.M
    case make(chan A) <- rest[0]:
        (<-in).M()      //> f -> B.M
    }
    new(A).M()          //> f -> A.M
    (*new(B)).M()       //> f -> B.M
    make([]A, 1)[0].M() //> f -> A.M
}",
    );
}

#[test]
fn assertions_and_type_switches() {
    check(
        "
type I interface{ Other() }
func f(i I) {
    i.(*A).M()          //> f -> A.M
    if b, ok := i.(B); ok { b.M() }     //> f -> B.M
    switch a := (A{}); i := i.(type) {
    case *B:
        i.M()           //> f -> B.M
        a.M()           //> f -> A.M
    case A, B:
        i.Other()       //> f -> I.Other
    case nil:
        i.Other()       //> f -> I.Other
    default:
        i.Other()       //> f -> I.Other
    }
}",
    );
}

#[test]
fn composite_literals() {
    check(
        "
func key() A
func f() {
    rows := map[A][]struct{ b B; run func() A }{
        key(): {{run: key}},    //> f -> key; f &> key
        {}: {{B{}, func() A { return key() }}},     //> f -> key
    }
    rows[A{}][0].b.M()  //> f -> B.M
    (&A{}).M()          //> f -> A.M
    [...]B{{}}[0].M()   //> f -> B.M
}",
    );
}

#[test]
fn constants_and_arithmetic() {
    check(
        "
type Level int
func (Level) M() {}
const (
    Low Level = iota
    High
    Top = High << 1
    Plain = 3
)
func f(level Level) {
    High.M()            //> f -> Level.M
    Top.M()             //> f -> Level.M
    (Plain * -level).M()    //> f -> Level.M
    for step := range level { step.M() }    //> f -> Level.M
}",
    );
}

#[test]
fn local_types_hide_those_of_the_package() {
    check(
        "
func f() {
    type A struct { B; next *A }
    type C = A
    var c C
    c.next.next.M()     //> f -> B.M
}
func g(A A) { A.M() }   //> g -> A.M",
    );
}
