//! A source with Arrow's types and every operation. It holds one batch, and a write replaces it.

use std::path::PathBuf;
use std::sync::Mutex;

use nativesource::arrow::array::{RecordBatch, RecordBatchIterator};
use nativesource::arrow::datatypes::SchemaRef;
use nativesource::arrow::ffi_stream::FFI_ArrowArrayStream;
use nativesource::*;
use serde::{Deserialize, Serialize};

use crate::host::{self, Handle, Host, Outcome, data_source};

static SHELVES: Mutex<Vec<Contents>> = Mutex::new(Vec::new());

#[derive(Clone)]
pub struct Contents {
    pub batch: RecordBatch,
    /// What the last instance's options said.
    pub had_arrow_types: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Shelf(usize);

/// The host's side.
impl Shelf {
    pub fn with(batch: RecordBatch) -> Self {
        let mut shelves = SHELVES.lock().unwrap();
        shelves.push(Contents {
            batch,
            had_arrow_types: false,
        });
        Self(shelves.len() - 1)
    }

    pub fn contents(self) -> Contents {
        SHELVES.lock().unwrap()[self.0].clone()
    }

    pub fn data_source(self) -> wire::DataSource {
        data_source("shelf", &[("number", &self.0.to_string())])
    }

    pub fn handle(self, host: Host) -> Handle {
        host.open(wire::Object::DataSource(self.data_source()))
            .unwrap()
    }

    pub fn arrow_schema(self) -> wire::ArrowSchema {
        self.handle(Host::ArrowTypes)
            .arrow_schema()
            .unwrap()
            .unwrap()
    }

    pub fn scan(self, host: Host) -> host::Scan {
        host.scan("shelf", &[("number", &self.0.to_string())])
            .unwrap()
    }

    /// Writes a batch under a schema, and returns what the task's writer got.
    pub fn write(self, schema: wire::ArrowSchema, batch: RecordBatch) -> Outcome<RecordBatch> {
        let writer = wire::Writer {
            data_source: Some(self.data_source()),
            ..Default::default()
        };
        let mut writer =
            Host::ArrowTypes.open_with(wire::Object::Writer(writer), asking(schema))?;
        let task = Host::ArrowTypes.open(wire::Object::DataWriter(wire::DataWriter {
            task: None,
            writer_state: writer.state()?,
            epoch_id: -1,
        }))?;
        self.feed(task, batch)
    }

    pub fn feed(self, mut task: Handle, batch: RecordBatch) -> Outcome<RecordBatch> {
        let batches = RecordBatchIterator::new([Ok(batch.clone())], batch.schema());
        task.write(FFI_ArrowArrayStream::new(Box::new(batches)))?;
        Ok(self.contents().batch)
    }
}

pub fn asking(schema: wire::ArrowSchema) -> wire::OpenRequestCompanion {
    wire::OpenRequestCompanion {
        arrow_schema: Some(schema),
        ..Default::default()
    }
}

impl Source for Shelf {
    const NAME: &str = "shelf";
    const OPERATIONS: Operations<Self> = Operations::new()
        .scan()
        .stream()
        .batch_write()
        .file_read()
        .file_write()
        .arrow_types();

    fn open(options: &Options) -> Result<Self> {
        let number: usize = options.require("number")?.parse()?;
        SHELVES.lock().unwrap()[number].had_arrow_types = options.has_arrow_types();
        Ok(Self(number))
    }

    fn schema(&self) -> Result<Option<SchemaRef>> {
        Ok(Some(self.contents().batch.schema()))
    }
}

fn everything(shelf: Shelf) -> Plan<Shelf> {
    let range = FileRange {
        path: PathBuf::new(),
        start: 0,
        length: 0,
    };
    Plan::new(shelf, [range])
}

impl Scan for Shelf {
    type Reader = Self;

    fn plan(self, _: &ScanRequest) -> Result<Plan<Self>> {
        Ok(everything(self))
    }
}

impl MicroBatchStream for Shelf {
    type Offset = u8;
    type Reader = Self;

    fn initial_offset(&mut self) -> Result<u8> {
        Ok(0)
    }

    fn latest_offset(&mut self) -> Result<u8> {
        Ok(1)
    }

    fn plan_range(&mut self, _: &RangeRequest<u8>) -> Result<Plan<Self>> {
        Ok(everything(*self))
    }
}

impl ReaderFactory for Shelf {
    type Partition = FileRange;

    fn read(self, _: FileRange, request: ReadRequest) -> Result<impl Batches> {
        let batch = self.contents().batch;
        let names = request
            .scan
            .schema
            .fields()
            .iter()
            .map(|field| field.name());
        let positions = names.map(|name| batch.schema().index_of(name));
        let batch = batch.project(&positions.collect::<Result<Vec<_>, _>>()?)?;
        Ok(std::iter::once(Ok(batch)))
    }
}

impl FileFormat for Shelf {
    fn infer_file_schema(&self, _: &[PathBuf]) -> Result<Option<SchemaRef>> {
        self.schema()
    }
}

impl FileRead for Shelf {
    type Reader = Self;

    fn plan_file_reads(&self, _: &ScanRequest) -> Result<Self> {
        Ok(*self)
    }
}

impl FileWrite for Shelf {
    type Writer = Self;

    fn plan_file_writes(&self, _: &SchemaRef) -> Result<Self> {
        Ok(*self)
    }
}

impl FileWriterFactory for Shelf {
    fn create(self, _: PathBuf, _: TaskRequest) -> Result<impl TaskWriter<Message = ()>> {
        Ok(self)
    }
}

impl Sink for Shelf {
    type Writer = Self;

    fn begin(&mut self, _: &WriteRequest) -> Result<Self> {
        Ok(*self)
    }

    fn commit(&mut self, _: CommitRequest<()>) -> Result<()> {
        Ok(())
    }

    fn abort(&mut self, _: CommitRequest<Option<()>>) -> Result<()> {
        Ok(())
    }
}

impl WriterFactory for Shelf {
    type Message = ();

    fn create(self, _: TaskRequest) -> Result<impl TaskWriter<Message = ()>> {
        Ok(self)
    }
}

impl TaskWriter for Shelf {
    type Message = ();

    fn write(&mut self, batches: impl Iterator<Item = Result<RecordBatch>>) -> Result<()> {
        for batch in batches {
            let batch = batch?;
            SHELVES.lock().unwrap()[self.0].batch = batch;
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        Ok(())
    }

    fn abort(&mut self) -> Result<()> {
        Ok(())
    }
}
