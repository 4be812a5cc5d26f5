//! `key=value` directories, files that change, and Hadoop's checksums.

use std::fs;
use std::path::{Path, PathBuf};

use nativesource::{
    Batches, Options, ReadRequest, ReaderFactory, Result, Scan, ScanRequest, Source,
};
use spark_datasource_native_protobuf::NativeProtobuf;

use crate::encode::*;
use crate::fixture::*;

/// The fixture's directory of data, with these subdirectories.
fn data(fixture: &Fixture, directories: &[&str]) -> PathBuf {
    let mut data = fixture.write("_SUCCESS", []);
    data.pop();
    for name in directories {
        fs::create_dir(data.join(name)).unwrap();
    }
    data
}

/// Plans a scan that ignores corrupt files, and opens its one partition.
fn start(data: &Path, spark_version: &str) -> impl Batches + use<> {
    let descriptor = data.with_file_name("schema.desc");
    let options = Options::from_iter([
        ("path", data.to_str().unwrap()),
        ("descriptor", descriptor.to_str().unwrap()),
        ("message", "Row"),
        DELIMITED,
        IGNORE_CORRUPT,
    ]);
    let source = NativeProtobuf::open(&options.with_spark_version(spark_version)).unwrap();
    let request = ReadRequest::new(ScanRequest::new(schema(&source)), Default::default());
    let mut plan = source.plan(&request.scan).unwrap();
    plan.reader
        .read(plan.partitions.remove(0), request)
        .unwrap()
}

#[test]
fn directories_give_columns() {
    let fixture = Fixture::of_rows();
    data(&fixture, &["day=01", "day=02"]);
    for (id, name) in [(1, "day=01/a"), (2, "day=01/b"), (3, "day=02/a")] {
        fixture.write(name, delimited([row(id, "x")]));
    }
    let batches = fixture.batches(&[DELIMITED]).unwrap();
    let batches = Vec::from_iter(batches.iter().map(|batch| batch.project(&[0, 4]).unwrap()));
    assert_eq!(text(&batches), ["1|1", "2|1", "3|2"]);
    assert_eq!(batches.len(), 2);
}

#[test]
fn a_field_keeps_its_type_and_must_agree_with_its_directory() {
    let fixture = Fixture::of_rows();
    data(&fixture, &["name=07"]);
    fixture.write("name=07/b", delimited([row(1, "07")]));
    assert_eq!(fixture.rows(&[DELIMITED]), ["1|07|[]"]);
    fixture.write("name=07/a", delimited([row(2, "7")]));
    fixture.assert_fails(
        &[DELIMITED, IGNORE_CORRUPT],
        "name=07/a: its column 'name' has a value other than '07'",
    );
}

#[test]
fn a_file_that_changes_is_an_error_and_is_not_skipped() {
    let fixture = Fixture::of_rows();
    let data = data(&fixture, &[]);
    let write = |id, count| fixture.write("a", delimited(vec![row(id, "some text"); count]));
    for (batches_before, count, cause) in [
        (0, 20_000, "a: it changed after the scan was planned"),
        (1, 20_000, "it changed while it was being read"),
        (1, 10, "it changed while it was being read"),
    ] {
        write(1, 20_000);
        let mut batches = start(&data, "");
        batches
            .by_ref()
            .take(batches_before)
            .for_each(|batch| drop(batch.unwrap()));
        write(2, count);
        let message = format!("{:#}", batches.collect::<Result<Vec<_>>>().unwrap_err());
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn hadoops_checksums_show_damage_under_spark() {
    let fixture = Fixture::of_rows();
    let data = data(&fixture, &[]);
    let sound = delimited([row(1, "one")]);
    let sum = crc32fast::hash(&sound).to_be_bytes();
    fixture.write(".a.crc", [*b"crc\0", 512_u32.to_be_bytes(), sum].concat());
    let rows = |version| text(&start(&data, version).collect::<Result<Vec<_>>>().unwrap());
    fixture.write("a", sound);
    assert_eq!(rows("4.2.0"), ["1|one|[]"]);
    fixture.write("a", delimited([row(3, "one")]));
    assert!(rows("4.2.0").is_empty());
    assert_eq!(rows(""), ["3|one|[]"]);
}
