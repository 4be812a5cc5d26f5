//! The batches of a list of files.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::vec;

use nativesource::arrow::array::RecordBatch;
use nativesource::{Context, Counter, Error, Metric, ReadRequest, Result, log};

use crate::decode::Decoder;
use crate::framing;
use crate::layout::Layout;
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

pub struct Reader {
    layout: Arc<Layout>,
    decoder: Decoder,
    waiting: vec::IntoIter<PathBuf>,
    current: Option<(PathBuf, Records)>,
    /// The size of the records in the batch that is being filled.
    record_bytes: usize,
    files_read: Counter,
    bytes_read: Counter,
    bad_records: Counter,
    corrupt_files: Counter,
}

impl Reader {
    pub fn new(layout: Arc<Layout>, files: Vec<PathBuf>, request: ReadRequest) -> Result<Self> {
        Ok(Self {
            decoder: Decoder::new(layout.clone(), request.scan.schema)?,
            layout,
            waiting: files.into_iter(),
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
        while self.has_room() {
            let Some((path, mut records)) = self.resume()? else {
                break;
            };
            let start = records.position();
            let filled = self.fill(&path, &mut records);
            self.bytes_read.add(records.position() - start);
            match filled.with_context(|| cannot_read(&path)) {
                Ok(()) if self.has_room() => {}
                Ok(()) => self.current = Some((path, records)),
                Err(error) => self.skip_corrupt(error)?,
            }
        }
        if self.decoder.rows() == 0 {
            return Ok(None);
        }
        let batch = self.decoder.finish().map(Some);
        match &self.current {
            // A record that overflows a column also fills the batch, so it is the last one read.
            Some((path, records)) => batch.with_context(|| {
                format!("{} up to byte {}", cannot_read(path), records.position())
            }),
            None => batch,
        }
    }

    /// Neither a limit of this library nor a failure of the disk shows that a file is corrupt.
    fn skip_corrupt(&self, error: Error) -> Result<()> {
        if !self.layout.settings.ignore_corrupt_files
            || is_too_large(&error)
            || error.is::<io::Error>()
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

    /// The file that the last batch stopped in, or else the next one.
    fn resume(&mut self) -> Result<Option<(PathBuf, Records)>> {
        if self.current.is_some() {
            return Ok(self.current.take());
        }
        let Some(path) = self.waiting.next() else {
            return Ok(None);
        };
        let records = framing::check(&path, &self.layout)
            .and_then(|()| Records::open(&path, self.layout.settings.framing))
            .with_context(|| cannot_read(&path))?;
        self.files_read.add(1);
        Ok(Some((path, records)))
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

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

fn is_too_large(error: &Error) -> bool {
    error.downcast_ref() == Some(&Fault::TooLarge)
}
