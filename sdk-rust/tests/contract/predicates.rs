use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use nativesource::arrow::array::*;
use nativesource::arrow::compute::cast;
use nativesource::arrow::datatypes::TimeUnit::*;
use nativesource::arrow::datatypes::{DataType, Field, FieldRef, Int8Type};
use nativesource::predicate::{Expression, Filter, Literal};
use serde_json::{Value, json};

use crate::host::{Outcome, report_skipped};
use crate::{assert_fails, sources};

fn column(path: &[&str]) -> Value {
    json!({"type": "column", "name": path})
}

fn literal(data_type: &str, value: impl Into<Value>) -> Value {
    json!({"type": "literal", "dataType": data_type, "value": value.into()})
}

fn call(name: &str, children: impl IntoIterator<Item = Value>) -> Value {
    json!({"type": "function", "name": name, "children": Vec::from_iter(children)})
}

fn rows(batch: &RecordBatch, predicates: &[Value]) -> Outcome<Vec<usize>> {
    let run = || {
        let parsed = predicates
            .iter()
            .map(|json| Expression::from_json(&json.to_string()));
        let parsed = parsed.collect::<nativesource::Result<Vec<_>>>()?;
        Filter::new(&parsed, batch.schema_ref())?.evaluate(batch)
    };
    let wanted = run().map_err(|error| format!("{error:#}"))?;
    assert_eq!((wanted.len(), wanted.null_count()), (batch.num_rows(), 0));
    Ok(wanted.values().set_indices().collect())
}

/// The rows for which `array NAME operands` holds.
fn test(
    array: impl Array + 'static,
    name: &str,
    operands: impl IntoIterator<Item = Value>,
) -> Outcome<Vec<usize>> {
    let children = std::iter::once(column(&["c"])).chain(operands);
    rows(&sources::column(Arc::new(array)), &[call(name, children)])
}

/// A column of a file in compatibility/predicates.
fn case_column(column: &Value) -> (FieldRef, ArrayRef) {
    let values = column["values"].as_array().unwrap().iter();
    let texts = values.clone().map(|value| match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    });
    let texts = StringArray::from_iter(texts);
    let parsed_through = |types: &[DataType]| {
        let start = Arc::new(texts.clone()) as ArrayRef;
        let array = types
            .iter()
            .fold(start, |array, to| cast(&array, to).unwrap());
        assert_eq!(array.null_count(), texts.null_count());
        array
    };
    let ticks = |data_type: DataType| {
        let numbers = Int64Array::from_iter(values.clone().map(Value::as_i64));
        let storage = if matches!(data_type, DataType::Time32(_)) {
            DataType::Int32
        } else {
            DataType::Int64
        };
        let data = cast(&numbers, &storage).unwrap().to_data().into_builder();
        make_array(data.data_type(data_type).build().unwrap())
    };
    let zone = Some(column["zone"].as_str().unwrap_or("UTC").into());
    let array = match column["dataType"].as_str().unwrap() {
        "boolean" => parsed_through(&[DataType::Boolean]),
        "tinyint" => parsed_through(&[DataType::Int8]),
        "smallint" => parsed_through(&[DataType::Int16]),
        "int" => parsed_through(&[DataType::Int32]),
        "bigint" => parsed_through(&[DataType::Int64]),
        "float" => parsed_through(&[DataType::Float32]),
        "double" => parsed_through(&[DataType::Float64]),
        "decimal(9,2)" => parsed_through(&[DataType::Decimal128(9, 2)]),
        "decimal(38,0)" => parsed_through(&[DataType::Decimal128(38, 0)]),
        "string" => parsed_through(&[]),
        "date" => parsed_through(&[DataType::Int32, DataType::Date32]),
        "timestamp(0)" => ticks(DataType::Timestamp(Second, zone)),
        "timestamp(3)" => ticks(DataType::Timestamp(Millisecond, zone)),
        "timestamp" => ticks(DataType::Timestamp(Microsecond, zone)),
        "timestamp(9)" => ticks(DataType::Timestamp(Nanosecond, zone)),
        "timestamp_ntz(0)" => ticks(DataType::Timestamp(Second, None)),
        "timestamp_ntz(3)" => ticks(DataType::Timestamp(Millisecond, None)),
        "timestamp_ntz" => ticks(DataType::Timestamp(Microsecond, None)),
        "timestamp_ntz(9)" => ticks(DataType::Timestamp(Nanosecond, None)),
        "time(0)" => ticks(DataType::Time32(Second)),
        "time(3)" => ticks(DataType::Time32(Millisecond)),
        "time(6)" => ticks(DataType::Time64(Microsecond)),
        "time(9)" => ticks(DataType::Time64(Nanosecond)),
        "uuid" => {
            let number = |text: &str| u128::from_str_radix(&text.replace('-', ""), 16).unwrap();
            let bytes = texts.iter().map(|text| Some(number(text?).to_be_bytes()));
            Arc::new(FixedSizeBinaryArray::try_from_sparse_iter_with_size(bytes, 16).unwrap())
        }
        "binary" => {
            let bytes = texts.iter().map(|text| BASE64_STANDARD.decode(text?).ok());
            Arc::new(BinaryArray::from_iter(bytes))
        }
        "struct" => {
            let (fields, arrays, _) = StructArray::from(case_batch(&column["fields"])).into_parts();
            Arc::new(StructArray::new(fields, arrays, texts.nulls().cloned()))
        }
        other => panic!("the cases have a new type, {other}"),
    };
    let mut field = Field::new(
        column["name"].as_str().unwrap(),
        array.data_type().clone(),
        true,
    );
    if let Some(extension) = column["extension"].as_str() {
        field
            .metadata_mut()
            .insert("ARROW:extension:name", extension);
    }
    (field.into(), array)
}

