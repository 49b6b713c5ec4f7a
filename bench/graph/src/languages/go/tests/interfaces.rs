use super::{check, check_file};

#[test]
fn implementations_need_every_name_and_signature() {
    check(
        r#"
//- go.mod
module shop
//- a.go
package a
import "context"
type Item struct{}
type Reader interface{ Get(ctx context.Context, ids ...int) (*Item, error) }
type Store interface { Reader; Put(a, b []byte, c any) }
func f(s Store) {
    s.Get(nil)      //> f -> Reader.Get; f ~> b/b.go:Full.Get; f ~> b/b.go:Half.Get
    s.Put(nil, nil) //> f -> Store.Put; f ~> b/b.go:Full.Put; f ~> b/b.go:Joined.Put
}
//- b/b.go
package b
import (ctx "context"; a "shop")
type Item struct{}
type Same = a.Item
type Full struct{}
func (*Full) Get(ctx.Context, ...int) (*Same, error)
func (Full) Put([]uint8, []byte, interface{})
type Half struct{}
func (Half) Get(ctx.Context, ...int) (item *a.Item, err error)
type Joined struct{ *Half }
func (Joined) Put(x, y []byte, z any)
type Hidden struct{ Half; Get int }
func (Hidden) Put(x, y []byte, z any)
type OtherItem struct{}
func (OtherItem) Get(ctx.Context, ...int) (*Item, error)
type NoPointer struct{}
func (NoPointer) Get(ctx.Context, ...int) (a.Item, error)
type NotVariadic struct{}
func (NotVariadic) Get(ctx.Context, []int) (*a.Item, error)
"#,
    );
}

#[test]
fn an_unexported_method_is_implemented_only_in_its_package() {
    check(
        "
//- a/a.go
package a
type Node interface{ seal() }
type Leaf int
func (Leaf) seal() {}
func f(n Node) { n.seal() }     //> f -> Node.seal; f ~> Leaf.seal
//- b/b.go
package b
type Leaf int
func (Leaf) seal() {}
",
    );
}

#[test]
fn what_is_embedded_from_outside_counts_on_both_sides() {
    check_file(
        r#"
import ("io"; "sync"; "example.com/lib")
type Stream interface { io.Closer; Send() }
type Open struct{}
func (Open) Send() {}
type Closed struct{}
func (Closed) Send() {}
func (Closed) Close() error
type Client interface { Dial(); Ping(); Hangup() }
type Wrapper struct{ *lib.Conn }
func (Wrapper) Dial() {}
func (Wrapper) Ping() {}
type Locked struct{ sync.Mutex }
func (Locked) Dial() {}
func (Locked) Ping() {}
type Stranger struct{ *lib.Conn }
func (Stranger) Dial() {}
func f(s Stream, c Client) {
    s.Send()    //> f -> Stream.Send; f ~> Closed.Send
    s.Close()   //> f -> ?Close
    c.Dial()    //> f -> Client.Dial; f ~> Wrapper.Dial
}"#,
    );
}

#[test]
fn a_struct_that_embeds_an_interface_passes_calls_on() {
    check_file(
        "
type Runner interface{ Run() }
type Job interface { Run(); Name() }
type Plain struct{}
func (Plain) Run() {}
type Named struct{ Runner }
func (Named) Name() {}
func f(job Job, named Named, x any) {
    job.Run()       //> f -> Job.Run; f ~> Plain.Run
    named.Run()     //> f -> Runner.Run; f ~> Plain.Run
    x.(interface{ Name() }).Name()  //> f -> f.Name; f ~> Named.Name
    _ = job.Name    //> f &> Job.Name
}",
    );
}

#[test]
fn a_type_parameter_matches_any_type_until_it_is_given_one() {
    check_file(
        "
type Getter[T any] interface{ Get() T }
type Counter interface { Get() int; Count() }
type Cell[T any] struct{}
func (Cell[T]) Get() T
type Ints struct{ Cell[int] }
func (Ints) Count() {}
type Words struct{ Cell[string] }
func (Words) Count() {}
type Flag bool
func (Flag) Get() bool
type Keyed struct{}
func (Keyed) Get(int) bool
func f(g Getter[bool], c Counter) {
    g.Get()     //> f -> Getter.Get; f ~> Cell.Get; f ~> Flag.Get
    c.Count()   //> f -> Counter.Count; f ~> Ints.Count
}",
    );
}
