//! A row group far larger than what a reader may hold.
#![cfg(target_os = "linux")]

use std::process::Command;
use std::{env, fs};

use arrow::array::AsArray;
use arrow::datatypes::Int64Type;
use memory_files::MemoryFiles;

use super::plain;
use crate::files::{Folder, longs};
use crate::scan::query;

const FILE_VARIABLE: &str = "NATIVE_PARQUET_FILE_TO_MEASURE";
const COLUMNS: usize = 200;
const ROWS: i64 = 250_000;

/// The scan runs in a process of its own, whose peak no other test adds to.
#[test]
fn a_wide_row_group_of_400_megabytes_is_read_in_slices() {
    if let Some(path) = env::var_os(FILE_VARIABLE) {
        return measure(fs::read(path).unwrap());
    }
    let (folder, values) = (Folder::new(), longs(0..ROWS));
    let names = Vec::from_iter((0..COLUMNS).map(|number| number.to_string()));
    let columns = names.iter().map(|name| (name.as_str(), values.clone()));
    let path = folder.write_with("f", columns.collect(), plain());
    let output = Command::new(env::current_exe().unwrap())
        .arg("a_wide_row_group_of_400_megabytes")
        .env(FILE_VARIABLE, path)
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains(" 1 passed"), "{report}");
}

fn measure(file: Vec<u8>) {
    let (store, size) = (MemoryFiles::default(), file.len() as u64);
    store.put("s3://bucket/wide", file);
    let before = memory("VmRSS:");
    let scan = query("s3://bucket/wide").on(&store);
    let mut rows = 0;
    for batch in scan.readers().unwrap().flat_map(Result::unwrap) {
        let batch = batch.unwrap();
        let expected = Vec::from_iter(rows..rows + batch.num_rows() as i64);
        for column in batch.columns() {
            assert_eq!(column.as_primitive::<Int64Type>().values()[..], expected);
        }
        rows += batch.num_rows() as i64;
        let decoded = size * rows as u64 / ROWS as u64;
        assert!(store.bytes_read() <= decoded + (100 << 20));
    }
    assert_eq!(rows, ROWS);
    assert!(store.bytes_read() <= size);
    // Beside what is fetched, there are a batch, its pages, and what the allocator keeps.
    let peak = memory("VmHWM:") - before;
    assert!(peak < 200 << 20, "{} MiB", peak >> 20);
}

fn memory(field: &str) -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let mut words = status.split_whitespace().skip_while(|word| *word != field);
    words.nth(1).unwrap().parse::<u64>().unwrap() << 10
}
