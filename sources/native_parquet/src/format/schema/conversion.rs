//! From a column's physical values to the type that a scan asks for.
//!
//! Among Spark's types, the pairs are those that its reader allows. Where Spark would wrap a value
//! that does not fit, this fails.

use std::sync::Arc;

use arrow::array::*;
use arrow::compute::{CastOptions, cast_with_options};
use arrow::datatypes::*;
use arrow::error::ArrowError;
use nativesource::schema::convert;
use nativesource::{Context, Error, Result, ensure};
use parquet::basic::Type as Physical;

use super::leaf::{Leaf, Stored, time};
use crate::format::calendar::{
    Calendar, Calendars, JULIAN_DAY_OF_EPOCH, MICROS_PER_DAY, YEAR_1900,
};
use crate::format::failure::refusal;
use crate::pruning::Value;

#[derive(Clone)]
pub(crate) struct Conversion {
    step: Step,
    /// What the step gives. The SDK converts that exactly, if the target has another unit or width.
    stepped: DataType,
    target: DataType,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    /// The same bytes under another type.
    Relabel,
    Cast,
    /// The values are dropped.
    Null,
    Unsigned,
    /// To a decimal, after multiplying by `factor`. Only values up to `highest` then fit its precision.
    Decimal {
        factor: i128,
        highest: i128,
    },
    /// The same for more than 38 digits.
    WideDecimal {
        factor: i256,
        highest: i256,
    },
    Date(Calendar),
    Timestamp(TimeUnit, Calendar),
    Int96(Calendar),
    Int96Nanos(Calendar),
}

impl Conversion {
    pub(super) fn new(leaf: &Leaf, target: &DataType, calendars: Calendars) -> Option<Self> {
        use {DataType as T, Physical as P};
        // Spark never wrote a timestamp without a zone in the hybrid calendar.
        let calendar =
            |zone: &Option<_>, of_file| zone.as_ref().map_or(Calendar::Gregorian, |_| of_file);
        let mut stepped = match target {
            T::Timestamp(_, zone) => T::Timestamp(TimeUnit::Microsecond, zone.clone()),
            _ => target.clone(),
        };
        let mut relabel_as = |data_type| {
            stepped = data_type;
            Step::Relabel
        };
        let step = match (leaf.physical, &leaf.stored, target) {
            _ if leaf.is_untyped => Step::Null,
            (_, _, T::Null) => Step::Null,
            (_, _, &(T::Decimal128(precision, scale) | T::Decimal256(precision, scale))) => {
                decimal_step(leaf, precision, scale)?
            }
            (P::INT32 | P::INT64, Stored::Decimal { scale: 1.., .. }, _) => return None,
            (
                _,
                Stored::Unsigned(32 | 64),
                T::Int8 | T::Int16 | T::Int32 | T::Int64 | T::Float64,
            ) => Step::Unsigned,
            (P::INT32, _, T::Date32) if calendars.other == Calendar::Gregorian => Step::Relabel,
            (P::INT32, _, T::Date32) | (P::INT32, Stored::Date, T::Timestamp(_, None)) => {
                Step::Date(calendars.other)
            }
            (P::INT64, &Stored::Timestamp { unit, .. }, T::Timestamp(wanted, zone)) => {
                // No writer of the hybrid calendar has nanoseconds.
                let calendar = match unit {
                    TimeUnit::Nanosecond => Calendar::Gregorian,
                    _ => calendar(zone, calendars.other),
                };
                let needs_micros = *wanted == TimeUnit::Microsecond && unit != *wanted;
                match needs_micros || calendar != Calendar::Gregorian {
                    true => Step::Timestamp(unit, calendar),
                    false => relabel_as(T::Timestamp(unit, zone.clone())),
                }
            }
            (P::INT96, _, T::Timestamp(TimeUnit::Nanosecond, zone)) => {
                stepped = target.clone();
                Step::Int96Nanos(calendar(zone, calendars.int96))
            }
            (P::INT96, _, T::Timestamp(_, zone)) => Step::Int96(calendar(zone, calendars.int96)),
            (_, &Stored::Time { unit, .. }, T::Time32(_) | T::Time64(_)) => relabel_as(time(unit)),
            (_, &Stored::Duration(unit), T::Duration(_)) => relabel_as(T::Duration(unit)),
            (_, Stored::Float16, T::Float16 | T::Float32 | T::Float64) => relabel_as(T::Float16),
            (P::INT32, _, T::Interval(IntervalUnit::YearMonth))
            | (P::INT64, _, T::Duration(TimeUnit::Microsecond)) => Step::Relabel,
            (P::INT32, _, T::Int8 | T::Int16 | T::Int64 | T::Float64)
            | (P::FLOAT, _, T::Float64)
            | (P::BYTE_ARRAY, _, T::Utf8)
            | (P::FIXED_LEN_BYTE_ARRAY, _, T::Binary) => Step::Cast,
            _ if *target == leaf.physical_type() => Step::Relabel,
            _ => return None,
        };
        Some(Self {
            step,
            stepped,
            target: target.clone(),
        })
    }

