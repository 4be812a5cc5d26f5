//! Footers that disagree with themselves, or with the format.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use arrow::array::*;
use arrow::datatypes::{DataType, Field, Int64Type};
use serde_json::json;

use crate::files::{Folder, longs, with_footer};
use crate::scan::query;

/// An `i64` field of 1,234 that follows the field before it. In the footer of one column it stands for
/// the file's rows, the column's values and the row group's rows, in that order.
const COUNT: [u8; 3] = [0x16, 0xa4, 0x13];
const ROWS: i64 = 1234;

fn replace_counts(path: &Path, replacements: [&[u8]; 3]) {
    let mut bytes = fs::read(path).unwrap();
    let trailer = bytes.split_off(bytes.len() - 8);
    let length = u32::from_le_bytes(*trailer.first_chunk().unwrap()) as usize;
    let mut footer = bytes.split_off(bytes.len() - length);
    let places = Vec::from_iter((0..length).filter(|&at| footer[at..].starts_with(&COUNT)));
    assert_eq!(places.len(), 3);
    for (&at, replacement) in places.iter().zip(replacements).rev() {
        footer.splice(at..at + COUNT.len(), replacement.iter().copied());
    }
    let length = (footer.len() as u32).to_le_bytes();
    fs::write(path, [&bytes[..], &footer, &length, b"PAR1"].concat()).unwrap();
}

#[test]
fn row_counts_must_agree_even_for_a_scan_without_columns() {
    let folder = Folder::new();
    let (fewer, more) = (&[0x16, 0xa2, 0x13][..], &[0x16, 0xa6, 0x13][..]);
    for (counts, message) in [
        (
            [more, &COUNT, &COUNT],
            "claims 1235 rows, but its row groups have 1234",
        ),
        ([&[0x16, 0], &COUNT, &COUNT], "claims 0 rows"),
        (
            [fewer, &COUNT, fewer],
            "1233 rows, which disagrees with the 1234 values of its column 'v'",
        ),
        ([more, &COUNT, more], "1235 rows, which disagrees"),
        ([&COUNT, fewer, &COUNT], "the 1233 values"),
    ] {
        let path = folder.write("f", vec![("v", longs(0..ROWS))]);
        replace_counts(&path, counts);
        query(&path).fails_with(message);
        query(&path).columns(&[]).fails_with("/f: it is corrupt");
    }
    let lists = (0..ROWS).map(|n| Some([Some(n)]));
    let lists: ArrayRef = Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(lists));
    for count in [fewer, more] {
        let path = folder.write("f", vec![("v", lists.clone())]);
        replace_counts(&path, [count, &COUNT, count]);
        query(&path).columns(&[]).fails_with("which disagrees");
    }
}

#[test]
fn optional_fields_of_other_types_are_passed_over() {
    let folder = Folder::new();
    // The rest of a field: a list of one struct, a string, a map, a boolean, and a list of strings.
    let values: [(u8, &[u8]); 5] = [
        (9, b"\x1c\x15\x02\x00"),
        (8, b"\x03abc"),
        (11, b"\x01\x55\x02\x02"),
        (2, b""),
        (9, b"\x18\x01a"),
    ];
    for (kind, value) in values {
        // The count then needs its number in full.
        let before =
            |id: u8, count: u8| [&[kind, id * 2], value, &[6, count * 2], &COUNT[1..]].concat();
        for in_column in [11, 12, 14, 15, 16] {
            let path = folder.write("f", vec![("v", longs(0..ROWS))]);
            let in_file = if kind == 8 { 5 } else { 6 };
            replace_counts(
                &path,
                [&before(in_file, 3), &before(in_column, 5), &before(7, 3)],
            );
            assert_eq!(query(&path).batch().column(0), &longs(0..ROWS));
        }
    }
}

#[test]
fn a_stale_schema_of_sparks_gives_way_to_the_real_columns() {
    let field = |name, data_type| json!({"name": name, "type": data_type});
    let parent = |fields: Vec<_>| json!({"type": "struct", "fields": fields});
    let array = |element| json!({"type": "array", "elementType": element});
    let interval = || json!("interval day");
    let recorded = parent(vec![
        field("removed", json!("long")),
        field("retyped", json!("integer")),
        field("was_text", json!("string")),
        field("was_instant", json!("timestamp")),
        field("was_variant", json!("variant")),
        field("was_list", array(json!("long"))),
        field(
            "nested",
            parent(vec![field("old", json!("long")), field("kept", interval())]),
        ),
        field("list", array(json!("string"))),
        field("kept", interval()),
    ]);
    let long = |name| Arc::new(Field::new(name, DataType::Int64, true));
    let nested = StructArray::from(vec![(long("kept"), longs([0])), (long("new"), longs([7]))]);
    let list = ListArray::from_iter_primitive::<Int64Type, _, _>([Some([Some(8)])]);
    let columns = vec![
        ("kept", longs([1_000_000])),
        ("added", longs([2])),
        ("retyped", longs([1 << 40])),
        (
            "was_text",
            Arc::new(BinaryArray::from_iter_values([[0xff]])),
        ),
        (
            "was_instant",
            Arc::new(TimestampMicrosecondArray::from(vec![0])),
        ),
        ("was_variant", longs([5])),
        ("was_list", longs([6])),
        ("nested", Arc::new(nested)),
        ("list", Arc::new(list)),
    ];
    let footer = with_footer(&[("sql.parquet.row.metadata", &recorded.to_string())]);
    let folder = Folder::new();
    assert_eq!(
        query(folder.write_with("f", columns, footer)).rows(),
        ["PT1S|2|1099511627776|ff|1970-01-01T00:00:00|5|6|{kept: P0D, new: 7}|[8]"]
    );
}
