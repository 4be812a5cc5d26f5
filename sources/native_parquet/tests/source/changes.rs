//! Files that change during a scan.

use std::fs;
use std::path::PathBuf;

use nativesource::{
    FileRange, FileRead, ReadRequest, ReaderFactory, Result, Scan, ScanRequest, TaskContext,
};
use parquet::file::properties::{EnabledStatistics, WriterProperties};

use crate::files::{Folder, longs};
use crate::scan::{Query, query};

/// Two row groups. All such files have the same size and the same footer.
fn write(folder: &Folder, name: &str, first: i64) -> PathBuf {
    let properties = WriterProperties::builder()
        .set_max_row_group_row_count(Some(2))
        .set_statistics_enabled(EnabledStatistics::None);
    folder.write_with(name, vec![("id", longs(first..first + 4))], properties)
}

fn request(scan: &Query) -> ReadRequest {
    ReadRequest::new(
        ScanRequest::new(scan.schema().unwrap()),
        TaskContext::default(),
    )
}

#[track_caller]
fn assert_changed<T>(outcome: Result<Vec<T>>) {
    let message = format!("{:#}", outcome.err().expect("a failure"));
    assert!(message.contains("/f: it changed "), "{message}");
}

#[test]
fn a_change_after_planning_is_an_error_in_every_partition() {
    let changes: [fn(&Folder); 3] = [
        |folder| drop(write(folder, "f", 10)),
        |folder| fs::rename(write(folder, "new", 10), folder.as_ref().join("f")).unwrap(),
        |folder| fs::write(folder.as_ref().join("f"), "PAR1").unwrap(),
    ];
    for change in changes {
        for (bytes, partitions) in [("1", 2), ("1000000", 1)] {
            let folder = Folder::new();
            let scan = query(write(&folder, "f", 0)).option("partitionBytes", bytes);
            let scan = scan.option("ignoreCorruptFiles", "true");
            let request = request(&scan);
            let plan = scan.open().unwrap().plan(&request.scan).unwrap();
            assert_eq!(plan.partitions.len(), partitions);
            change(&folder);
            for partition in plan.partitions {
                let batches = plan.reader.clone().read(partition, request.clone());
                assert_changed(batches.and_then(Iterator::collect));
            }
        }
    }
}

#[test]
fn a_rewrite_between_batches_is_an_error_on_both_routes() {
    let changes: [fn(&Folder); 2] = [
        |folder| drop(write(folder, "f", 10)),
        |folder| fs::write(folder.as_ref().join("f"), "").unwrap(),
    ];
    for change in changes {
        let folder = Folder::new();
        let path = write(&folder, "f", 0);
        let scan = query(&path).option("ignoreCorruptFiles", "true");
        let (source, request) = (scan.open().unwrap(), request(&scan));
        let range = FileRange {
            path,
            start: 0,
            length: u64::MAX,
        };
        let ranges = source.plan_file_reads(&request.scan).unwrap();
        let mut of_range = ranges.read(range, request.clone()).unwrap();
        let mut plan = source.plan(&request.scan).unwrap();
        let mut of_table = plan
            .reader
            .read(plan.partitions.remove(0), request)
            .unwrap();
        assert_eq!(of_range.next().unwrap().unwrap().num_rows(), 2);
        assert_eq!(of_table.next().unwrap().unwrap().num_rows(), 2);
        change(&folder);
        assert_changed(of_range.collect());
        assert_changed(of_table.collect());
    }
}