    /// Holds decimals to the digits that the file declares too, as Spark's row-based reader does.
    pub(super) fn check_stored_digits(&mut self, leaf: &Leaf) {
        if let (Step::Decimal { highest, .. }, &Stored::Decimal { precision, .. }) =
            (&mut self.step, &leaf.stored)
        {
            *highest = 10_i128.pow(precision as u32) - 1;
        }
    }

    pub fn target(&self) -> &DataType {
        &self.target
    }

    pub fn keeps_bytes(&self) -> bool {
        self.step == Step::Relabel && self.stepped == self.target
    }

    /// Whether no two stored values become the same.
    pub fn is_one_to_one(&self) -> bool {
        match self.step {
            Step::Null | Step::Int96(_) | Step::Int96Nanos(_) => false,
            Step::Date(calendar) | Step::Timestamp(_, calendar) => {
                !matches!(calendar, Calendar::Hybrid(_))
            }
            _ => true,
        }
    }

    /// Whether some values fail that Spark's reader refuses as well.
    pub fn fails_in_spark_too(&self) -> bool {
        match self.step {
            Step::Timestamp(TimeUnit::Millisecond, _) => true,
            Step::Date(_) if self.target != DataType::Date32 => true,
            Step::Date(calendar) | Step::Timestamp(_, calendar) | Step::Int96(calendar) => {
                matches!(calendar, Calendar::Undecided(_))
            }
            _ => false,
        }
    }

    /// Whether values from this converted one upwards keep their order. Rebasing moves the Julian
    /// 29 February of some years onto 1 March, and shifts by up to a day in a zone until 1900.
    pub fn keeps_order(&self, from: &Value) -> bool {
        match self.step {
            Step::Timestamp(_, Calendar::Hybrid(_)) => {
                self.stepped == self.target
                    && *from >= Value::Integer((YEAR_1900 + 2 * MICROS_PER_DAY).into())
            }
            _ => true,
        }
    }

    /// Converts an array of the leaf's physical type.
    pub fn apply(&self, array: &ArrayRef) -> Result<ArrayRef> {
        let stepped = self.take_step(array).map_err(refusal)?;
        match self.stepped == self.target {
            true => Ok(stepped),
            false => convert(&stepped, &self.target).map_err(refusal),
        }
    }

