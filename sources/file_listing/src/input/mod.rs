//! Reading one version of a file.

mod local;
mod remote;

use std::fs::File;
use std::io::{ErrorKind, Read, Result, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use nativesource::files::{Bytes, Files, is_location};

use crate::Version;
use local::LocalFile;
pub use remote::PIECE_BYTES;
use remote::RemoteFile;

/// An open file, whose reads fail once it is written to. A local one outlives its replacement or removal.
///
/// A clone has a position of its own. Only the host's errors name the file.
#[derive(Clone)]
pub struct InputFile {
    origin: Origin,
    position: u64,
}

#[derive(Clone)]
enum Origin {
    Local(Arc<LocalFile>),
    Remote(Arc<RemoteFile>),
}

impl InputFile {
    /// This or a read fails unless the file is still the `planned` one.
    pub fn open(files: &Files, path: &Path, planned: Option<&Version>) -> Result<Self> {
        let origin = match is_location(path) {
            true => Origin::Remote(RemoteFile::open(files, path, planned)?.into()),
            false => Origin::Local(LocalFile::open(path, planned)?.into()),
        };
        Ok(Self {
            origin,
            position: 0,
        })
    }

    /// If `wanted`, verifies what is read of a local file by its Hadoop `.crc`, where it has one. A
    /// mismatch is an error of the kind [`ErrorKind::InvalidData`].
    pub fn verified_if(mut self, wanted: bool, path: &Path) -> Result<Self> {
        if let (true, Origin::Local(file)) = (wanted, &mut self.origin) {
            Arc::make_mut(file).verify(path)?;
        }
        Ok(self)
    }

    pub fn size(&self) -> u64 {
        match &self.origin {
            Origin::Local(file) => file.size(),
            Origin::Remote(file) => file.size(),
        }
    }

    /// Whether each read is a request to a store.
    pub fn is_remote(&self) -> bool {
        self.local().is_none()
    }

    /// For reads of a local file by position, which [`Self::check_unchanged`] must follow before their
    /// bytes count.
    pub fn descriptor(&self) -> Option<Arc<File>> {
        self.local().map(LocalFile::descriptor)
    }

    /// Reads exactly these ranges. A store gets a request for each, all at the same time.
    pub fn read_ranges(&self, ranges: &[Range<u64>]) -> Result<Vec<Bytes>> {
        match &self.origin {
            Origin::Local(file) => file.read_ranges(ranges),
            Origin::Remote(file) => file.read_ranges(ranges),
        }
    }

    /// Says that [`Read`] will go through this range in order, here or in a clone. A remote file then
    /// comes in pieces of [`PIECE_BYTES`], of which it holds up to four.
    pub fn read_ahead(&self, range: Range<u64>) {
        if let Origin::Remote(file) = &self.origin {
            file.read_ahead(range);
        }
    }

    /// Waits for the first piece of what [`Self::read_ahead`] has named.
    pub fn fetch(&self) -> Result<()> {
        match &self.origin {
            Origin::Local(_) => Ok(()),
            Origin::Remote(file) => file.fetch(),
        }
    }

    /// A checksum that tells a different file from a copy, whose times say nothing.
    pub fn fingerprint(&self) -> Result<u32> {
        match &self.origin {
            Origin::Local(file) => file.fingerprint(),
            Origin::Remote(file) => Ok(file.fingerprint()),
        }
    }

    /// Fails if the file was written to since it was opened. That vouches for all that was read before.
    /// The host does so with each read of a remote file.
    pub fn check_unchanged(&self) -> Result<()> {
        self.local().map_or(Ok(()), LocalFile::check_unchanged)
    }

    /// Fails unless `path` still names this local file, and so did for whatever opened it in the meantime.
    pub fn check_still_at(&self, path: &Path) -> Result<()> {
        self.local()
            .map_or(Ok(()), |file| file.check_still_at(path))
    }

    fn local(&self) -> Option<&LocalFile> {
        match &self.origin {
            Origin::Local(file) => Some(file),
            Origin::Remote(_) => None,
        }
    }
}

impl Read for InputFile {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let count = match &self.origin {
            Origin::Local(file) => file.read_at(buffer, self.position),
            Origin::Remote(file) => file.read_at(buffer, self.position),
        };
        count.inspect(|&count| self.position += count as u64)
    }
}

impl Seek for InputFile {
    fn seek(&mut self, target: SeekFrom) -> Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(distance) => self.position.checked_add_signed(distance),
            SeekFrom::End(distance) => self.size().checked_add_signed(distance),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
