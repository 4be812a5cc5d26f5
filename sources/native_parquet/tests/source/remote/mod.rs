//! Files of a store: they give the rows that local ones do, for few requests and bounded memory.

mod failures;
mod memory;
mod requests;
mod rows;

use std::fs::{self, File};
use std::ops::Range;
use std::path::{Path, PathBuf};

use arrow::array::ArrayRef;
use memory_files::{Kind, MemoryFiles};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};

use crate::files::{Folder, longs};
use crate::scan::{Query, query};

/// A store with copies of a folder's files. Its directory is unique, as the process remembers footers.
struct Bucket {
    folder: Folder,
    store: MemoryFiles,
    directory: String,
}

impl Bucket {
    fn new() -> Self {
        Self {
            folder: Folder::new(),
            store: MemoryFiles::default(),
            directory: format!("s3://bucket/{:x}", fastrand::u64(..)),
        }
    }

    /// The path of the local copy.
    fn write(
        &self,
        name: &str,
        columns: Vec<(&str, ArrayRef)>,
        properties: WriterPropertiesBuilder,
    ) -> PathBuf {
        let path = self.folder.write_with(name, columns, properties);
        let bytes = fs::read(&path).unwrap();
        self.store.put(&self.location(name), bytes);
        path
    }

    /// Row groups of 50,000 rows and pages of 1,000, with three plain columns of ascending numbers.
    fn write_numbers(&self, name: &str, rows: i64) -> ParquetMetaData {
        let columns = ["a", "b", "c"].map(|name| (name, longs(0..rows)));
        let properties = plain().set_max_row_group_row_count(Some(50_000));
        footer_of(&self.write(name, columns.into(), properties))
    }

    fn location(&self, name: &str) -> String {
        format!("{}/{name}", self.directory)
    }

    fn query(&self) -> Query {
        query(&self.directory).on(&self.store)
    }

    /// A scan that need not infer its schema, after which the counts start again.
    fn prepared(&self) -> Query {
        let schema = query(&self.folder).schema().unwrap();
        let fields = schema.fields().iter().map(|field| field.as_ref().clone());
        self.store.forget_requests();
        self.query().fields(fields.collect())
    }

    /// Each is a request to the store. They are in the order of the file.
    fn ranges_read(&self) -> Vec<Range<u64>> {
        let requests = self.store.requests().into_iter();
        let reads = requests.filter(|request| request.kind == Kind::Read);
        let mut ranges = Vec::from_iter(reads.flat_map(|read| read.ranges));
        ranges.sort_by_key(|range| range.start);
        ranges
    }
}

fn plain() -> WriterPropertiesBuilder {
    WriterProperties::builder()
        .set_dictionary_enabled(false)
        .set_write_batch_size(1000)
        .set_data_page_row_count_limit(1000)
}

fn footer_of(path: &Path) -> ParquetMetaData {
    let footer = ParquetMetaDataReader::new().parse_and_finish(&File::open(path).unwrap());
    footer.unwrap()
}

fn chunk(footer: &ParquetMetaData, group: usize, column: usize) -> Range<u64> {
    let (start, length) = footer.row_group(group).column(column).byte_range();
    start..start + length
}
