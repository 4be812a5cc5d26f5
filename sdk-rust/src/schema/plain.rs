//! Reducing a field to what its values are, whatever their encoding.

use anyhow::{Context, ensure};
use arrow::datatypes::{DataType, Field, Fields, Metadata, TimeUnit};

use super::decode::decode_field;
use super::encode::{allows_nulls, encode_field, whole_decimal};
use super::{
    COLLATION_KEY, END_FIELD_KEY, START_FIELD_KEY, check_depth, check_name, decimal_shape,
    has_zone, list_element, map_fields, map_of, value_type,
};
use crate::Result;

const EXTENSION_NAME_KEY: &str = "ARROW:extension:name";
const EXTENSION_METADATA_KEY: &str = "ARROW:extension:metadata";

/// `None` if no host takes the column's type, or any type inside it.
pub(super) fn plain_column(column: &Field) -> Result<Option<Field>> {
    plain(column, 0).with_context(|| format!("column '{}'", column.name().escape_debug()))
}

fn plain(field: &Field, depth: usize) -> Result<Option<Field>> {
    check_name(field.name())?;
    check_depth(depth)?;
    let mut metadata = field.metadata().clone();
    for key in [COLLATION_KEY, START_FIELD_KEY, END_FIELD_KEY] {
        metadata.remove(key);
    }
    metadata.extend(extension_keys(field));
    let values = value_type(field.data_type());
    if let DataType::FixedSizeBinary(size) | DataType::FixedSizeList(_, size) = values {
        ensure!(*size >= 0, "a type cannot have the size {size}");
    }
    let data_type = if values.is_nested() {
        nested_type(values, depth + 1)?
    } else {
        // The basic form has the one spelling of a collation and of an interval's fields.
        let basic = decode_field(&encode_field(field, depth)?).ok();
        metadata.extend(basic.iter().flat_map(|basic| basic.metadata().clone()));
        kept_type(values).or(basic.map(|basic| basic.data_type().clone()))
    };
    Ok(data_type.map(|data_type| {
        Field::new(field.name(), data_type, allows_nulls(field)).with_metadata(metadata)
    }))
}

fn nested_type(data_type: &DataType, depth: usize) -> Result<Option<DataType>> {
    Ok(match data_type {
        DataType::Struct(fields) => {
            let fields = fields.iter().map(|field| plain(field, depth));
            fields
                .collect::<Result<Option<Fields>>>()?
                .map(DataType::Struct)
        }
        DataType::Map(entries, _) => {
            let (key, value) = map_fields(entries).context("a map needs a key and a value")?;
            let pair = unnamed(key, "key", depth)?.zip(unnamed(value, "value", depth)?);
            pair.map(|(key, value)| map_of(key.with_nullable(false), value))
        }
        DataType::FixedSizeList(element, size) => {
            unnamed(element, "item", depth)?.map(|item| DataType::FixedSizeList(item.into(), *size))
        }
        other => match list_element(other) {
            Some(element) => {
                unnamed(element, "item", depth)?.map(|item| DataType::List(item.into()))
            }
            None => None,
        },
    })
}

/// An element, a key or a value. To a host it is only a type, with no name or metadata of its own.
fn unnamed(field: &Field, name: &str, depth: usize) -> Result<Option<Field>> {
    let mut metadata = extension_keys(field);
    for key in [COLLATION_KEY, START_FIELD_KEY, END_FIELD_KEY] {
        metadata.extend(field.metadata().get(key).map(|value| (key, value)));
    }
    plain(
        &field.clone().with_name(name).with_metadata(metadata),
        depth,
    )
}

/// Both keys or neither, so that an extension type has one spelling.
fn extension_keys(field: &Field) -> Metadata {
    let parameters = field.extension_type_metadata().unwrap_or_default();
    match field.extension_type_name() {
        Some(name) => [
            (EXTENSION_NAME_KEY, name),
            (EXTENSION_METADATA_KEY, parameters),
        ]
        .into(),
        None => Metadata::default(),
    }
}

/// The types without children that say more than their basic forms.
fn kept_type(data_type: &DataType) -> Option<DataType> {
    use DataType::*;
    use TimeUnit::*;
    match data_type {
        Timestamp(unit, zone) if !has_zone(zone.as_deref()) => Some(Timestamp(*unit, None)),
        Timestamp(..)
        | Duration(_)
        | Time32(Second | Millisecond)
        | Time64(Microsecond | Nanosecond)
        | Float16
        | FixedSizeBinary(_) => Some(data_type.clone()),
        _ => match whole_decimal(decimal_shape(data_type)?) {
            (precision @ 39..=76, scale) => Some(Decimal256(precision as u8, scale as i8)),
            _ => None,
        },
    }
}
