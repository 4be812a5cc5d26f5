//! Framing, batches, partitions, ranges and statistics.

use std::sync::Arc;

use nativesource::arrow::array::RecordBatch;
use nativesource::arrow::datatypes::{DataType, Field, Schema};
use nativesource::{FileRange, FileRead, ReadRequest, ReaderFactory, Result, Scan, ScanRequest};

use crate::encode::*;
use crate::fixture::*;

#[test]
fn records_of_any_size_cross_windows_and_batches() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut name = |id| "x".repeat(random.usize(..if id % 3000 == 0 { 400_000 } else { 200 }));
    let names: Vec<_> = (1..=10_000).map(|id| (id, name(id))).collect();
    let fixture = Fixture::of_rows();
    fixture.write(
        "a",
        delimited(names.iter().map(|(id, name)| row(*id, name))),
    );
    let expected = names.iter().map(|(id, name)| format!("{id}|{name}|[]"));
    assert!(fixture.rows(&[]).into_iter().eq(expected));
}

#[test]
fn large_records_make_short_batches() {
    let fixture = Fixture::of_rows();
    fixture.write("a", delimited(vec![row(1, &"x".repeat(1 << 20)); 40]));
    let batches = fixture.batches(&[]).unwrap();
    assert_eq!(
        Vec::from_iter(batches.iter().map(RecordBatch::num_rows)),
        [16, 16, 8]
    );
}

#[test]
fn single_messages_share_a_batch() {
    let fixture = Fixture::of_rows();
    fixture.write("a", row(1, "one"));
    fixture.write("b", []);
    fixture.write("c", row(3, "three"));
    let batches = fixture.batches(&[SINGLE]).unwrap();
    assert_eq!(batches.len(), 1);
    assert_eq!(text(&batches), ["1|one|[]", "0||[]", "3|three|[]"]);
    assert_eq!(fixture.metrics(), [3, 16, 0, 0]);
}

#[test]
fn a_file_that_could_be_one_message_needs_the_option() {
    let fixture = Fixture::of_rows();
    let both = [8, 8, 8, 8, 8, 8, 8, 0x88, 8];
    fixture.write("a", both);
    fixture.assert_fails(
        &[PERMISSIVE],
        "a: it can be read as a single test.Row: set the option 'framing'",
    );
    assert_eq!(fixture.rows(&[DELIMITED, PERMISSIVE]).len(), 1);
    assert_eq!(fixture.rows(&[SINGLE]), ["1032||[]"]);

    fixture.write("a", [row(1, &"x".repeat(300_000)), row(2, "y")].concat());
    fixture.assert_fails(&[], "it can be read as a single test.Row");
    assert_eq!(fixture.rows(&[SINGLE]), ["2|y|[]"]);
}

#[test]
fn records_whose_lengths_pass_for_tags_need_no_option() {
    let reading = [scalar_field(OPTIONAL, 1, "degrees", 1)];
    let fixture = Fixture::new(&file_set("test", "proto3", &[message("Row", reading)]));
    let record = [&[9][..], &21.5_f64.to_le_bytes()].concat();
    for count in [2, 20_000] {
        fixture.write("a", delimited(vec![&record; count]));
        assert_eq!(fixture.rows(&[SINGLE]).len(), 1);
        assert_eq!(fixture.rows(&[]), vec!["21.5"; count]);
    }
}

#[test]
fn one_message_of_a_newer_type_is_not_cut_into_records() {
    let fixture = Fixture::of_rows();
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..200 {
        let known = row(random.u64(..200), &"x".repeat(random.usize(..20)));
        let unknown = number(random.u64(5..20), random.u64(..200));
        fixture.write("a", [known, unknown].concat());
        fixture.assert_fails(&[PERMISSIVE], "it can be read as a single test.Row");
    }
}

#[test]
fn a_corrupt_file_that_is_ignored_keeps_the_rows_before_the_damage() {
    let fixture = Fixture::of_rows();
    let bad = [row(2, "two"), bytes(3, bytes(2, [0xff]))].concat();
    fixture.write("a", delimited([row(1, "one"), bad, row(3, "three")]));
    fixture.write("b", &delimited([row(4, "four"), row(5, "five")])[..12]);
    fixture.write("c", delimited([row(6, "six")]));
    assert_eq!(
        fixture.rows(&[DELIMITED, IGNORE_CORRUPT]),
        ["1|one|[]", "4|four|[]", "6|six|[]"]
    );
    assert_eq!(fixture.metrics()[2..], [0, 2]);
    fixture.assert_fails(
        &[IGNORE_CORRUPT],
        "with 'ignoreCorruptFiles', set the option 'framing'",
    );
}

