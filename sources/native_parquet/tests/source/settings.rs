//! Spark's settings for reads. The Java tests compare most of them with Spark itself.

use std::fs;
use std::sync::Arc;

use arrow::array::*;
use arrow::datatypes::{DataType, Field};
use nativesource::FileFormat;

use crate::files::{Folder, longs};
use crate::scan::{Query, query};
use crate::writing::assert_fails;

#[test]
fn corrupt_files_are_skipped_on_request_and_sound_ones_never() {
    let folder = Folder::new();
    let (first, second) = (
        folder.as_ref().join("a"),
        folder.write("b", vec![("v", longs([1]))]),
    );
    fs::write(&first, "not Parquet").unwrap();
    let mut damaged = fs::read(&second).unwrap();
    damaged[4..20].fill(0xff);
    fs::write(folder.as_ref().join("c"), damaged).unwrap();
    query(&folder).fails_with("a: it is not a Parquet file");

    let lenient = query(&folder).option("ignoreCorruptFiles", "true");
    assert_eq!(lenient.rows(), ["1"]);
    assert_eq!(lenient.metric("corrupt_files"), 2);
    assert_eq!(lenient.clone().option("partitionBytes", "1").rows(), ["1"]);
    assert!(lenient.range(&first, 0, 99).unwrap().is_empty());
    assert_eq!(
        lenient.open().unwrap().infer_file_schema(&[first]).unwrap(),
        None
    );

    let text = lenient.columns(&[("v", DataType::Utf8)]);
    text.fails_with("expected Utf8 but the file has INT64");
    folder.write(
        "b",
        vec![("v", Arc::new(BinaryArray::from_iter_values([b"\xff"])))],
    );
    fs::remove_file(folder.as_ref().join("c")).unwrap();
    text.fails_with("not UTF-8");
}

#[test]
fn a_forbidden_null_a_missing_codec_and_a_failed_read_are_not_damage() {
    let folder = Folder::new();
    let nulls: ArrayRef = Arc::new(Int64Array::from(vec![Some(1), None]));
    let inner = StructArray::try_from(vec![("a", nulls.clone())]).unwrap();
    let path = folder.write("f", vec![("v", nulls), ("s", Arc::new(inner))]);
    let lenient = query(&path).option("ignoreCorruptFiles", "true");
    let required = |name| Field::new(name, DataType::Int64, false);
    for field in [
        required("v"),
        Field::new_struct("s", vec![required("a")], true),
    ] {
        lenient
            .clone()
            .fields(vec![field])
            .fails_with("non-nullable");
    }

    assert_fails(lenient.range(folder.as_ref(), 0, 99), "Is a directory");

    // In the footer, a chunk's codec follows its path.
    let mut bytes = fs::read(&path).unwrap();
    let at = bytes.windows(5).position(|w| w == b"\x18\x01v\x15\x00");
    bytes[at.unwrap() + 4] = 6;
    fs::write(&path, bytes).unwrap();
    lenient.fails_with("it is compressed with LZO");
}

#[test]
fn an_encrypted_file_with_a_plain_footer_is_not_damage() {
    let folder = Folder::new();
    folder.write("a", vec![("v", longs([1]))]);
    let path = folder.write("secret", vec![("v", longs([2]))]);
    let mut bytes = fs::read(&path).unwrap();
    bytes[4..20].fill(0xff);
    // Such a footer ends with field 8, here an empty AES_GCM_V1, and a nonce and a tag follow it.
    let ending = [&b"\x0c\x10\x1c\0\0\0"[..], &[7; 28]].concat();
    let trailer = bytes.split_off(bytes.len() - 9);
    let length = u32::from_le_bytes(trailer[1..5].try_into().unwrap()) - 1 + ending.len() as u32;
    let encrypted = [&bytes[..], &ending, &length.to_le_bytes(), b"PAR1"].concat();
    fs::write(&path, encrypted).unwrap();

    const CAUSE: &str = "secret: it is encrypted";
    query(&folder).fails_with(CAUSE);
    let lenient = query(&folder).option("ignoreCorruptFiles", "true");
    lenient.fails_with(CAUSE);
    assert_fails(lenient.range(&path, 0, 99), CAUSE);
    assert_fails(lenient.open().unwrap().infer_file_schema(&[path]), CAUSE);
}

#[test]
fn a_directory_stands_for_a_column_in_another_case_only_if_case_does_not_count() {
    let folder = Folder::new();
    folder.write("k=1/f", vec![("K", longs([2]))]);
    query(&folder).fails_with("its column 'K' has a value other than '1'");
    assert_eq!(
        query(&folder).option("caseSensitive", "true").rows(),
        ["2|1"]
    );
}

