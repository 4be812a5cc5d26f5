//! The fields of structs, by their paths.

use arrow::datatypes::{DataType, Fields};

/// Those of all columns and fields of structs that hold one value in each row.
pub(crate) fn comparable_paths(fields: &Fields) -> Vec<Vec<String>> {
    let mut paths = Vec::new();
    for field in fields {
        let tails = match field.data_type() {
            DataType::Struct(children) => comparable_paths(children),
            other if other.is_nested() => continue,
            _ => vec![Vec::new()],
        };
        paths.extend(
            tails
                .into_iter()
                .map(|tail| [vec![field.name().clone()], tail].concat()),
        );
    }
    paths
}
