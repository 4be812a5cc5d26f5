//! Decoding one row group.
//!
//! Top-level columns in the PLAIN and dictionary encodings, which are nearly all data, go through
//! `flat`. The rest goes through the `parquet` crate's Arrow reader, in `general`.

mod batch_size;
mod bytes_values;
mod fixed_values;
mod flat;
mod general;
mod hadoop_lz4;
mod hybrid;
mod pages;
mod snappy;
mod wide_deltas;

use std::collections::VecDeque;
use std::mem;
use std::ops::Range;

use arrow::array::{
    ArrayRef, BooleanArray, RecordBatch, RecordBatchOptions, UInt32Array, new_null_array,
};
use arrow::buffer::BooleanBuffer;
use arrow::compute::{FilterBuilder, take};
use nativesource::{Context, Result, ensure};
use parquet::basic::Compression;
use parquet::file::metadata::RowGroupMetaData;

use super::Filtering;
use super::failure::refusal;
use super::range::BoundFile;
use super::schema::Binding;
pub(super) use batch_size::row_bytes;
use flat::FlatColumn;
use general::GeneralColumn;

/// Reading runs of matching rows beats filtering a whole column while there are at least this many
/// rows for each run.
const ROWS_PER_RUN: usize = 16;
/// Acting on hints means copying the rows that stay, which pays only if one in this many goes.
const ROWS_PER_REMOVAL: usize = 4;
/// For how many batches a hint is left untested after it did not pay.
const REST_BATCHES: usize = 15;

