//! Bringing values to one type, in which Arrow's order is Spark's.

use std::sync::Arc;

use anyhow::Context;
use arrow::array::*;
use arrow::compute::{CastOptions, cast, cast_with_options};
use arrow::datatypes::{
    DataType, Decimal128Type, Float32Type, Float64Type, Int64Type, IntervalUnit,
};

use crate::Result;
use crate::schema::{convert, decimal_shape, plain_type, ticks_per_second, time_unit};

/// Seconds to nine places, in which timestamps, times and durations of different units are compared.
/// The finer unit would overflow, and the coarser would round.
pub(super) const ANY_UNIT: DataType = DataType::Decimal128(28, 9);

/// A value for each row, or one for all rows.
pub(super) struct Operand {
    pub array: ArrayRef,
    pub constant: bool,
}

impl Datum for Operand {
    fn get(&self) -> (&dyn Array, bool) {
        (self.array.as_ref(), self.constant)
    }
}

impl Operand {
    pub(super) fn rows(array: ArrayRef) -> Self {
        Self {
            array,
            constant: false,
        }
    }

    pub(super) fn constant(array: ArrayRef) -> Self {
        Self {
            array,
            constant: true,
        }
    }

    /// Converts to a type that [`common_type`] chose.
    pub(super) fn coerce(self, to: &DataType) -> Result<Self> {
        let mut array = self.array;
        if array.data_type() != to {
            array = exactly(&array, to)?;
        }
        // Arrow orders floats by their bits. Adding zero drops the sign of -0.0, and `abs` that of NaN.
        array = match to {
            DataType::Float32 => {
                let canonical = |x: f32| if x.is_nan() { f32::NAN.abs() } else { x + 0.0 };
                Arc::new(
                    array
                        .as_primitive::<Float32Type>()
                        .unary::<_, Float32Type>(canonical),
                )
            }
            DataType::Float64 => {
                let canonical = |x: f64| if x.is_nan() { f64::NAN.abs() } else { x + 0.0 };
                Arc::new(
                    array
                        .as_primitive::<Float64Type>()
                        .unary::<_, Float64Type>(canonical),
                )
            }
            _ => array,
        };
        Ok(Self { array, ..self })
    }
}

fn exactly(array: &ArrayRef, to: &DataType) -> Result<ArrayRef> {
    if time_unit(to).is_some() || matches!(to, DataType::FixedSizeBinary(_)) {
        return convert(array, to);
    }
    let plain = plain_type(array.data_type())
        .with_context(|| format!("cannot compare {}", array.data_type()))?;
    let array = convert(array, &plain)?;
    if let Some(unit) = time_unit(&plain).filter(|_| *to == ANY_UNIT) {
        let factor = i128::from(1_000_000_000 / ticks_per_second(unit));
        let nanoseconds = cast(&array, &DataType::Int64)?
            .as_primitive::<Int64Type>()
            .unary::<_, Decimal128Type>(|ticks| i128::from(ticks) * factor);
        return Ok(Arc::new(nanoseconds.with_data_type(ANY_UNIT)));
    }
    let overflow_fails = CastOptions {
        safe: false,
        ..CastOptions::default()
    };
    Ok(cast_with_options(&array, to, &overflow_fails)?)
}

/// The type in which two plain types are compared, if there is one. Units of time are not judged.
pub(super) fn common_type(left: &DataType, right: &DataType) -> Option<DataType> {
    use DataType::*;
    let unordered =
        |side: &DataType| side.is_nested() || *side == Interval(IntervalUnit::MonthDayNano);
    let approximate = |side: &DataType| side.is_floating() || side.is_integer();
    Some(match (left, right) {
        _ if unordered(left) || unordered(right) => return None,
        (Float16, other) | (other, Float16) => return common_type(&Float32, other),
        (Null, other) | (other, Null) => other.clone(),
        _ if left == right => left.clone(),
        (Timestamp(_, one), Timestamp(_, other)) if one.is_some() == other.is_some() => {
            left.clone()
        }
        (Time32(_) | Time64(_), Time32(_) | Time64(_)) | (Duration(_), Duration(_)) => left.clone(),
        (Binary | FixedSizeBinary(_), Binary | FixedSizeBinary(_)) => Binary,
        _ if left.is_integer() && right.is_integer() => {
            std::cmp::max_by_key(left, right, |side| side.primitive_width()).clone()
        }
        _ if approximate(left) && approximate(right) => Float64,
        // A decimal has no common type with a float, because Arrow rounds it otherwise than Spark.
        _ => {
            let (left, right) = (digits(left)?, digits(right)?);
            let scale = left.1.max(right.1);
            match left.0.max(right.0) + scale {
                precision @ ..=38 => Decimal128(precision as u8, scale as i8),
                precision @ ..=76 => Decimal256(precision as u8, scale as i8),
                _ => return None,
            }
        }
    })
}

/// How many digits an exact number has before and after the point.
fn digits(data_type: &DataType) -> Option<(i32, i32)> {
    if data_type.is_integer() {
        return Some((19, 0));
    }
    decimal_shape(data_type).map(|(precision, scale)| (precision - scale, scale))
}
