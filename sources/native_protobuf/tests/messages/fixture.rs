//! A directory with a descriptor and some files, and ways to read them.

use std::fs;
use std::path::PathBuf;

use nativesource::arrow::array::RecordBatch;
use nativesource::arrow::datatypes::SchemaRef;
use nativesource::arrow::util::display::array_value_to_string;
use nativesource::{
    Options, ReadRequest, ReaderFactory, Result, Scan, ScanRequest, Source, TaskContext,
};
use spark_datasource_native_protobuf::NativeProtobuf;

use crate::encode::*;

pub const SINGLE: (&str, &str) = ("framing", "single");
pub const DELIMITED: (&str, &str) = ("framing", "delimited");
pub const PERMISSIVE: (&str, &str) = ("mode", "permissive");
pub const IGNORE_CORRUPT: (&str, &str) = ("ignoreCorruptFiles", "true");

pub struct Fixture {
    directory: PathBuf,
    pub task: TaskContext,
    pub spark_version: &'static str,
}

impl Fixture {
    /// The records are of the descriptor's message `Row`.
    pub fn new(descriptor: &[u8]) -> Self {
        let name = format!("protobuf-{:x}", fastrand::u64(..));
        let directory = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
        fs::create_dir_all(directory.join("data")).unwrap();
        fs::write(directory.join("schema.desc"), descriptor).unwrap();
        let task = TaskContext::default();
        Self {
            directory,
            task,
            spark_version: "",
        }
    }

    pub fn of_rows() -> Self {
        let time = [
            scalar_field(OPTIONAL, INT64, "seconds", 1),
            scalar_field(OPTIONAL, 5, "nanos", 2),
        ];
        let part = [
            scalar_field(OPTIONAL, INT64, "a", 1),
            scalar_field(OPTIONAL, STRING, "b", 2),
        ];
        let row = [
            scalar_field(OPTIONAL, INT64, "id", 1),
            scalar_field(OPTIONAL, STRING, "name", 2),
            message_field(REPEATED, ".test.Part", "parts", 3),
            message_field(OPTIONAL, "Timestamp", "time", 4),
        ];
        let messages = [
            message("Timestamp", time),
            message("Part", part),
            message("Row", row),
        ];
        Self::new(&file_set("test", "proto3", &messages))
    }

    pub fn descriptor(&self) -> Vec<u8> {
        fs::read(self.directory.join("schema.desc")).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.directory.join("data").join(name);
        fs::write(&path, content).unwrap();
        path
    }

    pub fn open(&self, options: &[(&str, &str)]) -> Result<NativeProtobuf> {
        let path = |name| self.directory.join(name).display().to_string();
        let (descriptor, data) = (path("schema.desc"), path("data"));
        let usual = [
            ("descriptor", &*descriptor),
            ("path", &data),
            ("message", "Row"),
        ];
        let options = Options::from_iter(usual.iter().chain(options).copied());
        NativeProtobuf::open(
            &options
                .with_files(self.task.files().clone())
                .with_spark_version(self.spark_version)
                .with_arrow_types(true),
        )
    }

    pub fn batches(&self, options: &[(&str, &str)]) -> Result<Vec<RecordBatch>> {
        let scan = ScanRequest::new(schema(&self.open(options)?));
        let mut batches = Vec::new();
        for partition in self.open(options)?.plan(&scan)?.partitions {
            let reader = self.open(options)?.plan(&scan)?.reader;
            batches
                .extend(reader.read(partition, ReadRequest::new(scan.clone(), self.task.clone()))?);
        }
        batches.into_iter().collect()
    }

    pub fn rows(&self, options: &[(&str, &str)]) -> Vec<String> {
        text(&self.batches(options).unwrap())
    }

    /// Files, bytes, bad records and corrupt files.
    pub fn metrics(&self) -> [u64; 4] {
        std::array::from_fn(|index| self.task.counter(&NativeProtobuf::METRICS[index]).total())
    }

    #[track_caller]
    pub fn assert_fails(&self, options: &[(&str, &str)], cause: &str) {
        let message = format!("{:#}", self.batches(options).unwrap_err());
        assert!(message.contains(cause), "{message}");
    }
}

impl Drop for Fixture {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.directory).unwrap();
    }
}

pub fn schema(source: &NativeProtobuf) -> SchemaRef {
    source.schema().unwrap().unwrap()
}

/// The first three values of each row, between bars.
pub fn text(batches: &[RecordBatch]) -> Vec<String> {
    let line = |batch: &RecordBatch, row| {
        let columns = batch.columns().iter().take(3);
        let values = columns.map(|column| array_value_to_string(column, row).unwrap());
        values.collect::<Vec<_>>().join("|")
    };
    let lines = |batch| (0..RecordBatch::num_rows(batch)).map(move |row| line(batch, row));
    batches.iter().flat_map(lines).collect()
}

pub fn row(id: u64, name: &str) -> Vec<u8> {
    [number(1, id), bytes(2, name)].concat()
}
