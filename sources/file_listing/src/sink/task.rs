//! The part that one task writes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use nativesource::arrow::array::RecordBatch;
use nativesource::{Context, Result, TaskRequest, TaskWriter, WriterFactory};
use serde::{Deserialize, Serialize};

use super::lease::Lease;
use super::split_part::SplitWriter;
use super::staging::{StagingDirectory, TASK, Visit};
use super::system::{sync_parent, unique_name, unless_missing};
use super::workspace::{self, Scratch};
use super::{Encoder, Format, cannot_write};

/// Opens the writers of a sink's tasks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PartWriters<F> {
    pub(super) staging: StagingDirectory,
    pub(super) settings: F,
}

/// The file of one task, or in a partitioned write its directory of files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    pub(super) staging: StagingDirectory,
    pub(super) name: String,
    pub(super) has_rows: bool,
}

impl Part {
    pub(super) fn path(&self) -> PathBuf {
        self.staging.path().join(&self.name)
    }
}

impl<F: Format> WriterFactory for PartWriters<F> {
    type Message = Part;

    fn create(self, request: TaskRequest) -> Result<impl TaskWriter<Message = Part>> {
        let staging = &self.staging;
        let unwritable = || format!("cannot write to {}", staging.path().display());
        let visit = staging.while_open(F::WORKSPACE, || {
            Visit::begin(staging).with_context(unwritable)
        })?;
        // Hidden too, from globs such as `**/*.parquet`.
        let name = unique_name(".");
        let (writer, scratch) = staging.while_open(F::WORKSPACE, || {
            let lease = Lease::create(staging.path(), TASK, 0o777);
            let scratch = Scratch(lease.with_context(unwritable)?);
            let path = scratch.0.path().join(&name);
            let writer = match request.write.partition_by.is_empty() {
                true => PartWriter::Whole(self.settings.create(&path, &request)?),
                false => PartWriter::Split(
                    SplitWriter::create(self.settings.clone(), &path, &request)?.into(),
                ),
            };
            Ok((writer, scratch))
        })?;
        Ok(PartTask {
            part: Part {
                staging: self.staging,
                name,
                has_rows: false,
            },
            writer,
            scratch,
            _visit: visit,
        })
    }
}

enum PartWriter<F, E> {
    Whole(E),
    Split(Box<SplitWriter<F>>),
}

/// The fields are dropped in this order, so the file is closed before its directories are removed.
struct PartTask<F, E> {
    part: Part,
    writer: PartWriter<F, E>,
    /// Holds the file until it is finished, so that it goes if the task is killed.
    scratch: Scratch,
    _visit: Visit,
}

impl<F: Format, E: Encoder> TaskWriter for PartTask<F, E> {
    type Message = Part;

    fn write(&mut self, batches: impl Iterator<Item = Result<RecordBatch>>) -> Result<()> {
        for batch in batches {
            match &mut self.writer {
                PartWriter::Whole(writer) => writer.write(&batch?)?,
                PartWriter::Split(writer) => writer.write(&batch?)?,
            }
            self.part.has_rows = true;
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<Part> {
        let (unfinished, path) = (
            self.scratch.0.path().join(&self.part.name),
            self.part.path(),
        );
        match &mut self.writer {
            PartWriter::Whole(writer) => sync(writer.finish()?, &unfinished)?,
            PartWriter::Split(writer) => writer.finish(&unfinished, &self.part.staging)?,
        }
        self.part.staging.while_open(F::WORKSPACE, || {
            // An earlier run of this step may have moved it.
            let moved = fs::rename(&unfinished, &path)
                .or_else(|cause| path.metadata().map(drop).or(Err(cause)));
            moved.with_context(|| cannot_write(&path))
        })?;
        sync_parent(&path);
        Ok(self.part.clone())
    }

    /// The directory of the write stays, for the other tasks and for a retry.
    fn abort(&mut self) -> Result<()> {
        workspace::remove(self.scratch.0.path());
        let path = self.part.path();
        let removed = match self.writer {
            PartWriter::Whole(_) => fs::remove_file(&path),
            PartWriter::Split(_) => fs::remove_dir_all(&path),
        };
        unless_missing(removed).with_context(|| format!("cannot remove {}", path.display()))?;
        Ok(())
    }
}

pub(super) fn sync(file: &File, path: &Path) -> Result<()> {
    let synced = file.sync_all();
    synced.with_context(|| cannot_write(path))
}
