//! Seeded random files, projections and filters, read from a store and from the disk.

use std::path::Path;
use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryArray, RecordBatch};
use arrow::compute::{concat, concat_batches};
use fastrand::Rng;
use nativesource::predicate::{Comparison, Literal};
use parquet::file::properties::WriterProperties;

use super::{Bucket, plain};
use crate::files::longs;
use crate::random::{columns, predicate, properties, with_uuid};
use crate::scan::{Query, compare, query};

/// Columns of every kind. The last is so large that the file is fetched in parts.
fn large_columns(random: &mut Rng) -> Vec<(&'static str, ArrayRef)> {
    let parts = Vec::from_iter((0..6).map(|_| columns(random)));
    let joined = parts[0].iter().enumerate().map(|(at, (name, _))| {
        let arrays = Vec::from_iter(parts.iter().map(|part| part[at].1.as_ref()));
        (*name, concat(&arrays).unwrap())
    });
    let mut joined = Vec::from_iter(joined);
    let noise = (0..joined[0].1.len()).map(|_| {
        let mut bytes = vec![0; random.usize(..500)];
        random.fill(&mut bytes);
        bytes
    });
    joined.push(("noise", Arc::new(BinaryArray::from_iter_values(noise))));
    joined
}

fn rows_of_partitions(scan: &Query) -> Vec<RecordBatch> {
    let partitions = scan.partitions().unwrap().into_iter();
    let filled = partitions.filter(|batches| !batches.is_empty());
    let join = |batches: Vec<RecordBatch>| concat_batches(&batches[0].schema(), &batches).unwrap();
    filled.map(join).collect()
}

#[test]
fn a_store_gives_the_partitions_and_the_rows_of_a_disk() {
    let mut pages_skipped = 0;
    for seed in 0..12 {
        let (bucket, random) = (Bucket::new(), &mut Rng::with_seed(seed));
        for name in ["f", "g"] {
            let properties = properties(random)
                .set_max_row_group_row_count(random.choice([500, 1500, 5000]))
                .set_data_page_size_limit(20_000);
            bucket.write(name, large_columns(random), properties);
        }
        let [local, remote] =
            [query(&bucket.folder), bucket.query()].map(|scan| with_uuid(scan.with_arrow_types()));
        let width = local.schema().unwrap().fields().len();
        for round in 0..15 {
            let predicates = Vec::from_iter((0..random.u8(..3)).map(|_| predicate(random, 1)));
            let share = random.choice([0.0, 0.1, 0.5, 1.0]).unwrap();
            let is_selected =
                |&at: &usize| random.f64() < share || (at == width - 1 && random.bool());
            let projection = Vec::from_iter((0..width).filter(is_selected));
            let partition_bytes = random.choice(["1", "700000", "99000000"]).unwrap();
            let limit = (random.u8(..4) == 0).then(|| random.usize(1..6000));
            let threads = random.usize(1..3);
            let [local, remote] = [&local, &remote].map(|scan| {
                let scan = predicates.iter().cloned().fold(scan.clone(), Query::filter);
                let scan = limit.into_iter().fold(scan, Query::limit);
                let scan = scan.option("partitionBytes", partition_bytes);
                scan.select(&projection).threads(threads)
            });
            bucket.store.forget_requests();
            let is_equal = rows_of_partitions(&remote) == rows_of_partitions(&local);
            assert!(is_equal, "seed {seed}, round {round}: {predicates:?}");
            // An unforeseen read would take a request for each page, of which there are thousands.
            let requests = bucket.ranges_read().len();
            assert!(requests < 200, "seed {seed}, round {round}: {requests}");
            assert_eq!(bucket.store.open_files(), 0);
        }
        pages_skipped += remote.metric("pages_skipped");
    }
    assert!(pages_skipped > 1000, "{pages_skipped}");
}

#[test]
fn ranges_that_cover_a_remote_file_give_each_row_once() {
    let bucket = Bucket::new();
    bucket.write_numbers("f", 200_000);
    let scan = bucket.prepared().select(&[1]);
    let scan = scan.filter(compare("b", Comparison::Greater, Literal::Long(79_999)));
    let location = bucket.location("f");
    let read = |start| scan.range(Path::new(&location), start, 900_000).unwrap();
    let batches = Vec::from_iter((0..6_000_000).step_by(900_000).flat_map(read));
    let rows = concat_batches(&batches[0].schema(), &batches).unwrap();
    assert_eq!(rows.column(0), &longs(80_000..200_000));
}

#[test]
fn schemas_are_merged_in_order_and_empty_files_passed_over() {
    let bucket = Bucket::new();
    bucket.store.put(&bucket.location("000"), []);
    let names = Vec::from_iter((100..200).map(|number| number.to_string()));
    for name in &names {
        bucket.write(name, vec![(name, longs([1]))], plain());
    }
    let columns = |scan: Query| {
        let schema = scan.schema().unwrap();
        Vec::from_iter(schema.fields().iter().map(|field| field.name().clone()))
    };
    for scan in [bucket.query(), bucket.query().in_spark()] {
        assert_eq!(columns(scan.clone()), ["100"]);
        assert_eq!(columns(scan.option("mergeSchema", "true")), names);
    }
}

#[test]
fn two_stores_may_mean_different_files_by_one_location() {
    let (one, mut other) = (Bucket::new(), Bucket::new());
    other.directory = one.directory.clone();
    for (bucket, name) in [(&one, "x"), (&other, "y")] {
        let properties = WriterProperties::builder();
        bucket.write("f", vec![(name, longs(0..50_000))], properties);
    }
    for (bucket, name) in [(&one, "x"), (&other, "y"), (&one, "x")] {
        let scan = bucket.query().option("partitionBytes", "1");
        assert_eq!(&scan.batch()[name], &longs(0..50_000));
    }
}
