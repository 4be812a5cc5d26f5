//! Decoding one row group.
//!
//! `leaf` decodes each column chunk into `levels` and `values`, and `nested` puts those together. Before a
//! batch is decoded, `lookahead` measures its rows, and `batch_size` decides how many fit.

mod alp;
mod batch_size;
mod bytes_values;
mod codec;
mod column;
mod crew;
mod deltas;
mod dictionary;
mod estimate;
mod fixed_values;
mod hybrid;
mod leaf;
mod levels;
mod lookahead;
mod nested;
mod page_header;
mod page_parts;
mod page_size;
mod pages;
mod physical_values;
mod snappy;
mod spread;
mod stretch;
mod transcode;
mod values;
mod variant;

use std::collections::{BTreeSet, VecDeque};
use std::mem;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use arrow::array::{ArrayRef, BooleanArray, RecordBatch, RecordBatchOptions};
use arrow::buffer::BooleanBuffer;
use arrow::compute::FilterBuilder;
use nativesource::Result;

use super::failure::refusal;
use super::paths::narrow;
use super::predicates::Role;
use super::range::BoundFile;
use super::schema::Binding;
use batch_size::{BatchSize, MAX_ROWS, MAX_SPARSE_ROWS, TARGET_BYTES};
use column::Column;
pub(super) use column::chunk_to_count;
use crew::Crew;
pub(super) use dictionary::possible_values;
pub(super) use estimate::row_bytes;
use page_size::Accuracy;
use stretch::{Stretch, row_count, slice_runs};

/// Acting on hints means copying the rows that stay, which pays only if one in this many goes.
const ROWS_PER_REMOVAL: usize = 4;
/// For how many stretches a hint is left untested after it did not pay.
const REST_STRETCHES: usize = 15;

pub(super) struct RowGroupReader {
    /// The rows that are still to be tested.
    pending: VecDeque<Range<usize>>,
    /// Tested rows that did not fit the last batch.
    left_over: Option<Stretch>,
    most_rows: usize,
    /// The positions of the predicates to test rows with.
    predicates: Vec<usize>,
    /// For each of them, the number of the last stretch that goes without it.
    rests_until: Vec<usize>,
    /// Whether there are any, or an order.
    tests_rows: bool,
    /// The positions of the columns that those read.
    inputs: BTreeSet<usize>,
    /// By position in the schema.
    columns: Vec<Column>,
    crew: Crew,
    /// Those inputs decide the size of a stretch, and the other columns that of its batches.
    stretch_size: BatchSize,
    batch_size: BatchSize,
    /// How many stretches have been started.
    stretches: usize,
}

impl RowGroupReader {
    pub fn new(
        file: &BoundFile,
        index: usize,
        rows: Vec<Range<usize>>,
        predicates: Vec<usize>,
        wanted: usize,
    ) -> Result<Self> {
        let group = file.file.metadata.row_group(index);
        let output = &file.columns[..file.decoder.output.fields().len()];
        if !output.iter().any(Binding::is_in_file) {
            column::check_row_count(&file.file, group)?;
        }
        let narrowed = (row_count(&rows) < group.num_rows() as usize).then_some(&rows[..]);
        let columns = (0..file.columns.len()).map(|at| Column::new(file, index, at, narrowed));
        let columns = columns.collect::<Result<_>>()?;
        let inputs = predicates
            .iter()
            .map(|&at| &file.decoder.predicates[at].inputs);
        let leaders = file.decoder.leaders.as_ref();
        let inputs = inputs.chain(leaders.map(|leaders| &leaders.inputs));
        let tests_rows = !predicates.is_empty() || leaders.is_some();
        Ok(Self {
            pending: rows.into(),
            left_over: None,
            most_rows: match tests_rows {
                true => MAX_ROWS,
                false => MAX_ROWS.min(wanted),
            },
            tests_rows,
            rests_until: vec![0; predicates.len()],
            inputs: inputs.flatten().copied().collect(),
            predicates,
            columns,
            crew: Crew::new(file, group),
            stretch_size: BatchSize::new(),
            batch_size: BatchSize::new(),
            stretches: 0,
        })
    }

