//! Matching the columns of a scan with those of each file.

use std::collections::HashMap;

use nativesource::arrow::datatypes::Schema;
use nativesource::schema::{check_field, declared_field, plain_field};
use nativesource::{Context, Result, ScanRequest};

/// The position in the file of each `wanted` column of the scan.
///
/// Columns match by name. Those that share a name match in their order.
pub fn locate(scan: &ScanRequest, wanted: &[usize], file: &Schema) -> Result<Vec<usize>> {
    let mut found = vec![None; scan.table_schema.fields().len()];
    let mut in_file = by_name(file);
    for (name, in_table) in by_name(&scan.table_schema) {
        let mut positions = in_file.remove(name).unwrap_or_default();
        if positions.len() > in_table.len() {
            // The host has left out the namesakes whose types it lacks.
            positions.sort_by_cached_key(|&at| {
                let column = file.field(at);
                (
                    plain_field(column).is_none(),
                    declared_field(column).is_none(),
                )
            });
            positions.truncate(in_table.len());
            positions.sort_unstable();
        }
        for (index, position) in in_table.into_iter().zip(positions) {
            found[index] = Some(position);
        }
    }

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

/// The positions of the columns that have each name.
pub fn by_name(schema: &Schema) -> HashMap<&str, Vec<usize>> {
    let mut positions: HashMap<_, Vec<_>> = HashMap::new();
    for (at, column) in schema.fields().iter().enumerate() {
        positions
            .entry(column.name().as_str())
            .or_default()
            .push(at);
    }
    positions
}
