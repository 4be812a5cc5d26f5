//! A primitive column of a file.

use std::fmt;
use std::sync::Arc;

use arrow::array::{ArrayData, ArrayRef, make_array};
use arrow::buffer::Buffer;
use arrow::datatypes::{DataType, IntervalUnit, TimeUnit};
use nativesource::{Result, bail};
use parquet::basic::{self, ConvertedType, LogicalType, Repetition, Type as Physical};
use parquet::schema::types::{Type, TypePtr};

use super::{timestamp, unsupported};
use crate::settings::InferenceSettings;

#[derive(Clone)]
pub(crate) struct Leaf {
    /// Its position among the column chunks of a row group.
    pub index: usize,
    pub physical: Physical,
    pub stored: Stored,
    /// Parquet's UNKNOWN: the writer had only nulls, and so no type.
    pub is_untyped: bool,
    /// Of a fixed-length byte array.
    length: i32,
}

/// What the physical values mean.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stored {
    /// Nothing more than their physical type.
    Plain,
    Signed(u8),
    Unsigned(u8),
    Decimal {
        precision: i32,
        scale: i32,
    },
    Date,
    Timestamp {
        unit: TimeUnit,
        is_instant: bool,
    },
    Text,
    Bson,
    /// An annotation for which the contract has no type.
    Other(String),
}

impl Leaf {
    pub(super) fn new(index: usize, column: &Type) -> Self {
        let length = match column {
            Type::PrimitiveType { type_length, .. } => *type_length,
            Type::GroupType { .. } => 0,
        };
        Self {
            index,
            physical: column.get_physical_type(),
            stored: Stored::of(column),
            is_untyped: column.get_basic_info().logical_type_ref() == Some(&LogicalType::Unknown),
            length,
        }
    }

    /// The type that Spark infers, or `Null` while that is left to other files.
    pub(super) fn data_type(&self, settings: &InferenceSettings) -> DataType {
        match self.stored {
            _ if self.is_untyped => DataType::Null,
            Stored::Plain => match self.physical {
                Physical::INT96 => timestamp(true),
                Physical::BYTE_ARRAY if settings.binary_as_string => DataType::Utf8,
                Physical::FIXED_LEN_BYTE_ARRAY => DataType::Binary,
                _ => self.physical_type(),
            },
            Stored::Signed(8) => DataType::Int8,
            Stored::Signed(16) | Stored::Unsigned(8) => DataType::Int16,
            Stored::Signed(32) | Stored::Unsigned(16) => DataType::Int32,
            Stored::Signed(64) | Stored::Unsigned(32) => DataType::Int64,
            Stored::Unsigned(64) => DataType::Decimal128(20, 0),
            Stored::Decimal {
                precision: precision @ ..=38,
                scale,
            } => DataType::Decimal128(precision as u8, scale as i8),
            Stored::Date => DataType::Date32,
            Stored::Timestamp { unit, is_instant } if unit != TimeUnit::Nanosecond => {
                timestamp(is_instant || settings.local_as_instant)
            }
            Stored::Timestamp { .. } if settings.nanos_as_long => DataType::Int64,
            Stored::Bson => DataType::Binary,
            Stored::Text => DataType::Utf8,
            _ => unsupported(),
        }
    }

    /// Whether a column of that type could have been written as this one.
    pub(super) fn stores(&self, data_type: &DataType) -> bool {
        let own = self.data_type(&InferenceSettings::default());
        match data_type {
            _ if self.is_untyped => true,
            DataType::Interval(IntervalUnit::YearMonth) => own == DataType::Int32,
            DataType::Duration(_) => own == DataType::Int64,
            _ => own == *data_type,
        }
    }

    /// The type of the arrays that hold its values as they are in the file.
    pub fn physical_type(&self) -> DataType {
        match self.physical {
            Physical::BOOLEAN => DataType::Boolean,
            Physical::INT32 => DataType::Int32,
            Physical::INT64 => DataType::Int64,
            Physical::INT96 => DataType::FixedSizeBinary(12),
            Physical::FLOAT => DataType::Float32,
            Physical::DOUBLE => DataType::Float64,
            Physical::BYTE_ARRAY => DataType::Binary,
            Physical::FIXED_LEN_BYTE_ARRAY => DataType::FixedSizeBinary(self.length),
        }
    }

