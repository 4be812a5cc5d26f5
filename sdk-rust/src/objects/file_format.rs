//! The calls and the tasks of a source that is a file format.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use prost::Message;

use super::partition_reader::{self, OpenPartition};
use super::state::{
    self, HostSchema, ReadKind, ReaderState, Terms, WriteKind, WriteTerms, WriterState,
};
use super::{Object, data_writer};
use crate::abi::guard;
use crate::batch::Encodings;
use crate::files::{Files, is_location};
use crate::predicate::Expression;
use crate::{
    FileFormat, FileRange, FileRead, FileWrite, FileWriterFactory, ReadRequest, ReaderFactory,
    Result, TaskRequest, TaskWriter, wire,
};

/// [`open_file`] for one type of factory.
pub(super) type OpenFile = fn(&[u8], PathBuf, TaskRequest) -> Result<Box<dyn Object>>;

/// The entry points of [`FileFormat`], for code that knows only that `S` is a source.
pub(crate) struct FormatOperation<S> {
    /// Leaves `readable` and `writable` unset.
    pub(super) describe: fn(&S) -> wire::FileFormat,
    pub(super) infer_schema: fn(&S, &[PathBuf]) -> Result<Option<SchemaRef>>,
}

impl<S: FileFormat> FormatOperation<S> {
    pub(crate) const fn new() -> Self {
        Self {
            describe,
            infer_schema: S::infer_file_schema,
        }
    }
}

/// The entry points of [`FileRead`].
pub(crate) struct FileReadOperation<S> {
    pub(super) plan: fn(&S, HostSchema, Vec<String>) -> Result<Vec<u8>>,
    pub(super) open_partition: OpenPartition,
}

impl<S: FileRead> FileReadOperation<S> {
    pub(crate) const fn new() -> Self {
        Self {
            plan: plan_reads,
            open_partition: open_range::<S::Reader>,
        }
    }
}

/// The entry points of [`FileWrite`].
pub(crate) struct FileWriteOperation<S> {
    pub(super) plan: fn(&S, HostSchema) -> Result<Vec<u8>>,
    pub(super) open_file: OpenFile,
}

impl<S: FileWrite> FileWriteOperation<S> {
    pub(crate) const fn new() -> Self {
        Self {
            plan: plan_writes,
            open_file: open_file::<S::Writer>,
        }
    }
}

/// A relative path would name different files on different machines.
pub(super) fn absolute(files: &Files, path: &str) -> Result<PathBuf> {
    files.check_reaches(path.as_ref())?;
    ensure!(
        Path::new(path).is_absolute() || is_location(path.as_ref()),
        "expected the absolute path of a file but found '{path}'"
    );
    Ok(path.into())
}

fn describe<S: FileFormat>(format: &S) -> wire::FileFormat {
    let settings = S::SPARK_SETTINGS.iter();
    wire::FileFormat {
        splittable: format.splittable(),
        file_extension: format.file_extension(),
        spark_settings: settings
            .map(|&(option, setting)| (option.into(), setting.into()))
            .collect(),
        ..Default::default()
    }
}

fn plan_reads<S: FileRead>(
    format: &S,
    table_schema: HostSchema,
    mut predicates: Vec<String>,
) -> Result<Vec<u8>> {
    // They are only hints, so a form from a later host does no harm.
    predicates.retain(|json| Expression::from_json(json).is_ok());
    let terms = Terms {
        table_schema,
        predicates,
        ..Terms::default()
    };
    let factory = format.plan_file_reads(&terms.request()?)?;
    ReaderState::encode(S::NAME, ReadKind::File, terms, &factory)
}

fn open_range<R: ReaderFactory<Partition = FileRange>>(
    factory: &[u8],
    partition: &[u8],
    request: ReadRequest,
    encodings: Encodings,
) -> Result<Box<dyn Object>> {
    let range = wire::FileRange::decode(partition).context("malformed FileRange")?;
    ensure!(
        range.start >= 0 && range.length >= 0,
        "the range of {} has a negative start or length",
        range.path
    );
    let range = FileRange {
        path: absolute(request.task.files(), &range.path)?,
        start: range.start.unsigned_abs(),
        length: range.length.unsigned_abs(),
    };
    partition_reader::open_decoded::<R>(factory, range, request, encodings)
}

fn plan_writes<S: FileWrite>(format: &S, schema: HostSchema) -> Result<Vec<u8>> {
    let terms = WriteTerms {
        schema,
        truncate: false,
        query_id: None,
    };
    let factory = format.plan_file_writes(&terms.request()?.schema)?;
    WriterState::encode(S::NAME, WriteKind::File, terms, &factory)
}

fn open_file<F: FileWriterFactory>(
    factory: &[u8],
    path: PathBuf,
    request: TaskRequest,
) -> Result<Box<dyn Object>> {
    let factory: F = state::decode(factory).context("the writer factory")?;
    data_writer::open_with(request, |request| {
        let is_new = !path.exists();
        match guard(|| factory.create(path.clone(), request)) {
            Ok(writer) => Ok(FileTask { writer, path }),
            Err(error) => {
                // The host gets no handle to abort.
                if is_new && let Err(second) = remove(&path) {
                    log::warn!("{second:#}");
                }
                Err(error)
            }
        }
    })
}

/// An author's writer, whose file does not outlast an abort.
struct FileTask<W> {
    writer: W,
    path: PathBuf,
}

impl<W: TaskWriter<Message = ()>> TaskWriter for FileTask<W> {
    type Message = ();

    fn write(&mut self, batches: impl Iterator<Item = Result<RecordBatch>>) -> Result<()> {
        self.writer.write(batches)
    }

    fn commit(&mut self) -> Result<()> {
        self.writer.commit()
    }

    fn abort(&mut self) -> Result<()> {
        let aborted = guard(|| self.writer.abort());
        aborted.and(remove(&self.path))
    }
}

/// What is at a location may be an older file that the task never replaced. The host knows, and
/// discards the task's own when the task closes.
fn remove(path: &Path) -> Result<()> {
    if is_location(path) {
        return Ok(());
    }
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome.with_context(|| format!("cannot remove {}", path.display())),
    }
}
