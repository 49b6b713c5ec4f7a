use super::{check, check_lib};

#[test]
fn associated_functions_and_constructors() {
    check_lib(
        "
struct Cat(u8);
struct Dog;
enum Pet { Cat(Cat), Stray { name: u8 } }
type Kitten = Cat;
impl Dog { fn new() -> Self { Dog } }
impl Cat {
    fn new() -> Self { Self(1) } //> Cat.new -> Cat
    fn twin() -> Self { Self::new() } //> Cat.twin -> Cat.new
}
fn run() {
    Dog::new(); //> run -> Dog.new
    <Kitten>::new(); //> run -> Cat.new
    let Pet::Cat(_) = Pet::Cat(Cat(1)); //> run -> Pet.Cat; run -> Cat
    Vec::<u8>::new();
    std::process::Command::new(1);
}
",
    );
}

#[test]
fn a_method_is_never_taken_for_a_namesake() {
    check(
        r#"
//- Cargo.toml
package = { name = "p", edition = "2021" }
dependencies.web = "1"
//- src/lib.rs
struct Letter;
impl Letter { fn send(&self) {} fn len(&self) {} }
fn send() {}
fn letter() -> Letter { Letter }
fn run(client: web::Client, wrapped: web::Wrapper<Letter>, all: Vec<Letter>) {
    letter().send(); //> run -> letter; run -> Letter.send
    client.send();
    all.len();
    web::get().send(); //> run -> ?send
    wrapped.send(); //> run -> ?send
}
"#,
    );
}

const SHAPES: &str = "
trait Named { fn name(&self); }
trait Shape: Named { fn area(&self); fn describe(&self) {} }
struct Dot;
struct Line;
impl Named for Dot { fn name(&self) {} }
impl Shape for Dot { fn area(&self) {} }
impl Shape for Line { fn area(&self) {} fn describe(&self) {} }
";

#[test]
fn trait_objects_and_bounds_dispatch() {
    check_lib(&format!(
        "{SHAPES}
fn object(s: Box<dyn Shape + Send>) {{ s.area() }} //> object -> Shape.area; object ~> Dot.area; object ~> Line.area
fn bound<S>(s: &S) where S: Shape {{ s.name() }} //> bound -> Named.name; bound ~> Dot.name
fn opaque(s: impl Shape) {{ s.describe() }} //> opaque -> Shape.describe; opaque ~> Line.describe
fn path<S: Shape>(s: S) {{ S::name(&s) }} //> path -> Named.name; path ~> Dot.name
trait Loud: Named {{ fn shout(&self) {{ self.name() }} }} //> Loud.shout -> Named.name; Loud.shout ~> Dot.name
"
    ));
}

#[test]
fn a_known_type_selects_its_impl() {
    check_lib(&format!(
        "{SHAPES}
fn run() {{
    Dot.area(); //> run -> Dot.area
    Dot.describe(); //> run -> Shape.describe
    Shape::area(&Line); //> run -> Line.area
    <Line as Shape>::describe(&Line); //> run -> Line.describe
}}
"
    ));
}

#[test]
fn inherent_methods_come_first_and_traits_must_be_in_scope() {
    check(
        "
//- src/lib.rs
mod a; mod b;
pub struct Job;
impl Job { fn stop(&self) {} }
use b::Task as _;
fn run() {
    Job.start(); //> run -> src/b.rs:Job.start
    Job.stop(); //> run -> Job.stop
}
//- src/a.rs
pub trait Task { fn start(&self); }
impl Task for crate::Job { fn start(&self) {} }
//- src/b.rs
pub trait Task { fn start(&self); fn stop(&self); }
impl Task for crate::Job { fn start(&self) {} fn stop(&self) {} }
",
    );
}

