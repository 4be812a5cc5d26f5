//! The batches of a list of files.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use file_listing::{DataFile, DirectoryColumns, Keys, Version, cannot_read};
use nativesource::arrow::array::RecordBatch;
use nativesource::arrow::datatypes::{Schema, SchemaRef};
use nativesource::{Context, Counter, Error, Metric, ReadRequest, Result, ScanRequest, log};

use crate::decode::Decoder;
use crate::layout::Layout;
use crate::queue::{Opener, Queue};
use crate::records::Records;
use crate::wire::Fault;

pub const FILES_READ: Metric = Metric::count("files_read", "files read");
pub const BYTES_READ: Metric = Metric::bytes("bytes_read", "bytes read");
pub const BAD_RECORDS: Metric = Metric::count("bad_records", "bad records read as nulls");
pub const CORRUPT_FILES: Metric = Metric::count("corrupt_files", "corrupt files skipped");

const BATCH_ROWS: usize = 2048;
const BATCH_BYTES: usize = 16 << 20;

/// A file of nothing but bad records must not flood the log.
const WARNINGS_PER_READER: u64 = 10;

/// A file to read.
#[derive(Clone)]
pub struct Entry {
    pub path: PathBuf,
    /// Those of its `key=value` directories.
    pub values: Vec<String>,
    pub version: Option<Version>,
}

impl From<PathBuf> for Entry {
    fn from(path: PathBuf) -> Self {
        Self {
            path,
            values: Vec::new(),
            version: None,
        }
    }
}

impl From<DataFile> for Entry {
    fn from(file: DataFile) -> Self {
        Self {
            path: file.path,
            values: file.values,
            version: Some(file.version),
        }
    }
}

/// The columns of a scan, divided between directories and records.
pub struct Columns {
    directories: DirectoryColumns,
    /// Those that only records give, then those that the directories give too.
    pub decoded: SchemaRef,
    has_repeated: bool,
}

impl Columns {
    pub fn new(keys: Keys, scan: &ScanRequest, layout: &Layout) -> Self {
        let directories =
            DirectoryColumns::new(keys, &scan.table_schema, scan.schema.clone(), false);
        let own = layout.schema();
        let repeated = directories.repeated_in(own.fields());
        let others = directories
            .others()
            .into_iter()
            .map(|at| &scan.schema.fields()[at]);
        let decoded = others.chain(repeated.iter().map(|&at| &own.fields()[at]));
        Self {
            decoded: Arc::new(Schema::new(Vec::from_iter(decoded.cloned()))),
            has_repeated: !repeated.is_empty(),
            directories,
        }
    }

    /// A batch has one value for each directory column, and a disagreement must name its file.
    fn may_share_batch(&self, one: &Entry, other: &Entry) -> bool {
        self.directories.is_empty() || (one.values == other.values && !self.has_repeated)
    }
}

pub struct Reader {
    layout: Arc<Layout>,
    columns: Columns,
    decoder: Decoder,
    waiting: Queue,
    /// The file that was opened last, and its records unless they have ended.
    current: Option<(Entry, Option<Records>)>,
    /// The size of the records in the batch that is being filled.
    record_bytes: usize,
    files_read: Counter,
    bytes_read: Counter,
    bad_records: Counter,
    corrupt_files: Counter,
}

impl Reader {
    pub fn new(
        layout: Arc<Layout>,
        keys: Keys,
        verify_checksums: bool,
        files: Vec<Entry>,
        request: ReadRequest,
    ) -> Result<Self> {
        let columns = Columns::new(keys, &request.scan, &layout);
        let opener = Opener {
            store: request.task.files().clone(),
            layout: layout.clone(),
            verify_checksums,
        };
        Ok(Self {
            decoder: Decoder::new(layout.clone(), columns.decoded.clone())?,
            layout,
            columns,
            waiting: Queue::new(opener, files),
            current: None,
            record_bytes: 0,
            files_read: request.task.counter(&FILES_READ),
            bytes_read: request.task.counter(&BYTES_READ),
            bad_records: request.task.counter(&BAD_RECORDS),
            corrupt_files: request.task.counter(&CORRUPT_FILES),
        })
    }

    fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        self.record_bytes = 0;
        while self.has_room()
            && let Some((file, mut records)) = self.resume()?
        {
            let start = records.position();
            let filled = self.fill(&file.path, &mut records);
            self.bytes_read.add(records.position() - start);
            let has_more = match filled.with_context(|| cannot_read(&file.path)) {
                Ok(()) => !self.has_room(),
                Err(error) => self.skip_corrupt(error).map(|()| false)?,
            };
            self.current = Some((file, has_more.then_some(records)));
        }
        let Some((file, records)) = self.current.as_ref().filter(|_| self.decoder.rows() > 0)
        else {
            return Ok(None);
        };
        let batch = match records {
            // A record that overflows a column also fills the batch, so it is the last one read.
            Some(records) => self.decoder.finish().with_context(|| {
                format!(
                    "{} up to byte {}",
                    cannot_read(&file.path),
                    records.position()
                )
            }),
            None => self.decoder.finish(),
        };
        let batch = self.columns.directories.complete(&file.values, batch?);
        batch.map(Some).with_context(|| cannot_read(&file.path))
    }

    /// Neither a limit of this library, a failure of the disk or the store, nor a change shows that a file is corrupt.
    fn skip_corrupt(&self, error: Error) -> Result<()> {
        let is_no_mismatch = |cause: &io::Error| cause.kind() != ErrorKind::InvalidData;
        if !self.layout.settings.ignore_corrupt_files
            || is_too_large(&error)
            || error.downcast_ref().is_some_and(is_no_mismatch)
        {
            return Err(error);
        }
        self.corrupt_files.add(1);
        log::warn!("skipping what is left of a corrupt file: {error:#}");
        Ok(())
    }

    fn has_room(&self) -> bool {
        self.decoder.rows() < BATCH_ROWS && self.record_bytes + self.decoder.size() < BATCH_BYTES
    }

    /// The file that the last batch stopped in, or else the next one that the batch has a place for.
    fn resume(&mut self) -> Result<Option<(Entry, Records)>> {
        if let Some((file, Some(records))) = self.current.take_if(|(_, records)| records.is_some())
        {
            return Ok(Some((file, records)));
        }
        let last = self.current.as_ref().filter(|_| self.decoder.rows() > 0);
        let fits =
            |next: &Entry| last.is_none_or(|(last, _)| self.columns.may_share_batch(last, next));
        let next = self.waiting.next_if(fits)?;
        Ok(next.inspect(|_| self.files_read.add(1)))
    }

    /// Decodes until the batch is full or the file ends.
    fn fill(&mut self, path: &Path, records: &mut Records) -> Result<()> {
        while self.has_room()
            && let Some(frame) = records.next_frame()?
        {
            self.record_bytes += frame.length;
            let Err(cause) = self.decoder.push(records.body(frame)?) else {
                continue;
            };
            if is_too_large(&cause) {
                return Err(
                    cause.context(format!("the record at byte {} is too large", frame.start))
                );
            }
            let cause = cause.context(format!("the record at byte {} is bad", frame.start));
            if !self.layout.settings.permissive {
                return Err(cause);
            }
            self.decoder.push_nulls()?;
            self.bad_records.add(1);
            if self.bad_records.total() <= WARNINGS_PER_READER {
                log::warn!("reading a row of nulls from {}: {cause:#}", path.display());
            }
        }
        Ok(())
    }
}

impl Iterator for Reader {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_batch().transpose()
    }
}

fn is_too_large(error: &Error) -> bool {
    error.downcast_ref() == Some(&Fault::TooLarge)
}
