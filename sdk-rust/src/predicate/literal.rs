//! Literals as Arrow values, and as JSON.

use std::sync::Arc;

use anyhow::{Context, ensure};
use arrow::array::*;
use arrow::compute::cast;
use arrow::datatypes::{DataType, Decimal128Type, DecimalType, TimeUnit};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::Literal;
use crate::Result;
use crate::schema::ticks_per_second;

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

    /// The contract's node, or `None` for a null, whose type is not known here.
    pub(crate) fn to_json(&self) -> Result<Option<String>> {
        let timed = |name, unit| format!("{name}({})", ticks_per_second(unit).ilog10());
        let (data_type, value): (String, Value) = match *self {
            Self::Null => return Ok(None),
            Self::Boolean(value) => ("boolean".into(), value.into()),
            Self::Byte(value) => ("tinyint".into(), value.into()),
            Self::Short(value) => ("smallint".into(), value.into()),
            Self::Integer(value) => ("int".into(), value.into()),
            Self::Long(value) => ("bigint".into(), value.into()),
            Self::Float(value) => ("float".into(), value.into()),
            Self::Double(value) => ("double".into(), value.into()),
            Self::Decimal {
                unscaled,
                precision,
                scale,
            } => (
                format!("decimal({precision},{scale})"),
                Decimal128Type::format_decimal(unscaled, precision, scale).into(),
            ),
            Self::String(ref value) => ("string".into(), value.as_str().into()),
            Self::Binary(ref value) => ("binary".into(), BASE64_STANDARD.encode(value).into()),
            Self::Date(days) => ("date".into(), days.into()),
            Self::Timestamp(micros) => ("timestamp".into(), micros.into()),
            Self::TimestampNtz(micros) => ("timestamp_ntz".into(), micros.into()),
            Self::TimestampIn(unit, count) => (timed("timestamp", unit), count.into()),
            Self::TimestampNtzIn(unit, count) => (timed("timestamp_ntz", unit), count.into()),
            Self::Time(unit, count) => (timed("time", unit), count.into()),
            Self::Uuid(bytes) => {
                let hex = format!("{:032x}", u128::from_be_bytes(bytes));
                let parts = [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &hex[part]);
                ("uuid".into(), parts.join("-").into())
            }
        };
        ensure!(!value.is_null(), "a literal cannot be NaN or infinite");
        Ok(Some(format!(
            r#"{{"type":"literal","dataType":{},"value":{value}}}"#,
            json!(data_type)
        )))
    }
}
