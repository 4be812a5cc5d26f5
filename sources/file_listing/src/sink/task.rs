//! The part that one task writes.

use std::fs;
use std::path::{Path, PathBuf};

use nativesource::arrow::array::RecordBatch;
use nativesource::files::Files;
use nativesource::{Context, Result, TaskRequest, TaskWriter, WriterFactory};
use serde::{Deserialize, Serialize};

use super::file_task::ENDED;
use super::lease::Lease;
use super::split_part::SplitWriter;
use super::staging::{StagingDirectory, TASK, Visit};
use super::system::{sync_parent, unique_name};
use super::workspace::{self, Scratch};
use super::{Encoder, Format, cannot_write, store};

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
        let start = |path: &Path, recorded_name: Option<&str>| -> Result<_> {
            Ok(match request.write.partition_by.is_empty() {
                true => PartWriter::Whole(self.settings.create(path, &request, recorded_name)?),
                false => PartWriter::Split(
                    SplitWriter::create(self.settings.clone(), path, &request)?.into(),
                ),
            })
        };
        let (name, writer, place) = if staging.is_in_store() {
            let (files, name) = (request.task.files().clone(), store::new_part_name());
            store::check_open(&files, staging)?;
            let writer = start(&staging.path().join(&name), Some(&name))?;
            (name, writer, Place::Store(files))
        } else {
            let unwritable = || format!("cannot write to {}", staging.path().display());
            let _visit = staging.while_open(F::WORKSPACE, || {
                Visit::begin(staging).with_context(unwritable)
            })?;
            // Hidden too, from globs such as `**/*.parquet`.
            let name = unique_name(".");
            let (writer, scratch) = staging.while_open(F::WORKSPACE, || {
                let lease = Lease::create(staging.path(), TASK, 0o777);
                let scratch = Scratch(lease.with_context(unwritable)?);
                Ok((start(&scratch.0.path().join(&name), None)?, scratch))
            })?;
            (name, writer, Place::Local { scratch, _visit })
        };
        Ok(PartTask {
            part: Part {
                staging: staging.clone(),
                name,
                has_rows: false,
            },
            writer: Some(writer),
            place,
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
    writer: Option<PartWriter<F, E>>,
    place: Place,
}

/// Where a part is until it is finished.
enum Place {
    /// In a directory that goes if the task is killed.
    Local { scratch: Scratch, _visit: Visit },
    /// At its own path.
    Store(Files),
}

impl<F: Format, E: Encoder> TaskWriter for PartTask<F, E> {
    type Message = Part;

    fn write(&mut self, batches: impl Iterator<Item = Result<RecordBatch>>) -> Result<()> {
        for batch in batches {
            match self.writer.as_mut().context(ENDED)? {
                PartWriter::Whole(writer) => writer.write(&batch?)?,
                PartWriter::Split(writer) => writer.write(&batch?)?,
            }
            self.part.has_rows = true;
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<Part> {
        let (staging, path) = (&self.part.staging, self.part.path());
        let unfinished = match &self.place {
            Place::Local { scratch, .. } => scratch.0.path().join(&self.part.name),
            Place::Store(_) => path.clone(),
        };
        match self.writer.take().context(ENDED)? {
            PartWriter::Whole(writer) => writer.finish()?.sync()?,
            PartWriter::Split(mut writer) => writer.finish(&unfinished, staging)?,
        }
        if let Place::Store(files) = &self.place {
            return store::check_open(files, staging).map(|()| self.part.clone());
        }
        staging.while_open(F::WORKSPACE, || {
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
        self.writer = None;
        match &self.place {
            Place::Local { scratch, .. } => {
                workspace::remove(scratch.0.path());
                Ok(Files::default().delete(&self.part.path())?)
            }
            Place::Store(files) => store::abort_task(files, &self.part),
        }
    }
}
