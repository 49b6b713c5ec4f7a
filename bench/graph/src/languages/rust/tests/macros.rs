use super::{check, check_lib};

const JOB: &str = "
struct Job { next: Option<Box<Job>> }
struct Decoy;
enum Step { Run(Job) }
impl Job { fn new() -> Job { todo!() } fn go(&self) -> bool { true } }
impl Decoy { fn go(&self) {} }
";

#[test]
fn calls_in_arguments() {
    check_lib(&format!(
        r#"{JOB}
fn run(job: Job, all: Vec<Job>) {{
    println!("{{}} {{b}}", job.go(), b = Job::new()); //> run -> Job.go; run -> Job.new
    assert_eq!(
        vec![all[0].next.as_ref()?.go()], //> run -> Job.go
        Step::Run(job), //> run -> Step.Run
    );
    info!(target: "x", state = %job.go(), "done"); //> run -> Job.go
    json!({{ "ok": [job.go()] }}); //> run -> Job.go
    quote!(Job::new());
}}
"#
    ));
}

#[test]
fn names_bound_in_arguments_shadow_outer_ones() {
    check_lib(&format!(
        "{JOB}
fn run(job: Decoy, all: Vec<Job>, step: Step) {{
    assert!(all.iter().all(|job|
        job.go())); //> run -> Job.go
    assert!(matches!(step, Step::Run(_)));
    matches!(step, Step::Run(job)
        if job.go()); //> run -> Job.go
    select! {{ job = wait() => job.go(), }} //> run -> ?go
    select! {{ _ = wait() => {{ let job = Job::new(); job.go() }} }} //> run -> Job.new; run -> Job.go
    job.go(); //> run -> Decoy.go
}}
"
    ));
}

#[test]
fn items_in_arguments() {
    check(
        "
//- src/lib.rs
gated! {
    mod inner;
    fn wrapped() { inner::go() } //> wrapped -> src/inner.rs:go
}
cfg_if! {
    if #[cfg(windows)] { use inner::go as pick; } else { fn pick() {} }
}
struct Job;
impl Job { gated! { fn go(&self) {} } }
lazy_static! { static ref ONE: Job = make(); } //> ONE -> make
thread_local!(static MINE: Job = Job);
fn make() -> Job {
    pick(); //> make -> pick; make ~> src/inner.rs:go
    ONE.go(); //> make -> Job.go
    MINE.with(|job| job.go()); //> make -> Job.go
}
//- src/inner.rs
pub fn go() {}
",
    );
}

#[test]
fn macros_are_called_and_call() {
    check(
        r#"
//- Cargo.toml
package = { name = "p", edition = "2021" }
//- src/lib.rs
#[macro_use] mod macros;
mod user;
pub fn log() {}
//- src/macros.rs
macro_rules! note { ($x:expr) => { $crate::log(); $x.log() }; } //> note -> src/lib.rs:log
#[macro_export]
macro_rules! shout { () => { note!(1) }; } //> shout -> note
//- src/user.rs
fn run() { note!(1); println!() } //> run -> src/macros.rs:note
//- src/main.rs
use p::shout;
fn main() { shout!() } //> main -> src/macros.rs:shout
"#,
    );
}

#[test]
fn what_a_macro_defines_stays_unresolved() {
    check_lib(
        "
trait Wire { fn send(&self); }
struct Made;
struct Other;
impl Other { fn get(&self) {} }
accessors!(Made, get); //> - &> ?get
fn run() {
    Made.get(); //> run -> ?get
    Made.send(); //> run ~> Wire.send
}
",
    );
}

#[test]
fn values_pass_through_macros_that_unwrap() {
    check_lib(&format!(
        "{JOB}
macro_rules! attempt {{ ($e:expr) => {{ match $e {{ Ok(value) => value, Err(error) => return Err(error) }} }}; }}
macro_rules! other {{ ($e:expr) => {{ match $e {{ Ok(value) => Decoy, Err(_) => return }} }}; }}
fn run(tried: Result<Job, ()>, polled: std::task::Poll<Result<Job, ()>>) {{
    attempt!(tried).go(); //> run -> attempt; run -> Job.go
    other!(tried).go(); //> run -> other; run -> ?go
    ready!(polled)?.go(); //> run -> Job.go
    ready!(polled?).go(); //> run -> Job.go
    assert!(!(<Job>::new().go())); //> run -> Job.new; run -> Job.go
}}
"
    ));
}