    /// The first row that no batch so far has held or ruled out, if there is one.
    pub fn next_row(&self) -> Option<usize> {
        let left_over = self.left_over.as_ref().map(|stretch| &stretch.runs[0]);
        Some(left_over.or(self.pending.front())?.start)
    }

    /// Decodes the columns of the predicates first, and of the others only the rows that match.
    pub fn next(&mut self, file: &BoundFile) -> Result<Option<RecordBatch>> {
        let stretch = match self.left_over.take() {
            Some(stretch) => stretch,
            None if self.pending.is_empty() => return Ok(None),
            None => self.next_stretch(file)?,
        };
        let stretch = self.cut_to_batch(file, stretch)?;
        let schema = &file.decoder.output;
        let kept = stretch.matches.count_set_bits();
        if kept == 0 {
            return Ok(Some(RecordBatch::new_empty(schema.clone())));
        }
        let filter = (kept < stretch.matches.len()).then(|| {
            let matches = BooleanArray::new(stretch.matches.clone(), None);
            FilterBuilder::new(&matches).optimize().build()
        });
        let output = self.columns[..stretch.decoded.len()].iter_mut();
        let columns = self.crew.map(output.enumerate(), |at, column| {
            let array = match &stretch.decoded[at] {
                Some(array) => array.clone(),
                None => column.read(file, runs_to_read(&stretch))?,
            };
            let array = narrow(array, schema.field(at).data_type())?;
            Ok(match &filter {
                Some(filter) if array.len() > kept => filter.filter(&array)?,
                _ => array,
            })
        })?;
        let options = RecordBatchOptions::new().with_row_count(Some(kept));
        let batch = RecordBatch::try_new_with_options(schema.clone(), columns, &options);
        // The scan's schema may forbid a null that the file has.
        batch.map(Some).map_err(refusal)
    }

    fn next_stretch(&mut self, file: &BoundFile) -> Result<Stretch> {
        let runs = slice_runs(&self.pending, 0..self.most_rows);
        let rows = self.stretch_size.fit(row_count(&runs), |rows, accuracy| {
            let runs = slice_runs(&runs, 0..rows);
            let columns = self.columns.iter_mut().enumerate();
            let inputs = columns.filter(|(at, _)| self.inputs.contains(at));
            bytes(file, &self.crew, inputs, &runs, accuracy)
        })?;
        let runs = slice_runs(&runs, 0..rows);
        self.pending.drain(..runs.len() - 1);
        self.pending[0].start = runs[runs.len() - 1].end;
        if self.pending[0].is_empty() {
            self.pending.pop_front();
        }
        self.stretches += 1;
        let mut decoded = vec![None; file.columns.len()];
        let mut matches = self.matches(file, &runs, &mut decoded)?;
        if let Some(leaders) = &file.decoder.leaders
            && matches.count_set_bits() > 0
        {
            let keys = self.read_inputs(file, &leaders.inputs, &runs, &mut decoded)?;
            matches = leaders.admit(keys, &matches).map_err(refusal)?;
        }
        decoded.truncate(file.decoder.output.fields().len());
        let stretch = Stretch::new(runs, matches, decoded);
        if self.tests_rows {
            self.most_rows = most_rows_like(&stretch);
        }
        Ok(stretch)
    }

