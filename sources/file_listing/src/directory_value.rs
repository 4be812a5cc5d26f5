//! The type and the value of the text after `=` in a directory's name.

use std::sync::Arc;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use nativesource::arrow::array::*;
use nativesource::arrow::compute::cast;
use nativesource::arrow::datatypes::{DataType, TimeUnit, i256};
use nativesource::{Context, Result};
use percent_encoding::percent_decode_str;

pub(crate) const NULL: &str = "__HIVE_DEFAULT_PARTITION__";
pub(crate) const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// A zone of the system's database, or an offset such as `+08:00` or `GMT-5`, which Spark also takes.
pub(crate) fn time_zone(name: &str) -> Result<TimeZone> {
    let zone = TimeZone::get(name).ok().or_else(|| fixed_zone(name));
    zone.context("the option 'timeZone' must name a zone, such as UTC or Europe/Paris")
}

fn fixed_zone(name: &str) -> Option<TimeZone> {
    if matches!(name, "Z" | "UT" | "UTC" | "GMT" | "Etc/UTC") {
        return Some(TimeZone::UTC);
    }
    let mut prefixes = ["UTC", "GMT", "UT", ""].into_iter();
    let offset = prefixes.find_map(|prefix| name.strip_prefix(prefix))?;
    let (sign, clock) = match offset.split_at_checked(1)? {
        ("+", clock) => (1, clock),
        ("-", clock) => (-1, clock),
        _ => return None,
    };
    let padding = if clock.find(':').unwrap_or(clock.len()) == 1 {
        "0"
    } else {
        ""
    };
    let time: Time = format!("T{padding}{clock}").parse().ok()?;
    let seconds = time.duration_since(Time::midnight()).as_secs() as i32;
    Offset::from_seconds(sign * seconds)
        .ok()
        .map(TimeZone::fixed)
}

/// Arrow and DuckDB escape bytes of UTF-8, and Spark escapes only ASCII, so one reading serves all.
/// Where the bytes are not UTF-8, `%E9` is the character U+00E9, as in Hive.
pub(crate) fn unescape(text: &str) -> String {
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

/// The narrowest type that holds all the values. Without `infer`, any value but null is a string.
pub(crate) fn infer_type<'a>(values: impl Iterator<Item = &'a str>, infer: bool) -> DataType {
    let types = values.map(|text| match text {
        NULL => DataType::Null,
        _ if infer => type_of(text),
        _ => DataType::Utf8,
    });
    types.fold(DataType::Null, wider)
}

/// Spark's rules, but a number must print back the same, or `zip=02134` would lose its zero.
fn type_of(text: &str) -> DataType {
    if let Ok(integer) = text.parse::<i128>() {
        let digits = text.trim_start_matches('-').len();
        match integer {
            _ if integer.to_string() != text && !has_shape(text, "00") => DataType::Utf8,
            _ if i32::try_from(integer).is_ok() => DataType::Int32,
            _ if i64::try_from(integer).is_ok() => DataType::Int64,
            _ if digits <= 38 => DataType::Decimal128(digits as u8, 0),
            _ => DataType::Utf8,
        }
    } else if double(text).is_some_and(|value| print_as_java(value) == text)
        // Spark takes 1.0E10 for a decimal, which prints otherwise.
        && decimal(text).is_none_or(|(_, scale)| scale > 0)
    {
        DataType::Float64
    } else if has_shape(text, "0000-00-00") && text.parse::<Date>().is_ok() {
        DataType::Date32
    } else {
        temporal_type(&unescape(text)).unwrap_or(DataType::Utf8)
    }
}

fn temporal_type(text: &str) -> Option<DataType> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    // The parser reads a leap second as the one before it.
    if whole.ends_with("60") {
        None
    } else if has_shape(whole, "0000-00-00 00:00:00") && fraction.len() == 1 {
        let instant = DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into()));
        text.parse::<DateTime>().ok().map(|_| instant)
    } else if has_shape(whole, "00:00:00") && fraction.len() <= 6 {
        let time = DataType::Time64(TimeUnit::Microsecond);
        text.parse::<Time>().ok().map(|_| time)
    } else {
        None
    }
}

