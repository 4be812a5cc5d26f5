//! Rows of a row group on their way into batches.

use std::ops::Range;

use arrow::array::ArrayRef;
use arrow::buffer::BooleanBuffer;

/// Reading runs of matching rows beats filtering a whole column while there are at least this many
/// rows for each run.
const ROWS_PER_RUN: usize = 16;

/// Rows that the predicates have been applied to.
pub(super) struct Stretch {
    pub runs: Vec<Range<usize>>,
    /// One bit for each row of the runs.
    pub matches: BooleanBuffer,
    /// The parts of the runs that match, unless they are too many to be worth reading one by one.
    pub narrowed: Option<Vec<Range<usize>>>,
    /// The columns of the batch, if the predicates needed them.
    pub decoded: Vec<Option<ArrayRef>>,
}

impl Stretch {
    pub fn new(
        runs: Vec<Range<usize>>,
        matches: BooleanBuffer,
        decoded: Vec<Option<ArrayRef>>,
    ) -> Self {
        Self {
            narrowed: narrow(&runs, &matches),
            runs,
            matches,
            decoded,
        }
    }

    /// Whether so few rows match that a longer stretch would still make a small batch.
    pub fn is_sparse(&self) -> bool {
        self.matches.count_set_bits() * ROWS_PER_RUN <= self.matches.len()
    }

    /// Some of the rows, which are counted from the start of the stretch.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        let runs = slice_runs(&self.runs, rows.clone());
        let (start, end) = (runs[0].start, runs[runs.len() - 1].end);
        let narrowed = self.narrowed.as_ref().map(|narrowed| {
            let clipped = narrowed
                .iter()
                .map(|run| run.start.max(start)..run.end.min(end));
            clipped.filter(|run| !run.is_empty()).collect()
        });
        let slice = |array: &ArrayRef| array.slice(rows.start, rows.len());
        Self {
            runs,
            matches: self.matches.slice(rows.start, rows.len()),
            narrowed,
            decoded: self
                .decoded
                .iter()
                .map(|array| array.as_ref().map(slice))
                .collect(),
        }
    }
}

pub(super) fn row_count(runs: &[Range<usize>]) -> usize {
    runs.iter().map(Range::len).sum()
}

/// Some rows of the runs, which are counted from the start of the first.
pub(super) fn slice_runs<'a>(
    runs: impl IntoIterator<Item = &'a Range<usize>>,
    rows: Range<usize>,
) -> Vec<Range<usize>> {
    let (mut sliced, mut offset) = (Vec::new(), 0);
    for run in runs {
        if offset >= rows.end {
            break;
        }
        let start = run.start + rows.start.saturating_sub(offset);
        let end = run.end.min(run.start + (rows.end - offset));
        sliced.extend((start < end).then_some(start..end));
        offset += run.len();
    }
    sliced
}

fn narrow(runs: &[Range<usize>], matches: &BooleanBuffer) -> Option<Vec<Range<usize>>> {
    let mut narrowed = Vec::new();
    let mut offset = 0;
    for run in runs {
        for (start, end) in matches.slice(offset, run.len()).set_slices() {
            if narrowed.len() > matches.len() / ROWS_PER_RUN {
                return None;
            }
            narrowed.push(run.start + start..run.start + end);
        }
        offset += run.len();
    }
    Some(narrowed)
}