    fn take_step(&self, array: &ArrayRef) -> Result<ArrayRef> {
        let target = &self.stepped;
        let too_long = || format!("it holds a decimal with more digits than {target} allows");
        match self.step {
            Step::Relabel => relabel(array, target),
            Step::Cast if *target == DataType::Utf8 => {
                let text = StringArray::try_from_binary(array.as_binary::<i32>().clone());
                Ok(Arc::new(text.map_err(|_| not_utf8())?))
            }
            Step::Null => Ok(new_null_array(target, array.len())),
            Step::Cast => cast(array, target),
            Step::Unsigned => match array.data_type() {
                DataType::Int32 => cast(&relabel(array, &DataType::UInt32)?, target),
                _ => cast(&relabel(array, &DataType::UInt64)?, target),
            },
            Step::Decimal { factor, highest } => {
                let values = unscaled(array, highest)?.with_context(too_long)?;
                match factor {
                    1 => relabel(&values, target),
                    _ => relabel::<Decimal128Array>(
                        &values.unary(|v| v.wrapping_mul(factor)),
                        target,
                    ),
                }
            }
            Step::WideDecimal { factor, highest } => {
                let values = wide_unscaled(array)?.try_unary(|value| {
                    let fits = (-highest..=highest).contains(&value);
                    fits.then(|| value.wrapping_mul(factor))
                        .with_context(too_long)
                });
                relabel::<Decimal256Array>(&values?, target)
            }
            Step::Date(calendar) => {
                let days = array.as_primitive::<Int32Type>();
                let days: Date32Array = days.try_unary(|days| calendar.read_days(days))?;
                if *target == DataType::Date32 {
                    return Ok(Arc::new(days));
                }
                let micros = days.try_unary(|days| i64::from(days).mul_checked(MICROS_PER_DAY));
                relabel::<Int64Array>(&micros?, target)
            }
            Step::Timestamp(unit, calendar) => {
                let values = array.as_primitive::<Int64Type>();
                let micros = values.try_unary(|value| calendar.read_micros(micros(value, unit)?));
                relabel::<Int64Array>(&micros?, target)
            }
            Step::Int96Nanos(calendar) => {
                let values = array.as_fixed_size_binary().iter();
                let nanos = values.map(|bytes| bytes.map(|b| int96_nanos(b, calendar)).transpose());
                relabel(&nanos.collect::<Result<Int64Array>>()?, target)
            }
            Step::Int96(calendar) => {
                let micros = Int64Array::from_unary(array.as_fixed_size_binary(), int96_micros);
                match calendar {
                    Calendar::Gregorian => relabel(&micros, target),
                    _ => relabel::<Int64Array>(
                        &micros.try_unary(|m| calendar.read_micros(m))?,
                        target,
                    ),
                }
            }
        }
    }
}

pub(crate) fn not_utf8() -> Error {
    refusal(Error::msg(
        "it holds a string that is not UTF-8; a schema with the type binary can read it",
    ))
}

/// A decimal may gain digits on either side of the point, and never lose any.
fn decimal_step(leaf: &Leaf, precision: u8, scale: i8) -> Option<Step> {
    let (own_precision, own_scale) = match (&leaf.stored, leaf.physical) {
        (&Stored::Decimal { precision, scale }, _) => (precision, scale),
        (Stored::Unsigned(64), _) if precision as i8 - scale >= 20 => return Some(Step::Unsigned),
        (Stored::Plain | Stored::Signed(_), Physical::INT32) => (10, 0),
        (Stored::Plain | Stored::Signed(_) | Stored::Duration(_), Physical::INT64) => (20, 0),
        _ => return None,
    };
    let shift = u32::try_from(i32::from(scale) - own_scale).ok()?;
    let fits = i32::from(precision) - own_precision >= shift as i32;
    let ten = i256::from(10);
    let factor = ten.checked_pow(shift).filter(|_| fits)?;
    let highest = ten.checked_pow(precision.into())? / factor - i256::ONE;
    Some(match precision {
        ..=DECIMAL128_MAX_PRECISION => Step::Decimal {
            factor: factor.as_i128(),
            highest: highest.as_i128(),
        },
        _ => Step::WideDecimal { factor, highest },
    })
}

fn relabel<A: Array>(array: &A, target: &DataType) -> Result<ArrayRef> {
    let data = array.to_data().into_builder().data_type(target.clone());
    Ok(make_array(data.align_buffers(true).build()?))
}

fn cast(array: &ArrayRef, target: &DataType) -> Result<ArrayRef> {
    let checked = CastOptions {
        safe: false,
        ..CastOptions::default()
    };
    Ok(cast_with_options(array, target, &checked)?)
}

/// `None` if a value is further from zero than `highest`.
fn unscaled(array: &ArrayRef, highest: i128) -> Result<Option<Decimal128Array>> {
    let (values, all_fit) = match array.data_type() {
        DataType::Int32 => widen(
            array.as_primitive::<Int32Type>().values().iter().copied(),
            highest,
        ),
        DataType::Int64 => widen(
            array.as_primitive::<Int64Type>().values().iter().copied(),
            highest,
        ),
        DataType::FixedSizeBinary(1..=16) => {
            widen(fixed_big_endian(array.as_fixed_size_binary()), highest)
        }
        _ => {
            let array = cast(array, &DataType::Binary)?;
            let values = array.as_binary::<i32>().iter();
            let values = values.map(|bytes| long_big_endian(bytes.unwrap_or_default()));
            widen(values.collect::<Result<Vec<_>>>()?.into_iter(), highest)
        }
    };
    let values = Decimal128Array::new(values.into(), array.nulls().cloned());
    // Any value can lie under a null.
    let is_valid = all_fit
        || values
            .iter()
            .flatten()
            .all(|value| is_within(value, highest));
    Ok(is_valid.then_some(values))
}

