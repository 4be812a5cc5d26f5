//! Decoding and encoding single files, for a host that lists, splits and commits them itself.

use std::path::PathBuf;

use arrow::datatypes::SchemaRef;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{ReaderFactory, Result, ScanRequest, Source, TaskRequest, TaskWriter};

/// A source that is a file format. Add [`FileRead`], [`FileWrite`] or both.
///
/// The host names the files, so it opens the source without the option `path`. Ask for that only
/// when a scan or a sink needs it. One instance may plan any number of reads and writes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` reads or writes files but does not implement `FileFormat`",
    label = "add `impl FileFormat for {Self}`"
)]
pub trait FileFormat: Source {
    /// Pairs of an option and the Spark or Hadoop setting that supplies it when the user does not.
    /// The setting `spark.sql.schema` stands for Spark's JSON of the columns that are read or written.
    const SPARK_SETTINGS: &[(&str, &str)] = &[];

    /// Whether a file may be read in several ranges.
    fn splittable(&self) -> bool {
        false
    }

    /// How the names of written files should end, such as `.snappy.parquet`.
    fn file_extension(&self) -> String {
        String::new()
    }

    /// The columns of these files, or `None` if the user must give them. Read as few as you need.
    fn infer_file_schema(&self, _paths: &[PathBuf]) -> Result<Option<SchemaRef>> {
        Ok(None)
    }
}

/// A file format that can be read.
#[diagnostic::on_unimplemented(
    message = "`{Self}` declares the operation `file_read` but does not implement `FileRead`",
    label = "add `impl FileRead for {Self}`, or take `.file_read()` out of its `OPERATIONS`"
)]
pub trait FileRead: FileFormat {
    /// What travels to the tasks and reads the ranges.
    type Reader: ReaderFactory<Partition = FileRange>;

    /// Prepares to read any files. Batches must hold exactly the columns of `request.schema`, perhaps
    /// none, whatever a file has. Structs may be pruned. The predicates are hints, and there is no limit.
    fn plan_file_reads(&self, request: &ScanRequest) -> Result<Self::Reader>;
}

/// Some bytes of a file. Ranges that cover a file without overlap must give each of its rows once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileRange {
    /// An absolute local path, or a location if the source declares
    /// [`host_files`](crate::Operations::host_files).
    pub path: PathBuf,
    /// The position of the first byte.
    pub start: u64,
    /// The number of bytes, which may reach beyond the end of the file.
    pub length: u64,
}

impl FileRange {
    /// The position after the last byte.
    pub fn end(&self) -> u64 {
        self.start.saturating_add(self.length)
    }
}

/// A file format that can be written.
#[diagnostic::on_unimplemented(
    message = "`{Self}` declares the operation `file_write` but does not implement `FileWrite`",
    label = "add `impl FileWrite for {Self}`, or take `.file_write()` out of its `OPERATIONS`"
)]
pub trait FileWrite: FileFormat {
    /// What travels to the tasks and opens their files.
    type Writer: FileWriterFactory;

    /// Checks the schema, and returns what the tasks need.
    fn plan_file_writes(&self, schema: &SchemaRef) -> Result<Self::Writer>;
}

/// Opens the writers of files. The SDK serializes it as it does a [`ReaderFactory`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot open file writers",
    label = "add `impl FileWriterFactory for {Self}`"
)]
pub trait FileWriterFactory: Serialize + DeserializeOwned + Send + 'static {
    /// Starts the file at `path`, in place of one that is there. A local path's directory exists.
    ///
    /// The writer's `commit` finishes the file, also one without rows. After its `abort`, the SDK
    /// removes a local file, and the host discards what the task wrote at a location.
    fn create(self, path: PathBuf, request: TaskRequest) -> Result<impl TaskWriter<Message = ()>>;
}
