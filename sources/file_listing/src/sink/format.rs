//! What a sink must know of the files that it writes.

use std::path::{Path, PathBuf};

use nativesource::arrow::array::RecordBatch;
use nativesource::arrow::datatypes::SchemaRef;
use nativesource::files::Files;
use nativesource::{Options, Result, TaskRequest};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Output, Workspace};

/// A file format, with the settings of one write. It travels to the tasks.
pub trait Format: Clone + Serialize + DeserializeOwned + Send + 'static {
    const WORKSPACE: Workspace;
    /// Such as "a Parquet file".
    const DESCRIPTION: &str;
    /// How the names of its files end, in lower case. New files in a directory get the first.
    const EXTENSIONS: &[&str];
    /// The ways in which its files start, of up to 8 bytes.
    const MAGIC: &[&[u8]];

    /// Refuses options or a schema that cannot be written.
    fn new(options: &Options, schema: &SchemaRef) -> Result<Self>;

    /// Starts the file of a task. One that may be published as it is records the name of its `part`.
    fn create(
        &self,
        path: &Path,
        request: &TaskRequest,
        part: Option<&str>,
    ) -> Result<impl Encoder + use<Self>>;

    /// Writes the rows of the `sources` to the new file `whole`, which must record the names of the `parts`.
    fn join(
        &self,
        files: &Files,
        sources: &[PathBuf],
        whole: &Path,
        schema: &SchemaRef,
        parts: &[String],
    ) -> Result<Output>;

    /// The names that a file records.
    fn parts_of(files: &Files, path: &Path) -> Result<Vec<String>>;

    /// Fails unless the file could be [joined](Self::join) with new ones.
    fn check_file_append(&self, files: &Files, path: &Path, schema: &SchemaRef) -> Result<()>;

    /// Fails unless a directory of these files, one or more, would stay readable with a new one.
    fn check_directory_append(
        &self,
        paths: &[&Path],
        schema: &SchemaRef,
        options: &Options,
    ) -> Result<()>;

    /// Whatever in the options decides that check. An append is spared the check only if an earlier one
    /// with the same text and columns has passed.
    fn append_settings(_options: &Options) -> Result<String> {
        Ok(String::new())
    }
}

/// Writes one file. Its errors name the file.
pub trait Encoder: Send + 'static {
    fn write(&mut self, batch: &RecordBatch) -> Result<()>;

    /// Writes the last bytes.
    fn finish(self) -> Result<Output>;
}
