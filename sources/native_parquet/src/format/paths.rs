//! The fields of structs, by their paths.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, StructArray};
use arrow::datatypes::{DataType, Field, Fields, Schema};
use nativesource::Result;
use nativesource::predicate::{Comparison, Expression};

use super::can_evaluate;
use super::schema::any_field;
use crate::pruning::{Value, locate};
use crate::settings::ReadSettings;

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

/// Whether leaving out fields of their structs changes nothing else. A variant is read whole, and
/// Spark's legacy setting would make a struct's nulls depend on which fields are read.
pub(crate) fn can_prune(fields: &Fields, settings: &ReadSettings) -> bool {
    let is_whole = |field: &Field| {
        field.extension_type_name().is_some() && matches!(field.data_type(), DataType::Struct(_))
    };
    !settings.null_pruned_structs && !any_field(fields, &is_whole)
}

/// The `selected` fields of a table, and after them in each struct those that the paths need too.
pub(super) fn widen(
    selected: &Fields,
    table: &Fields,
    paths: &[&[String]],
    settings: &ReadSettings,
) -> Fields {
    let mut tails = BTreeMap::<_, Vec<_>>::new();
    for (name, tail) in paths.iter().filter_map(|path| path.split_first()) {
        tails.entry(name).or_default().push(tail);
    }
    let mut fields = selected.to_vec();
    for (name, tails) in tails {
        let Some((_, whole)) = table.find(name) else {
            continue;
        };
        let widened = |field: &Field, own: &Fields, all: &Fields| {
            let children = widen(own, all, &tails, settings);
            Arc::new(field.clone().with_data_type(DataType::Struct(children)))
        };
        match (selected.find(name), whole.data_type()) {
            (Some((at, field)), DataType::Struct(all)) => {
                if let DataType::Struct(own) = field.data_type() {
                    fields[at] = widened(field, own, all);
                }
            }
            (Some(_), _) => {}
            (None, DataType::Struct(all))
                if tails.iter().all(|tail| !tail.is_empty())
                    && can_prune(&[whole.clone()].into(), settings) =>
            {
                fields.push(widened(whole, &Fields::empty(), all));
            }
            (None, _) => fields.push(whole.clone()),
        }
    }
    fields.into()
}

/// Drops what [`widen`] has added to a column of this type.
pub(super) fn narrow(array: ArrayRef, selected: &DataType) -> Result<ArrayRef> {
    match (array.as_struct_opt(), selected) {
        (Some(wide), DataType::Struct(fields)) if wide.data_type() != selected => {
            let columns = wide.columns().iter().zip(fields);
            let columns = columns.map(|(column, field)| narrow(column.clone(), field.data_type()));
            let (columns, nulls) = (columns.collect::<Result<_>>()?, wide.nulls().cloned());
            Ok(Arc::new(StructArray::try_new_with_length(
                fields.clone(),
                columns,
                nulls,
                wide.len(),
            )?))
        }
        _ => Ok(array),
    }
}

/// Whether the path leads to a column whose values have bounds.
pub(crate) fn is_ordered(path: &[String], schema: &Schema) -> bool {
    let itself = || Box::new(Expression::Column(path.to_vec()));
    let comparison = Expression::Compare(Comparison::Less, itself(), itself());
    locate(schema.fields(), path).is_some_and(|(_, data_type)| Value::has_type(data_type))
        && can_evaluate(&comparison, schema)
}