fn case_batch(columns: &Value) -> RecordBatch {
    let columns = columns.as_array().unwrap().iter().map(case_column);
    StructArray::from(Vec::from_iter(columns)).into()
}

#[test]
fn agrees_with_the_other_evaluators() {
    run_cases(include_str!("../../../compatibility/predicates/cases.json"));
    run_cases(include_str!(
        "../../../compatibility/predicates/arrow-types.json"
    ));
}

fn run_cases(text: &str) {
    let file: Value = serde_json::from_str(text).unwrap();
    let batch = case_batch(&file["columns"]);
    let cases = file["cases"].as_array().unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let predicate = &case["predicate"];
        let truth = case["truth"].as_str().unwrap();
        let negated = call("NOT", [predicate.clone()]);
        for (asked, letter) in [(predicate.clone(), 'T'), (negated, 'F')] {
            let expected = truth.match_indices(letter).map(|(row, _)| row).collect();
            let found = rows(&batch, &[asked]);
            assert_eq!(found, Ok(expected), "where {predicate} is {letter}");
        }
    }
}

#[test]
fn agrees_with_the_cases_of_spark() {
    let Ok(text) = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../shared/data/predicate-cases.json"
    )) else {
        return report_skipped("Spark's predicate cases");
    };
    let file: Value = serde_json::from_str(&text).unwrap();
    let cells = |index: usize| {
        file["rows"]
            .as_array()
            .unwrap()
            .iter()
            .map(move |row| &row[index])
    };
    let ints = |index| {
        Arc::new(Int32Array::from_iter(
            cells(index).map(|cell| Some(cell.as_i64()? as i32)),
        )) as ArrayRef
    };
    let doubles = cells(2).map(|cell| cell.as_f64().or_else(|| cell.as_str()?.parse().ok()));
    let batch = RecordBatch::try_from_iter([
        ("id", ints(0)),
        ("i", ints(1)),
        ("d", Arc::new(Float64Array::from_iter(doubles))),
        (
            "s",
            Arc::new(StringArray::from_iter(cells(3).map(Value::as_str))),
        ),
    ])
    .unwrap();
    let cases = file["cases"].as_array().unwrap();
    assert_eq!(cases.len(), 28);
    for case in cases {
        let found = rows(&batch, case["predicates"].as_array().unwrap()).unwrap();
        assert_eq!(json!(found), case["rows"], "{}", case["sql"]);
    }
}

#[test]
fn floats_follow_spark() {
    let floats = || Float32Array::from(vec![-0.0, -f32::NAN, 0.1, f32::INFINITY]);
    assert_eq!(test(floats(), "=", [literal("float", 0.0)]), Ok(vec![0]));
    assert_eq!(
        test(
            floats(),
            "IN",
            [literal("float", 0.0), literal("float", 0.1)]
        ),
        Ok(vec![0, 2])
    );
    assert_eq!(
        test(floats(), ">", [literal("double", 0.1)]),
        Ok(vec![1, 2, 3])
    );
    assert_eq!(test(floats(), "=", [column(&["c"])]), Ok(vec![0, 1, 2, 3]));
}

