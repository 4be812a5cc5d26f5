//! Reading the files of one partition, one after the other.

use std::ops::Range;
use std::{iter, vec};

use arrow::array::RecordBatch;
use nativesource::{Batches, ReadRequest, ReaderFactory, Result, TaskContext};
use serde::{Deserialize, Serialize};

use super::directories::{DataFile, DirectoryColumns};
use crate::format::{Decoder, Expected, Filtering, RangeReader};
use crate::metrics::ReadCounters;
use crate::settings::ReadSettings;

/// What all partitions of a scan share.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TableReader {
    pub(super) keys: Vec<String>,
    pub(super) time_zone: Option<String>,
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
        let time_zone = self.time_zone.as_deref();
        let case = self.settings.case;
        let decoder = Decoder::new(&scan, Filtering::Exact, self.settings)?;
        let mut reader = PartitionReader {
            directories: DirectoryColumns::new(&self.keys, decoder.schema(), time_zone, case)?,
            decoder,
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
    splits: vec::IntoIter<Split>,
    current: Option<RangeReader>,
    wanted: usize,
    counters: ReadCounters,
    task: TaskContext,
}

impl PartitionReader {
    fn next(&mut self) -> Result<Option<RecordBatch>> {
        while self.wanted > 0 {
            let Some(current) = &mut self.current else {
                let Some(Split {
                    file,
                    range,
                    footer_checksum,
                }) = self.splits.next()
                else {
                    break;
                };
                let constants = self.directories.constants(&file)?;
                let expected = Expected {
                    size: Some(file.size),
                    footer_checksum,
                };
                self.current =
                    self.decoder
                        .open(&file.path, expected, range, &constants, &self.counters)?;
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
}
