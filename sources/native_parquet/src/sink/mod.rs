//! What is particular to Parquet in a write that `file_listing` stages and publishes.

use std::fs::File;
use std::path::{Path, PathBuf};

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
pub(crate) use file_listing::sink::Staging;
use file_listing::sink::{Encoder, FileSink, Format, Part, PartWriters, Workspace};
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

    fn create(&self, path: &Path, request: &TaskRequest) -> Result<impl Encoder + use<>> {
        let layout = Layout::new(&request.write.schema, &self.0)?;
        FileWriter::create(path, layout, WriteCounters::of(&request.task))
    }

    /// Copies the row groups without decoding them.
    fn join(
        &self,
        files: &[PathBuf],
        whole: &Path,
        schema: &SchemaRef,
        parts: &[String],
    ) -> Result<File> {
        let layout = Layout::new(schema, &self.0)?.with_parts(parts);
        let mut writer = FileWriter::create(whole, layout, WriteCounters::default())?;
        files.iter().try_for_each(|file| writer.copy_from(file))?;
        Ok(writer.finish()?.try_clone()?)
    }

    fn parts_of(path: &Path) -> Result<Vec<String>> {
        Layout::parts_of(path)
    }

    fn check_file_append(&self, file: &Path, schema: &SchemaRef) -> Result<()> {
        ensure!(
            Layout::new(schema, &self.0)?.is_that_of(file)?,
            "rows can be added only to a file that native_parquet wrote with the same columns \
             and options. Overwrite it, or write to a directory"
        );
        Ok(())
    }

    /// The table must also show all of the new columns.
    fn check_directory_append(
        &self,
        files: &[&Path],
        schema: &SchemaRef,
        options: &Options,
    ) -> Result<()> {
        let settings = InferenceSettings::parse(options)?;
        let opener = format::Opener::new(options.files().clone());
        let Some(existing) = format::infer_fields(&opener, files.iter().copied(), &settings)?
        else {
            return Ok(());
        };
        // Some types are read as others, so the columns are compared as a scan will find them.
        let new = Layout::new(schema, &WriteSettings::parse(options)?)?.fields(&settings)?;
        let are_alike = format::are_alike(&existing, &new, settings.case)
            .context("its files have other types")?;
        let names = Vec::from_iter(existing.iter().map(|field| field.name()));
        ensure!(
            are_alike || settings.merge,
            "its files have other columns or fields, in {names:?}. Set 'mergeSchema' to append anyway"
        );
        Ok(())
    }

    fn append_settings(options: &Options) -> Result<String> {
        Ok(format!("{:?}", InferenceSettings::parse(options)?))
    }
}

impl Encoder for FileWriter {
    fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        Self::write(self, batch)
    }

    fn finish(&mut self) -> Result<&File> {
        Self::finish(self)
    }
}
