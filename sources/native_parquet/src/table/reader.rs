//! Reading the files of one partition, one after the other. Those of a store are opened ahead.

use std::collections::VecDeque;
use std::iter;
use std::ops::Range;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::compute::concat_batches;
use arrow::datatypes::Schema;
use file_listing::{Background, DataFile, DirectoryColumns, InputFile, Keys, cannot_read};
use nativesource::files::is_location;
use nativesource::schema::plain_field;
use nativesource::{
    Batches, Context, ReadRequest, ReaderFactory, Result, ScanRequest, TaskContext,
};
use serde::{Deserialize, Serialize};

use super::{WatchedRange, directory_columns};
use crate::format::{self, Constants, Decoder, Filtering, Opener, RangeReader};
use crate::metrics::ReadCounters;
use crate::settings::{InferenceSettings, ReadSettings};

/// How many files of a store are opened before their turn.
const FILES_AHEAD: usize = 16;
/// The memory of the partial rows that are joined into one batch.
const PARTIAL_ROWS_BYTES: usize = 1 << 20;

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
    /// If the range was chosen by the footer, or the planner has fetched that anyway.
    pub(super) footer_checksum: Option<u32>,
}

impl ReaderFactory for TableReader {
    type Partition = Vec<Split>;

    fn read(self, splits: Vec<Split>, request: ReadRequest) -> Result<impl Batches> {
        let scan = request.scan;
        let decoder = Decoder::new(&scan, Filtering::Exact, self.settings.clone())?;
        let decoder = decoder.with_runtime_filters(&request.runtime_filters);
        let opener = SplitOpener {
            directories: directory_columns(self.keys, &scan, &decoder, &self.settings),
            decoder: decoder.with_threads(request.threads),
            settings: self.settings,
            counters: ReadCounters::of(&request.task),
            task: request.task,
        };
        let mut reader = PartitionReader {
            opener: opener.into(),
            current: None,
            opening: VecDeque::new(),
            splits: splits.into(),
            files_ahead: match scan.limit.is_some() || scan.top_n.is_some() {
                true => 0,
                false => FILES_AHEAD,
            },
            wanted: scan.limit.unwrap_or(usize::MAX),
        };
        let next = match scan.aggregation {
            Some(_) => PartitionReader::next_partial_rows,
            None => PartitionReader::next,
        };
        Ok(iter::from_fn(move || next(&mut reader).transpose()))
    }
}

struct PartitionReader {
    opener: Arc<SplitOpener>,
    current: Option<WatchedRange>,
    /// These come next, and then the splits.
    opening: VecDeque<Background<Result<Option<WatchedRange>>>>,
    splits: VecDeque<Split>,
    /// Under a limit or an order, this grows with each file that was not enough.
    files_ahead: usize,
    wanted: usize,
}

impl PartitionReader {
    fn next(&mut self) -> Result<Option<RecordBatch>> {
        while self.wanted > 0 {
            let Some(current) = &mut self.current else {
                let Some(opened) = self.open_next() else {
                    break;
                };
                self.current = opened?;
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
            self.opener.task.check_cancelled()?;
        }
        Ok(None)
    }

    /// They come one at a time, and each batch has its cost in the host.
    fn next_partial_rows(&mut self) -> Result<Option<RecordBatch>> {
        let (mut rows, mut bytes) = (Vec::new(), 0);
        while bytes < PARTIAL_ROWS_BYTES
            && let Some(row) = self.next()?
        {
            bytes += size_of::<RecordBatch>() + row.get_array_memory_size();
            rows.push(row);
            self.opener.task.check_cancelled()?;
        }
        let batch = rows
            .first()
            .map(|first| concat_batches(first.schema_ref(), &rows));
        Ok(batch.transpose()?)
    }

    /// `None` at the end. Within that, `None` for a file that is skipped.
    fn open_next(&mut self) -> Option<Result<Option<WatchedRange>>> {
        while self.opening.len() <= self.files_ahead
            && (self.splits.front()).is_some_and(|split| is_location(&split.file.path))
            && let Some(split) = self.splits.pop_front()
        {
            let opener = self.opener.clone();
            let opening = Background::start(move || opener.open(&split));
            self.opening.push_back(opening);
        }
        self.files_ahead = FILES_AHEAD.min(2 * self.files_ahead + 1);
        match self.opening.pop_front() {
            Some(opening) => Some(opening.wait()),
            None => Some(self.opener.open(&self.splits.pop_front()?)),
        }
    }
}

struct SplitOpener {
    directories: DirectoryColumns,
    decoder: Decoder,
    settings: ReadSettings,
    counters: ReadCounters,
    task: TaskContext,
}

impl SplitOpener {
    fn open(&self, split: &Split) -> Result<Option<WatchedRange>> {
        let file = &split.file;
        let constants = self.directories.constants(&file.values);
        let constants = constants.with_context(|| cannot_read(&file.path))?;
        if !self.decoder.may_match(&constants) {
            self.counters.files_skipped.add(1);
            return Ok(None);
        }
        let open = |input: &_| self.open_range(split, input, &constants);
        WatchedRange::open(self.task.files(), &file.path, Some(&file.version), open)
    }

    fn open_range(
        &self,
        split: &Split,
        input: &InputFile,
        constants: &Constants,
    ) -> Result<Option<RangeReader>> {
        let reader = split.open(input, &self.decoder, constants, &self.counters)?;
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
        let opener = Opener::new(self.task.files().clone());
        let own = format::infer_fields(&opener, iter::once(&split.file), &settings)?;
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
