//! Writing through the source's traits.

use std::path::Path;

use arrow::array::{ArrayRef, RecordBatch};
use arrow::datatypes::Schema;
use nativesource::schema::{convert, declared_field};
use nativesource::*;
use spark_datasource_native_parquet::NativeParquet;

/// Nullable columns of the declared types.
pub fn batch(columns: Vec<(&str, ArrayRef)>) -> RecordBatch {
    let declared = |(name, array): (&str, ArrayRef)| {
        let field = arrow::datatypes::Field::new(name, array.data_type().clone(), true);
        let field = declared_field(&field).unwrap();
        let array = convert(&array, field.data_type()).unwrap();
        (field, array)
    };
    let (fields, arrays): (Vec<_>, _) = columns.into_iter().map(declared).unzip();
    RecordBatch::try_new(Schema::new(fields).into(), arrays).unwrap()
}

/// As a file format. The first batch gives the schema.
pub fn write_file(
    path: &Path,
    batches: &[RecordBatch],
    options: &[(&str, &str)],
) -> Result<TaskContext> {
    let (schema, task) = (batches[0].schema(), TaskContext::default());
    let format = NativeParquet::open(&options.iter().copied().collect())?;
    let writers = format.plan_file_writes(&schema)?;
    let request = TaskRequest::new(WriteRequest::new(schema, WriteMode::Append), task.clone());
    let mut writer = writers.create(path.into(), request)?;
    writer.write(batches.iter().cloned().map(Ok))?;
    writer.commit()?;
    Ok(task)
}

#[track_caller]
pub fn assert_fails<T>(result: Result<T>, expected: &str) {
    let message = format!("{:#}", result.err().expect(expected));
    assert!(message.contains(expected), "{message}");
}
