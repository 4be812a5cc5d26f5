//! What a scan asks of a store, and when.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use arrow::array::{ArrayRef, Int64Array};
use memory_files::{FailureKind, Kind, Request};
use nativesource::predicate::{Comparison, Literal};
use nativesource::{Scan, ScanRequest, Source};

use super::{Bucket, chunk, footer_of, plain};
use crate::files::longs;
use crate::scan::{compare, query};

/// The footer without its last eight bytes, and those.
fn footer_ranges(bucket: &Bucket, name: &str) -> [Range<u64>; 2] {
    let bytes = bucket.store.get(&bucket.location(name)).unwrap();
    let end = bytes.len() as u64 - 8;
    let length = u32::from_le_bytes(bytes[end as usize..][..4].try_into().unwrap());
    [end - u64::from(length)..end, end..end + 8]
}

/// Holds each chosen request until `count` of them have come, and fails it if they never do.
fn expect_at_once(bucket: &Bucket, count: usize, is_chosen: fn(&Request) -> bool) {
    let arrivals = Arc::new((Mutex::new(0), Condvar::new()));
    bucket.store.intercept(move |request| {
        if request.kind != Kind::Read || !is_chosen(request) {
            return Ok(());
        }
        let mut arrived = arrivals.0.lock().unwrap();
        *arrived += request.ranges.len();
        arrivals.1.notify_all();
        let patience = Duration::from_secs(30);
        let waited = arrivals
            .1
            .wait_timeout_while(arrived, patience, |it| *it < count);
        match waited.unwrap().1.timed_out() {
            true => Err(FailureKind::Other),
            false => Ok(()),
        }
    });
}

#[test]
fn a_footer_is_fetched_once_for_the_schema_the_estimate_the_plan_and_all_partitions() {
    for (partition_bytes, partitions) in [("1", 4), ("99000000", 1)] {
        let bucket = Bucket::new();
        bucket.write_numbers("f", 200_000);
        let scan = bucket.query().option("partitionBytes", partition_bytes);
        let source = scan.open().unwrap();
        let mut request = ScanRequest::new(source.schema().unwrap().unwrap());
        assert_eq!(bucket.ranges_read(), footer_ranges(&bucket, "f"));

        (request.schema, request.projection) =
            (request.schema.project(&[]).unwrap().into(), vec![]);
        assert_eq!(source.statistics(&request).unwrap().rows, Some(200_000));
        let readers = Vec::from_iter(scan.readers_of(source, request).unwrap());
        assert_eq!(readers.len(), partitions);
        let batches = readers.into_iter().flat_map(Result::unwrap);
        assert_eq!(
            batches.map(|it| it.unwrap().num_rows()).sum::<usize>(),
            200_000
        );
        assert_eq!(bucket.ranges_read(), footer_ranges(&bucket, "f"));
    }
}

#[test]
fn a_column_costs_its_chunks_and_a_filter_without_matches_only_the_footer() {
    let bucket = Bucket::new();
    let footer = bucket.write_numbers("f", 200_000);
    let scan = bucket.prepared().select(&[1]);
    assert_eq!(scan.batch().column(0), &longs(0..200_000));
    let chunks = (0..4).map(|group| chunk(&footer, group, 1));
    let [head, trailer] = footer_ranges(&bucket, "f");
    let expected = chunks.chain([head.clone(), trailer.clone()]);
    assert_eq!(bucket.ranges_read(), Vec::from_iter(expected));

    let nothing = compare("a", Comparison::Less, Literal::Long(0));
    assert_eq!(bucket.prepared().filter(nothing).batch().num_rows(), 0);
    // By then its length is known.
    let whole = head.start..trailer.end;
    assert_eq!(bucket.ranges_read(), [whole]);
}

#[test]
fn the_footer_of_a_like_file_takes_one_request() {
    let bucket = Bucket::new();
    bucket.write_numbers("k=1/f", 20_000);
    bucket.write_numbers("k=2/f", 21_000);
    let reads = ["k=1/f", "k=2/f"].map(|name| {
        let (scan, location) = (bucket.prepared().select(&[0]), bucket.location(name));
        scan.range(Path::new(&location), 0, u64::MAX).unwrap();
        assert_eq!(scan.metric("bytes_read"), bucket.store.bytes_read());
        bucket.ranges_read().len()
    });
    assert_eq!(reads, [3, 2]);
}

#[test]
fn neighbouring_chunks_and_small_row_groups_share_requests() {
    let bucket = Bucket::new();
    let names = Vec::from_iter((0..100).map(|number| number.to_string()));
    let columns = names.iter().map(|name| (name.as_str(), longs(0..1000)));
    let properties = plain().set_max_row_group_row_count(Some(50));
    let footer = footer_of(&bucket.write("f", columns.collect(), properties));
    let even = Vec::from_iter((0..100).step_by(2));
    assert_eq!(bucket.prepared().select(&even).batch().num_rows(), 1000);
    let data = chunk(&footer, 0, 0).start..chunk(&footer, 19, 98).end;
    let [head, trailer] = footer_ranges(&bucket, "f");
    assert_eq!(bucket.ranges_read(), [data, head, trailer]);

    // Merging these would fetch the whole file.
    let scan = bucket.prepared().select(&[7]);
    assert_eq!(scan.batch().num_rows(), 1000);
    let chunks = Vec::from_iter((0..20).map(|group| chunk(&footer, group, 7)));
    assert_eq!(bucket.ranges_read()[..20], chunks);
}

