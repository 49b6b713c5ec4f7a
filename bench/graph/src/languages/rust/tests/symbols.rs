use super::{Rust, check_lib};
use crate::languages::fixture;

#[track_caller]
fn symbols(files: &str, expected: &[&str]) {
    assert_eq!(fixture::symbols::<Rust>(files), expected);
}

#[test]
fn kinds_and_owners() {
    symbols(
        "//- a.rs
struct Point { x: u8 }
enum Shape { Dot }
trait Draw { type Pen; fn draw(&self); }
impl<T> Draw for &std::vec::Vec<T> { const N: u8 = 1; fn draw(&self) { fn r#inner() {} } }
static ALL: u8 = 1;
macro_rules! m { () => {} }",
        &[
            "a.rs:1 Type Point",
            "a.rs:1 Value Point.x",
            "a.rs:2 Type Shape",
            "a.rs:2 Value Shape.Dot",
            "a.rs:3 Interface Draw",
            "a.rs:3 Type Draw.Pen",
            "a.rs:3 Method Draw.draw",
            "a.rs:4 Value Vec.N",
            "a.rs:4 Method Vec.draw",
            "a.rs:4 Function inner",
            "a.rs:5 Value ALL",
            "a.rs:6 Macro m",
        ],
    );
}

#[test]
fn test_code() {
    symbols(
        "
//- src/lib.rs
#[cfg(test)] mod checks;
mod tests;
#[tokio::test] async fn marked() {}
#[cfg(all(unix, test))] mod inline { fn helper() {} case!(by_macro, 1); }
#[cfg(any(test, unix))] fn shipped() {}
#[cfg(not(test))] fn real() {}
//- src/checks.rs
mod deeper;
//- src/checks/deeper.rs
fn declared() {}
//- src/tests/mod.rs
fn product() {}
//- tests/it.rs
fn outside() {}
//- benches/speed.rs
fn timed() {}
",
        &[
            "benches/speed.rs:1 Function timed test",
            "src/checks/deeper.rs:1 Function declared test",
            "src/lib.rs:3 Function marked test",
            "src/lib.rs:4 Function helper test",
            "src/lib.rs:4 Function by_macro test",
            "src/lib.rs:5 Function shipped",
            "src/lib.rs:6 Function real",
            "src/tests/mod.rs:1 Function product",
            "tests/it.rs:1 Function outside test",
        ],
    );
}

#[test]
fn entry_points() {
    symbols(
        r#"
//- src/api.rs
pub fn list() {}
pub fn create() {}
pub fn remove() {}
#[actix_web::get("/health")] fn health() {}
//- src/main.rs
mod api;
#[derive(clap::Parser)] #[command(name = "tool")] struct Cli;
#[derive(Subcommand)] enum Command { DryRun, #[command(name = "ls")] List }
fn main() {
    Router::new().route("/users", get(api::list).post(api::create)).route("/", get(|| async {}));
    web::resource("/old").route(web::delete().to(api::remove));
}
"#,
        &[
            r#"src/api.rs:1 Function list Route("GET /users")"#,
            r#"src/api.rs:2 Function create Route("POST /users")"#,
            r#"src/api.rs:3 Function remove Route("DELETE /old")"#,
            r#"src/api.rs:4 Function health Route("GET /health")"#,
            r#"src/main.rs:2 Type Cli Command("tool")"#,
            "src/main.rs:3 Type Command",
            r#"src/main.rs:3 Value Command.DryRun Command("dry-run")"#,
            r#"src/main.rs:3 Value Command.List Command("ls")"#,
            "src/main.rs:4 Function main Main",
            r#"src/main.rs:5 Function GET / Route("GET /")"#,
        ],
    );
}

#[test]
fn a_call_belongs_to_the_nearest_named_function() {
    check_lib(
        r#"
fn work() {}
const EARLY: () = work(); //> EARLY -> work
fn outer() {
    let _ = || async { work() }; //> outer -> work
    fn inner() { work() } //> inner -> work
    app.route("/", post(|| work())); //> POST / -> work
}
"#,
    );
}
