//! The pages of a column chunk, read and decompressed one at a time.

use parquet::column::page::{Page, PageReader};
use parquet::errors::Result;
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::file::page_index::offset_index::PageLocation;
use parquet::file::serialized_reader::SerializedPageReader;

use crate::format::file::ParquetFile;

pub(super) const TOO_FEW_ROWS: &str = "it is corrupt: it has fewer rows than its row group";
pub(super) const PAGE_TOO_SHORT: &str = "it is corrupt: a page ends before its last value";
pub(super) const BAD_INDEX: &str = "it is corrupt: an index is beyond the dictionary";

pub(super) fn open(
    file: &ParquetFile,
    group: &RowGroupMetaData,
    chunk: &ColumnChunkMetaData,
    locations: Option<Vec<PageLocation>>,
) -> Result<Box<dyn PageReader>> {
    let rows = group.num_rows() as usize;
    let pages = SerializedPageReader::new(file.input.clone(), chunk, rows, locations)?;
    Ok(Box::new(pages))
}

/// The bytes and the entries of the chunk's dictionary.
pub(super) fn dictionary_size(
    file: &ParquetFile,
    group: &RowGroupMetaData,
    chunk: &ColumnChunkMetaData,
) -> Result<Option<(u64, u64)>> {
    let mut pages = open(file, group, chunk, None)?;
    if !pages.peek_next_page()?.is_some_and(|page| page.is_dict) {
        return Ok(None);
    }
    let size = |page: Page| (page.buffer().len() as u64, page.num_values().into());
    Ok(pages.get_next_page()?.map(size))
}
