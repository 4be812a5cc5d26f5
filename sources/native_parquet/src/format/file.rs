//! An open file and its footer.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use hadoop_crc::Checksums;
use nativesource::{Error, Result, bail, ensure};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::file::reader::{ChunkReader, Length};

use super::failure::refusal;
use super::footer::{self, ENCRYPTED};
use super::thrift;

const MAGIC: &[u8] = b"PAR1";
const ENCRYPTED_MAGIC: &[u8] = b"PARE";
/// Up to this size, one read of the whole file costs about as much as those of a few pages.
const SMALL_FILE_BYTES: u64 = 128 << 10;

pub(super) struct ParquetFile {
    pub input: Arc<Input>,
    pub metadata: Arc<ParquetMetaData>,
    footer: Bytes,
}

impl ParquetFile {
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_with(path, false)
    }

    /// With `hadoop_checksums`, what is read is verified by the file's `.crc`, if it has one.
    pub fn open_with(path: &Path, hadoop_checksums: bool) -> Result<Self> {
        let file = File::open(path).map_err(refusal)?;
        let size = file.metadata()?.len();
        Self::new(file.into(), size, hadoop_checksums.then_some(path))
    }

    /// `checked_as` is the file's path, if its `.crc` is to be used.
    pub fn new(file: Arc<File>, size: u64, checked_as: Option<&Path>) -> Result<Self> {
        let mut input = Input {
            file: CountedFile::new(file, size)?.into(),
            checksums: None,
            size,
        };
        // This comes first, since it has the better words for a file that is cut off.
        let (start, footer) = read_footer(&input)?;
        if let Some(path) = checked_as {
            input.checksums = Checksums::open(path, size)?.map(Arc::new);
            input.verify(start, &footer)?;
        }
        Ok(Self {
            input: input.into(),
            metadata: footer::parse(footer.clone())?,
            footer,
        })
    }

    /// The input for a chunk's pages. Those that have checksums of their own do without Hadoop's.
    pub fn input_of(&self, chunk: &ColumnChunkMetaData) -> io::Result<Arc<Input>> {
        const CRC_FIELD: i64 = 4;
        const BYTES_UP_TO_CRC: u64 = 32;
        if self.input.checksums.is_some() {
            let input = Input {
                checksums: None,
                ..Input::clone(&self.input)
            };
            let start = chunk.data_page_offset() as u64;
            let header = input.read(start..input.size.min(start + BYTES_UP_TO_CRC))?;
            if thrift::Reader(&header).find(CRC_FIELD) == Some(thrift::I32) {
                return Ok(input.into());
            }
        }
        Ok(self.input.clone())
    }

    pub fn footer_checksum(&self) -> u32 {
        crc32fast::hash(&self.footer)
    }
}

/// Where the footer starts, and its bytes.
fn read_footer(input: &Input) -> Result<(u64, Bytes)> {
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
    let start = size - 8 - length;
    Ok((start, input.read(start..size - 8)?))
}

/// Reads by position, so all columns share one descriptor. The file is not mapped into memory, where
/// its truncation by another process would kill the host.
#[derive(Clone)]
pub(super) struct Input {
    file: Arc<CountedFile>,
    checksums: Option<Arc<Checksums>>,
    pub size: u64,
}

struct CountedFile {
    file: Arc<File>,
    /// All of a small file.
    contents: Option<Bytes>,
    bytes_read: AtomicU64,
}

impl CountedFile {
    fn new(file: Arc<File>, size: u64) -> io::Result<Self> {
        let mut counted = Self {
            file,
            contents: None,
            bytes_read: AtomicU64::new(0),
        };
        if size <= SMALL_FILE_BYTES {
            counted.contents = Some(counted.read(0..size)?);
        }
        Ok(counted)
    }

    /// The range lies within the file.
    fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        if let Some(contents) = &self.contents {
            return Ok(contents.slice(range.start as usize..range.end as usize));
        }
        let length = range.end - range.start;
        let mut bytes = vec![0; length as usize];
        self.file.read_exact_at(&mut bytes, range.start)?;
        self.bytes_read.fetch_add(length, Ordering::Relaxed);
        Ok(bytes.into())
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
        let bytes = self.file.read(range.clone())?;
        self.verify(range.start, &bytes)?;
        Ok(bytes)
    }

    fn verify(&self, start: u64, bytes: &[u8]) -> io::Result<()> {
        match &self.checksums {
            Some(checksums) => checksums.verify(&self.file.file, start, bytes),
            None => Ok(()),
        }
    }
}

impl Length for Input {
    fn len(&self) -> u64 {
        self.size
    }
}

/// For copying chunks into another file.
impl ChunkReader for Input {
    type T = Cursor;

    fn get_read(&self, position: u64) -> Result<Self::T, ParquetError> {
        let input = self.clone();
        Ok(Cursor { input, position })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        Ok(self.read(start..start.saturating_add(length as u64))?)
    }
}

pub(super) struct Cursor {
    input: Input,
    position: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let end = self.input.size.min(self.position + buffer.len() as u64);
        let bytes = self.input.read(self.position..end)?;
        self.position = end;
        bytes.as_ref().read(buffer)
    }
}
