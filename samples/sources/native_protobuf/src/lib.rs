//! The source `native_protobuf`: files of protobuf messages, with the schema and the values that
//! Spark's `from_protobuf` gives them.
#![deny(unsafe_code)]

mod decode;
mod descriptor;
mod framing;
mod json;
mod layout;
mod reader;
mod records;
mod settings;
mod statistics;
mod text;
mod tree;
mod window;
mod wire;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use file_listing::{ListedFile, Paths};
use nativesource::arrow::datatypes::{Schema, SchemaRef};
use nativesource::{
    Batches, Context, FileFormat, FileRange, FileRead, Metric, Operations, Options, Plan,
    ReadRequest, ReaderFactory, Result, Scan, ScanRequest, Source, Statistics, bail, ensure,
};
use serde::{Deserialize, Serialize};

use decode::Decoder;
use descriptor::Pool;
use layout::Layout;
use reader::Reader;
use settings::Settings;

const MAX_DESCRIPTOR_BYTES: u64 = 64 << 20;

/// Files share a partition until it has this many bytes, counting something for opening each.
const PARTITION_BYTES: u64 = 16 << 20;
const OPENING_BYTES: u64 = 16 << 10;

// The system's allocator returns batch-sized buffers to the kernel, and then faults them in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

nativesource::export!(NativeProtobuf);

/// The source.
pub struct NativeProtobuf {
    options: Options,
    recipe: Recipe,
    layout: Arc<Layout>,
}

impl Source for NativeProtobuf {
    const NAME: &str = "native_protobuf";
    const OPERATIONS: Operations<Self> = Operations::new().scan().file_read();
    const METRICS: &[Metric] = &[
        reader::FILES_READ,
        reader::BYTES_READ,
        reader::BAD_RECORDS,
        reader::CORRUPT_FILES,
    ];

    fn open(options: &Options) -> Result<Self> {
        options.refuse_unknown(settings::OPTIONS)?;
        let recipe = Recipe {
            settings: Settings::new(options)?,
            descriptor: read_descriptor(options.require("descriptor")?).context(BAD_DESCRIPTOR)?,
            message: options.require("message")?.trim().to_owned(),
        };
        Ok(Self {
            options: options.clone(),
            layout: recipe.layout()?,
            recipe,
        })
    }

    fn schema(&self) -> Result<Option<SchemaRef>> {
        Ok(Some(self.layout.schema()))
    }
}

impl NativeProtobuf {
    fn files(&self) -> Result<Vec<ListedFile>> {
        Ok(Paths::from_options(self.options.get("path"), self.options.get("paths"))?.list()?)
    }

    /// Refuses columns that the message lacks before any task starts.
    fn recipe_for(&self, request: &ScanRequest) -> Result<Recipe> {
        Decoder::new(self.layout.clone(), request.schema.clone())?;
        Ok(self.recipe.clone())
    }
}

impl Scan for NativeProtobuf {
    type Reader = ListReader;

    fn accept_columns(&self, _: &Schema) -> bool {
        true
    }

    fn statistics(&self, request: &ScanRequest) -> Result<Statistics> {
        statistics::estimate(&self.layout, &self.files()?, &request.schema)
    }

    fn plan(self, request: &ScanRequest) -> Result<Plan<ListReader>> {
        let (mut partitions, mut bytes) = (Vec::<Vec<_>>::new(), 0);
        for file in self.files()? {
            let cost = file.size + OPENING_BYTES;
            bytes += cost;
            match partitions.last_mut() {
                Some(last) if bytes <= PARTITION_BYTES => last.push(file.path),
                _ => {
                    partitions.push(vec![file.path]);
                    bytes = cost;
                }
            }
        }
        Ok(Plan::new(ListReader(self.recipe_for(request)?), partitions))
    }
}

/// It is not splittable: nothing in a file marks the start of a record.
impl FileFormat for NativeProtobuf {
    const SPARK_SETTINGS: &[(&str, &str)] =
        &[("ignoreCorruptFiles", "spark.sql.files.ignoreCorruptFiles")];

    fn infer_file_schema(&self, _: &[PathBuf]) -> Result<Option<SchemaRef>> {
        self.schema()
    }
}

impl FileRead for NativeProtobuf {
    type Reader = RangeReader;

    fn plan_file_reads(&self, request: &ScanRequest) -> Result<RangeReader> {
        self.recipe_for(request).map(RangeReader)
    }
}

/// Reads the files of a scan's partition.
#[derive(Serialize, Deserialize)]
pub struct ListReader(Recipe);

impl ReaderFactory for ListReader {
    type Partition = Vec<PathBuf>;

    fn read(self, files: Vec<PathBuf>, request: ReadRequest) -> Result<impl Batches> {
        Reader::new(self.0.layout()?, files, request)
    }
}

/// Reads a file that the host names. All of its rows belong to the range that has its first byte.
#[derive(Serialize, Deserialize)]
pub struct RangeReader(Recipe);

impl ReaderFactory for RangeReader {
    type Partition = FileRange;

    fn read(self, range: FileRange, request: ReadRequest) -> Result<impl Batches> {
        // An empty range has no first byte, unless it is all of an empty file.
        let has_bytes = || fs::metadata(&range.path).is_ok_and(|file| file.len() > 0);
        let is_first = range.start == 0 && (range.length > 0 || !has_bytes());
        let files = Vec::from_iter(is_first.then_some(range.path));
        Reader::new(self.0.layout()?, files, request)
    }
}

/// All that a task needs to decode, so that only the planner opens the descriptor's file.
#[derive(Clone, Serialize, Deserialize)]
struct Recipe {
    descriptor: Vec<u8>,
    message: String,
    settings: Settings,
}

const BAD_DESCRIPTOR: &str = "cannot use the file that the option 'descriptor' names";

impl Recipe {
    fn layout(&self) -> Result<Arc<Layout>> {
        let pool = Pool::parse(&self.descriptor).context(BAD_DESCRIPTOR)?;
        let root = pool.choose(&self.message)?;
        Layout::new(pool, root, self.settings).map(Arc::new)
    }
}

fn read_descriptor(path: &str) -> Result<Vec<u8>> {
    let files = file_listing::list(path)?;
    let [file] = &files[..] else {
        bail!("expected one file but found {}", files.len());
    };
    ensure!(file.size <= MAX_DESCRIPTOR_BYTES, "it has more than 64 MiB");
    Ok(fs::read(&file.path)?)
}
