use std::sync::Arc;

use nativesource::arrow::datatypes::DataType::*;
use nativesource::arrow::datatypes::{DataType, Field, IntervalUnit, Schema, TimeUnit};
use nativesource::schema::{
    COLLATION_KEY, END_FIELD_KEY, START_FIELD_KEY, declared_field, declared_type,
};
use nativesource::wire::{Kind, data_type as kinds};

use crate::assert_fails;
use crate::host::{Host, Outcome};
use crate::sources::Script;

fn kind(field: Field) -> Outcome<Option<Kind>> {
    let script = Script::of(Arc::new(Schema::new(vec![field])), vec![]);
    let schema = Host::Version1
        .source("scripted", &[("script", &script.0)])?
        .schema()?;
    Ok(schema.unwrap().fields.remove(0).data_type.unwrap().kind)
}

fn field(data_type: DataType, metadata: &[(&str, &str)]) -> Field {
    let mut field = Field::new("c", data_type, true);
    for &(key, value) in metadata {
        field.metadata_mut().insert(key, value);
    }
    field
}

#[test]
fn maps_each_type_to_one_that_holds_it() {
    let cases = [
        (
            DataType::new_list(Null, false),
            DataType::new_list(Null, true),
        ),
        (UInt8, Int16),
        (UInt16, Int32),
        (UInt32, Int64),
        (UInt64, Decimal128(20, 0)),
        (Float16, Float32),
        (Decimal32(9, 2), Decimal128(9, 2)),
        (Decimal64(5, -3), Decimal128(8, 0)),
        (Decimal256(38, 38), Decimal128(38, 38)),
        (Date64, Date32),
        (
            Timestamp(TimeUnit::Second, Some("+02:00".into())),
            Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
        ),
        (
            Timestamp(TimeUnit::Nanosecond, Some("".into())),
            Timestamp(TimeUnit::Microsecond, None),
        ),
        (
            Interval(IntervalUnit::DayTime),
            Interval(IntervalUnit::MonthDayNano),
        ),
        (Dictionary(Int8.into(), Utf8View.into()), Utf8),
        (
            DataType::new_fixed_size_list(FixedSizeBinary(3), 2, false),
            DataType::new_list(Binary, false),
        ),
    ];
    for (actual, declared) in cases {
        assert_eq!(declared_type(&actual), Some(declared));
    }
}

#[test]
fn a_type_that_the_contract_lacks_has_no_kind() {
    let time = Time64(TimeUnit::Microsecond);
    let nested = Struct(
        vec![
            field(Int8, &[]),
            field(DataType::new_list(time.clone(), true), &[]),
        ]
        .into(),
    );
    for data_type in [time, Decimal256(39, 0), nested] {
        assert_eq!(kind(field(data_type, &[])), Ok(None));
    }
    let variant = [("ARROW:extension:name", "arrow.parquet.variant")];
    assert_eq!(
        kind(field(Struct(vec![field(Binary, &[])].into()), &variant)),
        Ok(None)
    );
    assert_eq!(
        Host::Version1.source("unreadable", &[]).unwrap().schema(),
        Ok(None)
    );
}

#[test]
fn metadata_carries_collations_and_interval_fields() {
    let collated = field(Utf8, &[(COLLATION_KEY, "UTF8_LCASE")]);
    let hours = field(
        Duration(TimeUnit::Microsecond),
        &[(START_FIELD_KEY, "hour"), (END_FIELD_KEY, "minute")],
    );
    assert_eq!(declared_field(&collated).as_ref(), Some(&collated));
    assert_eq!(declared_field(&hours).as_ref(), Some(&hours));
    assert_eq!(
        kind(collated),
        Ok(Some(Kind::String(kinds::String {
            collation: "UTF8_LCASE".into()
        })))
    );
    let expected = kinds::DayTimeInterval {
        start_field: 1,
        end_field: 2,
    };
    assert_eq!(kind(hours), Ok(Some(Kind::DayTimeInterval(expected))));
    let weeks = field(
        Interval(IntervalUnit::YearMonth),
        &[(END_FIELD_KEY, "week")],
    );
    assert_fails(kind(weeks), r#"among ["year", "month"] but found "week""#);
}

#[test]
fn nesting_stops_at_30() {
    let nested = |depth| {
        (0..depth).fold(field(Int8, &[]), |child, _| {
            field(Struct(vec![child].into()), &[])
        })
    };
    let deepest = Script::of(Arc::new(Schema::new(vec![nested(30)])), vec![]);
    assert_eq!(deepest.scan(Host::Version1).read_all(), Ok(vec![]));
    assert_fails(
        kind(nested(31)),
        "column 'c': its type is nested more than 30 deep",
    );
}

#[test]
fn refuses_a_nul_in_a_name() {
    assert_fails(
        kind(Field::new("a\0b", Int8, true)),
        "column 'a\\0b': a name cannot hold a NUL",
    );
}
