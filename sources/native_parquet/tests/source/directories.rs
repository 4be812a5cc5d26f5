//! `key=value` directories. The rules for their types have tests of their own, in `file_listing`.

use std::fs;
use std::sync::Arc;

use arrow::array::{AsArray, StringArray};
use arrow::datatypes::{DataType, TimeUnit, TimestampMicrosecondType};
use nativesource::predicate::{Comparison, Literal};

use crate::files::{Folder, longs};
use crate::scan::{Query, compare, query};

fn table(directories: &[&str]) -> Folder {
    let folder = Folder::new();
    for (id, directory) in (0..).zip(directories) {
        folder.write(&format!("{directory}/f"), vec![("id", longs([id]))]);
    }
    folder
}

#[test]
fn types_are_inferred_from_all_values() {
    use DataType::*;
    for (directories, data_type, rows) in [
        (
            &["k=07", "k=__HIVE_DEFAULT_PARTITION__"][..],
            Int32,
            "0|7 1|null",
        ),
        (&["k=1", "k=3000000000"], Int64, "0|1 1|3000000000"),
        (&["k=1", "k=1.5"], Float64, "0|1.0 1|1.5"),
        (&["k=1.5", "k=3000000000"], Utf8, "0|1.5 1|3000000000"),
        (&["k=1", "k=1e3"], Utf8, "0|1 1|1e3"),
        (&["k=02134", "k=10001"], Utf8, "0|02134 1|10001"),
        (&["k=", "k=x"], Utf8, "0| 1|x"),
        (&["k=2024-02-29"], Date32, "0|2024-02-29"),
        (&["k=2023-02-29"], Utf8, "0|2023-02-29"),
        (
            &["k=a%2Fb%3D%25 %zz", "k=inf", "k=true"],
            Utf8,
            "0|a/b=% %zz 1|inf 2|true",
        ),
        (&["k=__HIVE_DEFAULT_PARTITION__"], Null, "0|null"),
    ] {
        let folder = table(directories);
        assert_eq!(
            query(&folder).schema().unwrap().field(1).data_type(),
            &data_type
        );
        assert_eq!(query(&folder).rows().join(" "), rows);
    }
}

#[test]
fn timestamps_are_in_the_given_zone() {
    let folder = table(&["t=1970-01-01 09%3A00%3A01", "t=1970-01-02"]);
    let batch = query(&folder).option("timeZone", "UTC").batch();
    let micros = batch.column(1).as_primitive::<TimestampMicrosecondType>();
    assert_eq!(micros.values(), &[32_401_000_000, 86_400_000_000]);
    let local = [("t", DataType::Timestamp(TimeUnit::Microsecond, None))];
    assert_eq!(
        query(&folder).columns(&local).rows(),
        ["1970-01-01T09:00:01", "1970-01-02T00:00:00"]
    );
}

#[test]
fn a_users_schema_gives_the_types() {
    let folder = table(&["k=007/j=x"]);
    let scan = query(&folder).columns(&[("K", DataType::Utf8), ("id", DataType::Int64)]);
    assert_eq!(scan.rows(), ["007|0"]);
    let scan = query(&folder).columns(&[("j", DataType::Int32)]);
    scan.fails_with("the directory value 'x' does not fit the column 'j'");
}

#[test]
fn a_column_of_the_file_keeps_its_type_and_must_agree_with_its_directory() {
    let folder = Folder::new();
    let write = |codes: [Option<&str>; 2]| {
        let codes = Arc::new(StringArray::from(codes.to_vec()));
        folder.write("code=7/f", vec![("code", codes), ("id", longs([1, 2]))]);
    };
    write([Some("7"), None]);
    let schema = query(&folder).schema().unwrap();
    assert_eq!(schema.field(0).data_type(), &DataType::Utf8);
    assert_eq!(query(&folder).rows(), ["7|1", "7|2"]);
    assert_eq!(
        query(&folder).columns(&[("code", DataType::Int32)]).rows(),
        ["7", "7"]
    );

    write([Some("7"), Some("007")]);
    let cause = "code=7/f: its column 'code' has a value other than '7'";
    query(&folder).fails_with(cause);
    let seven = compare("code", Comparison::Equal, Literal::String("7".into()));
    query(&folder).filter(seven).select(&[1]).fails_with(cause);
    let own = query(&folder).option("recursiveFileLookup", "true");
    assert_eq!(own.rows(), ["7|1", "007|2"]);
}

#[test]
fn spark_gets_the_files_and_the_schema_of_its_own_reader() {
    let folder = table(&[".", "backup"]);
    assert_eq!(query(&folder).rows(), ["1", "0"]);
    assert_eq!(query(&folder).in_spark().rows(), ["0"]);

    // Spark sorts whole paths, in which `-` comes before `/`.
    let folder = Folder::new();
    folder.write("k=a/f", vec![("x", longs([1]))]);
    folder.write("k=a-b/f", vec![("y", longs([2]))]);
    assert_eq!(query(&folder).in_spark().rows(), ["null|a", "2|a-b"]);
    folder.write("_common_metadata", vec![("x", longs([])), ("y", longs([]))]);
    assert_eq!(query(&folder).in_spark().rows(), ["1|null|a", "null|2|a-b"]);
}

#[test]
fn files_in_other_directories_are_not_opened() {
    let folder = table(&["k=1", "k=2"]);
    fs::write(folder.as_ref().join("k=2/f"), "broken").unwrap();
    let scan = query(&folder).filter(compare("k", Comparison::Less, Literal::Integer(2)));
    assert_eq!(scan.rows(), ["0|1"]);
    query(&folder).fails_with("k=2/f: it is not a Parquet file");
}

#[test]
fn each_of_several_paths_gives_only_the_directories_below_it() {
    let folder = table(&["a=1/k=1", "a=2/k=x"]);
    let scan = |paths: &str| {
        let paths = paths.replace('@', folder.as_ref().to_str().unwrap());
        Query::default().option("paths", &paths)
    };
    assert_eq!(scan(r#"["@/a=2/k=x", "@/a=1/k=1/f"]"#).rows(), ["1", "0"]);
    assert_eq!(scan(r#"["@/a=1", "@/a=2"]"#).rows(), ["0|1", "1|x"]);
    scan(r#"["@/a=1", "@/a=2/k=x"]"#).fails_with("conflicting columns");
}

#[test]
fn conflicting_directories_are_refused() {
    for (directories, message) in [
        (&["a=1", "b=1"][..], r#"conflicting columns: ["a"] for"#),
        (&["a=1/A=2"], "two directories give the column 'A'"),
        (&["=a"], "'=a' needs a key"),
    ] {
        let folder = table(directories);
        query(&folder).fails_with(message);
    }
}
