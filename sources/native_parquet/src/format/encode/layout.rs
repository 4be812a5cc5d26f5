//! The Parquet schema and the footer keys of a written file, which are those that Spark would write.
//! Arrow's schema is added where a type would be lost without it.

use std::collections::HashSet;
use std::f64::consts::LOG2_10;
use std::path::Path;
use std::sync::Arc;

use arrow::datatypes::{self, DataType, Field, FieldRef, Fields, IntervalUnit, Schema, SchemaRef};
use nativesource::files::Files;
use nativesource::{Context, Result, bail, ensure};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema};
use parquet::basic::{LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::file::metadata::{FileMetaData, KeyValue, ParquetMetaData};
use parquet::schema::types::{SchemaDescPtr, SchemaDescriptor, Type, TypePtr};

use super::spark_json;
use crate::format::calendar::Calendars;
use crate::format::failure::in_file;
use crate::format::file::ParquetFile;
use crate::format::schema::{
    self, ADJUSTED_TO_UTC_KEY, FieldIds, SPARK_SCHEMA_KEY, any_field, children, extension,
    footer_value, map_parts, with_children,
};
use crate::settings::{InferenceSettings, SparkSchema, TimestampType, WriteSettings};

/// Spark's `int96TimestampConversion` shifts the timestamps of any writer whose name starts otherwise.
pub(super) const WRITER: &str = "parquet-mr-compatible native_parquet";

/// Lists the task files that a sink's file was made of, so that a repeated commit knows its rows.
const PARTS_KEY: &str = "native_parquet.parts";

pub(super) const MAX_INT32_DIGITS: u8 = 9;
pub(super) const MAX_INT64_DIGITS: u8 = 18;

pub(crate) struct Layout {
    pub(super) schema: SchemaRef,
    pub(super) descriptor: SchemaDescPtr,
    pub(super) footer: Vec<KeyValue>,
    pub(super) calendars: Calendars,
    pub(super) settings: WriteSettings,
}

impl Layout {
    /// Refuses a schema that Parquet cannot hold.
    pub fn new(schema: &SchemaRef, settings: &WriteSettings) -> Result<Self> {
        let schema = Arc::new(Schema::new(with_required_parts(schema.fields())));
        let columns = Columns(settings);
        let fields = columns.fields(schema.fields(), &settings.field_ids, "column")?;
        let root = Type::group_type_builder("spark_schema").with_fields(fields);
        let json = match settings.spark_schema.json() {
            Some(json) => {
                spark_json::check(json, schema.fields()).map(|()| Some(json.to_owned()))?
            }
            None => spark_json::of_schema(schema.fields()),
        };
        let (calendars, mut footer) = Calendars::for_writing(settings);
        if json.is_none() || any_field(schema.fields(), &|field| needs_arrow(field, settings)) {
            let encoded = encode_arrow_schema(&schema);
            footer.push(KeyValue::new(ARROW_SCHEMA_META_KEY.into(), encoded));
        }
        footer.extend(json.map(|json| KeyValue::new(SPARK_SCHEMA_KEY.into(), json)));
        Ok(Self {
            schema,
            descriptor: SchemaDescriptor::new(Arc::new(root.build()?)).into(),
            footer,
            calendars,
            settings: settings.clone(),
        })
    }

    /// The columns that a scan will find in a file of this layout.
    pub fn fields(&self, settings: &InferenceSettings) -> Result<Fields> {
        let (footer, descriptor) = (Some(self.footer.clone()), self.descriptor.clone());
        let file = FileMetaData::new(1, 0, None, footer, descriptor, None);
        Ok(schema::fields(&ParquetMetaData::new(file, Vec::new()), settings)?.0)
    }

    pub fn with_parts(mut self, names: &[String]) -> Self {
        self.footer
            .push(KeyValue::new(PARTS_KEY.into(), names.join(",")));
        self
    }

    /// The names that [`with_parts`](Self::with_parts) gave a file.
    pub fn parts_of(files: &Files, path: &Path) -> Result<Vec<String>> {
        let file = in_file(path, || ParquetFile::open(files, path))?;
        let list = footer_value(&file.metadata, PARTS_KEY).unwrap_or_default();
        Ok(list.split_terminator(',').map(String::from).collect())
    }

    /// Whether the file's row groups would mean the same in a file of this layout.
    pub fn is_that_of(&self, files: &Files, path: &Path) -> Result<bool> {
        in_file(path, || Ok(self.matches(&ParquetFile::open(files, path)?)))
    }

    pub(super) fn matches(&self, file: &ParquetFile) -> bool {
        let metadata = file.metadata.file_metadata();
        let has_meaning =
            |pair: &&KeyValue| ![PARTS_KEY, ARROW_SCHEMA_META_KEY].contains(&&*pair.key);
        // Arrow's schema may be absent, or spelled otherwise, and still leave the same types.
        let settings = InferenceSettings::with_every_type();
        let found = schema::fields(&file.metadata, &settings).ok();
        let keys = metadata.key_value_metadata().into_iter().flatten();
        metadata
            .created_by()
            .is_some_and(|name| name.starts_with(WRITER))
            && keys
                .filter(has_meaning)
                .eq(self.footer.iter().filter(has_meaning))
            && metadata.schema().get_fields() == self.descriptor.root_schema().get_fields()
            && found.map(|(fields, _)| fields) == self.fields(&settings).ok()
    }
}

/// Whether Arrow's readers would see another field without Arrow's schema. Spark's own files have none
/// for their intervals.
fn needs_arrow(field: &Field, settings: &WriteSettings) -> bool {
    let has_annotation = matches!(
        extension::annotation(field),
        Some(LogicalType::Json | LogicalType::Variant(_))
    );
    let is_told_otherwise = |key: &String| {
        key.starts_with("nativesource.") || (has_annotation && extension::is_key(key))
    };
    !field.metadata().keys().all(is_told_otherwise)
        || match field.data_type() {
            DataType::Duration(datatypes::TimeUnit::Microsecond) => {
                settings.spark_schema.json().is_none()
            }
            DataType::Duration(_) | DataType::FixedSizeList(..) => true,
            DataType::Timestamp(_, Some(zone)) => &**zone != "UTC",
            _ => false,
        }
}

/// The format requires a variant's metadata, and its value unless it is shredded.
fn with_required_parts(fields: &Fields) -> Fields {
    let with_parts = |field: &FieldRef| {
        let parts = children(field);
        if !extension::is_variant(field) {
            return with_children(field, with_required_parts(&parts));
        }
        let is_shredded = parts.find(extension::TYPED_VALUE).is_some();
        let parts = parts.iter().map(|part| {
            let may_be_null = is_shredded && part.name() != "metadata" && part.is_nullable();
            part.as_ref().clone().with_nullable(may_be_null)
        });
        with_children(field, parts.collect())
    };
    fields.iter().map(with_parts).collect()
}

struct Columns<'a>(&'a WriteSettings);

