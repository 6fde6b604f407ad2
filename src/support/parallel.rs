//! Spreads independent work over the machine's cores. No result depends on how many there are.

use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Each thread takes memory of its own, and our work is too short to pay for more.
const MAX_THREADS: usize = 4;

/// There is no pool on one core, or where threads cannot be started.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let count = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    (count > 1)
        .then(|| ThreadPoolBuilder::new().num_threads(count).use_current_thread().build().ok())?
});

/// Works like `Iterator::map`, and keeps the results in the order of the items.
pub fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let items: Vec<T> = items.into_iter().collect();
    match (items.len() > 1).then(|| POOL.as_ref()).flatten() {
        // Items differ widely in size, so a free thread may take any single one.
        Some(pool) => pool.install(|| items.into_par_iter().with_max_len(1).map(&work).collect()),
        None => items.into_iter().map(work).collect(),
    }
}

/// Does two things, at the same time if there are threads for that.
pub fn join<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    match POOL.as_ref() {
        Some(pool) => pool.join(a, b),
        None => (a(), b()),
    }
}
