//! Reading one version of a file.

use std::fs::{File, Metadata};
use std::io::{Error, ErrorKind, Read, Result, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::sync::Arc;

use hadoop_crc::Checksums;

use crate::version::{Clock, Observer, Stamp, Version};

const FINGERPRINT_BYTES: u64 = 64 << 10;

/// An open file, whose reads fail once it is written to. Its replacement or removal does not disturb it.
///
/// A clone has a position of its own. Errors do not name the file.
#[derive(Clone)]
pub struct InputFile {
    file: Arc<File>,
    opened: Metadata,
    clock: Clock,
    checksums: Option<Arc<Checksums>>,
    position: u64,
}

impl InputFile {
    /// Fails unless the file is still the `planned` one.
    pub fn open(path: &Path, planned: Option<&Version>) -> Result<Self> {
        let file = File::open(path)?;
        let opened = file.metadata()?;
        let clock = Clock::of(path);
        let stamp = Stamp::of(&opened, clock).settled();
        planned.map_or(Ok(()), |planned| planned.check(stamp, Observer::now()))?;
        Ok(Self {
            file: file.into(),
            opened,
            clock,
            checksums: None,
            position: 0,
        })
    }

    /// If `wanted`, verifies what is read by the file's Hadoop `.crc`, where it has one. A mismatch
    /// is an error of the kind [`ErrorKind::InvalidData`].
    pub fn verified_if(mut self, wanted: bool, path: &Path) -> Result<Self> {
        if wanted {
            let checksums = Checksums::open(path, self.size());
            self.check_still_at(path)?;
            self.checksums = checksums?.map(Arc::new);
        }
        Ok(self)
    }

    pub fn size(&self) -> u64 {
        self.opened.len()
    }

    /// For reads by position, which [`Self::check_unchanged`] must follow before their bytes count.
    pub fn descriptor(&self) -> Arc<File> {
        self.file.clone()
    }

    /// A checksum of both ends. It tells a different file from a copy, whose times say nothing.
    pub fn fingerprint(&self) -> Result<u32> {
        let mut bytes = vec![0; self.size().min(FINGERPRINT_BYTES) as usize];
        let mut hasher = crc32fast::Hasher::new();
        for start in [0, self.size() - bytes.len() as u64] {
            let mut reader = self.clone();
            reader.position = start;
            reader.read_exact(&mut bytes)?;
            hasher.update(&bytes);
        }
        Ok(hasher.finalize())
    }

    /// Fails if the file was written to since it was opened. A write dates the file before it changes
    /// any byte, so this vouches for all that was read before.
    pub fn check_unchanged(&self) -> Result<()> {
        let found = self.file.metadata()?;
        let (mut stamp, opened) = (self.stamp(&found), self.stamp(&self.opened));
        // Losing its name to a new file counts as a change, though not of its bytes.
        if found.nlink() != self.opened.nlink() {
            stamp.changed = opened.changed;
        }
        changed_unless(stamp == opened)
    }

    /// Fails unless `path` still names this file, and so did for whatever opened it in the meantime.
    pub fn check_still_at(&self, path: &Path) -> Result<()> {
        let found = path.metadata().map(|found| self.stamp(&found));
        changed_unless(found.is_ok_and(|found| found == self.stamp(&self.opened)))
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

impl Read for InputFile {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let count = self.file.read_at(buffer, self.position).and_then(|count| {
            if let Some(checksums) = &self.checksums {
                checksums.verify(&self.file, self.position, &buffer[..count])?;
            }
            Ok(count)
        });
        // A change explains any other failure, and must not pass for damage.
        self.check_unchanged()?;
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
