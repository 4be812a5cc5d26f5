//! Columns that hold only nulls in some files, as pyarrow and pandas write them.

use std::sync::Arc;

use arrow::array::{ArrayRef, ListArray, NullArray, StringArray, StructArray};
use arrow::buffer::OffsetBuffer;
use arrow::datatypes::{DataType, Field};

use crate::files::Folder;
use crate::scan::query;

/// One value: alone, in a list and in a struct.
fn columns(value: ArrayRef) -> Vec<(&'static str, ArrayRef)> {
    let field = Arc::new(Field::new("x", value.data_type().clone(), true));
    let list = ListArray::new(
        field.clone(),
        OffsetBuffer::from_lengths([1]),
        value.clone(),
        None,
    );
    let record = StructArray::from(vec![(field, value.clone())]);
    vec![("v", value), ("l", Arc::new(list)), ("s", Arc::new(record))]
}

#[test]
fn they_take_the_type_of_other_files_in_either_order() {
    for (untyped, typed) in [("a", "b"), ("b", "a")] {
        let folder = Folder::new();
        let alone = folder.write(untyped, columns(Arc::new(NullArray::new(1))));
        folder.write(typed, columns(Arc::new(StringArray::from(vec!["t"]))));
        let mut rows = query(&folder).rows();
        rows.sort();
        assert_eq!(rows, ["null|[null]|{x: null}", "t|[t]|{x: t}"]);
        assert_eq!(
            query(alone).schema().unwrap().field(0).data_type(),
            &DataType::Int32
        );
    }
}
