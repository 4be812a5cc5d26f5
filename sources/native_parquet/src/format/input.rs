//! The bytes of an open file, wherever it is.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use file_listing::InputFile;
use hadoop_crc::Checksums;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use super::fetch::Fetcher;

/// Up to this size, one read of the whole file costs about as much as those of a few pages.
const SMALL_FILE_BYTES: u64 = 128 << 10;

/// Reads by position, so all columns share one descriptor. The file is not mapped into memory, where
/// its truncation by another process would kill the host.
#[derive(Clone)]
pub(super) struct Input {
    file: Arc<CountedFile>,
    checksums: Option<Arc<Checksums>>,
    pub size: u64,
}

struct CountedFile {
    origin: Origin,
    /// All of a small file.
    contents: Option<Bytes>,
    /// Those of a local file.
    bytes_read: AtomicU64,
}

enum Origin {
    Local(Arc<File>),
    Remote(Box<Fetcher>),
}

impl Input {
    pub fn local(file: Arc<File>, size: u64) -> io::Result<Self> {
        Self::new(Origin::Local(file), size)
    }

    pub fn of(file: &InputFile) -> io::Result<Self> {
        let remote = || Origin::Remote(Fetcher::new(file.clone()).into());
        let origin = file.descriptor().map_or_else(remote, Origin::Local);
        Self::new(origin, file.size())
    }

    fn new(origin: Origin, size: u64) -> io::Result<Self> {
        let mut file = CountedFile {
            origin,
            contents: None,
            bytes_read: AtomicU64::new(0),
        };
        if size <= SMALL_FILE_BYTES {
            file.contents = Some(file.read(0..size)?);
        }
        Ok(Self {
            file: file.into(),
            checksums: None,
            size,
        })
    }

    /// Verifies later reads by the `.crc` of a local file, if it has one. A host checks its own files.
    pub fn use_checksums_of(&mut self, path: &Path) -> io::Result<()> {
        if let Origin::Local(_) = self.file.origin {
            self.checksums = Checksums::open(path, self.size)?.map(Arc::new);
        }
        Ok(())
    }

    /// The same file without its checksums, if it has any.
    pub fn unverified(&self) -> Option<Self> {
        self.checksums.as_ref().map(|_| Self {
            checksums: None,
            ..self.clone()
        })
    }

    /// Present if a read costs a request to a store, unless the fetcher has been told of it.
    pub fn fetcher(&self) -> Option<&Fetcher> {
        match &self.file.origin {
            Origin::Remote(fetcher) if self.file.contents.is_none() => Some(fetcher),
            _ => None,
        }
    }

    /// How many bytes were read since the last call.
    pub fn take_bytes_read(&self) -> u64 {
        match &self.file.origin {
            Origin::Local(_) => self.file.bytes_read.swap(0, Ordering::Relaxed),
            Origin::Remote(fetcher) => fetcher.take_bytes_fetched(),
        }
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

    /// A part of the page index, which a scan can do without. So it is worth no request of its own.
    pub fn index(&self, range: Range<u64>) -> Option<Bytes> {
        match self.fetcher() {
            Some(fetcher) => fetcher.kept(&range),
            None => self.read(range).ok(),
        }
    }

    pub fn verify(&self, start: u64, bytes: &[u8]) -> io::Result<()> {
        match (&self.checksums, &self.file.origin) {
            (Some(checksums), Origin::Local(file)) => checksums.verify(file, start, bytes),
            _ => Ok(()),
        }
    }
}

impl CountedFile {
    /// The range lies within the file.
    fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        match (&self.contents, &self.origin) {
            (Some(contents), _) => Ok(contents.slice(range.start as usize..range.end as usize)),
            (None, Origin::Remote(fetcher)) => fetcher.read(range),
            (None, Origin::Local(file)) => {
                let length = range.end - range.start;
                let mut bytes = vec![0; length as usize];
                file.read_exact_at(&mut bytes, range.start)?;
                self.bytes_read.fetch_add(length, Ordering::Relaxed);
                Ok(bytes.into())
            }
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
