//! Fetching a file from a store, ahead of its decoder.
//!
//! `wanted` finds the bytes that a scan needs, `schedule` makes requests of them, and `window` runs
//! those as the decoder advances. The decoder reads by position as it does in a local file. What was not
//! foreseen costs a request of its own, so a schedule decides the speed and never the result.

mod blooms;
mod dictionaries;
mod schedule;
mod wanted;
mod window;

use std::collections::HashMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{error, fmt, io, mem};

use bytes::Bytes;
use file_listing::InputFile;

use super::failure::panic_text;
pub(super) use wanted::{UnwantedPages, plan, unwanted_pages};
use window::Window;

/// Parts to keep that lie at most this far apart share a request.
const PART_GAP_BYTES: u64 = 8 << 10;

/// The reads of one remote file. Dropping it waits for the requests that are under way.
pub(super) struct Fetcher(Mutex<State>);

struct State {
    window: Window,
    kept: HashMap<Range<u64>, Bytes>,
    /// After a failure, the other columns do not each wait for one of their own.
    failure: Option<Failure>,
}

impl Fetcher {
    pub fn new(file: InputFile) -> Self {
        Self(Mutex::new(State {
            window: Window::new(file),
            kept: HashMap::new(),
            failure: None,
        }))
    }

    /// The range lies within the file. The reads of each chunk should ascend.
    pub fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        self.attempt(|state| match state.kept.get(&range) {
            Some(bytes) => Ok(bytes.clone()),
            None => state.window.read(range),
        })
    }

    /// Exactly one of the parts that were given to [`Self::keep`].
    pub fn kept(&self, range: &Range<u64>) -> Option<Bytes> {
        self.state().kept.get(range).cloned()
    }

    /// Starts the first requests, as far as they fit into `bytes`.
    pub fn start(&self, bytes: u64) -> io::Result<()> {
        self.attempt(|state| {
            state.window.fetch_ahead(bytes);
            Ok(())
        })
    }

    /// Lets go of what only the row groups before this one needed.
    pub fn enter_row_group(&self, index: usize) -> io::Result<()> {
        self.attempt(|state| state.window.enter_row_group(index))
    }

    /// How many bytes were requested since the last call.
    pub fn take_bytes_fetched(&self) -> u64 {
        mem::take(&mut self.state().window.bytes_fetched)
    }

    /// Fetches small parts of the file at the same time, such as indexes, and keeps them.
    pub fn keep(&self, mut parts: Vec<Range<u64>>) -> io::Result<()> {
        self.attempt(|state| {
            parts.retain(|part| !part.is_empty() && !state.kept.contains_key(part));
            parts.sort_unstable_by_key(|part| part.start);
            let ranges = schedule::merged(parts.iter().cloned(), PART_GAP_BYTES);
            let fetched = state.window.fetch_now(&ranges)?;
            for part in parts {
                let at = ranges.partition_point(|range| range.start <= part.start) - 1;
                let bytes = within(&fetched[at], ranges[at].start, &part);
                state.kept.insert(part, Bytes::copy_from_slice(bytes));
            }
            Ok(())
        })
    }

    fn attempt<T>(&self, action: impl FnOnce(&mut State) -> io::Result<T>) -> io::Result<T> {
        let state = &mut *self.state();
        let failure = match state.failure.clone() {
            Some(failure) => failure,
            None => match catching(|| action(state)) {
                Ok(value) => return Ok(value),
                Err(cause) => state.failure.insert(Failure(cause.into())).clone(),
            },
        };
        Err(io::Error::other(failure))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A panic, as when the system has no thread to give, must not pass for damage.
fn catching<T>(action: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(action));
    outcome.unwrap_or_else(|panic| Err(io::Error::other(panic_text(&*panic))))
}

/// A part of the bytes that lie in a file from `start` on.
fn within<'a>(bytes: &'a [u8], start: u64, part: &Range<u64>) -> &'a [u8] {
    &bytes[(part.start - start) as usize..(part.end - start) as usize]
}

fn length(range: &Range<u64>) -> u64 {
    range.end - range.start
}

/// The bytes have not arrived, which says nothing of the file.
#[derive(Clone, Debug)]
pub(super) struct Failure(Arc<io::Error>);

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a request failed")
    }
}

impl error::Error for Failure {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        Some(&*self.0)
    }
}
