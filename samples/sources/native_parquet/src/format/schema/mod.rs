//! A file's columns as Spark sees them, and how they become the columns that a scan asks for.

mod binding;
mod calendar;
mod conversion;
mod leaf;
mod spark_footer;
mod tree;

use arrow::datatypes::{DataType, Field, Fields, TimeUnit, UnionFields, UnionMode};
use parquet::file::metadata::ParquetMetaData;

pub(super) use binding::{Binding, BoundLeaf, bind};
pub(super) use conversion::NOT_UTF8;
pub(super) use leaf::Stored;

/// Spark believes the schema that it left in the footer, which knows intervals and collations.
pub(super) fn infer(metadata: &ParquetMetaData) -> Vec<Field> {
    let columns = tree::parse(metadata.file_metadata().schema());
    let recorded = footer_value(metadata, "org.apache.spark.sql.parquet.row.metadata");
    let recorded = recorded.and_then(spark_footer::fields);
    recorded.unwrap_or_else(|| columns.iter().map(tree::Node::field).collect())
}

fn footer_value<'a>(metadata: &'a ParquetMetaData, key: &str) -> Option<&'a str> {
    let pairs = metadata.file_metadata().key_value_metadata()?;
    let pair = pairs.iter().find(|pair| pair.key == key)?;
    Some(pair.value.as_deref().unwrap_or_default())
}

/// A type that the contract lacks, so that the host lists the column as unsupported.
fn unsupported() -> DataType {
    DataType::Union(UnionFields::empty(), UnionMode::Sparse)
}

fn timestamp(is_instant: bool) -> DataType {
    DataType::Timestamp(TimeUnit::Microsecond, is_instant.then(|| "UTC".into()))
}

fn map(key: Field, value: Field) -> DataType {
    let entries = Fields::from(vec![key.with_nullable(false), value]);
    let entries = Field::new("entries", DataType::Struct(entries), false);
    DataType::Map(entries.into(), false)
}
