//! Standing in for Spark's reader: what is read, what is left to Spark, and where Spark can resume.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow::array::*;
use arrow::datatypes::{DataType as T, Field, Int64Type, TimeUnit};
use nativesource::FileRead;
use nativesource::predicate::Comparison::*;
use nativesource::predicate::Literal;
use parquet::basic::{Compression, Encoding};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::{Int96, Int96Type};
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::file::properties::WriterProperties;

use crate::files::{Folder, longs};
use crate::scan::{Query, compare, query};

const RELEASES: [&str; 4] = ["3.5.7-amzn-1", "4.0.1", "4.1.2", "4.3.0"];

pub fn stand_in(path: &Path, version: &str) -> Query {
    let scan = query(path).in_spark();
    let inferred = scan.schema().unwrap();
    let fields = inferred.fields().iter().map(|field| (**field).clone());
    scan.fields(fields.collect()).option("standIn", version)
}

fn rows(scan: &Query, path: &Path) -> Result<usize, String> {
    let batches = scan.range(path, 0, u64::MAX);
    let batches = batches.map_err(|error| format!("{error:#}"))?;
    Ok(batches.iter().map(RecordBatch::num_rows).sum())
}

/// A file whose row group has no rows, for what its schema alone decides.
fn without_rows(folder: &Folder, schema: &str) -> PathBuf {
    folder.write_raw(schema, |group| {
        while let Some(leaf) = group.next_column().unwrap() {
            leaf.close().unwrap();
        }
    })
}

/// The first release for which the library reads the column `v` as that type.
fn first_release(schema: &str, target: T) -> Option<&'static str> {
    let folder = Folder::new();
    let path = without_rows(&folder, schema);
    let is_read = |version: &&str| {
        let scan = stand_in(&path, version).columns(&[("v", target.clone())]);
        rows(&scan, &path).is_ok()
    };
    let first = RELEASES.iter().position(is_read)?;
    assert!(RELEASES[first..].iter().all(is_read), "{schema}");
    Some(&RELEASES[first][..3])
}

fn structure(name: &str) -> T {
    T::Struct(vec![Field::new(name, T::Int32, true)].into())
}

#[test]
#[rustfmt::skip]
fn a_type_is_read_from_the_release_on_that_reads_it_alike() {
    let instant = || T::Timestamp(TimeUnit::Microsecond, Some("UTC".into()));
    let local = || T::Timestamp(TimeUnit::Microsecond, None);
    let (always, never) = (Some("3.5"), None);
    for (column, target, first) in [
        ("int32 v", T::Int32, always),
        ("int32 v", T::Int8, always),
        ("int32 v", T::Int64, Some("4.0")),
        ("int32 v", T::Date32, never),
        ("int32 v", T::Null, never),
        ("int32 v (UINT_32)", T::Int64, always),
        ("int32 v (UINT_32)", T::Float64, never),
        ("int64 v (UINT_64)", T::Decimal128(20, 0), always),
        ("int64 v (UINT_64)", T::Decimal128(21, 0), never),
        ("float v", T::Float64, Some("4.0")),
        ("int32 v (UNKNOWN)", T::Int32, always),
        ("int32 v (UNKNOWN)", T::Null, Some("4.1")),
        ("int32 v (UNKNOWN)", T::Utf8, never),
        ("int32 v (DATE)", local(), Some("4.0")),
        ("int96 v", instant(), always),
        ("int96 v", local(), Some("4.0")),
        ("int64 v (TIMESTAMP(MILLIS,false))", instant(), always),
        ("int64 v (TIMESTAMP(MICROS,false))", local(), always),
        ("int64 v (TIMESTAMP(MICROS,true))", local(), Some("4.0")),
        ("int64 v (TIMESTAMP(NANOS,true))", T::Int64, always),
        ("int64 v (TIMESTAMP(NANOS,true))", instant(), never),
        ("int32 v (DECIMAL(7,2))", T::Decimal128(9, 2), always),
        ("int32 v (DECIMAL(7,2))", T::Decimal128(10, 2), Some("4.0")),
        ("int32 v (DECIMAL(7,2))", T::Decimal128(8, 3), Some("4.0")),
        ("int32 v (DECIMAL(7,2))", T::Decimal128(7, 3), never),
        ("int64 v (DECIMAL(7,2))", T::Decimal128(7, 2), always),
        ("int64 v (DECIMAL(7,2))", T::Decimal128(12, 2), never),
        ("fixed_len_byte_array(7) v (DECIMAL(15,2))", T::Decimal128(30, 2), always),
        ("fixed_len_byte_array(9) v (DECIMAL(15,2))", T::Decimal128(15, 2), never),
        ("binary v (DECIMAL(20,2))", T::Decimal128(20, 2), always),
        ("binary v (DECIMAL(7,2))", T::Decimal128(7, 2), never),
        ("binary v", T::Utf8, always),
        ("fixed_len_byte_array(2) v (FLOAT16)", T::Float32, never),
        ("int32 v; optional fixed_len_byte_array(2) w (FLOAT16)", T::Int32, Some("4.0")),
    ] {
        let found = first_release(&format!("optional {column};"), target.clone());
        assert_eq!(found, first, "{column} as {target}");
    }
}

