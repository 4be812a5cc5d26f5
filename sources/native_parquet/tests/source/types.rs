//! Types and values, as Spark's reader gives them.

use std::fs::File;
use std::sync::Arc;

use arrow::array::*;
use arrow::datatypes::{DataType, Field, Int64Type, TimeUnit};
use nativesource::predicate::{Comparison, Expression, Literal};
use nativesource::schema::{COLLATION_KEY, END_FIELD_KEY};
use parquet::data_type::Int32Type;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedRowGroupWriter;

use crate::files::{Folder, longs, with_footer};
use crate::scan::{column, compare, query};

fn instants(micros: Vec<i64>) -> ArrayRef {
    Arc::new(TimestampMicrosecondArray::from(micros).with_timezone("UTC"))
}

#[test]
fn files_may_differ_in_order_case_and_presence() {
    let folder = Folder::new();
    folder.write("1", vec![("a", longs([1])), ("b", longs([2]))]);
    folder.write(
        "2",
        vec![("c", longs([0])), ("B", longs([4])), ("a", longs([3]))],
    );
    folder.write("3", vec![("a", Arc::new(Int32Array::from(vec![5])))]);
    assert_eq!(query(&folder).rows(), ["1|2", "3|4", "5|null"]);
    assert_eq!(
        query(&folder)
            .filter(Expression::IsNull(column("b")))
            .rows(),
        ["5|null"]
    );

    folder.write("4", vec![("a", Arc::new(StringArray::from(vec!["x"])))]);
    query(&folder).fails_with("4: column 'a': expected Int64 but the file has BYTE_ARRAY");
    let path = folder.write("4", vec![("Ab", longs([1])), ("aB", longs([2]))]);
    assert_eq!(query(&path).rows(), ["1|2"]);
    query(&path)
        .columns(&[("ab", DataType::Int64)])
        .fails_with("the name is ambiguous");
}

#[test]
fn a_struct_keeps_its_nulls_when_the_file_has_none_of_its_fields() {
    let folder = Folder::new();
    let field = |name| Field::new(name, DataType::Int64, true);
    let nulls = Some(vec![true, false].into());
    let values = StructArray::new(vec![field("a")].into(), vec![longs([1, 2])], nulls);
    let path = folder.write("f", vec![("s", Arc::new(values))]);
    let rows = |fields: Vec<_>| {
        query(&path)
            .columns(&[("s", DataType::Struct(fields.into()))])
            .rows()
    };
    assert_eq!(
        rows(vec![field("x"), field("A")]),
        ["{x: null, A: 1}", "null"]
    );
    assert_eq!(rows(vec![field("x")]), ["{x: null}", "null"]);
}

#[test]
fn a_users_schema_may_widen_but_never_changes_a_value() {
    let folder = Folder::new();
    let cents = Decimal128Array::from(vec![-1234]).with_precision_and_scale(5, 2);
    let path = folder.write(
        "f",
        vec![
            ("i", Arc::new(Int32Array::from(vec![300]))),
            ("u", Arc::new(UInt32Array::from(vec![u32::MAX]))),
            ("d", Arc::new(cents.unwrap())),
            ("day", Arc::new(Date32Array::from(vec![1]))),
        ],
    );
    let read = |name, data_type| query(&path).columns(&[(name, data_type)]);
    assert_eq!(read("i", DataType::Float64).rows(), ["300.0"]);
    assert_eq!(read("i", DataType::Decimal128(12, 2)).rows(), ["300.00"]);
    assert_eq!(read("d", DataType::Decimal128(30, 4)).rows(), ["-12.3400"]);
    let local = DataType::Timestamp(TimeUnit::Microsecond, None);
    assert_eq!(read("day", local).rows(), ["1970-01-02T00:00:00"]);
    read("i", DataType::Int8).fails_with("300");
    read("u", DataType::Int32).fails_with("4294967295");
    read("d", DataType::Decimal128(5, 1)).fails_with("expected Decimal128(5, 1)");
    read("d", DataType::Int32).fails_with("expected Int32");
}

#[test]
fn unsupported_columns_leave_the_others_readable() {
    let folder = Folder::new();
    let path = folder.write(
        "f",
        vec![
            ("time", Arc::new(Time64MicrosecondArray::from(vec![1]))),
            (
                "nanos",
                Arc::new(TimestampNanosecondArray::from(vec![1001])),
            ),
            ("id", longs([7])),
        ],
    );
    assert_eq!(query(&path).rows(), ["7"]);
    assert_eq!(
        query(&path).columns(&[("nanos", DataType::Int64)]).rows(),
        ["1001"]
    );
    let micros = [("nanos", DataType::Timestamp(TimeUnit::Microsecond, None))];
    query(&path)
        .columns(&micros)
        .fails_with("finer than a microsecond");
}

#[test]
fn a_decimal_beyond_its_precision_is_an_error() {
    let folder = Folder::new();
    // Stored as INT32, as INT64 and as a fixed-length array.
    for (precision, dictionary) in [3, 12, 30]
        .into_iter()
        .flat_map(|p| [(p, true), (p, false)])
    {
        let highest = 10_i128.pow(precision.into()) - 1;
        for (value, fits) in [
            (highest, true),
            (-highest, true),
            (highest + 1, false),
            (-highest - 1, false),
        ] {
            let values = Decimal128Array::from(vec![None, Some(value)]);
            let values: ArrayRef = Arc::new(values.with_precision_and_scale(precision, 2).unwrap());
            let field = Arc::new(Field::new("d", values.data_type().clone(), true));
            let nested = Arc::new(StructArray::from(vec![(field, values.clone())]));
            for column in [nested, values] as [ArrayRef; 2] {
                let properties = WriterProperties::builder().set_dictionary_enabled(dictionary);
                let scan = query(folder.write_with("f", vec![("v", column.clone())], properties));
                match fits {
                    true => assert_eq!(scan.batch().column(0), &column),
                    false => scan.fails_with("/f: column 'v': it holds a decimal with more digits"),
                }
            }
        }
    }
}

