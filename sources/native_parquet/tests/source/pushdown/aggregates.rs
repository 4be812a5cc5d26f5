//! Counts and bounds from footers, and the statistics that prove nothing.

use std::sync::Arc;

use arrow::array::*;
use nativesource::Aggregate::{self, *};
use nativesource::predicate::Comparison::*;
use nativesource::predicate::Literal;
use parquet::file::properties::WriterProperties;
use parquet::file::statistics::{Statistics, ValueStatistics};

use crate::file_format::numbers;
use crate::files::{Folder, longs};
use crate::scan::{compare, path, query};
use crate::statistics::with_statistics;

fn all_of(column: &str) -> [Aggregate; 4] {
    [
        CountRows,
        Count(path(column)),
        Min(path(column)),
        Max(path(column)),
    ]
}

#[test]
fn footers_answer_unless_a_filter_cuts_their_row_group() {
    let folder = Folder::new();
    let scan = query(numbers(&folder, "f")).aggregate(&[], &all_of("id"));
    let scan = scan.filter(compare("id", Less, Literal::Long(2500)));
    assert!(scan.is_accepted());
    let mut rows = scan.rows();
    rows.sort();
    assert_eq!(
        rows,
        [
            "1000|1000|0|999",
            "1000|1000|1000|1999",
            "500|500|2000|2499"
        ]
    );
    let counts = ["row_groups_summarized", "row_groups_read"];
    assert_eq!(counts.map(|name| scan.metric(name)), [2, 1]);
}

#[test]
fn directories_make_groups_and_a_missing_column_is_null() {
    let folder = Folder::new();
    folder.write(
        "k=1/f",
        vec![(
            "v",
            Arc::new(StringArray::from(vec![Some("b"), None, Some("a")])),
        )],
    );
    folder.write("k=2/f", vec![("other", longs(0..2))]);
    folder.write("k=3/f", vec![("other", longs(0..0))]);
    let scan = query(&folder)
        .option("partitionBytes", "1")
        .aggregate(&["k"], &all_of("v"));
    assert!(scan.is_accepted());
    assert_eq!(scan.rows(), ["1|3|2|a|b", "2|2|0|null|null"]);
    assert_eq!(scan.metric("row_groups_read"), 0);
    assert_eq!(scan.partitions().unwrap().len(), 1);

    assert!(!scan.clone().aggregate(&["v"], &[CountRows]).is_accepted());
    assert!(!scan.clone().aggregate(&[], &[Sum(path("k"))]).is_accepted());
    assert!(!scan.option("ignoreCorruptFiles", "true").is_accepted());
}

#[test]
fn statistics_that_are_not_exact_are_not_answers() {
    let folder = Folder::new();
    let answer = |values: ArrayRef, statistics| {
        query(with_statistics(&folder, values, statistics))
            .aggregate(&[], &all_of("v"))
            .rows()
    };
    let doubles = |values: [f64; 2], min, max| {
        let statistics = ValueStatistics::new(Some(min), Some(max), None, Some(0), false);
        let nans = (!values[1].is_nan()).then_some(0);
        answer(
            Arc::new(Float64Array::from(values.to_vec())),
            Statistics::Double(statistics.with_nan_count(nans)),
        )
    };
    assert_eq!(doubles([1.0, -f64::NAN], 1.0, 1.0), ["2|2|1.0|NaN"]);
    assert_eq!(doubles([0.0, 1.0], -0.0, 1.0), ["2|2|0.0|1.0"]);
    assert_eq!(
        doubles([f64::INFINITY; 2], f64::MAX, f64::INFINITY),
        ["2|2|inf|inf"]
    );

    let uncounted = Statistics::int64(Some(1), Some(1), None, None, false);
    assert_eq!(
        answer(Arc::new(Int64Array::from(vec![Some(1), None])), uncounted),
        ["2|1|1|1"]
    );
    let signed = Statistics::int32(Some(-1), Some(1), None, Some(0), true);
    assert_eq!(
        answer(Arc::new(UInt32Array::from(vec![1, u32::MAX])), signed),
        ["2|2|1|4294967295"]
    );

    let short = WriterProperties::builder().set_statistics_truncate_length(Some(2));
    let text = Arc::new(StringArray::from(vec!["apple", "pear"]));
    let scan = query(folder.write_with("f", vec![("v", text)], short));
    assert_eq!(scan.aggregate(&[], &all_of("v")).rows(), ["2|2|apple|pear"]);
}

#[test]
fn the_nulls_of_an_old_categorical_are_not_taken_on_trust() {
    let folder = Folder::new();
    let read = |writer: &str| {
        let properties = WriterProperties::builder().set_created_by(writer.into());
        let text = Arc::new(StringArray::from(vec![Some("a"), None]));
        let scan = query(folder.write_with("f", vec![("v", text)], properties));
        assert_eq!(
            scan.clone().aggregate(&[], &[Count(path("v"))]).rows(),
            ["1"]
        );
        scan.metric("row_groups_read")
    };
    assert_eq!(read("parquet-cpp-arrow version 5.0.0"), 1);
    assert_eq!(read("parquet-cpp-arrow version 6.0.0"), 0);
}
