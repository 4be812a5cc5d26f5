//! Reading one version of a file, by position.

use std::fs::File;
use std::io::{Error, ErrorKind, Result};
use std::ops::Range;
use std::path::{self, Path};
use std::slice;

use super::{Bytes, Entry, HostFile, host_failure, local, naming};
use crate::abi::Descriptor;

/// An open file. Each read gives all of its bytes, from the version that was opened, or fails. Threads
/// may read at the same time.
///
/// Nothing is buffered, and each read of a location is a request to its store. So read much at once.
#[derive(Debug)]
pub struct InputFile {
    origin: Origin,
    entry: Entry,
}

#[derive(Debug)]
enum Origin {
    Local(File),
    Host(HostFile),
}

impl InputFile {
    pub(super) fn local(path: &Path) -> Result<Self> {
        // Opening a named pipe would wait for ever.
        if !path.metadata()?.is_file() {
            return Err(Error::other("it is not a regular file"));
        }
        let file = File::open(path)?;
        Ok(Self {
            entry: local::entry(path::absolute(path)?, &file.metadata()?),
            origin: Origin::Local(file),
        })
    }

    pub(super) fn remote(file: HostFile, entry: Entry) -> Self {
        let origin = Origin::Host(file);
        Self { origin, entry }
    }

    /// The version that was opened.
    pub fn entry(&self) -> &Entry {
        &self.entry
    }

    /// In bytes.
    pub fn size(&self) -> u64 {
        self.entry.size
    }

    /// Fills a buffer with the bytes from `offset` on. If the file ends before the buffer does, the
    /// error is of the kind [`ErrorKind::UnexpectedEof`].
    pub fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> Result<()> {
        let range = offset..offset.saturating_add(buffer.len() as u64);
        self.read(slice::from_ref(&range), |it| {
            it.read_exact_at(buffer, offset)
        })
    }

    /// Reads each range into new memory. A store gets a request for each, all at the same time, so
    /// merge those that lie near each other.
    pub fn read_ranges(&self, ranges: &[Range<u64>]) -> Result<Vec<Bytes>> {
        self.read(ranges, |descriptor| descriptor.read_ranges(ranges))
    }

    fn read<T>(
        &self,
        ranges: &[Range<u64>],
        read: impl FnOnce(Descriptor) -> Result<T>,
    ) -> Result<T> {
        let Entry { path, size, .. } = &self.entry;
        let is_outside = |range: &&Range<u64>| range.start > range.end || range.end > *size;
        if let Some(range) = ranges.iter().find(is_outside) {
            let message = format!("the bytes {range:?} are not among its {size}");
            let cause = Error::new(ErrorKind::UnexpectedEof, message);
            return Err(naming("read", path)(cause));
        }
        match &self.origin {
            Origin::Host(open) => read(Descriptor::Host(open.host, open.file)),
            Origin::Local(file) => {
                let outcome = read(Descriptor::Local(file));
                // A write dates a file before it changes any byte. It also explains any other failure.
                let found = file.metadata().map_err(naming("read", path))?;
                self.check_is(&local::entry(Default::default(), &found))?;
                outcome.map_err(naming("read", path))
            }
        }
    }

    pub(super) fn check_is(&self, other: &Entry) -> Result<()> {
        let (own, is_local) = (&self.entry, matches!(self.origin, Origin::Local(_)));
        if own.size == other.size && (own.version == other.version || other.version.is_empty()) {
            return Ok(());
        }
        let message = format!("cannot read {}: it has changed", own.path.display());
        Err(match is_local {
            true => Error::other(message),
            false => host_failure(ErrorKind::Other, message),
        })
    }
}