#[test]
fn legacy_lists_follow_the_formats_rules() {
    let folder = Folder::new();
    let list = |inner| format!("required group v (LIST) {{ {inner} }}");
    for (schema, row) in [
        ("repeated int32 v;".into(), "[1, 2]"),
        (list("repeated int32 e;"), "[1, 2]"),
        (list("repeated group bag { required int32 e; }"), "[1, 2]"),
        (
            list("repeated group array { required int32 e; }"),
            "[{e: 1}, {e: 2}]",
        ),
        (
            list("repeated group v_tuple { required int32 e; }"),
            "[{e: 1}, {e: 2}]",
        ),
        (
            list("repeated group array (LIST) { repeated int32 array; }"),
            "[[1], [2]]",
        ),
        (
            list("repeated group array { repeated int32 e; }"),
            "[{e: [1]}, {e: [2]}]",
        ),
        (
            list("repeated group bag { repeated int32 e; }"),
            "[{e: [1]}, {e: [2]}]",
        ),
        (
            list("repeated group bag (LIST) { repeated int32 e; }"),
            "[[1], [2]]",
        ),
        (
            list("repeated group bag (LIST) { repeated group list { required int32 e; } }"),
            "[[1], [2]]",
        ),
    ] {
        let level = schema.matches("repeated").count() as i16;
        let path = folder.write_raw(&schema, |group: &mut SerializedRowGroupWriter<File>| {
            let mut leaf = group.next_column().unwrap().unwrap();
            let values = leaf.typed::<Int32Type>();
            values
                .write_batch(&[1, 2], Some(&[level; 2]), Some(&[0, 1]))
                .unwrap();
            leaf.close().unwrap();
        });
        assert_eq!(query(path).rows(), [row], "{schema}");
    }
}

#[test]
fn sparks_schema_in_the_footer_is_believed() {
    let folder = Folder::new();
    let json = r#"{"type":"struct","fields":[
        {"name":"span","type":"interval day to minute"},
        {"name":"v","type":"variant"},
        {"name":"s","type":"string","metadata":{"__COLLATIONS":{"s":"spark.UTF8_LCASE"}}}]}"#;
    let text = Arc::new(StringArray::from_iter_values(["a"]));
    let part = |name| {
        let bytes: ArrayRef = Arc::new(BinaryArray::from_iter_values([[0]]));
        (Arc::new(Field::new(name, DataType::Binary, false)), bytes)
    };
    let columns = vec![
        ("span", longs([60_000_000])),
        (
            "v",
            Arc::new(StructArray::from(vec![part("value"), part("metadata")])),
        ),
        ("s", text),
    ];
    let path = folder.write_with(
        "f",
        columns,
        with_footer(&[("sql.parquet.row.metadata", json)]),
    );
    let schema = query(&path).schema().unwrap();
    assert_eq!(schema.field(0).metadata()[END_FIELD_KEY], "minute");
    assert_eq!(schema.field(1).metadata()[COLLATION_KEY], "UTF8_LCASE");
    assert_eq!(query(&path).rows(), ["PT60S|a"]);
}

#[test]
fn legacy_dates_are_rebased() {
    let folder = Folder::new();
    let days = vec![
        -719_164, -354_281, -354_280, -354_279, -141_428, -141_427, 0,
    ];
    let columns = vec![("day", Arc::new(Date32Array::from(days)) as _)];
    let legacy =
        query(folder.write_with("a", columns.clone(), with_footer(&[("version", "2.4.8")])));
    let expected = "0001-01-01 0999-12-31 1000-01-01 1000-01-02 1582-10-04 1582-10-15 1970-01-01";
    assert_eq!(legacy.rows().join(" "), expected);
    let first = legacy.filter(compare(
        "day",
        Comparison::LessOrEqual,
        Literal::Date(-719_162),
    ));
    assert_eq!(first.rows(), ["0001-01-01"]);
    let modern = query(folder.write_with("b", columns, with_footer(&[("version", "3.0.0")])));
    assert_eq!(modern.rows()[0], "0000-12-30");
}

#[test]
fn legacy_timestamps_are_rebased_or_refused() {
    const DAY: i64 = 86_400_000_000;
    let folder = Folder::new();
    let write = |zone, micros| {
        let footer = [
            ("version", "4.0.0"),
            ("legacyDateTime", ""),
            ("timeZone", zone),
        ];
        query(folder.write_with(
            "f",
            vec![("t", instants(vec![micros]))],
            with_footer(&footer),
        ))
    };
    let micros = |scan: crate::scan::Query| {
        let values = arrow::compute::cast(scan.batch().column(0), &DataType::Int64).unwrap();
        values.as_primitive::<Int64Type>().value(0)
    };
    assert_eq!(micros(write("UTC", -719_164 * DAY + 5)), -719_162 * DAY + 5);
    assert_eq!(micros(write("Europe/Paris", -DAY)), -DAY);
    let mean_time_ahead = 561_000_000;
    assert_eq!(
        micros(write("Europe/Paris", -30_000 * DAY)),
        -30_000 * DAY + DAY / 24 - mean_time_ahead
    );
    write("Europe/Paris", -800_000 * DAY).fails_with("a timestamp before the year 1");
    write("GMT+01:30", -30_000 * DAY).fails_with("only in a time zone with a name");
}
