//! From an author's Arrow schema to the contract's.

use anyhow::{Context, ensure};
use arrow::datatypes::{DataType, Field, IntervalUnit, Schema};

use super::{
    COLLATION_KEY, DAY_TIME_UNITS, END_FIELD_KEY, START_FIELD_KEY, YEAR_MONTH_UNITS, check_depth,
    check_name, decimal_shape, has_zone, list_element, map_fields, value_type,
};
use crate::Result;
use crate::wire::{self, Kind, data_type as kinds};

/// Its storage is a struct of binaries, which would pass for data of its own.
const VARIANT_EXTENSION: &str = "arrow.parquet.variant";

pub(crate) fn encode_schema(schema: &Schema) -> Result<wire::StructType> {
    let columns = schema.fields().iter().map(|field| encode_column(field));
    Ok(wire::StructType {
        fields: columns.collect::<Result<_>>()?,
    })
}

pub(super) fn encode_column(field: &Field) -> Result<wire::StructField> {
    encode_field(field, 0).with_context(|| format!("column '{}'", field.name().escape_debug()))
}

pub(super) fn encode_field(field: &Field, depth: usize) -> Result<wire::StructField> {
    check_name(field.name())?;
    Ok(wire::StructField {
        name: field.name().clone(),
        data_type: Some(wire::DataType {
            kind: kind_of(field, depth)?,
        }),
        nullable: allows_nulls(field),
    })
}

/// `None` if the contract lacks the type, or any type inside it.
fn kind_of(field: &Field, depth: usize) -> Result<Option<Kind>> {
    use DataType::*;
    check_depth(depth)?;
    if field.extension_type_name() == Some(VARIANT_EXTENSION) {
        return Ok(None);
    }
    Ok(Some(match value_type(field.data_type()) {
        Null => Kind::Null(kinds::Null {}),
        Boolean => Kind::Boolean(kinds::Boolean {}),
        Int8 => Kind::Byte(kinds::Byte {}),
        Int16 | UInt8 => Kind::Short(kinds::Short {}),
        Int32 | UInt16 => Kind::Integer(kinds::Integer {}),
        Int64 | UInt32 => Kind::Long(kinds::Long {}),
        UInt64 => return Ok(decimal((20, 0))),
        Float16 | Float32 => Kind::Float(kinds::Float {}),
        Float64 => Kind::Double(kinds::Double {}),
        Utf8 | LargeUtf8 | Utf8View => {
            let collation = field.metadata().get(COLLATION_KEY);
            Kind::String(kinds::String {
                collation: collation.cloned().unwrap_or_default(),
            })
        }
        Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => Kind::Binary(kinds::Binary {}),
        Date32 | Date64 => Kind::Date(kinds::Date {}),
        Timestamp(_, zone) if has_zone(zone.as_deref()) => Kind::Timestamp(kinds::Timestamp {}),
        Timestamp(..) => Kind::TimestampNtz(kinds::TimestampNtz {}),
        Interval(IntervalUnit::YearMonth) => {
            let (start_field, end_field) = interval_fields(field, YEAR_MONTH_UNITS)?;
            Kind::YearMonthInterval(kinds::YearMonthInterval {
                start_field,
                end_field,
            })
        }
        Duration(_) => {
            let (start_field, end_field) = interval_fields(field, DAY_TIME_UNITS)?;
            Kind::DayTimeInterval(kinds::DayTimeInterval {
                start_field,
                end_field,
            })
        }
        Interval(_) => Kind::CalendarInterval(kinds::CalendarInterval {}),
        Struct(fields) => {
            let fields = fields.iter().map(|child| encode_field(child, depth + 1));
            let fields = fields.collect::<Result<Vec<_>>>()?;
            let mut types = fields.iter().flat_map(|child| &child.data_type);
            if types.any(|data_type| data_type.kind.is_none()) {
                return Ok(None);
            }
            Kind::Struct(wire::StructType { fields })
        }
        Map(entries, _) => {
            let (key, value) = map_fields(entries).context("a map needs a key and a value")?;
            let (key_type, value_type) = (child_type(key, depth)?, child_type(value, depth)?);
            if key_type.is_none() || value_type.is_none() {
                return Ok(None);
            }
            Kind::Map(Box::new(kinds::Map {
                key_type,
                value_type,
                value_contains_null: allows_nulls(value),
            }))
        }
        other => {
            let Some(element) = list_element(other) else {
                return Ok(decimal_shape(other).and_then(decimal));
            };
            let element_type = child_type(element, depth)?;
            if element_type.is_none() {
                return Ok(None);
            }
            Kind::Array(Box::new(kinds::Array {
                element_type,
                contains_null: allows_nulls(element),
            }))
        }
    }))
}

/// Writers mark fields of the null type either way.
pub(super) fn allows_nulls(field: &Field) -> bool {
    field.is_nullable() || value_type(field.data_type()).is_null()
}

fn child_type(child: &Field, depth: usize) -> Result<Option<Box<wire::DataType>>> {
    let kind = kind_of(child, depth + 1)?;
    Ok(kind.map(|kind| Box::new(wire::DataType { kind: Some(kind) })))
}

/// Arrow allows a negative scale, and one beyond the precision. The contract needs more digits for them.
pub(super) fn whole_decimal((precision, scale): (i32, i32)) -> (i32, i32) {
    let whole_digits = (precision - scale).max(0);
    let scale = scale.max(0);
    (whole_digits + scale, scale)
}

fn decimal(shape: (i32, i32)) -> Option<Kind> {
    let (precision, scale) = whole_decimal(shape);
    (1..=38)
        .contains(&precision)
        .then_some(Kind::Decimal(kinds::Decimal { precision, scale }))
}

fn interval_fields(field: &Field, units: &[&str]) -> Result<(i32, i32)> {
    let position = |key: &str, default: usize| match field.metadata().get(key) {
        None => Ok(default),
        Some(name) => units
            .iter()
            .position(|unit| unit.eq_ignore_ascii_case(name))
            .with_context(|| format!("expected {key} among {units:?} but found {name:?}")),
    };
    let start = position(START_FIELD_KEY, 0)?;
    let end = position(END_FIELD_KEY, units.len() - 1)?;
    ensure!(
        start <= end,
        "an interval cannot go from {} to {}",
        units[start],
        units[end]
    );
    Ok((start as i32, end as i32))
}
