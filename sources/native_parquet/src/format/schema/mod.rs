//! A file's columns as Spark sees them, and how they become the columns that a scan asks for.

mod binding;
mod conversion;
mod field_ids;
mod leaf;
mod merge;
pub(super) mod spark_footer;
mod tree;
pub(super) mod untyped;

use arrow::datatypes::{DataType, Field, FieldRef, Fields, TimeUnit, UnionFields, UnionMode};
use nativesource::{Result, ensure, log};
use parquet::basic::Type as Physical;
use parquet::file::metadata::ParquetMetaData;

use crate::settings::InferenceSettings;
pub(super) use binding::{Binding, BoundLeaf, bind};
pub(super) use conversion::{is_within, not_utf8};
pub(crate) use field_ids::FieldIds;
pub(super) use leaf::Stored;
pub(super) use merge::MergedFields;
pub(crate) use merge::merge;

/// The footer key of Spark's JSON of the schema.
pub(super) const SPARK_SCHEMA_KEY: &str = "org.apache.spark.sql.parquet.row.metadata";

/// A file's columns, and whether one of type null stands for a type that the file does not know.
pub(super) fn fields(
    metadata: &ParquetMetaData,
    settings: &InferenceSettings,
) -> Result<(Fields, bool)> {
    let columns = tree::parse(metadata.file_metadata().schema());
    let recorded = footer_value(metadata, SPARK_SCHEMA_KEY).and_then(spark_footer::fields);
    let recorded = Fields::from(recorded.unwrap_or_default());
    let fields = tree::fields(&columns, &recorded, settings);
    if fields == recorded {
        return Ok((fields, false));
    }
    let mut leaves = metadata.file_metadata().schema_descr().columns().iter();
    ensure!(
        !(settings.refuse_int96 && leaves.any(|leaf| leaf.physical_type() == Physical::INT96)),
        "it has a column of type INT96, and 'int96AsTimestamp' is false"
    );
    if !settings.nanos_as_long {
        warn_of_nanoseconds(metadata);
    }
    Ok((fields, !settings.keep_untyped))
}

/// Whether the file is from parquet-java, or follows it as ours do.
pub(super) fn follows_parquet_java(metadata: &ParquetMetaData) -> bool {
    let writer = metadata.file_metadata().created_by();
    writer.is_some_and(|writer| writer.starts_with("parquet-mr"))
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
             to read them, set 'nanosAsLong' for bigint, or give a schema with the type timestamp if they hold whole microseconds"
        );
    }
}

pub(super) fn footer_value<'a>(metadata: &'a ParquetMetaData, key: &str) -> Option<&'a str> {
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

fn children(field: &FieldRef) -> Fields {
    match field.data_type() {
        DataType::Struct(fields) => fields.clone(),
        DataType::List(child) | DataType::Map(child, _) => vec![child.clone()].into(),
        _ => Fields::empty(),
    }
}

fn with_children(field: &FieldRef, children: Fields) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::Struct(_) => DataType::Struct(children),
        DataType::List(_) => DataType::List(children[0].clone()),
        DataType::Map(_, sorted) => DataType::Map(children[0].clone(), *sorted),
        _ => return field.clone(),
    };
    with_type(field, data_type)
}

fn with_type(field: &FieldRef, data_type: DataType) -> FieldRef {
    field.as_ref().clone().with_data_type(data_type).into()
}
