//! A file that is being written, on a disk or in a store.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use nativesource::files::{Files, OutputFile, is_location};
use nativesource::{Context, Result};

use super::cannot_write;
use super::system::check_close;
use crate::InputFile;

const BUFFER_BYTES: usize = 256 << 10;

/// It has a buffer. A store discards it if it is dropped before it is closed.
pub struct Output {
    path: PathBuf,
    file: Destination,
}

/// A local [`OutputFile`] would wait for the disk, which a partitioned write does once for all its files.
enum Destination {
    Local(BufWriter<File>),
    Remote(OutputFile),
}

impl Output {
    /// It makes no local directory, since one that is missing may be that of a write which has ended.
    pub fn create(files: &Files, path: &Path) -> io::Result<Self> {
        let file = match is_location(path) {
            true => Destination::Remote(files.create(path)?),
            false => {
                Destination::Local(BufWriter::with_capacity(BUFFER_BYTES, File::create(path)?))
            }
        };
        let path = path.to_owned();
        Ok(Self { path, file })
    }

    /// Adds a range of another file. Between local files, the system copies it.
    pub fn copy(&mut self, from: &InputFile, range: Range<u64>) -> io::Result<()> {
        let (start, length) = (SeekFrom::Start(range.start), range.end - range.start);
        let copied = match (from.descriptor(), &mut self.file) {
            (Some(from), Destination::Local(file)) => {
                file.flush()?;
                (&*from).seek(start)?;
                io::copy(&mut (&*from).take(length), file.get_mut())?
            }
            _ => {
                let mut from = from.clone();
                from.seek(start)?;
                io::copy(&mut from.take(length), self)?
            }
        };
        match copied == length {
            true => Ok(()),
            false => Err(io::Error::new(ErrorKind::UnexpectedEof, "it is truncated")),
        }
    }

    /// Completes the file. A local one need not have reached the disk.
    pub(super) fn close(self) -> Result<()> {
        self.finish(check_close)
    }

    /// Completes the file, and makes it durable.
    pub(super) fn sync(self) -> Result<()> {
        self.finish(File::sync_all)
    }

    fn finish(self, last_step: fn(&File) -> io::Result<()>) -> Result<()> {
        let finished = match self.file {
            Destination::Local(mut file) => file.flush().and_then(|()| last_step(file.get_ref())),
            Destination::Remote(file) => file.finish(),
        };
        finished.with_context(|| cannot_write(&self.path))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.file {
            Destination::Local(file) => file.write(bytes),
            Destination::Remote(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.file {
            Destination::Local(file) => file.flush(),
            Destination::Remote(file) => file.flush(),
        }
    }
}
