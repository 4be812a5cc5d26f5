//! Reading some fields of a struct.

use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryArray, StructArray};
use arrow::datatypes::{DataType, Field};
use nativesource::predicate::Comparison::*;
use nativesource::predicate::Literal;

use crate::files::{Folder, longs};
use crate::scan::{compare, query};

#[test]
fn only_selected_and_tested_fields_are_decoded() {
    let folder = Folder::new();
    let not_text: ArrayRef = Arc::new(BinaryArray::from_vec(vec![b"\xff"; 3]));
    let parts = vec![("a", longs(0..3)), ("b", longs(10..13)), ("text", not_text)];
    let path = folder.write(
        "f",
        vec![("s", Arc::new(StructArray::try_from(parts).unwrap()))],
    );
    let only = |names: &[&str]| {
        let of = |name| {
            if name == "text" {
                DataType::Utf8
            } else {
                DataType::Int64
            }
        };
        let fields = Vec::from_iter(names.iter().map(|&name| Field::new(name, of(name), true)));
        vec![Field::new_struct("s", fields, true)]
    };
    let all = query(path).fields(only(&["a", "b", "text"]));
    all.fails_with("not UTF-8");
    let filtered = all.filter(compare("s.a", Greater, Literal::Long(0)));
    assert_eq!(
        filtered.clone().prune(only(&["b"])).rows(),
        ["{b: 11}", "{b: 12}"]
    );
    assert_eq!(filtered.clone().prune(only(&[])).batch().num_rows(), 2);
    assert_eq!(filtered.select(&[]).batch().num_rows(), 2);
}
