//! Descriptors and options.

use crate::encode::*;
use crate::fixture::*;

fn id() -> [Vec<u8>; 1] {
    [scalar_field(OPTIONAL, INT64, "id", 1)]
}

#[test]
fn unusable_descriptors_are_refused_with_the_cure() {
    let with = |syntax, content: &[Vec<u8>]| file_set("test", syntax, content);
    let row = |field| with("proto2", &[message("Row", [field])]);
    let cases = [
        (
            b"syntax = \"proto3\";\n".to_vec(),
            "it is not a FileDescriptorSet: make one with protoc",
        ),
        (Vec::new(), "it is not a FileDescriptorSet"),
        (
            row(message_field(OPTIONAL, ".other.Part", "part", 1)),
            "field test.Row.part: its type other.Part is missing: make the set with protoc --include_imports",
        ),
        (
            row(scalar_field(OPTIONAL, INT64, "id", 0)),
            "field test.Row.id: its number is not valid",
        ),
        (
            row([id().concat(), bytes(7, "x")].concat()),
            "its default is not valid",
        ),
        (
            with("editions", &[number(14, 1002)]),
            "test.proto has the edition with number 1002, but only editions 2023 and 2024",
        ),
        (
            with("proto3", &[message("Other", id())]),
            "names none of the descriptor's messages, which include: test.Other",
        ),
        (
            row(message_field(OPTIONAL, "Row", "next", 1)),
            "field test.Row.next is recursive: set recursive.fields.max.depth",
        ),
    ];
    for (descriptor, cause) in cases {
        Fixture::new(&descriptor).assert_fails(&[], cause);
    }
}

#[test]
fn a_short_name_must_fit_one_message() {
    let set = |package| file_set(package, "proto3", &[message("Row", id())]);
    let fixture = Fixture::new(&[set("a"), set("b"), set("a")].concat());
    fixture.write("a", number(1, 7));
    fixture.assert_fails(
        &[SINGLE],
        "the option 'message' is ambiguous: give one of a.Row, b.Row",
    );
    assert_eq!(fixture.rows(&[SINGLE, ("message", "b.Row")]), ["7"]);
}

#[test]
fn schemas_that_explode_are_refused() {
    let fields = (1..10).map(|tag| message_field(OPTIONAL, "Row", &format!("f{tag}"), tag));
    let wide = Fixture::new(&file_set("test", "proto3", &[message("Row", fields)]));
    wide.assert_fails(
        &[("recursive.fields.max.depth", "10")],
        "more than 100000 fields",
    );
    wide.assert_fails(
        &[("recursive.fields.max.depth", "11")],
        "a number from 1 to 10",
    );

    let link = |index| {
        message(
            &format!("M{index}"),
            [message_field(
                OPTIONAL,
                &format!("M{}", index + 1),
                "next",
                1,
            )],
        )
    };
    let chain: Vec<_> = (0..5000)
        .map(link)
        .chain([message("M5000", id())])
        .collect();
    let deep = Fixture::new(&file_set("test", "proto3", &chain));
    deep.assert_fails(
        &[("message", "M0")],
        "field test.M30.next is nested more than 30 deep",
    );
}

#[test]
fn long_texts_are_not_copied_without_bound() {
    let text = [
        scalar_field(OPTIONAL, STRING, "text", 1),
        bytes(7, "x".repeat(1 << 20)),
    ]
    .concat();
    let next = |tag| message_field(OPTIONAL, "Row", &format!("f{tag}"), tag);
    let tree = message("Row", [text, next(2), next(3)]);
    Fixture::new(&file_set("test", "proto2", &[tree])).assert_fails(
        &[("recursive.fields.max.depth", "10")],
        "names and defaults of the schema's fields would have more than 64 MiB",
    );
    Fixture::new(&file_set(
        &"p".repeat(1024),
        "proto2",
        &[message("Row", id())],
    ))
    .assert_fails(&[], "ppp... has more than 1024 bytes");
}

#[test]
fn a_map_entry_cannot_hold_itself() {
    let pair = [
        scalar_field(OPTIONAL, INT64, "key", 1),
        message_field(REPEATED, "Row", "value", 2),
    ];
    let entry = [
        bytes(1, "Row"),
        bytes(2, &pair[0]),
        bytes(2, &pair[1]),
        bytes(7, number(7, 1)),
    ];
    let fixture = Fixture::new(&file_set("test", "proto3", &[bytes(4, entry.concat())]));
    fixture.assert_fails(&[], "test.Row is not a valid map entry");
}

#[test]
fn options_are_checked() {
    let fixture = Fixture::of_rows();
    fixture.assert_fails(&[("enums.as.int", "true")], "unknown option 'enums.as.int'");
    fixture.assert_fails(
        &[("mode", "DROPMALFORMED")],
        "must be one of: FAILFAST, PERMISSIVE",
    );
    fixture.assert_fails(
        &[("descriptor", "/no/such.desc")],
        "path does not exist: /no/such.desc",
    );
}
