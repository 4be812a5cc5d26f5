//! Leaving out rows that cannot be among the first of an order.

use std::sync::Arc;

use arrow::array::Float64Array;
use nativesource::SortKey;
use nativesource::predicate::Comparison::*;
use nativesource::predicate::Literal;

use crate::file_format::{ids, numbers};
use crate::files::Folder;
use crate::scan::{compare, path, query};

fn key(column: &str, descending: bool, nulls_first: bool) -> SortKey {
    let column = path(column);
    SortKey {
        column,
        descending,
        nulls_first,
    }
}

#[test]
fn the_latest_rows_take_one_page_of_one_partition() {
    let folder = Folder::new();
    let scan = query(numbers(&folder, "f")).first(3, &[key("id", true, false)]);
    assert!(scan.is_accepted());
    let partitions = scan
        .clone()
        .option("partitionBytes", "1")
        .partitions()
        .unwrap();
    assert_eq!(
        Vec::from_iter(partitions.into_iter().map(ids)),
        [[9997, 9998, 9999]]
    );
    assert_eq!(
        ["row_groups_read", "pages_skipped"].map(|name| scan.metric(name)),
        [1, 9]
    );
    assert!(!scan.option("ignoreCorruptFiles", "true").is_accepted());
}

#[test]
fn under_a_filter_the_best_row_group_spares_the_others() {
    let folder = Folder::new();
    let scan = query(numbers(&folder, "f")).first(2, &[key("id", true, false)]);
    let scan = scan.filter(compare("digit", Equal, Literal::Long(3)));
    assert_eq!(ids(vec![scan.batch()]), [9983, 9993]);
    assert_eq!(
        ["row_groups_read", "row_groups_skipped"].map(|name| scan.metric(name)),
        [1, 9]
    );
}

#[test]
fn later_keys_break_ties_across_row_groups() {
    let folder = Folder::new();
    let order = [key("digit", false, false), key("id", true, false)];
    let found = ids(vec![query(numbers(&folder, "f")).first(2, &order).batch()]);
    assert!(
        found.ends_with(&[9980, 9990]) && found.len() <= 20,
        "{found:?}"
    );
}

#[test]
fn nan_is_greatest_and_nulls_go_where_they_are_told() {
    let folder = Folder::new();
    let files = [
        [Some(5.0), Some(6.0)],
        [Some(1.0), Some(-f64::NAN)],
        [Some(3.0), None],
    ];
    for (name, values) in ["a", "b", "c"].into_iter().zip(files) {
        folder.write(
            name,
            vec![("v", Arc::new(Float64Array::from(values.to_vec())))],
        );
    }
    for (descending, nulls_first, first) in [
        (true, false, "NaN"),
        (false, false, "1.0"),
        (true, true, "null"),
        (false, true, "null"),
    ] {
        let rows = query(&folder)
            .first(1, &[key("v", descending, nulls_first)])
            .rows();
        assert_eq!(rows.last().unwrap(), first);
    }
}
