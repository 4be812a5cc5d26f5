//! The hidden directory in which a write keeps its files until the commit.

use std::fs::{self, DirBuilder};
use std::hash::{BuildHasher, RandomState};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use nativesource::{Context, Result, log};
use serde::{Deserialize, Serialize};

use super::system::unless_missing;

/// It is made with its first file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Staging {
    parent: PathBuf,
    id: u64,
    /// It stands beside a file that not everyone may read, and will hold that file's rows.
    is_private: bool,
}

impl Staging {
    /// In the nearest directory that exists, which is on the file system that a rename must stay on.
    pub(super) fn near(target: &Path) -> Result<Self> {
        let parent = target.ancestors().find(|path| path.is_dir());
        Ok(Self {
            parent: parent.context("the path is in no directory")?.into(),
            id: random(),
            is_private: target
                .metadata()
                .is_ok_and(|old| old.is_file() && old.mode() & 0o004 == 0),
        })
    }

    pub(super) fn path(&self) -> PathBuf {
        self.parent
            .join(format!(".native_parquet-{:016x}", self.id))
    }

    /// Returns a name that is not in use. It is hidden too, from globs such as `**/*.parquet`.
    pub(super) fn new_file(&self) -> Result<String> {
        let mode = if self.is_private { 0o700 } else { 0o777 };
        let created = DirBuilder::new()
            .recursive(true)
            .mode(mode)
            .create(self.path());
        created.with_context(|| format!("cannot write to {}", self.parent.display()))?;
        Ok(format!(".{:016x}.tmp", random()))
    }

    /// What is left is harmless, so a failure does not fail the write.
    pub(super) fn remove(&self) {
        if let Err(cause) = unless_missing(fs::remove_dir_all(self.path())) {
            log::warn!("cannot remove {}: {cause}", self.path().display());
        }
    }
}

pub(super) fn random() -> u64 {
    RandomState::new().hash_one(())
}
