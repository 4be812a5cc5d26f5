//! From the contract's schema to declared Arrow types.

use std::sync::Arc;

use anyhow::{Context, ensure};
use arrow::datatypes::{DataType, Field, Fields, IntervalUnit, Schema, SchemaRef, TimeUnit};

use super::{
    COLLATION_KEY, DAY_TIME_UNITS, END_FIELD_KEY, START_FIELD_KEY, YEAR_MONTH_UNITS, check_depth,
    check_name, map_of,
};
use crate::Result;
use crate::wire::{self, Kind, data_type as kinds};

pub(crate) fn decode_schema(schema: &wire::StructType) -> Result<SchemaRef> {
    let columns = schema.fields.iter().map(|field| {
        decode_field(field).with_context(|| format!("column '{}'", field.name.escape_debug()))
    });
    Ok(Arc::new(Schema::new(columns.collect::<Result<Fields>>()?)))
}

pub(super) fn decode_field(field: &wire::StructField) -> Result<Field> {
    decode(&field.name, field.data_type.as_ref(), field.nullable, 0)
}

fn decode(
    name: &str,
    data_type: Option<&wire::DataType>,
    nullable: bool,
    depth: usize,
) -> Result<Field> {
    check_name(name)?;
    check_depth(depth)?;
    let child = |name, data_type, nullable| decode(name, data_type, nullable, depth + 1);
    let kind = data_type.and_then(|data_type| data_type.kind.as_ref());
    let mut metadata = Vec::new();
    let data_type = match kind.context("its type is unsupported")? {
        Kind::Null(_) => DataType::Null,
        Kind::Boolean(_) => DataType::Boolean,
        Kind::Byte(_) => DataType::Int8,
        Kind::Short(_) => DataType::Int16,
        Kind::Integer(_) => DataType::Int32,
        Kind::Long(_) => DataType::Int64,
        Kind::Float(_) => DataType::Float32,
        Kind::Double(_) => DataType::Float64,
        &Kind::Decimal(kinds::Decimal { precision, scale }) => {
            let valid = (1..=38).contains(&precision) && (0..=precision).contains(&scale);
            ensure!(valid, "there is no type decimal({precision},{scale})");
            DataType::Decimal128(precision as u8, scale as i8)
        }
        Kind::String(kinds::String { collation }) => {
            if !collation.is_empty() && !collation.eq_ignore_ascii_case("UTF8_BINARY") {
                metadata.push((COLLATION_KEY, collation.as_str()));
            }
            DataType::Utf8
        }
        Kind::Binary(_) => DataType::Binary,
        Kind::Date(_) => DataType::Date32,
        Kind::Timestamp(_) => DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
        Kind::TimestampNtz(_) => DataType::Timestamp(TimeUnit::Microsecond, None),
        Kind::YearMonthInterval(interval) => {
            metadata =
                interval_metadata(YEAR_MONTH_UNITS, interval.start_field, interval.end_field)?;
            DataType::Interval(IntervalUnit::YearMonth)
        }
        Kind::DayTimeInterval(interval) => {
            metadata = interval_metadata(DAY_TIME_UNITS, interval.start_field, interval.end_field)?;
            DataType::Duration(TimeUnit::Microsecond)
        }
        Kind::CalendarInterval(_) => DataType::Interval(IntervalUnit::MonthDayNano),
        Kind::Array(array) => {
            let element = child("item", array.element_type.as_deref(), array.contains_null)?;
            DataType::List(Arc::new(element))
        }
        Kind::Map(map) => {
            let key = child("key", map.key_type.as_deref(), false)?;
            let value = child("value", map.value_type.as_deref(), map.value_contains_null)?;
            map_of(key, value)
        }
        Kind::Struct(wire::StructType { fields }) => {
            let fields = fields
                .iter()
                .map(|field| child(&field.name, field.data_type.as_ref(), field.nullable));
            DataType::Struct(fields.collect::<Result<_>>()?)
        }
    };
    let mut field = Field::new(name, data_type, nullable);
    for (key, value) in metadata {
        field.metadata_mut().insert(key, value);
    }
    Ok(field)
}

/// The full range has no metadata, so that it equals the field that an author would write.
fn interval_metadata(
    units: &[&'static str],
    start: i32,
    end: i32,
) -> Result<Vec<(&'static str, &'static str)>> {
    let last = units.len() as i32 - 1;
    ensure!(
        0 <= start && start <= end && end <= last,
        "there is no interval from field {start} to field {end}"
    );
    if (start, end) == (0, last) {
        return Ok(Vec::new());
    }
    Ok(vec![
        (START_FIELD_KEY, units[start as usize]),
        (END_FIELD_KEY, units[end as usize]),
    ])
}
