//! A row group that several threads decode gives what one thread does.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::Arc;

use arrow::array::*;
use arrow::compute::filter_record_batch;
use arrow::datatypes::{Int32Type, Int64Type};
use fastrand::Rng;
use nativesource::predicate::{Comparison, Literal};
use parquet::file::metadata::ParquetMetaDataReader;

use crate::files::{Folder, longs};
use crate::scan::{compare, query};
use crate::writing::{batch, write_file};

const ROWS: usize = 30_000;

/// Some megabytes in one row group. The long strings at the start make for short batches there.
fn write(folder: &Folder) -> (PathBuf, RecordBatch) {
    let mut random = Rng::with_seed(7);
    let accounts = Vec::from_iter((0..ROWS).map(|_| random.i64(0..500)));
    let texts = (0..ROWS).map(|row| match row {
        ..40 => Some(format!("{row:08}").repeat(60_000)),
        _ => random.bool().then(|| random.u128(..).to_string()),
    });
    let texts = StringArray::from_iter(texts);
    let lists = (0..ROWS).map(|_| {
        let list = Vec::from_iter((0..random.u8(..4)).map(|_| Some(random.i32(..))));
        (random.u8(..10) > 0).then_some(list)
    });
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>(lists);
    let flags = BooleanArray::from_iter((0..ROWS).map(|_| random.bool().then(|| random.bool())));
    let rows = batch(vec![
        ("id", longs(0..ROWS as i64)),
        ("account", longs(accounts)),
        ("list", Arc::new(lists)),
        ("flag", Arc::new(flags)),
        ("text", Arc::new(texts)),
    ]);
    let path = folder.as_ref().join("f");
    write_file(&path, std::slice::from_ref(&rows), &[]).unwrap();
    (path, rows)
}

#[test]
fn the_batches_are_the_same_with_any_number_of_threads() {
    let folder = Folder::new();
    let (path, rows) = write(&folder);
    for below in [500, 250, 1] {
        let scan = query(&path).filter(compare("account", Comparison::Less, Literal::Long(below)));
        let accounts = rows["account"].as_primitive::<Int64Type>();
        let matches = BooleanArray::from_unary(accounts, |account| account < below);
        assert_eq!(scan.batch(), filter_record_batch(&rows, &matches).unwrap());
        let alone = scan.partitions().unwrap();
        for threads in [2, 3, usize::MAX] {
            assert!(scan.clone().threads(threads).partitions().unwrap() == alone);
        }
    }
}

#[test]
fn a_damaged_column_is_named_whichever_thread_finds_it() {
    let folder = Folder::new();
    let (path, _) = write(&folder);
    let footer = ParquetMetaDataReader::new().parse_and_finish(&File::open(&path).unwrap());
    let mut bytes = fs::read(&path).unwrap();
    for chunk in footer.unwrap().row_group(0).columns() {
        let (start, _) = chunk.byte_range();
        bytes[start as usize + 100] ^= 1;
        fs::write(&path, &bytes).unwrap();
        let column = format!("/f: column '{}'", chunk.column_path().parts()[0]);
        query(&path).threads(4).fails_with(&column);
        bytes[start as usize + 100] ^= 1;
    }
}
