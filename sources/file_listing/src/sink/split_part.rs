//! The part of one task of a partitioned write: a directory with a numbered file for each partition.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use nativesource::arrow::array::RecordBatch;
use nativesource::files::{Files, is_location};
use nativesource::{Context, Result, TaskRequest, ensure};
use serde::{Deserialize, Serialize};

use super::groups::Groups;
use super::partitioning::Partitioning;
use super::staging::StagingDirectory;
use super::system::{sync_tree, unique_name};
use super::{Encoder, Format, Output, cannot_write};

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
pub(super) fn directories(
    files: &Files,
    part: &Path,
    partitioning: &Partitioning,
) -> Result<Vec<String>> {
    let read = || -> Result<_> {
        let file = files.open(&part.join(INDEX))?;
        let mut text = vec![0; file.size().try_into()?];
        file.read_exact_at(&mut text, 0)?;
        let index: Index = serde_json::from_slice(&text)?;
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
    /// The spill lies beside a local part, and does not move with it. That of a remote one has no name.
    pub fn create(format: F, part: &Path, request: &TaskRequest) -> Result<Self> {
        let partitioning = Partitioning::new(&request.write)?;
        let mut of_files = request.clone();
        of_files.write = partitioning.of_files.clone();
        let groups = if is_location(part) {
            let spill = env::temp_dir().join(unique_name("nativesource-spill-"));
            let groups = Groups::new(partitioning, &spill)?;
            fs::remove_file(&spill).with_context(|| cannot_write(&spill))?;
            groups
        } else {
            fs::create_dir(part).with_context(|| cannot_write(part))?;
            Groups::new(partitioning, &part.with_extension("spill"))?
        };
        Ok(Self {
            format,
            request: of_files,
            keys: request.write.partition_by.clone(),
            groups,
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
                staging.while_open(F::WORKSPACE, || {
                    self.format.create(&path, &self.request, None)
                })
            },
            |encoder, batch| {
                self.request.task.check_cancelled()?;
                encoder.write(batch)
            },
            |encoder| encoder.finish()?.close(),
        )?;
        let index = serde_json::to_vec(&Index {
            version: VERSION,
            keys: self.keys.clone(),
            directories,
        })?;
        staging.while_open(F::WORKSPACE, || {
            let write = || -> Result<()> {
                let mut file = Output::create(self.request.task.files(), &part.join(INDEX))?;
                file.write_all(&index)?;
                file.close()?;
                match is_location(part) {
                    true => Ok(()),
                    false => Ok(sync_tree(part)?),
                }
            };
            write().with_context(|| cannot_write(part))
        })
    }
}
