//! Bad and hostile records.

use crate::encode::*;
use crate::fixture::*;

#[test]
fn a_bad_record_is_named_or_leaves_nothing_behind() {
    let groups = [vec![0x4b; 101], vec![0x4c; 101]].concat();
    let cases = [
        (
            bytes(3, bytes(2, [0xff])),
            "field test.Part.b: a string is not UTF-8",
        ),
        (
            number(2, 1),
            "field test.Row.name: its wire type is not the one",
        ),
        (
            vec![0x12, 0xff, 0xff, 0xff, 0xff, 7],
            "field test.Row.name: a value runs past the end",
        ),
        (
            [vec![8], vec![0x80; 10]].concat(),
            "field test.Row.id: a varint is longer than 10 bytes",
        ),
        (
            vec![0, 0],
            "unknown field 0 of test.Row: a tag is not valid",
        ),
        (vec![0x4c], "the start and the end of a group do not match"),
        (
            groups,
            "unknown field 9 of test.Row: messages are nested more than 100 deep",
        ),
        (
            bytes(4, number(1, 1 << 62)),
            "field test.Row.time: 4611686018427387904 seconds do not fit",
        ),
    ];
    let good = |id| [row(id, "good"), bytes(3, bytes(2, "part"))].concat();
    for (fault, cause) in cases {
        let fixture = Fixture::of_rows();
        fixture.write(
            "a",
            delimited([good(1), [good(2), fault].concat(), good(3)]),
        );
        fixture.assert_fails(&[], &format!("a: the record at byte 17 is bad: {cause}"));
        let rows = fixture.rows(&[PERMISSIVE]);
        assert_eq!(
            rows,
            ["1|good|[{a: 0, b: part}]", "||", "3|good|[{a: 0, b: part}]"]
        );
        assert_eq!(fixture.metrics()[2..], [1, 0]);
    }
}

#[test]
fn any_number_of_fields_can_be_required() {
    let fields = (1..=70).map(|tag| scalar_field(REQUIRED, INT64, &format!("f{tag}"), tag));
    let fixture = Fixture::new(&file_set("test", "proto2", &[message("Row", fields)]));
    let without = |missing| {
        (1..=70)
            .filter(move |&tag| tag != missing)
            .flat_map(|tag| number(tag, tag))
    };
    for missing in [1, 62, 63, 70] {
        fixture.write("a", Vec::from_iter(without(missing)));
        fixture.assert_fails(
            &[SINGLE],
            &format!("the required field test.Row.f{missing} is missing"),
        );
    }
    fixture.write("a", Vec::from_iter(without(0)));
    assert_eq!(fixture.rows(&[SINGLE]), ["1|2|3"]);
}

#[test]
fn a_record_that_would_swell_past_the_limit_is_refused_in_every_mode() {
    let default = bytes(7, "x".repeat(1 << 20));
    let part = [[scalar_field(OPTIONAL, STRING, "text", 1), default].concat()];
    let messages = [
        message("Part", part),
        message("Row", [message_field(REPEATED, "Part", "parts", 1)]),
    ];
    let fixture = Fixture::new(&file_set("test", "proto2", &messages));
    fixture.write("a", bytes(1, []).repeat(100_000));
    fixture.assert_fails(&[SINGLE, PERMISSIVE], "the record at byte 0 is too large");
    fixture.assert_fails(&[SINGLE, IGNORE_CORRUPT], "out of memory");
}

#[test]
fn the_names_of_unknown_enum_numbers_count_towards_the_limit() {
    let name = "E".repeat(1000);
    let content = [
        enumeration(&name, &[("A", 0)]),
        message("Row", [enum_field(REPEATED, &name, "kinds", 1)]),
    ];
    let fixture = Fixture::new(&file_set("test", "proto3", &content));
    fixture.write("a", bytes(1, vec![1; 3_000_000]));
    fixture.assert_fails(&[SINGLE], "a: the record at byte 0 is too large");
}
