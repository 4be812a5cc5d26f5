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
use file_listing::{
    DataFile, Finder, Listing, REQUESTS_AT_ONCE, Selection, cannot_read, concurrently,
};
use nativesource::arrow::datatypes::{Schema, SchemaRef};
use nativesource::files::{Files, is_host_failure, is_location};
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
        .host_files()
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
        let (files, settings) = (self.options.files(), self.settings);
        let schema_of = |file: &DataFile| {
            let read = || IpcFile::new(settings.open(files, file)?).map(|file| file.schema);
            read().with_context(|| cannot_read(&file.path))
        };
        let mut schemas = each_of(&listing.files, schema_of);
        let Some(schema) = schemas.next().transpose()? else {
            let paths = Finder::new(&self.options)?;
            bail!("there is no file in {paths} to take the schema from");
        };
        let as_asked = match self.options.has_arrow_types() {
            true => plain_field,
            false => declared_field,
        };
        // A bad file is for the scan to report. One that the store did not give may be sound, and have more columns.
        let mut failure = None;
        let others = schemas.map_while(|schema| match schema {
            Err(error) if is_host_failure(error.as_ref()) => failure.replace(error).and(None),
            schema => Some(schema.ok()),
        });
        let columns = match listing.files.len() {
            1 => schema.fields().clone(),
            _ => unite::unite(&schema, others.flatten(), as_asked),
        };
        failure.map_or_else(|| listing.schema(&columns).map(Some), Err)
    }
}

impl Scan for NativeArrow {
    type Reader = IpcReader;

    fn accept_columns(&self, _: &Schema) -> bool {
        true
    }

    fn statistics(&self, request: &ScanRequest) -> Result<Statistics> {
        let listed = &self.listing()?.files;
        Ok(size::estimate(
            self.options.files(),
            listed,
            &request.schema,
        ))
    }

    fn plan(self, _: &ScanRequest) -> Result<Plan<IpcReader>> {
        let (listing, mut partitions) = (self.listing()?, Vec::new());
        let (files, settings) = (self.options.files(), self.settings);
        let is_large = |file: &DataFile| file.size > PARTITION_BYTES;
        let large = Vec::from_iter(listing.files.iter().filter(|it| is_large(it)).cloned());
        let mut splits = each_of(&large, |file| split(files, file, settings));
        for file in &listing.files {
            let shares = is_large(file).then(|| splits.next()).flatten();
            let shares = shares.unwrap_or(Ok((1, None)));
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

/// What `read` gives for each file in turn. A store is asked about several at once.
fn each_of<T: Send>(
    files: &[DataFile],
    read: impl Fn(&DataFile) -> T + Sync,
) -> impl Iterator<Item = T> {
    files
        .chunks(4 * REQUESTS_AT_ONCE)
        .flat_map(move |some| match is_location(&some[0].path) {
            true => concurrently(some, &read),
            false => some.iter().map(&read).collect(),
        })
}

/// The number of a large file's partitions, and its fingerprint if they are several.
fn split(files: &Files, file: &DataFile, settings: Settings) -> Result<(usize, Option<u32>)> {
    let input = settings.open(files, file)?;
    if !IpcFile::new(input.clone())?.can_split() {
        return Ok((1, None));
    }
    let count = file.size.div_ceil(PARTITION_BYTES).try_into()?;
    Ok((count, Some(input.fingerprint()?)))
}
