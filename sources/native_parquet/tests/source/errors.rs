//! Bad options and bad files.

use std::fs;
use std::sync::{Arc, Mutex};

use arrow::array::{ArrayRef, BooleanArray, StringArray, TimestampNanosecondArray};
use nativesource::log;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use crate::files::{Folder, longs};
use crate::scan::{Query, query};

#[test]
fn bad_options_are_named() {
    Query::default().fails_with("the option 'path' is required");
    query("f")
        .option("paht", "x")
        .fails_with("unknown option 'paht'");
    query("f")
        .option("partitionBytes", "0")
        .fails_with("'partitionBytes' must be a whole number");
    query("f")
        .option("timeZone", "Mars")
        .fails_with("'timeZone' must name a zone");
    query("no/such").fails_with("path does not exist: no/such");
    let empty = Folder::new();
    query(&empty).fails_with("there are no files in");
}

#[test]
fn bad_files_are_named_with_the_cause() {
    let folder = Folder::new();
    let path = folder.write("f", vec![("id", longs(0..100))]);
    let whole = fs::read(&path).unwrap();
    for (bytes, message) in [
        (&whole[..whole.len() - 1], "f: it is truncated"),
        (b"PAR1", "f: it is truncated"),
        (b"", "f: it is empty"),
        (b"id,name\n1,a\n2,b\n", "f: it is not a Parquet file"),
        (b"PARE....PARE", "f: it is encrypted"),
        (
            b"PAR1\xff\xff\0\0PAR1",
            "f: it is corrupt: its footer claims 65535 bytes",
        ),
        (b"PAR1\xff\x01\0\0\0PAR1", "f: its footer is corrupt"),
    ] {
        fs::write(&path, bytes).unwrap();
        query(&path).fails_with(message);
    }
}

#[test]
fn a_schema_that_would_overflow_the_stack_is_refused() {
    let folder = Folder::new();
    // The version, then a list of 131,072 required groups that have one child each.
    let group = b"\x35\x00\x18\x01g\x15\x02\x00";
    let footer = [&b"\x15\x02\x19\xfc\x80\x80\x08"[..], &group.repeat(1 << 17)].concat();
    let length = (footer.len() as u32).to_le_bytes();
    let path = folder.as_ref().join("f");
    fs::write(&path, [b"PAR1", &footer[..], &length, b"PAR1"].concat()).unwrap();
    query(path).fails_with("its schema nests more than 100 groups deep");
}

/// Damage may go unnoticed, since this writer's pages have no checksums. But it never yields an invalid array.
#[test]
fn damaged_pages_give_an_error_or_valid_arrays() {
    let folder = Folder::new();
    let mut random = fastrand::Rng::with_seed(3);
    let text = (0..400).map(|n| (n % 7 > 0).then(|| "é".repeat(n % 40)));
    let text: ArrayRef = Arc::new(StringArray::from_iter(text));
    let mut failures = 0;
    for case in 0..8 {
        let properties = WriterProperties::builder()
            .set_dictionary_enabled(case % 2 == 0)
            .set_compression([Compression::SNAPPY, Compression::UNCOMPRESSED][case / 4]);
        let columns = vec![
            ("id", longs((0..400).map(|n| n % 11))),
            ("text", text.clone()),
        ];
        let path = folder.write_with("f", columns, properties);
        let whole = fs::read(&path).unwrap();
        let footer = u32::from_le_bytes(whole[whole.len() - 8..][..4].try_into().unwrap());
        // A scan waits for the clock to pass a file's last write, so all are written first.
        let damaged = (0..250).map(|copy| {
            let mut bytes = whole.clone();
            bytes[random.usize(4..whole.len() - 8 - footer as usize)] = random.u8(..);
            let path = folder.as_ref().join(format!("{copy}.f"));
            fs::write(&path, bytes).unwrap();
            path
        });
        for path in Vec::from_iter(damaged) {
            if let Err(error) = query(&path).partitions() {
                assert!(format!("{error:#}").contains(".f: "), "{error:#}");
                failures += 1;
            }
        }
    }
    assert!(failures > 500, "{failures}");
}

#[test]
fn a_damaged_page_of_booleans_is_laid_to_its_column() {
    let folder = Folder::new();
    let flags: ArrayRef = Arc::new(BooleanArray::from(vec![true; 100]));
    let path = folder.write("f", vec![("first", flags.clone()), ("second", flags)]);
    let mut bytes = fs::read(&path).unwrap();
    bytes[4..12].fill(0xff);
    fs::write(&path, bytes).unwrap();
    query(&path).fails_with("column 'first'");
}

#[test]
fn nanosecond_timestamps_get_one_warning() {
    struct Records(Mutex<Vec<String>>);
    impl log::Log for Records {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }
        fn log(&self, record: &log::Record) {
            self.0.lock().unwrap().push(record.args().to_string());
        }
        fn flush(&self) {}
    }
    static RECORDS: Records = Records(Mutex::new(Vec::new()));
    log::set_logger(&RECORDS).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    let folder = Folder::new();
    for name in ["a", "b"] {
        let nanos = Arc::new(TimestampNanosecondArray::from(vec![1]));
        folder.write(name, vec![("id", longs([1])), ("seen_at", nanos)]);
    }
    query(&folder).partitions().unwrap();
    let mut records = RECORDS.0.lock().unwrap().clone();
    records.retain(|record| record.contains("seen_at"));
    assert_eq!(records.len(), 1);
    assert!(records[0].contains("TIMESTAMP(NANOS)") && records[0].contains("bigint"));
}
