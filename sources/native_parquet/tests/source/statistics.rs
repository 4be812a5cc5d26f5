//! What statistics skip, and which of them are not believed.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use arrow::array::*;
use nativesource::predicate::Comparison::*;
use nativesource::predicate::{Expression, Filter, Literal};
use parquet::file::metadata::*;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::statistics::Statistics;

use crate::files::{Folder, longs};
use crate::scan::{column, compare, query};

pub fn metadata(path: &Path) -> ParquetMetaData {
    let file = fs::File::open(path).unwrap();
    ParquetMetaDataReader::new()
        .parse_and_finish(&file)
        .unwrap()
}

/// A file of one column and one row group, with the statistics that another writer would record.
pub fn with_statistics(
    folder: &Folder,
    values: ArrayRef,
    statistics: Statistics,
) -> std::path::PathBuf {
    let properties = WriterProperties::builder().set_statistics_enabled(EnabledStatistics::None);
    let path = folder.write_with("f", vec![("v", values)], properties);
    let mut builder = metadata(&path).into_builder();
    let mut group = builder.take_row_groups().remove(0);
    let chunk = group
        .column(0)
        .clone()
        .into_builder()
        .set_statistics(statistics);
    group.columns_mut()[0] = chunk.build().unwrap();
    let mut bytes = fs::read(&path).unwrap();
    let metadata = builder.add_row_group(group).build();
    ParquetMetaDataWriter::new(&mut bytes, &metadata)
        .finish()
        .unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

#[test]
fn row_groups_and_pages_that_cannot_match_are_not_decoded() {
    let folder = Folder::new();
    let properties = WriterProperties::builder()
        .set_dictionary_enabled(false)
        .set_max_row_group_row_count(Some(1000))
        .set_write_batch_size(100)
        .set_data_page_row_count_limit(100);
    // Decoding any string but those of one page would fail.
    let text = (0..3000).map(|id| if id / 100 == 15 { b"ok" } else { b"\xff\xff" });
    let text = Arc::new(BinaryArray::from_iter_values(text));
    let path = folder.write_with(
        "f",
        vec![("id", longs(0..3000)), ("text", text)],
        properties,
    );
    let types = [
        ("id", arrow::datatypes::DataType::Int64),
        ("text", arrow::datatypes::DataType::Utf8),
    ];
    let all = query(path).columns(&types).option("partitionBytes", "1");
    assert_eq!(
        all.clone()
            .filter(compare("id", Equal, Literal::Long(1550)))
            .rows(),
        ["1550|ok"]
    );
    let matching = all
        .clone()
        .filter(compare("text", Equal, Literal::String("ok".into())));
    assert_eq!(matching.partitions().unwrap().len(), 1);
    assert_eq!(matching.rows().len(), 100);
    all.fails_with("column 'text': it holds a string that is not UTF-8");
}

#[test]
fn nan_and_negative_zero_match_whatever_the_bounds_say() {
    let folder = Folder::new();
    let rows = |values: Vec<f64>, (min, max), predicate| {
        let statistics = Statistics::double(Some(min), Some(max), None, Some(0), false);
        let path = with_statistics(&folder, Arc::new(Float64Array::from(values)), statistics);
        query(path).filter(predicate).rows()
    };
    let v = |comparison, value| compare("v", comparison, Literal::Double(value));
    assert_eq!(
        rows(vec![1.0, f64::NAN], (1.0, 1.0), v(Greater, 5.0)),
        ["NaN"]
    );
    assert_eq!(
        rows(vec![1.0, f64::NAN], (1.0, 1.0), v(NotEqual, 1.0)),
        ["NaN"]
    );
    assert_eq!(
        rows(vec![f64::NAN, 1.0], (f64::NAN, f64::NAN), v(Less, 5.0)),
        ["1.0"]
    );
    assert_eq!(rows(vec![-0.0], (-0.0, -0.0), v(Equal, 0.0)), ["-0.0"]);
    assert_eq!(rows(vec![0.0], (0.0, 0.0), v(LessOrEqual, -0.0)), ["0.0"]);
}

#[test]
fn bounds_in_the_legacy_signed_order_are_ignored() {
    let folder = Folder::new();
    let values = Arc::new(StringArray::from(vec!["a", "aé", "b"]));
    let signed = Statistics::byte_array(Some("aé".into()), Some("b".into()), None, Some(0), true);
    let path = with_statistics(&folder, values, signed);
    let scan = query(path).filter(compare("v", Equal, Literal::String("a".into())));
    assert_eq!(scan.rows(), ["a"]);
}

#[test]
fn nulls_are_kept_when_their_count_is_missing() {
    let folder = Folder::new();
    let values = Arc::new(Int32Array::from(vec![Some(1), None]));
    let path = with_statistics(
        &folder,
        values,
        Statistics::int32(Some(1), Some(1), None, None, false),
    );
    let is_one = compare("v", NullSafeEqual, Literal::Integer(1));
    assert_eq!(
        query(path).filter(Expression::Not(is_one.into())).rows(),
        ["null"]
    );
}

#[test]
fn all_kinds_of_column_stay_in_step_over_many_batches_of_scattered_pages() {
    let folder = Folder::new();
    let ids = || 0..40_000_i64;
    let lists = ids().map(|id| (id % 5 > 0).then(|| (0..id % 3).map(move |n| Some(id + n))));
    let lists = ListArray::from_iter_primitive::<arrow::datatypes::Int64Type, _, _>(lists);
    let flags: BooleanArray = ids().map(|id| Some(id % 3 == 0)).collect();
    let text: StringArray = ids()
        .map(|id| (id % 7 > 0).then(|| id.to_string()))
        .collect();
    for page_rows in [4, 500] {
        let columns: Vec<(_, ArrayRef)> = vec![
            ("page", longs(ids().map(|id| id / page_rows % 4))),
            (
                "late",
                longs(ids().map(|id| id * (id % 2) + 50_000 * i64::from(id % 4 == 2))),
            ),
            ("list", Arc::new(lists.clone())),
            ("flag", Arc::new(flags.clone())),
            ("text", Arc::new(text.clone())),
        ];
        let properties = WriterProperties::builder()
            .set_write_batch_size(page_rows as usize)
            .set_data_page_row_count_limit(page_rows as usize);
        let all = query(folder.write_with("f", columns, properties));
        let some_pages = compare("page", Greater, Literal::Long(0));
        // Bounds cannot rule this out, so whole batches are passed over.
        let late = [30_005, 30_505].map(|id| Expression::Literal(Literal::Long(id)));
        let few_rows = Expression::In(column("late"), late.into());
        for predicates in [vec![some_pages.clone()], vec![some_pages, few_rows]] {
            let filter = Filter::new(&predicates, &all.schema().unwrap()).unwrap();
            let scan = predicates.into_iter().fold(all.clone(), |q, p| q.filter(p));
            assert!(scan.batch() == filter.apply(&all.batch()).unwrap());
        }
    }
}
