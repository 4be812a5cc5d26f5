//! Matching the columns of a scan with those of each file.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use nativesource::arrow::datatypes::{DataType, FieldRef, Fields, Schema, SchemaRef};
use nativesource::schema::{check_field, declared_field};
use nativesource::{Context, Result, ScanRequest};

/// The position in the file of each `wanted` column of the scan.
///
/// Columns match by name. Those that share a name match in their order.
pub fn locate(scan: &ScanRequest, wanted: &[usize], file: &Schema) -> Result<Vec<usize>> {
    // The host leaves unsupported columns out of its schema, so they come last among their namesakes.
    let mut positions: Vec<_> = (0..file.fields().len()).collect();
    positions.sort_by_cached_key(|&position| declared_field(file.field(position)).is_none());
    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    for position in positions.into_iter().rev() {
        by_name
            .entry(file.field(position).name())
            .or_default()
            .push(position);
    }
    let table = scan.table_schema.fields().iter();
    let found: Vec<_> = table
        .map(|column| by_name.get_mut(column.name())?.pop())
        .collect();

    let wanted = wanted
        .iter()
        .map(|&at| (scan.projection[at], scan.schema.field(at)));
    wanted
        .map(|(index, column)| {
            let position =
                found[index].with_context(|| format!("it has no column '{}'", column.name()))?;
            check_field(file.field(position), column)?;
            Ok(position)
        })
        .collect()
}

/// The columns of the first file, then those that only others have. No file can promise that the
/// others have no nulls, so they are allowed at every level.
pub fn unite(first: &Schema, others: impl Iterator<Item = SchemaRef>) -> Fields {
    let mut columns = first.fields().to_vec();
    let mut names: HashSet<_> = columns.iter().map(|column| column.name().clone()).collect();
    for other in others.filter(|other| other.fields() != first.fields()) {
        let new = other
            .fields()
            .iter()
            .filter(|column| names.insert(column.name().clone()));
        columns.extend(new.cloned());
    }
    let nullable = |column: FieldRef| match declared_field(&column) {
        Some(declared) => nullable_field(&Arc::new(declared)),
        None => column,
    };
    columns.into_iter().map(nullable).collect()
}

/// Takes a declared field, which has only these three kinds of nesting.
fn nullable_field(field: &FieldRef) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(nullable_field).collect()),
        DataType::List(element) => DataType::List(nullable_field(element)),
        // The SDK ignores the nullability of a map's entries and keys.
        DataType::Map(entries, sorted) => DataType::Map(nullable_field(entries), *sorted),
        scalar => scalar.clone(),
    };
    Arc::new(
        field
            .as_ref()
            .clone()
            .with_data_type(data_type)
            .with_nullable(true),
    )
}
