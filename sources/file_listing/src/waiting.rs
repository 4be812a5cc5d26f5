//! Waiting for several answers of a store at once. These threads use next to no processor.

use std::cell::Cell;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, JoinHandle};

/// How many requests one planner or one task has under way.
pub const REQUESTS_AT_ONCE: usize = 16;

thread_local! {
    /// This thread's part of those, so that calls within calls do not multiply them.
    static SHARE: Cell<usize> = const { Cell::new(REQUESTS_AT_ONCE) };
}

/// The outcomes of `ask` for the items, in their order. After a failure, no more items start.
pub fn try_concurrently<T: Sync, R: Send, E: Send>(
    items: &[T],
    ask: impl Fn(&T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let next = AtomicUsize::new(0);
    let share = SHARE.get();
    let threads = items.len().clamp(1, share);
    let work = || {
        let mut outcomes = Vec::new();
        SHARE.set(share / threads);
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else {
                SHARE.set(share);
                return outcomes;
            };
            let outcome = ask(item).inspect_err(|_| next.store(items.len(), Ordering::Relaxed));
            outcomes.push((index, outcome));
        }
    };
    let mut outcomes = thread::scope(|scope| {
        let helpers = Vec::from_iter((1..threads).map(|_| scope.spawn(work)));
        let mut outcomes = work();
        for helper in helpers {
            outcomes.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        outcomes
    });
    outcomes.sort_by_key(|(index, _)| *index);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

/// The results of `ask` for the items, in their order.
pub fn concurrently<T: Sync, R: Send>(items: &[T], ask: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let Ok(results) = try_concurrently(items, |item| Ok::<_, std::convert::Infallible>(ask(item)));
    results
}

/// Work on a thread of its own. Dropping it waits for the thread, so no request outlasts its task.
pub struct Background<T>(Option<JoinHandle<T>>);

impl<T: Send + 'static> Background<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self(Some(thread::spawn(work)))
    }

    pub fn wait(mut self) -> T {
        let thread = self.0.take().expect("only this method takes the thread");
        thread.join().unwrap_or_else(|panic| resume_unwind(panic))
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        // A panic has been logged, and nobody wants the result.
        drop(self.0.take().map(JoinHandle::join));
    }
}
