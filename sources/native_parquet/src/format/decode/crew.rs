//! Sharing the columns of a row group among threads.
//!
//! A partition cannot be less than a row group, since its rows share dictionaries and often pages. So a
//! scan with more threads than row groups can use the others only here.

use std::cmp::Reverse;
use std::iter;
use std::sync::{LazyLock, Mutex, PoisonError};

use nativesource::Result;
use parquet::file::metadata::RowGroupMetaData;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::format::range::BoundFile;
use crate::format::schema::Binding;

/// Fewer uncompressed bytes are not worth waking a thread for.
const BYTES_FOR_EACH_THREAD: u64 = 512 << 10;

/// One thread for each core, started on first use. `None` if the system has none to give.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let pool = ThreadPoolBuilder::new().thread_name(|number| format!("parquet-{number}"));
    pool.build().ok()
});

/// The calling thread and its helpers.
#[derive(Default)]
pub(super) struct Crew {
    helpers: usize,
    /// The uncompressed bytes of each column.
    weights: Vec<u64>,
}

impl Crew {
    pub fn new(file: &BoundFile, group: &RowGroupMetaData) -> Self {
        if file.decoder.threads == 1 {
            return Self::default();
        }
        let weight = |column: &Binding| {
            let mut leaves = Vec::new();
            column.collect_leaves(&mut leaves);
            let chunks = leaves.iter().map(|leaf| group.column(leaf.column.index));
            let sizes = chunks.map(|chunk| chunk.uncompressed_size() as u64);
            sizes.fold(0, u64::saturating_add)
        };
        let weights = Vec::from_iter(file.columns.iter().map(weight));
        let total = weights.iter().copied().fold(0, u64::saturating_add);
        let busy = (total / BYTES_FOR_EACH_THREAD).min(file.decoder.threads as u64);
        let helpers = busy.saturating_sub(1) as usize;
        Self { helpers, weights }
    }

    /// Works on some columns, which come with their positions in ascending order. The results are in
    /// that order too, and a failure is that of the first column that has one.
    pub fn map<C: Send, T: Send>(
        &self,
        columns: impl Iterator<Item = (usize, C)>,
        work: impl Fn(usize, C) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let Some(pool) = (self.helpers > 0).then(|| POOL.as_ref()).flatten() else {
            return columns.map(|(at, column)| work(at, column)).collect();
        };
        // The heaviest go first, so that the threads end together.
        let mut columns = Vec::from_iter(columns);
        columns.sort_by_key(|&(at, _)| Reverse(self.weights[at]));
        let helpers = self.helpers.min(columns.len().saturating_sub(1));
        let done = Mutex::new(Vec::with_capacity(columns.len()));
        let waiting = Mutex::new(columns.into_iter());
        let next = || {
            waiting
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .next()
        };
        let take_part = || {
            let own =
                Vec::from_iter(iter::from_fn(next).map(|(at, column)| (at, work(at, column))));
            let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
            done.extend(own);
        };
        pool.in_place_scope(|scope| {
            (0..helpers).for_each(|_| scope.spawn(|_| take_part()));
            take_part();
        });
        let mut done = done.into_inner().unwrap_or_else(PoisonError::into_inner);
        done.sort_unstable_by_key(|&(at, _)| at);
        done.into_iter().map(|(_, result)| result).collect()
    }
}
