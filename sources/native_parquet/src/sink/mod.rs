//! What is particular to Parquet in a write that `file_listing` stages and publishes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use arrow::array::RecordBatch;
use arrow::datatypes::{Fields, SchemaRef};
pub(crate) use file_listing::sink::Staging;
use file_listing::sink::{
    Encoder, FileSink, Format, Output, Part, PartWriters, Workspace, both_columns,
};
use nativesource::files::Files;
use nativesource::{
    CommitRequest, Context, Options, Result, Sink, TaskRequest, WriteRequest, ensure,
};
use serde::{Deserialize, Serialize};

use crate::NativeParquet;
use crate::format::{self, FileWriter, Layout};
use crate::metrics::WriteCounters;
use crate::settings::{InferenceSettings, WriteSettings};

impl NativeParquet {
    fn sink(&mut self) -> FileSink<'_, Parquet> {
        FileSink::new(&self.options, &mut self.staging)
    }
}

impl Sink for NativeParquet {
    type Writer = PartWriters<Parquet>;

    fn begin(&mut self, request: &WriteRequest) -> Result<Self::Writer> {
        self.refuse_unknown_options()?;
        self.sink().begin(request)
    }

    fn commit(&mut self, request: CommitRequest<Part>) -> Result<()> {
        self.sink().commit(request)
    }

    fn abort(&mut self, request: CommitRequest<Option<Part>>) -> Result<()> {
        self.sink().abort(request)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parquet(WriteSettings);

impl Format for Parquet {
    const WORKSPACE: Workspace = Workspace::Parquet;
    const DESCRIPTION: &str = "a Parquet file";
    const EXTENSIONS: &[&str] = &[".parquet"];
    const MAGIC: &[&[u8]] = &[b"PAR1"];

    fn new(options: &Options, schema: &SchemaRef) -> Result<Self> {
        let settings = WriteSettings::parse(options)?;
        Layout::new(schema, &settings)?;
        Ok(Self(settings))
    }

    fn create(
        &self,
        path: &Path,
        request: &TaskRequest,
        part: Option<&str>,
    ) -> Result<impl Encoder + use<>> {
        let mut layout = Layout::new(&request.write.schema, &self.0)?;
        if let Some(name) = part {
            layout = layout.with_parts(&[name.into()]);
        }
        let task = &request.task;
        FileWriter::create(task.files(), path, layout, WriteCounters::of(task))
    }

    /// Copies the row groups without decoding them.
    fn join(
        &self,
        files: &Files,
        sources: &[PathBuf],
        whole: &Path,
        schema: &SchemaRef,
        parts: &[String],
    ) -> Result<Output> {
        let layout = Layout::new(schema, &self.0)?.with_parts(parts);
        let mut writer = FileWriter::create(files, whole, layout, WriteCounters::default())?;
        writer.copy_from(files, sources)?;
        writer.finish()
    }

    fn parts_of(files: &Files, path: &Path) -> Result<Vec<String>> {
        Layout::parts_of(files, path)
    }

    fn check_file_append(&self, files: &Files, path: &Path, schema: &SchemaRef) -> Result<()> {
        ensure!(
            Layout::new(schema, &self.0)?.is_that_of(files, path)?,
            "rows can be added only to a file that native_parquet wrote with the same columns \
             and options. Overwrite it, or write to a directory"
        );
        Ok(())
    }

    /// The table must also show all of the new columns.
    fn check_directory_append(
        &self,
        paths: &[&Path],
        schema: &SchemaRef,
        options: &Options,
    ) -> Result<()> {
        let settings = InferenceSettings::parse(options)?;
        let opener = format::Opener::new(options.files().clone());
        let Some(existing) = format::infer_fields(&opener, paths.iter().copied(), &settings)?
        else {
            return Ok(());
        };
        // Some types are read as others, so the columns are compared as a scan will find them.
        let new = Layout::new(schema, &WriteSettings::parse(options)?)?.fields(&settings)?;
        let are_alike = format::are_alike(&existing, &new, settings.case)
            .context("its files have other types")?;
        ensure!(
            are_alike || settings.merge,
            "its files have other columns or fields. {}. {}",
            both_columns(&existing, &new),
            match is_respelled(&existing, &new) {
                true => "Give the new columns the names that the files have",
                false => "Set 'mergeSchema' to append anyway",
            }
        );
        Ok(())
    }

    fn append_settings(options: &Options) -> Result<String> {
        Ok(format!("{:?}", InferenceSettings::parse(options)?))
    }
}

/// Whether the names differ, and only in case or underscores. Merging would keep both spellings.
fn is_respelled(existing: &Fields, new: &Fields) -> bool {
    let differ = |spell: fn(&str) -> String| {
        let names = |fields: &Fields| BTreeSet::from_iter(fields.iter().map(|it| spell(it.name())));
        names(existing) != names(new)
    };
    differ(str::to_owned) && !differ(|name| name.replace('_', "").to_lowercase())
}

impl Encoder for FileWriter {
    fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        Self::write(self, batch)
    }

    fn finish(self) -> Result<Output> {
        Self::finish(self)
    }
}
