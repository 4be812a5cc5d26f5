//! The pages of a column chunk, read and decompressed one at a time.

use parquet::basic::Compression;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::file::page_index::offset_index::PageLocation;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescPtr;

use super::{hadoop_lz4, page_parts, snappy};
use crate::format::file::{Input, ParquetFile};
use crate::format::schema::follows_parquet_java;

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
    let input = file.input_of(chunk)?;
    let open = |chunk| SerializedPageReader::new(input, chunk, rows, locations);
    let steps = Steps {
        decompress: match chunk.compression() {
            Compression::SNAPPY => Some(snappy::decompress),
            Compression::LZ4 if follows_parquet_java(&file.metadata) => {
                Some(hadoop_lz4::decompress)
            }
            _ => None,
        },
        column: chunk.column_descr_ptr(),
    };
    if steps.decompress.is_none() {
        return Ok(Box::new(Pages(open(chunk)?, steps)));
    }
    // Told that there is no compression, the crate hands over the pages as they are stored.
    let stored = chunk.clone().into_builder();
    let stored = stored.set_compression(Compression::UNCOMPRESSED).build()?;
    Ok(Box::new(Pages(open(&stored)?, steps)))
}

fn crate_error(error: nativesource::Error) -> ParquetError {
    ParquetError::External(error.into())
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

/// Appends the decompressed bytes of its second argument to its first.
type Decompress = fn(&[u8], &[u8]) -> Option<Vec<u8>>;

/// What is done to each page that the crate hands over.
struct Steps {
    decompress: Option<Decompress>,
    column: ColumnDescPtr,
}

impl Steps {
    fn apply(&self, page: Page) -> Result<Page> {
        let mut page = match self.decompress {
            Some(codec) => decompress(page, codec)?,
            None => page,
        };
        page_parts::replace_bit_packed_levels(&mut page, &self.column).map_err(crate_error)?;
        Ok(page)
    }
}

struct Pages(SerializedPageReader<Input>, Steps);

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        self.0
            .get_next_page()?
            .map(|page| self.1.apply(page))
            .transpose()
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0.skip_next_page()
    }
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.get_next_page().transpose()
    }
}

fn decompress(mut page: Page, codec: Decompress) -> Result<Page> {
    let (buffer, level_bytes) = match &mut page {
        Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => (buf, 0),
        Page::DataPageV2 {
            is_compressed: false,
            ..
        } => return Ok(page),
        Page::DataPageV2 {
            buf,
            rep_levels_byte_len,
            def_levels_byte_len,
            ..
        } => (
            buf,
            *rep_levels_byte_len as usize + *def_levels_byte_len as usize,
        ),
    };
    // A page of nulls may have nothing after its levels.
    if level_bytes != buffer.len() {
        let parts = buffer.split_at_checked(level_bytes);
        let plain = parts.and_then(|(levels, values)| codec(levels, values));
        let corrupt = || ParquetError::General("a page holds corrupt compressed data".into());
        *buffer = plain.ok_or_else(corrupt)?.into();
    }
    Ok(page)
}
