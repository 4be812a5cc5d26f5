//! How Arrow types become the types of the contract.
//!
//! A source describes its columns with any Arrow types. The host sees the *declared type* of each:
//!
//! | Arrow type | Declared type |
//! |---|---|
//! | null, boolean, signed integers, float32, float64 | the same |
//! | uint8, uint16, uint32, uint64 | int16, int32, int64, decimal128(20, 0) |
//! | float16 | float32 |
//! | any decimal of up to 38 digits | decimal128 |
//! | large and view strings | utf8 |
//! | large, view and fixed-size binaries | binary |
//! | date32, date64 | date32 |
//! | timestamps | microseconds, in UTC if there is a zone |
//! | durations | microseconds (a day-time interval) |
//! | year-month intervals | the same |
//! | day-time and month-day-nano intervals | month-day-nano (a calendar interval) |
//! | large, view and fixed-size lists | list |
//! | maps, structs | the same, with declared types inside |
//! | dictionaries, run ends | that of their values |
//!
//! A column that holds anything else (a time of day, a union, a wider decimal, a variant) is reported
//! as unsupported. The other columns can still be read.

mod compatibility;
mod decode;
mod encode;

use arrow::datatypes::{DataType, Field};

pub use crate::batch::convert;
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

/// The field as the host will ask for it, or `None` if the contract cannot describe it.
pub fn declared_field(field: &Field) -> Option<Field> {
    decode::decode_field(&encode::encode_column(field).ok()?).ok()
}

/// The type as the host will ask for it, or `None` if the contract cannot describe it.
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

/// The C data interface cannot tell an empty zone from none.
fn has_zone(zone: Option<&str>) -> bool {
    zone.is_some_and(|zone| !zone.is_empty())
}
