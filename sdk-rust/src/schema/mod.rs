//! How Arrow types become the types that a host sees.
//!
//! A source describes its columns with any Arrow types. With
//! [`arrow_types`](crate::Operations::arrow_types), a host that has that extension sees the *plain
//! type* of each: the same values, without their encoding. Otherwise it sees the *basic form*, which
//! is a type of Spark SQL. A *declared* type is one that the host has asked for.
//!
//! | Arrow type | Plain type | Basic form |
//! |---|---|---|
//! | null, boolean, signed integers, float32, float64 | the same | the same |
//! | uint8, uint16, uint32, uint64 | int16, int32, int64, decimal128(20, 0) | as the plain type |
//! | float16 | the same | float32 |
//! | any decimal of up to 38 digits | decimal128 | decimal128 |
//! | decimals of 39 to 76 digits | decimal256 | unsupported |
//! | large and view strings | utf8 | utf8 |
//! | large and view binaries | binary | binary |
//! | fixed-size binaries | the same | binary |
//! | date32, date64 | date32 | date32 |
//! | times | the same | unsupported |
//! | timestamps | the same | microseconds, in UTC if there is a zone |
//! | durations | the same | microseconds (a day-time interval) |
//! | year-month intervals | the same | the same |
//! | day-time and month-day-nano intervals | month-day-nano | month-day-nano (a calendar interval) |
//! | large and view lists | list | list |
//! | fixed-size lists | the same | list |
//! | maps, structs | the same | the same |
//! | dictionaries, run ends | that of their values | that of their values |
//! | extension types | the same | the storage, but a variant is unsupported |
//! | unions | unsupported | unsupported |
//!
//! The table applies at every level. A column that holds an unsupported type is reported as such, and
//! the other columns can still be read.

mod arrow_schema;
mod compatibility;
mod decode;
mod encode;
mod plain;

use anyhow::ensure;
use arrow::datatypes::{DataType, Field, TimeUnit};

use crate::Result;
pub use crate::batch::convert;
pub(crate) use arrow_schema::{decode_arrow_schema, encode_arrow_schema};
pub use compatibility::check_field;
pub(crate) use compatibility::{Fit, fit};
pub(crate) use decode::decode_schema;
pub(crate) use encode::encode_schema;

/// How many lists, maps and structs may enclose a value.
pub const MAX_NESTING: usize = 30;

/// The key of the field metadata that holds a string's collation, such as `UTF8_LCASE`.
pub const COLLATION_KEY: &str = "nativesource.collation";

/// The key of the field metadata that holds an interval's largest unit: `year` or `month` for a
/// year-month interval, and `day`, `hour`, `minute` or `second` for a duration.
pub const START_FIELD_KEY: &str = "nativesource.interval.start";

/// The key of the field metadata that holds an interval's smallest unit.
pub const END_FIELD_KEY: &str = "nativesource.interval.end";

const YEAR_MONTH_UNITS: &[&str] = &["year", "month"];
const DAY_TIME_UNITS: &[&str] = &["day", "hour", "minute", "second"];

/// The field as a host with Arrow's types will ask for it, or `None` if it is unsupported.
///
/// Columns and the fields of structs keep their metadata. Elements, keys and values keep only what
/// belongs to their type: an extension, a collation or an interval's fields.
pub fn plain_field(field: &Field) -> Option<Field> {
    plain::plain_column(field).ok()?
}

/// The type as a host with Arrow's types will ask for it, or `None` if it is unsupported.
pub fn plain_type(data_type: &DataType) -> Option<DataType> {
    let field = plain_field(&Field::new("", data_type.clone(), true))?;
    Some(field.data_type().clone())
}

/// The field's basic form, in which any other host will ask for it, or `None` if it has none.
pub fn declared_field(field: &Field) -> Option<Field> {
    decode::decode_field(&encode::encode_column(field).ok()?).ok()
}

/// The type's basic form, or `None` if it has none.
pub fn declared_type(data_type: &DataType) -> Option<DataType> {
    let field = declared_field(&Field::new("", data_type.clone(), true))?;
    Some(field.data_type().clone())
}

/// The type of the values, beneath any dictionaries and run ends.
pub(crate) fn value_type(data_type: &DataType) -> &DataType {
    match data_type {
        DataType::Dictionary(_, values) => value_type(values),
        DataType::RunEndEncoded(_, values) => value_type(values.data_type()),
        plain => plain,
    }
}

/// The element of a list of any layout.
pub(crate) fn list_element(data_type: &DataType) -> Option<&Field> {
    match data_type {
        DataType::List(element)
        | DataType::LargeList(element)
        | DataType::ListView(element)
        | DataType::LargeListView(element)
        | DataType::FixedSizeList(element, _) => Some(element),
        _ => None,
    }
}

/// The key and the value among the entries of a map.
pub(crate) fn map_fields(entries: &Field) -> Option<(&Field, &Field)> {
    match entries.data_type() {
        DataType::Struct(fields) if fields.len() == 2 => Some((&fields[0], &fields[1])),
        _ => None,
    }
}

/// The precision and the scale of a decimal of any width.
pub(crate) fn decimal_shape(data_type: &DataType) -> Option<(i32, i32)> {
    match *data_type {
        DataType::Decimal32(precision, scale)
        | DataType::Decimal64(precision, scale)
        | DataType::Decimal128(precision, scale)
        | DataType::Decimal256(precision, scale) => Some((precision.into(), scale.into())),
        _ => None,
    }
}

/// The unit of a timestamp, a time or a duration.
pub(crate) fn time_unit(data_type: &DataType) -> Option<TimeUnit> {
    match *data_type {
        DataType::Timestamp(unit, _)
        | DataType::Time32(unit)
        | DataType::Time64(unit)
        | DataType::Duration(unit) => Some(unit),
        _ => None,
    }
}

pub(crate) fn ticks_per_second(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => 1_000_000_000,
    }
}

fn map_of(key: Field, value: Field) -> DataType {
    let entries = Field::new_struct("entries", vec![key, value], false);
    DataType::Map(entries.into(), false)
}

fn check_name(name: &str) -> Result<()> {
    ensure!(!name.contains('\0'), "a name cannot hold a NUL character");
    Ok(())
}

fn check_depth(depth: usize) -> Result<()> {
    ensure!(
        depth <= MAX_NESTING,
        "its type is nested more than {MAX_NESTING} deep"
    );
    Ok(())
}

/// The C data interface cannot tell an empty zone from none.
fn has_zone(zone: Option<&str>) -> bool {
    zone.is_some_and(|zone| !zone.is_empty())
}
