//! Writes that readers see whole or not at all.
//!
//! Each task stages a file. No call adds several files to a directory at once, so the commit joins
//! their row groups into one file, without decoding them, and `target` puts that in place in one step.

mod staging;
mod system;
mod target;

use std::fs::{self, File};
use std::path::PathBuf;

use arrow::array::RecordBatch;
use nativesource::{
    CommitRequest, Context, Result, Sink, TaskRequest, TaskWriter, WriteMode, WriteRequest,
    WriterFactory,
};
use serde::{Deserialize, Serialize};

use crate::NativeParquet;
use crate::format::{FileWriter, Layout};
use crate::metrics::WriteCounters;
use crate::settings::{InferenceSettings, WriteSettings};
pub(crate) use staging::Staging;
use target::Target;

impl Sink for NativeParquet {
    type Writer = PartWriters;

    fn begin(&mut self, request: &WriteRequest) -> Result<PartWriters> {
        self.refuse_unknown_options()?;
        let settings = WriteSettings::parse(&self.options)?;
        let staging = Staging::near(self.checked_target(request, &settings)?.path())?;
        self.staging = Some(staging.clone());
        Ok(PartWriters { staging, settings })
    }

    fn commit(&mut self, request: CommitRequest<Part>) -> Result<()> {
        let settings = WriteSettings::parse(&self.options)?;
        let _lock = system::lock_parent(&Target::path_of(&self.options)?)?;
        // Another write may have committed since this one began.
        let target = self.checked_target(&request.write, &settings)?;
        let parts = request.messages.iter().filter(|part| part.has_rows);
        let mut files: Vec<_> = parts.map(Part::path).collect();
        let mode = request.write.mode;
        if !files.is_empty() || mode != WriteMode::Append || target.is_empty() {
            files.splice(..0, target.file_to_extend(mode));
            let staging = self.staging.insert(match self.staging.clone() {
                Some(staging) => staging,
                None => Staging::near(target.path())?,
            });
            let whole = match &request.messages[..] {
                [only] if files == [only.path()] => only.path(),
                _ => join(
                    &files,
                    staging,
                    Layout::new(&request.write.schema, &settings)?,
                )?,
            };
            target.publish(&whole, mode)?;
        }
        self.discard(request.messages.iter());
        Ok(())
    }

    fn abort(&mut self, request: CommitRequest<Option<Part>>) -> Result<()> {
        self.discard(request.messages.iter().flatten());
        Ok(())
    }
}

impl NativeParquet {
    fn checked_target(&self, request: &WriteRequest, settings: &WriteSettings) -> Result<Target> {
        let layout = Layout::new(&request.schema, settings)?;
        let target = Target::inspect(Target::path_of(&self.options)?)?;
        let checked = match request.mode {
            WriteMode::Append => {
                let inference = InferenceSettings::parse(&self.options)?;
                target.check_append(&request.schema, &layout, &inference)
            }
            _ => target.check_truncate(),
        };
        checked.with_context(|| format!("cannot write {}", target.path().display()))?;
        Ok(target)
    }

    /// The parts may be those of another instance. Their directory also has those of lost attempts.
    fn discard<'a>(&'a self, parts: impl Iterator<Item = &'a Part>) {
        let stagings = parts.map(|part| &part.staging);
        stagings.chain(&self.staging).for_each(Staging::remove);
    }
}

fn join(files: &[PathBuf], staging: &Staging, layout: Layout) -> Result<PathBuf> {
    let path = staging.path().join(staging.new_file()?);
    let mut writer = FileWriter::create(&path, layout, WriteCounters::default())?;
    files.iter().try_for_each(|file| writer.copy_from(file))?;
    sync(writer.finish()?, staging)?;
    Ok(path)
}

fn sync(file: &File, staging: &Staging) -> Result<()> {
    let synced = file.sync_all();
    synced.with_context(|| format!("cannot write to {}", staging.path().display()))
}

/// Opens the writers of a sink's tasks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PartWriters {
    staging: Staging,
    settings: WriteSettings,
}

/// The file of one task.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    staging: Staging,
    name: String,
    has_rows: bool,
}

impl Part {
    fn path(&self) -> PathBuf {
        self.staging.path().join(&self.name)
    }
}

impl WriterFactory for PartWriters {
    type Message = Part;

    fn create(self, request: TaskRequest) -> Result<impl TaskWriter<Message = Part>> {
        let part = Part {
            name: self.staging.new_file()?,
            staging: self.staging,
            has_rows: false,
        };
        let layout = Layout::new(&request.write.schema, &self.settings)?;
        let writer = FileWriter::create(&part.path(), layout, WriteCounters::of(&request.task))?;
        Ok(PartTask { part, writer })
    }
}

struct PartTask {
    part: Part,
    writer: FileWriter,
}

impl TaskWriter for PartTask {
    type Message = Part;

    fn write(&mut self, batches: impl Iterator<Item = Result<RecordBatch>>) -> Result<()> {
        for batch in batches {
            self.writer.write(&batch?)?;
            self.part.has_rows = true;
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<Part> {
        sync(self.writer.finish()?, &self.part.staging)?;
        Ok(self.part.clone())
    }

    fn abort(&mut self) -> Result<()> {
        let path = self.part.path();
        system::unless_missing(fs::remove_file(&path))
            .with_context(|| format!("cannot remove {}", path.display()))?;
        Ok(())
    }
}