#[test]
fn inference_takes_the_first_path_or_merges_all() {
    let folder = Folder::new();
    let b = folder.write("b", vec![("y", longs([1])), ("X", longs([2]))]);
    let a = folder.write("a", vec![("x", longs([3]))]);
    let names = |options: Query| {
        let schema = options
            .open()?
            .infer_file_schema(&[b.clone(), a.clone()])?
            .unwrap();
        Ok(Vec::from_iter(
            schema.fields().iter().map(|field| field.name().clone()),
        ))
    };
    let merging = Query::default().option("mergeSchema", "true");
    assert_eq!(names(Query::default()).unwrap(), ["x"]);
    assert_eq!(names(merging.clone()).unwrap(), ["x", "y"]);
    assert_eq!(
        names(merging.clone().option("caseSensitive", "true")).unwrap(),
        ["x", "y", "X"]
    );

    folder.write("a", vec![("x", Arc::new(Int32Array::from(vec![3])))]);
    assert_fails(
        names(merging),
        "b: 'X': the types Int32 and Int64 cannot be merged",
    );
}

#[test]
fn a_file_that_names_no_calendar_is_read_by_the_rebase_mode() {
    let folder = Folder::new();
    let days = folder.write(
        "days",
        vec![("v", Arc::new(Date32Array::from(vec![-719_164])))],
    );
    let in_mode = |path, mode| query(path).option("datetimeRebaseMode", mode);
    assert_eq!(in_mode(&days, "CORRECTED").rows(), ["0000-12-30"]);
    assert_eq!(in_mode(&days, "legacy").rows(), ["0001-01-01"]);
    in_mode(&days, "EXCEPTION").fails_with("'datetimeRebaseMode' is EXCEPTION");

    let instants =
        TimestampMicrosecondArray::from(vec![-3_000_000_000_000_000]).with_timezone_utc();
    let instants = folder.write("instants", vec![("v", Arc::new(instants))]);
    let legacy = in_mode(&instants, "LEGACY");
    legacy.fails_with("the option 'legacyTimeZone'");
    let batch = legacy
        .option("legacyTimeZone", "America/Los_Angeles")
        .batch();
    let micros = batch.column(0).to_data().buffer::<i64>(0)[0];
    assert_eq!(micros, -3_000_000_422_000_000);
}

#[test]
fn inferred_types_follow_the_settings() {
    let folder = Folder::new();
    for (column, option, value, expected) in [
        ("binary v", "binaryAsString", "true", "Utf8"),
        ("binary v (BSON)", "binaryAsString", "true", "Binary"),
        (
            "int64 v (TIMESTAMP(NANOS,true))",
            "nanosAsLong",
            "true",
            "Int64",
        ),
        (
            "int64 v (TIMESTAMP(MICROS,false))",
            "inferTimestampNTZ",
            "false",
            "Timestamp(µs, \"UTC\")",
        ),
        (
            "int32 v (UNKNOWN)",
            "respectUnknownTypeAnnotation",
            "true",
            "Null",
        ),
        (
            "int32 v (UNKNOWN)",
            "respectUnknownTypeAnnotation",
            "false",
            "Int32",
        ),
    ] {
        let schema = query(without_rows(&folder, column))
            .option(option, value)
            .schema();
        assert_eq!(
            schema.unwrap().field(0).data_type().to_string(),
            expected,
            "{option}"
        );
    }
}

#[test]
fn settings_that_are_not_honoured_are_refused_where_they_matter() {
    let folder = Folder::new();
    let int96 = query(without_rows(&folder, "int96 v"));
    int96
        .clone()
        .option("int96AsTimestamp", "false")
        .fails_with("'int96AsTimestamp' is false");
    int96
        .option("int96TimestampConversion", "true")
        .fails_with("set 'int96TimestampConversion'");

    let inner = StructArray::try_from(vec![("a", longs([1]))]).unwrap();
    let nested = query(folder.write("f", vec![("s", Arc::new(inner))]));
    let nested = nested.option("returnNullStructIfAllFieldsMissing", "true");
    assert_eq!(nested.rows(), ["{a: 1}"]);
    let other = Field::new("b", DataType::Int64, true);
    let pruned = nested.columns(&[("s", DataType::Struct(vec![other].into()))]);
    pruned.fails_with("the file has none of its fields");
}

fn without_rows(folder: &Folder, column: &str) -> std::path::PathBuf {
    folder.write_raw(&format!("optional {column};"), |group| {
        group.next_column().unwrap().unwrap().close().unwrap();
    })
}
