//! Bringing values to one type, in which Arrow's order is Spark's.

use std::sync::Arc;

use anyhow::Context;
use arrow::array::*;
use arrow::compute::{CastOptions, cast_with_options};
use arrow::datatypes::{DataType, Float32Type, Float64Type, IntervalUnit};

use super::Literal;
use crate::Result;
use crate::schema::{convert, decimal_shape, declared_type};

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
            let declared = declared_type(array.data_type())
                .with_context(|| format!("cannot compare {}", array.data_type()))?;
            let overflow_fails = CastOptions {
                safe: false,
                ..CastOptions::default()
            };
            array = cast_with_options(&convert(&array, &declared)?, to, &overflow_fails)?;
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

/// The type in which two declared types are compared, if there is one.
pub(super) fn common_type(left: &DataType, right: &DataType) -> Option<DataType> {
    use DataType::*;
    let unordered =
        |side: &DataType| side.is_nested() || *side == Interval(IntervalUnit::MonthDayNano);
    let approximate = |side: &DataType| side.is_floating() || side.is_integer();
    Some(match (left, right) {
        _ if unordered(left) || unordered(right) => return None,
        (Null, other) | (other, Null) => other.clone(),
        _ if left == right => left.clone(),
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
                precision => Decimal256(precision as u8, scale as i8),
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

/// The literal as an array of one value, in its declared type.
pub(super) fn literal_array(literal: &Literal) -> Result<ArrayRef> {
    Ok(match *literal {
        Literal::Null => Arc::new(NullArray::new(1)),
        Literal::Boolean(value) => Arc::new(BooleanArray::from(vec![value])),
        Literal::Byte(value) => Arc::new(Int8Array::from_value(value, 1)),
        Literal::Short(value) => Arc::new(Int16Array::from_value(value, 1)),
        Literal::Integer(value) => Arc::new(Int32Array::from_value(value, 1)),
        Literal::Long(value) => Arc::new(Int64Array::from_value(value, 1)),
        Literal::Float(value) => Arc::new(Float32Array::from_value(value, 1)),
        Literal::Double(value) => Arc::new(Float64Array::from_value(value, 1)),
        Literal::Decimal {
            unscaled,
            precision,
            scale,
        } => Arc::new(
            Decimal128Array::from_value(unscaled, 1).with_precision_and_scale(precision, scale)?,
        ),
        Literal::String(ref value) => Arc::new(StringArray::from_iter_values([value])),
        Literal::Binary(ref value) => Arc::new(BinaryArray::from_iter_values([value])),
        Literal::Date(days) => Arc::new(Date32Array::from_value(days, 1)),
        Literal::Timestamp(micros) => {
            Arc::new(TimestampMicrosecondArray::from_value(micros, 1).with_timezone("UTC"))
        }
        Literal::TimestampNtz(micros) => Arc::new(TimestampMicrosecondArray::from_value(micros, 1)),
    })
}
