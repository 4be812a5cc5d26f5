//! Bloom filters, on a disk and on a store.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow::array::StringArray;
use memory_files::MemoryFiles;
use nativesource::predicate::Comparison::*;
use nativesource::predicate::{Expression, Keys, Literal};
use parquet::file::metadata::ParquetMetaDataWriter;
use parquet::file::properties::WriterProperties;

use crate::files::{Folder, longs};
use crate::scan::{Query, column, compare, query};
use crate::statistics::metadata;

/// Four row groups whose bounds overlap. A number is in the one of its remainder by four.
fn interleaved(folder: &Folder) -> PathBuf {
    let properties = WriterProperties::builder()
        .set_dictionary_enabled(false)
        .set_max_row_group_row_count(Some(10_000))
        .set_bloom_filter_enabled(true)
        .set_bloom_filter_fpp(0.001);
    let ids = || (0..40_000).map(|row| row % 10_000 * 4 + row / 10_000);
    let text = StringArray::from_iter_values(ids().map(|id| format!("{id:08}")));
    folder.write_with(
        "f",
        vec![("id", longs(ids())), ("text", Arc::new(text))],
        properties,
    )
}

/// As parquet-java wrote footers before 1.14, or with a false length.
fn set_lengths(path: &Path, length: Option<i32>) {
    let mut builder = metadata(path).into_builder();
    for mut group in builder.take_row_groups() {
        for chunk in group.columns_mut() {
            *chunk = chunk
                .clone()
                .into_builder()
                .set_bloom_filter_length(length)
                .build()
                .unwrap();
        }
        builder = builder.add_row_group(group);
    }
    let mut bytes = fs::read(path).unwrap();
    ParquetMetaDataWriter::new(&mut bytes, &builder.build())
        .finish()
        .unwrap();
    fs::write(path, bytes).unwrap();
}

/// The rows and the skipped row groups, which must be the same on a store.
fn look_up(path: &Path, narrow: impl Fn(Query) -> Query) -> (usize, u64) {
    let (store, location) = (
        MemoryFiles::default(),
        format!("s3://b/{:x}", fastrand::u64(..)),
    );
    store.put(&location, fs::read(path).unwrap());
    let [local, remote] = [query(path), query(location).on(&store)].map(|scan| {
        let scan = narrow(scan);
        (scan.batch().num_rows(), scan.metric("bloom_filter_skips"))
    });
    assert_eq!(local, remote);
    local
}

fn by_id(scan: Query) -> Query {
    scan.filter(compare("id", Equal, Literal::Long(402)))
}

#[test]
fn they_serve_equality_lists_and_key_sets() {
    let folder = Folder::new();
    let path = interleaved(&folder);
    assert_eq!(look_up(&path, by_id), (1, 3));
    let texts = ["00000400", "00000401"].map(|it| Expression::Literal(Literal::String(it.into())));
    let list = Expression::In(column("text"), texts.into());
    assert_eq!(look_up(&path, |scan| scan.filter(list.clone())), (2, 2));
    assert_eq!(
        look_up(&path, |scan| scan
            .filter(Expression::Not(list.clone().into()))),
        (39_998, 0)
    );
    assert_eq!(
        look_up(&path, |scan| scan
            .keys("id", Keys::Integers(vec![400, 800]))),
        (2, 3)
    );
    set_lengths(&path, None);
    assert_eq!(look_up(&path, by_id), (1, 3));
}

#[test]
fn damaged_and_huge_ones_rule_out_nothing() {
    let folder = Folder::new();
    for length in [-1, 0, 7, 4000, i32::MAX] {
        let path = interleaved(&folder);
        set_lengths(&path, Some(length));
        assert_eq!(look_up(&path, by_id), (1, 0));
    }
    let path = interleaved(&folder);
    let (footer, mut bytes) = (metadata(&path), fs::read(&path).unwrap());
    let chunk = footer.row_group(2).column(0);
    let length = chunk.bloom_filter_length().unwrap() as usize;
    let end = chunk.bloom_filter_offset().unwrap() as usize + length;
    bytes[end - length / 32 * 32..end].fill(0);
    fs::write(&path, bytes).unwrap();
    assert_eq!(look_up(&path, by_id), (1, 3));
}