#[test]
fn exact_numbers_compare_exactly_across_types() {
    let prices = || {
        Decimal128Array::from(vec![-150, 100, 10i128.pow(37)])
            .with_precision_and_scale(38, 2)
            .unwrap()
    };
    assert_eq!(
        test(prices(), "=", [literal("decimal(2,1)", "-1.5")]),
        Ok(vec![0])
    );
    assert_eq!(
        test(
            prices(),
            ">",
            [literal(
                "decimal(38,37)",
                "0.9999999999999999999999999999999999999"
            )]
        ),
        Ok(vec![1, 2])
    );
    assert_eq!(
        test(
            prices(),
            "IN",
            [literal("int", 1), literal("decimal(4,3)", "-1.501")]
        ),
        Ok(vec![1])
    );
    assert_eq!(
        test(
            Int8Array::from(vec![44, 127]),
            "<",
            [literal("bigint", 300)]
        ),
        Ok(vec![0, 1])
    );
    assert_eq!(
        test(
            UInt64Array::from(vec![0, u64::MAX]),
            ">",
            [literal("bigint", i64::MAX)]
        ),
        Ok(vec![1])
    );
    assert_fails(
        test(prices(), "=", [literal("double", 1.0)]),
        "cannot compare Decimal128(38, 2) with Float64",
    );
}

#[test]
fn compares_dates_timestamps_and_bytes_in_any_encoding() {
    assert_eq!(
        test(
            Date64Array::from(vec![-86_400_000, 0]),
            "<",
            [literal("date", 0)]
        ),
        Ok(vec![0])
    );
    let instants =
        || TimestampMillisecondArray::from(vec![-2, -1]).with_timezone("America/Los_Angeles");
    assert_eq!(
        test(instants(), ">", [literal("timestamp", -1_500)]),
        Ok(vec![1])
    );
    assert_fails(
        test(instants(), ">", [literal("timestamp_ntz", 0)]),
        "cannot compare Timestamp",
    );
    let bytes = || BinaryViewArray::from_iter_values([&[0xFF, 0][..], &[0x7F]]);
    assert_eq!(test(bytes(), ">", [literal("binary", "gA==")]), Ok(vec![0]));
    assert_eq!(
        test(bytes(), "STARTS_WITH", [literal("binary", "/w==")]),
        Ok(vec![0])
    );
    let words = || DictionaryArray::<Int8Type>::from_iter([Some("a%"), None, Some("ab")]);
    assert_eq!(
        test(words(), "ENDS_WITH", [literal("string", "%")]),
        Ok(vec![0])
    );
    assert_eq!(
        test(words(), "CONTAINS", [literal("string", "")]),
        Ok(vec![0, 2])
    );
    assert_eq!(test(words(), "IS_NULL", []), Ok(vec![1]));
}

#[test]
fn a_field_of_a_null_struct_is_null() {
    let fields = vec![Field::new("b", DataType::Int32, false)].into();
    let values = Arc::new(Int32Array::from(vec![1, 1, 2]));
    let batch = sources::column(Arc::new(StructArray::new(
        fields,
        vec![values],
        Some(vec![true, false, true].into()),
    )));
    let b = || column(&["c", "b"]);
    assert_eq!(
        rows(&batch, &[call("=", [b(), literal("int", 1)])]),
        Ok(vec![0])
    );
    assert_eq!(rows(&batch, &[call("IS_NULL", [b()])]), Ok(vec![1]));
    assert_eq!(
        rows(
            &batch,
            &[call("NOT", [call("<=>", [b(), literal("int", 1)])])]
        ),
        Ok(vec![1, 2])
    );
    assert_eq!(
        rows(&batch, &[call("IS_NOT_NULL", [column(&["c"])])]),
        Ok(vec![0, 2])
    );
    assert_fails(
        rows(&batch, &[call("IS_NULL", [column(&["c", "z"])])]),
        "there is no column 'c.z'",
    );
}

#[test]
fn any_child_can_be_any_node() {
    let batch = sources::column(Arc::new(Int64Array::from(vec![Some(1), None, Some(3)])));
    let (c, number) = (|| column(&["c"]), |value: i32| literal("int", value));
    let null = || literal("void", Value::Null);
    let small = || call("<", [c(), number(2)]);
    let cases = [
        (call(">", [number(2), c()]), vec![0]),
        (call("<", [number(1), number(2)]), vec![0, 1, 2]),
        (call("<=>", [null(), null()]), vec![0, 1, 2]),
        (call("IS_NULL", [small()]), vec![1]),
        (call("=", [small(), literal("boolean", false)]), vec![2]),
        (call("IN", [small(), literal("boolean", true)]), vec![0]),
        (call("IN", [number(3), number(7), c()]), vec![2]),
        (call("NOT", [call("IN", [c(), number(1), null()])]), vec![]),
        (call("NOT", [call("IN", [c()])]), vec![0, 1, 2]),
        (call("NOT", [call("AND", [small(), null()])]), vec![2]),
        (
            call(
                "STARTS_WITH",
                [literal("string", "ab"), literal("string", "a")],
            ),
            vec![0, 1, 2],
        ),
    ];
    for (predicate, expected) in cases {
        assert_eq!(
            rows(&batch, std::slice::from_ref(&predicate)),
            Ok(expected),
            "{predicate}"
        );
    }
}