    /// The start of the stretch, as far as it fits a batch. The rest is kept for later.
    fn cut_to_batch(&mut self, file: &BoundFile, stretch: Stretch) -> Result<Stretch> {
        if stretch.matches.count_set_bits() == 0 {
            return Ok(stretch);
        }
        let available = stretch.matches.len();
        let most = available.min(most_rows_like(&stretch));
        let rows = self.batch_size.fit(most, |rows, accuracy| {
            let start = stretch.slice(0..rows);
            let output = self.columns[..start.decoded.len()].iter_mut().enumerate();
            let unread = output.filter(|&(at, _)| start.decoded[at].is_none());
            bytes(file, &self.crew, unread, runs_to_read(&start), accuracy)
        })?;
        if rows == available {
            return Ok(stretch);
        }
        let rest = stretch.slice(rows..available);
        if !self.tests_rows {
            // These rows can join those after them, which saves a short batch.
            for run in rest.runs.into_iter().rev() {
                match self.pending.front_mut() {
                    Some(next) if next.start == run.end => next.start = run.start,
                    _ => self.pending.push_front(run),
                }
            }
        } else {
            self.left_over = Some(rest);
        }
        Ok(stretch.slice(0..rows))
    }

    /// The rows to return. The columns that this needs are left in `decoded`.
    fn matches(
        &mut self,
        file: &BoundFile,
        runs: &[Range<usize>],
        decoded: &mut [Option<ArrayRef>],
    ) -> Result<BooleanBuffer> {
        let rows = row_count(runs);
        let (mut matches, mut kept) = (BooleanBuffer::new_set(rows), rows);
        let mut exact = matches.clone();
        for at in 0..self.predicates.len() {
            if kept == 0 || self.stretches <= self.rests_until[at] {
                continue;
            }
            let predicate = &file.decoder.predicates[self.predicates[at]];
            let inputs = self.read_inputs(file, &predicate.inputs, runs, decoded)?;
            matches = &matches & &predicate.matches(inputs, rows).map_err(refusal)?;
            let before = mem::replace(&mut kept, matches.count_set_bits());
            if predicate.role == Role::Exact {
                exact = matches.clone();
            } else if (before - kept) * 2 * ROWS_PER_REMOVAL < before {
                // Several weak hints can pay together, so each is held to half the standard.
                self.rests_until[at] = self.stretches + REST_STRETCHES;
            }
        }
        let before = exact.count_set_bits();
        if (before - kept) * ROWS_PER_REMOVAL < before {
            for (until, &at) in self.rests_until.iter_mut().zip(&self.predicates) {
                if *until < self.stretches && file.decoder.predicates[at].role != Role::Exact {
                    *until = self.stretches + REST_STRETCHES;
                }
            }
            return Ok(exact);
        }
        Ok(matches)
    }

    fn read_inputs(
        &mut self,
        file: &BoundFile,
        positions: &[usize],
        runs: &[Range<usize>],
        decoded: &mut [Option<ArrayRef>],
    ) -> Result<Vec<ArrayRef>> {
        let mut inputs = Vec::with_capacity(positions.len());
        for &column in positions {
            if decoded[column].is_none() {
                decoded[column] = Some(self.columns[column].read(file, runs)?);
            }
            inputs.extend(decoded[column].clone());
        }
        Ok(inputs)
    }
}

/// Each batch has its cost in the host, so a selective filter is given more rows for one.
fn most_rows_like(stretch: &Stretch) -> usize {
    match stretch.is_sparse() {
        true => MAX_SPARSE_ROWS,
        false => MAX_ROWS,
    }
}

fn runs_to_read(stretch: &Stretch) -> &[Range<usize>] {
    stretch.narrowed.as_ref().unwrap_or(&stretch.runs)
}

/// The decoded size of some runs of each column, or any size above the target if theirs is.
fn bytes<'a>(
    file: &BoundFile,
    crew: &Crew,
    columns: impl Iterator<Item = (usize, &'a mut Column)>,
    runs: &[Range<usize>],
    accuracy: Accuracy,
) -> Result<u64> {
    let sum = AtomicU64::new(0);
    crew.map(columns, |_, column| {
        let budget = TARGET_BYTES.saturating_sub(sum.load(Ordering::Relaxed));
        let bytes = column.bytes(file, runs, accuracy, budget)?;
        // The cap keeps the sum from wrapping.
        sum.fetch_add(bytes.min(TARGET_BYTES + 1), Ordering::Relaxed);
        Ok(())
    })?;
    Ok(sum.into_inner())
}
