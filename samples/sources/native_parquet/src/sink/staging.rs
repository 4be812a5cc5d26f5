//! The hidden directory in which the tasks of a write keep their files until the commit.
//!
//! A host may end a write while its tasks still start, write or commit. So only the start of the write
//! makes the directory, and a task that outlives the write removes what the end could not.

use std::fs::{self, DirBuilder, File};
use std::hash::{BuildHasher, RandomState};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use nativesource::{Context, Result, ensure, log};
use serde::{Deserialize, Serialize};

use super::system::unless_missing;

/// Starts the name of every directory that a write makes for itself.
pub(super) const PREFIX: &str = ".native_parquet-";

/// The file that says that the write has not ended. Unlike the directory, it is removed in one step.
const OPEN: &str = ".open";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Staging(PathBuf);

impl Staging {
    pub(super) fn create(target: &Path) -> Result<Self> {
        let staging = Self(create_near(target, PREFIX)?);
        let opened = File::create(staging.0.join(OPEN)).inspect_err(|_| remove(&staging.0));
        opened.with_context(|| format!("cannot write to {}", staging.0.display()))?;
        Ok(staging)
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }

    pub(super) fn check_open(&self) -> Result<()> {
        ensure!(
            !self.has_ended(),
            "the write has ended, or this machine does not share its directory {}",
            self.0.display()
        );
        Ok(())
    }

    pub(super) fn end(&self) {
        // What keeps this file from being removed is reported for the directory.
        let _ = fs::remove_file(self.0.join(OPEN));
        remove(&self.0);
    }

    fn has_ended(&self) -> bool {
        matches!(fs::exists(self.0.join(OPEN)), Ok(false))
    }
}

/// A task holds this for as long as it may make a file or has one open. Either can keep the end of the
/// write from removing the directory: the first by a race, the second on NFS.
pub(super) struct Visit(pub Staging);

impl Drop for Visit {
    fn drop(&mut self) {
        if self.0.has_ended() {
            remove(self.0.path());
        }
    }
}

/// Makes a directory in the nearest one that exists, which is on the file system that a rename must
/// stay on. It is private if it will hold the rows of a file that not everyone may read.
pub(super) fn create_near(target: &Path, prefix: &str) -> Result<PathBuf> {
    let parent = target.ancestors().find(|path| path.is_dir());
    let parent = parent.context("the path is in no directory")?;
    let is_private = target
        .metadata()
        .is_ok_and(|old| old.is_file() && old.mode() & 0o004 == 0);
    let path = parent.join(unique_name(prefix));
    let created = DirBuilder::new()
        .mode(if is_private { 0o700 } else { 0o777 })
        .create(&path);
    created.with_context(|| format!("cannot write to {}", parent.display()))?;
    Ok(path)
}

/// What is left is harmless, so a failure does not fail the write.
pub(super) fn remove(directory: &Path) {
    // A task that has just made a file in it will try again.
    if let Err(cause) = unless_missing(fs::remove_dir_all(directory))
        && cause.kind() != ErrorKind::DirectoryNotEmpty
    {
        log::warn!("cannot remove {}: {cause}", directory.display());
    }
}

pub(super) fn unique_name(prefix: &str) -> String {
    format!("{prefix}{:016x}", random())
}

pub(super) fn random() -> u64 {
    RandomState::new().hash_one(())
}
