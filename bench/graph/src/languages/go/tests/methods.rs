use super::{check, check_file};

#[test]
fn reaches_a_method_through_fields_typed_in_other_packages() {
    check(
        r#"
//- go.mod
module shop
//- a.go
package a
import "shop/app"
func Save() {}
func f(a *app.App) {
    a.Store.Save()          //> f -> db/save.go:Store.Save
    app.Default.Store.
        Save()              //> f -> db/save.go:Store.Save
    app.New().Store.Save()  //> f -> app/app.go:New; f -> db/save.go:Store.Save
}
//- app/app.go
package app
import storage "shop/db"
type App struct{ Store *storage.Store }
var Default = New()         //> Default -> New
func New() *App
//- db/db.go
package db
type Store struct{}
//- db/save.go
package db
func (s *Store) Save() {}
"#,
    );
}

#[test]
fn the_shallowest_embedded_member_wins() {
    check_file(
        "
type Deep struct{}
func (Deep) Name() {}
func (Deep) Only() {}
func (Deep) Hook() {}
type Middle struct{ Deep; Hook func() }
type Near struct{}
func (*Near) Name() {}
type Outer struct { Middle; *Near; *Outer }
func f(o Outer) {
    o.Name()        //> f -> Near.Name
    o.Only()        //> f -> Deep.Only
    o.Hook()        //> f -> Middle.Hook
    o.Middle.Name() //> f -> Deep.Name
    o.Missing()     //> f -> ?Missing
}",
    );
}

#[test]
fn another_packages_unexported_member_hides_nothing() {
    check(
        r#"
//- go.mod
module shop
//- a.go
package a
import "shop/b"
type inner struct{}
func (inner) run() {}
type middle struct{ inner }
type T struct { b.Base; middle }
func f(t T) { t.run() }     //> f -> inner.run
//- b/b.go
package b
type Base struct{}
func (Base) run() {}
"#,
    );
}

#[test]
fn an_alias_keeps_methods_and_a_definition_keeps_only_promoted_ones() {
    check_file(
        "
type Base struct{}
func (Base) Run() {}
type T struct{ Base }
func (T) Run() {}
type Same = T
func (*Same) Stop() {}
type Other T
func f(s Same, o Other, t T) {
    s.Run()     //> f -> T.Run
    t.Stop()    //> f -> Same.Stop
    o.Run()     //> f -> Base.Run
    T(o).Run()  //> f -> T.Run
    (*T)(&o).Run()  //> f -> T.Run
    _ = []byte(string(Other(t)))
}",
    );
}

#[test]
fn a_foreign_method_is_foreign_only_where_that_is_certain() {
    check_file(
        r#"
import ("io"; "os"; "sync"; "example.com/lib")
type File struct { mu sync.Mutex; lib.Base; Done Hook }
type Hook func()
func (File) Close() {}
func (File) Lock() {}
func (File) Error() string
func Flush() {}
func f(c io.Closer, p *os.File, v lib.Value, own File, err error) {
    c.Close()           //> f -> ?Close
    v.Close()           //> f -> ?Close
    lib.Open().Close()  //> f -> ?Close
    err.Error()         //> f -> ?Error
    lib.Must(own).Done()    //> f -> ?Done
    p.Close()
    own.mu.Lock()
    own.Inherited()
    lib.Open().Flush()
}"#,
    );
}

#[test]
fn functions_handed_on_are_references() {
    check_file(
        "
type T struct{ hook func(); count int }
func (T) Run() {}
func New() T
func work() {}
func count() {}
var limit = 3
var clock = func() { work() }               //> clock -> work
var table = map[string]func(){\"a\": work}  //> table &> work
func f(t T, jobs chan func()) func() {
    take(work, t.Run, limit, t.count)       //> f -> take; f &> work; f &> T.Run
    take(T.Run, (*T).Run, clock)            //> f -> take; f &> T.Run; f &> clock
    t = T{hook: work, count: 1}             //> f &> work
    t.hook = (work)                         //> f &> work
    jobs <- work                            //> f &> work
    return New().Run                        //> f -> New; f &> T.Run
}
func take(...any) {}",
    );
}

#[test]
fn calls_through_values_of_function_type() {
    check_file(
        "
type T struct{ make Factory }
type Factory func() *T
func (Factory) Reset() {}
func (T) Run() {}
var build = func() T { return T{} }
func f(t T, all map[string]Factory) {
    t.make().Run()      //> f -> T.make; f -> T.Run
    t.make.Reset()      //> f -> Factory.Reset
    build().Run()       //> f -> build; f -> T.Run
    all[\"a\"]().Run()  //> f -> ?all; f -> T.Run
    T.Run(t)            //> f -> T.Run
    (*T).Run(&t)        //> f -> T.Run
    run := t.Run        //> f &> T.Run
    run()               //> f ~> T.Run
    defer func() T { return t }().Run()     //> f -> T.Run
    for _, row := range []struct{ want func() }{{}} {
        go row.want()   //> f -> f.want
    }
}",
    );
}
