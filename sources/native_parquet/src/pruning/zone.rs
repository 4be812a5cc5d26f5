//! What is known about one column in a run of rows.

use arrow::array::{Array, AsArray};
use arrow::compute::cast;
use arrow::datatypes::*;
use nativesource::predicate::Literal;

/// A value of a column. Only values of one column are compared, and none is NaN, so the derived order
/// is Spark's: -0.0 equals 0.0, and bytes are unsigned.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub(crate) enum Value {
    Integer(i128),
    Float(f64),
    Bytes(Vec<u8>),
}

impl Value {
    /// Whether [`of_array`](Self::of_array) takes this type.
    pub fn has_type(data_type: &DataType) -> bool {
        use DataType::*;
        data_type.is_signed_integer()
            || matches!(data_type, Boolean | Float32 | Float64 | Decimal128(..))
            || matches!(data_type, Date32 | Timestamp(..) | Time32(_) | Time64(_))
            || matches!(data_type, Utf8 | Binary | FixedSizeBinary(_))
    }

    /// The value at a position that is not null.
    pub fn of_array(array: &dyn Array, at: usize) -> Option<Self> {
        fn integer<T>(array: &dyn Array, at: usize) -> Option<Value>
        where
            T: ArrowPrimitiveType<Native: Into<i128>>,
        {
            Some(Value::Integer(array.as_primitive::<T>().value(at).into()))
        }
        match array.data_type() {
            DataType::Boolean => Some(Self::Integer(array.as_boolean().value(at).into())),
            DataType::Int8 => integer::<Int8Type>(array, at),
            DataType::Int16 => integer::<Int16Type>(array, at),
            DataType::Int32 => integer::<Int32Type>(array, at),
            DataType::Int64 => integer::<Int64Type>(array, at),
            DataType::Date32 => integer::<Date32Type>(array, at),
            DataType::Timestamp(..) | DataType::Time32(_) | DataType::Time64(_) => {
                integer::<Int64Type>(&cast(&array.slice(at, 1), &DataType::Int64).ok()?, 0)
            }
            DataType::Decimal128(..) => integer::<Decimal128Type>(array, at),
            DataType::Float32 => Self::float(array.as_primitive::<Float32Type>().value(at).into()),
            DataType::Float64 => Self::float(array.as_primitive::<Float64Type>().value(at)),
            DataType::Utf8 => Some(Self::Bytes(array.as_string::<i32>().value(at).into())),
            DataType::Binary => Some(Self::Bytes(array.as_binary::<i32>().value(at).into())),
            DataType::LargeBinary => Some(Self::Bytes(array.as_binary::<i64>().value(at).into())),
            DataType::FixedSizeBinary(_) => {
                Some(Self::Bytes(array.as_fixed_size_binary().value(at).into()))
            }
            _ => None,
        }
    }

    /// The literal as a value of the column, if the two compare with no rounding.
    pub(super) fn of_literal(literal: &Literal, column: &DataType) -> Option<Self> {
        use DataType as T;
        let exact = |unscaled: i128, scale: i8| {
            let column_scale = match column {
                T::Int8 | T::Int16 | T::Int32 | T::Int64 => 0,
                T::Decimal128(_, scale) => *scale,
                _ => return None,
            };
            let shift = u32::try_from(column_scale.checked_sub(scale)?).ok()?;
            let factor = 10_i128.checked_pow(shift)?;
            unscaled.checked_mul(factor).map(Self::Integer)
        };
        match (literal, column) {
            (&Literal::Byte(value), _) => exact(value.into(), 0),
            (&Literal::Short(value), _) => exact(value.into(), 0),
            (&Literal::Integer(value), T::Float64) => Self::float(value.into()),
            (&Literal::Integer(value), _) => exact(value.into(), 0),
            (&Literal::Long(value), _) => exact(value.into(), 0),
            (
                &Literal::Decimal {
                    unscaled, scale, ..
                },
                _,
            ) => exact(unscaled, scale),
            (&Literal::Boolean(value), T::Boolean) => Some(Self::Integer(value.into())),
            (&Literal::Float(value), T::Float32 | T::Float64) => Self::float(value.into()),
            (&Literal::Double(value), T::Float32 | T::Float64) => Self::float(value),
            (&Literal::Date(days), T::Date32) => Some(Self::Integer(days.into())),
            (&Literal::Timestamp(micros), T::Timestamp(to, Some(_)))
            | (&Literal::TimestampNtz(micros), T::Timestamp(to, None)) => {
                Self::ticks(micros, TimeUnit::Microsecond, *to)
            }
            (&Literal::TimestampIn(from, count), T::Timestamp(to, Some(_)))
            | (&Literal::TimestampNtzIn(from, count), T::Timestamp(to, None))
            | (&Literal::Time(from, count), T::Time32(to) | T::Time64(to)) => {
                Self::ticks(count, from, *to)
            }
            (Literal::Uuid(bytes), T::FixedSizeBinary(16)) => Some(Self::Bytes(bytes.into())),
            (Literal::String(text), T::Utf8) => Some(Self::Bytes(text.clone().into())),
            (Literal::Binary(bytes), T::Binary | T::FixedSizeBinary(_)) => {
                Some(Self::Bytes(bytes.clone()))
            }
            _ => None,
        }
    }

    /// A count of one unit in another, if it is whole there.
    fn ticks(count: i64, from: TimeUnit, to: TimeUnit) -> Option<Self> {
        let nanoseconds = |unit| match unit {
            TimeUnit::Second => 1_000_000_000,
            TimeUnit::Millisecond => 1_000_000,
            TimeUnit::Microsecond => 1_000,
            TimeUnit::Nanosecond => 1,
        };
        let (total, tick) = (i128::from(count) * nanoseconds(from), nanoseconds(to));
        (total % tick == 0).then_some(Self::Integer(total / tick))
    }

    fn float(value: f64) -> Option<Self> {
        (!value.is_nan()).then_some(Self::Float(value))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Zone {
    pub may_have_null: bool,
    pub may_have_value: bool,
    /// NaN is above every other value, but writers leave it out of the bounds.
    pub may_have_nan: bool,
    /// No value is below the first or above the second. They need not occur themselves.
    pub bounds: Option<(Value, Value)>,
    /// As the writer counted them.
    pub nulls: Option<u64>,
}

impl Zone {
    pub const UNKNOWN: Self = Self {
        may_have_null: true,
        may_have_value: true,
        may_have_nan: true,
        bounds: None,
        nulls: None,
    };

    pub const ALL_NULL: Self = Self {
        may_have_null: true,
        may_have_value: false,
        may_have_nan: false,
        bounds: None,
        nulls: None,
    };

    /// Rows that all hold the array's one value.
    pub fn constant(array: &dyn Array) -> Self {
        if array.logical_null_count() > 0 {
            return Self::ALL_NULL;
        }
        let value = Value::of_array(array, 0);
        Self {
            may_have_null: false,
            may_have_value: true,
            may_have_nan: value.is_none(),
            bounds: value.map(|value| (value.clone(), value)),
            nulls: None,
        }
    }

    /// How many of its `rows` are null, if that is known.
    pub fn null_count(&self, rows: u64) -> Option<u64> {
        match (self.may_have_null, self.may_have_value) {
            (false, _) => Some(0),
            (_, false) => Some(rows),
            _ => self.nulls.filter(|&nulls| nulls < rows),
        }
    }
}
