use super::check;

#[test]
fn follows_imports_within_a_module_and_never_guesses_by_name() {
    check(
        r#"
//- go.mod
module "example.com/shop" // quoted
//- main.go
package main
import (
    "fmt"
    "example.com/shop/log"
    till "example.com/shop/cash"
    . "example.com/shop/util"
    "example.com/shop/go-stock/v2"
    "github.com/pkg/errors"
    "gopkg.in/yaml.v3"
)
func main() {
    log.Errorf()        //> main -> log/log.go:Errorf
    fmt.Errorf("")
    till.Open()         //> main -> cash/cash.go:Open
    Trim()              //> main -> util/util.go:Trim
    inventory.Count()   //> main -> go-stock/v2/stock.go:Count
    errors.New("")
    yaml.Marshal(len(""))
    log.Gone()          //> main -> ?Gone
}
//- log/log.go
package log
func Errorf() {}
//- cash/cash.go
package cash
func Open() {}
//- util/util.go
package util
func Trim() {}
func len() {}
//- go-stock/v2/stock.go
package inventory
func Count() {}
//- go-stock/v2/generate.go
package main
func Count() {}
//- errors/errors.go
package errors
func New() {}
func Marshal() {}
"#,
    );
}

#[test]
fn a_local_hides_an_import_or_a_function_only_in_its_scope() {
    check(
        r#"
//- go.mod
module shop
//- a.go
package a
import "shop/log"
func run() {}
func min() {}
func f(run func()) { run() }
func g() {
    if log := log.New(); log != nil {   //> g -> log/log.go:New
        log.Print()                     //> g -> log/log.go:Logger.Print
    }
    log.Print()                         //> g -> log/log.go:Print
    run()                               //> g -> run
    run := func() { run() }             //> g -> run
    run()
    min()                               //> g -> min
}
//- log/log.go
package log
type Logger struct{}
func New() *Logger
func Print() {}
func (*Logger) Print() {}
"#,
    );
}

#[test]
fn replace_decides_between_modules_of_one_name() {
    check(
        r#"
//- app/go.mod
module example.com/app
replace example.com/lib v1.0.0 => ../fork
replace (
    example.com/old => ./third/new // renamed
    example.com/moved => example.org/elsewhere v1.2.3
    example.com/away => ../../away
)
//- app/a.go
package app
import (
    "example.com/lib/text"
    "example.com/old"
    "example.com/moved"
    "example.com/away"
)
func f() {
    text.Pad()  //> f -> fork/text/text.go:Pad
    old.Run()   //> f -> app/third/new/new.go:Run
    moved.Run()
    away.Run()
}
//- app/third/new/go.mod
module example.com/new
//- app/third/new/new.go
package old
func Run() {}
//- fork/go.mod
module example.com/lib
//- fork/text/text.go
package text
func Pad() {}
//- lib/go.mod
module example.com/lib
//- lib/text/text.go
package text
func Pad() {}
//- moved/go.mod
module example.com/moved
//- moved/moved.go
package moved
func Run() {}
//- away/go.mod
module example.com/away
//- away/away.go
package away
func Run() {}
"#,
    );
}

#[test]
fn a_workspace_joins_its_modules() {
    check(
        r#"
//- go.work
use ./app
use (
    ./lib
)
replace example.com/extra => ./local
//- app/go.mod
module example.com/app
replace example.com/lib => ../copy
//- app/a.go
package app
import ("example.com/lib"; "example.com/extra")
func f() {
    lib.Run()   //> f -> lib/lib.go:Run
    extra.Run() //> f -> local/extra.go:Run
}
//- lib/go.mod
module example.com/lib
//- lib/lib.go
package lib
func Run() {}
//- copy/go.mod
module example.com/lib
//- copy/lib.go
package lib
func Run() {}
//- local/extra.go
package extra
func Run() {}
"#,
    );
}

#[test]
fn an_external_test_package_is_a_package_of_its_own() {
    check(
        r#"
//- go.mod
module shop
//- cart/cart.go
package cart
func Add() { helper() }     //> Add -> helper
func helper() {}
//- cart/export_test.go
package cart
var Helper = helper         //> Helper &> cart/cart.go:helper
//- cart/cart_test.go
package cart_test
import "shop/cart"
func helper() {}
func TestAdd() {
    cart.Add()      //> TestAdd -> cart/cart.go:Add
    cart.Helper()   //> TestAdd -> cart/export_test.go:Helper
    helper()        //> TestAdd -> helper
    Add()           //> TestAdd -> ?Add
}
"#,
    );
}

#[test]
fn no_folder_is_passed_over_for_its_name() {
    check(
        r#"
//- go.mod
module shop
//- scripts/a.go
package main
import ("shop/build"; "shop/deploy")
func main() { build.Run(deploy.Run) }   //> main -> build/b.go:Run; main &> deploy/d.go:Run
//- build/b.go
package build
func Run(func()) {}
//- deploy/d.go
package deploy
func Run() {}
"#,
    );
}

#[test]
fn without_go_mod_the_root_is_found_from_two_imports_but_not_from_one() {
    let packages = "//- cart/c.go\npackage cart\nfunc Add() {}\n//- errors/e.go\npackage errors\nfunc New() {}\n";
    check(&format!(
        r#"{packages}//- a.go
package a
import ("example.com/shop/cart"; "example.com/shop/errors")
func f() {{ cart.Add(errors.New()) }} //> f -> cart/c.go:Add; f -> errors/e.go:New"#
    ));
    check(&format!(
        r#"{packages}//- a.go
package a
import ("./cart"; "github.com/pkg/errors")
func f() {{ cart.Add(errors.New()) }} //> f -> cart/c.go:Add; f -> ?New"#
    ));
}

#[test]
fn the_standard_library_is_imported_without_a_prefix() {
    check(
        r#"
//- src/go.mod
module std
//- src/log/log.go
package log
import "sync"
var mu sync.Mutex
func f() { mu.Lock() }  //> f -> src/sync/mutex.go:Mutex.Lock
//- src/sync/mutex.go
package sync
type Mutex struct{}
func (*Mutex) Lock() {}
"#,
    );
}
