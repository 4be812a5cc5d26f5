//! A local file, whose changes show in its size and times.

use std::fs::{File, Metadata};
use std::io::{Error, ErrorKind, Result};
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::sync::Arc;

use hadoop_crc::Checksums;
use nativesource::__private::read_local_ranges;
use nativesource::files::Bytes;

use crate::version::{Clock, Observer, Stamp, Version};

const FINGERPRINT_BYTES: u64 = 64 << 10;

#[derive(Clone)]
pub(super) struct LocalFile {
    file: Arc<File>,
    opened: Metadata,
    clock: Clock,
    checksums: Option<Arc<Checksums>>,
}

impl LocalFile {
    pub fn open(path: &Path, planned: Option<&Version>) -> Result<Self> {
        let file = File::open(path)?;
        let opened = file.metadata()?;
        let clock = Clock::of(path);
        Stamp::of(&opened, clock).settled();
        let stamp = Stamp::of(&opened, Clock::AnyChange);
        planned.map_or(Ok(()), |it| it.check(stamp, clock, Observer::now()))?;
        Ok(Self {
            file: file.into(),
            opened,
            clock,
            checksums: None,
        })
    }

    pub fn verify(&mut self, path: &Path) -> Result<()> {
        let checksums = Checksums::open(path, self.size());
        self.check_still_at(path)?;
        self.checksums = checksums?.map(Arc::new);
        Ok(())
    }

    pub fn size(&self) -> u64 {
        self.opened.len()
    }

    pub fn descriptor(&self) -> Arc<File> {
        self.file.clone()
    }

    pub fn read_at(&self, buffer: &mut [u8], position: u64) -> Result<usize> {
        self.watched(|| {
            let count = self.file.read_at(buffer, position)?;
            self.check_sums(position, &buffer[..count]).map(|()| count)
        })
    }

    pub fn read_ranges(&self, ranges: &[Range<u64>]) -> Result<Vec<Bytes>> {
        if (ranges.iter()).any(|range| range.start > range.end || range.end > self.size()) {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        self.watched(|| {
            let parts = read_local_ranges(&self.file, ranges)?;
            for (range, bytes) in ranges.iter().zip(&parts) {
                self.check_sums(range.start, bytes)?;
            }
            Ok(parts)
        })
    }

    /// Of both ends.
    pub fn fingerprint(&self) -> Result<u32> {
        let (size, length) = (self.size(), self.size().min(FINGERPRINT_BYTES));
        let ends = self.read_ranges(&[0..length, size - length..size])?;
        Ok(crc32fast::hash(&ends.concat()))
    }

    /// A write dates the file before it changes any byte.
    pub fn check_unchanged(&self) -> Result<()> {
        let found = self.file.metadata()?;
        let (mut stamp, opened) = (self.stamp(&found), self.stamp(&self.opened));
        // Losing its name to a new file counts as a change, though not of its bytes.
        if found.nlink() != self.opened.nlink() {
            stamp.changed = opened.changed;
        }
        changed_unless(stamp == opened)
    }

    pub fn check_still_at(&self, path: &Path) -> Result<()> {
        let found = path.metadata().map(|found| self.stamp(&found));
        changed_unless(found.is_ok_and(|found| found == self.stamp(&self.opened)))
    }

    /// A change explains any other failure, and must not pass for damage.
    fn watched<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = read();
        self.check_unchanged().and(outcome)
    }

    fn check_sums(&self, position: u64, bytes: &[u8]) -> Result<()> {
        let checksums = self.checksums.as_ref();
        checksums.map_or(Ok(()), |sums| sums.verify(&self.file, position, bytes))
    }

    fn stamp(&self, metadata: &Metadata) -> Stamp {
        Stamp::of(metadata, self.clock)
    }
}

fn changed_unless(is_same: bool) -> Result<()> {
    match is_same {
        true => Ok(()),
        false => Err(Error::other("it changed while it was being read")),
    }
}
