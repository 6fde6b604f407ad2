//! Spreads independent work over the machine's cores. No result depends on how many there are.

use std::cell::Cell;
use std::sync::{LazyLock, Mutex};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

/// Each thread takes memory of its own, and our work is too short to pay for more.
const MAX_THREADS: usize = 4;

/// The threads besides the caller's; none on one core, or if they cannot be started.
static HELPERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let count = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS) - 1;
    let builder = ThreadPoolBuilder::new().num_threads(count).start_handler(leaving_this_core());
    let pool = (count > 0).then(|| builder.build().ok())?;
    std::thread::yield_now();
    pool
});

thread_local! {
    /// Work within shared work is not shared again.
    static IS_SHARING: Cell<bool> = const { Cell::new(false) };
}

/// Linux may start a thread on its parent's core, and take longer to move it than a whole run
/// lasts. So each helper steps off that core once, and is then free again.
#[cfg(target_os = "linux")]
fn leaving_this_core() -> impl Fn(usize) + Send + Sync {
    use rustix::thread::{sched_getaffinity, sched_getcpu, sched_setaffinity};
    let taken = sched_getcpu();
    move |_| {
        let Ok(all) = sched_getaffinity(None) else { return };
        let mut others = all;
        if taken < rustix::thread::CpuSet::MAX_CPU {
            others.unset(taken);
        }
        // Staying is only slower.
        let _ = sched_setaffinity(None, &others).and_then(|()| sched_setaffinity(None, &all));
    }
}

#[cfg(not(target_os = "linux"))]
fn leaving_this_core() -> impl Fn(usize) + Send + Sync {
    |_| ()
}

/// Like `map`, with the results in the order of the items.
pub fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    largest_first(items, |_| 0, work)
}

/// Like [`map`], for items of unlike sizes. A large one that came last would be worked on alone.
pub fn largest_first<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    size: impl Fn(&T) -> usize,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let items: Vec<T> = items.into_iter().collect();
    let Some(helpers) = (items.len() > 1 && !IS_SHARING.get()).then(|| HELPERS.as_ref()).flatten()
    else {
        return items.into_iter().map(work).collect();
    };
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let mut jobs: Vec<_> = items.into_iter().zip(&mut results).collect();
    jobs.sort_by_cached_key(|(item, _)| std::cmp::Reverse(size(item)));
    let queue = Mutex::new(jobs.into_iter());
    let drain = || {
        IS_SHARING.set(true);
        while let Some((item, result)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            *result = Some(work(item));
        }
        IS_SHARING.set(false);
    };
    helpers.in_place_scope(|scope| {
        scope.spawn_broadcast(|_, _| drain());
        drain();
    });
    drop(queue);
    results.into_iter().flatten().collect()
}
