//! Writes: those that `file_listing` stages and publishes, and single files that a host commits.

use std::path::{Path, PathBuf};

use arrow_ipc::CompressionType;
use file_listing::Finder;
use file_listing::sink::{
    Encoder, FileSink, FileTask, Format, Output, Part, PartWriters, Workspace, both_columns,
    cannot_write,
};
use nativesource::arrow::datatypes::{Schema, SchemaRef};
use nativesource::files::Files;
use nativesource::{
    CommitRequest, Context, FileFormat, FileWrite, FileWriterFactory, Options, Result, Sink,
    TaskRequest, TaskWriter, WriteRequest, bail, ensure,
};
use serde::{Deserialize, Serialize};

use crate::NativeArrow;
use crate::columns::by_name;
use crate::encoder::{self, IpcEncoder};
use crate::ipc::{CONTINUATION, FILE_MAGIC};
use crate::unite::essence;

impl NativeArrow {
    fn sink(&mut self) -> FileSink<'_, Ipc> {
        FileSink::new(&self.options, &mut self.staging)
    }
}

impl Sink for NativeArrow {
    type Writer = PartWriters<Ipc>;

    fn begin(&mut self, request: &WriteRequest) -> Result<Self::Writer> {
        self.sink().begin(request)
    }

    fn commit(&mut self, request: CommitRequest<Part>) -> Result<()> {
        self.sink().commit(request)
    }

    fn abort(&mut self, request: CommitRequest<Option<Part>>) -> Result<()> {
        self.sink().abort(request)
    }
}

/// The IPC file format, by the codec of its batches.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Ipc {
    Uncompressed,
    Lz4,
    Zstd,
}

impl Ipc {
    fn encoder(self, path: &Path, request: &TaskRequest, part: Option<&str>) -> Result<IpcEncoder> {
        let codec = match self {
            Self::Uncompressed => None,
            Self::Lz4 => Some(CompressionType::LZ4_FRAME),
            Self::Zstd => Some(CompressionType::ZSTD),
        };
        let (files, schema) = (request.task.files(), &request.write.schema);
        IpcEncoder::create(files, path, schema, codec, part)
    }
}

impl Format for Ipc {
    const WORKSPACE: Workspace = Workspace::Arrow;
    const DESCRIPTION: &str = "an Arrow file";
    const EXTENSIONS: &[&str] = &[".arrow", ".feather", ".ipc"];
    const MAGIC: &[&[u8]] = &[FILE_MAGIC, CONTINUATION];

    fn new(options: &Options, _: &SchemaRef) -> Result<Self> {
        let codecs = [
            ("none", Self::Uncompressed),
            ("uncompressed", Self::Uncompressed),
            ("lz4", Self::Lz4),
            ("zstd", Self::Zstd),
        ];
        let codec = options.choice("compression", &codecs)?;
        Ok(codec.unwrap_or(Self::Uncompressed))
    }

    fn create(
        &self,
        path: &Path,
        request: &TaskRequest,
        part: Option<&str>,
    ) -> Result<impl Encoder + use<>> {
        self.encoder(path, request, part)
    }

    fn join(
        &self,
        files: &Files,
        sources: &[PathBuf],
        whole: &Path,
        schema: &SchemaRef,
        parts: &[String],
    ) -> Result<Output> {
        encoder::join(files, sources, whole, schema, parts).with_context(|| cannot_write(whole))
    }

    fn parts_of(files: &Files, path: &Path) -> Result<Vec<String>> {
        let file = encoder::open(files, path)?;
        let names = file.parts().unwrap_or_default().split_terminator(',');
        Ok(names.map(String::from).collect())
    }

    /// Another writer's file may have metadata that new rows would outdate, such as pandas' index.
    fn check_file_append(&self, files: &Files, path: &Path, schema: &SchemaRef) -> Result<()> {
        let file = encoder::open(files, path)?;
        ensure!(
            file.parts().is_some() && file.schema.fields() == schema.fields(),
            "rows can be added only to a file that native_arrow wrote with the same columns. \
             Overwrite it, or write to a directory"
        );
        Ok(())
    }

    /// A scan needs each column in every file, so the first file stands for all.
    fn check_directory_append(
        &self,
        paths: &[&Path],
        schema: &SchemaRef,
        options: &Options,
    ) -> Result<()> {
        let existing = encoder::open(options.files(), paths[0])?.schema;
        let both = || both_columns(existing.fields(), schema.fields());
        let (old, new) = (by_name(&existing), by_name(schema));
        let types = |schema: &Schema, positions: &[usize]| {
            Vec::from_iter(positions.iter().map(|&at| essence(schema.field(at))))
        };
        for column in existing.fields().iter().chain(schema.fields()) {
            let name = column.name().as_str();
            match (old.get(name), new.get(name)) {
                (Some(old), Some(new)) => ensure!(
                    types(&existing, old) == types(schema, new),
                    "its files have another type in the column '{name}'"
                ),
                (Some(_), None) => {
                    bail!(
                        "its files have the column '{name}', which the new rows lack. {}",
                        both()
                    )
                }
                (None, _) => bail!("its files lack the column '{name}'. {}", both()),
            }
        }
        Ok(())
    }
}

impl FileFormat for NativeArrow {
    const SPARK_SETTINGS: &[(&str, &str)] = &Finder::SPARK_SETTINGS;

    fn file_extension(&self) -> String {
        Ipc::EXTENSIONS[0].into()
    }
}

impl FileWrite for NativeArrow {
    type Writer = Ipc;

    fn plan_file_writes(&self, schema: &SchemaRef) -> Result<Ipc> {
        Ipc::new(&self.options, schema)
    }
}

impl FileWriterFactory for Ipc {
    fn create(self, path: PathBuf, request: TaskRequest) -> Result<impl TaskWriter<Message = ()>> {
        self.encoder(&path, &request, None).map(FileTask::new)
    }
}
