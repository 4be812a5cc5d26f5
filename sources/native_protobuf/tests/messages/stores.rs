//! Records and descriptors in a store.

use std::sync::Barrier;

use memory_files::{FailureKind, Kind, MemoryFiles};
use nativesource::{Scan, ScanRequest};

use crate::encode::*;
use crate::fixture::*;

const IN_STORE: [(&str, &str); 4] = [
    ("path", "s3://b/t"),
    ("descriptor", "s3://b/schema.desc"),
    DELIMITED,
    IGNORE_CORRUPT,
];

fn fixture() -> (Fixture, MemoryFiles) {
    let (mut fixture, store) = (Fixture::of_rows(), MemoryFiles::default());
    store.put("s3://b/schema.desc", fixture.descriptor());
    fixture.task = fixture.task.clone().with_files(store.files());
    (fixture, store)
}

fn reads_of_data(store: &MemoryFiles) -> usize {
    let reads = store
        .requests()
        .into_iter()
        .filter(|it| it.kind == Kind::Read);
    reads
        .filter(|it| it.location.starts_with("s3://b/t/"))
        .count()
}

#[test]
fn small_files_take_one_request_each_and_overlap() {
    let (fixture, store) = fixture();
    for id in 10..50 {
        store.put(&format!("s3://b/t/{id}"), delimited([row(id, "x")]));
    }
    // These three get their bytes only once all have asked.
    let together = Barrier::new(3);
    store.intercept(move |it| {
        if it.kind == Kind::Read
            && ["/10", "/11", "/12"]
                .iter()
                .any(|end| it.location.ends_with(end))
        {
            together.wait();
        }
        Ok(())
    });
    let expected = Vec::from_iter((10..50).map(|id| format!("{id}|x|[]")));
    assert_eq!(fixture.rows(&IN_STORE), expected);
    assert_eq!((reads_of_data(&store), store.open_files()), (40, 0));
}

#[test]
fn a_failure_of_the_store_is_not_skipped_as_damage() {
    let (fixture, store) = fixture();
    let name = "n".repeat(1000);
    store.put(
        "s3://b/t/a",
        delimited((0..10_000).map(|id| row(id, &name))),
    );
    let batches = fixture.batches(&IN_STORE).unwrap();
    assert_eq!(
        batches.iter().map(|it| it.num_rows()).sum::<usize>(),
        10_000
    );
    assert_eq!(reads_of_data(&store), 3);

    for kind in [
        FailureKind::Other,
        FailureKind::NotFound,
        FailureKind::Cancelled,
    ] {
        store.intercept(move |it| {
            it.ranges
                .iter()
                .all(|it| it.start == 0)
                .then_some(())
                .ok_or(kind)
        });
        fixture.assert_fails(&IN_STORE, "injected failure of Read at s3://b/t/a");
    }
    assert_eq!((fixture.metrics()[3], store.open_files()), (0, 0));
}

#[test]
fn a_sample_takes_one_request_for_each_file() {
    let (fixture, store) = fixture();
    store.put(
        "s3://b/t/a",
        delimited(vec![row(1, &"n".repeat(1000)); 1000]),
    );
    let source = fixture.open(&IN_STORE).unwrap();
    let statistics = source.statistics(&ScanRequest::new(schema(&source)));
    assert_eq!(
        (statistics.unwrap().rows, reads_of_data(&store)),
        (Some(1000), 1)
    );
}
