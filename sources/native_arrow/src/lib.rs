//! The source `native_arrow`: Arrow IPC files and streams, passed on in the encodings that they hold,
//! and writes of Arrow IPC files.
#![deny(unsafe_code)]

mod columns;
mod decimals;
mod decoder;
mod encoder;
mod expansion;
mod ipc;
mod null_views;
mod reader;
mod sink;
mod size;
mod unite;

use std::cell::OnceCell;

use file_listing::sink::Staging;
use file_listing::{DataFile, Finder, Listing, Selection, cannot_read};
use nativesource::arrow::datatypes::{Schema, SchemaRef};
use nativesource::schema::{declared_field, plain_field};
use nativesource::{
    Context, Operations, Options, Plan, Result, Scan, ScanRequest, Source, Statistics, bail,
};

use ipc::{IpcFile, Share};
use reader::{IpcReader, Partition, Settings};

/// A file with a footer gets a partition for each this many bytes.
const PARTITION_BYTES: u64 = 128 << 20;

nativesource::export!(NativeArrow);

/// The source. As a file format it has no `path`, so only a scan or a write asks for that.
pub struct NativeArrow {
    options: Options,
    settings: Settings,
    listing: OnceCell<Listing>,
    staging: Option<Staging>,
}

impl NativeArrow {
    /// The files are listed once, for the schema, the statistics and the plan.
    fn listing(&self) -> Result<&Listing> {
        if let Some(listing) = self.listing.get() {
            return Ok(listing);
        }
        let listing = Finder::new(&self.options)?.list(Selection::All)?;
        Ok(self.listing.get_or_init(|| listing))
    }
}

impl Source for NativeArrow {
    const NAME: &str = "native_arrow";
    const OPERATIONS: Operations<Self> = Operations::new()
        .arrow_types()
        .scan()
        .batch_write()
        .truncate()
        .partitioned_write()
        .file_write();

    fn open(options: &Options) -> Result<Self> {
        Finder::refuse_unknown(options, ["requireEndMarker", "compression"])?;
        Ok(Self {
            options: options.clone(),
            settings: Settings {
                require_end_marker: options.boolean("requireEndMarker")? != Some(false),
                verify_checksums: options.spark_version().is_some(),
            },
            listing: OnceCell::new(),
            staging: None,
        })
    }

    fn schema(&self) -> Result<Option<SchemaRef>> {
        let listing = self.listing()?;
        let Some((first, others)) = listing.files.split_first() else {
            let paths = Finder::new(&self.options)?;
            bail!("there is no file in {paths} to take the schema from");
        };
        let schema_of = |file| IpcFile::new(self.settings.open(file)?).map(|file| file.schema);
        let schema = schema_of(first).with_context(|| cannot_read(&first.path))?;
        let as_asked = match self.options.has_arrow_types() {
            true => plain_field,
            false => declared_field,
        };
        let columns = match others {
            [] => schema.fields().clone(),
            // A bad file is for the scan to report.
            _ => unite::unite(&schema, others.iter().flat_map(schema_of), as_asked),
        };
        listing.schema(&columns).map(Some)
    }
}

impl Scan for NativeArrow {
    type Reader = IpcReader;

    fn accept_columns(&self, _: &Schema) -> bool {
        true
    }

    fn statistics(&self, request: &ScanRequest) -> Result<Statistics> {
        Ok(size::estimate(&self.listing()?.files, &request.schema))
    }

    fn plan(self, _: &ScanRequest) -> Result<Plan<IpcReader>> {
        let (listing, mut partitions) = (self.listing()?, Vec::new());
        for file in &listing.files {
            let shares = split(file, self.settings);
            let (count, fingerprint) = shares.with_context(|| cannot_read(&file.path))?;
            partitions.extend((0..count).map(|index| Partition {
                file: file.clone(),
                share: Share { index, count },
                fingerprint,
            }));
        }
        let reader = IpcReader {
            keys: listing.keys.clone(),
            settings: self.settings,
        };
        Ok(Plan::new(reader, partitions))
    }
}

/// The number of a file's partitions, and its fingerprint if they are several.
fn split(file: &DataFile, settings: Settings) -> Result<(usize, Option<u32>)> {
    if file.size > PARTITION_BYTES {
        let input = settings.open(file)?;
        if IpcFile::new(input.clone())?.can_split() {
            let count = file.size.div_ceil(PARTITION_BYTES).try_into()?;
            return Ok((count, Some(input.fingerprint()?)));
        }
    }
    Ok((1, None))
}
