//! Ranges and hints, and what a scan tells its host: exact rows, estimates and metrics.

use std::path::PathBuf;
use std::sync::Arc;

use arrow::array::{AsArray, RecordBatch, StringArray};
use arrow::datatypes::Int64Type;
use nativesource::predicate::Comparison::*;
use nativesource::predicate::Literal;
use nativesource::{PredicateUse, Scan};
use parquet::file::properties::WriterProperties;

use crate::files::{Folder, longs};
use crate::scan::{compare, query};

/// Ten row groups of ten pages, with `id`, `digit` (its last one) and `text` (of ten bytes).
pub fn numbers(folder: &Folder, name: &str) -> PathBuf {
    let properties = WriterProperties::builder()
        .set_max_row_group_row_count(Some(1000))
        .set_write_batch_size(100)
        .set_data_page_row_count_limit(100);
    let text = StringArray::from_iter_values((0..10_000).map(|id| format!("{id:10}")));
    let columns = vec![
        ("id", longs(0..10_000)),
        ("digit", longs((0..10_000).map(|id| id % 10))),
        ("text", Arc::new(text) as _),
    ];
    folder.write_with(name, columns, properties)
}

pub fn ids(batches: Vec<RecordBatch>) -> Vec<i64> {
    let ids = batches
        .iter()
        .map(|batch| batch.column(0).as_primitive::<Int64Type>());
    ids.flat_map(|ids| ids.values().to_vec()).collect()
}

#[test]
fn ranges_that_cover_a_file_give_each_row_once() {
    let folder = Folder::new();
    let path = numbers(&folder, "f");
    for length in [997, 40_000, 1 << 40] {
        let starts = (0..path.metadata().unwrap().len()).step_by(length);
        let batches =
            starts.flat_map(|start| query(&path).range(&path, start, length as u64).unwrap());
        assert_eq!(ids(batches.collect()), Vec::from_iter(0..10_000));
    }
}

#[test]
fn a_hint_removes_rows_only_if_they_are_many() {
    let folder = Folder::new();
    let path = numbers(&folder, "f");
    let rows = |comparison| {
        let scan = query(&path).filter(compare("digit", comparison, Literal::Long(3)));
        ids(scan.range(&path, 0, u64::MAX).unwrap())
    };
    assert_eq!(rows(Equal), Vec::from_iter((3..10_000).step_by(10)));
    assert_eq!(rows(NotEqual), Vec::from_iter(0..10_000));
}

#[test]
fn an_exact_filter_needs_no_columns_in_the_batches_and_takes_a_limit() {
    let folder = Folder::new();
    numbers(&folder, "k=1/f");
    numbers(&folder, "k=2/f");
    let scan = query(&folder)
        .filter(compare("digit", NotEqual, Literal::Long(1)))
        .filter(compare("k", Equal, Literal::Integer(2)));
    assert_eq!(scan.clone().select(&[]).batch().num_rows(), 9000);
    assert_eq!(scan.clone().select(&[0]).limit(3).rows(), ["0", "2", "3"]);

    let (source, schema) = (scan.open().unwrap(), scan.schema().unwrap());
    let answer = |literal| source.accept_predicate(&compare("id", Equal, literal), &schema);
    assert_eq!(answer(Literal::Integer(1)), PredicateUse::Complete);
    assert_eq!(answer(Literal::Date(1)), PredicateUse::Unused);
}

#[test]
fn estimates_follow_the_columns_the_filter_and_the_limit() {
    let folder = Folder::new();
    let all = query(numbers(&folder, "0"));
    let estimate = |scan: crate::scan::Query| {
        let statistics = scan.statistics();
        statistics.rows.zip(statistics.bytes).unwrap()
    };
    assert_eq!(estimate(all.clone()), (10_000, 300_000));
    assert_eq!(estimate(all.clone().select(&[2])), (10_000, 140_000));
    assert_eq!(estimate(all.clone().limit(10)), (10, 300));
    let early = compare("id", Less, Literal::Long(1500));
    assert_eq!(estimate(all.filter(early).select(&[1])), (2000, 16_000));

    for copy in 1..50 {
        std::fs::copy(
            folder.as_ref().join("0"),
            folder.as_ref().join(copy.to_string()),
        )
        .unwrap();
    }
    assert_eq!(estimate(query(&folder)), (500_000, 15_000_000));
}

#[test]
fn a_small_file_is_read_once() {
    let folder = Folder::new();
    let path = folder.write("f", vec![("a", longs(0..500)), ("b", longs(500..1000))]);
    let scan = query(&path).filter(compare("b", Less, Literal::Long(502)));
    assert_eq!(scan.rows(), ["0|500", "1|501"]);
    assert_eq!(scan.metric("bytes_read"), path.metadata().unwrap().len());
}

#[test]
fn metrics_count_what_is_read_and_skipped() {
    let folder = Folder::new();
    let path = numbers(&folder, "f");
    let scan = query(&path).filter(compare("id", Less, Literal::Long(1250)));
    assert_eq!(scan.rows().len(), 1250);
    let counts = ["row_groups_read", "row_groups_skipped", "pages_skipped"];
    assert_eq!(counts.map(|name| scan.metric(name)), [2, 8, 7]);
    let size = path.metadata().unwrap().len();
    assert!((size / 8..size / 2).contains(&scan.metric("bytes_read")));
}