#[test]
fn the_page_index_narrows_a_lookup_to_its_pages() {
    let bucket = Bucket::new();
    let footer = bucket.write_numbers("f", 200_000);
    let lookup = compare("b", Comparison::Equal, Literal::Long(77_777));
    assert_eq!(
        bucket.prepared().filter(lookup).rows(),
        ["77777|77777|77777"]
    );
    let ranges = bucket.ranges_read();
    let (pages, others) = ranges.split_at(3);
    for (column, page) in pages.iter().enumerate() {
        assert!(chunk(&footer, 1, column).contains(&page.start));
        assert!((8000..8100).contains(&(page.end - page.start)));
    }
    assert!(others[0].start >= chunk(&footer, 3, 2).end);
    assert!(others.len() <= 5, "{others:?}");
}

#[test]
fn the_page_index_of_small_chunks_is_not_worth_a_request() {
    let bucket = Bucket::new();
    let footer = bucket.write_numbers("f", 20_000);
    let lookup = compare("b", Comparison::Equal, Literal::Long(7));
    assert_eq!(bucket.prepared().select(&[1]).filter(lookup).rows(), ["7"]);
    let [head, trailer] = footer_ranges(&bucket, "f");
    assert_eq!(bucket.ranges_read(), [chunk(&footer, 0, 1), head, trailer]);
}

#[test]
fn dictionaries_rule_out_row_groups_unless_some_pages_do_without_them() {
    let bucket = Bucket::new();
    // Even numbers, but for one near the end, and a null.
    let value = |row: i64| (row != 7).then_some(row % 100 * 2 + i64::from(row == 140_001));
    let values: ArrayRef = Arc::new(Int64Array::from_iter((0..150_000).map(value)));
    let write = |dictionary_bytes| {
        let properties = plain()
            .set_max_row_group_row_count(Some(50_000))
            .set_column_dictionary_enabled("v".into(), true)
            .set_dictionary_page_size_limit(dictionary_bytes);
        let columns = vec![("v", values.clone()), ("id", longs(0..150_000))];
        bucket.write("f", columns, properties);
    };
    let equals = |value| compare("v", Comparison::Equal, Literal::Long(value));
    write(10_000);
    assert!(bucket.prepared().filter(equals(5)).rows().is_empty());
    assert!(bucket.store.bytes_read() < 5000);
    let scan = bucket.prepared().filter(equals(3));
    assert_eq!(scan.rows(), ["3|140001"]);
    assert_eq!(scan.metric("row_groups_skipped"), 2);
    let null = compare("v", Comparison::NullSafeEqual, Literal::Null);
    assert_eq!(bucket.prepared().filter(null).rows(), ["null|7"]);
    write(100);
    assert_eq!(bucket.prepared().filter(equals(3)).rows(), ["3|140001"]);
}

#[test]
fn a_limit_fetches_little() {
    let bucket = Bucket::new();
    let properties = plain().set_max_row_group_row_count(Some(1_000_000));
    bucket.write("f", vec![("a", longs(0..2_000_000))], properties);
    let scan = bucket.prepared().option("partitionBytes", "99000000");
    assert_eq!(scan.limit(10).batch().column(0), &longs(0..10));
    assert!(bucket.store.bytes_read() < 1100 << 10);

    let bucket = Bucket::new();
    for number in 0..20 {
        bucket.write_numbers(&number.to_string(), 10);
    }
    assert_eq!(bucket.prepared().limit(10).batch().num_rows(), 10);
    assert_eq!(bucket.ranges_read().len(), 1);
}

#[test]
fn the_next_row_groups_are_fetched_along_with_the_first() {
    let bucket = Bucket::new();
    bucket.write_numbers("f", 400_000);
    expect_at_once(&bucket, 8, |read| read.bytes > 100_000);
    let scan = bucket.prepared().option("partitionBytes", "99000000");
    assert_eq!(scan.select(&[1]).batch().column(0), &longs(0..400_000));
}

#[test]
fn a_huge_chunk_is_fetched_in_concurrent_pieces() {
    let bucket = Bucket::new();
    let properties = plain().set_max_row_group_row_count(None);
    bucket.write("f", vec![("a", longs(0..3_000_000))], properties);
    expect_at_once(&bucket, 2, |read| read.bytes > 1_000_000);
    assert_eq!(bucket.prepared().batch().column(0), &longs(0..3_000_000));
    assert_eq!(bucket.ranges_read().len(), 4);
}

#[test]
fn small_files_take_one_request_each_and_many_at_once() {
    let bucket = Bucket::new();
    for number in 100..140 {
        let rows = longs(number * 10..number * 10 + 10);
        bucket.write(&number.to_string(), vec![("a", rows)], plain());
    }
    expect_at_once(&bucket, 16, |_| true);
    assert_eq!(bucket.prepared().batch(), query(&bucket.folder).batch());
    assert_eq!(bucket.ranges_read().len(), 40);
}

#[test]
fn planning_and_merging_fetch_many_footers_at_once() {
    let bucket = Bucket::new();
    for number in 0..10 {
        bucket.write_numbers(&number.to_string(), 10);
    }
    expect_at_once(&bucket, 10, |_| true);
    let merged = bucket.query().option("mergeSchema", "true");
    merged.schema().unwrap();
    expect_at_once(&bucket, 10, |_| true);
    assert_eq!(bucket.prepared().statistics().rows, Some(100));
    expect_at_once(&bucket, 10, |_| true);
    let scan = bucket.prepared().option("partitionBytes", "1");
    assert_eq!(scan.readers().unwrap().count(), 10);
}
