//! Writing the files that tests read.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, RecordBatch};
use parquet::arrow::ArrowWriter;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;

/// A directory of this test's own. The `tempfile` crate would turn on a feature of one of Arrow's
/// dependencies, and so make the tests compile Arrow a second time.
pub struct Folder(PathBuf);

impl Drop for Folder {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).unwrap();
    }
}

impl Folder {
    pub fn new() -> Self {
        let name = format!("parquet-{:x}", fastrand::u64(..));
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        fs::create_dir(&path).unwrap();
        Self(path)
    }

    pub fn write(&self, name: &str, columns: Vec<(&str, ArrayRef)>) -> PathBuf {
        self.write_with(name, columns, WriterProperties::builder())
    }

    pub fn write_with(
        &self,
        name: &str,
        columns: Vec<(&str, ArrayRef)>,
        properties: WriterPropertiesBuilder,
    ) -> PathBuf {
        let columns = columns.into_iter().map(|(name, array)| {
            let is_nullable = array.logical_null_count() > 0;
            (name, array, is_nullable)
        });
        let batch = RecordBatch::try_from_iter_with_nullable(columns).unwrap();
        let (path, file) = self.create(name);
        let mut writer =
            ArrowWriter::try_new(file, batch.schema(), Some(properties.build())).unwrap();
        writer.write(&batch).unwrap();
        writer.close().unwrap();
        path
    }

    /// For schemas that no Arrow type leads to.
    pub fn write_raw(
        &self,
        schema: &str,
        columns: impl FnOnce(&mut SerializedRowGroupWriter<File>),
    ) -> PathBuf {
        let schema = parse_message_type(&format!("message m {{ {schema} }}")).unwrap();
        let (path, file) = self.create("raw");
        let mut writer = SerializedFileWriter::new(file, schema.into(), Arc::default()).unwrap();
        let mut group = writer.next_row_group().unwrap();
        columns(&mut group);
        group.close().unwrap();
        writer.close().unwrap();
        path
    }

    fn create(&self, name: &str) -> (PathBuf, File) {
        let path = self.0.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let file = File::create(&path).unwrap();
        (path, file)
    }
}

impl AsRef<Path> for Folder {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

pub fn longs(values: impl IntoIterator<Item = i64>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values))
}

pub fn with_footer(pairs: &[(&str, &str)]) -> WriterPropertiesBuilder {
    let pair = |(key, value): &(&str, &str)| {
        KeyValue::new(format!("org.apache.spark.{key}"), value.to_string())
    };
    WriterProperties::builder().set_key_value_metadata(Some(pairs.iter().map(pair).collect()))
}