#[test]
fn impls_are_told_apart_by_their_arguments_and_bounds() {
    check(
        "
//- src/lib.rs
mod open;
pub struct Door<S>(S);
pub struct Open;
struct Shut;
impl Door<Shut> { fn turn(self) -> Door<Open> { todo!() } }
trait Mark {}
impl Mark for Open {}
trait Ext { fn wave(&self) {} }
impl<T: Mark> Ext for T {}
impl From<Shut> for Open { fn from(_: Shut) -> Self { Open } }
fn run(door: Door<Shut>) {
    let door = door.turn(); //> run -> Door.turn
    door.turn(); //> run -> src/open.rs:Door.turn
    Open.wave(); //> run -> Ext.wave
    Open::from(Shut); //> run -> Open.from
    Open::from(\"text\"); //> run -> src/open.rs:Open.from
}
//- src/open.rs
impl crate::Door<crate::Open> { pub fn turn(self) {} }
impl From<&str> for crate::Open { fn from(_: &str) -> Self { Self } }
",
    );
}

#[test]
fn a_forwarding_impl_is_reached_only_through_its_reference() {
    check_lib(
        "
trait Sink { fn put(&self); }
struct File;
impl Sink for File { fn put(&self) {} }
impl<S: Sink> Sink for &S {
    fn put(&self) { (**self).put() } //> S.put -> Sink.put; S.put ~> File.put; S.put ~> S.put
}
trait Take { fn take(self); }
impl Take for std::path::PathBuf { fn take(self) {} }
impl<T: Take + Clone> Take for &T { fn take(self) {} }
fn borrowed(path: &std::path::PathBuf) { path.take() } //> borrowed -> T.take
fn run(once: &File, twice: &&File) {
    once.put(); //> run -> File.put
    twice.put(); //> run -> S.put
}
",
    );
}

#[test]
fn associated_types_and_deref() {
    check_lib(
        "
trait Row { fn id(&self); }
trait Table { type Row: Row; fn first(&self) -> Self::Row; }
struct User;
struct Users;
struct Handle(Users);
impl Row for User { fn id(&self) {} }
impl Table for Users { type Row = User; fn first(&self) -> Self::Row { User } }
impl std::ops::Deref for Handle { type Target = Users; fn deref(&self) -> &Users { &self.0 } }
fn head<T: Table>(table: T) -> T::Row { todo!() }
fn generic<T: Table>(row: T::Row) { row.id() } //> generic -> Row.id; generic ~> User.id
fn run(handle: std::rc::Rc<Handle>) {
    handle.first().id(); //> run -> Users.first; run -> User.id
    head(Users).id(); //> run -> head; run -> User.id
}
",
    );
}

#[test]
fn a_foreign_trait_resolves_only_on_a_known_type() {
    check(
        r#"
//- Cargo.toml
package = { name = "p", edition = "2021" }
dependencies.wire = "1"
//- src/lib.rs
use std::fmt::{self, Display};
#[derive(Clone, Debug)]
struct Derived;
struct Own;
impl Clone for Own { fn clone(&self) -> Self { Own } }
impl Default for Own { fn default() -> Self { Own } }
impl Display for Own { fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { Ok(()) } }
impl wire::Encode for Own { fn encode(&self) {} }
impl From<Own> for String { fn from(_: Own) -> Self { todo!() } }
fn run<T: Clone + wire::Encode>(any: T, boxed: Box<Own>, f: &mut fmt::Formatter) {
    Own.clone(); //> run -> Own.clone
    Derived.clone();
    any.clone(); //> run -> ?clone
    let _: Own = Default::default(); //> run -> Own.default
    Own.fmt(f); //> run -> Own.fmt
    boxed.fmt(f);
    Own.encode(); //> run -> Own.encode
    any.encode(); //> run -> ?encode
    wire::Encode::encode(&any); //> run -> ?encode
    String::from(Own); //> run -> String.from
    String::from("text");
    String::from(wire::text()); //> run -> ?from
}
"#,
    );
}

#[test]
fn a_function_passed_on_is_a_reference() {
    check_lib(
        "
struct Id(u8);
impl Id { fn show(self) -> Id { self } }
const LIMIT: u8 = 1;
fn double(n: u8) -> u8 { n }
static TABLE: [fn(u8) -> u8; 1] = [double]; //> TABLE &> double
fn run(all: Vec<u8>) {
    all.into_iter().map(double).map(Id).map(Id::show); //> run &> double; run &> Id; run &> Id.show
    Some(LIMIT).map(Id).unwrap().show(); //> run &> Id; run -> Id.show
}
",
    );
}

#[test]
fn a_wrapped_receiver_is_the_type_inside() {
    check_lib(
        "
use std::{pin::Pin, sync::Arc};
trait Pump { fn pump(self: Pin<&mut Self>); }
struct Well;
impl Well { fn share(self: Arc<Self>) {} }
impl Pump for Well { fn pump(self: Pin<&mut Self>) {} }
impl<P> Pump for Pin<P> { fn pump(self: Pin<&mut Self>) {} }
fn run(mut well: Well, shared: Arc<Well>) {
    Pin::new(&mut well).pump(); //> run -> Well.pump
    shared.clone().share(); //> run -> Well.share
}
",
    );
}

#[test]
fn traits_of_the_project_on_foreign_types() {
    check_lib(
        "
use std::collections::VecDeque;
trait Ext { fn context(self); }
impl<T> Ext for Vec<T> { fn context(self) {} }
impl<T> Ext for VecDeque<T> { fn context(self) {} }
impl<T: Copy> Ext for Option<T> { fn context(self) {} }
impl Ext for &str { fn context(self) { self.context() } } //> str.context -> ?context
fn run(queue: VecDeque<u8>) {
    vec![1].context(); //> run -> Vec.context
    queue.context(); //> run -> VecDeque.context
    Some(1).context(); //> run -> Option.context
}
fn by_reference<T>(value: &T) where for<'a> &'a T: Tally { value.tally() } //> by_reference -> Tally.tally
trait Tally { fn tally(self); }
",
    );
}

#[test]
fn conversions_may_reach_the_project() {
    check_lib(
        "
struct Cause;
enum Fault { Io(#[from] std::io::Error), Own }
impl From<Cause> for Fault { fn from(_: Cause) -> Self { Self::Own } }
impl std::fmt::Display for Cause { fn fmt(&self) {} }
fn run() -> Fault {
    Fault::from(Cause); //> run -> Fault.from
    Fault::from(std::env::anything()); //> run ~> Fault.from
    Cause.to_string(); //> run ~> Cause.fmt
    Cause.into() //> run ~> Fault.from
}
",
    );
}

#[test]
fn bounds_on_associated_types_in_any_order() {
    check_lib(
        "
trait Row { fn id(&self); }
fn short(mut rows: impl Iterator<Item: Row>) { rows.next().unwrap().id() } //> short -> Row.id
fn late<I>(row: I::Item) where I::Item: Row, I: Iterator { row.id() } //> late -> Row.id
",
    );
}
