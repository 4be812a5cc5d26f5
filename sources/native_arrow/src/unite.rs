//! The columns of a table of several files.

use std::collections::HashMap;
use std::sync::Arc;

use nativesource::arrow::datatypes::{DataType, Field, FieldRef, Fields, Schema, SchemaRef};
use nativesource::schema::plain_field;

const EXTENSION_KEYS: [&str; 2] = ["ARROW:extension:name", "ARROW:extension:metadata"];

/// The columns of the first file, then those that only others have, as `as_asked` says that the host
/// will ask for them. No file can promise that the others have no nulls, so they are allowed at every level.
pub fn unite(
    first: &Schema,
    others: impl Iterator<Item = SchemaRef>,
    as_asked: fn(&Field) -> Option<Field>,
) -> Fields {
    let asked = |column: &FieldRef| as_asked(column).unwrap_or_else(|| Field::clone(column));
    let mut columns = Vec::from_iter(first.fields().iter().map(asked));
    // Namesakes have no one position, and keep the types of the first file.
    let mut positions = HashMap::new();
    for (at, column) in columns.iter().enumerate() {
        let position = positions.entry(column.name().clone());
        position.and_modify(|it| *it = None).or_insert(Some(at));
    }
    for other in others.filter(|other| other.fields() != first.fields()) {
        for column in other.fields().iter().map(asked) {
            match positions.get(column.name()) {
                Some(&Some(at)) => columns[at] = widen(&columns[at], &column),
                Some(None) => {}
                None => {
                    positions.insert(column.name().clone(), Some(columns.len()));
                    columns.push(column);
                }
            }
        }
    }
    let nullable = |column| at_every_level(column, &|field| field.with_nullable(true));
    columns.iter().map(nullable).collect()
}

/// A column without what files of one table may differ in: encodings, nullability, and other metadata
/// than that of an extension type.
pub fn essence(column: &Field) -> Option<Field> {
    let strip = |mut field: Field| {
        (field.metadata_mut()).retain(|key, _| EXTENSION_KEYS.contains(&&**key));
        field.with_nullable(true)
    };
    Some(at_every_level(&plain_field(column)?, &strip))
}

/// Gives two fields with the same basic form a type for both. Any other stays `known`, and the scan
/// says if a file does not fit that.
fn widen(known: &Field, other: &Field) -> Field {
    use DataType::*;
    let child = |known: &FieldRef, other: &FieldRef| Arc::new(widen(known, other));
    let data_type = match (known.data_type(), other.data_type()) {
        (_, Null) => return known.clone(),
        (Timestamp(unit, zone), Timestamp(other_unit, other_zone)) => {
            let is_other_zone = other_zone.is_some() && other_zone != zone;
            let zone = zone
                .clone()
                .map(|zone| if is_other_zone { "UTC".into() } else { zone });
            Timestamp(*unit.max(other_unit), zone)
        }
        (Duration(unit), Duration(other_unit)) => Duration(*unit.max(other_unit)),
        (Time32(unit) | Time64(unit), finer @ (Time32(other_unit) | Time64(other_unit)))
            if other_unit > unit =>
        {
            finer.clone()
        }
        (Float16, Float32) => Float32,
        (fixed @ FixedSizeBinary(_), other @ (FixedSizeBinary(_) | Binary)) if fixed != other => {
            Binary
        }
        (FixedSizeList(known, size), FixedSizeList(other, other_size)) if size == other_size => {
            FixedSizeList(child(known, other), *size)
        }
        (List(known) | FixedSizeList(known, _), List(other) | FixedSizeList(other, _)) => {
            List(child(known, other))
        }
        (Map(known, sorted), Map(other, _)) => Map(child(known, other), *sorted),
        (Struct(known), Struct(other)) if known.len() == other.len() => Struct(
            known
                .iter()
                .zip(other)
                .map(|(known, other)| child(known, other))
                .collect(),
        ),
        (known, _) => known.clone(),
    };
    let mut field = known.clone().with_data_type(data_type);
    // One file's extension, such as its system of coordinates, says nothing of another's values.
    if (EXTENSION_KEYS.iter()).any(|key| known.metadata().get(key) != other.metadata().get(key)) {
        for key in EXTENSION_KEYS {
            field.metadata_mut().remove(key);
        }
    }
    field
}

/// The SDK ignores what this does to the nullability of a map's entries and keys.
fn at_every_level(field: &Field, change: &impl Fn(Field) -> Field) -> Field {
    use DataType::*;
    let child = |field: &FieldRef| Arc::new(at_every_level(field, change));
    let data_type = match field.data_type() {
        Struct(fields) => Struct(fields.iter().map(child).collect()),
        List(element) => List(child(element)),
        FixedSizeList(element, size) => FixedSizeList(child(element), *size),
        Map(entries, sorted) => Map(child(entries), *sorted),
        other => other.clone(),
    };
    change(field.clone().with_data_type(data_type))
}
