//! Choosing the row groups of a byte range, and the rows within them.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::{mem, vec};

use arrow::array::RecordBatch;
use nativesource::Result;
use parquet::file::metadata::RowGroupMetaData;

use super::decode::{RowGroupReader, row_bytes};
use super::failure::{in_file, refusal, skip_corrupt};
use super::file::ParquetFile;
use super::schema::{self, Binding};
use super::{Constants, Decoder, Piece, fetch, stand_in, statistics};
use crate::metrics::ReadCounters;

/// What the opening of a remote file may request of its data, since it may be far from its turn.
const OPENING_BYTES: u64 = 2 << 20;

/// A file whose columns were matched with those of a decoder.
pub(super) struct BoundFile {
    pub file: ParquetFile,
    pub decoder: Decoder,
    /// One for each column of the decoder's schema.
    pub columns: Vec<Binding>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Estimate {
    pub rows: u64,
    pub bytes: u64,
}

impl BoundFile {
    pub fn new(file: ParquetFile, decoder: &Decoder, constants: &Constants) -> Result<Self> {
        let fields = decoder.schema.fields();
        let columns = schema::bind(&file.metadata, fields, constants, &decoder.settings);
        Ok(Self {
            columns: columns.map_err(refusal)?,
            decoder: decoder.clone(),
            file,
        })
    }

    pub fn pieces(&self) -> Vec<Piece> {
        let groups = self.row_groups().map(|(_, group)| group);
        let groups: Vec<_> = groups.map(|group| (middle(group), group)).collect();
        // Ranges could not keep row groups apart, or in order, if they were laid out otherwise.
        if !groups.is_sorted_by(|a, b| a.0 < b.0) {
            return vec![(0..u64::MAX, self.file.input.size)];
        }
        let wanted = groups.into_iter();
        wanted
            .filter(|(_, group)| statistics::undecided_predicates(self, group).is_some())
            .map(|(middle, group)| (middle..middle + 1, group.compressed_size() as u64))
            .collect()
    }

    /// The rows of one row group stand for those of all, since sizing them may read dictionaries.
    pub fn estimate(&self) -> Result<Estimate> {
        let groups = self.row_groups().map(|(_, group)| group);
        let groups = groups.filter(|group| statistics::undecided_predicates(self, group).is_some());
        let groups: Vec<_> = groups.collect();
        let Some(sample) = groups.get(groups.len() / 2) else {
            return Ok(Estimate::default());
        };
        let counts = groups.iter().map(|group| group.num_rows() as u64);
        let rows = counts.fold(0, u64::saturating_add);
        let output = &self.columns[..self.decoder.output.fields().len()];
        let bytes = rows.saturating_mul(row_bytes(&self.file, output, sample)?);
        Ok(Estimate { rows, bytes })
    }

