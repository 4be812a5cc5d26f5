//! The schema of the extension for Arrow's types, which has the formats of the C data interface.

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use arrow::datatypes::{DataType, Field, Fields, Schema, SchemaRef};
use arrow::ffi::FFI_ArrowSchema;

use super::plain::plain_column;
use crate::{Result, wire};

pub(crate) fn encode_arrow_schema(schema: &Schema) -> Result<wire::ArrowSchema> {
    let columns = schema.fields().iter().map(|column| {
        Ok(match plain_column(column)? {
            Some(plain) => encode(&FFI_ArrowSchema::try_from(&plain)?)?,
            None => wire::ArrowField {
                name: column.name().clone(),
                nullable: column.is_nullable(),
                ..Default::default()
            },
        })
    });
    Ok(wire::ArrowSchema {
        fields: columns.collect::<Result<_>>()?,
    })
}

fn encode(field: &FFI_ArrowSchema) -> Result<wire::ArrowField> {
    Ok(wire::ArrowField {
        name: field.name().unwrap_or_default().to_owned(),
        format: field.format().to_owned(),
        nullable: field.nullable(),
        metadata: field.metadata()?.into_iter().collect(),
        children: field.children().map(encode).collect::<Result<_>>()?,
    })
}

pub(crate) fn decode_arrow_schema(schema: &wire::ArrowSchema) -> Result<SchemaRef> {
    let columns = schema.fields.iter().map(|column| {
        let name = column.name.escape_debug();
        plain_column(&decode(column).with_context(|| format!("column '{name}'"))?)?
            .with_context(|| format!("column '{name}': its type is unsupported"))
    });
    Ok(Arc::new(Schema::new(columns.collect::<Result<Fields>>()?)))
}

/// Arrow's parser gets only the formats without children, since it panics when a child is missing.
fn decode(field: &wire::ArrowField) -> Result<Field> {
    let format = field.format.as_str();
    ensure!(!format.is_empty(), "its type is unsupported");
    let children = field.children.iter().map(decode);
    let children = children.collect::<Result<Fields>>()?;
    let list_size = format.strip_prefix("+w:").map(str::parse);
    let data_type = match (format, &children[..], list_size) {
        ("+s", ..) => DataType::Struct(children.clone()),
        ("+l", [element], _) => DataType::List(element.clone()),
        ("+m", [entries], _) => DataType::Map(entries.clone(), false),
        (_, [element], Some(Ok(size))) => DataType::FixedSizeList(element.clone(), size),
        (_, [], _) if !format.starts_with('+') => {
            DataType::try_from(&FFI_ArrowSchema::try_new(format, Vec::new(), None)?)?
        }
        _ => bail!(
            "there is no type of format {format:?} with {} children",
            children.len()
        ),
    };
    Ok(Field::new(&field.name, data_type, field.nullable).with_metadata(field.metadata.clone()))
}