pub(super) struct RowGroupReader {
    /// The rows that are still to be read.
    pending: VecDeque<Range<usize>>,
    batch_rows: usize,
    /// The positions of the predicates to test rows with.
    predicates: Vec<usize>,
    /// For each of them, the number of the last batch that goes without it.
    rests_until: Vec<usize>,
    /// By position in the schema.
    flat: Vec<Option<FlatColumn>>,
    general: Vec<Option<GeneralColumn>>,
    /// How many batches have been started.
    batches: usize,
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
        check_codecs(file, group).map_err(refusal)?;
        let mut batch_rows = batch_size::rows(file, group)?;
        if predicates.is_empty() {
            batch_rows = batch_rows.min(wanted);
        }
        let mut flat = Vec::with_capacity(file.columns.len());
        let mut general = Vec::with_capacity(file.columns.len());
        for (at, binding) in file.columns.iter().enumerate() {
            let context = || in_column(file, at);
            flat.push(match binding {
                Binding::Leaf(leaf) => {
                    FlatColumn::new(&file.file, group, leaf).with_context(context)?
                }
                _ => None,
            });
            let column = (flat[at].is_none() && binding.is_in_file())
                .then(|| GeneralColumn::new(&file.file, group, binding, &rows, batch_rows));
            general.push(column.transpose().with_context(context)?);
        }
        Ok(Self {
            general,
            batches: 0,
            pending: rows.into(),
            batch_rows,
            rests_until: vec![0; predicates.len()],
            predicates,
            flat,
        })
    }

    /// Decodes the columns of the predicates first, and of the others only the rows that match.
    pub fn next(&mut self, file: &BoundFile) -> Result<Option<RecordBatch>> {
        let runs = self.next_runs();
        let rows = row_count(&runs);
        if rows == 0 {
            return Ok(None);
        }
        self.batches += 1;
        let schema = &file.decoder.output;
        let mut decoded: Vec<Option<ArrayRef>> = vec![None; file.columns.len()];
        let matches = self.matches(file, &runs, &mut decoded)?;
        decoded.truncate(schema.fields().len());

        let kept = matches.count_set_bits();
        if kept == 0 {
            return Ok(Some(RecordBatch::new_empty(schema.clone())));
        }
        let narrowed = narrow(&runs, &matches);
        let filter = (kept < rows).then(|| {
            let matches = BooleanArray::new(matches, None);
            FilterBuilder::new(&matches).optimize().build()
        });
        let mut columns = Vec::with_capacity(decoded.len());
        for (at, decoded) in decoded.into_iter().enumerate() {
            let whole = match (decoded, &narrowed) {
                (Some(array), _) => array,
                (None, Some(narrowed)) if self.general[at].is_none() => {
                    columns.push(self.column(file, at, narrowed)?);
                    continue;
                }
                (None, _) => self.column(file, at, &runs)?,
            };
            columns.push(match &filter {
                Some(filter) => filter.filter(&whole)?,
                None => whole,
            });
        }
        let options = RecordBatchOptions::new().with_row_count(Some(kept));
        let batch = RecordBatch::try_new_with_options(schema.clone(), columns, &options);
        // The scan's schema may forbid a null that the file has.
        batch.map(Some).map_err(refusal)
    }

    /// The rows to return. The columns that this needs are left in `decoded`.
    fn matches(
        &mut self,
        file: &BoundFile,
        runs: &[Range<usize>],
        decoded: &mut [Option<ArrayRef>],
    ) -> Result<BooleanBuffer> {
        let rows = row_count(runs);
        let are_hints = file.decoder.filtering == Filtering::Hints;
        let (mut matches, mut kept) = (BooleanBuffer::new_set(rows), rows);
        for at in 0..self.predicates.len() {
            if kept == 0 || self.batches <= self.rests_until[at] {
                continue;
            }
            let predicate = &file.decoder.predicates[self.predicates[at]];
            let mut inputs = Vec::with_capacity(predicate.inputs.len());
            for &column in &predicate.inputs {
                if decoded[column].is_none() {
                    decoded[column] = Some(self.column(file, column, runs)?);
                }
                inputs.extend(decoded[column].clone());
            }
            matches = &matches & &predicate.matches(inputs, rows).map_err(refusal)?;
            let before = mem::replace(&mut kept, matches.count_set_bits());
            // Several weak hints can pay together, so each is held to half the standard.
            if are_hints && (before - kept) * 2 * ROWS_PER_REMOVAL < before {
                self.rests_until[at] = self.batches + REST_BATCHES;
            }
        }
        if are_hints && (rows - kept) * ROWS_PER_REMOVAL < rows {
            for until in &mut self.rests_until {
                if *until < self.batches {
                    *until = self.batches + REST_BATCHES;
                }
            }
            return Ok(BooleanBuffer::new_set(rows));
        }
        Ok(matches)
    }

    fn next_runs(&mut self) -> Vec<Range<usize>> {
        let (mut runs, mut room) = (Vec::new(), self.batch_rows);
        while room > 0
            && let Some(mut run) = self.pending.pop_front()
        {
            if run.len() > room {
                self.pending.push_front(run.start + room..run.end);
                run.end = run.start + room;
            }
            room -= run.len();
            runs.push(run);
        }
        runs
    }

    fn column(&mut self, file: &BoundFile, at: usize, runs: &[Range<usize>]) -> Result<ArrayRef> {
        let array = match (&mut self.flat[at], &mut self.general[at], &file.columns[at]) {
            (Some(flat), ..) => flat.read(runs),
            (_, Some(general), binding) => general.read(self.batches, binding, row_count(runs)),
            (.., Binding::Constant(value)) => {
                let zeros = UInt32Array::from_value(0, row_count(runs));
                Ok(take(value, &zeros, None)?)
            }
            _ => Ok(new_null_array(
                file.decoder.schema.field(at).data_type(),
                row_count(runs),
            )),
        };
        array.with_context(|| in_column(file, at))
    }
}

fn check_codecs(file: &BoundFile, group: &RowGroupMetaData) -> Result<()> {
    let mut leaves = Vec::new();
    for binding in &file.columns {
        binding.collect_leaves(&mut leaves);
    }
    let mut chunks = leaves.iter().map(|leaf| group.column(leaf.column.index));
    ensure!(
        chunks.all(|chunk| chunk.compression() != Compression::LZO),
        "it is compressed with LZO, which is not supported"
    );
    Ok(())
}

fn in_column(file: &BoundFile, at: usize) -> String {
    format!("column '{}'", file.decoder.schema.field(at).name())
}

fn row_count(runs: &[Range<usize>]) -> usize {
    runs.iter().map(Range::len).sum()
}

/// The parts of `runs` that match, unless they are too many to be worth reading one by one.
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
