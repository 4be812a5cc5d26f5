//! The types and the values of `key=value` directories.

use file_listing::{DirectoryColumns, Selection};
use nativesource::Result;
use nativesource::arrow::array::{ArrayRef, AsArray};
use nativesource::arrow::datatypes::{DataType, Field, Fields, TimeUnit, TimestampMicrosecondType};
use nativesource::arrow::util::display::array_value_to_string;

use crate::{assert_fails, describe, find, tree};

/// The value of the first of the directories `k=value`, in the type that all of them give.
fn first_value(
    name: &str,
    values: &[&str],
    selection: Selection,
    options: &[(&str, &str)],
) -> Result<ArrayRef> {
    let files = Vec::from_iter(values.iter().map(|value| format!("k={value}/f")));
    let root = tree(name, &Vec::from_iter(files.iter().map(String::as_str)));
    let listing = find(&root, selection, &[&[("path", "@")], options].concat())?;
    let schema = listing.schema(&Fields::empty())?;
    let columns = DirectoryColumns::new(listing.keys, &schema, schema.clone(), false);
    Ok(columns.constants(&listing.files[0].values)?[&0].clone())
}

#[test]
fn a_value_is_a_number_only_if_it_prints_back_the_same() {
    use DataType::*;
    let type_of = |values: &[&str]| {
        let value = first_value("numbers", values, Selection::All, &[]);
        value.unwrap().data_type().clone()
    };
    let (widest, too_wide) = ("9".repeat(38), format!("1{}", "0".repeat(38)));
    for (values, data_type) in [
        (&["0", "-1", "00", "01", "12", "100"][..], Int32),
        (&["1", "-3000000000"], Int64),
        (&["1", &widest], Decimal128(38, 0)),
        (
            &[
                "1",
                "1.0",
                "-0.0",
                "0.001",
                "1.0E-4",
                "1.23456785E7",
                "NaN",
                "-Infinity",
            ],
            Float64,
        ),
        (&["1.5", "9007199254740993"], Utf8),
        (&["1.5", &widest], Utf8),
        (&["02134", "10001"], Utf8),
    ] {
        assert_eq!(type_of(values), data_type, "{values:?}");
    }
    let texts = "007 -01 -0 +1 1e5 1E5 1.0E10 1.50 1. .5 01.5 1d 1f 0x1 0.0001 0.10000000000000000001 inf -NaN";
    for text in texts
        .split(' ')
        .chain([" 1", &too_wide, "2016-12-31 23%3A59%3A60", "10%3A00%3A00"])
    {
        assert_eq!(type_of(&[text]), Utf8, "{text}");
    }
}

#[test]
fn timestamps_are_in_utc_or_in_the_given_zone() {
    let value = |selection, options: &[_]| {
        first_value("zones", &["1970-01-01 09%3A00%3A00"], selection, options)
    };
    let hours = |selection, options: &[_]| {
        let value = value(selection, options).unwrap();
        value.as_primitive::<TimestampMicrosecondType>().value(0) as f64 / 3.6e9
    };
    assert_eq!(hours(Selection::All, &[]), 9.0);
    for (zone, expected) in [
        ("Z", 9.0),
        ("+08:00", 1.0),
        ("GMT-5", 14.0),
        ("UTC+0530", 3.5),
    ] {
        assert_eq!(hours(Selection::Spark, &[("timeZone", zone)]), expected);
    }
    // The session's zone is not known, and only a timestamp needs it.
    assert_fails(value(Selection::Spark, &[]), "'timeZone' must name a zone");
    first_value("zones", &["1"], Selection::Spark, &[("timeZone", "PST")]).unwrap();

    let type_with = |option| {
        value(Selection::Spark, &[option])
            .unwrap()
            .data_type()
            .clone()
    };
    let local = DataType::Timestamp(TimeUnit::Microsecond, None);
    assert_eq!(type_with(("timestampType", "TIMESTAMP_NTZ")), local);
    assert_eq!(type_with(("inferDirectoryTypes", "false")), DataType::Utf8);
}

