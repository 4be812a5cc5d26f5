//! From a leaf's values to the numbers or bytes that Parquet stores.

use std::sync::Arc;

use arrow::array::*;
use arrow::compute::cast;
use arrow::datatypes::*;
use nativesource::schema;
use nativesource::{Result, ensure};
use parquet::basic::Type as Physical;

use super::Layout;
use super::layout::{MAX_INT32_DIGITS, MAX_INT64_DIGITS};
use crate::format::calendar::Calendar;
use crate::format::schema::is_within;
use crate::settings::TimestampType;

/// The array has no nulls. Only the buffers of the result count, so one that is already laid out
/// rightly keeps its type. Booleans become bytes, and INT96 stays microseconds until a page is written.
pub(super) fn convert(array: &ArrayRef, physical: Physical, layout: &Layout) -> Result<ArrayData> {
    let calendars = layout.calendars;
    let converted: ArrayRef = match *array.data_type() {
        DataType::Null => new_empty_array(&DataType::Int32),
        DataType::Boolean => {
            let bits = array.as_boolean().values().iter();
            Arc::new(Int8Array::from_iter_values(bits.map(i8::from)))
        }
        DataType::Int8 => widen::<Int8Type>(array),
        DataType::Int16 => widen::<Int16Type>(array),
        // A stand-in's decimal, which wraps as in Spark if it has more digits than its type.
        DataType::Int64 if physical == Physical::INT32 => {
            let unscaled = array.as_primitive::<Int64Type>();
            Arc::new(unscaled.unary::<_, Int32Type>(|value| value as i32))
        }
        DataType::Decimal128(precision, _) => decimals(array.as_primitive(), precision)?,
        DataType::Decimal256(precision, _) => {
            let decimals = array.as_primitive::<Decimal256Type>();
            ensure!(
                decimals.validate_decimal_precision(precision).is_ok(),
                "it holds a decimal of more than {precision} digits"
            );
            array.clone()
        }
        DataType::FixedSizeBinary(_) => cast(array, &DataType::Binary)?,
        // Parquet has no seconds.
        DataType::Time32(TimeUnit::Second) => {
            schema::convert(array, &DataType::Time32(TimeUnit::Millisecond))?
        }
        DataType::Timestamp(TimeUnit::Second, ref zone) => {
            let millis = DataType::Timestamp(TimeUnit::Millisecond, zone.clone());
            return convert(&schema::convert(array, &millis)?, physical, layout);
        }
        DataType::Timestamp(TimeUnit::Millisecond, Some(_))
            if calendars.other != Calendar::Gregorian =>
        {
            let stored = |millis: i64| calendars.other.write_micros(millis.mul_checked(1000)?);
            let millis = array.as_primitive::<TimestampMillisecondType>();
            Arc::new(
                millis.try_unary::<_, Int64Type, _>(|m| stored(m).map(|m| m.div_euclid(1000)))?,
            )
        }
        DataType::Date32 if calendars.other != Calendar::Gregorian => {
            let days = array.as_primitive::<Date32Type>();
            Arc::new(days.try_unary::<_, Int32Type, _>(|days| calendars.other.write_days(days))?)
        }
        DataType::Timestamp(TimeUnit::Microsecond, Some(_)) => {
            let (calendar, unit) = match layout.settings.timestamp_type {
                TimestampType::Int96 => (calendars.int96, 1),
                TimestampType::Micros => (calendars.other, 1),
                TimestampType::Millis => (calendars.other, 1000),
            };
            if (calendar, unit) == (Calendar::Gregorian, 1) {
                return Ok(array.to_data());
            }
            let stored = |micros| calendar.write_micros(micros).map(|m| m.div_euclid(unit));
            let micros = array.as_primitive::<TimestampMicrosecondType>();
            Arc::new(micros.try_unary::<_, Int64Type, _>(stored)?)
        }
        _ => array.clone(),
    };
    Ok(converted.to_data())
}

fn widen<T: ArrowPrimitiveType<Native: Into<i32>>>(array: &ArrayRef) -> ArrayRef {
    Arc::new(array.as_primitive::<T>().unary::<_, Int32Type>(Into::into))
}

/// Arrow lets a value have more digits than its type, and narrowing would wrap it.
fn decimals(array: &Decimal128Array, precision: u8) -> Result<ArrayRef> {
    let largest = 10_i128.pow(precision.into()) - 1;
    let values = array.values().iter();
    ensure!(
        values.fold(true, |all, &value| all & is_within(value, largest)),
        "it holds a decimal of more than {precision} digits"
    );
    Ok(match precision {
        _ if precision <= MAX_INT32_DIGITS => Arc::new(array.unary::<_, Int32Type>(|v| v as i32)),
        _ if precision <= MAX_INT64_DIGITS => Arc::new(array.unary::<_, Int64Type>(|v| v as i64)),
        _ => Arc::new(array.clone()),
    })
}
