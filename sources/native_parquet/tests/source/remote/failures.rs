//! A store that fails is never taken for a damaged file, and nothing outlives a reader.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow::array::NullArray;
use memory_files::{FailureKind, Kind};
use nativesource::predicate::{Comparison, Literal};

use super::{Bucket, chunk, plain};
use crate::scan::compare;
use crate::writing::assert_fails;

#[test]
fn each_request_that_fails_is_an_error_even_if_corrupt_files_are_ignored() {
    for (partition_bytes, threads) in [("1000000", 1), ("99000000", 3)] {
        let bucket = Bucket::new();
        bucket.write_numbers("large", 150_000);
        bucket.write_numbers("small", 10);
        let scan = (bucket.query().threads(threads))
            .option("ignoreCorruptFiles", "true")
            .option("mergeSchema", "true")
            .option("partitionBytes", partition_bytes)
            .filter(compare("b", Comparison::Greater, Literal::Long(20_500)));
        for failing in 0.. {
            let seen = Arc::new(AtomicUsize::new(0));
            let counter = seen.clone();
            bucket.store.intercept(move |request| {
                let counts = matches!(request.kind, Kind::Open | Kind::Read);
                match counts && counter.fetch_add(1, Ordering::Relaxed) == failing {
                    true => Err(FailureKind::Other),
                    false => Ok(()),
                }
            });
            let outcome = scan.partitions();
            assert_eq!(bucket.store.open_files(), 0);
            if seen.load(Ordering::Relaxed) <= failing {
                assert!(outcome.is_ok() && failing > 10);
                break;
            }
            let message = format!("{:#}", outcome.map(drop).expect_err("a failure was hidden"));
            let named = format!("cannot read {}/", bucket.directory);
            assert!(message.starts_with(&named), "{message}");
            assert!(message.contains("injected failure of "), "{message}");
        }
        assert_eq!(scan.metric("corrupt_files"), 0);
    }
}

#[test]
fn a_failure_is_not_hidden_by_the_search_for_a_type() {
    let bucket = Bucket::new();
    bucket.write("1", vec![("a", Arc::new(NullArray::new(1)))], plain());
    bucket.write_numbers("2", 1);
    bucket
        .store
        .intercept(|request| match request.location.ends_with("/2") {
            true => Err(FailureKind::AccessDenied),
            false => Ok(()),
        });
    assert_fails(bucket.query().schema(), "injected failure of Open");
}

#[test]
fn an_object_that_is_replaced_during_a_scan_is_an_error() {
    let bucket = Bucket::new();
    bucket.write_numbers("f", 100_000);
    let scan = bucket.prepared().option("ignoreCorruptFiles", "true");
    let (store, location) = (bucket.store.clone(), bucket.location("f"));
    bucket.store.intercept(move |request| {
        if request.bytes > 100_000 {
            store.put(&request.location, store.get(&request.location).unwrap());
        }
        Ok(())
    });
    scan.fails_with(&format!("cannot read {location}"));
    assert_fails(scan.range(Path::new(&location), 0, u64::MAX), "changed");
    bucket.store.intercept(|_| Ok(()));
}

#[test]
fn damage_is_skipped_as_on_a_disk() {
    let bucket = Bucket::new();
    let footer = bucket.write_numbers("f", 150_000);
    let scan = bucket.prepared().option("partitionBytes", "99000000");
    let mut bytes = bucket.store.get(&bucket.location("f")).unwrap();
    bytes[chunk(&footer, 1, 2).start as usize..][..20].fill(0xff);
    bucket.store.put(&bucket.location("f"), bytes);
    bucket.store.put(&bucket.location("g"), vec![7; 200_000]);
    scan.fails_with("/f: column 'c': it is corrupt");
    let scan = scan.option("ignoreCorruptFiles", "true");
    assert_eq!(scan.batch().num_rows(), 50_000);
    assert_eq!(scan.metric("corrupt_files"), 2);
}

#[test]
fn a_damaged_offset_index_never_gives_other_rows() {
    let bucket = Bucket::new();
    let footer = bucket.write_numbers("f", 50_000);
    let sound = bucket.store.get(&bucket.location("f")).unwrap();
    let lookup = compare("a", Comparison::Equal, Literal::Long(49_007));
    let scan = bucket.prepared().filter(lookup);
    let index = footer.row_group(0).column(2).offset_index_range().unwrap();
    let mut refused = 0;
    for at in index.end - 40..index.end {
        let mut bytes = sound.clone();
        bytes[at as usize] ^= 2;
        bucket.store.put(&bucket.location("f"), bytes);
        match scan.partitions() {
            Ok(_) => assert_eq!(scan.rows(), ["49007|49007|49007"]),
            outcome => {
                assert_fails(outcome, "its offset index disagrees with its pages");
                refused += 1;
            }
        }
    }
    assert!(refused > 0);
}

#[test]
fn a_reader_that_is_dropped_early_leaves_no_request_and_no_file_behind() {
    let bucket = Bucket::new();
    for number in 0..20 {
        bucket.write_numbers(&number.to_string(), 20_000);
    }
    let scan = bucket.prepared().option("partitionBytes", "99000000");
    let mut reader = scan.readers().unwrap().next().unwrap().unwrap();
    reader.next().unwrap().unwrap();
    drop(reader);
    // Each fetching thread keeps its file open.
    assert_eq!(bucket.store.count(Kind::Open), 17);
    assert_eq!(bucket.store.open_files(), 0);
}
