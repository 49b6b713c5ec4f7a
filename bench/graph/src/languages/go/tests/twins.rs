use super::check;

#[test]
fn the_twin_of_the_callers_own_platform_is_resolved() {
    check(
        "
//- a.go
package a
func f() {
    open().Close()  //> f -> open_linux.go:open; f ~> open_other.go:open; f ~> open_windows.go:open; \
f -> open_linux.go:File.Close; f ~> open_windows.go:File.Close
}
//- b_windows_arm64.go
package a
func f2() { open() }    //> f2 -> open_windows.go:open
//- c.go
//go:build unix && !(linux || aix)

package a
func f3() { open() }    //> f3 -> open_other.go:open
//- open_linux.go
package a
type File struct{}
func open() File
func (File) Close() {}
//- open_other.go
// +build !linux,!windows plan9

package a
func open() File
//- open_windows.go
package a
type File struct{}
func open() *File
func (*File) Close() {}
",
    );
}

#[test]
fn tags_are_unset_unless_the_caller_needs_them() {
    check(
        "
//- a.go
package a
func f() { trace() }    //> f -> off.go:trace; f ~> on.go:trace
func g() { sort() }     //> g -> new.go:sort; g ~> old.go:sort
func h() { only() }     //> h -> on.go:only
func i() { fork() }     //> i ~> x_darwin.go:fork; i ~> x_js.go:fork
//- debug.go
//go:build debug
package a
func j() { trace() }    //> j -> on.go:trace
//- on.go
// A licence.

//go:build debug
package a
func trace() {}
func only() {}
//- off.go
//go:build !debug
package a
func trace() {}
//- new.go
//go:build go1.21
package a
func sort() {}
//- old.go
//go:build !go1.21
package a
func sort() {}
//- x_darwin.go
package a
func fork() {}
//- x_js.go
package a
func fork() {}
",
    );
}

#[test]
fn a_method_of_another_platform_hides_no_embedded_one() {
    check(
        "
//- a.go
package a
type Base struct{}
func (Base) Size() {}
type Disk struct{ Base }
func f(d Disk) {
    d.Size()    //> f -> Base.Size
    d.Letter()  //> f -> a_windows.go:Disk.Letter
}
//- a_windows.go
package a
func (Disk) Size() {}
func (Disk) Letter() {}
",
    );
}

#[test]
fn scripts_in_one_folder_each_keep_to_themselves() {
    check(
        "
//- one.go
//go:build ignore
package main
func main() { run() }   //> main -> run
func run() {}
//- two.go
//go:build ignore
package main
func main() { run() }   //> main -> run
func run() {}
",
    );
}
