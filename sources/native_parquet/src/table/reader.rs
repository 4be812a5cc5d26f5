//! Reading the files of one partition, one after the other.

use std::ops::Range;
use std::{iter, vec};

use arrow::array::RecordBatch;
use arrow::datatypes::Schema;
use file_listing::{DataFile, DirectoryColumns, InputFile, Keys, cannot_read};
use nativesource::schema::plain_field;
use nativesource::{
    Batches, Context, ReadRequest, ReaderFactory, Result, ScanRequest, TaskContext,
};
use serde::{Deserialize, Serialize};

use super::{WatchedRange, directory_columns};
use crate::format::{self, Constants, Decoder, Filtering, RangeReader};
use crate::metrics::ReadCounters;
use crate::settings::{InferenceSettings, ReadSettings};

/// What all partitions of a scan share.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TableReader {
    pub(super) keys: Keys,
    pub(super) settings: ReadSettings,
}

/// A byte range of a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Split {
    pub(super) file: DataFile,
    pub(super) range: Range<u64>,
    /// If the range was chosen by the footer.
    pub(super) footer_checksum: Option<u32>,
}

impl ReaderFactory for TableReader {
    type Partition = Vec<Split>;

    fn read(self, splits: Vec<Split>, request: ReadRequest) -> Result<impl Batches> {
        let scan = request.scan;
        let decoder = Decoder::new(&scan, Filtering::Exact, self.settings.clone())?;
        let mut reader = PartitionReader {
            directories: directory_columns(self.keys, &scan, &decoder, &self.settings),
            decoder: decoder.with_threads(request.threads),
            settings: self.settings,
            splits: splits.into_iter(),
            current: None,
            wanted: scan.limit.unwrap_or(usize::MAX),
            counters: ReadCounters::of(&request.task),
            task: request.task,
        };
        Ok(iter::from_fn(move || reader.next().transpose()))
    }
}

struct PartitionReader {
    directories: DirectoryColumns,
    decoder: Decoder,
    settings: ReadSettings,
    splits: vec::IntoIter<Split>,
    current: Option<WatchedRange>,
    wanted: usize,
    counters: ReadCounters,
    task: TaskContext,
}

impl PartitionReader {
    fn next(&mut self) -> Result<Option<RecordBatch>> {
        while self.wanted > 0 {
            let Some(current) = &mut self.current else {
                let Some(split) = self.splits.next() else {
                    break;
                };
                let (file, open) = (&split.file, |input: &_| self.open(&split, input));
                self.current = WatchedRange::open(&file.path, Some(&file.version), open)?;
                continue;
            };
            match current.next(self.wanted)? {
                Some(batch) if batch.num_rows() > 0 => {
                    let rows = batch.num_rows().min(self.wanted);
                    self.wanted -= rows;
                    let is_whole = rows == batch.num_rows();
                    return Ok(Some(if is_whole {
                        batch
                    } else {
                        batch.slice(0, rows)
                    }));
                }
                Some(_) => {}
                None => self.current = None,
            }
            // A selective filter can go on for long without a batch.
            self.task.check_cancelled()?;
        }
        Ok(None)
    }

    fn open(&self, split: &Split, input: &InputFile) -> Result<Option<RangeReader>> {
        let constants = self.directories.constants(&split.file.values);
        let constants = constants.with_context(|| cannot_read(&split.file.path))?;
        let reader = split.open(input, &self.decoder, &constants, &self.counters)?;
        if let Some(reader) = &reader
            && self.directories.are_repeated(reader.column_names())
        {
            self.check_repeated_columns(split, input)?;
        }
        Ok(reader)
    }

    /// Reads the columns that the file shares with its directories, in the file's own types.
    fn check_repeated_columns(&self, split: &Split, input: &InputFile) -> Result<()> {
        let settings = InferenceSettings::with_every_type();
        let own = format::infer_fields(iter::once(&*split.file.path), &settings)?;
        let own = own.unwrap_or_default();
        let repeated = self.directories.repeated_in(&own).into_iter();
        let schema = Schema::new(Vec::from_iter(
            repeated.filter_map(|at| plain_field(&own[at])),
        ));
        let scan = ScanRequest::new(schema.into());
        let decoder = Decoder::new(&scan, Filtering::Exact, self.settings.clone())?;
        let uncounted = ReadCounters::of(&TaskContext::default());
        if let Some(mut reader) = split.open(input, &decoder, &Constants::new(), &uncounted)? {
            while let Some(batch) = reader.next(usize::MAX)? {
                let agreement = self.directories.check(&split.file.values, &batch);
                agreement.with_context(|| cannot_read(&split.file.path))?;
                self.task.check_cancelled()?;
            }
        }
        Ok(())
    }
}

impl Split {
    fn open(
        &self,
        input: &InputFile,
        decoder: &Decoder,
        constants: &Constants,
        counters: &ReadCounters,
    ) -> Result<Option<RangeReader>> {
        decoder.open(
            &self.file.path,
            input,
            self.footer_checksum,
            self.range.clone(),
            constants,
            counters,
        )
    }
}