fn wide_unscaled(array: &ArrayRef) -> Result<Decimal256Array> {
    if array.data_type().is_integer() {
        let integers = cast(array, &DataType::Int64)?;
        return Ok(integers.as_primitive::<Int64Type>().unary(i256::from));
    }
    let big_endian = |bytes: &[u8]| {
        let (excess, bytes) = bytes.split_at(bytes.len().saturating_sub(32));
        let sign = bytes.first().map_or(0, |&first| (first as i8 >> 7) as u8);
        let fits = excess.iter().all(|&byte| byte == sign);
        ensure!(fits, "it holds a decimal of more than 76 digits");
        let mut extended = [sign; 32];
        extended[32 - bytes.len()..].copy_from_slice(bytes);
        Ok(i256::from_be_bytes(extended))
    };
    let array = cast(array, &DataType::Binary)?;
    let values = array.as_binary::<i32>().iter();
    values
        .map(|bytes| bytes.map(big_endian).transpose())
        .collect()
}

/// The values, and whether all fit. Testing them on the way saves a second pass.
fn widen(values: impl Iterator<Item: Into<i128>>, highest: i128) -> (Vec<i128>, bool) {
    let mut all_fit = true;
    let values = values.map(|value| {
        let value = value.into();
        all_fit &= is_within(value, highest);
        value
    });
    (values.collect(), all_fit)
}

/// `value.abs() <= highest`, in one comparison.
#[inline]
pub(crate) fn is_within(value: i128, highest: i128) -> bool {
    value.wrapping_add(highest) as u128 <= 2 * highest as u128
}

/// Loads 16 bytes wherever there are that many, and shifts out those of the following values.
fn fixed_big_endian(array: &FixedSizeBinaryArray) -> impl Iterator<Item = i128> {
    let (bytes, width) = (array.value_data(), array.value_length() as usize);
    (0..array.len()).map(move |row| match bytes[row * width..].first_chunk() {
        Some(window) => i128::from_be_bytes(*window) >> (128 - 8 * width),
        None => big_endian(array.value(row)),
    })
}

fn long_big_endian(bytes: &[u8]) -> Result<i128> {
    let (excess, bytes) = bytes.split_at(bytes.len().saturating_sub(16));
    let value = big_endian(bytes);
    let fits = excess.iter().all(|&byte| byte == (value >> 127) as u8);
    ensure!(fits, "it holds a decimal of more than 38 digits");
    Ok(value)
}

/// Two's complement, in at most 16 bytes.
fn big_endian(bytes: &[u8]) -> i128 {
    let sign = bytes.first().map_or(0, |&first| first as i8 >> 7);
    bytes
        .iter()
        .fold(sign.into(), |value, &byte| value << 8 | i128::from(byte))
}

fn micros(value: i64, unit: TimeUnit) -> Result<i64, ArrowError> {
    match unit {
        TimeUnit::Millisecond => value.mul_checked(1000),
        TimeUnit::Nanosecond if value % 1000 == 0 => Ok(value / 1000),
        TimeUnit::Nanosecond => Err(ArrowError::CastError(
            "it holds a timestamp finer than a microsecond; a schema with the type bigint can read it"
                .into(),
        )),
        _ => Ok(value),
    }
}

fn int96_nanos(bytes: &[u8], calendar: Calendar) -> Result<i64> {
    let of_day = i64::from_le_bytes(*bytes.first_chunk().expect("12 bytes"));
    let micros = calendar.read_micros(int96_micros(bytes))?;
    let nanos = i64::try_from(i128::from(micros) * 1000 + i128::from(of_day % 1000));
    nanos
        .ok()
        .context("it holds a timestamp beyond the range of nanoseconds")
}

/// Nanoseconds of the day, then the Julian day number. Spark's writer overflows on the most distant
/// timestamps, and wrapping in the same way restores them.
fn int96_micros(bytes: &[u8]) -> i64 {
    let (nanos, day) = bytes
        .first_chunk()
        .zip(bytes.last_chunk())
        .expect("12 bytes");
    let days = i64::from(i32::from_le_bytes(*day)) - JULIAN_DAY_OF_EPOCH;
    let micros = i64::from_le_bytes(*nanos) / 1000;
    days.wrapping_mul(MICROS_PER_DAY).wrapping_add(micros)
}
