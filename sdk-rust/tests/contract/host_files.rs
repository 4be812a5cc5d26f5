//! A file format that takes locations.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memory_files::{Kind, MemoryFiles};
use nativesource::arrow::array::{BinaryArray, RecordBatch};
use nativesource::arrow::datatypes::SchemaRef;
use nativesource::files::OutputFile;
use nativesource::wire::{self, Call};
use nativesource::*;
use prost::Message;
use serde::{Deserialize, Serialize};

use crate::assert_fails;
use crate::host::{Handle, Host, Outcome};
use crate::sources::column;

/// A range is one row. A written file holds only its header.
#[derive(Serialize, Deserialize)]
pub struct Blobs;

impl Source for Blobs {
    const NAME: &str = "blobs";
    const OPERATIONS: Operations<Self> = Operations::new().file_read().file_write().host_files();

    fn open(options: &Options) -> Result<Self> {
        if let Some(path) = options.get("license") {
            options.files().open(path.as_ref())?;
        }
        Ok(Self)
    }
}

impl FileFormat for Blobs {
    fn infer_file_schema(&self, _: &[PathBuf]) -> Result<Option<SchemaRef>> {
        Ok(Some(blob(b"").schema()))
    }
}

impl FileRead for Blobs {
    type Reader = Self;

    fn plan_file_reads(&self, _: &ScanRequest) -> Result<Self> {
        Ok(Self)
    }
}

impl ReaderFactory for Blobs {
    type Partition = FileRange;

    fn read(self, range: FileRange, request: ReadRequest) -> Result<impl Batches> {
        let mut bytes = vec![0; range.length as usize];
        let file = request.task.files().open(&range.path)?;
        file.read_exact_at(&mut bytes, range.start)?;
        Ok(std::iter::once(Ok(blob(&bytes))))
    }
}

impl FileWrite for Blobs {
    type Writer = Self;

    fn plan_file_writes(&self, _: &SchemaRef) -> Result<Self> {
        Ok(Self)
    }
}

impl FileWriterFactory for Blobs {
    fn create(self, path: PathBuf, request: TaskRequest) -> Result<impl TaskWriter<Message = ()>> {
        let mut file = request.task.files().create(&path)?;
        file.write_all(b"header")?;
        Ok(BlobWriter(Some(file)))
    }
}

struct BlobWriter(Option<OutputFile>);

impl TaskWriter for BlobWriter {
    type Message = ();

    fn write(&mut self, _: impl Iterator<Item = Result<RecordBatch>>) -> Result<()> {
        bail!("no rows are expected")
    }

    fn commit(&mut self) -> Result<()> {
        Ok(self.0.take().unwrap().finish()?)
    }

    /// It leaves the upload open, for the end of the task to discard.
    fn abort(&mut self) -> Result<()> {
        Ok(())
    }
}

fn blob(bytes: &[u8]) -> RecordBatch {
    column(Arc::new(BinaryArray::from(vec![bytes])))
}

fn plan(host: Host, name: &str) -> Outcome<(Handle, wire::StructType)> {
    let mut source = host.source(name, &[])?;
    let schema = source.file_schema(&[Path::new("s3://b/f")])?;
    Ok((source, schema.unwrap()))
}

#[test]
fn a_format_reads_a_range_of_a_location() {
    let store = MemoryFiles::default();
    store.put("s3://b/f", "0123456789");
    let host = Host::WithFiles(store.offer());
    host.source("blobs", &[("license", "s3://b/f")]).unwrap();
    assert_eq!(store.count(Kind::Open), 1);

    let (mut source, schema) = plan(host, "blobs").unwrap();
    assert!(source.companion().extensions.contains(&9));
    let state = source.plan_file_reads(schema, &[]).unwrap();
    let read = |host: Host, path: &str| {
        let (path, start, length) = (path.into(), 2, 3);
        host.read(
            &state,
            &wire::FileRange {
                path,
                start,
                length,
            }
            .encode_to_vec(),
        )?
        .pull()
    };
    assert_eq!(read(host, "s3://b/f"), Ok(Some(blob(b"234"))));
    assert_fails(read(host, "s3://b/g"), "s3://b/g does not exist");
    assert_fails(
        read(Host::Extended, "s3://b/f"),
        "the scheme 's3' is not supported",
    );
    assert_eq!(store.open_files(), 0);
}

#[test]
fn a_format_without_the_extension_never_gets_a_location() {
    let store = MemoryFiles::default();
    let host = Host::WithFiles(store.offer());
    assert!(
        !host
            .source("words", &[])
            .unwrap()
            .companion()
            .extensions
            .contains(&9)
    );
    assert_fails(plan(host, "words"), "the scheme 's3' is not supported");
}

#[test]
fn only_a_commit_leaves_a_file_at_a_location() {
    let store = MemoryFiles::default();
    let host = Host::WithFiles(store.offer());
    let (mut source, schema) = plan(host, "blobs").unwrap();
    let state = source.plan_file_writes(schema).unwrap();
    let writer = |path| host.file_writer(&state, Path::new(path)).unwrap();
    let commit = Call::CommitDataWriter(wire::CommitDataWriter {});
    let abort = Call::AbortDataWriter(wire::AbortDataWriter {});
    writer("s3://b/committed").send(commit).unwrap();
    writer("s3://b/aborted").send(abort.clone()).unwrap();
    drop(writer("s3://b/lost"));
    assert_eq!(store.locations(), ["s3://b/committed"]);
    assert_eq!(store.get("s3://b/committed").unwrap(), b"header");

    store.put("s3://b/older", "rows");
    writer("s3://b/older").send(abort).unwrap();
    assert_eq!(store.get("s3://b/older").unwrap(), b"rows");
    assert_eq!(store.open_files(), 0);
}
