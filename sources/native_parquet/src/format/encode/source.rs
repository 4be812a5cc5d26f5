//! A file whose row groups are copied into another.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use bytes::Bytes;
use file_listing::InputFile;
use nativesource::files::{Files, is_location};
use nativesource::{Result, ensure};
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use super::layout::Layout;
use crate::format::failure::in_file;
use crate::format::file::ParquetFile;
use crate::format::input::Input;

pub(super) struct Source {
    pub file: ParquetFile,
    /// A large file of a store, which is fetched ahead of the copy.
    stream: Option<InputFile>,
    /// The page indexes of all chunks, which lie together after the last.
    indexes: Bytes,
    indexes_start: u64,
}

impl Source {
    pub fn open(files: &Files, path: &Path, layout: &Layout) -> Result<Self> {
        let source = in_file(path, || {
            if !is_location(path) {
                return Self::new(ParquetFile::open(files, path)?, None);
            }
            let remote = InputFile::open(files, path, None)?;
            let file = ParquetFile::new(Input::of(&remote)?, path, false, None)?;
            let stream = file.input.fetcher().map(|_| remote);
            Self::new(file, stream)
        })?;
        ensure!(
            layout.matches(&source.file),
            "{} has another layout",
            path.display()
        );
        Ok(source)
    }

    fn new(file: ParquetFile, stream: Option<InputFile>) -> Result<Self> {
        let chunks = file
            .metadata
            .row_groups()
            .iter()
            .flat_map(|it| it.columns());
        let ranges = chunks.flat_map(|it| [it.column_index_range(), it.offset_index_range()]);
        let all = (ranges.flatten()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let indexes = all.clone().map(|all| file.input.read(all)).transpose()?;
        let indexes_start = all.map_or(file.input.size, |all| all.start);
        if let Some(stream) = &stream {
            stream.read_ahead(0..indexes_start);
        }
        Ok(Self {
            indexes: indexes.unwrap_or_default(),
            indexes_start,
            file,
            stream,
        })
    }

    /// One of the indexes that the footer names.
    pub fn index(&self, range: Option<Range<u64>>) -> Option<&[u8]> {
        let within = |position: u64| (position - self.indexes_start) as usize;
        range.map(|range| &self.indexes[within(range.start)..within(range.end)])
    }
}

impl Length for &Source {
    fn len(&self) -> u64 {
        self.file.input.size
    }
}

impl ChunkReader for &Source {
    type T = Box<dyn Read>;

    fn get_read(&self, position: u64) -> Result<Self::T, ParquetError> {
        let Some(mut stream) = self.stream.clone() else {
            return Ok(Box::new(self.file.input.get_read(position)?));
        };
        stream.seek(SeekFrom::Start(position))?;
        Ok(Box::new(stream))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        self.file.input.get_bytes(start, length)
    }
}
