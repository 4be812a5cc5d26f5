//! Finding nulls in fields that do not allow them, without reading any value.

use arrow::array::{Array, ArrayRef, AsArray, downcast_run_array};
use arrow::buffer::NullBuffer;
use arrow::datatypes::{DataType, Field};

/// Whether the array has a null that its field forbids, in a row where its struct is not null.
pub(super) fn breaks_nullability(
    array: &dyn Array,
    field: &Field,
    parent: Option<&NullBuffer>,
) -> bool {
    if field.is_nullable() || array.logical_null_count() == 0 {
        return false;
    }
    let hidden = parent.zip(array.logical_nulls());
    !hidden.is_some_and(|(parent, nulls)| parent.contains(&nulls))
}

/// False proves that every level is sound. True may come from values that no row refers to.
pub(super) fn may_break_nullability(
    array: &dyn Array,
    field: &Field,
    parent: Option<&NullBuffer>,
) -> bool {
    breaks_nullability(array, field, parent) || may_break_inside(array, field.data_type(), parent)
}

fn may_break_inside(array: &dyn Array, declared: &DataType, parent: Option<&NullBuffer>) -> bool {
    if !declared.is_nested() || array.data_type().is_null() {
        return false;
    }
    if let Some(values) = encoded_values(array) {
        return may_break_inside(values, declared, None);
    }
    match declared {
        DataType::Struct(fields) => {
            let nulls = NullBuffer::union(parent, array.nulls());
            let mut children = array.as_struct().columns().iter().zip(fields);
            children.any(|(child, field)| may_break_nullability(child, field, nulls.as_ref()))
        }
        DataType::Map(entries, _) => may_break_nullability(array.as_map().entries(), entries, None),
        DataType::List(element) | DataType::FixedSizeList(element, _) => {
            list_values(array).is_some_and(|values| may_break_nullability(values, element, None))
        }
        _ => false,
    }
}

/// The values of a dictionary or of runs.
fn encoded_values(array: &dyn Array) -> Option<&ArrayRef> {
    downcast_run_array!(
        array => Some(array.values()),
        _ => Some(array.as_any_dictionary_opt()?.values())
    )
}

fn list_values(array: &dyn Array) -> Option<&ArrayRef> {
    Some(match array.data_type() {
        DataType::List(_) => array.as_list::<i32>().values(),
        DataType::LargeList(_) => array.as_list::<i64>().values(),
        DataType::ListView(_) => array.as_list_view::<i32>().values(),
        DataType::LargeListView(_) => array.as_list_view::<i64>().values(),
        _ => array.as_fixed_size_list_opt()?.values(),
    })
}