    /// The bytes of each value, if that is a fixed number above zero.
    pub fn width(&self) -> Option<usize> {
        match self.physical_type() {
            DataType::FixedSizeBinary(length) => (length > 0).then_some(length as usize),
            other => other.primitive_width(),
        }
    }

    /// Values of a fixed width in the PLAIN encoding, as an array of the physical type.
    pub fn plain_array(&self, plain: impl Into<Buffer>) -> Result<ArrayRef> {
        let plain: Buffer = plain.into();
        let Some(width) = self.width() else {
            bail!("{self} has no fixed width");
        };
        let data = ArrayData::builder(self.physical_type()).len(plain.len() / width);
        let data = data.add_buffer(plain).align_buffers(true);
        Ok(make_array(data.build()?))
    }

    /// The column without its annotation, so that the `parquet` crate yields the physical type.
    pub fn bare(&self, repetition: Repetition) -> Result<TypePtr> {
        let (physical, length) = match self.physical {
            Physical::INT96 => (Physical::FIXED_LEN_BYTE_ARRAY, 12),
            other => (other, self.length),
        };
        let column = Type::primitive_type_builder("value", physical).with_length(length);
        Ok(Arc::new(column.with_repetition(repetition).build()?))
    }
}

impl fmt::Display for Leaf {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let physical = self.physical;
        match &self.stored {
            Stored::Plain => write!(formatter, "{physical}"),
            Stored::Other(annotation) => write!(formatter, "{physical} ({annotation})"),
            stored => write!(formatter, "{physical} ({stored:?})"),
        }
    }
}

impl Stored {
    pub(super) fn of(column: &Type) -> Self {
        let info = column.get_basic_info();
        let timestamp = |unit, is_instant| Self::Timestamp { unit, is_instant };
        // The crate derives the converted type from the logical one wherever there is one to derive.
        match (info.logical_type_ref(), info.converted_type()) {
            (Some(LogicalType::Timestamp(logical)), _) => {
                let unit = match logical.unit {
                    basic::TimeUnit::MILLIS => TimeUnit::Millisecond,
                    basic::TimeUnit::MICROS => TimeUnit::Microsecond,
                    basic::TimeUnit::NANOS => TimeUnit::Nanosecond,
                };
                timestamp(unit, logical.is_adjusted_to_u_t_c)
            }
            (_, ConvertedType::TIMESTAMP_MILLIS) => timestamp(TimeUnit::Millisecond, true),
            (_, ConvertedType::TIMESTAMP_MICROS) => timestamp(TimeUnit::Microsecond, true),
            (None | Some(LogicalType::Unknown), ConvertedType::NONE) => Self::Plain,
            (_, ConvertedType::BSON) => Self::Bson,
            (_, ConvertedType::UTF8 | ConvertedType::ENUM | ConvertedType::JSON) => Self::Text,
            (_, ConvertedType::DECIMAL) => Self::Decimal {
                precision: column.get_precision(),
                scale: column.get_scale(),
            },
            (_, ConvertedType::DATE) => Self::Date,
            (_, ConvertedType::INT_8) => Self::Signed(8),
            (_, ConvertedType::INT_16) => Self::Signed(16),
            (_, ConvertedType::INT_32) => Self::Signed(32),
            (_, ConvertedType::INT_64) => Self::Signed(64),
            (_, ConvertedType::UINT_8) => Self::Unsigned(8),
            (_, ConvertedType::UINT_16) => Self::Unsigned(16),
            (_, ConvertedType::UINT_32) => Self::Unsigned(32),
            (_, ConvertedType::UINT_64) => Self::Unsigned(64),
            (Some(logical), _) => Self::Other(format!("{logical:?}")),
            (None, converted) => Self::Other(converted.to_string()),
        }
    }
}
