//! Files of a store.

use memory_files::{FailureKind, Kind, MemoryFiles};

use super::*;

fn scan(store: &MemoryFiles, path: &str) -> Outcome<host::Scan> {
    Host::WithFiles(store.offer()).scan("native_arrow", &[("path", path)])
}

/// Each of 64 KiB.
fn batches(count: i64) -> Vec<RecordBatch> {
    Vec::from_iter((0..count).map(|at| table([("id", ids(at << 13..(at + 1) << 13))])))
}

#[test]
fn many_batches_take_few_requests() {
    let store = MemoryFiles::default();
    for (count, reads_of_file, reads_of_stream) in [(20, 1, 1), (150, 5, 4)] {
        let batches = batches(count);
        let formats = [as_file(&batches, None), as_stream(&batches, None)];
        for (bytes, reads) in formats.into_iter().zip([reads_of_file, reads_of_stream]) {
            store.put("s3://b/t/a", bytes);
            let mut scan = scan(&store, "s3://b/t").unwrap();
            store.forget_requests();
            assert!(scan.read_all().unwrap() == batches);
            assert_eq!(
                (store.count(Kind::Read), store.count(Kind::Status)),
                (reads, 0)
            );
            assert_eq!(store.open_files(), 0);
        }
    }
}

#[test]
fn a_large_file_is_split_and_fetched_once() {
    let (store, batches) = (MemoryFiles::default(), batches(2100));
    store.put("s3://b/a.arrow", as_file(&batches, None));
    let mut scan = scan(&store, "s3://b/a.arrow").unwrap();
    assert_eq!(scan.plan().unwrap().1.len(), 2);
    assert!(scan.read_all().unwrap() == batches);
    assert!(store.bytes_read() < (2100 << 16) + (2 << 20));
}

#[test]
fn dictionaries_and_compressed_sizes_are_found() {
    let store = MemoryFiles::default();
    let batches = vec![sample(); 5];
    store.put(
        "s3://b/t/k=1/a",
        as_file(&batches, Some(CompressionType::ZSTD)),
    );
    let mut scan = scan(&store, "s3://b/t").unwrap();
    assert!(scan.prune(&["id", "colour"]).unwrap());
    let rows = scan.statistics().unwrap().0.unwrap();
    assert!((15..30).contains(&rows), "{rows}");
    assert_eq!(scan.read_all().unwrap(), batches);
}

#[test]
fn a_file_that_the_store_does_not_give_is_never_left_out_of_the_schema() {
    let store = MemoryFiles::default();
    store.put("s3://b/t/a", as_file(&[table([("id", ids(0..1))])], None));
    store.put("s3://b/t/b", as_file(&[sample()], None));
    store.intercept(|it| match (it.kind, &*it.location) {
        (Kind::Read, "s3://b/t/b") => Err(FailureKind::Other),
        _ => Ok(()),
    });
    assert_fails(
        scan(&store, "s3://b/t"),
        "injected failure of Read at s3://b/t/b",
    );
    assert_eq!(store.open_files(), 0);
}

#[test]
fn a_file_that_is_replaced_after_planning_is_an_error() {
    let store = MemoryFiles::default();
    store.put("s3://b/a", as_file(&[sample()], None));
    let (state, partitions) = scan(&store, "s3://b/a").unwrap().plan().unwrap();
    store.put("s3://b/a", as_file(&[sample()], None));
    let read = Host::WithFiles(store.offer()).read(&state, &partitions[0]);
    assert_fails(read.and_then(|mut it| it.pull()), "s3://b/a has changed");
}
