//! How many rows go into a batch.

use nativesource::Result;

use super::page_size::Accuracy;

pub(super) const MAX_ROWS: usize = 8192;
/// The most rows to test at once, if few of them match.
pub(super) const MAX_SPARSE_ROWS: usize = 4 * MAX_ROWS;
pub(super) const TARGET_BYTES: u64 = 16 << 20;

/// Keeps to one size while that fits, which saves a search for each batch.
pub(super) struct BatchSize {
    rows: usize,
}

impl BatchSize {
    pub fn new() -> Self {
        Self {
            rows: MAX_SPARSE_ROWS,
        }
    }

    /// How many of the `available` rows to take: at least one, and otherwise no more than fit the target.
    /// `bytes` gives the size of that many rows, or any size above the target if theirs is.
    pub fn fit(
        &mut self,
        available: usize,
        mut bytes: impl FnMut(usize, Accuracy) -> Result<u64>,
    ) -> Result<usize> {
        let rows = self.rows.min(available);
        if self.rows >= MAX_ROWS && bytes(rows, Accuracy::Bound)? <= TARGET_BYTES {
            return Ok(rows);
        }
        let size = bytes(rows, Accuracy::Exact)?;
        if size <= TARGET_BYTES / 2 {
            let room = rows as u64 * TARGET_BYTES / size.max(1);
            self.rows = (room as usize).clamp(self.rows, MAX_SPARSE_ROWS);
        }
        if size <= TARGET_BYTES {
            return Ok(rows);
        }
        let (mut fitting, mut too_many) = (1, rows);
        while too_many - fitting > 1 {
            let middle = fitting.midpoint(too_many);
            match bytes(middle, Accuracy::Exact)? <= TARGET_BYTES {
                true => fitting = middle,
                false => too_many = middle,
            }
        }
        self.rows = fitting;
        Ok(fitting)
    }
}
