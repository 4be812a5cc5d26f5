//! The part of one task of a partitioned write: a directory with a numbered file for each partition.

use std::fs;
use std::path::{Path, PathBuf};

use nativesource::arrow::array::RecordBatch;
use nativesource::{Context, Result, TaskRequest, ensure};
use serde::{Deserialize, Serialize};

use super::groups::Groups;
use super::partitioning::Partitioning;
use super::staging::StagingDirectory;
use super::system::{check_close, sync_tree};
use super::{Encoder, Format, cannot_write};

const INDEX: &str = "index.json";
const VERSION: u32 = 1;

/// It is a file, so that a commit message stays small.
#[derive(Serialize, Deserialize)]
struct Index {
    version: u32,
    keys: Vec<String>,
    /// Where each file belongs, by its number.
    directories: Vec<String>,
}

/// The directory of each file of a finished part, by the file's number.
pub(super) fn directories(part: &Path, partitioning: &Partitioning) -> Result<Vec<String>> {
    let read = || -> Result<_> {
        let index: Index = serde_json::from_slice(&fs::read(part.join(INDEX))?)?;
        ensure!(
            index.version == VERSION,
            "expected version {VERSION} but found {}",
            index.version
        );
        ensure!(
            index.keys == partitioning.names(),
            "its task partitioned by {:?}",
            index.keys
        );
        Ok(index.directories)
    };
    read().with_context(|| crate::cannot_read(part))
}

pub(super) fn file(part: &Path, number: usize) -> PathBuf {
    part.join(number.to_string())
}

pub(super) struct SplitWriter<F> {
    format: F,
    /// As the files see it.
    request: TaskRequest,
    keys: Vec<String>,
    groups: Groups,
}

impl<F: Format> SplitWriter<F> {
    /// The spill lies beside the part, and does not move with it.
    pub fn create(format: F, part: &Path, request: &TaskRequest) -> Result<Self> {
        let partitioning = Partitioning::new(&request.write)?;
        let mut of_files = request.clone();
        of_files.write = partitioning.of_files.clone();
        fs::create_dir(part).with_context(|| cannot_write(part))?;
        Ok(Self {
            format,
            request: of_files,
            keys: request.write.partition_by.clone(),
            groups: Groups::new(partitioning, &part.with_extension("spill"))?,
        })
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        self.groups.push(batch)
    }

    /// Encodes the files, one at a time, and flushes them to the disk.
    pub fn finish(&mut self, part: &Path, staging: &StagingDirectory) -> Result<()> {
        let mut directories = Vec::new();
        self.groups.drain(
            |directory| {
                let path = file(part, directories.len());
                directories.push(directory);
                staging.while_open(F::WORKSPACE, || self.format.create(&path, &self.request))
            },
            |encoder, batch| {
                self.request.task.check_cancelled()?;
                encoder.write(batch)
            },
            |mut encoder| check_close(encoder.finish()?).with_context(|| cannot_write(part)),
        )?;
        let index = serde_json::to_vec(&Index {
            version: VERSION,
            keys: self.keys.clone(),
            directories,
        })?;
        staging.while_open(F::WORKSPACE, || {
            let written = fs::write(part.join(INDEX), &index).and_then(|()| sync_tree(part));
            written.with_context(|| cannot_write(part))
        })
    }
}
