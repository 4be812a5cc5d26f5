//! Apache's public test files, where they lie beside the repository.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow::array::*;
use arrow::compute::concat_batches;
use arrow::datatypes::{DataType, Int32Type, TimestampMicrosecondType};
use nativesource::predicate::Expression;
use nativesource::schema::convert;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels};
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{FileReader, SerializedFileReader};
use serde_json::Value;

use crate::files::Folder;
use crate::scan::query;

#[expect(
    clippy::explicit_write,
    reason = "the harness hides what a passing test prints"
)]
fn public(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../../shared/data")
        .join(name);
    if !path.exists() {
        writeln!(std::io::stderr(), "skipped: there is no {}", path.display()).unwrap();
    }
    path.exists().then_some(path)
}

/// The crate leaves the zone off INT96, where Spark sees an instant.
fn in_utc(data: ArrayData) -> ArrayRef {
    let data_type = match data.data_type() {
        DataType::Timestamp(unit, None) => DataType::Timestamp(*unit, Some("UTC".into())),
        other => other.clone(),
    };
    make_array(data.into_builder().data_type(data_type).build().unwrap())
}

#[test]
fn each_file_has_the_values_that_the_parquet_crate_finds() {
    let Some(directory) = public("parquet") else {
        return;
    };
    for entry in fs::read_dir(directory).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().unwrap() != "parquet" || path.ends_with("int96_from_spark.parquet") {
            continue;
        }
        // Unlike the crate's builder, this believes the row groups when the footer counts no rows.
        let file: Arc<dyn FileReader> =
            Arc::new(SerializedFileReader::new(File::open(&path).unwrap()).unwrap());
        let columns = file.metadata().file_metadata().schema_descr();
        let levels = parquet_to_arrow_field_levels(columns, ProjectionMask::all(), None).unwrap();
        let reader =
            ParquetRecordBatchReader::try_new_with_row_groups(&levels, &file, 1024, None).unwrap();
        let schema = reader.schema();
        let batches: Vec<_> = reader.map(Result::unwrap).collect();
        let expected = concat_batches(&schema, &batches).unwrap();
        let found = query(&path).batch();
        assert_eq!(found.num_columns(), expected.num_columns(), "{path:?}");
        for (found, expected) in found.columns().iter().zip(expected.columns()) {
            let expected = convert(&in_utc(expected.to_data()), found.data_type());
            assert_eq!(found, &expected.unwrap(), "{path:?}");
        }
    }
}

#[test]
fn int96_reaches_beyond_the_range_of_nanoseconds() {
    let Some(path) = public("parquet/int96_from_spark.parquet") else {
        return;
    };
    let batch = query(path).batch();
    let micros = batch.column(0).as_primitive::<TimestampMicrosecondType>();
    let expected = [
        Some(1704141296123456),
        Some(1704070800000000),
        Some(253402225200000000),
        Some(1735599600000000),
        None,
        Some(9089380393200000000),
    ];
    assert_eq!(Vec::from_iter(micros), expected);
}

#[test]
fn sparks_predicate_cases_hold_for_any_size_of_row_group() {
    let Some(path) = public("predicate-cases.json") else {
        return;
    };
    let json: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let values = |at: usize| {
        json["rows"]
            .as_array()
            .unwrap()
            .iter()
            .map(move |row| &row[at])
    };
    let integers = |at| {
        Arc::new(Int32Array::from_iter(
            values(at).map(|v| Some(v.as_i64()? as i32)),
        ))
    };
    let doubles = values(2).map(|v| v.as_f64().or_else(|| v.as_str()?.parse().ok()));
    let columns: Vec<(_, ArrayRef)> = vec![
        ("id", integers(0)),
        ("i", integers(1)),
        ("d", Arc::new(Float64Array::from_iter(doubles))),
        (
            "s",
            Arc::new(StringArray::from_iter(values(3).map(Value::as_str))),
        ),
    ];
    let folder = Folder::new();
    for rows in 1..=8 {
        let properties = WriterProperties::builder().set_max_row_group_row_count(Some(rows));
        let path = folder.write_with("f", columns.clone(), properties);
        for case in json["cases"].as_array().unwrap() {
            let predicates = case["predicates"].as_array().unwrap().iter();
            let predicates = predicates.map(|p| Expression::from_json(&p.to_string()).unwrap());
            let batch = predicates
                .fold(query(&path), |scan, p| scan.filter(p))
                .batch();
            let ids = batch.column(0).as_primitive::<Int32Type>().values();
            assert_eq!(Value::from(ids.to_vec()), case["rows"], "{}", case["sql"]);
        }
    }
}
