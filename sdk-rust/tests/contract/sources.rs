//! The sources under test.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use nativesource::arrow::array::{ArrayRef, Int64Array, RecordBatch};
use nativesource::arrow::datatypes::{Schema, SchemaRef};
use nativesource::predicate::{Expression, Filter};
use nativesource::*;
use serde::{Deserialize, Serialize};

use crate::host::{self, Host};

type Reader = dyn Fn(ReadRequest) -> Box<dyn Batches> + Send + Sync;

static SCRIPTS: Mutex<Vec<(SchemaRef, Arc<Reader>)>> = Mutex::new(Vec::new());

/// A schema and a reader that [`Scripted`] will play.
pub struct Script(pub String);

impl Script {
    pub fn new<B: Batches>(
        schema: SchemaRef,
        reader: impl Fn(ReadRequest) -> B + Send + Sync + 'static,
    ) -> Self {
        let mut scripts = SCRIPTS.lock().unwrap();
        scripts.push((schema, Arc::new(move |request| Box::new(reader(request)))));
        Self((scripts.len() - 1).to_string())
    }

    pub fn of(schema: SchemaRef, batches: Vec<RecordBatch>) -> Self {
        Self::new(schema, move |_| batches.clone().into_iter().map(Ok))
    }

    pub fn scan(&self, host: Host) -> host::Scan {
        host.scan("Scripted", &[("script", &self.0)]).unwrap()
    }
}

pub fn column(array: ArrayRef) -> RecordBatch {
    RecordBatch::try_from_iter_with_nullable([("c", array, true)]).unwrap()
}

pub fn numbers() -> RecordBatch {
    column(Arc::new(Int64Array::from(vec![1, 2, 3])))
}

#[derive(Serialize, Deserialize)]
pub struct Scripted {
    script: usize,
    panic_in: String,
    withdrawn: bool,
}

pub const BATCHES: Metric = Metric::count("batches", "batches read");
pub const READ_TIME: Metric = Metric::nanoseconds("read_time", "time reading");

const ODD_NAN: u64 = 0xFFF8_0000_0000_1234;

impl Scripted {
    fn enter(&self, step: &str) {
        assert!(self.panic_in != step, "trouble in {step}");
    }
}

impl Source for Scripted {
    const NAME: &str = "scripted";
    const OPERATIONS: Operations<Self> = Operations::new().scan().exact_filters();
    const METRICS: &[Metric] = &[BATCHES, READ_TIME];

    fn open(options: &Options) -> Result<Self> {
        let source = Self {
            script: options.parse("script")?.unwrap_or_default(),
            panic_in: options.get("panic").unwrap_or_default().into(),
            withdrawn: options.boolean("withdrawn")?.unwrap_or(false),
        };
        source.enter("open");
        Ok(source)
    }

    fn schema(&self) -> Result<Option<SchemaRef>> {
        self.enter("schema");
        Ok(Some(SCRIPTS.lock().unwrap()[self.script].0.clone()))
    }

    fn supports(&self, _: Capability) -> bool {
        !self.withdrawn
    }
}

impl Scan for Scripted {
    type Reader = Self;

    fn accept_predicate(&self, predicate: &Expression, schema: &Schema) -> PredicateUse {
        match Filter::new(std::slice::from_ref(predicate), schema) {
            Ok(_) => PredicateUse::Complete,
            Err(_) => PredicateUse::Unused,
        }
    }

    fn accept_limit(&self, _: usize) -> bool {
        true
    }

    fn accept_columns(&self, _: &Schema) -> bool {
        true
    }

    fn statistics(&self, request: &ScanRequest) -> Result<Statistics> {
        Ok(Statistics {
            rows: request.limit.map(|limit| limit as u64),
            bytes: request.projection.first().map(|_| u64::MAX),
        })
    }

    fn plan(self, _: &ScanRequest) -> Result<Plan<Self>> {
        self.enter("plan");
        Ok(Plan::new(self, [(f64::from_bits(ODD_NAN), vec![0, 0xFF])]))
    }
}

impl ReaderFactory for Scripted {
    type Partition = (f64, Vec<u8>);

    fn read(self, (nan, bytes): Self::Partition, request: ReadRequest) -> Result<impl Batches> {
        self.enter("read");
        assert_eq!((nan.to_bits(), bytes), (ODD_NAN, vec![0, 0xFF]));
        let reader = SCRIPTS.lock().unwrap()[self.script].1.clone();
        Ok(reader(request))
    }
}

pub struct Broken;

pub static BROKEN_INITS: AtomicUsize = AtomicUsize::new(0);

impl Source for Broken {
    const NAME: &str = "broken";
    const OPERATIONS: Operations<Self> = Operations::new();

    fn init() -> Result<()> {
        BROKEN_INITS.fetch_add(1, Ordering::Relaxed);
        bail!("no licence")
    }

    fn open(_: &Options) -> Result<Self> {
        Ok(Self)
    }
}

/// Has no operations and no schema, and panics when it is closed.
pub struct Unreadable;

impl Source for Unreadable {
    const NAME: &str = "unreadable";
    const OPERATIONS: Operations<Self> = Operations::new();

    fn open(_: &Options) -> Result<Self> {
        Ok(Self)
    }
}

impl Drop for Unreadable {
    fn drop(&mut self) {
        panic!("trouble in close");
    }
}
