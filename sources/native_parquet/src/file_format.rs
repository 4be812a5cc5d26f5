//! Single files, for a host that lists, splits and commits them itself.

use std::iter;
use std::path::PathBuf;
use std::sync::Arc;

use arrow::datatypes::{Schema, SchemaRef};
use file_listing::sink::FileTask;
use nativesource::predicate::RuntimeFilters;
use nativesource::{
    Batches, FileFormat, FileRange, FileRead, FileWrite, FileWriterFactory, ReadRequest,
    ReaderFactory, Result, ScanRequest, TaskRequest, TaskWriter,
};
use serde::{Deserialize, Deserializer, Serialize};

use crate::NativeParquet;
use crate::format::{
    Constants, Decoder, FileWriter, Filtering, Layout, Opener, WriteStandIn, check_scan,
    infer_as_spark,
};
use crate::metrics::{ReadCounters, WriteCounters};
use crate::settings::{self, InferenceSettings, ReadSettings, WriteSettings};
use crate::table::WatchedRange;

impl FileFormat for NativeParquet {
    const SPARK_SETTINGS: &[(&str, &str)] = settings::SPARK_SETTINGS;

    fn splittable(&self) -> bool {
        true
    }

    fn file_extension(&self) -> String {
        // A codec that is not known is reported when a write is planned.
        let codec = settings::codec(&self.options).map_or("", |codec| codec.extension());
        format!("{codec}.parquet")
    }

    fn infer_file_schema(&self, paths: &[PathBuf]) -> Result<Option<SchemaRef>> {
        let settings = InferenceSettings::parse(&self.options)?;
        let opener = Opener::new(self.options.files().clone());
        let files = paths.iter().map(|path| path.as_path().into());
        let fields = infer_as_spark(&opener, files, &settings)?;
        Ok(fields.map(|fields| Arc::new(Schema::new(fields))))
    }
}

impl FileRead for NativeParquet {
    type Reader = RangeReaders;

    fn plan_file_reads(&self, scan: &ScanRequest) -> Result<RangeReaders> {
        let settings = ReadSettings::parse(&self.options)?;
        if settings.stands_in_for().is_some() {
            check_scan(scan.schema.fields(), &self.options, &settings)?;
        }
        Ok(RangeReaders(settings))
    }
}

/// Reads ranges of any files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RangeReaders(ReadSettings);

impl ReaderFactory for RangeReaders {
    type Partition = FileRange;

    fn read(self, range: FileRange, mut request: ReadRequest) -> Result<impl Batches> {
        if !self.0.takes_hints() {
            request.scan.predicates.clear();
            request.runtime_filters = RuntimeFilters::default();
        }
        let decoder = Decoder::new(&request.scan, Filtering::Hints, self.0)?;
        let decoder = decoder.with_runtime_filters(&request.runtime_filters);
        let (bytes, counters) = (range.start..range.end(), ReadCounters::of(&request.task));
        let constants = Constants::new();
        let open = |file: &_| decoder.open(&range.path, file, None, bytes, &constants, &counters);
        let mut reader = WatchedRange::open(request.task.files(), &range.path, None, open)?;
        let mut next = move || -> Result<_> {
            while let Some(current) = &mut reader {
                match current.next(usize::MAX)? {
                    Some(batch) if batch.num_rows() > 0 => return Ok(Some(batch)),
                    Some(_) => request.task.check_cancelled()?,
                    None => reader = None,
                }
            }
            Ok(None)
        };
        Ok(iter::from_fn(move || next().transpose()))
    }
}

impl FileWrite for NativeParquet {
    type Writer = FileWriters;

    fn plan_file_writes(&self, schema: &SchemaRef) -> Result<FileWriters> {
        let writers = FileWriters {
            settings: WriteSettings::parse(&self.options)?,
            stand_in: WriteStandIn::parse(&self.options)?,
        };
        writers.layout(schema)?;
        Ok(writers)
    }
}

/// Writes files where the host says.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileWriters {
    settings: WriteSettings,
    #[serde(deserialize_with = "none_if_absent")]
    stand_in: Option<WriteStandIn>,
}

/// The writers that 0.1.0 stored end before this field.
fn none_if_absent<'de, D: Deserializer<'de>>(input: D) -> Result<Option<WriteStandIn>, D::Error> {
    Ok(Option::deserialize(input).unwrap_or_default())
}

impl FileWriters {
    fn layout(&self, schema: &SchemaRef) -> Result<Layout> {
        match &self.stand_in {
            Some(stand_in) => stand_in.layout(schema, &self.settings),
            None => Layout::new(schema, &self.settings),
        }
    }
}

impl FileWriterFactory for FileWriters {
    fn create(self, path: PathBuf, request: TaskRequest) -> Result<impl TaskWriter<Message = ()>> {
        let layout = self.layout(&request.write.schema)?;
        let (files, counters) = (request.task.files(), WriteCounters::of(&request.task));
        FileWriter::create(files, &path, layout, counters).map(FileTask::new)
    }
}