impl Columns<'_> {
    fn fields(&self, fields: &Fields, ids: &FieldIds, noun: &str) -> Result<Vec<TypePtr>> {
        ensure!(!fields.is_empty(), "Parquet needs at least one {noun}");
        let mut names = HashSet::new();
        let columns = fields.iter().map(|field| {
            let name = field.name();
            ensure!(names.insert(name), "there are two {noun}s named '{name}'");
            let column = self.column(name, field, ids.child(name));
            column.with_context(|| format!("{noun} '{name}'"))
        });
        columns.collect()
    }

    fn column(&self, name: &str, field: &Field, ids: &FieldIds) -> Result<TypePtr> {
        let repetition = match field.is_nullable() {
            true => Repetition::OPTIONAL,
            false => Repetition::REQUIRED,
        };
        let part = |name, field| self.column(name, field, ids.child(name));
        let repeated = |name, fields| -> Result<_> {
            let group = Type::group_type_builder(name).with_repetition(Repetition::REPEATED);
            Ok(vec![Arc::new(group.with_fields(fields).build()?)])
        };
        let (annotation, fields) = match field.data_type() {
            DataType::Struct(fields) => {
                let is_marked = matches!(self.0.spark_schema, SparkSchema::AloneMarksVariants(_));
                let annotation = extension::annotation(field).filter(|_| !is_marked);
                (annotation, self.fields(fields, ids, "field")?)
            }
            DataType::List(element) | DataType::FixedSizeList(element, _) => {
                let element = vec![part("element", element)?];
                (Some(LogicalType::List), repeated("list", element)?)
            }
            DataType::Map(entries, _) => {
                let [key, value] = map_parts(entries).context("its entries are not structs")?;
                let entry = vec![part("key", key)?, part("value", value)?];
                (Some(LogicalType::Map), repeated("key_value", entry)?)
            }
            leaf => {
                let (physical, annotation) = self.leaf(field)?;
                let annotation = extension::annotation(field).or(annotation);
                let column = Type::primitive_type_builder(name, physical);
                let column = match *leaf {
                    DataType::Decimal128(precision, scale)
                    | DataType::Decimal256(precision, scale) => {
                        let column = column
                            .with_precision(precision.into())
                            .with_scale(scale.into());
                        match physical {
                            Physical::FIXED_LEN_BYTE_ARRAY => {
                                column.with_length(decimal_bytes(precision))
                            }
                            _ => column,
                        }
                    }
                    DataType::FixedSizeBinary(length) => column.with_length(length),
                    DataType::Float16 => column.with_length(2),
                    _ => column,
                };
                let column = column.with_repetition(repetition).with_id(ids.id);
                return Ok(Arc::new(column.with_logical_type(annotation).build()?));
            }
        };
        let group = Type::group_type_builder(name).with_repetition(repetition);
        let group = group.with_logical_type(annotation).with_fields(fields);
        Ok(Arc::new(group.with_id(ids.id).build()?))
    }

    fn leaf(&self, field: &Field) -> Result<(Physical, Option<LogicalType>)> {
        use {DataType as T, LogicalType as L, Physical as P};
        let timestamp = |is_instant, unit| (P::INT64, Some(L::timestamp(is_instant, unit)));
        let is_in_utc = field.metadata().contains_key(ADJUSTED_TO_UTC_KEY);
        let data_type = field.data_type();
        Ok(match *data_type {
            T::Null => (P::INT32, Some(L::Unknown)),
            T::Boolean => (P::BOOLEAN, None),
            T::Int8 => (P::INT32, Some(L::integer(8, true))),
            T::Int16 => (P::INT32, Some(L::integer(16, true))),
            T::Int32 | T::Interval(IntervalUnit::YearMonth) => (P::INT32, None),
            T::Int64 | T::Duration(_) => (P::INT64, None),
            T::Float16 => (P::FIXED_LEN_BYTE_ARRAY, Some(L::Float16)),
            T::Float32 => (P::FLOAT, None),
            T::Float64 => (P::DOUBLE, None),
            T::Decimal128(precision, scale) => {
                let physical = match precision {
                    _ if precision <= MAX_INT32_DIGITS => P::INT32,
                    _ if precision <= MAX_INT64_DIGITS => P::INT64,
                    _ => P::FIXED_LEN_BYTE_ARRAY,
                };
                (physical, Some(L::decimal(scale.into(), precision.into())))
            }
            T::Decimal256(precision @ 39.., scale) => (
                P::FIXED_LEN_BYTE_ARRAY,
                Some(L::decimal(scale.into(), precision.into())),
            ),
            T::Utf8 => (P::BYTE_ARRAY, Some(L::String)),
            T::Binary => (P::BYTE_ARRAY, None),
            T::FixedSizeBinary(1..) => (P::FIXED_LEN_BYTE_ARRAY, None),
            T::Date32 => (P::INT32, Some(L::Date)),
            T::Time32(unit) => (P::INT32, Some(L::time(is_in_utc, stored_unit(unit)))),
            T::Time64(unit) => (P::INT64, Some(L::time(is_in_utc, stored_unit(unit)))),
            T::Timestamp(datatypes::TimeUnit::Microsecond, Some(_)) => {
                match self.0.timestamp_type {
                    TimestampType::Int96 => (P::INT96, None),
                    TimestampType::Micros => timestamp(true, TimeUnit::MICROS),
                    TimestampType::Millis => timestamp(true, TimeUnit::MILLIS),
                }
            }
            T::Timestamp(unit, ref zone) => timestamp(zone.is_some(), stored_unit(unit)),
            T::Interval(_) => bail!("Parquet has no type for a calendar interval"),
            _ => bail!("Parquet has no type for {data_type}"),
        })
    }
}

fn stored_unit(unit: datatypes::TimeUnit) -> TimeUnit {
    match unit {
        datatypes::TimeUnit::Second | datatypes::TimeUnit::Millisecond => TimeUnit::MILLIS,
        datatypes::TimeUnit::Microsecond => TimeUnit::MICROS,
        datatypes::TimeUnit::Nanosecond => TimeUnit::NANOS,
    }
}

/// The fewest bytes that hold so many digits and a sign.
fn decimal_bytes(precision: u8) -> i32 {
    ((f64::from(precision) * LOG2_10) as u32 + 2).div_ceil(8) as i32
}
