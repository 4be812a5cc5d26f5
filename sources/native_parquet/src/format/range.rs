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
use super::statistics::bloom;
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
            return vec![Piece::whole_file(self.file.input.size)];
        }
        let piece = |(middle, group): (u64, &RowGroupMetaData)| {
            let undecided = statistics::undecided_predicates(self, group)?;
            Some(Piece {
                range: middle..middle + 1,
                weight: self
                    .summary_of(group)
                    .map_or(group.compressed_size() as u64, |_| 0),
                rows: Some(group.num_rows() as u64),
                standing: statistics::standing(self, group, undecided.is_empty()),
            })
        };
        groups.into_iter().filter_map(piece).collect()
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

    /// The partial row of a row group that need not be decoded.
    fn summary_of(&self, group: &RowGroupMetaData) -> Option<RecordBatch> {
        self.decoder.summary.as_ref()?.of_footer(self, group)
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
    /// The partial rows that came from the footer.
    summaries: Vec<RecordBatch>,
    row_groups: vec::IntoIter<usize>,
    /// With the position of its row group.
    current: Option<(usize, RowGroupReader)>,
    may_remove_rows: bool,
    /// The number of the range's rows that come before each row group of the file, and then of all.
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
        let groups = file.file.metadata.row_groups();
        let mut summaries = Vec::new();
        row_groups.retain(|&at| {
            file.summary_of(&groups[at])
                .map(|row| summaries.push(row))
                .is_none()
        });
        counters.row_groups_summarized.add(summaries.len() as u64);
        // The most promising ones spare the others. A fetcher can only go forwards.
        if file.decoder.leaders.is_some() && file.file.input.fetcher().is_none() {
            let ranked = |&at: &usize| (statistics::standing(&file, &groups[at], false).best, at);
            let mut ranked = Vec::from_iter(row_groups.iter().map(ranked));
            ranked.sort_by(|a, b| a.0.compare(&b.0));
            row_groups = ranked.into_iter().map(|(_, at)| at).collect();
        }
        let (mut first_rows, mut rows) = (vec![0; groups.len()], 0);
        for &at in &row_groups {
            first_rows[at] = rows;
            rows += groups[at].num_rows() as u64;
        }
        first_rows.push(rows);
        if let Some(fetcher) = file.file.input.fetcher() {
            fetch::plan(&file, fetcher, &mut row_groups, &counters)?;
            fetcher.start(OPENING_BYTES)?;
        }
        Ok(Self {
            path: path.into(),
            summaries,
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
        if let Some(row) = self.summaries.pop() {
            return Ok(Some(row));
        }
        let batch = in_file(&self.path.clone(), || self.decode(wanted));
        let bytes = self.file.file.input.take_bytes_read();
        self.counters.bytes.add(bytes);
        if let Ok(batch) = &batch {
            self.count_rows(batch.as_ref().map_or(0, RecordBatch::num_rows) as u64);
        }
        let batch = skip_corrupt(batch, self.file.decoder.settings.ignore_corrupt_files)?;
        self.counters.corrupt_files.add(batch.is_none().into());
        match (batch.flatten(), &self.file.decoder.summary) {
            (Some(batch), Some(summary)) if batch.num_rows() > 0 => {
                summary.of_batch(&batch).map(Some)
            }
            (batch, _) => Ok(batch),
        }
    }

    /// After a failure, Spark's reader resumes at the sum of these two counts.
    fn count_rows(&mut self, given: u64) {
        let passed = match &self.current {
            Some((index, reader)) => {
                let rows = self.file.file.metadata.row_group(*index).num_rows() as usize;
                self.first_rows[*index] + reader.next_row().unwrap_or(rows) as u64
            }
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
            } else if bloom::rules_out(&self.file, group, &predicates) {
                self.counters.row_groups_skipped.add(1);
                self.counters.bloom_filter_skips.add(1);
                continue;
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