    fn row_groups(&self) -> impl Iterator<Item = (usize, &RowGroupMetaData)> {
        let groups = self.file.metadata.row_groups().iter().enumerate();
        groups.filter(|(_, group)| group.num_rows() > 0)
    }
}

fn middle(group: &RowGroupMetaData) -> u64 {
    let start = group.columns().first().map_or(0, |first| {
        let dictionary = first.dictionary_page_offset().filter(|&at| at > 0);
        dictionary.unwrap_or(i64::MAX).min(first.data_page_offset())
    });
    start.saturating_add(group.compressed_size() / 2).max(0) as u64
}

pub(crate) struct RangeReader {
    path: Arc<Path>,
    file: BoundFile,
    row_groups: vec::IntoIter<usize>,
    /// With the position of its row group.
    current: Option<(usize, RowGroupReader)>,
    may_remove_rows: bool,
    /// The number of the range's rows before each row group of the file, and then of all.
    first_rows: Vec<u64>,
    /// How many of them were given or ruled out.
    rows_passed: u64,
    counters: ReadCounters,
}

impl RangeReader {
    pub(super) fn new(
        path: &Path,
        mut file: BoundFile,
        range: Range<u64>,
        counters: ReadCounters,
    ) -> Result<Self> {
        let (mut row_groups, may_remove_rows) = match file.decoder.settings.stands_in_for() {
            Some(spark) => {
                let within = stand_in::row_groups(&file.file, &range)?;
                let may_remove_rows = stand_in::check_chunks(&mut file, &within, spark)?;
                (within, may_remove_rows)
            }
            None => {
                let groups = file.row_groups();
                let within = groups.filter(|(_, group)| range.contains(&middle(group)));
                (within.map(|(index, _)| index).collect(), true)
            }
        };
        let mut first_rows = vec![0];
        for (index, group) in file.file.metadata.row_groups().iter().enumerate() {
            let rows = row_groups
                .binary_search(&index)
                .map_or(0, |_| group.num_rows());
            first_rows.push(first_rows[index] + rows as u64);
        }
        if let Some(fetcher) = file.file.input.fetcher() {
            let before = row_groups.len();
            fetch::plan(&file, fetcher, &mut row_groups)?;
            let skipped = before - row_groups.len();
            counters.row_groups_skipped.add(skipped as u64);
            fetcher.start(OPENING_BYTES)?;
        }
        Ok(Self {
            path: path.into(),
            row_groups: row_groups.into_iter(),
            file,
            current: None,
            may_remove_rows,
            first_rows,
            rows_passed: 0,
            counters,
        })
    }

    /// The names of the file's own columns.
    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        let root = self.file.file.metadata.file_metadata().schema();
        root.get_fields().iter().map(|column| column.name())
    }

    /// The next batch, which is empty if no row of a stretch matched. `wanted` is a hint: how many
    /// more rows the caller needs. There must be no call after the end.
    pub fn next(&mut self, wanted: usize) -> Result<Option<RecordBatch>> {
        let batch = in_file(&self.path.clone(), || self.decode(wanted));
        let bytes = self.file.file.input.take_bytes_read();
        self.counters.bytes.add(bytes);
        if let Ok(batch) = &batch {
            self.count_rows(batch.as_ref().map_or(0, RecordBatch::num_rows) as u64);
        }
        let batch = skip_corrupt(batch, self.file.decoder.settings.ignore_corrupt_files)?;
        self.counters.corrupt_files.add(batch.is_none().into());
        Ok(batch.flatten())
    }

    /// After a failure, Spark's reader resumes at the sum of these two counts.
    fn count_rows(&mut self, given: u64) {
        let passed = match &self.current {
            Some((index, reader)) => match reader.next_row() {
                Some(row) => self.first_rows[*index] + row as u64,
                None => self.first_rows[index + 1],
            },
            None => self.first_rows[self.first_rows.len() - 1],
        };
        let before = mem::replace(&mut self.rows_passed, passed);
        self.counters.rows_given.add(given);
        self.counters.rows_ruled_out.add(passed - before - given);
    }

    fn decode(&mut self, wanted: usize) -> Result<Option<RecordBatch>> {
        loop {
            if let Some((_, current)) = &mut self.current
                && let Some(batch) = current.next(&self.file)?
            {
                return Ok(Some(batch));
            }
            self.current = None;
            let Some(index) = self.row_groups.next() else {
                return Ok(None);
            };
            let group = self.file.file.metadata.row_group(index);
            let Some(mut predicates) = statistics::undecided_predicates(&self.file, group) else {
                self.counters.row_groups_skipped.add(1);
                continue;
            };
            if let Some(fetcher) = self.file.file.input.fetcher() {
                fetcher.enter_row_group(index)?;
            }
            let (rows, pages) = statistics::candidate_rows(&self.file, group, &predicates);
            self.counters.row_groups.add(1);
            self.counters.pages_skipped.add(pages);
            if !self.may_remove_rows {
                predicates.clear();
            }
            let reader = RowGroupReader::new(&self.file, index, rows, predicates, wanted);
            self.current = Some((index, reader?));
        }
    }
}