#[test]
#[rustfmt::skip]
fn only_the_usual_lists_and_structs_with_a_known_field_are_read() {
    let list = |inner| format!("optional group v (LIST) {{ {inner} }}");
    let of = |element| T::new_list(element, true);
    for (schema, target, is_read) in [
        (list("repeated group list { optional int32 element; }"), of(T::Int32), true),
        (list("repeated group bag { optional int32 array_element; }"), of(T::Int32), true),
        (list("repeated int32 array;"), of(T::Int32), true),
        (list("repeated group array { required int32 e; }"), of(structure("e")), true),
        (list("repeated group g { required int32 e; required int32 f; }"), of(structure("e")), false),
        (list("repeated group array (LIST) { repeated int32 array; }"), of(of(T::Int32)), false),
        ("repeated int32 v;".into(), of(T::Int32), false),
        ("optional group v { optional int32 e; }".into(), structure("E"), true),
        ("optional group v { optional int32 e; }".into(), structure("f"), false),
        ("optional int32 other;".into(), structure("f"), true),
    ] {
        assert_eq!(first_release(&schema, target), is_read.then_some("3.5"), "{schema}");
    }
}

#[test]
fn an_id_must_agree_with_its_name_and_a_required_column_must_be_there() {
    let folder = Folder::new();
    let path = without_rows(&folder, "optional int32 a = 1; optional int32 b = 2;");
    let with_id = |id| {
        let field =
            format!(r#"{{"name":"a","type":"integer","metadata":{{"parquet.field.id":{id}}}}}"#);
        let scan = stand_in(&path, "4.1.2").option("readFieldIds", "true");
        let scan = scan.option("sparkSchema", &format!(r#"{{"fields":[{field}]}}"#));
        rows(&scan.columns(&[("a", T::Int32)]), &path)
    };
    assert_eq!(with_id(1), Ok(0));
    for id in [2, 3] {
        assert!(with_id(id).unwrap_err().contains("different fields"));
    }
    let scan = stand_in(&path, "4.1.2").fields(vec![Field::new("c", T::Int32, false)]);
    assert!(rows(&scan, &path).unwrap_err().contains("it is required"));
}

#[test]
fn a_duration_is_taken_for_microseconds_as_spark_takes_it() {
    let folder = Folder::new();
    let seconds = Arc::new(DurationSecondArray::from(vec![7]));
    let path = folder.write("f", vec![("v", seconds)]);
    let scan = stand_in(&path, "4.1.2").columns(&[("v", T::Duration(TimeUnit::Microsecond))]);
    let batches = scan.range(&path, 0, u64::MAX).unwrap();
    let expected = DurationMicrosecondArray::from(vec![7]);
    assert_eq!(batches[0].column(0).as_ref(), &expected as &dyn Array);
}

#[test]
fn a_widened_decimal_must_fit_the_digits_of_the_file() {
    let folder = Folder::new();
    for (value, is_read) in [(-999, true), (1000, false)] {
        let values = Decimal128Array::from(vec![value]).with_precision_and_scale(3, 1);
        let path = folder.write("f", vec![("v", Arc::new(values.unwrap()))]);
        let scan = stand_in(&path, "4.1.2").columns(&[("v", T::Decimal128(12, 2))]);
        assert_eq!(rows(&scan, &path).ok(), is_read.then_some(1));
    }
}

#[test]
fn codecs_and_encodings_that_spark_lacks_are_left_to_it() {
    let folder = Folder::new();
    let plain = || WriterProperties::builder().set_dictionary_enabled(false);
    let split = || plain().set_encoding(Encoding::BYTE_STREAM_SPLIT);
    let brotli = Compression::BROTLI(Default::default());
    for (properties, version, is_read) in [
        (plain().set_compression(Compression::LZ4_RAW), "3.5.7", true),
        (plain().set_compression(Compression::LZ4), "4.3.0", false),
        (plain().set_compression(brotli), "4.3.0", false),
        (split(), "4.2.0", false),
        (split(), "4.3.0", true),
    ] {
        let path = folder.write_with("f", vec![("v", longs(0..3))], properties);
        match rows(&stand_in(&path, version), &path) {
            Ok(rows) => assert!(is_read && rows == 3),
            Err(message) => assert!(!is_read && message.contains("Spark may lack"), "{message}"),
        }
    }
}

#[test]
#[rustfmt::skip]
fn a_scan_that_spark_must_keep_is_refused_when_it_is_planned() {
    let scan = || Query::default().option("standIn", "4.1.2").columns(&[("v", T::Int32)]);
    let with = |field: &str| scan().option("sparkSchema", &format!(r#"{{"fields":[{{{field}}}]}}"#));
    let nanos = T::new_list(T::Timestamp(TimeUnit::Nanosecond, None), true);
    let plan = |scan: Query| {
        let request = nativesource::ScanRequest::new(scan.schema().unwrap());
        scan.open().unwrap().plan_file_reads(&request).map(drop)
    };
    for (scan, reason) in [
        (scan().option("standIn", "3.4.4"), "not for 3.4.4"),
        (scan().option("standIn", "5.0.0"), "not for 5.0.0"),
        (scan().option("standInFor", "orc"), "the format orc"),
        (scan().option("ignoreCorruptFiles", "true"), "ignoreCorruptFiles"),
        (scan().option("parquet.crypto.factory.class", "a.B"), "encryption"),
        (scan().columns(&[("_tmp_metadata_row_index", T::Int64)]), "row_index"),
        (scan().columns(&[("v", nanos)]), "the type of column 'v'"),
        (with(r#""name":"v","metadata":{"EXISTS_DEFAULT":"1"}"#), "'v' has a default"),
        (with(r#""name":"v","type":{"elementType":{"type":"udt"}}"#), "user-defined"),
    ] {
        let message = format!("{:#}", plan(scan).expect_err(reason));
        assert!(message.contains(reason), "{message}");
    }
    plan(with(r#""name":"unread","metadata":{"EXISTS_DEFAULT":"1"}"#)).unwrap();
}

#[test]
fn a_hint_does_not_hide_an_ancient_value_from_the_mode_exception() {
    let folder = Folder::new();
    let first = |scan: Query| scan.filter(compare("id", Equal, Literal::Long(0)));
    let scan = |path: &Path| {
        let scan = stand_in(path, "3.5.7").option("datetimeRebaseMode", "EXCEPTION");
        first(scan.option("int96RebaseMode", "EXCEPTION"))
    };
    for (last, is_read) in [(0, true), (-200_000, false)] {
        let days = Date32Array::from_iter_values((0..100).map(|id| last * (id / 99)));
        let path = folder.write("f", vec![("id", longs(0..100)), ("v", Arc::new(days))]);
        assert_eq!(rows(&scan(&path), &path).ok(), is_read.then_some(1));

        let path = folder.write_raw("required int64 id; required int96 v;", |group| {
            let mut leaf = group.next_column().unwrap().unwrap();
            let ColumnWriter::Int64ColumnWriter(ids) = leaf.untyped() else {
                unreachable!()
            };
            ids.write_batch(&Vec::from_iter(0..100), None, None)
                .unwrap();
            leaf.close().unwrap();
            let days = (0..100).map(|id| (2_440_588 + last * (id / 99)) as u32);
            let times = Vec::from_iter(days.map(|day| Int96::from(vec![0, 0, day])));
            let mut leaf = group.next_column().unwrap().unwrap();
            (leaf.typed::<Int96Type>().write_batch(&times, None, None)).unwrap();
            leaf.close().unwrap();
        });
        assert_eq!(rows(&scan(&path), &path).ok(), is_read.then_some(100));
    }
}

#[test]
fn hints_are_passed_over_if_sparks_filters_are_off() {
    let folder = Folder::new();
    let path = folder.write("f", vec![("id", longs(0..100))]);
    let scan = stand_in(&path, "4.1.2").filter(compare("id", Less, Literal::Long(3)));
    assert_eq!(rows(&scan, &path), Ok(3));
    assert_eq!(
        rows(&scan.option("filterPushdown", "false"), &path),
        Ok(100)
    );
}

#[test]
fn after_a_failure_the_metrics_say_where_spark_resumes() {
    const ROWS: i64 = 60_000;
    let folder = Folder::new();
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (from, step) = (random.i64(0..ROWS / 2), [1, 2, 50][random.usize(..3)]);
        let bad = random.i64(from + 100..ROWS) / step * step;
        let text = (0..ROWS).map(|id| [if id == bad { 0xff } else { b'a' }]);
        let columns = vec![
            ("id", longs(0..ROWS)),
            ("rest", longs((0..ROWS).map(|id| id % step))),
            ("text", Arc::new(BinaryArray::from_iter_values(text)) as _),
        ];
        let properties = WriterProperties::builder()
            .set_dictionary_enabled(false)
            .set_max_row_group_row_count(Some(random.usize(3000..25_000)))
            .set_data_page_row_count_limit(1000);
        let path = folder.write_with("f", columns, properties);
        let scan = stand_in(&path, "4.1.2")
            .columns(&[("id", T::Int64), ("rest", T::Int64), ("text", T::Utf8)])
            .filter(compare("id", GreaterOrEqual, Literal::Long(from)))
            .filter(compare("rest", Equal, Literal::Long(0)));

        let mut batches = scan.range_reader(&path, 0, u64::MAX).unwrap();
        let given = batches.by_ref().map_while(Result::ok).flat_map(|batch| {
            let ids = batch.column(0).as_primitive::<Int64Type>();
            ids.values().to_vec()
        });
        let mut ids = Vec::from_iter(given);
        assert_eq!(scan.metric("rows_given"), ids.len() as u64);
        let passed = (ids.len() as u64 + scan.metric("rows_ruled_out")) as i64;
        assert!(passed <= bad, "seed {seed}");
        ids.extend(passed..ROWS);
        let matches = |id: &i64| *id >= from && id % step == 0;
        assert!(ids.is_sorted_by(|a, b| a < b), "seed {seed}");
        assert!(
            ids.into_iter()
                .filter(matches)
                .eq((0..ROWS).filter(matches))
        );
    }
}

#[test]
fn ranges_go_by_the_size_that_a_row_group_claims() {
    let folder = Folder::new();
    let path = folder.write("f", vec![("id", longs(0..5000))]);
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&File::open(&path).unwrap());
    let size = metadata.unwrap().row_group(0).compressed_size() as u64;
    let early = |path: &Path| {
        stand_in(path, "4.1.2")
            .range(path, 0, size / 2)
            .unwrap()
            .len()
    };
    assert_eq!(early(&path), 0);

    // The field after the row group's offset, which is 4, holds its size in three bytes.
    let field = |size: u64| {
        let zigzag = size << 1;
        let digits = [
            zigzag as u8 | 0x80,
            (zigzag >> 7) as u8 | 0x80,
            (zigzag >> 14) as u8,
        ];
        [&[0x08, 0x16][..], &digits].concat()
    };
    let mut bytes = fs::read(&path).unwrap();
    let at = bytes.windows(5).rposition(|window| window == field(size));
    bytes[at.unwrap()..][..5].copy_from_slice(&field(size / 2));
    fs::write(&path, bytes).unwrap();
    assert_eq!(early(&path), 1);
}
