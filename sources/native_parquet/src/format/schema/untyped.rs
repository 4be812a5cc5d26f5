//! Columns that held only nulls when their file was written. Other files may know their types.

use std::collections::HashMap;

use arrow::datatypes::{DataType, FieldRef, Fields};

use super::{children, with_children, with_type};

pub(in crate::format) fn remains(fields: &Fields) -> bool {
    fields
        .iter()
        .any(|field| field.data_type().is_null() || remains(&children(field)))
}

/// Takes the missing types from the fields of the same names in another file.
pub(in crate::format) fn fill(fields: &Fields, others: &Fields) -> Fields {
    let others: HashMap<_, _> = others
        .iter()
        .map(|f| (f.name().to_lowercase(), f))
        .collect();
    let filled = |field: &FieldRef| match others.get(&field.name().to_lowercase()) {
        Some(other) if field.data_type().is_null() => with_type(field, other.data_type().clone()),
        Some(other) => with_children(field, fill(&children(field), &children(other))),
        None => field.clone(),
    };
    fields.iter().map(filled).collect()
}

/// Where no file has a type, Spark sees the integers that writers declare.
pub(in crate::format) fn settle(fields: &Fields) -> Fields {
    let settled = |field: &FieldRef| match field.data_type() {
        DataType::Null => with_type(field, DataType::Int32),
        _ => with_children(field, settle(&children(field))),
    };
    fields.iter().map(settled).collect()
}