#[test]
fn options_choose_the_directories_that_count() {
    let root = tree("base", &["a=1/b=x/f", "a=2/f"]);
    let names = |options: &[_]| describe(&root, find(&root, Selection::All, options));
    assert_eq!(
        names(&[("path", "@/a=1/*/f"), ("basePath", "@")]),
        "a=1/b=x/f:1:x"
    );
    assert_eq!(
        names(&[("path", "@"), ("recursiveFileLookup", "true")]),
        "a=1/b=x/f a=2/f"
    );
    let detour = [("path", "@/a=1/b=x/../../a=2"), ("basePath", "@/a=1")];
    assert_fails(
        find(&root, Selection::All, &detour),
        "a directory that holds",
    );
}

#[test]
fn the_last_day_of_the_calendar_is_a_date_and_a_timestamp() {
    let value = |text| first_value("last_day", &[text], Selection::All, &[]).unwrap();
    assert_eq!(
        array_value_to_string(&value("9999-12-31"), 0).unwrap(),
        "9999-12-31"
    );
    let last = value("9999-12-31 23%3A59%3A59");
    let last = last.as_primitive::<TimestampMicrosecondType>().value(0);
    assert_eq!(last, 253_402_300_799_000_000);
}

#[test]
fn a_value_takes_the_type_of_the_files_column_exactly_or_not_at_all() {
    use DataType::*;
    use TimeUnit::*;
    let value = |text: &str, data_type: &DataType| -> Result<String> {
        let root = tree("own_types", &[&format!("k={text}/f")]);
        let listing = find(&root, Selection::All, &[("path", "@")])?;
        let schema = listing.schema(&vec![Field::new("k", data_type.clone(), true)].into())?;
        let columns = DirectoryColumns::new(listing.keys, &schema, schema.clone(), false);
        let value = &columns.constants(&listing.files[0].values)?[&0];
        assert_eq!(value.data_type(), data_type);
        Ok(array_value_to_string(value, 0)?)
    };
    let (nanos, wide) = (
        Timestamp(Nanosecond, None),
        format!("{}.25", "9".repeat(48)),
    );
    let zoned = Timestamp(Millisecond, Some("+02:00".into()));
    for (text, data_type, expected) in [
        (
            "1969-12-31 23%3A59%3A59.999999999",
            &nanos,
            "1969-12-31T23:59:59.999999999",
        ),
        (
            "2025-06-02 06%3A00%3A00.125%2B0100",
            &zoned,
            "2025-06-02T07:00:00.125+02:00",
        ),
        (
            "2025-06-02 06%3A00%3A00Z",
            &zoned,
            "2025-06-02T08:00:00+02:00",
        ),
        ("10%3A00%3A01", &Time32(Second), "10:00:01"),
        (
            "10%3A00%3A01.000000002",
            &Time64(Nanosecond),
            "10:00:01.000000002",
        ),
        ("1.5", &Float16, "1.5"),
        (&wide, &Decimal256(50, 2), &wide),
        ("-1.50", &Decimal128(3, 1), "-1.5"),
        ("ab", &FixedSizeBinary(2), "6162"),
        (
            "00112233-4455-6677-8899-aabbccddeeff",
            &FixedSizeBinary(16),
            "00112233445566778899aabbccddeeff",
        ),
    ] {
        assert_eq!(value(text, data_type).unwrap(), expected);
    }
    for (text, data_type) in [
        ("9999-12-31 00%3A00%3A00", &nanos),
        ("2016-12-31 23%3A59%3A60", &nanos),
        ("2025-06-02 06%3A00%3A00.0001", &zoned),
        ("10%3A00%3A01.5", &Time32(Second)),
        (&wide, &Decimal256(50, 1)),
        (&wide, &Decimal256(49, 2)),
        ("abcd", &FixedSizeBinary(2)),
        ("abc", &FixedSizeBinary(2)),
    ] {
        assert_fails(value(text, data_type), "does not fit the column 'k'");
    }
}
