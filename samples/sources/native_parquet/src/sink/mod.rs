//! Writes that readers see whole or not at all.
//!
//! Each task stages a file. No call adds several files to a directory at once, so the commit joins
//! their row groups into one file, without decoding them, and `target` puts that in place in one step.

mod staging;
mod system;
mod target;
mod turn;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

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
use staging::Visit;
use target::Target;
use turn::Turn;

impl Sink for NativeParquet {
    type Writer = PartWriters;

    fn begin(&mut self, request: &WriteRequest) -> Result<PartWriters> {
        self.refuse_unknown_options()?;
        let settings = WriteSettings::parse(&self.options)?;
        let staging = Staging::create(self.checked_target(request, &settings)?.path())?;
        self.staging = Some(staging.clone());
        Ok(PartWriters { staging, settings })
    }

    fn commit(&mut self, request: CommitRequest<Part>) -> Result<()> {
        // An instance that only commits the parts of others gets no abort if that fails.
        let is_unused = |own: &mut _| request.messages.iter().all(|part| part.staging != *own);
        if let Some(own) = self.staging.take_if(is_unused) {
            own.end();
        }
        self.publish(&request)?;
        self.discard(request.messages.iter());
        Ok(())
    }

    fn abort(&mut self, request: CommitRequest<Option<Part>>) -> Result<()> {
        self.discard(request.messages.iter().flatten());
        Ok(())
    }
}

impl NativeParquet {
    /// The parts stay as they are, so a commit that fails can be tried again.
    fn publish(&self, request: &CommitRequest<Part>) -> Result<()> {
        let (settings, mode) = (WriteSettings::parse(&self.options)?, request.write.mode);
        let path = Target::path_of(&self.options)?;
        let turn = Turn::take(&path)?;
        // A repeat of an overwrite without rows misses no file, and would empty the path again.
        request
            .messages
            .iter()
            .try_for_each(|part| part.staging.check_open())?;
        // Adding a file to a directory replaces nothing.
        if mode != WriteMode::Append || Target::is_file(&path) {
            turn.stop_others()?;
        }
        // Another write may have committed since this one began.
        let target = self.checked_target(&request.write, &settings)?;
        let parts = request.messages.iter().filter(|part| part.has_rows);
        let mut files: Vec<_> = parts.map(Part::path).collect();
        if files.is_empty() && mode == WriteMode::Append && !target.is_empty() {
            return Ok(());
        }
        files.splice(..0, target.file_to_extend(mode));
        turn.publish(|whole| {
            if !matches!(&files[..], [only] if fs::hard_link(only, whole).is_ok()) {
                join(
                    &files,
                    whole,
                    Layout::new(&request.write.schema, &settings)?,
                )?;
            }
            target.publish(whole, mode)
        })
    }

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
        stagings.chain(&self.staging).for_each(Staging::end);
    }
}

fn join(files: &[PathBuf], whole: &Path, layout: Layout) -> Result<()> {
    let mut writer = FileWriter::create(whole, layout, WriteCounters::default())?;
    files.iter().try_for_each(|file| writer.copy_from(file))?;
    sync(writer.finish()?, whole)
}

fn sync(file: &File, path: &Path) -> Result<()> {
    let synced = file.sync_all();
    synced.with_context(|| format!("cannot write {}", path.display()))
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
        let visit = Visit(self.staging.clone());
        let part = Part {
            staging: self.staging,
            // Hidden too, from globs such as `**/*.parquet`.
            name: staging::unique_name("."),
            has_rows: false,
        };
        let layout = Layout::new(&request.write.schema, &self.settings)?;
        let writer = FileWriter::create(&part.path(), layout, WriteCounters::of(&request.task));
        part.staging.check_open()?;
        Ok(PartTask {
            part,
            writer: writer?,
            _visit: visit,
        })
    }
}

struct PartTask {
    part: Part,
    writer: FileWriter,
    /// The last field, so that it is dropped when the file is closed.
    _visit: Visit,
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
        sync(self.writer.finish()?, &self.part.path())?;
        self.part.staging.check_open()?;
        Ok(self.part.clone())
    }

    /// The directory stays, for the other tasks and for a retry.
    fn abort(&mut self) -> Result<()> {
        let path = self.part.path();
        system::unless_missing(fs::remove_file(&path))
            .with_context(|| format!("cannot remove {}", path.display()))?;
        Ok(())
    }
}
