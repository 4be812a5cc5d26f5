//! A file's columns as a host sees them, and how they become the columns that a scan asks for.

mod arrow_footer;
mod binding;
mod conversion;
pub(super) mod extension;
mod field_ids;
mod leaf;
mod merge;
pub(super) mod spark_footer;
mod stand_in;
mod tree;
pub(super) mod untyped;

use arrow::datatypes::{DataType, Field, FieldRef, Fields, TimeUnit, UnionFields, UnionMode};
use nativesource::{Result, ensure, log};
use parquet::basic::Type as Physical;
use parquet::file::metadata::ParquetMetaData;

use crate::settings::InferenceSettings;
pub(super) use binding::{Binding, BoundLeaf, bind};
pub(super) use conversion::{Conversion, is_within, not_utf8};
pub(crate) use field_ids::FieldIds;
pub(super) use leaf::{ADJUSTED_TO_UTC_KEY, Stored};
pub(super) use merge::MergedFields;
pub(crate) use merge::are_alike;

/// The footer key of Spark's JSON of the schema.
pub(super) const SPARK_SCHEMA_KEY: &str = "org.apache.spark.sql.parquet.row.metadata";

/// A file's columns, and whether one of type null stands for a type that the file does not know.
pub(super) fn fields(
    metadata: &ParquetMetaData,
    settings: &InferenceSettings,
) -> Result<(Fields, bool)> {
    let mut columns = tree::parse(metadata);
    if settings.arrow_types && !settings.in_spark {
        arrow_footer::adopt(&mut columns, &arrow_footer::fields(metadata), metadata);
    }
    let recorded = spark_fields(metadata);
    let fields = tree::fields(&columns, &recorded, settings);
    if fields == recorded {
        return Ok((fields, false));
    }
    let mut leaves = metadata.file_metadata().schema_descr().columns().iter();
    ensure!(
        !(settings.refuse_int96 && leaves.any(|leaf| leaf.physical_type() == Physical::INT96)),
        "it has a column of type INT96, and 'int96AsTimestamp' is false"
    );
    if !settings.nanos_as_long && !settings.arrow_types {
        warn_of_nanoseconds(metadata);
    }
    Ok((fields, !settings.keep_untyped))
}

fn spark_fields(metadata: &ParquetMetaData) -> Fields {
    let recorded = footer_value(metadata, SPARK_SCHEMA_KEY).and_then(spark_footer::fields);
    recorded.unwrap_or_default().into()
}

/// Whether the file is from parquet-java, or follows it as ours do.
pub(super) fn follows_parquet_java(metadata: &ParquetMetaData) -> bool {
    let writer = metadata.file_metadata().created_by();
    writer.is_some_and(|writer| writer.starts_with("parquet-mr"))
}

/// A host without Arrow's types can only say that the type is unsupported, and pandas writes it by default.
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

/// The key and the value among the entries of a map.
pub(super) fn map_parts(entries: &Field) -> Option<[&Field; 2]> {
    match entries.data_type() {
        DataType::Struct(parts) if parts.len() == 2 => Some([&parts[0], &parts[1]]),
        _ => None,
    }
}

pub(super) fn children(field: &Field) -> Fields {
    match field.data_type() {
        DataType::Struct(fields) => fields.clone(),
        DataType::List(child) | DataType::FixedSizeList(child, _) | DataType::Map(child, _) => {
            vec![child.clone()].into()
        }
        _ => Fields::empty(),
    }
}

/// Whether the test holds for one of the fields, or for one within them.
pub(super) fn any_field(fields: &Fields, test: &impl Fn(&Field) -> bool) -> bool {
    let mut fields = fields.iter();
    fields.any(|field| test(field) || any_field(&children(field), test))
}

pub(super) fn with_children(field: &FieldRef, children: Fields) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::Struct(_) => DataType::Struct(children),
        DataType::List(_) => DataType::List(children[0].clone()),
        DataType::FixedSizeList(_, length) => DataType::FixedSizeList(children[0].clone(), *length),
        DataType::Map(_, sorted) => DataType::Map(children[0].clone(), *sorted),
        _ => return field.clone(),
    };
    with_type(field, data_type)
}

fn with_type(field: &FieldRef, data_type: DataType) -> FieldRef {
    field.as_ref().clone().with_data_type(data_type).into()
}
