//! Batches stay small wherever the large values are, and however few bytes stand for them in the file.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use arrow::array::*;
use arrow::buffer::OffsetBuffer;
use arrow::datatypes::Field;
use nativesource::predicate::{Comparison, Expression, Literal};
use parquet::basic::Encoding;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder, WriterVersion};

use crate::files::{Folder, longs};
use crate::pages::{append_pages, plain_page};
use crate::scan::{Query, column, compare, query};

const ROWS: usize = 30_000;
/// These rows hold 40 MB, which an average over all rows would put into one batch.
const LARGE: Range<usize> = 20_000..20_400;
const LARGE_BYTES: usize = 100_000;

fn strings() -> ArrayRef {
    let large = "x".repeat(LARGE_BYTES);
    let value = |row| match LARGE.contains(&row) {
        true => Some(&large[..LARGE_BYTES - row % 2]),
        false => (row % 5 > 0).then_some(&large[..row % 3]),
    };
    Arc::new(StringArray::from_iter((0..ROWS).map(value)))
}

fn lists(values: ArrayRef, lengths: impl Iterator<Item = usize>) -> ArrayRef {
    let field = Field::new("element", values.data_type().clone(), true);
    Arc::new(ListArray::new(
        field.into(),
        OffsetBuffer::from_lengths(lengths),
        values,
        None,
    ))
}

/// Lists that are long in the large rows, of values that have `width` bytes.
fn long_lists(width: usize, values: impl Fn(usize) -> ArrayRef) -> ArrayRef {
    let length = |row| {
        if LARGE.contains(&row) {
            LARGE_BYTES / width
        } else {
            usize::from(row % 50 == 0)
        }
    };
    lists(values((0..ROWS).map(length).sum()), (0..ROWS).map(length))
}

/// The scan's last column must have these rows of `values`, in a few batches of at most 16 MiB.
#[track_caller]
fn check(scan: Query, values: &ArrayRef, rows: impl Iterator<Item = usize>) {
    let batches = scan.partitions().unwrap().concat();
    assert!(batches.len() < 16, "{} batches", batches.len());
    let mut rows = rows.map(|row| row as u32);
    for batch in batches {
        let found = batch.columns().last().unwrap();
        let bytes = found.to_data().get_slice_memory_size().unwrap();
        assert!(bytes < 17 << 20, "a batch has {bytes} bytes");
        let rows = UInt32Array::from_iter_values(rows.by_ref().take(found.len()));
        let expected = arrow::compute::take(values, &rows, None).unwrap();
        let expected = arrow::compute::cast(&expected, found.data_type()).unwrap();
        assert!(
            found == &expected,
            "other values from row {}",
            rows.value(0)
        );
    }
    assert_eq!(rows.next(), None);
}

fn check_scans(path: &Path, values: &ArrayRef) {
    check(query(path), values, 0..ROWS);
    let from = Literal::Long(LARGE.start as i64 + 7);
    let by_index = query(path).filter(compare("id", Comparison::GreaterOrEqual, from));
    check(by_index, values, LARGE.start + 7..ROWS);
    let scattered = query(path).filter(compare("seventh", Comparison::NotEqual, Literal::Long(0)));
    check(scattered, values, (0..ROWS).filter(|row| row % 7 > 0));
    let in_runs = query(path).filter(compare("block", Comparison::Equal, Literal::Long(0)));
    check(in_runs, values, (0..ROWS).filter(|row| row / 150 % 2 == 0));
    let by_itself = query(path).filter(Expression::IsNotNull(column("v")));
    check(
        by_itself,
        values,
        (0..ROWS).filter(|&row| values.is_valid(row)),
    );
}

fn write_and_check(values: &ArrayRef, properties: WriterPropertiesBuilder) {
    let ids = || 0..ROWS as i64;
    let columns = vec![
        ("id", longs(ids())),
        ("seventh", longs(ids().map(|id| id % 7))),
        ("block", longs(ids().map(|id| id / 150 % 2))),
        ("v", values.clone()),
    ];
    let folder = Folder::new();
    check_scans(&folder.write_with("f", columns, properties), values);
}

fn encoded(encoding: Encoding) -> WriterPropertiesBuilder {
    let plain = WriterProperties::builder().set_dictionary_enabled(false);
    let in_list = Vec::from(["v", "list", "element"].map(String::from));
    plain
        .set_column_encoding("v".into(), encoding)
        .set_column_encoding(in_list.into(), encoding)
}

