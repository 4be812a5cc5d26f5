//! An open file and its footer.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use nativesource::{Context, Error, Result, bail, ensure};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};

use super::failure::refusal;
use super::screening::{self, ENCRYPTED};

const MAGIC: &[u8] = b"PAR1";
const ENCRYPTED_MAGIC: &[u8] = b"PARE";

pub(super) struct ParquetFile {
    pub input: Arc<Input>,
    pub metadata: Arc<ParquetMetaData>,
    footer: Bytes,
}

/// What the planning of a scan knew of a file. Its ranges and its pruning hold for no other.
#[derive(Clone, Copy, Default)]
pub(crate) struct Expected {
    pub size: Option<u64>,
    pub footer_checksum: Option<u32>,
}

impl ParquetFile {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(refusal)?;
        let size = file.metadata()?.len();
        let bytes_read = AtomicU64::new(0);
        let file = Arc::new(CountedFile { file, bytes_read });
        let input = Arc::new(Input { file, size });
        let footer = read_footer(&input)?;
        let metadata = parse_footer(footer.clone())?;
        Ok(Self {
            input,
            metadata,
            footer,
        })
    }

    pub fn footer_checksum(&self) -> u32 {
        let mut checksum = flate2::Crc::new();
        checksum.update(&self.footer);
        checksum.sum()
    }

    pub fn check(&self, expected: Expected) -> Result<()> {
        const CHANGED: &str = "it changed after the scan was planned";
        let found = self.input.size;
        if let Some(size) = expected.size {
            ensure!(
                size == found,
                "{CHANGED}: expected {size} bytes but found {found}"
            );
        }
        if let Some(checksum) = expected.footer_checksum {
            ensure!(
                checksum == self.footer_checksum(),
                "{CHANGED}: it has another footer"
            );
        }
        Ok(())
    }
}

fn read_footer(input: &Input) -> Result<Bytes> {
    let size = input.size;
    ensure!(size > 0, "it is empty, so it is not a Parquet file");
    let tail = input.read(size.saturating_sub(8)..size)?;
    if size < 12 || !tail.ends_with(MAGIC) {
        match &input.read(0..size.min(4))?[..] {
            MAGIC => bail!("it is truncated: it starts as a Parquet file but has no footer"),
            ENCRYPTED_MAGIC => bail!(refusal(Error::msg(ENCRYPTED))),
            _ => bail!("it is not a Parquet file: it neither starts nor ends with PAR1"),
        }
    }
    let length = u64::from(u32::from_le_bytes(tail[..4].try_into()?));
    ensure!(
        length <= size - 12,
        "it is corrupt: its footer claims {length} bytes of the file's {size}"
    );
    Ok(input.read(size - 8 - length..size - 8)?)
}

/// Every partition of a large file needs its footer, and comparing bytes is far cheaper than parsing
/// them. As the bytes are the key, a file that was replaced cannot get a stale answer.
fn parse_footer(bytes: Bytes) -> Result<Arc<ParquetMetaData>> {
    const KEPT: usize = 4;
    const WORTH_KEEPING: usize = 32 << 10;
    static RECENT: Mutex<VecDeque<(Bytes, Arc<ParquetMetaData>)>> = Mutex::new(VecDeque::new());
    let recent = || RECENT.lock().unwrap_or_else(PoisonError::into_inner);

    if let Some((_, metadata)) = recent().iter().find(|(known, _)| *known == bytes) {
        return Ok(metadata.clone());
    }
    screening::check(&bytes).map_err(refusal)?;
    let metadata = ParquetMetaDataReader::decode_metadata(&bytes);
    let metadata = Arc::new(metadata.context("its footer is corrupt")?);
    for group in metadata.row_groups() {
        let rows = group.num_rows();
        ensure!(rows >= 0, "it is corrupt: a row group claims {rows} rows");
    }
    if bytes.len() >= WORTH_KEEPING {
        let mut recent = recent();
        recent.truncate(KEPT - 1);
        recent.push_front((bytes, metadata.clone()));
    }
    Ok(metadata)
}

/// Reads by position, so all columns share one descriptor. The file is not mapped into memory, where
/// its truncation by another process would kill the host.
#[derive(Clone)]
pub(super) struct Input {
    file: Arc<CountedFile>,
    pub size: u64,
}

struct CountedFile {
    file: File,
    bytes_read: AtomicU64,
}

impl CountedFile {
    fn count(&self, bytes: usize) {
        self.bytes_read.fetch_add(bytes as u64, Ordering::Relaxed);
    }
}

impl Input {
    /// How many bytes were read since the last call.
    pub fn take_bytes_read(&self) -> u64 {
        self.file.bytes_read.swap(0, Ordering::Relaxed)
    }

    pub fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        if range.start > range.end || range.end > self.size {
            let size = self.size;
            let message = format!("the bytes {range:?} are beyond the file's {size}");
            return Err(io::Error::other(message));
        }
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.file.file.read_exact_at(&mut bytes, range.start)?;
        self.file.count(bytes.len());
        Ok(bytes.into())
    }
}

impl Length for Input {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for Input {
    type T = BufReader<Cursor>;

    /// Few page headers are longer than the buffer, and the larger reads of a copy pass it by.
    fn get_read(&self, position: u64) -> Result<Self::T, ParquetError> {
        let file = self.file.clone();
        Ok(BufReader::with_capacity(256, Cursor { file, position }))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        Ok(self.read(start..start.saturating_add(length as u64))?)
    }
}

pub(super) struct Cursor {
    file: Arc<CountedFile>,
    position: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.file.read_at(buffer, self.position)?;
        self.file.count(count);
        self.position += count as u64;
        Ok(count)
    }
}