#[test]
fn a_file_that_is_cut_off_fails_in_every_mode() {
    let fixture = Fixture::of_rows();
    let whole = delimited([row(1, "one"), row(2, &"x".repeat(200))]);
    for length in 9..whole.len() {
        fixture.write("a", &whole[..length]);
        let cause = match length {
            9 => "a: it is cut off in the length of the record at byte 8".into(),
            _ => format!(
                "a: it is cut off: the record at byte 8 has 205 bytes, but the file ends at byte {length}"
            ),
        };
        fixture.assert_fails(&[DELIMITED, PERMISSIVE], &cause);
    }
    fixture.write("a", []);
    assert!(fixture.rows(&[]).is_empty());
}

#[test]
fn hostile_lengths_are_refused_before_any_allocation() {
    let fixture = Fixture::of_rows();
    fixture.write("a", varint(u64::MAX));
    fixture.assert_fails(&[], "the record at byte 0 has 18446744073709551615 bytes");
    fixture.write("a", [0xff; 11]);
    fixture.assert_fails(&[], "the length of the record at byte 0 is not valid");
    let sparse = std::fs::File::create(fixture.write("a", [])).unwrap();
    sparse.set_len(1 << 31).unwrap();
    fixture.assert_fails(&[SINGLE], "a message must have less than 2 GiB");
}

fn read_ranges(columns: Vec<Field>, ranges: &[(u64, u64)]) -> Result<Vec<String>> {
    let fixture = Fixture::of_rows();
    let part = bytes(3, [number(1, 5), bytes(2, "b")].concat());
    let path = fixture.write("a", delimited([[row(1, "one"), part].concat(), row(2, "")]));
    let source = fixture.open(&[])?;
    let scan = ScanRequest::new(Arc::new(Schema::new(columns)));
    let mut batches = Vec::new();
    for &(start, length) in ranges {
        let path = path.clone();
        let request = ReadRequest::new(scan.clone(), fixture.task.clone());
        batches.extend(source.plan_file_reads(&scan)?.read(
            FileRange {
                path,
                start,
                length,
            },
            request,
        )?);
    }
    Ok(text(&batches.into_iter().collect::<Result<Vec<_>>>()?))
}

#[test]
fn ranges_give_each_row_once_in_the_requested_schema() {
    let part = Field::new_struct("item", vec![Field::new("B", DataType::Utf8, true)], true);
    let columns = vec![
        Field::new_list("parts", part, true),
        Field::new("id", DataType::Int64, true),
    ];
    let ranges = [(0, 0), (0, 3), (3, 100)];
    assert_eq!(
        read_ranges(columns, &ranges).unwrap(),
        ["[{B: b}]|1", "[]|2"]
    );
    assert_eq!(read_ranges(Vec::new(), &ranges).unwrap(), ["", ""]);
}

#[test]
fn a_column_that_the_message_lacks_is_refused() {
    let cause = |name, data_type| {
        let read = read_ranges(vec![Field::new(name, data_type, true)], &[(0, 1)]);
        format!("{:#}", read.unwrap_err())
    };
    assert_eq!(
        cause("other", DataType::Utf8),
        "the schema of test.Row has no field 'other'"
    );
    assert_eq!(
        cause("id", DataType::Utf8),
        "field 'id': expected Utf8 but found Int64"
    );
}

#[test]
fn statistics_follow_the_selected_columns() {
    let fixture = Fixture::of_rows();
    fixture.write("a", delimited(vec![row(1, &"x".repeat(100)); 10_000]));
    let source = fixture.open(&[]).unwrap();
    let estimate = |column| {
        let columns = Arc::new(schema(&source).project(&[column]).unwrap());
        source.statistics(&ScanRequest::new(columns)).unwrap()
    };
    assert_eq!(
        (estimate(0).rows, estimate(0).bytes),
        (Some(10_000), Some(80_000))
    );
    assert!((1_040_000..1_050_000).contains(&estimate(1).bytes.unwrap()));
}
