//! Columns that held only nulls when their file was written. Other files may know their types.

use std::collections::HashMap;

use arrow::datatypes::{DataType, Field, FieldRef, Fields};

use super::{any_field, children, with_children, with_type};

pub(in crate::format) fn remains(fields: &Fields) -> bool {
    any_field(fields, &is_untyped)
}

/// An extension type may have nulls for its storage.
fn is_untyped(field: &Field) -> bool {
    field.data_type().is_null() && field.extension_type_name().is_none()
}

/// Takes the missing types from the fields of the same names in another file.
pub(in crate::format) fn fill(fields: &Fields, others: &Fields) -> Fields {
    let others: HashMap<_, _> = others
        .iter()
        .map(|f| (f.name().to_lowercase(), f))
        .collect();
    let filled = |field: &FieldRef| match others.get(&field.name().to_lowercase()) {
        Some(other) if is_untyped(field) => other.as_ref().clone().with_name(field.name()).into(),
        Some(other) => with_children(field, fill(&children(field), &children(other))),
        None => field.clone(),
    };
    fields.iter().map(filled).collect()
}

/// Where no file has a type, Spark sees the integers that writers declare.
pub(in crate::format) fn settle(fields: &Fields) -> Fields {
    let settled = |field: &FieldRef| match is_untyped(field) {
        true => with_type(field, DataType::Int32),
        false => with_children(field, settle(&children(field))),
    };
    fields.iter().map(settled).collect()
}
