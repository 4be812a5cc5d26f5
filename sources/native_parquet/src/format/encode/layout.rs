//! The Parquet schema and the footer keys of a written file, which are those that Spark would write.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use arrow::datatypes::{DataType, Field, Fields, IntervalUnit, SchemaRef};
use nativesource::{Context, Result, bail, ensure};
use parquet::basic::{LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::file::metadata::KeyValue;
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use super::spark_json;
use crate::format::calendar::Calendars;
use crate::format::failure::in_file;
use crate::format::file::ParquetFile;
use crate::format::schema::{FieldIds, SPARK_SCHEMA_KEY, footer_value};
use crate::settings::{TimestampType, WriteSettings};

/// Spark's `int96TimestampConversion` shifts the timestamps of any writer whose name starts otherwise.
pub(super) const WRITER: &str = "parquet-mr-compatible native_parquet";

/// Lists the task files that a sink's file was made of, so that a repeated commit knows its rows.
const PARTS_KEY: &str = "native_parquet.parts";

pub(super) const MAX_INT32_DIGITS: u8 = 9;
pub(super) const MAX_INT64_DIGITS: u8 = 18;

pub(crate) struct Layout {
    pub(super) schema: SchemaRef,
    pub(super) descriptor: SchemaDescriptor,
    pub(super) footer: Vec<KeyValue>,
    pub(super) calendars: Calendars,
    pub(super) settings: WriteSettings,
}

impl Layout {
    /// Refuses a schema that Parquet cannot hold.
    pub fn new(schema: &SchemaRef, settings: &WriteSettings) -> Result<Self> {
        let columns = Columns(settings.timestamp_type);
        let fields = columns.fields(schema.fields(), &settings.field_ids, "column")?;
        let root = Type::group_type_builder("spark_schema").with_fields(fields);
        let json = match &settings.spark_schema {
            Some(json) => spark_json::check(json, schema.fields()).map(|()| json.clone())?,
            None => spark_json::of_fields(schema.fields()).to_string(),
        };
        let (calendars, mut footer) = Calendars::for_writing(settings);
        footer.push(KeyValue::new(SPARK_SCHEMA_KEY.into(), json));
        Ok(Self {
            schema: schema.clone(),
            descriptor: SchemaDescriptor::new(Arc::new(root.build()?)),
            footer,
            calendars,
            settings: settings.clone(),
        })
    }

    pub fn with_parts(mut self, names: &[String]) -> Self {
        self.footer
            .push(KeyValue::new(PARTS_KEY.into(), names.join(",")));
        self
    }

    /// The names that [`with_parts`](Self::with_parts) gave a file.
    pub fn parts_of(path: &Path) -> Result<Vec<String>> {
        let file = in_file(path, || ParquetFile::open(path))?;
        let list = footer_value(&file.metadata, PARTS_KEY).unwrap_or_default();
        Ok(list.split_terminator(',').map(String::from).collect())
    }

    /// Whether the file's row groups would mean the same in a file of this layout.
    pub fn is_that_of(&self, path: &Path) -> Result<bool> {
        in_file(path, || Ok(self.matches(&ParquetFile::open(path)?)))
    }

    pub(super) fn matches(&self, file: &ParquetFile) -> bool {
        let metadata = file.metadata.file_metadata();
        let has_meaning = |pair: &&KeyValue| pair.key != PARTS_KEY;
        let keys = metadata.key_value_metadata().into_iter().flatten();
        metadata
            .created_by()
            .is_some_and(|name| name.starts_with(WRITER))
            && keys
                .filter(has_meaning)
                .eq(self.footer.iter().filter(has_meaning))
            && metadata.schema().get_fields() == self.descriptor.root_schema().get_fields()
    }
}

struct Columns(TimestampType);

impl Columns {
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
            DataType::Struct(fields) => (None, self.fields(fields, ids, "field")?),
            DataType::List(element) => {
                let element = vec![part("element", element)?];
                (Some(LogicalType::List), repeated("list", element)?)
            }
            DataType::Map(entries, _) => {
                let DataType::Struct(entry) = entries.data_type() else {
                    bail!("its entries are not structs");
                };
                let entry = vec![part("key", &entry[0])?, part("value", &entry[1])?];
                (Some(LogicalType::Map), repeated("key_value", entry)?)
            }
            leaf => {
                let (physical, annotation) = self.leaf(leaf)?;
                let mut column = Type::primitive_type_builder(name, physical);
                if let &DataType::Decimal128(precision, scale) = leaf {
                    column = column
                        .with_precision(precision.into())
                        .with_scale(scale.into());
                    if physical == Physical::FIXED_LEN_BYTE_ARRAY {
                        column = column.with_length(decimal_bytes(precision));
                    }
                }
                let column = column.with_repetition(repetition).with_id(ids.id);
                return Ok(Arc::new(column.with_logical_type(annotation).build()?));
            }
        };
        let group = Type::group_type_builder(name).with_repetition(repetition);
        let group = group.with_logical_type(annotation).with_fields(fields);
        Ok(Arc::new(group.with_id(ids.id).build()?))
    }

    fn leaf(&self, data_type: &DataType) -> Result<(Physical, Option<LogicalType>)> {
        use {DataType as T, LogicalType as L, Physical as P};
        let timestamp = |is_instant, unit| (P::INT64, Some(L::timestamp(is_instant, unit)));
        Ok(match *data_type {
            T::Null => (P::INT32, Some(L::Unknown)),
            T::Boolean => (P::BOOLEAN, None),
            T::Int8 => (P::INT32, Some(L::integer(8, true))),
            T::Int16 => (P::INT32, Some(L::integer(16, true))),
            T::Int32 | T::Interval(IntervalUnit::YearMonth) => (P::INT32, None),
            T::Int64 | T::Duration(_) => (P::INT64, None),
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
            T::Utf8 => (P::BYTE_ARRAY, Some(L::String)),
            T::Binary => (P::BYTE_ARRAY, None),
            T::Date32 => (P::INT32, Some(L::Date)),
            T::Timestamp(_, None) => timestamp(false, TimeUnit::MICROS),
            T::Timestamp(_, Some(_)) => match self.0 {
                TimestampType::Int96 => (P::INT96, None),
                TimestampType::Micros => timestamp(true, TimeUnit::MICROS),
                TimestampType::Millis => timestamp(true, TimeUnit::MILLIS),
            },
            T::Interval(_) => bail!("Parquet has no type for a calendar interval"),
            _ => bail!("Parquet has no type for {data_type}"),
        })
    }
}

/// The fewest bytes that hold so many digits and a sign.
fn decimal_bytes(precision: u8) -> i32 {
    (10_u128.pow(precision.into()).ilog2() + 2).div_ceil(8) as i32
}
