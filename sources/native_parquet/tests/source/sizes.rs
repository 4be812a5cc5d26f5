//! Partitions, batches and limits, and inputs that would take far too long in quadratic time.

use std::sync::Arc;

use arrow::array::*;
use arrow::datatypes::DataType;
use nativesource::predicate::{Comparison, Expression, Literal};
use parquet::file::properties::{EnabledStatistics, WriterProperties};

use crate::files::{Folder, longs};
use crate::scan::{Query, column, compare, query};

fn batch_sizes(query: &Query) -> Vec<Vec<usize>> {
    let sizes = |batches: Vec<RecordBatch>| batches.iter().map(RecordBatch::num_rows).collect();
    query.partitions().unwrap().into_iter().map(sizes).collect()
}

#[test]
fn a_selective_filter_gives_few_batches_and_none_too_large() {
    const ROWS: i64 = 200_000;
    let folder = Folder::new();
    let mut random = fastrand::Rng::with_seed(3);
    let dense = 90_000..130_000;
    let ranks = (0..ROWS).map(|id| random.i64(0..if dense.contains(&id) { 1 } else { 500 }));
    let ranks = Vec::from_iter(ranks);
    let wanted = Vec::from_iter((0..ROWS).filter(|&id| ranks[id as usize] == 0));
    let names = |ids: &mut dyn Iterator<Item = i64>| -> ArrayRef {
        Arc::new(StringArray::from_iter_values(ids.map(|id| id.to_string())))
    };
    let columns = vec![("name", names(&mut (0..ROWS))), ("rank", longs(ranks))];
    let scan = query(folder.write("f", columns));
    let scan = scan.filter(compare("rank", Comparison::Less, Literal::Long(1)));
    assert_eq!(scan.batch().column(0), &names(&mut wanted.into_iter()));
    let sizes = batch_sizes(&scan).concat();
    assert_eq!(sizes.iter().max(), Some(&8192));
    assert!(sizes.len() < 16, "{sizes:?}");
}

#[test]
fn large_files_are_split_by_row_group() {
    let folder = Folder::new();
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(10_000));
    let path = folder.write_with("f", vec![("id", longs(0..25_000))], properties);
    let split = query(&path).option("partitionBytes", "1000");
    assert_eq!(
        batch_sizes(&split),
        [vec![8192, 1808], vec![8192, 1808], vec![5000]]
    );
    assert_eq!(split.batch().column(0), &longs(0..25_000));
    assert_eq!(batch_sizes(&query(&path).limit(8200)), [[8192, 8]]);
    assert_eq!(
        batch_sizes(&query(&path).columns(&[]))
            .concat()
            .iter()
            .sum::<usize>(),
        25_000
    );
}

#[test]
fn small_files_share_partitions() {
    let folder = Folder::new();
    for id in 0..1000 {
        folder.write(&format!("{id:04}"), vec![("id", longs([id]))]);
    }
    std::fs::write(folder.as_ref().join("0000-empty"), "").unwrap();
    assert!(batch_sizes(&query(&folder)).len() <= 20);
    assert_eq!(query(&folder).batch().column(0), &longs(0..1000));
}

#[test]
fn wide_rows_make_short_batches_even_from_a_dictionary() {
    let folder = Folder::new();
    let value = "x".repeat(100_000);
    let values: ArrayRef = Arc::new(StringArray::from(vec![&value[..]; 500]));
    for statistics in [EnabledStatistics::None, EnabledStatistics::Page] {
        let properties = WriterProperties::builder().set_statistics_enabled(statistics);
        let path = folder.write_with("f", vec![("v", values.clone())], properties);
        assert_eq!(batch_sizes(&query(path)), [[167, 167, 166]]);
    }
}

#[test]
fn ten_thousand_columns_each_with_a_predicate() {
    let folder = Folder::new();
    let names: Vec<_> = (0..10_000).map(|n| format!("c{n}")).collect();
    let flags: ArrayRef = Arc::new(BooleanArray::from(vec![Some(true), None]));
    let kinds = [longs([1, 2]), flags];
    let columns = names.iter().zip(kinds.iter().cycle());
    let path = folder.write(
        "f",
        columns
            .map(|(name, values)| (&name[..], values.clone()))
            .collect(),
    );
    let filter = |scan: Query, name: &String| scan.filter(Expression::IsNotNull(column(name)));
    let batch = names.iter().fold(query(path), filter).batch();
    assert_eq!((batch.num_rows(), batch.num_columns()), (1, 10_000));
}

#[test]
fn a_long_in_over_many_row_groups() {
    let folder = Folder::new();
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(100));
    let path = folder.write_with("f", vec![("id", longs(0..100_000))], properties);
    let candidates = (0..100_000)
        .rev()
        .map(|n| Expression::Literal(Literal::Long(n * 250)));
    let scan = query(path).columns(&[("id", DataType::Int64)]);
    let scan = scan.filter(Expression::In(column("id"), candidates.collect()));
    assert_eq!(scan.batch().column(0), &longs((0..400).map(|n| n * 250)));
}

#[test]
fn merging_files_that_each_bring_columns() {
    let folder = Folder::new();
    for file in 0..500 {
        let names = Vec::from_iter((0..20).map(|at| format!("c{}", file * 20 + at)));
        let mut columns = Vec::from_iter(names.iter().map(|name| (&name[..], longs([0]))));
        let nested = StructArray::try_from(columns.clone()).unwrap();
        columns.insert(0, ("nested", Arc::new(nested)));
        folder.write(&format!("{file:03}"), columns);
    }
    let schema = query(&folder)
        .option("mergeSchema", "true")
        .schema()
        .unwrap();
    let (nested, fields) = schema.fields().split_first().unwrap();
    let names = fields.iter().map(|field| field.name().clone());
    assert!(names.eq((0..10_000).map(|at| format!("c{at}"))));
    assert_eq!(nested.data_type(), &DataType::Struct(fields.into()));
}
