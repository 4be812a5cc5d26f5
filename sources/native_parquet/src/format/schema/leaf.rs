//! A primitive column of a file.

use std::fmt;

use arrow::array::{ArrayData, ArrayRef, make_array};
use arrow::buffer::Buffer;
use arrow::datatypes::{DataType, Field, IntervalUnit, TimeUnit};
use nativesource::{Result, bail};
use parquet::basic::{
    self, ConvertedType, EdgeInterpolationAlgorithm, LogicalType, Type as Physical,
};
use parquet::file::metadata::ParquetMetaData;
use parquet::schema::types::Type;

use super::{extension, timestamp, unsupported};
use crate::settings::InferenceSettings;

/// Marks the field of a time that Parquet says is in UTC, as it does in the `parquet` crate.
pub(crate) const ADJUSTED_TO_UTC_KEY: &str = "adjusted_to_utc";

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
    annotation: Option<LogicalType>,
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
    Time {
        unit: TimeUnit,
        is_in_utc: bool,
    },
    /// Parquet has no such annotation, but a schema in the footer says so.
    Duration(TimeUnit),
    Text,
    Bson,
    Uuid,
    Float16,
    /// A geometry or a geography.
    Wkb,
    /// An annotation that is newer than this reader.
    Unknown,
    /// An annotation for which the contract has no type.
    Other(String),
}

impl Leaf {
    pub(super) fn new(index: usize, column: &Type, file: &ParquetMetaData) -> Self {
        let length = match column {
            Type::PrimitiveType { type_length, .. } => *type_length,
            Type::GroupType { .. } => 0,
        };
        let info = column.get_basic_info();
        let stored = Stored::of(column);
        let mut annotation = match info.converted_type() {
            ConvertedType::JSON => Some(LogicalType::Json),
            _ if stored == Stored::Unknown => None,
            _ => info.logical_type_ref().cloned(),
        };
        if let Some(annotation) = &mut annotation {
            extension::inline_crs(annotation, file);
        }
        Self {
            index,
            physical: column.get_physical_type(),
            stored,
            is_untyped: annotation == Some(LogicalType::Unknown),
            length,
            annotation,
        }
    }

    /// The column with its extension type, if it has one that the host is to see.
    pub(super) fn field(&self, name: &str, settings: &InferenceSettings) -> Field {
        let mut field = Field::new(name, self.data_type(settings), true);
        match (&self.stored, &self.annotation) {
            _ if !settings.arrow_types => field,
            (Stored::Text, _) if settings.in_spark => field,
            (Stored::Time { is_in_utc, .. }, _) if *is_in_utc => {
                field.metadata_mut().insert(ADJUSTED_TO_UTC_KEY, "");
                field
            }
            (_, Some(annotation)) => extension::annotated(field, annotation),
            (_, None) => field,
        }
    }

    /// The type that Spark infers, or else Arrow's. It is `Null` while that is left to other files.
    fn data_type(&self, settings: &InferenceSettings) -> DataType {
        match self.stored {
            _ if self.is_untyped => DataType::Null,
            Stored::Unknown if !settings.arrow_types => unsupported(),
            Stored::Plain | Stored::Unknown => match self.physical {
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
            _ if !settings.arrow_types => unsupported(),
            Stored::Decimal {
                precision: precision @ ..=76,
                scale,
            } => DataType::Decimal256(precision as u8, scale as i8),
            Stored::Timestamp { unit, is_instant } => {
                let is_instant = is_instant || settings.local_as_instant;
                DataType::Timestamp(unit, is_instant.then(|| "UTC".into()))
            }
            Stored::Time { unit, .. } => time(unit),
            Stored::Duration(unit) => DataType::Duration(unit),
            Stored::Uuid => self.physical_type(),
            Stored::Float16 => DataType::Float16,
            Stored::Wkb => DataType::Binary,
            _ => unsupported(),
        }
    }

    /// Whether Spark could have written a column of that type as this one.
    pub(super) fn stores(&self, data_type: &DataType) -> bool {
        let own = self.data_type(&InferenceSettings::with_every_type());
        match data_type {
            _ if self.is_untyped => true,
            DataType::Interval(IntervalUnit::YearMonth) => own == DataType::Int32,
            DataType::Duration(_) => own == DataType::Int64 || own == *data_type,
            _ => own == *data_type,
        }
    }

    /// Whether the field of a footer's schema still describes this column. If so, and it is a
    /// duration, the column takes its unit.
    pub(super) fn adopt(&mut self, recorded: &Field) -> bool {
        use {DataType as T, TimeUnit as U};
        let own = self.field("", &InferenceSettings::with_every_type());
        if extension::conflict(&own, recorded) {
            return false;
        }
        // Parquet has no seconds.
        let is_stored_in = |recorded, unit| unit == U::max(recorded, U::Millisecond);
        match (own.data_type(), recorded.data_type(), &self.stored) {
            (T::Int64 | T::Duration(_), &T::Duration(unit), _)
                if self.physical == Physical::INT64 =>
            {
                self.stored = Stored::Duration(unit);
                true
            }
            (_, T::Timestamp(recorded, zone), &Stored::Timestamp { unit, is_instant }) => {
                is_stored_in(*recorded, unit) && zone.is_some() == is_instant
            }
            (_, T::Time32(recorded), &Stored::Time { unit, .. }) => is_stored_in(*recorded, unit),
            (_, T::FixedSizeBinary(_), Stored::Plain) => {
                *recorded.data_type() == self.physical_type()
            }
            (T::Int32, T::Interval(IntervalUnit::YearMonth), _) => self.physical == Physical::INT32,
            (own, recorded, _) => own == recorded,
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
}

pub(super) fn time(unit: TimeUnit) -> DataType {
    match unit {
        TimeUnit::Second | TimeUnit::Millisecond => DataType::Time32(unit),
        TimeUnit::Microsecond | TimeUnit::Nanosecond => DataType::Time64(unit),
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
        let time = |unit, is_in_utc| Self::Time { unit, is_in_utc };
        let unit = |unit: &basic::TimeUnit| match unit {
            basic::TimeUnit::MILLIS => TimeUnit::Millisecond,
            basic::TimeUnit::MICROS => TimeUnit::Microsecond,
            basic::TimeUnit::NANOS => TimeUnit::Nanosecond,
        };
        // The crate derives the converted type from the logical one wherever there is one to derive.
        match (info.logical_type_ref(), info.converted_type()) {
            (Some(LogicalType::Timestamp(logical)), _) => {
                timestamp(unit(&logical.unit), logical.is_adjusted_to_u_t_c)
            }
            (Some(LogicalType::Time(logical)), _) => {
                time(unit(&logical.unit), logical.is_adjusted_to_u_t_c)
            }
            (_, ConvertedType::TIME_MILLIS) => time(TimeUnit::Millisecond, true),
            (_, ConvertedType::TIME_MICROS) => time(TimeUnit::Microsecond, true),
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
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (Some(LogicalType::Float16), _) => Self::Float16,
            (Some(LogicalType::Geometry(_)), _) => Self::Wkb,
            (Some(LogicalType::Geography(geography)), _) => match geography.algorithm {
                Some(EdgeInterpolationAlgorithm::_Unknown(_)) => Self::Unknown,
                _ => Self::Wkb,
            },
            (Some(_), ConvertedType::NONE) => Self::Unknown,
            (_, converted) => Self::Other(converted.to_string()),
        }
    }
}
