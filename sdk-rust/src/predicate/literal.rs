//! Literals as Arrow values.

use std::sync::Arc;

use anyhow::Context;
use arrow::array::*;
use arrow::compute::cast;
use arrow::datatypes::{DataType, TimeUnit};

use super::Literal;
use crate::Result;

impl Literal {
    /// The literal as an array of one value, in its plain type.
    pub fn to_array(&self) -> Result<ArrayRef> {
        let ticks = |count, data_type| cast(&Int64Array::from_value(count, 1), &data_type);
        Ok(match *self {
            Self::Null => Arc::new(NullArray::new(1)),
            Self::Boolean(value) => Arc::new(BooleanArray::from(vec![value])),
            Self::Byte(value) => Arc::new(Int8Array::from_value(value, 1)),
            Self::Short(value) => Arc::new(Int16Array::from_value(value, 1)),
            Self::Integer(value) => Arc::new(Int32Array::from_value(value, 1)),
            Self::Long(value) => Arc::new(Int64Array::from_value(value, 1)),
            Self::Float(value) => Arc::new(Float32Array::from_value(value, 1)),
            Self::Double(value) => Arc::new(Float64Array::from_value(value, 1)),
            Self::Decimal {
                unscaled,
                precision,
                scale,
            } => Arc::new(
                Decimal128Array::from_value(unscaled, 1)
                    .with_precision_and_scale(precision, scale)?,
            ),
            Self::String(ref value) => Arc::new(StringArray::from_iter_values([value])),
            Self::Binary(ref value) => Arc::new(BinaryArray::from_iter_values([value])),
            Self::Date(days) => Arc::new(Date32Array::from_value(days, 1)),
            Self::Timestamp(micros) => {
                Arc::new(TimestampMicrosecondArray::from_value(micros, 1).with_timezone("UTC"))
            }
            Self::TimestampNtz(micros) => {
                Arc::new(TimestampMicrosecondArray::from_value(micros, 1))
            }
            Self::TimestampIn(unit, count) => {
                ticks(count, DataType::Timestamp(unit, Some("UTC".into())))?
            }
            Self::TimestampNtzIn(unit, count) => ticks(count, DataType::Timestamp(unit, None))?,
            Self::Time(unit @ (TimeUnit::Second | TimeUnit::Millisecond), count) => {
                let count = count.try_into().context("the time does not fit")?;
                cast(&Int32Array::from_value(count, 1), &DataType::Time32(unit))?
            }
            Self::Time(unit, count) => ticks(count, DataType::Time64(unit))?,
            Self::Uuid(bytes) => Arc::new(FixedSizeBinaryArray::try_from_iter([bytes].iter())?),
        })
    }
}
