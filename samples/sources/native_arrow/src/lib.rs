//! The source `native_arrow`: Arrow IPC files and streams, passed on in the encodings that they hold.
#![deny(unsafe_code)]

mod columns;
mod decoder;
mod ipc;
mod null_views;
mod size;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use file_listing::{ListedFile, Paths};
use nativesource::arrow::datatypes::{Schema, SchemaRef};
use nativesource::{
    Batches, Context, Operations, Options, Plan, ReadRequest, ReaderFactory, Result, Scan,
    ScanRequest, Source, Statistics,
};
use serde::{Deserialize, Serialize};

use ipc::{IpcFile, Share};

/// A file with a footer gets a partition for each this many bytes.
const PARTITION_BYTES: u64 = 128 << 20;

nativesource::export!(NativeArrow);

struct NativeArrow {
    paths: Paths,
}

impl Source for NativeArrow {
    const NAME: &str = "native_arrow";
    const OPERATIONS: Operations<Self> = Operations::new().scan();

    fn open(options: &Options) -> Result<Self> {
        options.refuse_unknown(&["path", "paths"])?;
        Ok(Self {
            paths: Paths::from_options(options.get("path"), options.get("paths"))?,
        })
    }

    fn schema(&self) -> Result<Option<SchemaRef>> {
        let files = self.paths.list()?;
        let first = files.first().with_context(|| {
            format!("there is no file in {} to take the schema from", self.paths)
        })?;
        let schema = IpcFile::open(&first.path)
            .with_context(|| cannot_read(&first.path))?
            .schema;
        Ok(Some(match files.len() {
            1 => schema,
            // The first file cannot promise that the others have no nulls.
            _ => Arc::new(columns::nullable(&schema)),
        }))
    }
}

impl Scan for NativeArrow {
    type Reader = IpcReader;

    fn accept_columns(&self, _: &Schema) -> bool {
        true
    }

    fn statistics(&self, request: &ScanRequest) -> Result<Statistics> {
        Ok(size::estimate(&self.paths.list()?, &request.schema))
    }

    fn plan(self, _: &ScanRequest) -> Result<Plan<IpcReader>> {
        let mut partitions = Vec::new();
        for file in self.paths.list()? {
            let count = share_count(&file).with_context(|| cannot_read(&file.path))?;
            partitions.extend((0..count).map(|index| (file.path.clone(), Share { index, count })));
        }
        Ok(Plan::new(IpcReader, partitions))
    }
}

fn share_count(file: &ListedFile) -> Result<usize> {
    if file.size > PARTITION_BYTES && IpcFile::open(&file.path)?.can_split() {
        return Ok(file.size.div_ceil(PARTITION_BYTES).try_into()?);
    }
    Ok(1)
}

#[derive(Serialize, Deserialize)]
struct IpcReader;

impl ReaderFactory for IpcReader {
    type Partition = (PathBuf, Share);

    fn read(self, (path, share): Self::Partition, request: ReadRequest) -> Result<impl Batches> {
        let batches = IpcFile::open(&path).and_then(|file| {
            let projection = columns::locate(&request.scan, &file.schema)?;
            file.read(projection, share)
        });
        let batches = batches.with_context(|| cannot_read(&path))?;
        Ok(batches.map(move |batch| batch.with_context(|| cannot_read(&path))))
    }
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
