//! `key=value` directories, files that change, and Hadoop's checksums.

use std::fs;
use std::sync::Arc;

use nativesource::arrow::array::*;
use nativesource::arrow::datatypes::Int8Type;
use nativesource::wire::{self, Call, Reply};
use prost::Message;

use crate::host::{Handle, Host, data_source};
use crate::{as_file, as_stream, assert_fails, empty_directory, ids, read, table};

fn write(path: std::path::PathBuf, batch: RecordBatch) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, as_file(&[batch], None)).unwrap();
}

#[test]
fn directories_give_columns() {
    let directory = empty_directory();
    write(directory.join("year=2024/a"), table([("id", ids(0..2))]));
    write(directory.join("year=2025/a"), table([("id", ids([2]))]));
    let year = |values: &[i32]| Arc::new(Int32Array::from(values.to_vec())) as ArrayRef;
    for host in [Host::Version1, Host::Extended] {
        let all = read(host, &directory, None).unwrap();
        assert_eq!(all[0].columns(), [ids(0..2), year(&[2024, 2024])]);
        let swapped = read(host, &directory, Some(&["year", "id"])).unwrap();
        assert_eq!(swapped[1].columns(), [year(&[2025]), ids([2])]);
        let alone = read(host, &directory, Some(&["year"])).unwrap();
        assert_eq!(alone[0].columns(), [year(&[2024, 2024])]);
    }
}

#[test]
fn a_column_of_the_file_keeps_its_type_and_must_agree_with_its_directory() {
    let directory = empty_directory();
    let write = |code| {
        let codes: DictionaryArray<Int8Type> = ["7", code].into_iter().collect();
        write(
            directory.join("code=7/a"),
            table([("code", Arc::new(codes)), ("id", ids(0..2))]),
        );
    };
    write("7");
    let codes: ArrayRef = Arc::new(StringArray::from(vec!["7", "7"]));
    let batches = read(Host::Extended, &directory, None).unwrap();
    assert_eq!(batches[0].columns(), [codes, ids(0..2)]);
    write("007");
    assert_fails(
        read(Host::Extended, &directory, None),
        "code=7/a: its column 'code' has a value other than '7'",
    );
}

#[test]
fn a_column_that_the_first_file_lacks_is_not_dropped() {
    let directory = empty_directory();
    write(directory.join("a"), table([("id", ids([1]))]));
    write(
        directory.join("b"),
        table([("id", ids([2])), ("new", ids([3]))]),
    );
    assert_fails(
        read(Host::Extended, &directory, None),
        "/a: it has no column 'new'",
    );
    assert_eq!(
        read(Host::Extended, &directory, Some(&["id"]))
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn a_file_that_is_rewritten_after_planning_is_an_error() {
    let path = empty_directory().join("a");
    for encode in [as_file, as_stream] {
        let write = |id| fs::write(&path, encode(&[table([("id", ids([id]))])], None)).unwrap();
        write(1);
        let options = [("path", path.to_str().unwrap())];
        let mut scan = Host::Extended.scan("native_arrow", &options).unwrap();
        scan.plan().unwrap();
        write(2);
        assert_fails(scan.read_all(), "/a: it changed after the scan was planned");
    }
}

#[test]
fn hadoops_checksums_show_damage_under_spark() {
    let directory = empty_directory();
    let path = directory.join("a");
    let mut bytes = as_file(&[table([("id", ids([0x0123_4567]))])], None);
    let sums = bytes
        .chunks(512)
        .map(|chunk| crc32fast::hash(chunk).to_be_bytes());
    let sums = Vec::from_iter([*b"crc\0", 512_u32.to_be_bytes()].into_iter().chain(sums));
    fs::write(directory.join(".a.crc"), sums.concat()).unwrap();
    fs::write(&path, &bytes).unwrap();

    let options = [("path", path.to_str().unwrap())];
    let schema = Host::Extended
        .source("native_arrow", &options)
        .unwrap()
        .schema()
        .unwrap();
    let request = wire::OpenRequest {
        protocol_version: 1,
        spark_version: "4.2.0".into(),
        object: Some(wire::Object::BatchReader(wire::BatchReader {
            data_source: Some(data_source("native_arrow", &options)),
            schema,
        })),
    };
    let read_in_spark = || {
        let mut planner = Handle::open(&request.encode_to_vec())?;
        let Reply::PlanPartitions(plan) = planner.call(Call::PlanPartitions(Default::default()))?
        else {
            panic!("expected partitions");
        };
        Host::Extended
            .read(&planner.state()?, &plan.partitions[0])?
            .pull()
    };
    assert_eq!(
        read_in_spark().unwrap().unwrap().columns(),
        [ids([0x0123_4567])]
    );

    let value = bytes
        .windows(4)
        .position(|bytes| bytes == [0x67, 0x45, 0x23, 0x01]);
    bytes[value.unwrap()] ^= 1;
    fs::write(&path, bytes).unwrap();
    assert_fails(read_in_spark(), "not match the checksums in");
    assert!(read(Host::Extended, &path, None).is_ok());
}
