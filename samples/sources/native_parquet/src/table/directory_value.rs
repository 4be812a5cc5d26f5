//! The type and the value of the text after `=` in a directory's name, by Spark's rules.

use std::sync::Arc;

use arrow::array::*;
use arrow::compute::cast;
use arrow::datatypes::{DataType, TimeUnit};
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use nativesource::{Context, Result};
use percent_encoding::percent_decode_str;

const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// The zone of timestamps in directory names. Like Spark's, it defaults to the system's.
pub(super) fn time_zone(name: Option<&str>) -> Result<TimeZone> {
    name.map_or_else(|| Some(TimeZone::system()), |n| TimeZone::get(n).ok())
        .context("the option 'timeZone' must name a zone, such as UTC or Europe/Paris")
}

/// Arrow and DuckDB escape bytes of UTF-8, and Spark escapes only ASCII, so one reading serves all.
/// Where the bytes are not UTF-8, `%E9` is the character U+00E9, as in Hive.
pub(super) fn unescape(text: &str) -> String {
    if let Ok(plain) = percent_decode_str(text).decode_utf8() {
        return plain.into_owned();
    }
    let mut parts = text.split('%');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let digits = part.get(..2).filter(|digits| !digits.starts_with('+'));
        match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(code) => plain.extend([char::from(code)].into_iter().chain(part[2..].chars())),
            None => plain.extend(["%", part]),
        }
    }
    plain
}

/// The narrowest type that holds all the values.
pub(super) fn infer_type<'a>(values: impl Iterator<Item = &'a str>) -> DataType {
    values.map(type_of).fold(DataType::Null, wider)
}

fn type_of(text: &str) -> DataType {
    if text == NULL {
        DataType::Null
    } else if text.parse::<i32>().is_ok() {
        DataType::Int32
    } else if text.parse::<i64>().is_ok() {
        DataType::Int64
    } else if let Some((unscaled, scale @ ..=0)) = decimal(text)
        && let digits = unscaled.unsigned_abs().checked_ilog10().unwrap_or(0) + 1
        && let Ok(precision @ ..=38) = u8::try_from(i64::from(digits) - scale)
    {
        DataType::Decimal128(precision, 0)
    } else if double(text).is_some() {
        DataType::Float64
    } else if has_shape(text, "0000-00-00") && text.parse::<Date>().is_ok() {
        DataType::Date32
    } else if is_timestamp(&unescape(text)) {
        DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into()))
    } else {
        DataType::Utf8
    }
}

fn is_timestamp(text: &str) -> bool {
    (has_shape(text, "0000-00-00 00:00:00") || has_shape(text, "0000-00-00 00:00:00.0"))
        && text.parse::<DateTime>().is_ok()
}

fn has_shape(text: &str, shape: &str) -> bool {
    let digits_as_zero = text
        .bytes()
        .map(|b| if b.is_ascii_digit() { b'0' } else { b });
    digits_as_zero.eq(shape.bytes())
}

fn wider(left: DataType, right: DataType) -> DataType {
    use DataType::*;
    match (left, right) {
        (left, right) if left == right => left,
        (Null, other) | (other, Null) => other,
        (Int32, wide @ (Int64 | Float64)) | (wide @ (Int64 | Float64), Int32) => wide,
        (Date32, wide @ Timestamp(..)) | (wide @ Timestamp(..), Date32) => wide,
        (Decimal128(digits, _), other) | (other, Decimal128(digits, _)) => match other {
            Int32 => Decimal128(digits.max(10), 0),
            Int64 => Decimal128(digits.max(20), 0),
            Decimal128(other, _) => Decimal128(digits.max(other), 0),
            _ => Utf8,
        },
        _ => Utf8,
    }
}

/// An array of one value, or `None` if the text is not a value of the type.
pub(super) fn parse(text: &str, data_type: &DataType, zone: &TimeZone) -> Option<ArrayRef> {
    if text == NULL {
        return Some(new_null_array(data_type, 1));
    }
    let text = unescape(text);
    Some(match data_type {
        DataType::Utf8 => Arc::new(StringArray::from(vec![text])),
        DataType::Binary => Arc::new(BinaryArray::from(vec![text.as_bytes()])),
        DataType::Boolean => {
            let value: bool = text.to_lowercase().parse().ok()?;
            Arc::new(BooleanArray::from(vec![value]))
        }
        DataType::Int8 | DataType::Int16 | DataType::Int32 | DataType::Int64 => {
            let value = Int64Array::from_value(text.parse().ok()?, 1);
            cast(&value, data_type).ok().filter(|v| v.is_valid(0))?
        }
        DataType::Float32 | DataType::Float64 => {
            cast(&Float64Array::from_value(double(&text)?, 1), data_type).ok()?
        }
        DataType::Decimal128(precision, scale) => {
            let (unscaled, own_scale) = decimal(&text)?;
            let shift = i64::from(*scale) - own_scale;
            let factor = 10_i128.checked_pow(shift.unsigned_abs().try_into().ok()?)?;
            let value = match shift {
                0.. => unscaled.checked_mul(factor)?,
                _ => (unscaled % factor == 0).then(|| unscaled / factor)?,
            };
            let array = Decimal128Array::from_value(value, 1).with_data_type(data_type.clone());
            array.validate_decimal_precision(*precision).ok()?;
            Arc::new(array)
        }
        DataType::Date32 => {
            let midnight = TimeZone::UTC.to_timestamp(text.parse::<Date>().ok()?.into());
            let days = midnight.ok()?.as_second() / 86_400;
            Arc::new(Date32Array::from_value(days as i32, 1))
        }
        DataType::Timestamp(_, label) => {
            let instant = match (label, text.parse()) {
                (Some(_), Ok(with_offset)) => with_offset,
                (Some(_), _) => zone.to_timestamp(text.parse().ok()?).ok()?,
                (None, _) => TimeZone::UTC.to_timestamp(text.parse().ok()?).ok()?,
            };
            let array = TimestampMicrosecondArray::from_value(instant.as_microsecond(), 1);
            Arc::new(array.with_data_type(data_type.clone()))
        }
        _ => return None,
    })
}

/// The unscaled value and the scale, as Java's `BigDecimal` reads them.
fn decimal(text: &str) -> Option<(i128, i64)> {
    let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.starts_with(['+', '-']) {
        return None;
    }
    let scale = fraction.len() as i64 - i64::from(exponent.parse::<i32>().ok()?);
    Some((format!("{whole}{fraction}").parse().ok()?, scale))
}

/// As Java reads a double: `1d` is one, and `inf` is not.
fn double(text: &str) -> Option<f64> {
    let text = text.trim_ascii();
    if matches!(text.trim_start_matches(['+', '-']), "NaN" | "Infinity") {
        return text.parse().ok();
    }
    let number = text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text);
    let is_numeric = number.ends_with(|c: char| c.is_ascii_digit() || c == '.');
    number.parse().ok().filter(|_| is_numeric)
}
