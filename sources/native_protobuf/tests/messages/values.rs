//! Values that Spark's defaults would get wrong.

use nativesource::arrow::array::AsArray;
use nativesource::arrow::datatypes::{TimestampMicrosecondType, TimestampNanosecondType};

use crate::encode::*;
use crate::fixture::*;

const FIXED32: u64 = 7;
const UINT32: u64 = 13;

fn unsigned() -> Fixture {
    let fields = [
        scalar_field(OPTIONAL, INT64, "zero", 1),
        scalar_field(OPTIONAL, UINT32, "large", 2),
        scalar_field(OPTIONAL, FIXED32, "fixed", 3),
    ];
    let fixture = Fixture::new(&file_set("test", "proto3", &[message("Row", fields)]));
    let fixed = [&[3 << 3 | 5][..], &4_000_000_000_u32.to_le_bytes()].concat();
    fixture.write("a", [number(2, 4_000_000_000), fixed].concat());
    fixture
}

#[test]
fn zeros_and_unsigned_numbers_mean_what_protobuf_says() {
    assert_eq!(unsigned().rows(&[SINGLE]), ["0|4000000000|4000000000"]);
}

#[test]
fn two_options_give_sparks_values() {
    let as_in_spark = [
        SINGLE,
        ("emit.default.values", "false"),
        ("upcast.unsigned.ints", "false"),
    ];
    assert_eq!(unsigned().rows(&as_in_spark), ["|-294967296|-294967296"]);
}

#[test]
fn a_map_key_that_is_sent_twice_has_its_last_value() {
    let pair = [
        scalar_field(OPTIONAL, STRING, "key", 1),
        scalar_field(OPTIONAL, INT64, "value", 2),
    ];
    let pair = pair.iter().flat_map(|field| bytes(2, field));
    let is_map_entry = bytes(7, number(7, 1));
    let entry_type = bytes(1, "Entry")
        .into_iter()
        .chain(pair)
        .chain(is_map_entry);
    let messages = [
        bytes(4, Vec::from_iter(entry_type)),
        message("Row", [message_field(REPEATED, "Entry", "counts", 1)]),
    ];
    let fixture = Fixture::new(&file_set("test", "proto3", &messages));
    let entry = |key: &str, value| bytes(1, [bytes(1, key), number(2, value)].concat());
    let many = (0..100).flat_map(|value| entry(["x", "y"][value as usize % 2], value));
    fixture.write(
        "a",
        delimited([
            [entry("a", 1), entry("b", 2), entry("a", 3)].concat(),
            entry("a", 4),
            many.collect(),
        ]),
    );
    assert_eq!(
        fixture.rows(&[DELIMITED]),
        ["{b: 2, a: 3}", "{a: 4}", "{x: 98, y: 99}"]
    );
}

fn at(seconds: i64, nanos: u64) -> Fixture {
    let fixture = Fixture::of_rows();
    fixture.write(
        "a",
        bytes(4, [number(1, seconds as u64), number(2, nanos)].concat()),
    );
    fixture
}

fn micros(fixture: &Fixture, options: &[(&str, &str)]) -> i64 {
    let times = fixture.batches(options).unwrap()[0].column(3).clone();
    times.as_primitive::<TimestampMicrosecondType>().value(0)
}

#[test]
fn a_time_keeps_its_nanoseconds_where_the_host_has_them() {
    for (seconds, nanos, expected) in [
        (1, 2_003, 1_000_002_003),
        (-9_223_372_037, 145_224_192, i64::MIN),
    ] {
        let times = at(seconds, nanos).batches(&[SINGLE]).unwrap()[0]
            .column(3)
            .clone();
        assert_eq!(
            times.as_primitive::<TimestampNanosecondType>().value(0),
            expected
        );
    }
    let mut fixture = at(1, 2_003);
    fixture.spark_version = "4.2.0";
    assert_eq!(micros(&fixture, &[SINGLE]), 1_000_002);
}

#[test]
fn a_time_beyond_nanoseconds_fails_in_every_mode_with_the_cure() {
    let fixture = at(253_402_300_799, 0);
    fixture.assert_fails(
        &[SINGLE, PERMISSIVE, IGNORE_CORRUPT],
        "column 'time': 253402300799 seconds do not fit in 64 bits as nanoseconds: set the option",
    );
    assert_eq!(
        micros(&fixture, &[SINGLE, ("times.as.nanos", "false")]),
        253_402_300_799_000_000
    );
}
