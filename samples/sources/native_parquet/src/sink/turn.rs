//! Keeping a commit from replacing rows that another has published since it looked at the path.
//!
//! On one machine, commits wait for a lock. Machines may not share that, so a commit also publishes
//! only from a directory of its own, and removes those of other commits before it looks at the path.
//! Of two that overlap, one has therefore published before the other looks, or has nothing to rename.
//! Unlike a lock file, the directory of a killed commit holds nobody up.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use nativesource::{Context, Error, Result};

use super::staging::{self, PREFIX};
use super::system::{lock_parent, unless_missing};

const OVERLAP: &str =
    "another machine was committing to the path at the same time, so this write changed nothing";

pub(super) struct Turn<'a> {
    target: &'a Path,
    directory: PathBuf,
    _lock: File,
}

impl<'a> Turn<'a> {
    pub fn take(target: &'a Path) -> Result<Self> {
        Ok(Self {
            _lock: lock_parent(target)?,
            directory: staging::create_near(target, &prefix(target))?,
            target,
        })
    }

    /// Once this returns, no commit that took its turn earlier can publish.
    pub fn stop_others(&self) -> Result<()> {
        let prefix = prefix(self.target);
        let places = self.target.ancestors().take(2);
        for place in places.filter(|place| place.is_dir()) {
            let unreadable = || format!("cannot read {}", place.display());
            for entry in fs::read_dir(place).with_context(unreadable)? {
                let entry = entry.with_context(unreadable)?;
                let is_turn = entry.file_name().as_bytes().starts_with(prefix.as_bytes());
                if is_turn && entry.path() != self.directory {
                    stop(&entry.path())?;
                }
            }
        }
        Ok(())
    }

    /// Runs `publish`, which must make the file that it is given and then rename it.
    pub fn publish(&self, publish: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let file = self.directory.join(".whole");
        publish(&file).map_err(|error| match is_missing(&error) && !file.exists() {
            true => error.context(OVERLAP),
            false => error,
        })
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        staging::remove(&self.directory);
    }
}

/// The target's name itself might be too long to be part of another.
fn prefix(target: &Path) -> String {
    let mut checksum = flate2::Crc::new();
    checksum.update(target.file_name().unwrap_or_default().as_bytes());
    format!("{PREFIX}commit-{:08x}-", checksum.sum())
}

fn stop(turn: &Path) -> Result<()> {
    match unless_missing(fs::remove_dir_all(turn)) {
        Ok(_) => Ok(()),
        Err(cause) if cause.kind() == ErrorKind::DirectoryNotEmpty => Err(cause).context(OVERLAP),
        Err(cause) => Err(cause)
            .with_context(|| format!("cannot remove {}, of another commit", turn.display())),
    }
}

fn is_missing(error: &Error) -> bool {
    let causes = error.chain().filter_map(|cause| cause.downcast_ref());
    causes.map(io::Error::kind).any(|kind| {
        matches!(
            kind,
            ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle
        )
    })
}
