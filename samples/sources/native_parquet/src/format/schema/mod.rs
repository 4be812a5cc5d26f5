//! A file's columns as Spark sees them, and how they become the columns that a scan asks for.

mod binding;
mod calendar;
mod conversion;
mod leaf;
mod spark_footer;
mod tree;
mod untyped;

use arrow::datatypes::{DataType, Field, Fields, TimeUnit, UnionFields, UnionMode};
use nativesource::log;
use parquet::file::metadata::ParquetMetaData;

pub(super) use binding::{Binding, BoundLeaf, bind};
pub(super) use conversion::NOT_UTF8;
pub(super) use leaf::Stored;

/// Spark believes the schema that it left in the footer, which knows intervals and collations.
/// The other files are opened only while a column has no type.
pub(super) fn infer(
    metadata: &ParquetMetaData,
    mut others: impl Iterator<Item = Fields>,
) -> Vec<Field> {
    let recorded = footer_value(metadata, "org.apache.spark.sql.parquet.row.metadata");
    recorded.and_then(spark_footer::fields).unwrap_or_else(|| {
        warn_of_nanoseconds(metadata);
        let mut fields = own_fields(metadata);
        while untyped::remains(&fields)
            && let Some(other) = others.next()
        {
            fields = untyped::fill(&fields, &other);
        }
        untyped::settle(&fields)
            .iter()
            .map(|field| Field::clone(field))
            .collect()
    })
}

pub(super) fn own_fields(metadata: &ParquetMetaData) -> Fields {
    let columns = tree::parse(metadata.file_metadata().schema());
    columns.iter().map(tree::Node::field).collect()
}

/// The host can only say that the type is unsupported, and pandas writes it by default.
fn warn_of_nanoseconds(metadata: &ParquetMetaData) {
    let columns = metadata.file_metadata().schema_descr().columns().iter();
    let columns = columns.filter(|column| {
        matches!(
            Stored::of(column.self_type()),
            Stored::Timestamp {
                unit: TimeUnit::Nanosecond,
                ..
            }
        )
    });
    let names: Vec<_> = columns.map(|column| column.path().string()).collect();
    if !names.is_empty() {
        log::warn!(
            "the columns {names:?} have the unsupported Parquet type INT64 (TIMESTAMP(NANOS)); \
             to read them, give a schema with the type bigint, or timestamp if they hold whole microseconds"
        );
    }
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
