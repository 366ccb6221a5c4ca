//! Runs work on several threads, so that clprobe can wait for several worker processes at once.
//!
//! A machine may refuse to start more threads. The work is then done by fewer threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{Builder, Scope, ScopedJoinHandle};

use clprobe_model::limits::WORKERS;

/// Maps `items` on up to [`WORKERS`] threads, including the calling thread. The results are in the
/// order of the items.
pub fn parallel_map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let work_through_items = || {
        let mut results = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return results };
            results.push((index, work(item)));
        }
    };
    let mut results = std::thread::scope(|scope| {
        let others: Vec<_> = (1..items.len().min(WORKERS))
            .map_while(|_| in_background(scope, work_through_items))
            .collect();
        let mut results = work_through_items();
        results.extend(others.into_iter().flat_map(joined));
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Starts `work` on a new thread. Returns `None`, without running it, if the system refuses.
pub fn in_background<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Option<ScopedJoinHandle<'scope, T>> {
    Builder::new().spawn_scoped(scope, work).ok()
}

/// Waits for a thread's result. If the thread panicked, the panic continues in the caller.
pub fn joined<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