/// As every host prints a double, and as Spark names a directory after one.
fn print_as_java(value: f64) -> String {
    if value.is_infinite() {
        return value.to_string().replace("inf", "Infinity");
    }
    if value == 0.0 || value.is_nan() || (1e-3..1e7).contains(&value.abs()) {
        return format!("{value:?}");
    }
    match format!("{value:E}") {
        text if text.contains('.') => text,
        text => text.replace('E', ".0E"),
    }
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

/// An array of one value, or `None` if the text is not a value of the type. Only an instant needs `zone`.
pub(crate) fn parse(text: &str, data_type: &DataType, zone: &TimeZone) -> Option<ArrayRef> {
    if text == NULL {
        return Some(new_null_array(data_type, 1));
    }
    let text = unescape(text);
    Some(match data_type {
        DataType::Utf8 => Arc::new(StringArray::from(vec![text])),
        DataType::Binary => Arc::new(BinaryArray::from(vec![text.as_bytes()])),
        DataType::FixedSizeBinary(width) => {
            let bytes = uuid(&text).filter(|_| *width == 16);
            let bytes = bytes.map_or(text.into_bytes(), Vec::from);
            let array = FixedSizeBinaryArray::try_from_iter([bytes].into_iter()).ok()?;
            Arc::new(Some(array).filter(|array| array.data_type() == data_type)?)
        }
        DataType::Boolean => {
            let value: bool = text.to_lowercase().parse().ok()?;
            Arc::new(BooleanArray::from(vec![value]))
        }
        DataType::Int8 | DataType::Int16 | DataType::Int32 | DataType::Int64 => {
            let value = Int64Array::from_value(text.parse().ok()?, 1);
            cast(&value, data_type).ok().filter(|v| v.is_valid(0))?
        }
        DataType::Float16 | DataType::Float32 | DataType::Float64 => {
            cast(&Float64Array::from_value(double(&text)?, 1), data_type).ok()?
        }
        DataType::Decimal128(precision, scale) | DataType::Decimal256(precision, scale) => {
            let (unscaled, own_scale) = decimal(&text)?;
            let shift = i64::from(*scale) - own_scale;
            let factor = i256::from(10).checked_pow(shift.unsigned_abs().try_into().ok()?)?;
            let value = match shift {
                0.. => unscaled.checked_mul(factor)?,
                _ => (unscaled % factor == i256::ZERO).then(|| unscaled / factor)?,
            };
            let wide = DataType::Decimal256(*precision, *scale);
            let array = Decimal256Array::from_value(value, 1).with_data_type(wide);
            array.validate_decimal_precision(*precision).ok()?;
            cast(&array, data_type).ok()?
        }
        DataType::Date32 => {
            let days = text
                .parse::<Date>()
                .ok()?
                .duration_since(EPOCH.date())
                .as_hours()
                / 24;
            Arc::new(Date32Array::from_value(days as i32, 1))
        }
        // The parser reads a leap second as the one before it.
        _ if text.contains(":60") => return None,
        DataType::Timestamp(unit, label) => {
            let zone = label.as_ref().map(|_| zone);
            count(since_epoch(&text, zone)?, *unit, data_type)?
        }
        DataType::Time32(unit) | DataType::Time64(unit) => {
            let time = text.parse::<Time>().ok()?;
            count(time.duration_since(Time::midnight()), *unit, data_type)?
        }
        _ => return None,
    })
}

/// Without a zone, the time is a local one. Jiff's own instants end before 9999-12-31, which is a
/// common way to say "never".
fn since_epoch(text: &str, zone: Option<&TimeZone>) -> Option<SignedDuration> {
    let pieces = Pieces::parse(text).ok()?;
    let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    let offset = match (zone, pieces.to_numeric_offset()) {
        (None, _) => Offset::UTC,
        (Some(_), Some(given)) => given,
        // As in Java, the earlier offset holds while the clocks change.
        (Some(zone), None) => match zone.to_ambiguous_timestamp(local).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset,
            AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => before,
        },
    };
    Some(local.duration_since(EPOCH) - offset.duration_since(Offset::UTC))
}

/// A value of a type that counts in `unit`, or `None` if it would be rounded or does not fit.
fn count(time: SignedDuration, unit: TimeUnit, data_type: &DataType) -> Option<ArrayRef> {
    let step = match unit {
        TimeUnit::Second => 1_000_000_000,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1_000,
        TimeUnit::Nanosecond => 1,
    };
    let count = (time.as_nanos() % step == 0).then(|| time.as_nanos() / step)?;
    let counts: ArrayRef = match data_type {
        DataType::Time32(_) => Arc::new(Int32Array::from_value(count.try_into().ok()?, 1)),
        _ => Arc::new(Int64Array::from_value(count.try_into().ok()?, 1)),
    };
    cast(&counts, data_type).ok()
}

fn uuid(text: &str) -> Option<[u8; 16]> {
    let is_canonical = text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && !text.starts_with('+');
    let number = u128::from_str_radix(&text.replace('-', ""), 16).ok();
    number.filter(|_| is_canonical).map(u128::to_be_bytes)
}

/// The unscaled value and the scale, as Java's `BigDecimal` reads them.
fn decimal(text: &str) -> Option<(i256, i64)> {
    let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.starts_with(['+', '-']) {
        return None;
    }
    let scale = fraction.len() as i64 - i64::from(exponent.parse::<i32>().ok()?);
    Some((format!("{whole}{fraction}").parse().ok()?, scale))
}

/// As Java reads a double: `1d` is one, and `inf` is not.
pub(crate) fn double(text: &str) -> Option<f64> {
    let text = text.trim_ascii();
    if matches!(text.trim_start_matches(['+', '-']), "NaN" | "Infinity") {
        return text.parse().ok();
    }
    let number = text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text);
    let is_numeric = number.ends_with(|c: char| c.is_ascii_digit() || c == '.');
    number.parse().ok().filter(|_| is_numeric)
}
