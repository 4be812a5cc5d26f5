//! Key sets and predicates that arrive after planning.

use std::sync::Arc;

use arrow::array::Date32Array;
use nativesource::predicate::Comparison::*;
use nativesource::predicate::{Keys, Literal};

use crate::file_format::{ids, numbers};
use crate::files::{Folder, longs};
use crate::scan::{compare, query};
use crate::stand_in::stand_in;

#[test]
fn keys_skip_row_groups_pages_and_rows_and_a_stand_in_counts_them() {
    let folder = Folder::new();
    let path = numbers(&folder, "f");
    let keys = || Keys::Integers(vec![i64::MIN, 1005, 1950, 7000, i64::MAX]);
    let scan = query(&path).keys("id", keys());
    assert_eq!(ids(vec![scan.batch()]), [1005, 1950, 7000]);
    let counts = ["row_groups_read", "row_groups_skipped", "pages_skipped"];
    assert_eq!(counts.map(|name| scan.metric(name)), [2, 8, 17]);

    let stand_in = stand_in(&path, "4.0.1").keys("id", keys());
    let mut passed = Vec::new();
    for batch in stand_in.range_reader(&path, 0, u64::MAX).unwrap() {
        let last = *ids(vec![batch.unwrap()]).last().unwrap();
        passed.push((
            last,
            stand_in.metric("rows_given") + stand_in.metric("rows_ruled_out"),
        ));
    }
    assert_eq!(passed, [(1950, 2000), (7000, 8000)]);
    let unfiltered = stand_in.option("filterPushdown", "false");
    assert_eq!(
        ids(unfiltered.range(&path, 0, u64::MAX).unwrap()).len(),
        10_000
    );
}

#[test]
fn weak_or_unfit_hints_remove_nothing_and_exact_filters_still_hold() {
    let folder = Folder::new();
    let all = query(numbers(&folder, "f"));
    let count = |keys, column| all.clone().keys(column, keys).batch().num_rows();
    assert_eq!(count(Keys::Integers((1..10).collect()), "digit"), 10_000);
    assert_eq!(count(Keys::Integers(vec![3]), "digit"), 1000);
    assert_eq!(count(Keys::Integers(vec![]), "text"), 0);
    assert_eq!(count(Keys::Integers(vec![3]), "text"), 10_000);
    assert_eq!(
        count(
            Keys::Binaries(vec![b"        42".into(), vec![0xff]]),
            "text"
        ),
        1
    );

    let exact = all.filter(compare("digit", NotEqual, Literal::Long(0)));
    let weak = exact
        .clone()
        .hint(compare("digit", NotEqual, Literal::Long(1)));
    assert_eq!(weak.batch().num_rows(), 9000);
    let strong = exact.hint(compare("digit", Less, Literal::Long(2)));
    assert_eq!(strong.batch().num_rows(), 1000);
}

#[test]
fn keys_of_a_directory_spare_opening_its_files() {
    let folder = Folder::new();
    folder.write("k=1/f", vec![("v", longs(0..2))]);
    std::fs::write(folder.write("k=2/f", vec![("v", longs(0..2))]), "damaged").unwrap();
    let scan = query(&folder).keys("k", Keys::Integers(vec![1]));
    assert_eq!(scan.rows(), ["0|1", "1|1"]);
    assert_eq!(scan.metric("files_skipped"), 1);
}

#[test]
fn keys_do_not_hide_a_date_that_spark_refuses() {
    let folder = Folder::new();
    let days = Arc::new(Date32Array::from(vec![0, -200_000]));
    let path = folder.write("f", vec![("id", longs(0..2)), ("day", days)]);
    let scan = stand_in(&path, "3.5.7");
    let scan = scan.option("datetimeRebaseMode", "EXCEPTION");
    let scan = scan.keys("id", Keys::Integers(vec![9]));
    let error = format!("{:#}", scan.range(&path, 0, u64::MAX).unwrap_err());
    assert!(
        error.contains("column 'day'") && error.contains("1582"),
        "{error}"
    );
}
