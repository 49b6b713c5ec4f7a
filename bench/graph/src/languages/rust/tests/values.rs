//! How a type reaches the receiver of a call.

use super::check;

/// Each line of `body` calls `Job.go` once, and nothing else of the project.
#[track_caller]
fn reaches(parameters: &str, body: &str) {
    let lines = body.trim().lines().map(|line| format!("{line} //> run -> Job.go\n"));
    check(&format!(
        r#"
//- Cargo.toml
package = {{ name = "p", edition = "2021" }}
dependencies = {{ anyhow = "1", tokio = "1", parking_lot = "1", axum = "1", rustc-hash = "1" }}
//- src/lib.rs
use std::{{cell::RefCell, collections::*, rc::Rc, sync::{{Arc, Mutex, RwLock}}}};
#[derive(Clone, Default)]
struct Job;
struct Decoy;
impl Job {{ fn go(&self) {{}} }}
impl Decoy {{ fn go(&self) {{}} }}
struct Pair<T> {{ left: Decoy, right: T }}
enum Either {{ Left(Decoy), Right(Decoy, Job), Named {{ job: Job }} }}
async fn run({parameters}) {{
{}}}
"#,
        lines.collect::<String>()
    ));
}

#[test]
fn fields_tuples_and_indexes() {
    reaches(
        "pair: &Pair<Job>, tuple: (Decoy, (Decoy, Job)), all: Vec<Job>, array: [Job; 2]",
        "
        pair.right.go();
        tuple.1.1.go();
        all[0].go();
        all[1..].first().unwrap().go();
        array[0].go();
        Pair { left: Decoy, right: Job }.right.go();
        ",
    );
}

#[test]
fn patterns() {
    reaches(
        "either: &Either, pair: Pair<Job>, all: &[Job], (_, second): (Decoy, Job)",
        "
        if let Either::Right(.., job) = either { job.go() }
        match either { Either::Named { job } | Either::Right(_, job) => job.go(), _ => {} }
        let Pair { right: ref job, .. } = pair; job.go();
        let [_, rest @ ..] = all else { return }; rest[0].go();
        while let Some(job @ Job) = all.first() && true { job.go() }
        second.go();
        let job = Decoy; let job = Job; { let job = Decoy; } job.go();
        ",
    );
}

#[test]
fn options_results_and_futures() {
    reaches(
        "maybe: Option<Job>, tried: anyhow::Result<Job>, io: std::io::Result<Job>, later: impl Future<Output = Job>",
        "
        maybe.as_ref().map(|job| job.go());
        maybe.ok_or(Decoy)?.go();
        tried.context(1)?.go();
        io.ok().unwrap_or_default().go();
        later.await.go();
        async { Job }.await.go();
        tokio::spawn(async { Job }).await?.go();
        (if true { return } else { Job }).go();
        ",
    );
}

#[test]
fn iterators_and_collections() {
    reaches(
        "all: Vec<Job>, named: BTreeMap<Decoy, Vec<Job>>, fast: rustc_hash::FxHashMap<u8, Job>",
        "
        for job in &all { job.go() }
        for (_, (_, job)) in [Decoy].iter().zip(&all).enumerate() { job.go() }
        all.iter().filter(|_| true).cloned().for_each(|job| job.go());
        named.values().flatten().next().unwrap().go();
        named.iter().flat_map(|(_, jobs)| jobs).last().unwrap().go();
        [Decoy].iter().map(|_| Job).collect::<Vec<_>>()[0].go();
        let jobs: Result<Vec<_>, ()> = all.iter().map(Ok).collect(); jobs?[0].go();
        fast[&1].go();
        let mut late = Vec::new(); late.push(Job); late[0].go();
        let mut map = HashMap::new(); map.entry(1).or_insert_with(|| Job).go();
        vec![Job].pop().unwrap().go();
        ",
    );
}

#[test]
fn pointers_and_locks() {
    reaches(
        "shared: Arc<Mutex<Job>>, cell: Rc<RefCell<Job>>, many: RwLock<Box<Job>>, quick: parking_lot::Mutex<Job>, \
         waiting: tokio::sync::RwLock<Job>, axum::extract::State(state): axum::extract::State<Arc<Job>>",
        "
        shared.clone().lock().unwrap().go();
        Arc::clone(&shared).lock()?.go();
        cell.borrow_mut().go();
        many.read().expect(1).as_ref().go();
        quick.lock().go();
        waiting.write().await.go();
        state.go();
        std::mem::take(&mut Job).go();
        ",
    );
}

#[test]
fn pin_projections() {
    check(
        "
//- src/lib.rs
use std::pin::Pin;
struct Job;
impl Job { fn go(&self) {} fn poll(self: Pin<&mut Self>) {} }
pin_project! { struct Task { #[pin] running: Job, waiting: Job } }
fn run(task: Pin<&mut Task>) {
    let this = task.as_mut().project();
    this.running.poll(); //> run -> Job.poll
    this.waiting.go(); //> run -> Job.go
}
",
    );
}

#[test]
fn closures_take_their_parameters_from_the_callee() {
    check(
        "
//- src/lib.rs
struct Job;
impl Job { fn go(&self) -> Job { Job } }
fn each<F, R>(f: F, job: Job) -> R where F: FnOnce(&Job) -> R { f(&job) }
fn opaque(f: impl Fn(Job)) {}
fn boxed(f: Box<dyn Fn(Job) -> Job>) { f(Job).go(); } //> boxed -> Job.go
fn run() {
    each(|job| //> run -> each
        job.go(), Job) //> run -> Job.go
        .go(); //> run -> Job.go
    opaque(|job| job.go()); //> run -> opaque; run -> Job.go
    boxed(Box::new(|job| job.go())); //> run -> boxed; run -> Job.go
    let make = || Job;
    make().go(); //> run -> Job.go
    let untold = |job| job.go(); //> run -> ?go
}
",
    );
}