#[test]
fn large_strings_in_each_encoding() {
    let strings = strings();
    for values in [lists(strings.clone(), (0..ROWS).map(|_| 1)), strings] {
        write_and_check(&values, WriterProperties::builder());
        write_and_check(&values, encoded(Encoding::PLAIN));
        write_and_check(&values, encoded(Encoding::DELTA_LENGTH_BYTE_ARRAY));
        let version_2 =
            encoded(Encoding::DELTA_BYTE_ARRAY).set_writer_version(WriterVersion::PARQUET_2_0);
        write_and_check(&values, version_2);
    }
}

#[test]
fn long_lists_of_values_of_a_fixed_width() {
    let numbers = long_lists(8, |count| longs((0..count as i64).map(|n| n % 3)));
    write_and_check(&numbers, WriterProperties::builder());
    let arrays = |count| {
        Arc::new(FixedSizeBinaryArray::new(
            500,
            vec![7_u8; count * 500].into(),
            None,
        )) as _
    };
    write_and_check(
        &long_lists(500, arrays),
        encoded(Encoding::DELTA_BYTE_ARRAY),
    );
}

#[test]
fn the_columns_of_a_batch_share_its_bytes() {
    let (strings, folder) = (strings(), Folder::new());
    let path = folder.write(
        "f",
        ["a", "b", "c"].map(|name| (name, strings.clone())).into(),
    );
    for batch in query(path).partitions().unwrap().concat() {
        let bytes = batch.column(0).as_string::<i32>().value_data().len();
        assert!(3 * bytes <= 16 << 20, "{bytes}");
    }
}

/// DuckDB writes such pages. The filter passes over whole batches, of which one is too large to decode.
#[test]
fn a_filter_that_leaves_gaps_in_one_long_page() {
    let values = lists(strings(), (0..ROWS).map(|_| 1));
    let one_page = WriterProperties::builder().set_data_page_row_count_limit(ROWS);
    let folder = Folder::new();
    for unwanted in [1..2, 2..3, 1..3] {
        let is_wanted = |row: &usize| !unwanted.contains(&(row / 8192));
        let flags = longs((0..ROWS).map(|row| is_wanted(&row).into()));
        let columns = vec![("wanted", flags), ("v", values.clone())];
        let path = folder.write_with("f", columns, one_page.clone());
        let scan = query(path).filter(compare("wanted", Comparison::Equal, Literal::Long(1)));
        check(scan, &values, (0..ROWS).filter(is_wanted));
    }
}

/// Older writers end a page of the first version anywhere, also within a row.
#[test]
fn lists_that_go_on_in_the_next_page() {
    let length = |row: usize| {
        if LARGE.contains(&row) {
            10
        } else {
            1 + row % 3
        }
    };
    let value = |row: usize| {
        vec![
            row as u8;
            if LARGE.contains(&row) {
                LARGE_BYTES / 10
            } else {
                1
            }
        ]
    };
    let slots = (0..ROWS).flat_map(|row| (0..length(row)).map(move |at| (at > 0, value(row))));
    let slots = Vec::from_iter(slots);

    let pages = slots.chunks(7).map(|slots| {
        // One bit-packed group of repetition levels, then a run of definition levels.
        let repeats = slots
            .iter()
            .rfold(0, |bits, (repeats, _)| bits << 1 | u8::from(*repeats));
        let mut buf = vec![2, 0, 0, 0, 3, repeats, 2, 0, 0, 0, 14, 1];
        for (_, value) in slots {
            buf.extend((value.len() as u32).to_le_bytes());
            buf.extend(value);
        }
        plain_page(buf, slots.len(), [Encoding::RLE; 2])
    });
    let folder = Folder::new();
    let schema =
        "required int64 id; required int64 seventh; required int64 block; repeated binary v;";
    let path = folder.write_raw(schema, |group| {
        for number in [|id| id, |id| id % 7, |id| id / 150 % 2] as [fn(i64) -> i64; 3] {
            let numbers = Vec::from_iter((0..ROWS as i64).map(number));
            let mut leaf = group.next_column().unwrap().unwrap();
            leaf.typed::<parquet::data_type::Int64Type>()
                .write_batch(&numbers, None, None)
                .unwrap();
            leaf.close().unwrap();
        }
        append_pages(group, "repeated binary v;", ROWS, pages);
    });
    let values = BinaryArray::from_iter_values(slots.iter().map(|(_, value)| value));
    check_scans(&path, &lists(Arc::new(values), (0..ROWS).map(length)));
}