#[test]
fn a_long_in_is_one_pass() {
    let evens = (0..100_000).map(|half| literal("bigint", half * 2));
    let found = test(Int64Array::from_iter_values(0..1_000_000), "IN", evens).unwrap();
    assert!(found.into_iter().eq((0..200_000).step_by(2)));
}

#[test]
fn a_literal_is_exact_or_does_not_parse() {
    let parse = |data_type: &str, value: &str| {
        let json = format!(r#"{{"type":"literal","dataType":"{data_type}","value":{value}}}"#);
        Expression::from_json(&json).map_err(|error| format!("{error:#}"))
    };
    // Rounding this to a double first would give the neighbouring float.
    assert_eq!(
        parse("float", "7.038531E-26"),
        Ok(Expression::Literal(Literal::Float(7.038531e-26)))
    );
    assert_fails(parse("tinyint", "128"), "too large");
    assert_fails(parse("float", "1e39"), "not a finite number");
    assert_fails(parse("decimal(3,1)", r#""1.25""#), "not a decimal(3,1)");
    assert_fails(parse("decimal(3,1)", r#""100.0""#), "not a decimal(3,1)");
    assert_fails(
        parse("interval day", "1"),
        "no literal of type interval day",
    );

    let deep = (0..100).fold(literal("boolean", true), |child, _| call("NOT", [child]));
    assert_fails(rows(&sources::numbers(), &[deep]), "recursion limit");
}

#[test]
fn units_of_time_are_never_rounded() {
    let nanos = || TimestampNanosecondArray::from(vec![999, 1_000, 1_001]).with_timezone("+02:00");
    assert_eq!(
        test(nanos(), "=", [literal("timestamp(9)", 1_001)]),
        Ok(vec![2])
    );
    assert_eq!(
        test(nanos(), "<=", [literal("timestamp", 1)]),
        Ok(vec![0, 1])
    );
    assert_eq!(
        test(nanos(), "<", [literal("timestamp(0)", i64::MAX)]),
        Ok(vec![0, 1, 2])
    );
    let mixed = [
        literal("timestamp(6)", 1),
        literal("void", Value::Null),
        literal("timestamp(9)", 999),
    ];
    assert_eq!(test(nanos(), "IN", mixed), Ok(vec![0, 1]));
    let seconds = || TimestampSecondArray::from(vec![i64::MIN, 1, i64::MAX]);
    assert_eq!(
        test(seconds(), ">", [literal("timestamp_ntz(9)", i64::MAX)]),
        Ok(vec![2])
    );
    assert_eq!(
        test(seconds(), "=", [literal("timestamp_ntz(3)", 1_001)]),
        Ok(vec![])
    );
    let times = || Time32MillisecondArray::from(vec![Some(1_000), None, Some(1_001)]);
    assert_eq!(test(times(), ">", [literal("time(3)", 1_000)]), Ok(vec![2]));
    assert_eq!(test(times(), "<=>", [literal("time(0)", 1)]), Ok(vec![0]));
    assert_eq!(
        test(times(), "<", [literal("time(9)", 1_000_000_001)]),
        Ok(vec![0])
    );
    for other in [
        literal("timestamp(3)", 1),
        literal("int", 1),
        literal("decimal(28,9)", "1"),
    ] {
        assert_fails(test(times(), "=", [other.clone()]), "cannot compare");
        assert_fails(test(seconds(), "=", [other]), "cannot compare");
    }
    assert_fails(
        test(times(), "=", [literal("time(3)", i64::MAX)]),
        "does not fit",
    );
    assert_fails(
        test(times(), "=", [literal("time(2)", 1)]),
        "no literal of type time(2)",
    );
}

#[test]
fn uuids_compare_as_unsigned_bytes() {
    let ids = || {
        FixedSizeBinaryArray::try_from_iter([1, u128::MAX].map(u128::to_be_bytes).iter()).unwrap()
    };
    let uuid = |text| literal("uuid", text);
    let one = "00000000-0000-0000-0000-000000000001";
    assert_eq!(
        test(ids(), ">", [uuid("7fffffff-ffff-ffff-ffff-ffffffffffff")]),
        Ok(vec![1])
    );
    assert_eq!(test(ids(), "IN", [uuid(one)]), Ok(vec![0]));
    assert_eq!(test(ids(), "<", [literal("binary", "AQ==")]), Ok(vec![0]));
    assert_eq!(
        test(ids(), "STARTS_WITH", [literal("binary", "/w==")]),
        Ok(vec![1])
    );
    for text in ["1-1-1-1-1", "+0000000-0000-0000-0000-000000000001"] {
        assert_fails(test(ids(), "=", [uuid(text)]), "not a uuid");
    }
}
