//! The source `native_protobuf`: files of protobuf messages, with the schema and the values that
//! Spark's `from_protobuf` gives them.
#![deny(unsafe_code)]

mod decode;
mod descriptor;
mod framing;
mod json;
mod layout;
mod queue;
mod reader;
mod records;
mod settings;
mod statistics;
mod text;
mod tree;
mod window;
mod wire;

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use file_listing::{DataFile, Finder, InputFile, Keys, Listing, Selection};
use nativesource::arrow::datatypes::{Schema, SchemaRef};
use nativesource::files::Files;
use nativesource::{
    Batches, Context, FileFormat, FileRange, FileRead, Metric, Operations, Options, Plan,
    ReadRequest, ReaderFactory, Result, Scan, ScanRequest, Source, Statistics, bail, ensure,
};
use serde::{Deserialize, Serialize};

use decode::Decoder;
use descriptor::Pool;
use layout::Layout;
use reader::{Columns, Entry, Reader};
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
    const OPERATIONS: Operations<Self> = Operations::new()
        .scan()
        .file_read()
        .arrow_types()
        .host_files();
    const METRICS: &[Metric] = &[
        reader::FILES_READ,
        reader::BYTES_READ,
        reader::BAD_RECORDS,
        reader::CORRUPT_FILES,
    ];

    fn open(options: &Options) -> Result<Self> {
        Finder::refuse_unknown(options, settings::OPTIONS.iter().copied())?;
        let recipe = Recipe {
            settings: Settings::new(options)?,
            descriptor: read_descriptor(options.files(), options.require("descriptor")?)
                .context(BAD_DESCRIPTOR)?,
            message: options.require("message")?.trim().to_owned(),
            keys: Keys::default(),
            verify_checksums: options.spark_version().is_some(),
        };
        Ok(Self {
            options: options.clone(),
            layout: recipe.layout()?,
            recipe,
        })
    }

    /// Without a path, these are the columns of the message alone.
    fn schema(&self) -> Result<Option<SchemaRef>> {
        let own = self.layout.schema();
        match self.options.get("path").or(self.options.get("paths")) {
            Some(_) => self.listing()?.schema(own.fields()).map(Some),
            None => Ok(Some(own)),
        }
    }
}

impl NativeProtobuf {
    fn listing(&self) -> Result<Listing> {
        Finder::new(&self.options)?.list(Selection::All)
    }

    /// Refuses columns that the message lacks before any task starts.
    fn recipe_for(&self, keys: Keys, request: &ScanRequest) -> Result<Recipe> {
        let columns = Columns::new(keys.clone(), request, &self.layout);
        Decoder::new(self.layout.clone(), columns.decoded)?;
        Ok(Recipe {
            keys,
            ..self.recipe.clone()
        })
    }
}

impl Scan for NativeProtobuf {
    type Reader = ListReader;

    fn accept_columns(&self, _: &Schema) -> bool {
        true
    }

    fn statistics(&self, request: &ScanRequest) -> Result<Statistics> {
        let Listing { keys, files, .. } = self.listing()?;
        let columns = Columns::new(keys, request, &self.layout);
        statistics::estimate(self.options.files(), &self.layout, &files, columns.decoded)
    }

    fn plan(self, request: &ScanRequest) -> Result<Plan<ListReader>> {
        let Listing { keys, files, .. } = self.listing()?;
        let (mut partitions, mut bytes) = (Vec::<Vec<_>>::new(), 0);
        for file in files {
            let cost = file.size + OPENING_BYTES;
            bytes += cost;
            match partitions.last_mut() {
                Some(last) if bytes <= PARTITION_BYTES => last.push(file),
                _ => {
                    partitions.push(vec![file]);
                    bytes = cost;
                }
            }
        }
        let reader = ListReader(self.recipe_for(keys, request)?);
        Ok(Plan::new(reader, partitions))
    }
}

/// It is not splittable: nothing in a file marks the start of a record.
impl FileFormat for NativeProtobuf {
    const SPARK_SETTINGS: &[(&str, &str)] = &{
        let [zone, inference, timestamps] = Finder::SPARK_SETTINGS;
        [
            ("ignoreCorruptFiles", "spark.sql.files.ignoreCorruptFiles"),
            zone,
            inference,
            timestamps,
        ]
    };

    fn infer_file_schema(&self, _: &[PathBuf]) -> Result<Option<SchemaRef>> {
        Ok(Some(self.layout.schema()))
    }
}

impl FileRead for NativeProtobuf {
    type Reader = RangeReader;

    fn plan_file_reads(&self, request: &ScanRequest) -> Result<RangeReader> {
        self.recipe_for(Keys::default(), request).map(RangeReader)
    }
}

/// Reads the files of a scan's partition.
#[derive(Serialize, Deserialize)]
pub struct ListReader(Recipe);

impl ReaderFactory for ListReader {
    type Partition = Vec<DataFile>;

    fn read(self, files: Vec<DataFile>, request: ReadRequest) -> Result<impl Batches> {
        self.0
            .read(files.into_iter().map(Entry::from).collect(), request)
    }
}

/// Reads a file that the host names. All of its rows belong to the range that has its first byte.
#[derive(Serialize, Deserialize)]
pub struct RangeReader(Recipe);

impl ReaderFactory for RangeReader {
    type Partition = FileRange;

    fn read(self, range: FileRange, request: ReadRequest) -> Result<impl Batches> {
        // An empty range has no first byte, unless it is all of an empty file.
        let has_bytes = || -> Result<bool> {
            let found = request.task.files().status(&range.path)?;
            Ok(found.is_some_and(|file| file.size > 0))
        };
        let is_first = range.start == 0 && (range.length > 0 || !has_bytes()?);
        let files = Vec::from_iter(is_first.then(|| range.path.into()));
        self.0.read(files, request)
    }
}

/// All that a task needs to decode, so that only the planner opens the descriptor's file.
#[derive(Clone, Serialize, Deserialize)]
struct Recipe {
    descriptor: Vec<u8>,
    message: String,
    settings: Settings,
    keys: Keys,
    verify_checksums: bool,
}

const BAD_DESCRIPTOR: &str = "cannot use the file that the option 'descriptor' names";

impl Recipe {
    fn layout(&self) -> Result<Arc<Layout>> {
        let pool = Pool::parse(&self.descriptor).context(BAD_DESCRIPTOR)?;
        let root = pool.choose(&self.message)?;
        Layout::new(pool, root, self.settings).map(Arc::new)
    }

    fn read(self, files: Vec<Entry>, request: ReadRequest) -> Result<Reader> {
        Reader::new(
            self.layout()?,
            self.keys,
            self.verify_checksums,
            files,
            request,
        )
    }
}

fn read_descriptor(store: &Files, path: &str) -> Result<Vec<u8>> {
    let files = file_listing::list(store, path)?;
    let [file] = &files[..] else {
        bail!("expected one file but found {}", files.len());
    };
    ensure!(file.size <= MAX_DESCRIPTOR_BYTES, "it has more than 64 MiB");
    let mut bytes = vec![0; file.size as usize];
    InputFile::open(store, &file.path, Some(&file.version()))?.read_exact(&mut bytes)?;
    Ok(bytes)
}
