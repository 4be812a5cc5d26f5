//! Page checksums, and in Spark the `.crc` files of Hadoop.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow::array::*;
use arrow::datatypes::Int64Type;
use nativesource::predicate::{Comparison, Literal};
use nativesource::*;
use parquet::file::metadata::ParquetMetaDataReader;
use spark_datasource_native_parquet::NativeParquet;

use crate::files::{Folder, longs};
use crate::scan::{compare, query};
use crate::writing::{assert_fails, batch, write_file};

fn flip(path: &Path, at: usize) {
    let mut bytes = fs::read(path).unwrap();
    bytes[at] ^= 1;
    fs::write(path, bytes).unwrap();
}

#[test]
fn a_flipped_bit_in_any_page_of_ours_names_the_file_and_the_column() {
    let folder = Folder::new();
    let path = folder.as_ref().join("f");
    let text = StringArray::from_iter_values((0..300).map(|n| format!("text {}", n % 3)));
    let lists = (0..300).map(|n| Some([Some(n % 2), None]));
    let rows = [batch(vec![
        ("id", longs(0..300)),
        ("text", Arc::new(text)),
        ("flag", Arc::new(BooleanArray::from(vec![true; 300]))),
        (
            "list",
            Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(lists)),
        ),
    ])];
    for codec in ["none", "snappy", "zstd"] {
        let options = [
            ("compression", codec),
            ("parquet.page.row.count.limit", "100"),
        ];
        write_file(&path, &rows, &options).unwrap();
        let whole = query(&path);
        let indexed = query(&path).filter(compare("id", Comparison::Greater, Literal::Long(250)));
        assert_eq!(whole.batch(), rows[0]);
        let bytes = fs::read(&path).unwrap();
        let footer = ParquetMetaDataReader::new();
        let footer = footer
            .parse_and_finish(&File::open(&path).unwrap())
            .unwrap();
        for chunk in footer.row_group(0).columns() {
            let (start, length) = chunk.byte_range();
            let dictionary_end = chunk
                .dictionary_page_offset()
                .map(|_| chunk.data_page_offset());
            for end in dictionary_end.into_iter().chain([(start + length) as i64]) {
                flip(&path, end as usize - 1);
                for scan in [&whole, &indexed] {
                    scan.fails_with(&format!("/f: column '{}'", chunk.column_path().parts()[0]));
                    scan.fails_with("checksum mismatch");
                }
                fs::write(&path, &bytes).unwrap();
            }
        }
    }
}

fn write_hadoop_checksums(path: &Path) {
    let mut sums = b"crc\0\0\0\x02\0".to_vec();
    for chunk in fs::read(path).unwrap().chunks(512) {
        sums.extend(crc32fast::hash(chunk).to_be_bytes());
    }
    fs::write(path.with_file_name(".f.crc"), sums).unwrap();
}

/// The rows that a scan gives in Spark, and those that a file format gives.
fn in_spark(path: &Path, column: &str) -> [Result<usize>; 2] {
    let options = Options::from_iter([("path", path.to_str().unwrap())]);
    let open = || NativeParquet::open(&options.clone().with_spark_version("4.2.0"));
    let schema = query(path).columns(&[(column, arrow::datatypes::DataType::Int64)]);
    let scan = ScanRequest::new(schema.schema().unwrap());
    let request = || ReadRequest::new(scan.clone(), TaskContext::default());
    let rows = |batch: Result<RecordBatch>| Ok(batch?.num_rows());
    let as_source = || {
        let mut plan = open()?.plan(&scan)?;
        plan.reader
            .read(plan.partitions.remove(0), request())?
            .map(rows)
            .sum()
    };
    let as_format = || {
        let range = FileRange {
            path: path.into(),
            start: 0,
            length: u64::MAX,
        };
        open()?
            .plan_file_reads(&scan)?
            .read(range, request())?
            .map(rows)
            .sum()
    };
    [as_source(), as_format()]
}

fn without_page_checksums(folder: &Folder) -> PathBuf {
    let path = folder.write("f", vec![("a", longs(0..1000)), ("b", longs(0..1000))]);
    write_hadoop_checksums(&path);
    path
}

#[test]
fn in_spark_hadoops_checksums_cover_the_ranges_that_are_read() {
    let folder = Folder::new();
    let path = without_page_checksums(&folder);
    flip(&path, 1000);
    for result in in_spark(&path, "a") {
        let message = format!("{:#}", result.unwrap_err());
        assert!(message.contains("/f: column 'a'"), "{message}");
        assert!(message.contains("512..1024 do not match"), "{message}");
    }
    assert_eq!(in_spark(&path, "b").map(Result::unwrap), [1000; 2]);

    let path = without_page_checksums(&folder);
    flip(&path, path.metadata().unwrap().len() as usize - 40);
    for result in in_spark(&path, "b") {
        assert_fails(result, "/.f.crc");
    }
}

#[test]
fn hadoops_checksums_are_not_read_elsewhere_or_for_pages_with_their_own() {
    let folder = Folder::new();
    let path = without_page_checksums(&folder);
    let sums = folder.as_ref().join(".f.crc");
    flip(&sums, 12);
    assert_eq!(query(&path).batch().num_rows(), 1000);

    let rows = batch(vec![("a", longs(0..1000))]);
    write_file(&path, &[rows], &[("compression", "none")]).unwrap();
    write_hadoop_checksums(&path);
    flip(&sums, 12);
    assert_eq!(in_spark(&path, "a").map(Result::unwrap), [1000; 2]);
}
