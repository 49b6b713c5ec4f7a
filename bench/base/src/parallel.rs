//! Slow work that mostly waits for other programs, several items at a time.

use std::sync::Mutex;

/// As many as there are cores, up to 8.
pub fn usual_jobs() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(8)
}

/// The results of `work`, in the order of `items`. It gets each item's position too.
///
/// These are threads of their own, since a thread of rayon that waits for a lock may hold up the work that it waits for.
pub fn map<T: Sync, R: Send>(items: &[T], jobs: usize, work: impl Fn(usize, &T) -> R + Sync) -> Vec<R> {
    let waiting = Mutex::new(items.iter().enumerate());
    let worker = || {
        let next = || waiting.lock().expect("taking the next does not panic").next();
        Vec::from_iter(std::iter::from_fn(next).map(|(at, item)| (at, work(at, item))))
    };
    let mut results = std::thread::scope(|scope| {
        let workers = Vec::from_iter((0..jobs.min(items.len())).map(|_| scope.spawn(worker)));
        Vec::from_iter(workers.into_iter().flat_map(|worker| worker.join().expect("the work does not panic")))
    });
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
